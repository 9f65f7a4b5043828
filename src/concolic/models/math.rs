//! `Math` and `StrictMath`.

use std::f64::consts::PI;

use super::{Call, Effect};
use crate::concolic::term::{Curve, Number, Operator, Sort, Terms};

impl Call<'_, '_> {
    pub(super) fn math(&mut self) -> Option<Effect> {
        let (signature, numbers) = (self.signature, self.numbers()?);
        let (name, terms) = (&*signature.name, self.state.terms());
        if let Some(curve) = curve(name) {
            let is_square = curve == Curve::Pow && numbers.get(1) == Some(&numbers[0].like(2.0));
            return Some(Effect::About(match is_square {
                true => terms.multiply(numbers[0], numbers[0]),
                false => terms.apply(Operator::Curve(curve), &numbers),
            }));
        }
        let result = match (name, &numbers[..]) {
            ("abs", &[a]) if a.sort.is_real() => terms.apply(Operator::Absolute, &[a]),
            ("abs", &[a]) => {
                let (is_negative, negated) = (
                    terms.less(a, a.like(0.0)),
                    terms.apply(Operator::Negate, &[a]),
                );
                terms.choose(is_negative, negated, a)
            }
            ("min" | "max", &[a, b]) => extreme(terms, a, b, name == "max"),
            ("sqrt", &[a]) => terms.apply(Operator::SquareRoot, &[a]),
            ("floor", &[a]) => terms.apply(Operator::Floor, &[a]),
            ("ceil", &[a]) => terms.apply(Operator::Ceiling, &[a]),
            ("rint", &[a]) => terms.apply(Operator::Nearest, &[a]),
            ("round", &[a]) => {
                // Adding a half first would round the largest number below a half up.
                let floor = terms.apply(Operator::Floor, &[a]);
                let (fraction, above) = (terms.subtract(a, floor), terms.add(floor, a.like(1.0)));
                let goes_up = terms.at_most(a.like(0.5), fraction);
                let rounded = terms.choose(goes_up, above, floor);
                terms.convert(rounded, Sort::of(&signature.returns)?)
            }
            ("signum", &[a]) => {
                let (is_positive, is_negative) =
                    (terms.less(a.like(0.0), a), terms.less(a, a.like(0.0)));
                let rest = terms.choose(is_negative, a.like(-1.0), a);
                terms.choose(is_positive, a.like(1.0), rest)
            }
            ("toRadians", &[a]) => {
                return Some(Effect::About(terms.multiply(a, a.like(PI / 180.0))));
            }
            ("toDegrees", &[a]) => {
                return Some(Effect::About(terms.multiply(a, a.like(180.0 / PI))));
            }
            ("floorDiv" | "floorMod", &[a, b]) if a.sort == b.sort => {
                let is_zero = terms.is(b, 0);
                if self.state.check(is_zero) {
                    return Some(Effect::Throws);
                }
                floored(self.state.terms(), a, b, name == "floorMod")
            }
            _ => return self.exact(&numbers),
        };
        Some(result.into())
    }

    /// The operations on ints that throw rather than overflow.
    fn exact(&mut self, numbers: &[Number]) -> Option<Effect> {
        let operator = match self.name() {
            "addExact" => Some(Operator::Add),
            "subtractExact" => Some(Operator::Subtract),
            "multiplyExact" => Some(Operator::Multiply),
            "toIntExact" => None,
            _ => return None,
        };
        (self.signature.returns == "I").then_some(())?;
        let terms = self.state.terms();
        let wide: Vec<_> = numbers
            .iter()
            .map(|&it| terms.convert(it, Sort::Long))
            .collect();
        let wide = operator.map_or(wide[0], |it| terms.apply(it, &wide));
        let (fits, result) = (
            terms.within(wide, i32::MIN, i32::MAX),
            terms.convert(wide, Sort::Int),
        );
        Some(if self.state.check(fits) {
            result.into()
        } else {
            Effect::Throws
        })
    }
}

fn curve(name: &str) -> Option<Curve> {
    Some(match name {
        "sin" => Curve::Sin,
        "cos" => Curve::Cos,
        "tan" => Curve::Tan,
        "asin" => Curve::Asin,
        "acos" => Curve::Acos,
        "atan" => Curve::Atan,
        "atan2" => Curve::Atan2,
        "exp" => Curve::Exp,
        "log" => Curve::Log,
        "log10" => Curve::Log10,
        "pow" => Curve::Pow,
        "cbrt" => Curve::Cbrt,
        "hypot" => Curve::Hypot,
        _ => return None,
    })
}

/// `max` or `min`. For reals NaN wins, and -0.0 is below 0.0.
pub fn extreme(terms: &mut Terms, a: Number, b: Number, is_max: bool) -> Number {
    let (low, high) = if is_max { (a, b) } else { (b, a) };
    let b_wins = terms.less(low, high);
    if !a.sort.is_real() {
        return terms.choose(b_wins, b, a);
    }
    // Adding two zeros gives the greater, and adding NaN gives NaN.
    let sum = match is_max {
        true => terms.add(a, b),
        false => {
            let negated = terms.apply(Operator::Negate, &[a]);
            let greater = terms.subtract(negated, b);
            terms.apply(Operator::Negate, &[greater])
        }
    };
    let (a_wins, is_equal, has_size) = (
        terms.less(high, low),
        terms.equal(a, b),
        terms.apply(Operator::Absolute, &[a]),
    );
    let has_size = terms.less(a.like(0.0), has_size);
    let is_tie = terms.and(is_equal, has_size);
    let a_will_do = terms.or(a_wins, is_tie);
    let rest = terms.choose(a_will_do, a, sum);
    terms.choose(b_wins, b, rest)
}

fn floored(terms: &mut Terms, a: Number, b: Number, is_modulus: bool) -> Number {
    let remainder = terms.remainder(a, b);
    let (signs, is_whole) = (terms.apply(Operator::Xor, &[a, b]), terms.is(remainder, 0));
    let (signs_differ, has_rest) = (terms.less(signs, a.like(0.0)), terms.not(is_whole));
    let is_off = terms.and(signs_differ, has_rest);
    let (truncated, correction) = if is_modulus {
        (remainder, b)
    } else {
        (terms.divide(a, b), a.like(-1.0))
    };
    let corrected = terms.add(truncated, correction);
    terms.choose(is_off, corrected, truncated)
}
