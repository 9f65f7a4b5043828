//! Runs derived schedules, and the further runs that it takes to believe one.
//!
//! A flip that changes nothing costs one run. Only a difference calls for the control, which all
//! flips of a life share, and for a strict replay of the trace that is to prove it.

use std::sync::Arc;
use std::time::Duration;

use super::judge::{self, Effect};
use super::pins;
use super::race::{Race, Verdict};
use super::schedule::{Derived, Stop};
use crate::instrument::probes::accesses::OUTPUT;
use crate::session::{self, Build, Finished};
use crate::trace::{Crash, DeviationKind, Life, Mode, Plan, TaskId, Trace};

/// How many bytes of sightings the runs that are kept for sharing may hold.
const KEPT_BYTES: usize = 256 << 20;

pub(super) struct Runner<'r, E> {
    run: &'r mut dyn FnMut(Plan) -> Result<Finished, E>,
    build: &'r Build,
    pub runs: usize,
    pub time: Duration,
}

/// The runs that have been derived from one life.
pub(super) struct Trials<'t, 'r, E> {
    runner: &'t mut Runner<'r, E>,
    base: &'t Trace,
    number: usize,
    control: Option<Life>,
    kept: Vec<Trial>,
    /// How many different plans have been run, and what that took.
    pub flips: (usize, Duration),
}

struct Trial {
    stops: Vec<Stop>,
    finished: Finished,
    conclusion: Option<Conclusion>,
}

/// What a run comes to.
#[derive(Clone)]
pub(super) struct Conclusion {
    pub verdict: Verdict,
    /// The end of a sentence about the schedule.
    pub does: String,
    pub crash: Option<Crash>,
    pub proof: Option<Arc<Trace>>,
}

/// What the access probes wrote in one life of a run.
pub(super) fn sightings(run: &Finished, life: usize) -> &[u8] {
    let output = run.probed.get(life).and_then(|probed| probed.get(OUTPUT));
    output.map_or(&[], Vec::as_slice)
}

impl Conclusion {
    pub fn apply(self, subject: &str, race: &mut Race) {
        race.reason = format!("{subject} {}", self.does);
        (race.verdict, race.crash, race.proof) = (self.verdict, self.crash, self.proof);
    }
}

impl<'r, E> Runner<'r, E> {
    pub fn new(run: &'r mut dyn FnMut(Plan) -> Result<Finished, E>, build: &'r Build) -> Self {
        Self {
            run,
            build,
            runs: 0,
            time: Duration::ZERO,
        }
    }

    pub fn run(&mut self, trace: &Trace, mode: Mode) -> Result<Finished, E> {
        let finished = (self.run)(Plan {
            trace,
            mode,
            realtime: false,
        })?;
        self.runs += 1;
        self.time += finished.duration;
        Ok(finished)
    }

    /// Whether a strict replay is faithful.
    pub fn replays(&mut self, trace: &Trace) -> Result<bool, E> {
        Ok(self.judge(trace)? == session::Verdict::Faithful)
    }

    fn judge(&mut self, trace: &Trace) -> Result<session::Verdict, E> {
        let replay = self.run(trace, Mode::Strict)?;
        Ok(session::Verdict::of(trace, &replay.trace, Mode::Strict))
    }
}

impl<'t, 'r, E> Trials<'t, 'r, E> {
    pub fn new(runner: &'t mut Runner<'r, E>, base: &'t Trace, number: usize) -> Self {
        Self {
            runner,
            base,
            number,
            control: None,
            kept: Vec::new(),
            flips: Default::default(),
        }
    }

    fn recorded(&self) -> &'t Life {
        &self.base.lives[self.number]
    }

    /// Follows the earlier lives, and then this one in place of the recorded.
    fn follow(&mut self, life: &Life) -> Result<Finished, E> {
        let earlier = &self.base.lives[..self.number];
        let trace = Trace {
            header: self.base.header.clone(),
            attachments: self.base.attachments.clone(),
            lives: earlier.iter().chain([life]).cloned().collect(),
        };
        self.runner.run(&trace, Mode::Guided)
    }

    /// Runs a plan, unless the same one has been. The number holds until the next call.
    pub fn run(&mut self, plan: &Derived) -> Result<usize, E> {
        if let Some(trial) = self.kept.iter().position(|it| it.stops == plan.stops) {
            return Ok(trial);
        }
        let sizes = self
            .kept
            .iter()
            .map(|it| sightings(&it.finished, self.number).len());
        if sizes.sum::<usize>() > KEPT_BYTES {
            self.kept.clear();
        }
        let finished = self.follow(&plan.life)?;
        self.flips = (self.flips.0 + 1, self.flips.1 + finished.duration);
        self.kept.push(Trial {
            stops: plan.stops.clone(),
            finished,
            conclusion: None,
        });
        Ok(self.kept.len() - 1)
    }

    /// The last life of a run, and what the probes wrote in it.
    pub fn life(&self, trial: usize) -> (&Life, &[u8]) {
        let finished = &self.kept[trial].finished;
        let last = finished.trace.lives.last().unwrap_or(self.recorded());
        (last, sightings(finished, self.number))
    }

    fn effect(&self, run: &Finished, plan: &Derived) -> Effect {
        match run.trace.lives.get(self.number) {
            Some(life) => judge::effect(self.recorded(), life, &plan.comparable),
            None => Effect::Spoiled("ended before that life of the process".into()),
        }
    }

    /// Whether a run has nothing to show but, perhaps, other state.
    pub fn only_differs(&self, trial: usize, plan: &Derived) -> bool {
        matches!(
            self.effect(&self.kept[trial].finished, plan),
            Effect::None | Effect::State(_)
        )
    }

    /// The effect of a run that is worth concluding. One that lost an input did something else.
    pub fn glance(&self, trial: usize, plan: &Derived) -> Option<Effect> {
        let is_whole = self
            .life(trial)
            .0
            .deviations()
            .all(|it| it.kind != DeviationKind::LostTarget);
        match self.effect(&self.kept[trial].finished, plan) {
            crash @ Effect::Crash(_) => Some(crash),
            Effect::None | Effect::Spoiled(_) => None,
            effect => is_whole.then_some(effect),
        }
    }

    /// `racers` are the tasks whose order the plan is about.
    pub fn conclude(
        &mut self,
        trial: usize,
        plan: &Derived,
        racers: &[TaskId],
    ) -> Result<Conclusion, E> {
        if let Some(conclusion) = &self.kept[trial].conclusion {
            return Ok(conclusion.clone());
        }
        let effect = self.effect(&self.kept[trial].finished, plan);
        let mut conclusion = Conclusion {
            verdict: Verdict::Undecided,
            does: effect.describe(),
            crash: effect.crash().cloned(),
            proof: None,
        };
        match effect {
            Effect::None => conclusion.verdict = Verdict::Benign,
            Effect::Spoiled(_) => {}
            _ => {
                let proof = match self.doubt(trial, plan, &effect, racers)? {
                    Some(doubt) => Err(doubt),
                    None if matches!(effect, Effect::Averted(_)) => Ok(self.base.clone()),
                    None => self.prove(trial)?,
                };
                conclusion.proof = Some(Arc::new(match proof {
                    Ok(proof) => {
                        conclusion.verdict = Verdict::Harmful;
                        proof
                    }
                    Err(doubt) => {
                        conclusion.does += &format!(", but {doubt}");
                        self.kept[trial].finished.trace.clone()
                    }
                }));
            }
        }
        self.kept[trial].conclusion = Some(conclusion.clone());
        Ok(conclusion)
    }

    /// Why an effect may not be the schedule's doing.
    fn doubt(
        &mut self,
        trial: usize,
        plan: &Derived,
        effect: &Effect,
        racers: &[TaskId],
    ) -> Result<Option<String>, E> {
        let recorded = self.recorded();
        let run = (&self.kept[trial].finished.trace.header, self.life(trial).0);
        let mut invented = judge::invented(recorded, run, racers);
        invented.sort_by_key(|it| it.is_clock);
        if self.control.is_none() {
            self.control = self.follow(recorded)?.trace.lives.pop();
        }
        if self
            .control
            .as_ref()
            .is_some_and(|control| effect.shows_in(recorded, control))
        {
            return Ok(Some(
                "a control with the recorded order differs there too".into(),
            ));
        }
        let rests_on = |value: &judge::Invented| {
            format!(
                "that may rest on a value that was not recorded, of {}",
                value.site
            )
        };
        if let Some(value) = invented.first().filter(|it| !it.is_clock) {
            return Ok(Some(rests_on(value)));
        }
        // Most new readings of a clock end up nowhere. One that does makes each run differ, as
        // does a checkpoint that was taken in the middle of something.
        if effect.crash().is_none() && (effect.is_passing() || !invented.is_empty()) {
            let again = self.follow(&plan.life)?;
            if self.effect(&again, plan) != *effect {
                return Ok(Some(
                    invented
                        .first()
                        .map_or("not in a second run".into(), rests_on),
                ));
            }
        }
        Ok(None)
    }

    /// The run's trace, pinned if it needs that, once it has been seen to replay.
    fn prove(&mut self, trial: usize) -> Result<Result<Trace, String>, E> {
        let finished = &self.kept[trial].finished;
        if let Some(pinned) = pins::pinned(finished, &self.runner.build.tables.accesses)
            && self.runner.replays(&pinned)?
        {
            return Ok(Ok(pinned));
        }
        Ok(match self.runner.judge(&finished.trace)? {
            session::Verdict::Faithful => Ok(finished.trace.clone()),
            verdict => Err(format!("the replay of that run {verdict}")),
        })
    }
}
