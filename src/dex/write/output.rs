//! The file being written: its sections, map, header and checksums.

use sha1::{Digest, Sha1};

use super::numbering::Numbering;
use crate::dex::bytes::{Put, set_u32};
use crate::dex::class::Class;
use crate::dex::error::{Result, ensure};
use crate::dex::ids::Table;
use crate::dex::pool::Pool;
use crate::dex::read::{HEADER_SIZE, LITTLE_ENDIAN, MAX_SHARING};

/// The kinds of section, by their codes in the map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Header = 0,
    StringIds = 1,
    TypeIds = 2,
    ProtoIds = 3,
    FieldIds = 4,
    MethodIds = 5,
    ClassDefs = 6,
    CallSiteIds = 7,
    MethodHandles = 8,
    Map = 0x1000,
    TypeLists = 0x1001,
    AnnotationSetLists = 0x1002,
    AnnotationSets = 0x1003,
    ClassData = 0x2000,
    Code = 0x2001,
    StringData = 0x2002,
    DebugInfo = 0x2003,
    Annotations = 0x2004,
    EncodedArrays = 0x2005,
    AnnotationDirectories = 0x2006,
}

/// The size of one entry of each fixed-size section, by its code.
const ENTRY_SIZES: [usize; 9] = [HEADER_SIZE, 4, 4, 12, 8, 8, 32, 4, 8];

struct Extent {
    section: Section,
    count: u32,
    offset: u32,
}

pub(super) struct Output {
    pub bytes: Vec<u8>,
    /// In file order. The fixed-size sections come first, each at the position of its code.
    extents: Vec<Extent>,
    data_start: u32,
    /// More than any honest input needs.
    limit: usize,
}

impl Output {
    /// Reserves the header and the id tables.
    pub fn new(pool: &Pool, classes: &[&Class], numbering: &Numbering) -> Self {
        let ids = |table| numbering.order(table).len();
        let mut end = 0;
        let extents = [
            (Section::Header, 1),
            (Section::StringIds, ids(Table::String)),
            (Section::TypeIds, ids(Table::Type)),
            (Section::ProtoIds, ids(Table::Proto)),
            (Section::FieldIds, ids(Table::Field)),
            (Section::MethodIds, ids(Table::Method)),
            (Section::ClassDefs, classes.len()),
            (Section::CallSiteIds, ids(Table::CallSite)),
            (Section::MethodHandles, ids(Table::MethodHandle)),
        ]
        .map(|(section, count)| {
            let offset = if count == 0 { 0 } else { end as u32 };
            end += count * ENTRY_SIZES[section as usize];
            Extent {
                section,
                count: count as u32,
                offset,
            }
        });

        let methods = classes.iter().flat_map(|class| &class.methods);
        let code: usize = methods
            .flat_map(|method| &method.code)
            .map(|code| code.item.len())
            .sum();
        // Untouched capacity costs no memory, whereas growing would copy the file.
        let mut bytes = Vec::with_capacity(end + code + pool.file.len());
        bytes.resize(end, 0);
        let limit = (bytes.capacity() * MAX_SHARING).max(64 << 20);
        Output {
            bytes,
            extents: extents.into(),
            data_start: end as u32,
            limit,
        }
    }

    /// One entry of a fixed-size section.
    #[inline]
    pub fn entry(&mut self, section: Section, index: usize) -> &mut [u8] {
        let size = ENTRY_SIZES[section as usize];
        &mut self.bytes[self.extents[section as usize].offset as usize + index * size..][..size]
    }

    /// Starts an item and returns its offset. A section's items must be written together.
    #[inline]
    pub fn item(&mut self, section: Section) -> u32 {
        use Section::*;
        let offset = match section {
            ClassData | StringData | DebugInfo | Annotations | EncodedArrays => {
                self.bytes.len() as u32
            }
            _ => self.bytes.align(),
        };
        match self.extents.last_mut() {
            Some(extent) if extent.section == section => extent.count += 1,
            _ => self.extents.push(Extent {
                section,
                count: 1,
                offset,
            }),
        }
        offset
    }

    /// Stops a file whose items overlap from being multiplied without bound.
    pub fn check_size(&self) -> Result<()> {
        ensure(self.bytes.len() <= self.limit, "its items overlap")
    }

    pub fn finish(mut self, version: u8) -> Result<Vec<u8>> {
        let map = self.item(Section::Map);
        let present = || self.extents.iter().filter(|extent| extent.count > 0);
        self.bytes.u32(present().count() as u32);
        for extent in present() {
            for word in [extent.section as u32, extent.count, extent.offset] {
                self.bytes.u32(word);
            }
        }
        ensure(
            u32::try_from(self.bytes.len()).is_ok(),
            "it would be larger than 4 GB",
        )?;

        let size = self.bytes.len() as u32;
        let tables = self.extents[1..=6]
            .iter()
            .flat_map(|extent| [extent.count, extent.offset]);
        let words = [size, HEADER_SIZE as u32, LITTLE_ENDIAN, 0, 0, map]
            .into_iter()
            .chain(tables);
        for (at, word) in words
            .chain([size - self.data_start, self.data_start])
            .enumerate()
        {
            set_u32(&mut self.bytes, 0x20 + at * 4, word);
        }
        let mut file = self.bytes;
        file[..8].copy_from_slice(format!("dex\n{version:03}\0").as_bytes());
        let signature = Sha1::digest(&file[32..]);
        file[12..32].copy_from_slice(&signature);
        let checksum = libdeflater::adler32(&file[12..]);
        set_u32(&mut file, 8, checksum);
        file.shrink_to_fit();
        Ok(file)
    }
}
