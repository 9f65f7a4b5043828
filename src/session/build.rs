//! Turns an app into something a device can run: instrumented once, then found by its content.
//!
//! The original and its mapping are kept too, because a trace names them only by hash.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Cache, Error};
use crate::instrument::probes::Tables;
use crate::instrument::{self, Mapping, Options, Probes, Report};
use crate::trace::{self, Digest, Header, Record, SiteId, SpecFile, Throwable, Trace, Value};
use crate::{apk, device, spec};

const APPS: &str = "apps";
const MAPPINGS: &str = "mappings";
const BUILDS: &str = "builds";
const MAPPING: &str = "mapping.txt";
const CONTENTS: &str = "build.json";
const TABLES: &str = "probes.bin";

/// An instrumented app in the cache.
pub struct Build {
    /// What to install.
    pub app: device::App,
    /// How a trace of this build begins.
    pub header: Header,
    /// The permissions that the manifest asks for.
    pub permissions: Vec<String>,
    /// The kinds of probe that it has.
    pub probes: Probes,
    /// What those probes watch.
    pub tables: Tables,
    /// What in the app could use the network without the runtime's knowing.
    pub(super) unstoppable: Vec<String>,
    sites: FxHashSet<SiteId>,
    mapping: Option<Mapping>,
}

/// What a build's folder holds.
#[derive(Serialize, Deserialize)]
struct Contents {
    /// Each APK's path within the folder, and its size.
    apks: Vec<(PathBuf, u64)>,
    report: Report,
    /// In a file of their own, since JSON would be several times the size of the app.
    #[serde(skip)]
    tables: Tables,
}

impl Build {
    /// Instruments `app` with the built-in specs and the user's, unless the cache has that build.
    pub fn new(
        cache: &Cache,
        app: &apk::App,
        specs: Vec<spec::Source>,
        mapping: Option<&Path>,
    ) -> Result<Self, Error> {
        Self::without(cache, app, specs, mapping, &[])
    }

    /// As [`Build::new`], with these channels switched off.
    pub fn without(
        cache: &Cache,
        app: &apk::App,
        specs: Vec<spec::Source>,
        mapping: Option<&Path>,
        channels: &[String],
    ) -> Result<Self, Error> {
        Self::probed(cache, app, specs, mapping, channels, Probes::default())
    }

    /// As [`Build::without`], with probes. Its traces are those of the light build, and the reverse.
    pub fn probed(
        cache: &Cache,
        app: &apk::App,
        specs: Vec<spec::Source>,
        mapping: Option<&Path>,
        channels: &[String],
        probes: Probes,
    ) -> Result<Self, Error> {
        let options = Options {
            specs,
            probes,
            without: channels.to_vec(),
            mapping: mapping.map(Mapping::read).transpose()?,
            ..Options::default()
        };
        let digest = Digest(app.hash()?.0);
        let mut key = vec![
            digest,
            Digest::of(instrument::fingerprint(&options).as_bytes()),
            // The cache may outlive the user's key, or be shared by two of them.
            Digest(apk::Key::user_digest()?),
        ];
        if app.is_instrumented() {
            // It may carry specs of its own, which the hash of its original does not cover.
            key.push(digest_of(app.apks()[0].path())?);
        }
        let key = Digest::of_all(key).to_string();
        let fill = |folder: &Path| Contents::make(app, &options, folder);
        let mut folder = cache.entry(BUILDS, &key, fill)?;
        if Contents::read(&folder).is_err() {
            Cache::evict(&folder)?;
            folder = cache.entry(BUILDS, &key, fill)?;
        }
        let Contents {
            apks,
            report,
            tables,
        } = Contents::read(&folder).map_err(Error::cache(&folder))?;

        keep_original(cache, app, digest)?;
        let package = app.manifest().package.clone();
        let mapping = mapping.map(|path| keep_mapping(cache, path)).transpose()?;
        let apks = apks.iter().map(|(path, _)| folder.join(path)).collect();
        Ok(Self {
            app: device::App {
                package: package.clone(),
                apks,
            },
            permissions: app.manifest().permissions.clone(),
            unstoppable: (report.uncovered.iter())
                .filter(|what| what.can_go_online(app.manifest()))
                .map(ToString::to_string)
                .collect(),
            sites: report.sites.iter().map(|site| SiteId(site.id)).collect(),
            header: header(
                trace::App {
                    package,
                    digest,
                    mapping,
                },
                report,
                options.without,
            ),
            mapping: options.mapping,
            probes: options.probes,
            tables,
        })
    }

    /// The app to replay `trace` on: `given` if it has the right package, or else the recorded one.
    pub fn app_for(
        cache: &Cache,
        trace: &Trace,
        given: Option<apk::App>,
    ) -> Result<apk::App, Error> {
        let recorded = &trace.header.app;
        let find = || match find_original(cache, recorded) {
            Err(Error::UnknownApp { .. }) if !trace.header.bundle.is_empty() => {
                unbundle(cache, trace)
            }
            found => found,
        };
        let app = given.map_or_else(find, Ok)?;
        if app.manifest().package != recorded.package {
            let given = app.manifest().package.clone();
            return Err(Error::OtherApp {
                recorded: recorded.package.clone(),
                given,
            });
        }
        Ok(app)
    }

    /// Builds `app` with the specs of `trace`, and with its mapping if it is the recorded app.
    pub fn for_trace(
        cache: &Cache,
        trace: &Trace,
        app: &apk::App,
        mapping: Option<&Path>,
    ) -> Result<Self, Error> {
        Self::probed_for_trace(cache, trace, app, mapping, Probes::default())
    }

    /// As [`Build::for_trace`], with these probes beside any that the trace's pins need.
    pub fn probed_for_trace(
        cache: &Cache,
        trace: &Trace,
        app: &apk::App,
        mapping: Option<&Path>,
        mut probes: Probes,
    ) -> Result<Self, Error> {
        probes.accesses |= trace.pins_accesses();
        let recorded = &trace.header.app;
        let mapping = match (mapping, recorded.mapping) {
            (None, Some(digest)) if Digest(app.hash()?.0) == recorded.digest => {
                if let Some(text) = trace.attachments.get(&digest) {
                    let fill = |folder: &Path| {
                        fs::write(folder.join(MAPPING), text).map_err(Error::cache(folder))
                    };
                    cache.entry(MAPPINGS, &digest.to_string(), fill)?;
                }
                Some(find_mapping(cache, digest)?)
            }
            (given, _) => given.map(Path::to_owned),
        };
        let specs = trace.header.specs.iter().filter(|spec| !spec.built_in);
        let specs = specs.map(|spec| spec::Source {
            name: spec.name.clone(),
            text: spec.text.clone(),
        });
        Self::probed(
            cache,
            app,
            specs.collect(),
            mapping.as_deref(),
            &trace.header.without,
            probes,
        )
    }

    pub(super) fn has_site(&self, site: SiteId) -> bool {
        self.sites.contains(&site)
    }

    /// Gives a crash the names and lines of the app's source.
    pub(super) fn retrace(&self, record: &mut Record) {
        let Record::Crash { chain, .. } = record else {
            return;
        };
        let mapping = self.mapping.as_ref();
        let retraced = Throwable::chain(chain).into_iter().map(|thrown| Throwable {
            class: mapping
                .map_or(&*thrown.class, |mapping| mapping.class(&thrown.class))
                .to_owned(),
            frames: instrument::source_frames(&thrown.frames, mapping),
            message: thrown.message,
        });
        *chain = Value::List(retraced.map(Throwable::into_value).collect());
    }
}

impl Contents {
    fn make(app: &apk::App, options: &Options, folder: &Path) -> Result<(), Error> {
        let name = if app.apks().len() == 1 {
            "base.apk"
        } else {
            "splits"
        };
        let build = instrument::instrument(app, &folder.join(name), options)?;
        let write = || {
            let mut apks = Vec::new();
            for apk in &build.apks {
                let within = apk.strip_prefix(folder).unwrap_or(apk);
                apks.push((within.to_owned(), fs::metadata(apk)?.len()));
            }
            let tables = postcard::to_stdvec(&build.tables).map_err(std::io::Error::other)?;
            fs::write(folder.join(TABLES), tables)?;
            fs::write(
                folder.join(CONTENTS),
                serde_json::to_vec(&Self {
                    apks,
                    report: build.report,
                    tables: Tables::default(),
                })?,
            )
        };
        write().map_err(Error::cache(folder))
    }

    fn read(folder: &Path) -> std::io::Result<Self> {
        let mut contents: Self = serde_json::from_slice(&fs::read(folder.join(CONTENTS))?)?;
        for (apk, size) in &contents.apks {
            if fs::metadata(folder.join(apk))?.len() != *size {
                return Err(std::io::ErrorKind::InvalidData.into());
            }
        }
        let tables = postcard::from_bytes(&fs::read(folder.join(TABLES))?);
        contents.tables = tables.map_err(std::io::Error::other)?;
        Ok(contents)
    }
}

fn header(app: trace::App, report: Report, without: Vec<String>) -> Header {
    let spec = |built_in| {
        move |spec::Source { name, text }| SpecFile {
            name,
            text,
            built_in,
        }
    };
    let built_in = spec::Source::built_in().into_iter().map(spec(true));
    let sites = report.sites.into_iter().map(|site| trace::Site {
        id: SiteId(site.id),
        method: format!("{}.{}", site.class, site.method),
        callee: site.callee,
        channel: site.channel,
        source: site
            .file
            .zip(site.line)
            .map(|(file, line)| format!("{file}:{line}")),
    });
    Header {
        app,
        bundle: Vec::new(),
        specs: built_in
            .chain(report.specs.into_iter().map(spec(false)))
            .collect(),
        sites: sites.collect(),
        without,
        uncovered: report.uncovered.iter().map(ToString::to_string).collect(),
    }
}

fn digest_of(path: &Path) -> Result<Digest, Error> {
    fs::File::open(path)
        .and_then(Digest::of_stream)
        .map_err(Error::cache(path))
}

/// An instrumented app stands in for its original only while the cache has nothing better.
fn original_names(digest: Digest) -> [String; 2] {
    [digest.to_string(), format!("{digest}-instrumented")]
}

fn keep_original(cache: &Cache, app: &apk::App, digest: Digest) -> Result<(), Error> {
    let name = &original_names(digest)[usize::from(app.is_instrumented())];
    let copy = |folder: &Path| {
        app.apks().iter().enumerate().try_for_each(|(index, apk)| {
            let copy = folder.join(format!("{index}.apk"));
            fs::copy(apk.path(), &copy)
                .map(drop)
                .map_err(Error::cache(&copy))
        })
    };
    cache.entry(APPS, name, copy).map(drop)
}

fn find_original(cache: &Cache, recorded: &trace::App) -> Result<apk::App, Error> {
    for folder in original_names(recorded.digest)
        .iter()
        .filter_map(|name| cache.find(APPS, name))
    {
        match apk::App::open(&[&folder]) {
            Ok(app)
                if app
                    .hash()
                    .is_ok_and(|hash| Digest(hash.0) == recorded.digest) =>
            {
                return Ok(app);
            }
            _ => Cache::evict(&folder)?,
        }
    }
    Err(Error::UnknownApp {
        package: recorded.package.clone(),
        digest: recorded.digest,
    })
}

/// The app that a shared trace carries. It is filed by its own bytes, whatever the trace calls it.
fn unbundle(cache: &Cache, trace: &Trace) -> Result<apk::App, Error> {
    let bundle = &trace.header.bundle;
    let fill = |folder: &Path| {
        bundle.iter().enumerate().try_for_each(|(index, digest)| {
            let apk = trace
                .attachments
                .get(digest)
                .ok_or_else(|| Error::NoAttachment("the cache".into()))?;
            fs::write(folder.join(format!("{index}.apk")), apk).map_err(Error::cache(folder))
        })
    };
    let name = format!("{}-bundled", Digest::of_all(bundle.iter().copied()));
    Ok(apk::App::open(&[cache.entry(APPS, &name, fill)?])?)
}

pub(super) fn find_mapping(cache: &Cache, digest: Digest) -> Result<PathBuf, Error> {
    let entry = cache.find(MAPPINGS, &digest.to_string());
    Ok(entry.ok_or(Error::UnknownMapping(digest))?.join(MAPPING))
}

fn keep_mapping(cache: &Cache, path: &Path) -> Result<Digest, Error> {
    let digest = digest_of(path)?;
    let copy = |folder: &Path| {
        fs::copy(path, folder.join(MAPPING))
            .map(drop)
            .map_err(Error::cache(folder))
    };
    cache.entry(MAPPINGS, &digest.to_string(), copy)?;
    Ok(digest)
}
