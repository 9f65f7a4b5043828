//! Turns a trace's raw input events into the steps that a person took.
//!
//! The downs, moves and ups of a gesture are one step, and so is a run of typing.

use serde::{Serialize, Serializer};

use crate::trace::{Action, Index, Life, Start, TaskId, Trace, Value};

/// How long a finger must stay down to count as a long press, in milliseconds.
const LONG_PRESS: i64 = 400;
/// How far a finger may drift during a tap, in dp: Android's touch slop.
const SLOP: f64 = 8.0;
/// The most characters of typed text that a step's words quote.
const QUOTED: usize = 40;

// The actions of MotionEvent and KeyEvent.
const DOWN: i64 = 0;
const UP: i64 = 1;
const CANCEL: i64 = 3;
const POINTER_DOWN: i64 = 5;
/// The codes of the two shift keys.
const SHIFTS: [i64; 2] = [59, 60];

/// One thing that was done to the app.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// The life of the process, from 0.
    pub life: usize,
    /// When it began, from the start of that life.
    pub at_ms: i64,
    /// What it was.
    pub words: String,
    /// Its inputs. A launch, and what was done before one, have none.
    #[serde(rename = "task", serialize_with = "first")]
    pub tasks: Vec<TaskId>,
    #[serde(skip)]
    pub(super) deed: Deed,
}

fn first<S: Serializer>(tasks: &[TaskId], serializer: S) -> Result<S::Ok, S::Error> {
    tasks.first().map(ToString::to_string).serialize(serializer)
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Deed {
    Launch,
    Act(Action),
    Gesture(Gesture),
    Key(i64),
    Type(Typing),
    Erase(i64),
    Submit,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Gesture {
    pub verb: Verb,
    /// Where the first finger went, in pixels of the screen.
    pub path: Vec<(f64, f64)>,
    pub millis: i64,
    /// The view that it landed on, or null.
    pub target: Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verb {
    Tap,
    LongPress,
    Swipe,
    Pinch,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Typing {
    committed: String,
    /// The word that the keyboard may still replace.
    composing: String,
    pub is_password: bool,
}

impl Typing {
    pub fn text(&self) -> String {
        self.committed.clone() + &self.composing
    }
}

/// The steps of a trace, in order.
pub fn steps(trace: &Trace) -> Vec<Step> {
    let mut steps = Vec::new();
    for (number, life) in trace.lives.iter().enumerate() {
        let before = life.before.iter().cloned().map(Deed::Act);
        let before = before.chain([Deed::Launch]).map(|deed| (Vec::new(), deed));
        let (index, origin) = (Index::new(&trace.header, life), origin(life));
        steps.extend(before.chain(deeds(life)).map(|(inputs, deed)| Step {
            life: number,
            at_ms: (inputs.first()).map_or(0, |it| it.time.saturating_sub(origin) / 1_000_000),
            words: words(&deed, &inputs, &index),
            tasks: inputs.iter().map(|input| input.task).collect(),
            deed,
        }));
    }
    steps
}

/// The uptime at which a life began, in nanoseconds.
pub(super) fn origin(life: &Life) -> i64 {
    life.starts().next().map_or(0, |first| first.time)
}

type Deeds<'a> = Vec<(Vec<&'a Start>, Deed)>;

fn deeds(life: &Life) -> Deeds<'_> {
    let slop = SLOP * f64::from(life.profile().map_or(160, |it| it.dpi)) / 160.0;
    let (mut deeds, mut touches): (Deeds, Vec<&Start>) = Default::default();
    for input in life.starts().filter(|start| start.kind.is_input()) {
        let event = &input.payload;
        match event.type_name() {
            Some("touch") => {
                touches.push(input);
                if matches!(event.field("action").int(), Some(UP | CANCEL)) {
                    let gesture = Deed::Gesture(gesture(&touches, slop));
                    deeds.push((std::mem::take(&mut touches), gesture));
                }
            }
            Some("key") => key(&mut deeds, input, event),
            Some("text") => edit(&mut deeds, input),
            _ => deeds.extend(
                (Action::of(input).and_then(Result::ok)).map(|it| (vec![input], Deed::Act(it))),
            ),
        }
    }
    if !touches.is_empty() {
        let gesture = Deed::Gesture(gesture(&touches, slop));
        deeds.push((touches, gesture));
    }
    deeds
}

fn key<'a>(deeds: &mut Deeds<'a>, input: &'a Start, event: &Value) {
    let code = event.field("code").int().unwrap_or(0);
    let (deed, is_press) = (Deed::Key(code), event.field("action").int() == Some(DOWN));
    let character = character(code, event.field("meta").int().unwrap_or(0));
    if character.is_some() || SHIFTS.contains(&code) {
        if let Some(typing) = typing(deeds, input, is_press && character.is_some()) {
            typing.committed.extend(character.filter(|_| is_press));
        }
    } else if is_press && event.field("repeat").int().unwrap_or(0) == 0 {
        deeds.push((vec![input], deed));
    } else if let Some((inputs, _)) = deeds.iter_mut().rfind(|(_, other)| *other == deed) {
        inputs.push(input);
    }
}

/// What a key types on a US keyboard, unless Alt, Ctrl or Meta makes a command of it.
fn character(code: i64, meta: i64) -> Option<char> {
    const ROWS: [(i64, [&str; 2]); 4] = [
        (7, ["0123456789*#", ")!@#$%^&*(*#"]),
        (
            29,
            [
                "abcdefghijklmnopqrstuvwxyz,.",
                "ABCDEFGHIJKLMNOPQRSTUVWXYZ<>",
            ],
        ),
        (62, [" ", " "]),
        (68, ["`-=[]\\;'/@", "~_+{}|:\"?@"]),
    ];
    let (first, row) = ROWS
        .iter()
        .rfind(|(first, _)| *first <= code && meta & 0x11002 == 0)?;
    row[(meta & 1) as usize]
        .chars()
        .nth((code - first) as usize)
}

/// Adds an input to the run of typing that is under way, or else to a new one if it `writes`.
fn typing<'a, 'b>(
    deeds: &'b mut Deeds<'a>,
    input: &'a Start,
    writes: bool,
) -> Option<&'b mut Typing> {
    if writes && !matches!(deeds.last(), Some((_, Deed::Type(_)))) {
        deeds.push((Vec::new(), Deed::Type(Typing::default())));
    }
    let (inputs, Deed::Type(typing)) = deeds.last_mut()? else {
        return None;
    };
    inputs.push(input);
    typing.is_password |= input.payload.field("password").text().is_some();
    Some(typing)
}

fn edit<'a>(deeds: &mut Deeds<'a>, input: &'a Start) {
    let (event, none) = (&input.payload, Value::Null);
    let call = event.field("call").text().unwrap_or_default();
    match (call, event.field("args").items().first().unwrap_or(&none)) {
        ("sendKeyEvent", pressed) => return key(deeds, input, pressed),
        ("performEditorAction", _) => return deeds.push((vec![input], Deed::Submit)),
        (_, Value::Int(count @ 1..)) if call.starts_with("deleteSurroundingText") => {
            return deeds.push((vec![input], Deed::Erase(*count)));
        }
        _ => {}
    }
    let Some(typing) = typing(
        deeds,
        input,
        matches!(call, "commitText" | "setComposingText"),
    ) else {
        return;
    };
    let text = event.field("args").items().first().and_then(Value::text);
    match (call, text) {
        ("commitText", Some(text)) => {
            typing.composing.clear();
            typing.committed += text;
        }
        ("setComposingText", Some(text)) => text.clone_into(&mut typing.composing),
        ("finishComposingText", _) => typing.committed += &std::mem::take(&mut typing.composing),
        _ => {}
    }
}

fn gesture(touches: &[&Start], slop: f64) -> Gesture {
    let (first, last) = (touches[0], touches[touches.len() - 1]);
    let point = |touch: &&Start| {
        let real = |key| touch.payload.field(key).real().unwrap_or(0.0);
        (real("x") + real("left"), real("y") + real("top"))
    };
    let path = Vec::from_iter(touches.iter().map(point));
    let is_away = |(x, y): &(f64, f64)| (x - path[0].0).hypot(y - path[0].1) > slop;
    let adds_finger = |touch: &&Start| {
        (touch.payload.field("action").int()).is_some_and(|action| action & 0xff == POINTER_DOWN)
    };
    // An event's own time says what the finger did, however late a busy app got to it.
    let stamp = |touch: &Start| {
        let sample = touch.payload.field("samples").items().last();
        let stamp = sample.and_then(|sample| sample.items().first()?.int());
        stamp.unwrap_or(touch.time / 1_000_000)
    };
    let millis = stamp(last).saturating_sub(stamp(first));
    let verb = match () {
        () if touches.iter().any(adds_finger) => Verb::Pinch,
        () if path.iter().any(is_away) => Verb::Swipe,
        () if millis >= LONG_PRESS => Verb::LongPress,
        () => Verb::Tap,
    };
    Gesture {
        verb,
        path,
        millis,
        target: first.payload.field("target").clone(),
    }
}

fn words(deed: &Deed, inputs: &[&Start], index: &Index) -> String {
    match deed {
        Deed::Launch => "launch".into(),
        Deed::Act(action) => action.to_string(),
        Deed::Gesture(gesture) => {
            let verb = match gesture.verb {
                Verb::Tap => "tap",
                Verb::LongPress => "long-press",
                Verb::Swipe => "swipe",
                Verb::Pinch => "pinch",
            };
            let view = Index::target(&inputs[0].payload);
            view.map_or(verb.into(), |view| format!("{verb} {view}"))
        }
        // Which key it was would give the password away.
        Deed::Key(_) if inputs[0].payload.field("character").int() > Some(0x20) => {
            "press a key of a password".into()
        }
        Deed::Key(code) if inputs[0].payload.type_name() == Some("text") => match code {
            66 => "Enter".into(),
            67 => "Backspace".into(),
            code => format!("key {code}"),
        },
        Deed::Key(_) => index.work(inputs[0]).trim_end_matches(" down").to_owned(),
        Deed::Type(typing) if typing.is_password => "type a password".into(),
        Deed::Type(typing) => {
            let text = String::from_iter(typing.text().chars().take(QUOTED));
            format!("type {text:?}")
        }
        Deed::Erase(count) => format!("erase {count}"),
        Deed::Submit => "submit".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::{Record, sample};

    fn event(id: i64, kind: &str, fields: &[(&str, Value)]) -> Vec<Record> {
        let mut records = sample::input(id);
        if let Record::Start(start) = &mut records[0] {
            start.payload = Value::record(kind, fields.iter().cloned());
        }
        records
    }

    #[test]
    fn events_become_steps() {
        let text = |text: &str| Value::Text(text.into());
        let view = Value::record("view", [("text", text("Sync"))]);
        let touch = |id, action, x| {
            let (action, x) = (Value::Int(action), Value::Float(x));
            let fields = [("action", action), ("x", x), ("target", view.clone())];
            event(id, "touch", &fields)
        };
        let back = |id, action| {
            let fields = [("action", Value::Int(action)), ("code", Value::Int(4))];
            event(id, "key", &fields)
        };
        let edit = |id, call, typed, password| {
            let args = Value::List(vec![text(typed)]);
            let fields = [("call", text(call)), ("args", args), ("password", password)];
            event(id, "text", &fields)
        };
        let trace = sample::trace(&[
            touch(1, 0, 0.0),
            touch(2, 2, 3.0),
            touch(3, 1, 3.0),
            touch(4, 0, 0.0),
            touch(900, 1, 0.0),
            touch(901, 0, 0.0),
            touch(902, 2, 50.0),
            touch(903, 1, 50.0),
            edit(904, "setComposingText", "teh", Value::Null),
            edit(905, "commitText", "the ", Value::Null),
            edit(906, "setComposingText", "end", Value::Null),
            back(907, 0),
            back(908, 1),
            edit(909, "commitText", "hunter2", text("field")),
        ]);
        let steps = steps(&trace);
        let seen = Vec::from_iter(steps.iter().map(|it| (&*it.words, it.tasks.len())));
        assert_eq!(
            seen,
            [
                ("launch", 0),
                ("tap \"Sync\"", 3),
                ("long-press \"Sync\"", 2),
                ("swipe \"Sync\"", 3),
                ("type \"the end\"", 3),
                ("Back", 2),
                ("type a password", 1),
            ]
        );
    }
}
