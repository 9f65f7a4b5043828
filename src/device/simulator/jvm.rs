//! One running JVM: its command line, its confinement and its end.
//!
//! Its standard input is the channel, and it halts when that closes, so it cannot outlive us
//! however we die.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Options;
use super::confine::{self, Policy};
use super::debugger::Debugger;
use super::rehearsal::CLASS_LIST;
use super::setup::{Installation, Sharing, class_path};
use super::storage::Storage;
use super::wire::{Message, Wire};
use crate::device::error::At;
use crate::device::{Error, Result};

/// How long a request may take, on top of any wait that it asks for. The first also covers booting.
pub const PATIENCE: Duration = Duration::from_secs(120);

const FLAGS: &[&str] = &[
    // Runs are short: the optimising compiler would only take a core.
    "-XX:TieredStopAtLevel=1",
    "-Xms256m",
    "-Xmx2g",
    "-XX:MetaspaceSize=128m",
    "-XX:ReservedCodeCacheSize=192m",
    // An exception must look the same in every run, however warm the code is.
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:-UsePerfData",
    "--enable-native-access=ALL-UNNAMED",
    "-XX:+DisableAttachMechanism",
    "-XX:-CreateCoredumpOnCrash",
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
];

/// The packages of `java.base` that the simulator, or an app's serialiser, reaches into.
const OPENED: &[&str] = &[
    "java.io",
    "java.lang",
    "java.lang.ref",
    "java.lang.reflect",
    "java.math",
    "java.net",
    "java.nio",
    "java.security",
    "java.text",
    "java.time",
    "java.util",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "java.util.concurrent.locks",
    "java.util.regex",
    "javax.net.ssl",
    "jdk.internal.access",
    "jdk.internal.misc",
    "jdk.internal.ref",
    "sun.net.spi",
    "sun.nio.ch",
];

/// A JVM that is killed when dropped.
#[derive(Debug)]
pub struct Jvm {
    child: Child,
    log: PathBuf,
    is_debugged: bool,
    pub wire: Arc<Wire>,
}

impl Jvm {
    /// Starts a JVM, and does not wait for it to boot.
    pub fn start(
        installation: &Installation,
        storage: &Storage,
        options: &Options,
        debugger: Option<&Debugger>,
    ) -> Result<Self> {
        let java = installation.jdk.tool("java");
        let mut command = match options.unconfined {
            true => Command::new(&java),
            false => confine::command(&Policy {
                debug_port: debugger.map(|debugger| debugger.port),
                ..policy(installation, storage, options.network)
            })?,
        };
        let log = storage.log();
        let output = File::create(&log).at(&log)?;
        let (ours, theirs) = UnixStream::pair().at(&java)?;
        let wire = Wire::open(ours).at(&java)?;
        let theirs = OwnedFd::from(theirs);
        let input = match debugger {
            Some(debugger) => debugger.prepare(&mut command, &theirs),
            None => theirs.try_clone(),
        };
        let child = command
            .args(arguments(installation, storage, options))
            .env_clear()
            .env("LC_ALL", "C.UTF-8")
            // Each life has new threads, and glibc would keep a heap for each of them.
            .env("MALLOC_ARENA_MAX", "2")
            .current_dir("/")
            // Ctrl-C is for the command, which may still have a recording to finish.
            .process_group(0)
            .stdin(input.at(&java)?)
            .stdout(output.try_clone().at(&log)?)
            .stderr(output)
            .spawn()
            .at(&java)?;
        Ok(Self {
            child,
            log,
            is_debugged: debugger.is_some(),
            wire,
        })
    }

    /// Sends a request and waits for the reply. A JVM that fails to give one is killed.
    pub fn request(&mut self, request: &Value, timeout: Duration) -> Result<Message> {
        let timeout = if self.is_debugged {
            Duration::MAX
        } else {
            timeout
        };
        let Some(reply) = self.wire.request(request, timeout) else {
            return Err(Error::Lost(self.post_mortem()));
        };
        match reply.fields["error"].as_str() {
            None => Ok(reply),
            Some(cause) => Err(Error::Refused {
                request: request["op"].as_str().unwrap_or_default().into(),
                cause: cause.into(),
            }),
        }
    }

    /// The memory that it holds and the system cannot take back, where the system says.
    pub fn megabytes(&self) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let size = status.lines().find_map(|it| it.strip_prefix("RssAnon:"))?;
        Some(size.split_whitespace().next()?.parse::<u64>().ok()? >> 10)
    }

    /// Whether SIGKILL ended the JVM, which to the app is no different from being killed itself.
    pub fn was_killed(&mut self) -> bool {
        // Its pipes close a moment before it can be waited for.
        for _ in 0..200 {
            match self.child.try_wait() {
                #[cfg(unix)]
                Ok(Some(status)) => {
                    return std::os::unix::process::ExitStatusExt::signal(&status) == Some(9);
                }
                Ok(None) => std::thread::sleep(Duration::from_millis(10)),
                _ => break,
            }
        }
        false
    }

    /// Makes sure that the JVM is dead, and says what is known of why.
    pub fn post_mortem(&mut self) -> String {
        let how = match self.wire.is_broken() {
            true => "its JVM ended",
            false => "its JVM did not answer",
        };
        self.kill();
        self.wire.exit(PATIENCE);
        let log = fs::read(&self.log).unwrap_or_default();
        let log = String::from_utf8_lossy(&log[log.len().saturating_sub(4000)..]);
        format!("{how}\n{log}").trim_end().to_owned()
    }

    fn kill(&mut self) {
        // Both fail only if it has already been waited for.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        self.kill();
    }
}

fn arguments(installation: &Installation, storage: &Storage, options: &Options) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = FLAGS.iter().map(OsString::from).collect();
    let opens = OPENED
        .iter()
        .map(|package| format!("--add-opens=java.base/{package}=ALL-UNNAMED").into());
    arguments.extend(opens);
    for (flag, path) in [
        ("-javaagent:", &installation.kernel),
        ("-Dreprise.patches=", &installation.patches),
        ("-Dreprise.image=", &installation.image),
        ("-Dreprise.framework=", &installation.framework),
        ("-Dreprise.storage=", &storage.root()),
        ("-Djava.io.tmpdir=", &storage.scratch()),
    ] {
        arguments.push(path_flag(flag, path));
    }
    arguments.extend(match &installation.sharing {
        Sharing::Default => None,
        Sharing::List => Some(path_flag(
            "-XX:DumpLoadedClassList=",
            &storage.scratch().join(CLASS_LIST),
        )),
        Sharing::Archive(archive) => Some(path_flag("-XX:SharedArchiveFile=", archive)),
    });
    arguments.extend(class_flags(installation));
    arguments.extend([
        format!("-Dreprise.profile={}", json!(options.profile)).into(),
        format!("-Dreprise.jitter={}", options.jitter).into(),
        format!("-Duser.timezone={}", options.profile.zone).into(),
        "reprise.simulator.control.Control".into(),
    ]);
    arguments
}

/// The flags on which a JVM must agree with the one that made its archive.
pub fn class_flags(installation: &Installation) -> [OsString; 6] {
    [
        "-XX:+UseSerialGC".into(),
        // Translated classes have no stack maps.
        "-XX:+UnlockDiagnosticVMOptions".into(),
        "-XX:-BytecodeVerificationRemote".into(),
        path_flag("-Xbootclasspath/a:", &installation.kernel),
        "-cp".into(),
        class_path(&installation.class_path),
    ]
}

fn path_flag(flag: &str, path: &Path) -> OsString {
    [flag.as_ref(), path.as_os_str()].join("".as_ref())
}

fn policy(installation: &Installation, storage: &Storage, network: bool) -> Policy {
    let mut readable = installation.class_path.clone();
    readable.extend([
        installation.jdk.home.clone(),
        installation.kernel.clone(),
        installation.patches.clone(),
        installation.image.clone(),
        storage.apps(),
    ]);
    if let Sharing::Archive(archive) = &installation.sharing {
        readable.push(archive.clone());
    }
    for folder in ["conf", "lib"] {
        link_targets(&installation.jdk.home.join(folder), &mut readable);
    }
    Policy {
        program: installation.jdk.tool("java"),
        readable,
        writable: vec![storage.root(), storage.scratch()],
        network,
        debug_port: None,
    }
}

/// Distributions keep a JDK's settings and certificates elsewhere, and link to them.
fn link_targets(folder: &Path, targets: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.file_type() {
            Ok(kind) if kind.is_symlink() => targets.extend(entry.path().canonicalize()),
            Ok(kind) if kind.is_dir() => link_targets(&entry.path(), targets),
            _ => {}
        }
    }
}
