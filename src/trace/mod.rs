//! Traces: what a run did, as a model, as the runtime's log and plan, and as a file.
//!
//! A [`Trace`] holds one [`Life`] for each time the app's process was started. A life is the
//! [`Record`]s that the runtime logged, so a derived trace is an edited list of records.

mod action;
mod audio;
mod blobs;
mod call;
mod channels;
mod codec;
mod columns;
mod crash;
mod edit;
mod error;
mod file;
mod gesture;
mod guess;
pub mod har;
mod id;
mod index;
pub mod log;
mod loops;
mod model;
mod pin;
mod plan;
mod reals;
mod record;
mod seal;
pub mod secrets;
mod spill;
mod summary;
mod value;

#[cfg(test)]
pub(crate) mod sample;
#[cfg(test)]
mod stream_tests;
#[cfg(test)]
mod tests;

pub use action::Action;
pub use crash::{Crash, Throwable};
pub use error::{Damage, TraceError};
pub use file::{Item, Reader, VERSION, Writer};
pub use gesture::Gesture;
pub use id::{Digest, NameId, SiteId, TaskId};
pub use index::Index;
pub use loops::{Likeness, Loop};
pub use model::{App, Ending, Header, Life, Outcome, Site, SpecFile, Trace};
pub use pin::{Pin, Point};
pub use plan::{Launch, Mode, Plan, Reach, Terms};
pub use record::{
    Checkpoint, Deviation, DeviationKind, Edge, Name, Part, Profile, Record, Start, TaskEnd,
    TaskKind, Wake,
};
pub use seal::Seal;
pub use spill::Blob;
pub use summary::Summary;
pub use value::Value;
