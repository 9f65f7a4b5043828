//! Decodes what `Sightings.java` writes. The app can write to that file, so nothing is trusted.

use crate::trace::{NameId, Point, TaskId, log};

/// An entry of the schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Start,
    End,
    Pause,
    Resume,
    Mark,
    Crash,
}

/// What a task did that may order it with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Release,
    Acquire,
    /// The subject is the name of the work that was waited for.
    Join,
    Lock,
    Unlock,
    Register,
    Callback,
    Activity,
    Service,
    Broadcast,
}

/// How a queue runs what it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Runs {
    InParallel,
    Serially,
    /// The post only replaces an earlier one of the same work.
    AsBefore,
}

/// The delay of a post to the front of a queue.
pub(super) const FRONT: i64 = i64::MIN;

/// The detail of an access that writes null.
pub(super) const STORES_NULL: i32 = -1;

/// One thing that the probes saw a task do.
#[derive(Clone, Debug)]
pub(super) enum Sighting {
    /// The task's next entry in the schedule.
    Step,
    Access {
        probe: i32,
        visit: i32,
        object: i32,
        /// An index into an array, or [`STORES_NULL`].
        detail: i32,
    },
    Post {
        work: NameId,
        queue: i64,
        runs: Runs,
        delay: i64,
        /// The point, site and visit at which a pin can hold it.
        hold: Option<(Point, i32, i32)>,
    },
    Cause {
        role: Role,
        subject: i64,
        visit: i32,
    },
    /// Gives the class of an object. It belongs to no task.
    Object(i32, String),
    /// The file had no room for more.
    Full,
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (field, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*field)
    }

    fn code(&mut self) -> Option<u8> {
        self.take().map(u8::from_le_bytes)
    }

    fn int(&mut self) -> Option<i32> {
        self.take().map(i32::from_le_bytes)
    }

    fn long(&mut self) -> Option<i64> {
        self.take().map(i64::from_le_bytes)
    }
}

/// Gives `each` every sighting in a file, in order.
pub(super) fn read(file: &[u8], mut each: impl FnMut(TaskId, Sighting)) {
    log::payloads(file, |payload| {
        if let Some((task, sighting)) = decode(Fields(payload)) {
            each(task, sighting);
        }
    });
}

fn decode(mut from: Fields) -> Option<(TaskId, Sighting)> {
    let (tag, task) = (from.code()?, from.long()?);
    let sighting = match tag {
        0 => Sighting::Step,
        1 => Sighting::Access {
            probe: from.int()?,
            visit: from.int()?,
            object: from.int()?,
            detail: from.int()?,
        },
        2 => Sighting::Post {
            work: NameId(from.long()?),
            queue: from.long()?,
            runs: *[Runs::InParallel, Runs::Serially, Runs::AsBefore]
                .get(usize::from(from.code()?))?,
            delay: from.long()?,
            hold: {
                let point = Point::ALL.get(usize::from(from.code()?));
                let (site, visit) = (from.int()?, from.int()?);
                point.map(|&point| (point, site, visit))
            },
        },
        3 => Sighting::Cause {
            role: match from.code()? {
                0 => Role::Release,
                1 => Role::Acquire,
                3 => Role::Join,
                4 => Role::Unlock,
                6 => Role::Register,
                7 => Role::Callback,
                9 => Role::Activity,
                10 => Role::Service,
                11 => Role::Broadcast,
                13 => Role::Lock,
                _ => return None,
            },
            subject: from.long()?,
            visit: from.int()?,
        },
        4 => Sighting::Object(
            task as i32,
            String::from_utf8_lossy(from.0.get(4..)?).into(),
        ),
        5 => Sighting::Full,
        _ => return None,
    };
    Some((TaskId(task), sighting))
}
