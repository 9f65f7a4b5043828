//! Chooses the saved state to return to when exploration stalls.
//!
//! A state is scored by its neighbourhood rather than alone: a menu earns nothing itself, yet is
//! the quickest way to screens that still do. The formula and its constants are those of the
//! TimeMachine paper (ICSE 2020). Untried inputs and nearness to a target are added to it.

use std::collections::BTreeMap;

use super::graph::{Graph, State};
use super::state::Id;

/// The length of the paths that make up a neighbourhood.
const STEPS: usize = 3;
const REWARD: f64 = 0.1;
const PENALTY: f64 = 0.1;
/// How many times an uninteresting state's first score an interesting one starts with.
const INTERESTING: f64 = 6.0;
/// What one untried tap adds. It does not wear off, so no input is left untried for good.
const UNTRIED: f64 = 4.0;
/// Keeps a state from being chosen for ever for a neighbour that it cannot reach again.
const VAIN_RESTORE: f64 = 0.6;
const AT_TARGET: f64 = 60.0;

impl Graph {
    fn fitness(&self, state: &State) -> f64 {
        let first = if state.is_interesting {
            INTERESTING
        } else {
            1.0
        };
        let wins = state.wins.min(30);
        let losses = state.visits.saturating_sub(state.wins).min(500);
        let earned = first * (1.0 + REWARD).powi(wins as i32) * (1.0 - PENALTY).powi(losses as i32);
        let closeness = f64::from(state.closeness);
        (earned + UNTRIED * self.frontier(state)) * (1.0 + AT_TARGET * closeness * closeness)
    }

    /// For each state, the mean over its paths of [`STEPS`] steps of the fitness along the path.
    /// A path that reaches a dead end stays there.
    fn neighbourhoods(&self) -> BTreeMap<Id, f64> {
        let places: BTreeMap<Id, usize> = self.states.keys().copied().zip(0..).collect();
        let next = |(place, state): (usize, &State)| {
            let known = state.successors().into_iter();
            let mut next: Vec<_> = known.filter_map(|id| places.get(&id).copied()).collect();
            next.extend(next.is_empty().then_some(place));
            next
        };
        let next: Vec<_> = self.states.values().enumerate().map(next).collect();
        let own: Vec<_> = self.states.values().map(|it| self.fitness(it)).collect();
        // The number of paths from each state, and the fitness along all of them together.
        let mut paths: Vec<_> = own.iter().map(|&own| (1.0, own)).collect();
        for _ in 0..STEPS {
            let longer = |(next, own): (&Vec<usize>, &f64)| {
                let count: f64 = next.iter().map(|&it| paths[it].0).sum();
                let sum: f64 = next.iter().map(|&it| paths[it].1).sum();
                (count, sum + count * own)
            };
            paths = next.iter().zip(&own).map(longer).collect();
        }
        let means = paths.into_iter().map(|(count, sum)| sum / count);
        self.states.keys().copied().zip(means).collect()
    }

    /// The saved state with the best neighbourhood. Asking counts as a visit, so that several
    /// devices do not all go to the same one.
    pub fn most_progressive(&mut self) -> Option<Id> {
        let scores = self.neighbourhoods();
        let saved = self.states.iter_mut().filter(|it| it.1.saved.is_some());
        let scored = saved.map(|(id, state)| {
            let wear = VAIN_RESTORE.powi(state.vain_restores.min(1000) as i32);
            (scores[id] * wear, *id, state)
        });
        let (_, id, state) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        state.visits += 1;
        state.vain_restores += 1;
        Some(id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::graph::tests::tap;
    use crate::fuzz::graph::{Gain, Saved};
    use crate::fuzz::state::Look;
    use crate::fuzz::state::tests::screen;

    /// A worn menu before a fresh screen that is not saved, and a less worn dead end.
    fn graph() -> (Graph, [Id; 3]) {
        let mut graph = Graph::default();
        let looks = ["a.Menu", "a.Fresh", "a.End"].map(|it| Look::of(&screen(it, &[])));
        let ids = looks.each_ref().map(|look| graph.enter(look).0);
        graph.connect(&tap(ids[0], &looks[0], "on"), Some(ids[1]), Gain::Nothing);
        for (id, visits) in ids.iter().zip([20, 0, 10]) {
            let state = graph.states.get_mut(id).unwrap();
            (state.is_interesting, state.visits) = (true, visits);
            state.saved = (visits > 0).then(|| Saved {
                file: String::new(),
                inputs: 0,
                attempt: 0,
            });
        }
        (graph, ids)
    }

    #[test]
    fn a_neighbourhood_is_the_mean_fitness_along_its_paths() {
        let (graph, [menu, _, end]) = graph();
        let scores = graph.neighbourhoods();
        let worn = |visits| 6.0 * 0.9_f64.powi(visits);
        assert!((scores[&menu] - (worn(20) + 3.0 * worn(0))).abs() < 1e-9);
        assert!((scores[&end] - 4.0 * worn(10)).abs() < 1e-9);
    }

    #[test]
    fn a_worn_menu_wins_by_its_neighbours_but_not_for_ever() {
        let (mut graph, [menu, fresh, end]) = graph();
        let chosen: Vec<_> = (0..6).map(|_| graph.most_progressive().unwrap()).collect();
        assert_eq!(chosen[0], menu);
        assert!(chosen.contains(&end) && !chosen.contains(&fresh));
    }
}
