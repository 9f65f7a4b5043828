//! Lays a trace out in time and in lanes, for everything that lists, draws or exports it.
//!
//! A trace has times only where a task starts or wakes, to the millisecond. What shares a
//! millisecond is spread over it, so the order is exact and a task's end is its earliest possible.

use rustc_hash::FxHashMap;

use super::steps::origin;
use super::story::poster;
use crate::trace::secrets::{ANSWERS, TRAFFIC};
use crate::trace::{Index, Life, Record, Site, SiteId, Start, TaskId, TaskKind, Trace, Value};

/// The room between two lives, in milliseconds.
const GAP: f64 = 100.0;

/// A trace's tasks and values. Times are milliseconds, with the lives laid end to end.
#[derive(Default)]
pub struct Timeline<'a> {
    /// The threads, the main one first.
    pub lanes: Vec<Lane>,
    /// The tasks, in the order in which they started.
    pub tasks: Vec<Task<'a>>,
    /// The values, inputs and callbacks' arguments, in order.
    pub readings: Vec<Reading<'a>>,
    /// When each life begins.
    pub origins: Vec<f64>,
    /// When the last one ends.
    pub duration: f64,
    places: FxHashMap<(usize, TaskId), usize>,
    by_name: FxHashMap<String, usize>,
}

/// A looper, or the threads that do one kind of work.
pub struct Lane {
    /// What it is called.
    pub name: String,
    /// For each row, the task that is running there. Tasks that overlap take a row each.
    rows: Vec<Option<usize>>,
}

impl Lane {
    /// The most tasks that ran at once.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }
}

/// One task. Other tasks and lanes are given by their place in the timeline.
#[allow(missing_docs, reason = "the type's comment describes the fields")]
pub struct Task<'a> {
    pub life: usize,
    pub start: &'a Start,
    pub words: String,
    pub lane: usize,
    pub row: usize,
    pub begin: f64,
    pub end: f64,
    /// When it was blocked.
    pub waits: Vec<(f64, f64)>,
    /// Who posted it.
    pub cause: Option<usize>,
    /// Whether it is the framework's, and ran no app code.
    pub is_silent: bool,
}

/// Something that the app was given.
#[allow(missing_docs, reason = "the type's comment describes the fields")]
pub struct Reading<'a> {
    pub life: usize,
    /// Its place among the life's records.
    pub position: usize,
    pub task: Option<usize>,
    pub time: f64,
    pub channel: &'a str,
    /// The call that returned it, or that registered its listener.
    pub site: Option<&'a Site>,
    pub value: &'a Value,
}

impl<'a> Timeline<'a> {
    /// Lays `trace` out.
    pub fn of(trace: &'a Trace) -> Self {
        let mut timeline = Self::default();
        let sites = FxHashMap::from_iter(trace.header.sites.iter().map(|site| (site.id, site)));
        for life in &trace.lives {
            timeline.add_life(life, &Index::new(&trace.header, life), &sites);
        }
        timeline
    }

    /// The place of a task in [`Timeline::tasks`].
    pub fn place(&self, life: usize, task: TaskId) -> Option<usize> {
        self.places.get(&(life, task)).copied()
    }

    fn add_life(&mut self, life: &'a Life, index: &Index<'a>, sites: &FxHashMap<SiteId, &'a Site>) {
        let (number, first) = (self.origins.len(), self.tasks.len());
        let begin = self.duration + if number == 0 { 0.0 } else { GAP };
        self.origins.push(begin);
        let times = times(life);
        self.duration = begin + times.last().map_or(0.0, |last| last.floor() + 1.0);
        for (position, (record, time)) in life.records.iter().zip(times).enumerate() {
            let time = begin + time;
            if let Record::Start(start) = record {
                self.start(number, start, time, index);
            }
            let task = record.task().and_then(|task| self.place(number, task));
            if let Some((site, value)) = given(record, index) {
                let known = sites.get(&site).copied();
                // One object may listen to several channels, and is named after the first.
                let argument = value
                    .field("args")
                    .items()
                    .first()
                    .and_then(Value::type_name);
                let channel = match (known, site, record) {
                    _ if argument == Some("SensorEvent") => "Sensor",
                    _ if argument == Some("Location") => "Location",
                    (Some(site), ..) => &site.channel,
                    (_, _, Record::Start(start)) if start.kind.is_input() => "Input",
                    (_, TRAFFIC, _) => "Network",
                    (_, ANSWERS, _) => "Answers",
                    _ => "Runtime",
                };
                self.readings.push(Reading {
                    life: number,
                    position,
                    task,
                    time,
                    channel,
                    site: known,
                    value,
                });
            }
            let Some(task) = task.map(|task| &mut self.tasks[task]) else {
                continue;
            };
            match (record, task.waits.last_mut()) {
                (Record::Pause { .. }, _) => task.waits.push((time, self.duration)),
                (Record::Resume { .. }, Some(wait)) => wait.1 = time,
                (Record::End { .. } | Record::Crash { .. }, _) => {
                    task.end = task.end.min(time);
                    self.lanes[task.lane].rows[task.row] = None;
                }
                _ => {}
            }
        }
        for task in &self.tasks[first..] {
            self.lanes[task.lane].rows[task.row] = None;
        }
    }

    fn start(&mut self, life: usize, start: &'a Start, time: f64, index: &Index<'a>) {
        let cause = poster(index, start).and_then(|poster| self.place(life, poster.task));
        let body = cause.map(|cause| &self.tasks[cause]).filter(|cause| {
            start.kind == TaskKind::Job && cause.start.kind == TaskKind::Thread && cause.end > time
        });
        let name = match (index.name(start.looper), start.kind) {
            (Some(looper), _) => looper.text.clone(),
            (None, TaskKind::Thread) => index
                .name(start.name)
                .map_or("thread", |it| &it.text)
                .into(),
            (None, TaskKind::Job) => body.map_or("pools", |it| &self.lanes[it.lane].name).into(),
            (None, TaskKind::Upcall) => "callbacks".into(),
            (None, _) => "main".into(),
        };
        let lane = *self.by_name.entry(name).or_insert_with_key(|name| {
            let (name, rows) = (name.clone(), Vec::new());
            self.lanes.push(Lane { name, rows });
            self.lanes.len() - 1
        });
        let rows = &mut self.lanes[lane].rows;
        let row = rows.iter().position(Option::is_none).unwrap_or(rows.len());
        rows.resize(rows.len().max(row + 1), None);
        rows[row] = Some(self.tasks.len());
        self.places.insert((life, start.task), self.tasks.len());
        self.tasks.push(Task {
            life,
            start,
            words: index.work(start),
            lane,
            row,
            begin: time,
            end: self.duration,
            waits: Vec::new(),
            cause,
            is_silent: index.is_unordered(start.task),
        });
    }
}

/// What a record gives to the app, and through which site.
fn given<'a>(record: &'a Record, index: &Index) -> Option<(SiteId, &'a Value)> {
    match record {
        Record::Value { site, value, .. } => Some((*site, value)),
        Record::Start(start) if start.kind.is_input() || start.kind == TaskKind::Upcall => {
            let site = index.name(start.name).map(|name| name.site);
            Some((site.unwrap_or_default(), &start.payload))
        }
        _ => None,
    }
}

/// The time of each record, from the start of its life. Each is later than the one before.
fn times(life: &Life) -> Vec<f64> {
    let origin = origin(life);
    let clock = life.records.iter().scan(0, |now, record| {
        if let Record::Start(Start { time, .. }) | Record::Resume { time, .. } = record {
            *now = (time.saturating_sub(origin) / 1_000_000).max(*now);
        }
        Some(*now)
    });
    let spread = |same: &[i64]| {
        let (now, count) = (same[0] as f64, same.len());
        (0..count).map(move |nth| now + nth as f64 / count as f64)
    };
    let clock = Vec::from_iter(clock);
    clock.chunk_by(PartialEq::eq).flat_map(spread).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::sample::*;

    #[test]
    fn tasks_that_overlap_take_rows_and_lives_follow_each_other() {
        let nested = task(1, TaskKind::Job, &task(2, TaskKind::Job, &[]));
        let mut lives = trace(&[nested, task(3, TaskKind::Job, &[]), message(4)]);
        lives.lives.push(lives.lives[0].clone());
        let timeline = Timeline::of(&lives);
        let lane = |it: &Task| (timeline.lanes[it.lane].name.as_str(), it.row);
        let lanes = Vec::from_iter(timeline.tasks[..4].iter().map(lane));
        assert_eq!(
            lanes,
            [("pools", 0), ("pools", 1), ("pools", 0), ("main", 0)]
        );
        let [outer, inner] = [0, 1].map(|place| &timeline.tasks[place]);
        assert!(outer.begin < inner.begin && inner.begin < inner.end && inner.end < outer.end);
        assert_eq!(timeline.origins, [0.0, 104.0]);
        assert_eq!(timeline.place(1, TaskId(1)), Some(4));
    }
}
