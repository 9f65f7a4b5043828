//! The steps of a flow, after every default has been filled in.

use std::sync::Arc;
use std::time::Duration;

use super::error::Place;
use super::selector::Selector;
use crate::device::{Key, Location, Sensor};
use crate::drive::feed::Feed;
use crate::drive::gesture::Point;
use crate::drive::permissions::Permissions;
use crate::session::Bounds;
use crate::trace::Action;

/// A command, and what every command has.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub place: Place,
    /// The command's name, or its label.
    pub name: String,
    /// Whether the flow goes on if it fails.
    pub optional: bool,
    /// How long the app may take to come to rest afterwards. Zero does not wait at all.
    pub settle: Duration,
    pub command: Command,
}

#[derive(Clone, Debug)]
pub(super) enum Command {
    Launch {
        stop: bool,
        clear: bool,
        permissions: Permissions,
    },
    Stop,
    SetPermissions(Permissions),
    Tap {
        on: Option<Selector>,
        at: Spot,
        held: Duration,
        times: u32,
        gap: Duration,
        retry: bool,
    },
    Swipe {
        on: Option<Selector>,
        from: Spot,
        to: Heading,
        duration: Duration,
    },
    ScrollUntilVisible {
        element: Selector,
        towards: Direction,
        duration: Duration,
        timeout: Duration,
        centre: bool,
    },
    Assert(Condition, Option<Duration>),
    Type(String),
    Erase(u32),
    Copy(Selector),
    SetClipboard(String),
    Paste,
    Press(Key),
    Act(Action),
    Push {
        to: String,
        content: Arc<[u8]>,
    },
    SetLocation(Location),
    SetSensor(Sensor, Vec<f32>),
    Feed(Feed),
    Screenshot(String),
    Wait(Duration),
    /// Does nothing but let the app come to rest.
    Settle,
    /// Runs the steps at most this many times, while the condition holds.
    Repeat {
        times: u32,
        condition: Condition,
        steps: Vec<Step>,
    },
    Retry {
        retries: u32,
        steps: Vec<Step>,
    },
}

/// Holds if all of its parts do.
#[derive(Clone, Debug, Default)]
pub(super) struct Condition {
    pub is_other_platform: bool,
    pub visible: Option<Box<Selector>>,
    pub not_visible: Option<Box<Selector>>,
}

/// A point within an element or the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spot {
    Fraction(f32, f32),
    Pixels(f32, f32),
}

impl Spot {
    pub const CENTRE: Self = Self::Fraction(0.5, 0.5);

    pub fn within(self, bounds: Bounds) -> Point {
        match self {
            // The far edge itself belongs to the neighbour.
            Self::Fraction(x, y) => {
                let (x, y) = bounds.at(x, y);
                (x.min(bounds.right - 1.0), y.min(bounds.bottom - 1.0))
            }
            Self::Pixels(x, y) => (bounds.left + x, bounds.top + y),
        }
    }
}

/// Where a swipe ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Heading {
    To(Spot),
    Towards(Direction),
}

/// The way that a finger moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    /// Where Maestro starts a swipe that has only a direction.
    pub fn start(self) -> Spot {
        match self {
            Self::Up => Spot::CENTRE,
            Self::Down => Spot::Fraction(0.5, 0.2),
            Self::Left => Spot::Fraction(0.9, 0.5),
            Self::Right => Spot::Fraction(0.1, 0.5),
        }
    }

    /// Where Maestro ends it: a tenth of the screen short of the edge.
    pub fn end(self, (x, y): Point, display: Bounds) -> Point {
        let (near, far) = (display.at(0.1, 0.1), display.at(0.9, 0.9));
        match self {
            Self::Up => (x, near.1),
            Self::Down => (x, far.1),
            Self::Left => (near.0, y),
            Self::Right => (far.0, y),
        }
    }
}
