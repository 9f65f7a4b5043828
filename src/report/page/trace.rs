//! The page of one trace. Long streams are thinned to what a browser shows at ease, and it says so.

use serde_json::{Map, Value, json};

use super::schedule::{rounded, schedule};
use super::{CHART, DOM, LANES, Photographer, data_url, page, thinned};
use crate::report::Timeline;
use crate::report::media::{Exchange, clips, exchanges, fixes, frames, sensors};
use crate::trace::har::Headers;
use crate::trace::{Life, Trace};

const MOST_POINTS: usize = 4000;
const MOST_FRAMES: usize = 60;
const FRAME_SIDE: usize = 400;
/// The most bytes of one body, and of all the sound.
const MOST_BODY: usize = 64 << 10;
const MOST_SOUND: usize = 48 << 20;

/// The page of `trace`, with the screens of a replay and any `notes` about them.
pub fn trace_page(trace: &Trace, screens: &Photographer, mut notes: Vec<String>) -> String {
    let (timeline, summary) = (Timeline::of(trace), trace.summary());
    notes.extend(
        trace
            .header
            .uncovered
            .iter()
            .map(|it| format!("Not covered: {it}")),
    );
    let deviations = trace.lives.iter().flat_map(Life::deviations);
    notes.extend(deviations.map(|it| format!("Task {}: {}: {}", it.task, it.kind, it.detail)));
    let sensors = sensors(&timeline).into_iter().map(|(name, mut readings)| {
        readings.retain(|(_, values)| values.iter().all(|it| it.abs() < 1e39));
        let points = sample(
            &readings,
            MOST_POINTS,
            &format!("{name} readings"),
            &mut notes,
        );
        (name, json!(points))
    });
    let sensors = Map::from_iter(sensors.filter(|(_, points)| !points[0].is_null()));
    let fixes = fixes(&timeline);
    let route = sample(&fixes, MOST_POINTS, "fixes", &mut notes).into_iter();
    let (frames, clips) = (camera(&timeline, &mut notes), audio(&timeline, &mut notes));
    let seconds = summary.duration_ms as f64 / 1000.0;
    let mut data = json!({
        "title": summary.package,
        "facts": [
            ["Recorded", format!("{seconds:.1} s, {} inputs, {} tasks", summary.inputs, summary.tasks)],
            ["Device", summary.device.map_or("unknown".into(), |it| it.to_string())],
            ["APK", trace.header.app.digest.to_string()],
            ["Starts of the process", summary.lives.to_string()],
        ],
        "notes": notes,
        "exchanges": Vec::from_iter(exchanges(&timeline).iter().map(exchange)),
        "sensors": sensors,
        "route": Vec::from_iter(route.map(|fix| [rounded(fix.time), fix.latitude, fix.longitude])),
        "frames": frames,
        "clips": clips,
    });
    data["schedule"] = schedule(trace, &timeline, screens);
    let own = [include_str!("channels.js"), include_str!("trace.js")];
    page(&[DOM, CHART, LANES, own[0], own[1]], &data)
}

fn sample<'a, T>(all: &'a [T], most: usize, what: &str, notes: &mut Vec<String>) -> Vec<&'a T> {
    if all.len() > most {
        notes.push(format!(
            "{most} of {} {what} are shown; `reprise export` has them all.",
            all.len()
        ));
    }
    thinned(all, most).collect()
}

fn camera(timeline: &Timeline, notes: &mut Vec<String>) -> Vec<Value> {
    let (frames, mut shown) = (frames(timeline), Vec::new());
    for frame in sample(&frames, MOST_FRAMES, "camera frames", notes) {
        let entry = frame.picture().and_then(|picture| {
            let caption = format!("{}×{}", picture.width, picture.height);
            let url = data_url("image/jpeg", &picture.within(FRAME_SIDE).jpeg()?);
            Ok(json!({"time": frame.reading.time, "url": url, "caption": caption}))
        });
        match entry {
            Ok(entry) => shown.push(entry),
            Err(why) => notes.push(format!("A camera frame is not shown: {why}.")),
        }
    }
    notes.dedup();
    shown
}

fn audio(timeline: &Timeline, notes: &mut Vec<String>) -> Vec<Value> {
    let (mut shown, mut room) = (Vec::new(), MOST_SOUND);
    let added = clips(timeline).and_then(|clips| {
        clips.iter().try_for_each(|clip| {
            let wav = clip.wav()?;
            room = (room.checked_sub(wav.len())).ok_or("it is too long for a page; export it")?;
            let caption = format!("Microphone at {} Hz", clip.spec.sample_rate);
            let (time, url) = (clip.reads[0].time, data_url("audio/wav", &wav));
            shown.push(json!({"time": time, "url": url, "caption": caption}));
            Ok(())
        })
    });
    notes.extend(
        added
            .err()
            .map(|why| format!("Some sound is left out: {why}.")),
    );
    shown
}

fn exchange(exchange: &Exchange) -> Value {
    let (status, response) = match &exchange.response {
        Ok(it) => (
            format!("{} {}", it.status, it.reason),
            message(&it.headers, &it.body),
        ),
        Err(why) => (why.clone(), message(&Vec::new(), &[])),
    };
    json!({
        "time": exchange.sent.time,
        "duration": exchange.duration(),
        "method": exchange.method,
        "url": exchange.url,
        "status": status,
        "request": message(&exchange.headers, &exchange.body),
        "response": response,
    })
}

fn message(headers: &Headers, body: &[u8]) -> Value {
    let start = String::from_utf8_lossy(&body[..body.len().min(MOST_BODY)]);
    let text = match body.len() {
        size if str::from_utf8(body).is_err() => format!("({size} bytes that are not UTF-8)"),
        ..=MOST_BODY => start.into_owned(),
        size => format!("{start}\n({size} bytes in all)"),
    };
    json!({"headers": headers, "body": text})
}
