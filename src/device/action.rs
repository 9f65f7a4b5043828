//! What a person, or the world, can do to a device.

use std::collections::BTreeMap;

use serde::Serialize;

/// One finger on the screen.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Pointer {
    /// Stays the same from the finger's landing to its lifting.
    pub id: u32,
    /// Pixels from the left of the screen.
    pub x: f32,
    /// Pixels from the top of the screen.
    pub y: f32,
}

/// What the fingers did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TouchAction {
    /// A finger landed.
    Down,
    /// Any of them moved.
    Move,
    /// A finger lifted.
    Up,
    /// The gesture was abandoned.
    Cancel,
}

/// One report from the touch screen.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Touch {
    /// What happened.
    pub action: TouchAction,
    /// Which of `pointers` landed or lifted.
    pub index: usize,
    /// Every finger on the screen, including one that is lifting.
    pub pointers: Vec<Pointer>,
}

impl Touch {
    /// A report about the only finger on the screen.
    pub fn single(action: TouchAction, x: f32, y: f32) -> Self {
        Self {
            action,
            index: 0,
            pointers: vec![Pointer { id: 0, x, y }],
        }
    }
}

/// A key, by its `android.view.KeyEvent` code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key(pub u32);

impl Key {
    /// Sends the app to the background.
    pub const HOME: Self = Self(3);
    /// Goes back.
    pub const BACK: Self = Self(4);
    /// Enter.
    pub const ENTER: Self = Self(66);
    /// Backspace.
    pub const DELETE: Self = Self(67);
    /// Opens the options menu.
    pub const MENU: Self = Self(82);
}

/// How the device is held. The values are those of `android.view.Surface`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rotation {
    /// Upright.
    Portrait = 0,
    /// A quarter turn anticlockwise.
    LandscapeLeft = 1,
    /// A half turn.
    UpsideDown = 2,
    /// A quarter turn clockwise.
    LandscapeRight = 3,
}

/// A position fix.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Location {
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// Metres above the WGS 84 ellipsoid.
    pub altitude: Option<f64>,
    /// Metres a second.
    pub speed: Option<f32>,
    /// Degrees clockwise from north.
    pub bearing: Option<f32>,
}

/// A kind of sensor, by its `android.hardware.Sensor` type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sensor(pub u32);

impl Sensor {
    /// The names that [`Sensor::named`] knows, with their types.
    pub const NAMES: [(&str, u32); 15] = [
        ("accelerometer", 1),
        ("magnetic_field", 2),
        ("orientation", 3),
        ("gyroscope", 4),
        ("light", 5),
        ("pressure", 6),
        ("proximity", 8),
        ("gravity", 9),
        ("linear_acceleration", 10),
        ("rotation_vector", 11),
        ("relative_humidity", 12),
        ("ambient_temperature", 13),
        ("game_rotation_vector", 15),
        ("step_detector", 18),
        ("step_counter", 19),
    ];

    /// The sensor whose `TYPE_` constant has this name, in lower case.
    pub fn named(name: &str) -> Option<Self> {
        let found = Self::NAMES.iter().find(|(known, _)| *known == name);
        found.map(|&(_, kind)| Self(kind))
    }
}

/// What a microphone hears.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sound {
    /// Samples a second.
    pub rate: u32,
    /// One channel.
    pub samples: Vec<i16>,
}

/// What a camera sees.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scene {
    /// PNG or JPEG files, shown one after the other and then again.
    pub images: Vec<Vec<u8>>,
    /// How long each is shown.
    pub hold: std::time::Duration,
}

/// An intent for the app's receivers.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Broadcast {
    /// Its action, such as `android.intent.action.BATTERY_LOW`.
    pub action: String,
    /// Its data URI.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    /// Its extras.
    pub extras: BTreeMap<String, Extra>,
}

/// The value of an intent's extra.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Extra {
    /// A `boolean`.
    Bool(bool),
    /// An `int` if it fits, otherwise a `long`.
    Integer(i64),
    /// A `double`.
    Real(f64),
    /// A `String`.
    Text(String),
}
