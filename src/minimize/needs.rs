//! Leaves values and then the order of tasks to chance, to see which of them a crash needs.
//!
//! A trace always holds every value and a whole schedule, or it would not replay. So what is gained
//! here is a run in which only the needed ones are forced, and the knowledge of which those are.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::search::{Trial, size};
use crate::session::Error;
use crate::trace::{Index, NameId, Record, SiteId, Start, TaskKind, Trace};

/// A race may be won by luck, so a candidate has to crash this many times in a row.
pub(super) const REPEATS: usize = 3;
/// The channel of the values that belong to no site of the app's.
const OUTSIDE: &str = "Answers from outside";

/// What a crash needs besides its inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Needs {
    /// The channels whose values must be the recorded ones.
    pub values: Vec<String>,
    /// The work that must run at its recorded turn, in words.
    pub order: Vec<String>,
}

/// What `trace` needs, and a run that was given no more than that if anything could go.
pub(super) fn find(trial: &mut impl Trial, trace: &Trace) -> Result<(Needs, Option<Trace>), Error> {
    let mut loosening = Loosening {
        trial,
        plan: trace.clone(),
        run: None,
    };
    let values = loosening.needed(&channels(trace), &forget_values)?;
    let order = loosening.needed(&work(trace), &unschedule)?;
    let run = loosening.run.filter(|run| size(run) <= size(trace));
    let order = order.into_iter().map(|(.., words)| words).collect();
    Ok((Needs { values, order }, run))
}

struct Loosening<'a, T> {
    trial: &'a mut T,
    /// The trace, less all that has proved needless.
    plan: Trace,
    run: Option<Trace>,
}

impl<T: Trial> Loosening<'_, T> {
    fn needed<P: Clone>(
        &mut self,
        parts: &[P],
        remove: &impl Fn(&mut Trace, &[P]),
    ) -> Result<Vec<P>, Error> {
        if parts.is_empty() || self.trial.is_over() {
            return Ok(parts.to_vec());
        }
        let mut plan = self.plan.clone();
        remove(&mut plan, parts);
        let mut run = None;
        for _ in 0..REPEATS {
            run = self.trial.crash(plan.clone())?;
            if run.is_none() {
                break;
            }
        }
        if run.is_some() {
            (self.plan, self.run) = (plan, run);
            return Ok(Vec::new());
        }
        if parts.len() == 1 {
            return Ok(parts.to_vec());
        }
        let (first, second) = parts.split_at(parts.len() / 2);
        Ok([self.needed(first, remove)?, self.needed(second, remove)?].concat())
    }
}

fn channel(trace: &Trace, site: SiteId) -> &str {
    let found = trace.header.sites.iter().find(|it| it.id == site);
    found.map_or(OUTSIDE, |site| &site.channel)
}

fn sites(trace: &Trace) -> FxHashSet<SiteId> {
    let records = trace.lives.iter().flat_map(|life| &life.records);
    let sites = records.filter_map(|record| match record {
        Record::Value { site, .. } => Some(*site),
        _ => None,
    });
    sites.collect()
}

fn channels(trace: &Trace) -> Vec<String> {
    let channels = sites(trace).into_iter().map(|it| channel(trace, it).into());
    Vec::from_iter(std::collections::BTreeSet::from_iter(channels))
}

fn forget_values(trace: &mut Trace, channels: &[String]) {
    let mut gone = sites(trace);
    gone.retain(|site| channels.iter().any(|it| it == channel(trace, *site)));
    for life in &mut trace.lives {
        let is_gone = |it: &Record| matches!(it, Record::Value { site, .. } if gone.contains(site));
        life.records.retain(|it| !is_gone(it));
    }
}

/// The app's own work, by life and name. All the runs of one name go together, since a task's id
/// counts them.
fn work(trace: &Trace) -> Vec<(usize, NameId, String)> {
    let is_apps = |it: &&Start| {
        matches!(
            it.kind,
            TaskKind::AppMessage | TaskKind::Thread | TaskKind::Job
        )
    };
    let mut work = Vec::new();
    for (number, life) in trace.lives.iter().enumerate() {
        let (index, mut seen) = (Index::new(&trace.header, life), FxHashSet::default());
        let firsts = life.starts().filter(is_apps);
        let firsts = firsts.filter(|start| seen.insert(start.name));
        work.extend(firsts.map(|start| (number, start.name, index.work(start))));
    }
    work
}

fn unschedule(trace: &mut Trace, work: &[(usize, NameId, String)]) {
    for (number, life) in trace.lives.iter_mut().enumerate() {
        let own = work.iter().filter(|it| it.0 == number);
        let names: FxHashSet<_> = own.map(|it| it.1).collect();
        let tasks = life.starts().filter(|start| names.contains(&start.name));
        life.unschedule(&tasks.map(|start| start.task).collect());
    }
}
