//! Lets someone look on while a plan is followed: a debugger, a window, a photographer.
//!
//! A stop holds the one task that has the turn, so the rest of the schedule waits for it and the
//! run is the same as without.

use std::time::Duration;

use super::Halt;
use crate::device::Device;
use crate::trace::TaskId;

/// Someone who looks on, and changes nothing.
pub trait Observer {
    /// The tasks of a life before which the run stops.
    fn stops(&self, _life: usize) -> Vec<TaskId> {
        Vec::new()
    }

    /// The run has stopped before `task`, and goes on when this returns.
    fn stopped(
        &mut self,
        _life: usize,
        _task: TaskId,
        _device: &mut dyn Device,
    ) -> Result<(), Halt> {
        Ok(())
    }

    /// How often [`Observer::glance`] is to be called, if at all.
    fn interval(&self) -> Option<Duration> {
        None
    }

    /// The run is under way.
    fn glance(&mut self, _device: &mut dyn Device) -> Result<(), Halt> {
        Ok(())
    }

    /// Whether a debugger may hold the app for any time, so that no wait for it may expire.
    fn is_debugging(&self) -> bool {
        false
    }
}

/// Where the runtime looks for [`instructions`].
pub(super) const STOPS: &str = "reprise/stops";

/// What the runtime must know of an observer: `debug` or a task on each line.
pub(super) fn instructions(observer: &dyn Observer, life: usize) -> String {
    let debug = observer.is_debugging().then(|| "debug\n".to_owned());
    let stops = observer.stops(life).into_iter();
    (debug
        .into_iter()
        .chain(stops.map(|task| format!("{}\n", task.0))))
    .collect()
}
