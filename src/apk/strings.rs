//! The string pool of a binary XML file.
//!
//! Strings are only ever appended, so every index in the rest of the file stays valid, even in
//! chunks that we do not understand.

use super::xml::{Malformed, chunk, u16_at, u32_at};

pub(super) const CHUNK: u16 = 0x0001;
const HEADER_SIZE: usize = 28;
const UTF8: u32 = 1 << 8;

#[derive(Debug, Clone, Default)]
pub(super) struct Strings {
    utf8: bool,
    offsets: Vec<u32>,
    data: Vec<u8>,
    style_offsets: Vec<u8>,
    styles: Vec<u8>,
}

impl Strings {
    pub fn parse(bytes: &[u8]) -> Result<Self, Malformed> {
        let cut = || Malformed("its string pool is cut short");
        let header = usize::from(u16_at(bytes, 2)?);
        let field = |at| u32_at(bytes, at).map(|value| value as usize);
        let (count, style_count) = (field(8)?, field(12)?);
        let styles_start = match style_count {
            0 => bytes.len(),
            _ => field(24)?,
        };
        let offsets = (0..count).map(|index| u32_at(bytes, header + 4 * index));
        let offsets = offsets.collect::<Result<_, _>>()?;
        let style_offsets = header + 4 * count..header + 4 * (count + style_count);
        Ok(Self {
            utf8: u32_at(bytes, 16)? & UTF8 != 0,
            offsets,
            data: bytes.get(field(20)?..styles_start).ok_or_else(cut)?.into(),
            style_offsets: bytes.get(style_offsets).ok_or_else(cut)?.into(),
            styles: bytes.get(styles_start..).ok_or_else(cut)?.into(),
        })
    }

    pub fn get(&self, index: u32) -> Option<String> {
        let bytes = self
            .data
            .get(*self.offsets.get(index as usize)? as usize..)?;
        if self.utf8 {
            let (_characters, bytes) = short_length(bytes)?;
            let (length, bytes) = short_length(bytes)?;
            return Some(String::from_utf8_lossy(bytes.get(..length)?).into_owned());
        }
        let mut units = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes);
        let length = match usize::from(units.next()?) {
            high @ 0x8000.. => (high & 0x7fff) << 16 | usize::from(units.next()?),
            length => length,
        };
        let units: Vec<u16> = units.take(length).collect();
        Some(String::from_utf16_lossy(&units))
    }

    /// Appends a name, cut to the 32,767 units that both encodings can express.
    pub fn push(&mut self, text: &str) -> u32 {
        self.offsets.push(self.data.len() as u32);
        let units: Vec<u16> = text.encode_utf16().take(0x7fff).collect();
        if self.utf8 {
            let text = &text.as_bytes()[..text.len().min(0x7fff)];
            for length in [units.len(), text.len()] {
                if length > 0x7f {
                    self.data.push((length >> 8) as u8 | 0x80);
                }
                self.data.push(length as u8);
            }
            self.data.extend(text);
            self.data.push(0);
        } else {
            let all = [units.len() as u16].into_iter().chain(units).chain([0]);
            self.data.extend(all.flat_map(u16::to_le_bytes));
        }
        self.offsets.len() as u32 - 1
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let data_start = HEADER_SIZE + 4 * self.offsets.len() + self.style_offsets.len();
        let data_end = (data_start + self.data.len()).next_multiple_of(4);
        let header = [
            self.offsets.len() as u32,
            self.style_offsets.len() as u32 / 4,
            if self.utf8 { UTF8 } else { 0 },
            data_start as u32,
            if self.styles.is_empty() {
                0
            } else {
                data_end as u32
            },
        ];
        let words = header.iter().chain(&self.offsets);
        let mut body: Vec<u8> = words.flat_map(|word| word.to_le_bytes()).collect();
        body.extend(&self.style_offsets);
        body.extend(&self.data);
        body.resize(data_end - 8, 0);
        body.extend(&self.styles);
        chunk(CHUNK, HEADER_SIZE as u16, &body)
    }
}

/// Splits off a length of one or two bytes.
fn short_length(bytes: &[u8]) -> Option<(usize, &[u8])> {
    match bytes {
        [high @ 0x80..=0xff, low, rest @ ..] => {
            Some((usize::from(high & 0x7f) << 8 | usize::from(*low), rest))
        }
        [length, rest @ ..] => Some((usize::from(*length), rest)),
        [] => None,
    }
}
