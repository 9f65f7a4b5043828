//! Decides whether a replay shows what the user expected: the crash, or its absence.
//!
//! A race can be missed by luck, so a run without a crash is not yet evidence of a fix. The task
//! that crashed must have had its chance, in its recorded order, or be gone for good.

use std::iter;

use super::Verdict;
use crate::trace::{DeviationKind, Ending, Header, Index, Life, Record, TaskId, TaskKind, Trace};

/// What `--expect` asks of a replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expectation {
    /// The recorded crash happens again; any crash, if none was recorded.
    Crash,
    /// The app goes through the same situation, and does not crash.
    NoCrash,
}

impl Expectation {
    /// Why `replayed`, which was given `verdict`, falls short. `None` if it does not.
    pub fn unmet(self, recorded: &Trace, replayed: &Trace, verdict: &Verdict) -> Option<String> {
        match (self, recorded.crash(), replayed.crash()) {
            (Self::Crash, _, None) => Some("the app did not crash".into()),
            (Self::Crash, Some(was), Some(is)) if was.signature != is.signature => {
                Some(format!("the app crashed differently: {is}"))
            }
            (Self::Crash, ..) => None,
            (Self::NoCrash, _, Some(crash)) => Some(format!("the app crashed with {crash}")),
            (Self::NoCrash, ..) if verdict.divergence().is_some() => {
                Some("the replay did not get where the recording did".into())
            }
            (Self::NoCrash, ..) => (recorded.lives.iter().zip(&replayed.lives))
                .find_map(|(ours, theirs)| no_evidence(&recorded.header, ours, theirs)),
        }
    }
}

/// Why a life that did not crash proves nothing about the recorded one.
fn no_evidence(header: &Header, recorded: &Life, replayed: &Life) -> Option<String> {
    let task = recorded.records.iter().find_map(|record| match record {
        Record::Crash { task, .. } => Some(*task),
        _ => None,
    })?;
    if replayed.ending != Ending::Finished {
        return Some(format!("the app {} before it had settled", replayed.ending));
    }
    let words = Index::new(header, recorded).describe(task);
    let is_excuse = |kind| {
        use DeviationKind::{MissingTask, OutOfOrder, WaitExpired};
        matches!(kind, MissingTask | OutOfOrder | WaitExpired)
    };
    if let Some(deviation) = replayed
        .deviations()
        .find(|it| it.task == task && is_excuse(it.kind))
    {
        return Some(format!(
            "the crash's {words} was not tested: {}: {}",
            deviation.kind, deviation.detail
        ));
    }
    if !replayed.starts().any(|start| start.task == task) {
        let is_gone = replayed
            .deviations()
            .any(|it| it.task == task && it.kind == DeviationKind::Skipped);
        if !is_gone {
            return Some(format!(
                "the crash's {words} neither ran nor was seen to be cancelled"
            ));
        }
        return has_early_stranger(header, recorded, replayed, task).then(|| {
            format!(
                "the crash's {words} did not run, but new work that may have replaced it ran earlier"
            )
        });
    }
    (inputs_before(recorded, task) != inputs_before(replayed, task))
        .then(|| format!("the crash's {words} ran between other inputs than in the recording"))
}

fn inputs_before(life: &Life, task: TaskId) -> usize {
    let earlier = life.starts().take_while(|start| start.task != task);
    earlier.filter(|start| start.kind.is_input()).count()
}

/// Whether a message that the recording lacks came from another thread between the input that set
/// the crash off and the last one before it. That may be the crash's task under a new name, winning
/// the race this time.
fn has_early_stranger(header: &Header, recorded: &Life, replayed: &Life, task: TaskId) -> bool {
    let (known, new) = (Index::new(header, recorded), Index::new(header, replayed));
    let causes = iter::successors(known.start(task), |start| known.start(start.cause));
    let root = causes.take(recorded.records.len()).last();
    let window =
        root.map_or(0, |root| inputs_before(recorded, root.task))..inputs_before(recorded, task);
    let mut inputs = 0;
    replayed.starts().any(|start| {
        inputs += usize::from(start.kind.is_input());
        start.kind == TaskKind::AppMessage
            && window.contains(&inputs)
            && known.start(start.task).is_none()
            && new
                .start(start.cause)
                .is_some_and(|poster| poster.looper != start.looper)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Mode;
    use crate::trace::sample::*;

    fn meets(expectation: Expectation, replayed: &[Vec<Record>]) -> bool {
        let (recorded, replayed) = (trace(&[input(1), input(2), crash(3, "A")]), trace(replayed));
        let verdict = Verdict::of(&recorded, &replayed, Mode::Guided);
        expectation.unmet(&recorded, &replayed, &verdict).is_none()
    }

    #[test]
    fn a_guard_or_a_cancellation_is_a_fix() {
        assert!(meets(
            Expectation::NoCrash,
            &[input(1), input(2), message(3)]
        ));
        assert!(meets(
            Expectation::NoCrash,
            &[input(1), input(2), deviation(DeviationKind::Skipped, 3)]
        ));
    }

    #[test]
    fn luck_is_not_a_fix() {
        for replayed in [
            &[input(1), message(3), input(2)][..],
            &[input(1), input(2)],
            &[input(1), deviation(DeviationKind::Skipped, 3)],
            &[
                input(1),
                input(2),
                message(3),
                deviation(DeviationKind::OutOfOrder, 3),
            ],
            &[input(1), input(2), message(3), crash(4, "B")],
        ] {
            assert!(!meets(Expectation::NoCrash, replayed), "{replayed:?}");
        }
    }

    #[test]
    fn a_renamed_result_that_wins_the_race_is_not_a_fix() {
        let posted = |id, kind, cause, looper| {
            let mut records = task(id, kind, &[]);
            if let Record::Start(start) = &mut records[0] {
                (start.cause, start.looper) = (TaskId(cause), crate::trace::NameId(looper));
            }
            records
        };
        let mut crashing = crash(3, "A");
        crashing[0] = posted(3, TaskKind::AppMessage, 1, 5).remove(0);
        let recorded = trace(&[input(1), input(2), crashing]);
        let worker = posted(8, TaskKind::Job, 1, 0);
        let result = posted(9, TaskKind::AppMessage, 8, 5);
        let skipped = deviation(DeviationKind::Skipped, 3);
        let passes = |replayed: &[Vec<Record>]| {
            (Expectation::NoCrash.unmet(&recorded, &trace(replayed), &Verdict::Followed)).is_none()
        };
        let (first, second) = (input(1), input(2));
        assert!(!passes(&[
            first.clone(),
            worker.clone(),
            result.clone(),
            second.clone(),
            skipped.clone()
        ]));
        assert!(passes(&[first, worker, second, result, skipped]));
    }

    #[test]
    fn the_expected_crash_is_the_recorded_one() {
        assert!(meets(
            Expectation::Crash,
            &[input(1), input(2), crash(3, "A")]
        ));
        assert!(!meets(
            Expectation::Crash,
            &[input(1), input(2), crash(3, "B")]
        ));
        assert!(!meets(
            Expectation::Crash,
            &[input(1), input(2), message(3)]
        ));
    }
}
