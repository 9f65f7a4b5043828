//! Annotations and encoded values.
//!
//! Classes hold only their positions in the file. They are decoded on request, and copied by the
//! writer without being decoded.

use super::bytes::{Cursor, Put};
use super::error::{Error, Result, ensure};
use super::ids::{CallSiteId, FieldId, MethodHandleId, MethodId, ProtoId, StringId, Table, TypeId};
use super::pool::Pool;

const MAX_DEPTH: u32 = 64;
const ARRAY: u8 = 0x1c;
const ANNOTATION: u8 = 0x1d;
const NULL: u8 = 0x1e;
const BOOLEAN: u8 = 0x1f;

/// The annotations of a class or member; see [`Pool::annotations`]. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Annotations(pub(super) u32);

/// The annotations of a method's parameters; see [`Pool::parameter_annotations`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ParameterAnnotations(pub(super) u32);

/// A static field's initial value; see [`Pool::static_value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StaticValue(pub(super) u32);

/// Who can see an annotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Build tools only.
    Build,
    /// The app, through reflection.
    Runtime,
    /// The platform: signatures, inner classes and the like.
    System,
}

/// An annotation.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    /// The annotation's class.
    pub ty: TypeId,
    /// Its named values.
    pub elements: Vec<(StringId, Value)>,
}

/// A constant in an annotation, a static field or a call site.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Value {
    Byte(i8),
    Short(i16),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    MethodType(ProtoId),
    MethodHandle(MethodHandleId),
    String(StringId),
    Type(TypeId),
    Field(FieldId),
    Method(MethodId),
    Enum(FieldId),
    Array(Vec<Value>),
    Annotation(Annotation),
    Null,
    Boolean(bool),
}

impl<'a> Pool<'a> {
    /// Decodes a set of annotations.
    pub fn annotations(&self, set: Annotations) -> Result<Vec<(Visibility, Annotation)>> {
        self.annotation_set(set.0, &mut self.file.len())
    }

    /// Decodes the annotations of each parameter. Compilers may leave out synthetic parameters.
    pub fn parameter_annotations(
        &self,
        list: ParameterAnnotations,
    ) -> Result<Vec<Vec<(Visibility, Annotation)>>> {
        let mut budget = self.file.len();
        self.offsets(list.0)?
            .map(|set| self.annotation_set(set, &mut budget))
            .collect()
    }

    /// Decodes a static field's initial value.
    pub fn static_value(&self, value: StaticValue) -> Result<Value> {
        self.value(&mut Cursor::at(self.file, value.0)?, 0)
    }

    /// Decodes a call site: its bootstrap handle, name and type, then any further arguments.
    pub fn call_site(&self, id: CallSiteId) -> Result<Vec<Value>> {
        self.array(&mut Cursor::at(self.file, self.call_sites[id.index()])?, 0)
    }

    /// The counted list of offsets at `list`, which is empty if `list` is 0.
    pub(super) fn offsets(
        &self,
        list: u32,
    ) -> Result<impl ExactSizeIterator<Item = u32> + use<'a>> {
        let mut cursor = Cursor::at(self.file, list)?;
        let count = if list == 0 { 0 } else { cursor.u32()? };
        Ok(cursor
            .records(count)?
            .iter()
            .map(|&entry| u32::from_le_bytes(entry)))
    }

    /// `budget` counts down the bytes decoded, since entries may all name one large annotation.
    fn annotation_set(
        &self,
        set: u32,
        budget: &mut usize,
    ) -> Result<Vec<(Visibility, Annotation)>> {
        let decode = |offset| {
            let mut cursor = Cursor::at(self.file, offset)?;
            let before = cursor.0.len();
            let visibility = match cursor.u8()? {
                0 => Visibility::Build,
                1 => Visibility::Runtime,
                2 => Visibility::System,
                _ => return Err(Error::Corrupt("an annotation has an unknown visibility")),
            };
            let annotation = self.annotation(&mut cursor, 0)?;
            let left = budget.checked_sub(before - cursor.0.len());
            *budget = left.ok_or(Error::Corrupt(
                "a set of annotations is larger than the file",
            ))?;
            Ok((visibility, annotation))
        };
        self.offsets(set)?.map(decode).collect()
    }

    fn annotation(&self, cursor: &mut Cursor, depth: u32) -> Result<Annotation> {
        let sizes = self.sizes();
        let ty = TypeId(sizes.check(Table::Type, cursor.uleb()?)?);
        let elements = (0..cursor.uleb()?).map(|_| {
            let name = StringId(sizes.check(Table::String, cursor.uleb()?)?);
            Ok((name, self.value(cursor, depth + 1)?))
        });
        Ok(Annotation {
            ty,
            elements: elements.collect::<Result<_>>()?,
        })
    }

    fn array(&self, cursor: &mut Cursor, depth: u32) -> Result<Vec<Value>> {
        (0..cursor.uleb()?)
            .map(|_| self.value(cursor, depth + 1))
            .collect()
    }

    fn value(&self, cursor: &mut Cursor, depth: u32) -> Result<Value> {
        let head = Head::read(cursor, depth)?;
        let unused = 64 - 8 * head.bytes.len().max(1) as u32;
        let high = head.number() << unused;
        let signed = high as i64 >> unused;
        let index = match head.table() {
            Some(table) => self.sizes().check(table, head.number() as u32)?,
            None => 0,
        };
        Ok(match head.kind {
            0x00 => Value::Byte(signed as i8),
            0x02 => Value::Short(signed as i16),
            0x03 => Value::Char(head.number() as u16),
            0x04 => Value::Int(signed as i32),
            0x06 => Value::Long(signed),
            0x10 => Value::Float(f32::from_bits((high >> 32) as u32)),
            0x11 => Value::Double(f64::from_bits(high)),
            0x15 => Value::MethodType(ProtoId(index)),
            0x16 => Value::MethodHandle(MethodHandleId(index)),
            0x17 => Value::String(StringId(index)),
            0x18 => Value::Type(TypeId(index)),
            0x19 => Value::Field(FieldId(index)),
            0x1a => Value::Method(MethodId(index)),
            0x1b => Value::Enum(FieldId(index)),
            ARRAY => Value::Array(self.array(cursor, depth)?),
            ANNOTATION => Value::Annotation(self.annotation(cursor, depth)?),
            NULL => Value::Null,
            _ => Value::Boolean(head.argument != 0),
        })
    }
}

/// A value's first byte, and the number that follows it if it has one.
struct Head<'a> {
    kind: u8,
    argument: u8,
    bytes: &'a [u8],
}

impl<'a> Head<'a> {
    fn read(cursor: &mut Cursor<'a>, depth: u32) -> Result<Self> {
        ensure(depth < MAX_DEPTH, "a value is nested too deeply")?;
        let first = cursor.u8()?;
        let (kind, argument) = (first & 0x1f, first >> 5);
        let length = match kind {
            0x00 | 0x02..=0x04 | 0x06 | 0x10 | 0x11 | 0x15..=0x1b => argument + 1,
            ARRAY..=BOOLEAN => 0,
            _ => return Err(Error::Corrupt("a value has an unknown type")),
        };
        Ok(Head {
            kind,
            argument,
            bytes: cursor.take(length.into())?,
        })
    }

    fn number(&self) -> u64 {
        self.bytes
            .iter()
            .rev()
            .fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    fn table(&self) -> Option<Table> {
        match self.kind {
            0x15 => Some(Table::Proto),
            0x16 => Some(Table::MethodHandle),
            0x17 => Some(Table::String),
            0x18 => Some(Table::Type),
            0x19 | 0x1b => Some(Table::Field),
            0x1a => Some(Table::Method),
            _ => None,
        }
    }
}

/// Copies encoded values from `from` to `to`, passing each id through `map`.
pub(super) struct Copier<'a, 'b, M> {
    pub from: Cursor<'a>,
    pub to: &'b mut Vec<u8>,
    pub map: M,
}

impl<M: FnMut(Table, u32) -> Result<u32>> Copier<'_, '_, M> {
    pub fn value(&mut self, depth: u32) -> Result<()> {
        let head = Head::read(&mut self.from, depth)?;
        if let Some(table) = head.table() {
            let index = (self.map)(table, head.number() as u32)?;
            let last = (index | 1).ilog2() as u8 / 8;
            self.to.push(head.kind | last << 5);
            self.to
                .extend_from_slice(&index.to_le_bytes()[..=last.into()]);
            return Ok(());
        }
        self.to.push(head.kind | head.argument << 5);
        self.to.extend_from_slice(head.bytes);
        match head.kind {
            ARRAY => self.array(depth),
            ANNOTATION => self.annotation(depth),
            _ => Ok(()),
        }
    }

    pub fn array(&mut self, depth: u32) -> Result<()> {
        let count = self.from.uleb()?;
        self.to.uleb(count);
        (0..count).try_for_each(|_| self.value(depth + 1))
    }

    pub fn annotation(&mut self, depth: u32) -> Result<()> {
        self.to.uleb((self.map)(Table::Type, self.from.uleb()?)?);
        let count = self.from.uleb()?;
        self.to.uleb(count);
        (0..count).try_for_each(|_| {
            self.to.uleb((self.map)(Table::String, self.from.uleb()?)?);
            self.value(depth + 1)
        })
    }
}

/// The encoded zero, false or null of the type with this descriptor.
pub(super) fn default_value(descriptor: &str) -> &'static [u8] {
    match descriptor {
        "B" => &[0x00, 0],
        "S" => &[0x02, 0],
        "C" => &[0x03, 0],
        "I" => &[0x04, 0],
        "J" => &[0x06, 0],
        "F" => &[0x10, 0],
        "D" => &[0x11, 0],
        "Z" => &[BOOLEAN],
        _ => &[NULL],
    }
}
