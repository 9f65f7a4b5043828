//! A campaign's results as the files that people and other programs read.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{Case, CaseResult, junit, steps};
use crate::fuzz::{Found, Report, SIGNATURE_LABEL, Standing, has_invented_response};
use crate::trace::{Action, Life, Record, TaskKind, Trace};

/// A crash, with what its trace and the baseline say of it.
#[derive(Clone, Debug)]
pub struct Told<'a> {
    /// The crash.
    pub found: &'a Found,
    /// The way to it, in words.
    pub steps: Vec<String>,
    /// What the fuzzer made up on that way, and the world may never do.
    pub invented: Vec<&'static str>,
    /// Whether the baseline lacks its signature.
    pub is_new: bool,
}

impl<'a> Told<'a> {
    /// `trace` is the crash's, if it could be read.
    pub fn new(found: &'a Found, trace: Option<&Trace>, baseline: &BTreeSet<String>) -> Self {
        let steps = trace.map(steps).unwrap_or_default();
        Self {
            steps: steps.into_iter().map(|step| step.words).collect(),
            invented: trace.map(invented).unwrap_or_default(),
            is_new: !baseline.contains(&found.crash.signature),
            found,
        }
    }

    /// Whether this build crashed so. A hang that does not repeat may be the device's slowness.
    pub fn is_real(&self) -> bool {
        match self.found.standing {
            Standing::Confirmed => true,
            Standing::Untried | Standing::Unconfirmed(_) => !self.found.crash.is_hang(),
            Standing::Earlier | Standing::Gone => false,
        }
    }

    /// How sure it is, in words.
    pub fn standing(&self) -> String {
        match &self.found.standing {
            Standing::Confirmed => "confirmed by replay".into(),
            Standing::Untried => "not replayed yet; run the campaign again".into(),
            Standing::Unconfirmed(why) => format!("seen, but {why}"),
            Standing::Earlier => "of an earlier build, and not tried on this one yet".into(),
            Standing::Gone => "of an earlier build; its trace does not crash this one so".into(),
        }
    }

    /// Everything about it, a line at a time.
    fn details(&self) -> Vec<String> {
        let Found { crash, trace, .. } = self.found;
        let mut lines = vec![format!("Trace: {} ({})", trace.display(), self.standing())];
        lines.extend(self.invented.iter().map(|it| format!("It rests on {it}")));
        let numbered = self.steps.iter().zip(1..);
        lines.extend(numbered.map(|(step, number)| format!("{number}. {step}")));
        let message = crash.message.as_ref().map(|it| format!(": {it}"));
        lines.push(format!(
            "{}{}",
            crash.exception,
            message.unwrap_or_default()
        ));
        lines.extend(crash.frames.iter().map(|frame| format!("    at {frame}")));
        lines
    }
}

fn invented(trace: &Trace) -> Vec<&'static str> {
    let starts = || trace.lives.iter().flat_map(Life::starts);
    let mut actions = starts().filter_map(|start| Action::of(start)?.ok());
    let is_called_back = |channel: &str| {
        let is_of = |site| {
            trace
                .header
                .sites
                .iter()
                .any(|it| it.id == site && it.channel == channel)
        };
        let mut records = trace.lives.iter().flat_map(|life| &life.records);
        records.any(|record| {
            matches!(record, Record::Name(name) if is_of(name.site)
                && starts().any(|it| it.kind == TaskKind::Upcall && it.name == name.id))
        })
    };
    let has_broadcast = actions.any(|it| matches!(it, Action::Broadcast { .. }));
    let all = [
        (
            has_invented_response(trace),
            "an invented failure of the network",
        ),
        (has_broadcast, "an invented broadcast, without extras"),
        (
            is_called_back("Sensor"),
            "sensor readings that may be invented",
        ),
        (is_called_back("Location"), "locations that may be invented"),
    ];
    all.into_iter().filter(|it| it.0).map(|it| it.1).collect()
}

/// An app's text on one line, so that it cannot pass for another.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// `crashes.log`: each crash of this build, and then the limits that were met.
pub fn crashes_log(report: &Report, crashes: &[Told]) -> String {
    let mut lines = vec!["# Crashes, one for each signature".to_owned()];
    for told in crashes {
        let signature = one_line(&told.found.crash.signature);
        lines.push(String::new());
        if told.found.standing == Standing::Gone {
            lines.push(format!("# Gone from this build: {signature}"));
            continue;
        }
        lines.push(format!("{SIGNATURE_LABEL}{signature}"));
        lines.extend(
            told.details()
                .iter()
                .map(|it| format!("    {}", one_line(it))),
        );
    }
    if !report.limits.is_empty() {
        lines.push("\n# Not the app's fault".into());
    }
    for limit in &report.limits {
        let (words, trace) = (one_line(&limit.words), limit.trace.display());
        lines.push(format!("# {words} ({} runs, first {trace})", limit.hits));
    }
    lines.join("\n") + "\n"
}

/// The coverage of the app's own code over time.
pub fn coverage_csv(report: &Report) -> String {
    let rows = report.curve.iter();
    let rows = rows.map(|it| format!("{},{},{},{}\n", it.ms, it.inputs, it.methods, it.blocks));
    format!("ms,inputs,methods,blocks\n{}", String::from_iter(rows))
}

/// The state graph for Graphviz. Saved states have a double border.
pub fn states_dot(report: &Report) -> String {
    let quoted = |text: &str| one_line(text).replace('\\', "\\\\").replace('"', "\\\"");
    let mut dot = String::from("digraph states {\n  node [shape=box];\n");
    for (number, state) in report.states.iter().enumerate() {
        let (label, borders) = (quoted(&state.label), 1 + u8::from(state.trace.is_some()));
        dot += &format!("  {number} [label=\"{label}\", peripheries={borders}];\n");
    }
    for it in &report.transitions {
        dot += &format!(
            "  {} -> {} [label=\"{}\"];\n",
            it.from,
            it.to,
            quoted(&it.words)
        );
    }
    dot + "}\n"
}

/// One case for the campaign itself, and one for each signature, which fails if it is new.
pub fn campaign_junit(package: &str, report: &Report, crashes: &[Told]) -> String {
    let case = |name: &str, duration, result| Case {
        name: name.into(),
        class: package.into(),
        duration,
        result,
    };
    let ran = (report.failure.as_ref()).map_or(CaseResult::Passed, |it| CaseResult::Error {
        message: it.to_string(),
    });
    let mut cases = vec![case(
        "campaign",
        Duration::from_millis(report.totals.duration_ms),
        ran,
    )];
    for told in crashes {
        let crash = &told.found.crash;
        let result = match told.is_new && told.is_real() {
            true => CaseResult::Failed {
                kind: crash.exception.clone(),
                message: crash.to_string(),
                detail: told.details().join("\n"),
            },
            false => CaseResult::Passed,
        };
        cases.push(case(&crash.signature, Duration::ZERO, result));
    }
    junit("reprise fuzz", &cases)
}
