//! Judges a replay by comparing its trace with the one it followed.
//!
//! `faithful` is the strongest thing Reprise says, so it is what remains when no difference can be
//! found. A limit of the simulator says nothing about the app, and makes a run inconclusive.

use std::fmt;

use super::{Difference, Divergence, strict};
use crate::trace::{DeviationKind, Ending, Header, Index, Life, Mode, Outcome, TaskId, Trace};

/// How well a replay matched its recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The schedule was followed, and every value, every checkpoint and the outcome are the same.
    Faithful,
    /// The replay was meant to be the same, and was not.
    Diverged(Box<Divergence>),
    /// Every input reached its target.
    Followed,
    /// The replay could not do what the recording did, so it shows nothing.
    Inconclusive(Box<Divergence>),
}

type Found = Option<(TaskId, Difference)>;

impl Verdict {
    /// Judges `replayed`, which ran `recorded` in `mode`.
    pub fn of(recorded: &Trace, replayed: &Trace, mode: Mode) -> Self {
        let is_guided = matches!(mode, Mode::Guided | Mode::Record);
        let unmet = if is_guided {
            Self::Inconclusive
        } else {
            Self::Diverged
        };
        for (number, (ours, theirs)) in recorded.lives.iter().zip(&replayed.lives).enumerate() {
            let at = |found| place(recorded, replayed, number, found);
            if matches!(theirs.ending, Ending::Limit(_)) && theirs.ending != ours.ending {
                let difference = Difference::outcome(ours.outcome(), theirs.outcome());
                return Self::Inconclusive(at((TaskId::NONE, difference)));
            }
            if let Some(fault) = ours.fault() {
                let detail = format!("in the recording: {}", fault.detail);
                return Self::Inconclusive(at((
                    fault.task,
                    Difference::Deviation {
                        kind: fault.kind,
                        detail,
                    },
                )));
            }
            let found = match mode {
                Mode::Strict => {
                    strict::first_difference((&recorded.header, ours), (&replayed.header, theirs))
                        .or_else(|| outcomes(ours, theirs))
                }
                Mode::Guided | Mode::Record => inputs(&replayed.header, ours, theirs),
                Mode::OnlyInputs | Mode::OnlyInputsAndValues => outcomes(ours, theirs)
                    .or_else(|| last_checkpoints(ours, theirs))
                    .or_else(|| inputs(&replayed.header, ours, theirs)),
            };
            if let Some(found) = found {
                return unmet(at(found));
            }
        }
        let (expected, got) = (recorded.lives.len(), replayed.lives.len());
        if got < expected || expected == 0 || got > expected && !is_guided {
            let difference = Difference::Lives {
                recorded: expected,
                replayed: got,
            };
            return unmet(place(
                recorded,
                replayed,
                got.saturating_sub(1),
                (TaskId::NONE, difference),
            ));
        }
        if mode == Mode::Strict {
            Self::Faithful
        } else {
            Self::Followed
        }
    }

    /// What went wrong, if anything did.
    pub fn divergence(&self) -> Option<&Divergence> {
        match self {
            Self::Faithful | Self::Followed => None,
            Self::Diverged(divergence) | Self::Inconclusive(divergence) => Some(divergence),
        }
    }

    /// The verdict in one word.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Faithful => "faithful",
            Self::Diverged(_) => "diverged",
            Self::Followed => "followed",
            Self::Inconclusive(_) => "inconclusive",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())?;
        self.divergence()
            .map_or(Ok(()), |divergence| write!(f, " {divergence}"))
    }
}

fn outcomes(recorded: &Life, replayed: &Life) -> Found {
    let (ours, theirs) = (recorded.outcome(), replayed.outcome());
    let is_same = match (&ours, &theirs) {
        (Outcome::Crashed(a), Outcome::Crashed(b)) => a.repeats(b),
        _ => ours.is_cut() || ours == theirs,
    };
    (!is_same).then(|| (TaskId::NONE, Difference::outcome(ours, theirs)))
}

fn last_checkpoints(recorded: &Life, replayed: &Life) -> Found {
    let [ours, theirs] = [recorded, replayed].map(|life| life.checkpoints().find(|it| it.last));
    let ours = ours.filter(|_| recorded.crash().is_none())?;
    let missing = || Difference::Schedule {
        recorded: Some("a last checkpoint".into()),
        replayed: None,
    };
    let difference = theirs.map_or_else(
        || Some(missing()),
        |theirs| Difference::between(ours, theirs),
    );
    Some((ours.task, difference?))
}

/// The first input that did not reach its target, or else what kept the replay from its end.
fn inputs(header: &Header, recorded: &Life, replayed: &Life) -> Found {
    let is_fatal = |kind| {
        matches!(
            kind,
            DeviationKind::LostTarget | DeviationKind::RuntimeFault | DeviationKind::UnknownRequest
        )
    };
    if let Some(deviation) = replayed
        .deviations()
        .find(|deviation| is_fatal(deviation.kind))
    {
        let (kind, detail) = (deviation.kind, deviation.detail.clone());
        return Some((deviation.task, Difference::Deviation { kind, detail }));
    }
    let index = Index::new(header, replayed);
    let is_delivered = |task| index.start(task).is_some_and(|start| start.kind.is_input());
    match recorded
        .starts()
        .find(|start| start.kind.is_input() && !is_delivered(start.task))
    {
        Some(lost) => Some((
            lost.task,
            Difference::Undelivered {
                outcome: replayed.outcome().into(),
            },
        )),
        None if replayed.ending == Ending::Hung => outcomes(recorded, replayed),
        None => None,
    }
}

fn place(
    recorded: &Trace,
    replayed: &Trace,
    life: usize,
    (task, difference): (TaskId, Difference),
) -> Box<Divergence> {
    let words = [recorded, replayed].into_iter().find_map(|trace| {
        let life = trace.lives.get(life)?;
        let index = Index::new(&trace.header, life);
        let mut words = format!("at {}", index.describe(index.start(task)?.task));
        let earlier = life.starts().take_while(|start| start.task != task);
        if let Some((count, input)) = earlier
            .filter(|start| start.kind.is_input())
            .enumerate()
            .last()
        {
            words += &format!(", after input {} ({})", count + 1, index.work(input));
        }
        Some(words)
    });
    let mut place = words.unwrap_or_else(|| match difference {
        Difference::Deviation { .. } => "during the replay".into(),
        _ => "at the end".into(),
    });
    if recorded.lives.len() > 1 {
        place += &format!(", in life {} of the process", life + 1);
    }
    Box::new(Divergence {
        life,
        task,
        place,
        difference,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::sample::*;
    use crate::trace::{Edge, Part, Record, SiteId, TaskEnd, TaskKind, Value};

    const STATE: [&str; 4] = ["a\nb", "c", "d", "e"];

    fn strictly(recorded: &[Vec<Record>], replayed: &[Vec<Record>]) -> Option<(i64, &'static str)> {
        match Verdict::of(&trace(recorded), &trace(replayed), Mode::Strict) {
            Verdict::Faithful => None,
            Verdict::Diverged(at) => Some((at.task.0, at.difference.kind())),
            other => panic!("{other}"),
        }
    }

    fn reading(id: i64, values: &[i64]) -> Vec<Record> {
        let value = |(&number, ordinal)| Record::Value {
            task: TaskId(id),
            site: SiteId(7),
            ordinal,
            value: Value::Int(number),
        };
        task(
            id,
            TaskKind::AppMessage,
            &values.iter().zip(0..).map(value).collect::<Vec<_>>(),
        )
    }

    fn silent(id: i64, kind: TaskKind) -> Vec<Record> {
        vec![
            start(id, kind),
            Record::End {
                task: TaskId(id),
                how: TaskEnd::Silent,
            },
        ]
    }

    #[test]
    fn only_the_frameworks_silent_tasks_may_come_and_go() {
        let recorded = [silent(9, TaskKind::Frame), message(1)];
        assert_eq!(
            strictly(
                &recorded,
                &[message(1), silent(8, TaskKind::FrameworkMessage)]
            ),
            None
        );
        assert_eq!(
            strictly(&recorded, &[message(1), silent(8, TaskKind::Job)]),
            Some((8, "schedule"))
        );
        assert_eq!(
            strictly(&recorded, &[task(8, TaskKind::Frame, &[]), message(1)]),
            Some((1, "schedule"))
        );
    }

    #[test]
    fn a_silent_task_that_a_deviation_cut_short_does_not_hide_it() {
        let recorded = [silent(9, TaskKind::Frame), message(1), message(2)];
        let replayed = [
            vec![start(9, TaskKind::Frame)],
            message(1),
            deviation(DeviationKind::MissingTask, 2),
        ];
        assert_eq!(strictly(&recorded, &replayed), Some((2, "deviation")));
    }

    #[test]
    fn a_frame_may_redraw_other_views_but_not_move() {
        let recorded = [task(9, TaskKind::Frame, &[]), message(1)];
        let quiet = silent(9, TaskKind::Frame);
        assert_eq!(strictly(&recorded, &[quiet.clone(), message(1)]), None);
        assert_eq!(
            strictly(&recorded, &[message(1), quiet]),
            Some((9, "schedule"))
        );
    }

    #[test]
    fn swapped_and_missing_tasks_diverge_where_they_are() {
        let recorded = [message(1), message(2), message(3)];
        assert_eq!(
            strictly(&recorded, &[message(1), message(3), message(2)]),
            Some((2, "schedule"))
        );
        assert_eq!(strictly(&recorded, &recorded[..2]), Some((3, "schedule")));
    }

    #[test]
    fn a_value_that_is_changed_unread_or_extra_diverges() {
        for values in [&[1, 3][..], &[1], &[1, 2, 3]] {
            assert_eq!(
                strictly(&[reading(1, &[1, 2])], &[reading(1, values)]),
                Some((1, "value"))
            );
        }
    }

    #[test]
    fn another_order_of_synchronisation_diverges() {
        let after = |other| {
            let edge = Edge {
                task: TaskId(3),
                op: 0,
                after_task: TaskId(other),
                after_op: 0,
            };
            [task(3, TaskKind::Thread, &[Record::Edge(edge)])]
        };
        assert_eq!(strictly(&after(1), &after(1)), None);
        assert_eq!(strictly(&after(1), &after(2)), Some((3, "order")));
    }

    #[test]
    fn each_part_of_a_checkpoint_counts() {
        for &part in Part::ALL {
            let mut changed = STATE;
            changed[part as usize] = "a\nz";
            let [recorded, replayed] =
                [STATE, changed].map(|state| trace(&[input(1), checkpoint(2, true, state)]));
            for mode in [Mode::Strict, Mode::OnlyInputs] {
                let words = Verdict::of(&recorded, &replayed, mode).to_string();
                assert!(
                    words.starts_with("diverged at task 00000002 (checkpoint), after input 1"),
                    "{words}"
                );
                assert!(words.contains(&format!("the {part} differ")), "{words}");
            }
            assert_eq!(
                Verdict::of(&recorded, &replayed, Mode::Guided),
                Verdict::Followed
            );
        }
    }

    #[test]
    fn the_earliest_difference_is_the_one_reported() {
        let replayed = [reading(1, &[2]), deviation(DeviationKind::MissingTask, 2)];
        assert_eq!(
            strictly(&[reading(1, &[1]), message(2)], &replayed),
            Some((1, "value"))
        );
        assert_eq!(
            strictly(&[reading(1, &[2]), message(2)], &replayed),
            Some((2, "deviation"))
        );
        assert_eq!(
            strictly(&[reading(1, &[2])], &replayed),
            Some((2, "deviation"))
        );
    }

    #[test]
    fn crashes_must_be_the_same_but_what_follows_them_is_free() {
        assert_eq!(
            strictly(&[crash(1, "A"), message(2)], &[crash(1, "A"), message(3)]),
            None
        );
        assert_eq!(
            strictly(&[crash(1, "A")], &[crash(1, "B")]),
            Some((0, "outcome"))
        );
        assert_eq!(
            strictly(&[crash(1, "A")], &[message(1)]),
            Some((1, "outcome"))
        );
    }

    #[test]
    fn a_cut_recording_is_compared_up_to_the_cut() {
        let mut recorded = trace(&[message(1), vec![start(2, TaskKind::AppMessage)]]);
        recorded.lives[0].ending = Ending::Died;
        let judge = |replayed: &[_]| Verdict::of(&recorded, &trace(replayed), Mode::Strict).word();
        assert_eq!(
            judge(&[message(1), reading(2, &[1]), message(3)]),
            "faithful"
        );
        assert_eq!(judge(&[message(1)]), "diverged");
    }

    #[test]
    fn a_guided_run_needs_every_input_on_its_target() {
        let recorded = trace(&[input(1), message(2), input(3)]);
        let judge = |replayed: &[_]| Verdict::of(&recorded, &trace(replayed), Mode::Guided).word();
        assert_eq!(judge(&[input(1), input(3), message(9)]), "followed");
        assert_eq!(judge(&[input(1), message(2)]), "inconclusive");
        assert_eq!(
            judge(&[input(1), input(3), deviation(DeviationKind::LostTarget, 3)]),
            "inconclusive"
        );
    }

    #[test]
    fn a_limit_of_the_simulator_is_not_a_crash() {
        let recorded = trace(&[crash(1, "A")]);
        let mut replayed = recorded.clone();
        replayed.lives[0].ending = Ending::Limit("native code".into());
        assert_eq!(replayed.crash(), None);
        assert_eq!(
            Verdict::of(&recorded, &replayed, Mode::Strict).word(),
            "inconclusive"
        );
    }

    #[test]
    fn a_missing_life_or_an_empty_trace_is_never_faithful() {
        let one = trace(&[message(1)]);
        let mut two = one.clone();
        two.lives.push(one.lives[0].clone());
        assert_eq!(Verdict::of(&two, &two, Mode::Strict), Verdict::Faithful);
        assert_eq!(Verdict::of(&two, &one, Mode::Strict).word(), "diverged");
        assert_eq!(
            Verdict::of(&Trace::default(), &Trace::default(), Mode::Strict).word(),
            "diverged"
        );
    }
}
