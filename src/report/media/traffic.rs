//! HTTP requests with their responses, put together from the writes and reads of each connection.
//!
//! A socket holds HTTP as it was on the wire. An `HttpURLConnection` holds the request as the app
//! made it, and a response that the platform has already parsed.

use rustc_hash::FxHashMap;

use crate::report::timeline::{Reading, Timeline};
use crate::trace::Value;
use crate::trace::har::{Headers, Response};
use crate::trace::secrets::http;

pub struct Exchange<'a> {
    /// Its first write.
    pub sent: &'a Reading<'a>,
    /// The reads that followed.
    pub replies: Vec<&'a Reading<'a>>,
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub body: Vec<u8>,
    /// The response, or else why there is none.
    pub response: Result<Response, String>,
}

impl Exchange<'_> {
    /// Milliseconds from the first write to the last read of any data.
    pub fn duration(&self) -> f64 {
        let last = (self.replies.iter()).rfind(|it| *it.value.field("value") != Value::Null);
        (last.or(self.replies.first())).map_or(0.0, |last| last.time - self.sent.time)
    }
}

/// The value of the first header of this name.
pub fn header<'a>(headers: &'a Headers, name: &str) -> Option<&'a str> {
    let found = headers.iter().find(|it| it.0.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.as_str())
}

/// The HTTP exchanges of a trace, in the order of their requests. Other protocols are left out.
pub fn exchanges<'a>(timeline: &'a Timeline) -> Vec<Exchange<'a>> {
    let mut turns: Vec<(Vec<&Reading>, Vec<&Reading>)> = Vec::new();
    let mut open = FxHashMap::<_, usize>::default();
    for reading in timeline
        .readings
        .iter()
        .filter(|it| it.channel == "Network")
    {
        let line = (reading.life, reading.value.field("line").int());
        let turn = open.get(&line).map(|&turn| &mut turns[turn]);
        match (reading.value.type_name(), turn) {
            (Some("sent"), Some((writes, reads))) if reads.is_empty() => writes.push(reading),
            (Some("sent"), _) => {
                open.insert(line, turns.len());
                turns.push((vec![reading], Vec::new()));
            }
            (Some("received"), Some((_, reads))) => reads.push(reading),
            _ => {}
        }
    }
    (turns
        .into_iter()
        .filter_map(|(writes, reads)| exchange(&writes, reads)))
    .collect()
}

fn joined(readings: &[&Reading]) -> Vec<u8> {
    let pieces = readings
        .iter()
        .filter_map(|it| match it.value.field("value") {
            Value::Bytes(bytes) => Some(&**bytes),
            _ => None,
        });
    Vec::from_iter(pieces).concat()
}

fn headers<'a>(lines: impl Iterator<Item = &'a str>) -> Headers {
    let pairs = lines.filter_map(|line| line.split_once(':'));
    (pairs.filter(|(name, _)| !name.is_empty()))
        .map(|(name, value)| (name.into(), value.trim().into()))
        .collect()
}

fn exchange<'a>(writes: &[&'a Reading], replies: Vec<&'a Reading>) -> Option<Exchange<'a>> {
    let request = joined(writes);
    let mut lines = http::split(&request)?.0.lines();
    let (method, target) = lines.next()?.split_once(' ')?;
    let headers = headers(lines);
    let url = match writes[0].value.field("peer").text()?.split_once("://") {
        None => target.to_owned(),
        Some((transport, address)) => {
            let (path, _) = target.rsplit_once(" HTTP/1.")?;
            let scheme = if transport == "tls" { "https" } else { "http" };
            let host = header(&headers, "Host").unwrap_or(address);
            match path.starts_with('/') {
                true => format!("{scheme}://{host}{path}"),
                false => path.to_owned(),
            }
        }
    };
    Some(Exchange {
        sent: writes[0],
        method: method.into(),
        url,
        headers,
        body: http::body(&request).into_owned(),
        response: response(&replies).ok_or_else(|| failure(&replies)),
        replies,
    })
}

fn response(replies: &[&Reading]) -> Option<Response> {
    let (head, mut bytes) = (replies.first()?.value.field("value"), joined(replies));
    if head.type_name() == Some("response") {
        let lines = head.field("headers").items().iter().filter_map(Value::text);
        return Some(Response {
            status: head.field("code").int()?.try_into().ok()?,
            reason: head.field("message").text().unwrap_or_default().into(),
            headers: headers(lines),
            body: http::body(&[b"\r\n\r\n", &bytes[..]].concat()).into_owned(),
        });
    }
    loop {
        let (head, rest) = http::split(&bytes)?;
        let mut lines = head.lines();
        let mut words = lines.next()?.strip_prefix("HTTP/")?.splitn(3, ' ').skip(1);
        let status = words.next()?.parse().ok()?;
        // These only say that the real response is still to come.
        if matches!(status, 100 | 102 | 103) {
            bytes = rest.to_vec();
            continue;
        }
        return Some(Response {
            status,
            reason: words.next().unwrap_or_default().into(),
            headers: headers(lines),
            body: http::body(&bytes).into_owned(),
        });
    }
}

fn failure(replies: &[&Reading]) -> String {
    let mut thrown = replies.iter().map(|it| it.value.field("threw"));
    match thrown.find(|it| **it != Value::Null) {
        Some(thrown) => {
            let words = ["class", "message"].map(|key| thrown.field(key).text());
            Vec::from_iter(words.into_iter().flatten()).join(": ")
        }
        None => "no response was read".into(),
    }
}
