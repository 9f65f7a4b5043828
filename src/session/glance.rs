//! One hasty look at the app: all that a search needs after an input, in one exchange.

use serde::Serialize;

use super::Screen;

/// How to bring the app to rest. Its animations and short timers are skipped, not waited for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Pace {
    /// How many inputs this life will have had, once those on their way have arrived.
    pub inputs: usize,
    /// How long nothing must have run, which allows for answers from the system.
    pub quiet_ms: u64,
    /// Timers that are due within this time, or else within 400 ms, run now.
    pub horizon_ms: u64,
    /// When to look at an app that does not come to rest.
    pub limit_ms: u64,
    /// Whether a finger stays down meanwhile.
    pub holding: bool,
}

/// The app, at rest if it would come to rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Glance {
    /// What it shows.
    pub screen: Screen,
    /// Whether it came to rest.
    pub is_settled: bool,
    /// The life of the process, from 0.
    pub life: usize,
    /// How many inputs and device actions that life has had.
    pub inputs: usize,
    /// The probed blocks that ran for the first time in this life, since the last glance.
    pub blocks: Vec<u32>,
}
