//! The services of one device's adbd, reached through the server.

use std::io::Read;
use std::net::TcpStream;
use std::time::Duration;

use super::shell::{Output, Shell};
use super::wire::Wire;
use super::{Error, PATIENCE, Result, Server};

/// The most that the sync protocol carries in one packet.
pub(super) const CHUNK: usize = 64 << 10;

/// One attached device. Each call makes a connection of its own, so calls may run at once.
#[derive(Debug, Clone)]
pub struct Transport {
    server: Server,
    serial: String,
    features: Vec<String>,
}

impl Transport {
    pub(super) async fn new(server: Server, serial: &str) -> Result<Self> {
        let mut transport = Self {
            server,
            serial: serial.into(),
            features: Vec::new(),
        };
        let features = transport.ask_server("features").await?.text().await?;
        transport.features = features.trim().split(',').map(Into::into).collect();
        Ok(transport)
    }

    /// What `-s` calls the device.
    pub fn serial(&self) -> &str {
        &self.serial
    }

    /// The same device, spoken to as one before Android 7, which has none of adb's later features.
    pub fn without_features(self) -> Self {
        Self {
            features: Vec::new(),
            ..self
        }
    }

    pub(super) fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|known| known == feature)
    }

    /// Runs a command line to its end. Build it with [`quote`](super::quote).
    pub async fn shell(&self, command: &str, patience: Duration) -> Result<Output> {
        let mut shell = self.start(command).await?;
        shell.finish(patience).await?;
        Ok(shell.into_output())
    }

    /// Starts a command line. Its standard input stays open and empty until the shell is dropped.
    pub(super) async fn start(&self, command: &str) -> Result<Shell> {
        let has_packets = self.has("shell_v2");
        let wire = self.open(&Shell::service(command, has_packets)).await?;
        Ok(Shell::new(wire, has_packets))
    }

    /// Streams `input` to a command that knows its length, and returns what that prints.
    pub async fn feed(&self, command: &str, mut input: impl Read) -> Result<String> {
        let mut wire = self.open(&format!("exec:{command}")).await?;
        let (mut chunk, mut output) = (vec![0; CHUNK], Vec::new());
        while let count @ 1.. = input.read(&mut chunk)? {
            match wire.write(&chunk[..count]).await {
                // A command that stops reading has usually said why.
                Err(Error::Disconnected(_)) => break,
                written => written?,
            }
        }
        loop {
            match wire.read(&mut chunk).await {
                Ok(count @ 1..) if output.len() < CHUNK => output.extend(&chunk[..count]),
                Ok(_) | Err(Error::Disconnected(_)) if !output.is_empty() => break,
                other => return Err(other.err().unwrap_or_else(|| wire.lost())),
            }
        }
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// Connects to a `LocalServerSocket`, or gives `None` if nothing listens under that name.
    /// No port is forwarded, so no other program on this computer gets a way in.
    pub async fn local_socket(&self, name: &str) -> Result<Option<TcpStream>> {
        match self.open(&format!("localabstract:{name}")).await {
            Ok(wire) => wire.into_blocking().map(Some),
            Err(Error::Refused { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Lets a debugger reach a debuggable process through a port of the server's computer.
    pub async fn forward_jdwp(&self, port: u16, pid: u32) -> Result<()> {
        let request = format!("forward:norebind:tcp:{port};jdwp:{pid}");
        self.ask_server(&request).await?.status().await
    }

    /// Undoes [`Transport::forward_jdwp`].
    pub async fn remove_forward(&self, port: u16) -> Result<()> {
        let request = format!("killforward:tcp:{port}");
        self.ask_server(&request).await?.status().await
    }

    /// The screen as a PNG image.
    pub async fn screenshot(&self) -> Result<Vec<u8>> {
        let output = self.shell("screencap -p", PATIENCE).await?;
        // A phone with two displays warns of that first.
        let start = output.stdout.windows(4).position(|it| it == b"\x89PNG");
        match start {
            Some(start) if output.status == 0 => Ok(output.stdout[start..].to_vec()),
            _ => Err(Error::failed("screencap -p", &output.both())),
        }
    }

    pub(super) async fn open(&self, service: &str) -> Result<Wire> {
        let mut wire = self.server.connect(&self.serial, PATIENCE).await?;
        let switch = format!("host:transport:{}", self.serial);
        match wire.request(&switch).await {
            Err(Error::Refused { .. }) => return Err(wire.lost()),
            switched => switched?,
        }
        match wire.request(service).await {
            // The server says no more than "closed", also when it is the device that has gone.
            Err(refusal @ Error::Refused { .. }) => {
                let mut check = self.server.connect(&self.serial, PATIENCE).await?;
                Err((check.request(&switch).await).map_or_else(|_| wire.lost(), |()| refusal))
            }
            opened => opened.map(|()| wire),
        }
    }

    async fn ask_server(&self, request: &str) -> Result<Wire> {
        let mut wire = self.server.connect(&self.serial, PATIENCE).await?;
        let request = format!("host-serial:{}:{request}", self.serial);
        wire.request(&request).await.map(|()| wire)
    }
}
