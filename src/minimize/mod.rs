//! Shrinks a trace for as long as it ends in the same crash.
//!
//! Each candidate is a plan for a hasty guided run. If that run crashes, its own trace is the next
//! to be shrunk, so inputs that lost their target fall away at no cost. Nothing is handed back
//! that has not also been replayed strictly.

mod needs;
mod search;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub use needs::Needs;

use self::search::{Search, Trial};
use crate::device::Device;
use crate::session::{self, Build, Run, Verdict};
use crate::trace::{Crash, Mode, Plan, Trace};

/// The milliseconds that an app at rest gets to come up with a planned step. The first that
/// reproduces the crash is used: a phone, or a busy computer, needs more than an idle one.
pub(crate) const PATIENCE_MS: [i32; 3] = [60, 600, 4000];
/// The most replays that confirm a hang, each of which takes seconds.
const HANG_REPLAYS: u32 = 2;
/// How many of the smaller traces are tried, if the smallest does not replay.
const FALLBACKS: usize = 3;

/// How to minimise.
pub struct Options<'a> {
    /// When to stop searching. The replays that confirm the result come on top.
    pub time: Duration,
    /// How many strict replays the result must pass.
    pub replays: u32,
    /// Whether to find out which values and which order the crash needs, too.
    pub finds_needs: bool,
    /// Ends the search early when set.
    pub stop: &'a AtomicBool,
    /// Told of the number of inputs, each time that it falls.
    pub progress: &'a dyn Fn(u64),
}

/// A smaller trace of the same crash.
#[derive(Debug)]
pub struct Minimized {
    /// The trace.
    pub trace: Trace,
    /// How many strict replays it passed, of as many.
    pub replays: u32,
    /// How many candidates were run.
    pub trials: u32,
    /// Whether the search ended by itself, and its smallest trace is the one that replays.
    pub is_complete: bool,
    /// What the crash needs besides its inputs, if that was found out.
    pub needs: Option<Needs>,
}

/// Why a trace has no smaller one.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is nothing to preserve.
    #[error("the trace holds no crash")]
    NoCrash,
    /// No trace of the crash passed its replays.
    #[error("the crash does not repeat: {0}")]
    DoesNotRepeat(String),
    /// The runs could not be made.
    #[error(transparent)]
    Session(#[from] session::Error),
}

impl Error {
    /// The way out.
    pub fn help(&self) -> Option<String> {
        match self {
            Self::NoCrash => Some("pass a trace that `reprise show` lists a crash for".into()),
            Self::DoesNotRepeat(_) => Some("`reprise replay` shows where it diverges".into()),
            Self::Session(error) => error.help(),
        }
    }
}

/// Finds a trace of `build` with the crash of `trace`, and as little else as possible.
pub fn minimize(
    device: &mut dyn Device,
    build: &Build,
    trace: &Trace,
    options: &Options,
) -> Result<Minimized, Error> {
    let crash = trace.crash().ok_or(Error::NoCrash)?;
    let mut runs = Runs {
        device,
        build,
        options,
        deadline: Instant::now().checked_add(options.time),
        patience_ms: PATIENCE_MS[0],
        trials: 0,
        crash,
    };
    let mut found = Vec::new();
    let (mut is_complete, mut needs) = (false, None);
    if let Some(first) = runs.first(trace)? {
        found.push(first);
        loop {
            let mut search = Search::new(&mut runs, found);
            search.shrink()?;
            found = search.found;
            if !runs.becomes_more_patient(&found[found.len() - 1])? {
                break;
            }
        }
        is_complete = !runs.is_over();
    }
    if let Some(smallest) = found.last().filter(|_| options.finds_needs && is_complete) {
        // What is left to chance takes its real time.
        runs.patience_ms = runs.patience_ms.max(PATIENCE_MS[1]);
        let (needed, loosened) = needs::find(&mut runs, smallest)?;
        is_complete = !runs.is_over();
        needs = is_complete.then_some(needed);
        found.extend(loosened);
    }

    let inputs = |trace: &Trace| trace.summary().inputs;
    let fewest = found.last().map(inputs);
    let mut candidates: Vec<_> = found.into_iter().rev().take(FALLBACKS).collect();
    let mut whole = trace.clone();
    whole.forget_deviations();
    candidates.push(whole);
    let mut why = String::new();
    for candidate in candidates {
        match runs.confirm(candidate)? {
            Ok(trace) => {
                return Ok(Minimized {
                    is_complete: is_complete && fewest >= Some(inputs(&trace)),
                    replays: runs.replays(),
                    trials: runs.trials,
                    needs,
                    trace,
                });
            }
            Err(reason) => why = reason,
        }
    }
    Err(Error::DoesNotRepeat(why))
}

/// Runs candidates on a device.
struct Runs<'a> {
    device: &'a mut dyn Device,
    build: &'a Build,
    options: &'a Options<'a>,
    crash: Crash,
    deadline: Option<Instant>,
    patience_ms: i32,
    trials: u32,
}

impl Runs<'_> {
    fn follow(&mut self, trace: &Trace, mode: Mode) -> Result<Trace, session::Error> {
        let plan = Some(Plan {
            trace,
            mode,
            realtime: false,
        });
        let run = Run {
            plan,
            ..Run::default()
        };
        Ok(session::run(self.device, self.build, run)?.trace)
    }

    fn has_the_crash(&self, trace: &Trace) -> bool {
        (trace.crash()).is_some_and(|crash| crash.signature == self.crash.signature)
    }

    /// Finds the least patience with which the whole trace crashes.
    fn first(&mut self, trace: &Trace) -> Result<Option<Trace>, session::Error> {
        for patience_ms in PATIENCE_MS {
            self.patience_ms = patience_ms;
            if self.is_over() {
                break;
            }
            if let Some(crashed) = self.crash(trace.clone())? {
                return Ok(Some(crashed));
            }
        }
        Ok(None)
    }

    /// A candidate that fails for want of patience looks like one that lacks something. That is
    /// suspected if even the smallest trace does not crash every time.
    fn becomes_more_patient(&mut self, smallest: &Trace) -> Result<bool, session::Error> {
        let more = PATIENCE_MS.into_iter().find(|it| *it > self.patience_ms);
        let Some(more) = more.filter(|_| !self.crash.is_hang()) else {
            return Ok(false);
        };
        for _ in 0..needs::REPEATS {
            if !self.is_over() && self.crash(smallest.clone())?.is_none() {
                self.patience_ms = more;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn replays(&self) -> u32 {
        let most = if self.crash.is_hang() {
            HANG_REPLAYS
        } else {
            u32::MAX
        };
        self.options.replays.min(most)
    }

    /// The trace, or a second run of it, if that passes every replay.
    fn confirm(&mut self, trace: Trace) -> Result<Result<Trace, String>, session::Error> {
        let Some(why) = self.fault_of(&trace)? else {
            return Ok(Ok(trace));
        };
        // Chance may have left something in this run that no replay can order.
        self.patience_ms = self.patience_ms.max(PATIENCE_MS[1]);
        Ok(match self.crash(trace)? {
            Some(again) if self.fault_of(&again)?.is_none() => Ok(again),
            _ => Err(why),
        })
    }

    fn fault_of(&mut self, trace: &Trace) -> Result<Option<String>, session::Error> {
        if session::mode_for(trace, self.build, self.device.profile()) != Mode::Strict {
            return Ok(Some("it does not happen on this build and device".into()));
        }
        for number in 1..=self.replays() {
            let replayed = self.follow(trace, Mode::Strict)?;
            let verdict = Verdict::of(trace, &replayed, Mode::Strict);
            if verdict != Verdict::Faithful || !self.has_the_crash(&replayed) {
                return Ok(Some(format!("replay {number} {verdict}")));
            }
        }
        Ok(None)
    }
}

impl Trial for Runs<'_> {
    fn crash(&mut self, plan: Trace) -> Result<Option<Trace>, session::Error> {
        self.trials += 1;
        let mut trace = match self.follow(&plan.hastened(self.patience_ms), Mode::Guided) {
            // Without some of its data the app may not even start.
            Err(session::Error::Runtime(_)) => return Ok(None),
            other => other?,
        };
        let is_sound = trace.lives.iter().all(|life| life.fault().is_none());
        trace.forget_deviations();
        Ok((is_sound && self.has_the_crash(&trace)).then_some(trace))
    }

    fn is_over(&self) -> bool {
        self.options.stop.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|it| Instant::now() >= it)
    }

    fn note(&self, smaller: &Trace) {
        (self.options.progress)(smaller.summary().inputs);
    }
}
