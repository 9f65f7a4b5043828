//! Reads every method of a DEX file once, and plans its edits.
//!
//! This loop sees every instruction of the app, so whatever can be decided about a method, field
//! or type id is decided once and kept in a table. Nothing is decoded unless it creates an object
//! that a spec cares about.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hierarchy::Hierarchy;
use super::interception::{Call, Case, Matcher, Reach};
use super::rules::Rules;
use super::runtime::Target;
use super::signature::Signature;
use super::sites::{Draft, Location, Subject};
use super::uncovered::{self, Gap};
use super::volatiles::Volatiles;
use super::{Mapping, creations};
use crate::dex::{
    self, Access, Class, Code, Dex, FieldId, Method, MethodHandle, MethodId, Op, Scanned, TypeId,
};

/// The edits to one DEX file.
#[derive(Default)]
pub(super) struct Plan {
    pub methods: Vec<MethodPlan>,
    /// The classes that start the runtime, by position.
    pub boots: Vec<usize>,
    pub sites: Vec<Draft>,
    /// The number of sites for each spec line.
    pub counts: FxHashMap<usize, usize>,
    /// The volatile fields that the file's code uses.
    pub volatiles: FxHashMap<FieldId, Volatile>,
    /// The spec lines that matched anything.
    pub lines: FxHashSet<usize>,
    /// What cannot be intercepted, each with a class that does it.
    pub gaps: Vec<(Gap, String)>,
}

/// The edits to one method. Sites are positions in [`Plan::sites`].
#[derive(Default)]
pub(super) struct MethodPlan {
    pub class: usize,
    pub method: usize,
    /// Whether the framework might call it.
    pub is_entry: bool,
    /// Whether it takes a monitor or uses a volatile field.
    pub synchronises: bool,
    /// The site of a class initialiser.
    pub initialiser: Option<usize>,
    pub wrapper: Option<(usize, Vec<Case>)>,
    pub calls: Vec<CallPlan>,
    /// The address of a constructor call, its site, and the hooks to tell.
    pub creations: Vec<(u32, usize, Vec<Target>)>,
}

pub(super) struct CallPlan {
    pub address: u32,
    /// Absent where one trampoline serves every site.
    pub site: Option<usize>,
    /// The opcode with which a trampoline makes the original call.
    pub op: Op,
    pub method: MethodId,
    pub call: Arc<Call>,
    pub reach: Reach,
}

/// The class that declares a volatile field, and the field's flags.
pub(super) type Volatile = (String, Access);

type Hooks = Arc<[(usize, Target)]>;

/// What is known of a method id.
#[derive(Clone, Default)]
enum Callee {
    #[default]
    Unseen,
    Plain,
    Intercepted(Arc<Call>),
    Constructor(Hooks),
}

pub(super) struct Scanner<'a> {
    matcher: Matcher<'a>,
    mapping: Option<&'a Mapping>,
    /// The Application class and its superclasses.
    boots: Vec<&'a str>,
    volatiles: Volatiles<'a>,
}

impl<'a> Scanner<'a> {
    pub fn new(
        app: &'a Hierarchy<'a>,
        rules: &'a Rules<'a>,
        mapping: Option<&'a Mapping>,
        application: Option<&str>,
    ) -> super::Result<Self> {
        let chain = application
            .into_iter()
            .flat_map(|class| app.ancestors(class));
        Ok(Self {
            matcher: Matcher { app, rules },
            mapping,
            boots: chain
                .map_while(|it| it.definition.and(Some(it.descriptor)))
                .collect(),
            volatiles: Volatiles::of(app, rules, mapping)?,
        })
    }

    pub fn scan(&self, dex: &Dex) -> dex::Result<Plan> {
        let mut scan = Scan {
            scanner: self,
            dex,
            plan: Plan::default(),
            callees: vec![Callee::Unseen; dex.pool.method_ids().len()],
            fields: vec![None; dex.pool.field_ids().len()],
            wildcards: vec![None; dex.pool.type_ids().len()],
            created: vec![None; dex.pool.type_ids().len()],
        };
        for (position, class) in dex.classes.iter().enumerate() {
            scan.class(position, class)?;
        }
        scan.handles();
        Ok(scan.plan)
    }
}

struct Scan<'a> {
    scanner: &'a Scanner<'a>,
    dex: &'a Dex<'a>,
    plan: Plan,
    callees: Vec<Callee>,
    /// Whether each field is volatile.
    fields: Vec<Option<bool>>,
    /// Whether a `*` line covers each type.
    wildcards: Vec<Option<bool>>,
    /// The hooks to tell of a new instance of each type.
    created: Vec<Option<Hooks>>,
}

impl<'a> Scan<'a> {
    fn class(&mut self, position: usize, class: &'a Class<'a>) -> dex::Result<()> {
        let (pool, matcher) = (&self.dex.pool, &self.scanner.matcher);
        let descriptor = pool.descriptor(class.id);
        if self.scanner.boots.contains(&descriptor) {
            self.plan.boots.push(position);
        }
        let mut parents = matcher.app.framework_parents(descriptor);
        let is_android = parents.any(|parent| parent.starts_with("Landroid/"));
        for (index, method) in class.methods.iter().enumerate() {
            let Some(code) = &method.code else {
                continue;
            };
            let is_open = method.access.any(Access::PUBLIC | Access::PROTECTED);
            let mut plan = MethodPlan {
                class: position,
                method: index,
                is_entry: is_android && is_open && !method.is_direct(),
                ..MethodPlan::default()
            };
            let mut location = Location::new(pool, class, method.id, code, self.scanner.mapping);
            self.code(&mut plan, class, method, code, &mut location)?;
            if !method.access.any(Access::CONSTRUCTOR) && self.may_match(method.id) {
                let cases = matcher.callback(&Signature::of(pool, method.id), method.access);
                if !cases.is_empty() {
                    let line = self.count(&cases);
                    let site = self.site(&mut location, 0, Subject::Callback(method.id), line)?;
                    plan.wrapper = Some((site, cases));
                }
            }
            let has_sites = !plan.calls.is_empty() || !plan.creations.is_empty();
            let has_ends = plan.wrapper.is_some() || plan.initialiser.is_some();
            if has_sites || has_ends || plan.is_entry || plan.synchronises {
                self.plan.methods.push(plan);
            }
        }
        Ok(())
    }

    fn code(
        &mut self,
        plan: &mut MethodPlan,
        class: &Class,
        method: &Method,
        code: &Code,
        location: &mut Location,
    ) -> dex::Result<()> {
        let pool = &self.dex.pool;
        let name = pool.method_name(method.id);
        let is_constructor = name.starts_with('<');
        let (mut invokes, mut creates) = (false, false);
        let mut constructors = Vec::new();
        for instruction in code.scan() {
            if let Some(id) = instruction.method() {
                invokes = true;
                match self.callee(id, instruction.op, class.id) {
                    Callee::Intercepted(call) => {
                        let call = call.clone();
                        plan.calls
                            .extend(self.call(instruction, id, call, class, location)?);
                    }
                    Callee::Constructor(hooks) => {
                        constructors.push((
                            instruction.address,
                            pool.method(id).owner,
                            hooks.clone(),
                        ));
                    }
                    Callee::Unseen | Callee::Plain => {}
                }
            } else if let Some(field) = instruction.field() {
                plan.synchronises |= !is_constructor && self.is_volatile(field);
            } else if let (Op::NewInstance, Some(ty)) = (instruction.op, instruction.class()) {
                creates |= !self.creation(ty).is_empty();
            } else {
                plan.synchronises |= instruction.op == Op::MonitorEnter;
            }
        }
        if creates {
            for (address, ty) in creations::pair(&code.decode(pool)?, pool) {
                constructors.push((address, ty, self.creation(ty).clone()));
            }
            constructors.sort_by_key(|it| it.0);
        }
        for found in constructors.chunk_by(|a, b| a.0 == b.0) {
            plan.creations.extend(self.created(found, location)?);
        }
        if invokes && name == "<clinit>" {
            plan.initialiser = Some(self.site(location, 0, Subject::Initialiser, None)?);
        }
        Ok(())
    }

    fn call(
        &mut self,
        instruction: Scanned,
        method: MethodId,
        call: Arc<Call>,
        class: &Class,
        location: &mut Location,
    ) -> dex::Result<Option<CallPlan>> {
        let (pool, app) = (&self.dex.pool, self.scanner.matcher.app);
        let caller = pool.descriptor(class.id);
        let mut op = instruction.op.without_range();
        if op == Op::InvokeSuper {
            // A trampoline can only dispatch, which would come back to any override.
            let callee = Signature::of(pool, method);
            let is_overridden = app
                .descendants(caller)
                .any(|it| it.declares(&callee).is_some());
            let names_interface = class.interfaces.contains(&pool.method(method).owner);
            if is_overridden || names_interface {
                return Ok(None);
            }
            op = Op::InvokeVirtual;
        }
        let reach = match call.access {
            Reach::Unknown
                if app.is_subtype(caller, pool.descriptor(pool.method(method).owner)) =>
            {
                Reach::Caller
            }
            reach => reach,
        };
        let line = self.count(&call.cases);
        let needs_site = call.cases.iter().any(|case| case.action.needs_site());
        let site = needs_site
            .then(|| self.site(location, instruction.address, Subject::Call(method), line));
        Ok(Some(CallPlan {
            address: instruction.address,
            site: site.transpose()?,
            op,
            method,
            call,
            reach,
        }))
    }

    /// One site for everything that was found at one constructor call.
    fn created(
        &mut self,
        found: &[(u32, TypeId, Hooks)],
        location: &mut Location,
    ) -> dex::Result<Option<(u32, usize, Vec<Target>)>> {
        let mut hooks: Vec<_> = found.iter().flat_map(|it| it.2.iter()).collect();
        hooks.sort_by_key(|(line, _)| *line);
        let (Some(&&(line, _)), Some(&(address, ty, _))) = (hooks.first(), found.last()) else {
            return Ok(None);
        };
        let mut targets = Vec::new();
        for (line, target) in hooks {
            self.plan.lines.insert(*line);
            if !targets.contains(target) {
                targets.push(target.clone());
            }
        }
        *self.plan.counts.entry(line).or_default() += 1;
        let site = self.site(location, address, Subject::Creation(ty), Some(line))?;
        Ok(Some((address, site, targets)))
    }

    /// Counts a site, and returns the line that it is known by.
    fn count(&mut self, cases: &[Case]) -> Option<usize> {
        let rules = self.scanner.matcher.rules;
        self.plan.lines.extend(cases.iter().map(|case| case.line));
        let counted = cases
            .iter()
            .find(|it| it.guard.is_none() || rules.is_users(it.line));
        if let Some(case) = counted {
            *self.plan.counts.entry(case.line).or_default() += 1;
        }
        counted.or(cases.first()).map(|case| case.line)
    }

    fn site(
        &mut self,
        location: &mut Location,
        address: u32,
        subject: Subject,
        line: Option<usize>,
    ) -> dex::Result<usize> {
        let rule = line.map(|line| &self.scanner.matcher.rules.lines[line]);
        self.plan
            .sites
            .push(location.draft(address, subject, rule)?);
        Ok(self.plan.sites.len() - 1)
    }

    /// A cheap test that lets nearly every method id go.
    fn may_match(&mut self, id: MethodId) -> bool {
        let (pool, Matcher { app, rules }) = (&self.dex.pool, &self.scanner.matcher);
        let owner = pool.method(id).owner;
        let has_wildcard = || rules.has_wildcard(pool.descriptor(owner), app);
        rules.names(pool.method_name(id))
            || *self.wildcards[owner.index()].get_or_insert_with(has_wildcard)
    }

    #[inline]
    fn callee(&mut self, id: MethodId, op: Op, caller: TypeId) -> &Callee {
        if matches!(self.callees[id.index()], Callee::Unseen) {
            self.callees[id.index()] = self.examine(id, op, caller);
        }
        &self.callees[id.index()]
    }

    fn examine(&mut self, id: MethodId, op: Op, caller: TypeId) -> Callee {
        let (pool, matcher) = (&self.dex.pool, &self.scanner.matcher);
        let (owner, name) = (pool.descriptor(pool.method(id).owner), pool.method_name(id));
        let mut gap = uncovered::of_call(owner, name);
        let mut callee = Callee::Plain;
        if name == "<init>" {
            if matcher
                .rules
                .creations()
                .any(|it| it.owner() == Some(owner))
            {
                callee = Callee::Constructor(
                    matcher
                        .creation(owner, Some(&Signature::of(pool, id)))
                        .into(),
                );
            }
        } else if self.may_match(id) {
            let call = matcher.call(
                &Signature::of(pool, id),
                op.without_range() == Op::InvokeStatic,
            );
            gap = gap.or(call
                .unserved
                .map(|_| Gap::Overload(pool.describe_method(id))));
            if !call.cases.is_empty() {
                callee = Callee::Intercepted(Arc::new(call));
            }
        }
        let caller = || super::mapping::source_class(self.scanner.mapping, pool.descriptor(caller));
        self.plan.gaps.extend(gap.map(|gap| (gap, caller())));
        callee
    }

    #[inline]
    fn is_volatile(&mut self, id: FieldId) -> bool {
        let (pool, scanner) = (&self.dex.pool, self.scanner);
        *self.fields[id.index()].get_or_insert_with(|| {
            let found = scanner.volatiles.find(scanner.matcher.app, pool, id);
            if let Some((class, access, line)) = found {
                self.plan.volatiles.insert(id, (class.to_owned(), access));
                self.plan.lines.extend(line);
            }
            found.is_some()
        })
    }

    fn creation(&mut self, ty: TypeId) -> &Hooks {
        let find = || {
            self.scanner
                .matcher
                .creation(self.dex.pool.descriptor(ty), None)
                .into()
        };
        self.created[ty.index()].get_or_insert_with(find)
    }

    /// A call through a method handle has no call site to retarget.
    fn handles(&mut self) {
        let pool = &self.dex.pool;
        for handle in pool.method_handle_ids() {
            if let MethodHandle::Method(kind, id) = pool.method_handle(handle) {
                let call = self
                    .scanner
                    .matcher
                    .call(&Signature::of(pool, id), kind == 4);
                if call.cases.iter().any(|case| case.guard.is_none()) {
                    self.plan
                        .gaps
                        .push((Gap::Handle(pool.describe_method(id)), String::new()));
                }
            }
        }
    }
}
