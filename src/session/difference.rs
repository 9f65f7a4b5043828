//! The first way in which a replay differed from its recording, and where.

use std::fmt;

use crate::trace::{Checkpoint, DeviationKind, Outcome, Part, TaskId};

/// The most characters of a value or a checkpoint's line that a message quotes.
const QUOTED: usize = 160;

/// A difference, and its place in the recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    /// The life of the process, from 0.
    pub life: usize,
    /// The task concerned, if there is one.
    pub task: TaskId,
    /// That task and the input before it, in words.
    pub place: String,
    /// What differed.
    pub difference: Difference,
}

/// One way of differing. `recorded` and `replayed` are in words, and `None` stands for nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the type's comment describes the fields")]
pub enum Difference {
    /// The schedules part.
    Schedule {
        recorded: Option<String>,
        replayed: Option<String>,
    },
    /// A task was given another event or other arguments.
    Payload { recorded: String, replayed: String },
    /// A site gave another value, or was called in only one of the runs.
    Value {
        site: String,
        recorded: Option<String>,
        replayed: Option<String>,
    },
    /// A task's synchronising operations followed others than in the recording.
    Order {
        recorded: Option<String>,
        replayed: Option<String>,
    },
    /// Observable state differs: the first line of `part` that does.
    Checkpoint {
        part: Part,
        recorded: Option<String>,
        replayed: Option<String>,
    },
    /// The runtime reported that it could not follow the plan.
    Deviation { kind: DeviationKind, detail: String },
    /// An input of the plan never reached the app.
    Undelivered { outcome: Box<Outcome> },
    /// The runs ended differently.
    Outcome {
        recorded: Box<Outcome>,
        replayed: Box<Outcome>,
    },
    /// The app was started another number of times.
    Lives { recorded: usize, replayed: usize },
}

impl Difference {
    /// A word for the variant, for programs.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Schedule { .. } => "schedule",
            Self::Payload { .. } => "payload",
            Self::Value { .. } => "value",
            Self::Order { .. } => "order",
            Self::Checkpoint { .. } => "checkpoint",
            Self::Deviation { .. } => "deviation",
            Self::Undelivered { .. } => "input",
            Self::Outcome { .. } | Self::Lives { .. } => "outcome",
        }
    }

    /// The first line in which two checkpoints differ.
    pub(crate) fn between(recorded: &Checkpoint, replayed: &Checkpoint) -> Option<Self> {
        let part = *Part::ALL
            .iter()
            .find(|&&part| recorded.part(part) != replayed.part(part))?;
        let (mut ours, mut theirs) = (
            recorded.part(part).split('\n'),
            replayed.part(part).split('\n'),
        );
        let (a, b) =
            std::iter::repeat_with(|| (ours.next(), theirs.next())).find(|(a, b)| a != b)?;
        let (a, b) = (a.unwrap_or_default(), b.unwrap_or_default());
        let (recorded, replayed) = excerpts(a.trim_start(), b.trim_start());
        let some = |line: String| Some(line).filter(|line| !line.is_empty());
        Some(Self::Checkpoint {
            part,
            recorded: some(recorded),
            replayed: some(replayed),
        })
    }

    pub(super) fn outcome(recorded: Outcome, replayed: Outcome) -> Self {
        Self::Outcome {
            recorded: recorded.into(),
            replayed: replayed.into(),
        }
    }
}

/// Shortens two texts to the stretch around the first character in which they differ.
pub(super) fn excerpts(a: &str, b: &str) -> (String, String) {
    let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if same < QUOTED * 3 / 4 {
        0
    } else {
        same - QUOTED / 4
    };
    let excerpt = |text: &str| {
        let mut rest = text.chars().skip(skipped);
        let kept: String = rest.by_ref().take(QUOTED).collect();
        let dots = |cut| if cut { "..." } else { "" };
        format!("{}{kept}{}", dots(skipped > 0), dots(rest.next().is_some()))
    };
    (excerpt(a), excerpt(b))
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, ["the recording", "the replay"])
    }
}

impl Difference {
    /// The difference in words, with these names for the two runs.
    pub fn naming(&self, names: [&str; 2]) -> String {
        let mut words = String::new();
        // Writing to a string cannot fail.
        let _ = self.write(&mut words, names);
        words
    }

    fn write(&self, f: &mut impl fmt::Write, [ours, theirs]: [&str; 2]) -> fmt::Result {
        let both = |recorded: &Option<String>, replayed: &Option<String>| {
            let [recorded, replayed] =
                [recorded, replayed].map(|side| side.as_deref().unwrap_or("nothing"));
            format!("{ours} has {recorded}, and {theirs} has {replayed}")
        };
        match self {
            Self::Schedule { recorded, replayed } => {
                write!(f, "the schedules part: {}", both(recorded, replayed))
            }
            Self::Payload { recorded, replayed } => {
                write!(
                    f,
                    "it was given {recorded} in {ours}, and {replayed} in {theirs}"
                )
            }
            Self::Value {
                site,
                recorded,
                replayed,
            } => {
                write!(
                    f,
                    "the value of {site} differs: {}",
                    both(recorded, replayed)
                )
            }
            Self::Order { recorded, replayed } => {
                write!(
                    f,
                    "threads synchronised in another order: {}",
                    both(recorded, replayed)
                )
            }
            Self::Checkpoint {
                part,
                recorded,
                replayed,
            } => {
                let quoted = |line: &Option<String>| line.as_ref().map(|line| format!("`{line}`"));
                write!(
                    f,
                    "the {part} differ: {}",
                    both(&quoted(recorded), &quoted(replayed))
                )
            }
            Self::Deviation { kind, detail } => write!(f, "{kind}: {detail}"),
            Self::Undelivered { outcome } => {
                write!(f, "this input was not delivered, and {theirs} {outcome}")
            }
            Self::Outcome { recorded, replayed } => {
                write!(f, "{ours} {recorded}, and {theirs} {replayed}")
            }
            Self::Lives { recorded, replayed } => {
                write!(
                    f,
                    "the app started {recorded} times in {ours}, and {replayed} in {theirs}"
                )
            }
        }
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.difference)
    }
}
