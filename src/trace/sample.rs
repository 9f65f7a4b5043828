//! Builds small traces for tests.

use super::*;

/// The start of task `task`, whose name has the same number.
pub fn start(task: i64, kind: TaskKind) -> Record {
    Record::Start(Start {
        task: TaskId(task),
        kind,
        name: NameId(task),
        looper: NameId::NONE,
        cause: TaskId::NONE,
        time: task * 1_000_000,
        payload: Value::Null,
    })
}

/// A task that runs app code and logs `within` meanwhile.
pub fn task(id: i64, kind: TaskKind, within: &[Record]) -> Vec<Record> {
    let end = Record::End {
        task: TaskId(id),
        how: TaskEnd::RanAppCode,
    };
    [&[start(id, kind)], within, &[end]].concat()
}

/// A message that runs app code.
pub fn message(id: i64) -> Vec<Record> {
    task(id, TaskKind::AppMessage, &[])
}

/// An input.
pub fn input(id: i64) -> Vec<Record> {
    task(id, TaskKind::Input, &[])
}

/// An input whose event is a touch, a key or text, with this action.
pub fn event(id: i64, kind: &str, action: i64) -> Vec<Record> {
    let mut records = input(id);
    if let Record::Start(start) = &mut records[0] {
        start.payload = Value::Record(kind.into(), vec![("action".into(), Value::Int(action))]);
    }
    records
}

/// A task that takes a checkpoint.
pub fn checkpoint(id: i64, last: bool, parts: [&str; 4]) -> Vec<Record> {
    let checkpoint = Checkpoint {
        task: TaskId(id),
        last,
        parts: parts.map(String::from),
    };
    task(
        id,
        TaskKind::Checkpoint,
        &[Record::Checkpoint(Box::new(checkpoint))],
    )
}

/// A message that throws `class`.
pub fn crash(id: i64, class: &str) -> Vec<Record> {
    let frames = vec!["a.B.c(B.java:1)".into()];
    let chain = Value::List(vec![
        Throwable {
            class: class.into(),
            message: None,
            frames,
        }
        .into_value(),
    ]);
    let crash = Record::Crash {
        task: TaskId(id),
        thread: "main".into(),
        chain,
    };
    vec![start(id, TaskKind::AppMessage), crash]
}

/// A deviation.
pub fn deviation(kind: DeviationKind, task: i64) -> Vec<Record> {
    vec![Record::Deviation(Deviation {
        kind,
        task: TaskId(task),
        detail: "detail".into(),
    })]
}

/// A trace of one life.
pub fn trace(pieces: &[Vec<Record>]) -> Trace {
    let records = pieces.concat();
    let crashed = records
        .iter()
        .any(|record| matches!(record, Record::Crash { .. }));
    let ending = if crashed {
        Ending::Died
    } else {
        Ending::Finished
    };
    Trace {
        lives: vec![Life {
            before: Vec::new(),
            records,
            ending,
        }],
        ..Trace::default()
    }
}
