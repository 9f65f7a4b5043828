//! Reads what other detectors report, and maps it onto a trace.
//!
//! Each format says less than a race: one has no lines, another no methods, a third no field names.
//! So a claim is a pattern, and it takes in every race of the trace that fits what it does say.

mod droidracer;
mod ercatcher;
mod eventracer;
mod infer;
mod plain;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::candidates::Pair;
use super::describe;
use super::history::{At, History};
use super::race::{Race, RaceKind, Verdict};
use crate::instrument::probes::accesses::Table;

const LARGEST: u64 = 512 << 20;

const FORMATS: &str = "the formats are DroidRacer logs, ER Catcher's races.csv, RacerD's report.json, \
    SARIF, EventRacer action logs, and lines of `pkg.Class.field pkg.Class.method pkg.Class.method`";

/// Code that any app may have, and so says nothing of which app a report is about.
const SHARED_CODE: [&str; 5] = ["android.", "androidx.", "java.", "kotlin", "com.google."];

/// One race that a detector reports.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Claim {
    /// Where, as `file:line`.
    pub origin: String,
    /// The class of the field or of its object. Its package may be missing.
    pub class: Option<String>,
    /// The field's name.
    pub field: Option<String>,
    /// The two accesses, in either order.
    pub sides: [Side; 2],
}

/// What a report says of one access.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Side {
    /// `pkg.Class.method`. Its package may be missing.
    pub method: Option<String>,
    /// A source file without its folder, and a line in it.
    pub source: Option<(String, u32)>,
    /// Whether it writes.
    pub writes: Option<bool>,
}

/// Why a report cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    #[error("cannot read the report {}: {cause}", path.display())]
    Unreadable {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("{}:{line}: {cause}", path.display())]
    Malformed {
        path: PathBuf,
        line: usize,
        cause: String,
    },
    #[error("{} is a report on another app: it names {example}, and nothing that {package} has", path.display())]
    OtherApp {
        path: PathBuf,
        package: String,
        example: String,
    },
}

impl Error {
    /// The way out.
    pub fn help(&self) -> String {
        match self {
            Self::Unreadable { .. } | Self::Malformed { .. } => FORMATS.into(),
            Self::OtherApp { .. } => {
                "pass a report on the recorded app, with the source's names".into()
            }
        }
    }
}

/// What a format's reader gives: claims with their lines, or the line that is wrong and why.
type Parsed = Result<Vec<(usize, Claim)>, (usize, String)>;

/// Reads a report of any format, which its content tells. A repeated claim counts once.
pub fn read(path: &Path) -> Result<Vec<Claim>, Error> {
    let mut bytes = Vec::new();
    let file =
        std::fs::File::open(path).and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes));
    file.map_err(|cause| Error::Unreadable {
        path: path.into(),
        cause,
    })?;
    let mut claims = parse(&bytes).map_err(|(line, cause)| Error::Malformed {
        path: path.into(),
        line,
        cause,
    })?;
    let mut seen = FxHashSet::default();
    claims.retain(|(_, it)| seen.insert((it.class.clone(), it.field.clone(), it.sides.clone())));
    let mut lines = FxHashSet::default();
    let placed = (1..).zip(claims).map(|(number, (line, claim))| {
        // JSON often has a whole report on one line.
        let which = if lines.insert(line) {
            String::new()
        } else {
            format!(", race {number}")
        };
        Claim {
            origin: format!("{}:{line}{which}", path.display()),
            ..claim
        }
    });
    Ok(placed.collect())
}

fn parse(bytes: &[u8]) -> Parsed {
    if bytes.len() as u64 > LARGEST {
        return Err((1, format!("the report is larger than {} MB", LARGEST >> 20)));
    }
    if [&b"\xfd7zXZ"[..], b"\x1f\x8b", b"PK\x03\x04"]
        .iter()
        .any(|magic| bytes.starts_with(magic))
    {
        return Err((1, "the file is compressed; unpack it first".into()));
    }
    if encoding_rs::Encoding::for_bom(bytes).is_none()
        && bytes.iter().take(4096).any(|byte| *byte == 0)
    {
        return eventracer::parse(bytes);
    }
    let text = encoding_rs::UTF_8
        .decode(bytes)
        .0
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ");
    match text.trim_start().chars().next() {
        None => Err((1, "the report is empty".into())),
        Some('[' | '{') => infer::parse(&text),
        _ if ercatcher::is_one(&text) => ercatcher::parse(&text),
        _ if droidracer::is_one(&text) => droidracer::parse(&text),
        _ => plain::parse(&text),
    }
}

/// Refuses the claims of a report if all that they name is missing from the app.
pub fn check_app(path: &Path, claims: &[Claim], package: &str, table: &Table) -> Result<(), Error> {
    let classes = claims.iter().flat_map(|claim| {
        let methods = claim
            .sides
            .iter()
            .filter_map(|it| Some(it.method.as_ref()?.rsplit_once('.')?.0));
        claim.class.as_deref().into_iter().chain(methods)
    });
    let classes = classes.filter(|class| !SHARED_CODE.iter().any(|it| class.starts_with(it)));
    let files = claims
        .iter()
        .flat_map(|it| &it.sides)
        .filter_map(|it| Some(&*it.source.as_ref()?.0));
    let mut names: Vec<_> = classes.chain(files).collect();
    if claims
        .iter()
        .all(|it| it.class.is_none() && it.sides.iter().all(|side| side.method.is_none()))
    {
        names.extend(claims.iter().filter_map(|it| it.field.as_deref()));
    }
    let example = names.first().map(|name| name.to_string());
    names.sort_unstable();
    names.dedup();
    let is_known = |name: &&str| {
        table
            .classes
            .iter()
            .chain(&table.names)
            .any(|it| ends_with(it, name))
    };
    match example.filter(|_| !names.iter().any(is_known)) {
        Some(example) => Err(Error::OtherApp {
            path: path.into(),
            package: package.into(),
            example,
        }),
        None => Ok(()),
    }
}

/// Whether a name ends in the whole words of another. Reports differ on how nested classes join.
fn ends_with(name: &str, ending: &str) -> bool {
    let mut words = name.rsplit(['.', '$']);
    ending
        .rsplit(['.', '$'])
        .all(|word| words.next() == Some(word))
}

/// Splits `pkg.Class.field`, or just `field`.
fn qualified(name: &str) -> (Option<String>, Option<String>) {
    let (class, field) = name
        .rsplit_once('.')
        .map_or((None, name), |it| (Some(it.0.into()), it.1));
    (class, Some(field.into()))
}

/// A member as Soot, Dalvik or Java writes it, as `pkg.Class.name`.
fn member(text: &str) -> String {
    let text = text.trim();
    let soot = text
        .strip_prefix('<')
        .and_then(|it| it.strip_suffix('>')?.split_once(": "));
    let dalvik = || {
        let (class, name) = text.strip_prefix('L')?.split_once(';')?;
        Some((
            class,
            name.trim_start_matches(['-', '>', '.']).split(':').next()?,
        ))
    };
    let name = |text: &str| {
        let head = text.split('(').next().unwrap_or_default();
        head.rsplit(' ')
            .next()
            .unwrap_or_default()
            .trim_matches('\'')
            .replace('#', ".")
    };
    match soot.or_else(dalvik) {
        Some((class, rest)) => format!("{}.{}", class.replace('/', "."), name(rest)),
        None => name(text),
    }
}

impl Claim {
    /// Whether the access at `at` could be this side of the claim.
    pub(super) fn has(&self, side: usize, history: &History, at: At) -> bool {
        let ((touch, probe), side) = (history.access(at), &self.sides[side]);
        let (owner, name) = describe::field(history, at)
            .rsplit_once('.')
            .unwrap_or_default();
        let is_of = |class: &String| {
            ends_with(owner, class) || ends_with(history.class(touch.place), class)
        };
        let in_method = side
            .method
            .as_ref()
            .map(|it| ends_with(history.name(probe.method), it));
        let on_line = side
            .source
            .as_ref()
            .map(|it| history.name(probe.file) == it.0 && probe.line == Some(it.1));
        let places = [in_method, on_line];
        self.field.as_ref().is_none_or(|field| field == name)
            && self.class.as_ref().is_none_or(is_of)
            && side.writes.is_none_or(|writes| writes == probe.writes)
            && (places == [None; 2] || places.contains(&Some(true)))
    }

    pub(super) fn names(&self, history: &History, Pair { first, second, .. }: Pair) -> bool {
        [(first, second), (second, first)]
            .iter()
            .any(|&(a, b)| self.has(0, history, a) && self.has(1, history, b))
    }

    /// The verdict on a claim that fits no race, given whether the traces make each access.
    pub(super) fn unmatched(&self, reached: [bool; 2]) -> Race {
        let missing = self
            .sides
            .iter()
            .zip(reached)
            .filter(|it| !it.1)
            .map(|it| it.0.describe());
        let mut missing: Vec<_> = missing.collect();
        missing.dedup();
        let (verdict, reason) = match missing.is_empty() {
            true => (
                Verdict::Infeasible,
                "the trace makes both accesses, but in a fixed order, under one lock or to different objects"
                    .into(),
            ),
            false => (
                Verdict::Undecided,
                format!("the trace never reaches {}", missing.join(" or ")),
            ),
        };
        let parts: Vec<_> = [&self.class, &self.field]
            .into_iter()
            .flatten()
            .cloned()
            .collect();
        let field = if parts.is_empty() {
            "(unnamed)".into()
        } else {
            parts.join(".")
        };
        Race {
            reported_by: vec![self.origin.clone()],
            ..Race::new(field, RaceKind::Reported, verdict, reason)
        }
    }
}

impl Side {
    fn describe(&self) -> String {
        let verb = self
            .writes
            .map_or("access", |writes| if writes { "write" } else { "read" });
        match (&self.method, &self.source) {
            (_, Some((file, line))) => format!("the {verb} at {file}:{line}"),
            (Some(method), None) => format!("the {verb} in {method}"),
            (None, None) => format!("any such {verb}"),
        }
    }

    fn in_method(method: &str, writes: Option<bool>) -> Self {
        Self {
            method: Some(member(method)),
            source: None,
            writes,
        }
    }
}
