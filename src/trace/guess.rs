//! Works out ids the way the runtime does, so that a file need not store them.
//!
//! Ids are hashes, which do not compress, and they would be most of a schedule. But each is the
//! hash of things that its record holds anyway. A wrong guess costs only space: the id is stored.

use super::{Name, NameId};

/// `Name.mix` of the runtime.
fn mix(seed: i64, value: i64) -> i64 {
    let bits = (seed.rotate_left(23) ^ value) as u64;
    let bits = bits.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
    let bits = (bits ^ (bits >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    (bits ^ (bits >> 29)) as i64
}

/// The id that `name` has if the runtime made it by rule number `rule`; `None` past the last rule.
pub(super) fn name(name: &Name, rule: u64) -> Option<i64> {
    let site = name.site.0.into();
    let created = || mix(mix(name.creator.0, site), name.ordinal.into());
    Some(match rule {
        0 => created(),
        1 => described(&name.text),
        2 => mix(1, site),
        3 => mix(0, site),
        4 => {
            let part = name
                .text
                .rsplit_once('#')
                .and_then(|(_, part)| part.parse::<i64>().ok());
            mix(created(), !part.unwrap_or(0))
        }
        _ => return None,
    })
}

/// The id of a name that is only a description.
pub(super) fn described(text: &str) -> i64 {
    text.encode_utf16().fold(0, |id, unit| mix(id, unit.into()))
}

/// The id of a name's run number `run`.
pub(super) fn task(name: NameId, run: u64) -> i64 {
    mix(name.0, run as i64)
}
