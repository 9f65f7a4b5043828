//! Keeps a long recording's frames and sound out of memory.
//!
//! A minute of camera frames is a gigabyte, while everything else in its trace is a few megabytes.
//! So once a decoder has given out [`IN_MEMORY`] bytes, it writes further ones to nameless temporary
//! files. Those are mapped, so that a [`Blob`] is a slice wherever it lies.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::{env, fmt};

use memmap2::{Mmap, UncheckedAdvice};

/// A shorter byte string is not worth a system call.
const SMALLEST: usize = 1 << 10;
/// A trace with fewer bytes than this never touches the disk.
const IN_MEMORY: usize = 8 << 20;
/// The size of one temporary file, which goes with the last blob in it.
const SEGMENT: usize = 8 << 20;
/// How many of the files read last keep their pages in this process.
const RESIDENT: usize = 3;

/// Bytes that never change. A clone shares them.
#[derive(Clone)]
pub struct Blob(Place);

#[derive(Clone)]
enum Place {
    Memory(Arc<[u8]>),
    Disk(Arc<Mmap>, Range<u32>),
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Place::Memory(bytes) => bytes,
            Place::Disk(map, range) => {
                note_reading(map);
                &map[range.start as usize..range.end as usize]
            }
        }
    }
}

/// Gives back the pages of the file that was read longest ago.
fn note_reading(map: &Arc<Mmap>) {
    static READ: Mutex<VecDeque<Weak<Mmap>>> = Mutex::new(VecDeque::new());
    let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
    read.retain(|other| other.as_ptr() != Arc::as_ptr(map));
    read.push_front(Arc::downgrade(map));
    if read.len() > RESIDENT
        && let Some(old) = read.pop_back().and_then(|old| old.upgrade())
    {
        // SAFETY: the mapping is shared and read-only, so a slice of it that is still in use reads
        // the same bytes from the file again.
        let _ = unsafe { old.unchecked_advise(UncheckedAdvice::DontNeed) };
    }
}

impl AsRef<[u8]> for Blob {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl<T: Into<Arc<[u8]>>> From<T> for Blob {
    fn from(bytes: T) -> Self {
        Self(Place::Memory(bytes.into()))
    }
}

impl FromIterator<u8> for Blob {
    fn from_iter<I: IntoIterator<Item = u8>>(bytes: I) -> Self {
        Self(Place::Memory(bytes.into_iter().collect()))
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Blob {}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// Makes the blobs of one log or file.
#[derive(Default)]
pub(super) struct Spill {
    given: usize,
    open: Option<Segment>,
    has_failed: bool,
}

impl Spill {
    /// A copy of `bytes`. It stays in memory if the disk has no room for it.
    pub fn keep(&mut self, bytes: &[u8]) -> Blob {
        self.given = self.given.saturating_add(bytes.len());
        if self.given > IN_MEMORY && bytes.len() >= SMALLEST && !self.has_failed {
            match self.write(bytes) {
                Ok(blob) => return blob,
                Err(_) => self.has_failed = true,
            }
        }
        bytes.into()
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<Blob> {
        let has_room = |it: &Segment| it.map.len() - it.used as usize >= bytes.len();
        let segment = match self.open.take().filter(has_room) {
            Some(segment) => segment,
            None => Segment::create(SEGMENT.max(bytes.len()))?,
        };
        let segment = self.open.insert(segment);
        let start = segment.used;
        segment.file.write_all(bytes)?;
        segment.used += u32::try_from(bytes.len()).map_err(io::Error::other)?;
        Ok(Blob(Place::Disk(segment.map.clone(), start..segment.used)))
    }
}

struct Segment {
    file: File,
    map: Arc<Mmap>,
    used: u32,
}

impl Segment {
    fn create(size: usize) -> io::Result<Self> {
        // Many systems keep /tmp in memory.
        let folder = env::var_os("TMPDIR").unwrap_or_else(|| "/var/tmp".into());
        let file = tempfile::tempfile_in(folder).or_else(|_| tempfile::tempfile())?;
        file.set_len(size as u64)?;
        // SAFETY: the file has no name, and each part of it is written once, before it is read.
        let map = Arc::new(unsafe { Mmap::map(&file) }?);
        Ok(Self { file, map, used: 0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_first_megabytes_blobs_lie_on_disk_and_keep_their_bytes() {
        let content = |number: u8| vec![number; (3 << 20) + usize::from(number)];
        let mut spill = Spill::default();
        let blobs = Vec::from_iter((0..16).map(|number| spill.keep(&content(number))));
        let (small, huge) = (spill.keep(b"small"), spill.keep(&vec![7; SEGMENT + 1]));
        drop(spill);

        let is_in_memory = |blob: &&Blob| matches!(blob.0, Place::Memory(_));
        assert_eq!(blobs.iter().filter(is_in_memory).count(), 2);
        assert!(is_in_memory(&&small) && !is_in_memory(&&huge));
        // The first slices are still in use when their pages are given back.
        let slices = Vec::from_iter(blobs.iter().map(Blob::as_ref));
        assert!((0..).zip(slices).all(|(number, it)| it == content(number)));
        assert!(huge == vec![7; SEGMENT + 1].into());
    }
}
