//! Packs code as an app of its own, with an empty activity and no Application.
//!
//! So a method can be run whatever its app needs in order to start, a library needs no app at all,
//! and on a phone the real app and its data are left alone. The same code gives the same bytes,
//! which is how a trace finds it again.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::apk::xml::{Document, Value};
use crate::apk::{self, App, attribute};
use crate::concolic::Error;
use crate::device::simulator;
use crate::session::Cache;
use crate::trace::Trace;
use crate::{dex, instrument};

const PACKAGE: &str = "reprise.unit";
/// The entries of an APK that its code cannot use without the rest of the app.
const LEFT_OUT: [&str; 6] = [
    "AndroidManifest.xml",
    "resources.arsc",
    "res/",
    "lib/",
    "reprise/",
    "META-INF/",
];

/// An app that holds the code to be explored.
pub struct Harness {
    /// The app.
    pub app: App,
}

impl Harness {
    /// Whether `trace` is of a harness, so that another build must be packed as one to replay it.
    pub fn is_app_of(trace: &Trace) -> bool {
        trace.header.app.package == PACKAGE
    }

    /// Packs the files of at most one app, with any `.dex`, `.jar` and `.aar` files.
    pub fn new(cache: &Cache, paths: &[PathBuf], progress: &dyn Fn(&str)) -> Result<Self, Error> {
        let (mut apks, mut libraries, mut code) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            let unreadable = |cause: &dyn std::fmt::Display| Error::Input {
                path: path.clone(),
                cause: cause.to_string(),
            };
            let extension = path
                .extension()
                .map(|it| it.to_string_lossy().to_lowercase());
            match extension.as_deref() {
                Some("dex") => {
                    let file = fs::read(path).map_err(|it| unreadable(&it))?;
                    dex::Dex::parse(&file).map_err(|it| unreadable(&it))?;
                    code.push(file);
                }
                Some("jar" | "aar") => {
                    let mut magic = [0; 2];
                    File::open(path)
                        .and_then(|mut it| it.read_exact(&mut magic))
                        .map_err(|it| unreadable(&it))?;
                    if magic != *b"PK" {
                        return Err(unreadable(&"it is not a ZIP file"));
                    }
                    libraries.push(path.clone());
                }
                _ => apks.push(path),
            }
        }
        if !libraries.is_empty() {
            code.extend(simulator::to_dex(cache.root(), &libraries, progress)?);
        }
        let app = (!apks.is_empty()).then(|| App::open(&apks)).transpose()?;
        let mut entries = vec![(LEFT_OUT[0].to_owned(), manifest().to_bytes())];
        if let Some(app) = &app {
            code.splice(..0, instrument::original_code(app)?);
            for name in app.base().names().filter(|it| is_resource(it)) {
                entries.push((name.to_owned(), app.base().read(name)?));
            }
        }
        entries.extend(
            code.into_iter()
                .enumerate()
                .map(|(index, file)| (apk::dex_name(index), file)),
        );
        let folder = TempDir::new()?;
        let path = folder.path().join("unit.apk");
        pack(&path, &entries)?;
        Ok(Self {
            app: App::open(&[path])?.holding(folder),
        })
    }
}

fn is_resource(name: &str) -> bool {
    let is_left_out = LEFT_OUT.iter().any(|it| name.starts_with(it)) || name == apk::ORIGIN_ENTRY;
    !name.ends_with('/')
        && (name.starts_with("META-INF/services/") || !is_left_out && !name.ends_with(".dex"))
}

fn pack(path: &Path, entries: &[(String, Vec<u8>)]) -> io::Result<()> {
    let mut zip = ZipWriter::new(File::create(path)?);
    let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
    for (name, content) in entries {
        zip.start_file(name, options)?;
        zip.write_all(content)?;
    }
    Ok(zip.finish().map(drop)?)
}

fn manifest() -> Document {
    let mut xml = Document::manifest(PACKAGE);
    let application = xml.prepend(xml.root(), "application");
    let sdk = xml.prepend(xml.root(), "uses-sdk");
    let activity = xml.prepend(application, "activity");
    let filter = xml.prepend(activity, "intent-filter");
    xml.set(sdk, attribute::MIN_SDK, Value::Int(21));
    xml.set(sdk, attribute::TARGET_SDK, Value::Int(34));
    xml.set(
        activity,
        attribute::NAME,
        Value::Text("android.app.Activity".into()),
    );
    xml.set(activity, attribute::EXPORTED, Value::Bool(true));
    for (tag, name) in [
        ("category", "android.intent.category.LAUNCHER"),
        ("action", "android.intent.action.MAIN"),
    ] {
        let element = xml.prepend(filter, tag);
        xml.set(element, attribute::NAME, Value::Text(name.into()));
    }
    xml
}
