//! Compares a run of another schedule with the recorded one, and with an unflipped control.

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::Pair;
use super::history::History;
use super::race::Verdict;
use super::sighting::{self, Sighting};
use crate::trace::{
    Checkpoint, Crash, DeviationKind, Ending, Header, Index, Life, Part, Record, SiteId, TaskId,
    Value,
};

/// Channels whose values say how threads are getting on, which is the schedule's own business.
const SCHEDULING: [&str; 5] = ["Thread", "Executor", "Synchronisation", "Looper", "Frame"];
const CLOCK: &str = "Clock";

/// The most characters of a checkpoint's line that a reason quotes.
const QUOTED: usize = 120;

/// Whether a run had the order that was planned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Reached {
    Yes,
    /// With the verdict that this earns, and why.
    No(Verdict, String),
}

/// How a run's outcome differs from the recorded one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    Crash(Crash),
    /// The recorded crash did not happen.
    Averted(Crash),
    State(Change),
    /// The run shows nothing, for this reason.
    Spoiled(String),
}

/// The lines in which one part of a checkpoint differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Change {
    /// The checkpoint, or none for the last.
    at: Option<TaskId>,
    part: Part,
    gone: Vec<String>,
    new: Vec<String>,
}

/// Whether `run`, whose probes wrote `sightings`, made the second access without the first.
pub(super) fn reached(history: &History, pair: Pair, run: &Life, sightings: &[u8]) -> Reached {
    let [first, second] = [pair.first, pair.second].map(|at| history.pin_after(at));
    let mut order = Vec::new();
    sighting::read(sightings, |task, sighting| {
        if let Sighting::Access { probe, visit, .. } = sighting {
            // A framework message that runs out of its turn gets an id of its own.
            let is = |pin: &crate::trace::Pin| {
                pin.site == probe
                    && visit >= pin.visit
                    && (pin.task == task || history.index.start(task).is_none())
            };
            let side = [second, first]
                .iter()
                .position(|pin| pin.as_ref().is_some_and(is));
            order.extend(side.filter(|side| !order.contains(side)));
        }
    });
    let deviation = |kind| {
        run.deviations()
            .find(|it| it.kind == kind)
            .map(|it| &it.detail)
    };
    let is_pinned = second.is_some_and(|pin| run.records.contains(&Record::Pin(pin)));
    let no = |verdict, why: &str| Reached::No(verdict, why.to_owned());
    match (order.first(), deviation(DeviationKind::WaitExpired)) {
        (Some(0), _) => Reached::Yes,
        (_, Some(why)) => no(
            Verdict::Undecided,
            &format!("the other order deadlocks: {why}"),
        ),
        _ if is_pinned && !order.contains(&0) => Reached::Yes,
        _ => match deviation(DeviationKind::LostTarget) {
            Some(why) => no(Verdict::Infeasible, &format!("in the other order, {why}")),
            None if run
                .starts()
                .any(|it| Some(it.task) == second.map(|pin| pin.task))
                && order.contains(&0) =>
            {
                no(
                    Verdict::Undecided,
                    "the run could not be made to take the other order",
                )
            }
            None => no(
                Verdict::Infeasible,
                "the second access does not happen until the first task has run",
            ),
        },
    }
}

/// What is different about `run`, at the end or at the `comparable` checkpoints.
pub(super) fn effect(recorded: &Life, run: &Life, comparable: &[TaskId]) -> Effect {
    if let Some(fault) = run.fault() {
        let why = fault.detail.lines().next().unwrap_or_default();
        return Effect::Spoiled(format!("fails in the runtime: {why}"));
    }
    match (recorded.crash(), run.crash()) {
        (Some(old), Some(new)) if old.repeats(&new) => {
            return Effect::Spoiled(
                "ends in the recorded crash too, which hides any other effect".into(),
            );
        }
        (_, Some(new)) => return Effect::Crash(new),
        _ if run.ending != Ending::Finished && run.ending != recorded.ending => {
            return Effect::Spoiled(run.ending.to_string());
        }
        (Some(old), None) => return Effect::Averted(old),
        (None, None) => {}
    }
    let places = [None]
        .into_iter()
        .chain(comparable.iter().copied().map(Some));
    let mut parts = places.flat_map(|at| Part::ALL.iter().map(move |&part| (at, part)));
    let change = parts.find_map(|(at, part)| Change::between(recorded, run, at, part));
    change.map_or(Effect::None, Effect::State)
}

impl Effect {
    /// Whether `control`, which kept the recorded order, shows this too.
    pub fn shows_in(&self, recorded: &Life, control: &Life) -> bool {
        let has = |crash: &Crash| control.crash().is_some_and(|it| it.repeats(crash));
        match self {
            Self::Crash(crash) => has(crash),
            Self::Averted(crash) => !has(crash),
            Self::State(change) => match Change::between(recorded, control, change.at, change.part)
            {
                Some(noise) if change.gone.is_empty() => !noise.new.is_empty(),
                Some(noise) => change.gone.iter().all(|line| noise.gone.contains(line)),
                None => checkpoint(control, change.at).is_none(),
            },
            Self::None | Self::Spoiled(_) => false,
        }
    }

    /// Whether it is a difference that was gone by the end.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::State(Change { at: Some(_), .. }))
    }

    pub fn crash(&self) -> Option<&Crash> {
        match self {
            Self::Crash(crash) | Self::Averted(crash) => Some(crash),
            _ => None,
        }
    }

    /// What the other order does, as the end of a sentence.
    pub fn describe(&self) -> String {
        match self {
            Self::None => "has the same outcome and observable state".into(),
            Self::Crash(crash) => format!("crashes with {crash}"),
            Self::Averted(crash) => format!("avoids the recorded crash, {crash}"),
            Self::State(change) => {
                let quote = |lines: &[String]| match lines.first() {
                    Some(line) => format!("`{}`", line.chars().take(QUOTED).collect::<String>()),
                    None => "nothing".into(),
                };
                let (new, gone) = (quote(&change.new), quote(&change.gone));
                format!("leaves different {}: {new} in place of {gone}", change.part)
            }
            Self::Spoiled(why) => why.clone(),
        }
    }
}

fn checkpoint(life: &Life, at: Option<TaskId>) -> Option<&Checkpoint> {
    life.checkpoints()
        .rfind(|it| at.map_or(it.last, |task| it.task == task))
}

/// The windows from the newest activity's on. When the system hides an older one is its own affair.
fn foremost(views: &str) -> &str {
    let starts = views
        .rmatch_indices("\nwindow ")
        .map(|it| &views[it.0 + 1..]);
    let mut activities =
        starts.filter(|rest| rest.lines().next().is_some_and(|it| it.contains('.')));
    activities.next().unwrap_or(views)
}

impl Change {
    fn between(recorded: &Life, run: &Life, at: Option<TaskId>, part: Part) -> Option<Self> {
        let (old, new) = (
            checkpoint(recorded, at)?.part(part),
            checkpoint(run, at)?.part(part),
        );
        let [old, new] = [old, new].map(|text| {
            if part == Part::Views {
                foremost(text)
            } else {
                text
            }
        });
        let only = |ours: &str, theirs: &str| {
            let mut counts: FxHashMap<_, usize> = FxHashMap::default();
            theirs
                .lines()
                .for_each(|line| *counts.entry(line).or_default() += 1);
            let lines = ours.lines().filter(|line| {
                let count = counts.get_mut(line).filter(|count| **count > 0);
                count.map(|count| *count -= 1).is_none()
            });
            lines.map(|line| line.trim().to_owned()).collect::<Vec<_>>()
        };
        let (gone, new) = (only(old, new), only(new, old));
        (!gone.is_empty() || !new.is_empty()).then_some(Self {
            at,
            part,
            gone,
            new,
        })
    }
}

/// A value that a run got live, because the recording has none like it at that site.
pub(super) struct Invented {
    pub site: String,
    pub is_clock: bool,
}

/// The invented values that an effect may rest on: for a crash, those of the tasks that race or
/// crash, and otherwise any.
pub(super) fn invented(
    recorded: &Life,
    (header, run): (&Header, &Life),
    racers: &[TaskId],
) -> Vec<Invented> {
    fn values(life: &Life) -> impl Iterator<Item = (TaskId, SiteId, &Value)> {
        life.records.iter().filter_map(|record| match record {
            Record::Value {
                task, site, value, ..
            } => Some((*task, *site, value)),
            _ => None,
        })
    }
    let known: FxHashSet<_> = values(recorded)
        .map(|(_, site, value)| (site, value.to_string()))
        .collect();
    let crashed = run
        .records
        .iter()
        .find(|it| matches!(it, Record::Crash { .. }))
        .and_then(Record::task);
    let matters = |task| crashed.is_none_or(|crashed| crashed == task || racers.contains(&task));
    let new = values(run).filter(|(task, site, value)| {
        matters(*task) && !known.contains(&(*site, value.to_string()))
    });
    let sites: FxHashSet<_> = new.map(|it| it.1).collect();
    let index = Index::new(header, run);
    let sites = header
        .sites
        .iter()
        .filter(|it| sites.contains(&it.id) && !SCHEDULING.contains(&&*it.channel));
    sites
        .map(|it| Invented {
            site: index.describe_site(it.id),
            is_clock: it.channel == CLOCK,
        })
        .collect()
}
