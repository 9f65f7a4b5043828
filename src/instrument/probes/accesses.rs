//! Probes each use of a field, an array or a collection, and the calls that order such uses.
//!
//! What cannot race is left alone: final fields, class initialisers, and what a constructor does
//! to its own class's fields, where the verifier would not let the object be passed anyway. A
//! compiler's accessor is probed where it is called, so that the access has the source's line.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::calls::{self, Role, Use};
use super::{Probed, Prober, Tables};
use crate::dex::{self, Access, FieldId, Instruction, MethodId, Op, Operand, Pool, Width};
use crate::instrument::Mapping;
use crate::instrument::hierarchy::Hierarchy;
use crate::instrument::mapping::source_class;
use crate::instrument::signature::{Signature, is_reference, java_name};

/// The file that these probes write.
pub const OUTPUT: &str = "accesses";

/// Ids leave two bits free, for what the runtime must know of a probe.
const IDS: i32 = i32::MAX >> 2;

/// What each access probe of a build watches.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    /// The probes, in the order of the code.
    pub probes: Vec<Probe>,
    /// The names that probes refer to by position. The first is empty.
    pub names: Vec<String>,
    /// The app's classes, in the source's names.
    pub classes: BTreeSet<String>,
}

/// One instruction that reads or writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    /// Positive, unique in the app, and the same in the next build.
    pub id: i32,
    /// What it uses.
    pub memory: Memory,
    /// Whether it changes that.
    pub writes: bool,
    /// `pkg.Class.field`: the one used, or the one that the array or collection was loaded from.
    pub field: u32,
    /// `pkg.Class.method`.
    pub method: u32,
    /// The source file.
    pub file: u32,
    /// The line in that file.
    pub line: Option<u32>,
}

/// The sorts of memory that tasks share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Memory {
    /// A field.
    Field {
        /// Whether it holds an object, and so can be null.
        is_reference: bool,
        /// Whether it is volatile.
        is_volatile: bool,
    },
    /// An element of an array.
    Element,
    /// The content of a collection.
    Collection,
}

/// A field that the app declares.
#[derive(Clone)]
struct Declared {
    owner: String,
    name: String,
    access: Access,
    is_reference: bool,
}

/// What a call means.
#[derive(Clone)]
enum Callee {
    /// It only reads, or with `true` writes, a field on its caller's behalf.
    Accessor(Declared, bool),
    Collection(Use),
    /// The role, and the position of the register that it concerns.
    Orders(Role, usize),
}

pub(super) struct Accesses {
    /// By file and field id.
    fields: Vec<Vec<Option<Declared>>>,
    /// By file and method id.
    callees: Vec<Vec<Option<Callee>>>,
    table: Table,
    names: FxHashMap<String, u32>,
    taken: FxHashSet<i32>,
}

/// Where in a method the probing has got to.
#[derive(Default)]
struct Cursor {
    address: u32,
    /// The field that each register was last loaded from.
    holders: FxHashMap<u16, u32>,
    /// Keeps a call's receiver, which its result may overwrite.
    kept: Option<u16>,
}

fn declared(
    app: &Hierarchy,
    pool: &Pool,
    id: FieldId,
    mapping: Option<&Mapping>,
) -> Option<Declared> {
    let (owner, field) = app.resolve_field(pool, id)?;
    let name = pool.string(pool.field(id).name);
    let name = mapping.map_or(name, |it| it.field(&java_name(owner), name));
    Some(Declared {
        owner: owner.to_owned(),
        name: format!("{}.{name}", source_class(mapping, owner)),
        access: field.access,
        is_reference: is_reference(pool.descriptor(pool.field(id).ty)),
    })
}

fn is_write(op: Op) -> bool {
    [
        Op::Aput..=Op::AputShort,
        Op::Iput..=Op::IputShort,
        Op::Sput..=Op::SputShort,
    ]
    .iter()
    .any(|range| range.contains(&op))
}

/// The methods that javac, kotlinc and D8 make to reach a private field, by their descriptions.
fn accessors(app: &Hierarchy, mapping: Option<&Mapping>) -> FxHashMap<String, Callee> {
    let mut found = FxHashMap::default();
    for (pool, class) in app.classes() {
        for method in &class.methods {
            let name = pool.method_name(method.id);
            let is_named = name.starts_with("access$") || name.starts_with("-$$Nest$");
            let Some(code) = (method.code.as_ref())
                .filter(|_| is_named && method.access.any(Access::STATIC))
                .filter(|code| code.scan().all(|it| !it.op.is_invoke()))
            else {
                continue;
            };
            let last = code
                .scan()
                .filter_map(|it| Some((it.field()?, it.op)))
                .last();
            if let Some((id, op)) = last
                && let Some(field) = declared(app, pool, id, mapping)
                && (op.is_static_access() || code.ins() > 0)
            {
                let accessor = Callee::Accessor(field, is_write(op));
                found.insert(pool.describe_method(method.id), accessor);
            }
        }
    }
    found
}

/// What a call means if it ends up in the platform.
fn platform_call(app: &Hierarchy, call: &Signature) -> Option<Callee> {
    if app.resolve(call).is_some() {
        return None;
    }
    let owners = app.framework_parents(call.owner);
    let meaning = owners.chain([call.owner]).find_map(|owner| {
        let collection = calls::collection(owner, call.name).map(Callee::Collection);
        // An updater's first argument is the object whose field it updates.
        let subject = usize::from(owner.ends_with("FieldUpdater;"));
        collection.or_else(|| Some(Callee::Orders(calls::role(owner, call.name)?, subject)))
    });
    let listener = || {
        let at = call
            .parameters
            .iter()
            .position(|it| calls::is_listener(it))?;
        let earlier = call.parameters[..at].iter().filter_map(|it| Width::of(it));
        let position = 1 + usize::from(earlier.map(Width::registers).sum::<u16>());
        calls::registers(call.name).then_some(Callee::Orders(Role::Register, position))
    };
    meaning.or_else(listener)
}

impl Accesses {
    pub fn new(app: &Hierarchy, mapping: Option<&Mapping>) -> Self {
        let accessors = accessors(app, mapping);
        let callee = |pool: &Pool, id: MethodId| match pool.method_name(id).contains('$') {
            true => accessors.get(&pool.describe_method(id)).cloned(),
            false => platform_call(app, &Signature::of(pool, id)),
        };
        let pools = || app.files.iter().map(|dex| &dex.pool);
        let classes = app.classes();
        let classes = classes.map(|(pool, it)| source_class(mapping, pool.descriptor(it.id)));
        Self {
            fields: pools()
                .map(|pool| {
                    Vec::from_iter(pool.field_ids().map(|id| declared(app, pool, id, mapping)))
                })
                .collect(),
            callees: pools()
                .map(|pool| pool.method_ids().map(|id| callee(pool, id)).collect())
                .collect(),
            table: Table {
                names: vec![String::new()],
                classes: classes.collect(),
                probes: Vec::new(),
            },
            names: FxHashMap::from_iter([(String::new(), 0)]),
            taken: FxHashSet::from_iter([0]),
        }
    }

    fn name(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.names.get(name) {
            return number;
        }
        let number = self.table.names.len() as u32;
        self.table.names.push(name.to_owned());
        self.names.insert(name.to_owned(), number);
        number
    }

    /// Enters a probe in the table. Its id hashes the method and the field, and counts on from
    /// there for the next such probe. Returns the number that its hooks take.
    fn add(&mut self, method: &Probed, address: u32, what: (Memory, u32, bool)) -> i32 {
        let (memory, field, writes) = what;
        let frame = method.frames(address).swap_remove(0);
        let name = format!("{}.{}", frame.class, frame.method);
        let used = &self.table.names[field as usize];
        let key = format!("{name}({}) {used} {writes}", frame.parameters);
        let mut id = crc32fast::hash(key.as_bytes()) as i32 & IDS;
        while !self.taken.insert(id) {
            id = (id + 1) & IDS;
        }
        let probe = Probe {
            id,
            memory,
            writes,
            field,
            method: self.name(&name),
            file: self.name(&frame.file.unwrap_or_default()),
            line: frame.line.filter(|line| *line > 0),
        };
        self.table.probes.push(probe);
        let is_volatile = matches!(
            memory,
            Memory::Field {
                is_volatile: true,
                ..
            }
        );
        id << 2 | i32::from(is_volatile) << 1 | i32::from(writes)
    }

    /// Brackets the instruction at `address` with a hook and `Accesses.done`.
    fn bracket(
        method: &mut Probed,
        address: u32,
        (hook, id): (&str, i32),
        arguments: &[(Width, u16)],
    ) -> dex::Result<()> {
        let before = method.call(hook, id, arguments)?;
        let after = method.call("Accesses.done", id, &[])?;
        method.before(address, before);
        method.after(address, after);
        Ok(())
    }

    /// `stored` is the register that is written to the field, if it is written.
    fn field(
        &mut self,
        method: &mut Probed,
        address: u32,
        field: &Declared,
        (owner, stored): (Option<u16>, Option<u16>),
    ) -> dex::Result<()> {
        let pool = &method.dex.pool;
        let is_constructing = owner.is_some()
            && method.method.access.any(Access::CONSTRUCTOR)
            && pool.descriptor(pool.method(method.method.id).owner) == field.owner;
        if is_constructing || field.access.any(Access::FINAL) {
            return Ok(());
        }
        let memory = Memory::Field {
            is_reference: field.is_reference,
            is_volatile: field.access.any(Access::VOLATILE),
        };
        let name = self.name(&field.name);
        let id = self.add(method, address, (memory, name, stored.is_some()));
        let value = stored.filter(|_| field.is_reference);
        let hook = match (owner, value) {
            (Some(_), None) => "Accesses.field",
            (Some(_), Some(_)) => "Accesses.store",
            (None, None) => "Accesses.staticField",
            (None, Some(_)) => "Accesses.staticStore",
        };
        let objects = owner.into_iter().chain(value);
        let arguments: Vec<_> = objects.map(|it| (Width::Object, it)).collect();
        Self::bracket(method, address, (hook, id), &arguments)
    }

    /// Returns the field that the call's result was loaded from, or 0.
    fn call(
        &mut self,
        method: &mut Probed,
        at: &mut Cursor,
        (call, result): (&Instruction, Option<u16>),
        callee: Callee,
    ) -> dex::Result<u32> {
        let (address, registers) = (at.address, call.registers);
        let first = registers.iter().next();
        let receiver = first.filter(|_| call.op.without_range() != Op::InvokeStatic);
        match (callee, receiver) {
            (Callee::Accessor(field, writes), _) => {
                let owner = first.filter(|_| !field.access.any(Access::STATIC));
                let stored = writes.then(|| registers.iter().last().unwrap_or_default());
                // One that increments is given no value, but then the field holds no object.
                self.field(method, address, &field, (owner, stored))?;
                return Ok(self.name(&field.name));
            }
            (Callee::Collection(how), Some(receiver)) => {
                let holder = at.holders.get(&receiver).copied().unwrap_or_default();
                let what = (Memory::Collection, holder, how == Use::Write);
                let id = self.add(method, address, what);
                let kept = (Width::Object, Self::keep(method, at, receiver));
                let before = method.call("Accesses.collection", id, &[kept])?;
                let after = match result.filter(|_| how == Use::View) {
                    Some(view) => {
                        method.call("Accesses.viewed", id, &[kept, (Width::Object, view)])
                    }
                    None => method.call("Accesses.used", id, &[kept]),
                }?;
                method.before(address, before);
                method.after(address, after);
                return Ok(if how == Use::View { holder } else { 0 });
            }
            (Callee::Orders(role, position), Some(_)) if position < registers.len() => {
                let kept = [(
                    Width::Object,
                    Self::keep(method, at, registers.at(position)),
                )];
                let before = method.call("Causes.before", role as i32, &kept)?;
                let after = method.call("Causes.after", role as i32, &kept)?;
                method.before(address, before);
                method.after(address, after);
            }
            _ => {}
        }
        Ok(0)
    }

    fn keep(method: &mut Probed, at: &mut Cursor, register: u16) -> u16 {
        let kept = *at.kept.get_or_insert_with(|| method.reserve(1));
        let copy = Instruction::new(Op::MoveObject, [kept, register], ());
        method.before(at.address, vec![copy]);
        kept
    }

    fn cause(method: &mut Probed, role: Role, object: u16) -> dex::Result<Vec<Instruction>> {
        method.call("Causes.before", role as i32, &[(Width::Object, object)])
    }

    /// Tells the runtime of a method by which the framework may call a listener or an AsyncTask.
    fn ends(method: &mut Probed, code: &[Instruction]) -> dex::Result<()> {
        let name = method.dex.pool.method_name(method.method.id);
        let is_callback = name.starts_with("on") || name.ends_with("TextChanged");
        if method.method.is_direct() || !is_callback || method.body.ins == 0 {
            return Ok(());
        }
        let (prepares, this) = (name == "onPreExecute", method.body.arguments().start);
        let mut entry = Self::cause(method, Role::Callback, this)?;
        if prepares {
            let kept = method.reserve(1);
            entry.push(Instruction::new(Op::MoveObject, [kept, this], ()));
            for address in code
                .iter()
                .filter(|it| it.op.is_return())
                .filter_map(|it| it.address)
            {
                let prepared = Self::cause(method, Role::Prepared, kept)?;
                method.before(address, prepared);
            }
        }
        method.at_entry(entry);
        Ok(())
    }

    fn callee(&self, file: usize, id: MethodId) -> Option<Callee> {
        self.callees[file].get(id.index())?.clone()
    }
}

impl Prober for Accesses {
    fn probe(&mut self, method: &mut Probed) -> dex::Result<()> {
        let (file, id) = (method.file, method.method.id);
        let is_accessor = matches!(self.callee(file, id), Some(Callee::Accessor(..)));
        if is_accessor || method.dex.pool.method_name(id) == "<clinit>" {
            return Ok(());
        }
        let code: Vec<_> = method.body.instructions().map(|it| it.1.clone()).collect();
        Self::ends(method, &code)?;
        let mut at = Cursor::default();
        // The field that the last call's result came from.
        let mut returned = 0;
        for (index, instruction) in code.iter().enumerate() {
            at.address = instruction.address.unwrap_or_default();
            let (op, register) = (instruction.op, |it| instruction.registers.at(it));
            let mut loaded = None;
            match instruction.operand {
                Operand::Field(field) => {
                    let known = self.fields[file].get(field.index()).cloned().flatten();
                    if let Some(field) = &known {
                        let owner = op.is_instance_access().then(|| register(1));
                        let stored = is_write(op).then(|| register(0));
                        self.field(method, at.address, field, (owner, stored))?;
                    }
                    loaded = Some(known.map_or(0, |field| self.name(&field.name)));
                }
                Operand::Method(callee) => {
                    let next = code.get(index + 1);
                    let result = next.filter(|it| it.op == Op::MoveResultObject);
                    let call = (instruction, result.map(|it| it.registers.at(0)));
                    returned = match self.callee(file, callee) {
                        Some(callee) => self.call(method, &mut at, call, callee)?,
                        None => 0,
                    };
                }
                _ if (Op::Aget..=Op::AputShort).contains(&op) => {
                    let holder = at.holders.get(&register(1)).copied().unwrap_or_default();
                    let id = self.add(method, at.address, (Memory::Element, holder, is_write(op)));
                    let arguments = [(Width::Object, register(1)), (Width::Single, register(2))];
                    Self::bracket(method, at.address, ("Accesses.element", id), &arguments)?;
                    loaded = (op == Op::AgetObject).then_some(0);
                }
                _ if op == Op::MonitorExit => {
                    let unlock = Self::cause(method, Role::Unlock, register(0))?;
                    method.before(at.address, unlock);
                }
                _ if op == Op::MoveResultObject => loaded = Some(returned),
                _ if (Op::MoveObject..=Op::MoveObject16).contains(&op) => {
                    loaded = Some(at.holders.get(&register(1)).copied().unwrap_or_default());
                }
                _ if op == Op::NewInstance || op == Op::NewArray => loaded = Some(0),
                _ => {}
            }
            at.holders.extend(loaded.map(|field| (register(0), field)));
        }
        Ok(())
    }

    fn finish(self: Box<Self>, tables: &mut Tables) {
        tables.accesses = self.table;
    }
}
