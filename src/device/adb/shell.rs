//! Commands on the device, with their exit status on every version of Android.
//!
//! From Android 7 adbd speaks "shell v2": packets of one byte for the stream, four for the length,
//! and the data. Before that it gives bare bytes, so the command prints its own status at the end.
//! Either way, output that ends without a status means that the cable was pulled.

use std::io::Write;
use std::time::Duration;

use super::Result;
use super::transport::CHUNK;
use super::wire::Wire;

const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const EXIT: u8 = 3;
const STATUS_MARK: &str = ":reprise-status:";

/// The most output that is held in memory.
const LARGEST_OUTPUT: usize = 256 << 20;

/// Makes any text one word for the device's shell.
pub fn quote(text: impl AsRef<str>) -> String {
    format!("'{}'", text.as_ref().replace('\'', r"'\''"))
}

/// A command line in which every word stays a word.
pub(super) fn words(words: &[&str]) -> String {
    let is_plain = |word: &str| {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "._-/".contains(c);
        !word.is_empty() && word.chars().all(is_safe)
    };
    let safe = |&word: &&str| match is_plain(word) {
        true => word.into(),
        false => quote(word),
    };
    Vec::from_iter(words.iter().map(safe)).join(" ")
}

/// What a command left.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// Its exit status.
    pub status: u8,
    /// What it printed. Before Android 7 that includes its errors.
    pub stdout: Vec<u8>,
    /// Its errors.
    pub stderr: Vec<u8>,
}

impl Output {
    /// Standard output as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// All that it said.
    pub fn both(&self) -> String {
        self.text() + &String::from_utf8_lossy(&self.stderr)
    }
}

/// A command that is running. Dropping it closes its standard input.
#[derive(Debug)]
pub(super) struct Shell {
    wire: Wire,
    has_packets: bool,
    unread: Vec<u8>,
    output: Output,
    is_over: bool,
}

impl Shell {
    /// The service that runs `command`.
    pub fn service(command: &str, has_packets: bool) -> String {
        match has_packets {
            true => format!("shell,v2,raw:{command}"),
            false => format!("exec:({command}\n) 2>&1; echo {STATUS_MARK}$?"),
        }
    }

    pub fn new(wire: Wire, has_packets: bool) -> Self {
        Self {
            wire,
            has_packets,
            unread: Vec::new(),
            output: Output::default(),
            is_over: false,
        }
    }

    /// Waits for the command to end. After a timeout it may be waited for again.
    pub async fn finish(&mut self, patience: Duration) -> Result<&Output> {
        self.read_until(patience, |_| false).await
    }

    /// Waits for the command to print a line, or to end.
    pub async fn first_line(&mut self, patience: Duration) -> Result<&Output> {
        self.read_until(patience, |it| it.stdout.contains(&b'\n'))
            .await
    }

    /// As [`Shell::finish`], but standard output goes to `out`, unless it is short and an error.
    pub async fn finish_into(&mut self, patience: Duration, out: &mut dyn Write) -> Result<()> {
        while !self.is_over {
            let is_much = |output: &Output| output.stdout.len() > 16 * CHUNK;
            self.read_until(patience, is_much).await?;
            let stdout = &mut self.output.stdout;
            // The status, or the reason for it, may be in the end.
            let is_done = self.is_over && self.output.status == 0;
            let kept = if is_done { 0 } else { CHUNK };
            let passed = stdout.len().saturating_sub(kept);
            out.write_all(stdout.drain(..passed).as_slice())?;
        }
        Ok(())
    }

    pub fn into_output(self) -> Output {
        self.output
    }

    async fn read_until(
        &mut self,
        patience: Duration,
        is_enough: fn(&Output) -> bool,
    ) -> Result<&Output> {
        self.wire.allow(patience);
        let mut chunk = vec![0; CHUNK];
        while !self.is_over && !is_enough(&self.output) {
            let count = self.wire.read(&mut chunk).await?;
            if count == 0 {
                self.take_status().ok_or_else(|| self.wire.lost())?;
            } else if self.has_packets {
                self.unread.extend(&chunk[..count]);
                self.take_packets();
            } else {
                self.output.stdout.extend(&chunk[..count]);
            }
            if self.unread.len() + self.output.stdout.len() + self.output.stderr.len()
                > LARGEST_OUTPUT
            {
                return Err(self.wire.refused("its output has no end"));
            }
        }
        Ok(&self.output)
    }

    fn take_packets(&mut self) {
        let mut rest = &self.unread[..];
        while let Some((&[stream, a, b, c, d], after)) = rest.split_first_chunk()
            && let Some((data, after)) =
                after.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize)
        {
            match (stream, data) {
                (STDOUT, _) => self.output.stdout.extend(data),
                (STDERR, _) => self.output.stderr.extend(data),
                (EXIT, &[status]) => (self.output.status, self.is_over) = (status, true),
                _ => {}
            }
            rest = after;
        }
        self.unread.drain(..self.unread.len() - rest.len());
    }

    fn take_status(&mut self) -> Option<()> {
        let (stdout, mark) = (&mut self.output.stdout, STATUS_MARK.as_bytes());
        let start = stdout.windows(mark.len()).rposition(|it| it == mark);
        let start = start.filter(|_| !self.has_packets)?;
        let status = str::from_utf8(&stdout[start + mark.len()..]).ok()?;
        self.output.status = status.strip_suffix('\n')?.parse().ok()?;
        stdout.truncate(start);
        self.is_over = true;
        Some(())
    }
}
