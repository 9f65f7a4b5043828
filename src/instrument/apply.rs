//! Makes the edits of a plan.
//!
//! Every edit is chosen to need no free register and to add no exception edge. A call becomes a
//! static call of the same width, a callback moves whole behind a wrapper, and a probe passes
//! only a register that the probed instruction reads anyway.

use rustc_hash::{FxHashMap, FxHashSet};

use super::companions::{Companions, Home, MARK};
use super::emit::{self, HOOKS, Original};
use super::interception::{Action, Case, Reach};
use super::probes::{Probed, Probers};
use super::scan::{CallPlan, MethodPlan, Plan};
use super::{Error, Mapping};
use crate::dex::{
    Access, Body, Code, DebugEvent, Dex, FieldId, Instruction, Item, Method, MethodId, MethodRef,
    Op, Operand, Result,
};

/// Edits `dex`, the app's `number`th file. With a `mapping`, methods that R8 left without line
/// tables get their old addresses as lines, because the mapping goes by those.
pub(super) fn apply(
    dex: &mut Dex,
    number: usize,
    plan: &Plan,
    mapping: Option<&Mapping>,
    probers: &mut Probers,
) -> super::Result<()> {
    let mut editor = Editor {
        dex,
        number,
        plan,
        mapping,
        probers,
        companions: Companions::new(number),
        shared: FxHashMap::default(),
        probes: FxHashMap::default(),
    };
    let unplanned = editor.unplanned();
    for method in plan.methods.iter().chain(&unplanned) {
        let id = editor.dex.classes[method.class].methods[method.method].id;
        let edited = editor.method(method);
        edited.map_err(|cause| Error::dex(&editor.dex.pool.describe_method(id))(cause))?;
    }
    for &class in &plan.boots {
        editor
            .boot(class)
            .map_err(Error::dex("the Application class"))?;
    }
    Ok(())
}

struct Editor<'e, 'a> {
    dex: &'e mut Dex<'a>,
    number: usize,
    plan: &'e Plan,
    mapping: Option<&'e Mapping>,
    probers: &'e mut Probers,
    companions: Companions,
    /// The trampolines that serve every site of a method.
    shared: FxHashMap<(Home, Op, MethodId), MethodId>,
    probes: FxHashMap<&'static str, MethodId>,
}

impl<'a> Editor<'_, 'a> {
    /// Empty plans for the methods that only probes have to edit.
    fn unplanned(&self) -> Vec<MethodPlan> {
        if self.probers.is_empty() {
            return Vec::new();
        }
        let planned = self.plan.methods.iter().map(|it| (it.class, it.method));
        let planned: FxHashSet<_> = planned.collect();
        let classes = self.dex.classes.iter().enumerate();
        classes
            .flat_map(|(class, it)| (0..it.methods.len()).map(move |method| (class, method)))
            .filter(|place| !planned.contains(place))
            .map(|(class, method)| MethodPlan {
                class,
                method,
                ..MethodPlan::default()
            })
            .collect()
    }

    /// The method's code with its calls redirected, if any kind of probe goes in it.
    fn probed(
        &mut self,
        plan: &MethodPlan,
        code: &Code<'a>,
        redirected: &[(u32, MethodId)],
    ) -> Result<Option<Body>> {
        if self.probers.is_empty() {
            return Ok(None);
        }
        let place = (self.number, plan.class, plan.method);
        let mut method = Probed::new(self.dex, place, code, self.mapping, &mut self.companions)?;
        self.probers.probe(&mut method)?;
        method.finish(redirected)
    }

    fn method(&mut self, plan: &MethodPlan) -> Result<()> {
        let Some(mut code) = self.dex.classes[plan.class].methods[plan.method]
            .code
            .take()
        else {
            return Ok(());
        };
        let mut redirected = Vec::with_capacity(plan.calls.len());
        for call in &plan.calls {
            redirected.push((call.address, self.trampoline(plan.class, call)?));
        }
        let probed = self.probed(plan, &code, &redirected)?;
        for (address, target) in redirected {
            code.retarget(address, Op::InvokeStatic, target)?;
        }
        let has_probes = probed.is_some()
            || plan.synchronises
            || plan.initialiser.is_some()
            || !plan.creations.is_empty();
        let needs_lines = self.mapping.is_some()
            && (has_probes || plan.is_entry)
            && code.lines()?.at(u32::MAX).is_none();
        if has_probes || needs_lines {
            let mut body = probed.map_or_else(|| code.decode(&self.dex.pool), Ok)?;
            self.insert_probes(&mut body, plan, needs_lines)?;
            code = body.encode()?;
        }
        if plan.is_entry {
            code.prepend(&[self.probe("entered", "()V", [])?])?;
        }
        if let Some((site, cases)) = &plan.wrapper {
            code = self.wrap(plan, code, *site, cases)?;
        }
        self.dex.classes[plan.class].methods[plan.method].code = Some(code);
        Ok(())
    }

    fn trampoline(&mut self, caller: usize, plan: &CallPlan) -> Result<MethodId> {
        let cases = &plan.call.cases[..];
        let (pool, is_static) = (&mut self.dex.pool, plan.op == Op::InvokeStatic);
        let callee = pool.method(plan.method);
        let proto = pool.proto(callee.proto).clone();
        if let [
            Case {
                guard: None,
                action:
                    Action::Hook {
                        target,
                        takes_site: false,
                    },
                ..
            },
        ] = cases
            && is_static
            && target.returns == pool.descriptor(proto.returns)
        {
            return target.id(pool);
        }
        let key = (
            Home::near(self.dex, caller, plan.reach),
            plan.op,
            plan.method,
        );
        if let Some(&shared) = self.shared.get(&key) {
            return Ok(shared);
        }
        let pool = &mut self.dex.pool;
        let original = Original {
            method: plan.method,
            call: (plan.op, plan.method),
        };
        let site = plan.site.map_or(0, |site| self.plan.sites[site].site.id);
        let code = emit::interceptor(pool, &original, site, cases)?;
        let receiver = (!is_static).then_some(callee.owner);
        let parameters: Vec<_> = receiver.into_iter().chain(proto.parameters).collect();
        let proto = pool.add_proto(&parameters, proto.returns);
        let name = pool.string(callee.name).to_owned();
        let id = self.companions.add(self.dex, &key.0, &name, proto, code);
        if plan.site.is_none() {
            self.shared.insert(key, id);
        }
        Ok(id)
    }

    /// Moves `code` to a private method, and returns the wrapper that takes its place.
    fn wrap(
        &mut self,
        plan: &MethodPlan,
        code: Code<'a>,
        site: usize,
        cases: &[Case],
    ) -> Result<Code<'a>> {
        let (pool, class) = (&mut self.dex.pool, &mut self.dex.classes[plan.class]);
        let Method { id, access, .. } = class.methods[plan.method];
        let name = pool.add_string(&format!("{}{MARK}", pool.method_name(id)));
        let moved = pool.add_method_ref(MethodRef {
            name,
            ..pool.method(id)
        });
        let kept = Access(access.0 & (Access::STATIC | Access::STRICT).0);
        class.methods.push(Method::new(
            moved,
            kept | Access::PRIVATE | Access::SYNTHETIC,
            code,
        ));
        let op = if access.any(Access::STATIC) {
            Op::InvokeStatic
        } else {
            Op::InvokeDirect
        };
        let original = Original {
            method: id,
            call: (op, moved),
        };
        emit::interceptor(pool, &original, self.plan.sites[site].site.id, cases)
    }

    fn insert_probes(
        &mut self,
        body: &mut Body,
        plan: &MethodPlan,
        needs_lines: bool,
    ) -> Result<()> {
        let mut items = Vec::with_capacity(body.items.len() + 8);
        if let Some(site) = plan.initialiser {
            body.registers = body.registers.max(1);
            let site = Instruction::new(Op::Const, [0], self.plan.sites[site].site.id);
            items.extend([site, self.probe("initialising", "(I)V", [0])?].map(Item::Instruction));
        }
        let id = self.dex.classes[plan.class].methods[plan.method].id;
        let orders_fields = !self.dex.pool.method_name(id).starts_with('<');
        for item in std::mem::take(&mut body.items) {
            let Item::Instruction(instruction) = item else {
                // R8 gives a line to every address, even inside an instruction. Encoding would
                // move those onto the next one, and ART reports the first line that it finds there.
                let is_line = |item: &Item| matches!(item, Item::Debug(DebugEvent::Line(_)));
                items.pop_if(|last| is_line(last) && is_line(&item));
                items.push(item);
                continue;
            };
            let address = instruction
                .address
                .filter(|_| needs_lines && instruction.op.can_throw());
            items.extend(address.map(|address| Item::Debug(DebugEvent::Line(address))));
            let (before, after) = self.around(&instruction, plan, orders_fields)?;
            let all = before.into_iter().chain([instruction]).chain(after);
            items.extend(all.map(Item::Instruction));
        }
        body.items = items;
        Ok(())
    }

    /// The probes that go before and after one instruction.
    fn around(
        &mut self,
        instruction: &Instruction,
        plan: &MethodPlan,
        orders_fields: bool,
    ) -> Result<(Vec<Instruction>, Option<Instruction>)> {
        const TAKES_OBJECT: &str = "(Ljava/lang/Object;)V";
        let (op, first) = (instruction.op, instruction.registers.at(0));
        let (mut before, mut after) = (Vec::new(), None);
        if op == Op::MonitorEnter {
            before.push(self.probe("locking", TAKES_OBJECT, [first])?);
            after = Some(self.probe("locked", TAKES_OBJECT, [first])?);
        } else if op.is_return() && plan.initialiser.is_some() {
            before.push(self.probe("initialised", "()V", [])?);
        } else if let Operand::Field(field) = instruction.operand
            && orders_fields
            && self.plan.volatiles.contains_key(&field)
        {
            if op.is_static_access() {
                let initialise = self.initialise(plan.class, field)?;
                before.extend(initialise.map(|it| Instruction {
                    catch: instruction.catch,
                    ..it
                }));
                before.push(self.probe("accessingStatic", "()V", [])?);
            } else {
                before.push(self.probe(
                    "accessing",
                    TAKES_OBJECT,
                    [instruction.registers.at(1)],
                )?);
            }
            after = Some(self.probe("accessed", "()V", [])?);
        } else if let Ok(found) = plan
            .creations
            .binary_search_by_key(&instruction.address, |it| Some(it.0))
        {
            let (_, site, hooks) = &plan.creations[found];
            let code = emit::creation(&mut self.dex.pool, self.plan.sites[*site].site.id, hooks)?;
            let proto = self.dex.pool.add_signature(TAKES_OBJECT)?;
            let home = Home::near(self.dex, plan.class, Reach::Anywhere);
            let created = self.companions.add(self.dex, &home, "created", proto, code);
            after = Some(Instruction::new(Op::InvokeStatic, [first], created));
        }
        Ok((before, after))
    }

    /// A call that runs the initialiser of a static field's class. Left to the access itself, it
    /// would run, and might throw, while the runtime holds the field's turn.
    fn initialise(&mut self, caller: usize, field: FieldId) -> Result<Option<Instruction>> {
        let (pool, (owner, access)) = (&mut self.dex.pool, &self.plan.volatiles[&field]);
        // A protected field is the caller's superclass's, which is initialised already.
        if pool.descriptor(self.dex.classes[caller].id) == owner || access.any(Access::PROTECTED) {
            return Ok(None);
        }
        let read = match pool.descriptor(pool.field(field).ty) {
            "I" | "F" => Op::Sget,
            "J" | "D" => Op::SgetWide,
            "Z" => Op::SgetBoolean,
            "B" => Op::SgetByte,
            "C" => Op::SgetChar,
            "S" => Op::SgetShort,
            _ => Op::SgetObject,
        };
        let mut body = Body::new(2, 0);
        body.push(read, [0], field);
        body.push(Op::ReturnVoid, [], ());
        let (proto, home) = (
            pool.add_signature("()V")?,
            Home::near(self.dex, caller, Reach::Package),
        );
        let method = self
            .companions
            .add(self.dex, &home, "initialise", proto, body.encode()?);
        Ok(Some(Instruction::new(Op::InvokeStatic, [], method)))
    }

    /// Makes the class's initialiser start the runtime, before anything else.
    fn boot(&mut self, class: usize) -> Result<()> {
        let boot = self.probe("boot", "()V", [])?;
        let (pool, class) = (&mut self.dex.pool, &mut self.dex.classes[class]);
        let owner = pool.descriptor(class.id).to_owned();
        let id = pool.add_method(&owner, "<clinit>", "()V")?;
        if let Some(method) = class.methods.iter_mut().find(|it| it.id == id) {
            return method
                .code
                .iter_mut()
                .try_for_each(|code| code.prepend(std::slice::from_ref(&boot)));
        }
        let mut body = Body::new(0, 0);
        body.items.push(Item::Instruction(boot));
        body.push(Op::ReturnVoid, [], ());
        class.methods.push(Method::new(
            id,
            Access::STATIC | Access::CONSTRUCTOR,
            body.encode()?,
        ));
        Ok(())
    }

    fn probe<const N: usize>(
        &mut self,
        name: &'static str,
        proto: &str,
        arguments: [u16; N],
    ) -> Result<Instruction> {
        let method = match self.probes.get(name) {
            Some(&method) => method,
            None => self.dex.pool.add_method(HOOKS, name, proto)?,
        };
        self.probes.insert(name, method);
        Ok(Instruction::new(Op::InvokeStatic, arguments, method))
    }
}
