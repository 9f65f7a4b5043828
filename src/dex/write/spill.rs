//! Splits classes among files so that each file's ids fit 16-bit operands.
//!
//! A file is filled in class order until the next class would overflow it. Only ids that are
//! still used count, so the ids of calls that were retargeted away make room.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::annotations::{copy_annotation, sets_and_lists};
use super::classes::copy_debug_program;
use crate::dex::bytes::{Cursor, u16_at};
use crate::dex::class::Class;
use crate::dex::code::Code;
use crate::dex::error::{Error, Result};
use crate::dex::ids::{PerTable, Table};
use crate::dex::op::Format;
use crate::dex::pool::{MethodHandle as Handle, Pool, Sizes};
use crate::dex::value::Copier;

/// Whether tables of these sizes fit one file. ART allows one type and prototype fewer than 2^16.
pub(super) fn fits(sizes: &PerTable<u32>) -> bool {
    const LIMITS: PerTable<u32> = [u32::MAX, 0xffff, 0xffff, 0x10000, 0x10000, 0x10000, 0x10000];
    sizes.iter().zip(LIMITS).all(|(&size, limit)| size <= limit)
}

/// The classes of one file, and the ids that they use.
pub(super) struct Part {
    pub classes: Range<usize>,
    used: PerTable<Vec<bool>>,
}

impl Part {
    pub fn uses(&self, table: Table, index: u32) -> bool {
        self.used[table as usize][index as usize]
    }
}

pub(super) fn partition(pool: &Pool, classes: &[&Class]) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    let mut start = 0;
    while start < classes.len() || parts.is_empty() {
        let mut marker = Marker::new(pool);
        let mut end = start;
        while end < classes.len() && marker.admit(classes[end])? {
            end += 1;
        }
        if end == start && end < classes.len() {
            return Err(Error::ClassTooLarge(
                pool.descriptor(classes[end].id).into(),
            ));
        }
        parts.push(Part {
            classes: start..end,
            used: marker.used,
        });
        start = end;
    }
    Ok(parts)
}

/// Finds the ids that classes use, by running the writer's copiers and discarding their output.
struct Marker<'a> {
    pool: &'a Pool<'a>,
    sizes: Sizes,
    used: PerTable<Vec<bool>>,
    counts: PerTable<u32>,
    /// The ids first used by the latest class.
    fresh: Vec<(Table, u32)>,
    seen_sets: FxHashSet<u32>,
    seen_annotations: FxHashSet<u32>,
}

impl<'a> Marker<'a> {
    fn new(pool: &'a Pool) -> Self {
        let sizes = pool.sizes();
        Marker {
            pool,
            sizes,
            used: sizes.0.map(|size| vec![false; size as usize]),
            counts: PerTable::default(),
            fresh: Vec::new(),
            seen_sets: FxHashSet::default(),
            seen_annotations: FxHashSet::default(),
        }
    }

    /// Adds the ids of `class` if they fit. After a refusal the marker takes no more classes.
    fn admit(&mut self, class: &Class) -> Result<bool> {
        let mut scratch = Vec::new();
        self.fresh.clear();
        self.class(class, &mut scratch)?;
        let mut next = 0;
        while let Some(&(table, index)) = self.fresh.get(next) {
            self.components(table, index as usize, &mut scratch)?;
            next += 1;
        }
        if !fits(&self.counts) {
            for &(table, index) in &self.fresh {
                self.used[table as usize][index as usize] = false;
            }
        }
        Ok(fits(&self.counts))
    }

    #[inline]
    fn mark(&mut self, table: Table, index: u32) -> Result<u32> {
        self.sizes.check(table, index)?;
        if !std::mem::replace(&mut self.used[table as usize][index as usize], true) {
            self.counts[table as usize] += 1;
            self.fresh.push((table, index));
        }
        Ok(index)
    }

    fn mark_all(&mut self, ids: impl IntoIterator<Item = (Table, u32)>) -> Result<()> {
        ids.into_iter()
            .try_for_each(|(table, index)| self.mark(table, index).map(drop))
    }

    /// Marks the ids that an id is made of.
    fn components(&mut self, table: Table, index: usize, to: &mut Vec<u8>) -> Result<()> {
        use Table::*;
        let pool = self.pool;
        match table {
            String => Ok(()),
            Type => self.mark_all([(String, pool.types.all[index].0)]),
            Proto => {
                let proto = &pool.protos.all[index];
                self.mark_all([(String, proto.shorty.0), (Type, proto.returns.0)])?;
                self.mark_all(proto.parameters.iter().map(|ty| (Type, ty.0)))
            }
            Field => {
                let field = pool.fields.all[index];
                self.mark_all([
                    (Type, field.owner.0),
                    (String, field.name.0),
                    (Type, field.ty.0),
                ])
            }
            Method => {
                let it = pool.methods.all[index];
                self.mark_all([(Type, it.owner.0), (String, it.name.0), (Proto, it.proto.0)])
            }
            MethodHandle => self.mark_all([match pool.method_handles[index] {
                Handle::Field(_, id) => (Field, id.0),
                Handle::Method(_, id) => (Method, id.0),
            }]),
            CallSite => {
                to.clear();
                let from = Cursor::at(pool.file, pool.call_sites[index])?;
                Copier {
                    from,
                    to,
                    map: |table, index| self.mark(table, index),
                }
                .array(0)
            }
        }
    }

    fn class(&mut self, class: &Class, to: &mut Vec<u8>) -> Result<()> {
        let types = [&class.id]
            .into_iter()
            .chain(&class.superclass)
            .chain(&class.interfaces);
        self.mark_all(types.map(|ty| (Table::Type, ty.0)))?;
        self.mark_all(class.source_file.map(|name| (Table::String, name.0)))?;
        for field in &class.fields {
            self.mark(Table::Field, field.id.0)?;
            if let Some(value) = field.value {
                let from = Cursor::at(self.pool.file, value.0)?;
                Copier {
                    from,
                    to,
                    map: |table, index| self.mark(table, index),
                }
                .value(0)?;
            }
        }
        for method in &class.methods {
            self.mark(Table::Method, method.id.0)?;
            method
                .code
                .iter()
                .try_for_each(|code| self.code(code, to))?;
        }
        let (mut sets, lists) = sets_and_lists(class);
        for list in lists {
            self.pool
                .offsets(list)?
                .try_for_each(|set| self.annotation_set(set, to))?;
        }
        sets.try_for_each(|set| self.annotation_set(set, to))
    }

    fn annotation_set(&mut self, set: u32, to: &mut Vec<u8>) -> Result<()> {
        if self.seen_sets.insert(set) {
            for offset in self.pool.offsets(set)? {
                if self.seen_annotations.insert(offset) {
                    to.clear();
                    copy_annotation(self.pool, offset, to, |table, index| {
                        self.mark(table, index)
                    })?;
                }
            }
        }
        Ok(())
    }

    fn code(&mut self, code: &Code, to: &mut Vec<u8>) -> Result<()> {
        for (address, shape, bytes) in code.walk() {
            let Some(table) = shape.table else { continue };
            self.mark(table, code.index(address, shape, bytes))?;
            if matches!(shape.format, Format::F45cc | Format::F4rcc) {
                self.mark(Table::Proto, code.widen(address + 3, u16_at(bytes, 6)))?;
            }
        }
        to.clear();
        code.copy_tries(to, 0, |table, index| self.mark(table, index))?;
        if !code.debug.is_empty() {
            copy_debug_program(&code.debug, 0, to, |table, index| self.mark(table, index))?;
        }
        Ok(())
    }
}
