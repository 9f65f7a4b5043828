//! Takes a record apart into fields, and puts it together again.
//!
//! The log stores fields at fixed widths and the trace file sorts them into columns. Both go
//! through here, so there is one list of what a record holds and one place that checks it.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{
    Blob, Checkpoint, Damage, Deviation, DeviationKind, Edge, Launch, Mode, Name, NameId, Pin,
    Point, Profile, Record, SiteId, Start, TaskEnd, TaskId, TaskKind, Value, Wake,
};

/// How deep lists and records may nest.
pub(super) const MAX_DEPTH: usize = 64;

/// The key under which the runtime stores 16-bit sound.
const SOUND: &str = "pcm16";

/// The role of a number, which decides its width in a log and its column in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Tag,
    Code,
    ValueTag,
    /// The id that a `Name` or a `Start` declares.
    Declared,
    Task,
    OtherTask,
    Name,
    Looper,
    Site,
    Ordinal,
    Count,
    Time,
    Int,
    Float,
}

/// Receives the fields of records.
pub(super) trait Sink {
    fn number(&mut self, field: Field, number: i64);
    fn text(&mut self, text: &str);
    fn bytes(&mut self, bytes: &[u8]);
    /// The bytes of a value.
    fn blob(&mut self, bytes: &[u8], _is_sound: bool) {
        self.bytes(bytes);
    }
    /// Says that the next number probably resembles the last one that had this context.
    fn context(&mut self, _context: u64) {}
}

/// Gives fields back in the order in which a [`Sink`] received them.
pub(super) trait Source {
    fn number(&mut self, field: Field) -> Result<i64, Damage>;
    fn text(&mut self) -> Result<String, Damage>;
    fn bytes(&mut self) -> Result<Vec<u8>, Damage>;
    fn blob(&mut self) -> Result<Blob, Damage>;
    fn context(&mut self, _context: u64) {}
    /// Accounts for memory that decoding is about to take.
    fn charge(&mut self, _bytes: usize) -> Result<(), Damage> {
        Ok(())
    }
}

/// Removes `length` bytes from the front of `bytes`.
pub(super) fn take<'a>(bytes: &mut &'a [u8], length: usize) -> Result<&'a [u8], Damage> {
    bytes.split_off(..length).ok_or(Damage::Truncated)
}

pub(super) fn encode(record: &Record, out: &mut impl Sink) {
    use Field::{Code, Int, Looper, Ordinal, OtherTask, Site, Tag, Task, Time};
    let mut numbers = |fields: &[(Field, i64)]| {
        for &(field, number) in fields {
            out.number(field, number);
        }
    };
    match record {
        Record::Device(profile) => {
            out.number(Tag, 1);
            out.text(&profile.fingerprint);
            for number in [profile.api, profile.width, profile.height, profile.dpi] {
                out.number(Ordinal, number.into());
            }
            out.text(&profile.locale);
            out.text(&profile.zone);
        }
        Record::File { path, chunk } => {
            out.number(Tag, 2);
            out.text(path);
            out.bytes(chunk);
        }
        Record::Name(name) => {
            numbers(&[
                (Tag, 3),
                (Field::Declared, name.id.0),
                (OtherTask, name.creator.0),
            ]);
            numbers(&[(Site, name.site.0.into()), (Ordinal, name.ordinal.into())]);
            out.text(&name.text);
        }
        Record::Start(start) => {
            numbers(&[
                (Tag, 4),
                (Field::Declared, start.task.0),
                (Code, start.kind as i64),
            ]);
            numbers(&[(Field::Name, start.name.0), (Looper, start.looper.0)]);
            numbers(&[(OtherTask, start.cause.0), (Time, start.time)]);
            encode_value(&start.payload, start.kind as u64, out);
        }
        Record::End { task, how } => numbers(&[(Tag, 5), (Task, task.0), (Code, *how as i64)]),
        Record::Pause { task } => numbers(&[(Tag, 6), (Task, task.0)]),
        Record::Resume {
            task,
            time,
            wake,
            result,
        } => {
            numbers(&[
                (Tag, 7),
                (Task, task.0),
                (Time, *time),
                (Code, *wake as i64),
            ]);
            out.context(u64::MAX);
            out.number(Int, *result);
        }
        Record::Mark { task } => numbers(&[(Tag, 8), (Task, task.0)]),
        Record::Edge(edge) => {
            numbers(&[(Tag, 9), (Task, edge.task.0), (Ordinal, edge.op.into())]);
            numbers(&[
                (OtherTask, edge.after_task.0),
                (Ordinal, edge.after_op.into()),
            ]);
        }
        Record::Value {
            task,
            site,
            ordinal,
            value,
        } => {
            numbers(&[(Tag, 10), (Task, task.0)]);
            numbers(&[(Site, site.0.into()), (Ordinal, (*ordinal).into())]);
            encode_value(value, site.0 as u64, out);
        }
        Record::Checkpoint(checkpoint) => {
            numbers(&[
                (Tag, 11),
                (Task, checkpoint.task.0),
                (Code, checkpoint.last.into()),
            ]);
            checkpoint.parts.iter().for_each(|part| out.text(part));
        }
        Record::Crash {
            task,
            thread,
            chain,
        } => {
            numbers(&[(Tag, 12), (Task, task.0)]);
            out.text(thread);
            encode_value(chain, 0, out);
        }
        Record::Deviation(deviation) => {
            numbers(&[
                (Tag, 13),
                (Code, deviation.kind as i64),
                (Task, deviation.task.0),
            ]);
            out.text(&deviation.detail);
        }
        Record::Pin(pin) => {
            numbers(&[(Tag, 40), (Task, pin.task.0), (Code, pin.point as i64)]);
            numbers(&[(Site, pin.site.into()), (Ordinal, pin.visit.into())]);
        }
        Record::Finish => out.number(Tag, 14),
        Record::Continue => out.number(Tag, 22),
        Record::Haste { patience_ms } => numbers(&[(Tag, 50), (Ordinal, (*patience_ms).into())]),
        Record::Launch(launch) => {
            numbers(&[
                (Tag, 20),
                (Code, launch.mode as i64),
                (Code, launch.realtime.into()),
            ]);
            out.text(&launch.socket);
            out.text(&launch.token);
            out.number(Ordinal, launch.limit_mb.into());
            out.number(Code, launch.reach.bits());
        }
        Record::Orphan(name) => numbers(&[(Tag, 21), (Field::Name, name.0)]),
    }
}

/// The context of the `index`th item of a list or record.
fn within(context: u64, index: usize) -> u64 {
    context
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        .wrapping_add(index.min(31) as u64 + 1)
}

fn encode_value(value: &Value, context: u64, out: &mut impl Sink) {
    match value {
        Value::Null => out.number(Field::ValueTag, 0),
        Value::Bool(value) => out.number(Field::ValueTag, 1 + i64::from(*value)),
        Value::Int(number) => {
            out.number(Field::ValueTag, 3);
            out.context(context);
            out.number(Field::Int, *number);
        }
        Value::Float(number) => {
            out.number(Field::ValueTag, 4);
            out.context(context);
            out.number(Field::Float, number.to_bits() as i64);
        }
        Value::Text(text) => {
            out.number(Field::ValueTag, 5);
            out.text(text);
        }
        Value::Bytes(bytes) => {
            out.number(Field::ValueTag, 6);
            out.blob(bytes, false);
        }
        Value::List(items) => {
            out.number(Field::ValueTag, 7);
            out.number(Field::Count, items.len() as i64);
            for (index, item) in items.iter().enumerate() {
                encode_value(item, within(context, index), out);
            }
        }
        Value::Record(name, fields) => {
            out.number(Field::ValueTag, 8);
            out.text(name);
            out.number(Field::Count, fields.len() as i64);
            for (index, (key, value)) in fields.iter().enumerate() {
                out.text(key);
                match value {
                    Value::Bytes(bytes) if **key == *SOUND => {
                        out.number(Field::ValueTag, 6);
                        out.blob(bytes, true);
                    }
                    _ => encode_value(value, within(context, index), out),
                }
            }
        }
    }
}

pub(super) fn decode(from: &mut impl Source) -> Result<Record, Damage> {
    from.charge(size_of::<Record>())?;
    Ok(match from.number(Field::Tag)? {
        1 => Record::Device(Box::new(Profile {
            fingerprint: from.text()?,
            api: ordinal(from)?,
            width: ordinal(from)?,
            height: ordinal(from)?,
            dpi: ordinal(from)?,
            locale: from.text()?,
            zone: from.text()?,
        })),
        2 => Record::File {
            path: contained(from.text()?)?,
            chunk: from.bytes()?,
        },
        3 => Record::Name(Name {
            id: NameId(from.number(Field::Declared)?),
            creator: TaskId(from.number(Field::OtherTask)?),
            site: SiteId(from.number(Field::Site)? as i32),
            ordinal: ordinal(from)?,
            text: from.text()?,
        }),
        4 => {
            let task = TaskId(from.number(Field::Declared)?);
            let kind = code(from, TaskKind::ALL, "kind of task")?;
            Record::Start(Start {
                task,
                kind,
                name: NameId(from.number(Field::Name)?),
                looper: NameId(from.number(Field::Looper)?),
                cause: TaskId(from.number(Field::OtherTask)?),
                time: from.number(Field::Time)?,
                payload: decode_value(from, kind as u64, 0)?,
            })
        }
        5 => Record::End {
            task: task(from)?,
            how: code(from, TaskEnd::ALL, "end of a task")?,
        },
        6 => Record::Pause { task: task(from)? },
        7 => {
            let (task, time) = (task(from)?, from.number(Field::Time)?);
            let wake = code(from, Wake::ALL, "end of a wait")?;
            from.context(u64::MAX);
            Record::Resume {
                task,
                time,
                wake,
                result: from.number(Field::Int)?,
            }
        }
        8 => Record::Mark { task: task(from)? },
        9 => Record::Edge(Edge {
            task: task(from)?,
            op: ordinal(from)?,
            after_task: TaskId(from.number(Field::OtherTask)?),
            after_op: ordinal(from)?,
        }),
        10 => {
            let (task, site) = (task(from)?, SiteId(from.number(Field::Site)? as i32));
            let ordinal = ordinal(from)?;
            Record::Value {
                task,
                site,
                ordinal,
                value: decode_value(from, site.0 as u64, 0)?,
            }
        }
        11 => Record::Checkpoint(Box::new(Checkpoint {
            task: task(from)?,
            last: flag(from)?,
            parts: [from.text()?, from.text()?, from.text()?, from.text()?],
        })),
        12 => Record::Crash {
            task: task(from)?,
            thread: from.text()?,
            chain: decode_value(from, 0, 0)?,
        },
        13 => Record::Deviation(Deviation {
            kind: code(from, DeviationKind::ALL, "kind of deviation")?,
            task: task(from)?,
            detail: from.text()?,
        }),
        14 => Record::Finish,
        20 => Record::Launch(Box::new(Launch {
            mode: code(from, Mode::ALL, "mode")?,
            realtime: flag(from)?,
            socket: from.text()?,
            token: from.text()?,
            limit_mb: ordinal(from)? as u32,
            reach: super::Reach::from_bits(from.number(Field::Code)?),
        })),
        21 => Record::Orphan(NameId(from.number(Field::Name)?)),
        22 => Record::Continue,
        40 => Record::Pin(Pin {
            task: task(from)?,
            point: code(from, Point::ALL, "kind of pin")?,
            site: from.number(Field::Site)? as i32,
            visit: ordinal(from)?,
        }),
        50 => Record::Haste {
            patience_ms: ordinal(from)?,
        },
        tag => return Err(Damage::Unknown("kind of record", tag)),
    })
}

fn task(from: &mut impl Source) -> Result<TaskId, Damage> {
    from.number(Field::Task).map(TaskId)
}

fn ordinal(from: &mut impl Source) -> Result<i32, Damage> {
    Ok(from.number(Field::Ordinal)? as i32)
}

fn flag(from: &mut impl Source) -> Result<bool, Damage> {
    code(from, &[false, true], "flag")
}

fn code<T: Copy>(from: &mut impl Source, all: &[T], what: &'static str) -> Result<T, Damage> {
    let code = from.number(Field::Code)?;
    let known = usize::try_from(code).ok().and_then(|code| all.get(code));
    known.copied().ok_or(Damage::Unknown(what, code))
}

/// Refuses a path that could name something outside the directory it is relative to.
pub(super) fn contained(path: String) -> Result<String, Damage> {
    let escapes = path.split(['/', '\\']).any(|step| step == "..");
    if escapes || path.is_empty() || path.starts_with(['/', '\\']) || path.contains('\0') {
        return Err(Damage::Escapes(path));
    }
    Ok(path)
}

fn decode_value(from: &mut impl Source, context: u64, depth: usize) -> Result<Value, Damage> {
    if depth > MAX_DEPTH {
        return Err(Damage::Limit("the nesting of values"));
    }
    from.charge(size_of::<Value>())?;
    from.context(context);
    Ok(match from.number(Field::ValueTag)? {
        0 => Value::Null,
        1 => Value::Bool(false),
        2 => Value::Bool(true),
        3 => Value::Int(from.number(Field::Int)?),
        4 => Value::Float(f64::from_bits(from.number(Field::Float)? as u64)),
        5 => Value::Text(from.text()?),
        6 => Value::Bytes(from.blob()?),
        7 => Value::List(counted(from, |from, index| {
            decode_value(from, within(context, index), depth + 1)
        })?),
        8 => Value::Record(
            word(from)?,
            counted(from, |from, index| {
                let key = word(from)?;
                Ok((key, decode_value(from, within(context, index), depth + 1)?))
            })?,
        ),
        tag => return Err(Damage::Unknown("kind of value", tag)),
    })
}

/// A count and that many items. Only a small count is believed before its items are found.
fn counted<S: Source, T>(
    from: &mut S,
    mut item: impl FnMut(&mut S, usize) -> Result<T, Damage>,
) -> Result<Vec<T>, Damage> {
    let count = from.number(Field::Count)? as u32 as usize;
    let mut items = Vec::with_capacity(count.min(32));
    for index in 0..count {
        items.push(item(from, index)?);
    }
    Ok(items)
}

/// The name of a type or a field. A stream repeats the same few, which share their memory.
fn word(from: &mut impl Source) -> Result<Arc<str>, Damage> {
    thread_local!(static WORDS: RefCell<FxHashSet<Arc<str>>> = RefCell::default());
    let text = from.text()?;
    Ok(WORDS.with_borrow_mut(|words| {
        words.get(&*text).cloned().unwrap_or_else(|| {
            let word = Arc::<str>::from(text);
            if words.len() < 4096 && word.len() <= 128 {
                words.insert(word.clone());
            }
            word
        })
    }))
}
