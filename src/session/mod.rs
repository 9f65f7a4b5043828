//! Sessions: build an app, run a plan on a device, and judge what came of it.
//!
//! Everything above this module is one step, [`run`]: follow a plan as far as it goes, let a
//! [`Driver`] continue, and get a whole new trace. Judging is kept apart, and is pure.

mod build;
mod cache;
mod difference;
mod error;
mod expect;
mod glance;
mod journal;
mod link;
mod live;
mod observer;
mod pull;
mod run;
mod screen;
mod share;
mod strict;
mod verdict;

pub use build::Build;
pub use cache::Cache;
pub use difference::{Difference, Divergence};
pub use error::Error;
pub use expect::Expectation;
pub use glance::{Glance, Pace};
pub use journal::Journal;
pub use link::Counts;
pub use live::{Halt, Live};
pub use observer::Observer;
pub use pull::{Collected, Collector};
pub use run::{Driver, Finished, Probed, Run, device_for, drive, mode_for, run};
pub use screen::{Bounds, Node, Screen, Window};
pub use share::{Shared, Unshareable, share};
pub use verdict::Verdict;
