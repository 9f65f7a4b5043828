//! The driver that is a person at the window.

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use super::{Event, Port, lock};
use crate::device::{Touch, TouchAction};
use crate::drive::gesture;
use crate::session::{Driver, Halt, Live};
use crate::trace::Action;

/// The time from one look at the screen to the next.
const REFRESH: Duration = Duration::from_millis(50);
/// A look holds inputs up, so none is taken while a tap may still be under way.
const TAP: Duration = Duration::from_millis(150);
/// How long the swipe lasts that stands for a turn of the wheel.
const WHEEL: Duration = Duration::from_millis(120);
const LAST_SETTLE: Duration = Duration::from_secs(3);

/// Passes on what is done in a window, until it is closed.
pub struct Hand(pub Port);

impl Driver for Hand {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        lock(&self.0.shared).is_live = true;
        let (mut due, mut wheeled) = (Instant::now(), Instant::now());
        loop {
            let event =
                lock(&self.0.events).recv_timeout(due.saturating_duration_since(Instant::now()));
            match event {
                Ok(Event::Finish) | Err(RecvTimeoutError::Disconnected) => break,
                // A wheel reports many times while one swipe is made.
                Ok(Event::Wheel(..)) if wheeled.elapsed() < REFRESH => {}
                Ok(event) => {
                    perform(app, &event)?;
                    match event {
                        Event::Touch(TouchAction::Down, ..) => due = Instant::now() + TAP,
                        Event::Wheel(..) => wheeled = Instant::now(),
                        _ => {}
                    }
                }
                Err(RecvTimeoutError::Timeout) => {
                    app.settle(Duration::ZERO)?;
                    app.input(|device| self.0.show(device))?;
                    due = Instant::now() + REFRESH;
                }
            }
        }
        app.settle(LAST_SETTLE).map(drop)
    }
}

fn perform(app: &mut Live, event: &Event) -> Result<(), Halt> {
    if matches!(event, Event::Home | Event::Rotate) {
        // The screen is about to go, and what the user has done to it gets its checkpoint first.
        app.settle(LAST_SETTLE)?;
    }
    let display = app.display();
    match *event {
        Event::Touch(action, x, y) => {
            app.input(|device| device.touch(&Touch::single(action, x, y)))
        }
        Event::Wheel(x, y, is_up) => {
            let to = y + display.height() * if is_up { 0.1 } else { -0.1 };
            gesture::drag(app, &[((x, y), (x, to.clamp(0.0, display.bottom)))], WHEEL)
        }
        Event::Text(character) => app.input(|device| device.type_text(&character.to_string())),
        Event::Key(key) => app.input(|device| device.press(key)),
        Event::Home => app.act(Action::Home),
        Event::Open => app.launch(),
        Event::Rotate => app.act(Action::Rotate(u8::from(!app.is_sideways()))),
        Event::Locate(ref fix) => app.input(|device| device.set_location(fix)),
        Event::Sense(sensor, ref values) => app.input(|device| device.set_sensor(sensor, values)),
        Event::Finish => Ok(()),
    }
}
