//! Puts an app where the JVM can load it: its APKs, and its DEX translated to classes.
//!
//! The classes are one file that the JVM maps and never unpacks: a count, then for each class its
//! name and its bytes, each after its length. Numbers are big-endian and take four bytes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::cache::{Cache, digest, remove_folder};
use crate::apk::Apk;
use crate::device::error::At;
use crate::device::{App, Error, Result};
use crate::jvm;

/// An app that is ready for the JVM.
#[derive(Debug)]
pub struct Staged {
    pub apks: Vec<PathBuf>,
    pub classes: PathBuf,
    origin: Vec<Stamp>,
}

/// Enough to tell that a file has not changed, without reading it.
type Stamp = (PathBuf, u64, SystemTime);

impl Staged {
    /// Translates the app unless the cache has it, and makes it the only one in `folder`.
    pub fn new(app: &App, cache: &Cache, folder: &Path, progress: &dyn Fn(&str)) -> Result<Self> {
        let origin = stamps(app)?;
        let base = app.apks.first().ok_or(Error::NoApp)?;
        let mut dexes = Vec::new();
        for apk in &app.apks {
            let read = Apk::open(apk).and_then(|apk| apk.dex_files());
            dexes.extend(read.map_err(|cause| bad_app(apk, cause))?);
        }
        let dexes: Vec<&[u8]> = dexes.iter().map(Vec::as_slice).collect();
        let key = digest(dexes.iter().copied().chain([env!("TRANSLATOR").as_bytes()]));
        let translated = cache.entry(&format!("classes-{key}"), |to| {
            progress(&format!("Translating {}", app.package));
            // What could not be translated throws when the app reaches it, as a limit.
            let translation = jvm::translate(&dexes).map_err(|cause| bad_app(base, cause))?;
            write_classes(&to.join("classes"), &translation.classes).at(to)
        })?;

        for entry in fs::read_dir(folder).at(folder)? {
            remove_folder(&entry.at(folder)?.path())?;
        }
        // The framework and the JDK cache what they read from a path, so none is ever used twice.
        let home = tempfile::Builder::new().prefix("").tempdir_in(folder);
        let home = home.at(folder)?.keep();
        let classes = home.join("classes");
        link_or_copy(&translated.join("classes"), &classes)?;
        let mut apks = Vec::new();
        for (index, apk) in app.apks.iter().enumerate() {
            let copy = home.join(match index {
                0 => "base.apk".into(),
                _ => format!("split_{index}.apk"),
            });
            fs::copy(apk, &copy).at(apk)?;
            apks.push(copy);
        }
        Ok(Self {
            apks,
            classes,
            origin,
        })
    }

    /// Whether this was made from the app's files as they are now.
    pub fn is_from(&self, app: &App) -> bool {
        stamps(app).is_ok_and(|stamps| stamps == self.origin)
    }
}

fn stamps(app: &App) -> Result<Vec<Stamp>> {
    let stamp = |apk: &PathBuf| {
        let metadata = fs::metadata(apk).at(apk)?;
        Ok((apk.clone(), metadata.len(), metadata.modified().at(apk)?))
    };
    app.apks.iter().map(stamp).collect()
}

fn write_classes(path: &Path, classes: &[jvm::Class]) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(&(classes.len() as u32).to_be_bytes())?;
    for class in classes {
        for part in [class.name.as_bytes(), &class.bytes] {
            file.write_all(&(part.len() as u32).to_be_bytes())?;
            file.write_all(part)?;
        }
    }
    file.flush()
}

fn link_or_copy(from: &Path, to: &Path) -> Result<()> {
    (fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))).at(to)
}

fn bad_app(apk: &Path, cause: impl ToString) -> Error {
    Error::BadApp {
        apk: apk.to_owned(),
        cause: cause.to_string(),
    }
}
