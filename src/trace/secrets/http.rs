//! Puts recorded traffic back together, and sees through HTTP's chunking and compression.
//!
//! A read may end in the middle of a token, and OkHttp asks for gzip by itself, so single values
//! are no place to search.

use std::borrow::Cow;
use std::io::{Read, Write};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::TRAFFIC;
use crate::trace::Record;

/// The most that one body is expanded to.
const LARGEST: u64 = 64 << 20;

/// What one side of a connection said before the other spoke.
pub(super) struct Message {
    /// The positions of the records that hold it.
    pub records: Vec<usize>,
    pub bytes: Vec<u8>,
}

pub(super) fn messages(records: &[Record]) -> Vec<Message> {
    let mut messages: Vec<Message> = Vec::new();
    let mut open = FxHashMap::default();
    for (position, record) in records.iter().enumerate() {
        let Record::Value {
            site: TRAFFIC,
            value,
            ..
        } = record
        else {
            continue;
        };
        let crate::trace::Value::Bytes(bytes) = value.field("value") else {
            continue;
        };
        let (line, direction) = (value.field("line").int(), value.type_name());
        if open.get(&line).is_none_or(|(last, _)| *last != direction) {
            open.insert(line, (direction, messages.len()));
            messages.push(Message {
                records: Vec::new(),
                bytes: Vec::new(),
            });
        }
        let message = &mut messages[open[&line].1];
        message.records.push(position);
        message.bytes.extend_from_slice(bytes);
    }
    messages
}

/// The head, with its last line end, and the body of an HTTP message.
pub(crate) fn split(message: &[u8]) -> Option<(&str, &[u8])> {
    let end = memmem::find(message, b"\r\n\r\n")?;
    Some((
        str::from_utf8(&message[..end + 2]).ok()?,
        &message[end + 4..],
    ))
}

fn header<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    let mut headers = head.lines().filter_map(|line| line.split_once(':'));
    headers
        .find(|(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.trim())
}

pub(super) fn opaque_coding(message: &[u8]) -> Option<String> {
    let coding = header(split(message)?.0, "Content-Encoding")?.to_ascii_lowercase();
    (coding != "gzip" && coding != "identity").then_some(coding)
}

/// As much as is there: the app need not have read to the end.
fn unchunk(mut body: &[u8]) -> Vec<u8> {
    let mut whole = Vec::new();
    while let Some(end) = memmem::find(body, b"\r\n") {
        let line = String::from_utf8_lossy(&body[..end]);
        let digits = line.split(';').next().unwrap_or_default();
        let Ok(size @ 1..) = usize::from_str_radix(digits.trim(), 16) else {
            break;
        };
        let (chunk, rest) = body[end + 2..].split_at(size.min(body.len() - end - 2));
        whole.extend_from_slice(chunk);
        body = rest.get(2..).unwrap_or_default();
    }
    whole
}

fn gunzip(bytes: &[u8]) -> Option<Vec<u8>> {
    bytes.starts_with(&[0x1f, 0x8b, 8]).then(|| {
        let mut plain = Vec::new();
        // What came before a damaged or missing end is kept.
        let _ = GzDecoder::new(bytes).take(LARGEST).read_to_end(&mut plain);
        plain
    })
}

/// The body of a message, or the whole of anything else, without chunking or gzip.
pub(crate) fn body(message: &[u8]) -> Cow<'_, [u8]> {
    let framed = match split(message).filter(|_| !message.starts_with(&[0x1f])) {
        Some((head, body)) if header(head, "Transfer-Encoding").is_some() => unchunk(body).into(),
        Some((_, body)) => Cow::Borrowed(body),
        None => Cow::Borrowed(message),
    };
    gunzip(&framed).map_or(framed, Cow::Owned)
}

/// The message after `edit`, which keeps lengths, or `None` if that changes nothing.
///
/// Its framing stays unless that hides a secret. It then goes out whole, with its length.
pub(super) fn edited(message: &[u8], edit: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Option<Vec<u8>> {
    let in_place = edit(message);
    let message = in_place.as_deref().unwrap_or(message);
    let Cow::Owned(decoded) = body(message) else {
        return in_place;
    };
    let Some(decoded) = edit(&decoded) else {
        return in_place;
    };
    let Some((head, framed)) = split(message).filter(|_| gunzip(message).is_none()) else {
        return gzip(&decoded);
    };
    let was_compressed = gunzip(framed)
        .or_else(|| gunzip(&unchunk(framed)))
        .is_some();
    let body = if was_compressed {
        gzip(&decoded)?
    } else {
        decoded
    };
    let is_framing = |line: &str| {
        header(line, "Content-Length")
            .or(header(line, "Transfer-Encoding"))
            .is_some()
    };
    let head: String = head
        .split_inclusive("\r\n")
        .filter(|line| !is_framing(line))
        .collect();
    Some(
        [
            format!("{head}Content-Length: {}\r\n\r\n", body.len()).as_bytes(),
            &body,
        ]
        .concat(),
    )
}

fn gzip(plain: &[u8]) -> Option<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder
        .write_all(plain)
        .and_then(|()| encoder.finish())
        .ok()
}
