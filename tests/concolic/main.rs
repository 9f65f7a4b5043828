//! Concolic testing of methods and of traces, on the simulator and with z3.

mod commands;
mod methods;
#[path = "../support/mod.rs"]
mod support;
mod traces;
