//! HTTP exchanges as a HAR 1.2 archive.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::date;
use crate::report::Timeline;
use crate::report::media::{Exchange, exchanges, header};
use crate::trace::har::Headers;

pub(super) fn write(timeline: &Timeline) -> String {
    // A trace knows the date only if the app asked for it.
    let epoch = timeline.readings.iter().find_map(|reading| {
        reading
            .site
            .filter(|it| it.callee.contains("currentTimeMillis"))?;
        Some(reading.value.int()?.saturating_sub(reading.time as i64))
    });
    let entries = exchanges(timeline);
    let entries = Vec::from_iter(entries.iter().map(|it| entry(it, epoch.unwrap_or(0))));
    let creator = json!({"name": "Reprise", "version": env!("CARGO_PKG_VERSION")});
    let log = json!({"version": "1.2", "creator": creator, "entries": entries});
    format!("{:#}\n", json!({"log": log}))
}

fn pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Value {
    let pair = |(name, value)| json!({"name": name, "value": value});
    pairs.into_iter().map(pair).collect()
}

fn message(headers: &Headers) -> Value {
    json!({
        "httpVersion": "HTTP/1.1",
        "cookies": [],
        "headers": pairs(headers.iter().map(|(name, value)| (&**name, &**value))),
        "headersSize": -1,
        "bodySize": -1,
    })
}

/// `marker` is the key that says so if the text is base64.
fn content(headers: &Headers, body: &[u8], marker: &str) -> Value {
    let kind = header(headers, "Content-Type").unwrap_or("application/octet-stream");
    match str::from_utf8(body) {
        Ok(text) => json!({"mimeType": kind, "text": text}),
        Err(_) => json!({"mimeType": kind, "text": BASE64_STANDARD.encode(body), marker: "base64"}),
    }
}

/// The URL with whatever a URL cannot hold escaped.
pub(in crate::report) fn well_formed(url: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"<>\\^`{|}".contains(&byte);
    let escape = |byte| match is_plain(byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    url.bytes().map(escape).collect()
}

fn entry(exchange: &Exchange, epoch: i64) -> Value {
    let mut request = message(&exchange.headers);
    let query = exchange.url.split_once('?').map_or("", |(_, query)| query);
    let query = query.split('&').filter(|it| !it.is_empty());
    request["method"] = json!(exchange.method);
    request["url"] = json!(well_formed(&exchange.url));
    request["queryString"] = pairs(query.map(|it| it.split_once('=').unwrap_or((it, ""))));
    if !exchange.body.is_empty() {
        request["postData"] = content(&exchange.headers, &exchange.body, "_encoding");
    }
    let (status, reason, headers, body) = match &exchange.response {
        Ok(it) => (it.status, &*it.reason, &it.headers, &*it.body),
        Err(_) => (0, "", &Vec::new(), &[][..]),
    };
    let mut response = message(headers);
    (response["status"], response["statusText"]) = (json!(status), json!(reason));
    response["redirectURL"] = json!(header(headers, "Location").unwrap_or_default());
    response["content"] = content(headers, body, "encoding");
    response["content"]["size"] = json!(body.len());
    if let Err(why) = &exchange.response {
        response["_error"] = json!(why);
    }
    let time = exchange.duration().round();
    let began = date(epoch.saturating_add(exchange.sent.time as i64)).or(date(0));
    json!({
        "startedDateTime": began,
        "time": time,
        "request": request,
        "response": response,
        "cache": {},
        "timings": {"send": 0, "wait": time, "receive": 0},
    })
}
