//! One connection to the adb server, on which nothing waits for ever.
//!
//! A request is its length in four hexadecimal digits and then its text, and the answer begins
//! `OKAY` or `FAIL` (adb's `OVERVIEW.TXT`).

use std::io;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};

use super::error::brief;
use super::{Error, Result};

/// The time that each byte moved adds to a deadline: a transfer must keep up 100 KB/s.
const PER_BYTE: Duration = Duration::from_micros(10);

/// The longest request that the adbd of Android 5 and 6 takes.
pub(super) const LONGEST_REQUEST: usize = 4095;

/// A connection, with the deadline of the call that it serves.
#[derive(Debug)]
pub(super) struct Wire {
    stream: TcpStream,
    /// Who is at the far end, for messages.
    peer: String,
    request: String,
    patience: Duration,
    deadline: Instant,
}

impl Wire {
    pub async fn connect(address: &str, peer: &str, patience: Duration) -> io::Result<Self> {
        let deadline = Instant::now() + patience;
        let stream = timeout_at(deadline, TcpStream::connect(address)).await??;
        stream.set_nodelay(true)?;
        Ok(Self {
            stream,
            peer: peer.into(),
            request: String::new(),
            patience,
            deadline,
        })
    }

    /// Starts the deadline again.
    pub fn allow(&mut self, patience: Duration) {
        (self.patience, self.deadline) = (patience, Instant::now() + patience);
    }

    /// Asks for a service, and waits to hear that it is there.
    pub async fn request(&mut self, service: &str) -> Result<()> {
        self.request = brief(service);
        if service.len() > LONGEST_REQUEST || service.contains('\0') {
            return Err(self.refused(format!(
                "a command takes at most {LONGEST_REQUEST} bytes, and none may be zero"
            )));
        }
        let framed = format!("{:04x}{service}", service.len());
        self.write(framed.as_bytes()).await?;
        self.status().await
    }

    pub async fn status(&mut self) -> Result<()> {
        match &self.array().await? {
            b"OKAY" => Ok(()),
            b"FAIL" => {
                let cause = self.text().await?;
                Err(self.refused(cause))
            }
            _ => Err(self.refused("the answer is not an adb server's")),
        }
    }

    /// Reads text that follows its length.
    pub async fn text(&mut self) -> Result<String> {
        let digits: [u8; 4] = self.array().await?;
        let length = usize::from_str_radix(&String::from_utf8_lossy(&digits), 16);
        let mut text = vec![0; length.map_err(|_| self.refused("the answer has no length"))?];
        self.fill(&mut text).await?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    pub async fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).await.map(|()| bytes)
    }

    pub async fn fill(&mut self, mut bytes: &mut [u8]) -> Result<()> {
        while !bytes.is_empty() {
            match self.read(bytes).await? {
                0 => return Err(self.lost()),
                count => bytes = &mut bytes[count..],
            }
        }
        Ok(())
    }

    /// Reads what has come, which is nothing only at the end. Giving up on it loses no byte.
    pub async fn read(&mut self, bytes: &mut [u8]) -> Result<usize> {
        let read = timeout_at(self.deadline, self.stream.read(bytes)).await;
        let count = read.map_err(|_| self.late())?.map_err(|_| self.lost())?;
        self.deadline += PER_BYTE * count as u32;
        Ok(count)
    }

    pub async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.deadline += PER_BYTE * bytes.len() as u32;
        let written = timeout_at(self.deadline, self.stream.write_all(bytes)).await;
        written.map_err(|_| self.late())?.map_err(|_| self.lost())
    }

    /// The connection as a blocking stream, whose deadlines are its new owner's business.
    pub fn into_blocking(self) -> Result<std::net::TcpStream> {
        let stream = self.stream.into_std()?;
        stream.set_nonblocking(false)?;
        stream.set_write_timeout(Some(self.patience))?;
        Ok(stream)
    }

    pub fn refused(&self, cause: impl Into<String>) -> Error {
        Error::Refused {
            request: self.request.clone(),
            cause: cause.into(),
        }
    }

    pub fn lost(&self) -> Error {
        Error::Disconnected(self.peer.clone())
    }

    fn late(&self) -> Error {
        Error::TimedOut {
            request: self.request.clone(),
            patience: self.patience,
        }
    }
}
