//! Finds the detours of a trace: runs of gestures after which the app looked as it did before.
//!
//! They are found from the checkpoints alone, so what the app keeps in memory may still differ.
//! Whoever drops one must run the result to see.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHasher};

use super::{Checkpoint, Gesture, Part, Record, Trace};

/// How alike two checkpoints must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// In every view, text, preference, file and request.
    Same,
    /// In their windows and kinds of view.
    SameLayout,
}

/// A detour, as positions in [`Trace::gestures`].
pub type Loop = Range<usize>;

impl Likeness {
    fn key(self, checkpoint: &Checkpoint) -> u64 {
        let mut hasher = FxHasher::default();
        match self {
            Self::Same => checkpoint.parts.hash(&mut hasher),
            Self::SameLayout => {
                let lines = checkpoint.part(Part::Views).lines();
                let kinds = lines.filter_map(|line| line.split(" at ").next()?.split(" \"").next());
                std::collections::BTreeSet::from_iter(kinds).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

impl Trace {
    /// The life and the look of the app before each of `gestures`, and after the last, where a
    /// checkpoint says.
    fn looks(&self, gestures: &[Gesture], likeness: Likeness) -> Vec<Option<(usize, u64)>> {
        let mut looks = vec![None; gestures.len() + 1];
        let mut done = 0;
        for (number, life) in self.lives.iter().enumerate() {
            for record in &life.records {
                match (record, gestures.get(done)) {
                    (Record::Start(start), Some(next))
                        if next.life == number && next.tasks[0] == start.task =>
                    {
                        done += 1;
                    }
                    (Record::Checkpoint(it), _) => looks[done] = Some((number, likeness.key(it))),
                    _ => {}
                }
            }
        }
        looks
    }

    /// Detours that can all be dropped together: from each place, on to the last one like it.
    pub fn detours(&self, likeness: Likeness) -> Vec<Loop> {
        let looks = self.looks(&self.gestures(), likeness);
        let places = looks.iter().enumerate();
        let last: FxHashMap<_, _> = places.filter_map(|(at, it)| Some(((*it)?, at))).collect();
        let (mut found, mut at) = (Vec::new(), 0);
        while at < looks.len() {
            let end = looks[at].map_or(at, |look| last[&look]);
            found.extend((end > at).then_some(at..end));
            at = end + 1;
        }
        found
    }

    /// For each look that the app came back to, in the order of their first visits: the detours
    /// from each visit to the next.
    pub fn round_trips(&self, likeness: Likeness) -> Vec<Vec<Loop>> {
        let mut visits = FxHashMap::<_, Vec<usize>>::default();
        let looks = self.looks(&self.gestures(), likeness).into_iter();
        for (at, look) in looks.enumerate().filter(|it| it.1.is_some()) {
            visits.entry(look).or_default().push(at);
        }
        let mut visits = Vec::from_iter(visits.into_values().filter(|it| it.len() > 1));
        visits.sort();
        let trips = |visits: &Vec<usize>| visits.windows(2).map(|it| it[0]..it[1]).collect();
        visits.iter().map(trips).collect()
    }

    /// Takes out the gestures of these detours.
    pub fn drop_detours(&mut self, detours: &[Loop]) {
        let gestures = self.gestures();
        let dropped = detours.iter().flat_map(|it| &gestures[it.clone()]);
        self.drop_gestures(&dropped.cloned().collect::<Vec<_>>());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::sample::*;

    #[test]
    fn a_detour_ends_where_the_app_last_looked_the_same() {
        let screens = ["A", "B \"1\" at 0", "C", "B \"2\" at 0", "D", "D", "E"];
        let steps = screens.iter().zip(1..).flat_map(|(views, id)| {
            [
                checkpoint(id * 2, false, [views, "", "", ""]),
                input(id * 2 + 1),
            ]
        });
        let mut whole = trace(&steps.collect::<Vec<_>>());
        assert_eq!(whole.detours(Likeness::Same), vec![4..5]);
        assert_eq!(whole.detours(Likeness::SameLayout), [1..3, 4..5]);
        whole.drop_detours(&[1..3, 4..5]);
        let left: Vec<_> = whole.lives[0].inputs().map(|it| it.task.0).collect();
        assert_eq!(left, [3, 9, 13, 15]);
    }
}
