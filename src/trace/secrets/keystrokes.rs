//! What was typed into password fields, which the runtime marks.
//!
//! Every keystroke there is replaced by its class of character alone. So a slip that was deleted
//! again goes too, and however the field was edited, it ends up holding the password's surrogate.

use std::collections::BTreeMap;

use super::rewrite::field_mut;
use crate::trace::{Life, Record, Trace, Value};

const DELETE: i64 = 67;
/// The code and the meta state of the key for each character that a surrogate has.
const KEYS: [(char, i64, i64); 6] = [
    ('x', 52, 0),
    ('X', 52, 0x41),
    ('9', 16, 0),
    ('-', 69, 0),
    ('!', 8, 0x41),
    ('*', 17, 0),
];

/// What a field holds, supposing that the cursor stays at its end.
#[derive(Default)]
struct Field {
    text: String,
    composing: String,
    /// Whether it has grown since it last shrank.
    is_growing: bool,
}

/// Each field's text at the end, and wherever the user began to delete.
pub(super) fn passwords(life: &Life) -> Vec<String> {
    let mut fields = BTreeMap::<&str, Field>::new();
    let mut passwords = Vec::new();
    for input in life.starts().map(|start| &start.payload) {
        let Some(name) = input.field("password").text() else {
            continue;
        };
        let field = fields.entry(name).or_default();
        let arguments = input.field("args").items();
        let first = arguments.first().unwrap_or(&Value::Null);
        let key = if input.type_name() == Some("key") {
            input
        } else {
            first
        };
        let is_pressed = key.field("action").int() == Some(0);
        let mut deleted = 0;
        match (input.field("call").text(), first) {
            (Some("commitText"), Value::Text(text)) => {
                field.composing.clear();
                field.text += text;
                field.is_growing = true;
            }
            (Some("setComposingText"), Value::Text(text)) => {
                field.composing.clone_from(text);
                field.is_growing = true;
            }
            (Some("finishComposingText"), _) => field.text += &std::mem::take(&mut field.composing),
            (Some(call), Value::Int(count)) if call.starts_with("deleteSurrounding") => {
                deleted = *count
            }
            _ if is_pressed && key.field("code").int() == Some(DELETE) => deleted = 1,
            _ if is_pressed => {
                field.text.extend(character(input));
                field.is_growing |= character(input).is_some();
            }
            _ => {}
        }
        if deleted > 0 && std::mem::take(&mut field.is_growing) {
            passwords.push(field.text.clone());
        }
        (0..deleted).map_while(|_| field.text.pop()).for_each(drop);
    }
    let last = fields
        .into_values()
        .filter(|it| it.is_growing || !it.text.is_empty());
    passwords.extend(last.map(|field| field.text + &field.composing));
    passwords
}

fn character(input: &Value) -> Option<char> {
    let code = u32::try_from(input.field("character").int()?).ok()?;
    char::from_u32(code).filter(|it| !it.is_control())
}

pub(super) fn replace(trace: &mut Trace, surrogate: fn(char) -> char) {
    for record in trace.lives.iter_mut().flat_map(|life| &mut life.records) {
        let Record::Start(start) = record else {
            continue;
        };
        let input = &mut start.payload;
        if input.field("password").text().is_none() {
            continue;
        }
        // A space stays as it is, and a key for any other character that has none here types x.
        let typed = character(input).map(surrogate).filter(|it| *it != ' ');
        let key = typed.map(|typed| KEYS.into_iter().find(|it| it.0 == typed).unwrap_or(KEYS[0]));
        press(input, key);
        if let Some(Value::List(arguments)) = field_mut(input, "args") {
            for argument in arguments {
                match argument {
                    Value::Text(text) => *text = text.chars().map(surrogate).collect(),
                    other => press(other, key),
                }
            }
        }
    }
}

fn press(event: &mut Value, key: Option<(char, i64, i64)>) {
    let Some((character, code, meta)) = key else {
        return;
    };
    for (name, number) in [
        ("character", character as i64),
        ("code", code),
        ("meta", meta),
        ("scan", 0),
    ] {
        if let Some(field) = field_mut(event, name) {
            *field = Value::Int(number);
        }
    }
}
