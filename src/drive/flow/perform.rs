//! Performs a flow's steps on the running app.
//!
//! A step lets the app come to rest after it acts, never before. So `waitToSettleTimeoutMs: 0`
//! makes the next step land in the middle of whatever this one started, which is how a flow
//! provokes a race or catches a fling.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::Flow;
use super::command::{Command, Condition, Direction, Heading, Step};
use super::selector::Selector;
use crate::device::Key;
use crate::drive::gesture;
use crate::drive::permissions::Permissions;
use crate::session::{Bounds, Driver, Halt, Live, Node, Screen};
use crate::trace::Action;

/// How long after the last interaction an element may take to appear, as in Maestro.
const LOOKUP: Duration = Duration::from_secs(17);
const OPTIONAL_LOOKUP: Duration = Duration::from_secs(7);
const POLL: Duration = Duration::from_millis(25);
const LAUNCH_SETTLE: Duration = Duration::from_secs(15);
const LAST_SETTLE: Duration = Duration::from_secs(3);

impl Driver for Flow {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        let has_launched = app.is_running();
        let mut performer = Performer {
            app,
            has_launched,
            interacted: Instant::now(),
            copied: String::new(),
        };
        performer.steps(&self.steps)?;
        performer.ensure_launched()?;
        app.settle(LAST_SETTLE).map(drop)
    }
}

struct Performer<'a, 'b> {
    app: &'a mut Live<'b>,
    has_launched: bool,
    interacted: Instant,
    /// Maestro's clipboard, which is its own and not the device's.
    copied: String,
}

impl Performer<'_, '_> {
    fn steps(&mut self, steps: &[Step]) -> Result<(), Halt> {
        for step in steps {
            let is_nested = matches!(step.command, Command::Repeat { .. } | Command::Retry { .. });
            match self.step(step) {
                Err(Halt::Failed(_)) if step.optional => {}
                Err(Halt::Failed(why)) if !is_nested => {
                    return Err(Halt::Failed(format!(
                        "{}: {}: {why}",
                        step.place, step.name
                    )));
                }
                other => other?,
            }
        }
        Ok(())
    }

    fn step(&mut self, step: &Step) -> Result<(), Halt> {
        if self.prepare(step)? {
            return Ok(());
        }
        self.ensure_launched()?;
        let lookup = if step.optional {
            OPTIONAL_LOOKUP
        } else {
            LOOKUP
        };
        match &step.command {
            Command::Assert(condition, timeout) => {
                return self
                    .check(condition, timeout.unwrap_or(lookup))?
                    .map_or(Ok(()), |why| Err(Halt::Failed(why)));
            }
            Command::Copy(selector) => {
                let node = self.find(selector, lookup)?;
                let text = [node.text, node.hint, node.description]
                    .into_iter()
                    .flatten()
                    .find(|text| !text.is_empty());
                self.copied = text.ok_or_else(|| Halt::Failed("the element has no text".into()))?;
                return Ok(());
            }
            Command::Screenshot(path) => return self.screenshot(Path::new(path)),
            Command::Wait(duration) => {
                sleep(*duration);
                return Ok(());
            }
            Command::Tap {
                on,
                at,
                held,
                times,
                gap,
                retry,
            } => {
                let at = at.within(self.bounds(on, lookup)?);
                let before = retry.then(|| self.app.screen()).transpose()?;
                for tap in 0..*times {
                    sleep(if tap == 0 { Duration::ZERO } else { *gap });
                    gesture::press(self.app, at, *held)?;
                }
                if let Some(before) = before {
                    self.rest(step)?;
                    if self.app.screen()? == before {
                        gesture::press(self.app, at, *held)?;
                    }
                }
            }
            Command::Swipe {
                on,
                from,
                to,
                duration,
            } => {
                let (from, display) = (from.within(self.bounds(on, lookup)?), self.app.display());
                let to = match to {
                    Heading::To(spot) => spot.within(display),
                    Heading::Towards(direction) => direction.end(from, display),
                };
                gesture::drag(self.app, &[(from, to)], *duration)?;
            }
            Command::ScrollUntilVisible {
                element,
                towards,
                duration,
                timeout,
                centre,
            } => {
                let (deadline, display) = (Instant::now() + *timeout, self.app.display());
                // The last rows of a list never reach the centre, so Maestro gives up on that.
                let mut centring = if *centre { 5 } else { 0 };
                loop {
                    let screen = self.app.screen()?;
                    match element.find(&screen.nodes()).first() {
                        Some(node) if centring == 0 || is_central(node, *towards, display) => break,
                        Some(_) => centring -= 1,
                        None if Instant::now() > deadline => {
                            return Err(Halt::Failed(not_found(element, &screen)));
                        }
                        None => {}
                    }
                    let from = display.centre();
                    gesture::drag(self.app, &[(from, towards.end(from, display))], *duration)?;
                    self.rest(step)?;
                }
            }
            Command::Type(text) => self.app.input(|device| device.type_text(text))?,
            Command::Paste => self.app.input(|device| device.type_text(&self.copied))?,
            Command::Erase(count) => self
                .app
                .input(|device| (0..*count).try_for_each(|_| device.press(Key::DELETE)))?,
            Command::Press(key) => self.app.input(|device| device.press(*key))?,
            Command::Act(action) => self.app.act(action.clone())?,
            Command::Feed(feed) => feed.play(self.app)?,
            Command::SetSensor(sensor, values) => self
                .app
                .input(|device| device.set_sensor(*sensor, values))?,
            _ => {}
        }
        self.rest(step)
    }

    /// Performs a step that makes sense before the app is launched. False if it is not one.
    fn prepare(&mut self, step: &Step) -> Result<bool, Halt> {
        match &step.command {
            Command::Launch {
                stop,
                clear,
                permissions,
            } => {
                if *clear {
                    self.app.act(Action::ClearData)?;
                } else if *stop {
                    self.app.stop()?;
                }
                permissions.apply(self.app)?;
                self.has_launched = true;
                self.app.launch()?;
            }
            Command::Stop => self.app.stop()?,
            Command::SetPermissions(permissions) => permissions.apply(self.app)?,
            Command::SetClipboard(text) => self.copied.clone_from(text),
            Command::Push { to, content } => self.app.push_file(to, content)?,
            Command::Feed(feed) if feed.is_background() => {
                return feed.play(self.app).map(|()| true);
            }
            Command::SetLocation(location) => {
                self.app.input(|device| device.set_location(location))?
            }
            Command::Act(action @ (Action::ClearData | Action::Kill | Action::Rotate(_))) => {
                self.app.act(action.clone())?
            }
            Command::Repeat {
                times,
                condition,
                steps,
            } => {
                for _ in 0..*times {
                    if self.check(condition, OPTIONAL_LOOKUP)?.is_some() {
                        break;
                    }
                    self.steps(steps)?;
                }
                return Ok(true);
            }
            Command::Retry { retries, steps } => {
                for _ in 0..*retries {
                    match self.steps(steps) {
                        Err(Halt::Failed(_)) => {}
                        other => return other.map(|()| true),
                    }
                }
                return self.steps(steps).map(|()| true);
            }
            _ => return Ok(false),
        }
        self.rest(step).map(|()| true)
    }

    /// Maestro lets a flow begin in an app that is already open; here it must be started.
    fn ensure_launched(&mut self) -> Result<(), Halt> {
        if !std::mem::replace(&mut self.has_launched, true) {
            Permissions::all().apply(self.app)?;
            self.app.launch()?;
            self.app.settle(LAUNCH_SETTLE)?;
            self.interacted = Instant::now();
        }
        Ok(())
    }

    fn rest(&mut self, step: &Step) -> Result<(), Halt> {
        if !step.settle.is_zero() {
            self.app.settle(step.settle)?;
        }
        self.interacted = Instant::now();
        Ok(())
    }

    /// Looks at the screen until `look` is content, or gives its last complaint.
    fn poll<T>(
        &mut self,
        timeout: Duration,
        look: impl Fn(&Screen) -> Result<T, String>,
    ) -> Result<Result<T, String>, Halt> {
        self.ensure_launched()?;
        loop {
            let is_last = self.interacted.elapsed() >= timeout;
            let seen = look(&self.app.screen()?);
            if seen.is_ok() || is_last || !self.app.is_running() {
                return Ok(seen);
            }
            sleep(POLL);
        }
    }

    fn find(&mut self, selector: &Selector, timeout: Duration) -> Result<Node, Halt> {
        let look = |screen: &Screen| match selector.find(&screen.nodes()).first() {
            Some(&node) => Ok(node.clone()),
            None => Err(not_found(selector, screen)),
        };
        self.poll(timeout, look)?.map_err(Halt::Failed)
    }

    /// The bounds of an element, or else of the screen.
    fn bounds(&mut self, element: &Option<Selector>, timeout: Duration) -> Result<Bounds, Halt> {
        match element {
            Some(selector) => Ok(self.find(selector, timeout)?.bounds),
            None => Ok(self.app.display()),
        }
    }

    /// Waits for a condition, and says why it does not hold if it never does.
    fn check(&mut self, condition: &Condition, timeout: Duration) -> Result<Option<String>, Halt> {
        let Condition {
            is_other_platform,
            visible,
            not_visible,
        } = condition;
        if *is_other_platform || visible.is_none() && not_visible.is_none() {
            return Ok(is_other_platform.then(|| "the platform is Android".into()));
        }
        let look = |screen: &Screen| {
            let is_shown = |selector: &Selector| !selector.find(&screen.nodes()).is_empty();
            match (visible, not_visible) {
                (Some(selector), _) if !is_shown(selector) => Err(not_found(selector, screen)),
                (_, Some(selector)) if is_shown(selector) => {
                    Err(format!("an element with {selector} is visible"))
                }
                _ => Ok(()),
            }
        };
        Ok(self.poll(timeout, look)?.err())
    }

    fn screenshot(&mut self, path: &Path) -> Result<(), Halt> {
        let image = self.app.input(|device| device.screenshot())?;
        crate::output::replace(path, &image)
            .map_err(|cause| Halt::Failed(format!("cannot write {}: {cause}", path.display())))
    }
}

/// Whether a finger moving `towards` has brought the element to within a fifth of the centre.
fn is_central(node: &Node, towards: Direction, display: Bounds) -> bool {
    let ((x, y), near, far) = (
        node.bounds.centre(),
        display.at(0.3, 0.3),
        display.at(0.7, 0.7),
    );
    match towards {
        Direction::Up => y < far.1,
        Direction::Down => y > near.1,
        Direction::Left => x < far.0,
        Direction::Right => x > near.0,
    }
}

fn not_found(selector: &Selector, screen: &Screen) -> String {
    let nodes = screen.nodes();
    let texts = nodes.iter().filter_map(|node| {
        [&node.text, &node.description, &node.hint]
            .into_iter()
            .flatten()
            .find(|text| !text.is_empty())
    });
    let texts: Vec<_> = texts
        .take(20)
        .map(|text| format!("{:?}", text.chars().take(200).collect::<String>()))
        .collect();
    let shown = if texts.is_empty() {
        "no text".into()
    } else {
        texts.join(", ")
    };
    format!("no element has {selector}; the app shows {shown}")
}
