//! Performs steps on the app, and looks at it afterwards.
//!
//! Nothing is touched unless the app has a window with the focus, so no input lands outside it.

use std::thread::sleep;
use std::time::{Duration, Instant};

use super::step::Step;
use crate::device::{Touch, TouchAction};
use crate::drive::gesture;
use crate::session::{Glance, Halt, Live, Pace};

/// How long an app gets to come to rest: after its launch, after an input, and after an input
/// if it did not after the last.
const LIMIT_MS: [u64; 3] = [15_000, 1500, 120];
/// The most that the system is allowed for an answer, and how many a device action may take.
const MOST_QUIET_MS: u64 = 40;
const ANSWERS: u64 = 4;
const LONG_PRESS_MS: u64 = 600;
const WAIT_HORIZON_MS: u64 = 6000;
/// How often the app is looked for, or brought back, before a run is given up.
const LOOKS: usize = 6;

/// What the app shows after some steps.
pub(super) struct Sight {
    /// With all the blocks that ran since the last sight.
    pub glance: Glance,
    /// Whether the app had to be brought back first.
    pub has_left: bool,
}

#[derive(Default)]
pub(super) struct Hands {
    quiet_ms: u64,
    /// The life and the inputs that the last glance told of.
    position: Option<(usize, usize)>,
    blocks: Vec<u32>,
    /// How the next rest is to go.
    pace: Pace,
    is_restless: bool,
    /// The inputs that have been made since this was last taken.
    pub inputs: usize,
}

impl Hands {
    /// Takes over an app that has followed its plan, or starts it.
    pub fn take_over(&mut self, app: &mut Live) -> Result<(), Halt> {
        if !app.is_running() {
            app.launch()?;
        }
        // The system answers the app about as fast as it answers us.
        let mut fastest = Duration::MAX;
        for _ in 0..3 {
            let asked = Instant::now();
            app.is_in_front()?;
            fastest = fastest.min(asked.elapsed());
        }
        self.quiet_ms = (3 * fastest.as_millis() as u64).clamp(2, MOST_QUIET_MS);
        self.expect_launch();
        Ok(())
    }

    fn expect_launch(&mut self) {
        (self.pace.limit_ms, self.pace.quiet_ms) = (LIMIT_MS[0], self.system_ms());
    }

    fn system_ms(&self) -> u64 {
        (ANSWERS * self.quiet_ms).min(MOST_QUIET_MS)
    }

    fn expect_input(&mut self) {
        self.pace.inputs = self.position.map_or(0, |(_, inputs)| inputs + 1);
    }

    fn rest(&mut self, app: &mut Live) -> Result<Option<Glance>, Halt> {
        let mut pace = std::mem::take(&mut self.pace);
        pace.quiet_ms = pace.quiet_ms.max(self.quiet_ms);
        let is_usual = pace.limit_ms == 0;
        if is_usual {
            pace.limit_ms = LIMIT_MS[1 + usize::from(self.is_restless)];
        }
        let Some(mut glance) = app.glance(pace)? else {
            return Ok(None);
        };
        self.is_restless = is_usual && !glance.is_settled;
        self.blocks.append(&mut glance.blocks);
        self.inputs += match self.position.replace((glance.life, glance.inputs)) {
            Some((life, before)) if life == glance.life => glance.inputs.saturating_sub(before),
            Some(_) => glance.inputs,
            None => 0,
        };
        Ok(Some(glance))
    }

    /// Lets the app rest, and brings it back if it has left. `None` if it shows nothing, or if its
    /// process has ended and is not to be started again.
    pub fn look(&mut self, app: &mut Live, revives: bool) -> Result<Option<Sight>, Halt> {
        let mut has_left = false;
        for _ in 0..LOOKS {
            match self.rest(app)? {
                Some(mut glance) if has_focus(&glance) => {
                    glance.blocks = std::mem::take(&mut self.blocks);
                    return Ok(Some(Sight { glance, has_left }));
                }
                None if !revives => break,
                Some(_) if app.is_in_front()? => self.perform(app, &Step::Wait)?,
                _ => {
                    has_left = true;
                    self.perform(app, &Step::Launch)?;
                }
            }
        }
        Ok(None)
    }

    /// Performs the steps in order, as long as the app stays in front.
    pub fn gesture(&mut self, app: &mut Live, steps: &[Step]) -> Result<(), Halt> {
        for step in steps {
            if *step != Step::Rest {
                self.perform(app, step)?;
            } else if !self.rest(app)?.as_ref().is_some_and(has_focus) {
                break;
            }
        }
        Ok(())
    }

    fn perform(&mut self, app: &mut Live, step: &Step) -> Result<(), Halt> {
        match step {
            Step::Tap(at) => gesture::press(app, *at, Duration::ZERO)?,
            Step::SlowHold(at) => gesture::press(app, *at, Duration::from_millis(LONG_PRESS_MS))?,
            &Step::Hold((x, y)) => {
                app.input(|device| device.touch(&Touch::single(TouchAction::Down, x, y)))?;
                self.expect_input();
                (self.pace.holding, self.pace.horizon_ms) = (true, LONG_PRESS_MS);
                self.rest(app)?;
                app.input(|device| device.touch(&Touch::single(TouchAction::Up, x, y)))?;
            }
            Step::Fling(strokes, duration) => gesture::drag(app, strokes, *duration)?,
            Step::Pull(from, to) => gesture::pull(app, *from, *to)?,
            Step::Text(text) => app.input(|device| device.type_text(text))?,
            Step::Submit => app.input(|device| device.editor_action())?,
            Step::Key(key) => app.input(|device| device.press(*key))?,
            Step::Device(action) => {
                app.act(action.clone())?;
                if *action != crate::trace::Action::HideKeyboard {
                    self.pace.quiet_ms = self.system_ms();
                }
                return Ok(());
            }
            Step::Sensor(sensor, values) => return app.input(|it| it.set_sensor(*sensor, values)),
            Step::Location(fix) => return app.input(|device| device.set_location(fix)),
            Step::Launch => {
                self.expect_launch();
                self.pace.inputs = 0;
                return app.launch();
            }
            Step::Leave => {
                self.pace.limit_ms = LIMIT_MS[2].max(10 * self.quiet_ms);
                return self.rest(app).map(drop);
            }
            Step::Wait => {
                sleep(Duration::from_millis(2 * self.system_ms()));
                self.pace.horizon_ms = WAIT_HORIZON_MS;
                return Ok(());
            }
            Step::Rest => return self.rest(app).map(drop),
        }
        self.expect_input();
        Ok(())
    }
}

fn has_focus(glance: &Glance) -> bool {
    glance.screen.windows.iter().any(|window| window.focused)
}
