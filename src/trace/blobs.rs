//! Lets a file hold each large byte string once, however often a frame or a body comes again.
//!
//! This is the one thing that a block takes from those before it. A repeat shares its memory with
//! the first, but a plan spells each one out, so repeats have a budget of their own.

use rustc_hash::FxHashMap;

use super::spill::Spill;
use super::{Blob, Damage, Digest, columns};

/// Shorter ones are left to the compressor.
const LARGE: usize = 256;
/// What the repeats of one life may add up to: no log is longer.
const REPEATS: u64 = 2 << 30;

/// The large byte strings written so far.
#[derive(Default)]
pub(super) struct Written(FxHashMap<Digest, u64>);

impl Written {
    /// The number of an earlier string with this content. Without one, this takes the next number.
    pub fn earlier(&mut self, bytes: &[u8]) -> Option<u64> {
        let next = self.0.len() as u64;
        let digest = (bytes.len() >= LARGE).then(|| Digest::of(bytes))?;
        Some(*self.0.entry(digest).or_insert(next)).filter(|&number| number != next)
    }
}

/// The large byte strings read so far.
#[derive(Default)]
pub(super) struct Shelf {
    blobs: Vec<Blob>,
    budget: u64,
    spill: Spill,
}

impl Shelf {
    pub fn begin_life(&mut self) {
        self.budget = REPEATS;
    }

    /// Makes a blob of `bytes`. One that `may_repeat` takes the next number, if it is large.
    pub fn keep(&mut self, bytes: &[u8], may_repeat: bool) -> Blob {
        let blob = self.spill.keep(bytes);
        if may_repeat && bytes.len() >= LARGE {
            self.blobs.push(blob.clone());
        }
        blob
    }

    pub fn repeat(&mut self, number: u64) -> Result<Blob, Damage> {
        let blob = self.blobs.get(number as usize).ok_or(columns::DANGLING)?;
        columns::spend(&mut self.budget, blob.len())?;
        Ok(blob.clone())
    }
}
