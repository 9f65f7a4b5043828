//! What a site returned, or a task was given: plain data that needs no Java to decode.

use std::fmt;
use std::sync::Arc;

use super::Blob;

/// A recorded value.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// `null`, or nothing.
    #[default]
    Null,
    /// A boolean.
    Bool(bool),
    /// Any integer.
    Int(i64),
    /// A `float` or `double`.
    Float(f64),
    /// A string.
    Text(String),
    /// A byte array. Equal frames or bodies may share one.
    Bytes(Blob),
    /// An array or collection.
    List(Vec<Value>),
    /// A type name and its fields, in order.
    Record(Arc<str>, Vec<(Arc<str>, Value)>),
}

impl Value {
    /// A record of this type.
    pub fn record<'a>(kind: &str, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let fields = fields.into_iter().map(|(key, value)| (key.into(), value));
        Self::Record(kind.into(), fields.collect())
    }

    /// The field `key` of a record; `Null` if there is none.
    pub fn field(&self, key: &str) -> &Value {
        let Self::Record(_, fields) = self else {
            return &Self::Null;
        };
        let found = fields.iter().find(|(name, _)| **name == *key);
        found.map_or(&Self::Null, |(_, value)| value)
    }

    /// The type name of a record.
    pub fn type_name(&self) -> Option<&str> {
        match self {
            Self::Record(name, _) => Some(name),
            _ => None,
        }
    }

    /// The string, if this is one.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The integer, if this is one.
    pub fn int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            _ => None,
        }
    }

    /// The number, if this is one of either kind.
    pub fn real(&self) -> Option<f64> {
        match self {
            Self::Float(number) => Some(*number),
            other => other.int().map(|number| number as f64),
        }
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }
}

/// Floats compare by their bits, so that a replayed NaN equals the recorded one.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Record(a, these), Self::Record(b, those)) => a == b && these == those,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { ", " };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(value) => write!(f, "{value:?}"),
            Self::Bytes(bytes) => {
                write!(
                    f,
                    "<{} bytes, crc {:08x}>",
                    bytes.len(),
                    crc32fast::hash(bytes)
                )
            }
            Self::List(items) => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(index))?;
                }
                f.write_str("]")
            }
            Self::Record(name, fields) => {
                write!(f, "{name}{{")?;
                for (index, (key, value)) in fields.iter().enumerate() {
                    write!(f, "{}{key}: {value}", comma(index))?;
                }
                f.write_str("}")
            }
        }
    }
}
