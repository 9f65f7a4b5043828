//! Works out the types that Dalvik code leaves unsaid.
//!
//! A constant has no type: the same zero may be used as an `int`, a `float` and `null`. So types
//! flow forwards to settle what each instruction reads, and then demand flows backwards to settle
//! in which kinds each constant and move must write.

mod demand;
mod flow;
mod inference;
mod locks;
mod types;

pub use flow::Flow;
pub use locks::Locks;
pub use types::{Kind, Kinds, Type};

use super::{Cause, Result};
use crate::dex::{Body, Pool, TypeId};

/// Bounds the memory of the tables that hold every register's state for every block.
const MAX_STATES: usize = 1 << 26;

/// What a method takes and gives.
#[derive(Clone, Copy, Default)]
pub struct Signature<'a> {
    pub receiver: Option<TypeId>,
    pub parameters: &'a [TypeId],
    pub returns: Option<Kind>,
}

impl Signature<'_> {
    /// The receiver and the parameters, each with its offset among the argument registers.
    pub fn arguments(self, pool: &Pool) -> impl Iterator<Item = (u16, TypeId, Kind)> {
        let types = self
            .receiver
            .into_iter()
            .chain(self.parameters.iter().copied());
        types.scan(0, |next, ty| {
            let kind = Kind::of(pool.descriptor(ty))?;
            Some((std::mem::replace(next, *next + kind.size()), ty, kind))
        })
    }
}

/// What is known about one instruction.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub reachable: bool,
    /// The register that it writes. A call is credited with that of its `move-result`.
    pub output: Option<(u16, Type)>,
    /// The kinds in which the output is wanted.
    pub wanted: Kinds,
    /// For an array instruction, the letter of the element type.
    pub element: u8,
    first_input: u32,
    input_count: u16,
}

/// A method's code, with its types.
pub struct Analysis<'a> {
    pub flow: Flow<'a>,
    pub steps: Vec<Step>,
    pub locks: Locks,
    inputs: Vec<(u16, Kind)>,
}

impl<'a> Analysis<'a> {
    pub fn new(pool: &Pool, body: &'a Body, signature: Signature) -> Result<Self> {
        let flow = Flow::new(body)?;
        if flow.blocks.len() * usize::from(body.registers) > MAX_STATES {
            return Err(Cause::TooLarge("too many blocks and registers"));
        }
        let mut total = 0;
        let steps = flow.instructions.iter().map(|instruction| {
            let first_input = total;
            total += instruction.registers.len() as u32;
            Step {
                first_input,
                ..Step::default()
            }
        });
        let steps = steps.collect();
        let inputs = vec![(0, Kind::Int); total as usize];
        let mut analysis = Analysis {
            flow,
            steps,
            locks: Locks::default(),
            inputs,
        };
        analysis.infer(pool, signature)?;
        analysis.propagate_demand(pool, signature);
        analysis.locks = Locks::new(&analysis.flow);
        Ok(analysis)
    }

    /// The registers that an instruction other than a move reads, in the order the JVM stacks them.
    pub fn inputs(&self, index: usize) -> &[(u16, Kind)] {
        let step = &self.steps[index];
        &self.inputs[step.first_input as usize..][..step.input_count.into()]
    }
}
