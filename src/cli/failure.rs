//! Why a command could not run: the cause and the way out, whichever layer it came from.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use reprise::{apk, device, drive, instrument, report, session, spec, trace, window};

pub struct Failure {
    pub cause: String,
    pub help: Option<String>,
}

impl Failure {
    pub fn new(cause: impl Display, help: impl Display) -> Self {
        Self {
            cause: cause.to_string(),
            help: Some(help.to_string()),
        }
    }

    /// For errors that end their own message with the way out, or else give it as `help`.
    fn of(error: impl Display, help: Option<String>) -> Self {
        let message = error.to_string();
        match message.rsplit_once("\n  help: ") {
            Some((cause, help)) => Self::new(cause, help),
            None => Self {
                cause: message,
                help,
            },
        }
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        let help = "choose a file in a folder that exists, is writable and has space";
        Self::new(format!("cannot write {}: {cause}", path.display()), help)
    }

    pub fn in_one_line(&self) -> String {
        let help = self.help.as_ref().map(|help| format!("; {help}"));
        self.cause.clone() + &help.unwrap_or_default()
    }

    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({"error": self.cause, "help": self.help})
    }
}

/// Refuses an output that is one of the command's `inputs`.
pub fn check_distinct<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    let Ok(existing) = output.canonicalize() else {
        return Ok(());
    };
    if inputs
        .into_iter()
        .any(|input| input.canonicalize().is_ok_and(|input| input == existing))
    {
        let cause = format!("the output {} is also an input", output.display());
        return Err(Failure::new(cause, "choose another path for -o"));
    }
    Ok(())
}

/// Finds out now, rather than after a long run, that a file cannot be written.
pub fn check_writable(output: &Path) -> Result<(), Failure> {
    if output.exists() && !output.is_file() {
        return Err(Failure::unwritable(output, "it is not a regular file"));
    }
    let folder = Path::new(".").join(output).with_file_name("");
    tempfile::tempfile_in(folder)
        .map(drop)
        .map_err(|cause| Failure::unwritable(output, cause))
}

/// Writes a file whole, so that nobody ever reads half of it. Only its owner can.
pub fn place(path: &Path, content: &[u8]) -> Result<(), Failure> {
    reprise::output::replace(path, content).map_err(|cause| Failure::unwritable(path, cause))
}

macro_rules! failures {
    ($($source:ty: $help:expr,)+) => {$(
        impl From<$source> for Failure {
            fn from(error: $source) -> Self {
                let help: fn(&$source) -> Option<String> = $help;
                Self::of(&error, help(&error))
            }
        }
    )+};
}

failures! {
    apk::Error: |_| None,
    spec::Error: |_| None,
    instrument::Error: |_| None,
    device::Error: device::Error::help,
    reprise::races::claims::Error: |error| Some(error.help()),
    reprise::concolic::Error: reprise::concolic::Error::help,
    device::adb::Error: |error| Some(error.help()),
    session::Error: session::Error::help,
    reprise::fuzz::Error: reprise::fuzz::Error::help,
    reprise::minimize::Error: reprise::minimize::Error::help,
    trace::TraceError: |error| Some(error.help().into()),
    report::Unexportable: |_| Some("`reprise show --tasks` lists what it holds".into()),
    window::NoWindow: |_| Some("run it on a desktop; `record` also takes --flow or --monkey".into()),
    drive::FlowError: |error| Some(error.help.clone()),
}
