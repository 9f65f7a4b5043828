//! `Character`, for ASCII. Beyond it the answers depend on the device's version of Unicode.

use super::{Call, Effect, Text};
use crate::concolic::term::{Number, Terms};

type Ranges = &'static [(u8, u8)];

const DIGITS: (u8, u8) = (b'0', b'9');
const UPPER: (u8, u8) = (b'A', b'Z');
const LOWER: (u8, u8) = (b'a', b'z');

impl Call<'_, '_> {
    pub(super) fn character(&mut self) -> Option<Effect> {
        let (signature, character, radix) = (self.signature, self.number(0)?, self.number(1));
        let ranges: Ranges = match &*signature.name {
            "isDigit" => &[DIGITS],
            "isLetter" | "isAlphabetic" => &[UPPER, LOWER],
            "isLetterOrDigit" => &[DIGITS, UPPER, LOWER],
            "isUpperCase" => &[UPPER],
            "isLowerCase" => &[LOWER],
            "isWhitespace" => &[(9, 13), (28, 32)],
            "isSpaceChar" => &[(32, 32)],
            "isISOControl" => &[(0, 31), (127, 127)],
            "toUpperCase" | "toLowerCase" | "digit" | "getNumericValue" => &[],
            _ => return None,
        };
        self.assume_ascii(&Text::exactly(vec![character]))?;
        let terms = self.state.terms();
        Some(Effect::from(match &*signature.name {
            "toUpperCase" => change_case(terms, character, true),
            "toLowerCase" => change_case(terms, character, false),
            "digit" | "getNumericValue" => {
                digit(terms, character, radix.unwrap_or(Number::int(36)))
            }
            _ => {
                let is_in = ranges
                    .iter()
                    .fold(Number::truth(false), |any, &(low, high)| {
                        let is_here = terms.within(character, low, high);
                        terms.or(any, is_here)
                    });
                terms.boolean(is_in)
            }
        }))
    }
}

pub fn change_case(terms: &mut Terms, character: Number, to_upper: bool) -> Number {
    let ((low, high), shift) = if to_upper { (LOWER, -32) } else { (UPPER, 32) };
    let (is_other, changed) = (
        terms.within(character, low, high),
        terms.add(character, Number::int(shift)),
    );
    terms.choose(is_other, changed, character)
}

/// A character's value as a digit, or -1.
pub fn digit(terms: &mut Terms, character: Number, radix: Number) -> Number {
    let none = Number::int(-1);
    let has_letters = radix.term.is_some() || radix.bits > 10;
    let ranges = [(DIGITS, 0), (UPPER, 10), (LOWER, 10)]
        .into_iter()
        .take(if has_letters { 3 } else { 1 });
    let value = ranges.fold(none, |rest, ((low, high), first)| {
        let is_here = terms.within(character, low, high);
        let value = terms.add(character, Number::int(first - i32::from(low)));
        terms.choose(is_here, value, rest)
    });
    let (is_below, is_radix) = (terms.less(value, radix), terms.within(radix, 2, 36));
    let counts = terms.and(is_below, is_radix);
    terms.choose(counts, value, none)
}
