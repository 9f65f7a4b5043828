//! The states that a campaign has seen, what led from one to another, and what is left to try.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::state::{Id, Look};

/// Past this many states, a new screen is known by its activity alone.
const MOST_STATES: usize = 20_000;
/// Past this many wordings of one layout, the rest share a state: they are content, not screens.
const MOST_WORDINGS: usize = 96;
/// Past this many, an input that has been tried is remembered only in its own state.
const MOST_TRIED: usize = 200_000;
const MOST_EDGES: usize = 256;

/// An input that a state offers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Prospect {
    /// The same for this input wherever it is offered.
    pub key: Id,
    /// The same for inputs that probably do the same, such as a tap on any row of one list.
    pub kind: Id,
    /// What it is worth before anything is known; a tap has 1.
    pub weight: f32,
}

/// What came of one input in one state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Edge {
    /// Where it last led. `None` if it left the app or ended the run.
    pub to: Option<Id>,
    pub tries: u32,
    pub words: String,
    /// The wording of the screen on which it was last made.
    wording: Id,
}

/// How to get back to a state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Saved {
    /// The name of its prefix in the corpus.
    pub file: String,
    /// How many inputs that has.
    pub inputs: usize,
    /// Which way of restoring it to try next.
    pub attempt: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct State {
    pub layout: Id,
    pub label: String,
    /// Whether it has been reached together with new code.
    pub is_interesting: bool,
    /// How often it was restored, or left by an input that had been tried there before.
    pub visits: u32,
    /// How many interesting states it led to.
    pub wins: u32,
    /// How many restores in a row found nothing new.
    pub vain_restores: u32,
    /// How near it is to the target, from 0 to 1.
    #[serde(skip)]
    pub closeness: f32,
    pub prospects: Vec<Prospect>,
    pub edges: BTreeMap<Id, Edge>,
    pub saved: Option<Saved>,
}

/// How an input has done, over all states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tally {
    tries: u32,
    /// How often the run ended after it.
    fatal: u32,
}

/// What an input brought.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gain {
    Nothing,
    NewState,
    NewCode,
}

/// An input that was made.
#[derive(Clone, Debug)]
pub(super) struct Move {
    pub from: Id,
    pub wording: Id,
    pub prospect: Prospect,
    pub words: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Graph {
    pub states: BTreeMap<Id, State>,
    /// The layouts that behave as several states, with the wordings that have one of their own.
    split: BTreeMap<Id, BTreeSet<Id>>,
    tried: BTreeMap<Id, Tally>,
    /// By kind of input: roughly, how many tries since one found anything.
    barren: BTreeMap<Id, f32>,
}

impl Graph {
    /// The state of a screen, and whether this is its first visit.
    pub fn enter(&mut self, look: &Look) -> (Id, bool) {
        let mut id = look.layout;
        if let Some(wordings) = self.split.get_mut(&look.layout)
            && (wordings.len() < MOST_WORDINGS || wordings.contains(&look.wording))
        {
            wordings.insert(look.wording);
            id = id.and(look.wording);
        }
        if self.states.len() >= MOST_STATES && !self.states.contains_key(&id) {
            id = Id::of(&look.activity);
        }
        let is_new = !self.states.contains_key(&id);
        self.states.entry(id).or_insert_with(|| State {
            layout: look.layout,
            label: look.place.clone(),
            is_interesting: false,
            visits: 0,
            wins: 0,
            vain_restores: 0,
            closeness: 0.0,
            prospects: Vec::new(),
            edges: BTreeMap::new(),
            saved: None,
        });
        (id, is_new)
    }

    /// Whether a screen is the one that the state stands for.
    pub fn shows(&self, id: Id, look: &Look) -> bool {
        (self.states.get(&id)).is_some_and(|state| state.layout == look.layout)
    }

    /// Whether the state is one of several with its layout.
    pub fn is_refined(&self, id: Id) -> bool {
        (self.states.get(&id)).is_some_and(|state| state.layout != id)
    }

    /// Notes where an input led. If it led elsewhere on another wording, the layout is split.
    pub fn connect(&mut self, made: &Move, to: Option<Id>, gain: Gain) {
        let Prospect { key, kind, .. } = made.prospect;
        if self.tried.len() < MOST_TRIED || self.tried.contains_key(&key) {
            self.tried.entry(key).or_default().tries += 1;
        }
        let barren = self.barren.entry(kind).or_default();
        *barren = match gain {
            Gain::Nothing => *barren + 1.0,
            Gain::NewState => *barren + 0.25,
            Gain::NewCode => *barren / 2.0,
        };
        let layout_of = |id: Option<Id>| Some(self.states.get(&id?)?.layout);
        let known = (self.states.get(&made.from)).and_then(|state| state.edges.get(&key));
        let behaves_as_two =
            known.is_some_and(|it| it.wording != made.wording && layout_of(it.to) != layout_of(to));
        let tries = known.map_or(0, |edge| edge.tries);
        let Some(state) = self.states.get_mut(&made.from) else {
            return;
        };
        if behaves_as_two {
            self.split.entry(state.layout).or_default();
        }
        state.visits += u32::from(tries > 0);
        state.wins += u32::from(gain == Gain::NewCode && to != Some(made.from));
        if tries > 0 || state.edges.len() < MOST_EDGES {
            let edge = Edge {
                to,
                tries: tries + 1,
                words: made.words.clone(),
                wording: made.wording,
            };
            state.edges.insert(key, edge);
        }
    }

    /// Notes what a state offers now. If that is mostly other taps than last time, the layout is
    /// split: it is one screen of code that shows several menus.
    pub fn offer(&mut self, id: Id, prospects: Vec<Prospect>) {
        let Some(state) = self.states.get_mut(&id) else {
            return;
        };
        let taps = |all: &[Prospect]| -> BTreeSet<Id> {
            let taps = all.iter().filter(|it| it.weight >= 1.0);
            taps.map(|it| it.key).collect()
        };
        let (before, now) = (taps(&state.prospects), taps(&prospects));
        let fewer = before.len().min(now.len());
        if fewer > 1 && 3 * before.intersection(&now).count() < fewer {
            self.split.entry(state.layout).or_default();
        }
        state.prospects = prospects;
    }

    /// Notes that the run ended after an input, which is then seldom made again.
    pub fn blame(&mut self, made: &Move) {
        self.connect(made, None, Gain::Nothing);
        if let Some(tally) = self.tried.get_mut(&made.prospect.key) {
            tally.fatal += 1;
        }
    }

    fn promise(&self, prospect: &Prospect) -> f64 {
        let barren = self.barren.get(&prospect.kind).copied().unwrap_or(0.0);
        f64::from(prospect.weight / (1.0 + barren * barren / 16.0))
    }

    /// The worth of what a state offers and has not been tried in it, in taps. What has been tried
    /// in another state counts for little.
    pub fn frontier(&self, state: &State) -> f64 {
        let worth = |it: &Prospect| match self.tried.get(&it.key) {
            None => self.promise(it),
            Some(_) if state.edges.contains_key(&it.key) => 0.0,
            Some(tally) => self.promise(it) / (4.0 * f64::from(tally.tries.max(1))),
        };
        state.prospects.iter().map(worth).sum()
    }

    /// How much an input deserves to be made in a state. Untried ones come first, and then those
    /// that lead to where there are some.
    pub fn appeal(&self, at: Id, prospect: &Prospect) -> f64 {
        let Some(tally) = self.tried.get(&prospect.key) else {
            return 30.0
                * self
                    .promise(prospect)
                    .max(f64::from(prospect.weight) / 10.0);
        };
        let edge = (self.states.get(&at)).and_then(|state| state.edges.get(&prospect.key));
        let worn = f64::from(prospect.weight) / f64::from(1 + tally.tries).sqrt();
        let appeal = match edge {
            None => worn * 3.0,
            Some(Edge { to: None, .. }) => worn / 20.0,
            Some(Edge { to, tries, .. }) if *to == Some(at) => worn / f64::from(1 + tries),
            Some(Edge { to, tries, .. }) => {
                let beyond = to.map_or(0.0, |to| self.beyond(to, at)).min(8.0);
                worn + f64::from(prospect.weight.max(0.5)) * beyond / f64::from(*tries).sqrt()
            }
        };
        appeal * 0.05_f64.powi(tally.fatal.min(4) as i32)
    }

    /// The frontier of a state, or half that of the best one after it.
    fn beyond(&self, id: Id, from: Id) -> f64 {
        let Some(state) = self.states.get(&id) else {
            return 0.0;
        };
        let next = state.successors().into_iter().filter(|it| *it != from);
        let next = next.filter_map(|id| self.states.get(&id));
        next.fold(self.frontier(state), |best, it| {
            best.max(self.frontier(it) / 2.0)
        })
    }

    /// Adds what another campaign on the same build has learnt. Adding it twice changes nothing.
    pub fn merge(&mut self, other: Self) {
        for (id, mut theirs) in other.states {
            if let Some(mut ours) = self.states.remove(&id) {
                theirs.is_interesting |= ours.is_interesting;
                theirs.visits = theirs.visits.max(ours.visits);
                theirs.wins = theirs.wins.max(ours.wins);
                theirs.edges.append(&mut ours.edges);
                let saved = [ours.saved, theirs.saved].into_iter().flatten();
                theirs.saved = saved.min_by_key(|saved| saved.inputs);
            }
            self.states.insert(id, theirs);
        }
        for (layout, wordings) in other.split {
            self.split.entry(layout).or_default().extend(wordings);
        }
        for (key, theirs) in other.tried {
            let ours = self.tried.entry(key).or_default();
            (ours.tries, ours.fatal) = (ours.tries.max(theirs.tries), ours.fatal.max(theirs.fatal));
        }
        self.barren.extend(other.barren);
    }
}

impl State {
    /// The states that its inputs have led to.
    pub fn successors(&self) -> BTreeSet<Id> {
        self.edges.values().filter_map(|edge| edge.to).collect()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::fuzz::state::tests::screen;

    pub fn tap(from: Id, look: &Look, name: &str) -> Move {
        let prospect = Prospect {
            key: Id::of(name),
            kind: Id::of(name),
            weight: 1.0,
        };
        Move {
            from,
            wording: look.wording,
            prospect,
            words: name.into(),
        }
    }

    #[test]
    fn a_layout_is_split_once_it_behaves_as_two() {
        let [top, inner, other] = [("a.List", "Top"), ("a.List", "Inner"), ("a.Other", "Top")]
            .map(|(activity, text)| Look::of(&screen(activity, &[text])));
        let mut graph = Graph::default();
        let (list, _) = graph.enter(&top);
        let (elsewhere, _) = graph.enter(&other);
        graph.connect(&tap(list, &top, "Back"), None, Gain::Nothing);
        // The same screen with two outcomes is chance, and no reason to split.
        graph.connect(&tap(list, &top, "Back"), Some(elsewhere), Gain::Nothing);
        assert_eq!(graph.enter(&inner), (list, false));

        graph.connect(&tap(list, &inner, "Back"), Some(list), Gain::Nothing);
        let (first, second) = (graph.enter(&top), graph.enter(&inner));
        assert!(first.1 && second.1 && first.0 != second.0 && graph.is_refined(first.0));
    }

    #[test]
    fn what_is_untried_comes_first_and_what_ends_the_run_last() {
        let look = Look::of(&screen("a.Main", &["A"]));
        let mut graph = Graph::default();
        let (id, _) = graph.enter(&look);
        let [new, old, fatal] = ["new", "old", "fatal"].map(|name| tap(id, &look, name));
        graph.connect(&old, Some(id), Gain::Nothing);
        graph.blame(&fatal);
        let [new, old, fatal] = [new, old, fatal].map(|it| graph.appeal(id, &it.prospect));
        assert!(new > 10.0 * old && old > 10.0 * fatal && fatal > 0.0);
    }

    #[test]
    fn merging_is_a_union_and_can_be_repeated() {
        let visit = |activity| {
            let (mut graph, look) = (Graph::default(), Look::of(&screen(activity, &["A"])));
            let (id, _) = graph.enter(&look);
            graph.connect(&tap(id, &look, activity), Some(id), Gain::Nothing);
            graph
        };
        let mut both = visit("a.One");
        both.merge(visit("a.Two"));
        let once = both.clone();
        both.merge(visit("a.Two"));
        assert_eq!((both.states.len(), both.tried.len()), (2, 2));
        assert_eq!(both, once);
    }
}
