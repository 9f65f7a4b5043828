//! The places where a credential shows itself for what it is.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use memchr::memmem;
use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use super::{ANSWERS, Origin, Secrets, TRAFFIC, http, keystrokes};
use crate::trace::{Record, Trace, Value};

/// How the name of a header or field that holds a credential ends.
const NAME: &str = "(?:token|secret|passw(?:or)?d|api[-_]?key|session[-_]?id|jwt)";
/// A shorter cookie or field is a setting, such as `lang=en`.
const SHORTEST_GUESS: usize = 8;
/// Fewer random bytes are a nonce or an id.
const SHORTEST_KEY: usize = 16;

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?im-u){}", text.replace("NAME", NAME))).expect("a valid pattern")
}

pub(super) fn in_trace(trace: &Trace, secrets: &mut Secrets) {
    let sites_of = |channel: &str| -> FxHashSet<_> {
        let sites = trace.header.sites.iter();
        let sites = sites.filter(|it| it.channel.eq_ignore_ascii_case(channel));
        sites.map(|site| site.id).collect()
    };
    let (credentials, random) = (sites_of("Credential"), sites_of("Random"));
    let mut drawn = Vec::new();
    for life in &trace.lives {
        for password in keystrokes::passwords(life) {
            secrets.add(password.as_bytes(), Origin::Password);
        }
        for message in http::messages(&life.records) {
            in_headers(&message.bytes, secrets);
            in_fields(&message.bytes, secrets);
            if let std::borrow::Cow::Owned(body) = http::body(&message.bytes) {
                in_fields(&body, secrets);
            }
        }
        for record in &life.records {
            match record {
                Record::File { path, chunk } if path.starts_with("shared_prefs/") => {
                    in_fields(chunk, secrets)
                }
                Record::Value {
                    site: TRAFFIC,
                    value,
                    ..
                } => {
                    let headers = value.field("value").field("headers").items();
                    headers
                        .iter()
                        .filter_map(Value::text)
                        .for_each(|it| in_headers(it.as_bytes(), secrets));
                }
                Record::Value {
                    site: ANSWERS,
                    value,
                    ..
                } => in_answer(value.field("value"), &drawn, secrets),
                Record::Value { site, value, .. } if random.contains(site) => {
                    if let [Value::Bytes(bytes)] = value.field("outputs").items()
                        && bytes.len() >= SHORTEST_KEY
                    {
                        drawn.push(&bytes[..]);
                    }
                }
                Record::Value {
                    site,
                    value: Value::Text(text),
                    ..
                } if credentials.contains(site) => {
                    secrets.add(text.as_bytes(), Origin::Account);
                }
                _ => {}
            }
        }
    }
}

fn in_headers(text: &[u8], secrets: &mut Secrets) {
    static AUTHORISATION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:(?:proxy-)?authorization|[\w-]*NAME): *(?:(\w+) +)?([^\r\n]+)")
    });
    static COOKIES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:cookie: *([^\r\n]+)|set-cookie: *([^;\r\n]+))"));
    for found in AUTHORISATION.captures_iter(text) {
        let is_basic = found
            .get(1)
            .is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(b"basic"));
        match BASE64_STANDARD.decode(&found[2]).ok().filter(|_| is_basic) {
            // With no password, the name is the credential.
            Some(pair) => {
                let mut parts = pair
                    .splitn(2, |byte| *byte == b':')
                    .filter(|it| !it.is_empty());
                let first = parts.next().unwrap_or_default();
                secrets.add(parts.next().unwrap_or(first), Origin::Header);
            }
            None => secrets.add(&found[2], Origin::Header),
        }
    }
    for found in COOKIES.captures_iter(text) {
        secrets.has_seen_any = true;
        let cookies = found
            .get(1)
            .or(found.get(2))
            .map_or(&[][..], |it| it.as_bytes());
        for cookie in cookies.split(|byte| *byte == b';') {
            let value = cookie.splitn(2, |byte| *byte == b'=').nth(1);
            value
                .into_iter()
                .filter(|it| it.len() >= SHORTEST_GUESS)
                .for_each(|it| secrets.add(it, Origin::Cookie));
        }
    }
}

fn in_fields(text: &[u8], secrets: &mut Secrets) {
    static JSON: LazyLock<Regex> = LazyLock::new(|| pattern(r#"NAME"\s*:\s*("(?:[^"\\]|\\.)*")"#));
    static OTHER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"NAME(?:=|">)([\w.~%+/=-]+)"#));
    let json = JSON
        .captures_iter(text)
        .filter_map(|it| serde_json::from_slice::<String>(&it[1]).ok());
    let other = OTHER.captures_iter(text).map(|it| unescape(&it[1]));
    for value in json
        .map(String::into_bytes)
        .chain(other)
        .filter(|it| it.len() >= SHORTEST_GUESS)
    {
        secrets.add(&value, Origin::Field);
    }
}

fn unescape(text: &[u8]) -> Vec<u8> {
    let mut parts = text.split(|byte| *byte == b'%');
    let mut plain = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        match part.get(..2).and_then(|digits| hex::decode(digits).ok()) {
            Some(byte) => plain.extend([&byte, &part[2..]].concat()),
            None => plain.extend([b"%", part].concat()),
        }
    }
    plain
}

/// `drawn` holds the random bytes that the app has been given so far.
fn in_answer(answer: &Value, drawn: &[&[u8]], secrets: &mut Secrets) {
    for key in ["authtoken", "password"] {
        answer
            .field(key)
            .text()
            .into_iter()
            .for_each(|it| secrets.add(it.as_bytes(), Origin::Account));
    }
    let Value::Bytes(plain) = answer.field("plain") else {
        return;
    };
    // Of JSON, the app needs the structure back, so only its strings are taken.
    match serde_json::from_slice::<serde_json::Value>(plain) {
        Ok(json) if json.is_object() || json.is_array() => in_json(&json, secrets),
        _ => (keys_in(plain, drawn)
            .unwrap_or_else(|| vec![&plain[..]])
            .into_iter())
        .for_each(|it| secrets.add(it, Origin::Keystore)),
    }
}

/// The keys of a Tink key set, which is what `EncryptedSharedPreferences` keeps under the Keystore,
/// if all were made during the recording. With other keys in their place it is still a key set.
fn keys_in<'a>(plain: &[u8], drawn: &[&'a [u8]]) -> Option<Vec<&'a [u8]>> {
    let entries = memmem::find_iter(plain, b"type.googleapis.com/google.crypto.tink.").count();
    let keys = drawn.iter().copied();
    let keys = Vec::from_iter(keys.filter(|it| entries > 0 && memmem::find(plain, it).is_some()));
    (entries > 0 && keys.len() == entries).then_some(keys)
}

fn in_json(json: &serde_json::Value, secrets: &mut Secrets) {
    secrets.has_seen_any = true;
    match json {
        serde_json::Value::String(text) => secrets.add(text.as_bytes(), Origin::Keystore),
        serde_json::Value::Array(items) => items.iter().for_each(|it| in_json(it, secrets)),
        serde_json::Value::Object(fields) => fields.values().for_each(|it| in_json(it, secrets)),
        _ => {}
    }
}
