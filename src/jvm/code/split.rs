//! Splits a method that would pass the JVM's 64 KB.
//!
//! Each part is a static method that takes the locals in two arrays and the index of an instruction
//! to start at. It returns the index to go on from, or a negative number once the method has
//! returned. The method itself only calls parts in a loop.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Context;
use super::assembler::{Assembler, Reach};
use super::emitter::{Emitter, Subject};
use super::locals::{Holder, Locals};
use super::opcodes::*;
use crate::dex::{Access, Op};
use crate::jvm::analysis::Kind;
use crate::jvm::constants::{Attributes, Tag};
use crate::jvm::{Cause, Result};

/// The code in one part. The rest of its 64 KB is for moving locals, and for entries and exits.
const PART_SIZE: usize = 16_000;
/// HotSpot compiles no method above this size. It must not compile a part, whose references come
/// out of an `Object[]` without casts.
const INTERPRETED_SIZE: usize = 8_001;
const PART_SIGNATURE: &str = "([J[Ljava/lang/Object;I)I";

/// The locals that hold the two arrays and the index.
#[derive(Clone, Copy)]
struct Frame {
    numbers: u16,
    references: u16,
    next: u16,
}

impl Frame {
    const SIZE: usize = 3;

    fn array(self, out: &mut Assembler, local: u16, kind: Kind) {
        out.load(
            Kind::Reference,
            if kind == Kind::Reference {
                self.references
            } else {
                self.numbers
            },
        );
        out.int(local.into());
    }

    fn save(self, out: &mut Assembler, local: u16, kind: Kind) {
        self.array(out, local, kind);
        out.load(kind, local);
        match kind {
            Kind::Float => out.call(
                INVOKESTATIC,
                "Ljava/lang/Float;",
                "floatToRawIntBits",
                "(F)I",
            ),
            Kind::Double => out.call(
                INVOKESTATIC,
                "Ljava/lang/Double;",
                "doubleToRawLongBits",
                "(D)J",
            ),
            _ => {}
        }
        if matches!(kind, Kind::Int | Kind::Float) {
            out.op(I2L);
        }
        out.op(if kind == Kind::Reference {
            AASTORE
        } else {
            LASTORE
        });
    }

    fn fetch(self, out: &mut Assembler, local: u16, kind: Kind) {
        self.array(out, local, kind);
        out.op(if kind == Kind::Reference {
            AALOAD
        } else {
            LALOAD
        });
        if matches!(kind, Kind::Int | Kind::Float) {
            out.op(L2I);
        }
        out.reinterpret_as(kind);
    }
}

/// `locals` and each instruction's `positions` come from emitting the method in one piece.
pub fn translate(
    context: &mut Context,
    name: &str,
    subject: Subject,
    mut locals: Locals,
    positions: &[usize],
) -> Result<Vec<u8>> {
    let flow = &subject.analysis.flow;
    if flow
        .instructions
        .iter()
        .any(|instruction| instruction.op == Op::MonitorEnter)
    {
        return Err(Cause::TooLarge(
            "more than 64 KB of code that takes a monitor",
        ));
    }
    let result = subject
        .signature
        .returns
        .map(|kind| (locals.get(Holder::Scratch, kind), kind));
    // A part's own arguments arrive in the first locals, so the frame must lie clear of those too.
    let size = locals.size(2 * Frame::SIZE)?;
    let frame = Frame {
        numbers: size - 3,
        references: size - 2,
        next: size - 1,
    };

    let ranges = cut(positions);
    let mut calls = Vec::new();
    for range in &ranges {
        let mut emitter = Emitter::new(subject, &mut context.constants, &mut locals, Reach::Far);
        part(&mut emitter, range, frame)?;
        let code = emitter.finish(range.clone(), 2 * Frame::SIZE)?;
        let name = format!(
            "{}$part{}",
            name.trim_matches(['<', '>']),
            context.methods.len()
        );
        context.add_method(
            Access::PRIVATE | Access::STATIC | Access::SYNTHETIC,
            &name,
            PART_SIGNATURE,
            &code,
        );
        let (tag, owner) = (
            Tag::method(subject.definition.is_interface()),
            subject.definition.descriptor(),
        );
        calls.push((
            range.start,
            context.constants.member(tag, owner, &name, PART_SIGNATURE),
        ));
    }

    let mut out = Assembler::new(&mut context.constants, 0, Reach::Near);
    open_frame(&mut out, subject, frame);
    run_parts(&mut out, &calls, frame);
    if let Some((local, kind)) = result {
        frame.fetch(&mut out, local, kind);
    }
    out.op(result.map_or(RETURN, |(_, kind)| IRETURN + kind as u8));
    keep_interpreted(&mut out);
    out.finish(size, &Attributes::default())
}

fn cut(positions: &[usize]) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    while start < positions.len() {
        let end = positions.partition_point(|&position| position <= positions[start] + PART_SIZE);
        ranges.push(start..end);
        start = end;
    }
    ranges
}

fn keep_interpreted(out: &mut Assembler) {
    if out.code.len() < INTERPRETED_SIZE {
        out.code.resize(INTERPRETED_SIZE, NOP);
        out.code.extend([ACONST_NULL, ATHROW]);
    }
}

/// The instructions in `range` that other parts lead to.
fn entries(subject: Subject, range: &Range<usize>) -> BTreeSet<usize> {
    let flow = &subject.analysis.flow;
    let outside = (0..flow.instructions.len()).filter(|index| !range.contains(index));
    let labels = outside
        .filter(|&index| subject.analysis.steps[index].reachable)
        .flat_map(|index| {
            let handlers = flow.handlers(index).iter().map(|handler| handler.target);
            flow.instructions[index].targets().chain(handlers)
        });
    labels
        .map(|label| flow.target(label))
        .filter(|index| range.contains(index))
        .collect()
}

fn part(emitter: &mut Emitter, range: &Range<usize>, frame: Frame) -> Result<()> {
    let all = emitter.locals.all.clone();
    let out = &mut emitter.out;
    let arguments = [
        (Kind::Reference, frame.numbers),
        (Kind::Reference, frame.references),
        (Kind::Int, frame.next),
    ];
    for (argument, (kind, local)) in (0..).zip(arguments) {
        out.load(kind, argument);
        out.store(kind, local);
    }
    for &(local, kind) in &all {
        frame.fetch(out, local, kind);
        out.store(kind, local);
    }
    let cases: Vec<_> = entries(emitter.subject, range)
        .into_iter()
        .map(|at| (at as i32, at))
        .collect();
    out.load(Kind::Int, frame.next);
    out.switch(&cases, range.start);

    let (returned, leave) = (out.target(), out.target());
    emitter.exit = Some(returned);
    emitter.emit(range.clone())?;

    let out = &mut emitter.out;
    for target in out
        .unplaced()
        .into_iter()
        .chain([returned])
        .collect::<BTreeSet<_>>()
    {
        out.place(target);
        out.int(if target == returned {
            -1
        } else {
            target as i32
        });
        out.store(Kind::Int, frame.next);
        out.branch(GOTO, leave);
    }
    out.place(leave);
    all.iter()
        .for_each(|&(local, kind)| frame.save(out, local, kind));
    out.load(Kind::Int, frame.next);
    out.op(IRETURN);
    keep_interpreted(out);
    Ok(())
}

/// Makes the arrays, and puts the arguments in them.
fn open_frame(out: &mut Assembler, subject: Subject, frame: Frame) {
    const LONG: u8 = 11;
    out.int(frame.numbers.into());
    out.code.extend([DUP, NEWARRAY, LONG]);
    out.store(Kind::Reference, frame.numbers);
    out.on_class(ANEWARRAY, "Ljava/lang/Object;");
    out.store(Kind::Reference, frame.references);
    for (local, _, kind) in subject.signature.arguments(subject.definition.pool) {
        frame.save(out, local, kind);
    }
    out.int(0);
}

/// Starting from the index on the stack, calls parts until one reports a return.
fn run_parts(out: &mut Assembler, calls: &[(usize, u16)], frame: Frame) {
    let again = out.target();
    out.place(again);
    out.store(Kind::Int, frame.next);
    for &(start, method) in calls.iter().rev() {
        let earlier = out.target();
        out.load(Kind::Int, frame.next);
        out.int(start as i32);
        out.branch(IF_ICMPLT, earlier);
        out.load(Kind::Reference, frame.numbers);
        out.load(Kind::Reference, frame.references);
        out.load(Kind::Int, frame.next);
        out.op_with(INVOKESTATIC, method);
        out.branch(GOTO, again);
        out.place(earlier);
    }
}
