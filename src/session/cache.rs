//! The user's cache of original apps, builds and journals.
//!
//! An entry is a folder named by its content. It is filled under another name and then renamed, so
//! two commands at once, or one that is killed, never leave half of one.

use std::fs;
use std::path::{Path, PathBuf};

use super::Error;

/// The folder in which Reprise keeps what it can find or make again.
#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// The cache in `root`.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// `$REPRISE_CACHE`, or `reprise` in the system's cache folder for this user.
    pub fn for_user() -> Result<Self, Error> {
        let chosen = std::env::var_os("REPRISE_CACHE").filter(|root| !root.is_empty());
        let root = chosen
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("reprise")));
        let root = root.ok_or(Error::NoCache)?;
        Ok(Self::at(
            std::path::absolute(&root).map_err(Error::cache(&root))?,
        ))
    }

    /// The folder itself.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder for one kind of entry, made private to the user if it is new.
    pub fn shelf(&self, kind: &str) -> Result<PathBuf, Error> {
        let shelf = self.root.join(kind);
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(&shelf)
            .map_err(Error::cache(&shelf))?;
        Ok(shelf)
    }

    /// The folder of an entry, if the cache has it.
    pub(super) fn find(&self, kind: &str, name: &str) -> Option<PathBuf> {
        Some(self.root.join(kind).join(name)).filter(|entry| entry.is_dir())
    }

    /// The folder of an entry, which `fill` makes if the cache lacks it.
    pub(super) fn entry(
        &self,
        kind: &str,
        name: &str,
        fill: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        if let Some(entry) = self.find(kind, name) {
            return Ok(entry);
        }
        let shelf = self.shelf(kind)?;
        let draft = tempfile::tempdir_in(&shelf).map_err(Error::cache(&shelf))?;
        fill(draft.path())?;
        let entry = shelf.join(name);
        match fs::rename(draft.path(), &entry) {
            // If it is there nonetheless, another command made the same entry first.
            Err(cause) if !entry.is_dir() => Err(Error::cache(&entry)(cause)),
            _ => Ok(entry),
        }
    }

    /// Removes an entry that turned out to be corrupt.
    pub(super) fn evict(entry: &Path) -> Result<(), Error> {
        fs::remove_dir_all(entry).map_err(Error::cache(entry))
    }
}
