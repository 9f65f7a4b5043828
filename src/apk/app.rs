//! Gathers the APKs of one app from whatever the user has: files, a folder or an archive.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::archive::{Archive, Entry};
use super::file::MANIFEST_ENTRY;
use super::{Apk, Error, Manifest, ORIGIN_ENTRY, Result};

/// The identity of an app's build: the SHA-256 of its APK, or of its splits' hashes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AppHash(pub [u8; 32]);

impl fmt::Display for AppHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for AppHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for AppHash {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

/// A base APK and its splits, if it has any.
#[derive(Debug)]
pub struct App {
    apks: Vec<Apk>,
    sources: Vec<PathBuf>,
    /// Holds the APKs that came out of archives, for as long as the app is open.
    _unpacked: Vec<TempDir>,
}

impl App {
    /// Opens an app. Each path is an APK, a folder of APKs, or an `.apks` or `.xapk` file.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut apks = Vec::new();
        let mut unpacked = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            if path.is_dir() {
                apks.extend(open_folder(path)?);
                continue;
            }
            let archive = Archive::open(path)?;
            let inner = inner_apks(&archive);
            if inner.is_empty() {
                apks.push(Apk::from_archive(archive)?);
            } else {
                let folder = TempDir::new().map_err(Error::write(&std::env::temp_dir()))?;
                apks.extend(unpack(&archive, &inner, folder.path())?);
                unpacked.push(folder);
            }
        }
        apks.sort_by(|a, b| a.manifest().split.cmp(&b.manifest().split));
        check_set(&apks)?;
        let named = paths.iter().map(AsRef::as_ref);
        let sources = named.chain(apks.iter().map(Apk::path));
        Ok(Self {
            sources: sources.map(Path::to_owned).collect(),
            apks,
            _unpacked: unpacked,
        })
    }

    /// Keeps a temporary folder that holds its files, for as long as the app is open.
    pub fn holding(mut self, folder: TempDir) -> Self {
        self._unpacked.push(folder);
        self
    }

    /// The base, then the splits by name.
    pub fn apks(&self) -> &[Apk] {
        &self.apks
    }

    /// The files of [`Self::apks`]. Those from an archive last only as long as `self`.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.apks.iter().map(|apk| apk.path().to_owned()).collect()
    }

    /// Every file and folder that the app was read from.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    /// The base APK.
    pub fn base(&self) -> &Apk {
        &self.apks[0]
    }

    /// The base APK's manifest.
    pub fn manifest(&self) -> &Manifest {
        self.base().manifest()
    }

    /// Whether Reprise wrote this app.
    pub fn is_instrumented(&self) -> bool {
        self.base().contains(ORIGIN_ENTRY)
    }

    /// The identity of the original build, whether or not this copy is instrumented, and
    /// however its splits are named or packed.
    pub fn hash(&self) -> Result<AppHash> {
        let base = self.base();
        if let Some(entry) = base.archive.entry(ORIGIN_ENTRY) {
            let text = base.archive.read(entry)?;
            let hash = String::from_utf8_lossy(&text).parse();
            return hash.map_err(|cause| base.archive.damaged(entry, cause));
        }
        if self.apks.len() == 1 {
            return base.hash();
        }
        let mut hasher = Sha256::new();
        for apk in &self.apks {
            hasher.update(apk.hash()?.0);
        }
        Ok(AppHash(hasher.finalize().into()))
    }
}

fn is_apk_name(name: &str) -> bool {
    let name = name.rsplit('/').next().unwrap_or(name);
    // macOS keeps a file's metadata in a twin whose name starts with "._".
    name.to_ascii_lowercase().ends_with(".apk") && !name.starts_with("._")
}

fn open_folder(folder: &Path) -> Result<Vec<Apk>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(Error::read(folder))? {
        let entry = entry.map_err(Error::read(folder))?;
        if is_apk_name(&entry.file_name().to_string_lossy()) {
            paths.push(entry.path());
        }
    }
    if paths.is_empty() {
        return Err(Error::NotAnApk {
            path: folder.to_owned(),
            cause: "it is a folder with no APK in it".into(),
        });
    }
    paths.sort();
    paths.iter().map(Apk::open).collect()
}

/// The APKs that an archive of splits offers, or none if it is another kind of file.
fn inner_apks(archive: &Archive) -> Vec<&Entry> {
    if archive.entry(MANIFEST_ENTRY).is_some() || archive.entry("BundleConfig.pb").is_some() {
        return Vec::new();
    }
    let mut inner: Vec<_> = archive.entries.iter().collect();
    inner.retain(|entry| is_apk_name(&entry.name));
    // bundletool adds whole apps for old devices, and instant apps, beside the splits.
    if inner.iter().any(|entry| entry.name.starts_with("splits/")) {
        inner.retain(|e| e.name.starts_with("splits/") || e.name.starts_with("asset-slices/"));
    }
    inner.sort_by_key(|entry| (entry.name.len(), &entry.name));
    inner
}

fn unpack(archive: &Archive, inner: &[&Entry], folder: &Path) -> Result<Vec<Apk>> {
    let has_variants = archive.entry("toc.pb").is_some();
    let mut apks: Vec<Apk> = Vec::new();
    for (index, entry) in inner.iter().enumerate() {
        let path = folder.join(format!("{index}.apk"));
        archive.extract(entry, &path)?;
        let apk = Apk::open(&path).map_err(|_| archive.damaged(entry, "it is not an APK"))?;
        // bundletool repeats a split for newer devices as NAME_2.apk. The first suits them all.
        let split = &apk.manifest().split;
        if !(has_variants && apks.iter().any(|seen| seen.manifest().split == *split)) {
            apks.push(apk);
        }
    }
    Ok(apks)
}

/// Checks what the package manager would, on APKs sorted by split name.
fn check_set(apks: &[Apk]) -> Result<()> {
    let refuse = |cause: String| Err(Error::NotOneApp(cause));
    let Some(base) = apks.first() else {
        return refuse("no file was given".into());
    };
    let (name, expected) = (base.path().display(), base.manifest());
    if let Some(split) = &expected.split {
        return refuse(format!(
            "{name} is the split {split}, and its base is missing"
        ));
    }
    if expected.needs_splits && apks.len() == 1 {
        return refuse(format!(
            "{name} is a base that cannot run without its splits"
        ));
    }
    for (previous, apk) in apks.iter().zip(&apks[1..]) {
        let (other, found) = (apk.path().display(), apk.manifest());
        if (&found.package, found.version_code) != (&expected.package, expected.version_code) {
            return refuse(format!(
                "{name} is {} version {}, but {other} is {} version {}",
                expected.package, expected.version_code, found.package, found.version_code
            ));
        }
        if found.split == previous.manifest().split {
            let split = found.split.as_deref().unwrap_or("base");
            let previous = previous.path().display();
            return refuse(format!("{previous} and {other} are both its {split} APK"));
        }
        if apk.contains(ORIGIN_ENTRY) != base.contains(ORIGIN_ENTRY) {
            return refuse(format!("only one of {name} and {other} is instrumented"));
        }
    }
    Ok(())
}
