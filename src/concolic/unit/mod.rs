//! Unit mode: explores one method, whose receiver and parameters are the inputs.
//!
//! All runs share one process, which is what makes them cheap. Static state is shared with it, so a
//! failure counts only once it has also happened in a new process, on a build without probes.

mod graph;
mod harness;
mod inputs;
mod junit;
mod kinds;
mod random;
mod target;

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use self::graph::Graph;
pub use self::harness::Harness;
use self::inputs::InputMap;
pub use self::junit::{CLASS as JUNIT_CLASS, junit};
use super::findings::is_same_bug;
use super::follow::follow;
use super::path::{Gap, Path};
use super::program::{self, Program};
use super::search::{Negation, Search};
use super::solve::{Solution, Solver};
use super::variable::Symbols;
use super::{Audit, Error, Failure, Findings, Keep, Options, Unfinished};
use crate::device::{self, Device};
use crate::instrument::probes::paths::Reach;
use crate::instrument::{self, Probes};
use crate::session::{self, Build, Cache, Halt, Live};
use crate::trace::{self, Crash, Outcome, Throwable, Trace};

/// How long a recording waits for the app before and after the call.
const SETTLE: Duration = Duration::from_secs(15);

/// What to explore, and how.
#[derive(Clone, Debug)]
pub struct Unit {
    /// The method, as `pkg.Class.name`, with its parameters if it is overloaded.
    pub method: String,
    /// The classes of exception that are no failure, by full or simple name.
    pub allowed: Vec<String>,
    /// The most probes that one run may pass.
    pub steps: u32,
    /// If present, inputs are drawn at random from this seed rather than solved for.
    pub seed: Option<u64>,
    /// Whether to check every symbolic value against z3 as well as against the runtime.
    pub audits: bool,
}

impl Unit {
    /// The default for [`Unit::steps`].
    pub const STEPS: u32 = 100_000;

    /// The method's full name. It fails unless `harness` has it, before any device has to start.
    pub fn check(&self, harness: &Harness) -> Result<String, Error> {
        let code = instrument::original_code(&harness.app)?;
        target::find(&Program::new(&program::parse(&code)?), &self.method)
            .map(|it| it.signature.to_string())
    }

    /// Explores the method on `device`.
    pub fn explore(
        &self,
        device: &mut dyn Device,
        cache: &Cache,
        harness: &Harness,
        options: &Options,
        keep: Keep,
    ) -> Result<Findings, Error> {
        let code = instrument::original_code(&harness.app)?;
        let files = program::parse(&code)?;
        let program = Program::new(&files);
        let mut inputs = InputMap::new(
            &program,
            target::find(&program, &self.method)?,
            options.length,
        )?;
        inputs.random = self.seed.map(fastrand::Rng::with_seed);
        let probes = Probes {
            paths: Some(Reach::Everything),
            ..Probes::default()
        };
        let probed = Build::probed(cache, &harness.app, Vec::new(), None, &[], probes)?;
        let mut exploration = Exploration {
            unit: self,
            options,
            program: &program,
            inputs,
            symbols: Symbols::default(),
            search: Search::new(Solver::start(options)?, options),
            findings: Findings {
                audit: self.audits.then(Audit::default),
                ..Findings::default()
            },
            blank: Trace::blank(&probed.header, as_recorded(device.profile())),
            suspects: Vec::new(),
            negation: None,
            is_over: false,
            keep,
        };
        let mut confirmed = 0;
        while !exploration.is_over {
            let mut result = Ok(());
            let trace = session::drive(device, &probed, |app| {
                app.launch()?;
                app.settle(SETTLE)?;
                let started = Instant::now();
                result = exploration.run_in(app);
                exploration.findings.duration += started.elapsed();
                Ok(())
            })?;
            match result {
                Err(Stop::Error(error)) => return Err(error),
                Err(Stop::Died(graph)) => exploration.note_death(&graph, &trace),
                Ok(()) if exploration.findings.runs == 0 => {
                    return Err(exploration.uncallable("its process does not start"));
                }
                Ok(()) => {}
            }
            while let Some(suspect) = exploration.suspects.get(confirmed).cloned() {
                confirmed += 1;
                exploration.confirm(
                    device,
                    &Build::new(cache, &harness.app, Vec::new(), None)?,
                    suspect,
                )?;
            }
            if !exploration.findings.failures.is_empty()
                && !options.keeps_going
                && !exploration.is_over
            {
                exploration.search.gaps.extend(
                    exploration
                        .search
                        .has_more()
                        .then_some(Gap::StoppedAtFailure),
                );
                break;
            }
        }
        let Exploration {
            mut findings,
            mut search,
            ..
        } = exploration;
        search.gaps.extend(self.seed.map(|_| Gap::Random));
        findings.conclude(&program, search);
        Ok(findings)
    }
}

/// How the runtime says that a call ended.
#[derive(Deserialize)]
#[serde(tag = "ending", content = "detail", rename_all = "snake_case")]
enum Ending {
    Returned,
    Discarded,
    /// With its stack trace.
    Threw(String),
    Steps,
    Recursion,
    Memory,
    /// The call could not be made, for this reason.
    Unfit(String),
}

#[derive(Deserialize)]
struct Reply {
    #[serde(flatten)]
    ending: Ending,
    /// The probes' events, in Base64.
    path: String,
}

/// Why a process can make no more runs.
enum Stop {
    Died(Box<Graph>),
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// A failure in the shared process.
#[derive(Clone)]
struct Suspect {
    run: u32,
    call: String,
    inputs: Vec<(String, String)>,
    crash: Crash,
}

struct Exploration<'a, 'k> {
    unit: &'a Unit,
    options: &'a Options,
    program: &'a Program<'a>,
    inputs: InputMap<'a>,
    symbols: Symbols,
    search: Search<()>,
    findings: Findings,
    /// A trace that lacks only its call.
    blank: Trace,
    suspects: Vec<Suspect>,
    /// What the current run's inputs were solved for.
    negation: Option<Negation<()>>,
    is_over: bool,
    keep: Keep<'k>,
}

impl Exploration<'_, '_> {
    /// Runs until nothing is left, or a failure has to be confirmed before anything else.
    fn run_in(&mut self, app: &mut Live) -> Result<(), Stop> {
        let suspects = self.suspects.len();
        while self.options.keeps_going || self.suspects.len() == suspects {
            if !self.choose()? {
                self.is_over = true;
                break;
            }
            let graph = self.inputs.build(&mut self.symbols, &self.unit.allowed);
            self.findings.runs += 1;
            let call = encode(&graph);
            (self.keep)(
                self.findings.runs,
                self.blank
                    .with_call(&self.inputs.method.signature.to_string(), &call),
            );
            let reply = match app.probe_call(&call, self.unit.steps) {
                Ok(Some(reply)) => {
                    serde_json::from_value(reply).map_err(|it| self.uncallable(&it.to_string()))?
                }
                Err(Halt::Error(error)) => return Err(Stop::Error(error.into())),
                Ok(None) | Err(_) => return Err(Stop::Died(graph.into())),
            };
            self.learn(&graph, reply)?;
        }
        Ok(())
    }

    /// Sets the inputs of the next run, if there is to be one.
    fn choose(&mut self) -> Result<bool, Error> {
        let options = self.options;
        if self.findings.runs == 0 {
            return Ok(true);
        }
        if self.unit.seed.is_some() {
            self.inputs.solution = Solution::default();
            return Ok(options.spent(self.findings.runs).is_none() && !options.is_late());
        }
        let Some((negation, solution)) =
            self.search.next(&mut self.symbols, || options.is_late())?
        else {
            return Ok(false);
        };
        (self.negation, self.inputs.solution) = (Some(negation), solution);
        let spent = options.spent(self.findings.runs);
        self.search.gaps.extend(spent.clone());
        Ok(spent.is_none())
    }

    fn learn(&mut self, graph: &Graph, Reply { ending, path }: Reply) -> Result<(), Error> {
        let log = BASE64_STANDARD.decode(path).unwrap_or_default();
        let mut path = follow(
            self.program,
            &mut self.symbols,
            &mut self.inputs,
            &log,
            self.unit.audits,
        );
        match ending {
            Ending::Unfit(why) if self.findings.runs == 1 => return Err(self.uncallable(&why)),
            Ending::Unfit(why) => self.note_limit(
                graph,
                Gap::Stopped(format!("could not be given its inputs ({why})")),
            ),
            _ if !self.inputs.has_entered => {
                return Err(self.uncallable("it has over 250 registers, or makes a dynamic call"));
            }
            Ending::Returned => {}
            Ending::Discarded => self.findings.discarded += 1,
            Ending::Steps => self.note_limit(graph, Gap::Steps(self.unit.steps)),
            Ending::Recursion => self.note_limit(graph, Gap::Recursion),
            Ending::Memory => self.note_limit(graph, Gap::Stopped("ran out of memory".into())),
            Ending::Threw(stack) => {
                let mut chain = Throwable::parse(&stack);
                chain
                    .iter_mut()
                    .for_each(|it| it.frames = instrument::source_frames(&it.frames, None));
                self.suspect(graph, Crash::new("main", &chain));
            }
        }
        self.audit(graph, &path)?;
        if self.unit.seed.is_some() {
            path.branches.clear();
        }
        let values = std::mem::take(&mut self.inputs.solution.values);
        self.search.add(path, values, (), self.negation.as_ref());
        Ok(())
    }

    fn audit(&mut self, graph: &Graph, path: &Path) -> Result<(), Error> {
        let Some(audit) = &mut self.findings.audit else {
            return Ok(());
        };
        let (solver, mut wrong) = (&mut self.search.solver, path.disagreements.clone());
        let numbers: Vec<_> = path.witnessed.iter().map(|it| it.1).collect();
        if solver.confirms(&mut self.symbols, &numbers, &path.observed)? == Some(true) {
            audit.agreed += numbers.len() as u64;
        } else {
            for &(site, number) in &path.witnessed {
                match solver.confirms(&mut self.symbols, &[number], &path.observed)? {
                    Some(true) => audit.agreed += 1,
                    Some(false) => wrong.push(site),
                    None => audit.unchecked += 1,
                }
            }
        }
        for site in wrong {
            let routine = self.program.routine(site.method);
            let place = routine.map(|it| {
                format!(
                    "{}, line {}",
                    it.signature.short(),
                    it.line(site).unwrap_or(0)
                )
            });
            let inputs = graph.describe(&self.inputs.names());
            audit
                .disagreements
                .push(format!("{}: {inputs:?}", place.unwrap_or_default()));
        }
        Ok(())
    }

    fn suspect(&mut self, graph: &Graph, crash: Crash) {
        if !self
            .suspects
            .iter()
            .any(|it| is_same_bug(&it.crash, &crash))
        {
            let inputs = graph.describe(&self.inputs.names());
            self.suspects.push(Suspect {
                run: self.findings.runs,
                call: encode(graph),
                inputs,
                crash,
            });
        }
    }

    fn note_limit(&mut self, graph: &Graph, gap: Gap) {
        let limit = gap.to_string();
        if self.search.gaps.insert(gap) {
            let inputs = graph.describe(&self.inputs.names());
            self.findings.unfinished.push(Unfinished {
                run: self.findings.runs,
                inputs,
                limit,
            });
        }
    }

    /// The process ended during the last run, and took that run's path with it.
    fn note_death(&mut self, graph: &Graph, trace: &Trace) {
        let outcome = trace.lives.last().map(trace::Life::outcome);
        let how = match outcome.unwrap_or(Outcome::Ended(trace::Ending::Died)) {
            Outcome::Crashed(crash) => {
                self.suspect(graph, crash);
                "crashed on another thread".into()
            }
            ended => ended.to_string(),
        };
        self.note_limit(graph, Gap::Stopped(how));
    }

    fn confirm(
        &mut self,
        device: &mut dyn Device,
        build: &Build,
        suspect: Suspect,
    ) -> Result<(), Error> {
        let method = self.inputs.method.signature.to_string();
        let trace = session::drive(device, build, |app| {
            app.launch()?;
            app.settle(SETTLE)?;
            app.record_call(&method, &suspect.call)?;
            app.settle(SETTLE).map(drop)
        })?;
        match trace
            .crash()
            .filter(|it| it.exception == suspect.crash.exception)
        {
            Some(crash) if self.findings.knows(&crash) => {}
            Some(crash) => self.findings.failures.push(Failure {
                run: suspect.run,
                inputs: suspect.inputs,
                crash,
                trace,
            }),
            None => drop(
                self.search
                    .gaps
                    .insert(Gap::Unconfirmed(suspect.crash.to_string())),
            ),
        }
        Ok(())
    }

    fn uncallable(&self, why: &str) -> Error {
        Error::Uncallable {
            method: self.inputs.method.signature.to_string(),
            why: why.to_owned(),
        }
    }
}

fn as_recorded(device: &device::Profile) -> trace::Profile {
    let [api, width, height, dpi] =
        [device.api, device.width, device.height, device.dpi].map(|it| it as i32);
    let (locale, zone) = (device.locale.clone(), device.zone.clone());
    trace::Profile {
        fingerprint: String::new(),
        api,
        width,
        height,
        dpi,
        locale,
        zone,
    }
}

fn encode(graph: &Graph) -> String {
    serde_json::to_string(graph).unwrap_or_default()
}
