//! The spec language: which calls to intercept, in Java-like signatures, grouped in channels.
//!
//! A spec is parsed with no app at hand, so a class may stay a simple name until the rewriter
//! matches it against an app's DEX files. `docs/specs.md` is the reference.

mod error;
mod lexer;
mod parser;
mod rule;
mod source;
#[cfg(test)]
mod tests;

pub use error::{Error, Position, closest};
pub use rule::{Hook, Kind, Operand, Parameter, Rule, Type};
pub use source::Source;
