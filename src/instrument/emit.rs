//! Generates the code of an interceptor: a trampoline for a call, or a wrapper for a callback.
//!
//! Both take the arguments of the method they stand for, try their cases in order, and otherwise
//! make the original call. `docs/specs.md` shows each case as Java.

use std::ops::Range;

use super::interception::{Action, Case};
use super::runtime::Target;
use super::signature::{OBJECT, Signature, is_reference};
use crate::dex::{Body, Code, Handler, Label, MethodId, Op, Pool, Result, Width};
use crate::spec::Operand;

pub(super) const HOOKS: &str = "Lreprise/runtime/Hooks;";

/// A result, which takes this register and the next if it is wide.
const VALUE: u16 = 0;
const ARRAY: u16 = 2;
const SCRATCH: u16 = 3;
const TOKEN: u16 = 4;
/// The last two locals lie just below the arguments, so that one range can pass them all.
const LOCALS: u16 = 6;

/// Each primitive with its box, the class to unbox through, and the method that does it.
const BOXES: [(&str, &str, &str, &str); 8] = [
    (
        "Z",
        "Ljava/lang/Boolean;",
        "Ljava/lang/Boolean;",
        "booleanValue",
    ),
    (
        "C",
        "Ljava/lang/Character;",
        "Ljava/lang/Character;",
        "charValue",
    ),
    ("B", "Ljava/lang/Byte;", "Ljava/lang/Number;", "byteValue"),
    ("S", "Ljava/lang/Short;", "Ljava/lang/Number;", "shortValue"),
    ("I", "Ljava/lang/Integer;", "Ljava/lang/Number;", "intValue"),
    ("J", "Ljava/lang/Long;", "Ljava/lang/Number;", "longValue"),
    ("F", "Ljava/lang/Float;", "Ljava/lang/Number;", "floatValue"),
    (
        "D",
        "Ljava/lang/Double;",
        "Ljava/lang/Number;",
        "doubleValue",
    ),
];

impl Target {
    pub fn id(&self, pool: &mut Pool) -> Result<MethodId> {
        let proto = format!("({}){}", self.parameters.concat(), self.returns);
        pool.add_method(&self.class, &self.name, &proto)
    }
}

/// What an interceptor stands for.
pub(super) struct Original {
    /// The method as the app knows it.
    pub method: MethodId,
    /// The call that does its work: the same method, or a callback's moved body.
    pub call: (Op, MethodId),
}

pub(super) fn interceptor<'a>(
    pool: &mut Pool,
    original: &Original,
    site: i32,
    cases: &[Case],
) -> Result<Code<'a>> {
    let method = Signature::of(pool, original.method);
    let has_receiver = original.call.0 != Op::InvokeStatic;
    let mut next = LOCALS + u16::from(has_receiver);
    let mut place = |ty: &&str| {
        let start = next;
        next += Width::of(ty).map_or(0, Width::registers);
        (ty.to_string(), start..next)
    };
    let mut emitter = Emitter {
        parameters: method.parameters.iter().map(&mut place).collect(),
        owner: method.owner.to_owned(),
        title: format!("{}{}", method.name, method.proto()),
        returns: method.returns.to_owned(),
        body: Body::new(LOCALS, next - LOCALS),
        call: original.call,
        has_receiver,
        site,
        pool,
    };
    let is_wrapper = original.call.1 != original.method;
    let plain = emitter.body.label();
    if has_receiver && !is_wrapper {
        emitter.body.push(Op::IfEqz, [LOCALS], plain);
    }
    for case in cases {
        emitter.case(case)?;
    }
    if has_receiver && !is_wrapper || cases.last().is_none_or(Case::may_decline) {
        emitter.body.place(plain);
        emitter.call_original();
        emitter.return_value();
    }
    emitter.body.encode()
}

/// A method that passes its one argument, a new object, to each of `hooks`.
pub(super) fn creation<'a>(pool: &mut Pool, site: i32, hooks: &[Target]) -> Result<Code<'a>> {
    let mut body = Body::new(1, 1);
    body.push(Op::Const, [0], site);
    for hook in hooks {
        if let Some(ty) = hook.parameters.get(1).filter(|it| *it != OBJECT) {
            body.push(Op::CheckCast, [1], pool.add_type(ty));
        }
        body.push(Op::InvokeStatic, [0, 1], hook.id(pool)?);
    }
    body.push(Op::ReturnVoid, [], ());
    body.encode()
}

struct Emitter<'p, 'a> {
    pool: &'p mut Pool<'a>,
    body: Body,
    owner: String,
    /// The method's name and prototype.
    title: String,
    parameters: Vec<(String, Range<u16>)>,
    returns: String,
    call: (Op, MethodId),
    has_receiver: bool,
    site: i32,
}

impl Emitter<'_, '_> {
    fn case(&mut self, case: &Case) -> Result<()> {
        let next = self.body.label();
        if let Some(class) = &case.guard {
            self.guard(class, next)?;
        }
        match &case.action {
            Action::Downcall { shape } => self.downcall(shape)?,
            Action::Upcall => self.upcall()?,
            Action::Around(target) => self.around(target)?,
            Action::Hook { target, takes_site } => self.hook(target, *takes_site, case)?,
            Action::Ordered { on, test } => self.ordered(*on, test.as_ref(), next)?,
        }
        self.body.place(next);
        Ok(())
    }

    /// Goes to `otherwise` unless the call is one of `class`, which this device may not have.
    fn guard(&mut self, class: &str, otherwise: Label) -> Result<()> {
        let class = self.pool.add_type(class);
        let missing = Some(self.pool.add_type("Ljava/lang/LinkageError;"));
        let (handler, passed) = (self.body.label(), self.body.label());
        self.body.begin_try(&[Handler {
            ty: missing,
            target: handler,
        }]);
        if self.has_receiver {
            self.body.push(Op::InstanceOf, [VALUE, LOCALS], class);
        } else {
            let test = self.pool.add_method(
                "Ljava/lang/Class;",
                "isAssignableFrom",
                "(Ljava/lang/Class;)Z",
            )?;
            self.body.push(Op::ConstClass, [VALUE], class);
            self.body
                .push(Op::ConstClass, [SCRATCH], self.pool.add_type(&self.owner));
            self.body.push(Op::InvokeVirtual, [VALUE, SCRATCH], test);
            self.body.push(Op::MoveResult, [VALUE], ());
        }
        self.body.end_try();
        // A branch straight after `instance-of` makes some verifiers retype the receiver as
        // `class`, after which the original call no longer verifies.
        self.body.push(Op::Move, [SCRATCH, VALUE], ());
        self.body.push(Op::IfNez, [SCRATCH], passed);
        self.body.push(Op::Goto, [], otherwise);
        self.body.place(handler);
        self.body.push(Op::MoveException, [SCRATCH], ());
        self.body.push(Op::Goto, [], otherwise);
        self.body.place(passed);
        Ok(())
    }

    fn downcall(&mut self, shape: &str) -> Result<()> {
        let (done, threw) = (self.body.label(), self.body.label());
        self.box_arguments(true)?;
        self.body.push(Op::Const, [TOKEN], self.site);
        self.body
            .push(Op::ConstString, [SCRATCH], self.pool.add_string(shape));
        let proto = "(ILjava/lang/String;[Ljava/lang/Object;)Ljava/lang/Object;";
        self.hooks("before", proto, [TOKEN, SCRATCH, ARRAY])?;
        self.body.push(Op::MoveResultObject, [VALUE], ());
        self.body.push(
            Op::SgetObject,
            [SCRATCH],
            self.pool.add_field(HOOKS, "LIVE", OBJECT),
        );
        self.body.push(Op::IfNe, [VALUE, SCRATCH], done);

        self.call_original_or(threw);
        let returns = self.returns.clone();
        match Width::of(&returns) {
            Some(width) => self
                .boxed(&returns, VALUE..VALUE + width.registers(), VALUE)
                .map(drop)?,
            None => self.body.push(Op::Const4, [VALUE], 0),
        }
        self.hooks("after", "(Ljava/lang/Object;)Ljava/lang/Object;", [VALUE])?;
        self.body.push(Op::MoveResultObject, [VALUE], ());

        self.body.place(done);
        if let Some((_, _, class, unbox)) = BOXES.iter().find(|it| it.0 == returns) {
            self.cast(VALUE, class);
            let unbox = self
                .pool
                .add_method(class, unbox, &format!("(){returns}"))?;
            self.body.push(Op::InvokeVirtual, [VALUE], unbox);
            self.move_result();
        } else {
            self.cast(VALUE, &returns);
        }
        self.return_value();

        self.body.place(threw);
        self.body.push(Op::MoveException, [VALUE], ());
        self.hooks("threw", "(Ljava/lang/Throwable;)V", [VALUE])?;
        self.body.push(Op::Throw, [VALUE], ());
        Ok(())
    }

    fn upcall(&mut self) -> Result<()> {
        self.box_arguments(false)?;
        self.body.push(
            Op::ConstString,
            [SCRATCH],
            self.pool.add_string(&self.title),
        );
        let proto = "(Ljava/lang/Object;Ljava/lang/String;[Ljava/lang/Object;)I";
        self.hooks("upcall", proto, [LOCALS, SCRATCH, ARRAY])?;
        self.call_with_token()
    }

    fn around(&mut self, target: &Target) -> Result<()> {
        let site = LOCALS - 2 + u16::from(self.has_receiver);
        self.body.push(Op::Const, [site], self.site);
        let end = if target.parameters.len() > 2 {
            self.body.registers
        } else {
            site + 2
        };
        if !self.has_receiver {
            self.body.push(Op::Const4, [site + 1], 0);
        }
        self.body
            .push(Op::InvokeStatic, site..end, target.id(self.pool)?);
        self.call_with_token()
    }

    /// Makes the original call unless the token is negative, and hands the token back after it.
    fn call_with_token(&mut self) -> Result<()> {
        let dropped = self.body.label();
        self.body.push(Op::MoveResult, [TOKEN], ());
        self.body.push(Op::IfLtz, [TOKEN], dropped);
        self.call_then(|it| it.hooks("leave", "(I)V", [TOKEN]))?;
        self.body.place(dropped);
        match Width::of(&self.returns) {
            Some(Width::Wide) => self.body.push(Op::ConstWide16, [VALUE], 0),
            Some(_) => self.body.push(Op::Const4, [VALUE], 0),
            None => {}
        }
        self.return_value();
        Ok(())
    }

    fn hook(&mut self, target: &Target, takes_site: bool, case: &Case) -> Result<()> {
        if takes_site {
            self.body.push(Op::Const, [LOCALS - 1], self.site);
        }
        if self.has_receiver && case.guard.is_some() {
            self.cast(LOCALS, &target.parameters[usize::from(takes_site)]);
        }
        let arguments = LOCALS - u16::from(takes_site)..self.body.registers;
        self.body
            .push(Op::InvokeStatic, arguments, target.id(self.pool)?);
        self.move_result();
        if target.returns != self.returns {
            self.cast(VALUE, &self.returns.clone());
        }
        self.return_value();
        Ok(())
    }

    fn ordered(&mut self, on: Operand, test: Option<&Target>, otherwise: Label) -> Result<()> {
        let object = LOCALS + u16::from(on == Operand::First && self.has_receiver);
        if let Some(test) = test {
            self.body
                .push(Op::InvokeStatic, [object], test.id(self.pool)?);
            self.body.push(Op::MoveResult, [VALUE], ());
            self.body.push(Op::IfEqz, [VALUE], otherwise);
        }
        self.hooks("accessing", "(Ljava/lang/Object;)V", [object])?;
        self.call_then(|it| it.hooks("accessed", "()V", []))
    }

    /// `try { return original(); } finally { ... }`
    fn call_then(&mut self, finally: fn(&mut Self) -> Result<()>) -> Result<()> {
        let threw = self.body.label();
        self.call_original_or(threw);
        finally(self)?;
        self.return_value();
        self.body.place(threw);
        self.body.push(Op::MoveException, [VALUE], ());
        finally(self)?;
        self.body.push(Op::Throw, [VALUE], ());
        Ok(())
    }

    fn call_original_or(&mut self, threw: Label) {
        self.body.begin_try(&[Handler {
            ty: None,
            target: threw,
        }]);
        self.call_original();
        self.body.end_try();
    }

    fn call_original(&mut self) {
        self.body
            .push(self.call.0, self.body.arguments(), self.call.1);
        self.move_result();
    }

    fn move_result(&mut self) {
        if let Some(width) = Width::of(&self.returns) {
            self.body.push(width.move_result_op(), [VALUE], ());
        }
    }

    fn return_value(&mut self) {
        match Width::of(&self.returns) {
            Some(width) => self.body.push(width.return_op(), [VALUE], ()),
            None => self.body.push(Op::ReturnVoid, [], ()),
        }
    }

    fn cast(&mut self, register: u16, ty: &str) {
        if is_reference(ty) && ty != OBJECT {
            self.body
                .push(Op::CheckCast, [register], self.pool.add_type(ty));
        }
    }

    /// Fills a new array with the arguments, after a slot for the receiver if asked.
    fn box_arguments(&mut self, with_receiver: bool) -> Result<()> {
        let first = i32::from(with_receiver);
        self.body
            .push(Op::Const4, [SCRATCH], first + self.parameters.len() as i32);
        self.body.push(
            Op::NewArray,
            [ARRAY, SCRATCH],
            self.pool.add_type("[Ljava/lang/Object;"),
        );
        let receiver =
            (with_receiver && self.has_receiver).then(|| (0, (OBJECT.into(), LOCALS..LOCALS + 1)));
        for (index, (ty, registers)) in receiver
            .into_iter()
            .chain((first..).zip(self.parameters.clone()))
        {
            let value = self.boxed(&ty, registers, VALUE)?;
            self.body.push(Op::Const4, [SCRATCH], index);
            self.body.push(Op::AputObject, [value, ARRAY, SCRATCH], ());
        }
        Ok(())
    }

    /// Boxes a primitive into `to`, and returns the register that holds the value as an object.
    fn boxed(&mut self, ty: &str, registers: Range<u16>, to: u16) -> Result<u16> {
        let Some((_, class, ..)) = BOXES.iter().find(|it| it.0 == ty) else {
            return Ok(registers.start);
        };
        let value_of = self
            .pool
            .add_method(class, "valueOf", &format!("({ty}){class}"))?;
        self.body.push(Op::InvokeStatic, registers, value_of);
        self.body.push(Op::MoveResultObject, [to], ());
        Ok(to)
    }

    fn hooks<const N: usize>(
        &mut self,
        name: &str,
        proto: &str,
        arguments: [u16; N],
    ) -> Result<()> {
        let method = self.pool.add_method(HOOKS, name, proto)?;
        self.body.push(Op::InvokeStatic, arguments, method);
        Ok(())
    }
}
