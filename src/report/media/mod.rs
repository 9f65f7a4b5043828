//! Finds what the hardware and the network gave an app, in the forms that the runtime records.

mod frames;
mod picture;
mod signals;
mod traffic;

pub(super) use frames::frames;
pub use picture::Picture;
pub(super) use signals::{FIX, clips, fixes, sensors, sound_format};
pub(super) use traffic::{Exchange, exchanges, header};

use crate::trace::Value;

/// Calls `found` with each record of this type within `value`.
fn each<'a>(value: &'a Value, kind: &str, found: &mut impl FnMut(&'a Value)) {
    match value {
        Value::Record(name, _) if &**name == kind => found(value),
        Value::Record(_, fields) => fields.iter().for_each(|it| each(&it.1, kind, found)),
        Value::List(items) => items.iter().for_each(|it| each(it, kind, found)),
        _ => {}
    }
}
