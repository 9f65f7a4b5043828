//! One device's share of a campaign: run after run, and what is kept of each.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;

use super::campaign::Origin;
use super::derive::Derivers;
use super::folder::CORPUS;
use super::graph::Saved;
use super::stall::Stall;
use super::state::{Id, Look};
use super::walk::{Mark, Notes, Walk};
use super::{Error, Shared, Stop, has_invented_response};
use crate::device::Device;
use crate::instrument::probes::blocks;
use crate::minimize::PATIENCE_MS;
use crate::session::{self, Build, Driver, Finished, Run};
use crate::trace::{Ending, Life, Likeness, Mode, Outcome, Plan, Trace};

/// How many runs in a row may fail, or show no screen, before the campaign does.
const MOST_FAILURES: u32 = 3;

/// The ways of restoring a state, each tried when the one before has failed.
const SHORTENED: usize = 0;
const WHOLE: usize = 1;
const PATIENT: usize = 2;

pub(super) struct Worker<'a> {
    pub device: &'a mut dyn Device,
    pub build: &'a Build,
    pub shared: Arc<Shared>,
    pub random: Rng,
    /// What a run from the start follows.
    pub start: &'a Trace,
    pub derivers: Derivers<'a>,
}

/// The prefix without its earlier lives and its detours, if that is much shorter.
fn shortened(prefix: &Trace) -> Option<Trace> {
    let mut short = prefix.clone();
    short.drop_earlier_lives();
    short.drop_detours(&short.detours(Likeness::Same));
    (4 * short.summary().inputs < 3 * prefix.summary().inputs).then_some(short)
}

impl Worker<'_> {
    pub fn explore(&mut self) -> Result<(), Error> {
        let mut failures = 0;
        loop {
            let mut campaign = self.shared.campaign();
            if campaign.is_over() {
                return Ok(());
            }
            let mut origin = campaign.next_origin(&mut self.random);
            drop(campaign);
            let Some(mut plan) = self.plan(&mut origin) else {
                continue;
            };
            self.serve(&mut plan);
            match self.run(&origin, &plan) {
                Ok(()) => failures = 0,
                Err(error @ (Error::Session(_) | Error::NoScreen(_))) => {
                    failures += 1;
                    if failures == MOST_FAILURES {
                        return Err(error);
                    }
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// What to follow to get there. `None` if its file cannot be read.
    fn plan(&mut self, origin: &mut Origin) -> Option<Trace> {
        let (path, attempt) = match &*origin {
            Origin::Start => return Some(self.start.clone().hastened(PATIENCE_MS[1])),
            Origin::State(_, saved) => {
                (self.shared.folder.path(CORPUS, &saved.file), saved.attempt)
            }
            Origin::Seed(path) => (path.clone(), PATIENT),
        };
        let mut prefix = match Trace::read(&path) {
            Ok(prefix) => prefix,
            Err(error) => {
                let mut campaign = self.shared.campaign();
                campaign.warnings.push(error.to_string());
                if let Origin::State(id, _) = origin {
                    campaign.graph.states.get_mut(id)?.saved = None;
                }
                return None;
            }
        };
        if let (Origin::State(_, saved), SHORTENED) = (origin, attempt) {
            match shortened(&prefix) {
                Some(short) => prefix = short,
                None => saved.attempt = WHOLE,
            }
        }
        Some(prefix.hastened(PATIENCE_MS[usize::from(attempt == PATIENT)]))
    }

    /// Adds the campaign's responses to a plan. One with no life is a recording, which is served
    /// nothing; that is how a run from the launch gets online.
    fn serve(&mut self, plan: &mut Trace) {
        let records = self.shared.campaign().responses.records(&mut self.random);
        if plan.lives.is_empty() && !records.is_empty() && !self.shared.is_online {
            plan.lives.push(Life {
                before: self.shared.grants.clone(),
                ..Life::default()
            });
            *plan = std::mem::take(plan).hastened(PATIENCE_MS[0]);
        }
        if let Some(life) = plan.lives.last_mut() {
            life.records.extend(records);
        }
    }

    fn run(&mut self, origin: &Origin, plan: &Trace) -> Result<(), Error> {
        let notes = Rc::new(RefCell::new(Notes::default()));
        let drivers: &mut [Box<dyn Driver>] = &mut [Box::new(Walk {
            shared: Arc::clone(&self.shared),
            random: self.random.fork(),
            origin: origin.clone(),
            depth: plan.summary().inputs as usize,
            notes: Rc::clone(&notes),
        })];
        let plan = Some(Plan {
            trace: plan,
            mode: Mode::Guided,
            realtime: false,
        });
        let run = Run {
            plan,
            drivers,
            ..Run::default()
        };
        let finished = session::run(self.device, self.build, run);
        let mut notes = notes.take();
        let has_restored = match origin {
            Origin::State(id, saved) => self.judge_restore(*id, saved, &mut notes),
            _ => false,
        };
        let Finished { trace, probed, .. } = finished?;
        let outputs = probed.iter().filter_map(|life| life.get(blocks::OUTPUT));
        let ran: Vec<_> = outputs.flat_map(|output| blocks::read(output)).collect();
        notes.has_gained |= self.shared.campaign().cover(&ran);
        if self.shared.is_online && !has_invented_response(&trace) {
            self.shared.campaign().responses.add_trace(&trace);
        }
        self.note_ending(&trace)?;
        for mark in &notes.marks {
            let is_proven = has_restored
                && notes
                    .arrival
                    .as_ref()
                    .is_some_and(|it| it.0.inputs == mark.inputs);
            self.save(&trace, mark, if is_proven { WHOLE } else { SHORTENED })?;
        }
        self.conclude(origin, &notes);
        match (origin, &notes.arrival) {
            (Origin::Start, None) => Err(Error::NoScreen(no_screen(&trace))),
            (Origin::Start, Some(_)) if ran.is_empty() => Err(Error::SilentProbes),
            _ => self.derive(&trace, &notes),
        }
    }

    /// Checks a restore against the saved state, and says whether it arrived.
    fn judge_restore(&self, id: Id, saved: &Saved, notes: &mut Notes) -> bool {
        let campaign = &mut *self.shared.campaign();
        let arrival = notes.arrival.as_ref();
        // A shortcut is about to replace the whole way, so it must reach the very same wording.
        let is_exact =
            |look: &Look| !campaign.graph.is_refined(id) || id == look.layout.and(look.wording);
        let arrival = arrival.filter(|(_, look)| {
            campaign.graph.shows(id, look) && (saved.attempt != SHORTENED || is_exact(look))
        });
        campaign.totals.restores += u64::from(arrival.is_some());
        if let Some((mark, _)) = arrival.filter(|_| saved.attempt == SHORTENED) {
            notes.marks.push(Mark { state: id, ..*mark });
        }
        let state = campaign.graph.states.get_mut(&id);
        let Some(state) =
            state.filter(|it| it.saved.as_ref().is_some_and(|it| it.file == saved.file))
        else {
            return arrival.is_some();
        };
        let attempt = (saved.attempt + usize::from(arrival.is_none())).max(WHOLE);
        state.saved = (attempt <= PATIENT).then(|| Saved {
            attempt,
            ..saved.clone()
        });
        if state.saved.is_none() {
            campaign.totals.dropped += 1;
            campaign.discard(&self.shared.folder.path(CORPUS, &saved.file));
        }
        arrival.is_some()
    }

    /// Files a crash, or whatever else ended a run before its time.
    pub fn note_ending(&self, trace: &Trace) -> Result<(), Error> {
        let (campaign, folder) = (&mut *self.shared.campaign(), &self.shared.folder);
        let Some(life) = trace.lives.last() else {
            return Ok(());
        };
        if let Some(fault) = trace.lives.iter().find_map(|life| life.fault()) {
            let words = format!("the runtime failed: {}", fault.detail);
            return campaign.findings.add_limit(folder, &words, trace);
        }
        match life.outcome() {
            Outcome::Crashed(crash) => {
                if campaign
                    .target
                    .as_ref()
                    .is_some_and(|it| it.matches(&crash))
                {
                    campaign.hit = Some(crash.clone());
                    campaign.end(Stop::Target);
                }
                let ms = campaign.elapsed_ms();
                campaign.findings.add(folder, crash, trace, ms)
            }
            Outcome::Ended(ending @ (Ending::Limit(_) | Ending::Hung | Ending::Cut)) => {
                (campaign.findings).add_limit(folder, &format!("the app {ending}"), trace)
            }
            Outcome::Ended(_) => Ok(()),
        }
    }

    fn save(&self, trace: &Trace, mark: &Mark, attempt: usize) -> Result<(), Error> {
        if let Some(mut prefix) = trace.prefix(mark.life, mark.inputs) {
            prefix.forget_deviations();
            let path = self.shared.folder.add(CORPUS, &prefix)?;
            (self.shared.campaign()).save(mark.state, &path, &prefix, attempt);
        }
        Ok(())
    }

    fn conclude(&self, origin: &Origin, notes: &Notes) {
        let campaign = &mut *self.shared.campaign();
        campaign.totals.runs += 1;
        campaign.totals.dead_ends += u64::from(notes.stall == Some(Stall::DeadEnd));
        campaign.totals.loops += u64::from(notes.stall == Some(Stall::Loop));
        notes
            .last
            .iter()
            .for_each(|made| campaign.graph.blame(made));
        match origin {
            Origin::Seed(path) => return campaign.discard(path),
            Origin::State(id, _) if notes.has_gained => {
                (campaign.graph.states.get_mut(id))
                    .into_iter()
                    .for_each(|it| it.vain_restores = 0);
            }
            _ => {}
        }
        campaign.vain_runs = if notes.has_gained {
            0
        } else {
            campaign.vain_runs + 1
        };
    }
}

fn no_screen(trace: &Trace) -> String {
    match trace.lives.last().map(|life| life.outcome()) {
        None | Some(Outcome::Ended(Ending::Finished)) => {
            "leaves at once, or opens no window".into()
        }
        Some(outcome) => outcome.to_string(),
    }
}
