//! Maestro flows: read and checked whole before anything runs, then performed step by step.

mod command;
mod error;
mod load;
mod parse;
mod perform;
mod selector;
mod signals;
mod yaml;

#[cfg(test)]
mod tests;

pub use error::FlowError;
pub use load::read_text;
pub(crate) use parse::key_name;

/// A checked flow, with its subflows and the files that it pushes. It is a driver.
#[derive(Clone, Debug)]
pub struct Flow {
    /// The apps that it names, and where.
    apps: Vec<(String, error::Place)>,
    steps: Vec<command::Step>,
}
