//! Decodes [`Code`] into a [`Body`]: addresses become labels, and payloads become operands.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::body::{Body, Catch, Handler, Item};
use super::bytes::{Cursor, u16_at, u32_at};
use super::code::{ARRAY_DATA, Code, PACKED_SWITCH, SPARSE_SWITCH, payload_units, read_handlers};
use super::debug::{DebugEvent, DebugReader};
use super::error::{Error, Result, ensure};
use super::ids::{MethodId, ProtoId, Table, TypeId};
use super::instruction::{ArrayData, Instruction, Label, Operand, Registers};
use super::op::{Format, Op, Shape};
use super::pool::{Pool, Sizes};
use super::read::MAX_SHARING;

impl Code<'_> {
    /// Decodes it for editing. `pool` is its own file's.
    pub fn decode(&self, pool: &Pool) -> Result<Body> {
        let mut decoder = Decoder {
            code: self,
            sizes: pool.sizes(),
            body: Body::new(self.registers() - self.ins(), self.ins()),
            labels: vec![None; self.units() as usize],
            budget: self.item.len() * MAX_SHARING,
        };
        let instructions = decoder.instructions()?;
        let events = decoder.debug_events()?;
        let Decoder {
            mut body, labels, ..
        } = decoder;

        body.items
            .reserve_exact(instructions.len() + events.len() + body.label_count());
        let mut events = events.into_iter().peekable();
        let mut placed = 0;
        for (address, instruction) in instructions {
            if let Some(label) = labels[address as usize] {
                body.place(label);
                placed += 1;
            }
            // R8 starts lines within instructions. ART reports the first line at an address, so one
            // that is moved up to the next instruction must yield to any line after it.
            let mut moved = None;
            while let Some((at, event)) = events.next_if(|&(at, _)| at <= address) {
                if let DebugEvent::Line(_) = event {
                    if let Some(position) = moved {
                        body.items.remove(position);
                    }
                    moved = (at < address).then_some(body.items.len());
                }
                body.items.push(Item::Debug(event));
            }
            body.items.push(Item::Instruction(instruction));
        }
        body.items
            .extend(events.map(|(_, event)| Item::Debug(event)));
        ensure(
            placed == body.labels,
            "a branch does not lead to an instruction",
        )?;
        Ok(body)
    }
}

struct Decoder<'a> {
    code: &'a Code<'a>,
    sizes: Sizes,
    body: Body,
    /// By address.
    labels: Vec<Option<Label>>,
    /// The bytes of payloads and handlers, which can be shared, that may still be decoded.
    budget: usize,
}

impl Decoder<'_> {
    fn spend(&mut self, bytes: usize) -> Result<()> {
        ensure(
            bytes <= self.budget,
            "a method's payloads or handlers overlap",
        )?;
        self.budget -= bytes;
        Ok(())
    }

    fn label(&mut self, address: u32, offset: i32) -> Result<Label> {
        let slot = self
            .labels
            .get_mut(address.wrapping_add_signed(offset) as usize);
        let slot = slot.ok_or(Error::Corrupt("a branch leaves its method"))?;
        Ok(*slot.get_or_insert_with(|| self.body.label()))
    }

    fn instructions(&mut self) -> Result<Vec<(u32, Instruction)>> {
        let mut tries = self.tries()?.into_iter().peekable();
        let mut all: Vec<(u32, Instruction)> = Vec::with_capacity(self.labels.len() / 2 + 1);
        for (address, shape, bytes) in self.code.walk() {
            if shape.op == Op::Nop && self.pads_payload(address, all.last()) {
                continue;
            }
            let (registers, operand) = self.operands(address, shape, bytes)?;
            let in_range = registers
                .iter()
                .all(|register| register < self.body.registers);
            ensure(
                in_range,
                "an instruction names a register that its method lacks",
            )?;
            while tries.next_if(|(range, _)| range.end <= address).is_some() {}
            let catch = tries
                .peek()
                .filter(|(range, _)| range.start <= address)
                .map(|at| at.1);
            let instruction = Instruction {
                op: shape.op,
                registers,
                operand,
                catch,
                address: Some(address),
            };
            all.push((address, instruction));
        }
        Ok(all)
    }

    fn pads_payload(&self, address: u32, previous: Option<&(u32, Instruction)>) -> bool {
        let rest = &self.code.instructions()[address as usize * 2 + 2..];
        !rest.is_empty()
            && payload_units(rest).is_some()
            && self.labels[address as usize].is_none()
            && previous.is_some_and(|(_, previous)| !previous.op.continues())
    }

    fn tries(&mut self) -> Result<Vec<(std::ops::Range<u32>, Catch)>> {
        let (tries, lists) = self.code.tries();
        let mut decoded: FxHashMap<u16, Arc<[Handler]>> = FxHashMap::default();
        let mut ranges = Vec::with_capacity(tries.len());
        for entry in tries {
            let offset = u16_at(entry, 6);
            let handlers = match decoded.get(&offset) {
                Some(handlers) => handlers.clone(),
                None => self.handlers(Cursor::at(lists, offset.into())?)?,
            };
            decoded.insert(offset, handlers.clone());
            let start = u32_at(entry, 0);
            let catch = Catch(self.body.handlers.len() as u32);
            ranges.push((start..start.saturating_add(u16_at(entry, 4).into()), catch));
            self.body.handlers.push(handlers);
        }
        ensure(
            ranges.is_sorted_by(|a, b| a.0.end <= b.0.start),
            "try ranges overlap",
        )?;
        Ok(ranges)
    }

    fn handlers(&mut self, mut list: Cursor) -> Result<Arc<[Handler]>> {
        let mut handlers = Vec::new();
        read_handlers(&mut list, |ty, address| {
            self.spend(2)?;
            let ty = ty
                .map(|ty| self.sizes.check(Table::Type, ty))
                .transpose()?
                .map(TypeId);
            handlers.push(Handler {
                ty,
                target: self.label(address, 0)?,
            });
            Ok(())
        })?;
        Ok(handlers.into())
    }

    #[inline]
    fn operands(
        &mut self,
        address: u32,
        shape: Shape,
        bytes: &[u8],
    ) -> Result<(Registers, Operand)> {
        use Format::*;
        let unit = |at: usize| u16_at(bytes, at * 2);
        let short = || i32::from(unit(1) as i16);
        let int = || u32_at(bytes, 2) as i32;
        let byte = u16::from(bytes[1]);
        let (low, high) = (byte & 15, byte >> 4);
        let registers = match shape.format {
            F10x | F10t | F20t | F30t => [].into(),
            F11n => [low].into(),
            F12x | F22t | F22s | F22c => [low, high].into(),
            F11x | F21t | F21s | F21h | F21c | F31i | F31t | F31c | F51l => [byte].into(),
            F22x => [byte, unit(1)].into(),
            F32x => [unit(1), unit(2)].into(),
            F23x => [byte, bytes[2].into(), bytes[3].into()].into(),
            F22b => [byte, bytes[2].into()].into(),
            F35c | F45cc => {
                ensure(high <= 5, "a call lists more than five registers")?;
                let four = unit(2);
                Registers::first_of(
                    [four & 15, four >> 4 & 15, four >> 8 & 15, four >> 12, low],
                    high,
                )
            }
            F3rc | F4rcc => {
                let end = unit(2).checked_add(byte);
                (unit(2)..end.ok_or(Error::Corrupt("a range of registers wraps around"))?).into()
            }
        };
        let operand = match shape.format {
            F10x | F12x | F11x | F22x | F32x | F23x => Operand::None,
            F11n => i32::from(bytes[1] as i8 >> 4).into(),
            F22b => i32::from(bytes[3] as i8).into(),
            F21s | F22s => short().into(),
            F21h if shape.op == Op::ConstHigh16 => (short() << 16).into(),
            F21h => (i64::from(short()) << 48).into(),
            F31i => int().into(),
            F51l => (i64::from(u32_at(bytes, 2)) | i64::from(u32_at(bytes, 6)) << 32).into(),
            F10t => self.label(address, (bytes[1] as i8).into())?.into(),
            F20t | F21t | F22t => self.label(address, short())?.into(),
            F30t => self.label(address, int())?.into(),
            F31t => self.payload(shape.op, address, int())?,
            F21c | F22c | F31c | F35c | F3rc => shape.table.map_or(Operand::None, |table| {
                Operand::from_id(table, self.code.index(address, shape, bytes))
            }),
            F45cc | F4rcc => Operand::Polymorphic(
                MethodId(self.code.index(address, shape, bytes)),
                ProtoId(self.code.widen(address + 3, unit(3))),
            ),
        };
        Ok((registers, operand))
    }

    fn payload(&mut self, op: Op, address: u32, offset: i32) -> Result<Operand> {
        let start = address.wrapping_add_signed(offset).saturating_mul(2);
        let mut cursor = Cursor::at(self.code.instructions(), start)?;
        self.body.payloads.push((address, start));
        let (kind, size) = (cursor.u16()?, cursor.u16()?);
        let int = |entry: &[u8; 4]| i32::from_le_bytes(*entry);
        let keys: Vec<i32> = match (op, kind) {
            (Op::FillArrayData, ARRAY_DATA) => {
                ensure(
                    matches!(size, 1 | 2 | 4 | 8),
                    "array data has an impossible width",
                )?;
                let length = (cursor.u32()? as usize).saturating_mul(size.into());
                self.spend(length)?;
                let bytes = cursor.take(length)?.to_vec();
                return Ok(Operand::Array(Box::new(ArrayData { width: size, bytes })));
            }
            (Op::PackedSwitch, PACKED_SWITCH) => {
                let first = cursor.u32()? as i32;
                (0..size)
                    .map(|step| first.wrapping_add(step.into()))
                    .collect()
            }
            (Op::SparseSwitch, SPARSE_SWITCH) => {
                cursor.records(size.into())?.iter().map(int).collect()
            }
            _ => {
                return Err(Error::Corrupt(
                    "an instruction points to the wrong kind of payload",
                ));
            }
        };
        ensure(
            keys.is_sorted_by(|a, b| a < b),
            "a switch's keys are not sorted",
        )?;
        self.spend(keys.len() * 4)?;
        let offsets = cursor.records(size.into())?.iter().map(int);
        let cases = keys
            .into_iter()
            .zip(offsets)
            .map(|(key, to)| Ok((key, self.label(address, to)?)));
        Ok(Operand::Cases(cases.collect::<Result<_>>()?))
    }

    fn debug_events(&mut self) -> Result<Vec<(u32, DebugEvent)>> {
        let (code, sizes) = (self.code, self.sizes);
        let mut events = Vec::new();
        if code.debug.is_empty() {
            return Ok(events);
        }
        let check = |table, index| sizes.check(table, index);
        let mut reader = DebugReader::new(&code.debug, code.debug_start, check)?;
        for _ in 0..reader.parameter_count {
            self.body.parameter_names.push(reader.name()?);
        }
        // R8 shares one long program among many methods, so it can run on past this one's end.
        while let Some(event) = reader
            .event()?
            .filter(|&(address, _)| address <= code.units())
        {
            events.push(event);
        }
        Ok(events)
    }
}
