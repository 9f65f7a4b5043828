//! Recognises a trace's inputs where they enter the app's code.
//!
//! The runtime marks each task and each recorded value in the path. A number is the input if the
//! call that was marked returns it. A fix, a reading or an intent is the next object of its class
//! to appear. Typed text passes through the framework, so it is known by its content.

use rustc_hash::FxHashMap;

use super::places::{Hop, Key, Place, Places, Role};
use super::typing::{self, Stretch};
use crate::concolic::follow::{Handle, Mark, Sources, State, Value};
use crate::concolic::models::{LOCATION, Text, getter_field};
use crate::concolic::program::{Member, Routine, STRING, Signature};
use crate::concolic::term::{Number, Sort};
use crate::concolic::texts;
use crate::concolic::variable::{Domain, Step};
use crate::trace::{self, Action, Site, SiteId, Trace};

const SENSOR_EVENT: &str = "Landroid/hardware/SensorEvent;";
const INTENT: &str = "Landroid/content/Intent;";
const WALL: &str = "wall";
/// The first of January 2100.
const LAST_DAY: i64 = 4_102_444_800_000;
const YEAR: i64 = 365 * 86_400_000;
const MOTION_SENSORS: [i64; 4] = [1, 9, 10, 35];

/// What a fix may say.
const FIX: [(&str, Sort, f64, f64); 6] = [
    ("latitude", Sort::Double, -90.0, 90.0),
    ("longitude", Sort::Double, -180.0, 180.0),
    ("altitude", Sort::Double, -500.0, 20_000.0),
    ("speed", Sort::Float, 0.0, 500.0),
    ("bearing", Sort::Float, 0.0, 359.99),
    ("accuracy", Sort::Float, 0.0, 100_000.0),
];

/// The clock that a site reads, if it reads one whose readings the runtime moves together.
pub fn clock(site: &Site) -> Option<String> {
    let counters = [
        "nanoTime",
        "uptimeMillis",
        "elapsedRealtimeNanos",
        "elapsedRealtime",
    ];
    let is_wall = ["currentTimeMillis", "util.Date", "Calendar"]
        .iter()
        .any(|it| site.callee.contains(it));
    let name = counters
        .into_iter()
        .find(|it| site.callee.contains(it))
        .or(is_wall.then_some(WALL));
    name.filter(|_| site.channel == "Clock").map(str::to_owned)
}

/// A record of the trace that the app is about to be given as an object.
struct Expected<'a> {
    class: &'static str,
    place: Place,
    value: &'a trace::Value,
    /// An intent's action.
    action: Option<String>,
}

/// The inputs of one life.
pub struct Recorded<'a> {
    places: &'a mut Places,
    life: usize,
    longest: u32,
    records: FxHashMap<Key, &'a trace::Value>,
    sites: FxHashMap<SiteId, &'a Site>,
    broadcasts: FxHashMap<Key, String>,
    stretches: Vec<Stretch>,
    /// How many of them have begun.
    typed: usize,
    /// The stretch that each text field, by the runtime's number for its text, was found to hold.
    fields: FxHashMap<u32, usize>,
    thread: u32,
    /// Each thread's last mark, until something has used it.
    marks: FxHashMap<u32, Key>,
    expected: Vec<Expected<'a>>,
    /// The intents from outside, and their bundles.
    intents: FxHashMap<Handle, Place>,
}

impl<'a> Recorded<'a> {
    pub fn new(places: &'a mut Places, trace: &'a Trace, life: usize, longest: u32) -> Self {
        let broadcasts = trace.lives[life]
            .starts()
            .filter_map(|start| match Action::of(start)? {
                Ok(Action::Broadcast { action, .. }) => Some((Key::Task(start.task), action)),
                _ => None,
            });
        Self {
            places,
            life,
            longest,
            records: trace.lives[life]
                .records
                .iter()
                .filter_map(Key::of)
                .collect(),
            sites: trace.header.sites.iter().map(|it| (it.id, it)).collect(),
            broadcasts: broadcasts.collect(),
            stretches: typing::stretches(&trace.lives[life]),
            typed: 0,
            fields: FxHashMap::default(),
            thread: 0,
            marks: FxHashMap::default(),
            expected: Vec::new(),
            intents: FxHashMap::default(),
        }
    }

    fn place(&self, key: Key, role: Role) -> Place {
        Place {
            life: self.life,
            key,
            hops: Vec::new(),
            role,
        }
    }

    fn input(
        &mut self,
        state: &mut State,
        place: Place,
        domain: Domain,
        bits: i64,
        words: &str,
    ) -> Number {
        let variable = self
            .places
            .declare(state.symbols, place, domain, || words.to_owned());
        state.input(variable, bits)
    }

    /// The input for a recorded primitive, if that is what the app was given.
    fn primitive(
        &mut self,
        state: &mut State,
        mut place: Place,
        mut value: &trace::Value,
        domain: Domain,
        given: Number,
        words: &str,
    ) -> Number {
        if value.type_name().is_some() {
            (place, value) = (place.field("value"), value.field("value"));
        }
        match bits(value, domain.sort()) {
            Some(bits) if bits == given.bits => self.input(state, place, domain, bits, words),
            _ => given,
        }
    }

    fn open_fix(&mut self, state: &mut State, object: Handle, fix: &Expected) {
        for (name, sort, low, high) in FIX {
            if let Some(bits) = bits(fix.value.field(name), sort) {
                let number = self.input(
                    state,
                    fix.place.field(name),
                    Domain::Interval(sort, low, high),
                    bits,
                    name,
                );
                state.heap[object]
                    .parts
                    .insert(getter_field(state.program, name), number.into());
            }
        }
    }

    fn open_reading(&mut self, state: &mut State, object: Handle, reading: &Expected) {
        let sensor = reading.value.field("name").text().unwrap_or("sensor");
        // Phones measure up to 16 g.
        let is_motion = reading
            .value
            .field("type")
            .int()
            .is_some_and(|it| MOTION_SENSORS.contains(&it));
        let most = if is_motion { 156.9 } else { 100_000.0 };
        let array = state.heap.predict("[F");
        for (at, value) in reading.value.field("values").items().iter().enumerate() {
            let (place, domain) = (
                reading.place.field("values").within(Hop::Item(at)),
                Domain::Interval(Sort::Float, -most, most),
            );
            let number = self.input(
                state,
                place,
                domain,
                bits(value, Sort::Float).unwrap_or(0),
                &format!("{sensor}[{at}]"),
            );
            state.heap[array]
                .parts
                .insert(Step::Element(at as u32), number.into());
        }
        let values = state.program.field(Member {
            owner: SENSOR_EVENT.into(),
            name: "values".into(),
            ty: "[F".into(),
        });
        state.heap[object]
            .parts
            .insert(Step::Field(values), array.into());
    }

    /// A string must be exactly what was typed. A field's own text may have more around it.
    fn open_text(&mut self, state: &mut State, object: Handle, content: &[i64]) -> Option<()> {
        let (is_field, id) = (&*state.heap[object].class != STRING, state.heap[object].id);
        let offset = |units: &[i64]| match units.len() {
            0 => (is_field && content.is_empty()).then_some(0),
            length if is_field => content.windows(length).position(|it| it == units),
            _ => (content == units).then_some(0),
        };
        let found = (0..self.typed).filter_map(|it| Some((it, offset(&self.stretches[it].units)?)));
        // Of two fields with the same text, the first to be read is taken to be the first typed in.
        let (stretch, offset) = found.min_by_key(|&(it, _)| {
            let is_taken = self.fields.values().any(|&taken| taken == it);
            (
                self.fields.get(&id) != Some(&it),
                content.len() - self.stretches[it].units.len(),
                is_taken,
            )
        })?;
        self.fields.extend(is_field.then_some((id, stretch)));
        let (Stretch { key, units, .. }, domain) = (&self.stretches[stretch], Domain::of(STRING));
        let variable =
            self.places
                .declare(state.symbols, self.place(*key, Role::Typed), domain, || {
                    format!("typed text {}", stretch + 1)
                });
        state.path.observed.insert(variable, 1);
        let typed = texts::bind(state, variable, units, self.longest);
        let [before, after] = [&content[..offset], &content[offset + units.len()..]]
            .map(|it| Text::of(it.iter().copied()));
        let text = before.join(state.terms(), &typed)?;
        let text = if after.least == 0 {
            text
        } else {
            text.join(state.terms(), &after)?
        };
        state.heap[object].text = Some(text.into());
        Some(())
    }

    /// What a method of an intent from outside, or of its bundle, returns.
    fn extra(
        &mut self,
        state: &mut State,
        call: &Signature,
        arguments: &[Value],
        result: Value,
    ) -> Option<Value> {
        let intent = self.intents.get(&arguments.first()?.object()?)?.clone();
        let key = arguments
            .get(1)
            .and_then(|it| state.heap[it.object()?].content.clone());
        let key = key.map(|it| {
            String::from_utf16_lossy(&it.iter().map(|&it| it as u16).collect::<Vec<_>>())
        });
        let (role, words) = match (&*call.name, key) {
            ("getExtras", None) => (Role::Extras, "extras".to_owned()),
            ("hasExtra" | "containsKey", Some(key)) => {
                (Role::Has(key.clone()), format!("extra {key:?}"))
            }
            (name, Some(key))
                if name.starts_with("get")
                    && (call.returns == STRING || Sort::of(&call.returns).is_some()) =>
            {
                (
                    Role::Extra(key.clone(), call.returns.clone()),
                    format!("extra {key:?}"),
                )
            }
            _ => return None,
        };
        let (place, domain) = (
            Place {
                role,
                ..intent.clone()
            },
            Domain::of(&call.returns),
        );
        if let Value::Number(number) = result {
            return Some(self.input(state, place, domain, number.bits, &words).into());
        }
        let pointer = self.places.declare(state.symbols, place, domain, || words);
        state
            .path
            .observed
            .insert(pointer, result.object().is_some().into());
        let Some(object) = result.object() else {
            return Some(Value::Reference(None, Some(pointer)));
        };
        let Some(content) = state.heap[object].content.clone() else {
            self.intents.insert(object, intent);
            return Some(Value::Reference(Some(object), Some(pointer)));
        };
        // The string may be a constant of the app's, passed as the default.
        let copy = state.heap.predict(STRING);
        (state.heap[copy].id, state.heap[copy].text) = (
            state.heap[object].id,
            Some(texts::bind(state, pointer, &content, self.longest).into()),
        );
        Some(Value::Reference(Some(copy), Some(pointer)))
    }

    /// What a clock or a generator returns.
    fn drawn(
        &mut self,
        state: &mut State,
        call: &Signature,
        arguments: &[Value],
        result: Value,
    ) -> Option<Value> {
        let key @ Key::Value(_, site, _) = *self.marks.get(&self.thread)? else {
            return None;
        };
        self.marks.remove(&self.thread);
        let (site, value) = (*self.sites.get(&site)?, *self.records.get(&key)?);
        let words = site.to_string();
        let (role, domain) = match (clock(site), value.int()) {
            (Some(clock), Some(now)) => {
                let year = if clock.to_lowercase().contains("nano") {
                    YEAR * 1_000_000
                } else {
                    YEAR
                };
                let (first, last) = if clock == WALL {
                    (0, LAST_DAY)
                } else {
                    (now, now.saturating_add(year))
                };
                (Role::Clock(clock), Domain::Range(Sort::Long, first, last))
            }
            _ if site.channel == "Random" => (Role::Number, random_domain(call, arguments)?),
            _ => return None,
        };
        let place = self.place(key, role);
        match result {
            Value::Number(given) => Some(
                self.primitive(state, place, value, domain, given, &words)
                    .into(),
            ),
            Value::Reference(object, _) => {
                let time = self.input(state, place, domain, value.int()?, &words);
                let field = getter_field(state.program, "time");
                state.heap[object?].parts.insert(field, time.into());
                None
            }
        }
    }
}

impl Sources for Recorded<'_> {
    fn switched(&mut self, thread: u32) {
        self.thread = thread;
    }

    fn marked(&mut self, mark: Mark) {
        let key = match mark {
            Mark::Task(task) => Key::Task(task),
            Mark::Value(task, site, ordinal) => Key::Value(task, site, ordinal),
        };
        self.marks.insert(self.thread, key);
        self.typed += usize::from(
            self.stretches
                .get(self.typed)
                .is_some_and(|it| it.key == key),
        );
        let Some(&value) = self.records.get(&key) else {
            return;
        };
        let (place, mut found) = (self.place(key, Role::Number), Vec::new());
        match self.broadcasts.get(&key) {
            Some(action) => found.push(Expected {
                class: INTENT,
                place,
                value,
                action: Some(action.clone()),
            }),
            None => collect(&place, value, &mut found),
        }
        let is_replaced = |old: &Expected| {
            found
                .iter()
                .any(|new| (new.class, &new.action) == (old.class, &old.action))
        };
        let is_stale = |old: &Expected| {
            old.class == INTENT && old.action.is_none() && matches!(key, Key::Task(_))
        };
        self.expected.retain(|it| !is_replaced(it) && !is_stale(it));
        self.expected.append(&mut found);
    }

    fn sighted(&mut self, state: &mut State, object: Handle) {
        let (class, content) = (
            state.heap[object].class.clone(),
            state.heap[object].content.clone(),
        );
        let has_action = |it: &Expected| {
            it.action
                .as_ref()
                .map(|it| it.encode_utf16().map(i64::from).collect())
                == content
        };
        if let Some(at) = self
            .expected
            .iter()
            .position(|it| *it.class == *class && has_action(it))
        {
            let expected = self.expected.remove(at);
            match expected.class {
                LOCATION => self.open_fix(state, object, &expected),
                SENSOR_EVENT => self.open_reading(state, object, &expected),
                _ => drop(self.intents.insert(object, expected.place)),
            }
        } else if let Some(content) =
            content.filter(|_| &*class != INTENT && !class.starts_with('['))
        {
            self.open_text(state, object, &content);
        }
    }

    fn entered(&mut self, state: &mut State, routine: &Routine, arguments: &mut [Value]) {
        let Some((&key, upcall)) = self
            .marks
            .get(&self.thread)
            .and_then(|it| self.records.get_key_value(it))
        else {
            return;
        };
        let (upcall, signature) = (*upcall, &routine.signature);
        if upcall
            .field("method")
            .text()
            .is_none_or(|it| it.split('(').next() != Some(&signature.name))
        {
            return;
        }
        self.marks.remove(&self.thread);
        let recorded = signature
            .parameters
            .iter()
            .zip(upcall.field("args").items());
        for (at, ((ty, value), argument)) in recorded.zip(arguments.iter_mut().skip(1)).enumerate()
        {
            if let Value::Number(given) = *argument {
                let (place, words) = (
                    self.place(key, Role::Number)
                        .field("args")
                        .within(Hop::Item(at)),
                    format!("argument {at} of {}", signature.name),
                );
                *argument = self
                    .primitive(state, place, value, Domain::of(ty), given, &words)
                    .into();
            }
        }
    }

    fn returned(
        &mut self,
        state: &mut State,
        call: &Signature,
        arguments: &[Value],
        result: Value,
    ) -> Value {
        let extra = self.extra(state, call, arguments, result);
        extra
            .or_else(|| self.drawn(state, call, arguments, result))
            .unwrap_or(result)
    }
}

fn bits(value: &trace::Value, sort: Sort) -> Option<i64> {
    match *value {
        trace::Value::Bool(truth) => Some(truth.into()),
        trace::Value::Int(number) if !sort.is_real() => Some(number),
        trace::Value::Float(number) if sort.is_real() => Some(sort.bits(number)),
        _ => None,
    }
}

/// Finds the fixes, readings and intents in a record.
fn collect<'a>(place: &Place, value: &'a trace::Value, found: &mut Vec<Expected<'a>>) {
    let class = match (value, value.type_name()) {
        (_, Some("Location")) => LOCATION,
        (_, Some("SensorEvent")) => SENSOR_EVENT,
        (_, Some("Intent")) => INTENT,
        (trace::Value::Record(_, fields), _) => {
            let inner = fields
                .iter()
                .filter(|it| matches!(it.1, trace::Value::Record(..) | trace::Value::List(_)));
            return inner.for_each(|(name, it)| collect(&place.field(name), it, found));
        }
        (trace::Value::List(items), _) => {
            let inner = items
                .iter()
                .enumerate()
                .filter(|it| it.1.type_name().is_some());
            return inner.for_each(|(at, it)| collect(&place.within(Hop::Item(at)), it, found));
        }
        _ => return,
    };
    found.push(Expected {
        class,
        place: place.clone(),
        value,
        action: value.field("action").text().map(Into::into),
    });
}

/// What a generator can return for these arguments.
fn random_domain(call: &Signature, arguments: &[Value]) -> Option<Domain> {
    let sort = Sort::of(&call.returns)?;
    let bounds = arguments.iter().filter(|it| matches!(it, Value::Number(_)));
    let bounds: Vec<_> = bounds.map(|it| it.number(sort).bits).collect();
    let (low, high) = match (&bounds[..], sort.is_real()) {
        ([], true) if call.name == "nextGaussian" => {
            return Some(Domain::Interval(sort, -8.0, 8.0));
        }
        ([], true) => (0, sort.bits(1.0)),
        (&[high], _) => (0, high),
        (&[low, high], _) => (low, high),
        _ => return Some(Domain::of(&call.returns)),
    };
    Some(match sort {
        Sort::Float => Domain::Interval(
            sort,
            sort.real(low),
            (sort.real(high) as f32).next_down().into(),
        ),
        Sort::Double => Domain::Interval(sort, sort.real(low), sort.real(high).next_down()),
        _ => Domain::Range(sort, low, high.saturating_sub(1)),
    })
}
