//! The boxes of the primitives: their contents, and numbers to and from text.

use super::characters::digit;
use super::{Call, Effect, Text, math};
use crate::concolic::path::Cause;
use crate::concolic::term::{Number, Operator, Sort, Terms};
use crate::concolic::variable::Step;

/// A decimal this long has a whole number of units that a double holds exactly.
const EXACT_DIGITS: usize = 15;

impl Call<'_, '_> {
    /// A method of the box that holds a `ty`.
    pub(super) fn boxed(&mut self, ty: &str) -> Option<Effect> {
        let (signature, shape) = (self.signature, self.shape());
        let name = &*signature.name;
        let parses = shape.starts_with('T')
            && (name == "valueOf" || name.starts_with("parse") && !name.contains("Unsigned"));
        if parses || name == "valueOf" {
            let number = match parses {
                true => match self.parse(ty)? {
                    Some(number) => number,
                    None => return Some(Effect::Throws),
                },
                false => self.number(0)?,
            };
            if name != "valueOf" {
                return Some(number.into());
            }
            let object = self.state.heap.predict(&signature.owner);
            self.state.heap[object]
                .parts
                .insert(Step::Content, number.into());
            return Some(Effect::Returns(object.into()));
        }
        // An instance method does what the static one of its name does to the contents.
        let mut numbers = Vec::new();
        for position in 0..self.arguments.len() {
            let content = |call: &mut Self| {
                let object = call.object(position)?;
                call.state
                    .dispatch(object, |class| super::unboxed(class) == Some(ty));
                call.content(object)
                    .filter(|_| super::unboxed(&call.state.heap[object].class) == Some(ty))
            };
            numbers.push(self.number(position).or_else(|| content(self))?);
        }
        let terms = self.state.terms();
        let result = match (name, &numbers[..]) {
            (_, &[a]) if name.ends_with("Value") => {
                let converted = terms.convert(a, Sort::of(&signature.returns)?);
                if signature.returns == ty {
                    a
                } else {
                    terms.narrow(converted, &signature.returns)
                }
            }
            ("toString", &[a]) => {
                let text = print(terms, a, ty)?;
                return self.returns_text(text);
            }
            ("hashCode", &[a]) if a.sort == Sort::Int && ty != "Z" => a,
            ("equals", &[a, b]) if !a.sort.is_real() => {
                let is_equal = terms.equal(a, b);
                terms.boolean(is_equal)
            }
            ("compare" | "compareTo", &[a, b]) if matches!(ty, "B" | "S" | "C") => {
                terms.subtract(a, b)
            }
            ("compare" | "compareTo", &[a, b]) => {
                let [a, b] = [a, b].map(|it| rank(terms, it));
                terms.compare(a, b, 1)
            }
            ("signum", &[a]) => terms.compare(a, a.like(0.0), 1),
            ("min" | "max", &[a, b]) => math::extreme(terms, a, b, name == "max"),
            ("isNaN" | "isInfinite" | "isFinite", &[a]) => {
                let (size, infinity) =
                    (terms.apply(Operator::Absolute, &[a]), a.like(f64::INFINITY));
                let is_number = terms.equal(a, a);
                let condition = match name {
                    "isNaN" => terms.not(is_number),
                    "isFinite" => terms.less(size, infinity),
                    _ => terms.equal(size, infinity),
                };
                terms.boolean(condition)
            }
            (
                "floatToIntBits" | "doubleToLongBits" | "intBitsToFloat" | "longBitsToDouble",
                &[a],
            ) => terms.apply(Operator::Reinterpret(Sort::of(&signature.returns)?), &[a]),
            _ => return None,
        };
        Some(result.into())
    }

    /// `None` if there is no model, and `Some(None)` if the text is no number.
    fn parse(&mut self, ty: &str) -> Option<Option<Number>> {
        let text = self.text(0)?;
        let (sort, most) = match ty {
            "B" => (Sort::Int, i8::MAX.into()),
            "S" => (Sort::Int, i16::MAX.into()),
            "I" => (Sort::Int, i32::MAX.into()),
            "J" => (Sort::Long, i64::MAX),
            "F" | "D" => return self.parse_real(&text, Sort::of(ty)?),
            _ => return None,
        };
        let radix = self.number(1).unwrap_or(Number::int(10));
        let base = Some(radix.bits).filter(|it| radix.term.is_none() && (2..=36).contains(it))?;
        self.assume_ascii(&text)?;
        let terms = self.state.terms();
        let (is_negative, is_signed) = signs(terms, &text);
        let long = |value| Number::new(Sort::Long, value);
        // The sum is kept negative, where there is room for the least number.
        let limit = terms.choose(is_negative, long(!most), long(-most));
        let first = terms.boolean(is_signed);
        let mut is_valid = terms.less(first, text.length);
        let sum = text.fold(terms, long(0), |terms, sum, index, character| {
            let value = digit(terms, character, radix);
            let mut is_good = terms.at_most(Number::int(0), value);
            let (scaled, value) = (
                terms.multiply(sum, long(base)),
                terms.convert(value, Sort::Long),
            );
            let mut next = terms.subtract(scaled, value);
            if base
                .checked_pow(index as u32 + 1)
                .is_none_or(|it| it > most)
            {
                let floor = terms.add(limit, value);
                let checks = [
                    terms.at_most(long(!most / base), sum),
                    terms.at_most(floor, scaled),
                ];
                is_good = checks
                    .into_iter()
                    .fold(is_good, |all, it| terms.and(all, it));
            }
            if index == 0 {
                (is_good, next) = (
                    terms.or(is_good, is_signed),
                    terms.choose(is_signed, sum, next),
                );
            }
            let is_there = text.has(terms, index);
            let is_good = terms.choose(is_there, is_good, Number::truth(true));
            is_valid = terms.and(is_valid, is_good);
            next
        });
        let positive = terms.apply(Operator::Negate, &[sum]);
        let value = terms.choose(is_negative, sum, positive);
        let value = terms.convert(value, sort);
        Some(self.state.check(is_valid).then_some(value))
    }

    /// Plain decimals only: an exponent, a suffix, a name or blanks take the concrete value.
    fn parse_real(&mut self, text: &Text, sort: Sort) -> Option<Option<Number>> {
        let terms = self.state.terms();
        let (is_negative, is_signed) = signs(terms, text);
        let point = text.find(terms, &Text::of(['.' as i64]), Number::int(0), false);
        let mut has_digit = Number::truth(false);
        let is_plain = text.all(terms, |terms, index, character| {
            let (is_digit, is_there) =
                (terms.within(character, b'0', b'9'), text.has(terms, index));
            let (counts, is_point) = (terms.and(is_digit, is_there), terms.is(point, index as i64));
            has_digit = terms.or(has_digit, counts);
            let is_good = terms.or(is_digit, is_point);
            terms.or(
                is_good,
                if index == 0 {
                    is_signed
                } else {
                    Number::truth(false)
                },
            )
        });
        let is_plain = terms.and(is_plain, has_digit);
        let is_short = terms.at_most(text.length, Number::index(EXACT_DIGITS));
        if !self.state.check(is_plain) || !self.state.branch(is_short, Cause::Assumed) {
            return None;
        }
        let terms = self.state.terms();
        let short = Text {
            characters: text.characters.iter().copied().take(EXACT_DIGITS).collect(),
            ..*text
        };
        let units = short.fold(
            terms,
            Number::new(Sort::Long, 0),
            |terms, sum, _, character| {
                let (is_digit, value) = (
                    terms.within(character, b'0', b'9'),
                    terms.subtract(character, Number::int(b'0')),
                );
                let (scaled, value) = (
                    terms.multiply(sum, Number::new(Sort::Long, 10)),
                    terms.convert(value, Sort::Long),
                );
                let next = terms.add(scaled, value);
                terms.choose(is_digit, next, sum)
            },
        );
        let (is_whole, after) = (
            terms.less(point, Number::int(0)),
            terms.add(point, Number::int(1)),
        );
        let places = terms.subtract(text.length, after);
        let places = terms.choose(is_whole, Number::int(0), places);
        let places = self.state.pin(places);
        let terms = self.state.terms();
        let mut size = terms.convert(units, Sort::Double);
        if places > 0 {
            size = terms.divide(size, size.like(10u64.pow(places) as f64));
        }
        let negative = terms.apply(Operator::Negate, &[size]);
        let value = terms.choose(is_negative, negative, size);
        Some(Some(terms.convert(value, sort)))
    }
}

/// Whether a text starts with a minus, and whether with either sign.
fn signs(terms: &mut Terms, text: &Text) -> (Number, Number) {
    let first = text.characters.first().copied().unwrap_or(Number::int(0));
    (
        terms.is(first, b'-'),
        terms.among(first, [b'-', b'+'].map(i64::from)),
    )
}

/// An integer in the order that `compare` gives: -0.0 before 0.0, and NaN last.
fn rank(terms: &mut Terms, a: Number) -> Number {
    let sort = match a.sort {
        Sort::Float => Sort::Int,
        Sort::Double => Sort::Long,
        _ => return a,
    };
    let bits = terms.apply(Operator::Reinterpret(sort), &[a]);
    let is_negative = terms.less(bits, bits.like(0.0));
    let mirrored = terms.apply(Operator::Xor, &[bits, bits.like(f64::INFINITY)]);
    terms.choose(is_negative, mirrored, bits)
}

/// A primitive of type `ty` as text. Reals have no model.
pub fn print(terms: &mut Terms, number: Number, ty: &str) -> Option<Text> {
    let word = |text: &str| Text::of(text.bytes().map(i64::from));
    let room = match ty {
        "C" => return Some(Text::exactly(vec![number])),
        "F" | "D" => return None,
        "Z" if number.term.is_none() => {
            return Some(word(if number.holds() { "true" } else { "false" }));
        }
        "Z" => {
            let (both, is_false) = (word("truefalse"), terms.is(number, 0));
            let [from, to] = [(4, 0), (9, 4)]
                .map(|(no, yes)| terms.choose(is_false, Number::int(no), Number::int(yes)));
            return Some(both.slice(terms, from, to));
        }
        _ if number.term.is_none() => return Some(word(&number.bits.to_string())),
        "J" => 19,
        _ => 10,
    };
    let constant = |value| Number::new(number.sort, value);
    let (is_negative, negated) = (
        terms.less(number, constant(0)),
        terms.apply(Operator::Negate, &[number]),
    );
    let below = terms.choose(is_negative, number, negated);
    // Right-aligned, with the minus just before the first digit, and then cut to length.
    let (mut row, mut length) = (vec![Number::int(b'-'); room + 1], Number::int(1));
    for place in 0..room {
        let power = 10i64.pow(place as u32);
        let shifted = terms.divide(below, constant(power));
        let digit = terms.remainder(shifted, constant(10));
        let digit = terms.convert(digit, Sort::Int);
        let character = terms.subtract(Number::int(b'0'), digit);
        let is_used = if place == 0 {
            Number::truth(true)
        } else {
            terms.at_most(below, constant(-power))
        };
        row[room - place] = terms.choose(is_used, character, Number::int(b'-'));
        length = terms.choose(is_used, Number::index(place + 1), length);
    }
    let (sign, end) = (terms.boolean(is_negative), Number::index(room + 1));
    let length = terms.add(length, sign);
    let from = terms.subtract(end, length);
    Some(Text {
        least: 1,
        ..Text::exactly(row).slice(terms, from, end)
    })
}
