//! Reads a WAV file as what one microphone would hear of it.

use hound::{SampleFormat, WavReader};

use crate::device::Sound;

const RATES: std::ops::RangeInclusive<u32> = 4000..=384_000;

/// The name of a kind of WAV file that is not read.
fn variant(bytes: &[u8]) -> Option<&'static str> {
    let format = bytes.get(memchr::memmem::find(bytes, b"fmt ")? + 8..)?;
    Some(match (bytes.first_chunk()?, format.first_chunk::<16>()?) {
        (b"RF64" | b"BW64", _) => "RF64",
        (b"RIFX", _) => "big-endian RIFX",
        (_, [2 | 0x11, 0, ..]) => "ADPCM",
        (_, [3, 0, .., 64, 0]) => "64-bit floats",
        (_, [6, 0, ..]) => "A-law",
        (_, [7, 0, ..]) => "mu-law",
        (_, [0x31, 0, ..]) => "GSM",
        (_, [0x55, 0, ..]) => "MP3",
        _ => return None,
    })
}

/// Mixes the channels, and makes every sample 16 bits wide.
pub(super) fn from_wav(bytes: &[u8]) -> Result<Sound, String> {
    let unfit = |cause| match variant(bytes) {
        Some(name) => format!("a WAV file in {name} is not supported: convert it to PCM"),
        None => format!("it is not a WAV file of PCM samples: {cause}"),
    };
    let mut reader = WavReader::new(bytes).map_err(unfit)?;
    let spec = reader.spec();
    if !RATES.contains(&spec.sample_rate) {
        return Err(format!("its sample rate is {}", spec.sample_rate));
    }
    let scale = 2f64.powi(16 - i32::from(spec.bits_per_sample));
    let samples: Result<Vec<f64>, _> = match spec.sample_format {
        SampleFormat::Int => (reader.samples::<i32>())
            .map(|sample| sample.map(|sample| f64::from(sample) * scale))
            .collect(),
        SampleFormat::Float => (reader.samples::<f32>())
            .map(|sample| sample.map(|sample| f64::from(sample) * 32768.0))
            .collect(),
    };
    let samples = samples.map_err(unfit)?;
    let frames = samples.chunks_exact(spec.channels.max(1).into());
    let mix = |frame: &[f64]| (frame.iter().sum::<f64>() / frame.len() as f64).round() as i16;
    Ok(Sound {
        rate: spec.sample_rate,
        samples: frames.map(mix).collect(),
    })
}
