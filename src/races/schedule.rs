//! Puts steps and pins in an order that Android could produce, and makes a plan of it.
//!
//! Whatever order is wanted, a step comes only after those that happen before it, a looper runs one
//! task at a time, and no message overtakes one that is due before it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::history::{At, History, What};
use super::order::Edge;
use super::sighting::{FRONT, Step};
use super::source::Source;
use crate::trace::{Life, Pin, Record, Start, TaskEnd, TaskId, Value};

/// A point at which a task waits for its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stop {
    pub at: At,
    /// Absent for a step of the recorded schedule.
    pub pin: Option<Pin>,
}

/// A life with another schedule.
pub(super) struct Derived {
    pub life: Life,
    /// Its schedule, which tells it from other plans of the same history.
    pub stops: Vec<Stop>,
    /// The checkpoints that still come after exactly what they came after when recorded.
    pub comparable: Vec<TaskId>,
}

impl Stop {
    /// The step at `at`, if it is one. A derived run takes its last checkpoint by itself.
    pub fn step(history: &History, at: At) -> Option<Self> {
        history.step(at)?;
        let is_last = history.task(at).start.payload.field("last") == &Value::Bool(true);
        (!is_last).then_some(Self { at, pin: None })
    }

    pub fn pin(at: At, pin: Option<Pin>) -> Option<Self> {
        pin.map(|_| Self { at, pin })
    }
}

struct Scheduler<'h> {
    history: &'h History<'h>,
    stops: &'h [Stop],
    /// The stops of each task, in order.
    own: Vec<Vec<usize>>,
    followers: Vec<Vec<usize>>,
    unmet: Vec<usize>,
    /// The tasks that are posted once each stop has passed.
    posts: FxHashMap<usize, Vec<usize>>,
    /// By queue: the tasks that have been posted and not started, in the order of their posts.
    queued: FxHashMap<i64, Vec<usize>>,
    busy: FxHashSet<i64>,
}

/// Orders `stops`, in which each task's own are in order. Of those that may come next, the one
/// with the lowest `rank` does; that is asked with how many have been placed. `None` if they cannot
/// all be placed.
pub(super) fn derive(
    history: &History,
    edges: &[Edge],
    stops: &[Stop],
    mut rank: impl FnMut(usize, usize) -> u64,
) -> Option<Derived> {
    let mut scheduler = Scheduler::new(history, edges, stops);
    let free = (0..stops.len()).filter(|&stop| scheduler.unmet[stop] == 0);
    let mut ready: BinaryHeap<_> = free.map(|stop| Reverse((rank(stop, 0), stop))).collect();
    let mut parked: FxHashMap<i64, Vec<_>> = FxHashMap::default();
    let mut order = Vec::with_capacity(stops.len());
    while let Some(next @ Reverse((_, stop))) = ready.pop() {
        if let Some(queue) = scheduler.blocking(stop) {
            parked.entry(queue).or_default().push(next);
            continue;
        }
        order.push(stops[stop]);
        if let Some(freed) = scheduler.place(stop) {
            ready.extend(parked.remove(&freed).unwrap_or_default());
        }
        for follower in std::mem::take(&mut scheduler.followers[stop]) {
            scheduler.unmet[follower] -= 1;
            if scheduler.unmet[follower] == 0 {
                ready.push(Reverse((rank(follower, order.len()), follower)));
            }
        }
    }
    (order.len() == stops.len()).then(|| plan(history, order))
}

impl<'h> Scheduler<'h> {
    fn new(history: &'h History<'h>, edges: &[Edge], stops: &'h [Stop]) -> Self {
        let mut own = vec![Vec::new(); history.tasks.len()];
        for (number, stop) in stops.iter().enumerate() {
            own[history.owner(stop.at)].push(number);
        }
        // The stop that lets an event happen, and the first that comes with it or after it.
        let before = |at: At| {
            let own: &[usize] = &own[history.owner(at)];
            own[..own.partition_point(|&it| stops[it].at <= at)]
                .last()
                .copied()
        };
        let after = |at: At| {
            let own: &[usize] = &own[history.owner(at)];
            own.get(own.partition_point(|&it| stops[it].at < at))
                .copied()
        };
        let between = edges
            .iter()
            .filter_map(|&(from, to)| before(from).zip(after(to)));
        let within = own
            .iter()
            .flat_map(|own| own.windows(2))
            .map(|it| (it[0], it[1]));
        let (mut followers, mut unmet) = (vec![Vec::new(); stops.len()], vec![0; stops.len()]);
        for (earlier, later) in between.chain(within).filter(|it| it.0 != it.1) {
            followers[earlier].push(later);
            unmet[later] += 1;
        }
        let mut posts: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut posted: Vec<_> = (0..history.tasks.len())
            .filter_map(|task| Some((history.queued_by(task)?.at, task)))
            .collect();
        posted.sort_unstable();
        for (at, task) in posted {
            before(at).inspect(|&stop| posts.entry(stop).or_default().push(task));
        }
        Self {
            history,
            stops,
            own,
            followers,
            unmet,
            posts,
            queued: FxHashMap::default(),
            busy: FxHashSet::default(),
        }
    }

    fn starts(&self, stop: usize) -> bool {
        self.history.step(self.stops[stop].at) == Some(Step::Start)
    }

    /// The queue that keeps a start from coming now, if one does.
    fn blocking(&self, stop: usize) -> Option<i64> {
        let (history, number) = (self.history, self.history.owner(self.stops[stop].at));
        let task = &history.tasks[number];
        let queue = task.queue.filter(|_| self.starts(stop))?;
        let delay = history.queued_by(number).map_or(0, |post| post.delay);
        let queued = self.queued.get(&queue).into_iter().flatten();
        // What came first when recorded may do so again, whatever the reason was.
        let mut ahead = queued
            .take_while(|&&other| other != number)
            .filter(|&&other| other < number);
        let overtakes = task.source.queues()
            && delay != FRONT
            && ahead.any(|&other| history.queued_by(other).is_some_and(|it| it.delay <= delay));
        (overtakes || self.busy.contains(&queue)).then_some(queue)
    }

    /// Returns the queue that the stop leaves free.
    fn place(&mut self, stop: usize) -> Option<i64> {
        for task in self.posts.remove(&stop).unwrap_or_default() {
            let queue = self.history.tasks[task].queue.unwrap_or_default();
            self.queued.entry(queue).or_default().push(task);
        }
        let number = self.history.owner(self.stops[stop].at);
        let queue = self.history.tasks[number].queue?;
        if self.starts(stop) {
            self.busy.insert(queue);
            self.queued
                .entry(queue)
                .or_default()
                .retain(|it| *it != number);
        }
        (self.own[number].last() == Some(&stop) && self.busy.remove(&queue)).then_some(queue)
    }
}

fn plan(history: &History, stops: Vec<Stop>) -> Derived {
    let (mut schedule, mut comparable) = (Vec::new(), Vec::new());
    let mut moved = FxHashSet::default();
    let mut earliest: Vec<_> = stops
        .iter()
        .rev()
        .scan(At::MAX, |least, stop| {
            *least = stop.at.min(*least);
            Some(*least)
        })
        .collect();
    let (mut furthest, mut clock) = (0, i64::MIN);
    for stop in &stops {
        let task = history.task(stop.at);
        let is_in_place = earliest.pop() == Some(stop.at) && furthest <= stop.at;
        if stop.at < furthest {
            moved.insert(task.start.task);
        }
        furthest = furthest.max(stop.at);
        if let Some(pin) = stop.pin {
            schedule.extend([Record::Pin(pin), Record::Mark { task: pin.task }]);
        } else if let What::Step(step, position) = history.events[stop.at].what {
            let mut record = history.life.records[position as usize].clone();
            if let Record::Start(Start { time, .. }) | Record::Resume { time, .. } = &mut record {
                clock = clock.max(*time);
                *time = clock;
            }
            // A guided run waits only for what ran app code, but an activity's end matters anyway.
            if let (Record::End { how, .. }, Source::Window) = (&mut record, task.source) {
                *how = TaskEnd::RanAppCode;
            }
            if step == Step::Start && task.source == Source::Checkpoint && is_in_place {
                comparable.push(task.start.task);
            }
            schedule.push(record);
        }
    }
    let in_place = FxHashSet::from_iter(comparable.iter().copied());
    // An operation must not wait for one that has been put off.
    let keyed = history.life.records.iter().filter(|record| match record {
        Record::Edge(edge) => !moved.contains(&edge.after_task),
        Record::Checkpoint(it) => in_place.contains(&it.task),
        _ => !record.is_scheduled(),
    });
    Derived {
        life: Life {
            before: history.life.before.clone(),
            records: keyed.cloned().chain(schedule).collect(),
            ending: history.life.ending.clone(),
        },
        stops,
        comparable,
    }
}
