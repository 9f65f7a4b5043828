//! What the whole-product tests share.

#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod tools;

pub use tools::*;
