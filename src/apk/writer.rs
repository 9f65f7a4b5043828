//! Writes an aligned ZIP file with a v2 signature, in one pass.
//!
//! The `zip` crate's writer seeks back to patch headers and has no place for the signing block,
//! so with it the finished file would have to be read, digested and shifted a second time.

use std::io::{self, BufWriter, ErrorKind, Write};

use super::signing_block::ContentDigest;

const LOCAL_HEADER_SIZE: u64 = 30;
const ALIGNMENT_FIELD: u16 = 0xd935;
/// Native libraries are mapped straight from the APK, and the largest page is 16 KiB.
const PAGE: u64 = 16 << 10;
const UTF8_NAMES: u16 = 1 << 11;
/// 1 January 1981, as Android's build tools date every entry, so that output is reproducible.
const DOS_DATE: u16 = 1 << 9 | 1 << 5 | 1;

/// What the ZIP headers say of an entry.
#[derive(Debug, Clone, Copy)]
pub(super) struct Header {
    pub deflated: bool,
    pub crc: u32,
    pub size: u64,
    pub stored_size: u64,
}

pub(super) struct Writer<W: Write> {
    out: BufWriter<W>,
    position: u64,
    directory: Vec<u8>,
    count: u16,
    digest: ContentDigest,
}

/// An archive that lacks only its signing block and its directory.
pub(super) struct Unsigned<W: Write>(Writer<W>);

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> Self {
        Self {
            out: BufWriter::with_capacity(1 << 17, out),
            position: 0,
            directory: Vec::new(),
            count: 0,
            digest: ContentDigest::default(),
        }
    }

    /// Starts an entry. The caller then writes exactly `header.stored_size` bytes.
    pub fn start(&mut self, name: &str, header: Header) -> io::Result<()> {
        self.count = self.count.checked_add(1).ok_or_else(too_large)?;
        let method = if header.deflated { 8 } else { 0 };
        let mut fields = halves(&[20, UTF8_NAMES, method, 0, DOS_DATE]);
        fields.extend(header.crc.to_le_bytes());
        fields.extend(word(header.stored_size)?);
        fields.extend(word(header.size)?);
        fields.extend(
            u16::try_from(name.len())
                .map_err(|_| too_large())?
                .to_le_bytes(),
        );

        self.directory.extend(b"PK\x01\x02\x14\0");
        self.directory.extend(&fields);
        self.directory.extend([0; 12]);
        self.directory.extend(word(self.position)?);
        self.directory.extend(name.as_bytes());

        let padding = match header.deflated {
            true => Vec::new(),
            false => padding(name, self.position + LOCAL_HEADER_SIZE + name.len() as u64),
        };
        let padding_size = (padding.len() as u16).to_le_bytes();
        let parts = [
            &b"PK\x03\x04"[..],
            &fields,
            &padding_size,
            name.as_bytes(),
            &padding,
        ];
        self.write_all(&parts.concat())
    }

    /// Ends the entries, and returns the digest that the signing block must cover.
    pub fn close(mut self) -> io::Result<(Unsigned<W>, ContentDigest)> {
        let mut digest = std::mem::take(&mut self.digest);
        digest.end_section();
        digest.update(&self.directory);
        digest.end_section();
        // The scheme digests the end record as if there were no block before the directory.
        digest.update(&self.end_record(self.position)?);
        Ok((Unsigned(self), digest))
    }

    fn end_record(&self, directory_start: u64) -> io::Result<Vec<u8>> {
        let mut record = b"PK\x05\x06".to_vec();
        record.extend(halves(&[0, 0, self.count, self.count]));
        record.extend(word(self.directory.len() as u64)?);
        record.extend(word(directory_start)?);
        record.extend([0, 0]);
        Ok(record)
    }
}

impl<W: Write> Unsigned<W> {
    pub fn finish(self, signing_block: &[u8]) -> io::Result<()> {
        let Self(mut writer) = self;
        let end = writer.end_record(writer.position + signing_block.len() as u64)?;
        for part in [signing_block, &writer.directory, &end] {
            writer.out.write_all(part)?;
        }
        writer.out.flush()
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write_all(bytes)?;
        self.digest.update(bytes);
        self.position += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The extra field that aligns a stored entry whose data would otherwise start at `start`.
fn padding(name: &str, start: u64) -> Vec<u8> {
    let alignment = if name.ends_with(".so") { PAGE } else { 4 };
    let size = (start + 6).next_multiple_of(alignment) - start;
    let mut field = halves(&[ALIGNMENT_FIELD, size as u16 - 4, alignment as u16]);
    field.resize(size as usize, 0);
    field
}

fn halves(halves: &[u16]) -> Vec<u8> {
    halves.iter().flat_map(|half| half.to_le_bytes()).collect()
}

fn word(value: u64) -> io::Result<[u8; 4]> {
    Ok(u32::try_from(value).map_err(|_| too_large())?.to_le_bytes())
}

fn too_large() -> io::Error {
    let limit = "a signed APK holds at most 4 GiB in 65,535 entries";
    io::Error::new(ErrorKind::FileTooLarge, limit)
}
