//! The controls beside the screen: what they look like, and what using them means.

use super::Event;
use super::canvas::{self, ADVANCE, Area, Colour, LINE};
use crate::device::{Key, Location, Sensor};
use crate::report::Picture;

pub const WIDTH: usize = 260;
pub const HEIGHT: usize = 560;
pub const BACKGROUND: Colour = [0x1b, 0x1e, 0x27];

const BUTTON: Colour = [0x34, 0x39, 0x49];
const FIELD: Colour = [0x0f, 0x11, 0x17];
const ACCENT: Colour = [0x4f, 0x6b, 0xed];
const TEXT: Colour = [0xf2, 0xf4, 0xf8];
const FAINT: Colour = [0xa4, 0xab, 0xbd];
const ALERT: Colour = [0xff, 0x7b, 0x7b];

/// The most characters that a field holds.
const ROOM: usize = 60;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Location,
    Sensor,
}

#[derive(Clone, Copy)]
enum Control {
    Button(&'static str, &'static Event),
    Field(Field),
    Set(Field),
    NextSensor,
}

#[rustfmt::skip]
const CONTROLS: [(Area, Control); 10] = [
    (Area(0, 56, 116, 34), Control::Button("Back", &Event::Key(Key::BACK))),
    (Area(124, 56, 116, 34), Control::Button("Home", &Event::Home)),
    (Area(0, 98, 116, 34), Control::Button("Rotate", &Event::Rotate)),
    (Area(124, 98, 116, 34), Control::Button("Open app", &Event::Open)),
    (Area(0, 180, 184, 34), Control::Field(Field::Location)),
    (Area(192, 180, 48, 34), Control::Set(Field::Location)),
    (Area(0, 262, 240, 34), Control::NextSensor),
    (Area(0, 304, 184, 34), Control::Field(Field::Sensor)),
    (Area(192, 304, 48, 34), Control::Set(Field::Sensor)),
    (Area(0, 400, 240, 38), Control::Button("Finish", &Event::Finish)),
];

const CAPTIONS: [(usize, &str); 5] = [
    (156, "Latitude, longitude"),
    (238, "Sensor, and its values"),
    (464, "Click or drag to touch."),
    (484, "Type for the keyboard."),
    (504, "Esc is Back."),
];

#[derive(Clone, PartialEq)]
pub struct Panel {
    pub is_live: bool,
    /// By [`Field`].
    texts: [String; 2],
    /// The field that takes the keys, and whether the next one replaces its text.
    focus: Option<(Field, bool)>,
    sensor: usize,
    /// What came of the last field that was set.
    status: Result<&'static str, &'static str>,
}

impl Default for Panel {
    fn default() -> Self {
        Self {
            is_live: false,
            texts: ["38.7139, -9.1334", "0, 0, 9.81"].map(String::from),
            focus: None,
            sensor: 0,
            status: Ok(""),
        }
    }
}

impl Panel {
    /// A click at a place of the panel, or anywhere else.
    pub fn click(&mut self, x: f32, y: f32) -> Option<Event> {
        self.focus = None;
        match CONTROLS.iter().find(|(area, _)| area.contains(x, y))?.1 {
            Control::Button(_, event) => return Some(event.clone()),
            Control::Set(field) => return self.set(field),
            Control::Field(field) => self.focus = Some((field, true)),
            Control::NextSensor => self.sensor = (self.sensor + 1) % Sensor::NAMES.len(),
        }
        None
    }

    /// A character or a key. It is the app's unless a field has the focus.
    pub fn key(&mut self, event: Event) -> Option<Event> {
        let Some((field, is_fresh)) = self.focus else {
            return Some(event);
        };
        let text = &mut self.texts[field as usize];
        self.focus = Some((field, false));
        match event {
            Event::Key(Key::ENTER) => return self.set(field),
            Event::Key(Key::BACK) => self.focus = None,
            Event::Key(Key::DELETE) => drop(text.pop()),
            Event::Text(character) if is_fresh => *text = character.into(),
            Event::Text(character) if text.len() < ROOM => text.push(character),
            _ => {}
        }
        None
    }

    fn set(&mut self, field: Field) -> Option<Event> {
        let words = self.texts[field as usize]
            .split([',', ' '])
            .filter(|it| !it.is_empty());
        let number = |word: &str| word.parse().ok().filter(|it: &f64| it.abs() < 1e30);
        let numbers = words.map(number).collect::<Option<Vec<_>>>();
        let event = match (field, &numbers.unwrap_or_default()[..]) {
            (Field::Location, &[latitude, longitude])
                if latitude.abs() <= 90.0 && longitude.abs() <= 180.0 =>
            {
                Ok(Event::Locate(Location {
                    latitude,
                    longitude,
                    ..Location::default()
                }))
            }
            (Field::Location, _) => Err("Give degrees: 48.86, 2.29"),
            (Field::Sensor, []) => Err("Give numbers: 0, 0, 9.81"),
            (Field::Sensor, values) => {
                let values = values.iter().map(|&it| it as f32).collect();
                Ok(Event::Sense(Sensor(Sensor::NAMES[self.sensor].1), values))
            }
        };
        let done = ["Location sent", "Reading sent"][field as usize];
        self.status = event.as_ref().map(|_| done).map_err(|why| *why);
        event.ok()
    }

    pub fn draw(&self) -> Picture {
        let mut picture = Picture {
            width: WIDTH,
            height: HEIGHT,
            pixels: vec![BACKGROUND; WIDTH * HEIGHT],
        };
        let (state, dot) = if self.is_live {
            ("Recording", ALERT)
        } else {
            ("Watching", ACCENT)
        };
        canvas::fill(&mut picture, Area(0, 23, 10, 10), dot);
        canvas::write(&mut picture, (18, 20), state, TEXT);
        if self.is_live {
            CONTROLS
                .iter()
                .for_each(|(area, control)| self.draw_control(&mut picture, *area, *control));
            for (top, caption) in CAPTIONS {
                canvas::write(&mut picture, (0, top), caption, FAINT);
            }
            let (status, colour) = self
                .status
                .map_or_else(|why| (why, ALERT), |it| (it, FAINT));
            canvas::write(&mut picture, (0, 356), status, colour);
        }
        picture
    }

    fn draw_control(&self, picture: &mut Picture, area: Area, control: Control) {
        let Area(left, top, width, height) = area;
        let (label, colour) = match control {
            Control::Button(label, Event::Finish) => (label.into(), ACCENT),
            Control::Button(label, _) => (label.into(), BUTTON),
            Control::Set(_) => ("Set".into(), BUTTON),
            Control::NextSensor => (format!("{} >", Sensor::NAMES[self.sensor].0), BUTTON),
            Control::Field(field) => {
                let has_focus = self.focus.is_some_and(|(focus, _)| focus == field);
                let text = self.texts[field as usize].clone();
                (text + if has_focus { "_" } else { "" }, FIELD)
            }
        };
        canvas::fill(picture, area, colour);
        let hidden = label.chars().count().saturating_sub((width - 16) / ADVANCE);
        let label = String::from_iter(label.chars().skip(hidden));
        let indent = match control {
            Control::Field(_) => 8,
            _ => (width - label.len() * ADVANCE) / 2,
        };
        canvas::write(
            picture,
            (left + indent, top + (height - LINE) / 2),
            &label,
            TEXT,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_takes_the_keys_and_refuses_what_is_no_place() {
        let mut panel = Panel::default();
        let mut enter = |text: &str| {
            panel.click(10.0, 190.0);
            assert!(text.chars().all(|it| panel.key(Event::Text(it)).is_none()));
            panel.key(Event::Key(Key::ENTER))
        };
        assert_eq!(enter("91, 0"), None);
        assert_eq!(enter("nan 0"), None);
        assert!(matches!(enter("1.5,-2"), Some(Event::Locate(it)) if it.longitude == -2.0));
        panel.click(-50.0, 190.0);
        assert_eq!(panel.key(Event::Text('a')), Some(Event::Text('a')));
    }
}
