//! Halves every later start, by archiving the classes that one run of the demo app loads.
//!
//! The JVM maps the archive instead of unzipping and parsing some 4,000 classes. It is made from
//! our own app at set-up, and never from a user's, which could then reach into other apps' runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::cache::{Cache, digest};
use super::jvm::{PATIENCE, class_flags};
use super::setup::{Installation, Sharing};
use super::{Options, Simulator};
use crate::device::error::At;
use crate::device::{App, Device, Error, Key, Profile, Result, Touch, TouchAction};

const DEMO: &[u8] = include_bytes!("../../../fixtures/notes/notes.apk");
const DEMO_PACKAGE: &str = "com.example.notes";
const ARCHIVE: &str = "classes.jsa";

/// The name of the list of loaded classes, in the JVM's temporary folder.
pub const CLASS_LIST: &str = "classes.list";

/// The archive for this installation, made on first use. `None` if this JDK cannot make one.
pub fn archive(
    cache: &Cache,
    installation: &Installation,
    options: &Options,
) -> Result<Option<PathBuf>> {
    // The JVM rejects an archive whose jars have since moved or been copied.
    let mut identity = String::new();
    for jar in installation.class_path.iter().chain([&installation.kernel]) {
        let modified = fs::metadata(jar).and_then(|it| it.modified()).at(jar)?;
        identity += &format!("{jar:?} {modified:?}");
    }
    let name = format!("archive-{}", digest([identity.as_bytes()]));
    let entry = cache.entry(&name, |to| {
        (options.progress)("Tuning the simulator's start");
        let list = to.join(CLASS_LIST);
        fs::write(&list, rehearse(cache, installation, options, to)?).at(&list)?;
        dump(installation, to)
    })?;
    Ok(Some(entry.join(ARCHIVE)).filter(|archive| archive.exists()))
}

/// Launches, uses and kills the demo, and returns the list of what the JVM loaded.
fn rehearse(
    cache: &Cache,
    installation: &Installation,
    options: &Options,
    folder: &Path,
) -> Result<String> {
    let apk = folder.join("demo.apk");
    fs::write(&apk, DEMO).at(&apk)?;
    let installation = Installation {
        sharing: Sharing::List,
        ..installation.clone()
    };
    let options = Options {
        profile: Profile {
            api: options.profile.api,
            ..Profile::default()
        },
        unconfined: options.unconfined,
        ..Options::new(&options.cache)
    };
    let mut device = Simulator::boot(options, cache.clone(), installation)?;
    device.install(&App {
        package: DEMO_PACKAGE.into(),
        apks: vec![apk],
    })?;
    await_new_screen(&mut device, |device| device.launch(None))?;
    await_new_screen(&mut device, |device| {
        device.touch(&Touch::single(TouchAction::Down, 1.0, 1.0))?;
        device.touch(&Touch::single(TouchAction::Up, 1.0, 1.0))?;
        device.press(Key::HOME)
    })?;
    device.force_stop()?;
    device.jvm.post_mortem();

    let list = device.storage.scratch().join(CLASS_LIST);
    let mut classes = fs::read_to_string(&list).at(&list)?;
    classes.truncate(classes.rfind('\n').map_or(0, |end| end + 1));
    Ok(classes)
}

fn await_new_screen(
    device: &mut Simulator,
    action: impl FnOnce(&mut Simulator) -> Result<()>,
) -> Result<()> {
    let before = device.screenshot()?;
    action(device)?;
    let start = Instant::now();
    while device.screenshot()? == before {
        let exit = device.wait_for_exit(Duration::from_millis(200))?;
        if exit.is_some() || start.elapsed() > PATIENCE {
            let log = device.logcat()?;
            return Err(Error::Lost(format!("it cannot run the demo app\n{log}")));
        }
    }
    Ok(())
}

fn dump(installation: &Installation, folder: &Path) -> Result<()> {
    let java = installation.jdk.tool("java");
    let status = Command::new(&java)
        .current_dir(folder)
        .args(class_flags(installation))
        .arg("-Xshare:dump")
        .arg(format!("-XX:SharedClassListFile={CLASS_LIST}"))
        .arg("-XX:SharedArchiveFile=partial.jsa")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .at(&java)?;
    match status.success() {
        true => fs::rename(folder.join("partial.jsa"), folder.join(ARCHIVE)).at(folder),
        false => Ok(()),
    }
}
