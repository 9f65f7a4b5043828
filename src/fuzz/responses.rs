//! Gives an offline app real content, from traces and HAR files, and now and then a bad network.
//!
//! A guided run finds a response by its request, whichever task recorded it. So responses are
//! simply added to each plan, as the values of a task that never runs.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::trace::har::{Entry, Response};
use crate::trace::secrets::{ANSWERS, TRAFFIC};
use crate::trace::{Digest, Record, TaskId, Trace, Value};

/// What every made-up failure says of itself, so that a finding can tell that it rests on one.
pub const INVENTED: &str = "invented by reprise fuzz";

const SERVER: TaskId = TaskId(0x7365_7276_6572);
/// They are written into every plan, so there is a limit to what is worth serving.
const MOST_BYTES: usize = 32 << 20;
/// The share of runs with a bad network, and of the connections that fail in one.
const BAD_RUNS: f64 = 0.25;
const BAD_LINES: f64 = 0.5;
/// The questions that are part of making a connection.
const QUESTIONS: [&str; 5] = [
    "resolve ",
    "connect ",
    "upload to ",
    "handshake ",
    "session ",
];
/// An address that is reserved for examples. Nothing is ever sent to it.
const NOWHERE: [u8; 4] = [192, 0, 2, 1];

/// The responses that a campaign serves.
#[derive(Clone, Debug, Default)]
pub struct Responses {
    /// What passed over each connection, by the hash of what was sent.
    lines: BTreeMap<Digest, Vec<Value>>,
    answers: BTreeMap<String, Value>,
    bytes: usize,
    /// How many connections were left out for their size.
    pub left_out: usize,
}

fn payload(event: &Value) -> &[u8] {
    match event.field("value") {
        Value::Bytes(bytes) => bytes,
        _ => &[],
    }
}

fn is_sent(event: &Value) -> bool {
    event.type_name() == Some("sent")
}

fn with(mut event: Value, key: &str, value: Value) -> Value {
    if let Value::Record(_, fields) = &mut event {
        fields.retain(|(name, _)| **name != *key);
        fields.push((key.into(), value));
    }
    event
}

impl Responses {
    /// Whether there is nothing to serve.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Adds the responses that a trace's app got.
    pub fn add_trace(&mut self, trace: &Trace) {
        for life in &trace.lives {
            let mut lines = BTreeMap::<_, Vec<Value>>::new();
            for record in &life.records {
                match record {
                    Record::Value {
                        site: TRAFFIC,
                        value,
                        ..
                    } => {
                        let line = lines.entry(value.field("line").int()).or_default();
                        line.push(value.clone());
                    }
                    Record::Value {
                        site: ANSWERS,
                        value,
                        ..
                    } => self.add_answer(value),
                    _ => {}
                }
            }
            let has_reply = |line: &Vec<Value>| {
                let mut read = line.iter().filter(|it| it.type_name() == Some("received"));
                read.any(|it| *it.field("value") != Value::Null)
            };
            (lines.into_values().filter(has_reply)).for_each(|line| self.add_line(line));
        }
    }

    fn add_answer(&mut self, answer: &Value) {
        let question = answer.field("question").text().unwrap_or_default();
        let is_networks = QUESTIONS.iter().any(|it| question.starts_with(it))
            || question.contains(" http")
            || question.contains(" tls://")
            || question.contains(" tcp://");
        if is_networks && *answer.field("threw") == Value::Null {
            self.answers
                .entry(question.into())
                .or_insert_with(|| answer.clone());
        }
    }

    fn add_line(&mut self, line: Vec<Value>) {
        let peer = line.first().and_then(|it| it.field("peer").text());
        let sent = line.iter().filter(|it| is_sent(it)).map(payload);
        let key = Digest::of_all(sent.chain(peer.map(str::as_bytes)).map(Digest::of));
        let bytes: usize = line.iter().map(|it| payload(it).len()).sum();
        if self.bytes + bytes > MOST_BYTES {
            self.left_out += 1;
        } else if !self.lines.contains_key(&key) {
            self.bytes += bytes;
            self.lines.insert(key, line);
        }
    }

    /// Adds an entry of a HAR file, for any request with its method and URL.
    pub fn add_entry(&mut self, entry: &Entry) {
        let Some((scheme, rest)) = entry.url.split_once("://") else {
            return;
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let is_secure = scheme.eq_ignore_ascii_case("https");
        let usual = if is_secure { "443" } else { "80" };
        let (host, port) = authority.rsplit_once(':').unwrap_or((authority, usual));
        let socket = format!("{}://{host}:{port}", if is_secure { "tls" } else { "tcp" });
        let path = if path.is_empty() { "/" } else { path };
        let requests = [
            ("http", format!("{} {}\r\n", entry.method, entry.url)),
            (&socket, format!("{} {path} HTTP/1.1\r\n", entry.method)),
        ];
        for (peer, request) in requests {
            let fields = [
                ("peer", Value::Text(peer.into())),
                ("value", Value::Bytes(request.as_bytes().into())),
                ("begins", Value::Bool(true)),
            ];
            let sent = Value::record("sent", fields);
            self.add_line([vec![sent], entry.replies(0, peer)].concat());
        }
        let address = [
            ("name", Value::Text(host.into())),
            ("bytes", Value::Bytes(NOWHERE[..].into())),
        ];
        let answers = [
            (
                format!("resolve {host}"),
                Value::List(vec![Value::record("address", address)]),
            ),
            (format!("connect tcp://{host}:{port}"), Value::Null),
        ];
        for (question, value) in answers {
            let fields = [("question", Value::Text(question)), ("value", value)];
            self.add_answer(&Value::record("answer", fields));
        }
    }

    /// The records that serve one run.
    pub(super) fn records(&self, random: &mut Rng) -> Vec<Record> {
        let is_bad = random.f64() < BAD_RUNS;
        let mut values = Vec::from_iter(self.answers.values().map(|it| (ANSWERS, it.clone())));
        for (line, number) in self.lines.values().zip(1..) {
            let is_spoilt = is_bad && random.f64() < BAD_LINES;
            let line = if is_spoilt {
                spoil(line, random)
            } else {
                line.clone()
            };
            let numbered = line
                .into_iter()
                .map(|it| with(it, "line", Value::Int(number)));
            values.extend(numbered.map(|it| (TRAFFIC, it)));
        }
        let record = |((site, value), ordinal)| Record::Value {
            task: SERVER,
            site,
            ordinal,
            value,
        };
        values.into_iter().zip(0..).map(record).collect()
    }
}

/// The connection with its first response late, or in its place a failure.
fn spoil(line: &[Value], random: &mut Rng) -> Vec<Value> {
    let Some(first) = line
        .iter()
        .position(|it| it.type_name() == Some("received"))
    else {
        return line.to_vec();
    };
    let mut spoilt = line.to_vec();
    let (status, body) = match random.u8(..6) {
        0 | 1 => {
            let delay = Value::Int(random.i64(100..1500));
            spoilt[first] = with(line[first].clone(), "delay", delay);
            return spoilt;
        }
        2 => {
            let fields = [
                (
                    "class",
                    Value::Text("java.net.SocketTimeoutException".into()),
                ),
                ("message", Value::Text(format!("timeout {INVENTED}"))),
                ("frames", Value::List(Vec::new())),
            ];
            let failed = with(
                line[first].clone(),
                "threw",
                Value::record("Throwable", fields),
            );
            return [&line[..first], &[with(failed, "value", Value::Null)]].concat();
        }
        3 => ([401, 404, 500, 503][random.usize(..4)], ""),
        // As from a captive portal.
        4 => (200, "<!DOCTYPE html><html><body>Sign in<br></body></html>"),
        _ => (200, ["", "{}", "null"][random.usize(..3)]),
    };
    let url = line[first].field("value").field("url").text();
    let entry = Entry {
        method: String::new(),
        url: url.unwrap_or_default().into(),
        response: Some(Response {
            status,
            reason: INVENTED.into(),
            headers: vec![("Connection".into(), "close".into())],
            body: body.into(),
        }),
    };
    spoilt.truncate(first);
    spoilt.extend(entry.replies(0, line[first].field("peer").text().unwrap_or_default()));
    spoilt
}

/// Whether an app was given a made-up response or failure in this trace.
pub fn has_invented_response(trace: &Trace) -> bool {
    let mut records = trace.lives.iter().flat_map(|life| &life.records);
    records.any(|record| {
        let Record::Value {
            site: TRAFFIC,
            value,
            ..
        } = record
        else {
            return false;
        };
        let head = payload(value);
        let words =
            [value.field("value"), value.field("threw")].map(|it| it.field("message").text());
        let mut words = BTreeSet::from_iter(words.into_iter().flatten().map(String::from));
        words.insert(String::from_utf8_lossy(&head[..head.len().min(64)]).into());
        words.iter().any(|it| it.contains(INVENTED))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::sample::trace;

    #[test]
    fn most_runs_get_the_real_response_and_the_invented_ones_say_so() {
        let mut responses = Responses::default();
        let entry = Entry {
            method: "GET".into(),
            url: "https://a.example/list".into(),
            response: Some(Response {
                status: 200,
                reason: "OK".into(),
                headers: Vec::new(),
                body: b"real".into(),
            }),
        };
        responses.add_entry(&entry);
        responses.add_entry(&entry);
        assert_eq!(responses.lines.len(), 2);
        let mut random = Rng::with_seed(1);
        let runs = (0..200).map(|_| trace(&[responses.records(&mut random)]));
        let mut invented = 0;
        for run in runs {
            let is_real = |it: &&Record| matches!(it, Record::Value { value, .. } if payload(value).ends_with(b"real"));
            let real = run.lives[0].records.iter().filter(is_real).count();
            assert_eq!(has_invented_response(&run), real < 2);
            invented += usize::from(real < 2);
        }
        assert!((10..60).contains(&invented), "{invented}");
    }
}
