//! Finds the monitors held at each instruction.
//!
//! HotSpot compiles a method only if everything that can throw under a monitor has a catch-all
//! handler. Dalvik code need not, and probes never do, so the translator adds handlers of its own.

use super::Flow;
use crate::dex::Op;

/// Monitors are named by the index of the `monitor-enter` that took them.
#[derive(Default)]
pub struct Locks {
    /// The innermost monitor before each instruction. Empty if there are none, or paths disagree.
    held: Vec<Option<usize>>,
}

impl Locks {
    pub fn new(flow: &Flow) -> Self {
        let any = flow
            .instructions
            .iter()
            .any(|instruction| instruction.op == Op::MonitorEnter);
        Locks {
            held: any.then(|| trace(flow)).flatten().unwrap_or_default(),
        }
    }

    pub fn are_known(&self) -> bool {
        !self.held.is_empty()
    }

    /// The innermost monitor that is held before the instruction at `index`.
    pub fn innermost(&self, index: usize) -> Option<usize> {
        self.held.get(index).copied().flatten()
    }
}

fn trace(flow: &Flow) -> Option<Vec<Option<usize>>> {
    let mut held = vec![None; flow.instructions.len()];
    let mut entries = vec![None; flow.blocks.len()];
    let mut waiting = vec![(0, None)];
    while let Some((block, mut innermost)) = waiting.pop() {
        match entries[block].replace(innermost) {
            Some(before) if before == innermost => continue,
            Some(_) => return None,
            None => {}
        }
        for index in flow.blocks[block].clone() {
            held[index] = innermost;
            let handlers = flow.handlers(index).iter();
            waiting.extend(handlers.map(|handler| (flow.block(handler.target), innermost)));
            match flow.instructions[index].op {
                Op::MonitorEnter => innermost = Some(index),
                Op::MonitorExit => innermost = held[innermost?],
                _ => {}
            }
        }
        waiting.extend(
            flow.successors(block)
                .map(|successor| (successor, innermost)),
        );
    }
    Some(held)
}
