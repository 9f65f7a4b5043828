//! The simulator's folder in the user's cache, which several commands may fill at once.
//!
//! An entry is named by a digest of all that went into it, and appears whole or not at all, so
//! finding one needs no lock and no check.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use crate::device::Result;
use crate::device::error::At;

const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

/// A folder of entries.
#[derive(Debug, Clone)]
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// Opens the simulator's part of the user's cache.
    pub fn open(user_cache: &Path) -> Result<Self> {
        let root = user_cache.join("simulator");
        fs::create_dir_all(&root).at(&root)?;
        let root = root.canonicalize().at(&root)?;
        if root.to_str().is_none_or(|text| text.contains([':', '='])) {
            let cause = "a JVM cannot load from a path with `:`, `=` or invalid UTF-8 in it; \
                set REPRISE_CACHE to another folder";
            return Err(io::Error::other(cause)).at(&root);
        }
        Ok(Self { root })
    }

    /// Where the entry of this name is, or would be.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// The folder of this name. If it is missing, `fill` makes its contents while others wait.
    pub fn entry(&self, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let entry = self.path(name);
        if entry.exists() {
            // Failing to note the use only makes the entry expire sooner.
            let _ = File::open(&entry).and_then(|it| it.set_modified(SystemTime::now()));
            return Ok(entry);
        }
        let lock_path = self.path(&format!("{name}.lock"));
        let _lock = Lock::wait(&lock_path).at(&lock_path)?;
        if !entry.exists() {
            let partial = self.path(&format!("{name}.partial"));
            remove_folder(&partial)?;
            fs::create_dir(&partial).at(&partial)?;
            if let Err(error) = fill(&partial) {
                remove_folder(&partial)?;
                return Err(error);
            }
            fs::rename(&partial, &entry).at(&entry)?;
        }
        // Whoever still waits on the lock finds the entry, so the file can go.
        let _ = fs::remove_file(&lock_path);
        Ok(entry)
    }

    /// Removes the entries that nobody has used for a month, such as an earlier version's.
    pub fn expire(&self) {
        for entry in fs::read_dir(&self.root).into_iter().flatten().flatten() {
            let used = entry.metadata().and_then(|it| it.modified());
            let unused = used.ok().and_then(|used| used.elapsed().ok());
            if unused.is_some_and(|unused| unused > LIFETIME) && entry.path().is_dir() {
                // Renamed first, so that half an entry is never found. What fails is tried again.
                let doomed = self.path("expired");
                let _ = fs::remove_dir_all(&doomed);
                let _ = fs::rename(entry.path(), &doomed).and_then(|()| fs::remove_dir_all(doomed));
            }
        }
    }
}

/// A short name for these contents.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(&hash.finalize()[..12])
}

/// Removes a folder with its contents, if it exists.
pub fn remove_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error).at(folder),
        _ => Ok(()),
    }
}

/// Holds a file against other processes, until it is dropped or this process dies.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits for the lock.
    pub fn wait(path: &Path) -> io::Result<Self> {
        Self::take(File::create(path)?, libc::LOCK_EX)
    }

    /// Whether the file exists and nobody holds it.
    pub fn is_abandoned(path: &Path) -> bool {
        File::open(path)
            .and_then(|file| Self::take(file, libc::LOCK_EX | libc::LOCK_NB))
            .is_ok()
    }

    fn take(file: File, how: i32) -> io::Result<Self> {
        // SAFETY: the descriptor is open for as long as `file` lives.
        match unsafe { libc::flock(file.as_raw_fd(), how) } {
            0 => Ok(Self { _file: file }),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::device::Error;

    #[test]
    fn an_entry_expires_unless_it_is_used() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path()).unwrap();
        for name in ["used", "unused"] {
            let entry = File::open(cache.entry(name, |_| Ok(())).unwrap()).unwrap();
            entry
                .set_modified(SystemTime::now() - 2 * LIFETIME)
                .unwrap();
        }
        cache.entry("used", |_| Err(Error::NoMaven)).unwrap();
        cache.expire();
        assert!(cache.path("used").exists() && !cache.path("unused").exists());
    }

    #[test]
    fn a_failed_entry_leaves_nothing_and_racing_users_fill_it_once() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path()).unwrap();
        let failed = cache.entry("a", |folder| {
            fs::write(folder.join("half"), "").unwrap();
            Err(Error::NoMaven)
        });
        assert!(failed.is_err() && !cache.path("a").exists());

        let fills = AtomicUsize::new(0);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let entry = cache.entry("a", |folder| {
                        fills.fetch_add(1, Ordering::SeqCst);
                        fs::write(folder.join("whole"), "").at(folder)
                    });
                    let entry = entry.unwrap();
                    assert!(entry.join("whole").exists() && !entry.join("half").exists());
                });
            }
        });
        assert_eq!(fills.into_inner(), 1);
    }
}
