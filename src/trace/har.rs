//! Reads the responses of a HAR file, and gives them the form of recorded traffic.

use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use super::Value;

/// The largest file that is read.
const MAX_BYTES: u64 = 256 << 20;

/// They describe the body as it travelled, and a HAR file holds it decoded.
const FRAMING: [&str; 3] = ["content-length", "content-encoding", "transfer-encoding"];

/// Names and values, in their order.
pub type Headers = Vec<(String, String)>;

/// One request, and what came of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its method.
    pub method: String,
    /// Its URL.
    pub url: String,
    /// `None` if the request failed.
    pub response: Option<Response>,
}

/// A response, without chunking or compression.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the parts of an HTTP response")]
pub struct Response {
    pub status: u16,
    pub reason: String,
    pub headers: Headers,
    pub body: Vec<u8>,
}

/// The entries of the HAR file at `path`, or why it cannot be read.
pub fn read(path: &Path) -> Result<Vec<Entry>, String> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|it| it.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| cause.to_string())? as u64 > MAX_BYTES {
        return Err(format!("it is larger than {} MB", MAX_BYTES >> 20));
    }
    parse(&bytes)
}

fn parse(bytes: &[u8]) -> Result<Vec<Entry>, String> {
    if bytes.starts_with(b"PK") || bytes.starts_with(&[0x1f, 0x8b]) {
        return Err("a compressed HAR file is not supported: unpack it".into());
    }
    let har: serde_json::Value = serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0)
        .map_err(|cause| format!("it is not JSON: {cause}"))?;
    let entries = har["log"]["entries"]
        .as_array()
        .ok_or("it has no `log.entries`")?;
    let numbered = |(it, number)| entry(it).map_err(|why| format!("entry {number}: {why}"));
    entries.iter().zip(1..).map(numbered).collect()
}

fn entry(entry: &serde_json::Value) -> Result<Entry, String> {
    let request =
        |key| (entry["request"][key].as_str()).ok_or(format!("it has no `request.{key}`"));
    let (response, content) = (&entry["response"], &entry["response"]["content"]);
    if !content["_file"].is_null() {
        return Err("a body in a file of its own is not supported: embed the content".into());
    }
    let text = content["text"].as_str().unwrap_or_default();
    let body = match content["encoding"].as_str().unwrap_or_default() {
        "" => text.into(),
        coding if coding.eq_ignore_ascii_case("base64") => BASE64_STANDARD_NO_PAD
            .decode(text.replace(['=', '\r', '\n'], ""))
            .map_err(|cause| format!("its body is not base64: {cause}"))?,
        other => return Err(format!("the content encoding {other:?} is not supported")),
    };
    let mut headers = Headers::new();
    for header in response["headers"].as_array().into_iter().flatten() {
        let [name, value] = ["name", "value"].map(|key| header[key].as_str().unwrap_or_default());
        // HTTP/2 has pseudo-headers, and Firefox joins repeated headers with line ends.
        if !name.is_empty() && !name.contains([':', '\r', '\n']) {
            let lines = value.split(['\r', '\n']).filter(|it| !it.is_empty());
            headers.extend(lines.map(|line| (name.into(), line.into())));
        }
    }
    let status = match response["status"].as_i64() {
        Some(status @ 100..=999) => Some(status as u16),
        Some(..=0) => None,
        _ => return Err(format!("`response.status` is {}", response["status"])),
    };
    let reason = response["statusText"].as_str().unwrap_or_default();
    Ok(Entry {
        method: request("method")?.to_ascii_uppercase(),
        url: request("url")?.into(),
        response: status.map(|status| Response {
            status,
            reason: reason.replace(['\r', '\n'], " "),
            headers,
            body,
        }),
    })
}

impl Entry {
    /// The reads that give an app this outcome on a `line` to `peer`.
    pub fn replies(&self, line: i64, peer: &str) -> Vec<Value> {
        let read = |key, value| {
            let place = [("line", Value::Int(line)), ("peer", text(peer))];
            Value::record("received", place.into_iter().chain([(key, value)]))
        };
        let Some(response) = &self.response else {
            return vec![read(
                "threw",
                thrown("java.net.SocketException", "Connection reset"),
            )];
        };
        let is_kept = |it: &&(String, String)| !FRAMING.contains(&&*it.0.to_ascii_lowercase());
        let headers = response.headers.iter().filter(is_kept);
        let headers = (headers.map(|(name, value)| format!("{name}: {value}")))
            .chain([format!("Content-Length: {}", response.body.len())]);
        let status = format!("HTTP/1.1 {} {}", response.status, response.reason);
        let bytes = |bytes: &[u8]| read("value", Value::Bytes(bytes.into()));
        if peer != "http" {
            let head = String::from_iter([status].into_iter().chain(headers).map(|it| it + "\r\n"));
            return vec![bytes(&[head.as_bytes(), b"\r\n", &response.body].concat())];
        }
        let mut head = vec![
            ("code", Value::Int(response.status.into())),
            ("message", text(&response.reason)),
            ("status", Value::Text(status)),
            ("headers", Value::List(headers.map(Value::Text).collect())),
            ("url", text(&self.url)),
            ("body", Value::Bool(true)),
        ];
        if response.status >= 400 {
            head.push(("threw", thrown("java.io.FileNotFoundException", &self.url)));
        }
        let head = read("value", Value::record("response", head));
        vec![head, bytes(&response.body), read("value", Value::Null)]
    }
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

fn thrown(class: &str, message: &str) -> Value {
    let frames = Value::List(Vec::new());
    let fields = [
        ("class", text(class)),
        ("message", text(message)),
        ("frames", frames),
    ];
    Value::record("Throwable", fields)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn har(response: &str) -> String {
        let request = r#"{"method": "get", "url": "https://a.example/"}"#;
        format!(r#"{{"log": {{"entries": [{{"request": {request}, "response": {response}}}]}}}}"#)
    }

    #[test]
    fn what_browsers_and_proxies_write_is_read_alike() {
        let plain = har(r#"{"status": 200, "content": {"text": "hi"}, "headers":
            [{"name": "a", "value": "1"}, {"name": "a", "value": "2"}]}"#);
        let other = har(
            r#"{"status": 200, "content": {"text": "aGk=", "encoding": "base64"},
            "headers": [{"name": ":status", "value": "200"}, {"name": "a", "value": "1\n2"}]}"#,
        );
        let wide = Vec::from_iter(
            format!("\u{feff}{plain}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        );
        let expected = parse(plain.as_bytes()).unwrap();
        assert_eq!(expected[0].response.as_ref().unwrap().body, b"hi");
        assert_eq!(
            parse(format!("\u{feff}{other}").as_bytes()).unwrap(),
            expected
        );
        assert_eq!(parse(&wide).unwrap(), expected);
        assert_eq!(
            parse(har(r#"{"status": 0}"#).as_bytes()).unwrap()[0].response,
            None
        );
    }

    #[test]
    fn an_unsupported_variant_is_named() {
        for (file, words) in [
            ("PK\x03\x04".into(), "compressed"),
            ("{}".into(), "log.entries"),
            (
                har(r#"{"status": 200, "content": {"_file": "a"}}"#),
                "entry 1: a body in a file",
            ),
            (
                har(r#"{"status": 200, "content": {"encoding": "br"}}"#),
                "\"br\"",
            ),
        ] {
            assert!(
                parse(file.as_bytes()).unwrap_err().contains(words),
                "{file}"
            );
        }
    }
}
