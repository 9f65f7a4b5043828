//! Tells what led to a crash, and finds the task that a user names.

use super::steps::{origin, steps};
use crate::trace::{Index, Life, Record, Start, TaskId, TaskKind, Trace};

/// The most tasks named in a chain of causes.
const MAX_CAUSES: usize = 12;

/// The task that crashed, the task that posted it, and so on back to an input or the start.
pub fn causes(trace: &Trace) -> Vec<String> {
    let Some((number, task)) = crashed(trace) else {
        return Vec::new();
    };
    let life = &trace.lives[number];
    let (index, steps, origin) = (Index::new(&trace.header, life), steps(trace), origin(life));
    let describe = |start: &Start| {
        // The framework does not say who posted its messages, but a click follows its tap.
        let is_unexplained =
            start.kind == TaskKind::FrameworkMessage && poster(&index, start).is_none();
        let at = start.time.saturating_sub(origin) / 1_000_000;
        let step = (steps.iter().filter(|_| is_unexplained))
            .rfind(|step| step.life == number && !step.tasks.is_empty() && step.at_ms <= at);
        let after = step.map(|step| format!(", after {}", step.words));
        index.describe(start.task) + &after.unwrap_or_default()
    };
    std::iter::successors(index.start(task), |start| poster(&index, start))
        .take(MAX_CAUSES)
        .map(describe)
        .collect()
}

/// The task that posted this one, or else the one that created its work.
pub(super) fn poster<'a>(index: &Index<'a>, start: &Start) -> Option<&'a Start> {
    let creator = index.name(start.name).map(|name| name.creator);
    let poster = (Some(start.cause).filter(|cause| *cause != TaskId::NONE)).or(creator)?;
    (index.start(poster)).filter(|_| !start.kind.is_input() && poster != start.task)
}

/// The life and the task of the first crash.
pub(super) fn crashed(trace: &Trace) -> Option<(usize, TaskId)> {
    let number = trace.lives.iter().position(|it| it.crash().is_some())?;
    Some((number, crash_task(&trace.lives[number])?))
}

pub(super) fn crash_task(life: &Life) -> Option<TaskId> {
    let mut records = life.records.iter();
    (records.find(|record| matches!(record, Record::Crash { .. }))).and_then(Record::task)
}

/// The life and the task that `name` stands for: `crash`, `step:N`, or an id as `show` prints it.
///
/// An id repeats from one life to the next, so it may be given as `LIFE/ID`.
pub fn find_task(trace: &Trace, name: &str) -> Result<(usize, TaskId), String> {
    let name = name.trim().to_ascii_lowercase();
    if name == "crash" {
        let found = crashed(trace).filter(|(_, task)| *task != TaskId::NONE);
        return found.ok_or_else(|| "no task of the trace crashed".into());
    }
    if let Some(number) = name.strip_prefix("step:") {
        let steps = steps(trace);
        let step = (number.parse::<usize>().ok()).and_then(|it| steps.get(it.checked_sub(1)?));
        let step = step.ok_or_else(|| format!("the trace has steps 1 to {}", steps.len()))?;
        let task = step.tasks.first().map(|task| (step.life, *task));
        return task.ok_or_else(|| format!("step {number} ({}) comes before any task", step.words));
    }
    let (life, id) = name.split_once('/').unzip();
    let id = id.unwrap_or(&name);
    let lives = (trace.lives.iter().enumerate())
        .filter(|(number, _)| life.is_none_or(|life| life == (number + 1).to_string()));
    let tasks = lives.flat_map(|(number, life)| life.starts().map(move |it| (number, it.task)));
    match Vec::from_iter(tasks.filter(|(_, task)| task.to_string() == id))[..] {
        [] => Err(format!("the trace has no task `{name}`")),
        [(first, _), .., (last, _)] if first != last => Err(format!(
            "several lives have a task {id}: name one, from {}/{id} to {}/{id}",
            first + 1,
            last + 1
        )),
        [found, ..] => Ok(found),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::sample::*;

    #[test]
    fn a_task_is_named_by_its_id_its_life_or_the_crash() {
        let mut lives = trace(&[message(0xab)]);
        (lives.lives).extend(trace(&[message(0xab), crash(2, "A")]).lives);
        assert_eq!(find_task(&lives, "crash"), Ok((1, TaskId(2))));
        assert_eq!(find_task(&lives, "00000002"), Ok((1, TaskId(2))));
        assert_eq!(find_task(&lives, "1/000000AB"), Ok((0, TaskId(0xab))));
        for (name, why) in [
            ("000000ab", "several lives"),
            ("7", "no task"),
            ("step:1", "before any task"),
            ("step:0", "steps 1 to 2"),
        ] {
            assert!(find_task(&lives, name).unwrap_err().contains(why), "{name}");
        }
    }
}
