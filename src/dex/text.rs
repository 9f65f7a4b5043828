//! Strings in modified UTF-8.
//!
//! Nearly all are also valid UTF-8, and are borrowed as they lie. The rest hold a NUL or
//! surrogates, possibly unpaired, so they keep their exact bytes beside a readable copy.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::error::{Error, Result};

#[derive(Clone)]
pub(super) enum Text<'a> {
    Borrowed(&'a str),
    Owned(Box<Owned>),
}

#[derive(Clone)]
pub(super) struct Owned {
    readable: Box<str>,
    /// Absent when the same as `readable`.
    encoded: Option<Box<[u8]>>,
}

impl<'a> Text<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        if let Ok(text) = str::from_utf8(bytes)
            && (text.is_ascii() || is_plain(text))
        {
            return Ok(Text::Borrowed(text));
        }
        let units = utf16(bytes).ok_or(Error::Corrupt("a string is not modified UTF-8"))?;
        let readable = String::from_utf16_lossy(&units).into();
        Ok(Text::Owned(Box::new(Owned {
            readable,
            encoded: Some(bytes.into()),
        })))
    }

    pub fn new(text: &str) -> Self {
        let encoded = (!is_plain(text)).then(|| encode(text).into());
        Text::Owned(Box::new(Owned {
            readable: text.into(),
            encoded,
        }))
    }

    #[inline]
    pub fn readable(&self) -> &str {
        match self {
            Text::Borrowed(text) => text,
            Text::Owned(owned) => &owned.readable,
        }
    }

    #[inline]
    pub fn encoded(&self) -> &[u8] {
        match self {
            Text::Borrowed(text) => text.as_bytes(),
            Text::Owned(owned) => owned
                .encoded
                .as_deref()
                .unwrap_or(owned.readable.as_bytes()),
        }
    }
}

/// Whether UTF-8 and modified UTF-8 agree on `text`.
fn is_plain(text: &str) -> bool {
    // Not stopping early lets this be vectorised.
    text.bytes()
        .fold(true, |plain, byte| plain & (byte != 0) & (byte < 0xf0))
}

/// Encodes text in modified UTF-8, which JVM class files use too.
pub fn encode(text: &str) -> Cow<'_, [u8]> {
    if is_plain(text) {
        return text.as_bytes().into();
    }
    encode_units(text.encode_utf16()).into()
}

/// Encodes UTF-16 units, paired or not, in modified UTF-8.
pub fn encode_units(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let tail = |bits: u16| 0x80 | (bits & 0x3f) as u8;
    let mut bytes = Vec::new();
    for unit in units {
        match unit {
            1..0x80 => bytes.push(unit as u8),
            0 | 0x80..0x800 => bytes.extend([0xc0 | (unit >> 6) as u8, tail(unit)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, tail(unit >> 6), tail(unit)]),
        }
    }
    bytes
}

fn utf16(bytes: &[u8]) -> Option<Vec<u16>> {
    let mut bytes = bytes.iter().map(|&byte| u16::from(byte));
    let mut units = Vec::new();
    while let Some(lead) = bytes.next() {
        let mut tail = || {
            bytes
                .next()
                .filter(|byte| byte & 0xc0 == 0x80)
                .map(|byte| byte & 0x3f)
        };
        units.push(match lead {
            0..0x80 => lead,
            0xc0..0xe0 => (lead & 0x1f) << 6 | tail()?,
            0xe0..0xf0 => lead << 12 | tail()? << 6 | tail()?,
            _ => return None,
        });
    }
    Some(units)
}

pub(super) fn utf16_length(encoded: &[u8]) -> u32 {
    if encoded.is_ascii() {
        return encoded.len() as u32;
    }
    encoded.iter().filter(|&byte| byte & 0xc0 != 0x80).count() as u32
}

/// The format's order, by UTF-16 unit. That is byte order, except that NUL is written `C0 80`.
pub(super) fn compare(left: &[u8], right: &[u8]) -> Ordering {
    let order = left.cmp(right);
    let greater = if order.is_gt() { left } else { right };
    if greater.is_ascii() {
        return order;
    }
    let rank = |&byte: &u8| if byte == 0xc0 { 0 } else { byte };
    left.iter().map(rank).cmp(right.iter().map(rank))
}

#[cfg(test)]
mod tests {
    use super::*;

    const AWKWARD: &str = "[\\x00\\x01a\u{7f}\u{80}é\u{800}\u{ffff}😀]{0,4}";

    proptest::proptest! {
        #[test]
        fn strings_round_trip_and_sort_by_utf16(left in AWKWARD, right in AWKWARD) {
            let encoded = encode(&left);
            assert_eq!(Text::parse(&encoded).unwrap().readable(), left);
            assert_eq!(utf16_length(&encoded) as usize, left.encode_utf16().count());
            let expected = left.encode_utf16().cmp(right.encode_utf16());
            assert_eq!(compare(&encoded, &encode(&right)), expected);
        }
    }

    #[test]
    fn an_unpaired_surrogate_keeps_its_bytes() {
        let text = Text::parse(b"a\xed\xa0\x80").unwrap();
        assert_eq!(
            (text.readable(), text.encoded()),
            ("a\u{fffd}", &b"a\xed\xa0\x80"[..])
        );
    }
}
