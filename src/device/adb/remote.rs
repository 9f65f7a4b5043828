//! One device for callers that block, as everything above this module does.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Runtime};

use super::shell::words;
use super::{Error, Output, PATIENCE, Result, Transport};
use crate::device::Stream;

/// How often a long wait looks whether it has been interrupted.
const GLANCE: Duration = Duration::from_millis(200);

/// Waits for a call of the asynchronous client.
pub fn block_on<T>(call: impl Future<Output = Result<T>>) -> Result<T> {
    static RUNTIME: OnceLock<io::Result<Runtime>> = OnceLock::new();
    match RUNTIME.get_or_init(|| Builder::new_current_thread().enable_all().build()) {
        Ok(runtime) => runtime.block_on(call),
        Err(cause) => Err(io::Error::new(cause.kind(), cause.to_string()).into()),
    }
}

/// A device to run commands on.
#[derive(Debug, Clone)]
pub struct Remote {
    pub(super) transport: Transport,
    /// Once this is set, no further call starts.
    pub(super) interrupt: Arc<AtomicBool>,
}

impl From<Transport> for Remote {
    fn from(transport: Transport) -> Self {
        Self {
            transport,
            interrupt: Arc::default(),
        }
    }
}

impl Remote {
    /// What `-s` calls the device.
    pub fn serial(&self) -> &str {
        self.transport.serial()
    }

    pub(super) fn wait<T>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        if self.interrupt.load(Ordering::Relaxed) {
            return Err(Error::Interrupted);
        }
        block_on(call)
    }

    /// Runs a command line, whatever its status.
    pub(super) fn attempt(&self, line: &str, patience: Duration) -> Result<Output> {
        self.wait(self.transport.shell(line, patience))
    }

    /// Runs a command line that must succeed, and returns what it prints.
    pub(super) fn line(&self, line: &str) -> Result<String> {
        match self.attempt(line, PATIENCE)? {
            output if output.status == 0 => Ok(output.text()),
            output => Err(Error::failed(line, &output.both())),
        }
    }

    /// Runs one of Android's commands. Some of them report failure only in words.
    pub(super) fn run(&self, command: &[&str]) -> Result<String> {
        let line = words(command);
        let output = self.attempt(&line, PATIENCE)?;
        let said = output.both();
        let is_error = |line: &str| {
            let starts = [
                "Error",
                "Failure",
                "Exception occurred",
                "Operation not allowed",
            ];
            starts.iter().any(|start| line.starts_with(start))
        };
        if output.status != 0 || said.lines().any(is_error) {
            return Err(Error::failed(&line, &said));
        }
        Ok(output.text())
    }

    pub(super) fn socket(&self, name: &str) -> Result<Option<Socket>> {
        let stream = self.wait(self.transport.local_socket(name))?;
        Ok(stream.map(|stream| Socket {
            stream,
            timeout: None,
            interrupt: self.interrupt.clone(),
        }))
    }
}

/// A connection to a socket of the app's, which an interruption ends.
pub(super) struct Socket {
    stream: TcpStream,
    timeout: Option<Duration>,
    interrupt: Arc<AtomicBool>,
}

impl Read for Socket {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{ConnectionAborted, Interrupted, TimedOut, WouldBlock};
        let started = Instant::now();
        self.stream.set_read_timeout(Some(GLANCE))?;
        while !self.interrupt.load(Ordering::Relaxed) {
            match self.stream.read(bytes) {
                Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => {}
                read => return read,
            }
            if self.timeout.is_some_and(|limit| started.elapsed() >= limit) {
                return Err(TimedOut.into());
            }
        }
        Err(ConnectionAborted.into())
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

impl Stream for Socket {
    fn set_read_timeout(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        self.timeout = timeout;
        Ok(())
    }
}
