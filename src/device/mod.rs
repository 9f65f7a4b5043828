//! Things that install and launch an APK: the simulator, and phones.
//!
//! [`Device`] offers only what adb can do to a stock phone, so nothing above it can come to
//! depend on the simulator's powers.

mod action;
pub mod adb;
mod error;
mod paths;
pub mod simulator;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use action::{
    Broadcast, Extra, Key, Location, Pointer, Rotation, Scene, Sensor, Sound, Touch, TouchAction,
};
use error::At;
pub use error::Error;
pub use paths::is_package_name;

/// The result of asking a device for something.
pub type Result<T> = std::result::Result<T, Error>;

/// Writes the content of a file.
pub type Filler<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// An app to install.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct App {
    /// The package name in its manifest.
    pub package: String,
    /// The base APK, then its splits.
    pub apks: Vec<PathBuf>,
}

/// What an app can tell about the kind of device it is on.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Profile {
    /// The Android API level.
    pub api: u32,
    /// The screen's width in pixels, upright.
    pub width: u32,
    /// The screen's height in pixels, upright.
    pub height: u32,
    /// Pixels to the inch.
    pub dpi: u32,
    /// A BCP 47 language tag.
    pub locale: String,
    /// An IANA time zone.
    pub zone: String,
    /// The build fingerprint of a phone or an emulator. The simulator has none.
    #[serde(rename = "fingerprint", skip_serializing_if = "Option::is_none")]
    pub phone: Option<String>,
}

impl std::fmt::Display for Profile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let screen = format!("{}x{} at {} dpi", self.width, self.height, self.dpi);
        write!(f, "API {}, {screen}, {}", self.api, self.locale)
    }
}

impl Default for Profile {
    /// Android 15 on a screen of 360 by 720 dp.
    fn default() -> Self {
        Self {
            api: 35,
            width: 720,
            height: 1440,
            dpi: 320,
            locale: "en-US".into(),
            zone: "UTC".into(),
            phone: None,
        }
    }
}

/// How the app's process ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Exit {
    /// An exception was not caught; this is its stack trace.
    Crashed(String),
    /// The app called `System.exit` with this status.
    Exited(i32),
    /// It was force-stopped, or killed itself.
    Killed,
    /// The app needs something that the simulator lacks. This is no fault of the app's.
    Limit(String),
}

/// A connection to a socket of the app's. Reads return 0 once the app has closed it or died.
pub trait Stream: Read + Write + Send {
    /// Makes reads fail with [`std::io::ErrorKind::TimedOut`] after this long. `None` waits for ever.
    fn set_read_timeout(&mut self, timeout: Option<Duration>) -> io::Result<()>;
}

/// Something that runs one app at a time: every method is about the app last installed.
///
/// Inputs and other actions return once the system has taken them, not once the app has.
pub trait Device: Send {
    /// The kind of device this is.
    fn profile(&self) -> &Profile;

    /// What a replay or a derived run may touch outside the app.
    fn reach(&self) -> crate::trace::Reach {
        crate::trace::Reach::default()
    }

    /// Whether the device itself keeps an app off the network, where the runtime cannot.
    fn has_sandbox(&self) -> bool {
        true
    }

    /// Stops the app and installs this one. The simulator gives it empty storage, and repeating an
    /// install there is cheap, so do it before every run.
    fn install(&mut self, app: &App) -> Result<()>;

    /// Stops the app and removes it with its data.
    fn uninstall(&mut self) -> Result<()>;

    /// Stops the app and erases its data.
    fn clear_data(&mut self) -> Result<()>;

    /// Writes a file, and any missing folders, at a path relative to the app's data directory.
    fn write_file(&mut self, path: &str, contents: &[u8]) -> Result<()>;

    /// Reads a file relative to the app's data directory, or `None` if there is none.
    fn read_file(&mut self, path: &str) -> Result<Option<Vec<u8>>>;

    /// As [`Device::write_file`], for a file that may be too large to hold in memory.
    fn fill_file(&mut self, path: &str, fill: Filler) -> Result<()> {
        let mut contents = Vec::new();
        fill(&mut contents).at(Path::new(path))?;
        self.write_file(path, &contents)
    }

    /// As [`Device::read_file`], for a file that may be too large to hold in memory.
    fn open_file(&mut self, path: &str) -> Result<Option<Box<dyn Read + '_>>> {
        Ok((self.read_file(path)?).map(|contents| Box::new(io::Cursor::new(contents)) as _))
    }

    /// Where a file in the app's data directory is on this computer, if the device keeps it here.
    fn host_path(&self, _path: &str) -> Option<PathBuf> {
        None
    }

    /// Writes a file to shared storage, at an absolute path such as `/sdcard/notes/a.txt`.
    fn push_file(&mut self, path: &str, contents: &[u8]) -> Result<()>;

    /// Starts the launcher activity. If the process is not alive, it first starts under the given
    /// `<instrumentation>` class.
    fn launch(&mut self, instrumentation: Option<&str>) -> Result<()>;

    /// Connects to the app's `LocalServerSocket` of this name, as adb's user. Waits for the app to
    /// listen, and gives `None` if the process ends or `timeout` passes first.
    fn connect(&mut self, socket: &str, timeout: Duration) -> Result<Option<Box<dyn Stream>>>;

    /// Says how to reach the runtime, for a device that needs its help with some inputs.
    fn meet_runtime(&mut self, _socket: &str, _token: &str) {}

    /// Reports a change in the fingers on the screen.
    fn touch(&mut self, touch: &Touch) -> Result<()>;

    /// Presses and releases a key.
    fn press(&mut self, key: Key) -> Result<()>;

    /// Types into the focused field with the soft keyboard.
    fn type_text(&mut self, text: &str) -> Result<()>;

    /// Presses the soft keyboard's action key (Done, Search, ...).
    fn editor_action(&mut self) -> Result<()>;

    /// Closes the soft keyboard, if it is open.
    fn hide_keyboard(&mut self) -> Result<()>;

    /// Turns the screen.
    fn rotate(&mut self, rotation: Rotation) -> Result<()>;

    /// Reports a fix from the location hardware.
    fn set_location(&mut self, location: &Location) -> Result<()>;

    /// Reports a reading from a sensor, in Android's units.
    fn set_sensor(&mut self, sensor: Sensor, values: &[f32]) -> Result<()>;

    /// Plays a sound to the microphone, once: now, or when the app next starts to listen.
    fn feed_microphone(&mut self, _sound: &Sound) -> Result<()> {
        Err(cannot_feed("microphone"))
    }

    /// Points the camera at a scene, until it is given another.
    fn feed_camera(&mut self, _scene: &Scene) -> Result<()> {
        Err(cannot_feed("camera"))
    }

    /// Sends a broadcast to the app.
    fn send_broadcast(&mut self, broadcast: &Broadcast) -> Result<()>;

    /// Opens a link in the app.
    fn open_link(&mut self, url: &str) -> Result<()>;

    /// The runtime permissions that the device's user has granted the app, or not.
    fn permissions(&mut self) -> Result<Vec<(String, bool)>> {
        Ok(Vec::new())
    }

    /// Grants or revokes a runtime permission, given by its full name.
    fn set_permission(&mut self, permission: &str, granted: bool) -> Result<()>;

    /// The screen as a PNG image.
    fn screenshot(&mut self) -> Result<Vec<u8>>;

    /// The package whose activity is in front, if any.
    fn foreground(&mut self) -> Result<Option<String>>;

    /// How the process last launched ended, waiting up to `timeout` for that. `None` while it lives.
    fn wait_for_exit(&mut self, timeout: Duration) -> Result<Option<Exit>>;

    /// Kills the process, if it is alive, and forgets its activities. Its files stay.
    fn force_stop(&mut self) -> Result<()>;

    /// Ends the process, if any, but keeps its activities and their saved state, as `am kill` does.
    fn kill(&mut self) -> Result<()>;

    /// Whether a person can see and touch it without a window of ours.
    fn has_screen(&self) -> bool {
        true
    }

    /// From now on the app takes a JDWP debugger on this port of 127.0.0.1, and no wait for the app
    /// expires. If it `waits`, it runs none of its code until one has attached.
    fn debug(&mut self, _port: u16, _waits: bool) -> Result<()> {
        Err(Error::Refused {
            request: "debug".into(),
            cause: "it takes no debugger".into(),
        })
    }

    /// The most recent log lines since the app was installed.
    fn logcat(&mut self) -> Result<String>;
}

fn cannot_feed(hardware: &str) -> Error {
    Error::Refused {
        request: "feed".into(),
        cause: format!("only the simulator's {hardware} can be fed; pass -s sim"),
    }
}
