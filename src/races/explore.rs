//! Draws schedules at random, by priorities, for bugs that no single flip reaches.
//!
//! As in PCT (Burckhardt et al.), each source of timing gets a random priority and the highest that
//! can go on does, and a few points are drawn at which priorities change. A source is a thread, a
//! job, a delayed message, a listener, or the user and the system together. A message that is due
//! has no say: it runs as soon as it can.

use rustc_hash::FxHashMap;

use super::history::{History, What};
use super::order::Edge;
use super::schedule::{self, Derived, Stop};
use super::source::Source;
use crate::trace::NameId;

/// The most times that priorities change in one schedule.
const MOST_CHANGES: usize = 3;

/// `None` if the draw came to a dead end.
pub(super) fn draw(
    history: &History,
    edges: &[Edge],
    random: &mut fastrand::Rng,
) -> Option<Derived> {
    let stop = |at: usize| match history.events[at].what {
        What::Post(_)
            if history.task(at).start.looper == NameId::NONE && !history.task(at).parks =>
        {
            Stop::pin(at, history.pin_before(at))
        }
        _ => Stop::step(history, at),
    };
    let stops: Vec<_> = (0..history.events.len()).filter_map(stop).collect();
    let changes = std::iter::repeat_with(|| random.usize(..=stops.len())).take(MOST_CHANGES);
    let mut changes: Vec<_> = changes.collect();
    changes.truncate(random.usize(..=MOST_CHANGES));
    let mut priorities = FxHashMap::default();
    schedule::derive(history, edges, &stops, |stop, placed| {
        let (at, task) = (stops[stop].at, history.task(stops[stop].at));
        let is_due = history
            .queued_by(history.owner(at))
            .is_some_and(|post| post.delay <= 0);
        let source = match task.source {
            _ if task.start.looper != NameId::NONE && (is_due || at != task.first) => {
                return stop as u64;
            }
            // The app comes to rest after an input before anything slow goes on.
            Source::Window | Source::Checkpoint | Source::Drawing | Source::Boot => {
                return stop as u64;
            }
            Source::App | Source::Upcall | Source::Broadcast | Source::Connection => {
                task.start.name
            }
            _ => NameId::NONE,
        };
        let era = changes.iter().filter(|&&change| change <= placed).count();
        let priority = priorities
            .entry((source, era))
            .or_insert_with(|| random.u32(1..));
        u64::from(*priority) << 32 | stop as u64
    })
}
