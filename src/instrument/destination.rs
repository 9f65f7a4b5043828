//! Where a build goes: one file, a folder of splits, or an `.apks` archive.
//!
//! Every file is written under a temporary name, and none is renamed until all are complete.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{Error, Result};
use crate::apk::{self, App, Rewrite};

pub(super) struct Destination {
    out: PathBuf,
    /// One for each APK. For an archive they lie beside it, and only their names are used.
    files: Vec<PathBuf>,
    is_archive: bool,
    /// The folder, if it did not exist before.
    created: Option<PathBuf>,
}

impl Destination {
    pub fn new(app: &App, out: &Path) -> Result<Self> {
        let refuse = |cause, help| {
            let path = out.to_owned();
            Err(Error::Destination { path, cause, help })
        };
        if out.exists() && !out.is_file() && !out.is_dir() {
            return refuse("it is a device or a pipe", "name an ordinary file");
        }
        let has_ending = |ending| {
            out.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case(ending))
        };
        let is_archive = !out.is_dir() && (has_ending("apks") || has_ending("xapk"));
        let is_folder = !is_archive && (app.apks().len() > 1 || out.is_dir());
        if is_folder && !out.is_dir() && (has_ending("apk") || out.exists()) {
            return refuse("the app has splits", "name a folder or an .apks file");
        }
        let names = app.apks().iter().map(|apk| match &apk.manifest().split {
            Some(split) => format!("split_{}.apk", split.replace(['/', '\\', ':'], "_")),
            None => "base.apk".into(),
        });
        let files: Vec<_> = match (is_folder, is_archive) {
            (true, _) => names.map(|name| out.join(name)).collect(),
            (_, true) => names.map(|name| out.with_file_name(name)).collect(),
            _ => vec![out.to_owned()],
        };
        let inputs: Vec<_> = app.sources().iter().flat_map(fs::canonicalize).collect();
        let outputs = if is_folder {
            &files[..]
        } else {
            &[out.to_owned()]
        };
        if outputs
            .iter()
            .flat_map(fs::canonicalize)
            .any(|it| inputs.contains(&it))
        {
            return refuse("that would overwrite the app itself", "choose another name");
        }
        let present = out.read_dir().into_iter().flatten().flatten();
        let mut present = present.map(|entry| entry.path());
        if present.any(|it| it.extension().is_some_and(|it| it == "apk") && !files.contains(&it)) {
            return refuse(
                "it holds other APKs",
                "name a file, or a new or empty folder",
            );
        }
        let created = (is_folder && !out.is_dir()).then(|| out.to_owned());
        if created.is_some() {
            fs::create_dir(out).map_err(apk::Error::write(out))?;
        }
        Ok(Self {
            out: out.to_owned(),
            files,
            is_archive,
            created,
        })
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Delivers the app's files as they are.
    pub fn copy(self, app: &App) -> Result<Vec<PathBuf>> {
        let mut copies = Vec::new();
        for (apk, to) in app.apks().iter().zip(&self.files) {
            let (mut file, copy) = Rewrite::file_beside(to)?;
            let copied = File::open(apk.path()).and_then(|mut it| io::copy(&mut it, &mut file));
            copied.map_err(apk::Error::write(to))?;
            copies.push(copy);
        }
        self.commit(copies)
    }

    /// Delivers finished files, one for each of [`Self::files`].
    pub fn commit(mut self, mut finished: Vec<TempPath>) -> Result<Vec<PathBuf>> {
        if self.is_archive {
            let (file, archive) = Rewrite::file_beside(&self.out)?;
            self.pack(file, &finished)
                .map_err(apk::Error::write(&self.out))?;
            (finished, self.files) = (vec![archive], vec![self.out.clone()]);
        }
        for (file, path) in finished.into_iter().zip(&self.files) {
            file.persist(path)
                .map_err(|it| apk::Error::write(path)(it.error))?;
        }
        Ok(std::mem::take(&mut self.files))
    }

    fn pack(&self, file: File, apks: &[TempPath]) -> io::Result<()> {
        let mut archive = ZipWriter::new(file);
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for (apk, name) in apks.iter().zip(&self.files) {
            archive.start_file(name.file_name().unwrap_or_default().display(), options)?;
            io::copy(&mut File::open(apk)?, &mut archive)?;
        }
        archive.finish()?;
        Ok(())
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if let Some(folder) = &self.created {
            // This fails, as it should, once the folder holds a build.
            let _ = fs::remove_dir(folder);
        }
    }
}
