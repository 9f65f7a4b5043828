//! Encodes a [`Body`] into [`Code`], widening each instruction as far as its operands need.
//!
//! Widening one branch can push another out of reach, so layout repeats until nothing grows. A
//! conditional branch has no wide form: it is inverted, to hop over a `goto/32`.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::body::{Body, Catch, Handler, Item};
use super::bytes::{Put, set_u16, set_u32};
use super::code::{ARRAY_DATA, CODE_HEADER, Code, PACKED_SWITCH, SPARSE_SWITCH, handler_offset};
use super::debug::{DebugEvent, DebugWriter};
use super::error::{Error, Result};
use super::instruction::{Instruction, Label, Operand};
use super::op::{Format, Op};

const BRIDGED_UNITS: u32 = 5;
const UNPLACED: u32 = u32::MAX;

/// An instruction with its final opcode and address.
struct Placed<'a> {
    instruction: &'a Instruction,
    op: Op,
    address: u32,
    units: u32,
}

impl Body {
    /// Encodes it. Fails if an operand fits no form of its opcode, or a label was not placed.
    pub fn encode(&self) -> Result<Code<'static>> {
        let mut encoder = Encoder::new(self)?;
        while encoder.lay_out()? {}
        encoder.finish()
    }
}

fn unencodable(instruction: &Instruction, why: &str) -> Error {
    let registers: Vec<_> = instruction.registers.iter().collect();
    Error::Unencodable(format!(
        "{} on registers {registers:?} {why}",
        instruction.op.name()
    ))
}

/// The first form, from the instruction's own opcode upwards, that holds its operands.
fn choose_form(instruction: &Instruction) -> Result<Op> {
    let op = instruction.op;
    if fits(op, instruction) {
        return Ok(op);
    }
    let wider = match op as u8 {
        0x01 | 0x04 | 0x07 | 0x12 | 0x16 => [op.shifted(1), op.shifted(2)],
        0x02 | 0x05 | 0x08 | 0x13 | 0x17 | 0x1a => [op.shifted(1); 2],
        0x15 | 0x19 => [op.shifted(-1); 2],
        _ => [op.with_range(), op.without_range()],
    };
    let found = wider.into_iter().find(|&op| fits(op, instruction));
    found.ok_or_else(|| unencodable(instruction, "has operands that fit none of its forms"))
}

fn fits(op: Op, instruction: &Instruction) -> bool {
    use Format::*;
    let (registers, format) = (&instruction.registers, op.format());
    let within = |limits: &[u16]| {
        registers.len() == limits.len() && registers.iter().zip(limits).all(|(at, &max)| at <= max)
    };
    let registers_fit = match format {
        F10x | F10t | F20t | F30t => within(&[]),
        F11n => within(&[15]),
        F12x | F22t | F22s | F22c => within(&[15, 15]),
        F11x | F21t | F21s | F21h | F21c | F31i | F31t | F31c | F51l => within(&[255]),
        F22x => within(&[255, u16::MAX]),
        F32x => within(&[u16::MAX, u16::MAX]),
        F23x => within(&[255, 255, 255]),
        F22b => within(&[255, 255]),
        F35c | F45cc => registers.len() <= 5 && registers.iter().all(|register| register <= 15),
        F3rc | F4rcc => registers.len() <= 255 && registers.is_consecutive(),
    };
    let signed = |value: i64, bits: u32| value << (64 - bits) >> (64 - bits) == value;
    let operand_fits = match (format, &instruction.operand) {
        (F10x | F12x | F11x | F22x | F32x | F23x, Operand::None) => true,
        (F11n, &Operand::Literal(value)) => signed(value, 4),
        (F22b, &Operand::Literal(value)) => signed(value, 8),
        (F21s | F22s, &Operand::Literal(value)) => signed(value, 16),
        (F31i, &Operand::Literal(value)) => signed(value, 32),
        (F21h, &Operand::Literal(value)) if op == Op::ConstHigh16 => {
            signed(value, 32) && value as u16 == 0
        }
        (F21h, &Operand::Literal(value)) => value << 16 == 0,
        (F51l, Operand::Literal(_)) => true,
        (F10t | F20t | F30t | F21t | F22t, Operand::Target(_)) => true,
        (F31t, Operand::Array(data)) => {
            op == Op::FillArrayData && matches!(data.width, 1 | 2 | 4 | 8)
        }
        (F31t, Operand::Cases(cases)) => {
            let packed = || cases.is_sorted_by(|a, b| a.0.checked_add(1) == Some(b.0));
            let sparse = || cases.is_sorted_by(|a, b| a.0 < b.0);
            cases.len() <= u16::MAX.into()
                && (op == Op::PackedSwitch && packed() || op == Op::SparseSwitch && sparse())
        }
        (F45cc | F4rcc, operand) => matches!(operand, Operand::Polymorphic(..)),
        (_, Operand::Polymorphic(..)) => false,
        (F21c, Operand::String(id)) => op == Op::ConstString && id.0 <= u16::MAX.into(),
        (_, operand) => operand
            .id()
            .is_some_and(|(table, _)| op.table() == Some(table)),
    };
    registers_fit && operand_fits
}

struct Encoder<'a> {
    body: &'a Body,
    placed: Vec<Placed<'a>>,
    /// Each label's address.
    labels: Vec<u32>,
    /// The address after the last instruction.
    end: u32,
    out: Vec<u8>,
    far: Vec<(u32, u32)>,
}

impl<'a> Encoder<'a> {
    fn new(body: &'a Body) -> Result<Self> {
        let mut placed = Vec::with_capacity(body.items.len());
        for (_, instruction) in body.instructions() {
            if instruction
                .registers
                .iter()
                .any(|register| register >= body.registers)
            {
                return Err(unencodable(
                    instruction,
                    "names a register that the method lacks",
                ));
            }
            let op = choose_form(instruction)?;
            placed.push(Placed {
                instruction,
                op,
                address: 0,
                units: op.format().units(),
            });
        }
        let labels = vec![UNPLACED; body.label_count()];
        Ok(Encoder {
            body,
            placed,
            labels,
            end: 0,
            out: Vec::new(),
            far: Vec::new(),
        })
    }

    fn address(&self, label: Label) -> Result<u32> {
        let address = self
            .labels
            .get(label.index())
            .filter(|&&address| address < self.end);
        address
            .copied()
            .ok_or_else(|| Error::Unencodable("a label names no instruction".into()))
    }

    /// Assigns addresses, widens the branches that are out of reach, and tells whether any was.
    fn lay_out(&mut self) -> Result<bool> {
        let (mut address, mut next) = (0, 0);
        for item in &self.body.items {
            match item {
                Item::Label(label) => {
                    if let Some(slot) = self.labels.get_mut(label.index()) {
                        *slot = address;
                    }
                }
                Item::Instruction(_) => {
                    self.placed[next].address = address;
                    address += self.placed[next].units;
                    next += 1;
                }
                Item::Debug(_) => {}
            }
        }
        self.end = address;

        let mut grew = false;
        for at in 0..self.placed.len() {
            let Operand::Target(label) = self.placed[at].instruction.operand else {
                continue;
            };
            let offset = self.address(label)?.wrapping_sub(self.placed[at].address) as i32;
            let placed = &mut self.placed[at];
            let reaches = match placed.units {
                1 => offset != 0 && i8::try_from(offset).is_ok(),
                2 => offset != 0 && i16::try_from(offset).is_ok(),
                _ => true,
            };
            if !reaches && placed.op.is_goto() {
                placed.op = placed.op.shifted(1);
                placed.units += 1;
            } else if !reaches {
                placed.units = BRIDGED_UNITS;
            }
            grew |= !reaches;
        }
        Ok(grew)
    }

    fn finish(mut self) -> Result<Code<'static>> {
        let placed = std::mem::take(&mut self.placed);
        let calls = placed.iter().filter(|placed| placed.op.is_invoke());
        let outs = calls
            .map(|call| call.instruction.registers.len())
            .max()
            .unwrap_or(0);
        self.out.reserve_exact(CODE_HEADER + self.end as usize * 2);
        for field in [
            self.body.registers,
            self.body.ins,
            outs as u16,
            0,
            0,
            0,
            0,
            0,
        ] {
            self.out.u16(field);
        }
        placed
            .iter()
            .try_for_each(|placed| self.instruction(placed))?;
        self.payloads(&placed)?;
        let units = self.here();
        set_u32(&mut self.out, 12, units);
        self.tries(&placed)?;
        self.out.shrink_to_fit();
        let debug = self.debug_program(&placed);
        Ok(Code {
            item: self.out.into(),
            debug,
            debug_start: 0,
            far: self.far.into(),
        })
    }

    fn here(&self) -> u32 {
        ((self.out.len() - CODE_HEADER) / 2) as u32
    }

    fn instruction(&mut self, placed: &Placed) -> Result<()> {
        use Format::*;
        let Instruction {
            registers, operand, ..
        } = placed.instruction;
        let mut value = match *operand {
            Operand::Literal(value) => value,
            Operand::Target(label) => i64::from(self.address(label)?) - i64::from(placed.address),
            _ => operand.id().map_or(0, |(_, index)| index.into()),
        };
        let (mut op, format) = (placed.op, placed.op.format());
        if operand.id().is_some() && format != F31c && value > u16::MAX.into() {
            self.far.push((placed.address + 1, value as u32));
        }
        let mut bridge = None;
        if matches!(format, F21t | F22t) && placed.units == BRIDGED_UNITS {
            bridge = Some(value - 2);
            value = BRIDGED_UNITS.into();
            // Opposite conditions are neighbours, the first of each pair being even.
            op = op.shifted(if op as u8 & 1 == 0 { 1 } else { -1 });
        }

        let [a, b, c, d, e] = std::array::from_fn(|at| registers.at(at));
        let [v0, v1, v2, v3] = std::array::from_fn(|at| (value >> (16 * at)) as u16);
        let count = registers.len() as u16;
        let proto = if let Operand::Polymorphic(_, proto) = operand {
            proto.0
        } else {
            0
        };
        if proto > u16::MAX.into() {
            self.far.push((placed.address + 3, proto));
        }
        let (byte, rest) = match format {
            F10x | F20t | F30t | F11x | F21t | F21s | F21c | F31i | F31t | F31c | F51l => {
                (a, [v0, v1, v2, v3])
            }
            F10t => (v0, [0; 4]),
            F11n => (a | v0 << 4, [0; 4]),
            F12x | F22t | F22s | F22c => (a | b << 4, [v0, 0, 0, 0]),
            F21h => (a, [if op == Op::ConstHigh16 { v1 } else { v3 }, 0, 0, 0]),
            F22x => (a, [b, 0, 0, 0]),
            F32x => (0, [a, b, 0, 0]),
            F23x => (a, [b | c << 8, 0, 0, 0]),
            F22b => (a, [b | v0 << 8, 0, 0, 0]),
            F35c | F45cc => (
                e | count << 4,
                [v0, a | b << 4 | c << 8 | d << 12, proto as u16, 0],
            ),
            F3rc | F4rcc => (count, [v0, a, proto as u16, 0]),
        };
        self.out.extend([op as u8, byte as u8]);
        rest[..format.units() as usize - 1]
            .iter()
            .for_each(|&unit| self.out.u16(unit));
        if let Some(offset) = bridge {
            self.out.u16(Op::Goto32 as u16);
            self.out.u32(offset as u32);
        }
        Ok(())
    }

    fn payloads(&mut self, placed: &[Placed]) -> Result<()> {
        let decoded = &self.body.payloads;
        let users = placed.iter().filter(|it| it.op.format() == Format::F31t);
        let mut users: Vec<_> = users.collect();
        users.sort_by_key(|user| {
            let found = decoded.binary_search_by_key(&user.instruction.address, |it| Some(it.0));
            found.map_or(u32::MAX, |at| decoded[at].1)
        });
        users.into_iter().try_for_each(|user| self.payload(user))
    }

    fn payload(&mut self, user: &Placed) -> Result<()> {
        self.out.align();
        let offset = self.here() - user.address;
        set_u32(
            &mut self.out,
            CODE_HEADER + user.address as usize * 2 + 2,
            offset,
        );
        match &user.instruction.operand {
            Operand::Array(data) => {
                let count = data.bytes.len() / usize::from(data.width);
                self.out.u16(ARRAY_DATA);
                self.out.u16(data.width);
                self.out.u32(count as u32);
                self.out
                    .extend_from_slice(&data.bytes[..count * usize::from(data.width)]);
                self.out.resize(self.out.len().next_multiple_of(2), 0);
            }
            Operand::Cases(cases) => {
                let packed = user.op == Op::PackedSwitch;
                self.out
                    .u16(if packed { PACKED_SWITCH } else { SPARSE_SWITCH });
                self.out.u16(cases.len() as u16);
                if packed {
                    self.out
                        .u32(cases.first().map_or(0, |&(key, _)| key as u32));
                } else {
                    cases.iter().for_each(|&(key, _)| self.out.u32(key as u32));
                }
                for &(_, label) in cases {
                    self.out
                        .u32(self.address(label)?.wrapping_sub(user.address));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn tries(&mut self, placed: &[Placed]) -> Result<()> {
        let mut ranges: Vec<(u32, u16, Catch)> = Vec::new();
        for placed in placed {
            let catch = placed.instruction.catch;
            let Some(catch) = catch.filter(|_| !self.body.handlers(catch).is_empty()) else {
                continue;
            };
            let units = placed.units as u16;
            match ranges.last_mut() {
                Some((start, length, last))
                    if *last == catch
                        && *start + u32::from(*length) == placed.address
                        && length.checked_add(units).is_some() =>
                {
                    *length += units;
                }
                _ => ranges.push((placed.address, units, catch)),
            }
        }
        if ranges.is_empty() {
            return Ok(());
        }
        let count = u16::try_from(ranges.len())
            .map_err(|_| Error::Unencodable("it has more than 65535 try ranges".into()))?;
        set_u16(&mut self.out, 6, count);

        let mut lists = Vec::new();
        let mut offsets: FxHashMap<&[Handler], usize> = FxHashMap::default();
        for &(_, _, catch) in &ranges {
            let handlers = self.body.handlers(Some(catch));
            if !offsets.contains_key(handlers) {
                offsets.insert(handlers, lists.len());
                self.handler_list(handlers, &mut lists)?;
            }
        }
        let mut head = Vec::new();
        head.uleb(offsets.len() as u32);
        self.out.align();
        for (start, length, catch) in ranges {
            self.out.u32(start);
            self.out.u16(length);
            self.out.u16(handler_offset(
                head.len() + offsets[self.body.handlers(Some(catch))],
            )?);
        }
        self.out.extend(head.into_iter().chain(lists));
        Ok(())
    }

    fn handler_list(&self, handlers: &[Handler], out: &mut Vec<u8>) -> Result<()> {
        let typed = handlers
            .iter()
            .take_while(|handler| handler.ty.is_some())
            .count();
        out.sleb(if typed == handlers.len() {
            typed as i32
        } else {
            -(typed as i32)
        });
        for handler in handlers.iter().take(typed + 1) {
            if let Some(ty) = handler.ty {
                out.uleb(ty.0);
            }
            out.uleb(self.address(handler.target)?);
        }
        Ok(())
    }

    fn debug_program(&self, placed: &[Placed]) -> Cow<'static, [u8]> {
        let Body {
            items,
            parameter_names,
            ..
        } = self.body;
        if parameter_names.is_empty() && !items.iter().any(|item| matches!(item, Item::Debug(_))) {
            return Cow::Borrowed(&[]);
        }
        let first_line = items.iter().find_map(|item| match item {
            Item::Debug(DebugEvent::Line(line)) => Some(*line),
            _ => None,
        });
        let mut program = Vec::new();
        let mut writer = DebugWriter::new(
            &mut program,
            first_line.unwrap_or(0),
            parameter_names.len() as u32,
        );
        parameter_names.iter().for_each(|&name| writer.name(name));
        let mut next = 0;
        for item in items {
            match *item {
                Item::Debug(event) => {
                    writer.event(placed.get(next).map_or(self.end, |at| at.address), event);
                }
                Item::Instruction(_) => next += 1,
                Item::Label(_) => {}
            }
        }
        writer.finish();
        program.into()
    }
}
