//! Pins: single points inside a task that have a place in the schedule.
//!
//! A schedule orders tasks where they start, wait and end. That leaves open the order of two
//! unsynchronised accesses by tasks that run at once. A pin makes its task do a `Mark` at one exact
//! point, and marks are part of the schedule.

use super::record::coded;
use super::{Record, TaskId, Trace};

coded! {
    /// Where in a task a pin is.
    Point {
        Post = "before a post",
        Lock = "before taking a lock",
        Progress = "before publishing progress",
        Before = "before an access",
        After = "after an access",
    }
}

/// Says that a task makes a `Mark` at one point. Repeated, it makes several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pin {
    /// The task.
    pub task: TaskId,
    /// The sort of point.
    pub point: Point,
    /// The probe of an access, the site that named posted work, or else 0.
    pub site: i32,
    /// How often the task had been there before.
    pub visit: i32,
}

impl Trace {
    /// Whether it has pins that only a build with access probes can follow.
    pub fn pins_accesses(&self) -> bool {
        let mut records = self.lives.iter().flat_map(|life| &life.records);
        records.any(|record| {
            matches!(record, Record::Pin(pin) if !matches!(pin.point, Point::Post | Point::Lock))
        })
    }
}
