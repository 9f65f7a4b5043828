//! Gives each register one JVM local for each kind of value that it holds.
//!
//! No local then ever changes kind, so HotSpot's collector cannot mistake a number for a pointer.

use crate::dex::{Body, Pool};
use crate::jvm::analysis::{Kind, Signature};
use crate::jvm::{Cause, Result};

/// Something that needs a local.
#[derive(Clone, Copy)]
pub enum Holder {
    Register(u16),
    /// A loop counter, or the result of a split method.
    Scratch,
    /// The monitor at this depth of nesting.
    Monitor(usize),
}

#[derive(Clone)]
pub struct Locals {
    registers: usize,
    by_holder: Vec<[Option<u16>; 5]>,
    /// Every local with its kind, in order.
    pub all: Vec<(u16, Kind)>,
    size: usize,
}

impl Locals {
    /// Starts with the arguments, where the JVM puts them.
    pub fn new(pool: &Pool, body: &Body, signature: Signature) -> Self {
        let registers = body.registers.into();
        let by_holder = vec![[None; 5]; registers];
        let mut locals = Locals {
            registers,
            by_holder,
            all: Vec::new(),
            size: 0,
        };
        for (offset, _, kind) in signature.arguments(pool) {
            locals.get(Holder::Register(body.arguments().start + offset), kind);
        }
        locals
    }

    pub fn get(&mut self, holder: Holder, kind: Kind) -> u16 {
        let index = match holder {
            Holder::Register(register) => register.into(),
            Holder::Scratch => self.registers,
            Holder::Monitor(depth) => self.registers + 1 + depth,
        };
        if index >= self.by_holder.len() {
            self.by_holder.resize(index + 1, [None; 5]);
        }
        *self.by_holder[index][kind as usize].get_or_insert_with(|| {
            let local = self.size as u16;
            self.size += usize::from(kind.size());
            self.all.push((local, kind));
            local
        })
    }

    /// A register's local, if it has been given one.
    pub fn find(&self, register: u16, kind: Kind) -> Option<u16> {
        self.by_holder[..self.registers].get(usize::from(register))?[kind as usize]
    }

    /// How many locals are taken, with `extra` more.
    pub fn size(&self, extra: usize) -> Result<u16> {
        (self.size + extra)
            .try_into()
            .map_err(|_| Cause::TooLarge("more than 65,535 locals"))
    }
}
