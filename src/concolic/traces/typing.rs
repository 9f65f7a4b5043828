//! Typed text in a trace. A keyboard sends it in pieces, which count as one input.

use super::places::Key;
use crate::trace::{Life, Record, Start, TaskKind, Value};

/// The keyboard's edits between two other inputs.
pub struct Stretch {
    /// The first edit that adds text.
    pub key: Key,
    /// What they add up to.
    pub units: Vec<i64>,
    /// Their positions among the records.
    edits: Vec<usize>,
}

fn call(start: &Start) -> Option<&str> {
    let is_text = start.kind == TaskKind::Input && start.payload.type_name() == Some("text");
    start.payload.field("call").text().filter(|_| is_text)
}

pub fn stretches(life: &Life) -> Vec<Stretch> {
    let (mut all, mut open, mut composing) = (Vec::new(), None::<Stretch>, 0);
    for (position, record) in life.records.iter().enumerate() {
        let Record::Start(start) = record else {
            continue;
        };
        let first = start.payload.field("args").items().first();
        match (call(start), first) {
            (Some(call @ ("commitText" | "setComposingText")), Some(Value::Text(text))) => {
                let stretch = open.get_or_insert_with(|| Stretch {
                    key: Key::Task(start.task),
                    units: Vec::new(),
                    edits: Vec::new(),
                });
                let kept = stretch.units.len().saturating_sub(composing);
                stretch
                    .units
                    .splice(kept.., text.encode_utf16().map(i64::from));
                composing = if call == "commitText" {
                    0
                } else {
                    stretch.units.len() - kept
                };
                stretch.edits.push(position);
            }
            (Some("finishComposingText"), _) => composing = 0,
            (Some("beginBatchEdit" | "endBatchEdit"), _) => {}
            _ if start.kind.is_input() => all.extend(open.take()),
            _ => {}
        }
    }
    all.extend(open);
    all
}

/// Makes the stretch that begins at `key` type `text`, all in its first edit.
pub fn replace(life: &mut Life, key: Key, text: &str) {
    let stretch = stretches(life).into_iter().find(|it| it.key == key);
    for (number, position) in stretch.into_iter().flat_map(|it| it.edits).enumerate() {
        if let Record::Start(Start {
            payload: Value::Record(_, fields),
            ..
        }) = &mut life.records[position]
        {
            for (name, value) in fields {
                match &**name {
                    "call" => *value = Value::Text("commitText".into()),
                    "args" => {
                        *value = Value::List(vec![
                            Value::Text(if number == 0 { text } else { "" }.into()),
                            Value::Int(1),
                        ])
                    }
                    _ => {}
                }
            }
        }
    }
}
