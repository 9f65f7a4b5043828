//! A trace's steps as a Maestro flow.
//!
//! A view is named by its text or id if the last checkpoint shows just one such view, and by its
//! place otherwise. Every text is quoted as JSON, which YAML reads alike, and holds no `${...}`.

use serde_json::json;

use crate::drive::key_name;
use crate::report::diff::states;
use crate::report::media::{clips, fixes, frames, sensors};
use crate::report::steps::{Deed, Gesture, Verb};
use crate::report::{Step, Timeline, steps};
use crate::trace::{Action, Part, Trace};

#[derive(Default)]
pub(super) struct Flow<'a> {
    pub text: String,
    /// The files that it pushes, by their extension.
    pub files: Vec<(String, &'a [u8])>,
    pub omitted: Vec<String>,
    passwords: usize,
}

pub(super) fn write<'a>(trace: &'a Trace, timeline: &Timeline, stem: &str) -> Flow<'a> {
    let text = format!("appId: {}\n---\n", quoted(&trace.header.app.package));
    let mut flow = Flow {
        text,
        ..Flow::default()
    };
    let steps = steps(trace);
    let (states, mut views) = (states(trace, &steps), None);
    let mut fixes = fixes(timeline).into_iter().peekable();
    let mut locate = |flow: &mut Flow, until: f64| {
        while let Some(fix) = fixes.next_if(|fix| fix.time < until) {
            let (north, east) = (fix.latitude, fix.longitude);
            flow.add(format!(
                "setLocation: {{latitude: {north}, longitude: {east}}}"
            ));
        }
    };
    for (number, step) in steps.iter().enumerate() {
        locate(&mut flow, timeline.origins[step.life] + step.at_ms as f64);
        if step.deed == Deed::Launch {
            flow.launch(trace, step.life);
        }
        let is_last = steps
            .get(number + 1)
            .is_none_or(|next| next.life != step.life);
        flow.step(
            trace,
            step,
            stem,
            views,
            !is_last && states[number].is_none(),
        );
        views = states[number].map(|it| it.part(Part::Views)).or(views);
    }
    locate(&mut flow, f64::INFINITY);
    let has_sound = clips(timeline).is_ok_and(|clips| !clips.is_empty());
    for (has, what) in [
        (!sensors(timeline).is_empty(), "the sensors' readings"),
        (!frames(timeline).is_empty(), "the camera's frames"),
        (has_sound, "the microphone's sound"),
    ] {
        flow.omitted.extend(has.then(|| what.to_owned()));
    }
    flow
}

fn quoted(text: &str) -> String {
    let json = json!(text.replace("${", "\\${")).to_string();
    // YAML refuses these unescaped, or takes them for line ends.
    let escape = |it| match it {
        '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(it))
        }
        _ => it.to_string(),
    };
    json.chars().map(escape).collect()
}

impl<'a> Flow<'a> {
    fn add(&mut self, command: impl std::fmt::Display) {
        self.text += &format!("- {command}\n");
    }

    fn launch(&mut self, trace: &'a Trace, life: usize) {
        let before = &trace.lives[life].before;
        let permissions = before.iter().filter_map(|action| match action {
            Action::Permission { name, granted } => Some(permission(name, *granted)),
            _ => None,
        });
        let permissions = Vec::from_iter(permissions).join(", ");
        let restores = before.contains(&Action::Kill);
        let keep = if restores { "stopApp: false, " } else { "" };
        self.add(format!(
            "launchApp: {{{keep}permissions: {{{permissions}}}}}"
        ));
    }

    /// A step is `hurried` if the next one came before the app had settled.
    fn step(
        &mut self,
        trace: &'a Trace,
        step: &Step,
        stem: &str,
        views: Option<&str>,
        hurried: bool,
    ) {
        let command = match &step.deed {
            Deed::Launch => return,
            Deed::Act(Action::Permission { .. }) if step.tasks.is_empty() => return,
            Deed::Act(action) => self.action(trace, action, stem),
            Deed::Gesture(gesture) => touch(gesture, views, hurried),
            Deed::Key(4) => Some("back".into()),
            Deed::Key(code) => key_name(*code).map(|name| format!("pressKey: {name}")),
            Deed::Type(typing) if typing.is_password => {
                self.passwords += 1;
                let name = format!("PASSWORD_{}", self.passwords);
                (self.omitted).push(format!("a password; give it with --env {name}=..."));
                Some(format!("inputText: ${{{name}}}"))
            }
            Deed::Type(typing) => Some(format!("inputText: {}", quoted(&typing.text()))),
            Deed::Erase(count) => Some(format!("eraseText: {count}")),
            Deed::Submit => Some("pressKey: Enter".into()),
        };
        match command {
            Some(command) => self.add(command),
            None => {
                self.text += &format!("# Left out: {}\n", quoted(&step.words));
                self.omitted.push(format!("the step {}", step.words));
            }
        }
    }

    fn action(&mut self, trace: &'a Trace, action: &Action, stem: &str) -> Option<String> {
        Some(match action {
            Action::Launch => "launchApp: {stopApp: false, permissions: {}}".into(),
            Action::Home => "pressKey: Home".into(),
            Action::HideKeyboard => "hideKeyboard".into(),
            Action::ClearData => "clearState".into(),
            Action::Kill => "killApp".into(),
            Action::Rotate(turns) => {
                let names = [
                    "PORTRAIT",
                    "LANDSCAPE_LEFT",
                    "UPSIDE_DOWN",
                    "LANDSCAPE_RIGHT",
                ];
                format!("setOrientation: {}", names[usize::from(turns % 4)])
            }
            Action::OpenLink(url) => format!("openLink: {}", quoted(url)),
            Action::Permission { name, granted } => {
                let permission = permission(name, *granted);
                format!("setPermissions: {{permissions: {{{permission}}}}}")
            }
            Action::PushFile { to, content } => {
                let extension = format!("pushed-{}", self.files.len() + 1);
                let from = quoted(&format!("{stem}.{extension}"));
                self.files
                    .push((extension, trace.attachments.get(content)?));
                format!("pushFile: {{from: {from}, to: {}}}", quoted(to))
            }
            Action::Broadcast {
                action,
                data,
                extras,
            } => {
                let extras = extras.iter().map(|(key, value)| {
                    let value = value.as_str().map_or(value.to_string(), quoted);
                    format!("{}: {value}", quoted(key))
                });
                let data = data.as_deref().map(|it| format!("data: {}, ", quoted(it)));
                format!(
                    "sendBroadcast: {{action: {}, {}extras: {{{}}}}}",
                    quoted(action),
                    data.unwrap_or_default(),
                    Vec::from_iter(extras).join(", ")
                )
            }
        })
    }
}

fn permission(name: &str, granted: bool) -> String {
    format!(
        "{}: {}",
        quoted(name),
        if granted { "allow" } else { "deny" }
    )
}

fn touch(gesture: &Gesture, views: Option<&str>, hurried: bool) -> Option<String> {
    let point = |(x, y): (f64, f64)| format!("\"{:.0}, {:.0}\"", x.max(0.0), y.max(0.0));
    let (start, end) = (point(*gesture.path.first()?), point(*gesture.path.last()?));
    let on = || selector(gesture, views?);
    let on = || on().unwrap_or(format!("point: {start}"));
    let (command, keys) = match gesture.verb {
        Verb::Tap => ("tapOn", on()),
        Verb::LongPress => ("longPressOn", on()),
        Verb::Swipe => {
            let millis = gesture.millis.clamp(1, 60_000);
            (
                "swipe",
                format!("start: {start}, end: {end}, duration: {millis}"),
            )
        }
        Verb::Pinch => return None,
    };
    let hurry = if hurried {
        ", waitToSettleTimeoutMs: 0"
    } else {
        ""
    };
    Some(format!("{command}: {{{keys}{hurry}}}"))
}

fn selector(gesture: &Gesture, views: &str) -> Option<String> {
    let (views, target) = (views.to_lowercase(), &gesture.target);
    let word = |key| target.field(key).text().filter(|word| !word.is_empty());
    let is_unique = |listed: String| views.matches(&listed.to_lowercase()).count() == 1;
    // A field's text is whatever was last typed there.
    let is_field = word("class").is_some_and(|class| class.contains("EditText"));
    let text = word("text").filter(|text| !is_field && is_unique(format!(" \"{text}\"")));
    let id = word("id").and_then(|id| Some(id.split_once(":id/")?.1));
    let id = id.filter(|id| is_unique(format!(" id/{id} ")));
    let pattern = |key, text| format!("{key}: {}", quoted(&regex::escape(text)));
    let selector = (text.map(|it| pattern("text", it))).or(id.map(|it| pattern("id", it)))?;
    // Where a view without a label was touched may matter, as on a slider or a map.
    let percent = |key| (target.field(key).real().unwrap_or(0.5) * 100.0).clamp(0.0, 100.0);
    let (x, y) = (percent("x").round(), percent("y").round());
    Some(match text.is_some() || (x, y) == (50.0, 50.0) {
        true => selector,
        false => format!("{selector}, point: \"{x}%, {y}%\""),
    })
}
