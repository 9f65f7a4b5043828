//! Reads one command of a flow, with Maestro's keys and defaults.

use std::time::Duration;

use super::command::{Command, Condition, Direction, Heading, Spot, Step};
use super::load::{Loader, beside, read_bytes};
use super::selector::Selector;
use super::signals;
use super::yaml::{Content, Fields, Result, Yaml};
use crate::device::{Key, Location, Sensor};
use crate::drive::permissions::Permissions;
use crate::trace::Action;

const SETTLE: Duration = Duration::from_secs(3);
const LAUNCH_SETTLE: Duration = Duration::from_secs(15);
const SWIPE: Duration = Duration::from_millis(400);
const LONG_PRESS: Duration = Duration::from_secs(3);
const MAX_PUSHED: u64 = 64 << 20;

/// Each command, and the key that a bare value after it stands for.
#[rustfmt::skip]
const COMMANDS: [(&str, &str); 41] = [
    ("launchApp", "appId"), ("stopApp", "appId"), ("killApp", "appId"), ("clearState", "appId"),
    ("setPermissions", ""), ("tapOn", "text"), ("doubleTapOn", "text"), ("longPressOn", "text"),
    ("swipe", ""), ("scroll", ""), ("scrollUntilVisible", ""), ("assertVisible", "text"),
    ("assertNotVisible", "text"), ("extendedWaitUntil", ""), ("waitForAnimationToEnd", ""),
    ("inputText", "text"), ("inputRandomText", "length"), ("inputRandomNumber", "length"),
    ("inputRandomEmail", ""), ("eraseText", "charactersToErase"), ("copyTextFrom", "text"),
    ("setClipboard", "text"), ("pasteText", ""), ("hideKeyboard", ""), ("back", ""),
    ("pressKey", "key"), ("openLink", "link"), ("setOrientation", "orientation"),
    ("setLocation", ""), ("takeScreenshot", "path"), ("runFlow", "file"), ("repeat", ""),
    ("retry", ""), ("clearKeychain", ""), ("wait", "ms"), ("setSensor", ""),
    ("sendBroadcast", "action"), ("pushFile", ""), ("inputRandomPersonName", ""),
    ("feed", ""), ("travel", ""),
];

#[rustfmt::skip]
const UNSUPPORTED: [&str; 21] = [
    "action", "addMedia", "assertDarkMode", "assertLightMode", "assertNoDefectsWithAI",
    "assertScreenshot", "assertTrue", "assertWithAI", "evalScript", "extractTextWithAI",
    "inputRandomCityName", "inputRandomColorName", "inputRandomCountryName", "openBrowser",
    "runScript", "setAirplaneMode", "setDarkMode", "startRecording", "stopRecording",
    "toggleAirplaneMode", "toggleDarkMode",
];

/// Maestro's names for keys, with their `KeyEvent` codes.
#[rustfmt::skip]
const KEYS: [(&str, u32); 22] = [
    ("Home", 3), ("Back", 4), ("Enter", 66), ("Backspace", 67), ("Tab", 61), ("Escape", 111),
    ("Volume Up", 24), ("Volume Down", 25), ("Menu", 82), ("Remote Menu", 82),
    ("Remote Dpad Up", 19), ("Remote Dpad Down", 20), ("Remote Dpad Left", 21),
    ("Remote Dpad Right", 22), ("Remote Dpad Center", 23), ("Remote Media Play Pause", 85),
    ("Remote Media Stop", 86), ("Remote Media Next", 87), ("Remote Media Previous", 88),
    ("Remote Media Rewind", 89), ("Remote Media Fast Forward", 90), ("Search", 84),
];

/// What a flow calls the key with this code.
pub(crate) fn key_name(code: i64) -> Option<&'static str> {
    let known = KEYS.iter().find(|(_, known)| i64::from(*known) == code);
    known.map(|(name, _)| *name)
}

impl Loader {
    pub fn step(&mut self, yaml: &Yaml) -> Result<Step> {
        let nothing = Yaml {
            place: yaml.place.clone(),
            content: Content::Empty,
        };
        let (key, value) = match yaml.content {
            Content::Scalar(..) => (yaml, &nothing),
            Content::Map(_) => match yaml.entries()?[..] {
                [entry] => entry,
                [_, (second, _), ..] => {
                    let message =
                        format!("`{}` is beside the command, not under it", second.text()?);
                    return Err(second.place.error(
                        message,
                        "indent it further, or start a new command with `- `",
                    ));
                }
                [] => return Err(yaml.expected("a command")),
            },
            _ => return Err(yaml.expected("a command")),
        };
        let word = key.text()?;
        if let Some(name) = UNSUPPORTED
            .iter()
            .find(|name| name.eq_ignore_ascii_case(word))
        {
            let help = "remove it; docs/flows.md lists the commands that are";
            return Err(key
                .place
                .error(format!("the command `{name}` is not supported"), help));
        }
        let (name, main) = key.word(
            "command",
            &COMMANDS.map(|(name, main)| (name, (name, main))),
        )?;
        let mut value = self.expand(value)?;
        if value.is_empty() {
            value.place = key.place.clone();
        }
        let mut fields = value.fields(main)?;
        let label = fields.read("label", Yaml::text)?.unwrap_or(name).to_owned();
        let optional = fields.flag("optional")?.unwrap_or(false);
        let settle = match name {
            "waitForAnimationToEnd" => millis(&mut fields, "timeout")?.unwrap_or(LAUNCH_SETTLE),
            "launchApp" => millis(&mut fields, "waitToSettleTimeoutMs")?.unwrap_or(LAUNCH_SETTLE),
            _ => millis(&mut fields, "waitToSettleTimeoutMs")?.unwrap_or(SETTLE),
        };
        let command = self.command(name, &mut fields);
        let command = command.and_then(|command| fields.finish().map(|()| command))?;
        Ok(Step {
            place: key.place.clone(),
            name: label,
            optional,
            settle,
            command,
        })
    }

    fn command(&mut self, name: &str, fields: &mut Fields) -> Result<Command> {
        if matches!(
            name,
            "launchApp" | "stopApp" | "killApp" | "clearState" | "setPermissions"
        ) {
            fields.read("appId", |app| self.name_app(app))?;
        }
        Ok(match name {
            "launchApp" => {
                fields.refuse("arguments")?;
                fields.flag("clearKeychain")?;
                Command::Launch {
                    stop: fields.flag("stopApp")?.unwrap_or(true),
                    clear: fields.flag("clearState")?.unwrap_or(false),
                    permissions: fields
                        .read("permissions", permissions)?
                        .unwrap_or_else(Permissions::all),
                }
            }
            "stopApp" => Command::Stop,
            "killApp" => Command::Act(Action::Kill),
            "clearState" => Command::Act(Action::ClearData),
            "setPermissions" => Command::SetPermissions(permissions(fields.need("permissions")?)?),
            "tapOn" | "doubleTapOn" | "longPressOn" => tap(name, fields)?,
            "swipe" => swipe(fields)?,
            "scroll" => Command::Swipe {
                on: None,
                from: Spot::CENTRE,
                to: Heading::Towards(Direction::Up),
                duration: SWIPE,
            },
            "scrollUntilVisible" => scroll_until_visible(fields)?,
            "assertVisible" => Command::Assert(
                Condition {
                    visible: Some(element(fields)?.into()),
                    ..Condition::default()
                },
                None,
            ),
            "assertNotVisible" => Command::Assert(
                Condition {
                    not_visible: Some(element(fields)?.into()),
                    ..Condition::default()
                },
                None,
            ),
            "extendedWaitUntil" => {
                let condition = condition(fields)?;
                if condition.visible.is_none() && condition.not_visible.is_none() {
                    fields.need("visible")?;
                }
                Command::Assert(condition, millis(fields, "timeout")?)
            }
            "inputText" => Command::Type(fields.need("text")?.text()?.into()),
            "inputRandomText" => Command::Type(random(length(fields)?, fastrand::lowercase)),
            "inputRandomNumber" => {
                Command::Type(random(length(fields)?, || fastrand::char('1'..='9')))
            }
            "inputRandomEmail" => Command::Type(random(8, fastrand::lowercase) + "@example.com"),
            "inputRandomPersonName" => {
                let word = || random(1, fastrand::uppercase) + &random(5, fastrand::lowercase);
                Command::Type(format!("{} {}", word(), word()))
            }
            "eraseText" => Command::Erase(fields.count("charactersToErase")?.unwrap_or(50)),
            "copyTextFrom" => Command::Copy(element(fields)?),
            "setClipboard" => Command::SetClipboard(fields.need("text")?.text()?.into()),
            "pasteText" => Command::Paste,
            "hideKeyboard" => Command::Act(Action::HideKeyboard),
            "back" => Command::Press(Key::BACK),
            "pressKey" => match Key(fields.need("key")?.word("key", &KEYS)?) {
                Key::HOME => Command::Act(Action::Home),
                key => Command::Press(key),
            },
            "openLink" => {
                fields.refuse("browser")?;
                fields.flag("autoVerify")?;
                Command::Act(Action::OpenLink(fields.need("link")?.text()?.into()))
            }
            "setOrientation" => {
                let turns = [
                    ("PORTRAIT", 0),
                    ("LANDSCAPE_LEFT", 1),
                    ("UPSIDE_DOWN", 2),
                    ("LANDSCAPE_RIGHT", 3),
                ];
                Command::Act(Action::Rotate(
                    fields.need("orientation")?.word("orientation", &turns)?,
                ))
            }
            "setLocation" => Command::SetLocation(location(fields)?),
            "takeScreenshot" => {
                fields.refuse("cropOn")?;
                Command::Screenshot(format!("{}.png", fields.need("path")?.text()?))
            }
            "runFlow" => {
                let condition = fields.read("when", whole_condition)?.unwrap_or_default();
                Command::Repeat {
                    times: 1,
                    condition,
                    steps: self.nested(fields)?,
                }
            }
            "repeat" => {
                let (times, condition) = (
                    fields.count("times")?,
                    fields.read("while", whole_condition)?,
                );
                if times.is_none() && condition.is_none() {
                    fields.need("times")?;
                }
                let steps = self.steps(fields.need("commands")?)?;
                Command::Repeat {
                    times: times.unwrap_or(u32::MAX),
                    condition: condition.unwrap_or_default(),
                    steps,
                }
            }
            "retry" => Command::Retry {
                retries: fields.count("maxRetries")?.unwrap_or(1).min(3),
                steps: self.nested(fields)?,
            },
            "wait" => Command::Wait(duration(fields.need("ms")?)?),
            "setSensor" => {
                let sensor = Sensor(fields.need("type")?.word("sensor", &Sensor::NAMES)?);
                let values = fields
                    .need("values")?
                    .list()?
                    .iter()
                    .map(|value| Ok(value.number()? as f32));
                Command::SetSensor(sensor, values.collect::<Result<_>>()?)
            }
            "feed" => Command::Feed(signals::feed(fields)?),
            "travel" => Command::Feed(signals::travel(fields)?),
            "sendBroadcast" => Command::Act(broadcast(fields)?),
            "pushFile" => push_file(fields)?,
            // `clearKeychain` concerns iOS only, in Maestro too.
            _ => Command::Settle,
        })
    }

    /// The steps of `file` or `commands`, with the variables of `env`.
    fn nested(&mut self, fields: &mut Fields) -> Result<Vec<Step>> {
        let outer = self.variables.clone();
        fields.read("env", |env| self.define(env))?;
        let steps = match fields.take("file") {
            Some(file) => self.subflow(file),
            None => self.steps(fields.need("commands")?),
        };
        self.variables = outer;
        steps
    }
}

fn duration(yaml: &Yaml) -> Result<Duration> {
    Ok(Duration::from_millis(
        yaml.parse::<u32>("a number of milliseconds")?.into(),
    ))
}

fn millis(fields: &mut Fields, key: &'static str) -> Result<Option<Duration>> {
    fields.read(key, duration)
}

fn length(fields: &mut Fields) -> Result<u16> {
    Ok(fields
        .read("length", |length| length.parse("a length up to 65535"))?
        .unwrap_or(8))
}

fn random(length: u16, character: fn() -> char) -> String {
    (0..length).map(|_| character()).collect()
}

fn element(fields: &mut Fields) -> Result<Selector> {
    match Selector::take(fields)? {
        Some(selector) => Ok(selector),
        None => Selector::parse(fields.need("text")?),
    }
}

fn spot(yaml: &Yaml) -> Result<Spot> {
    let text = yaml.text()?.replace(' ', "");
    let pair = |suffix: &str, limit: f32| {
        let number = |text: &str| {
            text.strip_suffix(suffix)?
                .parse()
                .ok()
                .filter(|n| (0.0..=limit).contains(n))
        };
        text.split_once(',')
            .and_then(|(x, y)| number(x).zip(number(y)))
    };
    let fraction = pair("%", 100.0).map(|(x, y)| Spot::Fraction(x / 100.0, y / 100.0));
    let spot = fraction.or(pair("", 1e5).map(|(x, y)| Spot::Pixels(x, y)));
    spot.ok_or_else(|| yaml.expected("a point such as `50%, 80%` or `100, 200`"))
}

fn tap(name: &str, fields: &mut Fields) -> Result<Command> {
    let at = fields.read("point", spot)?;
    let on = if at.is_some() {
        Selector::take(fields)?
    } else {
        Some(element(fields)?)
    };
    fields.flag("waitUntilVisible")?;
    let times = fields.count("repeat")?.unwrap_or(1).max(1);
    Ok(Command::Tap {
        on,
        at: at.unwrap_or(Spot::CENTRE),
        held: if name == "longPressOn" {
            LONG_PRESS
        } else {
            Duration::ZERO
        },
        times: if name == "doubleTapOn" { 2 } else { times },
        gap: millis(fields, "delay")?.unwrap_or(Duration::from_millis(100)),
        retry: fields.flag("retryTapIfNoChange")?.unwrap_or(false),
    })
}

fn swipe(fields: &mut Fields) -> Result<Command> {
    use Direction::{Down, Left, Right, Up};
    let duration = millis(fields, "duration")?.unwrap_or(SWIPE);
    if let Some(from) = fields.read("start", spot)? {
        return Ok(Command::Swipe {
            on: None,
            from,
            to: Heading::To(spot(fields.need("end")?)?),
            duration,
        });
    }
    let direction = fields.need("direction")?.word(
        "direction",
        &[("UP", Up), ("DOWN", Down), ("LEFT", Left), ("RIGHT", Right)],
    )?;
    let (mut on, mut from) = (None, direction.start());
    if let Some(yaml) = fields.take("from") {
        let mut fields = yaml.fields("text")?;
        from = fields.read("point", spot)?.unwrap_or(Spot::CENTRE);
        on = Some(element(&mut fields)?);
        fields.finish()?;
    }
    Ok(Command::Swipe {
        on,
        from,
        to: Heading::Towards(direction),
        duration,
    })
}

fn scroll_until_visible(fields: &mut Fields) -> Result<Command> {
    use Direction::{Down, Left, Right, Up};
    // The finger moves against the scrolling.
    let directions = [("DOWN", Up), ("UP", Down), ("LEFT", Right), ("RIGHT", Left)];
    // Maestro measures this on bounds that Android has already clipped, so it is always met.
    fields.count("visibilityPercentage")?;
    let speed = fields.count("speed")?.unwrap_or(40).min(100);
    Ok(Command::ScrollUntilVisible {
        element: Selector::parse(fields.need("element")?)?,
        towards: fields
            .read("direction", |word| word.word("direction", &directions))?
            .unwrap_or(Up),
        duration: Duration::from_millis(u64::from(10 * (100 - speed) + 1)),
        timeout: millis(fields, "timeout")?.unwrap_or(Duration::from_secs(20)),
        centre: fields.flag("centerElement")?.unwrap_or(false),
    })
}

fn condition(fields: &mut Fields) -> Result<Condition> {
    fields.refuse("true")?;
    let platforms = [("Android", false), ("iOS", true), ("Web", true)];
    Ok(Condition {
        is_other_platform: fields
            .read("platform", |word| word.word("platform", &platforms))?
            .unwrap_or(false),
        visible: fields.read("visible", Selector::parse)?.map(Box::new),
        not_visible: fields.read("notVisible", Selector::parse)?.map(Box::new),
    })
}

fn whole_condition(yaml: &Yaml) -> Result<Condition> {
    let mut fields = yaml.fields("")?;
    let condition = condition(&mut fields)?;
    fields.take("label");
    fields.finish().map(|()| condition)
}

fn permissions(yaml: &Yaml) -> Result<Permissions> {
    let entry = |(key, value): (&Yaml, &Yaml)| {
        let short: Vec<_> = Permissions::short_names()
            .map(|name| (name, name))
            .collect();
        let name = if key.text()?.contains('.') {
            key.text()?
        } else {
            key.word("permission", &short)?
        };
        Ok((
            name.to_owned(),
            value.word(
                "choice",
                &[("allow", true), ("deny", false), ("unset", false)],
            )?,
        ))
    };
    yaml.entries()?
        .into_iter()
        .map(entry)
        .collect::<Result<_>>()
        .map(Permissions)
}

fn location(fields: &mut Fields) -> Result<Location> {
    let mut degrees = |key, limit: f64| {
        let yaml = fields.need(key)?;
        Some(yaml.number()?)
            .filter(|n| n.abs() <= limit)
            .ok_or_else(|| yaml.expected(&format!("degrees from -{limit} to {limit}")))
    };
    Ok(Location {
        latitude: degrees("latitude", 90.0)?,
        longitude: degrees("longitude", 180.0)?,
        altitude: fields.read("altitude", Yaml::number)?,
        speed: fields
            .read("speed", Yaml::number)?
            .map(|speed| speed as f32),
        bearing: fields
            .read("bearing", Yaml::number)?
            .map(|bearing| bearing as f32),
    })
}

fn broadcast(fields: &mut Fields) -> Result<Action> {
    let extra = |(key, value): (&Yaml, &Yaml)| {
        let text = value.text()?;
        let typed = serde_json::from_str::<serde_json::Value>(text).ok();
        let typed = typed.filter(|typed| {
            (typed.is_number() || typed.is_boolean())
                && matches!(value.content, Content::Scalar(_, true))
        });
        Ok((key.text()?.to_owned(), typed.unwrap_or_else(|| text.into())))
    };
    Ok(Action::Broadcast {
        action: fields.need("action")?.text()?.into(),
        data: fields.read("data", Yaml::text)?.map(Into::into),
        extras: fields
            .read("extras", Yaml::entries)?
            .into_iter()
            .flatten()
            .map(extra)
            .collect::<Result<_>>()?,
    })
}

fn push_file(fields: &mut Fields) -> Result<Command> {
    let (from, to) = (fields.need("from")?, fields.need("to")?);
    let action = Action::PushFile {
        to: to.text()?.into(),
        content: Default::default(),
    };
    action
        .check()
        .map_err(|_| to.expected("a path under /sdcard/"))?;
    let (_, content) = beside(from, |path| read_bytes(path, MAX_PUSHED))?;
    Ok(Command::Push {
        to: to.text()?.into(),
        content: content.into(),
    })
}
