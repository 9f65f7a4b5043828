//! A replay that is not the same is never called faithful: real replays of edited traces.

mod support;

use std::sync::{LazyLock, Mutex, PoisonError};

use reprise::apk::App;
use reprise::device::simulator::{Options, Simulator};
use reprise::drive::Flow;
use reprise::session::{self, Build, Cache, Driver, Run, Verdict};
use reprise::trace::{Index, Mode, Part, Plan, Record, Start, TaskId, TaskKind, Trace, Value};
use support::{Recording, fixture};

static MESSAGES: LazyLock<Trace> = LazyLock::new(|| record("messages"));
static VALUES: LazyLock<Trace> = LazyLock::new(|| record("values"));

/// Runs on a simulator that these tests share, since starting one takes longer than any of them.
fn run(build: &Build, run: Run) -> Trace {
    static DEVICE: LazyLock<Mutex<Simulator>> = LazyLock::new(|| {
        Simulator::start(Options::new(support::cache()))
            .unwrap()
            .into()
    });
    let mut device = DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
    let finished = session::run(&mut *device, build, run).unwrap();
    assert_eq!(finished.failed_step, None);
    finished.trace
}

fn build(app: &App) -> Build {
    Build::new(&Cache::at(support::cache()), app, Vec::new(), None).unwrap()
}

fn record(name: &str) -> Trace {
    let fixture = fixture(name);
    let build = build(&App::open(&[fixture.apk]).unwrap());
    let flow: Box<dyn Driver> = Box::new(Flow::read(&fixture.flow, Default::default()).unwrap());
    run(
        &build,
        Run {
            drivers: &mut [flow],
            ..Run::default()
        },
    )
}

fn replay(trace: &Trace) -> Verdict {
    let build = build(&Build::app_for(&Cache::at(support::cache()), trace, None).unwrap());
    let plan = Plan {
        trace,
        mode: Mode::Strict,
        realtime: false,
    };
    Verdict::of(
        trace,
        &run(
            &build,
            Run {
                plan: Some(plan),
                ..Run::default()
            },
        ),
        plan.mode,
    )
}

/// Replays `trace` once its records have been through `edit`, and returns where and how it diverged.
#[track_caller]
fn diverge(trace: &Trace, edit: impl FnOnce(&mut Vec<Record>)) -> (TaskId, String) {
    let mut trace = trace.clone();
    edit(&mut trace.lives[0].records);
    match replay(&trace) {
        Verdict::Diverged(at) => (at.task, at.to_string()),
        other => panic!("{other}"),
    }
}

/// A message on the main looper, and the message on another looper that posted it.
fn relayed(trace: &Trace) -> (&Start, &Start) {
    let (life, index) = (&trace.lives[0], Index::new(&trace.header, &trace.lives[0]));
    let is_message = |start: &&Start| start.kind == TaskKind::AppMessage;
    let poster = |start: &Start| {
        index
            .start(start.cause)
            .filter(is_message)
            .filter(|it| it.looper != start.looper)
    };
    life.starts()
        .filter(is_message)
        .find_map(|start| Some((start, poster(start)?)))
        .unwrap()
}

/// The positions of a task's start and end.
fn ends(records: &[Record], task: TaskId) -> [usize; 2] {
    let is_entry = |record: &Record| record.is_scheduled() && record.task() == Some(task);
    [
        records.iter().position(is_entry),
        records.iter().rposition(is_entry),
    ]
    .map(Option::unwrap)
}

#[test]
fn the_unedited_traces_are_faithful() {
    for trace in [&MESSAGES, &VALUES] {
        assert_eq!(replay(trace), Verdict::Faithful);
    }
}

#[test]
fn a_swapped_task_diverges_where_it_cannot_run() {
    let (message, poster) = relayed(&MESSAGES);
    let (task, words) = diverge(&MESSAGES, |records| {
        for (a, b) in ends(records, message.task)
            .into_iter()
            .zip(ends(records, poster.task))
        {
            records.swap(a, b);
        }
    });
    assert_eq!(task, message.task, "{words}");
    assert!(words.contains("missing task"), "{words}");
}

#[test]
fn a_dropped_task_diverges_at_the_task_that_posts_it() {
    let (message, poster) = relayed(&MESSAGES);
    let (task, words) = diverge(&MESSAGES, |records| {
        records.retain(|it| it.task() != Some(message.task))
    });
    assert_eq!(task, poster.task, "{words}");
    assert!(words.contains("extra task"), "{words}");
}

#[test]
fn a_changed_value_diverges_at_the_checkpoint_that_shows_it() {
    let site = VALUES
        .header
        .sites
        .iter()
        .find(|site| site.callee.contains("currentTimeMillis"))
        .unwrap()
        .id;
    let records = &VALUES.lives[0].records;
    let at = records
        .iter()
        .position(|it| matches!(it, Record::Value { site: other, .. } if *other == site))
        .unwrap();
    let next = records[at..]
        .iter()
        .find(|record| matches!(record, Record::Checkpoint(_)));
    let (task, words) = diverge(&VALUES, |records| {
        if let Record::Value { value, .. } = &mut records[at] {
            *value = Value::Int(1_234_567_890_123);
        }
    });
    assert_eq!(task, next.and_then(Record::task).unwrap(), "{words}");
    assert!(
        words.contains("the views differ") && words.contains("1234567890123"),
        "{words}"
    );
}

#[test]
fn a_change_to_each_part_of_a_checkpoint_diverges_there() {
    let checkpoints: Vec<_> = VALUES.lives[0].checkpoints().collect();
    for (&part, changed) in Part::ALL.iter().zip(&checkpoints[checkpoints.len() - 4..]) {
        assert!(
            part == Part::Requests || !changed.part(part).is_empty(),
            "the app has no {part}"
        );
        let (task, words) = diverge(&VALUES, |records| {
            for record in records {
                if let Record::Checkpoint(checkpoint) = record
                    && checkpoint.task == changed.task
                {
                    checkpoint.parts[part as usize].insert_str(0, "edited ");
                }
            }
        });
        assert_eq!(task, changed.task, "{words}");
        assert!(
            words.contains(&format!("the {part} differ: the recording has `edited ")),
            "{words}"
        );
    }
}

#[test]
fn the_command_exits_1_and_says_where() {
    let mut trace = VALUES.clone();
    let last = trace.lives[0]
        .records
        .iter_mut()
        .rev()
        .find_map(|record| match record {
            Record::Checkpoint(checkpoint) => Some(checkpoint),
            _ => None,
        });
    let last = last.unwrap();
    last.parts[Part::Files as usize].clear();
    let task = last.task.to_string();
    let replays = Recording::of(&trace).replay(1, &[]);
    let run = &replays.runs[0];
    assert!(!replays.passed && run["verdict"] == "diverged", "{run:#}");
    assert!(
        run["at"]["task"] == task && run["at"]["kind"] == "checkpoint",
        "{run:#}"
    );
}
