//! The search, against an app that is only a function of its inputs.

use super::needs;
use super::search::{Search, Trial};
use crate::session::Error;
use crate::trace::sample::*;
use crate::trace::{Record, SiteId, TaskId, Trace, Value};

/// A task's id is its position times ten, plus what it does.
const OPEN: i64 = 1;
const BACK: i64 = 2;
const ARM: i64 = 3;
const FIRE: i64 = 4;

/// Crashes on FIRE at the top, if ARM was pressed two screens down. Back at the top leaves it.
fn run_app(inputs: impl IntoIterator<Item = i64>) -> Option<Trace> {
    let look = |id: i64, depth: i64| checkpoint(-id, false, [&depth.to_string(), "", "", ""]);
    let (mut depth, mut is_armed, mut pieces) = (0, false, vec![look(1, 0)]);
    for id in inputs {
        pieces.push(input(id));
        match id % 10 {
            OPEN => depth += 1,
            BACK if depth == 0 => return None,
            BACK => depth -= 1,
            ARM => is_armed |= depth == 2,
            FIRE if is_armed && depth == 0 => {
                pieces.push(crash(5, "A"));
                return Some(trace(&pieces));
            }
            _ => {}
        }
        pieces.push(look(id, depth));
    }
    None
}

struct Model<F> {
    run: F,
    trials: u32,
    most: u32,
}

impl<F: FnMut(Trace) -> Option<Trace>> Trial for Model<F> {
    fn crash(&mut self, plan: Trace) -> Result<Option<Trace>, Error> {
        self.trials += 1;
        Ok((self.run)(plan))
    }

    fn is_over(&self) -> bool {
        self.trials >= self.most
    }
}

fn inputs(trace: &Trace) -> Vec<i64> {
    trace.lives[0].inputs().map(|it| it.task.0).collect()
}

/// What is left of a random walk of 500 inputs, and how many trials that took.
fn shrunk(seed: u64, most: u32) -> (Vec<i64>, u32) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut steps, mut depth) = (Vec::new(), 0);
    while steps.len() < 500 || depth > 0 {
        let step = match random.u8(..4) {
            0 if depth < 3 && steps.len() < 500 => OPEN,
            1 if depth > 0 => BACK,
            2 => ARM,
            _ => 9,
        };
        depth += i64::from(step == OPEN) - i64::from(step == BACK);
        steps.push(step);
    }
    steps.push(FIRE);
    let whole = run_app(steps.iter().zip(1..).map(|(step, at)| at * 10 + step)).unwrap();
    let mut model = Model {
        run: |plan: Trace| run_app(inputs(&plan)),
        trials: 0,
        most,
    };
    let mut search = Search::new(&mut model, vec![whole]);
    search.shrink().unwrap();
    let left = inputs(search.found.last().unwrap());
    (left.iter().map(|id| id % 10).collect(), model.trials)
}

#[test]
fn a_long_walk_shrinks_to_the_shortest_way_to_the_crash() {
    for seed in 0..10 {
        let (left, trials) = shrunk(seed, u32::MAX);
        assert_eq!(left, [OPEN, OPEN, ARM, BACK, BACK, FIRE], "seed {seed}");
        assert!(trials < 100, "{trials} trials for seed {seed}");
    }
}

#[test]
fn a_search_that_is_cut_short_keeps_what_it_has() {
    let (left, trials) = shrunk(1, 8);
    assert_eq!(trials, 8);
    assert!((7..500).contains(&left.len()), "{}", left.len());
}

#[test]
fn only_the_values_and_the_order_that_matter_are_named() {
    let value = Record::Value {
        task: TaskId(1),
        site: SiteId(2),
        ordinal: 0,
        value: Value::Null,
    };
    let whole = trace(&[message(1), vec![value.clone()], message(2), message(3)]);
    for needs_value in [false, true] {
        let mut model = Model {
            run: |plan: Trace| {
                let life = &plan.lives[0];
                let is_ordered = life.starts().any(|start| start.task == TaskId(2));
                (is_ordered && (!needs_value || life.records.contains(&value))).then_some(plan)
            },
            trials: 0,
            most: u32::MAX,
        };
        let (needs, run) = needs::find(&mut model, &whole).unwrap();
        assert_eq!(needs.values.len(), usize::from(needs_value));
        assert_eq!(needs.order, ["message"]);
        assert_eq!(run.unwrap().lives[0].starts().count(), 1);
    }
}
