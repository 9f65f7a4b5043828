//! Derives a copy of a trace that can be given away.
//!
//! The trace with surrogates is only a plan. The copy is what the app does when it follows that
//! plan, so whatever it computes from a secret, such as a checksum, comes from the surrogate.

use std::fs;

use super::{Build, Cache, Error, Run, Verdict, build, run};
use crate::apk;
use crate::device::Device;
use crate::trace::secrets::{self, ANSWERS, Origin, Secrets, TRAFFIC};
use crate::trace::{DeviationKind, Digest, Mode, Outcome, Plan, Record, Trace, Value};

/// A copy that can be given away.
pub struct Shared {
    /// It carries the app, and is to be written unsealed.
    pub trace: Trace,
    /// How many secrets of each origin were replaced.
    pub replaced: Vec<(Origin, usize)>,
    /// The private data that is still in it, in words.
    pub remaining: Vec<String>,
}

/// Why a trace has no safe copy.
#[derive(Debug, thiserror::Error)]
pub enum Unshareable {
    /// The app needs the real secrets, or the trace does not replay.
    #[error("with surrogates for its secrets, the trace does not end the same: {0}")]
    OtherOutcome(String),
    /// A secret is in the copy all the same.
    #[error("a secret is in a pushed file, or the app comes by it in a way that is not recorded")]
    Leak,
    /// A body cannot be searched.
    #[error("a response is compressed with {0}, so its secrets cannot be found")]
    Opaque(String),
}

/// Replaces the secrets of `trace`, and checks on `device` that the copy replays to the same outcome.
pub fn share(
    device: &mut dyn Device,
    build: &Build,
    app: &apk::App,
    trace: &Trace,
) -> Result<Result<Shared, Unshareable>, Error> {
    let mut secrets = Secrets::of(trace);
    let mut built_in = 0;
    for apk in app.apks() {
        let resources = apk.read("resources.arsc").ok();
        for code in apk.dex_files()?.into_iter().chain(resources) {
            built_in += secrets.forget_within(&code);
        }
    }
    let mut copy = trace.clone();
    if !secrets.is_empty() {
        if let Some(coding) = secrets::opaque_codings(trace).pop() {
            return Ok(Err(Unshareable::Opaque(coding)));
        }
        secrets.replace(&mut copy);
        copy = match derive(device, build, &copy)? {
            Ok(derived) => derived,
            Err(why) => return Ok(Err(Unshareable::OtherOutcome(why))),
        };
        if secrets.occur_in(&copy) {
            return Ok(Err(Unshareable::Leak));
        }
    }
    let mode = super::mode_for(&copy, build, device.profile());
    let replayed = follow(device, build, &copy, mode)?;
    let verdict = Verdict::of(&copy, &replayed, mode);
    if verdict.divergence().is_some() || !ends_alike(trace, &replayed) {
        return Ok(Err(Unshareable::OtherOutcome(format!(
            "its replay is {verdict}"
        ))));
    }
    let mut shared = Shared::as_it_is(copy);
    shared.replaced = secrets.counts().into_iter().collect();
    if built_in > 0 {
        shared
            .remaining
            .push(format!("credentials that are part of the APK: {built_in}"));
    }
    Ok(Ok(shared))
}

/// The recorded schedule is tried first, since the outcome may hang on a race.
fn derive(
    device: &mut dyn Device,
    build: &Build,
    plan: &Trace,
) -> Result<Result<Trace, String>, Error> {
    let mut modes = vec![super::mode_for(plan, build, device.profile()), Mode::Guided];
    modes.dedup();
    let mut why = String::new();
    for mode in modes {
        let derived = follow(device, build, plan, mode)?;
        let deviations = derived.lives.iter().flat_map(|life| life.deviations());
        let mut fatal = deviations
            .filter(|it| mode == Mode::Strict || it.kind == DeviationKind::UnknownRequest);
        why = match fatal.next() {
            Some(deviation) => format!("{}: {}", deviation.kind, deviation.detail),
            None if ends_alike(plan, &derived) => {
                drop(fatal);
                return Ok(Ok(derived));
            }
            None => derived
                .lives
                .last()
                .map(|life| format!("the app {}", life.outcome()))
                .unwrap_or_default(),
        };
    }
    Ok(Err(why))
}

fn follow(
    device: &mut dyn Device,
    build: &Build,
    trace: &Trace,
    mode: Mode,
) -> Result<Trace, Error> {
    let plan = Some(Plan {
        trace,
        mode,
        realtime: false,
    });
    Ok(run(
        device,
        build,
        Run {
            plan,
            ..Run::default()
        },
    )?
    .trace)
}

/// A crash's message is left out, because it may quote a secret.
fn ends_alike(recorded: &Trace, derived: &Trace) -> bool {
    let mut lives = recorded.lives.iter().zip(&derived.lives);
    recorded.lives.len() == derived.lives.len()
        && lives.all(|(ours, theirs)| match (ours.outcome(), theirs.outcome()) {
            (Outcome::Crashed(a), Outcome::Crashed(b)) => {
                a.signature == b.signature && a.location() == b.location()
            }
            (ours, theirs) => ours.is_cut() || ours == theirs,
        })
}

impl Shared {
    /// A copy in which nothing is replaced.
    pub fn as_it_is(trace: Trace) -> Self {
        Self {
            remaining: private_data(&trace),
            replaced: Vec::new(),
            trace,
        }
    }

    /// Adds the app and its R8 mapping, so that the copy replays with an empty cache.
    pub fn bundle(&mut self, cache: &Cache, app: &apk::App) -> Result<(), Error> {
        let mut attach = |path: &std::path::Path| {
            let content = fs::read(path).map_err(Error::cache(path))?;
            let digest = Digest::of(&content);
            self.trace.attachments.insert(digest, content);
            Ok::<_, Error>(digest)
        };
        let apks = app
            .apks()
            .iter()
            .map(|apk| attach(apk.path()))
            .collect::<Result<_, _>>()?;
        if let Some(digest) = self.trace.header.app.mapping {
            attach(&build::find_mapping(cache, digest)?)?;
            self.remaining
                .push("the R8 mapping, with the names in the app's source".into());
        }
        self.trace.header.bundle = apks;
        Ok(())
    }
}

/// What a stranger learns from the trace besides its secrets, by kind and amount.
fn private_data(trace: &Trace) -> Vec<String> {
    let mut amounts = std::collections::BTreeMap::<String, usize>::new();
    let mut add = |what: &str, amount| *amounts.entry(what.into()).or_default() += amount;
    let sites = trace.header.sites.iter();
    let channels: rustc_hash::FxHashMap<_, _> =
        sites.map(|it| (it.id, it.channel.as_str())).collect();
    let impersonal = [
        "Clock",
        "Random",
        "Thread",
        "Executor",
        "Looper",
        "Frame",
        "Synchronisation",
    ];
    let personal = |site| channels.get(site).filter(|it| !impersonal.contains(it));
    for life in &trace.lives {
        let mut listeners = rustc_hash::FxHashMap::default();
        for record in &life.records {
            match record {
                Record::File { chunk, .. } => add("bytes of the app's saved data", chunk.len()),
                Record::Checkpoint(_) => {
                    add("listings of the screen's text and the preferences", 1)
                }
                Record::Name(name) => {
                    listeners.extend(personal(&name.site).map(|it| (name.id, it)))
                }
                Record::Start(start) if start.payload.field("password").text().is_some() => {
                    add(
                        "keystrokes that show a password's length and kinds of character",
                        1,
                    );
                }
                Record::Start(start) if start.payload.type_name() == Some("text") => {
                    add("edits of typed text", 1)
                }
                Record::Start(start) => listeners
                    .get(&start.name)
                    .into_iter()
                    .for_each(|it| add(&format!("{it} values"), 1)),
                Record::Value {
                    site: TRAFFIC,
                    value,
                    ..
                } => {
                    if let Value::Bytes(bytes) = value.field("value") {
                        add("bytes of requests and responses", bytes.len());
                    }
                }
                Record::Value {
                    site: ANSWERS,
                    value,
                    ..
                } => {
                    match value
                        .field("question")
                        .text()
                        .and_then(|it| it.split(' ').next())
                    {
                        Some("read") => add("files from shared storage or other apps", 1),
                        Some("query") => add("queries of other apps' data", 1),
                        Some("keystore:") => add("Keystore results, such as ciphertext", 1),
                        _ => {}
                    }
                }
                Record::Value { site, .. } => personal(site)
                    .into_iter()
                    .for_each(|it| add(&format!("{it} values"), 1)),
                _ => {}
            }
        }
    }
    add(
        "pushed files",
        trace
            .attachments
            .len()
            .saturating_sub(trace.header.bundle.len()),
    );
    let present = amounts.into_iter().filter(|(_, amount)| *amount > 0);
    present
        .map(|(what, amount)| format!("{what}: {amount}"))
        .collect()
}
