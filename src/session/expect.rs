//! Decides whether a replay shows what the user expected: the crash, or its absence.
//!
//! A race can be missed by luck, so a run without a crash is not yet evidence of a fix. The task
//! that crashed must have had its chance, in its recorded order, or be gone for good.

use super::Verdict;
use crate::trace::{DeviationKind, Ending, Header, Index, Life, Record, Trace};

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
        return (!is_gone)
            .then(|| format!("the crash's {words} neither ran nor was seen to be cancelled"));
    }
    let inputs_before = |life: &Life| {
        let earlier = life.starts().take_while(|start| start.task != task);
        earlier.filter(|start| start.kind.is_input()).count()
    };
    (inputs_before(recorded) != inputs_before(replayed))
        .then(|| format!("the crash's {words} ran between other inputs than in the recording"))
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
