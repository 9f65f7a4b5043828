//! Puts a route, a sound, pictures or responses in place of those that a trace recorded.
//!
//! They replace recorded values rather than feed the hardware, so an edit keeps the schedule and
//! works on any device. The result is a plan for a guided run.

use std::collections::BTreeMap;
use std::time::Duration;

use hound::SampleFormat;

use super::export::well_formed;
use super::media::{FIX, clips, exchanges, frames, sound_format};
use super::{Picture, Timeline};
use crate::device::{Location, Sound};
use crate::trace::har::Entry;
use crate::trace::secrets::TRAFFIC;
use crate::trace::{Life, NameId, Record, TaskEnd, TaskId, TaskKind, Trace, Value};

/// A life, and a place among its records.
type Place = (usize, usize);

fn value_at(trace: &mut Trace, (life, position): Place) -> Option<&mut Value> {
    given(&mut trace.lives[life].records[position])
}

fn given(record: &mut Record) -> Option<&mut Value> {
    match record {
        Record::Start(start) => Some(&mut start.payload),
        Record::Value { value, .. } => Some(value),
        _ => None,
    }
}

/// Calls `change` with `value` and with all that is in it.
fn within(value: &mut Value, change: &mut impl FnMut(&mut Value)) {
    change(value);
    match value {
        Value::List(items) => items.iter_mut().for_each(|it| within(it, change)),
        Value::Record(_, fields) => fields.iter_mut().for_each(|it| within(&mut it.1, change)),
        _ => {}
    }
}

/// Fills the byte strings of the value at `place`, in their order.
fn fill(trace: &mut Trace, place: Place, buffers: Vec<Vec<u8>>) {
    let mut buffers = buffers.into_iter();
    value_at(trace, place).into_iter().for_each(|value| {
        within(value, &mut |value| {
            if let Value::Bytes(bytes) = value {
                *bytes = buffers.next().unwrap_or_default().into();
            }
        });
    });
}

/// Gives each listener the points of `route` in turn. Returns how many fixes were changed.
///
/// A listener that got fewer fixes than there are points gets more, and any other stays at the end.
pub fn swap_route(trace: &mut Trace, route: &[(Duration, Location)]) -> usize {
    let mut changed = 0;
    for life in trace.lives.iter_mut().filter(|_| !route.is_empty()) {
        lengthen(life, route.len());
        let (mut heard, mut latest, mut began) = (BTreeMap::<NameId, usize>::new(), 0, None);
        for record in &mut life.records {
            let listener = match record {
                Record::Start(start) => Some(start.name),
                _ => None,
            };
            given(record).into_iter().for_each(|value| {
                within(value, &mut |fix| {
                    if fix.type_name() == Some(FIX) {
                        if let Some(heard) = listener.map(|it| heard.entry(it).or_default()) {
                            latest = (*heard).min(route.len() - 1);
                            *heard += 1;
                        }
                        let clocks =
                            ["time", "elapsed"].map(|key| fix.field(key).int().unwrap_or(0));
                        relocate(fix, *began.get_or_insert(clocks), &route[latest]);
                        changed += 1;
                    }
                });
            });
        }
    }
    changed
}

fn relocate(fix: &mut Value, [time, elapsed]: [i64; 2], (after, point): &(Duration, Location)) {
    let later =
        |from: i64, by: u128| Value::Int(from.saturating_add(by.try_into().unwrap_or(i64::MAX)));
    let optional = |number: Option<f64>| number.map_or(Value::Null, Value::Float);
    let new = [
        ("latitude", Value::Float(point.latitude)),
        ("longitude", Value::Float(point.longitude)),
        ("time", later(time, after.as_millis())),
        ("elapsed", later(elapsed, after.as_nanos())),
        ("altitude", optional(point.altitude)),
        ("speed", optional(point.speed.map(f64::from))),
        ("bearing", optional(point.bearing.map(f64::from))),
    ];
    if let Value::Record(_, fields) = fix {
        fields.retain(|(key, _)| {
            **key != *"seaAltitude" && new.iter().all(|(name, _)| **name != **key)
        });
        let present = new.into_iter().filter(|(_, value)| *value != Value::Null);
        fields.extend(present.map(|(key, value)| (key.into(), value)));
    }
}

/// Repeats each listener's last callback until it has one for each of so many points.
fn lengthen(life: &mut Life, points: usize) {
    let mut listeners = BTreeMap::<NameId, (usize, usize)>::new();
    for (position, record) in life.records.iter_mut().enumerate() {
        if let Record::Start(start) = record
            && start.kind == TaskKind::Upcall
        {
            // A request for the current location is answered once.
            let is_stream =
                (start.payload.field("method").text()).is_some_and(|it| it.starts_with("on"));
            within(&mut start.payload, &mut |value| {
                if value.type_name() == Some(FIX) && is_stream {
                    let (last, count) = listeners.entry(start.name).or_default();
                    (*last, *count) = (position, *count + 1);
                }
            });
        }
    }
    let in_order = BTreeMap::from_iter(listeners.into_values());
    for (last, count) in in_order.into_iter().rev() {
        let Record::Start(model) = life.records[last].clone() else {
            continue;
        };
        let copies = (count..points).flat_map(|_| {
            let (mut start, how) = (model.clone(), TaskEnd::RanAppCode);
            let task = TaskId(fastrand::i64(1..));
            start.task = task;
            [Record::Start(start), Record::End { task, how }]
        });
        life.records.splice(last..last, Vec::from_iter(copies));
    }
}

/// Has the microphone hear `sound`, and then silence. Returns how many reads were changed, and
/// how much of the sound is left over.
pub fn swap_sound(trace: &mut Trace, sound: &Sound) -> Result<(usize, Duration), String> {
    let (mut changes, mut seconds) = (Vec::new(), 0.0);
    let sample = |seconds: f64| {
        let place = seconds * f64::from(sound.rate);
        let at = |index: usize| f64::from(sound.samples.get(index).copied().unwrap_or(0));
        at(place as usize) * (1.0 - place.fract()) + at(place as usize + 1) * place.fract()
    };
    for clip in clips(&Timeline::of(trace))? {
        let (spec, mut done) = (clip.spec, 0);
        let width = usize::from(spec.bits_per_sample / 8);
        let time = |done: usize| {
            seconds
                + (done / width / usize::from(spec.channels)) as f64 / f64::from(spec.sample_rate)
        };
        for read in clip.reads {
            let Value::Bytes(old) = read.value.field(sound_format(read.value)?.1) else {
                continue;
            };
            let byte = |nth: usize| match (spec.sample_format, sample(time(nth))) {
                (SampleFormat::Int, sample) => (sample.round() as i16).to_le_bytes()[nth % 2],
                (SampleFormat::Float, sample) => (sample as f32 / 32768.0).to_le_bytes()[nth % 4],
            };
            let new = Vec::from_iter((done..done + old.len()).map(byte));
            done += new.len();
            changes.push(((read.life, read.position), new));
        }
        seconds = time(done);
    }
    let (count, length) = (
        changes.len(),
        sound.samples.len() as f64 / f64::from(sound.rate),
    );
    (changes.into_iter()).for_each(|(place, new)| fill(trace, place, vec![new]));
    Ok((
        count,
        Duration::try_from_secs_f64(length - seconds).unwrap_or_default(),
    ))
}

/// Spreads `pictures` evenly over the camera's frames. Returns how many frames there are.
pub fn swap_pictures(trace: &mut Trace, pictures: &[Picture]) -> Result<usize, String> {
    let timeline = Timeline::of(trace);
    let frames = frames(&timeline);
    let mut changes = Vec::new();
    for (number, frame) in frames.iter().enumerate().filter(|_| !pictures.is_empty()) {
        let buffers = frame.showing(&pictures[number * pictures.len() / frames.len()])?;
        changes.push(((frame.reading.life, frame.reading.position), buffers));
    }
    let count = changes.len();
    (changes.into_iter()).for_each(|(place, buffers)| fill(trace, place, buffers));
    Ok(count)
}

/// Answers each request with the entry that has its method and URL: several in their order, and
/// then the last again. Returns how many responses were changed.
pub fn swap_responses(trace: &mut Trace, entries: &[Entry]) -> usize {
    let key = |method: &str, url: &str| {
        (
            method.to_owned(),
            well_formed(url.split('#').next().unwrap_or(url)),
        )
    };
    let mut known = BTreeMap::<_, (Vec<&Entry>, usize)>::new();
    for entry in entries {
        (known.entry(key(&entry.method, &entry.url)).or_default().0).push(entry);
    }
    // By place: what follows a request's last write, and nothing for each old read.
    let (mut changes, mut count) = (BTreeMap::<Place, Vec<Value>>::new(), 0);
    for exchange in exchanges(&Timeline::of(trace)) {
        let Some((entries, used)) = known.get_mut(&key(&exchange.method, &exchange.url)) else {
            continue;
        };
        let sent = exchange.sent.value;
        let line = sent.field("line").int().unwrap_or(0);
        let entry = entries[(*used).min(entries.len() - 1)];
        let mut replies = entry.replies(line, sent.field("peer").text().unwrap_or_default());
        for old in &exchange.replies {
            changes.insert((old.life, old.position), std::mem::take(&mut replies));
        }
        *used += 1;
        count += usize::from(!exchange.replies.is_empty());
    }
    for (number, life) in trace.lives.iter_mut().enumerate() {
        for (position, record) in std::mem::take(&mut life.records).into_iter().enumerate() {
            let Some(replies) = changes.remove(&(number, position)) else {
                life.records.push(record);
                continue;
            };
            // A guided run finds a reply by its request, so its task is only a key.
            let task = TaskId(fastrand::i64(1..));
            life.records
                .extend((0..).zip(replies).map(|(ordinal, value)| Record::Value {
                    task,
                    site: TRAFFIC,
                    ordinal,
                    value,
                }));
        }
    }
    count
}
