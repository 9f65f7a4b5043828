//! Translates a method's code.

mod arrays;
mod assembler;
mod calls;
mod debug;
mod emitter;
mod instructions;
mod locals;
mod opcodes;
mod split;

pub(super) use calls::interface_test;

use super::Result;
use super::analysis::{Analysis, Signature};
use super::constants::{Attributes, Constants, Members};
use super::program::{Definition, Program};
use crate::dex::{Access, Body};
use assembler::{Assembler, Reach, STRING};
use emitter::{Emitter, Subject};
use locals::Locals;
use opcodes::{ATHROW, DUP, INVOKESPECIAL, NEW};

/// The class being translated, as its methods see it.
pub(super) struct Context<'a> {
    pub program: &'a Program<'a>,
    pub definition: Definition<'a>,
    pub constants: Constants,
    pub methods: Members,
}

impl Context<'_> {
    /// Adds a method that the DEX file does not have, given its `Code` attribute.
    pub fn add_method(&mut self, access: Access, name: &str, signature: &str, code: &[u8]) {
        let mut attributes = Attributes::default();
        attributes.add(&mut self.constants, "Code", code);
        self.methods.add(
            &mut self.constants,
            access.0 as u16,
            name,
            signature,
            &attributes,
        );
    }
}

/// The content of a method's `Code` attribute. A method too large for one gets parts beside it.
pub(super) fn translate(
    context: &mut Context,
    name: &str,
    body: &Body,
    signature: Signature,
) -> Result<Vec<u8>> {
    let (program, definition) = (context.program, context.definition);
    let analysis = &Analysis::new(definition.pool, body, signature)?;
    let subject = Subject {
        program,
        definition,
        analysis,
        signature,
    };
    let mut locals = Locals::new(definition.pool, body, signature);
    let mut positions = Vec::new();
    for reach in [Reach::Near, Reach::Far] {
        let mut emitter = Emitter::new(subject, &mut context.constants, &mut locals, reach);
        let all = 0..analysis.steps.len();
        emitter.emit(all.clone())?;
        if emitter.out.fits() {
            return emitter.finish(all, 0);
        }
        positions = all
            .filter_map(|index| emitter.out.position(index))
            .collect();
    }
    split::translate(context, name, subject, locals, &positions)
}

/// Code that throws a `VerifyError`, to stand in for a method that could not be translated.
pub(super) fn throwing(
    context: &mut Context,
    signature: Signature,
    message: &str,
) -> Result<Vec<u8>> {
    const ERROR: &str = "Ljava/lang/VerifyError;";
    let mut out = Assembler::new(&mut context.constants, 0, Reach::Near);
    out.on_class(NEW, ERROR);
    out.op(DUP);
    out.string(&crate::dex::modified_utf8(message));
    out.call(INVOKESPECIAL, ERROR, "<init>", &format!("({STRING})V"));
    out.op(ATHROW);
    out.finish(
        1 + 2 * signature.parameters.len() as u16,
        &Attributes::default(),
    )
}
