//! What the whole-product tests share.

#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod load;
mod measuring;
pub mod media;
mod recording;
pub mod server;
pub mod streams;
mod tools;

pub use load::*;
pub use measuring::*;
pub use recording::*;
pub use tools::*;
