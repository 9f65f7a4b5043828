//! Path probes: which way each branch went, and every value that the code did not compute itself.
//!
//! With those and the original code, the host can follow a run instruction by instruction. So there
//! is no table: a method is named by its place in the original files. `concolic::follow` waits for
//! an event exactly where this puts a probe.

use rustc_hash::FxHashSet;

use super::{Probed, Prober, Tables};
use crate::dex::{self, Access, Instruction, Item, MethodId, Op, Operand, Pool, Width};

/// The name of the file that these probes write.
pub const OUTPUT: &str = "paths";

const HOOKS: &str = "Lreprise/runtime/Paths;";
const OBJECT: &str = "Ljava/lang/Object;";
/// The depth of the call, and two to pass values in.
const REGISTERS: u16 = 3;
const INDEX_BITS: u32 = 20;

/// Libraries that draw and schedule. They would be most of the log, and decide nothing by an input.
const TOOLKITS: [&str; 8] = [
    "Landroid/support/",
    "Landroid/arch/",
    "Landroidx/",
    "Lcom/google/android/gms/",
    "Lcom/google/android/material/",
    "Lcom/google/firebase/",
    "Lkotlin/coroutines/",
    "Lkotlinx/coroutines/",
];

/// Which of an app's classes get path probes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// All but the user interface toolkits and their like.
    App,
    /// All.
    Everything,
}

/// The number by which the probes name a method of the app's `file`th DEX file.
pub fn method_number(file: usize, method: MethodId) -> u32 {
    (file << INDEX_BITS | method.index()) as u32
}

/// The file and the method's index that a number stands for.
pub fn method_place(number: u32) -> (usize, usize) {
    (
        (number >> INDEX_BITS) as usize,
        number as usize % (1 << INDEX_BITS),
    )
}

impl Prober for Reach {
    fn probe(&mut self, method: &mut Probed) -> dex::Result<()> {
        let pool = &method.dex.pool;
        let class = pool.descriptor(method.dex.classes[method.class].id);
        let is_toolkit = *self == Self::App && TOOLKITS.iter().any(|it| class.starts_with(it));
        let is_dynamic = method
            .body
            .instructions()
            .any(|it| it.1.op >= Op::InvokePolymorphic);
        // A constant cannot be loaded into a register beyond 255.
        let is_crowded = method.body.registers > 256 - REGISTERS;
        if is_toolkit
            || is_dynamic
            || is_crowded
            || pool.method_name(method.method.id) == "<clinit>"
        {
            return Ok(());
        }
        let depth = method.reserve(REGISTERS);
        let mut weaver = Weaver {
            method,
            depth,
            scratch: depth + 1,
        };
        weaver.entry()?;
        weaver.instructions()?;
        weaver.branches()
    }

    fn finish(self: Box<Self>, _: &mut Tables) {}
}

struct Weaver<'w, 'm, 'a> {
    method: &'w mut Probed<'m, 'a>,
    depth: u16,
    scratch: u16,
}

impl Weaver<'_, '_, '_> {
    fn hook(
        &mut self,
        name: &str,
        signature: &str,
        registers: std::ops::Range<u16>,
    ) -> dex::Result<Instruction> {
        let hook = self.method.dex.pool.add_method(HOOKS, name, signature)?;
        Ok(Instruction::new(Op::InvokeStatic, registers, hook))
    }

    fn at_depth(&mut self, name: &str) -> dex::Result<Instruction> {
        self.hook(name, "(I)V", self.depth..self.depth + 1)
    }

    /// Logs a register that holds a value of this type.
    fn value(&mut self, ty: &str, register: u16) -> dex::Result<Instruction> {
        let width = Width::of(ty).unwrap_or(Width::Single);
        let ty = match (ty, width) {
            ("F", _) | (_, Width::Wide) => ty,
            (_, Width::Object) => OBJECT,
            _ => "I",
        };
        self.hook(
            "value",
            &format!("({ty})V"),
            register..register + width.registers(),
        )
    }

    fn entry(&mut self) -> dex::Result<()> {
        let (pool, method) = (&self.method.dex.pool, &self.method.method);
        let parameters = pool.proto(pool.method(method.id).proto).parameters.iter();
        let mut types: Vec<_> = parameters
            .map(|&it| pool.descriptor(it).to_owned())
            .collect();
        let mut register = self.method.body.arguments().start;
        match (
            method.access.any(Access::STATIC),
            pool.method_name(method.id),
        ) {
            (true, _) => {}
            // It cannot be passed anywhere until it is initialised.
            (_, "<init>") => register += 1,
            _ => types.insert(0, OBJECT.into()),
        }
        let number = method_number(self.method.file, method.id) as i32;
        let mut code = vec![
            Instruction::new(Op::Const, [self.depth], number),
            self.hook("enter", "(I)I", self.depth..self.depth + 1)?,
            Instruction::new(Op::MoveResult, [self.depth], ()),
        ];
        for ty in types {
            code.push(self.value(&ty, register)?);
            register += Width::of(&ty).map_or(1, Width::registers);
        }
        self.method.at_entry(code);
        Ok(())
    }

    fn instructions(&mut self) -> dex::Result<()> {
        let body = &self.method.body;
        let handlers = body.instructions().flat_map(|it| body.handlers(it.1.catch));
        let handlers: FxHashSet<_> = handlers.map(|it| it.target).collect();
        let (mut starts_handler, mut result) = (false, String::new());
        for item in body.items.clone() {
            match item {
                Item::Label(label) => starts_handler |= handlers.contains(&label),
                Item::Instruction(
                    instruction @ Instruction {
                        address: Some(address),
                        ..
                    },
                ) => {
                    if std::mem::take(&mut starts_handler) {
                        let place = Instruction::new(Op::Const, [self.scratch], address as i32);
                        let caught = self.hook("caught", "(II)V", self.depth..self.scratch + 1)?;
                        self.method.before(address, vec![place, caught]);
                    }
                    let [before, after] = self.around(&instruction, &result)?;
                    self.method.before(address, before);
                    self.method.after(address, after);
                    result = result_type(&self.method.dex.pool, &instruction);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The probes before and after an instruction. `result` is the type that the last one gave.
    fn around(
        &mut self,
        instruction: &Instruction,
        result: &str,
    ) -> dex::Result<[Vec<Instruction>; 2]> {
        let (op, registers) = (instruction.op.without_range(), instruction.registers);
        let (first, scratch) = (registers.at(0), self.scratch);
        let (mut before, mut after) = (Vec::new(), Vec::new());
        match op {
            _ if op.is_return() => before.push(self.at_depth("leave")?),
            _ if op.is_goto() => before.push(self.hook("jumped", "()V", 0..0)?),
            _ if op.is_move_result() => after.push(self.value(result, first)?),
            _ if op.is_invoke() || op == Op::FilledNewArray => {
                after.push(self.at_depth("back")?);
                if instruction
                    .method()
                    .is_some_and(|it| self.method.dex.pool.method_name(it) == "<init>")
                {
                    after.push(self.value(OBJECT, first)?);
                }
            }
            Op::PackedSwitch | Op::SparseSwitch => before.push(self.value("I", first)?),
            Op::CheckCast | Op::MonitorEnter => after.push(self.hook("fell", "()V", 0..0)?),
            // ART narrows the object's type only if the branch directly follows the test.
            Op::InstanceOf if first != registers.at(1) => {
                before.extend([
                    Instruction {
                        address: None,
                        ..instruction.clone()
                    },
                    self.value("I", first)?,
                ]);
            }
            Op::InstanceOf | Op::AgetBoolean | Op::AgetByte | Op::AgetChar | Op::AgetShort => {
                after.push(self.value("I", first)?)
            }
            // Only the array says whether these read an integer or a real.
            Op::Aget | Op::AgetWide => before.extend([
                Instruction::new(Op::MoveObject, [scratch, registers.at(1)], ()),
                Instruction::new(Op::Move, [scratch + 1, registers.at(2)], ()),
                self.hook("element", "(Ljava/lang/Object;I)V", scratch..scratch + 2)?,
            ]),
            Op::AgetObject
            | Op::NewArray
            | Op::MoveException
            | Op::ConstString
            | Op::ConstStringJumbo
            | Op::ConstClass => {
                after.push(self.value(OBJECT, first)?);
            }
            _ if (Op::Iget..=Op::IgetShort).contains(&op)
                || (Op::Sget..=Op::SgetShort).contains(&op) =>
            {
                let ty = result_type(&self.method.dex.pool, instruction);
                after.push(self.value(&ty, first)?);
            }
            _ => {}
        }
        Ok([before, after])
    }

    /// Gives each way out of an `if` code of its own, since its target may have other ways in.
    fn branches(&mut self) -> dex::Result<()> {
        let (fell, jumped) = (
            self.hook("fell", "()V", 0..0)?,
            self.hook("jumped", "()V", 0..0)?,
        );
        let body = &mut self.method.body;
        for item in std::mem::take(&mut body.items) {
            match item {
                Item::Instruction(test) if (Op::IfEq..=Op::IfLez).contains(&test.op) => {
                    let (taken, onward) = (body.label(), body.label());
                    let jump = |target| Instruction::new(Op::Goto, [], target);
                    let (onward_jump, target) =
                        (jump(Operand::Target(onward)), jump(test.operand.clone()));
                    let test = Instruction {
                        operand: taken.into(),
                        ..test
                    };
                    body.items
                        .extend([test, fell.clone(), onward_jump].map(Item::Instruction));
                    body.place(taken);
                    body.items
                        .extend([jumped.clone(), target].map(Item::Instruction));
                    body.place(onward);
                }
                other => body.items.push(other),
            }
        }
        Ok(())
    }
}

/// The type that a call returns or a field has.
fn result_type(pool: &Pool, instruction: &Instruction) -> String {
    match instruction.operand {
        Operand::Method(method) => pool
            .descriptor(pool.proto(pool.method(method).proto).returns)
            .into(),
        Operand::Field(field) => pool.descriptor(pool.field(field).ty).into(),
        _ => OBJECT.into(),
    }
}
