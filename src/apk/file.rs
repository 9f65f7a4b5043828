//! One APK file: its manifest, its entries and its DEX files.

use std::io::Read;
use std::path::Path;

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::archive::{Archive, Entry};
use super::xml::Document;
use super::{AppHash, Error, Manifest, Result};

pub(super) const MANIFEST_ENTRY: &str = "AndroidManifest.xml";

/// The entry that marks an instrumented APK. It holds the original app's hash, in hex.
pub const ORIGIN_ENTRY: &str = "reprise/origin";

/// The name under which Android loads an APK's `index`th DEX file, counting from 0.
pub fn dex_name(index: usize) -> String {
    match index {
        0 => "classes.dex".into(),
        _ => format!("classes{}.dex", index + 1),
    }
}

/// An open APK: a whole app, or one of its splits.
#[derive(Debug)]
pub struct Apk {
    pub(super) archive: Archive,
    manifest: Manifest,
}

impl Apk {
    /// Opens the file and reads its manifest.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_archive(Archive::open(path.as_ref())?)
    }

    pub(super) fn from_archive(archive: Archive) -> Result<Self> {
        let path = archive.path.clone();
        let Some(entry) = archive.entry(MANIFEST_ENTRY) else {
            return Err(match archive.entry("BundleConfig.pb") {
                Some(_) => Error::Bundle {
                    apks: path.with_extension("apks"),
                    path,
                },
                None => Error::NotAnApk {
                    path,
                    cause: format!("it has no {MANIFEST_ENTRY}"),
                },
            });
        };
        let bytes = archive.read(entry)?;
        if bytes.trim_ascii_start().starts_with(b"<") {
            let cause = "its manifest is text, as in a library (.aar) or a source archive".into();
            return Err(Error::NotAnApk { path, cause });
        }
        let manifest = Document::parse(&bytes)
            .and_then(|document| Manifest::read(&document))
            .map_err(|cause| archive.damaged(entry, cause))?;
        Ok(Self { archive, manifest })
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.archive.path
    }

    /// What the manifest declares.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The names of the entries, in file order, without folders.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.archive.entries.iter().map(|entry| &*entry.name)
    }

    /// Whether there is an entry of this name.
    pub fn contains(&self, name: &str) -> bool {
        self.archive.entry(name).is_some()
    }

    /// Whether the entry exists and is compressed.
    pub fn is_compressed(&self, name: &str) -> bool {
        self.archive.entry(name).is_some_and(|entry| entry.deflated)
    }

    /// The content of an entry of up to 512 MiB.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        self.archive.read(self.entry(name)?)
    }

    /// An entry that is binary XML, ready to be edited.
    pub fn read_xml(&self, name: &str) -> Result<Document> {
        let entry = self.entry(name)?;
        Document::parse(&self.archive.read(entry)?).map_err(|e| self.archive.damaged(entry, e))
    }

    /// The DEX files that Android loads, in its order. It stops at the first missing number.
    pub fn dex_files(&self) -> Result<Vec<Vec<u8>>> {
        self.dex_files_under("")
    }

    /// The same for the entries whose names are `prefix` followed by such a name.
    pub fn dex_files_under(&self, prefix: &str) -> Result<Vec<Vec<u8>>> {
        let entry = |index| self.archive.entry(&format!("{prefix}{}", dex_name(index)));
        let entries: Vec<_> = (0..).map_while(entry).collect();
        self.archive.check_fits(&entries)?;
        entries.par_iter().map(|it| self.archive.read(it)).collect()
    }

    /// The SHA-256 of this very file.
    pub fn hash(&self) -> Result<AppHash> {
        let mut reader = self.archive.reader_at(0);
        let mut hasher = Sha256::new();
        let mut buffer = vec![0; 1 << 16];
        loop {
            match reader.read(&mut buffer).map_err(Error::read(self.path()))? {
                0 => return Ok(AppHash(hasher.finalize().into())),
                count => hasher.update(&buffer[..count]),
            }
        }
    }

    pub(super) fn entry(&self, name: &str) -> Result<&Entry> {
        self.archive.entry(name).ok_or_else(|| Error::Damaged {
            path: self.path().to_owned(),
            cause: format!("it has no {name}"),
        })
    }
}
