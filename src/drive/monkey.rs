//! Random input from a seed, aimed at the widgets on the screen.
//!
//! Blind taps mostly hit nothing. This monkey lists what each view accepts and favours what it has
//! tried least, so that a few hundred events reach many screens.

use std::time::Duration;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::gesture::{self, Point};
use super::permissions::Permissions;
use crate::device::Key;
use crate::session::{Bounds, Driver, Halt, Live, Node, Screen};

/// How long the app gets to come to rest after an event. One that never does is not waited for.
const SETTLE: Duration = Duration::from_millis(400);
const FIRST_SETTLE: Duration = Duration::from_secs(10);
/// A little over Android's longest default for a long press.
const LONG_PRESS: Duration = Duration::from_millis(550);
const TEXTS: [&str; 10] = [
    "hello",
    "Buy milk",
    "0",
    "42",
    "-1.5",
    "a@example.com",
    "Zoë",
    "日本語",
    " ",
    "it's \"ok\" <b>",
];

#[derive(Clone, Debug, PartialEq)]
enum Event {
    Press(Point, Duration),
    Drag(Vec<(Point, Point)>, Duration),
    Type {
        at: Point,
        text: &'static str,
        submit: bool,
    },
    Key(Key),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Way {
    Tap,
    Hold,
    Scroll,
    Type,
}

/// A driver that sends a number of random events.
pub struct Monkey {
    events: u32,
    random: Rng,
    /// How often each way of using each widget has been chosen.
    tried: FxHashMap<(Way, String), u32>,
}

impl Monkey {
    /// A monkey that makes the same choices for the same seed and the same screens.
    pub fn new(events: u32, seed: u64) -> Self {
        Self {
            events,
            random: Rng::with_seed(seed),
            tried: FxHashMap::default(),
        }
    }

    fn choose(&mut self, screen: &Screen, display: Bounds) -> Event {
        let window = screen
            .reachable()
            .last()
            .map_or(display, |window| window.bounds);
        let aimed = match self.random.u32(..100) {
            0..7 => return Event::Key(Key::BACK),
            7..11 => return Event::Key(Key::MENU),
            11..13 => return self.drag(window, 2),
            13..16 => return self.drag(window, 1),
            16..19 => None,
            _ => self.aim(screen),
        };
        aimed.unwrap_or_else(|| Event::Press(self.point(display), Duration::ZERO))
    }

    fn aim(&mut self, screen: &Screen) -> Option<Event> {
        let window = screen.reachable().last()?;
        let mut choices = Vec::new();
        // The rows of a list are not clickable themselves: the list handles their taps.
        let mut pending = vec![(&window.root, None::<&Node>)];
        while let Some((node, list)) = pending.pop() {
            let is_list = node.clickable && !node.children.is_empty();
            pending.extend(
                node.children
                    .iter()
                    .map(|child| (child, is_list.then_some(node))),
            );
            let ways = [
                (
                    Way::Tap,
                    8.0,
                    node.clickable && !node.editable || list.is_some(),
                ),
                (
                    Way::Hold,
                    1.0,
                    node.long_clickable || list.is_some_and(|list| list.long_clickable),
                ),
                (Way::Scroll, 4.0, node.scrollable),
                (Way::Type, 8.0, node.editable),
            ];
            for (way, weight, _) in ways
                .into_iter()
                .filter(|(.., offered)| *offered && node.enabled)
            {
                let key = (way, format!("{} {}", window.name, label(node)));
                let tried = self.tried.get(&key).copied().unwrap_or(0);
                choices.push((weight / f64::from(1 + tried), key, node));
            }
        }
        let mut left = self.random.f64() * choices.iter().map(|(weight, ..)| weight).sum::<f64>();
        let (_, key, node) = choices.into_iter().find(|(weight, ..)| {
            left -= weight;
            left <= 0.0
        })?;
        let way = key.0;
        *self.tried.entry(key).or_default() += 1;
        let at = node.bounds.centre();
        Some(match way {
            Way::Tap => Event::Press(at, Duration::ZERO),
            Way::Hold => Event::Press(at, LONG_PRESS),
            Way::Scroll => self.drag(node.bounds, 1),
            Way::Type => {
                let text = TEXTS[self.random.usize(..TEXTS.len())];
                Event::Type {
                    at,
                    text,
                    submit: self.random.u32(..4) == 0,
                }
            }
        })
    }

    fn point(&mut self, within: Bounds) -> Point {
        within.at(
            0.05 + 0.9 * self.random.f32(),
            0.05 + 0.9 * self.random.f32(),
        )
    }

    fn drag(&mut self, within: Bounds, fingers: usize) -> Event {
        let strokes = (0..fingers)
            .map(|_| (self.point(within), self.point(within)))
            .collect();
        Event::Drag(strokes, Duration::from_millis(self.random.u64(40..120)))
    }
}

/// What tells a widget from the others in its window.
fn label(node: &Node) -> String {
    let words = node
        .tree()
        .into_iter()
        .find_map(|part| part.description.as_ref().or(part.text.as_ref()));
    let words = words.filter(|_| !node.editable && !node.scrollable);
    format!("{} {:?} {words:?}", node.class, node.id)
}

impl Driver for Monkey {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        if !app.is_running() {
            Permissions::all().apply(app)?;
            app.launch()?;
            app.settle(FIRST_SETTLE)?;
        }
        for _ in 0..self.events {
            if !app.is_in_front()? {
                app.launch()?;
                app.settle(FIRST_SETTLE)?;
            }
            match self.choose(&app.screen()?, app.display()) {
                Event::Press(at, held) => gesture::press(app, at, held)?,
                Event::Drag(strokes, duration) => gesture::drag(app, &strokes, duration)?,
                Event::Key(key) => app.input(|device| device.press(key))?,
                Event::Type { at, text, submit } => {
                    gesture::press(app, at, Duration::ZERO)?;
                    app.settle(SETTLE)?;
                    app.input(|device| device.type_text(text))?;
                    if submit {
                        app.input(|device| device.editor_action())?;
                    }
                }
            }
            app.settle(SETTLE)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::Window;

    fn events(seed: u64) -> Vec<Event> {
        let button = |row: u8| Node {
            text: Some(row.to_string()),
            bounds: [0.0, f32::from(row) * 10.0, 10.0, f32::from(row + 1) * 10.0].into(),
            enabled: row != 0,
            clickable: true,
            editable: row == 9,
            ..Node::default()
        };
        let bounds = [0.0, 0.0, 720.0, 1440.0].into();
        let root = Node {
            children: (0..10).map(button).collect(),
            ..Node::default()
        };
        let screen = Screen {
            windows: vec![Window {
                root,
                bounds,
                ..Window::default()
            }],
        };
        let mut monkey = Monkey::new(0, seed);
        (0..200).map(|_| monkey.choose(&screen, bounds)).collect()
    }

    #[test]
    fn the_seed_decides_the_events() {
        assert_eq!(events(1), events(1));
        assert_ne!(events(1), events(2));
    }

    #[test]
    fn it_uses_every_enabled_widget_and_every_kind_of_event() {
        let events = events(1);
        let taps = |row: u8| {
            events.contains(&Event::Press(
                (5.0, f32::from(row) * 10.0 + 5.0),
                Duration::ZERO,
            ))
        };
        assert!(!taps(0) && (1..9).all(taps));
        assert!(events.iter().any(|event| matches!(
            event,
            Event::Type {
                at: (5.0, 95.0),
                ..
            }
        )));
        assert!(
            events
                .iter()
                .any(|event| matches!(event, Event::Drag(strokes, _) if strokes.len() == 2))
        );
        assert!(events.contains(&Event::Key(Key::BACK)) && events.contains(&Event::Key(Key::MENU)));
    }
}
