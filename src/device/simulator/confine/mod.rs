//! Starts the JVM inside the operating system's sandbox.
//!
//! App code runs in the simulator's own JVM, with reflection and no verifier, so no check written
//! in Java would hold. The whole process is confined instead, from before it starts.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(target_os = "macos", test))]
mod macos;

use std::path::PathBuf;

#[cfg(target_os = "linux")]
pub use linux::{command, describe};
#[cfg(target_os = "macos")]
pub use macos::{command, describe};

/// All that a confined program may do, beyond loading the system's libraries.
#[derive(Debug, Clone)]
pub struct Policy {
    /// The program. It can start no other.
    pub program: PathBuf,
    /// Files and folders that it may read.
    pub readable: Vec<PathBuf>,
    /// Folders that it may read and change.
    pub writable: Vec<PathBuf>,
    /// Whether it may use TCP and UDP. Local sockets are never allowed.
    pub network: bool,
    /// The port of 127.0.0.1 on which it may take a debugger. On Linux that is its standard input.
    pub debug_port: Option<u16>,
}

/// Names the sandbox that this computer offers, or says why there is none.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn describe() -> crate::device::Result<String> {
    let reason = format!("Reprise knows no sandbox for {}", std::env::consts::OS);
    Err(crate::device::Error::Unconfinable(reason))
}

/// A command that runs the policy's program under it.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn command(policy: &Policy) -> crate::device::Result<std::process::Command> {
    describe().map(|_| std::process::Command::new(&policy.program))
}
