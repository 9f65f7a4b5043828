//! Visits every place of a trace where a secret could be, joining what was recorded in pieces.

use std::collections::BTreeMap;

use super::disguise::Disguises;
use super::{ANSWERS, http};
use crate::trace::{Action, Record, Trace, Value};

/// A larger array from any other channel is a frame or a sound.
const LARGEST_DATA: usize = 64 << 10;

pub(super) fn everywhere(trace: &mut Trace, disguises: &Disguises) {
    for life in &mut trace.lives {
        for action in &mut life.before {
            let mut encoded = action.encode();
            text(&mut encoded, disguises);
            *action = Action::decode(&encoded).unwrap_or(Action::Launch);
        }
        traffic(&mut life.records, disguises);
        files(&mut life.records, disguises);
        typing(&mut life.records, disguises);
        for record in &mut life.records {
            match record {
                Record::Value {
                    site, value: it, ..
                } => {
                    value(
                        it,
                        if *site == ANSWERS {
                            usize::MAX
                        } else {
                            LARGEST_DATA
                        },
                        disguises,
                    );
                }
                Record::Start(start) => value(&mut start.payload, LARGEST_DATA, disguises),
                Record::Crash { chain, thread, .. } => {
                    value(chain, LARGEST_DATA, disguises);
                    text(thread, disguises);
                }
                Record::Checkpoint(it) => it.parts.iter_mut().for_each(|it| text(it, disguises)),
                Record::Deviation(it) => text(&mut it.detail, disguises),
                Record::Name(it) => text(&mut it.text, disguises),
                Record::File { path, .. } => text(path, disguises),
                _ => {}
            }
        }
    }
}

pub(super) fn field_mut<'a>(value: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    let Value::Record(_, fields) = value else {
        return None;
    };
    fields
        .iter_mut()
        .find(|(name, _)| **name == *key)
        .map(|(_, value)| value)
}

fn text(text: &mut String, disguises: &Disguises) {
    if let Some(changed) = disguises.apply(text.as_bytes()) {
        *text = String::from_utf8_lossy(&changed).into_owned();
    }
}

fn value(value: &mut Value, largest: usize, disguises: &Disguises) {
    match value {
        Value::Text(it) => text(it, disguises),
        Value::Bytes(bytes) if bytes.len() <= largest => {
            if let Some(changed) = disguises.apply(bytes) {
                *bytes = changed.into();
            }
        }
        Value::List(items) => items
            .iter_mut()
            .for_each(|it| self::value(it, largest, disguises)),
        Value::Record(_, fields) => fields
            .iter_mut()
            .for_each(|it| self::value(&mut it.1, largest, disguises)),
        _ => {}
    }
}

/// Each read or write keeps its size, and the last takes any difference.
fn traffic(records: &mut [Record], disguises: &Disguises) {
    for message in http::messages(records) {
        let Some(changed) = http::edited(&message.bytes, |bytes| disguises.apply(bytes)) else {
            continue;
        };
        let mut rest = &changed[..];
        for position in &message.records {
            if let Record::Value { value, .. } = &mut records[*position]
                && let Some(Value::Bytes(bytes)) = field_mut(value, "value")
            {
                let is_last = message.records.last() == Some(position);
                let (piece, more) = rest.split_at(if is_last {
                    rest.len()
                } else {
                    bytes.len().min(rest.len())
                });
                (*bytes, rest) = (piece.into(), more);
            }
        }
    }
}

fn files(records: &mut [Record], disguises: &Disguises) {
    let mut files = BTreeMap::<&str, Vec<&mut Vec<u8>>>::new();
    for record in records {
        if let Record::File { path, chunk } = record {
            files.entry(path).or_default().push(chunk);
        }
    }
    for chunks in files.into_values() {
        let whole: Vec<u8> = chunks
            .iter()
            .flat_map(|chunk| chunk.iter().copied())
            .collect();
        if let Some(changed) = disguises.apply(&whole) {
            chunks
                .into_iter()
                .flatten()
                .zip(changed)
                .for_each(|(byte, new)| *byte = new);
        }
    }
}

/// A secret may be typed into any field, a character at a time.
fn typing(records: &mut [Record], disguises: &Disguises) {
    let mut pieces = Vec::new();
    for record in records {
        if let Record::Start(start) = record
            && start.payload.field("call").text() == Some("commitText")
            && let Some(Value::List(arguments)) = field_mut(&mut start.payload, "args")
            && let Some(Value::Text(piece)) = arguments.first_mut()
        {
            pieces.push(piece);
        }
    }
    let mut whole: String = pieces.iter().map(|piece| piece.as_str()).collect();
    text(&mut whole, disguises);
    let mut characters = whole.chars();
    for piece in pieces {
        *piece = characters.by_ref().take(piece.chars().count()).collect();
    }
}
