//! A timeline as a page's `Schedule`. Texts repeat, so each is stored once.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::Photographer;
use super::screens::last_task;
use crate::report::steps::Deed;
use crate::report::story::crashed;
use crate::report::{Timeline, excerpt, steps};
use crate::trace::{Crash, Trace};

#[derive(Default)]
struct Strings {
    list: Vec<String>,
    places: FxHashMap<String, usize>,
}

impl Strings {
    fn place(&mut self, text: impl ToString) -> usize {
        *self
            .places
            .entry(text.to_string())
            .or_insert_with_key(|text| {
                self.list.push(text.clone());
                self.list.len() - 1
            })
    }
}

pub(super) fn rounded(millis: f64) -> f64 {
    (millis * 1e5).round() / 1e5
}

pub(super) fn or_none(place: Option<usize>) -> i64 {
    place.map_or(-1, |place| place as i64)
}

pub(super) fn crash(crash: &Crash) -> Value {
    let mut value = json!(crash);
    value["location"] = json!(crash.location());
    value
}

pub(super) fn schedule(trace: &Trace, timeline: &Timeline, screens: &Photographer) -> Value {
    let mut strings = Strings::default();
    let tasks = Vec::from_iter(timeline.tasks.iter().map(|task| {
        let waits = Vec::from_iter(task.waits.iter().map(|it| [it.0, it.1].map(rounded)));
        let (words, kind) = (strings.place(&task.words), strings.place(task.start.kind));
        let (id, cause) = (task.start.task.to_string(), or_none(task.cause));
        let (begin, end, silent) = (
            rounded(task.begin),
            rounded(task.end),
            u8::from(task.is_silent),
        );
        json!([
            id, words, kind, task.lane, task.row, begin, end, cause, silent, waits
        ])
    }));
    let readings = Vec::from_iter(timeline.readings.iter().map(|it| {
        let site = it.site.map_or(it.channel.into(), ToString::to_string);
        let [channel, site, value] =
            [it.channel.into(), site, excerpt(it.value)].map(|it| strings.place(it));
        json!([rounded(it.time), channel, or_none(it.task), site, value])
    }));
    let lanes = (timeline.lanes.iter()).map(|lane| json!({"name": lane.name, "rows": lane.rows()}));
    let mut schedule = json!({
        "duration": timeline.duration,
        "lanes": Vec::from_iter(lanes),
        "steps": step_rows(trace, timeline, screens),
        "screens": screens.screens,
        "crash": trace.crash().as_ref().map(crash),
        "crashed": or_none(crashed(trace).and_then(|(life, task)| timeline.place(life, task))),
        "outcome": trace.lives.last().map_or("never started".into(), |it| it.outcome().to_string()),
    });
    // These are moved, where the macro would copy them.
    (schedule["tasks"], schedule["readings"]) = (tasks.into(), readings.into());
    schedule["strings"] = strings.list.into();
    schedule
}

fn step_rows(trace: &Trace, timeline: &Timeline, screens: &Photographer) -> Vec<Value> {
    let steps = steps(trace);
    let lasts = Vec::from_iter(trace.lives.iter().map(last_task));
    let rows = steps.iter().enumerate().map(|(number, step)| {
        let first = step.tasks.first().copied();
        let task = first.and_then(|task| timeline.place(step.life, task));
        let next = steps.get(number + 1).filter(|next| next.life == step.life);
        let next = next.map_or(lasts[step.life], |next| next.tasks.first().copied());
        let path = match &step.deed {
            Deed::Gesture(gesture) => &gesture.path[..],
            _ => &[],
        };
        json!({
            "time": rounded(task.map_or(timeline.origins[step.life], |it| timeline.tasks[it].begin)),
            "words": step.words,
            "task": or_none(task),
            "path": Vec::from_iter(path.iter().filter(|(x, y)| (x + y).is_finite())),
            "before": screens.before(step.life, first),
            "after": screens.before(step.life, next),
        })
    });
    rows.collect()
}
