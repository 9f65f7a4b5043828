//! Pairs each constructor call with the `new-instance` whose object it initialises.
//!
//! The constructor does not name the class: R8 inlines trivial ones, leaving a call to
//! `Object.<init>`. Nor need the two be near each other, or use the same register.

use crate::dex::{Body, Instruction, Item, Op, Operand, Pool, TypeId};

/// The address of each constructor call that initialises a new object, with that object's class.
///
/// Verified code holds the same new object in the call's register on every path, so following
/// one path to each instruction is enough.
pub(super) fn pair(body: &Body, pool: &Pool) -> Vec<(u32, TypeId)> {
    let mut labels = vec![usize::MAX; body.label_count()];
    for (position, item) in body.items.iter().enumerate() {
        if let Item::Label(label) = item {
            labels[label.index()] = position;
        }
    }
    let mut pairs = Vec::new();
    let mut visited = vec![false; body.items.len()];
    let mut paths = vec![(0, Vec::<(u16, TypeId)>::new())];
    while let Some((start, mut fresh)) = paths.pop() {
        for (position, item) in body.items.iter().enumerate().skip(start) {
            if std::mem::replace(&mut visited[position], true) {
                break;
            }
            let Item::Instruction(instruction) = item else {
                continue;
            };
            let catch = instruction.catch.filter(|_| instruction.op.can_throw());
            let handlers = body.handlers(catch).iter().map(|handler| handler.target);
            for label in instruction.targets().chain(handlers) {
                paths.push((labels[label.index()], fresh.clone()));
            }
            if let Some(class) = step(instruction, &mut fresh, pool) {
                pairs.extend(instruction.address.map(|address| (address, class)));
            }
            if !instruction.op.continues() {
                break;
            }
        }
    }
    pairs.sort_unstable();
    pairs
}

/// Tracks which registers hold new objects, and returns the class of one that is initialised.
fn step(instruction: &Instruction, fresh: &mut Vec<(u16, TypeId)>, pool: &Pool) -> Option<TypeId> {
    let held = |position| {
        let register = instruction.registers.at(position);
        fresh.iter().find(|it| it.0 == register).map(|it| it.1)
    };
    let written = match (instruction.op, &instruction.operand) {
        (Op::NewInstance, &Operand::Type(class)) => Some(class),
        (Op::MoveObject | Op::MoveObjectFrom16 | Op::MoveObject16, _) => held(1),
        (Op::InvokeDirect | Op::InvokeDirectRange, &Operand::Method(method)) => {
            return held(0).filter(|_| pool.method_name(method) == "<init>");
        }
        _ => return None,
    };
    let register = instruction.registers.at(0);
    fresh.retain(|it| it.0 != register);
    fresh.extend(written.map(|class| (register, class)));
    None
}
