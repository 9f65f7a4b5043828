//! Every record as a line of JSON, for `jq` and scripts.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, json};

use crate::trace::{Index, Part, Record, TaskId, Trace, Value};

type Json = serde_json::Value;

pub(super) fn write(trace: &Trace) -> String {
    let header = &trace.header;
    let first = json!({
        "record": "trace",
        "package": header.app.package,
        "apk": header.app.digest.to_string(),
        "uncovered": header.uncovered,
    });
    let mut text = format!("{first}\n");
    for (number, life) in trace.lives.iter().enumerate() {
        let index = Index::new(header, life);
        let begin = json!({"record": "life", "before": life.before, "ending": life.ending});
        let records = life.records.iter().filter_map(|it| describe(it, &index));
        for mut line in [begin].into_iter().chain(records) {
            line["life"] = json!(number);
            text += &format!("{line}\n");
        }
    }
    text
}

fn id(task: TaskId) -> Json {
    json!((task != TaskId::NONE).then(|| task.to_string()))
}

fn describe(record: &Record, index: &Index) -> Option<Json> {
    let (kind, mut line) = match record {
        Record::Device(profile) => ("device", json!(profile)),
        Record::File { path, chunk } => {
            let content = BASE64_STANDARD.encode(chunk);
            ("file", json!({"path": path, "base64": content}))
        }
        Record::Start(start) => (
            "start",
            json!({
                "kind": start.kind.to_string(),
                "work": index.work(start),
                "looper": index.name(start.looper).map(|name| &name.text),
                "cause": id(start.cause),
                "uptime_ms": start.time / 1_000_000,
                "payload": plain(&start.payload),
            }),
        ),
        Record::End { how, .. } => ("end", json!({"how": how.to_string()})),
        Record::Pause { .. } => ("pause", json!({})),
        Record::Resume { time, wake, .. } => (
            "resume",
            json!({"uptime_ms": time / 1_000_000, "wake": wake.to_string()}),
        ),
        Record::Mark { .. } => ("mark", json!({})),
        Record::Edge(edge) => (
            "edge",
            json!({"op": edge.op, "after_task": id(edge.after_task), "after_op": edge.after_op}),
        ),
        Record::Value {
            site,
            ordinal,
            value,
            ..
        } => (
            "value",
            json!({"site": index.describe_site(*site), "ordinal": ordinal, "value": plain(value)}),
        ),
        Record::Checkpoint(checkpoint) => {
            let parts = Part::ALL
                .iter()
                .map(|&it| (it.to_string(), checkpoint.part(it)));
            ("checkpoint", parts.collect())
        }
        Record::Crash { thread, chain, .. } => {
            ("crash", json!({"thread": thread, "chain": plain(chain)}))
        }
        Record::Deviation(it) => (
            "deviation",
            json!({"kind": it.kind.to_string(), "detail": it.detail}),
        ),
        _ => return None,
    };
    line["record"] = json!(kind);
    if let Some(task) = record.task() {
        line["task"] = id(task);
    }
    Some(line)
}

fn plain(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::Float(value) if value.is_finite() => json!(value),
        Value::Float(value) => json!(value.to_string()),
        Value::Text(text) => json!(text),
        Value::Bytes(bytes) => json!({"$type": "bytes", "base64": BASE64_STANDARD.encode(bytes)}),
        Value::List(items) => items.iter().map(plain).collect(),
        Value::Record(name, fields) => {
            let fields = fields
                .iter()
                .map(|(key, value)| (key.to_string(), plain(value)));
            Map::from_iter(fields.chain([("$type".into(), json!(**name))])).into()
        }
    }
}
