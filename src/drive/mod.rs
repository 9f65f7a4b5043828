//! Drivers: what is done to the app while it is recorded.

mod feed;
mod flow;
pub mod gesture;
mod monkey;
mod permissions;

pub use flow::{Flow, FlowError};
pub use monkey::Monkey;
