//! Assembles one `Code` attribute: bytecodes, branches and the exception table.

use super::opcodes::*;
use crate::jvm::analysis::Kind;
use crate::jvm::constants::{Attributes, Constants, MAX_UTF8, Put, Tag};
use crate::jvm::{Cause, Result};

/// The most bytes in a method.
pub const MAX_CODE: usize = 0xffff;
pub const STRING: &str = "Ljava/lang/String;";

/// A branch target. The first few are numbered like the Dalvik instructions that they start.
pub type Target = usize;

/// How far branches must reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Within 32 KB.
    Near,
    Far,
}

struct Branch {
    /// The position of the opcode, from which the offset counts.
    from: usize,
    /// The position of the offset.
    at: usize,
    reach: Reach,
    to: Target,
}

pub struct Assembler<'c> {
    pub constants: &'c mut Constants,
    pub code: Vec<u8>,
    pub max_stack: u16,
    reach: Reach,
    targets: Vec<Option<usize>>,
    branches: Vec<Branch>,
    /// Each range, its handler and the constant of its class.
    exceptions: Vec<(usize, usize, Target, u16)>,
}

impl<'c> Assembler<'c> {
    pub fn new(constants: &'c mut Constants, targets: usize, reach: Reach) -> Self {
        Assembler {
            constants,
            code: Vec::with_capacity(targets * 6),
            max_stack: 4,
            reach,
            targets: vec![None; targets],
            branches: Vec::new(),
            exceptions: Vec::new(),
        }
    }

    pub fn op(&mut self, opcode: u8) {
        self.code.push(opcode);
    }

    pub fn op_with(&mut self, opcode: u8, operand: u16) {
        self.code.push(opcode);
        self.code.u16(operand);
    }

    pub fn on_class(&mut self, opcode: u8, descriptor: &str) {
        let class = self.constants.class(descriptor);
        self.op_with(opcode, class);
    }

    /// A call to a method of a class, as opposed to an interface.
    pub fn call(&mut self, opcode: u8, owner: &str, name: &str, signature: &str) {
        let method = self.constants.member(Tag::Method, owner, name, signature);
        self.op_with(opcode, method);
    }

    pub fn load(&mut self, kind: Kind, local: u16) {
        self.local(ILOAD, ILOAD_0, kind, local);
    }

    pub fn store(&mut self, kind: Kind, local: u16) {
        self.local(ISTORE, ISTORE_0, kind, local);
    }

    fn local(&mut self, general: u8, short: u8, kind: Kind, local: u16) {
        match u8::try_from(local) {
            Ok(local @ 0..4) => self.op(short + 4 * kind as u8 + local),
            Ok(local) => self.code.extend([general + kind as u8, local]),
            Err(_) => {
                self.op(WIDE);
                self.op_with(general + kind as u8, local);
            }
        }
    }

    pub fn pop(&mut self, kind: Kind) {
        self.op(if kind.size() == 2 { POP2 } else { POP });
    }

    pub fn ldc(&mut self, constant: u16) {
        match u8::try_from(constant) {
            Ok(constant) => self.code.extend([LDC, constant]),
            Err(_) => self.op_with(LDC_W, constant),
        }
    }

    pub fn int(&mut self, value: i32) {
        match value {
            -1..=5 => self.op(ICONST_0.wrapping_add_signed(value as i8)),
            -0x80..0x80 => self.code.extend([BIPUSH, value as u8]),
            -0x8000..0x8000 => self.op_with(SIPUSH, value as u16),
            _ => {
                let constant = self.constants.number(Tag::Integer, u64::from(value as u32));
                self.ldc(constant);
            }
        }
    }

    /// Pushes the value of this kind that has these bits.
    pub fn bits(&mut self, kind: Kind, bits: i64) {
        match (kind, bits) {
            (Kind::Int, _) => self.int(bits as i32),
            (Kind::Reference, _) => self.op(ACONST_NULL),
            (Kind::Long, 0 | 1) => self.op(LCONST_0 + bits as u8),
            (Kind::Float, 0) => self.op(FCONST_0),
            (Kind::Double, 0) => self.op(DCONST_0),
            (Kind::Float, _) => {
                let constant = self.constants.number(Tag::Float, u64::from(bits as u32));
                self.ldc(constant);
            }
            (Kind::Long | Kind::Double, _) => {
                let tag = if kind == Kind::Long {
                    Tag::Long
                } else {
                    Tag::Double
                };
                let constant = self.constants.number(tag, bits as u64);
                self.op_with(LDC2_W, constant);
            }
        }
    }

    /// Turns an `int` or `long` on the stack into the value of this kind that has its bits.
    pub fn reinterpret_as(&mut self, kind: Kind) {
        match kind {
            Kind::Float => self.call(INVOKESTATIC, "Ljava/lang/Float;", "intBitsToFloat", "(I)F"),
            Kind::Double => self.call(
                INVOKESTATIC,
                "Ljava/lang/Double;",
                "longBitsToDouble",
                "(J)D",
            ),
            _ => {}
        }
    }

    /// Pushes a string given in modified UTF-8. One too long for a constant is joined from pieces.
    pub fn string(&mut self, bytes: &[u8]) {
        let starts_character = |&at: &usize| bytes.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
        let mut start = 0;
        loop {
            let limit = bytes.len().min(start + MAX_UTF8);
            let end = (start..=limit).rfind(starts_character).unwrap_or(limit);
            let constant = self.constants.string(&bytes[start..end]);
            self.ldc(constant);
            if start > 0 {
                self.call(
                    INVOKEVIRTUAL,
                    STRING,
                    "concat",
                    &format!("({STRING}){STRING}"),
                );
            }
            if end == bytes.len() {
                break;
            }
            start = end;
        }
        if start > 0 {
            self.call(INVOKEVIRTUAL, STRING, "intern", &format!("(){STRING}"));
        }
    }

    pub fn target(&mut self) -> Target {
        self.targets.push(None);
        self.targets.len() - 1
    }

    pub fn place(&mut self, target: Target) {
        self.targets[target] = Some(self.code.len());
    }

    pub fn position(&self, target: Target) -> Option<usize> {
        self.targets[target]
    }

    /// The targets that are branched to but not placed, in order.
    pub fn unplaced(&self) -> std::collections::BTreeSet<Target> {
        let targets = self.branches.iter().map(|branch| branch.to);
        targets
            .filter(|&target| self.targets[target].is_none())
            .collect()
    }

    fn offset(&mut self, from: usize, reach: Reach, to: Target) {
        self.branches.push(Branch {
            from,
            at: self.code.len(),
            reach,
            to,
        });
        self.code.extend_from_slice(if reach == Reach::Near {
            &[0; 2]
        } else {
            &[0; 4]
        });
    }

    /// A `goto` or a conditional branch.
    pub fn branch(&mut self, mut opcode: u8, to: Target) {
        if self.reach == Reach::Far {
            if opcode != GOTO {
                let opposite = if opcode >= IFNULL {
                    opcode ^ 1
                } else {
                    ((opcode + 1) ^ 1) - 1
                };
                self.op_with(opposite, 8);
            }
            opcode = GOTO_W;
        }
        self.op(opcode);
        self.offset(self.code.len() - 1, self.reach, to);
    }

    /// A switch, whose keys must ascend.
    pub fn switch(&mut self, cases: &[(i32, Target)], otherwise: Target) {
        let from = self.code.len();
        let dense = cases.len() > 1 && cases.is_sorted_by(|a, b| a.0.checked_add(1) == Some(b.0));
        self.op(if dense { TABLESWITCH } else { LOOKUPSWITCH });
        self.code.resize(self.code.len().next_multiple_of(4), 0);
        self.offset(from, Reach::Far, otherwise);
        if dense {
            self.code.u32(cases[0].0 as u32);
            self.code.u32(cases[cases.len() - 1].0 as u32);
        } else {
            self.code.u32(cases.len() as u32);
        }
        for &(key, target) in cases {
            if !dense {
                self.code.u32(key as u32);
            }
            self.offset(from, Reach::Far, target);
        }
    }

    /// Sends exceptions of `class`, or all if it is 0, from `start..end` to `handler`.
    pub fn catch(&mut self, start: usize, end: usize, handler: Target, class: u16) {
        match self.exceptions.last_mut() {
            Some(last) if (last.1, last.2, last.3) == (start, handler, class) => last.1 = end,
            _ if start < end => self.exceptions.push((start, end, handler, class)),
            _ => {}
        }
    }

    /// Whether the code is within the JVM's limits, and within its branches' reach.
    pub fn fits(&self) -> bool {
        let limit = if self.reach == Reach::Near {
            MAX_CODE / 2
        } else {
            MAX_CODE
        };
        self.code.len() <= limit && self.exceptions.len() <= 0xffff
    }

    /// The content of the `Code` attribute.
    pub fn finish(mut self, max_locals: u16, attributes: &Attributes) -> Result<Vec<u8>> {
        if !self.fits() {
            return Err(Cause::TooLarge("more than 64 KB of code"));
        }
        let position = |to: Target| self.targets[to].ok_or(Cause::Invalid("it runs off its end"));
        for branch in &self.branches {
            let offset = (position(branch.to)? as i32 - branch.from as i32).to_be_bytes();
            let offset = &offset[if branch.reach == Reach::Near { 2 } else { 0 }..];
            self.code[branch.at..][..offset.len()].copy_from_slice(offset);
        }
        let mut out = Vec::with_capacity(self.code.len() + self.exceptions.len() * 8 + 64);
        out.u16(self.max_stack);
        out.u16(max_locals);
        out.u32(self.code.len() as u32);
        out.extend_from_slice(&self.code);
        out.u16(self.exceptions.len() as u16);
        for &(start, end, handler, class) in &self.exceptions {
            for field in [start as u16, end as u16, position(handler)? as u16, class] {
                out.u16(field);
            }
        }
        attributes.write(&mut out);
        Ok(out)
    }
}
