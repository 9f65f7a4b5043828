//! Lists every record of a life, one to a line, for those who debug a replay.
//!
//! The lines of a recording and of its replay differ only in their times where the runs agree, so
//! two listings can be compared with `diff`.

use crate::trace::{Header, Index, Life, NameId, Part, Record, SiteId, TaskId, Throwable, Value};

/// The lines that describe `life`.
pub fn listing<'a>(header: &'a Header, life: &'a Life) -> impl Iterator<Item = String> + 'a {
    let index = Index::new(header, life);
    let origin = life.starts().next().map_or(0, |first| first.time);
    let before = life.before.iter().map(|action| format!("before: {action}"));
    let records = life.records.iter().flat_map(move |record| {
        let time = match record {
            Record::Start(start) => Some(start.time),
            Record::Resume { time, .. } => Some(*time),
            _ => None,
        };
        let time = time.map(|time| format!("{:.3}", time.saturating_sub(origin) as f64 / 1e6));
        let task = record.task().map(|task| task.to_string());
        let (time, task) = (time.unwrap_or_default(), task.unwrap_or_default());
        let line = format!("{time:>10} {task:>8}  {}", describe(&index, record));
        [line].into_iter().chain(
            details(record)
                .into_iter()
                .map(|detail| format!("{:23}{detail}", "")),
        )
    });
    before
        .chain(records)
        .chain([format!("the app {}", life.outcome())])
}

fn describe(index: &Index, record: &Record) -> String {
    match record {
        Record::Device(profile) => format!("device {profile}, {}", profile.fingerprint),
        Record::File { path, chunk } => format!("file {path}, {} bytes", chunk.len()),
        Record::Name(name) if name.site == SiteId::NONE => {
            format!("name {} = {}", name.id, name.text)
        }
        Record::Name(name) => {
            let site = index.describe_site(name.site);
            format!(
                "name {} = {}, number {} by task {} at {site}",
                name.id, name.text, name.ordinal, name.creator
            )
        }
        Record::Start(start) => {
            let mut words = format!("start {} [name {}]", index.work(start), start.name);
            if start.looper != NameId::NONE {
                words += &format!(
                    " on {}",
                    index
                        .name(start.looper)
                        .map_or("a looper", |name| &name.text)
                );
            }
            if start.cause != TaskId::NONE {
                words += &format!(", posted by {}", start.cause);
            }
            if start.payload != Value::Null {
                words += &format!(": {}", start.payload);
            }
            words
        }
        Record::End { how, .. } => format!("end ({how})"),
        Record::Pause { .. } => "pause".into(),
        Record::Resume { wake, result, .. } => format!("resume ({wake}, {result})"),
        Record::Mark { .. } => "mark".into(),
        Record::Pin(pin) => format!(
            "pin in task {} {}: site {:08x}, visit {}",
            pin.task, pin.point, pin.site, pin.visit
        ),
        Record::Edge(edge) => {
            format!(
                "  operation {} after operation {} of task {}",
                edge.op, edge.after_op, edge.after_task
            )
        }
        Record::Value {
            site,
            ordinal,
            value,
            ..
        } => {
            format!(
                "  value {ordinal} of {} = {value}",
                index.describe_site(*site)
            )
        }
        Record::Checkpoint(checkpoint) => {
            format!("{}checkpoint", if checkpoint.last { "last " } else { "" })
        }
        Record::Crash { thread, .. } => format!("crash on thread {thread}"),
        Record::Deviation(deviation) => {
            format!("DEVIATION {}: {}", deviation.kind, deviation.detail)
        }
        Record::Finish => "finish".into(),
        Record::Haste { .. } => "make haste".into(),
        Record::Continue => "continue live".into(),
        Record::Launch(launch) => format!("launch ({})", launch.mode),
        Record::Orphan(name) => format!("orphan name {name}"),
    }
}

fn details(record: &Record) -> Vec<String> {
    match record {
        Record::Checkpoint(checkpoint) => (Part::ALL.iter())
            .flat_map(|&part| {
                checkpoint
                    .part(part)
                    .lines()
                    .map(move |line| format!("{part}: {line}"))
            })
            .collect(),
        Record::Crash { chain, .. } => (Throwable::chain(chain).into_iter())
            .flat_map(
                |Throwable {
                     class,
                     message,
                     frames,
                 }| {
                    let heading = format!("{class}: {}", message.unwrap_or_default());
                    [heading]
                        .into_iter()
                        .chain(frames.into_iter().map(|frame| format!("  at {frame}")))
                },
            )
            .collect(),
        _ => Vec::new(),
    }
}
