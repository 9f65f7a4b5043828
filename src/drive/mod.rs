//! Drivers: what is done to the app while it is recorded.

mod feed;
mod flow;
pub mod gesture;
mod monkey;
mod permissions;
mod person;

pub use feed::Feed;
pub(crate) use flow::key_name;
pub use flow::{Flow, FlowError, read_text};
pub use monkey::Monkey;
pub use permissions::{grant_all, is_revocable};
pub use person::Person;
