//! Writes each class's code, debug programs and member lists.
//!
//! Code is copied and its ids patched in place. It is laid out again only when a `const-string`'s
//! id has grown past 16 bits, since the jumbo form is one unit longer.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Writer;
use super::output::Section;
use crate::dex::body::Item;
use crate::dex::bytes::{Put, set_u16, set_u32, u16_at};
use crate::dex::class::{Access, Class, Field, Method};
use crate::dex::code::{CODE_HEADER, Code};
use crate::dex::debug::{DebugReader, DebugWriter};
use crate::dex::error::Result;
use crate::dex::ids::Table;
use crate::dex::instruction::Operand;
use crate::dex::op::{Format, Op};

/// A debug program still to be written, and the code item that will point to it.
struct Pending<'a> {
    code_offset: u32,
    start: u32,
    program: Cow<'a, [u8]>,
}

impl<'a> Writer<'a> {
    pub(super) fn code_and_members(&mut self) -> Result<()> {
        let mut pending = Vec::new();
        let mut members = Vec::new();
        let mut member_starts = Vec::with_capacity(self.classes.len() + 1);
        for class in self.classes {
            member_starts.push(members.len());
            self.members(class, &mut members, &mut pending)?;
        }
        member_starts.push(members.len());
        self.debug_programs(&pending)?;

        for (position, range) in member_starts.windows(2).enumerate() {
            if range[0] < range[1] {
                let offset = self.out.item(Section::ClassData);
                self.out
                    .bytes
                    .extend_from_slice(&members[range[0]..range[1]]);
                self.set_class_word(position, 6, offset);
            }
        }
        Ok(())
    }

    /// The fields with their output indices, in that order.
    pub(super) fn sorted_fields(&self, class: &'a Class) -> Vec<(u32, &'a Field)> {
        let numbered = |field: &'a Field| (self.numbering.of(Table::Field, field.id.0), field);
        let mut fields: Vec<_> = class.fields.iter().map(numbered).collect();
        fields.sort_by_key(|&(index, _)| index);
        fields
    }

    /// The methods with their output indices, in that order.
    pub(super) fn sorted_methods(&self, class: &'a Class) -> Vec<(u32, &'a Method<'a>)> {
        let numbered = |method: &'a Method| (self.numbering.of(Table::Method, method.id.0), method);
        let mut methods: Vec<_> = class.methods.iter().map(numbered).collect();
        methods.sort_by_key(|&(index, _)| index);
        methods
    }

    /// Writes the class's code to the file, and its member lists to `data`.
    fn members(
        &mut self,
        class: &'a Class,
        data: &mut Vec<u8>,
        pending: &mut Vec<Pending<'a>>,
    ) -> Result<()> {
        let (fields, methods) = (self.sorted_fields(class), self.sorted_methods(class));
        if fields.is_empty() && methods.is_empty() {
            return Ok(());
        }
        if let Some(pair) = methods.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let method = self.pool.describe_method(pair[0].1.id);
            return Err(crate::dex::Error::Unencodable(format!(
                "{method} is defined twice"
            )));
        }
        let fields_that = |is_static| {
            fields
                .iter()
                .filter(move |(_, field)| field.access.any(Access::STATIC) == is_static)
        };
        let methods_that = |is_direct| {
            methods
                .iter()
                .filter(move |(_, method)| method.is_direct() == is_direct)
        };
        for first in [true, false] {
            data.uleb(fields_that(first).count() as u32);
        }
        for first in [true, false] {
            data.uleb(methods_that(first).count() as u32);
        }
        for first in [true, false] {
            let mut previous = 0;
            for &(index, field) in fields_that(first) {
                data.uleb(index - std::mem::replace(&mut previous, index));
                data.uleb(field.access.0);
            }
        }
        for first in [true, false] {
            let mut previous = 0;
            for &(index, method) in methods_that(first) {
                data.uleb(index - std::mem::replace(&mut previous, index));
                data.uleb(method.access.0);
                data.uleb(
                    method
                        .code
                        .as_ref()
                        .map_or(Ok(0), |code| self.code(code, pending))?,
                );
            }
        }
        Ok(())
    }

    fn code(&mut self, code: &'a Code, pending: &mut Vec<Pending<'a>>) -> Result<u32> {
        let code_offset = self.out.item(Section::Code);
        let (start, program) = if self.copy_code(code)? {
            (code.debug_start, Cow::Borrowed(&*code.debug))
        } else {
            self.out.bytes.truncate(code_offset as usize);
            let widened = self.with_jumbo_strings(code)?;
            self.copy_code(&widened)?;
            (0, widened.debug)
        };
        if !program.is_empty() {
            pending.push(Pending {
                code_offset,
                start,
                program,
            });
        }
        Ok(code_offset)
    }

    /// Returns false, leaving the copy unfinished, if a string's id does not fit.
    fn copy_code(&mut self, code: &Code) -> Result<bool> {
        let (numbering, out) = (self.numbering, &mut self.out.bytes);
        let start = out.len();
        out.extend_from_slice(&code.item[..CODE_HEADER + code.instructions().len()]);
        set_u32(out, start + 8, 0);
        let copy = &mut out[start + CODE_HEADER..];
        for (address, shape, bytes) in code.walk() {
            let Some(table) = shape.table else { continue };
            let at = address as usize * 2;
            let index = numbering.checked(table, code.index(address, shape, bytes))?;
            match (shape.format, u16::try_from(index)) {
                (Format::F31c, _) => set_u32(copy, at + 2, index),
                (_, Ok(index)) => set_u16(copy, at + 2, index),
                (_, Err(_)) => return Ok(false),
            }
            if matches!(shape.format, Format::F45cc | Format::F4rcc) {
                let proto = code.widen(address + 3, u16_at(bytes, 6));
                set_u16(copy, at + 6, numbering.checked(Table::Proto, proto)? as u16);
            }
        }
        code.copy_tries(out, 0, |table, index| numbering.checked(table, index))?;
        Ok(true)
    }

    fn with_jumbo_strings(&self, code: &Code) -> Result<Code<'static>> {
        let mut body = code.decode(self.pool)?;
        for item in &mut body.items {
            if let Item::Instruction(instruction) = item
                && let Operand::String(id) = instruction.operand
                && self.numbering.of(Table::String, id.0) > u16::MAX.into()
            {
                instruction.op = Op::ConstStringJumbo;
            }
        }
        body.encode()
    }

    fn debug_programs(&mut self, pending: &[Pending]) -> Result<()> {
        let numbering = self.numbering;
        // Programs that were shared stay shared, and are recognised by where they lie.
        let mut written = FxHashMap::with_capacity_and_hasher(pending.len(), Default::default());
        for Pending {
            code_offset,
            start,
            program,
        } in pending
        {
            let offset = written.entry((program.as_ptr(), *start)).or_insert(0);
            if *offset == 0 {
                *offset = self.out.item(Section::DebugInfo);
                let map = |table, index| numbering.checked(table, index);
                copy_debug_program(program, *start, &mut self.out.bytes, map)?;
                self.out.check_size()?;
            }
            set_u32(&mut self.out.bytes, *code_offset as usize + 8, *offset);
        }
        Ok(())
    }
}

pub(super) fn copy_debug_program(
    program: &[u8],
    start: u32,
    out: &mut Vec<u8>,
    map: impl FnMut(Table, u32) -> Result<u32>,
) -> Result<()> {
    let mut reader = DebugReader::new(program, start, map)?;
    let mut writer = DebugWriter::new(out, reader.line, reader.parameter_count);
    for _ in 0..reader.parameter_count {
        writer.name(reader.name()?);
    }
    while let Some((address, event)) = reader.event()? {
        writer.event(address, event);
    }
    writer.finish();
    Ok(())
}
