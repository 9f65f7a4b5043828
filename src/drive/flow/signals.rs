//! Reads the commands that feed the hardware: Maestro's `travel`, and `feed`.

use std::time::Duration;

use super::load::beside;
use super::yaml::{Fields, Result, Yaml};
use crate::device::Sensor;
use crate::drive::feed::Feed;

/// Metres a second.
const WALKING: f64 = 4.0;
/// How long each image is shown, in milliseconds: one frame.
const HOLD: u32 = 33;

#[derive(Clone, Copy)]
enum Channel {
    Location,
    Camera,
    Microphone,
    Sensor(Sensor),
}

pub(super) fn feed(fields: &mut Fields) -> Result<Feed> {
    let mut channels = vec![
        ("location", Channel::Location),
        ("camera", Channel::Camera),
        ("microphone", Channel::Microphone),
    ];
    channels.extend(Sensor::NAMES.map(|(name, kind)| (name, Channel::Sensor(Sensor(kind)))));
    let channel = fields.need("channel")?.word("channel", &channels)?;
    let file = fields.need("file")?;
    let mut pace = || fields.read("pace", positive).map(|it| it.unwrap_or(1.0));
    let read = match channel {
        Channel::Location => pace().and_then(|pace| beside(file, |path| Feed::gpx(path, pace))),
        Channel::Sensor(sensor) => {
            pace().and_then(|pace| beside(file, |path| Feed::csv(sensor, path, pace)))
        }
        Channel::Microphone => beside(file, Feed::wav),
        Channel::Camera => {
            let hold = Duration::from_millis(fields.count("hold")?.unwrap_or(HOLD).into());
            beside(file, |path| Feed::images(path, hold))
        }
    };
    Ok(read?.1)
}

pub(super) fn travel(fields: &mut Fields) -> Result<Feed> {
    let points = fields.need("points")?.list()?.iter().map(point);
    let points = points.collect::<Result<Vec<_>>>()?;
    let speed = fields.read("speed", positive)?.unwrap_or(WALKING);
    Ok(Feed::travel(&points, speed))
}

fn point(yaml: &Yaml) -> Result<(f64, f64)> {
    let degrees =
        |text: &str, limit: f64| text.trim().parse().ok().filter(|n: &f64| n.abs() <= limit);
    let halves = yaml.text()?.split_once(',');
    let point = halves.and_then(|(north, east)| degrees(north, 90.0).zip(degrees(east, 180.0)));
    point.ok_or_else(|| yaml.expected("a latitude and a longitude, such as \"48.86, 2.29\""))
}

fn positive(yaml: &Yaml) -> Result<f64> {
    let number = Some(yaml.number()?).filter(|number| *number > 0.0);
    number.ok_or_else(|| yaml.expected("a number above zero"))
}
