//! What the world does to an app: turns it, hides it, kills it, and sends it links and readings.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::step::Step;
use crate::apk::xml::{Attribute, Document, Element};
use crate::apk::{self, attribute};
use crate::device::{Location, Sensor};
use crate::drive;
use crate::session::{Bounds, Build};
use crate::trace::Action;

/// The attributes of an intent filter's `<data>`, with their ids in `android.R.attr`.
const MIME_TYPE: Attribute = data("mimeType", 0x0101_0026);
const SCHEME: Attribute = data("scheme", 0x0101_0027);
const HOST: Attribute = data("host", 0x0101_0028);
const PATH: Attribute = data("path", 0x0101_002a);
const PATH_PREFIX: Attribute = data("pathPrefix", 0x0101_002b);

const fn data(name: &'static str, id: u32) -> Attribute {
    Attribute { name, id }
}

/// Broadcasts that apps register for in code, and that carry no extras.
const COMMON: [&str; 6] = [
    "android.intent.action.SCREEN_OFF",
    "android.intent.action.SCREEN_ON",
    "android.intent.action.BATTERY_LOW",
    "android.intent.action.TIME_TICK",
    "android.intent.action.ACTION_POWER_CONNECTED",
    "android.media.AUDIO_BECOMING_NOISY",
];
const LINK_ENDINGS: [&str; 5] = ["", "/1", "/a/b?id=-1&q=", "/%20?x=%E2%82%AC#top", "/0/0/0"];
const READINGS: [f32; 7] = [0.0, 9.81, -9.81, 1.0, 1e-30, 160.0, -40_000.0];
const PLACES: [(f64, f64); 6] = [
    (0.0, 0.0),
    (90.0, 0.0),
    (-90.0, 180.0),
    (0.0, -180.0),
    (48.8584, 2.2945),
    (-33.8568, 151.2153),
];

/// One thing that the world can do.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Event {
    Rotate,
    Home,
    ProcessDeath,
    Revoke(String),
    Broadcast(String),
    Link(String),
    Sensor(&'static str, Sensor),
    Location,
}

/// The events that an app can hear of.
#[derive(Clone, Debug, Default)]
pub(super) struct System {
    pub events: Vec<Event>,
}

impl System {
    pub fn of(app: &apk::App, build: &Build) -> Result<Self, apk::Error> {
        let mut events = vec![Event::Rotate, Event::Home, Event::ProcessDeath];
        let permissions = build
            .permissions
            .iter()
            .filter(|it| drive::is_revocable(it));
        events.extend(permissions.cloned().map(Event::Revoke));
        let xml = app.base().read_xml("AndroidManifest.xml")?;
        let mut actions = BTreeSet::from(COMMON.map(String::from));
        for filter in filters(&xml, "receiver") {
            // One that asks for data would not get a broadcast without any.
            if xml.children(filter, "data").is_empty() {
                actions.extend(values(&xml, filter, "action", attribute::NAME));
            }
        }
        events.extend(actions.into_iter().map(Event::Broadcast));
        let activities = ["activity", "activity-alias"].map(|kind| filters(&xml, kind));
        let links = activities.concat().into_iter();
        let links: BTreeSet<_> = links.flat_map(|it| links_of(&xml, it)).collect();
        events.extend(links.into_iter().map(Event::Link));
        let uses = |channel: &str| build.header.sites.iter().any(|it| it.channel == channel);
        if uses("Sensor") {
            let sensors = Sensor::NAMES.iter();
            events.extend(sensors.map(|&(name, kind)| Event::Sensor(name, Sensor(kind))));
        }
        events.extend(uses("Location").then_some(Event::Location));
        Ok(Self { events })
    }

    /// Any event, with each sort as likely as its weight says.
    pub fn any(&self, random: &mut Rng, display: Bounds) -> Vec<Step> {
        let weights = self.events.iter().map(|it| f64::from(it.weight()));
        let event = super::pick(random, weights).map(|at| &self.events[at]);
        event.map_or_else(Vec::new, |event| event.steps(random, display))
    }
}

fn filters(xml: &Document, kind: &str) -> Vec<Element> {
    let applications = xml.children(xml.root(), "application").into_iter();
    let components = applications.flat_map(|it| xml.children(it, kind));
    (components.flat_map(|it| xml.children(it, "intent-filter"))).collect()
}

fn values(xml: &Document, filter: Element, tag: &str, attribute: Attribute) -> Vec<String> {
    let children = xml.children(filter, tag).into_iter();
    children.filter_map(|it| xml.text(it, attribute)).collect()
}

/// One link for each scheme, host and path that a filter takes.
fn links_of(xml: &Document, filter: Element) -> Vec<String> {
    let actions = values(xml, filter, "action", attribute::NAME);
    let of = |attribute| values(xml, filter, "data", attribute);
    if !actions.iter().any(|it| it == "android.intent.action.VIEW") || !of(MIME_TYPE).is_empty() {
        return Vec::new();
    }
    let or = |found: Vec<String>, other: &str| match found.is_empty() {
        true => vec![other.to_owned()],
        false => found,
    };
    let hosts = or(of(HOST), "*");
    let paths = or([of(PATH), of(PATH_PREFIX)].concat(), "");
    let mut links = Vec::new();
    for scheme in of(SCHEME) {
        for host in hosts.iter().take(3) {
            let host = host.replace("*.", "www.").replace('*', "example.invalid");
            links.extend(paths.iter().map(|path| format!("{scheme}://{host}{path}")));
        }
    }
    links
}

impl Event {
    /// Its worth beside a tap's 1. Those that restart the process cost as much as many taps.
    pub fn weight(&self) -> f32 {
        match self {
            Self::Rotate => 0.3,
            Self::Home | Self::Link(_) | Self::Location => 0.1,
            Self::ProcessDeath => 0.03,
            // An app may have a dozen of each of these.
            Self::Broadcast(_) => 0.01,
            Self::Revoke(_) | Self::Sensor(..) => 0.003,
        }
    }

    /// Whether what it does depends on the screen that it finds.
    pub fn is_local(&self) -> bool {
        !matches!(self, Self::Broadcast(_) | Self::Link(_) | Self::Revoke(_))
    }

    pub fn words(&self) -> String {
        match self {
            Self::Rotate => "rotate".into(),
            Self::Home => "Home and back".into(),
            Self::ProcessDeath => "kill the process".into(),
            Self::Revoke(name) => format!("revoke {name}"),
            Self::Broadcast(action) => format!("broadcast {action}"),
            Self::Link(url) => format!("open {url}"),
            Self::Sensor(name, _) => format!("move the {name}"),
            Self::Location => "move the phone".into(),
        }
    }

    pub fn steps(&self, random: &mut Rng, display: Bounds) -> Vec<Step> {
        let away = [Step::Device(Action::Home), Step::Leave];
        let kill = Step::Device(Action::Kill);
        let turn = |turns| Step::Device(Action::Rotate(turns));
        match self {
            Self::Rotate if display.width() > display.height() => vec![turn(0)],
            Self::Rotate if random.u8(..6) == 0 => vec![turn(1)],
            Self::Rotate => vec![turn(1), Step::Rest, turn(0)],
            Self::Home => [&away[..], &[Step::Launch]].concat(),
            Self::ProcessDeath => [&away[..], &[kill, Step::Launch]].concat(),
            // Android kills an app that loses a permission.
            Self::Revoke(name) => {
                let revoke = Step::Device(Action::Permission {
                    name: name.clone(),
                    granted: random.u8(..4) == 0,
                });
                [&away[..], &[kill, revoke, Step::Launch]].concat()
            }
            Self::Broadcast(action) => vec![Step::Device(Action::Broadcast {
                action: action.clone(),
                data: None,
                extras: BTreeMap::new(),
            })],
            Self::Link(url) => {
                let ending = LINK_ENDINGS[random.usize(..LINK_ENDINGS.len())];
                vec![Step::Device(Action::OpenLink(format!("{url}{ending}")))]
            }
            Self::Sensor(name, sensor) => {
                let axes = match *name {
                    "rotation_vector" | "game_rotation_vector" => 4,
                    "accelerometer"
                    | "magnetic_field"
                    | "orientation"
                    | "gyroscope"
                    | "gravity"
                    | "linear_acceleration" => 3,
                    _ => 1,
                };
                let values = (0..axes).map(|_| READINGS[random.usize(..READINGS.len())]);
                vec![Step::Sensor(*sensor, values.collect()), Step::Wait]
            }
            Self::Location => {
                let (latitude, longitude) = PLACES[random.usize(..PLACES.len())];
                let fix = Location {
                    latitude,
                    longitude,
                    altitude: random
                        .choice([-430.0, 0.0, 12_000.0])
                        .filter(|_| random.bool()),
                    speed: random.choice([0.0, 1.4, 340.0]).filter(|_| random.bool()),
                    bearing: random.choice([0.0, 359.9]).filter(|_| random.bool()),
                };
                vec![Step::Location(fix), Step::Wait]
            }
        }
    }
}
