//! Takes traces from replay to verdicts, and remembers what it has tried across them.

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::candidates::{Analysis, Candidate, Pair};
use super::claims::Claim;
use super::flip::{self, Obstacle};
use super::history::{History, What};
use super::judge::{self, Reached};
use super::order::Inputs;
use super::race::{Hazard, Race, RaceKind, Verdict};
use super::reach::HORIZON;
use super::trial::{Conclusion, Runner, Trials, sightings};
use super::{describe, explore, pins};
use crate::session::{self, Build, Finished};
use crate::trace::{Mode, Plan, Trace};

/// How often a strict replay is tried before a guided one has to do, and how often for pinning.
const ATTEMPTS: usize = 2;
const PINNING_ATTEMPTS: usize = 8;

/// How much to try.
#[derive(Clone, Debug)]
pub struct Options {
    /// What other detectors report. If given, only those races are verified.
    pub claims: Option<Vec<Claim>>,
    /// The most flips to run for one trace.
    pub limit: usize,
    /// How many random schedules to run for each trace.
    pub explore: usize,
    /// Decides those schedules.
    pub seed: u64,
    /// Whether to make [`Examined::pinned`] even of a trace that was not seen to diverge.
    pub pin: bool,
    /// No flip or schedule is begun after this.
    pub deadline: Option<Instant>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            claims: None,
            limit: 50,
            explore: 0,
            seed: 0,
            pin: false,
            deadline: None,
        }
    }
}

/// A trace to examine.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The trace.
    pub trace: &'a Trace,
    /// Its app, with access probes.
    pub build: &'a Build,
    /// How closely the device can follow it: see [`session::mode_for`].
    pub mode: Mode,
}

/// What examining one trace took, and what it could not see.
#[derive(Debug, Default)]
pub struct Examined {
    /// The tasks that were analysed.
    pub tasks: usize,
    /// The accesses that they made, without the repeats of loops.
    pub accesses: usize,
    /// What the replay with probes took.
    pub replay: Duration,
    /// How many races were judged from a run.
    pub verified: usize,
    /// The runs after that replay: flips, random schedules, controls and confirmations.
    pub runs: usize,
    /// What those took.
    pub running: Duration,
    /// How many of those runs were flips, and what they took.
    pub flips: (usize, Duration),
    /// The trace with its data races pinned, if that was called for and replays.
    pub pinned: Option<Trace>,
    /// Why races may have been missed.
    pub warnings: Vec<String>,
}

/// A search for races in any number of traces of one app.
pub struct Search {
    options: Options,
    races: Vec<Race>,
    /// The races that were found but not tried, which a later trace may still get to.
    untried: Vec<Race>,
    tried: FxHashSet<String>,
    /// For each claim: whether a trace has made each of its accesses.
    reached: Vec<[bool; 2]>,
}

/// Is told of each race as it is judged, and may save its proof.
type Listener<'a, E> = &'a mut dyn FnMut(&mut Race) -> Result<(), E>;

impl Search {
    /// A search that has seen no trace yet.
    pub fn new(options: Options) -> Self {
        Self {
            reached: vec![[false; 2]; options.claims.as_ref().map_or(0, Vec::len)],
            options,
            races: Vec::new(),
            untried: Vec::new(),
            tried: FxHashSet::default(),
        }
    }

    /// Finds the races of one trace, and verifies those that no earlier trace had. `run` follows a
    /// plan on the subject's build, and `judged` hears of each race as soon as it has a verdict.
    pub fn examine<E: From<session::Error>>(
        &mut self,
        subject: Subject,
        run: &mut dyn FnMut(Plan) -> Result<Finished, E>,
        judged: &mut dyn FnMut(&mut Race) -> Result<(), E>,
    ) -> Result<Examined, E> {
        let mut examined = Examined::default();
        let mut runner = Runner::new(run, subject.build);
        let base = self.observe(subject, &mut runner, &mut examined)?;
        (runner.runs, runner.time, examined.replay) = (0, Duration::ZERO, base.duration);
        for (number, life) in base.trace.lives.iter().enumerate() {
            let table = &subject.build.tables.accesses;
            let history = History::read(&base.trace.header, life, table, sightings(&base, number));
            if history.tasks.is_empty() {
                let why = format!(
                    "reported nothing to the probes, and the app {}",
                    life.outcome()
                );
                return Err(session::Error::Runtime(why).into());
            }
            let analysis = Analysis::of(&history);
            examined.note(&history, &analysis);
            let mut trials = Trials::new(&mut runner, &base.trace, number);
            for (candidate, mut race) in self.chosen(&history, &analysis, number) {
                let key = describe::key(&race);
                if self.tried.contains(&key) {
                    continue;
                }
                if examined.flips.0 + trials.flips.0 >= self.options.limit || self.is_late() {
                    self.untried.push(race);
                    continue;
                }
                self.tried.insert(key);
                let has_run = verify((&history, &analysis), candidate, &mut trials, &mut race)?;
                examined.verified += usize::from(has_run);
                judged(&mut race)?;
                self.races.push(race);
            }
            examined.flips.0 += trials.flips.0;
            examined.flips.1 += trials.flips.1;
            let lives = base.trace.lives.len();
            let share = (self.options.explore + number) / lives;
            self.explore((&history, &analysis), share, &mut trials, judged)?;
        }
        (examined.runs, examined.running) = (runner.runs, runner.time);
        Ok(examined)
    }

    /// Every race: use-after-null first, and then by verdict.
    pub fn finish(mut self) -> Vec<Race> {
        for race in std::mem::take(&mut self.untried) {
            if self.tried.insert(describe::key(&race)) {
                self.races.push(race);
            }
        }
        // A crash that kept a flip from its second access still counts, unless a race explains it.
        for index in 0..self.races.len() {
            let race = &self.races[index];
            if race.reason.starts_with(CRASHED_EARLY) && !self.explains(race) {
                self.races[index].verdict = Verdict::Harmful;
            }
        }
        for (claim, reached) in self.options.claims.iter().flatten().zip(&self.reached) {
            if !self
                .races
                .iter()
                .any(|race| race.reported_by.contains(&claim.origin))
            {
                self.races.push(claim.unmatched(*reached));
            }
        }
        self.races
            .sort_by_key(|race| (race.hazard != Hazard::UseAfterNull, race.verdict));
        self.races
    }

    fn is_late(&self) -> bool {
        self.options
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether a harmful race already has the effect of this one.
    fn explains(&self, race: &Race) -> bool {
        let place = |race: &Race| {
            let crash = race.crash.as_ref()?;
            Some((crash.exception.clone(), crash.location().map(str::to_owned)))
        };
        let effect = |race: &Race| race.reason.split_once(" leaves ").map(|it| it.1.to_owned());
        let mut harmful = self
            .races
            .iter()
            .filter(|it| it.verdict == Verdict::Harmful);
        harmful.any(|it| (place(it), effect(it)) == (place(race), effect(race)))
    }

    /// Replays the trace with probes. What is analysed is that replay.
    fn observe<E>(
        &self,
        subject: Subject,
        runner: &mut Runner<E>,
        examined: &mut Examined,
    ) -> Result<Finished, E> {
        let attempts = if self.options.pin {
            PINNING_ATTEMPTS
        } else {
            ATTEMPTS
        };
        let mut divergence = None;
        for _ in (0..attempts).filter(|_| subject.mode == Mode::Strict) {
            let replay = runner.run(subject.trace, Mode::Strict)?;
            let verdict = session::Verdict::of(subject.trace, &replay.trace, Mode::Strict);
            if verdict != session::Verdict::Faithful {
                divergence = Some(verdict);
                continue;
            }
            if (self.options.pin || divergence.is_some())
                && let Some(pinned) = pins::pinned(&replay, &subject.build.tables.accesses)
                && runner.replays(&pinned)?
            {
                examined.pinned = Some(pinned);
            }
            return Ok(replay);
        }
        let replay = runner.run(subject.trace, Mode::Guided)?;
        let guided = session::Verdict::of(subject.trace, &replay.trace, Mode::Guided);
        examined.warnings.extend(divergence.map(|verdict| {
            format!("the replay with probes {verdict}; a guided one was analysed in its place")
        }));
        examined.warnings.extend(
            guided
                .divergence()
                .map(|at| format!("the replay left the trace {at}")),
        );
        Ok(replay)
    }

    /// The candidates to verify, the most promising first.
    fn chosen<'a>(
        &mut self,
        history: &History,
        analysis: &'a Analysis,
        life: usize,
    ) -> Vec<(&'a Candidate, Race)> {
        let claims = self.options.claims.as_deref();
        if let Some(claims) = claims {
            let mut seen = FxHashSet::default();
            for (at, event) in history.events.iter().enumerate() {
                if let What::Access(touch) = event.what
                    && seen.insert((touch.probe, history.class(touch.place)))
                {
                    for (claim, reached) in claims.iter().zip(&mut self.reached) {
                        *reached = [0, 1].map(|side| reached[side] || claim.has(side, history, at));
                    }
                }
            }
        }
        let mut chosen = Vec::new();
        for candidate in &analysis.candidates {
            let mut race = describe::race(history, candidate, candidate.pairs[0], life);
            let matching = claims
                .into_iter()
                .flatten()
                .filter(|claim| claim.names(history, candidate.pairs[0]));
            race.reported_by = matching.map(|claim| claim.origin.clone()).collect();
            let is_own = describe::is_apps_own(&race, history.package);
            // That doing two things the other way round changes a library's state is no news.
            let is_expected = race.kind == RaceKind::Input && race.hazard == Hazard::Conflict;
            if claims.map_or(is_own || !is_expected, |_| !race.reported_by.is_empty()) {
                let is_minor = race.hazard != Hazard::UseAfterNull && !is_own;
                chosen.push((
                    (is_expected, is_minor, !is_own, race.hazard),
                    candidate,
                    race,
                ));
            }
        }
        chosen.sort_by_key(|it| it.0);
        chosen.into_iter().map(|it| (it.1, it.2)).collect()
    }

    fn explore<E>(
        &mut self,
        (history, analysis): (&History, &Analysis),
        count: usize,
        trials: &mut Trials<E>,
        judged: Listener<E>,
    ) -> Result<(), E> {
        let mut random = fastrand::Rng::with_seed(self.options.seed);
        let mut drawn = FxHashSet::default();
        // A small trace has few schedules, and draws soon repeat.
        for _ in 0..count.saturating_mul(8) {
            if drawn.len() == count || self.is_late() {
                break;
            }
            let plan = explore::draw(history, analysis.edges(Inputs::AsRecorded), &mut random);
            let Some(plan) = plan.filter(|plan| drawn.insert(plan.stops.clone())) else {
                continue;
            };
            let trial = trials.run(&plan)?;
            let Some(effect) = trials.glance(trial, &plan) else {
                continue;
            };
            let subject = format!("schedule {} of seed {}", drawn.len(), self.options.seed);
            let reason = format!("{subject} {}", effect.describe());
            let mut race = Race::new(
                "(schedule)".into(),
                RaceKind::Schedule,
                Verdict::Undecided,
                reason,
            );
            race.crash = effect.crash().cloned();
            if !self.explains(&race) {
                trials
                    .conclude(trial, &plan, &[])?
                    .apply(&subject, &mut race);
                judged(&mut race)?;
                self.races.push(race);
            }
        }
        Ok(())
    }
}

const CRASHED_EARLY: &str = "before it gets to the second access, the other order";

/// Gives `race` the gravest verdict of its occurrences, of which one in each setting is run until
/// one shows something. Says whether any ran.
fn verify<E>(
    (history, analysis): (&History, &Analysis),
    candidate: &Candidate,
    trials: &mut Trials<E>,
    race: &mut Race,
) -> Result<bool, E> {
    let (mut has_run, mut benign, mut settled) = (false, None, Vec::new());
    for &pair in &candidate.pairs {
        if settled.contains(&pair.setting(history)) {
            continue;
        }
        let Pair { first, second, .. } = pair;
        race.accesses = describe::race(history, candidate, pair, race.accesses[0].life).accesses;
        let plan = match flip::flip(history, analysis.edges(candidate.inputs), pair) {
            Ok(plan) => plan,
            Err(Obstacle::Depends) => {
                race.verdict = Verdict::Infeasible;
                race.reason =
                    "the second access cannot come about while the first is put off".into();
                continue;
            }
            Err(Obstacle::Unscheduled) => {
                race.verdict = Verdict::Undecided;
                race.reason =
                    "a frame, an idle handler or a pool's worker would have to be held".into();
                continue;
            }
        };
        has_run = true;
        let trial = trials.run(&plan)?;
        let (run, seen) = trials.life(trial);
        let reached = judge::reached(history, pair, run, seen);
        let crashed = run
            .crash()
            .is_some_and(|new| history.life.crash().is_none_or(|old| !old.repeats(&new)));
        let racers = [first, second].map(|at| history.task(at).start.task);
        match reached {
            Reached::Yes
                if candidate.inputs == Inputs::InAnyOrder && trials.only_differs(trial, &plan) =>
            {
                race.verdict = Verdict::Benign;
                race.reason =
                    "the inputs do not crash the other way round, and may well have another result"
                        .into();
            }
            Reached::Yes => trials
                .conclude(trial, &plan, &racers)?
                .apply("the other order", race),
            Reached::No(..) if crashed => {
                let conclusion = trials.conclude(trial, &plan, &racers)?;
                let subject = if conclusion.verdict == Verdict::Harmful {
                    CRASHED_EARLY
                } else {
                    "the other order"
                };
                Conclusion {
                    verdict: Verdict::Undecided,
                    ..conclusion
                }
                .apply(subject, race);
            }
            Reached::No(verdict, reason) => (race.verdict, race.reason) = (verdict, reason),
        }
        match race.verdict {
            Verdict::Harmful | Verdict::Undecided => return Ok(true),
            Verdict::Infeasible => {}
            Verdict::Benign => {
                settled.push(pair.setting(history));
                benign.get_or_insert_with(|| race.clone());
            }
        }
    }
    if let Some(benign) = benign.filter(|_| race.verdict != Verdict::Undecided) {
        *race = benign;
    }
    Ok(has_run)
}

impl Examined {
    fn note(&mut self, history: &History, analysis: &Analysis) {
        self.tasks += history.tasks.len();
        self.accesses += history
            .events
            .iter()
            .filter(|it| matches!(it.what, What::Access(_)))
            .count();
        if history.is_cut {
            self.warnings
                .push("the probes filled their file, and the rest was not analysed".into());
        }
        if analysis.has_horizon {
            self.warnings.push(format!(
                "accesses more than {HORIZON} starts, ends, posts and signals apart were taken to be ordered"
            ));
        }
    }
}
