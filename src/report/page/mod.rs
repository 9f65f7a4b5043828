//! Self-contained HTML pages: a trace's timeline, a search for races, and a fuzzing campaign.
//!
//! A page is its scripts, one style sheet and its data as JSON. Its policy lets it run those
//! scripts and load nothing, so no text of an app's could reach out even if it became markup.

mod fuzz;
mod races;
mod schedule;
mod screens;
mod trace;

use base64::prelude::{BASE64_STANDARD, Engine};
pub use fuzz::fuzz_page;
pub use races::races_page;
pub use screens::Photographer;
use serde_json::Value;
pub use trace::trace_page;

use crate::trace::Digest;

const DOM: &str = include_str!("dom.js");
const CHART: &str = include_str!("chart.js");
const LANES: &str = concat!(
    include_str!("model.js"),
    include_str!("painter.js"),
    include_str!("lanes.js")
);

/// Joins `modules`, of which each imports only from earlier ones and on one line.
fn page(modules: &[&str], data: &Value) -> String {
    let lines = modules.iter().flat_map(|module| module.lines());
    let lines = lines.filter(|line| !line.starts_with("import "));
    let script = Vec::from_iter(lines.map(|line| line.trim_start_matches("export "))).join("\n");
    let hash = BASE64_STANDARD.encode(Digest::of(script.as_bytes()).0);
    // Only a `<` can end the element or open a comment in it.
    let data = data.to_string().replace('<', "\\u003c");
    let style = include_str!("style.css");
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; script-src 'sha256-{hash}'">
<meta name="viewport" content="width=device-width">
<title>Reprise</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<body>
<noscript>This page needs JavaScript. It loads nothing.</noscript>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}</script>
"#
    )
}

fn data_url(kind: &str, content: &[u8]) -> String {
    format!("data:{kind};base64,{}", BASE64_STANDARD.encode(content))
}

/// At most `most` of `items`, evenly spaced, with the first and the last.
fn thinned<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(most);
    (0..count).map(move |nth| &items[nth * (items.len() - 1) / (count - 1).max(1)])
}
