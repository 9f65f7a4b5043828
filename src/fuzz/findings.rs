//! The crashes of a campaign, one for each signature, and the limits that its runs met.
//!
//! A crash is written the moment that it is seen. Minimising and confirming it waits until the
//! exploring is over, so that it costs no strategy any of its time.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::folder::{CRASHES, Folder, GONE, LIMITS, TRACE, UNCONFIRMED, name_of};
use super::{Error, Found, Limit, Standing};
use crate::minimize::Minimized;
use crate::trace::{App, Crash, Digest, Trace};

/// How many traces of one crash are kept until one of them is confirmed: the shortest.
const CANDIDATES: usize = 3;
const MOST_LIMITS: usize = 100;

struct Finding {
    crash: Crash,
    hits: u32,
    first_ms: Option<u64>,
    /// Each with its number of inputs, the shortest first.
    traces: Vec<(u64, PathBuf)>,
    standing: Standing,
    /// Whether this build has been seen to crash so.
    is_current: bool,
}

#[derive(Default)]
pub(super) struct Findings {
    by_signature: BTreeMap<String, Finding>,
    limits: BTreeMap<String, Limit>,
}

/// The name of a signature's confirmed trace, which is the same in every campaign.
fn file_name(crash: &Crash) -> String {
    let class = crash
        .exception
        .rsplit(['.', '$'])
        .next()
        .unwrap_or_default();
    let class = String::from_iter(class.chars().filter(char::is_ascii_alphanumeric).take(60));
    format!(
        "{class}-{:.8}.{TRACE}",
        Digest::of(crash.signature.as_bytes())
    )
}

impl Findings {
    /// Those that earlier campaigns left in the folder.
    pub fn recall(folder: &Folder, app: &App, skipped: &mut Vec<String>) -> Result<Self, Error> {
        let mut findings = Self::default();
        for shelf in [CRASHES, UNCONFIRMED] {
            folder.traces(shelf, skipped, |path, reader| {
                let Some(crash) = reader.summary.crash else {
                    return;
                };
                let finding = findings.entry(crash);
                finding.is_current |= reader.header.app == *app;
                if finding.standing == Standing::Confirmed {
                    return Folder::remove(&path);
                }
                if shelf == CRASHES && reader.header.app == *app {
                    finding.standing = Standing::Confirmed;
                }
                finding.traces.push((reader.summary.inputs, path));
                finding.traces.sort();
            })?;
        }
        Ok(findings)
    }

    fn entry(&mut self, crash: Crash) -> &mut Finding {
        let entry = self.by_signature.entry(crash.signature.clone());
        entry.or_insert(Finding {
            crash,
            hits: 0,
            first_ms: None,
            traces: Vec::new(),
            standing: Standing::Untried,
            is_current: false,
        })
    }

    pub fn count(&self) -> usize {
        let all = self.by_signature.values();
        all.filter(|finding| finding.is_current).count()
    }

    /// Notes a crash, and keeps its trace if it is among the shortest.
    pub fn add(
        &mut self,
        folder: &Folder,
        crash: Crash,
        trace: &Trace,
        ms: u64,
    ) -> Result<(), Error> {
        let finding = self.entry(crash);
        finding.hits += 1;
        finding.first_ms.get_or_insert(ms);
        let inputs = trace.summary().inputs;
        let place = finding.traces.partition_point(|it| it.0 <= inputs);
        let is_needed = place < CANDIDATES || !finding.is_current;
        finding.is_current = true;
        if finding.standing != Standing::Confirmed && is_needed {
            let mut trace = trace.clone();
            trace.forget_deviations();
            let added = (inputs, folder.add(UNCONFIRMED, &trace)?);
            finding.traces.insert(place.min(CANDIDATES - 1), added);
            let beyond = finding.traces.drain(CANDIDATES.min(finding.traces.len())..);
            beyond.for_each(|(_, path)| Folder::remove(&path));
        }
        Ok(())
    }

    /// Notes something that ended a run and is no fault of the app's.
    pub fn add_limit(&mut self, folder: &Folder, words: &str, trace: &Trace) -> Result<(), Error> {
        let words = words.lines().next().unwrap_or_default();
        let is_full = self.limits.len() >= MOST_LIMITS;
        match self.limits.get_mut(words) {
            Some(limit) => limit.hits += 1,
            None if is_full => {}
            None => {
                let name = format!("{:.8}.{TRACE}", Digest::of(words.as_bytes()));
                let limit = Limit {
                    trace: folder.put(LIMITS, &name, trace)?,
                    words: words.to_owned(),
                    hits: 1,
                };
                self.limits.insert(words.to_owned(), limit);
            }
        }
        Ok(())
    }

    /// The crashes that are still to be minimised and confirmed, each with its traces.
    pub fn untried(&self) -> Vec<(Crash, Vec<PathBuf>)> {
        let untried = self.by_signature.values();
        let untried = untried.filter(|it| it.standing == Standing::Untried);
        let paths = |it: &Finding| it.traces.iter().map(|(_, path)| path.clone()).collect();
        untried.map(|it| (it.crash.clone(), paths(it))).collect()
    }

    /// Puts a confirmed trace in the place of the others.
    pub fn confirm(
        &mut self,
        folder: &Folder,
        crash: Crash,
        found: &Minimized,
    ) -> Result<(), Error> {
        let path = folder.put(CRASHES, &file_name(&crash), &found.trace)?;
        let finding = self.entry(crash);
        let others = finding.traces.drain(..).filter(|it| it.1 != path);
        others.for_each(|(_, other)| Folder::remove(&other));
        finding.traces.push((found.trace.summary().inputs, path));
        finding.crash = found.trace.crash().unwrap_or(finding.crash.clone());
        (finding.standing, finding.is_current) = (Standing::Confirmed, true);
        Ok(())
    }

    /// Notes that a crash did not repeat. One of an earlier build is put aside as gone.
    pub fn doubt(&mut self, folder: &Folder, crash: Crash, why: String) -> Result<(), Error> {
        let finding = self.entry(crash);
        let (standing, shelf) = match finding.is_current {
            true => (Standing::Unconfirmed(why), UNCONFIRMED),
            false => (Standing::Gone, GONE),
        };
        finding.standing = standing;
        for (_, path) in &mut finding.traces {
            let aside = folder.path(shelf, &name_of(path));
            let moved = |from: &Path| {
                fs::create_dir_all(aside.with_file_name("."))?;
                fs::rename(from, &aside)
            };
            moved(path).map_err(Error::file(path))?;
            *path = aside;
        }
        Ok(())
    }

    pub fn crashes(&self) -> Vec<Found> {
        let found = |it: &Finding| {
            let (inputs, trace) = it.traces.first()?.clone();
            let is_in_doubt = !it.is_current && it.standing == Standing::Untried;
            Some(Found {
                crash: it.crash.clone(),
                standing: if is_in_doubt {
                    Standing::Earlier
                } else {
                    it.standing.clone()
                },
                hits: it.hits,
                first_ms: it.first_ms,
                inputs,
                trace,
            })
        };
        self.by_signature.values().filter_map(found).collect()
    }

    pub fn limits(&self) -> Vec<Limit> {
        self.limits.values().cloned().collect()
    }
}
