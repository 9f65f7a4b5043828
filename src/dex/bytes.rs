//! Little-endian and LEB128 numbers, read with bounds checks and written to a vector.

use super::error::{Error, Result};

const PAST_THE_END: Error = Error::Corrupt("an item runs past the end of the file");

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn at(file: &'a [u8], offset: u32) -> Result<Self> {
        file.get(offset as usize..).map(Cursor).ok_or(PAST_THE_END)
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let (head, rest) = self.0.split_at_checked(length).ok_or(PAST_THE_END)?;
        self.0 = rest;
        Ok(head)
    }

    /// `count` records of `N` bytes. Taking them first bounds whatever is allocated for them.
    pub fn records<const N: usize>(&mut self, count: u32) -> Result<&'a [[u8; N]]> {
        Ok(self.take((count as usize).saturating_mul(N))?.as_chunks().0)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        let Some((&byte, rest)) = self.0.split_first() else {
            return Err(PAST_THE_END);
        };
        self.0 = rest;
        Ok(byte)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16> {
        Ok(u16_at(self.take(2)?, 0))
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        Ok(u32_at(self.take(4)?, 0))
    }

    /// A LEB128 number, and how many bits it was written with.
    #[inline]
    fn leb(&mut self) -> Result<(u32, u32)> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.u8()?;
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok((value, shift + 7));
            }
        }
        Err(Error::Corrupt("a number is longer than five bytes"))
    }

    #[inline]
    pub fn uleb(&mut self) -> Result<u32> {
        Ok(self.leb()?.0)
    }

    pub fn sleb(&mut self) -> Result<i32> {
        let (value, bits) = self.leb()?;
        let unused = 32u32.saturating_sub(bits);
        Ok((value << unused) as i32 >> unused)
    }
}

/// Reads within a record whose length was already checked.
#[inline]
pub(super) fn u16_at(record: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([record[at], record[at + 1]])
}

/// Reads within a record whose length was already checked.
#[inline]
pub(super) fn u32_at(record: &[u8], at: usize) -> u32 {
    let bytes = &record[at..at + 4];
    u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])
}

#[inline]
pub(super) fn set_u16(record: &mut [u8], at: usize, value: u16) {
    record[at..at + 2].copy_from_slice(&value.to_le_bytes());
}

#[inline]
pub(super) fn set_u32(record: &mut [u8], at: usize, value: u32) {
    record[at..at + 4].copy_from_slice(&value.to_le_bytes());
}

/// Appends numbers.
pub(super) trait Put {
    fn u16(&mut self, value: u16);
    fn u32(&mut self, value: u32);
    fn uleb(&mut self, value: u32);
    fn sleb(&mut self, value: i32);
    /// Pads to a multiple of four bytes, and returns the new length.
    fn align(&mut self) -> u32;
}

impl Put for Vec<u8> {
    #[inline]
    fn u16(&mut self, value: u16) {
        self.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn u32(&mut self, value: u32) {
        self.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn uleb(&mut self, mut value: u32) {
        while value >= 0x80 {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8);
    }

    fn sleb(&mut self, mut value: i32) {
        while !(-64..64).contains(&value) {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8 & 0x7f);
    }

    #[inline]
    fn align(&mut self) -> u32 {
        self.resize(self.len().next_multiple_of(4), 0);
        self.len() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn numbers_of_every_length_round_trip(value: i32, shift in 0..32) {
            let value = value >> shift;
            let mut bytes = Vec::new();
            bytes.sleb(value);
            bytes.uleb(value as u32);
            let mut cursor = Cursor(&bytes);
            assert_eq!((cursor.sleb(), cursor.uleb()), (Ok(value), Ok(value as u32)));
            assert!(cursor.0.is_empty());
        }
    }
}
