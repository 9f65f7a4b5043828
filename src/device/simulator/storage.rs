//! The folder that holds one simulator's disks, for as long as it runs.
//!
//! `kernel/Mounts.java` shows the app `storage/` at Android's usual paths. The app cannot make
//! links there, so nothing that it leaves can send our reads and writes elsewhere.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use tempfile::TempDir;

use super::cache::{Cache, Lock, remove_folder};
use super::setup::write_with_folders;
use crate::device::error::At;
use crate::device::paths::{within_data, within_shared_storage};
use crate::device::{Filler, Result};

/// Where shared storage is, under `storage/`.
const SHARED: &str = "storage/emulated/0";

/// One simulator's files. Dropping it removes them.
#[derive(Debug)]
pub struct Storage {
    folder: TempDir,
    _owner: Lock,
}

impl Storage {
    /// Makes empty storage, and removes any whose owner was killed.
    pub fn create(cache: &Cache) -> Result<Self> {
        let running = cache.path("running");
        fs::create_dir_all(&running).at(&running)?;
        let sweeping = cache.path("running.lock");
        let _sweeping = Lock::wait(&sweeping).at(&sweeping)?;
        for entry in fs::read_dir(&running).at(&running)?.flatten() {
            if Lock::is_abandoned(&entry.path().join("owner")) {
                // Another's leftovers are no reason for this command to fail.
                let _ = fs::remove_dir_all(entry.path());
            }
        }

        let folder = tempfile::Builder::new()
            .prefix("")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir_in(&running)
            .at(&running)?;
        let owner = folder.path().join("owner");
        let storage = Self {
            _owner: Lock::wait(&owner).at(&owner)?,
            folder,
        };
        for folder in [storage.root(), storage.scratch(), storage.apps()] {
            fs::create_dir(&folder).at(&folder)?;
        }
        Ok(storage)
    }

    /// The top of the app's file system.
    pub fn root(&self) -> PathBuf {
        self.folder.path().join("storage")
    }

    /// The JVM's temporary folder.
    pub fn scratch(&self) -> PathBuf {
        self.folder.path().join("tmp")
    }

    /// Installed APKs and their classes, which the JVM may only read.
    pub fn apps(&self) -> PathBuf {
        self.folder.path().join("apps")
    }

    /// What the JVM itself prints.
    pub fn log(&self) -> PathBuf {
        self.folder.path().join("jvm.log")
    }

    /// Erases everything, shared storage too.
    pub fn erase(&self) -> Result<()> {
        let root = self.root();
        for entry in fs::read_dir(&root).at(&root)? {
            remove_folder(&entry.at(&root)?.path())?;
        }
        Ok(())
    }

    /// Leaves the app the empty folders of a new installation.
    pub fn clear(&self, package: &str) -> Result<()> {
        let root = self.root();
        let external = root.join(SHARED).join("Android/data");
        remove_folder(&external.join(package))?;
        fs::create_dir_all(&external).at(&external)?;
        for private in ["data/data", "data/user_de/0"] {
            let folder = root.join(private).join(package);
            remove_folder(&folder)?;
            for inner in ["cache", "code_cache"].map(|name| folder.join(name)) {
                fs::create_dir_all(&inner).at(&inner)?;
            }
        }
        Ok(())
    }

    /// Reads a file in the app's data directory.
    pub fn read(&self, package: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let file = self.private(package, path)?;
        if_found(fs::read(&file)).at(&file)
    }

    /// Opens a file in the app's data directory for reading.
    pub fn open(&self, package: &str, path: &str) -> Result<Option<File>> {
        let file = self.private(package, path)?;
        if_found(File::open(&file)).at(&file)
    }

    /// Writes a file in the app's data directory, piece by piece.
    pub fn fill(&self, package: &str, path: &str, fill: Filler) -> Result<()> {
        let file = self.private(package, path)?;
        write_with_folders(&file, &[])?;
        let mut out = BufWriter::new(File::create(&file).at(&file)?);
        fill(&mut out).and_then(|()| out.flush()).at(&file)
    }

    /// Writes a file in the app's data directory.
    pub fn write(&self, package: &str, path: &str, contents: &[u8]) -> Result<()> {
        write_with_folders(&self.private(package, path)?, contents)
    }

    /// Writes a file in shared storage.
    pub fn push(&self, path: &str, contents: &[u8]) -> Result<()> {
        let inner = within_shared_storage(path)?;
        write_with_folders(&self.root().join(SHARED).join(inner), contents)
    }

    /// Where a file in the app's data directory is.
    pub fn private(&self, package: &str, path: &str) -> Result<PathBuf> {
        let path = within_data(path)?;
        Ok(self.root().join("data/data").join(package).join(path))
    }
}

fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::{Error, is_package_name};

    #[test]
    fn paths_that_leave_their_folder_are_refused() {
        let root = tempfile::tempdir().unwrap();
        let storage = Storage::create(&Cache::open(root.path()).unwrap()).unwrap();
        let refused = |result| matches!(result, Err(Error::BadPath { .. }));
        let absolute = root.path().join("x");
        for path in ["", "../x", "a/../../x", absolute.to_str().unwrap()] {
            assert!(refused(storage.write("a.b", path, b"")), "{path}");
        }
        for path in ["/sdcard", "/sdcard/../x", "/sdcard2/x", "sdcard/x"] {
            assert!(refused(storage.push(path, b"")), "{path}");
        }
        storage.write("a.b", "files/x", b"1").unwrap();
        assert_eq!(storage.read("a.b", "files/x").unwrap().unwrap(), b"1");
        assert!(is_package_name("a.b_2") && !is_package_name("..") && !is_package_name("a/b"));
    }

    #[test]
    fn abandoned_storage_is_swept_and_storage_in_use_is_not() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path()).unwrap();
        let in_use = Storage::create(&cache).unwrap();
        let abandoned = cache.path("running/abandoned");
        write_with_folders(&abandoned.join("owner"), b"").unwrap();
        let _next = Storage::create(&cache).unwrap();
        assert!(in_use.root().exists() && !abandoned.exists());
    }
}
