//! The records that the runtime logs and that a plan gives back to it.
//!
//! `Start`, `End`, `Pause`, `Resume`, `Mark` and `Crash` form one total order, the schedule. The
//! others are keyed by task, and their position means nothing.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Launch, NameId, Pin, SiteId, TaskId, Value};

/// Declares an enum that is stored as its position in the list, with the words that describe it.
macro_rules! coded {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $words:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = $words] $(#[$note])* $variant,)+
        }

        impl $name {
            /// Every variant, in the order of their stored codes.
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $words,)+
                })
            }
        }
    };
}
pub(super) use coded;

coded! {
    /// What sort of work a task is.
    TaskKind {
        Boot = "boot",
        Input = "input",
        AppMessage = "message",
        FrameworkMessage = "framework message",
        Frame = "frame",
        Upcall = "upcall",
        Thread = "thread",
        Job = "job",
        IdleHandler = "idle handler",
        Checkpoint = "checkpoint",
        External = "device action",
    }
}

impl TaskKind {
    /// Whether the task is something done to the app, rather than by it.
    pub fn is_input(self) -> bool {
        matches!(self, Self::Input | Self::External)
    }
}

coded! {
    /// What a task turned out to be when it ended.
    TaskEnd {
        RanAppCode = "ran app code",
        Silent = "silent",
        /// (it only delivered the task that follows; reading a log drops it)
        Carrier = "carrier",
    }
}

coded! {
    /// Why a blocked task went on.
    Wake {
        Done = "done",
        TimedOut = "timed out",
        Interrupted = "interrupted",
    }
}

coded! {
    /// How a run left its plan.
    DeviationKind {
        MissingTask = "missing task",
        ExtraTask = "extra task",
        MissingValue = "missing value",
        WaitExpired = "wait expired",
        LostTarget = "input lost its target",
        Skipped = "cancelled or never posted",
        RuntimeFault = "runtime fault",
        NotEncodable = "value not encodable",
        OutOfOrder = "ran out of its recorded order",
        CutShort = "the recording stopped early",
        UnknownRequest = "request not in the trace",
    }
}

coded! {
    /// One part of a checkpoint.
    Part {
        Views = "views",
        Preferences = "preferences",
        Files = "files",
        Requests = "requests",
    }
}

/// One entry of a log or a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's comment describes its fields")]
pub enum Record {
    /// The device that the life ran on.
    Device(Box<Profile>),
    /// Initial app data: a path in the data directory. Chunks of one path append.
    File { path: String, chunk: Vec<u8> },
    /// Declares a name before its first use.
    Name(Name),
    /// A task starts.
    Start(Start),
    /// A task ends.
    End { task: TaskId, how: TaskEnd },
    /// A task is about to block.
    Pause { task: TaskId },
    /// A blocked task goes on, at an uptime in nanoseconds, with the blocking call's result.
    Resume {
        task: TaskId,
        time: i64,
        wake: Wake,
        result: i64,
    },
    /// A task cancels, interrupts or quits something.
    Mark { task: TaskId },
    /// The order of two operations on one synchronisation object.
    Edge(Edge),
    /// What a site returned or threw, the `ordinal`th time that `task` called it.
    Value {
        task: TaskId,
        site: SiteId,
        ordinal: i32,
        value: Value,
    },
    /// A point at which a task makes a mark.
    Pin(Pin),
    /// Observable state.
    Checkpoint(Box<Checkpoint>),
    /// An uncaught exception: a list of `throwable` records, outermost first.
    Crash {
        task: TaskId,
        thread: String,
        chain: Value,
    },
    /// The run left its plan.
    Deviation(Deviation),
    /// The session ended in good order.
    Finish,
    /// How to run. Only in a plan, and first there.
    Launch(Box<Launch>),
    /// A name whose site is gone from the build, which new work may adopt. Only in a plan.
    Orphan(NameId),
    /// When the plan runs out, the run goes on as a recording. Only in a plan.
    Continue,
    /// The run skips animations and short timers, and waits this long for a step that does not
    /// come. Only in a guided plan.
    Haste { patience_ms: i32 },
}

impl Record {
    /// The task that the record belongs to, if it belongs to one.
    pub fn task(&self) -> Option<TaskId> {
        match self {
            Self::Start(Start { task, .. })
            | Self::End { task, .. }
            | Self::Pause { task }
            | Self::Resume { task, .. }
            | Self::Mark { task }
            | Self::Edge(Edge { task, .. })
            | Self::Value { task, .. }
            | Self::Crash { task, .. }
            | Self::Deviation(Deviation { task, .. }) => Some(*task),
            Self::Checkpoint(checkpoint) => Some(checkpoint.task),
            _ => None,
        }
    }

    /// Whether the record is an entry of the schedule.
    pub fn is_scheduled(&self) -> bool {
        matches!(
            self,
            Self::Start(_)
                | Self::End { .. }
                | Self::Pause { .. }
                | Self::Resume { .. }
                | Self::Mark { .. }
                | Self::Crash { .. }
        )
    }
}

/// A device, as the app saw it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// `Build.FINGERPRINT`.
    pub fingerprint: String,
    /// The API level.
    pub api: i32,
    /// The screen's width in pixels.
    pub width: i32,
    /// The screen's height in pixels.
    pub height: i32,
    /// The screen's density.
    pub dpi: i32,
    /// The default locale.
    pub locale: String,
    /// The default time zone.
    pub zone: String,
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            api,
            width,
            height,
            dpi,
            locale,
            zone,
            ..
        } = self;
        write!(
            f,
            "API {api}, {width}x{height} at {dpi} dpi, {locale}, {zone}"
        )
    }
}

/// Names work, a looper or a class initialiser by where it was created, which no race can change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// How other records refer to it.
    pub id: NameId,
    /// The task that created the object.
    pub creator: TaskId,
    /// Where it was created.
    pub site: SiteId,
    /// How many that task had created there before.
    pub ordinal: i32,
    /// A class name or description.
    pub text: String,
}

/// The start of a task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Start {
    /// The task.
    pub task: TaskId,
    /// Its sort.
    pub kind: TaskKind,
    /// The work that it runs.
    pub name: NameId,
    /// The looper that it runs on.
    pub looper: NameId,
    /// The task that posted it.
    pub cause: TaskId,
    /// Uptime in nanoseconds.
    pub time: i64,
    /// The event of an input, or the arguments of an upcall.
    pub payload: Value,
}

/// Says that one task's `op`th synchronising operation came after another task's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The later task.
    pub task: TaskId,
    /// Its operation.
    pub op: i32,
    /// The earlier task.
    pub after_task: TaskId,
    /// Its operation.
    pub after_op: i32,
}

/// Observable state once the app had settled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// The task that took it.
    pub task: TaskId,
    /// Whether it is the one taken at the end.
    pub last: bool,
    /// The text of each [`Part`], one item a line.
    pub parts: [String; 4],
}

impl Checkpoint {
    /// The text of one part.
    pub fn part(&self, part: Part) -> &str {
        &self.parts[part as usize]
    }
}

/// The runtime's report that a run left its plan, or that something could not be recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deviation {
    /// What happened.
    pub kind: DeviationKind,
    /// The task concerned.
    pub task: TaskId,
    /// The runtime's words.
    pub detail: String,
}
