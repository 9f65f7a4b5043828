//! DroidRacer's `abc_log.txt`, and its summary of races by class.
//!
//! It gives an instance field as an offset in Dalvik's layout, which no other virtual machine
//! shares, and gives no methods. A claim is then any race on an object of that class.

use std::sync::LazyLock;

use regex::Regex;

use super::{Claim, Parsed, Side};

static ACCESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)rwId[12]:\d+\s+type - (READ|WRITE)\b.*?class -\s*(\S*?)\s*field -\s*(\S*?)\s*fieldIdx -";
    Regex::new(pattern).expect("a valid pattern")
});
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*\d+\.\s+class:\s*(\S+;)\s+field:\s*(\S+)").expect("a valid pattern")
});

pub(super) fn is_one(text: &str) -> bool {
    let marks = [
        "Android bug-checker",
        "RACE rwId1:",
        "rwId:",
        "Multithreaded races",
    ];
    text.lines()
        .any(|line| marks.iter().any(|mark| line.trim_start().starts_with(mark)))
}

pub(super) fn parse(text: &str) -> Parsed {
    let mut claims = Vec::new();
    let mut lines = (1..).zip(text.lines()).filter(|it| !it.1.trim().is_empty());
    while let Some((line, text)) = lines.next() {
        if let Some(found) = SUMMARY.captures(text) {
            claims.extend(claim(&found[1], &found[2], Default::default()).map(|it| (line, it)));
        } else if text.trim_start().starts_with("RACE ") {
            let first = ACCESS
                .captures(text)
                .ok_or((line, "the race's first access is incomplete".into()))?;
            let second = lines.next().and_then(|it| ACCESS.captures(it.1));
            let second = second.ok_or((line, "the race's second access is missing".into()))?;
            let sides = [&first, &second].map(|it| Side {
                writes: Some(it[1].eq_ignore_ascii_case("write")),
                ..Side::default()
            });
            claims.extend(claim(&first[2], &first[3], sides).map(|it| (line, it)));
        }
    }
    Ok(claims)
}

/// A race on a database has no class, and no access in the trace.
fn claim(class: &str, field: &str, sides: [Side; 2]) -> Option<Claim> {
    let name = class
        .strip_prefix('L')
        .and_then(|it| it.strip_suffix(';'))
        .unwrap_or(class);
    let is_named = field.starts_with(|first: char| !first.is_ascii_digit());
    (!name.is_empty()).then(|| Claim {
        class: Some(name.replace('/', ".")),
        field: is_named.then(|| field.to_owned()),
        sides,
        ..Claim::default()
    })
}
