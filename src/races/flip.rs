//! Plans the other order of a pair, as something that could have happened.
//!
//! The first access is put off until after the second, with all that depends on it; everything else
//! keeps its place. Only some things can be late: a thread, a delayed message, the system, the
//! user. A message that is due cannot be overtaken, so it is its post that must be put off, and so
//! on backwards until something can be late, or until the second access would have to wait too.

use rustc_hash::FxHashMap;

use super::candidates::Pair;
use super::history::{At, History, What};
use super::order::Edge;
use super::race::Hazard;
use super::schedule::{self, Derived, Stop};
use super::sighting::{FRONT, Role, Step};
use super::source::Source;

/// Why a pair cannot be flipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    /// The second access needs something that comes with the first.
    Depends,
    /// A task would have to be held that a derived run leaves live.
    Unscheduled,
}

/// For each task that is put off: its first event that is.
type Late = FxHashMap<usize, At>;

struct Planner<'h> {
    history: &'h History<'h>,
    edges: Vec<Edge>,
    second: At,
    /// The last event that may go ahead of the first access.
    end: At,
    /// For each task: its last event that the second access needs.
    needed: FxHashMap<usize, At>,
}

/// What some cuts put off.
struct Spread {
    late: Late,
    /// A post, and an earlier one that it must get ahead of. That one's task has to finish before
    /// the second access, so it is held only until then.
    swaps: Vec<Edge>,
}

/// What a pass over the events between the two accesses has seen to be waiting.
#[derive(Default)]
struct Waiting {
    /// By queue: the task that is held while it has the queue.
    holders: FxHashMap<i64, usize>,
    /// By queue: the tasks that have been posted but not started.
    queued: FxHashMap<i64, Vec<usize>>,
    /// By lock: where a held task took it.
    locks: FxHashMap<i64, At>,
    has_input: bool,
    swaps: Vec<Edge>,
}

pub(super) fn flip(history: &History, edges: &[Edge], pair: Pair) -> Result<Derived, Obstacle> {
    let Pair { first, second, .. } = pair;
    let is_live = |at| history.task(at).source == Source::Drawing || history.task(at).parks;
    let mut planner = Planner {
        history,
        // A guarded read follows the write that it saw, which is the very order to undo.
        edges: edges
            .iter()
            .copied()
            .filter(|edge| *edge != (first, second))
            .collect(),
        second,
        end: window_end(history, pair),
        needed: FxHashMap::from_iter([(history.owner(second), second)]),
    };
    planner.find_needed();
    let takes_turns = history.share_queue(first, second);
    let mut cut = if takes_turns {
        history.task(first).first
    } else {
        first
    };
    let mut cuts = Late::default();
    let spread = loop {
        cut = planner.holdable(cut);
        if is_live(cut) || is_live(second) {
            return Err(Obstacle::Unscheduled);
        }
        if planner.is_needed(cut)
            || cuts
                .insert(history.owner(cut), cut)
                .is_some_and(|it| it <= cut)
        {
            return Err(Obstacle::Depends);
        }
        match planner.spread(&cuts)? {
            Ok(spread) => break spread,
            Err(earlier) => cut = earlier,
        }
    };
    let stops = planner.stops(&cuts, &spread, pair, takes_turns);
    planner.edges.extend(spread.swaps);
    schedule::derive(history, &planner.edges, &stops, |stop, _| stop as u64)
        .ok_or(Obstacle::Depends)
}

/// A null may be replaced at once, so such a flip is kept tight. In any other, an access that the
/// user set off stands for all that comes of it, such as the end of an activity, which the probes
/// cannot see. So the first task waits until the app has come to rest.
fn window_end(history: &History, pair: Pair) -> At {
    let source = history.task(pair.second).source;
    let is_users = source.is_input() || matches!(source, Source::Window | Source::Framework);
    if pair.hazard != Hazard::Conflict || !is_users || !history.share_queue(pair.first, pair.second)
    {
        return pair.second;
    }
    let later = history.tasks[history.owner(pair.second) + 1..].iter();
    let quiet = later.take_while(|it| !matches!(it.source, Source::Gesture | Source::Action));
    let rests = quiet.filter(|it| matches!(it.source, Source::Checkpoint | Source::Window));
    rests.last().map_or(pair.second, |it| it.last)
}

impl Planner<'_> {
    fn find_needed(&mut self) {
        for index in (0..self.edges.len()).rev() {
            let (from, to) = self.edges[index];
            if self.is_needed(to) {
                let needed = self.needed.entry(self.history.owner(from)).or_default();
                *needed = from.max(*needed);
            }
        }
    }

    fn is_needed(&self, at: At) -> bool {
        self.needed
            .get(&self.history.owner(at))
            .is_some_and(|last| at <= *last)
    }

    /// The last event up to `at` before which its task can be held. A gesture is held as a whole.
    fn holdable(&self, at: At) -> At {
        let (history, task) = (self.history, self.history.owner(at));
        let own = (history.tasks[task].first..=at)
            .rev()
            .filter(|&it| history.owner(it) == task);
        let mut holds =
            own.filter(|&it| history.step(it).is_some() || history.pin_before(it).is_some());
        let at = holds.next().unwrap_or(at);
        if history.step(at) != Some(Step::Start) || history.tasks[task].source != Source::Sequel {
            return at;
        }
        let mut earlier = history.tasks[..task].iter().rev();
        earlier
            .find(|it| it.source == Source::Gesture)
            .map_or(at, |it| it.first)
    }

    /// Works out what these cuts put off. The inner error is an event that must be put off as well.
    fn spread(&self, cuts: &Late) -> Result<Result<Spread, At>, Obstacle> {
        let history = self.history;
        let (mut late, mut waiting) = (Late::default(), Waiting::default());
        let start = cuts.values().copied().min().unwrap_or_default();
        let mut edges = &self.edges[self.edges.partition_point(|edge| edge.1 < start)..];
        for at in start..=self.end {
            let task = history.owner(at);
            let count = edges.iter().take_while(|edge| edge.1 == at).count();
            let incoming = edges.split_off(..count).unwrap_or_default();
            if late.contains_key(&task) {
                continue;
            }
            let mut waits = cuts.get(&task) == Some(&at)
                || incoming.iter().any(|edge| self.is_late(&late, edge.0));
            match history.events[at].what {
                What::Step(Step::Start, _) if !waits => match self.must_wait(task, &mut waiting) {
                    Ok(must) => waits = must,
                    Err(earlier) => return Ok(Err(earlier)),
                },
                What::Cause(Role::Lock, lock, _) if !waits && waiting.locks.contains_key(&lock) => {
                    return Ok(Err(waiting.locks[&lock]));
                }
                _ => {}
            }
            if waits && self.is_needed(at) {
                return Err(Obstacle::Depends);
            }
            if waits {
                late.insert(task, at);
                self.note_waiting(at, &late, &mut waiting);
            }
        }
        Ok(Ok(Spread {
            late,
            swaps: waiting.swaps,
        }))
    }

    fn is_late(&self, late: &Late, at: At) -> bool {
        late.get(&self.history.owner(at))
            .is_some_and(|first| at >= *first)
    }

    /// Whether a task that is ready has to wait all the same, or else what must wait for its sake.
    fn must_wait(&self, number: usize, waiting: &mut Waiting) -> Result<bool, At> {
        let (history, task) = (self.history, &self.history.tasks[number]);
        let is_needed = self.is_needed(task.first);
        let Some(queue) = task.queue else {
            return Ok(false);
        };
        if task.source.is_input() && waiting.has_input && !is_needed {
            return Ok(true);
        }
        if let Some(&holder) = waiting.holders.get(&queue) {
            return if is_needed {
                Err(history.tasks[holder].first)
            } else {
                Ok(true)
            };
        }
        let (posted, delay) = history
            .queued_by(number)
            .map_or((task.first, 0), |it| (it.at, it.delay));
        let ahead = waiting.queued.get(&queue).into_iter().flatten();
        let ahead = ahead.filter_map(|&other| history.queued_by(other));
        let overtakes = task.source.queues() && delay != FRONT;
        for post in ahead.filter(|it| overtakes && it.delay <= delay && it.at <= posted) {
            let poster = history.task(post.at);
            let can_swap = poster.queue == task.queue
                && self.is_needed(poster.first)
                && [posted, post.at]
                    .iter()
                    .all(|&at| history.pin_before(at).is_some());
            match (is_needed, poster.queue) {
                (true, _) if can_swap => waiting.swaps.push((posted, post.at)),
                (false, Some(_)) => return Ok(true),
                _ => return Err(post.at),
            }
        }
        Ok(false)
    }

    fn note_waiting(&self, at: At, late: &Late, waiting: &mut Waiting) {
        let (history, number, task) = (self.history, self.history.owner(at), self.history.task(at));
        waiting.has_input |= task.source.is_input();
        waiting.locks.extend(self.locks_held(at));
        let is_posted = history
            .queued_by(number)
            .is_some_and(|post| !self.is_late(late, post.at));
        match task.queue {
            Some(queue) if at != task.first => drop(waiting.holders.insert(queue, number)),
            Some(queue) if is_posted => waiting.queued.entry(queue).or_default().push(number),
            _ => {}
        }
    }

    /// The locks that a task has just before an event, each with the event that took it.
    fn locks_held(&self, at: At) -> Vec<(i64, At)> {
        let (history, task, mut held) = (self.history, self.history.owner(at), Vec::new());
        for earlier in (history.tasks[task].first..at).filter(|&it| history.owner(it) == task) {
            match history.events[earlier].what {
                What::Cause(Role::Lock, lock, _) => held.push((lock, earlier)),
                What::Cause(Role::Unlock, lock, _) => {
                    held.iter()
                        .rposition(|it| it.0 == lock)
                        .map(|it| held.remove(it));
                }
                _ => {}
            }
        }
        held.reverse();
        held
    }

    /// The steps and pins of the flip, in the order wanted.
    fn stops(&self, cuts: &Late, spread: &Spread, pair: Pair, takes_turns: bool) -> Vec<Stop> {
        let (history, second, late) = (self.history, self.second, &spread.late);
        let (mut stops, mut put_off, mut unheld) = (Vec::new(), Vec::new(), late.clone());
        for at in 0..=self.end {
            let (task, step) = (history.owner(at), Stop::step(history, at));
            if !self.is_late(late, at) {
                let swaps = spread.swaps.iter().any(|swap| swap.0 == at || swap.1 == at);
                stops.extend(step.or(Stop::pin(at, history.pin_before(at).filter(|_| swaps))));
                continue;
            }
            // A task that only follows a late one is held before it can post or wake anything.
            let is_hold =
                cuts.get(&task) == Some(&at) || matches!(history.events[at].what, What::Post(_));
            let pin = history
                .pin_before(at)
                .filter(|_| is_hold && unheld.contains_key(&task));
            if let Some(stop) = step.or(Stop::pin(at, pin)) {
                unheld.remove(&task);
                put_off.push(stop);
            }
        }
        if !takes_turns {
            let done = Stop::pin(second, history.pin_after(second));
            stops.extend(done);
            // Left to run on, the second task might undo its access before the first could see it.
            let is_free = |at| self.locks_held(at).is_empty();
            if put_off.first().is_some_and(|it| it.at == pair.first)
                && is_free(pair.first)
                && is_free(second)
            {
                let seen = Stop::pin(pair.first, history.pin_after(pair.first));
                put_off.splice(1..1, seen.into_iter().chain(done));
            }
        }
        stops.extend(put_off);
        stops.extend((self.end + 1..history.events.len()).filter_map(|at| Stop::step(history, at)));
        stops
    }
}
