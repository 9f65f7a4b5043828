//! Puts a candidate into the source's words.

use super::candidates::{Candidate, Pair};
use super::history::{At, History};
use super::order::Inputs;
use super::race::{Access, Race, RaceKind, Verdict};
use super::source::Source;

/// How many posters back an access is traced.
const MOST_POSTERS: usize = 4;

/// The race as it stands before it is verified.
pub(super) fn race(history: &History, candidate: &Candidate, pair: Pair, life: usize) -> Race {
    let kind = match candidate.inputs {
        Inputs::InAnyOrder => RaceKind::Input,
        Inputs::AsRecorded if history.share_queue(pair.first, pair.second) => RaceKind::Event,
        Inputs::AsRecorded => RaceKind::Data,
    };
    let reason = "it was not tried within the limit".to_owned();
    Race {
        hazard: pair.hazard,
        accesses: [pair.first, pair.second]
            .map(|at| access(history, at, life))
            .into(),
        ..Race::new(
            field(history, pair.first).to_owned(),
            kind,
            Verdict::Undecided,
            reason,
        )
    }
}

/// The field that an access uses, or failing that the class of its array or collection.
pub(super) fn field<'h>(history: &'h History, at: At) -> &'h str {
    let place = history.access(at).0.place;
    match history.places[place as usize].field {
        0 => history.class(place),
        field => history.name(field),
    }
}

fn access(history: &History, at: At, life: usize) -> Access {
    let ((touch, probe), task) = (history.access(at), history.owner(at));
    let work = |task: usize| history.index.work(history.tasks[task].start);
    let posters = std::iter::successors(poster(history, task), |&it| poster(history, it));
    Access {
        writes: probe.writes,
        is_null: touch.is_null,
        method: history.name(probe.method).to_owned(),
        file: (probe.file != 0).then(|| history.name(probe.file).to_owned()),
        line: probe.line,
        life,
        task: history.tasks[task].start.task,
        work: work(task),
        posted_by: posters.take(MOST_POSTERS).map(work).collect(),
    }
}

/// Who posted a task. The system's own are put down to the last input, and a gesture to its start.
fn poster(history: &History, number: usize) -> Option<usize> {
    let (task, earlier) = (&history.tasks[number], &history.tasks[..number]);
    let posted = task.post.map(|post| history.owner(history.posts[post].at));
    posted.or(task.cause).or_else(|| match task.source {
        Source::Window | Source::Framework => earlier.iter().rposition(|it| it.source.is_input()),
        Source::Sequel => earlier.iter().rposition(|it| it.source == Source::Gesture),
        _ => None,
    })
}

/// The same for a race wherever it occurs, in either order.
pub(super) fn key(race: &Race) -> String {
    let mut lines: Vec<_> = race
        .accesses
        .iter()
        .map(|it| (&it.method, it.line.ok_or(it.writes)))
        .collect();
    lines.sort_unstable();
    format!("{} {lines:?}", race.field)
}

/// Whether an access is in code of the app's makers, going by the start of its package.
pub(super) fn is_apps_own(race: &Race, package: &str) -> bool {
    let is_own = |access: &Access| {
        access
            .method
            .split('.')
            .take(2)
            .eq(package.split('.').take(2))
    };
    race.accesses.iter().any(is_own)
}
