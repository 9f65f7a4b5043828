//! Lays out a run of instructions with their exception handlers.
//!
//! A handler covers only the bytecodes of instructions that can throw on ART, and not the stores of
//! their results. HotSpot then sees the same exception edges as ART does, and so never finds that a
//! local which the handler reads may be unset.

use std::collections::BTreeMap;
use std::ops::Range;

use super::assembler::{Assembler, Reach, Target};
use super::locals::{Holder, Locals};
use super::opcodes::*;
use crate::dex::{Op, Pool};
use crate::jvm::Result;
use crate::jvm::analysis::{Analysis, Kind, Signature};
use crate::jvm::constants::Constants;
use crate::jvm::program::{Definition, Program};

/// The method being translated.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub program: &'a Program<'a>,
    pub definition: Definition<'a>,
    pub analysis: &'a Analysis<'a>,
    pub signature: Signature<'a>,
}

pub struct Emitter<'a, 'c> {
    pub subject: Subject<'a>,
    pub pool: &'a Pool<'a>,
    pub out: Assembler<'c>,
    pub locals: &'c mut Locals,
    /// Where a part of a split method goes instead of returning.
    pub exit: Option<Target>,
    /// The position after the last instruction.
    pub end: usize,
    /// The JVM handler that leads to each Dalvik handler, by the index of the latter.
    landings: BTreeMap<usize, Target>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    pub fn new(
        subject: Subject<'a>,
        constants: &'c mut Constants,
        locals: &'c mut Locals,
        reach: Reach,
    ) -> Self {
        Emitter {
            subject,
            pool: subject.definition.pool,
            out: Assembler::new(constants, subject.analysis.steps.len() + 1, reach),
            locals,
            exit: None,
            end: 0,
            landings: BTreeMap::new(),
        }
    }

    pub fn load(&mut self, holder: Holder, kind: Kind) {
        self.out.load(kind, self.locals.get(holder, kind));
    }

    pub fn store(&mut self, holder: Holder, kind: Kind) {
        self.out.store(kind, self.locals.get(holder, kind));
    }

    /// Emits these instructions, a branch to the next if control runs on, and their handlers.
    pub fn emit(&mut self, range: Range<usize>) -> Result<()> {
        let analysis = self.subject.analysis;
        for index in range.clone() {
            self.out.place(index);
            if analysis.steps[index].reachable {
                let start = self.out.code.len();
                let result = self.instruction(index)?;
                self.cover(index, start);
                self.keep(index, result);
            }
        }
        let last = range.end - 1;
        if analysis.steps[last].reachable && analysis.flow.instructions[last].op.continues() {
            self.out.branch(GOTO, range.end);
        }
        self.end = self.out.code.len();

        for (index, landing) in std::mem::take(&mut self.landings) {
            self.out.place(landing);
            match analysis.flow.instructions[index].op {
                Op::MoveException => self.keep(index, Some(Kind::Reference)),
                _ => self.out.op(POP),
            }
            self.out.branch(GOTO, index);
        }
        self.release_monitors(range);
        Ok(())
    }

    /// The content of the `Code` attribute, with `extra` locals beyond the method's own.
    pub fn finish(mut self, range: Range<usize>, extra: usize) -> Result<Vec<u8>> {
        let attributes = self.debug_attributes(range);
        self.out.finish(self.locals.size(extra)?, &attributes)
    }

    fn cover(&mut self, index: usize, start: usize) {
        let flow = &self.subject.analysis.flow;
        for handler in flow.handlers(index) {
            let landing = self.landings.entry(flow.target(handler.target));
            let landing = *landing.or_insert_with(|| self.out.target());
            let class = handler
                .ty
                .map_or(0, |ty| self.out.constants.class(self.pool.descriptor(ty)));
            self.out.catch(start, self.out.code.len(), landing, class);
        }
    }

    /// Stores or drops the result that an instruction has left on the stack.
    fn keep(&mut self, index: usize, result: Option<Kind>) {
        let Some(result) = result else { return };
        let step = self.subject.analysis.steps[index];
        let Some((register, _)) = step.output else {
            return self.out.pop(result);
        };
        match step.wanted.contains(result) {
            true => self.store(Holder::Register(register), result),
            false => self.out.pop(result),
        }
        // A read from an array that is always null can have any type. It never completes.
        for kind in step.wanted.iter().filter(|&kind| kind != result) {
            self.out.bits(kind, 0);
            self.store(Holder::Register(register), kind);
        }
    }

    /// How many monitors are held before the instruction at `index`.
    pub fn lock_depth(&self, index: usize) -> usize {
        let locks = &self.subject.analysis.locks;
        std::iter::successors(locks.innermost(index), |&enter| locks.innermost(enter)).count()
    }

    /// Covers all code under a monitor, last of all, with a handler that releases what is held.
    fn release_monitors(&mut self, range: Range<usize>) {
        let locks = &self.subject.analysis.locks;
        let mut handlers = BTreeMap::new();
        for index in range.filter(|_| locks.are_known()) {
            if let (Some(enter), Some(start)) = (locks.innermost(index), self.out.position(index)) {
                let handler = *handlers.entry(enter).or_insert_with(|| self.out.target());
                self.out.catch(
                    start,
                    self.out.position(index + 1).unwrap_or(self.end),
                    handler,
                    0,
                );
            }
        }
        for (enter, handler) in handlers {
            self.out.place(handler);
            for depth in (0..=self.lock_depth(enter)).rev() {
                self.load(Holder::Monitor(depth), Kind::Reference);
                self.out.op(MONITOREXIT);
            }
            self.out.op(ATHROW);
        }
    }
}
