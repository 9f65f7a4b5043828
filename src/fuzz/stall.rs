//! Notices that a run has stopped getting anywhere: a dead end, a loop, or just no new code.
//!
//! TimeMachine waits for 200 blind events before it calls a screen a dead end. Aimed inputs say
//! the same much sooner, and going back costs about as much as twenty of them.

use std::collections::{BTreeSet, VecDeque};

use super::graph::Graph;
use super::state::Id;

/// How many changes of state are searched for a loop.
const WINDOW: usize = 10;
/// The share of them that must be repeats, or among the most visited fifth of all states.
const LOOPING: f64 = 0.8;
/// A state with less than this left to try, in taps, is exhausted.
const EXHAUSTED: f64 = 0.5;

/// Why a run is given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stall {
    DeadEnd,
    Loop,
    Drought,
}

/// The recent past of one run.
pub(super) struct Progress {
    /// How many gestures without a gain are always allowed.
    patience: usize,
    recent: VecDeque<Id>,
    since_change: usize,
    since_gain: usize,
}

impl Progress {
    pub fn new(patience: usize) -> Self {
        Self {
            patience,
            recent: VecDeque::new(),
            since_change: 0,
            since_gain: 0,
        }
    }

    /// Notes the state after a gesture, and whether that found new code.
    pub fn note(&mut self, state: Id, has_gained: bool) {
        self.since_gain = if has_gained { 0 } else { self.since_gain + 1 };
        self.since_change += 1;
        if self.recent.back() != Some(&state) {
            self.since_change = 0;
            self.recent.push_back(state);
            self.recent
                .drain(..self.recent.len().saturating_sub(WINDOW));
        }
    }

    pub fn stall(&self, graph: &Graph) -> Option<Stall> {
        let state = graph.states.get(self.recent.back()?)?;
        if self.since_gain > 4 * self.patience {
            return Some(Stall::Drought);
        }
        if self.since_gain < self.patience || graph.frontier(state) >= EXHAUSTED {
            return None;
        }
        if self.since_change >= self.patience {
            return Some(Stall::DeadEnd);
        }
        self.is_looping(graph).then_some(Stall::Loop)
    }

    fn is_looping(&self, graph: &Graph) -> bool {
        let mut visits: Vec<_> = graph.states.values().map(|it| it.visits).collect();
        let fifth = visits.len() / 5;
        let often = *visits.select_nth_unstable_by(fifth, |a, b| b.cmp(a)).1;
        let is_worn = |id| graph.states.get(id).is_some_and(|it| it.visits > often);
        let mut seen = BTreeSet::new();
        let stale = self
            .recent
            .iter()
            .filter(|&id| !seen.insert(id) | is_worn(id));
        stale.count() as f64 / WINDOW as f64 >= LOOPING
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::graph::tests::tap;
    use crate::fuzz::state::Look;
    use crate::fuzz::state::tests::screen;

    /// The first stall on a path through numbered states, and after how many gestures it comes.
    fn stall(path: impl Iterator<Item = usize>, has_untried: bool) -> Option<(usize, Stall)> {
        let (mut graph, mut progress) = (Graph::default(), Progress::new(12));
        path.zip(1..).take(100).find_map(|(number, gestures)| {
            let look = Look::of(&screen(&format!("a.S{number}"), &[]));
            let (id, _) = graph.enter(&look);
            let untried = has_untried.then(|| tap(id, &look, "new").prospect);
            graph.states.get_mut(&id)?.prospects = Vec::from_iter(untried);
            progress.note(id, false);
            Some((gestures, progress.stall(&graph)?))
        })
    }

    #[test]
    fn dead_ends_and_loops_are_noticed_unless_something_is_left_to_try() {
        let (same, circle) = (std::iter::repeat(0), (0..2).cycle());
        assert_eq!(stall(same.clone(), false), Some((13, Stall::DeadEnd)));
        assert_eq!(stall(circle, false), Some((12, Stall::Loop)));
        assert_eq!(stall(0.., false), Some((49, Stall::Drought)));
        assert_eq!(stall(same, true), Some((49, Stall::Drought)));
    }
}
