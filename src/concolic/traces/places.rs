//! The places in a trace that hold inputs, and the edit that gives one another value.

use rustc_hash::FxHashMap;

use super::typing;
use crate::concolic::term::Sort;
use crate::concolic::texts::literal;
use crate::concolic::variable::{Assignment, Domain, Name, Step, Symbols, Variable};
use crate::trace::{Action, Life, Record, SiteId, TaskId, Trace, Value};

/// A record, by the key that a replay keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Task(TaskId),
    Value(TaskId, SiteId, i32),
}

impl Key {
    pub fn of(record: &Record) -> Option<(Self, &Value)> {
        match record {
            Record::Start(start) => Some((Self::Task(start.task), &start.payload)),
            Record::Value {
                task,
                site,
                ordinal,
                value,
            } => Some((Self::Value(*task, *site, *ordinal), value)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Hop {
    Field(String),
    Item(usize),
}

/// What the value at a place is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Number,
    /// A reading of the clock with this name. Later readings move with it.
    Clock(String),
    /// The first edit of a stretch of typing.
    Typed,
    /// An intent, of which the input is whether it has extras at all,
    Extras,
    /// whether it has this one,
    Has(String),
    /// or this extra's value, of this type.
    Extra(String, String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub life: usize,
    pub key: Key,
    pub hops: Vec<Hop>,
    pub role: Role,
}

impl Place {
    pub fn within(&self, hop: Hop) -> Self {
        let mut inner = self.clone();
        inner.hops.push(hop);
        inner
    }

    pub fn field(&self, name: &str) -> Self {
        self.within(Hop::Field(name.into()))
    }
}

/// The value of an input.
#[derive(Clone, PartialEq)]
pub enum Given {
    Absent,
    Number(Sort, i64),
    Text(Vec<i64>),
}

/// Every place that a run has read, with its variable and its name for people.
#[derive(Default)]
pub struct Places {
    all: Vec<(Place, Variable, String)>,
    positions: FxHashMap<Place, usize>,
}

impl Places {
    pub fn declare(
        &mut self,
        symbols: &mut Symbols,
        place: Place,
        domain: Domain,
        words: impl FnOnce() -> String,
    ) -> Variable {
        let all = &mut self.all;
        let position = *self.positions.entry(place).or_insert_with_key(|place| {
            all.push((
                place.clone(),
                symbols.declare(Name::Root(all.len() as u32), || domain),
                words(),
            ));
            all.len() - 1
        });
        all[position].1
    }

    /// Edits `trace`, whose inputs are `old`, so that they are `new`. Returns what it changed.
    pub fn apply(
        &self,
        symbols: &Symbols,
        old: &Assignment,
        new: &Assignment,
        trace: &mut Trace,
    ) -> Vec<(Variable, String, String)> {
        let mut changes = Vec::new();
        let mut readings: FxHashMap<(usize, &str), FxHashMap<Key, i64>> = FxHashMap::default();
        for (place, variable, words) in self.all.iter().filter(|it| old.contains_key(&it.1)) {
            let given = given(symbols, *variable, new);
            let Some(life) = trace
                .lives
                .get_mut(place.life)
                .filter(|_| given != self::given(symbols, *variable, old))
            else {
                continue;
            };
            match (&place.role, &given) {
                (Role::Clock(clock), &Given::Number(_, time)) => drop(
                    readings
                        .entry((place.life, clock))
                        .or_default()
                        .insert(place.key, time),
                ),
                (Role::Typed, Given::Text(units)) => typing::replace(life, place.key, &text(units)),
                _ => drop(set(life, place, &given)),
            }
            changes.push((*variable, words.clone(), describe(&place.role, &given)));
        }
        for ((life, clock), readings) in readings {
            let sites = trace
                .header
                .sites
                .iter()
                .filter(|it| super::sources::clock(it).as_deref() == Some(clock));
            let sites: Vec<_> = sites.map(|it| it.id).collect();
            move_clock(&mut trace.lives[life], &sites, &readings);
        }
        changes
    }
}

fn given(symbols: &Symbols, variable: Variable, values: &Assignment) -> Given {
    let part = |step| {
        symbols
            .find(Name::Part(variable, step))
            .map(|it| symbols.value(it, values))
    };
    match (symbols.domain(variable), symbols.value(variable, values)) {
        (Domain::Pointer(_), 0) => Given::Absent,
        (Domain::Pointer(_), _) => {
            let length = part(Step::Length).unwrap_or(0) as u32;
            Given::Text(
                (0..length)
                    .filter_map(|it| part(Step::Element(it)))
                    .collect(),
            )
        }
        (domain, bits) => Given::Number(domain.sort(), bits),
    }
}

fn text(units: &[i64]) -> String {
    String::from_utf16_lossy(&units.iter().map(|&it| it as u16).collect::<Vec<_>>())
}

fn describe(role: &Role, given: &Given) -> String {
    match (role, given) {
        (_, Given::Absent) | (Role::Has(_), Given::Number(_, 0)) => "absent".into(),
        (Role::Extras | Role::Has(_), _) => "present".into(),
        (Role::Extra(_, ty), Given::Number(_, bits)) if ty == "Z" => (*bits != 0).to_string(),
        (_, Given::Text(units)) => literal(units.iter().copied(), '"'),
        (_, Given::Number(Sort::Float, bits)) => format!("{:?}", f32::from_bits(*bits as u32)),
        (_, Given::Number(Sort::Double, bits)) => format!("{:?}", Sort::Double.real(*bits)),
        (_, Given::Number(_, bits)) => bits.to_string(),
    }
}

fn set(life: &mut Life, place: &Place, given: &Given) -> Option<()> {
    let record = life
        .records
        .iter_mut()
        .find(|it| Key::of(it).is_some_and(|it| it.0 == place.key))?;
    if let Record::Start(start) = record
        && let Some(Ok(mut action)) = Action::of(start)
    {
        set_broadcast(&mut action, &place.role, given)?;
        start.payload = Value::Text(action.encode());
        return Some(());
    }
    let mut value = match record {
        Record::Start(start) => &mut start.payload,
        Record::Value { value, .. } => value,
        _ => return None,
    };
    for hop in &place.hops {
        value = match (value, hop) {
            (Value::List(items), Hop::Item(at)) => items.get_mut(*at)?,
            (value, Hop::Field(name)) => entry(value, name)?,
            _ => return None,
        };
    }
    if let (Role::Number, &Given::Number(sort, bits)) = (&place.role, given) {
        *value = if matches!(value, Value::Bool(_)) {
            Value::Bool(bits != 0)
        } else {
            number(sort, bits)
        };
        return Some(());
    }
    let extras = entry(value, "extras")?;
    if *extras == Value::Null {
        *extras = Value::Record("Bundle".into(), Vec::new());
    }
    match (&place.role, given, extras) {
        (Role::Extras, Given::Absent, extras) => *extras = Value::Null,
        (Role::Has(key), Given::Number(_, 0), Value::Record(_, fields))
        | (Role::Extra(key, _), Given::Absent, Value::Record(_, fields)) => {
            fields.retain(|it| *it.0 != **key);
        }
        (Role::Has(key), _, extras) => drop(entry(extras, key)),
        (Role::Extra(key, ty), given, extras) => *entry(extras, key)? = extra(ty, given),
        _ => {}
    }
    Some(())
}

/// A record's field, added as null if it is missing.
fn entry<'a>(record: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    let Value::Record(_, fields) = record else {
        return None;
    };
    let at = fields
        .iter()
        .position(|it| *it.0 == *name)
        .unwrap_or_else(|| {
            fields.push((name.into(), Value::Null));
            fields.len() - 1
        });
    Some(&mut fields[at].1)
}

fn number(sort: Sort, bits: i64) -> Value {
    if sort.is_real() {
        Value::Float(sort.real(bits))
    } else {
        Value::Int(bits)
    }
}

/// An extra as the runtime's `Forms` writes it.
fn extra(ty: &str, given: &Given) -> Value {
    let (sort, bits) = match given {
        Given::Absent => return Value::Null,
        Given::Text(units) => return Value::Text(text(units)),
        &Given::Number(sort, bits) => (sort, bits),
    };
    let class = match ty {
        "Z" => return Value::Bool(bits != 0),
        "I" => "Integer",
        "F" => "Float",
        "S" => "Short",
        "B" => "Byte",
        "C" => "Character",
        _ => return number(sort, bits),
    };
    Value::Record(class.into(), vec![("value".into(), number(sort, bits))])
}

/// A broadcast to a manifest's receiver is sent again by the host, from its action.
fn set_broadcast(action: &mut Action, role: &Role, given: &Given) -> Option<()> {
    let Action::Broadcast { extras, .. } = action else {
        return None;
    };
    match (role, given) {
        (Role::Extras, Given::Absent) => extras.clear(),
        (Role::Extras, _) => drop(extras.insert("reprise".into(), true.into())),
        (Role::Has(key), Given::Number(_, 0)) | (Role::Extra(key, _), Given::Absent) => {
            drop(extras.remove(key))
        }
        (Role::Has(key), _) => drop(extras.entry(key.clone()).or_insert(false.into())),
        (Role::Extra(key, ty), given) => {
            let value = match *given {
                Given::Number(_, bits) if ty == "Z" => (bits != 0).into(),
                Given::Number(sort, bits) if sort.is_real() => sort.real(bits).into(),
                Given::Number(_, bits) => bits.into(),
                Given::Text(ref units) => text(units).into(),
                Given::Absent => return None,
            };
            extras.insert(key.clone(), value);
        }
        _ => {}
    }
    Some(())
}

/// Sets some readings of one clock. The others keep their distance, and none goes back.
fn move_clock(life: &mut Life, sites: &[SiteId], readings: &FxHashMap<Key, i64>) {
    let (mut offset, mut latest) = (None, i64::MIN);
    let mut times: Vec<(Key, &mut i64)> = Vec::new();
    for record in &mut life.records {
        if let Record::Value {
            task,
            site,
            ordinal,
            value: Value::Int(time),
        } = record
            && sites.contains(site)
        {
            times.push((Key::Value(*task, *site, *ordinal), time));
        }
    }
    // A clock that is set back was behind all along.
    if let Some((wanted, time)) = times
        .iter()
        .find_map(|(key, time)| Some((readings.get(key)?, **time)))
    {
        offset = Some(wanted.saturating_sub(time)).filter(|&it| it < 0);
    }
    for (key, time) in times {
        offset = readings
            .get(&key)
            .map(|wanted| wanted.saturating_sub(*time))
            .or(offset);
        latest = latest.max(time.saturating_add(offset.unwrap_or(0)));
        *time = latest;
    }
}
