//! The page of a search for races.

use std::path::Path;

use serde_json::{Value, json};

use super::schedule::{or_none, schedule};
use super::{DOM, LANES, Photographer, page};
use crate::races::Race;
use crate::report::Timeline;
use crate::trace::Trace;

/// The most traces whose timelines a page holds.
const MOST_TRACES: usize = 40;

/// The page of `races`. `read` gives the trace at a path without its secrets, `mask` takes them out
/// of a text, and `replay` gives a race's command.
pub fn races_page(
    races: &[Race],
    read: impl Fn(&Path) -> Option<Trace>,
    mask: impl Fn(&str) -> String,
    replay: impl Fn(&Race) -> Option<String>,
) -> String {
    let mut traces: Vec<(&Path, Trace)> = Vec::new();
    for path in races
        .iter()
        .flat_map(|it| [&it.found_in, &it.trace])
        .flatten()
    {
        if traces.len() < MOST_TRACES && traces.iter().all(|(known, _)| known != path) {
            traces.extend(read(path).map(|trace| (&**path, trace)));
        }
    }
    let timelines = Vec::from_iter(traces.iter().map(|(_, trace)| Timeline::of(trace)));
    let order = |race: &Race, path: Option<&Path>| {
        let place = traces.iter().position(|(known, _)| Some(*known) == path)?;
        let tasks = race
            .accesses
            .iter()
            .map(|it| or_none(timelines[place].place(it.life, it.task)));
        Some(json!({"schedule": place, "tasks": Vec::from_iter(tasks)}))
    };
    let rows = races.iter().map(|race| {
        let accesses = race
            .accesses
            .iter()
            .map(|it| json!({"words": it.to_string(), "work": mask(&it.work)}));
        json!({
            "field": race.field,
            "kind": race.kind.to_string(),
            "verdict": race.verdict,
            "reason": mask(&race.reason),
            "replay": replay(race),
            "accesses": Vec::from_iter(accesses),
            "recorded": order(race, race.found_in.as_deref()),
            "flipped": order(race, race.trace.as_deref()),
        })
    });
    let title = traces
        .first()
        .map_or("", |(_, trace)| &trace.header.app.package);
    let mut data = json!({"title": title, "races": Vec::from_iter(rows)});
    let schedules = traces.iter().zip(&timelines);
    data["schedules"] = Value::from_iter(
        schedules.map(|((_, trace), timeline)| schedule(trace, timeline, &Photographer::default())),
    );
    page(&[DOM, LANES, include_str!("races.js")], &data)
}
