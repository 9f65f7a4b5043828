//! What the devices of one campaign share, and the decisions that need all of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::coverage::Coverage;
use super::findings::Findings;
use super::folder::{CORPUS, Folder, name_of};
use super::graph::{Gain, Graph, Move, Saved};
use super::memory::Memory;
use super::state::{Id, Look};
use super::target::Target;
use super::{Error, Point, Responses, StateSummary, Stop, Strategy, Totals, Transition};
use crate::trace::{Crash, Trace};

/// The share of runs that start from the beginning although there are states to go back to.
const FRESH_STARTS: f64 = 0.04;
/// How many gestures without new code a run is allowed: at first, more for each run in a row that
/// found none, since what is left then lies deeper, and at most.
const PATIENCE: [usize; 3] = [6, 2, 80];

/// Where a run begins.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    /// The launch, or the end of the trace that the campaign starts from.
    Start,
    State(Id, Saved),
    /// A prefix that the graph does not know: another build's, or one that was derived.
    Seed(PathBuf),
}

/// A screen, as the campaign judges it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seen {
    pub state: Id,
    pub gain: Gain,
    /// Whether the way there is to be saved.
    pub is_worth_saving: bool,
}

#[derive(Default)]
pub(super) struct Campaign {
    pub strategy: Strategy,
    pub graph: Graph,
    pub coverage: Coverage,
    pub findings: Findings,
    pub responses: Responses,
    pub target: Option<Target>,
    /// The crash that matches the target.
    pub hit: Option<Crash>,
    pub totals: Totals,
    pub stop: Option<Stop>,
    /// How many runs in a row have found no new code.
    pub vain_runs: usize,
    /// The shortest last.
    pub seeds: Vec<PathBuf>,
    pub warnings: Vec<String>,
    pub time: Duration,
    pub most_inputs: u64,
    /// How many signatures end the campaign, those that it began with included.
    pub most_signatures: usize,
    pub started: Option<Instant>,
    pub curve: Vec<Point>,
    /// Where earlier invocations left the curve.
    pub earlier: Point,
    pub build: String,
    /// The files that the next memory supersedes.
    pub superseded: Vec<PathBuf>,
}

impl Campaign {
    /// Takes up what the folder holds.
    pub fn recall(&mut self, folder: &Folder) -> Result<(), Error> {
        let mut prefixes = BTreeMap::new();
        folder.traces(CORPUS, &mut self.warnings, |path, reader| {
            prefixes.insert(name_of(&path), (reader.summary.inputs, path));
        })?;
        let memory;
        (memory, self.superseded) = Memory::recall(folder, &self.build, &mut self.warnings);
        self.coverage.add(&memory.blocks);
        self.earlier = memory.curve.last().copied().unwrap_or_default();
        (self.graph, self.curve) = (memory.graph, memory.curve);
        let mut seeds = prefixes.clone();
        for state in self.graph.states.values_mut() {
            state.saved.take_if(|it| !prefixes.contains_key(&it.file));
            state
                .saved
                .iter()
                .for_each(|it| drop(seeds.remove(&it.file)));
        }
        let mut seeds = Vec::from_iter(seeds.into_values());
        seeds.sort();
        self.seeds = seeds.into_iter().rev().map(|(_, path)| path).collect();
        Ok(())
    }

    /// Writes down what has been learnt.
    pub fn keep(&mut self, folder: &Folder) -> Result<(), Error> {
        self.plot();
        let saved = self
            .graph
            .states
            .values()
            .filter_map(|it| it.saved.as_ref());
        let needed: BTreeSet<_> = saved.map(|it| &it.file).collect();
        self.superseded.retain(|it| !needed.contains(&name_of(it)));
        let memory = Memory {
            build: self.build.clone(),
            blocks: self.coverage.blocks(),
            curve: self.curve.clone(),
            graph: std::mem::take(&mut self.graph),
        };
        let kept = memory.keep(folder, &mut self.superseded);
        self.graph = memory.graph;
        kept
    }

    /// The time spent exploring.
    pub fn elapsed_ms(&self) -> u64 {
        match (self.stop, self.started) {
            (None, Some(started)) => started.elapsed().as_millis() as u64,
            _ => self.totals.duration_ms,
        }
    }

    /// Ends the exploring, unless it has ended.
    pub fn end(&mut self, stop: Stop) {
        self.totals.duration_ms = self.elapsed_ms();
        self.stop.get_or_insert(stop);
    }

    pub fn is_over(&mut self) -> bool {
        if self.totals.inputs >= self.most_inputs {
            self.end(Stop::Inputs);
        } else if self.findings.count() >= self.most_signatures {
            self.end(Stop::Crashes);
        } else if self.started.is_some_and(|it| it.elapsed() >= self.time) {
            self.end(Stop::Time);
        }
        self.stop.is_some()
    }

    pub fn totals(&self) -> Totals {
        let saved = self.graph.states.values().filter(|it| it.saved.is_some());
        Totals {
            duration_ms: self.elapsed_ms(),
            states: self.graph.states.len(),
            saved: saved.count(),
            own: self.coverage.own,
            libraries: self.coverage.libraries,
            signatures: self.findings.count(),
            ..self.totals
        }
    }

    pub fn patience(&self) -> usize {
        (PATIENCE[0] + PATIENCE[1] * self.vain_runs).min(PATIENCE[2])
    }

    /// Where the next run is to begin.
    pub fn next_origin(&mut self, random: &mut fastrand::Rng) -> Origin {
        // The first run finds out whether the app starts at all.
        if self.strategy != Strategy::TimeTravel || self.started.is_none() {
            return Origin::Start;
        }
        // However large an old corpus is, half of the time is left for exploring.
        let has_time = u128::from(self.elapsed_ms()) < self.time.as_millis() / 2;
        if let Some(seed) = self.seeds.pop_if(|_| has_time || random.bool()) {
            return Origin::Seed(seed);
        }
        let chosen = (random.f64() >= FRESH_STARTS).then(|| self.graph.most_progressive());
        let saved = |id| Some(Origin::State(id, self.graph.states[&id].saved.clone()?));
        chosen.flatten().and_then(saved).unwrap_or(Origin::Start)
    }

    /// Notes blocks that ran, and says whether any of the app's own is new.
    pub fn cover(&mut self, blocks: &[u32]) -> bool {
        let has_gained = self.coverage.add(blocks);
        if has_gained {
            self.plot();
        }
        has_gained
    }

    /// Adds a point to the curve. It keeps one a second, and only the ends of a level stretch.
    fn plot(&mut self) {
        let point = Point {
            ms: self.earlier.ms + self.elapsed_ms(),
            inputs: self.earlier.inputs + self.totals.inputs,
            methods: self.coverage.own.methods_covered,
            blocks: self.coverage.own.blocks_covered,
        };
        if let [.., before, last] = &self.curve[..]
            && (last.ms / 1000 == point.ms / 1000 || before.blocks == point.blocks)
        {
            self.curve.pop();
        }
        self.curve.push(point);
    }

    /// Judges the screen that `made` led to, `depth` inputs into a run, with the blocks that ran.
    pub fn see(&mut self, look: &Look, blocks: &[u32], made: Option<&Move>, depth: usize) -> Seen {
        self.started.get_or_insert_with(Instant::now);
        let has_new_code = self.cover(blocks);
        let (id, is_new) = self.graph.enter(look);
        let gain = match (has_new_code, is_new) {
            (true, _) => Gain::NewCode,
            (false, true) => Gain::NewState,
            (false, false) => Gain::Nothing,
        };
        made.into_iter()
            .for_each(|it| self.graph.connect(it, Some(id), gain));
        // A screen that was split off runs the same code as its twins, yet leads elsewhere.
        let is_twin = is_new && self.graph.is_refined(id);
        let closeness = self.target.as_ref().map_or(0.0, |target| {
            // What ran on the way to a restored state says nothing about that state.
            let ran = made.map_or(0.0, |_| target.closeness(blocks, &self.coverage));
            ran.max(if target.is_in(&look.activity) {
                0.6
            } else {
                0.0
            })
        });
        let mut is_worth_saving = false;
        if let Some(state) = self.graph.states.get_mut(&id) {
            state.is_interesting |= has_new_code;
            state.closeness = state.closeness.max(closeness);
            is_worth_saving = match &state.saved {
                None => state.is_interesting || is_twin || closeness > 0.0,
                Some(saved) => 2 * depth < saved.inputs,
            };
        }
        Seen {
            state: id,
            gain,
            is_worth_saving: is_worth_saving && self.strategy == Strategy::TimeTravel,
        }
    }

    /// Makes the file at `path` the way back to a state, if it is the shortest yet.
    pub fn save(&mut self, id: Id, path: &Path, prefix: &Trace, attempt: usize) {
        let mut spare = Some(Saved {
            file: name_of(path),
            inputs: prefix.summary().inputs as usize,
            attempt,
        });
        let inputs = |saved: &Option<Saved>| saved.as_ref().map_or(usize::MAX, |it| it.inputs);
        if let Some(state) = self.graph.states.get_mut(&id)
            && inputs(&spare) < inputs(&state.saved)
        {
            std::mem::swap(&mut state.saved, &mut spare);
        }
        spare
            .iter()
            .for_each(|it| self.discard(&path.with_file_name(&it.file)));
    }

    /// Removes a prefix once the memory that names it is gone, unless a state still needs it.
    pub fn discard(&mut self, path: &Path) {
        self.superseded.push(path.to_owned());
    }

    /// The graph, with one transition for each pair of states.
    pub fn outline(&self, folder: &Folder) -> (Vec<StateSummary>, Vec<Transition>) {
        let places: BTreeMap<_, usize> = self.graph.states.keys().zip(0..).collect();
        let (mut states, mut pairs) = (Vec::new(), BTreeMap::new());
        for (from, state) in self.graph.states.values().enumerate() {
            states.push(StateSummary {
                label: state.label.clone(),
                visits: state.edges.values().map(|edge| edge.tries).sum(),
                trace: state.saved.as_ref().map(|it| folder.path(CORPUS, &it.file)),
            });
            for edge in state.edges.values() {
                if let Some(&to) = edge
                    .to
                    .and_then(|to| places.get(&to))
                    .filter(|to| **to != from)
                {
                    pairs.entry((from, to)).or_insert(&edge.words);
                }
            }
        }
        let transition = |((from, to), words): ((usize, usize), &String)| Transition {
            from,
            to,
            words: words.clone(),
        };
        (states, pairs.into_iter().map(transition).collect())
    }
}
