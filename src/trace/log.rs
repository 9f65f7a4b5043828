//! The format that the runtime writes its log in and reads its plan in.
//!
//! The log is a memory-mapped file that may be cut anywhere, so a record that is short, empty or
//! fails its checksum is the end and no error. One that passes its checksum and cannot be decoded
//! is an error.

use std::io::{self, BufReader, Read, Write};

use rustc_hash::FxHashSet;

use super::codec::{self, Field, Sink, Source, take};
use super::spill::Spill;
use super::{Blob, Damage, Record, TaskEnd};

const MAGIC: &[u8; 4] = b"RPLG";
const VERSION: u32 = 1;

/// Writes records for the runtime, one at a time.
pub fn write<'a>(
    records: impl IntoIterator<Item = &'a Record>,
    out: &mut dyn Write,
) -> io::Result<()> {
    out.write_all(&[*MAGIC, VERSION.to_le_bytes()].concat())?;
    let mut payload = Vec::new();
    for record in records {
        payload.clear();
        codec::encode(record, &mut payload);
        out.write_all(&(payload.len() as u32).to_le_bytes())?;
        out.write_all(&crc32fast::hash(&payload).to_le_bytes())?;
        out.write_all(&payload)?;
    }
    Ok(())
}

/// As [`write()`], into memory.
pub fn encode<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<u8> {
    let mut out = Vec::new();
    write(records, &mut out).expect("a vector takes every write");
    out
}

/// Reads every whole record, leaving out carriers. Only one is held as bytes at a time.
pub fn read(from: impl Read) -> io::Result<Result<Vec<Record>, Damage>> {
    let (mut from, mut bytes) = (BufReader::new(from), Vec::new());
    if !next_bytes(&mut from, 8, &mut bytes)? || bytes == [0; 8] {
        return Ok(Ok(Vec::new()));
    }
    if bytes != [*MAGIC, VERSION.to_le_bytes()].concat() {
        return Ok(Err(Damage::Malformed(
            "it is not a log of this version of the runtime",
        )));
    }
    let (mut records, mut spill) = (Vec::new(), Spill::default());
    while next_payload(&mut from, &mut bytes)? {
        match Payload::decode(&bytes, &mut spill) {
            Ok(record) => records.push(record),
            Err(damage) => return Ok(Err(damage)),
        }
    }
    drop_carriers(&mut records);
    Ok(Ok(records))
}

/// As [`read`], from memory.
pub fn decode(bytes: &[u8]) -> Result<Vec<Record>, Damage> {
    read(bytes).expect("a slice gives every read")
}

/// Gives `each` the whole records of another file that the runtime wrote in this format.
pub fn payloads(file: &[u8], mut each: impl FnMut(&[u8])) {
    let (mut from, mut bytes) = (file.get(8..).unwrap_or_default(), Vec::new());
    while next_payload(&mut from, &mut bytes).unwrap_or(false) {
        each(&bytes);
    }
}

/// Whether there were that many.
fn next_bytes(from: &mut impl Read, length: u32, bytes: &mut Vec<u8>) -> io::Result<bool> {
    bytes.clear();
    Ok(from.take(length.into()).read_to_end(bytes)? == length as usize)
}

fn next_payload(from: &mut impl Read, bytes: &mut Vec<u8>) -> io::Result<bool> {
    next_bytes(from, 8, bytes)?;
    let &[length, checksum] = bytes.as_chunks().0 else {
        return Ok(false);
    };
    let [length, checksum] = [length, checksum].map(u32::from_le_bytes);
    Ok(length != 0 && next_bytes(from, length, bytes)? && crc32fast::hash(bytes) == checksum)
}

fn drop_carriers(records: &mut Vec<Record>) {
    let mut carriers = FxHashSet::default();
    let mut keep = vec![true; records.len()];
    for (index, record) in records.iter().enumerate().rev() {
        keep[index] = match record {
            Record::End {
                task,
                how: TaskEnd::Carrier,
            } => {
                carriers.insert(*task);
                false
            }
            Record::Start(start) => !carriers.remove(&start.task),
            _ => true,
        };
    }
    let mut keep = keep.into_iter();
    records.retain(|_| keep.next().unwrap_or(true));
}

fn width(field: Field) -> usize {
    match field {
        Field::Tag | Field::Code | Field::ValueTag => 1,
        Field::Site | Field::Ordinal | Field::Count => 4,
        _ => 8,
    }
}

impl Sink for Vec<u8> {
    fn number(&mut self, field: Field, number: i64) {
        self.extend(&number.to_le_bytes()[..width(field)]);
    }

    fn text(&mut self, text: &str) {
        Sink::bytes(self, text.as_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(Field::Count, bytes.len() as i64);
        self.extend(bytes);
    }
}

/// What is left of one record.
struct Payload<'a> {
    rest: &'a [u8],
    spill: &'a mut Spill,
}

impl<'a> Payload<'a> {
    fn decode(rest: &'a [u8], spill: &'a mut Spill) -> Result<Record, Damage> {
        let mut payload = Self { rest, spill };
        let record = codec::decode(&mut payload)?;
        if !payload.rest.is_empty() {
            return Err(Damage::Malformed("a record is longer than its fields"));
        }
        Ok(record)
    }

    fn slice(&mut self) -> Result<&'a [u8], Damage> {
        let length = self.number(Field::Count)?;
        take(&mut self.rest, length as usize)
    }
}

impl Source for Payload<'_> {
    fn number(&mut self, field: Field) -> Result<i64, Damage> {
        let mut number = [0; 8];
        number[..width(field)].copy_from_slice(take(&mut self.rest, width(field))?);
        Ok(i64::from_le_bytes(number))
    }

    fn text(&mut self) -> Result<String, Damage> {
        String::from_utf8(self.bytes()?).map_err(|_| Damage::Malformed("text is not UTF-8"))
    }

    fn bytes(&mut self) -> Result<Vec<u8>, Damage> {
        self.slice().map(<[u8]>::to_vec)
    }

    fn blob(&mut self) -> Result<Blob, Damage> {
        self.slice().map(|bytes| self.spill.keep(bytes))
    }
}
