//! Trace mode: explores a recording, whose typed text, extras, readings, clocks and random numbers
//! are the inputs.
//!
//! A solution is the trace of the run that it came from, with some values replaced. That is only a
//! plan: the app follows it as far as it can, comes to rest, and leaves a whole new trace.

mod places;
mod sources;
mod typing;

use std::time::{Duration, Instant};

use self::places::Places;
use self::sources::Recorded;
use super::findings::is_same_bug;
use super::follow::follow;
use super::path::{Gap, Path};
use super::program::{self, Program};
use super::search::Search;
use super::solve::Solver;
use super::variable::{Assignment, Symbols, Variable};
use super::{Error, Failure, Findings, Keep, Options};
use crate::apk::App;
use crate::device::Device;
use crate::instrument::probes::paths::{self, Reach};
use crate::instrument::{self, Probes};
use crate::session::{self, Build, Driver, Finished, Halt, Live, Run};
use crate::trace::{self, Crash, Ending, Mode, Plan, Record, Trace};

/// How long a run waits for the work that new values have started.
const SETTLE: Duration = Duration::from_secs(3);

/// An app, built for exploring its traces.
pub struct Explorer {
    code: Vec<Vec<u8>>,
    probed: Build,
    light: Build,
}

/// A run, as the source of further ones.
struct Parent {
    trace: Trace,
    observed: Assignment,
    /// How its inputs differ from the recording's.
    changes: Vec<(Variable, String, String)>,
}

struct Settle;

impl Driver for Settle {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        app.settle(SETTLE).map(drop)
    }
}

impl Explorer {
    /// `build` makes a build of `app` with the probes that it is given. It fails without z3.
    pub fn new(
        app: &App,
        build: impl Fn(Probes) -> Result<Build, session::Error>,
    ) -> Result<Self, Error> {
        super::check_solver()?;
        let probes = Probes {
            paths: Some(Reach::App),
            ..Probes::default()
        };
        Ok(Self {
            code: instrument::original_code(app)?,
            probed: build(probes)?,
            light: build(Probes::default())?,
        })
    }

    /// Explores `recorded` on `device`. A crash that it already has is no finding.
    pub fn explore(
        &self,
        device: &mut dyn Device,
        recorded: &Trace,
        options: &Options,
        keep: Keep,
    ) -> Result<Findings, Error> {
        let files = program::parse(&self.code)?;
        let program = Program::new(&files);
        let (mut symbols, mut places) = (Symbols::default(), Places::default());
        let mut search = Search::new(Solver::start(options)?, options);
        let (mut findings, started) = (Findings::default(), Instant::now());
        let (mut plan, mut changes, mut negation) = (recorded.clone(), Vec::new(), None);
        loop {
            let Finished { trace, probed, .. } = self.run(device, &plan)?;
            findings.runs += 1;
            let mut path = Path::default();
            for (life, outputs) in probed.iter().enumerate().take(trace.lives.len()) {
                let mut log = Vec::new();
                trace::log::payloads(outputs.get(paths::OUTPUT).map_or(&[], |it| it), |it| {
                    log.extend_from_slice(it)
                });
                let mut sources = Recorded::new(&mut places, &trace, life, options.length);
                path.append(follow(&program, &mut symbols, &mut sources, &log, false));
            }
            if let Some(ending @ (Ending::Hung | Ending::Limit(_) | Ending::Cut)) =
                trace.lives.last().map(|it| &it.ending)
            {
                if findings.runs == 1 && *ending != Ending::Cut {
                    return Err(Error::Unplayable(ending.to_string()));
                }
                path.gaps.insert(Gap::Stopped(ending.to_string()));
            }
            let is_new = |crash: &_| {
                !findings.knows(crash) && recorded.crash().is_none_or(|it| !is_same_bug(&it, crash))
            };
            if let Some(crash) = trace.crash().filter(is_new) {
                match self.confirm(device, &trace)? {
                    Some((crash, _)) if findings.knows(&crash) => {}
                    Some((crash, trace)) => findings.failures.push(Failure {
                        run: findings.runs,
                        inputs: named(&changes),
                        crash,
                        trace,
                    }),
                    None => drop(path.gaps.insert(Gap::Unconfirmed(crash.to_string()))),
                }
            }
            keep(findings.runs, trace.clone());
            let parent = Parent {
                trace,
                observed: path.observed.clone(),
                changes,
            };
            let covered = search.covered.len();
            search.add(path, Assignment::default(), parent, negation.as_ref());
            if negation.is_some() && search.covered.len() > covered {
                findings.fruitful.push(findings.runs);
            }
            if !findings.failures.is_empty() && !options.keeps_going {
                search
                    .gaps
                    .extend(search.has_more().then_some(Gap::StoppedAtFailure));
                break;
            }
            let Some((next, solution)) = search.next(&mut symbols, || options.is_late())? else {
                break;
            };
            if let Some(spent) = options.spent(findings.runs) {
                search.gaps.insert(spent);
                break;
            }
            let parent: &Parent = next.base();
            (plan, changes) = (parent.trace.clone(), parent.changes.clone());
            let made = places.apply(&symbols, &parent.observed, &solution.values, &mut plan);
            changes.retain(|old| made.iter().all(|new| new.0 != old.0));
            changes.extend(made);
            negation = Some(next);
        }
        findings.duration = started.elapsed();
        findings.conclude(&program, search);
        Ok(findings)
    }

    fn run(&self, device: &mut dyn Device, trace: &Trace) -> Result<Finished, Error> {
        // With other values the crash may not come, and the run must not wait for it.
        let mut trace = trace.clone();
        for life in &mut trace.lives {
            life.records
                .retain(|it| !matches!(it, Record::Crash { .. }));
        }
        let plan = Some(Plan {
            trace: &trace,
            mode: Mode::Guided,
            realtime: false,
        });
        let drivers: &mut [Box<dyn Driver>] = &mut [Box::new(Settle)];
        Ok(session::run(
            device,
            &self.probed,
            Run {
                plan,
                drivers,
                ..Run::default()
            },
        )?)
    }

    /// A trace of the same crash on the build without probes: the strictest replay that has it.
    fn confirm(
        &self,
        device: &mut dyn Device,
        trace: &Trace,
    ) -> Result<Option<(Crash, Trace)>, Error> {
        for mode in [Mode::Strict, Mode::Guided] {
            let plan = Some(Plan {
                trace,
                mode,
                realtime: false,
            });
            let again = session::run(
                device,
                &self.light,
                Run {
                    plan,
                    ..Run::default()
                },
            )?
            .trace;
            if let Some(crash) = again.crash().filter(|it| {
                trace
                    .crash()
                    .is_some_and(|first| first.signature == it.signature)
            }) {
                return Ok(Some((crash, again)));
            }
        }
        Ok(None)
    }
}

/// Numbers the inputs that would otherwise have one name, such as two fixes' latitudes.
fn named(changes: &[(Variable, String, String)]) -> Vec<(String, String)> {
    let named = changes.iter().enumerate().map(|(at, (_, name, value))| {
        match changes[..at].iter().filter(|it| it.1 == *name).count() {
            0 => (name.clone(), value.clone()),
            earlier => (format!("{name} ({})", earlier + 1), value.clone()),
        }
    });
    named.collect()
}
