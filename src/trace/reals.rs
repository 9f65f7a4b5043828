//! Stores a floating-point number as a small step from the one before it, without loss.
//!
//! The bits of neighbouring doubles differ in most places. But a latitude usually began as seven
//! decimals, and a sensor's reading as a `float`, and in that form the step is a byte or two.

/// A form below this is a double with that many decimals, and the next as many are floats.
const DECIMALS: u8 = 10;
const FLOAT: u8 = 2 * DECIMALS;
const DOUBLE: u8 = FLOAT + 1;
const POWERS: [f64; DECIMALS as usize] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];

/// The numbers of one field, as far as the packer or the unpacker has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Series {
    form: u8,
    last: f64,
}

impl Series {
    /// The form that suits `number`, and the step to it.
    pub fn pack(&mut self, number: f64) -> (u8, i64) {
        let step = |form| integer(form, number).wrapping_sub(integer(form, self.last));
        let is_exact = |&form: &u8| real(form, integer(form, number)).to_bits() == number.to_bits();
        // A form that stays the same compresses to nothing, so a change must save a byte.
        let cost = |&form: &u8| {
            let bits = u64::BITS - step(form).unsigned_abs().leading_zeros();
            bits + if form == self.form { 0 } else { 8 }
        };
        let form = (0..=DOUBLE)
            .filter(is_exact)
            .min_by_key(cost)
            .unwrap_or(DOUBLE);
        let packed = (form, step(form));
        *self = Self { form, last: number };
        packed
    }

    pub fn unpack(&mut self, form: u8, step: i64) -> f64 {
        self.last = real(form, integer(form, self.last).wrapping_add(step));
        self.last
    }
}

fn integer(form: u8, number: f64) -> i64 {
    match form {
        DOUBLE.. => number.to_bits() as i64,
        // Processors differ in what they keep of a NaN that they convert.
        _ if number.is_nan() => 0,
        FLOAT => (number as f32).to_bits().into(),
        _ => (number * POWERS[usize::from(form % DECIMALS)]).round() as i64,
    }
}

fn real(form: u8, integer: i64) -> f64 {
    let decimal = || integer as f64 / POWERS[usize::from(form % DECIMALS)];
    match form {
        ..DECIMALS => decimal(),
        DECIMALS..FLOAT => (decimal() as f32).into(),
        FLOAT => f32::from_bits(integer as u32).into(),
        DOUBLE.. => f64::from_bits(integer as u64),
    }
}
