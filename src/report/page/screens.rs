//! Takes a screenshot before each step of a replay, and at the end of each life.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{data_url, thinned};
use crate::device::Device;
use crate::report::story::crash_task;
use crate::report::{Picture, steps};
use crate::session::{Halt, Observer};
use crate::trace::{Digest, Life, TaskId, Trace};

/// The most steps that get a screenshot.
const MOST: usize = 300;
/// A larger file is made smaller, and a JPEG.
const LARGEST: usize = 120 << 10;
const LONGEST_SIDE: usize = 1200;

/// Observes a replay, and keeps its screens for the page.
#[derive(Default)]
pub struct Photographer {
    wanted: Vec<(usize, TaskId)>,
    taken: FxHashMap<(usize, TaskId), usize>,
    known: FxHashMap<Digest, usize>,
    pub(super) screens: Vec<Value>,
}

/// The task before which a life's screen is as it was left.
pub(super) fn last_task(life: &Life) -> Option<TaskId> {
    let crashed = crash_task(life).filter(|task| *task != TaskId::NONE);
    crashed.or(life.starts().next_back().map(|start| start.task))
}

impl Photographer {
    /// For a replay of `trace`.
    pub fn of(trace: &Trace) -> Self {
        let steps = steps(trace);
        let firsts = Vec::from_iter(
            steps
                .iter()
                .filter_map(|it| Some((it.life, *it.tasks.first()?))),
        );
        let lasts =
            (trace.lives.iter().enumerate()).filter_map(|(life, it)| Some((life, last_task(it)?)));
        Self {
            wanted: thinned(&firsts, MOST).copied().chain(lasts).collect(),
            ..Self::default()
        }
    }

    /// The place in `screens` of the one before a task, or -1.
    pub(super) fn before(&self, life: usize, task: Option<TaskId>) -> i64 {
        let taken = task.and_then(|task| self.taken.get(&(life, task)));
        taken.map_or(-1, |place| *place as i64)
    }
}

impl Observer for Photographer {
    fn stops(&self, life: usize) -> Vec<TaskId> {
        let wanted = self.wanted.iter().filter(|(of, _)| *of == life);
        wanted.map(|(_, task)| *task).collect()
    }

    fn stopped(&mut self, life: usize, task: TaskId, device: &mut dyn Device) -> Result<(), Halt> {
        let png = device.screenshot()?;
        let digest = Digest::of(&png);
        if !self.known.contains_key(&digest)
            && let Some(screen) = screen(&png)
        {
            self.known.insert(digest, self.screens.len());
            self.screens.push(screen);
        }
        (self.taken).extend(self.known.get(&digest).map(|place| ((life, task), *place)));
        Ok(())
    }
}

/// `None` for what is no picture: a phone refuses to show a secure window.
fn screen(png: &[u8]) -> Option<Value> {
    let picture = Picture::decode(png).ok()?;
    let (width, height) = (picture.width, picture.height);
    let url = match png.len() {
        ..=LARGEST => data_url("image/png", png),
        _ => data_url("image/jpeg", &picture.within(LONGEST_SIDE).jpeg().ok()?),
    };
    Some(json!({"url": url, "width": width, "height": height}))
}
