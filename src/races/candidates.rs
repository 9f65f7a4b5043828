//! Finds the pairs of accesses that happens-before leaves unordered.
//!
//! Two threads' accesses to a volatile field, or under one lock, are no data race, and the read is
//! ordered after the write that it saw. They remain a candidate where the other order would find
//! null, since no lock prevents that.

use rustc_hash::FxHashMap;

use super::history::{At, History, Touch, What};
use super::order::{Edge, Inputs, Node, Order};
use super::race::Hazard;
use super::sighting::Role;
use super::source::Source;
use crate::instrument::probes::accesses::{Memory, Probe};

/// How many earlier reads, and how many writes, of one place an access is compared with.
const REMEMBERED: usize = 8;
/// How many occurrences of one race are kept, in all and in one setting.
const OCCURRENCES: usize = 8;
const ALIKE: usize = 2;
/// How many pairs of unguarded accesses by two threads are kept for pinning.
const MOST_UNGUARDED: usize = 2000;

/// Two unordered accesses, in their recorded order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pair {
    pub first: At,
    pub second: At,
    pub hazard: Hazard,
}

/// The occurrences of a race between two lines of code, the most dangerous first.
pub(super) struct Candidate {
    pub pairs: Vec<Pair>,
    /// What the user would have to do differently for it to be a race.
    pub inputs: Inputs,
}

pub(super) struct Analysis {
    pub candidates: Vec<Candidate>,
    /// Data races proper, whether or not they made a candidate.
    pub unguarded: Vec<(At, At)>,
    /// With the inputs as recorded, and in any order.
    edges: [Vec<Edge>; 2],
    /// Whether tasks far apart were taken to be ordered.
    pub has_horizon: bool,
}

/// A method and a line in it, or else the probe.
type Line = (u32, Result<u32, i32>);
type Key = (u32, [Line; 2]);

#[derive(Clone, Copy)]
struct Earlier {
    at: u32,
    task: u32,
    node: u32,
    probe: u32,
    /// The outermost and the innermost lock held, or 0.
    locks: [i32; 2],
    replaces_null: bool,
}

#[derive(Clone, Default)]
struct Uses {
    /// Reads, then writes; the newest last.
    earlier: [Vec<Earlier>; 2],
    holds_object: bool,
}

struct Detector<'h> {
    history: &'h History<'h>,
    order: Order<'h>,
    uses: Vec<Uses>,
    locks: Vec<Vec<i32>>,
    /// Whether each task has written under a lock, and not yet published that.
    has_written: Vec<bool>,
    found: FxHashMap<Key, Vec<Pair>>,
    unguarded: Vec<(At, At)>,
}

impl Pair {
    /// Tells apart occurrences that may end differently, such as those on two screens.
    pub fn setting(self, history: &History) -> [Option<u32>; 3] {
        let [first, second] = [self.first, self.second].map(|at| history.task(at));
        [first.opening, second.opening, first.screen]
    }
}

impl Analysis {
    pub fn of(history: &History) -> Self {
        let recorded = Detector::run(history, Inputs::AsRecorded);
        let mut free = Detector::run(history, Inputs::InAnyOrder);
        free.found
            .retain(|key, _| !recorded.found.contains_key(key));
        let both = [
            (recorded.found, Inputs::AsRecorded),
            (free.found, Inputs::InAnyOrder),
        ];
        let mut candidates: Vec<_> = both
            .into_iter()
            .flat_map(|(found, inputs)| {
                found
                    .into_values()
                    .map(move |pairs| Candidate { pairs, inputs })
            })
            .collect();
        candidates.sort_by_key(|it| (it.pairs[0].second, it.pairs[0].first));
        let (edges, has_horizon) = recorded.order.finish();
        Self {
            candidates,
            unguarded: recorded.unguarded,
            edges: [edges, free.order.finish().0],
            has_horizon,
        }
    }

    pub fn edges(&self, inputs: Inputs) -> &[Edge] {
        &self.edges[inputs as usize]
    }
}

fn line(probe: &Probe) -> Line {
    (probe.method, probe.line.ok_or(probe.id))
}

impl<'h> Detector<'h> {
    fn run(history: &'h History<'h>, inputs: Inputs) -> Self {
        let mut detector = Self {
            history,
            order: Order::new(history, inputs),
            uses: vec![Uses::default(); history.places.len()],
            locks: vec![Vec::new(); history.tasks.len()],
            has_written: vec![false; history.tasks.len()],
            found: FxHashMap::default(),
            unguarded: Vec::new(),
        };
        for (at, event) in history.events.iter().enumerate() {
            let task = event.task as usize;
            detector.order.advance(at);
            match event.what {
                What::Access(touch) => detector.access(at, task, touch),
                What::Cause(Role::Lock, lock, _) => detector.locks[task].push(lock as i32),
                What::Cause(Role::Unlock, lock, _) => detector.unlock(at, task, lock as i32),
                _ => {}
            }
        }
        detector.uses = Vec::new();
        detector
    }

    fn unlock(&mut self, at: At, task: usize, lock: i32) {
        let locks = &mut self.locks[task];
        if let Some(held) = locks.iter().rposition(|it| *it == lock) {
            locks.remove(held);
        }
        if std::mem::take(&mut self.has_written[task]) {
            self.order.publish(at);
        }
    }

    fn access(&mut self, at: At, task: usize, touch: Touch) {
        let history = self.history;
        let place = &history.places[touch.place as usize];
        if !(place.is_shared && place.is_written) {
            return;
        }
        let probe = &history.table.probes[touch.probe as usize];
        let (is_reference, is_volatile) = match probe.memory {
            Memory::Field {
                is_reference,
                is_volatile,
            } => (is_reference, is_volatile),
            Memory::Element | Memory::Collection => (false, false),
        };
        let held = &self.locks[task];
        let locks = [held.first(), held.last()].map(|lock| lock.copied().unwrap_or_default());
        let is_guarded = |other: &Earlier| {
            is_volatile
                || locks
                    .iter()
                    .any(|lock| *lock != 0 && other.locks.contains(lock))
        };
        let mut uses = std::mem::take(&mut self.uses[touch.place as usize]);
        let [reads, writes] = &uses.earlier;
        let reads = reads.iter().filter(|_| probe.writes);
        let mut seen = None;
        for (other, wrote) in reads
            .map(|it| (it, false))
            .chain(writes.iter().map(|it| (it, true)))
        {
            if other.task as usize == task || self.order.precedes(other.node as Node, task) {
                continue;
            }
            let first = other.at as At;
            let hazard = match (wrote, probe.writes) {
                (false, _) if touch.is_null => Hazard::UseAfterNull,
                (true, false) if other.replaces_null => Hazard::UseBeforeInit,
                _ => Hazard::Conflict,
            };
            // Going by the earlier event would miss the processor's cache nearly every time.
            let tasks = [other.task as usize, task].map(|it| &history.tasks[it]);
            let takes_turns = tasks[0].queue.is_some() && tasks[0].queue == tasks[1].queue;
            if !takes_turns && is_guarded(other) {
                seen = (!probe.writes).then_some((first, other.node as Node));
                let found_null = !probe.writes && history.access(first).0.is_null;
                if hazard == Hazard::Conflict && !found_null {
                    continue;
                }
            } else if !takes_turns && self.unguarded.len() < MOST_UNGUARDED {
                self.unguarded.push((first, at));
            }
            // A frame draws whatever the tasks before it left, and the next one draws the rest.
            let draws = tasks.iter().any(|it| it.source == Source::Drawing);
            if !(takes_turns && draws) {
                self.add(
                    place.field,
                    [other.probe, touch.probe],
                    Pair {
                        first,
                        second: at,
                        hazard,
                    },
                );
            }
        }
        if let Some(write) = seen {
            self.order.observe(write, at);
        }
        let stores_object = probe.writes && is_reference && !touch.is_null;
        let own = Earlier {
            at: at as u32,
            task: task as u32,
            node: self.order.node(task) as u32,
            probe: touch.probe,
            locks,
            replaces_null: stores_object && !uses.holds_object,
        };
        uses.holds_object = stores_object || uses.holds_object && !probe.writes;
        let earlier = &mut uses.earlier[usize::from(probe.writes)];
        // An access stands for an earlier one at the same probe only if it follows that one.
        earlier.retain(|other| {
            other.probe != own.probe
                || other.task != own.task && !self.order.precedes(other.node as Node, task)
        });
        earlier.drain(..earlier.len().saturating_sub(REMEMBERED - 1));
        earlier.push(own);
        self.uses[touch.place as usize] = uses;
        if probe.writes && place.crosses_threads {
            self.has_written[task] |= locks[0] != 0;
            if is_volatile {
                self.order.publish(at);
            }
        }
    }

    fn add(&mut self, field: u32, probes: [u32; 2], pair: Pair) {
        let history = self.history;
        let mut lines = probes.map(|it| line(&history.table.probes[it as usize]));
        lines.sort_unstable();
        let pairs = self.found.entry((field, lines)).or_default();
        let tasks = |it: &Pair| (history.owner(it.first), history.owner(it.second));
        let place = pairs.partition_point(|it| it.hazard <= pair.hazard);
        if place >= OCCURRENCES {
            return;
        }
        let alike = pairs[..place]
            .iter()
            .filter(|it| it.setting(history) == pair.setting(history));
        if alike.count() < ALIKE && pairs[..place].iter().all(|it| tasks(it) != tasks(&pair)) {
            pairs.insert(place, pair);
            pairs.truncate(OCCURRENCES);
        }
    }
}
