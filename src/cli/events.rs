//! The filters of `reprise show`, which list a trace's tasks and values in time.

use reprise::report::{Timeline, excerpt};
use reprise::trace::Trace;
use serde::Serialize;

use super::{Failure, span};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
#[group(id = "filters", multiple = true, conflicts_with_all = ["summary", "verbose", "html"])]
pub struct Filters {
    /// List the tasks that ran app code, and what they were given
    #[arg(long)]
    tasks: bool,
    /// List only what this channel gave the app, such as Location, Network or Input
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    channel: Vec<String>,
    /// List only the threads whose name contains this
    #[arg(long, value_name = "NAME")]
    thread: Vec<String>,
    /// List from this time on: 1.5, 1500ms or 2m
    #[arg(long, value_name = "TIME", value_parser = millis)]
    from: Option<f64>,
    /// List up to this time
    #[arg(long, value_name = "TIME", value_parser = millis)]
    to: Option<f64>,
}

fn millis(text: &str) -> Result<f64, &'static str> {
    match text.trim_end_matches(['m', 's']).parse() {
        Ok(0.0) => Ok(0.0),
        _ => Ok(span::parse(text)?.as_micros() as f64 / 1000.0),
    }
}

/// A task's start, or a value.
#[derive(Serialize)]
pub struct Event {
    pub at_ms: f64,
    pub task: Option<String>,
    pub thread: Option<String>,
    pub channel: Option<String>,
    pub words: String,
}

impl Filters {
    /// What passes the filters, or `None` if none is given.
    pub fn events(&self, trace: &Trace) -> Result<Option<Vec<Event>>, Failure> {
        let names = self.channel.len() + self.thread.len();
        if !self.tasks && names == 0 && self.from.or(self.to).is_none() {
            return Ok(None);
        }
        let mut events = all(&Timeline::of(trace));
        let is_part =
            |name: &str, wanted: &str| name.to_lowercase().contains(&wanted.to_lowercase());
        let threads = matching(
            "thread",
            &self.thread,
            events.iter().map(|it| &it.thread),
            is_part,
        )?;
        let channels = events.iter().map(|it| &it.channel);
        let channels = matching(
            "channel",
            &self.channel,
            channels,
            str::eq_ignore_ascii_case,
        )?;
        let passes = |names: &[String], name: &Option<String>| {
            names.is_empty() || name.as_ref().is_some_and(|it| names.contains(it))
        };
        let times = self.from.unwrap_or(0.0)..=self.to.unwrap_or(f64::INFINITY);
        events.retain(|it| {
            times.contains(&it.at_ms.floor())
                && passes(&threads, &it.thread)
                && passes(&channels, &it.channel)
        });
        Ok(Some(events))
    }
}

/// The names that are wanted. One that fits none is a slip, and is refused with those there are.
fn matching<'a>(
    what: &str,
    wanted: &[String],
    names: impl Iterator<Item = &'a Option<String>>,
    fits: impl Fn(&str, &str) -> bool,
) -> Result<Vec<String>, Failure> {
    let names = std::collections::BTreeSet::from_iter(names.flatten().map(String::as_str));
    if let Some(slip) = wanted
        .iter()
        .find(|it| !names.iter().any(|name| fits(name, it)))
    {
        let help = format!("its {what}s are: {}", Vec::from_iter(names).join(", "));
        return Err(Failure::new(
            format!("the trace has no {what} `{slip}`"),
            help,
        ));
    }
    let names = names
        .into_iter()
        .filter(|name| wanted.iter().any(|it| fits(name, it)));
    Ok(names.map(String::from).collect())
}

fn all(timeline: &Timeline) -> Vec<Event> {
    let id = |task: usize| timeline.tasks[task].start.task.to_string();
    let event = |at_ms, task: Option<usize>, channel, words| Event {
        at_ms,
        task: task.map(id),
        thread: task.map(|it| timeline.lanes[timeline.tasks[it].lane].name.clone()),
        channel,
        words,
    };
    let tasks = timeline
        .tasks
        .iter()
        .enumerate()
        .filter(|(_, it)| !it.is_silent);
    let tasks = tasks.map(|(place, task)| {
        let poster = task.cause.map(|cause| format!(", posted by {}", id(cause)));
        event(
            task.begin,
            Some(place),
            None,
            task.words.clone() + &poster.unwrap_or_default(),
        )
    });
    let readings = timeline.readings.iter().map(|it| {
        let site = it.site.map(|site| format!("{site} = ")).unwrap_or_default();
        event(
            it.time,
            it.task,
            Some(it.channel.into()),
            site + &excerpt(it.value),
        )
    });
    let mut events = Vec::from_iter(tasks.chain(readings));
    events.sort_by(|a, b| a.at_ms.total_cmp(&b.at_ms));
    events
}
