//! Lets a Java debugger attach to the simulator's JVM, without giving the app a network.
//!
//! On Linux the confined JVM may neither bind nor listen. So the port is opened here and becomes
//! the JVM's standard input, and its filter answers the JDWP agent's own `socket` call with 0.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::device::{Error, Result};

/// A port for debuggers, which outlasts any one JVM.
#[derive(Debug)]
pub struct Debugger {
    pub port: u16,
    waits: bool,
    /// `None` where the JVM opens the port itself.
    listener: Option<TcpListener>,
}

impl Debugger {
    /// Takes the port. If it `waits`, each JVM runs nothing until a debugger lets it.
    pub fn open(port: u16, waits: bool, is_confined: bool) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = listener.map_err(|source| Error::DebugPort { port, source })?;
        Ok(Self {
            port,
            waits,
            listener: Some(listener).filter(|_| is_confined && cfg!(target_os = "linux")),
        })
    }

    /// Adds the agent to a JVM's command, and returns what is to be its standard input.
    ///
    /// The JVM's end of the `wire` stays open under its own number.
    pub fn prepare(&self, command: &mut Command, wire: &OwnedFd) -> io::Result<OwnedFd> {
        let (wire_number, suspend) = (wire.as_raw_fd(), if self.waits { 'y' } else { 'n' });
        command.arg(format!("-Dreprise.wire={wire_number}")).arg(format!(
            "-agentlib:jdwp=transport=dt_socket,server=y,suspend={suspend},address=127.0.0.1:{}",
            self.port
        ));
        // SAFETY: between `fork` and `exec` the closure only makes system calls.
        unsafe {
            command.pre_exec(move || {
                // A suspended JVM cannot notice that its wire has closed.
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                match libc::fcntl(wire_number, libc::F_SETFD, 0) {
                    -1 => Err(io::Error::last_os_error()),
                    _ => Ok(()),
                }
            })
        };
        match &self.listener {
            Some(listener) => listener.try_clone().map(OwnedFd::from),
            None => wire.try_clone(),
        }
    }
}
