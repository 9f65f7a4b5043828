//! What each operator computes, on concrete bits.

use super::term::{Curve, Operator, Sort};

/// Applies `operator` to operands of sort `from`. A division by zero, which a branch has always
/// ruled out first, gives zero.
pub fn evaluate(operator: Operator, from: Sort, operands: [i64; 4]) -> i64 {
    let [a, b, c, _] = operands;
    match operator {
        Operator::Choose if a != 0 => b,
        Operator::Choose => c,
        Operator::Not => (a == 0).into(),
        Operator::Reinterpret(_) if from.is_real() && from.real(a).is_nan() => canonical_nan(from),
        Operator::Reinterpret(_) => a,
        Operator::Convert(to) if from.is_real() => to.bits(from.real(a)),
        // Going through a double would round a long twice.
        Operator::Convert(Sort::Float) => Sort::Float.bits((a as f32).into()),
        Operator::Convert(Sort::Double) => Sort::Double.bits(a as f64),
        Operator::Convert(to) => wrap(to, a),
        _ if from.is_real() => real(operator, from, operands.map(|it| from.real(it))),
        _ => wrap(from, integer(operator, from, a, b)),
    }
}

/// The bits that `floatToIntBits` and `doubleToLongBits` give every NaN.
pub fn canonical_nan(sort: Sort) -> i64 {
    if sort == Sort::Float {
        0x7fc0_0000
    } else {
        0x7ff8 << 48
    }
}

fn wrap(sort: Sort, bits: i64) -> i64 {
    if sort == Sort::Long {
        bits
    } else {
        (bits as i32).into()
    }
}

fn integer(operator: Operator, sort: Sort, a: i64, b: i64) -> i64 {
    let distance = b as u32 & (sort.width() - 1);
    match operator {
        Operator::Add => a.wrapping_add(b),
        Operator::Subtract => a.wrapping_sub(b),
        Operator::Multiply => a.wrapping_mul(b),
        Operator::Divide if b != 0 => a.wrapping_div(b),
        Operator::Remainder if b != 0 => a.wrapping_rem(b),
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        Operator::ShiftLeft => a << distance,
        Operator::ShiftRight => a >> distance,
        Operator::ShiftUnsigned if sort == Sort::Long => (a as u64 >> distance) as i64,
        Operator::ShiftUnsigned => (a as u32 >> distance).into(),
        Operator::Negate => a.wrapping_neg(),
        Operator::Equal => (a == b).into(),
        Operator::Less => (a < b).into(),
        _ => 0,
    }
}

/// Floats go through doubles, which are wide enough that rounding twice changes no result.
fn real(operator: Operator, sort: Sort, [a, b, c, d]: [f64; 4]) -> i64 {
    sort.bits(match operator {
        Operator::Equal => return (a == b).into(),
        Operator::Less => return (a < b).into(),
        Operator::AtMost => return (a <= b).into(),
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::Remainder => a % b,
        Operator::Negate => -a,
        Operator::Absolute => a.abs(),
        Operator::SquareRoot => a.sqrt(),
        Operator::Floor => a.floor(),
        Operator::Ceiling => a.ceil(),
        Operator::Nearest => a.round_ties_even(),
        Operator::Curve(curve) => match curve {
            Curve::Sin => a.sin(),
            Curve::Cos => a.cos(),
            Curve::Tan => a.tan(),
            Curve::Asin => a.asin(),
            Curve::Acos => a.acos(),
            Curve::Atan => a.atan(),
            Curve::Atan2 => a.atan2(b),
            Curve::Exp => a.exp(),
            Curve::Log => a.ln(),
            Curve::Log10 => a.log10(),
            Curve::Pow => a.powf(b),
            Curve::Cbrt => a.cbrt(),
            Curve::Hypot => a.hypot(b),
            Curve::Distance => distance([a, c], d - b),
        },
        _ => f64::NAN,
    })
}

/// Metres on the WGS 84 ellipsoid by Lambert's formula, from degrees.
fn distance(latitudes: [f64; 2], longitudes_apart: f64) -> f64 {
    const RADIUS: f64 = 6_378_137.0;
    const FLATTENING: f64 = 1.0 / 298.257_223_563;
    let [from, to] = latitudes.map(|it| ((1.0 - FLATTENING) * it.to_radians().tan()).atan());
    let square_sine = |angle: f64| (angle / 2.0).sin().powi(2);
    let (mean, apart) = (square_sine(to + from), square_sine(to - from));
    let haversine = apart + from.cos() * to.cos() * square_sine(longitudes_apart.to_radians());
    let haversine = haversine.clamp(1e-30, 1.0 - 1e-12);
    let angle = 2.0 * haversine.sqrt().asin();
    let x = (angle - angle.sin()) * mean * (1.0 - apart) / (1.0 - haversine);
    let y = (angle + angle.sin()) * (1.0 - mean) * apart / haversine;
    RADIUS * (angle - FLATTENING / 2.0 * (x + y))
}
