//! Makes a series of fixes from a GPX file, or from the corners of a journey.
//!
//! A receiver also reports speed and bearing. Where the source has neither, they are worked out
//! from the previous fix.

use std::time::Duration;

use jiff::Timestamp;
use roxmltree::{Document, Node};

use super::seconds;
use crate::device::Location;

const EARTH_METRES: f64 = 6_371_000.0;
/// How many fixes `travel` reports from one point to the next.
const STEPS: u32 = 50;

/// The points of the tracks, or else of the routes, or else the waypoints. A point without a time
/// comes a second after the one before.
pub(super) fn from_gpx(text: &str) -> Result<Vec<(Duration, Location)>, String> {
    let document = Document::parse(text).map_err(|cause| format!("it is not GPX: {cause}"))?;
    let named = |name| -> Vec<_> {
        let nodes = document.descendants();
        nodes
            .filter(|node| node.tag_name().name() == name)
            .collect()
    };
    let mut kinds = ["trkpt", "rtept", "wpt"].into_iter().map(named);
    let points = kinds.find(|points| !points.is_empty());
    let mut fixes: Vec<(Duration, Location)> = Vec::new();
    let mut last_time = None;
    for point in points.ok_or("it has no track, route or waypoint")? {
        let line = || document.text_pos_at(point.range().start).row;
        let (time, fix) = read(point).map_err(|why| format!("line {}: {why}", line()))?;
        let gap = match time.zip(std::mem::replace(&mut last_time, time)) {
            Some((time, last)) => Duration::try_from(time.duration_since(last))
                .map_err(|_| format!("line {}: its time is before the previous one", line()))?,
            None => Duration::from_secs(1),
        };
        fixes.push(match fixes.last() {
            Some((at, from)) => (at.saturating_add(gap), moving(from, fix, gap.as_secs_f64())),
            None => (Duration::ZERO, fix),
        });
    }
    Ok(fixes)
}

fn read(point: Node) -> Result<(Option<Timestamp>, Location), String> {
    let child = |name| {
        let mut inner = point.descendants();
        inner.find(|node| node.tag_name().name() == name)?.text()
    };
    let number = |name, text: &str, limit: f64| {
        let number = text.trim().parse::<f64>().ok();
        let number = number.filter(|number| number.abs() <= limit);
        number.ok_or_else(|| format!("`{name}` is {text:?}, not a number within ±{limit}"))
    };
    let degrees = |name, limit| number(name, point.attribute(name).unwrap_or(""), limit);
    let optional = |name| child(name).map(|text| number(name, text, 1e9)).transpose();
    let time = child("time").map(|text| {
        // GPX times are in UTC, and some loggers leave that unsaid.
        let time = text.trim().parse();
        let time = time.or_else(|_| format!("{}Z", text.trim()).parse());
        time.map_err(|_| format!("{text:?} is not a time such as 2024-05-01T09:30:00Z"))
    });
    let fix = Location {
        latitude: degrees("lat", 90.0)?,
        longitude: degrees("lon", 180.0)?,
        altitude: optional("ele")?,
        speed: optional("speed")?.map(|speed| speed as f32),
        bearing: optional("course")?.map(|course| course as f32),
    };
    Ok((time.transpose()?, fix))
}

/// The fixes along straight lines through points of latitude and longitude.
pub(super) fn through(points: &[(f64, f64)], speed: f64) -> Vec<(Duration, Location)> {
    let fix = |(latitude, longitude)| Location {
        latitude,
        longitude,
        ..Location::default()
    };
    let mut fixes = Vec::from_iter(points.first().map(|&first| (Duration::ZERO, fix(first))));
    let mut elapsed = 0.0;
    for (&from, &to) in points.iter().zip(points.iter().skip(1)) {
        let east = wrapped(to.1 - from.1);
        let mut last = fix(from);
        for step in 1..=STEPS {
            let part = f64::from(step) / f64::from(STEPS);
            let between = (
                from.0 + (to.0 - from.0) * part,
                wrapped(from.1 + east * part),
            );
            let next = fix(if step == STEPS { to } else { between });
            let gap = metres(&last, &next) / speed;
            elapsed += gap;
            last = moving(&last, next, gap);
            fixes.push((seconds(elapsed), last));
        }
    }
    fixes
}

/// Degrees of longitude, the short way round.
fn wrapped(degrees: f64) -> f64 {
    degrees - 360.0 * (degrees / 360.0).round()
}

fn moving(from: &Location, to: Location, seconds: f64) -> Location {
    let distance = metres(from, &to);
    let (start, end) = (from.latitude.to_radians(), to.latitude.to_radians());
    let east = (to.longitude - from.longitude).to_radians();
    let north = start.cos() * end.sin() - start.sin() * end.cos() * east.cos();
    let bearing = (east.sin() * end.cos()).atan2(north).to_degrees();
    // To hundredths, as receivers report them.
    let rounded = |number: f64| ((number * 100.0).round() / 100.0) as f32;
    let speed = (seconds > 0.0).then(|| rounded(distance / seconds));
    let bearing = (distance > 0.0).then(|| rounded(bearing.rem_euclid(360.0)) % 360.0);
    Location {
        speed: to.speed.or(speed),
        bearing: to.bearing.or(bearing),
        ..to
    }
}

/// The distance along a great circle.
fn metres(from: &Location, to: &Location) -> f64 {
    let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let shrink = from.latitude.to_radians().cos() * to.latitude.to_radians().cos();
    let chord =
        haversine(to.latitude - from.latitude) + shrink * haversine(to.longitude - from.longitude);
    2.0 * EARTH_METRES * chord.sqrt().min(1.0).asin()
}
