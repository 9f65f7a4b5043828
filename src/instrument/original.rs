//! An APK as its developer built it, even when the file at hand is already instrumented.
//!
//! The manifest and the DEX files that the rewriter replaces stay in its output, still
//! compressed, under `reprise/original/`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Error, Options, Report, Result, manifest};
use crate::apk::xml::Document;
use crate::apk::{Apk, App, Manifest, ORIGIN_ENTRY, Packed, Rewrite, dex_name};

const MANIFEST: &str = "AndroidManifest.xml";
const KEPT: &str = "reprise/original/";
const RECEIPT: &str = "reprise/receipt";

pub(super) struct Original<'a> {
    pub apk: &'a Apk,
    pub manifest: Manifest,
    document: Document,
    /// What precedes the names of the original manifest and DEX files.
    prefix: &'static str,
}

impl<'a> Original<'a> {
    pub fn of(apk: &'a Apk) -> Result<Self> {
        let prefix = if apk.contains(ORIGIN_ENTRY) { KEPT } else { "" };
        let lost = || Error::LostOriginal(apk.path().to_owned());
        let name = format!("{prefix}{MANIFEST}");
        let document = apk.read_xml(&name).map_err(|_| lost())?;
        let manifest = Manifest::read(&document).map_err(|_| lost())?;
        if manifest
            .instrumentations
            .iter()
            .any(|it| it == manifest::LAUNCHER)
        {
            return Err(lost());
        }
        Ok(Self {
            apk,
            manifest,
            document,
            prefix,
        })
    }

    /// The DEX files that Android loads, each with its name for messages.
    pub fn dex_files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let place = |index| format!("{} of {}", dex_name(index), self.apk.path().display());
        Ok((0..)
            .map(place)
            .zip(self.apk.dex_files_under(self.prefix)?)
            .collect())
    }

    /// Stores a DEX file as the app did: `useEmbeddedDex` runs it straight from the APK.
    pub fn pack_dex(&self, dex: Vec<u8>) -> Packed {
        match self
            .apk
            .is_compressed(&format!("{}{}", self.prefix, dex_name(0)))
        {
            true => Packed::deflated(dex),
            false => Packed::stored(dex),
        }
    }

    /// Writes everything but the code.
    pub fn start(&self, file: &Path, min_sdk: u32) -> Result<Rewrite> {
        let mut out = Rewrite::create(file, min_sdk)?;
        let mut document = self.document.clone();
        manifest::edit(&mut document, &self.manifest, min_sdk);
        out.add(MANIFEST, &Packed::deflated(document.to_bytes()))?;
        for name in self.apk.names() {
            if name == MANIFEST || is_dex(name) {
                if self.prefix.is_empty() {
                    out.copy(self.apk, name, &format!("{KEPT}{name}"))?;
                }
            } else if !is_stale(name) {
                out.copy(self.apk, name, name)?;
            }
        }
        Ok(out)
    }
}

/// Includes the files after a gap in the numbers, which added ones would bring to life.
fn is_dex(name: &str) -> bool {
    let number = name
        .strip_prefix("classes")
        .and_then(|it| it.strip_suffix(".dex"));
    number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Compiler profiles are tied to the checksums of the DEX files that they were made for.
fn is_stale(name: &str) -> bool {
    name.starts_with("assets/dexopt/baseline.prof") || name == ORIGIN_ENTRY || name == RECEIPT
}

/// How an instrumented app was made.
#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    /// The digest of the rewriter, its runtime and its specs.
    pub rewriter: String,
    pub without: Vec<String>,
    pub report: Report,
}

impl Receipt {
    /// The app's receipt, unless it has none that this version can read.
    pub fn of(app: &App) -> Option<Self> {
        postcard::from_bytes(&app.base().read(RECEIPT).ok()?).ok()
    }

    /// Adds the earlier choices to `options`, and says whether they ask for nothing new.
    pub fn inherit(&self, options: &mut Options) -> bool {
        if options.specs.is_empty() {
            options.specs = self.report.specs.clone();
        }
        if options.without.is_empty() {
            options.without = self.without.clone();
        }
        (&options.specs, &options.without) == (&self.report.specs, &self.without)
            && options.mapping.is_none()
            && options.key.is_none()
    }

    pub fn add_to(&self, apk: &mut Rewrite) -> Result<()> {
        // Writing plain data to memory cannot fail, and an empty receipt only costs a rebuild.
        let bytes = postcard::to_stdvec(self).unwrap_or_default();
        Ok(apk.add(RECEIPT, &Packed::deflated(bytes))?)
    }
}
