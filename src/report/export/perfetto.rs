//! A Perfetto trace: a track for each thread and channel, flows for causes, counters for sensors.
//!
//! It takes a dozen fields of Perfetto's `TracePacket`, so they are encoded here by number.

use std::collections::BTreeMap;

use crate::report::media::sensors;
use crate::report::story::crashed;
use crate::report::{Timeline, excerpt, steps};
use crate::trace::Trace;

// The types of TrackEvent.
const SLICE_BEGIN: u64 = 1;
const SLICE_END: u64 = 2;
const INSTANT: u64 = 3;
const COUNTER: u64 = 4;

/// The track that all others belong to.
const PROCESS: u64 = 1;

/// A protocol buffer.
#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn varint(mut self, mut number: u64) -> Self {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
        self
    }

    fn number(self, field: u64, number: u64) -> Self {
        self.varint(field << 3).varint(number)
    }

    fn fixed(self, field: u64, bits: u64) -> Self {
        self.varint(field << 3 | 1).raw(&bits.to_le_bytes())
    }

    fn bytes(self, field: u64, bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        (self.varint(field << 3 | 2).varint(bytes.len() as u64)).raw(bytes)
    }

    fn raw(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    /// A `TrackEvent`'s name.
    fn named(self, name: &str) -> Self {
        self.bytes(23, name)
    }

    /// A `TrackEvent`'s debug annotation.
    fn noting(self, key: &str, text: &str) -> Self {
        self.bytes(4, Self::default().bytes(10, key).bytes(6, text).0)
    }
}

#[derive(Default)]
struct Packets {
    descriptors: Vec<Message>,
    tracks: BTreeMap<(String, usize), u64>,
    events: Vec<(u64, Message)>,
}

impl Packets {
    fn track(&mut self, name: &str, row: usize, kind: u64) -> u64 {
        *self.tracks.entry((name.into(), row)).or_insert_with(|| {
            let uuid = PROCESS + self.descriptors.len() as u64;
            let track = Message::default()
                .number(1, uuid)
                .bytes(2, name)
                .number(5, PROCESS);
            (self.descriptors).push(if kind == COUNTER {
                track.bytes(8, [])
            } else {
                track
            });
            uuid
        })
    }

    fn event(&mut self, time: f64, (name, row): (&str, usize), kind: u64, fields: Message) {
        let event = fields
            .number(9, kind)
            .number(11, self.track(name, row, kind));
        self.events.push(((time * 1e6) as u64, event));
    }

    fn finish(mut self) -> Vec<u8> {
        self.events.sort_by_key(|(time, _)| *time);
        let packet = || Message::default().number(10, 1);
        let descriptors = self.descriptors.iter().map(|it| packet().bytes(60, &it.0));
        let events =
            (self.events.iter()).map(|(time, it)| packet().number(8, *time).bytes(11, &it.0));
        let packets = descriptors.chain(events);
        (packets.fold(Message::default(), |trace, it| trace.bytes(1, it.0))).0
    }
}

pub(super) fn write(trace: &Trace, timeline: &Timeline) -> Vec<u8> {
    let (mut packets, new) = (Packets::default(), Message::default);
    let process = new().number(1, 1).bytes(6, &trace.header.app.package);
    (packets.descriptors).push(new().number(1, PROCESS).bytes(3, process.0));

    for step in steps(trace) {
        let time = timeline.origins[step.life] + step.at_ms as f64;
        packets.event(time, ("Steps", 0), INSTANT, new().named(&step.words));
    }
    let task = crashed(trace).and_then(|(life, task)| timeline.place(life, task));
    if let Some(crash) = trace.crash() {
        let time = task.map_or(timeline.duration, |task| timeline.tasks[task].end);
        let fields = new().named(&format!("crash: {crash}"));
        let fields = fields.noting("stack", &crash.frames.join("\n"));
        packets.event(time, ("Steps", 0), INSTANT, fields);
    }
    tasks(timeline, &mut packets);
    for reading in &timeline.readings {
        let name = reading.site.map_or(reading.channel, |site| &site.callee);
        let fields = new().named(name).noting("value", &excerpt(reading.value));
        let track = format!("{} channel", reading.channel);
        packets.event(reading.time, (&track, 0), INSTANT, fields);
    }
    for (sensor, readings) in sensors(timeline) {
        for (time, values) in readings {
            for (axis, value) in values.into_iter().enumerate() {
                let track = format!("{sensor}[{axis}]");
                packets.event(time, (&track, 0), COUNTER, new().fixed(44, value.to_bits()));
            }
        }
    }
    packets.finish()
}

fn tasks(timeline: &Timeline, packets: &mut Packets) {
    let mut slices = Vec::from_iter(timeline.tasks.iter().map(|task| {
        let slice = Message::default().named(&task.words);
        (slice.bytes(22, task.start.kind.to_string())).noting("task", &task.start.task.to_string())
    }));
    // Each post is a flow of its own, which begins in the poster and ends in the task.
    for (place, task) in timeline.tasks.iter().enumerate() {
        for (slice, field) in task
            .cause
            .into_iter()
            .flat_map(|it| [(it, 47), (place, 48)])
        {
            slices[slice] = std::mem::take(&mut slices[slice]).fixed(field, place as u64 + 1);
        }
    }
    for (task, slice) in timeline.tasks.iter().zip(slices) {
        let track = (&*timeline.lanes[task.lane].name, task.row);
        packets.event(task.begin, track, SLICE_BEGIN, slice);
        for &(from, to) in task.waits.iter().filter(|(from, _)| *from < task.end) {
            packets.event(
                from,
                track,
                SLICE_BEGIN,
                Message::default().named("waiting"),
            );
            packets.event(to.min(task.end), track, SLICE_END, Message::default());
        }
        packets.event(task.end, track, SLICE_END, Message::default());
    }
}
