//! Races as SARIF 2.1.0, for code scanning and editors.

use serde_json::{Value, json};

use super::race::{Access, Race, Verdict};
use crate::trace::Digest;

const RULES: [(Verdict, &str, &str); 4] = [
    (
        Verdict::Harmful,
        "error",
        "The other order crashes, or leaves other observable state",
    ),
    (
        Verdict::Undecided,
        "warning",
        "The runs do not show whether the other order does harm",
    ),
    (
        Verdict::Benign,
        "none",
        "The other order changes nothing observable",
    ),
    (
        Verdict::Infeasible,
        "none",
        "Android cannot produce the other order",
    ),
];

/// A log with one result for each race. `replay` gives the command that replays a race's trace.
pub fn log(races: &[Race], replay: impl Fn(&Race) -> Option<String>) -> Value {
    let rules = RULES.map(|(verdict, level, text)| {
        json!({
            "id": rule(verdict),
            "shortDescription": {"text": text},
            "defaultConfiguration": {"level": level},
        })
    });
    let results: Vec<_> = races
        .iter()
        .map(|race| result(race, replay(race)))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "reprise", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": results,
        }],
    })
}

fn rule(verdict: Verdict) -> String {
    format!("{verdict}-race")
}

/// SARIF reads braces as placeholders, and square brackets as links.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({"text": text.replace('[', "\\[").replace(']', "\\]")})
}

fn result(race: &Race, replay: Option<String>) -> Value {
    let index = RULES
        .iter()
        .position(|it| it.0 == race.verdict)
        .unwrap_or_default();
    let level = RULES[index].1;
    let mut text = format!("{} ({}): {}.", race.field, race.kind, race.reason);
    text.extend(replay.map(|command| format!(" To replay it: {command}")));
    let locations: Vec<_> = race.accesses.iter().map(location).collect();
    let flows = race.accesses.iter().zip(&locations).map(|(access, location)| {
        let tasks: Vec<_> = [&access.work].into_iter().chain(&access.posted_by).cloned().collect();
        json!({"message": message(&tasks.join(", after ")), "locations": [{"location": location}]})
    });
    let flows: Vec<_> = flows.collect();
    let flows = Vec::from_iter((!flows.is_empty()).then(|| json!({"threadFlows": flows})));
    let mut methods: Vec<_> = race
        .accesses
        .iter()
        .map(|it| (&it.method, it.writes))
        .collect();
    methods.sort_unstable();
    let identity = Digest::of(format!("{} {methods:?}", race.field).as_bytes());
    let (first, rest) = locations.split_at(locations.len().min(1));
    json!({
        "ruleId": rule(race.verdict),
        "ruleIndex": index,
        "kind": if level == "none" { "pass" } else { "fail" },
        "level": level,
        "message": message(&text),
        "locations": first,
        "relatedLocations": rest,
        "codeFlows": flows,
        "partialFingerprints": {"race/v1": format!("{identity:.32}")},
        "properties": {"field": race.field},
    })
}

/// A DEX file names the source file without its folder, which by convention is the package.
fn location(access: &Access) -> Value {
    let mut location = json!({
        "message": message(&access.to_string()),
        "logicalLocations": [{"fullyQualifiedName": access.method, "kind": "function"}],
    });
    if let Some(file) = &access.file {
        let package = access
            .method
            .rsplitn(3, '.')
            .nth(2)
            .into_iter()
            .flat_map(|it| it.split('.'));
        let steps: Vec<_> = package.chain([file.as_str()]).map(escape).collect();
        location["physicalLocation"] = json!({"artifactLocation": {"uri": steps.join("/")}});
        if let Some(line) = access.line {
            location["physicalLocation"]["region"] = json!({"startLine": line});
        }
    }
    location
}

fn escape(step: &str) -> String {
    let escaped =
        step.bytes().map(
            |byte| match byte.is_ascii_alphanumeric() || b"._-$".contains(&byte) {
                true => char::from(byte).to_string(),
                false => format!("%{byte:02X}"),
            },
        );
    escaped.collect()
}
