//! The port at which a debugger finds the app's process, in each of its lives.

use super::{Remote, Result, block_on};

pub(super) struct Debugger {
    port: u16,
    /// Whether the process waits for it before any of the app's code runs.
    pub waits: bool,
    is_forwarded: bool,
}

impl Debugger {
    pub fn new(port: u16, waits: bool) -> Self {
        Self {
            port,
            waits,
            is_forwarded: false,
        }
    }

    pub fn attach(&mut self, remote: &Remote, pid: u32) -> Result<()> {
        remote.wait(remote.transport.forward_jdwp(self.port, pid))?;
        self.is_forwarded = true;
        Ok(())
    }

    pub fn detach(&mut self, remote: &Remote) {
        if std::mem::take(&mut self.is_forwarded) {
            // A forward goes with its device, too.
            let _ = block_on(remote.transport.remove_forward(self.port));
        }
    }
}
