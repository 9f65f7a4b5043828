//! Derives plans from a trace by taking things out: tasks, the end, the earlier lives.
//!
//! What comes out is a plan for a guided run, and that run is the new trace. A task that is taken
//! out is not forbidden: if the app does it all the same, it runs live, with its recorded values.

use rustc_hash::FxHashSet;

use super::{Action, Ending, Life, NameId, Record, Start, TaskId, TaskKind, Trace};

impl Life {
    /// Takes out the chosen tasks, and all the work that they created or posted.
    ///
    /// The framework's messages name no cause, so they go with the input that they follow.
    pub fn drop_tasks(&mut self, is_chosen: impl Fn(&Start) -> bool) {
        let (mut tasks, mut names) = (FxHashSet::default(), FxHashSet::<NameId>::default());
        let (mut follows_dropped, mut owes_checkpoint) = (false, true);
        for record in &self.records {
            match record {
                Record::Name(name) if tasks.contains(&name.creator) => drop(names.insert(name.id)),
                Record::Start(start) => {
                    let is_dropped = match start.kind {
                        TaskKind::Boot => false,
                        kind if kind.is_input() => {
                            follows_dropped = is_chosen(start);
                            owes_checkpoint |= !follows_dropped;
                            follows_dropped
                        }
                        // A guided run lets the app settle there, before the next input.
                        TaskKind::Checkpoint => {
                            !std::mem::take(&mut owes_checkpoint) && follows_dropped
                        }
                        _ if is_chosen(start) || names.contains(&start.name) => true,
                        _ if start.cause == TaskId::NONE => follows_dropped,
                        _ => tasks.contains(&start.cause),
                    };
                    tasks.extend(is_dropped.then_some(start.task));
                }
                _ => {}
            }
        }
        self.unschedule(&tasks);
    }

    /// Lets these tasks run whenever they will. What they cause keeps its place.
    pub fn unschedule(&mut self, tasks: &FxHashSet<TaskId>) {
        self.records.retain(|record| match record {
            Record::Value { .. } => true,
            Record::Edge(edge) if tasks.contains(&edge.after_task) => false,
            other => other.task().is_none_or(|task| !tasks.contains(&task)),
        });
    }

    /// Ends the life just before `task` starts. False if it has no such task.
    pub fn cut_before(&mut self, task: TaskId) -> bool {
        let is_start = |it: &Record| matches!(it, Record::Start(start) if start.task == task);
        let Some(position) = self.records.iter().position(is_start) else {
            return false;
        };
        self.records.truncate(position);
        self.ending = Ending::Died;
        true
    }

    /// The starts of its inputs and device actions, in order.
    pub fn inputs(&self) -> impl DoubleEndedIterator<Item = &Start> {
        self.starts().filter(|start| start.kind.is_input())
    }
}

impl Trace {
    /// Ends the trace just before `task` of that life starts. False if there is no such task.
    pub fn cut_before(&mut self, life: usize, task: TaskId) -> bool {
        let is_cut = (self.lives.get_mut(life)).is_some_and(|life| life.cut_before(task));
        if is_cut {
            self.lives.truncate(life + 1);
            self.forget_unused_sites();
        }
        is_cut
    }

    /// The trace as far as the app had come to rest after that many inputs of that life, or `None`
    /// if it crashed first.
    pub fn prefix(&self, life: usize, inputs: usize) -> Option<Self> {
        let whole = self.lives.get(life)?;
        let last = whole.checkpoints().find(|it| it.last).map(|it| it.task);
        let next = whole.inputs().nth(inputs).map(|it| it.task).or(last);
        let mut prefix = Self {
            header: self.header.clone(),
            attachments: self.attachments.clone(),
            lives: self.lives[..=life].to_vec(),
        };
        let is_cut = next.is_some_and(|task| prefix.cut_before(life, task));
        (is_cut && prefix.crash().is_none()).then_some(prefix)
    }

    /// Keeps only the last life. It starts from its own copy of the app's data, so all that it can
    /// miss of the others is their activities and what they wrote to shared storage.
    pub fn drop_earlier_lives(&mut self) {
        let Some(mut last) = self.lives.pop() else {
            return;
        };
        // Restored activities had the app's own intents, which no launch would give them.
        if last.before.contains(&Action::Kill) {
            last.records.retain(|record| {
                let Record::Value { value, .. } = record else {
                    return true;
                };
                let question = value.field("question").text();
                !question.is_some_and(|it| it.starts_with("intent for "))
            });
        }
        let mut lasting = Vec::new();
        for life in self.lives.drain(..) {
            lasting.extend(life.before.iter().cloned());
            lasting.extend(life.starts().filter_map(|it| Action::of(it)?.ok()));
        }
        lasting.append(&mut last.before);
        for action in lasting {
            let replaces = |earlier: &Action| match (earlier, &action) {
                (Action::Rotate(_), Action::Rotate(_)) => true,
                (Action::Permission { name, .. }, Action::Permission { name: same, .. }) => {
                    name == same
                }
                _ => false,
            };
            last.before.retain(|earlier| !replaces(earlier));
            if let Action::Rotate(_) | Action::Permission { .. } | Action::PushFile { .. } = action
            {
                last.before.push(action);
            }
        }
        self.lives.push(last);
    }

    /// Forgets how the run left its own plan, which is of no concern to those who replay it.
    pub fn forget_deviations(&mut self) {
        for life in self.lives.iter_mut().filter(|life| life.fault().is_none()) {
            life.records
                .retain(|it| !matches!(it, Record::Deviation(_)));
        }
    }

    /// A guided plan that skips animations and short timers, and gives an app at rest this long
    /// to come up with the next step. It cannot be written to a file.
    pub fn hastened(mut self, patience_ms: i32) -> Self {
        for life in &mut self.lives {
            life.records
                .retain(|it| !matches!(it, Record::Checkpoint(_)));
            life.records.push(Record::Haste { patience_ms });
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::sample::*;
    use crate::trace::{Edge, SiteId, Value};

    fn caused(id: i64, cause: i64) -> Vec<Record> {
        let mut records = message(id);
        if let Record::Start(start) = &mut records[0] {
            start.cause = TaskId(cause);
        }
        records
    }

    fn ids(life: &Life) -> Vec<i64> {
        life.starts().map(|start| start.task.0).collect()
    }

    #[test]
    fn an_input_takes_what_it_caused_and_leaves_what_only_ran_meanwhile() {
        let edge = Record::Edge(Edge {
            task: TaskId(8),
            op: 0,
            after_task: TaskId(5),
            after_op: 0,
        });
        let value = Record::Value {
            task: TaskId(5),
            site: SiteId(9),
            ordinal: 0,
            value: Value::Null,
        };
        let mut life = trace(&[
            input(1),
            checkpoint(2, false, [""; 4]),
            input(3),
            task(4, TaskKind::FrameworkMessage, &[]),
            caused(5, 4),
            caused(6, 1),
            checkpoint(10, false, [""; 4]),
            input(7),
            caused(8, 7),
            caused(9, 5),
            vec![edge.clone(), value.clone()],
        ])
        .lives
        .remove(0);
        life.drop_tasks(|start| start.task == TaskId(3));
        assert_eq!(ids(&life), [1, 2, 6, 7, 8]);
        assert!(life.records.contains(&value) && !life.records.contains(&edge));
    }

    #[test]
    fn a_prefix_ends_before_the_next_input_and_never_holds_a_crash() {
        let whole = trace(&[input(1), message(2), input(3), crash(4, "A")]);
        let prefix = whole.prefix(0, 1).unwrap();
        assert_eq!(ids(&prefix.lives[0]), [1, 2]);
        assert_eq!((whole.prefix(0, 2), whole.prefix(1, 0)), (None, None));
    }

    #[test]
    fn the_last_life_inherits_what_was_done_to_the_device() {
        let permit = |granted| Action::Permission {
            name: "p".into(),
            granted,
        };
        let mut both = trace(&[input(1)]);
        both.lives.push(both.lives[0].clone());
        both.lives[0].before = vec![permit(true), Action::Rotate(1)];
        both.lives[1].before = vec![Action::Kill, permit(false)];
        let records = both.lives[1].records.clone();
        both.lives[1].records.push(Record::Value {
            task: TaskId(1),
            site: SiteId(2),
            ordinal: 0,
            value: Value::record(
                "answer",
                [("question", Value::Text("intent for a.B".into()))],
            ),
        });
        both.drop_earlier_lives();
        assert_eq!(both.lives[0].records, records);
        assert_eq!(both.lives.len(), 1);
        assert_eq!(both.lives[0].before, [Action::Rotate(1), permit(false)]);
    }
}
