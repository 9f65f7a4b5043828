//! Reprise makes Android bugs repeat: it rewrites an APK, records a session and replays it.
//!
//! A module uses only those declared above it.

#![deny(missing_docs)]

// Whole files.
pub mod output;

// DEX files.
pub mod dex;

// Translation to the JVM.
pub mod jvm;

// APK files.
pub mod apk;

// Specs.
pub mod spec;

// Traces.
pub mod trace;

// The rewriter.
pub mod instrument;

// Devices.
pub mod device;

// Sessions.
pub mod session;

// Drivers.
pub mod drive;

// The minimiser.
pub mod minimize;

// Races.
pub mod races;

// Concolic testing.
pub mod concolic;

// The fuzzer.
pub mod fuzz;

// The self-test of a phone.
pub mod doctor;

// Reports.
pub mod report;

// The window on the simulator.
pub mod window;
