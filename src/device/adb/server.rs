//! Finds or starts the adb server as the `adb` command does, and asks it what is attached.

use std::env;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::Serialize;
use tokio::time::{Instant, sleep};

use super::wire::Wire;
use super::{Error, PATIENCE, Result, Transport};

const DEFAULT_PORT: u16 = 5037;
const VARIABLES: [&str; 3] = [
    "ADB_SERVER_SOCKET",
    "ANDROID_ADB_SERVER_ADDRESS",
    "ANDROID_ADB_SERVER_PORT",
];

/// How long a device may be seen to be on its way, as it is just after the server has started.
const ARRIVAL: Duration = Duration::from_secs(3);

/// An adb server, which need not be running yet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Server {
    host: String,
    port: u16,
    /// The `adb` that can start it.
    program: Option<PathBuf>,
}

/// One line of the server's list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Attached {
    /// What `-s` takes.
    pub serial: String,
    /// adb's word for it, which is `device` if it can be used.
    pub state: String,
    /// What its maker calls it.
    pub model: Option<String>,
}

impl Server {
    /// The server that adb's environment variables name, or else the default one of an installed adb.
    pub fn find() -> Result<Self> {
        let values = VARIABLES.map(|name| env::var(name).ok().filter(|value| !value.is_empty()));
        let program = program();
        if program.is_none() && values.iter().all(Option::is_none) {
            return Err(Error::NoAdb);
        }
        let (host, port) = address(values)?;
        Ok(Self {
            host,
            port,
            program,
        })
    }

    /// A server that is already running.
    pub fn at(host: &str, port: u16) -> Self {
        Self {
            host: host.into(),
            port,
            program: None,
        }
    }

    /// What is attached, in any state.
    pub async fn devices(&self) -> Result<Vec<Attached>> {
        let mut wire = self.connect("list", PATIENCE).await?;
        wire.request("host:devices-l").await?;
        Ok(wire.text().await?.lines().filter_map(parse).collect())
    }

    /// The device with this serial, or else the only one, if it can be used.
    pub async fn device(&self, serial: Option<&str>) -> Result<Transport> {
        let deadline = Instant::now() + ARRIVAL;
        loop {
            let devices = self.devices().await?;
            let device = choose(&devices, serial)?;
            let is_coming = matches!(&*device.state, "connecting" | "authorizing" | "offline");
            if !is_coming || Instant::now() > deadline {
                device.check()?;
                return Transport::new(self.clone(), &device.serial).await;
            }
            sleep(Duration::from_millis(100)).await;
        }
    }

    pub(super) async fn connect(&self, peer: &str, patience: Duration) -> Result<Wire> {
        let address = format!("{}:{}", self.host, self.port);
        let absent = |cause| Error::NoServer {
            address: address.clone(),
            cause,
        };
        let mut wire = Wire::connect(&address, peer, patience).await;
        let is_local = matches!(&*self.host, "localhost" | "127.0.0.1" | "[::1]");
        if let (Err(error), Some(program), true) = (&wire, &self.program, is_local)
            && error.kind() == ErrorKind::ConnectionRefused
        {
            self.start(program).await.map_err(absent)?;
            wire = Wire::connect(&address, peer, patience).await;
        }
        wire.map_err(|cause| absent(cause.to_string()))
    }

    /// The server outlives the command that starts it, and must not keep our output open.
    async fn start(&self, program: &PathBuf) -> std::result::Result<(), String> {
        let failed = |cause: &dyn std::fmt::Display| {
            format!("`{} start-server` failed: {cause}", program.display())
        };
        let mut child = Command::new(program)
            .args(["-L", &format!("tcp:{}", self.port), "start-server"])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|cause| failed(&cause))?;
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            match child.try_wait().map_err(|cause| failed(&cause))? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(failed(&status)),
                None => sleep(Duration::from_millis(20)).await,
            }
        }
        // It may have ended just now.
        let _ = child.kill().and_then(|()| child.wait());
        Err(failed(&"it did not end"))
    }
}

impl Attached {
    /// Fails unless the device can be used.
    pub fn check(&self) -> Result<()> {
        let serial = self.serial.clone();
        Err(match &*self.state {
            "device" => return Ok(()),
            "unauthorized" | "authorizing" => Error::Unauthorised(serial),
            "offline" | "connecting" => Error::Offline(serial),
            "no permissions" => Error::NoPermission(serial),
            state => Error::NotAndroid {
                serial,
                state: state.into(),
            },
        })
    }
}

/// `adb` on the PATH, or in the Android SDK.
fn program() -> Option<PathBuf> {
    let named = ["ANDROID_HOME", "ANDROID_SDK_ROOT"].map(|name| env::var_os(name).map(Into::into));
    let usual = ["Android/Sdk", "Library/Android/sdk"].map(|it| Some(dirs::home_dir()?.join(it)));
    let sdks = named.into_iter().chain(usual).flatten();
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain(sdks.map(|sdk| sdk.join("platform-tools")))
        .map(|folder| folder.join(format!("adb{}", env::consts::EXE_SUFFIX)))
        .find(|program| program.is_absolute() && program.is_file())
}

/// The socket's variable wins over the other two, as in adb's `client/commandline.cpp`.
fn address([socket, host, port]: [Option<String>; 3]) -> Result<(String, u16)> {
    let number = |text: &str| text.parse().ok().filter(|port: &u16| *port != 0);
    let bad = |variable, value| Error::BadAddress { variable, value };
    let local = "127.0.0.1";
    if let Some(socket) = socket {
        let parsed = socket.strip_prefix("tcp:").and_then(|address| {
            let (host, port) = address.rsplit_once(':').unwrap_or((local, address));
            Some((host.to_owned(), number(port)?))
        });
        return parsed.ok_or_else(|| bad(VARIABLES[0], socket.clone()));
    }
    let port = match port {
        Some(port) => number(&port).ok_or_else(|| bad(VARIABLES[2], port.clone()))?,
        None => DEFAULT_PORT,
    };
    Ok((host.unwrap_or_else(|| local.into()), port))
}

/// A serial may hold spaces, so the line is cut at the state.
fn parse(line: &str) -> Option<Attached> {
    const STATES: [&str; 12] = [
        "no permissions",
        "device",
        "offline",
        "unauthorized",
        "authorizing",
        "connecting",
        "bootloader",
        "recovery",
        "rescue",
        "sideload",
        "host",
        "detached",
    ];
    let padded = format!("{line} ");
    let known = STATES.map(|state| Some((padded.find(&format!(" {state} "))?, state)));
    let other = || Some((line.find(' ')?, line.split_whitespace().nth(1)?));
    let (end, state) = known.into_iter().flatten().min().or_else(other)?;
    let model = line.split(' ').find_map(|word| word.strip_prefix("model:"));
    Some(Attached {
        serial: line[..end].trim_end().into(),
        state: state.into(),
        model: model.map(|model| model.replace('_', " ")),
    })
}

fn choose<'a>(devices: &'a [Attached], serial: Option<&str>) -> Result<&'a Attached> {
    let serials = || devices.iter().map(|it| it.serial.clone()).collect();
    match (serial, devices) {
        (Some(serial), _) => {
            let found = devices.iter().find(|device| device.serial == serial);
            found.ok_or_else(|| Error::UnknownSerial {
                serial: serial.into(),
                known: serials(),
            })
        }
        (None, []) => Err(Error::NoDevice),
        (None, [only]) => Ok(only),
        (None, _) => Err(Error::SeveralDevices(serials())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_is_read_in_every_state() {
        let list = "1A2B                   device usb:1-1 product:x model:Pixel_8 device:y transport_id:1\n\
            adb-1A (2)._adb-tls-connect._tcp unauthorized transport_id:2\n\
            (no serial number)     no permissions (user in plugdev group); see [http://x] usb:1\n\
            emulator-5554          sleeping transport_id:4";
        let devices = Vec::from_iter(list.lines().filter_map(parse));
        let seen = Vec::from_iter(devices.iter().map(|it| (&*it.serial, &*it.state)));
        assert_eq!(
            seen,
            [
                ("1A2B", "device"),
                ("adb-1A (2)._adb-tls-connect._tcp", "unauthorized"),
                ("(no serial number)", "no permissions"),
                ("emulator-5554", "sleeping"),
            ]
        );
        assert_eq!(devices[0].model.as_deref(), Some("Pixel 8"));
        assert!(matches!(devices[2].check(), Err(Error::NoPermission(_))));
    }

    #[test]
    fn the_variables_mean_what_they_mean_to_adb() {
        let address = |values: [Option<&str>; 3]| {
            let (host, port) = address(values.map(|it| it.map(Into::into))).ok()?;
            Some(format!("{host}:{port}"))
        };
        assert_eq!(address([None; 3]).unwrap(), "127.0.0.1:5037");
        assert_eq!(address([None, Some("a"), Some("7")]).unwrap(), "a:7");
        assert_eq!(address([Some("tcp:b:8"), Some("a"), None]).unwrap(), "b:8");
        assert_eq!(address([Some("tcp:9"), None, None]).unwrap(), "127.0.0.1:9");
        assert_eq!(address([Some("localfilesystem:/a"), None, None]), None);
        assert_eq!(address([None, None, Some("70000")]), None);
    }
}
