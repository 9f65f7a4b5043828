//! Calls, call sites and method handles.
//!
//! A static call must say whether its owner is an interface, which DEX does not record. Where the
//! app gives no hint, both calls are emitted, and a constant chooses between them at run time. The
//! JIT folds that away, and a translation stays valid for every JDK and API level.

use super::assembler::{Assembler, Reach};
use super::emitter::Emitter;
use super::opcodes::*;
use crate::dex::{
    Access, CallSiteId, Instruction, MethodHandle, MethodId, Op, Operand, ProtoId, Value,
};
use crate::jvm::analysis::Kind;
use crate::jvm::constants::{Attributes, Constants, Members, Put, Tag, internal_name};
use crate::jvm::{Cause, Class, Result, annotations};

const TEST_FIELD: &str = "IS_INTERFACE";

fn test_class(owner: &str) -> String {
    format!("Lreprise/jvm/{}$Kind;", internal_name(owner))
}

/// A class whose one constant tells whether `owner` is an interface.
pub fn interface_test(owner: &str) -> Result<Class> {
    let descriptor = test_class(owner);
    let mut constants = Constants::default();
    let mut out = Assembler::new(&mut constants, 0, Reach::Near);
    out.on_class(LDC_W, owner);
    out.call(INVOKEVIRTUAL, "Ljava/lang/Class;", "isInterface", "()Z");
    let field = out
        .constants
        .member(Tag::Field, &descriptor, TEST_FIELD, "Z");
    out.op_with(PUTSTATIC, field);
    out.op(RETURN);
    let code = out.finish(0, &Attributes::default())?;

    let access = Access::PUBLIC | Access::FINAL | Access::SYNTHETIC;
    let (mut fields, mut methods, mut attributes) = <(Members, Members, Attributes)>::default();
    fields.add(
        &mut constants,
        (access | Access::STATIC).0 as u16,
        TEST_FIELD,
        "Z",
        &attributes,
    );
    attributes.add(&mut constants, "Code", &code);
    methods.add(
        &mut constants,
        Access::STATIC.0 as u16,
        "<clinit>",
        "()V",
        &attributes,
    );

    let mut middle = Vec::new();
    for field in [
        access.0 as u16,
        constants.class(&descriptor),
        constants.class("Ljava/lang/Object;"),
        0,
    ] {
        middle.u16(field);
    }
    fields.write(&mut constants, &mut middle);
    methods.write(&mut constants, &mut middle);
    let bytes = constants.into_class_file(&middle, Attributes::default())?;
    Ok(Class {
        name: internal_name(&descriptor).into(),
        bytes,
    })
}

impl Emitter<'_, '_> {
    /// Makes a call whose arguments take `stacked` stack entries, and returns its result's kind.
    pub fn call(&mut self, instruction: &Instruction, stacked: u16) -> Result<Option<Kind>> {
        let pool = self.pool;
        let proto = match instruction.operand {
            Operand::Method(method) => {
                self.invoke(instruction.op.without_range(), method, stacked);
                pool.method(method).proto
            }
            Operand::Polymorphic(method, proto) => {
                let (owner, name) = (
                    pool.descriptor(pool.method(method).owner),
                    pool.method_name(method),
                );
                self.out
                    .call(INVOKEVIRTUAL, owner, name, &pool.signature(proto));
                proto
            }
            Operand::CallSite(site) => self.invoke_dynamic(site)?,
            _ => return Err(Cause::Invalid("a call names no method")),
        };
        Ok(Kind::of(pool.descriptor(pool.proto(proto).returns)))
    }

    fn method(&mut self, owner: &str, on_interface: bool, method: MethodId) -> u16 {
        let signature = self.pool.signature(self.pool.method(method).proto);
        let name = self.pool.method_name(method);
        self.out
            .constants
            .member(Tag::method(on_interface), owner, name, &signature)
    }

    fn invoke(&mut self, op: Op, method: MethodId, stacked: u16) {
        let (program, caller) = (self.subject.program, self.subject.definition);
        let named = self.pool.descriptor(self.pool.method(method).owner);
        let (opcode, (owner, on_interface)) = match op {
            Op::InvokeVirtual => (INVOKEVIRTUAL, (named, false)),
            Op::InvokeInterface => (INVOKEINTERFACE, (named, true)),
            Op::InvokeSuper => (INVOKESPECIAL, program.super_owner(caller, named)),
            Op::InvokeDirect if self.pool.method_name(method) == "<init>" => (
                INVOKESPECIAL,
                (program.constructor_owner(caller, method), false),
            ),
            Op::InvokeDirect => (
                INVOKESPECIAL,
                (named, program.is_interface(named) == Some(true)),
            ),
            _ => match program.is_interface(named) {
                Some(on_interface) => (INVOKESTATIC, (named, on_interface)),
                None => return self.invoke_either(named, method),
            },
        };
        let constant = self.method(owner, on_interface, method);
        self.out.op_with(opcode, constant);
        if opcode == INVOKEINTERFACE {
            self.out.code.extend([stacked as u8, 0]);
        }
    }

    fn invoke_either(&mut self, owner: &str, method: MethodId) {
        let test = self
            .out
            .constants
            .member(Tag::Field, &test_class(owner), TEST_FIELD, "Z");
        let [on_interface, on_class] = [true, false].map(|it| self.method(owner, it, method));
        // Each of these takes three bytes.
        self.out.op_with(GETSTATIC, test);
        self.out.op_with(IFEQ, 9);
        self.out.op_with(INVOKESTATIC, on_interface);
        self.out.op_with(GOTO, 6);
        self.out.op_with(INVOKESTATIC, on_class);
    }

    fn invoke_dynamic(&mut self, site: CallSiteId) -> Result<ProtoId> {
        let values = self.pool.call_site(site)?;
        let [
            handle @ Value::MethodHandle(_),
            Value::String(name),
            Value::MethodType(proto),
            rest @ ..,
        ] = &values[..]
        else {
            return Err(Cause::Invalid("a call site lacks its handle, name or type"));
        };
        let bootstrap = [handle]
            .into_iter()
            .chain(rest)
            .map(|value| self.constant(value));
        let bootstrap = bootstrap.collect::<Result<_>>()?;
        let constants = &mut *self.out.constants;
        let bootstrap = constants.bootstrap(bootstrap);
        let member = constants.name_and_type(self.pool.string(*name), &self.pool.signature(*proto));
        let constant = constants.pair(Tag::InvokeDynamic, bootstrap, member);
        self.out.op_with(INVOKEDYNAMIC, constant);
        self.out.code.u16(0);
        Ok(*proto)
    }

    /// The constant that holds a call site's argument, a method type or a method handle.
    pub fn constant(&mut self, value: &Value) -> Result<u16> {
        let (pool, constants) = (self.pool, &mut *self.out.constants);
        Ok(match *value {
            Value::String(id) => constants.string(pool.string_bytes(id)),
            Value::Type(id) => constants.class(pool.descriptor(id)),
            Value::MethodType(id) => {
                let signature = constants.text(&pool.signature(id));
                constants.number(Tag::MethodType, signature.into())
            }
            Value::MethodHandle(id) => self.handle(pool.method_handle(id)),
            _ => {
                let unfit = Cause::Invalid("a call site has an argument that is no constant");
                annotations::primitive(value, constants).ok_or(unfit)?.1
            }
        })
    }

    fn handle(&mut self, handle: MethodHandle) -> u16 {
        /// The JVM's code for each of DEX's kinds of handle.
        const KINDS: [u16; 9] = [4, 2, 3, 1, 6, 5, 8, 7, 9];
        const INTERFACE: u8 = 8;
        let pool = self.pool;
        let (kind, member) = match handle {
            MethodHandle::Field(kind, id) => {
                let field = pool.field(id);
                let (owner, ty) = (pool.descriptor(field.owner), pool.descriptor(field.ty));
                (
                    kind,
                    self.out
                        .constants
                        .member(Tag::Field, owner, pool.string(field.name), ty),
                )
            }
            MethodHandle::Method(kind, id) => {
                let owner = pool.descriptor(pool.method(id).owner);
                let known = self.subject.program.is_interface(owner);
                (
                    kind,
                    self.method(owner, kind == INTERFACE || known == Some(true), id),
                )
            }
        };
        self.out
            .constants
            .pair(Tag::MethodHandle, KINDS[usize::from(kind)], member)
    }
}
