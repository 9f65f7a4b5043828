//! One method while it is being probed.
//!
//! Probes are asked for by address and woven in at the end, so each kind sees the app's own code
//! and none of another's. They get no handlers, and use only registers added for them.

use rustc_hash::FxHashMap;

use crate::dex::{
    self, Body, Code, Dex, Instruction, Item, Lines, Method, MethodId, Op, Operand, Width,
};
use crate::instrument::Mapping;
use crate::instrument::companions::{Companions, Home};
use crate::instrument::interception::Reach;
use crate::instrument::mapping::Frame;
use crate::instrument::sites;

/// The most values that [`Probed::call`] passes beside its number.
const MOST_ARGUMENTS: u16 = 2;

pub(in crate::instrument) struct Probed<'m, 'a> {
    pub dex: &'m mut Dex<'a>,
    /// The number of the DEX file in the app.
    pub file: usize,
    /// The position of the class in that file.
    pub class: usize,
    /// The method, without its code.
    pub method: Method<'a>,
    /// The original code. Intercepted calls are redirected only after it has been probed.
    pub body: Body,
    lines: Lines,
    mapping: Option<&'m Mapping>,
    companions: &'m mut Companions,
    reserved: u16,
    scratch: Option<u16>,
    entry: Vec<Instruction>,
    /// By address: what goes before the instruction, and what goes after it.
    around: FxHashMap<u32, [Vec<Instruction>; 2]>,
}

impl<'m, 'a> Probed<'m, 'a> {
    pub fn new(
        dex: &'m mut Dex<'a>,
        (file, class, method): (usize, usize, usize),
        code: &Code<'a>,
        mapping: Option<&'m Mapping>,
        companions: &'m mut Companions,
    ) -> dex::Result<Self> {
        Ok(Self {
            method: dex.classes[class].methods[method].clone(),
            body: code.decode(&dex.pool)?,
            lines: code.lines()?,
            dex,
            file,
            class,
            mapping,
            companions,
            reserved: 0,
            scratch: None,
            entry: Vec::new(),
            around: FxHashMap::default(),
        })
    }

    /// The source methods that the code at `address` came from, innermost first. Never empty.
    pub fn frames(&self, address: u32) -> Vec<Frame> {
        let method = (&self.dex.classes[self.class], self.method.id);
        sites::frames_at(&self.dex.pool, method, &self.lines, address, self.mapping)
    }

    /// The first of `count` registers that nothing else touches. They may lie beyond 255.
    pub fn reserve(&mut self, count: u16) -> u16 {
        let first = self.body.registers.saturating_add(self.reserved);
        self.reserved = self.reserved.saturating_add(count);
        first
    }

    /// Adds code that runs once, on entry, with the arguments in their usual registers.
    pub fn at_entry(&mut self, code: Vec<Instruction>) {
        self.entry.extend(code);
    }

    /// Adds code before an instruction, or just after one that must come first in its block.
    pub fn before(&mut self, address: u32, code: Vec<Instruction>) {
        self.around.entry(address).or_default()[0].extend(code);
    }

    /// Adds code that runs when an instruction, with its `move-result`, falls through.
    pub fn after(&mut self, address: u32, code: Vec<Instruction>) {
        self.around.entry(address).or_default()[1].extend(code);
    }

    /// The code for `hook(number, arguments...)`, a static method of `reprise.runtime` named as
    /// `Class.method`. It takes up to two arguments, each an `int` or an `Object`.
    pub fn call(
        &mut self,
        hook: &str,
        number: i32,
        arguments: &[(Width, u16)],
    ) -> dex::Result<Vec<Instruction>> {
        let first = match self.scratch {
            Some(first) => first,
            None => self.reserve(1 + MOST_ARGUMENTS),
        };
        self.scratch = Some(first);
        let (class, name) = hook.split_once('.').unwrap_or_default();
        let types = arguments.iter().map(|(width, _)| match width {
            Width::Object => "Ljava/lang/Object;",
            _ => "I",
        });
        let types: String = types.collect();
        let owner = format!("Lreprise/runtime/{class};");
        let hook = (self.dex.pool).add_method(&owner, name, &format!("(I{types})V"))?;
        let (second, count) = (first.saturating_add(1), arguments.len() as u16);
        let end = second.saturating_add(count);
        let moves = arguments.iter().zip(second..end);
        let mut code: Vec<_> = moves
            .map(|(&(width, from), to)| Instruction::new(width.move_op(), [to, from], ()))
            .collect();
        if first <= u8::MAX.into() {
            code.push(Instruction::new(Op::Const, [first], number));
            code.push(Instruction::new(Op::InvokeStatic, first..end, hook));
        } else {
            let bound = self.bind(hook, number, &types, count)?;
            code.push(Instruction::new(Op::InvokeStatic, second..end, bound));
        }
        Ok(code)
    }

    /// A method that passes `number` to a hook, for a caller whose registers no `const` reaches.
    fn bind(
        &mut self,
        hook: MethodId,
        number: i32,
        types: &str,
        count: u16,
    ) -> dex::Result<MethodId> {
        let mut body = Body::new(1, count);
        body.push(Op::Const, [0], number);
        body.push(Op::InvokeStatic, 0..1 + count, hook);
        body.push(Op::ReturnVoid, [], ());
        let proto = self.dex.pool.add_signature(&format!("({types})V"))?;
        let home = Home::near(self.dex, self.class, Reach::Anywhere);
        Ok((self.companions).add(self.dex, &home, "probe", proto, body.encode()?))
    }

    /// The probed code, with the calls at these addresses made static calls of other methods.
    /// `None` if nothing was added.
    pub fn finish(mut self, redirected: &[(u32, MethodId)]) -> dex::Result<Option<Body>> {
        if self.entry.is_empty() && self.around.is_empty() {
            return Ok(None);
        }
        let mut code = std::mem::take(&mut self.entry);
        let mut items = Vec::with_capacity(self.body.items.len() + 4 * self.around.len());
        let mut old = std::mem::take(&mut self.body.items).into_iter();
        items.extend(code.drain(..).map(Item::Instruction));
        while let Some(item) = old.next() {
            let Item::Instruction(mut instruction) = item else {
                items.push(item);
                continue;
            };
            let address = instruction.address;
            if let Ok(at) = redirected.binary_search_by_key(&address, |it| Some(it.0)) {
                instruction.op = Op::InvokeStatic;
                instruction.operand = Operand::Method(redirected[at].1);
            }
            let around = address.and_then(|address| self.around.remove(&address));
            let [before, after] = around.unwrap_or_default();
            if instruction.op.is_move_result() || instruction.op == Op::MoveException {
                code.extend(before);
            } else {
                items.extend(before.into_iter().map(Item::Instruction));
            }
            code.extend(after);
            items.push(Item::Instruction(instruction));
            let next = old.as_slice().iter().find_map(|item| match item {
                Item::Instruction(next) => Some(next.op),
                _ => None,
            });
            if !next.is_some_and(Op::is_move_result) {
                items.extend(code.drain(..).map(Item::Instruction));
            }
        }
        self.body.items = items;
        if self.reserved > 0 {
            let proto = self.dex.pool.method(self.method.id).proto;
            (self.body).add_registers(self.reserved, &self.dex.pool, proto)?;
        }
        Ok(Some(self.body))
    }
}
