//! Makes the pictures, sounds and readings that flows feed to the simulator.

use std::f64::consts::TAU;
use std::fs;
use std::io::Write;
use std::path::Path;

use flate2::{Compression, write::ZlibEncoder};

/// Samples a second.
pub const RATE: u32 = 44_100;

/// Writes a grey PNG image whose pixels are a function of their column and row.
pub fn png(path: &Path, width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> u8) {
    let mut rows = ZlibEncoder::new(Vec::new(), Compression::fast());
    for y in 0..height {
        let row = [0].into_iter().chain((0..width).map(|x| pixel(x, y)));
        rows.write_all(&Vec::from_iter(row)).unwrap();
    }
    let header = [
        &width.to_be_bytes()[..],
        &height.to_be_bytes(),
        &[8, 0, 0, 0, 0],
    ]
    .concat();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, content) in [
        (b"IHDR", header),
        (b"IDAT", rows.finish().unwrap()),
        (b"IEND", vec![]),
    ] {
        let chunk = [&kind[..], &content].concat();
        file.extend((content.len() as u32).to_be_bytes());
        file.extend(&chunk);
        file.extend(crc32fast::hash(&chunk).to_be_bytes());
    }
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, file).unwrap();
}

/// Writes an Interleaved 2 of 5 barcode of an even number of digits.
pub fn barcode(path: &Path, digits: &str) {
    const WIDTHS: [&[u8; 5]; 10] = [
        b"11331", b"31113", b"13113", b"33111", b"11313", b"31311", b"13311", b"11133", b"31131",
        b"13131",
    ];
    let widths = |digit: u8| WIDTHS[usize::from(digit - b'0')].map(|width| width - b'0');
    let mut stripes = vec![30, 1, 1, 1, 1];
    for pair in digits.as_bytes().chunks(2) {
        let pairs = widths(pair[0]).into_iter().zip(widths(pair[1]));
        stripes.extend(pairs.flat_map(<[u8; 2]>::from));
    }
    stripes.extend([3, 1, 1]);
    let shade = |(width, shade): (u8, u8)| vec![shade; 5 * usize::from(width)];
    let row = Vec::from_iter(
        stripes
            .into_iter()
            .zip([255, 0].into_iter().cycle())
            .flat_map(shade),
    );
    png(path, 640, 480, |x, _| *row.get(x as usize).unwrap_or(&255));
}

/// Writes a mono WAV file.
pub fn wav(path: &Path, samples: impl IntoIterator<Item = i16>) {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = hound::WavWriter::create(path, spec).unwrap();
    samples
        .into_iter()
        .for_each(|sample| file.write_sample(sample).unwrap());
    file.finalize().unwrap();
}

/// A tenth of a second of each pitch.
pub fn tune(pitches: &[u32]) -> impl Iterator<Item = i16> {
    pitches.iter().flat_map(|&pitch| {
        let phase = move |index| TAU * f64::from(pitch) * f64::from(index) / f64::from(RATE);
        (0..RATE / 10).map(move |index| (8000.0 * phase(index).sin()) as i16)
    })
}

/// Writes so many seconds of a restless accelerometer, at 200 readings a second.
pub fn shake(path: &Path, seconds: u32) {
    let mut random = fastrand::Rng::with_seed(1);
    let row = |index| {
        format!(
            "{},{},{},{}\n",
            5 * index,
            random.f32(),
            random.f32(),
            9.0 + random.f32()
        )
    };
    fs::write(path, String::from_iter((0..200 * seconds).map(row))).unwrap();
}
