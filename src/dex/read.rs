//! Opens a file: checks its header, tables, classes and instructions, and borrows the rest.
//!
//! Checking every id here is what lets later look-ups and scans be infallible. Annotations, debug
//! information and branch targets are checked when they are first decoded or written.

use std::ffi::CStr;

use super::Dex;
use super::bytes::{Cursor, u16_at, u32_at};
use super::class::{Access, Class, Field, Method};
use super::code::Code;
use super::error::{Error, Result, ensure};
use super::ids::{FieldId, MethodId, NO_INDEX, ProtoId, StringId, Table, TypeId};
use super::pool::{Entries, FieldRef, MethodHandle, MethodRef, Pool, Proto, Sizes, is_descriptor};
use super::text::{self, Text};
use super::value::{Annotations, Copier, ParameterAnnotations, StaticValue};

pub(super) const HEADER_SIZE: usize = 0x70;
pub(super) const LITTLE_ENDIAN: u32 = 0x1234_5678;

/// How many times over a file's bytes may be read. Items can be shared, so without a bound a small
/// file could ask for any amount of time and memory.
pub(super) const MAX_SHARING: usize = 8;

impl<'a> Dex<'a> {
    /// Opens a DEX file, without copying it.
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let (version, file) = check_header(file)?;
        let pool = Pool {
            file,
            ..Pool::default()
        };
        let mut reader = Reader {
            file,
            sizes: pool.sizes(),
            pool,
            budget: file.len() * MAX_SHARING,
        };
        reader.strings()?;
        reader.types()?;
        reader.protos()?;
        reader.members()?;
        reader.handles_and_call_sites()?;

        let mut defined = vec![false; reader.pool.types.all.len()];
        let classes = collect(reader.table::<32>(0x60)?, |definition| {
            let class = reader.class(definition)?;
            let again = std::mem::replace(&mut defined[class.id.index()], true);
            ensure(!again, "a class is defined twice")?;
            Ok(class)
        })?;
        Ok(Dex {
            version,
            pool: reader.pool,
            classes,
        })
    }
}

/// Returns the version, and the file without any bytes after its declared end.
fn check_header(file: &[u8]) -> Result<(u8, &[u8])> {
    if !file.starts_with(b"dex\n") {
        return Err(Error::NotDex);
    }
    let truncated = |expected| Error::Truncated {
        expected,
        actual: file.len(),
    };
    let header = file.get(..HEADER_SIZE).ok_or(truncated(HEADER_SIZE))?;
    let version = str::from_utf8(&header[4..7])
        .ok()
        .and_then(|digits| digits.parse().ok());
    let version = match version.ok_or(Error::Corrupt("its version is not a number"))? {
        version @ (35 | 37..=40) => version as u8,
        version => return Err(Error::Version(version)),
    };
    ensure(
        u32_at(header, 0x28) == LITTLE_ENDIAN,
        "it is not little-endian",
    )?;
    let size = u32_at(header, 0x20) as usize;
    ensure(size >= HEADER_SIZE, "its size is smaller than its header")?;
    let file = file.get(..size).ok_or(truncated(size))?;
    ensure(
        u32_at(header, 8) == libdeflater::adler32(&file[12..]),
        "its checksum is wrong",
    )?;
    Ok((version, file))
}

/// Like collecting into a `Result<Vec>`, but with one exact allocation.
fn collect<R, T>(records: &[R], mut read: impl FnMut(&R) -> Result<T>) -> Result<Vec<T>> {
    let mut all = Vec::with_capacity(records.len());
    for record in records {
        all.push(read(record)?);
    }
    Ok(all)
}

struct Reader<'a> {
    file: &'a [u8],
    pool: Pool<'a>,
    /// The sizes of the tables read so far.
    sizes: Sizes,
    budget: usize,
}

impl<'a> Reader<'a> {
    fn spend(&mut self, bytes: usize) -> Result<()> {
        ensure(bytes <= self.budget, "its items overlap")?;
        self.budget -= bytes;
        Ok(())
    }

    /// The table whose size and offset are at `header_offset`.
    fn table<const N: usize>(&self, header_offset: usize) -> Result<&'a [[u8; N]]> {
        let offset = u32_at(self.file, header_offset + 4);
        Cursor::at(self.file, offset)?.records(u32_at(self.file, header_offset))
    }

    fn string(&self, index: u32) -> Result<StringId> {
        self.sizes.check(Table::String, index).map(StringId)
    }

    fn ty(&self, index: impl Into<u32>) -> Result<TypeId> {
        self.sizes.check(Table::Type, index.into()).map(TypeId)
    }

    fn strings(&mut self) -> Result<()> {
        let strings = collect(self.table::<4>(0x38)?, |entry| {
            let mut cursor = Cursor::at(self.file, u32_at(entry, 0))?;
            cursor.uleb()?;
            let bytes = CStr::from_bytes_until_nul(cursor.0)
                .map_err(|_| Error::Corrupt("a string has no end"))?
                .to_bytes();
            self.spend(bytes.len())?;
            Text::parse(bytes)
        })?;
        let sorted = strings.is_sorted_by(|a, b| text::compare(a.encoded(), b.encoded()).is_lt());
        ensure(sorted, "its strings are not sorted")?;
        self.pool.strings = strings;
        self.sizes = self.pool.sizes();
        Ok(())
    }

    fn types(&mut self) -> Result<()> {
        let types = collect(self.table::<4>(0x40)?, |entry| {
            self.string(u32_at(entry, 0))
        })?;
        self.pool.types = Entries::sorted(types)?;
        self.sizes = self.pool.sizes();
        let valid = self
            .pool
            .type_ids()
            .all(|ty| is_descriptor(self.pool.descriptor(ty)));
        ensure(valid, "a type's descriptor is malformed")
    }

    fn type_list(&mut self, offset: u32) -> Result<Vec<TypeId>> {
        if offset == 0 {
            return Ok(Vec::new());
        }
        let mut cursor = Cursor::at(self.file, offset)?;
        let count = cursor.u32()?;
        let entries = cursor.records::<2>(count)?;
        self.spend(entries.len() * 2)?;
        collect(entries, |entry| self.ty(u16_at(entry, 0)))
    }

    fn protos(&mut self) -> Result<()> {
        let protos = collect(self.table::<12>(0x48)?, |entry| {
            let parameters = self.type_list(u32_at(entry, 8))?;
            ensure(
                parameters.len() <= 255,
                "a method has more than 255 parameters",
            )?;
            Ok(Proto {
                shorty: self.string(u32_at(entry, 0))?,
                returns: self.ty(u32_at(entry, 4))?,
                parameters: parameters.into(),
            })
        })?;
        self.pool.protos = Entries::sorted(protos)?;
        self.sizes = self.pool.sizes();
        Ok(())
    }

    fn members(&mut self) -> Result<()> {
        self.pool.fields = Entries::sorted(collect(self.table::<8>(0x50)?, |entry| {
            Ok(FieldRef {
                owner: self.ty(u16_at(entry, 0))?,
                ty: self.ty(u16_at(entry, 2))?,
                name: self.string(u32_at(entry, 4))?,
            })
        })?)?;
        self.pool.methods = Entries::sorted(collect(self.table::<8>(0x58)?, |entry| {
            Ok(MethodRef {
                owner: self.ty(u16_at(entry, 0))?,
                proto: ProtoId(self.sizes.check(Table::Proto, u16_at(entry, 2).into())?),
                name: self.string(u32_at(entry, 4))?,
            })
        })?)?;
        self.sizes = self.pool.sizes();
        Ok(())
    }

    /// The two tables that only the map locates.
    fn handles_and_call_sites(&mut self) -> Result<()> {
        let mut map = Cursor::at(self.file, u32_at(self.file, 0x34))?;
        let count = map.u32()?;
        let sections = map.records::<12>(count)?;
        let section = |kind| match sections.iter().find(|section| u16_at(*section, 0) == kind) {
            Some(section) => Ok((
                Cursor::at(self.file, u32_at(section, 8))?,
                u32_at(section, 4),
            )),
            None => Ok((Cursor(&[]), 0)),
        };
        let ((mut sites, site_count), (mut handles, handle_count)) = (section(7)?, section(8)?);
        self.pool.call_sites = collect(sites.records::<4>(site_count)?, |at| Ok(u32_at(at, 0)))?;
        self.pool.method_handles = collect(handles.records::<8>(handle_count)?, |entry| {
            let member = |table| self.sizes.check(table, u16_at(entry, 4).into());
            match u16_at(entry, 0) {
                kind @ 0..=3 => Ok(MethodHandle::Field(
                    kind as u8,
                    FieldId(member(Table::Field)?),
                )),
                kind @ 4..=8 => Ok(MethodHandle::Method(
                    kind as u8,
                    MethodId(member(Table::Method)?),
                )),
                _ => Err(Error::Corrupt("a method handle has an unknown kind")),
            }
        })?;
        self.sizes = self.pool.sizes();
        Ok(())
    }

    fn class(&mut self, definition: &[u8; 32]) -> Result<Class<'a>> {
        let word = |index: usize| u32_at(definition, index * 4);
        let optional = |index| Some(word(index)).filter(|&value| value != NO_INDEX);
        let mut class = Class {
            id: self.ty(word(0))?,
            access: Access(word(1)),
            superclass: optional(2).map(|index| self.ty(index)).transpose()?,
            interfaces: self.type_list(word(3))?,
            source_file: optional(4).map(|index| self.string(index)).transpose()?,
            annotations: Annotations::default(),
            fields: Vec::new(),
            methods: Vec::new(),
        };
        ensure(
            self.pool.descriptor(class.id).starts_with('L'),
            "a class is not of a class type",
        )?;
        if word(6) != 0 {
            self.class_data(&mut class, word(6))?;
        }
        if word(7) != 0 {
            self.static_values(&mut class, word(7))?;
        }
        class.fields.sort_by_key(|field| field.id);
        class.methods.sort_by_key(|method| method.id);
        let distinct = class.fields.is_sorted_by(|a, b| a.id < b.id)
            && class.methods.is_sorted_by(|a, b| a.id < b.id);
        ensure(distinct, "a member is defined twice")?;
        if word(5) != 0 {
            self.annotations(&mut class, word(5))?;
        }
        Ok(class)
    }

    fn class_data(&mut self, class: &mut Class<'a>, offset: u32) -> Result<()> {
        let mut data = Cursor::at(self.file, offset)?;
        let fields = [data.uleb()? as usize, data.uleb()? as usize];
        let methods = [data.uleb()? as usize, data.uleb()? as usize];
        let possible = fields
            .iter()
            .all(|&count| count <= self.pool.fields.all.len())
            && methods
                .iter()
                .all(|&count| count <= self.pool.methods.all.len());
        ensure(possible, "a class has more members than the file")?;
        class.fields.reserve_exact(fields[0] + fields[1]);
        class.methods.reserve_exact(methods[0] + methods[1]);

        for count in fields {
            let mut index = 0u32;
            for _ in 0..count {
                index = self
                    .sizes
                    .check(Table::Field, index.saturating_add(data.uleb()?))?;
                let id = FieldId(index);
                ensure(
                    self.pool.field(id).owner == class.id,
                    "a field is in the wrong class",
                )?;
                class.fields.push(Field::new(id, Access(data.uleb()?)));
            }
        }
        for (count, direct) in methods.into_iter().zip([true, false]) {
            let mut index = 0u32;
            for _ in 0..count {
                index = self
                    .sizes
                    .check(Table::Method, index.saturating_add(data.uleb()?))?;
                let id = MethodId(index);
                ensure(
                    self.pool.method(id).owner == class.id,
                    "a method is in the wrong class",
                )?;
                let mut method = Method::new(id, Access(data.uleb()?), None);
                if direct && !method.is_direct() {
                    // ART accepts a constructor that lacks its flag.
                    method.access = method.access | Access::CONSTRUCTOR;
                }
                if let offset @ 1.. = data.uleb()? {
                    let code = Code::parse(self.file, offset, &self.sizes)?;
                    self.spend(code.item.len())?;
                    method.code = Some(code);
                }
                class.methods.push(method);
            }
        }
        Ok(())
    }

    /// Gives the static fields, which come first in `class`, the positions of their values.
    fn static_values(&mut self, class: &mut Class, offset: u32) -> Result<()> {
        let mut from = Cursor::at(self.file, offset)?;
        let count = from.uleb()? as usize;
        let statics = class
            .fields
            .iter()
            .take_while(|field| field.access.any(Access::STATIC));
        ensure(
            count <= statics.count(),
            "a class has more static values than static fields",
        )?;
        let mut skipped = Vec::new();
        let map = |table, index| self.sizes.check(table, index);
        let mut copier = Copier {
            from,
            to: &mut skipped,
            map,
        };
        for field in &mut class.fields[..count] {
            field.value = Some(StaticValue((self.file.len() - copier.from.0.len()) as u32));
            copier.value(0)?;
        }
        self.spend(skipped.len())
    }

    /// Hands out the annotations directory to the members of `class`, which are sorted.
    fn annotations(&mut self, class: &mut Class, offset: u32) -> Result<()> {
        let mut directory = Cursor::at(self.file, offset)?;
        class.annotations = Annotations(directory.u32()?);
        let counts = [directory.u32()?, directory.u32()?, directory.u32()?];
        let mut entries = |count| {
            let records = directory.records::<8>(count)?;
            self.spend(records.len() * 8)?;
            Ok(records
                .iter()
                .map(|entry| (u32_at(entry, 0), u32_at(entry, 4))))
        };
        for (id, set) in entries(counts[0])? {
            if let Ok(at) = class.fields.binary_search_by_key(&id, |field| field.id.0) {
                class.fields[at].annotations = Annotations(set);
            }
        }
        for (id, set) in entries(counts[1])? {
            if let Ok(at) = class
                .methods
                .binary_search_by_key(&id, |method| method.id.0)
            {
                class.methods[at].annotations = Annotations(set);
            }
        }
        for (id, list) in entries(counts[2])? {
            if let Ok(at) = class
                .methods
                .binary_search_by_key(&id, |method| method.id.0)
            {
                class.methods[at].parameter_annotations = ParameterAnnotations(list);
            }
        }
        Ok(())
    }
}
