//! Groups a trace's input events into gestures, which are only of use whole.

use rustc_hash::FxHashSet;

use super::{Start, TaskId, TaskKind, Trace};

/// MotionEvent's actions.
const DOWN: i64 = 0;
const MOVE: i64 = 2;
const OUTSIDE: i64 = 4;

/// A tap, a swipe, a key, a run of typing or a device action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gesture {
    /// The life that it is in.
    pub life: usize,
    /// Its events.
    pub tasks: Vec<TaskId>,
}

impl Start {
    /// Whether this is an event that its gesture may do without: one move of a swipe, or one edit.
    pub fn is_detail(&self) -> bool {
        let kind = self.payload.type_name();
        self.kind == TaskKind::Input
            && (kind == Some("text") || kind == Some("touch") && action(self) == MOVE)
    }
}

fn action(input: &Start) -> i64 {
    input.payload.field("action").int().unwrap_or(DOWN) & 0xff
}

fn continues(previous: &Start, input: &Start) -> bool {
    match (previous.payload.type_name(), input.payload.type_name()) {
        (Some("touch"), Some("touch")) if action(previous) == OUTSIDE => true,
        (Some("touch"), Some("touch")) => !matches!(action(input), DOWN | OUTSIDE),
        (Some("key"), Some("key")) => action(input) != DOWN,
        (Some("text"), Some("text")) => true,
        _ => false,
    }
}

impl Trace {
    /// Its gestures, in order.
    pub fn gestures(&self) -> Vec<Gesture> {
        let mut gestures: Vec<Gesture> = Vec::new();
        for (number, life) in self.lives.iter().enumerate() {
            // The keyboard tidies up when it likes, even between a finger's landing and lifting.
            let (mut previous, mut touch): (Option<&Start>, Option<&Start>) = (None, None);
            for start in life.starts() {
                if start.kind == TaskKind::Checkpoint {
                    previous = None;
                }
                if !start.kind.is_input() {
                    continue;
                }
                let is_text = start.payload.type_name() == Some("text");
                let is_tidying = start.payload.field("call").text() == Some("finishComposingText");
                let follows = |it: Option<&Start>| it.is_some_and(|it| continues(it, start));
                let joins = is_tidying || follows(if is_text { previous } else { touch });
                match gestures.last_mut() {
                    Some(last) if joins && last.life == number => last.tasks.push(start.task),
                    _ => gestures.push(Gesture {
                        life: number,
                        tasks: vec![start.task],
                    }),
                }
                previous = if is_tidying { previous } else { Some(start) };
                touch = if is_text { touch } else { Some(start) };
            }
        }
        gestures
    }

    /// Takes out these gestures, with what they caused.
    pub fn drop_gestures(&mut self, gestures: &[Gesture]) {
        for (number, life) in self.lives.iter_mut().enumerate() {
            let own = gestures.iter().filter(|gesture| gesture.life == number);
            let tasks: FxHashSet<_> = own.flat_map(|gesture| &gesture.tasks).collect();
            if !tasks.is_empty() {
                life.drop_tasks(|start| tasks.contains(&start.task));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::trace::sample::*;

    #[test]
    fn events_stay_with_their_gesture() {
        let touch = |id, action| event(id, "touch", action);
        let whole = trace(&[
            touch(1, 4),
            touch(2, 0),
            touch(3, 2),
            touch(4, 1),
            event(5, "text", 0),
            event(6, "text", 0),
            checkpoint(7, false, [""; 4]),
            event(8, "text", 0),
            event(9, "key", 0),
            event(10, "key", 1),
            touch(11, 0),
        ]);
        let gestures = whole.gestures();
        let sizes: Vec<_> = gestures.iter().map(|it| it.tasks.len()).collect();
        assert_eq!(sizes, [4, 2, 1, 2, 1]);
    }
}
