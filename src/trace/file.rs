//! The trace file: checksummed, compressed chunks, written and read as a stream.
//!
//! A file appears under its name only when it is whole, so one that lacks its summary is damaged.
//! Traces come from strangers: every size is bounded before memory is taken for it.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;

use super::blobs::Shelf;
use super::columns::{self, Packer};
use super::secrets::Secrets;
use super::{
    Action, Damage, Digest, Ending, Header, Life, Record, Seal, Summary, Trace, TraceError,
};

/// The version of the file format.
pub const VERSION: u32 = 1;
const MAGIC: &[u8; 8] = b"RPRTRACE";
/// A block of records is closed once its columns reach this size.
const BLOCK: usize = 4 << 20;
/// The largest chunk, stored or expanded.
const MAX_CHUNK: usize = 128 << 20;
/// The largest header or summary, expanded.
const MAX_DESCRIPTION: usize = 64 << 20;
/// A file may decode to this much, plus [`EXPANSION`] times its own size.
const BASE_BUDGET: u64 = 256 << 20;
const EXPANSION: u64 = 200;
const LEVEL: i32 = 6;

const HEADER: u8 = 1;
const ATTACHMENT: u8 = 2;
const BEGIN: u8 = 3;
const RECORDS: u8 = 4;
const END: u8 = 5;
const SUMMARY: u8 = 6;

/// One step of a trace read as a stream.
#[derive(Debug, PartialEq)]
pub enum Item {
    /// The content of a file that an action refers to by its digest.
    Attachment(Vec<u8>),
    /// A life begins, after these actions.
    Begin(Vec<Action>),
    /// The next records of the life.
    Records(Vec<Record>),
    /// The life ends.
    End(Ending),
}

/// Writes a trace piece by piece. The file is readable by its owner only.
pub struct Writer {
    path: PathBuf,
    out: BufWriter<NamedTempFile>,
    block: Packer,
    summary: Summary,
    seal: Option<Seal>,
}

impl Writer {
    /// Starts a trace that replaces `path` when it is finished.
    pub fn create(path: &Path, header: &Header) -> io::Result<Self> {
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty());
        let mut out = BufWriter::new(NamedTempFile::new_in(folder.unwrap_or(Path::new(".")))?);
        out.write_all(MAGIC)?;
        out.write_all(&VERSION.to_le_bytes())?;
        let summary = Summary::new(header);
        let mut writer = Self {
            path: path.to_owned(),
            out,
            block: Packer::default(),
            summary,
            seal: None,
        };
        writer.describe(HEADER, header)?;
        Ok(writer)
    }

    /// Encrypts everything from here on but the summary.
    pub fn seal(&mut self, seal: Seal) {
        self.seal = Some(seal);
        self.summary.sealed = true;
    }

    /// Stores the content of a file that an action refers to.
    pub fn attach(&mut self, content: &[u8]) -> io::Result<()> {
        self.chunk(ATTACHMENT, &[content])
    }

    /// Begins a life.
    pub fn begin(&mut self, before: &[Action]) -> io::Result<()> {
        self.describe(BEGIN, &before)
    }

    /// Adds a record to the life.
    pub fn push(&mut self, record: &Record) -> io::Result<()> {
        self.summary.add(record);
        self.block.push(record);
        if self.block.size() >= BLOCK {
            self.close_block()?;
        }
        Ok(())
    }

    /// Ends the life.
    pub fn end(&mut self, ending: &Ending) -> io::Result<()> {
        self.close_block()?;
        self.summary.end_life(ending);
        self.describe(END, ending)
    }

    /// Writes the summary, and puts the file in place.
    pub fn finish(mut self) -> io::Result<Summary> {
        let offset = self.out.stream_position()?;
        let summary = self.summary.clone();
        let mut open = summary.clone();
        if let Some(crash) = open.crash.as_mut().filter(|_| summary.sealed) {
            crash.message = None;
        }
        self.describe(SUMMARY, &open)?;
        self.out.write_all(&offset.to_le_bytes())?;
        let file = self.out.into_inner()?;
        file.as_file().sync_data()?;
        file.persist(&self.path)?;
        Ok(summary)
    }

    fn close_block(&mut self) -> io::Result<()> {
        let pieces = self.block.finish();
        self.chunk(
            RECORDS,
            &pieces.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        )
    }

    fn describe(&mut self, kind: u8, description: &impl Serialize) -> io::Result<()> {
        self.chunk(kind, &[&serde_json::to_vec(description)?])
    }

    fn chunk(&mut self, kind: u8, pieces: &[&[u8]]) -> io::Result<()> {
        let mut encoder = zstd::Encoder::new(Vec::new(), LEVEL)?;
        for piece in pieces {
            // Flushing gives each column its own entropy tables.
            encoder.write_all(piece)?;
            encoder.flush()?;
        }
        let mut stored = encoder.finish()?;
        if let Some(seal) = self.seal.as_ref().filter(|_| is_private(kind)) {
            stored = seal.close(&stored, self.out.stream_position()?)?;
        }
        let size: usize = pieces.iter().map(|piece| piece.len()).sum();
        if size > limit(kind) || stored.len() > MAX_CHUNK {
            return Err(io::Error::other(Damage::Limit(
                "the size of one record or attachment",
            )));
        }
        let sizes = [stored.len() as u32, size as u32].map(u32::to_le_bytes);
        let head = [&[kind][..], &sizes[0], &sizes[1]].concat();
        self.out.write_all(&head)?;
        self.out
            .write_all(&checksum(&head, &stored).to_le_bytes())?;
        self.out.write_all(&stored)
    }
}

fn is_private(kind: u8) -> bool {
    !matches!(kind, HEADER | SUMMARY)
}

fn limit(kind: u8) -> usize {
    if matches!(kind, ATTACHMENT | RECORDS) {
        MAX_CHUNK
    } else {
        MAX_DESCRIPTION
    }
}

fn checksum(head: &[u8], stored: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(head);
    hasher.update(stored);
    hasher.finalize()
}

/// Reads a trace in bounded memory, one [`Item`] at a time.
pub struct Reader {
    path: PathBuf,
    input: BufReader<File>,
    budget: u64,
    shelf: Shelf,
    in_life: bool,
    seal: Option<Seal>,
    /// Where the chunk of the summary starts.
    end: u64,
    /// The app, the specs and the sites.
    pub header: Header,
    /// The totals, which were read without touching any record.
    pub summary: Summary,
}

impl Reader {
    /// Opens a trace, reading only its header and its summary.
    pub fn open(path: &Path) -> Result<Self, TraceError> {
        let unreadable = |cause| TraceError::Read {
            path: path.to_owned(),
            cause,
        };
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        let mut reader = Self {
            path: path.to_owned(),
            input: BufReader::new(file),
            budget: BASE_BUDGET + size.saturating_mul(EXPANSION),
            shelf: Shelf::default(),
            in_life: false,
            seal: None,
            end: 0,
            header: Header::default(),
            summary: Summary::default(),
        };
        match reader.array() {
            Ok(magic) if magic == *MAGIC => {}
            Err(error @ TraceError::Read { .. }) => return Err(error),
            _ => return Err(TraceError::NotATrace(reader.path)),
        }
        let version = u32::from_le_bytes(reader.array()?);
        if version != VERSION {
            return Err(TraceError::Version {
                path: reader.path,
                version,
            });
        }
        let first = reader.seek(SeekFrom::Current(0))?;
        let trailer = reader.seek(SeekFrom::End(-8))?;
        reader.end = u64::from_le_bytes(reader.array()?);
        if !(first..trailer).contains(&reader.end) {
            return Err(reader.damaged(Damage::Truncated));
        }
        reader.seek(SeekFrom::Start(reader.end))?;
        reader.summary = reader.description(SUMMARY)?;
        reader.seek(SeekFrom::Start(first))?;
        reader.header = reader.description(HEADER)?;
        Ok(reader)
    }

    /// Opens a sealed trace with this key, rather than the user's.
    pub fn with_seal(self, seal: Seal) -> Self {
        Self {
            seal: Some(seal),
            ..self
        }
    }

    /// The next item, or `None` after the last.
    pub fn next_item(&mut self) -> Result<Option<Item>, TraceError> {
        let position = self
            .input
            .stream_position()
            .map_err(|cause| self.failed(cause))?;
        if position == self.end && !self.in_life {
            return Ok(None);
        }
        let (kind, bytes) = self.chunk()?;
        let item = match (kind, self.in_life) {
            (ATTACHMENT, false) => Ok(Item::Attachment(bytes)),
            (BEGIN, false) => {
                self.shelf.begin_life();
                parse(&bytes).map(Item::Begin)
            }
            (RECORDS, true) => {
                columns::unpack(&bytes, &mut self.budget, &mut self.shelf).map(Item::Records)
            }
            (END, true) => parse(&bytes).map(Item::End),
            _ => Err(MISPLACED),
        };
        self.in_life = matches!(kind, BEGIN | RECORDS);
        item.and_then(checked)
            .map(Some)
            .map_err(|damage| self.damaged(damage))
    }

    fn description<T: DeserializeOwned>(&mut self, expected: u8) -> Result<T, TraceError> {
        let (kind, bytes) = self.chunk()?;
        let description = if kind == expected {
            parse(&bytes)
        } else {
            Err(MISPLACED)
        };
        description.map_err(|damage| self.damaged(damage))
    }

    fn chunk(&mut self) -> Result<(u8, Vec<u8>), TraceError> {
        let place = self
            .input
            .stream_position()
            .map_err(|cause| self.failed(cause))?;
        let [kind] = self.array()?;
        let sizes: [[u8; 4]; 2] = [self.array()?, self.array()?];
        let expected = u32::from_le_bytes(self.array()?);
        let [stored_size, size] = sizes.map(|size| u32::from_le_bytes(size) as usize);
        if stored_size > MAX_CHUNK || size > limit(kind) {
            return Err(self.damaged(Damage::Limit("the size of a chunk")));
        }
        let mut stored = Vec::new();
        let read = self
            .input
            .by_ref()
            .take(stored_size as u64)
            .read_to_end(&mut stored);
        read.map_err(|cause| self.failed(cause))?;
        if checksum(&[&[kind][..], &sizes[0], &sizes[1]].concat(), &stored) != expected {
            return Err(self.damaged(Damage::Checksum));
        }
        if self.summary.sealed && is_private(kind) {
            let users = || {
                Seal::folder()
                    .and_then(|folder| Seal::found_in(&folder))
                    .ok()
            };
            self.seal = self.seal.take().or_else(users);
            let opened = self
                .seal
                .as_ref()
                .and_then(|seal| seal.open(&stored, place));
            stored = opened.ok_or_else(|| TraceError::Sealed(self.path.clone()))?;
        }
        columns::spend(&mut self.budget, size).map_err(|damage| self.damaged(damage))?;
        match zstd::bulk::decompress(&stored, size) {
            Ok(bytes) if bytes.len() == size => Ok((kind, bytes)),
            _ => Err(self.damaged(Damage::Malformed("a chunk does not expand to its size"))),
        }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], TraceError> {
        let mut bytes = [0; N];
        self.input
            .read_exact(&mut bytes)
            .map_err(|cause| self.failed(cause))?;
        Ok(bytes)
    }

    fn seek(&mut self, to: SeekFrom) -> Result<u64, TraceError> {
        self.input.seek(to).map_err(|cause| self.failed(cause))
    }

    fn failed(&self, cause: io::Error) -> TraceError {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => self.damaged(Damage::Truncated),
            _ => TraceError::Read {
                path: self.path.clone(),
                cause,
            },
        }
    }

    fn damaged(&self, damage: Damage) -> TraceError {
        TraceError::Damaged {
            path: self.path.clone(),
            damage,
        }
    }
}

const MISPLACED: Damage = Damage::Malformed("its chunks are out of order");

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Damage> {
    serde_json::from_slice(bytes).map_err(|_| Damage::Malformed("a description is malformed"))
}

/// Refuses what no recording holds, and what would be unsafe to hand to a device.
fn checked(item: Item) -> Result<Item, Damage> {
    match &item {
        Item::Begin(actions) => actions.iter().try_for_each(Action::check)?,
        Item::Records(records) => {
            for record in records {
                match record {
                    Record::Launch(_)
                    | Record::Orphan(_)
                    | Record::Continue
                    | Record::Haste { .. } => {
                        return Err(Damage::Malformed("it holds a record that only plans have"));
                    }
                    Record::Start(start) => drop(Action::of(start).transpose()?),
                    _ => {}
                }
            }
        }
        Item::Attachment(_) | Item::End(_) => {}
    }
    Ok(item)
}

impl Reader {
    /// Reads the whole trace into memory.
    pub fn into_trace(mut self) -> Result<Trace, TraceError> {
        let mut trace = Trace::new(std::mem::take(&mut self.header));
        let (mut before, mut records) = (Vec::new(), Vec::new());
        while let Some(item) = self.next_item()? {
            match item {
                Item::Attachment(bytes) => {
                    drop(trace.attachments.insert(Digest::of(&bytes), bytes))
                }
                Item::Begin(actions) => before = actions,
                Item::Records(more) => records.extend(more),
                Item::End(ending) => trace.lives.push(Life {
                    before: std::mem::take(&mut before),
                    records: std::mem::take(&mut records),
                    ending,
                }),
            }
        }
        Ok(trace)
    }
}

impl Trace {
    /// Reads a whole trace into memory.
    pub fn read(path: &Path) -> Result<Self, TraceError> {
        Reader::open(path)?.into_trace()
    }

    /// Writes the trace, replacing `path` in one step. It is sealed if it saw a credential.
    pub fn write(&self, path: &Path) -> Result<Summary, TraceError> {
        let users = || Seal::kept_in(&Seal::folder()?);
        let seal = (!Secrets::of(self).is_empty()).then(users).transpose();
        let seal = seal.map_err(|cause| TraceError::Write {
            path: path.to_owned(),
            cause,
        })?;
        self.write_with(path, seal)
    }

    /// As [`Trace::write`], with this key or with none.
    pub fn write_with(&self, path: &Path, seal: Option<Seal>) -> Result<Summary, TraceError> {
        let write = || {
            let mut writer = Writer::create(path, &self.header)?;
            seal.into_iter().for_each(|seal| writer.seal(seal));
            self.attachments
                .values()
                .try_for_each(|content| writer.attach(content))?;
            for life in &self.lives {
                writer.begin(&life.before)?;
                life.records
                    .iter()
                    .try_for_each(|record| writer.push(record))?;
                writer.end(&life.ending)?;
            }
            writer.finish()
        };
        write().map_err(|cause| TraceError::Write {
            path: path.to_owned(),
            cause,
        })
    }
}
