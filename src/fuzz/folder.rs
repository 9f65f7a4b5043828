//! A campaign's folder, in which every file appears whole and none is changed afterwards.
//!
//! What a campaign must find again is named by its content. So a kill at any moment leaves only
//! valid files, and the folders of independent campaigns merge by copying one over the other.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::Error;
use crate::trace::{Digest, Reader, Trace};

/// The prefixes of saved states, and what campaigns have learnt.
pub(super) const CORPUS: &str = "corpus";
/// One trace for each signature, minimised and confirmed.
pub(super) const CRASHES: &str = "crashes";
/// Crashes as they were first seen.
pub(super) const UNCONFIRMED: &str = "unconfirmed";
/// Crashes of an earlier build that this one does not have.
pub(super) const GONE: &str = "gone";
pub(super) const LIMITS: &str = "limits";
pub(super) const TRACE: &str = "trace";

/// How `tempfile` begins the name of a file that is not in place yet.
const DRAFT: &str = ".tmp";

pub(super) struct Folder {
    root: PathBuf,
    package: String,
    /// Whether its traces may hold secrets that are a person's, and not made up by the fuzzer.
    has_secrets: AtomicBool,
    keeps_secrets: bool,
    _lock: File,
}

/// Replaces `path` in one step.
pub fn write_whole(path: &Path, content: &[u8]) -> Result<(), Error> {
    crate::output::replace(path, content).map_err(Error::file(path))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub(super) fn name_of(path: &Path) -> String {
    (path.file_name().unwrap_or_default().to_string_lossy()).into_owned()
}

impl Folder {
    /// Makes the folder or takes it up again, for one campaign at a time.
    pub fn open(root: &Path, package: &str, keeps_secrets: bool) -> Result<Self, Error> {
        let corpus = root.join(CORPUS);
        let is_visible = |path: &PathBuf| !name_of(path).starts_with('.');
        if !corpus.is_dir() && entries(root).iter().any(is_visible) {
            return Err(Error::NotACampaign(root.to_owned()));
        }
        fs::create_dir_all(&corpus).map_err(Error::file(root))?;
        let path = corpus.join(".lock");
        let lock = File::create(&path).map_err(Error::file(&path))?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::Busy(root.to_owned()));
        }
        for shelf in [CORPUS, CRASHES, UNCONFIRMED, LIMITS] {
            let mut drafts = entries(&root.join(shelf));
            drafts.retain(|path| name_of(path).starts_with(DRAFT));
            drafts.iter().for_each(|draft| Self::remove(draft));
        }
        Ok(Self {
            root: root.to_owned(),
            package: package.to_owned(),
            has_secrets: false.into(),
            keeps_secrets,
            _lock: lock,
        })
    }

    pub fn path(&self, shelf: &str, name: &str) -> PathBuf {
        self.root.join(shelf).join(name)
    }

    pub fn files(&self, shelf: &str, extension: &str) -> Vec<PathBuf> {
        let mut files = entries(&self.root.join(shelf));
        files.retain(|path| path.extension().is_some_and(|it| it == extension));
        files
    }

    /// The header and totals of each trace on a shelf. Those that cannot be read are `skipped`.
    pub fn traces(
        &self,
        shelf: &str,
        skipped: &mut Vec<String>,
        mut each: impl FnMut(PathBuf, Reader),
    ) -> Result<(), Error> {
        for path in self.files(shelf, TRACE) {
            match Reader::open(&path) {
                Ok(reader) if reader.header.app.package != self.package => {
                    return Err(Error::OtherApp {
                        found: reader.header.app.package,
                        expected: self.package.clone(),
                        path,
                    });
                }
                Ok(reader) => {
                    self.expect_secrets(reader.summary.sealed);
                    each(path, reader);
                }
                Err(error) => skipped.push(error.to_string()),
            }
        }
        Ok(())
    }

    /// If so, traces that saw a credential are sealed from now on.
    pub fn expect_secrets(&self, may_have_any: bool) {
        self.has_secrets.fetch_or(may_have_any, Ordering::Relaxed);
    }

    /// Writes a trace under this name.
    pub fn put(&self, shelf: &str, name: &str, trace: &Trace) -> Result<PathBuf, Error> {
        let folder = self.root.join(shelf);
        fs::create_dir_all(&folder).map_err(Error::file(&folder))?;
        let path = folder.join(name);
        match self.has_secrets.load(Ordering::Relaxed) && !self.keeps_secrets {
            true => trace.write(&path)?,
            false => trace.write_with(&path, None)?,
        };
        Ok(path)
    }

    /// Writes a trace under the hash of its file.
    pub fn add(&self, shelf: &str, trace: &Trace) -> Result<PathBuf, Error> {
        let draft = self.put(shelf, &format!("{DRAFT}{:x}", fastrand::u64(..)), trace)?;
        let digest = File::open(&draft).and_then(Digest::of_stream);
        let digest = digest.map_err(Error::file(&draft))?;
        let path = self.path(shelf, &format!("{digest:.32}.{TRACE}"));
        fs::rename(&draft, &path).map_err(Error::file(&path))?;
        Ok(path)
    }

    /// Removes a file that has been superseded. One that stays does no harm.
    pub fn remove(path: &Path) {
        let _ = fs::remove_file(path);
    }
}
