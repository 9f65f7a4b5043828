//! Location fixes, sensor readings and sound.

use std::collections::BTreeMap;
use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};
use rustc_hash::FxHashSet;

use super::each;
use crate::device::Sensor;
use crate::report::timeline::{Reading, Timeline};
use crate::trace::Value;

/// The type of a fix's record.
pub const FIX: &str = "Location";

// The constants of AudioFormat.
const PCM_16BIT: i64 = 2;
const PCM_FLOAT: i64 = 4;

pub struct Fix<'a> {
    pub time: f64,
    pub latitude: f64,
    pub longitude: f64,
    /// The whole record, for the fields that it may lack.
    pub value: &'a Value,
}

/// Each fix once, however many listeners were given it.
pub fn fixes<'a>(timeline: &Timeline<'a>) -> Vec<Fix<'a>> {
    let (mut fixes, mut seen) = (Vec::new(), FxHashSet::default());
    for reading in &timeline.readings {
        each(reading.value, FIX, &mut |value| {
            let degrees = |key, limit| value.field(key).real().filter(|it: &f64| it.abs() <= limit);
            if let Some((latitude, longitude)) =
                degrees("latitude", 90.0).zip(degrees("longitude", 180.0))
                && seen.insert((
                    value.field("time").int(),
                    latitude.to_bits(),
                    longitude.to_bits(),
                ))
            {
                fixes.push(Fix {
                    time: reading.time,
                    latitude,
                    longitude,
                    value,
                });
            }
        });
    }
    fixes
}

/// By sensor: the time and the values of each reading.
pub fn sensors(timeline: &Timeline) -> BTreeMap<String, Vec<(f64, Vec<f64>)>> {
    let mut sensors = BTreeMap::<_, Vec<_>>::new();
    for reading in &timeline.readings {
        each(reading.value, "SensorEvent", &mut |event| {
            let kind = event.field("type").int();
            let known = Sensor::NAMES.iter().find(|it| Some(it.1.into()) == kind);
            let name = known.map(|it| it.0).or(event.field("name").text());
            let values = event.field("values").items().iter().filter_map(Value::real);
            let readings = sensors.entry(name.unwrap_or("sensor").into()).or_default();
            readings.push((reading.time, values.collect()));
        });
    }
    sensors
}

/// Reads of the microphone that follow each other in one format.
pub struct Clip<'a> {
    pub spec: WavSpec,
    pub reads: Vec<&'a Reading<'a>>,
}

/// The format of a read of the microphone, and the key of its bytes.
pub fn sound_format(read: &Value) -> Result<(WavSpec, &'static str), String> {
    let number = |key| read.field(key).int().unwrap_or(0);
    let (bits_per_sample, sample_format, key) = match number("encoding") {
        PCM_16BIT => (16, SampleFormat::Int, "pcm16"),
        PCM_FLOAT => (32, SampleFormat::Float, "bytes"),
        other => return Err(format!("AudioFormat encoding {other} is not supported")),
    };
    let spec = WavSpec {
        channels: number("channels").clamp(1, 32) as u16,
        sample_rate: number("rate").clamp(1, 768_000) as u32,
        bits_per_sample,
        sample_format,
    };
    Ok((spec, key))
}

/// What the microphone heard.
pub fn clips<'a>(timeline: &'a Timeline) -> Result<Vec<Clip<'a>>, String> {
    let mut clips: Vec<Clip> = Vec::new();
    for reading in &timeline.readings {
        let value = reading.value;
        if value.type_name() == Some("audio") && value.field("count").int() > Some(0) {
            let (spec, _) = sound_format(value)?;
            match clips.last_mut().filter(|clip| clip.spec == spec) {
                Some(clip) => clip.reads.push(reading),
                None => clips.push(Clip {
                    spec,
                    reads: vec![reading],
                }),
            }
        }
    }
    Ok(clips)
}

impl Clip<'_> {
    /// A WAV file of it.
    pub fn wav(&self) -> Result<Vec<u8>, String> {
        let mut sound = Vec::new();
        for read in &self.reads {
            if let Value::Bytes(bytes) = read.value.field(sound_format(read.value)?.1) {
                sound.extend_from_slice(bytes);
            }
        }
        let frame = usize::from(self.spec.channels * self.spec.bits_per_sample / 8);
        sound.truncate(sound.len() / frame * frame);
        let mut file = Cursor::new(Vec::new());
        let written = WavWriter::new(&mut file, self.spec).and_then(|mut writer| {
            match self.spec.sample_format {
                SampleFormat::Int => (sound.as_chunks().0.iter())
                    .try_for_each(|it| writer.write_sample(i16::from_le_bytes(*it))),
                SampleFormat::Float => (sound.as_chunks().0.iter())
                    .try_for_each(|it| writer.write_sample(f32::from_le_bytes(*it))),
            }?;
            writer.finalize()
        });
        written.map_err(|cause| cause.to_string())?;
        Ok(file.into_inner())
    }
}
