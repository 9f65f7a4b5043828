//! The format that the runtime writes its log in and reads its plan in.
//!
//! The log is a memory-mapped file that may be cut anywhere, so a record that is short, empty or
//! fails its checksum is the end and no error. One that passes its checksum and cannot be decoded
//! is an error.

use rustc_hash::FxHashSet;

use super::codec::{self, Field, Sink, Source, take};
use super::{Damage, Record, TaskEnd};

const MAGIC: &[u8; 4] = b"RPLG";
const VERSION: u32 = 1;

/// Encodes records for the runtime.
pub fn encode<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<u8> {
    let mut out = [*MAGIC, VERSION.to_le_bytes()].concat();
    let mut payload = Vec::new();
    for record in records {
        payload.clear();
        codec::encode(record, &mut payload);
        out.extend((payload.len() as u32).to_le_bytes());
        out.extend(crc32fast::hash(&payload).to_le_bytes());
        out.extend(&payload);
    }
    out
}

/// Decodes every whole record, leaving out carriers.
pub fn decode(mut bytes: &[u8]) -> Result<Vec<Record>, Damage> {
    let header = take(&mut bytes, 8).unwrap_or(&[0; 8]);
    if header == [0; 8] {
        return Ok(Vec::new());
    }
    if header != [*MAGIC, VERSION.to_le_bytes()].concat() {
        return Err(Damage::Malformed(
            "it is not a log of this version of the runtime",
        ));
    }
    let mut records = Vec::new();
    while let Some(mut payload) = next_payload(&mut bytes) {
        records.push(codec::decode(&mut payload)?);
        if !payload.is_empty() {
            return Err(Damage::Malformed("a record is longer than its fields"));
        }
    }
    drop_carriers(&mut records);
    Ok(records)
}

fn next_payload<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = bytes.number(Field::Count).ok()? as u32;
    let checksum = bytes.number(Field::Count).ok()? as u32;
    let payload = take(bytes, length as usize).ok()?;
    (length != 0 && crc32fast::hash(payload) == checksum).then_some(payload)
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

impl Source for &[u8] {
    fn number(&mut self, field: Field) -> Result<i64, Damage> {
        let mut number = [0; 8];
        number[..width(field)].copy_from_slice(take(self, width(field))?);
        Ok(i64::from_le_bytes(number))
    }

    fn text(&mut self) -> Result<String, Damage> {
        String::from_utf8(Source::bytes(self)?).map_err(|_| Damage::Malformed("text is not UTF-8"))
    }

    fn bytes(&mut self) -> Result<Vec<u8>, Damage> {
        let length = self.number(Field::Count)?;
        take(self, length as usize).map(<[u8]>::to_vec)
    }
}
