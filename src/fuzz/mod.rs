//! The fuzzer: explores an app, goes back to promising states when it stalls, and hands back
//! crashes as small traces that replay.
//!
//! A saved state is a prefix of a trace, and going back is a restart and a hasty replay of it. So
//! every run is a whole trace, whatever it began from, and a crash needs nothing else to repeat.

mod aimed;
mod baseline;
mod blind;
mod campaign;
mod constants;
mod coverage;
mod derive;
mod error;
mod findings;
mod fitness;
mod flips;
mod folder;
mod graph;
mod hands;
mod lcov;
mod memory;
mod outcome;
mod responses;
mod solving;
mod stack;
mod stall;
mod start;
mod state;
mod step;
mod system;
mod target;
mod text;
mod triage;
mod walk;
mod worker;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use fastrand::Rng;

pub use baseline::{SIGNATURE_LABEL, parse_baseline};
pub use coverage::Covered;
pub use derive::{Deriver, When};
pub use error::Error;
pub use flips::Flips;
pub use folder::write_whole;
pub use outcome::{Found, Limit, Point, Report, Standing, StateSummary, Stop, Totals, Transition};
pub use responses::{Responses, has_invented_response};
pub use stack::parse_stack;
pub use target::Approach;

use self::campaign::Campaign;
use self::constants::Constants;
use self::coverage::{Coverage, Ownership};
use self::derive::Derivers;
use self::findings::Findings;
use self::folder::Folder;
use self::system::System;
use self::target::Target;
use self::worker::Worker;
use crate::device::Device;
use crate::instrument::{Mapping, Probes};
use crate::session::{self, Build};
use crate::trace::{Action, Crash, Trace};
use crate::{apk, drive};

const TICK: Duration = Duration::from_millis(50);
const SHOW_EVERY: Duration = Duration::from_millis(250);
/// How much of what has been learnt a kill can lose. Prefixes and crashes are written at once.
const KEEP_EVERY: Duration = Duration::from_secs(10);

/// How inputs are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Aimed at widgets. A stalled run is followed by one from the most promising saved state.
    #[default]
    TimeTravel,
    /// The same inputs, but a stalled run is followed by one from the start.
    Restart,
    /// Blind, as Android's Monkey is, with system events.
    Random,
}

/// The app to be fuzzed.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// As the user gave it.
    pub app: &'a apk::App,
    /// R8's names for it.
    pub mapping: Option<&'a Mapping>,
    /// Its build with block probes, which is explored.
    pub probed: &'a Build,
    /// Builds it with other probes. Crashes are confirmed without any that they do not need.
    pub build: &'a (dyn Fn(Probes) -> Result<Build, session::Error> + Sync),
}

/// What a campaign is doing.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// It explores, and these are its figures so far.
    Exploring(&'a Totals),
    /// It has begun to minimise and confirm this crash.
    Minimizing(&'a Crash),
}

/// How to run a campaign.
pub struct Options<'a> {
    /// Where its files go. What an earlier campaign left there is taken up.
    pub folder: &'a Path,
    /// How inputs are chosen.
    pub strategy: Strategy,
    /// How long to explore, from the app's first screen.
    pub time: Duration,
    /// The most new inputs to make.
    pub inputs: u64,
    /// How many signatures that the folder lacks end the campaign.
    pub crashes: usize,
    /// Decides the choices, as far as the app's own timing leaves them the same.
    pub seed: u64,
    /// A trace whose end is the start, such as a login.
    pub start: Option<&'a Trace>,
    /// What the app is served, beside the responses in `start`.
    pub responses: Responses,
    /// A crash to steer toward, and to stop at.
    pub target: Option<Crash>,
    /// The packages of the app's own code; empty to go by its manifest.
    pub app_code: &'a [String],
    /// How long each crash is minimised for.
    pub minimize_time: Duration,
    /// How many strict replays confirm a crash.
    pub replays: u32,
    /// Whether the devices let the app use the network.
    pub is_online: bool,
    /// Whether to write traces unsealed even if they saw a person's credentials.
    pub keeps_secrets: bool,
    /// Ends the campaign in good order when set.
    pub stop: &'a AtomicBool,
    /// Told what the campaign is doing, several times a second.
    pub progress: &'a (dyn Fn(Event) + Sync),
}

/// What every worker of a campaign has.
struct Shared {
    campaign: Mutex<Campaign>,
    folder: Folder,
    system: System,
    constants: Constants,
    /// Grants the app its runtime permissions, since no driver can answer the system's dialog.
    grants: Vec<Action>,
    is_online: bool,
}

/// Runs a campaign on all of `devices` at once, which must be of one kind. The first of them also
/// serves the `derivers`.
pub fn fuzz<'a>(
    devices: &mut [&mut dyn Device],
    subject: Subject,
    options: &Options,
    derivers: Vec<(When, Box<dyn Deriver + 'a>)>,
) -> Result<Report, Error> {
    let kind = devices.first().map(|device| device.profile().clone());
    let shared = Arc::new(Shared::open(subject, options, &format!("{kind:?}"))?);
    let start = match (options.start, devices.first_mut()) {
        (Some(trace), Some(device)) => start::establish(&mut **device, subject.probed, trace)?,
        _ => Trace::new(subject.probed.header.clone()),
    };
    // A resumed campaign must not make the choices of the one before.
    let mut random = Rng::with_seed(options.seed ^ shared.campaign().earlier.inputs);
    let mut derivers = Some(derivers);
    let explored = thread::scope(|scope| {
        let workers = devices.iter_mut().map(|device| {
            let mut worker = Worker {
                device: &mut **device,
                build: subject.probed,
                shared: Arc::clone(&shared),
                random: random.fork(),
                start: &start,
                derivers: Derivers::default(),
            };
            for (when, deriver) in derivers.take().unwrap_or_default() {
                worker.derivers.all.push((when, deriver));
            }
            scope.spawn(move || {
                let explored = worker.explore();
                explored.inspect_err(|_| worker.shared.campaign().end(Stop::Failed))
            })
        });
        let workers: Vec<_> = workers.collect();
        let watched = shared.watch(&workers, options);
        join(workers).and(watched)
    });
    let kept = shared.campaign().keep(&shared.folder);

    let is_device_lost = matches!(explored, Err(Error::Session(_)));
    let queue = Mutex::new(shared.campaign().findings.untried());
    let triaged = thread::scope(|scope| {
        let work = (&*shared, &queue);
        let usable = devices.iter_mut().filter(|_| !is_device_lost);
        let workers = usable.map(|device| {
            scope.spawn(move || triage::triage(&mut **device, subject, work, options))
        });
        join(workers.collect())
    });
    Ok(shared.report(subject, explored.and(kept).and(triaged).err()))
}

/// Waits for all of them, and gives the first error.
fn join(workers: Vec<ScopedJoinHandle<Result<(), Error>>>) -> Result<(), Error> {
    let resume = |panic| std::panic::resume_unwind(panic);
    let results: Vec<_> = workers
        .into_iter()
        .map(|it| it.join().unwrap_or_else(resume))
        .collect();
    results.into_iter().collect()
}

/// The position of one of `weights`, each as likely as it is large.
fn pick(random: &mut Rng, weights: impl Iterator<Item = f64>) -> Option<usize> {
    let weights: Vec<_> = weights.collect();
    let mut left = random.f64() * weights.iter().sum::<f64>();
    weights.iter().position(|weight| {
        left -= weight;
        left <= 0.0
    })
}

impl Shared {
    fn open(subject: Subject, options: &Options, device: &str) -> Result<Self, Error> {
        let Subject { app, probed, .. } = subject;
        let (package, table) = (&probed.app.package, &probed.tables.blocks);
        let ownership = Ownership::new(app.manifest(), options.app_code);
        let coverage = Coverage::new(table, &ownership);
        if coverage.own.methods == 0 {
            return Err(Error::NoOwnCode);
        }
        let constants = Constants::of(app, &ownership, subject.mapping)?;
        let target = options.target.clone().map(|crash| {
            Target::new(crash, package, (table, &ownership), &constants).ok_or(Error::ForeignTarget)
        });
        let target = target.transpose()?;
        let folder = Folder::open(options.folder, package, options.keeps_secrets)?;
        folder.expect_secrets(
            options.start.is_some() || options.is_online || !options.responses.is_empty(),
        );
        let mut warnings = Vec::new();
        let mut campaign = Campaign {
            strategy: options.strategy,
            findings: Findings::recall(&folder, &probed.header.app, &mut warnings)?,
            build: format!(
                "{} {} {device}",
                probed.header.app.digest,
                table.lines.len()
            ),
            time: options.time,
            most_inputs: options.inputs,
            responses: options.responses.clone(),
            coverage,
            target,
            warnings,
            ..Campaign::default()
        };
        (options.start.iter()).for_each(|trace| campaign.responses.add_trace(trace));
        campaign.recall(&folder)?;
        campaign.most_signatures = campaign.findings.count().saturating_add(options.crashes);
        let permissions = probed
            .permissions
            .iter()
            .filter(|it| drive::is_revocable(it));
        let grant = |name: &String| Action::Permission {
            name: name.clone(),
            granted: true,
        };
        Ok(Self {
            campaign: Mutex::new(campaign),
            system: System::of(app, probed)?,
            grants: permissions.map(grant).collect(),
            is_online: options.is_online,
            folder,
            constants,
        })
    }

    fn campaign(&self) -> MutexGuard<'_, Campaign> {
        self.campaign.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Shows progress, passes on a request to stop and keeps the memory, until the workers end.
    fn watch<T>(&self, workers: &[ScopedJoinHandle<T>], options: &Options) -> Result<(), Error> {
        let (mut shown, mut kept) = (Instant::now(), Instant::now());
        while !workers.iter().all(ScopedJoinHandle::is_finished) {
            thread::sleep(TICK);
            let mut campaign = self.campaign();
            if options.stop.load(Ordering::Relaxed) {
                campaign.end(Stop::Interrupted);
            }
            if kept.elapsed() >= KEEP_EVERY {
                kept = Instant::now();
                campaign
                    .keep(&self.folder)
                    .inspect_err(|_| campaign.end(Stop::Failed))?;
            }
            if shown.elapsed() >= SHOW_EVERY && !campaign.is_over() {
                shown = Instant::now();
                let totals = campaign.totals();
                drop(campaign);
                (options.progress)(Event::Exploring(&totals));
            }
        }
        Ok(())
    }

    fn report(&self, subject: Subject, failure: Option<Error>) -> Report {
        let campaign = self.campaign();
        let (states, transitions) = campaign.outline(&self.folder);
        let approach = |it: &Target| it.approach(&campaign.coverage, campaign.hit.as_ref());
        Report {
            totals: campaign.totals(),
            stop: campaign.stop.unwrap_or(Stop::Failed),
            crashes: campaign.findings.crashes(),
            limits: campaign.findings.limits(),
            curve: campaign.curve.clone(),
            lcov: lcov::lcov(&subject.probed.tables.blocks, &campaign.coverage),
            target: campaign.target.as_ref().map(approach),
            warnings: campaign.warnings.clone(),
            failure,
            states,
            transitions,
        }
    }
}
