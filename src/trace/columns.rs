//! Packs a block of records into columns, so that each compresses on its own.
//!
//! A schedule repeats itself in everything but its times. Ids become references to earlier ones,
//! numbers become differences, and each distinct string is stored once, which leaves the compressor
//! long runs of the same few bytes. A block takes only large byte strings from earlier ones, so a
//! file reads as a stream.

use rustc_hash::FxHashMap;

use super::blobs::{Shelf, Written};
use super::codec::{self, Field, Sink, Source, take};
use super::reals::Series;
use super::{Blob, Damage, NameId, Record, audio, guess};

/// The columns after those of the [`Field`]s.
const NEW_IDS: usize = Field::Float as usize + 1;
const TEXT_CODES: usize = NEW_IDS + 1;
const LENGTHS: usize = TEXT_CODES + 1;
const TEXTS: usize = LENGTHS + 1;
const BLOBS: usize = TEXTS + 1;
const BLOB_CODES: usize = BLOBS + 1;
const REAL_FORMS: usize = BLOB_CODES + 1;
const SOUND: usize = REAL_FORMS + 1;
const COLUMNS: usize = SOUND + 1;

/// Where the bytes of a value are. The codes after these count the large ones stored before.
const IN_BLOBS: u64 = 0;
const IN_SOUND: u64 = 1;
const REPEATED: u64 = 2;

/// How many of the ids used last are referred to by their recency.
const RECENT: usize = 16;

/// How many runs of a name may be missing, as carriers are, before a task's id is stored whole.
const MISSING_RUNS: u64 = 256;

/// The ids of one sort seen so far. Code 0 is a new id, the next are recent ones, and the rest
/// count from the first id seen.
#[derive(Default)]
struct Ids {
    seen: Vec<i64>,
    positions: FxHashMap<i64, usize>,
    recent: Vec<i64>,
}

impl Ids {
    fn code(&self, id: i64) -> u64 {
        let recent = self.recent.iter().position(|&other| other == id);
        let position = recent.or_else(|| self.positions.get(&id).map(|at| at + RECENT));
        position.map_or(0, |position| position as u64 + 1)
    }

    fn id(&self, code: u64) -> Option<i64> {
        let position = usize::try_from(code - 1).ok()?;
        match position.checked_sub(RECENT) {
            Some(position) => self.seen.get(position).copied(),
            None => self.recent.get(position).copied(),
        }
    }

    fn newest(&self) -> i64 {
        self.seen.last().copied().unwrap_or(0)
    }

    fn used(&mut self, id: i64, is_new: bool) {
        if is_new {
            self.positions.insert(id, self.seen.len());
            self.seen.push(id);
        }
        self.recent.retain(|&other| other != id);
        self.recent.truncate(RECENT - 1);
        self.recent.insert(0, id);
    }
}

/// What the packer and the unpacker both remember, in step.
#[derive(Default)]
struct History {
    ids: [Ids; 4],
    time: i64,
    context: u64,
    numbers: FxHashMap<u64, i64>,
    reals: FxHashMap<u64, Series>,
    /// The run that each name is expected to make next.
    runs: FxHashMap<NameId, u64>,
}

impl History {
    fn ids(&mut self, field: Field) -> Option<&mut Ids> {
        match field {
            Field::Task | Field::OtherTask => Some(&mut self.ids[0]),
            Field::Name => Some(&mut self.ids[1]),
            Field::Looper => Some(&mut self.ids[2]),
            Field::Site => Some(&mut self.ids[3]),
            _ => None,
        }
    }

    fn series(&mut self) -> &mut Series {
        self.reals.entry(self.context).or_default()
    }

    /// The number that the next one of `field` is stored as a difference from.
    fn previous(&mut self, field: Field) -> Option<&mut i64> {
        match field {
            Field::Time => Some(&mut self.time),
            Field::Int => Some(self.numbers.entry(self.context).or_default()),
            _ => None,
        }
    }
}

/// Collects records into columns.
#[derive(Default)]
pub(super) struct Packer {
    columns: [Vec<u8>; COLUMNS],
    history: History,
    texts: FxHashMap<String, u64>,
    /// The next run of each name that earlier blocks had more than once.
    earlier_runs: FxHashMap<NameId, u64>,
    written: Written,
}

impl Packer {
    pub fn push(&mut self, record: &Record) {
        codec::encode(record, self);
        let (field, id, guess) = match record {
            Record::Name(name) => {
                let mut guesses = (0..).map_while(|rule| guess::name(name, rule));
                (
                    Field::Name,
                    name.id.0,
                    guesses
                        .position(|id| id == name.id.0)
                        .map(|rule| rule as u64),
                )
            }
            Record::Start(start) => {
                let next = self.history.runs.entry(start.name).or_default();
                let first = self
                    .earlier_runs
                    .get(&start.name)
                    .map_or(*next, |run| *run.max(next));
                let run = (first..first + MISSING_RUNS)
                    .find(|&run| guess::task(start.name, run) == start.task.0);
                (
                    Field::Task,
                    start.task.0,
                    run.map(|run| run - std::mem::replace(next, run + 1)),
                )
            }
            _ => return,
        };
        put(
            &mut self.columns[Field::Declared as usize],
            guess.map_or(0, |guess| guess + 1),
        );
        match self.history.ids(field).filter(|_| guess.is_some()) {
            Some(ids) => ids.used(id, true),
            None => self.number(field, id),
        }
    }

    /// The bytes collected so far.
    pub fn size(&self) -> usize {
        self.columns.iter().map(Vec::len).sum()
    }

    /// Ends the block, and gives it in pieces: the columns' lengths, then each column.
    pub fn finish(&mut self) -> Vec<Vec<u8>> {
        let Self {
            mut columns,
            history,
            mut earlier_runs,
            written,
            ..
        } = std::mem::take(self);
        self.written = written;
        let pcm = std::mem::take(&mut columns[SOUND]);
        put(&mut columns[SOUND], pcm.len() as u64 / 2);
        audio::compress(&pcm, &mut columns[SOUND]);
        earlier_runs.extend(history.runs.into_iter().filter(|(_, run)| *run > 1));
        self.earlier_runs = earlier_runs;
        let mut lengths = Vec::new();
        columns
            .iter()
            .for_each(|column| put(&mut lengths, column.len() as u64));
        [lengths].into_iter().chain(columns).collect()
    }
}

impl Sink for Packer {
    fn number(&mut self, field: Field, number: i64) {
        if field == Field::Declared {
            // It is guessed from the rest of its record, once that has been stored.
            return;
        }
        let stored = if let Some(ids) = self.history.ids(field) {
            let code = ids.code(number);
            if code == 0 {
                put(
                    &mut self.columns[NEW_IDS],
                    zigzag(number.wrapping_sub(ids.newest())),
                );
            }
            ids.used(number, code == 0);
            code
        } else if field == Field::Float {
            let (form, step) = self.history.series().pack(f64::from_bits(number as u64));
            put(&mut self.columns[REAL_FORMS], form.into());
            zigzag(step)
        } else if let Some(previous) = self.history.previous(field) {
            zigzag(number.wrapping_sub(std::mem::replace(previous, number)))
        } else {
            number as u64
        };
        put(&mut self.columns[field as usize], stored);
    }

    fn text(&mut self, text: &str) {
        let code = self.texts.get(text).copied().unwrap_or(0);
        put(&mut self.columns[TEXT_CODES], code);
        if code == 0 {
            self.texts
                .insert(text.to_owned(), self.texts.len() as u64 + 1);
            put(&mut self.columns[LENGTHS], text.len() as u64);
            self.columns[TEXTS].extend(text.as_bytes());
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        put(&mut self.columns[LENGTHS], bytes.len() as u64);
        self.columns[BLOBS].extend(bytes);
    }

    fn blob(&mut self, bytes: &[u8], is_sound: bool) {
        if is_sound && bytes.len().is_multiple_of(2) {
            put(&mut self.columns[BLOB_CODES], IN_SOUND);
            put(&mut self.columns[LENGTHS], bytes.len() as u64);
            self.columns[SOUND].extend(bytes);
        } else if let Some(number) = self.written.earlier(bytes) {
            put(&mut self.columns[BLOB_CODES], REPEATED + number);
        } else {
            put(&mut self.columns[BLOB_CODES], IN_BLOBS);
            self.bytes(bytes);
        }
    }

    fn context(&mut self, context: u64) {
        self.history.context = context;
    }
}

/// Decodes a block, taking what its records occupy in memory out of `budget`.
pub(super) fn unpack(
    mut block: &[u8],
    budget: &mut u64,
    shelf: &mut Shelf,
) -> Result<Vec<Record>, Damage> {
    let lengths = (0..COLUMNS)
        .map(|_| get(&mut block))
        .collect::<Result<Vec<_>, _>>()?;
    let mut columns: [&[u8]; COLUMNS] = Default::default();
    for (column, length) in columns.iter_mut().zip(lengths) {
        *column = take(&mut block, length as usize)?;
    }
    let samples = get(&mut columns[SOUND])? as usize;
    spend(budget, samples.saturating_mul(2))?;
    let pcm = audio::expand(columns[SOUND], samples)?;
    columns[SOUND] = &pcm;
    let mut from = Unpacker {
        shelf,
        columns,
        history: History::default(),
        texts: Vec::new(),
        budget,
    };
    let mut records = Vec::new();
    while !from.columns[Field::Tag as usize].is_empty() {
        let mut record = codec::decode(&mut from)?;
        from.declare(&mut record)?;
        records.push(record);
    }
    Ok(records)
}

struct Unpacker<'a> {
    columns: [&'a [u8]; COLUMNS],
    history: History,
    texts: Vec<&'a str>,
    budget: &'a mut u64,
    shelf: &'a mut Shelf,
}

impl<'a> Unpacker<'a> {
    /// Fills in the id that a record declares.
    fn declare(&mut self, record: &mut Record) -> Result<(), Damage> {
        let mut stored_guess =
            || get(&mut self.columns[Field::Declared as usize]).map(|code| code.checked_sub(1));
        let (field, guessed, id) = match record {
            Record::Name(name) => {
                let guessed = stored_guess()?.map(|rule| guess::name(name, rule).ok_or(DANGLING));
                (Field::Name, guessed.transpose()?, &mut name.id.0)
            }
            Record::Start(start) => {
                let guessed = stored_guess()?.map(|missing| {
                    let next = self.history.runs.entry(start.name).or_default();
                    let run = next.wrapping_add(missing);
                    *next = run.wrapping_add(1);
                    guess::task(start.name, run)
                });
                (Field::Task, guessed, &mut start.task.0)
            }
            _ => return Ok(()),
        };
        *id = match guessed.zip(self.history.ids(field)) {
            Some((id, ids)) => {
                ids.used(id, true);
                id
            }
            None => self.number(field)?,
        };
        Ok(())
    }

    fn slice(&mut self, column: usize) -> Result<&'a [u8], Damage> {
        let length = get(&mut self.columns[LENGTHS])?;
        take(&mut self.columns[column], length as usize)
    }
}

pub(super) const DANGLING: Damage =
    Damage::Malformed("a record refers to something that it does not hold");

impl Source for Unpacker<'_> {
    fn number(&mut self, field: Field) -> Result<i64, Damage> {
        if field == Field::Declared {
            return Ok(0);
        }
        let stored = get(&mut self.columns[field as usize])?;
        if let Some(ids) = self.history.ids(field) {
            let id = match stored {
                0 => ids
                    .newest()
                    .wrapping_add(unzigzag(get(&mut self.columns[NEW_IDS])?)),
                code => ids.id(code).ok_or(DANGLING)?,
            };
            ids.used(id, stored == 0);
            Ok(id)
        } else if field == Field::Float {
            let form = get(&mut self.columns[REAL_FORMS])? as u8;
            Ok(self
                .history
                .series()
                .unpack(form, unzigzag(stored))
                .to_bits() as i64)
        } else if let Some(previous) = self.history.previous(field) {
            *previous = previous.wrapping_add(unzigzag(stored));
            Ok(*previous)
        } else {
            Ok(stored as i64)
        }
    }

    fn text(&mut self) -> Result<String, Damage> {
        let text = match get(&mut self.columns[TEXT_CODES])? {
            0 => {
                let text = str::from_utf8(self.slice(TEXTS)?);
                let text = text.map_err(|_| Damage::Malformed("text is not UTF-8"))?;
                self.texts.push(text);
                text
            }
            code => self.texts.get(code as usize - 1).ok_or(DANGLING)?,
        };
        self.charge(size_of::<String>() + text.len())?;
        Ok(text.to_owned())
    }

    fn bytes(&mut self) -> Result<Vec<u8>, Damage> {
        let bytes = self.slice(BLOBS)?;
        self.charge(bytes.len())?;
        Ok(bytes.to_vec())
    }

    fn blob(&mut self) -> Result<Blob, Damage> {
        let column = match get(&mut self.columns[BLOB_CODES])? {
            IN_BLOBS => BLOBS,
            IN_SOUND => SOUND,
            code => return self.shelf.repeat(code - REPEATED),
        };
        let bytes = self.slice(column)?;
        self.charge(bytes.len())?;
        Ok(self.shelf.keep(bytes, column == BLOBS))
    }

    fn context(&mut self, context: u64) {
        self.history.context = context;
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Damage> {
        spend(self.budget, bytes)
    }
}

/// Takes `bytes` of memory out of what a file is allowed.
pub(super) fn spend(budget: &mut u64, bytes: usize) -> Result<(), Damage> {
    let left = budget.checked_sub(bytes as u64);
    *budget = left.ok_or(Damage::Limit("how far a file may expand"))?;
    Ok(())
}

fn zigzag(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)) as u64
}

fn unzigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

fn put(column: &mut Vec<u8>, number: u64) {
    let mut varint = [0; 10];
    if let Ok(bytes) = postcard::to_slice(&number, &mut varint) {
        column.extend_from_slice(bytes);
    }
}

fn get(column: &mut &[u8]) -> Result<u64, Damage> {
    let (number, rest) = postcard::take_from_bytes(column).map_err(|_| Damage::Truncated)?;
    *column = rest;
    Ok(number)
}
