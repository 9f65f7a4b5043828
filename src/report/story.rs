//! Tells what happened in a trace: the steps that a person took, and the tasks that led to a crash.
//!
//! A trace holds raw events. Here the downs, moves and ups of a gesture become one step.

use serde::Serialize;

use crate::trace::{Index, Life, Record, Start, TaskId, TaskKind, Trace};

/// How long a finger must stay down to count as a long press, in nanoseconds.
const LONG_PRESS: i64 = 400_000_000;
/// The most tasks named in a chain of causes.
const MAX_CAUSES: usize = 12;

/// One thing that was done to the app.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    /// The life of the process, from 0.
    pub life: usize,
    /// When it began, from the start of that life.
    pub at_ms: i64,
    /// What it was.
    pub words: String,
}

/// The steps of a trace, in order.
pub fn steps(trace: &Trace) -> Vec<Step> {
    let mut steps = Vec::new();
    for (number, life) in trace.lives.iter().enumerate() {
        let before = life
            .before
            .iter()
            .map(ToString::to_string)
            .chain(["launch".into()]);
        let within = in_life(&Index::new(&trace.header, life), life);
        let timed = before.map(|words| (0, words)).chain(within);
        steps.extend(timed.map(|(at_ms, words)| Step {
            life: number,
            at_ms,
            words,
        }));
    }
    steps
}

fn origin(life: &Life) -> i64 {
    life.starts().next().map_or(0, |first| first.time)
}

fn in_life(index: &Index, life: &Life) -> Vec<(i64, String)> {
    let origin = origin(life);
    let mut steps = Vec::new();
    let mut gesture: Vec<&Start> = Vec::new();
    for input in life.starts().filter(|start| start.kind.is_input()) {
        let (event, mut began) = (&input.payload, input.time);
        let action = event.field("action").int();
        let words = match event.type_name() {
            Some("touch") => {
                gesture.push(input);
                // MotionEvent's ACTION_UP and ACTION_CANCEL.
                if !matches!(action, Some(1 | 3)) {
                    continue;
                }
                began = gesture[0].time;
                describe_gesture(&std::mem::take(&mut gesture))
            }
            Some("key") if action == Some(0) => {
                index.work(input).trim_end_matches(" down").to_owned()
            }
            // What was typed stays out: it may be a password.
            Some("text") if event.field("call").text() == Some("performEditorAction") => {
                "submit".into()
            }
            Some("text") if event.field("call").text() == Some("commitText") => "type".into(),
            None if input.kind == TaskKind::External => index.work(input),
            _ => continue,
        };
        if words != "type" || steps.last().is_none_or(|(_, last)| *last != words) {
            steps.push((began.saturating_sub(origin) / 1_000_000, words));
        }
    }
    if let Some(first) = gesture.first() {
        steps.push((
            first.time.saturating_sub(origin) / 1_000_000,
            describe_gesture(&gesture),
        ));
    }
    steps
}

fn describe_gesture(events: &[&Start]) -> String {
    let has = |wanted| {
        events.iter().any(|event| {
            event
                .payload
                .field("action")
                .int()
                .map(|action| action & 0xff)
                == Some(wanted)
        })
    };
    let (first, last) = (events[0], events[events.len() - 1]);
    // ACTION_POINTER_DOWN and ACTION_MOVE.
    let verb = match () {
        () if has(5) => "pinch",
        () if has(2) => "swipe",
        () if last.time.saturating_sub(first.time) >= LONG_PRESS => "long-press",
        () => "tap",
    };
    Index::target(&first.payload).map_or(verb.into(), |view| format!("{verb} {view}"))
}

/// The task that crashed, the task that posted it, and so on back to an input or the start.
pub fn causes(trace: &Trace) -> Vec<String> {
    let Some(life) = trace.lives.iter().find(|life| life.crash().is_some()) else {
        return Vec::new();
    };
    let index = Index::new(&trace.header, life);
    let crashed = life
        .records
        .iter()
        .find(|record| matches!(record, Record::Crash { .. }));
    let first = crashed
        .and_then(Record::task)
        .and_then(|task| index.start(task));
    let poster = |start: &&Start| {
        let creator = index.name(start.name).map(|name| name.creator);
        let poster = Some(start.cause)
            .filter(|cause| *cause != TaskId::NONE)
            .or(creator)?;
        index
            .start(poster)
            .filter(|_| !start.kind.is_input() && poster != start.task)
    };
    let (steps, origin) = (in_life(&index, life), origin(life));
    let describe = |start: &Start| {
        // The framework does not say who posted its messages, but a click follows its tap.
        let is_unexplained = start.kind == TaskKind::FrameworkMessage && poster(&start).is_none();
        let at = start.time.saturating_sub(origin) / 1_000_000;
        let step = steps
            .iter()
            .rfind(|(began, _)| is_unexplained && *began <= at);
        let after = step.map(|(_, words)| format!(", after {words}"));
        index.describe(start.task) + &after.unwrap_or_default()
    };
    std::iter::successors(first, poster)
        .take(MAX_CAUSES)
        .map(describe)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::{Value, sample};

    fn event(id: i64, kind: &str, fields: &[(&str, Value)]) -> Vec<Record> {
        let mut records = sample::input(id);
        if let Record::Start(start) = &mut records[0] {
            let fields = fields
                .iter()
                .map(|(key, value)| (key.to_string(), value.clone()));
            start.payload = Value::Record(kind.into(), fields.collect());
        }
        records
    }

    #[test]
    fn events_become_steps() {
        let view = Value::Record(
            "view".into(),
            vec![("text".into(), Value::Text("Sync".into()))],
        );
        let touch = |id, action| {
            event(
                id,
                "touch",
                &[("action", Value::Int(action)), ("target", view.clone())],
            )
        };
        let back = |id, action| {
            event(
                id,
                "key",
                &[("action", Value::Int(action)), ("code", Value::Int(4))],
            )
        };
        let text = |id| event(id, "text", &[("call", Value::Text("commitText".into()))]);
        let trace = sample::trace(&[
            touch(1, 0),
            touch(2, 1),
            touch(3, 0),
            touch(900, 1),
            touch(901, 0),
            touch(902, 2),
            touch(903, 1),
            text(904),
            text(905),
            back(906, 0),
            back(907, 1),
        ]);
        let words: Vec<_> = steps(&trace).into_iter().map(|step| step.words).collect();
        assert_eq!(
            words,
            [
                "launch",
                "tap \"Sync\"",
                "long-press \"Sync\"",
                "swipe \"Sync\"",
                "type",
                "Back"
            ]
        );
    }
}
