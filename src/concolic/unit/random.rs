//! Random inputs: the baseline that solving is measured against, and the material of an audit.
//!
//! As a good fuzzer does, it favours small numbers, boundaries and digits.

use fastrand::Rng;

use crate::concolic::term::Sort;
use crate::concolic::variable::Domain;

const SPECIAL: [f64; 12] = [
    0.0,
    f64::NAN,
    f64::INFINITY,
    f64::MAX,
    f32::MAX as f64,
    5e-324,
    1e-45,
    0.5,
    0.499_999_999_999_999_94,
    2.5,
    2_147_483_648.0,
    9_223_372_036_854_775_808.0,
];

pub fn draw(random: &mut Rng, domain: &Domain) -> i64 {
    match *domain {
        Domain::Pointer(_) => (random.u8(..8) > 0).into(),
        Domain::OneOf(ref values) => random.choice(values.iter().copied()).unwrap_or(0),
        Domain::Length(most) if random.bool() => random.u32(..=most.min(4)).into(),
        Domain::Length(most) => random.u32(..=most).into(),
        Domain::Character if random.bool() => random.u8(b'0'..=b'9').into(),
        Domain::Character => random.u8(b' '..=b'~').into(),
        Domain::Range(_, low, high) => random.i64(low..=high),
        Domain::Interval(sort, low, high) => sort.bits(low + random.f64() * (high - low)),
        Domain::Any(sort) => any(random, sort),
    }
}

fn any(random: &mut Rng, sort: Sort) -> i64 {
    let sign = if random.bool() { 1.0 } else { -1.0 };
    let bits = match (random.u8(..4), sort.is_real()) {
        (0, _) => random.i64(..),
        (1, true) => sort.bits(SPECIAL[random.usize(..SPECIAL.len())] * sign),
        (2, true) => sort.bits(random.f64() * 1000.0 * sign),
        (1, false) => (1i64 << [sort.width() - 1, random.u32(..sort.width())][random.usize(..2)])
            .wrapping_add(random.i64(-1..=1)),
        (2, false) => random.i64(-100..=100),
        _ => sort.bits(random.i8(-2..=8).into()),
    };
    if sort.width() == 64 {
        bits
    } else {
        (bits as i32).into()
    }
}
