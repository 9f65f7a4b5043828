//! What can go wrong between this computer and a phone, each with its own way out.

use std::io;
use std::time::Duration;

/// A failure of adb or of the phone.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    #[error("adb is not installed, or not where Reprise looks")]
    NoAdb,
    #[error("{variable} is {value:?}, which is no TCP address of an adb server")]
    BadAddress {
        variable: &'static str,
        value: String,
    },
    #[error("no adb server answers at {address}: {cause}")]
    NoServer { address: String, cause: String },
    #[error("no device is attached")]
    NoDevice,
    #[error("several devices are attached: {}", .0.join(", "))]
    SeveralDevices(Vec<String>),
    #[error("there is no device `{serial}`")]
    UnknownSerial { serial: String, known: Vec<String> },
    #[error("the device {0} has not authorised this computer")]
    Unauthorised(String),
    #[error("the device {0} is offline")]
    Offline(String),
    #[error("this user may not open the USB device {0}")]
    NoPermission(String),
    #[error("the device {serial} is not running Android: adb calls its state `{state}`")]
    NotAndroid { serial: String, state: String },
    #[error("the device has API level {0}, and Reprise needs 21 or later")]
    TooOld(u32),
    #[error("the device is showing user {0}, and Reprise works only with its owner, user 0")]
    OtherUser(String),
    #[error("another Reprise command is using the device {0}")]
    Busy(String),
    #[error("lost the connection to the device {0}")]
    Disconnected(String),
    #[error("interrupted")]
    Interrupted,
    #[error("adb gave no answer to `{request}` within {} s", patience.as_secs())]
    TimedOut { request: String, patience: Duration },
    #[error("adb refused `{request}`: {cause}")]
    Refused { request: String, cause: String },
    #[error("`{command}` failed on the device: {output}")]
    Failed { command: String, output: String },
    #[error("the device has no space left: {0}")]
    NoSpace(String),
    #[error("{0} is not installed on the device")]
    NotInstalled(String),
    #[error("{0:?} is no package name")]
    BadPackage(String),
    #[error("cannot install over {0}: it is signed with another key")]
    OtherKey(String),
    #[error("cannot install over {0}: the device has a later version")]
    Downgrade(String),
    #[error("the device would not install {package}: {cause}")]
    Install { package: String, cause: String },
    #[error("cannot reach the files of {0}: the installed build is not debuggable")]
    NotDebuggable(String),
    #[error("`run-as` does not work for {package} on this device: {cause}")]
    RunAs { package: String, cause: String },
    #[error("a phone cannot {0}")]
    Unable(&'static str),
    #[error("cannot use a file or a socket on this computer: {0}")]
    Io(#[from] io::Error),
}

impl Error {
    /// The way out.
    pub fn help(&self) -> String {
        let help = match self {
            Self::NoAdb => {
                "install Android's platform tools and put adb on the PATH, or set ANDROID_HOME; \
                 for a server elsewhere, set ADB_SERVER_SOCKET"
            }
            Self::BadAddress { .. } => {
                "write ADB_SERVER_SOCKET as tcp:HOST:PORT, and ANDROID_ADB_SERVER_PORT as a number"
            }
            Self::NoServer { .. } => "check that `adb devices` works",
            Self::Io(_) => "check that the temporary folder is writable and has space",
            Self::NoDevice => "plug a phone in with USB debugging on, or start an emulator",
            Self::SeveralDevices(_) => "choose one with -s SERIAL or ANDROID_SERIAL",
            Self::UnknownSerial { known, .. } => {
                let choices = known.iter().map(String::as_str).chain(["sim", "sim:API"]);
                return format!(
                    "pass -s with one of: {}",
                    Vec::from_iter(choices).join(", ")
                );
            }
            Self::Unauthorised(_) => "unlock it, and accept the prompt to allow USB debugging",
            Self::Offline(_) => "plug it in again, or run `adb reconnect offline`",
            Self::NoPermission(_) => {
                "install the udev rules for Android, join the plugdev group, and plug it in again"
            }
            Self::NotAndroid { .. } => "restart it normally",
            Self::TooOld(_) => "use a device with Android 5 or later, or -s sim",
            Self::OtherUser(_) => "switch to the owner on the device",
            Self::Busy(_) => "wait for that command to end",
            Self::Disconnected(_) | Self::Interrupted => {
                "nothing is lost: the next command on the device puts the app's data back, and \
                 `reprise pull PACKAGE -o DIR` collects a recording that was cut off"
            }
            Self::TimedOut { .. } => {
                "look for a prompt on the device's screen; if there is none, plug it in again"
            }
            Self::Refused { .. } | Self::Failed { .. } => {
                "run `reprise doctor -s SERIAL`, and report its table with this message"
            }
            Self::NoSpace(_) => "free some storage on the device",
            Self::NotInstalled(_) => "`adb shell pm list packages` lists what is",
            Self::BadPackage(_) => "pass an application id, such as com.example.notes",
            Self::OtherKey(_) => {
                "pass --keystore with that key, or --reinstall to erase the app and its data"
            }
            Self::Downgrade(_) => {
                "pass --downgrade if the older build can read the app's data, or use -s sim"
            }
            Self::Install { .. } => {
                "check that the APK suits this device, and that it allows installing over USB"
            }
            Self::NotDebuggable(_) => "install a build made by `reprise instrument`",
            Self::RunAs { .. } => {
                "some vendors' builds break it: update the device, or use an emulator or -s sim"
            }
            Self::Unable(_) => "leave that step out, or pass -s sim",
        };
        help.into()
    }

    /// The error for a command that failed with `output`.
    pub(super) fn failed(command: &str, output: &str) -> Self {
        let output = output.trim().to_owned();
        if is_about_space(&output) {
            return Self::NoSpace(output.lines().next().unwrap_or_default().into());
        }
        Self::Failed {
            command: brief(command),
            output,
        }
    }
}

/// Whether a message is one of the ways in which Android says that a disk is full.
pub(super) fn is_about_space(message: &str) -> bool {
    let phrases = [
        "No space left on device",
        "ENOSPC",
        "Quota exceeded",
        "INSTALL_FAILED_INSUFFICIENT_STORAGE",
        "not enough space",
        "Failed to allocate",
        "Failed to free",
    ];
    phrases.iter().any(|phrase| message.contains(phrase))
}

/// The start of a request, which may be a whole script.
pub(super) fn brief(request: &str) -> String {
    let line = request.lines().next().unwrap_or_default();
    line.chars().take(100).collect()
}
