//! The order, the flips and the schedule search, on histories written by hand.

use super::candidates::Analysis;
use super::explore;
use super::flip::{Obstacle, flip};
use super::order::Inputs;
use super::reach::{HORIZON, Reach};
use super::schedule::Derived;
use super::sighting::{FRONT, Role, Sighting};
use super::synthetic::{MAIN, Synthetic};
use crate::trace::{Record, TaskId, TaskKind};

/// Reads words such as `m2`, a message that starts, and `p3+10`, a post with a delay. `t` starts a
/// thread and `i` an input, `f` forks, `^` posts to the front, `r` and `w` read and write the one
/// field, `l` and `u` lock and unlock, `.` ends the task, and `@` turns to another.
fn written(script: &str) -> Synthetic {
    let (mut history, mut task) = (Synthetic::new(), 0);
    for word in script.split_whitespace() {
        let (verb, rest) = word.split_at(1);
        let (number, delay) = rest.split_once('+').unwrap_or((rest, "0"));
        let (number, delay) = (number.parse().unwrap_or(0), delay.parse().unwrap());
        task = if "mti@".contains(verb) { number } else { task };
        let cause = |role| {
            (
                TaskId(task),
                Sighting::Cause {
                    role,
                    subject: 9,
                    visit: 0,
                },
            )
        };
        match verb {
            "m" => history.start(task, TaskKind::AppMessage, MAIN),
            "t" => history.start(task, TaskKind::Thread, 0),
            "i" => history.tap(task),
            "p" => history.post(task, number, MAIN, delay),
            "^" => history.post(task, number, MAIN, FRONT),
            "f" => history.post(task, number, number, 0),
            "r" | "w" => history.access(task, 1, 0, verb == "w"),
            "l" => history.seen.push(cause(Role::Lock)),
            "u" => history.seen.push(cause(Role::Unlock)),
            "." => history.end(task),
            _ => {}
        }
    }
    history
}

/// The plan's starts by their numbers, and each pin as its task's number negated.
fn order(plan: &Derived) -> Vec<i64> {
    let entries = plan.life.records.iter().filter_map(|record| match record {
        Record::Start(start) => Some(start.task.0),
        Record::Pin(pin) => Some(-pin.task.0),
        _ => None,
    });
    entries.collect()
}

fn flipped(script: &str) -> Result<Vec<i64>, Obstacle> {
    let written = written(script);
    let history = written.history();
    let analysis = Analysis::of(&history);
    let candidate = &analysis.candidates[0];
    flip(
        &history,
        analysis.edges(candidate.inputs),
        candidate.pairs[0],
    )
    .map(|plan| order(&plan))
}

#[test]
fn each_queue_rule_orders_one_twin_and_not_the_other() {
    for (ordered, racing) in [
        ("t1 w p2 . m2 r .", "t1 p2 w . m2 r ."),
        (
            "m1 p2 p3 . m2 w . m3 r .",
            "m1 f4 p2 . t4 p3 . m2 w . m3 r .",
        ),
        (
            "m1 p2+5 p3+9 . m2 w . m3 r .",
            "m1 p3+9 p2+5 . m2 w . m3 r .",
        ),
        ("m1 p3 ^2 . m2 w . m3 r .", "t1 p3 ^2 . m2 w . m3 r ."),
        ("m1 ^3 ^2 . m2 w . m3 r .", "t1 ^3 ^2 . m2 w . m3 r ."),
        ("m1 f2 w . t2 p3 . m3 r .", "m1 f2 w . t2 r ."),
        ("i1 p2 . m2 w . i3 r .", "i1 p2+5 . m2 w . i3 r ."),
    ] {
        let races = |script| {
            let written = written(script);
            let candidates = Analysis::of(&written.history()).candidates;
            candidates
                .iter()
                .filter(|it| it.inputs == Inputs::AsRecorded)
                .count()
        };
        assert_eq!((races(ordered), races(racing)), (0, 1), "{ordered}");
    }
}

#[test]
fn a_tasks_own_read_does_not_hide_an_earlier_one_from_its_write() {
    assert_eq!(
        flipped("i1 f2 . t2 p3 . m3 r . i4 r w ."),
        Ok(vec![1, 2, 4, -2, 3])
    );
}

#[test]
fn a_message_that_is_due_is_put_off_at_its_post() {
    assert_eq!(
        flipped("i1 f2 . t2 p3 . m3 r . i4 w ."),
        Ok(vec![1, 2, 4, -2, 3])
    );
    assert_eq!(flipped("i1 p3+50 . m3 r . i4 w ."), Ok(vec![1, 4, 3]));
}

#[test]
fn what_follows_from_the_first_task_waits_with_it() {
    let script = "i1 f2 . t2 p3 p5 . m3 r p6 . m5 . m6 . i4 w .";
    assert_eq!(flipped(script), Ok(vec![1, 2, 4, -2, 3, 5, 6]));
}

#[test]
fn two_threads_are_held_on_both_sides_of_their_accesses() {
    assert_eq!(
        flipped("m1 f2 f3 . t2 r . t3 w ."),
        Ok(vec![1, 2, 3, -3, -2, -2, -3])
    );
}

#[test]
fn a_thread_is_not_held_with_a_lock_that_the_other_needs() {
    let written = written("m1 f2 f3 . t2 l r u . t3 l u w .");
    let history = written.history();
    let analysis = Analysis::of(&history);
    let plan = flip(
        &history,
        analysis.edges(Inputs::AsRecorded),
        analysis.candidates[0].pairs[0],
    );
    let points = plan
        .unwrap()
        .stops
        .into_iter()
        .filter_map(|stop| Some(stop.pin?.point.to_string()));
    assert_eq!(
        Vec::from_iter(points),
        ["after an access", "before taking a lock"]
    );
}

#[test]
fn a_looper_is_held_in_the_middle_of_a_task_for_a_thread() {
    assert_eq!(flipped("m1 f2 w . t2 r ."), Ok(vec![1, 2, -2, -1, -1, -2]));
}

#[test]
fn a_post_from_a_thread_can_overtake_one_that_its_starter_made_later() {
    assert_eq!(
        flipped("m1 f2 p3 . m3 w . t2 p4 . m4 r ."),
        Ok(vec![1, 2, -2, -1, 4, 3])
    );
}

#[test]
fn random_schedules_differ_and_keep_happens_before() {
    let written = written("i1 f2 f3 . t2 p4 p5 . t3 p6 . m4 . m5 . m6 . i7 .");
    let history = written.history();
    let analysis = Analysis::of(&history);
    let draw = |seed| {
        let plan = explore::draw(
            &history,
            analysis.edges(Inputs::AsRecorded),
            &mut fastrand::Rng::with_seed(seed),
        );
        Vec::from_iter(order(&plan.unwrap()).into_iter().filter(|task| *task > 3))
    };
    let orders: std::collections::BTreeSet<_> = (0..200).map(draw).collect();
    assert!(orders.len() > 6 && draw(7) == draw(7), "{orders:?}");
    for order in orders {
        assert!(order.iter().position(|it| *it == 4) < order.iter().position(|it| *it == 5));
    }
}

#[test]
fn reach_is_exact_within_its_horizon_and_errs_towards_order_beyond() {
    let mut reach = Reach::default();
    for node in 0..3 * HORIZON {
        reach.add();
        node.checked_sub(3).inspect(|&earlier| reach.link(earlier));
    }
    let last = 3 * HORIZON - 1;
    assert!((0..HORIZON - 64).all(|back| reach.reaches(last - back, last) == (back % 3 == 0)));
    assert!(reach.reaches(last - HORIZON - 3, last) && !reach.reaches(last, last - 3));
}
