//! Turns taps, swipes and pinches into the reports that a touch screen makes.
//!
//! Gestures take real time, because Android tells a fling from a drag by its speed.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::device::{Pointer, Touch, TouchAction};
use crate::session::{Halt, Live};

/// A place on the screen, in pixels.
pub type Point = (f32, f32);

/// How often a moving finger is reported.
const REPORT_EVERY: Duration = Duration::from_millis(10);

/// Android takes a finger that has not been reported for 40 ms to have stopped.
const STOPPED: Duration = Duration::from_millis(45);

/// Puts a finger down, and lifts it after `held`.
pub fn press(app: &mut Live, (x, y): Point, held: Duration) -> Result<(), Halt> {
    app.input(|device| {
        device.touch(&Touch::single(TouchAction::Down, x, y))?;
        sleep(held);
        device.touch(&Touch::single(TouchAction::Up, x, y))
    })
}

/// Moves one finger along each of `strokes`, all at once.
pub fn drag(app: &mut Live, strokes: &[(Point, Point)], duration: Duration) -> Result<(), Halt> {
    let started = Instant::now();
    app.input(|device| {
        reports(strokes, duration).try_for_each(|(due, touch)| {
            sleep(due.saturating_sub(started.elapsed()));
            device.touch(&touch)
        })
    })
}

/// Moves one finger and lets it stop before it lifts, so that a list follows it and is not flung.
pub fn pull(app: &mut Live, from: Point, to: Point) -> Result<(), Halt> {
    app.input(|device| {
        reports(&[(from, to)], 3 * REPORT_EVERY).try_for_each(|(_, touch)| {
            if touch.action == TouchAction::Up {
                sleep(STOPPED);
            }
            device.touch(&touch)
        })
    })
}

/// Each report of a drag, with the time from its start at which it is due.
fn reports(
    strokes: &[(Point, Point)],
    duration: Duration,
) -> impl Iterator<Item = (Duration, Touch)> {
    let report = move |action, fingers: usize, progress: f32| {
        let pointer = |(&((x, y), (to_x, to_y)), id): (&(Point, Point), u32)| Pointer {
            id,
            x: (x + (to_x - x) * progress).round(),
            y: (y + (to_y - y) * progress).round(),
        };
        let pointers = strokes[..fingers].iter().zip(0..).map(pointer).collect();
        let index = if action == TouchAction::Move {
            0
        } else {
            fingers.saturating_sub(1)
        };
        (
            duration.mul_f32(progress),
            Touch {
                action,
                index,
                pointers,
            },
        )
    };
    let (fingers, moves) = (
        strokes.len(),
        duration.div_duration_f32(REPORT_EVERY).max(2.0) as u32,
    );
    let downs = (1..=fingers).map(move |down| report(TouchAction::Down, down, 0.0));
    let moves =
        (1..=moves).map(move |step| report(TouchAction::Move, fingers, step as f32 / moves as f32));
    downs.chain(moves).chain(
        (1..=fingers)
            .rev()
            .map(move |up| report(TouchAction::Up, up, 1.0)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fingers_land_and_lift_one_at_a_time() {
        let strokes = [((0.0, 0.0), (10.0, 0.0)), ((50.0, 0.0), (30.0, 0.0))];
        let seen: Vec<_> = reports(&strokes, Duration::from_millis(20))
            .map(|(_, touch)| {
                (
                    touch.action,
                    touch.index,
                    touch.pointers.iter().map(|p| p.x).collect(),
                )
            })
            .collect::<Vec<(_, _, Vec<f32>)>>();
        use TouchAction::{Down, Move, Up};
        assert_eq!(
            seen,
            [
                (Down, 0, vec![0.0]),
                (Down, 1, vec![0.0, 50.0]),
                (Move, 0, vec![5.0, 40.0]),
                (Move, 0, vec![10.0, 30.0]),
                (Up, 1, vec![10.0, 30.0]),
                (Up, 0, vec![10.0]),
            ]
        );
    }
}
