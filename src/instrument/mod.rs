//! The rewriter: finds an app's sites, and generates their interceptors as DEX.
//!
//! It works in three steps. `scan` reads all the code and plans every edit, `sites` names what
//! was found, and `apply` edits each DEX file on its own. Ids must be unique in the whole app,
//! which is why nothing is edited until everything has been read.
//!
//! An instrumented APK carries the files that it replaced. Instrumenting it again starts from
//! those, so nothing is hooked twice and other specs or a newer runtime take full effect.

mod apply;
mod companions;
mod creations;
mod destination;
mod emit;
mod error;
mod frames;
mod hierarchy;
mod identities;
mod interception;
mod manifest;
mod mapping;
mod original;
pub mod probes;
mod program;
mod report;
mod rules;
mod runtime;
mod scan;
mod signals;
mod signature;
mod sites;
mod subclasses;
mod uncovered;
mod unmatched;
mod volatiles;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sha2::{Digest, Sha256};

pub use error::Error;
pub use frames::source_frames;
pub use mapping::Mapping;
pub use probes::Probes;
pub use report::{Report, Site};
pub use signature::java_name;
pub use uncovered::Uncovered;

use crate::apk::{App, Key, Packed};
use crate::spec::Source;
use destination::Destination;
use original::{Original, Receipt};

/// The result of instrumenting.
pub type Result<T> = std::result::Result<T, Error>;

/// What the user may choose about a build.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The user's specs. They are tried before the built-in ones.
    pub specs: Vec<Source>,
    /// The channels to leave out, in any letter case.
    pub without: Vec<String>,
    /// R8's names for this build, which make its site ids those of any other build.
    pub mapping: Option<Mapping>,
    /// The signing key, if not the one that Reprise keeps for the user.
    pub key: Option<Key>,
    /// The probes to add, for a build that analyses rather than records.
    pub probes: Probes,
}

/// An instrumented app.
#[derive(Debug, Clone)]
pub struct Build {
    /// The files to install, base first, or the one archive that holds them.
    pub apks: Vec<PathBuf>,
    /// What was intercepted, and what could not be.
    pub report: Report,
    /// What its probes watch.
    pub tables: probes::Tables,
}

/// Writes an instrumented copy of `app` to `out`: a file for one APK, and a folder or an `.apks`
/// file for splits. On failure it leaves nothing there.
pub fn instrument(app: &App, out: &Path, options: &Options) -> Result<Build> {
    Rewriter::built_in().instrument(app, out, options)
}

/// The DEX files of `app` as they were before any instrumenting, in the order that probes count them.
pub fn original_code(app: &App) -> Result<Vec<Vec<u8>>> {
    let mut code = Vec::new();
    for apk in app.apks() {
        code.extend(Original::of(apk)?.dex_files()?.into_iter().map(|it| it.1));
    }
    Ok(code)
}

/// A digest of everything but the app that decides what [`instrument`] writes.
pub fn fingerprint(options: &Options) -> String {
    let mapping = options.mapping.as_ref().map(Mapping::digest);
    let key = options.key.as_ref().map(Key::fingerprint);
    let tool = Rewriter::built_in().digest();
    let parts = (
        tool,
        &options.specs,
        &options.without,
        mapping,
        key,
        &options.probes,
    );
    hex::encode(&Sha256::digest(format!("{parts:?}"))[..16])
}

/// A runtime and the specs that are written for it.
#[derive(Debug, Clone)]
pub struct Rewriter<'a> {
    /// The DEX file that defines `reprise.runtime`.
    pub runtime: &'a [u8],
    /// The specs that apply to every app.
    pub specs: Vec<Source>,
}

impl Rewriter<'_> {
    /// The runtime and the channels that Reprise ships.
    pub fn built_in() -> Self {
        Self {
            runtime: include_bytes!("../../interceptors/runtime.dex"),
            specs: Source::built_in(),
        }
    }

    /// Does what [`instrument`] does, with this runtime and these specs.
    pub fn instrument(&self, app: &App, out: &Path, options: &Options) -> Result<Build> {
        let destination = Destination::new(app, out)?;
        let mut options = options.clone();
        if let Some(receipt) = Receipt::of(app)
            && receipt.inherit(&mut options)
            && options.probes == Probes::default()
            && receipt.rewriter == self.digest()
        {
            let apks = destination.copy(app)?;
            let report = receipt.report;
            return Ok(Build {
                apks,
                report,
                tables: probes::Tables::default(),
            });
        }
        let originals = app.apks().iter().map(Original::of);
        let originals = originals.collect::<Result<Vec<_>>>()?;
        let min_sdk = originals[0].manifest.min_sdk.max(manifest::MIN_SDK);

        // The copying, hashing and key loading all hide behind the work on the code.
        let (program, rest) = rayon::join(
            || program::rewrite(self, &originals, &options),
            || -> Result<_> {
                let targets = originals.par_iter().zip(destination.files());
                let started = targets.map(|(original, file)| original.start(file, min_sdk));
                let started = started.collect::<Result<Vec<_>>>()?;
                let key = options.key.clone().map_or_else(Key::for_user, Ok)?;
                Ok((started, app.hash()?, key))
            },
        );
        let (program, (started, hash, key)) = (program?, rest?);
        let receipt = Receipt {
            // A probed build never passes for the light one.
            rewriter: match options.probes == Probes::default() {
                true => self.digest(),
                false => String::new(),
            },
            without: options.without,
            report: Report {
                original: hash,
                specs: options.specs,
                sites: program.sites,
                counts: program.counts,
                uncovered: program.uncovered,
            },
        };
        let mut signed = Vec::new();
        for (index, (mut apk, mut code)) in started.into_iter().zip(program.code).enumerate() {
            if index == 0 {
                code.push(originals[0].pack_dex(self.runtime.to_vec()));
                receipt.add_to(&mut apk)?;
            }
            let origin = Packed::stored(hash.to_string().into_bytes());
            apk.add(crate::apk::ORIGIN_ENTRY, &origin)?;
            for (number, dex) in code.iter().enumerate() {
                apk.add(&crate::apk::dex_name(number), dex)?;
            }
            signed.push(apk.sign(&key)?);
        }
        Ok(Build {
            apks: destination.commit(signed)?,
            report: receipt.report,
            tables: program.tables,
        })
    }

    fn digest(&self) -> String {
        let mut digest = Sha256::new_with_prefix(env!("REWRITER"));
        digest.update(self.runtime);
        self.specs.iter().for_each(|spec| digest.update(&spec.text));
        hex::encode(digest.finalize())
    }
}
