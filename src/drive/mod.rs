//! Drivers: what is done to the app while it is recorded.

mod feed;
mod flow;
pub mod gesture;
mod monkey;
mod permissions;

pub use feed::Feed;
pub(crate) use flow::key_name;
pub use flow::{Flow, FlowError, read_text};
pub use monkey::Monkey;
pub use permissions::is_revocable;
