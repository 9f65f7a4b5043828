//! The things that a strategy can ask to have done to the app.

use std::time::Duration;

use crate::device::{Key, Location, Sensor};
use crate::drive::gesture::Point;
use crate::trace::Action;

/// One part of a gesture. The app is not given time to rest unless a step says so.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    Tap(Point),
    /// A long press, whose timers are brought forward.
    Hold(Point),
    /// A long press in real time, for code that times it on another thread.
    SlowHold(Point),
    /// One or more fingers, lifted while they move.
    Fling(Vec<(Point, Point)>, Duration),
    /// One finger, which stops before it is lifted.
    Pull(Point, Point),
    Text(String),
    Submit,
    Key(Key),
    Device(Action),
    Sensor(Sensor, Vec<f32>),
    Location(Location),
    /// Starts the app, or brings it back.
    Launch,
    Rest,
    /// Lets the app go to the background, where it has no window to come to rest in.
    Leave,
    /// Lets some real time pass, and fetches timers from seconds ahead.
    Wait,
}
