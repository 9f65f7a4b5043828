//! Reads a ZIP file's entries, from several threads at once.
//!
//! The `zip` crate parses the directory. The bytes are then read by position, because its own
//! readers borrow the whole archive and cannot use libdeflate, which inflates a DEX file twice
//! as fast.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use zip::{CompressionMethod, ZipArchive};

use super::{Error, Result};

/// The most that an archive may unpack to.
const MAX_UNPACKED: u64 = 8 << 30;
/// The most that is read into memory at once: a manifest, or an APK's DEX files.
const MAX_IN_MEMORY: u64 = 512 << 20;
/// Entries up to this size are inflated in one call even when they could be streamed.
const MAX_IN_ONE_CALL: u64 = 16 << 20;

/// One file in an archive.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub name: String,
    pub deflated: bool,
    pub crc: u32,
    pub size: u64,
    pub stored_size: u64,
    start: u64,
}

#[derive(Debug)]
pub(super) struct Archive {
    pub path: PathBuf,
    pub entries: Vec<Entry>,
    by_name: FxHashMap<String, usize>,
    file: Mutex<File>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(Error::read(path))?;
        let mut magic = [0; 2];
        let starts_as_zip = file.read_exact(&mut magic).is_ok() && &magic == b"PK";
        let damaged = |cause: String| Error::Damaged {
            path: path.to_owned(),
            cause,
        };
        let mut zip = ZipArchive::new(BufReader::with_capacity(1024, &file)).map_err(|cause| {
            if starts_as_zip {
                damaged(format!("it may have been cut short ({cause})"))
            } else {
                Error::NotAnApk {
                    path: path.to_owned(),
                    cause: "it is not a ZIP file".into(),
                }
            }
        })?;
        let mut entries = Vec::with_capacity(zip.len());
        for index in 0..zip.len() {
            let raw = zip
                .by_index_raw(index)
                .map_err(|cause| damaged(cause.to_string()))?;
            // Android takes names as UTF-8, whatever the entry's flags say.
            let name = String::from_utf8_lossy(raw.name_raw()).into_owned();
            if !name.ends_with('/') {
                entries.push(Entry {
                    name,
                    deflated: raw.compression() != CompressionMethod::Stored,
                    crc: raw.crc32(),
                    size: raw.size(),
                    stored_size: raw.compressed_size(),
                    start: raw.data_start().unwrap_or_default(),
                });
            }
        }
        drop(zip);
        if total_size(&entries) > MAX_UNPACKED {
            return Err(Error::TooLarge {
                path: path.to_owned(),
                cause: format!("it unpacks to over {} GiB", MAX_UNPACKED >> 30),
            });
        }
        let names = entries.iter().map(|entry| entry.name.clone());
        Ok(Self {
            path: path.to_owned(),
            by_name: names.zip(0..).collect(),
            entries,
            file: Mutex::new(file),
        })
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.by_name.get(name).map(|&index| &self.entries[index])
    }

    /// The entry's bytes as they are stored.
    pub fn raw(&self, entry: &Entry) -> impl Read + use<'_> {
        self.reader_at(entry.start).take(entry.stored_size)
    }

    pub fn reader_at(&self, position: u64) -> impl Read + use<'_> {
        Cursor {
            file: &self.file,
            position,
        }
    }

    /// Refuses entries that are too large to hold in memory together.
    pub fn check_fits(&self, entries: &[&Entry]) -> Result<()> {
        if total_size(entries.iter().copied()) <= MAX_IN_MEMORY {
            return Ok(());
        }
        let names: Vec<_> = entries.iter().take(3).map(|entry| &*entry.name).collect();
        Err(Error::TooLarge {
            path: self.path.clone(),
            cause: format!(
                "reading {} takes over {} MiB",
                names.join(", "),
                MAX_IN_MEMORY >> 20
            ),
        })
    }

    /// The entry's content, checked against its checksum.
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        self.check_fits(&[entry])?;
        let mut bytes = vec![0; entry.stored_size as usize];
        self.raw(entry)
            .read_exact(&mut bytes)
            .map_err(|cause| self.damaged(entry, cause))?;
        if entry.deflated {
            let mut content = vec![0; entry.size as usize];
            libdeflater::Decompressor::new()
                .deflate_decompress(&bytes, &mut content)
                .map_err(|cause| self.damaged(entry, cause))?;
            bytes = content;
        }
        self.check(entry, crc32fast::hash(&bytes))?;
        Ok(bytes)
    }

    /// Passes the entry's content to `sink` piece by piece, in bounded memory.
    pub fn stream(&self, entry: &Entry, mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if entry.deflated && entry.size <= MAX_IN_ONE_CALL {
            return sink(&self.read(entry)?);
        }
        let content: Box<dyn Read> = match entry.deflated {
            true => Box::new(flate2::read::DeflateDecoder::new(self.raw(entry))),
            false => Box::new(self.raw(entry)),
        };
        let mut content = content.take(entry.size);
        let mut crc = crc32fast::Hasher::new();
        let mut buffer = vec![0; entry.size.min(1 << 16) as usize];
        loop {
            let count = content
                .read(&mut buffer)
                .map_err(|cause| self.damaged(entry, cause))?;
            if count == 0 {
                return self.check(entry, crc.finalize());
            }
            crc.update(&buffer[..count]);
            sink(&buffer[..count])?;
        }
    }

    pub fn extract(&self, entry: &Entry, to: &Path) -> Result<()> {
        let mut file = File::create(to).map_err(Error::write(to))?;
        self.stream(entry, |bytes| {
            file.write_all(bytes).map_err(Error::write(to))
        })
    }

    fn check(&self, entry: &Entry, crc: u32) -> Result<()> {
        match crc == entry.crc {
            true => Ok(()),
            false => Err(self.damaged(entry, "its checksum is wrong")),
        }
    }

    pub fn damaged(&self, entry: &Entry, cause: impl std::fmt::Display) -> Error {
        Error::Damaged {
            path: self.path.clone(),
            cause: format!("{}: {cause}", entry.name),
        }
    }
}

fn total_size<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> u64 {
    let sizes = entries.into_iter().map(|it| it.size.max(it.stored_size));
    sizes.fold(0, u64::saturating_add)
}

/// A position of its own in a shared file.
struct Cursor<'a> {
    file: &'a Mutex<File>,
    position: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
