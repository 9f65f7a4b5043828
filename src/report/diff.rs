//! Finds where two traces part.
//!
//! Two recordings differ in their first clock reading, which explains nothing. So beside the very
//! first difference there are those that a person would notice: a step, a screen and the outcome.

use serde::Serialize;

use super::steps::{Step, steps};
use crate::session::{Difference, Verdict};
use crate::trace::{Checkpoint, Mode, Record, TaskId, Trace};

/// How two traces differ, in words. They are the same if there is no `first`.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Comparison {
    /// What differed before they began: the build, the device or the app's data.
    pub setting: Vec<String>,
    /// The first difference of any kind.
    pub first: Option<String>,
    /// The task that it is in.
    pub task: Option<String>,
    /// The first step that differs.
    pub step: Option<String>,
    /// The first of the steps that they share after which the app's state differs.
    pub state: Option<String>,
    /// The outcomes, if they differ.
    pub outcome: Option<String>,
}

const NAMES: [&str; 2] = ["A", "B"];

/// Compares two traces, which the words call A and B.
pub fn compare(mut a: Trace, mut b: Trace) -> Comparison {
    // A deviation is about the plan that a run had, and not about the other trace.
    for life in a.lives.iter_mut().chain(&mut b.lives) {
        (life.records).retain(|record| !matches!(record, Record::Deviation(_)));
    }
    let (ours, theirs) = (steps(&a), steps(&b));
    let shared = (ours.iter().zip(&theirs)).take_while(|(a, b)| a.words == b.words);
    let shared = shared.count();
    let words = |steps: &[Step]| {
        steps
            .get(shared)
            .map_or("nothing".into(), |it| it.words.clone())
    };
    let step = (shared < ours.len().max(theirs.len())).then(|| {
        let (ours, theirs) = (words(&ours), words(&theirs));
        format!("step {} is {ours} in A, and {theirs} in B", shared + 1)
    });
    let mut states = states(&a, &ours).into_iter().zip(states(&b, &theirs));
    let state = (ours[..shared].iter().zip(1..)).find_map(|(step, number)| {
        let (a, b) = states.next()?;
        let difference = Difference::between(a?, b?)?.naming(NAMES);
        Some(format!(
            "after step {number} ({}), {difference}",
            step.words
        ))
    });
    let outcome = match (a.lives.last(), b.lives.last()) {
        (Some(a), Some(b)) => Some([a, b].map(|life| life.outcome().to_string())),
        _ => None,
    };
    let outcome = outcome.filter(|[a, b]| a != b);
    let (task, first) = first(&a, &b).unzip();
    Comparison {
        setting: setting(&a, &b),
        first: first.or_else(|| step.clone()),
        task: (task.filter(|task| *task != TaskId::NONE)).map(|task| task.to_string()),
        step,
        state,
        outcome: outcome.map(|[a, b]| format!("A {a}, and B {b}")),
    }
}

/// A verdict forgives what follows the end of a trace that was cut off, so it is asked both ways.
fn first(a: &Trace, b: &Trace) -> Option<(TaskId, String)> {
    let ways = [(a, b, NAMES), (b, a, [NAMES[1], NAMES[0]])];
    let mut ways = ways.into_iter().filter(|_| a.lives != b.lives);
    ways.find_map(|(ours, theirs, names)| {
        let verdict = Verdict::of(ours, theirs, Mode::Strict);
        let at = verdict.divergence()?;
        let words = format!("{}: {}", at.place, at.difference.naming(names));
        Some((at.task, words))
    })
}

fn setting(a: &Trace, b: &Trace) -> Vec<String> {
    type Aspect = (&'static str, fn(&Trace) -> String);
    let aspects: [Aspect; 3] = [
        ("the builds", |it| {
            format!("{} ({:.12})", it.header.app.package, it.header.app.digest)
        }),
        ("the devices", |it| {
            it.profile().map_or("none".into(), ToString::to_string)
        }),
        ("the app's first files", |it| {
            let mut sum = crc32fast::Hasher::new();
            for record in it.lives.iter().take(1).flat_map(|life| &life.records) {
                if let Record::File { path, chunk } = record {
                    sum.update(path.as_bytes());
                    sum.update(chunk);
                }
            }
            format!("checksum {:08x}", sum.finalize())
        }),
    ];
    let aspects = aspects.map(|(what, of)| (what, of(a), of(b))).into_iter();
    (aspects.filter(|(_, a, b)| a != b))
        .map(|(what, a, b)| format!("{what} differ: A has {a}, and B has {b}"))
        .collect()
}

/// For each step, the last checkpoint before the next one, if the app settled in between.
pub(super) fn states<'a>(trace: &'a Trace, steps: &[Step]) -> Vec<Option<&'a Checkpoint>> {
    let mut states = vec![None; steps.len()];
    for (number, life) in trace.lives.iter().enumerate() {
        let begun = |step: &Step| (step.life, !step.tasks.is_empty());
        let mut next = steps.partition_point(|step| begun(step) <= (number, false));
        for record in &life.records {
            let awaited = steps.get(next).and_then(|step| step.tasks.first());
            match record {
                Record::Start(start) if Some(&start.task) == awaited => next += 1,
                Record::Checkpoint(checkpoint) => states[next - 1] = Some(&**checkpoint),
                _ => {}
            }
        }
    }
    states
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::sample::*;
    use crate::trace::{DeviationKind, Ending};

    #[test]
    fn a_trace_equals_itself_whatever_its_run_reported() {
        let one = trace(&[message(1), deviation(DeviationKind::Skipped, 2)]);
        assert_eq!(compare(one.clone(), one), Comparison::default());
    }

    #[test]
    fn the_first_difference_the_state_and_the_outcome_are_each_told() {
        let shown = |text| checkpoint(3, false, [text, "", "", ""]);
        let found = compare(
            trace(&[message(1), message(2), shown("Synced")]),
            trace(&[message(2), message(1), shown("Syncing"), crash(4, "Oops")]),
        );
        let first = found.first.unwrap();
        assert!(
            first.contains("A has the start of task 00000001"),
            "{first}"
        );
        assert_eq!(
            found.state.unwrap(),
            "after step 1 (launch), the views differ: A has `Synced`, and B has `Syncing`"
        );
        assert!(found.outcome.unwrap().contains("B crashed with Oops"));
    }

    #[test]
    fn a_trace_that_was_cut_off_differs_from_the_whole_one() {
        let mut cut = trace(&[message(1)]);
        cut.lives[0].ending = Ending::Died;
        let first = compare(cut, trace(&[message(1), message(2)])).first;
        assert!(first.unwrap().ends_with("and A has nothing"));
    }
}
