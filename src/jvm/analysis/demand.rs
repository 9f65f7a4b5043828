//! Flows demand backwards: in which kinds each written value is later read.
//!
//! A register that debug information names counts as always wanted, so that a debugger shows it.

use std::collections::BTreeSet;

use super::{Analysis, Kind, Kinds, Signature};
use crate::dex::{DebugEvent, Item, Op, Pool};

impl Analysis<'_> {
    pub(super) fn propagate_demand(&mut self, pool: &Pool, signature: Signature) {
        let named = self.named_registers(pool, signature);
        let (registers, blocks) = (named.len(), self.flow.blocks.len());
        let is_reachable = |&block: &usize| self.steps[self.flow.blocks[block].start].reachable;
        let mut waiting: BTreeSet<usize> = (0..blocks).filter(is_reachable).collect();
        let mut predecessors = vec![Vec::new(); blocks];
        for &block in &waiting {
            let handlers = self.flow.blocks[block]
                .clone()
                .flat_map(|at| self.flow.handlers(at));
            let handlers = handlers.map(|handler| self.flow.block(handler.target));
            for successor in self.flow.successors(block).chain(handlers) {
                if predecessors[successor].last() != Some(&block) {
                    predecessors[successor].push(block);
                }
            }
        }

        let mut entries = vec![Kinds::default(); blocks * registers];
        let mut state = vec![Kinds::default(); registers];
        while let Some(block) = waiting.pop_last() {
            let include = |state: &mut [Kinds], block: usize| {
                let entry = &entries[block * registers..][..registers];
                state
                    .iter_mut()
                    .zip(entry)
                    .for_each(|(own, &other)| *own = own.union(other));
            };
            state.fill(Kinds::default());
            self.flow
                .successors(block)
                .for_each(|successor| include(&mut state, successor));
            for index in self.flow.blocks[block].clone().rev() {
                self.step_back(index, &named, &mut state);
                for handler in self.flow.handlers(index) {
                    include(&mut state, self.flow.block(handler.target));
                }
            }
            let entry = &mut entries[block * registers..][..registers];
            if entry != state {
                entry.copy_from_slice(&state);
                waiting.extend(&predecessors[block]);
            }
        }
    }

    fn step_back(&mut self, index: usize, named: &[Kinds], state: &mut [Kinds]) {
        let instruction = self.flow.instructions[index];
        if let Some((register, ty)) = self.steps[index].output {
            let register = usize::from(register);
            let wanted = std::mem::take(&mut state[register]).union(named[register]);
            self.steps[index].wanted = wanted.intersection(ty.kinds());
        }
        if (Op::Move..=Op::MoveObject16).contains(&instruction.op) {
            let source = &mut state[usize::from(instruction.registers.at(1))];
            *source = source.union(self.steps[index].wanted);
        }
        for &(register, kind) in self.inputs(index) {
            let source = &mut state[usize::from(register)];
            *source = source.union(kind);
        }
    }

    fn named_registers(&self, pool: &Pool, signature: Signature) -> Vec<Kinds> {
        let body = self.flow.body;
        let mut named = vec![Kinds::default(); body.registers.into()];
        if body.parameter_names.iter().any(Option::is_some) {
            for (offset, _, kind) in signature.arguments(pool) {
                named[usize::from(body.arguments().start + offset)] = kind.into();
            }
        }
        for item in &body.items {
            if let &Item::Debug(DebugEvent::StartLocal(register, local)) = item
                && let Some(kind) = local.ty.and_then(|ty| Kind::of(pool.descriptor(ty)))
                && let Some(kinds) = named.get_mut(usize::from(register))
            {
                *kinds = kinds.union(kind);
            }
        }
        named
    }
}
