//! Pins the data races of a run, so that a strict replay repeats them too.

use rustc_hash::FxHashMap;

use super::candidates::Analysis;
use super::history::{At, History, What};
use super::trial::sightings;
use crate::instrument::probes::accesses::Table;
use crate::session::Finished;
use crate::trace::{Life, Record, Trace};

/// The run's trace with a pin on each side of every data race that its schedule leaves open, or
/// `None` if it leaves none.
pub(super) fn pinned(run: &Finished, table: &Table) -> Option<Trace> {
    let mut trace = None;
    for (number, life) in run.trace.lives.iter().enumerate() {
        let history = History::read(&run.trace.header, life, table, sightings(run, number));
        if let Some(life) = pinned_life(&history) {
            trace.get_or_insert_with(|| run.trace.clone()).lives[number] = life;
        }
    }
    trace
}

fn pinned_life(history: &History) -> Option<Life> {
    let mut steps = vec![Vec::new(); history.tasks.len()];
    let mut all = Vec::new();
    for (at, event) in history.events.iter().enumerate() {
        if let What::Step(_, position) = event.what {
            steps[event.task as usize].push(at);
            all.push((at, position as usize));
        }
    }
    let around = |at: At| {
        let own = &steps[history.owner(at)];
        let (before, after) = own.split_at(own.partition_point(|step| *step < at));
        (before.last().copied(), after.first().copied())
    };
    let mut points = Vec::new();
    for (first, second) in Analysis::of(history).unguarded {
        if around(first)
            .1
            .is_none_or(|next| Some(next) > around(second).0)
        {
            points.extend([(first, true), (second, false)]);
        }
    }
    points.sort_unstable();
    points.dedup();
    let mut added: FxHashMap<usize, Vec<Record>> = FxHashMap::default();
    for (at, is_after) in points {
        let pin = if is_after {
            history.pin_after(at)
        } else {
            history.pin_before(at)
        }?;
        let (_, position) = all[..all.partition_point(|step| step.0 < at)].last()?;
        let records = [Record::Pin(pin), Record::Mark { task: pin.task }];
        added.entry(*position).or_default().extend(records);
    }
    if added.is_empty() {
        return None;
    }
    let records = history
        .life
        .records
        .iter()
        .enumerate()
        .flat_map(|(position, record)| {
            [record.clone()]
                .into_iter()
                .chain(added.remove(&position).unwrap_or_default())
        });
    Some(Life {
        before: history.life.before.clone(),
        records: records.collect(),
        ending: history.life.ending.clone(),
    })
}
