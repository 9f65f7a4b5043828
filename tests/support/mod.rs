//! What the whole-product tests share.

#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod load;
pub mod media;
mod recording;
mod tools;

pub use load::*;
pub use recording::*;
pub use tools::*;
pub mod server;
