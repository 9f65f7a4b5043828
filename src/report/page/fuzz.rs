//! The page of a fuzzing campaign.

use std::path::Path;

use serde_json::json;

use super::schedule::crash;
use super::{CHART, DOM, page, thinned};
use crate::fuzz::Report;
use crate::report::Told;

const MOST_POINTS: usize = 2000;

/// The page of a campaign on `package`. Every text of the app's passes through `mask`, and `replay`
/// gives the command that replays a trace.
pub fn fuzz_page(
    package: &str,
    (report, crashes): (&Report, &[Told]),
    mask: impl Fn(&str) -> String,
    replay: impl Fn(&Path) -> String,
) -> String {
    let totals = &report.totals;
    let crashes = crashes.iter().map(|told| {
        let mut thrown = told.found.crash.clone();
        (thrown.message, thrown.thread) =
            (thrown.message.as_deref().map(&mask), mask(&thrown.thread));
        let invented = told.invented.iter().map(|it| format!("; it rests on {it}"));
        json!({
            "crash": crash(&thrown),
            "standing": mask(&told.standing()) + &String::from_iter(invented),
            "replay": replay(&told.found.trace),
            "steps": Vec::from_iter(told.steps.iter().map(|step| mask(step))),
        })
    });
    let states = report.states.iter().map(|state| {
        let mut facts = vec![("Inputs made here", state.visits.to_string())];
        facts.extend(
            state
                .trace
                .as_deref()
                .map(|path| ("Go there", replay(path))),
        );
        json!({"label": mask(&state.label), "facts": facts})
    });
    let curve = thinned(&report.curve, MOST_POINTS).map(|it| (it.ms as f64 / 1000.0, it.methods));
    let edges = report
        .transitions
        .iter()
        .map(|it| (it.from, it.to, mask(&it.words)));
    let data = json!({
        "title": package,
        "facts": [
            ["explored", format!("{:.0} s", totals.duration_ms as f64 / 1000.0)],
            ["inputs", totals.inputs.to_string()],
            ["states", totals.states.to_string()],
            ["restores", totals.restores.to_string()],
            ["methods covered", format!("{} of {}", totals.own.methods_covered, totals.own.methods)],
        ],
        "curve": Vec::from_iter(curve),
        "states": Vec::from_iter(states),
        "edges": Vec::from_iter(edges),
        "crashes": Vec::from_iter(crashes),
    });
    page(&[DOM, CHART, include_str!("fuzz.js")], &data)
}
