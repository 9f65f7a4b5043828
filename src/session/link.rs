//! The socket to the runtime in the app: one JSON object a line, and one reply to each request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::device::Stream;

/// The longest reply. The app is not trusted to end its line.
const MAX_REPLY: u64 = 64 << 20;

/// The error with which the runtime reports a hung app, rather than a failure of its own.
const STUCK: &str = "the app's main thread does not respond";

#[derive(Debug, Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum Request<'a> {
    Hello {
        token: &'a str,
    },
    Screen,
    Counts,
    Settle {
        ms: u64,
    },
    Glance(super::Pace),
    External {
        action: &'a str,
    },
    RecordCall {
        method: &'a str,
        inputs: &'a str,
    },
    ProbeCall {
        inputs: &'a str,
        steps: u32,
    },
    Finish,
    /// Is answered after `ms` at the latest, unless that is zero.
    Follow {
        ms: u64,
    },
}

/// Every reply's fields; each request gets only its own.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Reply {
    pub error: Option<String>,
    pub windows: Vec<super::Window>,
    pub settled: bool,
    pub closed: bool,
    pub inputs: usize,
    pub blocks: Vec<u32>,
    pub call: Option<serde_json::Value>,
    pub external: Option<String>,
    pub stopped: Option<i64>,
    pub waiting: bool,
    pub counts: Counts,
}

/// How much of the present life has been recorded.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Counts {
    /// Touch, key and text events, and device actions.
    pub inputs: u64,
    /// Tasks of every kind.
    pub tasks: u64,
    /// False once the log has ended.
    pub recording: bool,
}

/// Why no reply came.
#[derive(Debug)]
pub(super) enum Silence {
    Closed,
    TimedOut,
    Garbled(String),
}

pub(super) struct Link(BufReader<Box<dyn Stream>>);

impl Link {
    pub fn new(stream: Box<dyn Stream>) -> Self {
        Self(BufReader::new(stream))
    }

    pub fn ask(&mut self, request: &Request, patience: Duration) -> Result<Reply, Silence> {
        let line = self
            .exchange(request, patience)
            .map_err(|error| match error.kind() {
                io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => Silence::TimedOut,
                _ => Silence::Closed,
            })?;
        if !line.ends_with(b"\n") && (line.len() as u64) < MAX_REPLY {
            return Err(Silence::Closed);
        }
        match serde_json::from_slice::<Reply>(&line) {
            Ok(reply) if reply.error.as_deref() == Some(STUCK) => Err(Silence::TimedOut),
            Ok(Reply {
                error: Some(error), ..
            }) => Err(Silence::Garbled(error)),
            Ok(reply) => Ok(reply),
            Err(error) => Err(Silence::Garbled(error.to_string())),
        }
    }

    fn exchange(&mut self, request: &Request, patience: Duration) -> io::Result<Vec<u8>> {
        let mut line = serde_json::to_vec(request)?;
        line.push(b'\n');
        let stream = self.0.get_mut();
        stream.set_read_timeout(Some(patience))?;
        stream.write_all(&line)?;
        stream.flush()?;
        line.clear();
        self.0
            .by_ref()
            .take(MAX_REPLY)
            .read_until(b'\n', &mut line)?;
        Ok(line)
    }
}
