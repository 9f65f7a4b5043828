//! Writes histories without a device, for measuring the analysis and for testing its rules.

use super::candidates::Analysis;
use super::history::{History, Reader};
use super::sighting::{Runs, Sighting};
use crate::instrument::probes::accesses::{Memory, Probe, Table};
use crate::trace::{
    Header, Life, Name, NameId, Point, Record, SiteId, Start, TaskEnd, TaskId, TaskKind, Value,
};

pub(super) const MAIN: i64 = -1;
const FIELDS: i32 = 64;

/// A life, and what probes would have seen of it. A task's work has the task's number.
#[derive(Default)]
pub struct Synthetic {
    header: Header,
    life: Life,
    table: Table,
    pub(super) seen: Vec<(TaskId, Sighting)>,
}

impl Synthetic {
    pub(super) fn new() -> Self {
        let probe = |id: i32| Probe {
            id,
            memory: Memory::Field {
                is_reference: true,
                is_volatile: false,
            },
            writes: id % 2 == 1,
            field: id as u32 / 2 + 1,
            method: 0,
            file: 0,
            line: Some(id as u32),
        };
        let table = Table {
            probes: (0..2 * FIELDS).map(probe).collect(),
            names: (0..=FIELDS).map(|it| format!("App.field{it}")).collect(),
            ..Table::default()
        };
        Self {
            table,
            ..Self::default()
        }
    }

    /// A session of so many tasks, which make so many accesses in all. Each tap starts a thread,
    /// which posts two results; half of the accesses are to objects that last, and race.
    pub fn session(tasks: usize, accesses: usize) -> Self {
        let (mut session, mut random) = (Self::new(), fastrand::Rng::with_seed(1));
        for task in 1..=tasks as i64 {
            match task % 4 {
                1 => session.tap(task),
                2 => session.start(task, TaskKind::Thread, 0),
                _ => session.start(task, TaskKind::AppMessage, MAIN),
            }
            for _ in 0..accesses / tasks {
                let object = if random.bool() {
                    random.i32(..0) % 256
                } else {
                    (task as i32 - 1) / 4
                };
                session.access(task, object, random.i32(0..8), random.u8(..4) == 0);
            }
            match task % 4 {
                1 => session.post(task, task + 1, task, 0),
                2 => (1..=2).for_each(|later| session.post(task, task + later, MAIN, later * 10)),
                _ => {}
            }
            session.end(task);
        }
        session
    }

    /// Builds happens-before and finds the candidates, as for a real trace. Returns their number.
    pub fn analyse(&self) -> usize {
        Analysis::of(&self.history()).candidates.len()
    }

    pub(super) fn history(&self) -> History<'_> {
        let mut reader = Reader::new(&self.header, &self.life, &self.table);
        self.seen
            .iter()
            .for_each(|(task, it)| reader.add(*task, it.clone()));
        reader.finish()
    }

    fn step(&mut self, task: i64, record: Record) {
        self.life.records.push(record);
        self.seen.push((TaskId(task), Sighting::Step));
    }

    fn begin(&mut self, task: i64, kind: TaskKind, looper: i64, payload: Value) {
        let (id, creator) = (NameId(task), TaskId::NONE);
        let name = Name {
            id,
            creator,
            site: SiteId(1),
            ordinal: task as i32,
            text: String::new(),
        };
        self.life.records.push(Record::Name(name));
        let start = Start {
            task: TaskId(task),
            kind,
            name: id,
            looper: NameId(looper),
            cause: creator,
            time: task,
            payload,
        };
        self.step(task, Record::Start(start));
    }

    pub(super) fn start(&mut self, task: i64, kind: TaskKind, looper: i64) {
        self.begin(task, kind, looper, Value::Null);
    }

    pub(super) fn tap(&mut self, task: i64) {
        let down = Value::Record("touch".into(), vec![("action".into(), Value::Int(0))]);
        self.begin(task, TaskKind::Input, MAIN, down);
    }

    pub(super) fn end(&mut self, task: i64) {
        self.step(
            task,
            Record::End {
                task: TaskId(task),
                how: TaskEnd::RanAppCode,
            },
        );
    }

    pub(super) fn access(&mut self, task: i64, object: i32, field: i32, writes: bool) {
        let probe = 2 * field + i32::from(writes);
        self.seen.push((
            TaskId(task),
            Sighting::Access {
                probe,
                visit: 0,
                object,
                detail: 0,
            },
        ));
    }

    /// A negative queue is a looper, and any other a thread.
    pub(super) fn post(&mut self, task: i64, work: i64, queue: i64, delay: i64) {
        let runs = if queue < 0 {
            Runs::Serially
        } else {
            Runs::InParallel
        };
        let hold = Some((Point::Post, work as i32, 0));
        self.seen.push((
            TaskId(task),
            Sighting::Post {
                work: NameId(work),
                queue,
                runs,
                delay,
                hold,
            },
        ));
    }
}
