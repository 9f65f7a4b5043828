//! This program as one of Android's commands. It passes its arguments to the rig, which answers.

use std::env;
use std::io::{Read, Write, stderr, stdin, stdout};
use std::net::Shutdown;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use serde::{Deserialize, Serialize};

/// `mv` and `cp` are toybox's. They come by here so that a test can stop a script between them.
pub const COMMANDS: &str =
    "am appops cmd cp dumpsys getprop input logcat mv pidof pm run-as screencap settings wm";

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub words: Vec<String>,
    pub input: Vec<u8>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Answer {
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub status: u8,
}

impl Answer {
    pub fn ok(stdout: impl Into<Vec<u8>>) -> Self {
        Self::says(0, stdout)
    }

    pub fn says(status: u8, stdout: impl Into<Vec<u8>>) -> Self {
        Self {
            stdout: stdout.into(),
            status,
            ..Self::default()
        }
    }

    pub fn fails(status: u8, stderr: impl Into<String>) -> Self {
        Self {
            stderr: stderr.into(),
            status,
            ..Self::default()
        }
    }
}

/// An abstract name exists only within the rig's network namespace.
pub fn address() -> SocketAddr {
    SocketAddr::from_abstract_name("stand-ins").unwrap()
}

/// Acts as the command by whose name this program was started, if it is one.
pub fn run() -> Option<ExitCode> {
    let mut words = Vec::from_iter(env::args());
    words[0] = words[0].rsplit('/').next()?.into();
    COMMANDS.split(' ').find(|name| *name == words[0])?;

    let mut input = Vec::new();
    if let Some(at) = words.iter().position(|word| word == "install-write") {
        let size = words[at + 2].parse().unwrap();
        stdin().take(size).read_to_end(&mut input).unwrap();
    }
    let call = Call { words, input };
    let mut rig = UnixStream::connect_addr(&address()).unwrap();
    rig.write_all(&postcard::to_stdvec(&call).unwrap()).unwrap();
    rig.shutdown(Shutdown::Write).unwrap();
    let mut bytes = Vec::new();
    rig.read_to_end(&mut bytes).unwrap();
    let answer: Answer = postcard::from_bytes(&bytes).unwrap();

    let words = call.words;
    let next = match (&*words[0], answer.status) {
        ("mv" | "cp", 0) => Command::new("/tools/bin/toybox").args(words).exec(),
        ("run-as", 0) => Command::new(&words[2])
            .args(&words[3..])
            .current_dir(format!("/data/data/{}", words[1]))
            .exec(),
        _ => {
            // The cable may have been pulled.
            let _ = stdout().write_all(&answer.stdout).and(stdout().flush());
            let _ = stderr().write_all(answer.stderr.as_bytes());
            return Some(answer.status.into());
        }
    };
    panic!("{next}")
}
