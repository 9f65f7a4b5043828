//! Finds the first difference between one life of a recording and its strict replay.
//!
//! The runtime's word is not taken for it: a replay logs a whole trace of its own, and the two
//! schedules are walked side by side. What is keyed by task rather than placed in the schedule
//! (values, edges, checkpoints) is compared where its task ends.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::difference::{Difference, excerpts};
use crate::trace::{
    Checkpoint, Deviation, Header, Index, Life, Record, SiteId, TaskId, TaskKind, Value,
};

/// What one task logged beside the schedule.
#[derive(Default)]
struct Keyed<'a> {
    values: Vec<((SiteId, i32), &'a Value)>,
    edges: BTreeSet<(i32, TaskId, i32)>,
    checkpoint: Option<&'a Checkpoint>,
}

/// One life, arranged for comparing.
struct Side<'a> {
    index: &'a Index<'a>,
    schedule: Vec<&'a Record>,
    keyed: FxHashMap<TaskId, Keyed<'a>>,
    /// The first deviation, and how many entries of the schedule came before it.
    deviation: Option<(usize, &'a Deviation)>,
}

impl<'a> Side<'a> {
    /// `other` is the life that this one is compared with.
    fn new(index: &'a Index<'a>, life: &'a Life, other: &Index) -> Self {
        // A task that this run left unfinished is known to be silent only from the other.
        let is_unordered = |task| {
            index.is_unordered(task) && !is_drawn(other, task)
                || index.end(task).is_none()
                    && index.start(task).is_some()
                    && other.is_unordered(task)
        };
        let mut side = Self {
            index,
            schedule: Vec::new(),
            keyed: FxHashMap::default(),
            deviation: None,
        };
        let last = life
            .checkpoints()
            .find(|checkpoint| checkpoint.last)
            .map(|last| last.task);
        // Other threads run on while the process ends, and nothing orders what they log then.
        let mut is_over = false;
        for (record, task) in life
            .records
            .iter()
            .filter_map(|record| Some((record, record.task()?)))
        {
            match record {
                Record::Value {
                    site,
                    ordinal,
                    value,
                    ..
                } => {
                    side.keyed(task).values.push(((*site, *ordinal), value));
                }
                // Such an edge only marks how far an unfinished task had got.
                Record::Edge(edge) if edge.after_task == TaskId::NONE => {}
                Record::Edge(edge) => {
                    side.keyed(task)
                        .edges
                        .insert((edge.op, edge.after_task, edge.after_op));
                }
                Record::Checkpoint(checkpoint) => side.keyed(task).checkpoint = Some(checkpoint),
                _ if is_over => {}
                Record::Deviation(deviation) => {
                    side.deviation
                        .get_or_insert((side.schedule.len(), deviation));
                }
                _ if is_unordered(task) => {}
                _ => {
                    side.schedule.push(record);
                    is_over = matches!(record, Record::Crash { .. })
                        || matches!(record, Record::End { .. }) && Some(task) == last;
                }
            }
        }
        side
    }

    fn keyed(&mut self, task: TaskId) -> &mut Keyed<'a> {
        self.keyed.entry(task).or_default()
    }

    fn describe(&self, entry: &Record) -> String {
        let task = self.index.describe(entry.task().unwrap_or_default());
        match entry {
            Record::Start(_) => format!("the start of {task}"),
            Record::End { how, .. } => format!("the end ({how}) of {task}"),
            Record::Pause { .. } => format!("a wait in {task}"),
            Record::Resume { wake, result, .. } => {
                format!("the end of a wait ({wake}, {result}) in {task}")
            }
            Record::Crash { .. } => format!("a crash in {task}"),
            _ => format!("a cancellation by {task}"),
        }
    }
}

/// The first difference, and the task it is in. Outcomes are not compared here.
pub(super) fn first_difference(
    (header, recorded): (&Header, &Life),
    (replay_header, replayed): (&Header, &Life),
) -> Option<(TaskId, Difference)> {
    let is_cut = recorded.outcome().is_cut();
    let indices = (
        Index::new(header, recorded),
        Index::new(replay_header, replayed),
    );
    let ours = Side::new(&indices.0, recorded, &indices.1);
    let theirs = Side::new(&indices.1, replayed, &indices.0);
    for position in 0.. {
        let (a, b) = (
            ours.schedule.get(position).copied(),
            theirs.schedule.get(position).copied(),
        );
        if a.is_none() && is_cut {
            break;
        }
        if let Some((_, deviation)) = theirs.deviation.filter(|(at, _)| *at <= position) {
            let (kind, detail) = (deviation.kind, deviation.detail.clone());
            return Some((deviation.task, Difference::Deviation { kind, detail }));
        }
        let Some(task) = a.or(b).and_then(Record::task) else {
            break;
        };
        let difference = match (a, b) {
            (Some(a), Some(b)) if is_same_entry(&indices.0, a, b) => within(&ours, &theirs, a, b),
            (Some(Record::Crash { .. }), _) | (_, Some(Record::Crash { .. }))
                if recorded.outcome() != replayed.outcome() =>
            {
                Some(Difference::outcome(recorded.outcome(), replayed.outcome()))
            }
            _ => Some(Difference::Schedule {
                recorded: a.map(|entry| ours.describe(entry)),
                replayed: b.map(|entry| theirs.describe(entry)),
            }),
        };
        if let Some(difference) = difference {
            return Some((task, difference));
        }
    }
    // A task that never ended may have got further in one run than in the other. So may a class
    // initialiser, which has values but no place in the schedule.
    let mut seen: BTreeSet<_> = (ours.schedule.iter())
        .filter_map(|entry| entry.task().filter(|_| matches!(entry, Record::End { .. })))
        .collect();
    let mut unfinished = recorded
        .records
        .iter()
        .filter_map(Record::task)
        .filter(|task| seen.insert(*task));
    unfinished.find_map(|task| Some((task, keyed(&ours, &theirs, task, false)?)))
}

/// Whether the task is a frame that ran app code.
///
/// Such a frame must be in the same place in both runs, with the same values. It need not redraw
/// the same views: the render thread ends a ripple when it likes, and invalidates its view then.
fn is_drawn(index: &Index, task: TaskId) -> bool {
    is_frame(index, task) && index.end(task).is_some() && !index.is_unordered(task)
}

fn is_frame(index: &Index, task: TaskId) -> bool {
    (index.start(task)).is_some_and(|start| start.kind == TaskKind::Frame)
}

fn is_same_entry(index: &Index, a: &Record, b: &Record) -> bool {
    match (a, b) {
        (Record::End { task, .. }, Record::End { task: other, .. }) if is_frame(index, *task) => {
            task == other
        }
        (Record::Start(a), Record::Start(b)) => {
            (a.task, a.kind, a.name, a.looper) == (b.task, b.kind, b.name, b.looper)
        }
        (
            Record::Resume {
                task, wake, result, ..
            },
            Record::Resume {
                task: other,
                wake: woken,
                result: got,
                ..
            },
        ) => (task, wake, result) == (other, woken, got),
        (Record::Crash { task, .. }, Record::Crash { task: other, .. }) => task == other,
        _ => a == b,
    }
}

/// Compares what hangs on an entry that both schedules have.
fn within(ours: &Side, theirs: &Side, a: &Record, b: &Record) -> Option<Difference> {
    match (a, b) {
        (Record::Start(a), Record::Start(b)) if a.payload != b.payload => {
            let (recorded, replayed) = excerpts(&a.payload.to_string(), &b.payload.to_string());
            Some(Difference::Payload { recorded, replayed })
        }
        (Record::End { task, .. } | Record::Crash { task, .. }, _) => {
            keyed(ours, theirs, *task, true)
        }
        _ => None,
    }
}

/// Compares what `task` logged. Unless it `has_ended`, only what both runs got to counts.
fn keyed(ours: &Side, theirs: &Side, task: TaskId, has_ended: bool) -> Option<Difference> {
    let nothing = Keyed::default();
    let (a, b) = (
        ours.keyed.get(&task).unwrap_or(&nothing),
        theirs.keyed.get(&task).unwrap_or(&nothing),
    );
    if a.values != b.values {
        let [recorded, replayed] =
            [a, b].map(|side| side.values.iter().copied().collect::<BTreeMap<_, _>>());
        for (key, _) in a.values.iter().chain(&b.values) {
            let (was, is) = (recorded.get(key), replayed.get(key));
            if was != is && (has_ended || was.and(is).is_some()) {
                let text =
                    |value: Option<&&Value>| value.map(ToString::to_string).unwrap_or_default();
                let (recorded, replayed) = excerpts(&text(was), &text(is));
                let site = if was.is_some() { ours } else { theirs }
                    .index
                    .describe_site(key.0);
                let (recorded, replayed) = (was.and(Some(recorded)), is.and(Some(replayed)));
                return Some(Difference::Value {
                    site,
                    recorded,
                    replayed,
                });
            }
        }
    }
    let (was, is) = (
        a.edges.difference(&b.edges).next(),
        b.edges.difference(&a.edges).next(),
    );
    if was.and(is).is_some() || has_ended && was.or(is).is_some() {
        let words = |side: &Side, (op, task, after): &(i32, TaskId, i32)| {
            format!(
                "operation {op} after operation {after} of {}",
                side.index.describe(*task)
            )
        };
        let (recorded, replayed) = (
            was.map(|edge| words(ours, edge)),
            is.map(|edge| words(theirs, edge)),
        );
        return Some(Difference::Order { recorded, replayed });
    }
    match (a.checkpoint, b.checkpoint) {
        (Some(a), Some(b)) => Difference::between(a, b),
        (a, b) if has_ended && a.or(b).is_some() => {
            let [recorded, replayed] = [a, b].map(|side| side.map(|_| "a checkpoint".to_owned()));
            Some(Difference::Schedule { recorded, replayed })
        }
        _ => None,
    }
}
