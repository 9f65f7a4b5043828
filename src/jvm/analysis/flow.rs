//! A method's basic blocks and the edges between them.
//!
//! Exception edges leave single instructions, and only those that ART's verifier gives one.
//! Compilers rely on that: inside a try range, they reuse registers that its handler reads.

use std::ops::Range;

use crate::dex::{Body, Handler, Instruction, Item, Label, Op};
use crate::jvm::{Cause, Result};

pub struct Flow<'a> {
    pub body: &'a Body,
    pub instructions: Vec<&'a Instruction>,
    /// Ranges of instructions.
    pub blocks: Vec<Range<usize>>,
    /// The block that each label starts.
    labels: Vec<usize>,
}

impl<'a> Flow<'a> {
    pub fn new(body: &'a Body) -> Result<Self> {
        let mut flow = Flow {
            body,
            instructions: Vec::with_capacity(body.items.len()),
            blocks: Vec::new(),
            labels: vec![0; body.label_count()],
        };
        let mut open = false;
        for item in &body.items {
            match item {
                Item::Label(label) => {
                    flow.labels[label.index()] = flow.blocks.len();
                    open = false;
                }
                Item::Instruction(instruction) => {
                    let index = flow.instructions.len();
                    match flow.blocks.last_mut() {
                        Some(block) if open => block.end += 1,
                        _ => flow.blocks.push(index..index + 1),
                    }
                    flow.instructions.push(instruction);
                    open = instruction.op.continues() && instruction.targets().next().is_none();
                }
                Item::Debug(_) => {}
            }
        }
        if flow.blocks.is_empty() {
            return Err(Cause::Invalid("it has no instructions"));
        }
        Ok(flow)
    }

    pub fn block(&self, label: Label) -> usize {
        self.labels[label.index()]
    }

    /// The index of the instruction at `label`.
    pub fn target(&self, label: Label) -> usize {
        self.blocks[self.block(label)].start
    }

    /// The blocks that follow normally. One that runs off the end yields `blocks.len()`.
    pub fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        let last = self.instructions[self.blocks[block].end - 1];
        last.targets()
            .map(|label| self.block(label))
            .chain(last.op.continues().then_some(block + 1))
    }

    /// The handlers that an instruction can reach.
    pub fn handlers(&self, index: usize) -> &'a [Handler] {
        let Instruction { op, catch, .. } = *self.instructions[index];
        self.body
            .handlers(catch.filter(|_| op.can_throw() && op != Op::MonitorExit))
    }
}
