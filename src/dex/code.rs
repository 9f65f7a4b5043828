//! A method's code in encoded form, and the edits that need no decoding.
//!
//! Edited code is kept encoded too: it is several times smaller than a [`Body`], and the writer
//! treats it like the file's own. Its ids are still the pool's, which may pass 16 bits before
//! they are sorted and spilled, so those that do not fit their operand are listed beside it.

use std::borrow::Cow;

use super::body::{Body, Item};
use super::bytes::{Cursor, Put, set_u16, set_u32, u16_at, u32_at};
use super::debug::{DebugEvent, DebugReader};
use super::error::{Error, Result, ensure};
use super::ids::{FieldId, MethodId, StringId, Table, TypeId};
use super::instruction::Instruction;
use super::op::{Format, Op, SHAPES, Shape};
use super::pool::Sizes;

pub(super) const CODE_HEADER: usize = 16;
pub(super) const PACKED_SWITCH: u16 = 0x100;
pub(super) const SPARSE_SWITCH: u16 = 0x200;
pub(super) const ARRAY_DATA: u16 = 0x300;

/// A method's encoded code.
#[derive(Clone)]
pub struct Code<'a> {
    /// A `code_item`, whose debug offset means nothing.
    pub(super) item: Cow<'a, [u8]>,
    /// Starts with the debug program; empty if there is none.
    pub(super) debug: Cow<'a, [u8]>,
    /// The address at which the debug program starts.
    pub(super) debug_start: u32,
    /// Ids beyond 16 bits, sorted by the address of their operand.
    pub(super) far: Box<[(u32, u32)]>,
}

/// An instruction seen by [`Code::scan`].
#[derive(Clone, Copy, Debug)]
pub struct Scanned {
    /// Its address, in 16-bit units.
    pub address: u32,
    /// Its opcode.
    pub op: Op,
    pub(super) id: Option<(Table, u32)>,
}

impl Scanned {
    fn index(&self, wanted: Table) -> Option<u32> {
        self.id
            .filter(|&(table, _)| table == wanted)
            .map(|(_, index)| index)
    }

    /// The method that it calls, unless it is no call, or a polymorphic or custom one.
    pub fn method(&self) -> Option<MethodId> {
        self.index(Table::Method)
            .filter(|_| self.op < Op::InvokePolymorphic)
            .map(MethodId)
    }

    /// The field that it reads or writes.
    pub fn field(&self) -> Option<FieldId> {
        self.index(Table::Field).map(FieldId)
    }

    /// The type that it creates, tests or loads.
    pub fn class(&self) -> Option<TypeId> {
        self.index(Table::Type).map(TypeId)
    }

    /// The string that it loads.
    pub fn string(&self) -> Option<StringId> {
        self.index(Table::String).map(StringId)
    }
}

/// A method's line table.
#[derive(Clone, Debug, Default)]
pub struct Lines(Vec<(u32, u32)>);

impl Lines {
    /// The source line of the instruction at `address`. If several start there, ART takes the first.
    pub fn at(&self, address: u32) -> Option<u32> {
        let (before, rest) = self.0.split_at(self.0.partition_point(|it| it.0 < address));
        let exact = rest.first().filter(|it| it.0 == address);
        exact.or(before.last()).map(|&(_, line)| line)
    }
}

/// The length in units of the switch or array payload that `code` starts with, if it does.
#[inline]
pub(super) fn payload_units(code: &[u8]) -> Option<u64> {
    let unit = |at: usize| {
        code.get(at * 2..at * 2 + 2)
            .map_or(0, |unit| u64::from(u16_at(unit, 0)))
    };
    match u16_at(code, 0) {
        PACKED_SWITCH => Some(4 + unit(1) * 2),
        SPARSE_SWITCH => Some(2 + unit(1) * 4),
        ARRAY_DATA => Some(4 + (unit(1) * (unit(2) | unit(3) << 16)).div_ceil(2)),
        _ => None,
    }
}

/// Steps through instructions, passing over payloads. It stops early at a malformed one.
pub(super) struct Walk<'a> {
    rest: &'a [u8],
    address: u32,
}

impl<'a> Iterator for Walk<'a> {
    type Item = (u32, Shape, &'a [u8]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        while *self.rest.first()? == 0 {
            let Some(units) = payload_units(self.rest) else {
                break;
            };
            self.rest = self.rest.get(usize::try_from(units * 2).ok()?..)?;
            self.address += units as u32;
        }
        let shape = SHAPES[usize::from(self.rest[0])]?;
        let (bytes, rest) = self.rest.split_at_checked(usize::from(shape.units) * 2)?;
        let address = self.address;
        self.rest = rest;
        self.address += u32::from(shape.units);
        Some((address, shape, bytes))
    }
}

/// Reads one list of handlers, as each one's type and address.
pub(super) fn read_handlers(
    cursor: &mut Cursor,
    mut each: impl FnMut(Option<u32>, u32) -> Result<()>,
) -> Result<()> {
    let count = cursor.sleb()?;
    for _ in 0..count.unsigned_abs() {
        each(Some(cursor.uleb()?), cursor.uleb()?)?;
    }
    if count <= 0 {
        each(None, cursor.uleb()?)
    } else {
        Ok(())
    }
}

impl<'a> Code<'a> {
    /// Borrows the code at `offset`, and checks its opcodes and ids.
    pub(super) fn parse(file: &'a [u8], offset: u32, sizes: &Sizes) -> Result<Self> {
        let start = Cursor::at(file, offset)?.0;
        let mut cursor = Cursor(start);
        let header = cursor.take(CODE_HEADER)?;
        ensure(
            u16_at(header, 2) <= u16_at(header, 0),
            "a method has too few registers",
        )?;
        let units = cursor.records::<2>(u32_at(header, 12))?.len();
        if let tries @ 1.. = u16_at(header, 6) {
            cursor.take(units % 2 * 2 + usize::from(tries) * 8)?;
            for _ in 0..cursor.uleb()? {
                read_handlers(&mut cursor, |ty, address| {
                    ty.map(|ty| sizes.check(Table::Type, ty)).transpose()?;
                    ensure(
                        (address as usize) < units,
                        "a handler is outside its method",
                    )
                })?;
            }
        }
        let code = Code {
            item: start[..start.len() - cursor.0.len()].into(),
            debug: match u32_at(header, 8) {
                0 => Cow::Borrowed(&[]),
                offset => Cursor::at(file, offset)?.0.into(),
            },
            debug_start: 0,
            far: Box::default(),
        };
        let mut walk = code.walk();
        for (address, shape, bytes) in &mut walk {
            if let Some(table) = shape.table {
                sizes.check(table, code.index(address, shape, bytes))?;
                if matches!(shape.format, Format::F45cc | Format::F4rcc) {
                    sizes.check(Table::Proto, u16_at(bytes, 6).into())?;
                }
            }
        }
        ensure(
            walk.rest.is_empty(),
            "an instruction is unknown or cut short",
        )?;
        Ok(code)
    }

    /// How many registers it has.
    pub fn registers(&self) -> u16 {
        u16_at(&self.item, 0)
    }

    /// How many of the last registers receive the receiver and arguments.
    pub fn ins(&self) -> u16 {
        u16_at(&self.item, 2)
    }

    /// Its length in 16-bit units.
    pub fn units(&self) -> u32 {
        u32_at(&self.item, 12)
    }

    pub(super) fn instructions(&self) -> &[u8] {
        &self.item[CODE_HEADER..][..self.units() as usize * 2]
    }

    /// The try items, and the handler lists that they point into.
    pub(super) fn tries(&self) -> (&[[u8; 8]], &[u8]) {
        let start = (CODE_HEADER + self.units() as usize * 2).next_multiple_of(4);
        match usize::from(u16_at(&self.item, 6)) {
            0 => (&[], &[]),
            count => {
                let (tries, handlers) = self.item[start..].split_at(count * 8);
                (tries.as_chunks().0, handlers)
            }
        }
    }

    pub(super) fn walk(&self) -> Walk<'_> {
        Walk {
            rest: self.instructions(),
            address: 0,
        }
    }

    /// The id in the operand at `address`, which reads as `low`.
    #[inline]
    pub(super) fn widen(&self, address: u32, low: u16) -> u32 {
        let found = self
            .far
            .binary_search_by_key(&address, |&(address, _)| address);
        found.map_or(low.into(), |at| self.far[at].1)
    }

    /// The id of an instruction that has one.
    #[inline]
    pub(super) fn index(&self, address: u32, shape: Shape, bytes: &[u8]) -> u32 {
        match shape.format {
            Format::F31c => u32_at(bytes, 2),
            _ => self.widen(address + 1, u16_at(bytes, 2)),
        }
    }

    /// Every instruction's address, opcode and id, without allocating.
    pub fn scan(&self) -> impl Iterator<Item = Scanned> {
        self.walk().map(|(address, shape, bytes)| Scanned {
            address,
            op: shape.op,
            id: shape
                .table
                .map(|table| (table, self.index(address, shape, bytes))),
        })
    }

    /// Decodes the line table.
    pub fn lines(&self) -> Result<Lines> {
        let mut lines = Lines::default();
        if !self.debug.is_empty() {
            let mut reader = DebugReader::new(&self.debug, self.debug_start, |_, id| Ok(id))?;
            (0..reader.parameter_count).try_for_each(|_| reader.name().map(drop))?;
            while let Some((address, event)) = reader.event()?.filter(|at| at.0 < self.units()) {
                if let DebugEvent::Line(line) = event {
                    lines.0.push((address, line));
                }
            }
        }
        Ok(lines)
    }

    /// Makes the call at `address`, as given by [`scan`](Self::scan), an `op` of `method`.
    ///
    /// Its registers stay as they are, `op` takes its `/range` form if needed, and no address moves.
    pub fn retarget(&mut self, address: u32, op: Op, method: MethodId) -> Result<()> {
        let is_call = |op: &Op| (Op::InvokeVirtual..=Op::InvokeInterfaceRange).contains(op);
        let at = address as usize * 2;
        let old = self
            .instructions()
            .get(at..at + 6)
            .and_then(|bytes| Op::from_byte(bytes[0]));
        let Some(old) = old.filter(|old| is_call(old) && is_call(&op)) else {
            let name = op.name();
            return Err(Error::Unencodable(format!(
                "address {address} cannot become {name}"
            )));
        };
        let op = if old.format() == Format::F3rc {
            op.with_range()
        } else {
            op.without_range()
        };
        let item = self.item.to_mut();
        item[CODE_HEADER + at] = op as u8;
        set_u16(item, CODE_HEADER + at + 2, method.0 as u16);

        let mut far = Vec::from(std::mem::take(&mut self.far));
        far.retain(|&(operand, _)| operand != address + 1);
        if method.0 > u16::MAX.into() {
            let position = far.partition_point(|&(operand, _)| operand <= address);
            far.insert(position, (address + 1, method.0));
        }
        self.far = far.into();
        Ok(())
    }

    /// Puts straight-line code at the entry, outside every try range and loop. Addresses shift.
    ///
    /// Registers below `registers() - ins()` are free there.
    pub fn prepend(&mut self, prefix: &[Instruction]) -> Result<()> {
        let mut body = Body::new(self.registers() - self.ins(), self.ins());
        body.items = prefix.iter().cloned().map(Item::Instruction).collect();
        let prefix = body.encode()?;
        // Payloads must stay aligned, so an odd prefix is followed by a nop.
        let shift = prefix.units().next_multiple_of(2);

        let mut item = Vec::with_capacity(self.item.len() + shift as usize * 2 + 4);
        item.extend_from_slice(&self.item[..CODE_HEADER]);
        set_u16(
            &mut item,
            4,
            u16_at(&self.item, 4).max(u16_at(&prefix.item, 4)),
        );
        set_u32(&mut item, 12, self.units() + shift);
        item.extend_from_slice(prefix.instructions());
        item.align();
        item.extend_from_slice(self.instructions());
        self.copy_tries(&mut item, shift, |_, id| Ok(id))?;

        let moved = self.far.iter().map(|&(address, id)| (address + shift, id));
        self.far = prefix.far.iter().copied().chain(moved).collect();
        self.item = item.into();
        self.debug_start += shift;
        Ok(())
    }

    /// Appends the tries and handlers, moved by `shift` units and with types passed through `map`.
    pub(super) fn copy_tries(
        &self,
        out: &mut Vec<u8>,
        shift: u32,
        mut map: impl FnMut(Table, u32) -> Result<u32>,
    ) -> Result<()> {
        let (tries, lists) = self.tries();
        if tries.is_empty() {
            return Ok(());
        }
        let tries_start = out.align() as usize;
        out.extend_from_slice(tries.as_flattened());

        let lists_start = out.len();
        let mut cursor = Cursor(lists);
        let count = cursor.uleb()?;
        out.uleb(count);
        let mut moved = Vec::new();
        for _ in 0..count {
            moved.push((lists.len() - cursor.0.len(), out.len() - lists_start));
            out.sleb({ cursor }.sleb()?);
            read_handlers(&mut cursor, |ty, address| {
                if let Some(ty) = ty {
                    out.uleb(map(Table::Type, ty)?);
                }
                out.uleb(address + shift);
                Ok(())
            })?;
        }
        for entry in out[tries_start..lists_start].chunks_exact_mut(8) {
            let list = moved.binary_search_by_key(&u16_at(entry, 6).into(), |&(old, _)| old);
            let list = list.map_err(|_| Error::Corrupt("a try range has no handlers"))?;
            set_u32(entry, 0, u32_at(entry, 0).saturating_add(shift));
            set_u16(entry, 6, handler_offset(moved[list].1)?);
        }
        Ok(())
    }
}

pub(super) fn handler_offset(offset: usize) -> Result<u16> {
    offset
        .try_into()
        .map_err(|_| Error::Unencodable("its handlers take more than 64 KB".into()))
}
