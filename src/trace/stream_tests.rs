//! What the hardware's streams cost in a file, and that they come back unchanged.

use std::f64::consts::TAU;

use proptest::prelude::*;

use super::sample::trace;
use super::*;

fn record(name: &str, fields: Vec<(&str, Value)>) -> Value {
    let fields = fields.into_iter().map(|(key, value)| (key.into(), value));
    Value::Record(name.into(), fields.collect())
}

/// The bytes that these values add to a file, which must give them back.
fn cost(values: impl IntoIterator<Item = Value>) -> u64 {
    let holding = |(value, ordinal)| Record::Value {
        task: TaskId(1),
        site: SiteId(7),
        ordinal,
        value,
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("streams.trace");
    let size = |trace: Trace| {
        trace.write(&path).unwrap();
        assert!(Trace::read(&path).unwrap() == trace);
        path.metadata().unwrap().len()
    };
    let records = values.into_iter().zip(0..).map(holding).collect();
    size(trace(&[records])).saturating_sub(size(trace(&[])))
}

fn sound(samples: &[i16]) -> Value {
    let pcm = samples.iter().flat_map(|sample| sample.to_le_bytes());
    record("audio", vec![("pcm16", Value::Bytes(pcm.collect()))])
}

/// A drive with a receiver's noise in every field, and its clocks' jitter.
#[test]
fn a_fix_takes_at_most_24_bytes() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut north, mut east) = (3_871_390_000i64, -913_340_000i64);
    let fix = |second: i64| {
        north += random.i64(-15_000..15_000);
        east += random.i64(-15_000..15_000);
        let float = |number: f32| Value::Float(number.into());
        let fields = vec![
            ("provider", Value::Text("gps".into())),
            ("latitude", Value::Float(north as f64 / 1e8)),
            ("longitude", Value::Float(east as f64 / 1e8)),
            ("time", Value::Int(second * 1000 + random.i64(0..20))),
            (
                "elapsed",
                Value::Int(second * 1_000_000_000 + random.i64(0..20_000_000)),
            ),
            (
                "altitude",
                Value::Float(f64::from(random.i32(800..900)) / 10.0),
            ),
            ("speed", float(random.i32(0..3000) as f32 / 100.0)),
            ("bearing", float(random.i32(0..3600) as f32 / 10.0)),
            ("accuracy", float(3.0 + random.f32())),
        ];
        record("Location", fields)
    };
    let each = cost((0..1000).map(fix)) as f64 / 1000.0;
    assert!(each <= 24.0, "{each}");
}

/// Syllables of a buzz through two moving resonances, over the noise of a quiet room.
fn speech(rate: f64, seconds: f64) -> Vec<i16> {
    let mut random = fastrand::Rng::with_seed(2);
    let mut states = [[0.0; 2]; 2];
    let sample = |index: usize| {
        let time = index as f64 / rate;
        let loudness = (TAU * 2.0 * time).sin().max(0.0);
        let mut signal = loudness * ((time * 120.0).fract() - 0.5 + random.f64() / 20.0);
        for (state, centre) in states.iter_mut().zip([600.0, 1600.0]) {
            let angle = TAU * centre * (1.0 + 0.3 * (3.0 * time).sin()) / rate;
            let decay = 1.0 - 300.0 / rate;
            let gain = 1.0 - 2.0 * decay * angle.cos() + decay * decay;
            signal =
                gain * signal + 2.0 * decay * angle.cos() * state[0] - decay * decay * state[1];
            *state = [signal, state[0]];
        }
        (signal * 12_000.0 + random.f64() * 24.0) as i16
    };
    (0..(rate * seconds) as usize).map(sample).collect()
}

#[test]
fn speech_takes_at_most_half_its_size_where_plain_bytes_take_more() {
    let speech = speech(44_100.0, 2.0);
    let half = speech.len() as u64;
    assert!(cost(speech.chunks(441).map(sound)) <= half);
    assert!(cost([sound(&speech).field("pcm16").clone()]) > half);
}

#[test]
fn a_frame_that_comes_again_in_a_later_block_is_stored_once() {
    const SIZE: usize = 1 << 20;
    let frame = |seed| {
        let mut frame = vec![0; SIZE];
        fastrand::Rng::with_seed(seed).fill(&mut frame);
        Value::Bytes(frame.into())
    };
    let frames: Vec<_> = (0..6).map(frame).collect();
    let size = cost(frames.iter().cycle().take(60).cloned());
    assert!(size < 6 * SIZE as u64 + 2000, "{size}");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn any_sound_comes_back(samples: Vec<i16>, loud in 0..500usize) {
        let square = [i16::MAX, i16::MIN].repeat(loud);
        let pcm = Vec::from_iter([square, samples].concat().into_iter().flat_map(i16::to_le_bytes));
        let mut code = Vec::new();
        audio::compress(&pcm, &mut code);
        prop_assert_eq!(audio::expand(&code, pcm.len() / 2).ok(), Some(pcm));
    }

    #[test]
    fn no_code_makes_the_decoder_of_sound_panic(code: Vec<u8>) {
        prop_assert!(audio::expand(&code, 8 * code.len() + 1).is_err());
    }

    #[test]
    fn any_real_comes_back(bits: Vec<(u64, f32, i32)>) {
        let (mut packer, mut unpacker) = (reals::Series::default(), reals::Series::default());
        for (bits, float, decimal) in bits {
            for number in [f64::from_bits(bits), float.into(), f64::from(decimal) / 1e7, -0.0, f64::NAN] {
                let (form, step) = packer.pack(number);
                prop_assert_eq!(unpacker.unpack(form, step).to_bits(), number.to_bits());
            }
        }
    }
}
