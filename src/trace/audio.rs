//! Compresses 16-bit sound without loss.
//!
//! Each sample is predicted by least squares from those before it, and the error is Rice-coded. The
//! decoder fits the same predictor to what it has decoded, so no coefficients are stored, and
//! neither side needs to know the rate or the number of channels. Only IEEE arithmetic is used, so
//! every computer predicts the same.

use super::Damage;

const ORDER: usize = 20;
/// How much of its weight an old sample keeps at each new one.
const MEMORY: f64 = 0.998;
const SAMPLES_PER_FIT: usize = 16;
/// A quotient this large is followed by the error in full.
const ESCAPE: u32 = 24;
const ERROR_BITS: u32 = 17;

struct Model {
    /// The newest first.
    samples: [f64; ORDER + 1],
    /// The weighted products of a sample with itself and those before it, at each of the latest
    /// samples. These rows are the diagonals of the covariance matrix.
    products: [[f64; ORDER + 1]; ORDER + 1],
    weights: [f64; ORDER],
    seen: usize,
    /// Sixteen times the recent mean of the folded errors.
    spread: u32,
}

impl Model {
    fn new() -> Self {
        Self {
            samples: [0.0; ORDER + 1],
            products: [[0.0; ORDER + 1]; ORDER + 1],
            weights: [0.0; ORDER],
            seen: 0,
            spread: 1 << 10,
        }
    }

    fn predict(&self) -> i32 {
        (dot(&self.weights, &self.samples).round() as i16).into()
    }

    fn rice_bits(&self) -> u32 {
        (self.spread / 16 + 1).ilog2()
    }

    fn learn(&mut self, sample: i16, folded_error: u32) {
        self.spread = self.spread - self.spread / 16 + folded_error;
        self.samples.copy_within(..ORDER, 1);
        self.samples[0] = sample.into();
        let mut row = *self.products_at(0);
        for (product, earlier) in row.iter_mut().zip(self.samples) {
            let sum = MEMORY * *product + self.samples[0] * earlier;
            // A long silence would otherwise decay into subnormal numbers, which are slow.
            *product = if sum.abs() < 1e-6 { 0.0 } else { sum };
        }
        self.seen += 1;
        self.products[self.seen % (ORDER + 1)] = row;
        if self.seen.is_multiple_of(SAMPLES_PER_FIT) {
            self.weights = self.fit().unwrap_or(self.weights);
        }
    }

    fn products_at(&self, ago: usize) -> &[f64; ORDER + 1] {
        &self.products[(self.seen + ORDER + 1 - ago) % (ORDER + 1)]
    }

    /// Solves the normal equations by Cholesky's method.
    fn fit(&self) -> Option<[f64; ORDER]> {
        let mut lower = [[0.0; ORDER]; ORDER];
        let mut weights = [0.0; ORDER];
        for i in 0..ORDER {
            for j in 0..=i {
                let rest = self.products_at(j + 1)[i - j] - dot(&lower[i][..j], &lower[j]);
                lower[i][j] = match i == j {
                    true => Some(rest + 1.0).filter(|it| *it > 0.0)?.sqrt(),
                    false => rest / lower[j][j],
                };
            }
            weights[i] = (self.products_at(0)[i + 1] - dot(&lower[i][..i], &weights)) / lower[i][i];
        }
        for i in (0..ORDER).rev() {
            let later: f64 = (i + 1..ORDER).map(|j| lower[j][i] * weights[j]).sum();
            weights[i] = (weights[i] - later) / lower[i][i];
        }
        Some(weights)
    }
}

fn dot(these: &[f64], those: &[f64]) -> f64 {
    these.iter().zip(those).map(|(a, b)| a * b).sum()
}

/// Appends the code of little-endian samples to `out`.
pub(super) fn compress(pcm: &[u8], out: &mut Vec<u8>) {
    let (mut pending, mut filled) = (0u64, 0);
    let mut write = |bits: u32, count: u32| {
        pending |= u64::from(bits) << filled;
        filled += count;
        while filled >= 8 {
            out.push(pending as u8);
            (pending, filled) = (pending >> 8, filled - 8);
        }
    };
    let mut model = Model::new();
    for &bytes in pcm.as_chunks().0 {
        let sample = i16::from_le_bytes(bytes);
        let error = i32::from(sample) - model.predict();
        let folded = ((error << 1) ^ (error >> 31)) as u32;
        let low = model.rice_bits();
        let quotient = (folded >> low).min(ESCAPE);
        write(1 << quotient, quotient + 1);
        let low = if quotient == ESCAPE { ERROR_BITS } else { low };
        write(folded & ((1 << low) - 1), low);
        model.learn(sample, folded);
    }
    write(0, 7);
}

/// Decodes so many samples.
pub(super) fn expand(code: &[u8], samples: usize) -> Result<Vec<u8>, Damage> {
    let mut position = 0;
    let mut bit = || {
        let byte = code.get(position / 8).ok_or(Damage::Truncated)?;
        position += 1;
        Ok(u32::from(byte >> ((position - 1) % 8) & 1))
    };
    let (mut model, mut pcm) = (Model::new(), Vec::new());
    for _ in 0..samples {
        let mut quotient = 0;
        while bit()? == 0 && quotient < ESCAPE {
            quotient += 1;
        }
        let (low, high) = match quotient {
            ESCAPE => (ERROR_BITS, 0),
            _ => (model.rice_bits(), quotient << model.rice_bits()),
        };
        let folded = (0..low).try_fold(high, |bits, at| Ok::<_, Damage>(bits | bit()? << at))?;
        let error = (folded >> 1) as i32 ^ -((folded & 1) as i32);
        let sample = i16::try_from(model.predict() + error)
            .map_err(|_| Damage::Malformed("a sample of sound is out of range"))?;
        pcm.extend(sample.to_le_bytes());
        model.learn(sample, folded);
    }
    Ok(pcm)
}
