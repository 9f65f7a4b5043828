//! RacerD's `report.json`, and SARIF from it or from any other detector.
//!
//! RacerD names the methods at which two call chains begin. The accesses are where they end, so
//! they are matched by file and line.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Claim, Parsed, Side, member, qualified};

static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:access to|from|field|of|on|to) [`']([\w.$]+)[`']").expect("a valid pattern")
});
static IS_RACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(^|[^a-z])races?([^a-z]|$)|thread.?safety|guardedby").expect("a valid pattern")
});

#[derive(serde::Deserialize)]
struct Sarif<'a> {
    #[serde(borrow)]
    runs: Vec<Run<'a>>,
}

#[derive(serde::Deserialize)]
struct Run<'a> {
    #[serde(borrow, default)]
    results: Option<Vec<&'a RawValue>>,
}

/// One place in a call chain.
struct Step {
    side: Side,
    text: String,
}

pub(super) fn parse(text: &str) -> Parsed {
    let is_sarif = text.trim_start().starts_with('{');
    let wrong = |error: serde_json::Error| {
        (
            error.line(),
            format!("this is neither SARIF nor RacerD's JSON: {error}"),
        )
    };
    let entries: Vec<&RawValue> = if is_sarif {
        let runs = serde_json::from_str::<Sarif>(text).map_err(wrong)?.runs;
        runs.into_iter()
            .flat_map(|run| run.results.unwrap_or_default())
            .collect()
    } else {
        serde_json::from_str(text).map_err(wrong)?
    };
    let (mut claims, mut line, mut counted) = (Vec::new(), 1, 0);
    for entry in entries {
        let offset = entry.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, offset)..offset]
            .matches('\n')
            .count();
        let entry: Value = serde_json::from_str(entry.get()).map_err(wrong)?;
        let claim = if is_sarif {
            of_result(&entry)
        } else {
            of_bug(&entry)
        };
        claims.extend(
            claim
                .map_err(|cause| (line, cause.to_owned()))?
                .map(|claim| (line, claim)),
        );
    }
    Ok(claims)
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn source(file: &Value, line: &Value) -> Option<(String, u32)> {
    let file = file.as_str()?.rsplit(['/', '\\', ':']).next()?;
    Some((file.to_owned(), line.as_u64()?.try_into().ok()?))
}

fn of_bug(bug: &Value) -> Result<Option<Claim>, &'static str> {
    if !IS_RACE.is_match(
        bug["bug_type"]
            .as_str()
            .ok_or("RacerD's `bug_type` is missing")?,
    ) {
        return Ok(None);
    }
    let step = |file, line, words| Step {
        side: Side {
            source: source(file, line),
            ..Side::default()
        },
        text: text(words).to_owned(),
    };
    let trace = items(&bug["bug_trace"])
        .map(|it| step(&it["filename"], &it["line_number"], &it["description"]));
    let mut ends = chain_ends(trace);
    if ends.is_empty() {
        ends.push(step(&bug["file"], &bug["line"], &Value::Null));
    }
    let mut claim = claim(ends, text(&bug["qualifier"]))?;
    claim.sides[0].method = bug["procedure"].as_str().map(member);
    Ok(Some(claim))
}

fn of_result(result: &Value) -> Result<Option<Claim>, &'static str> {
    let message = text(&result["message"]["text"]);
    if !IS_RACE.is_match(text(&result["ruleId"])) && !IS_RACE.is_match(message) {
        return Ok(None);
    }
    let step = |location: &Value| {
        let physical = &location["physicalLocation"];
        let side = Side {
            method: location["logicalLocations"][0]["fullyQualifiedName"]
                .as_str()
                .map(member),
            source: source(
                &physical["artifactLocation"]["uri"],
                &physical["region"]["startLine"],
            ),
            writes: None,
        };
        Step {
            side,
            text: text(&location["message"]["text"]).to_owned(),
        }
    };
    let flows = items(&result["codeFlows"]).flat_map(|flow| items(&flow["threadFlows"]));
    let steps = |flow| items(flow).map(|it| step(&it["location"]));
    let mut ends: Vec<_> = flows
        .flat_map(|flow| chain_ends(steps(&flow["locations"])))
        .collect();
    if ends.len() < 2 {
        let places: Vec<_> = items(&result["locations"])
            .chain(items(&result["relatedLocations"]))
            .map(step)
            .collect();
        if places.len() > ends.len() {
            ends = places;
        }
    }
    let field = result["properties"]["field"].as_str();
    if ends.is_empty() && field.is_some() {
        return Ok(None);
    }
    let mut claim = claim(ends, message)?;
    if let Some(field) = field {
        (claim.class, claim.field) = qualified(field);
    }
    Ok(Some(claim))
}

/// The last step of each chain. Within one list, a heading such as `<Read trace>` begins a chain.
fn chain_ends(steps: impl Iterator<Item = Step>) -> Vec<Step> {
    let mut ends: Vec<Step> = Vec::new();
    for mut step in steps {
        if step.text.starts_with("<Read") || step.text.starts_with("<Write") {
            step.side.writes = Some(step.text.starts_with("<Write"));
        } else {
            step.side.writes = ends.pop().and_then(|last| last.side.writes);
        }
        ends.push(step);
    }
    ends
}

/// With only one access given, the other is any access to the same field.
fn claim(ends: Vec<Step>, message: &str) -> Result<Claim, &'static str> {
    let texts = ends.iter().map(|it| &*it.text).chain([message]);
    let path = texts.filter_map(|text| QUOTED.captures(text)).next();
    let field = path.and_then(|path| qualified(&path[1]).1);
    let mut sides = ends.into_iter().map(|it| it.side);
    let first = sides
        .next()
        .filter(|it| it.source.is_some() || it.method.is_some());
    let sides = [
        first.ok_or("the race has no file and line, and no method")?,
        sides.next().unwrap_or_default(),
    ];
    Ok(Claim {
        field,
        sides,
        ..Claim::default()
    })
}
