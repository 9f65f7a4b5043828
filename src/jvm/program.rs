//! What translating one class needs to know about the others.
//!
//! The JVM is stricter than ART about the class that a call names: it must be marked as an
//! interface or not, a constructor's must declare it, and a super call's must be a direct supertype.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::nesting::Nesting;
use crate::dex::{Access, Class, Dex, MethodId, Op, Pool, ProtoId, TypeId};

/// A class, with the pool that gives its ids their meaning.
#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    pub pool: &'a Pool<'a>,
    pub class: &'a Class<'a>,
}

impl<'a> Definition<'a> {
    pub fn descriptor(self) -> &'a str {
        self.pool.descriptor(self.class.id)
    }

    pub fn is_interface(self) -> bool {
        self.class.access.any(Access::INTERFACE)
    }

    fn superclass(self) -> Option<&'a str> {
        self.class.superclass.map(|ty| self.pool.descriptor(ty))
    }

    fn interfaces(self) -> impl Iterator<Item = &'a str> {
        self.class
            .interfaces
            .iter()
            .map(move |&ty| self.pool.descriptor(ty))
    }

    fn parameters(self, proto: ProtoId) -> impl Iterator<Item = &'a str> {
        self.pool
            .proto(proto)
            .parameters
            .iter()
            .map(move |&ty| self.pool.descriptor(ty))
    }
}

/// All the classes of an app, by descriptor.
pub(super) struct Program<'a> {
    definitions: Vec<Definition<'a>>,
    by_name: FxHashMap<&'a str, Definition<'a>>,
    /// Whether a type is an interface, where its definition or the way it is used tells.
    interfaces: FxHashMap<&'a str, bool>,
    /// The owners of static calls of which nothing else is known.
    undecided: BTreeSet<&'a str>,
    nesting: FxHashMap<&'a str, Vec<Nesting<'a>>>,
}

impl<'a> Program<'a> {
    pub fn new(files: &'a [Dex<'a>]) -> Self {
        let mut program = Program {
            definitions: Vec::new(),
            by_name: FxHashMap::default(),
            interfaces: FxHashMap::default(),
            undecided: BTreeSet::new(),
            nesting: FxHashMap::default(),
        };
        for Dex { pool, classes, .. } in files {
            for definition in classes.iter().map(|class| Definition { pool, class }) {
                program
                    .by_name
                    .entry(definition.descriptor())
                    .or_insert_with(|| {
                        program.definitions.push(definition);
                        program
                            .interfaces
                            .insert(definition.descriptor(), definition.is_interface());
                        definition
                    });
            }
        }

        let uses: Vec<_> = files.par_iter().flat_map_iter(uses).collect();
        for &(ty, evidence) in &uses {
            if let Some(is_interface) = evidence {
                program.interfaces.entry(ty).or_insert(is_interface);
            }
        }
        let called = uses.into_iter().map(|(ty, _)| ty);
        program.undecided = called
            .filter(|ty| !program.interfaces.contains_key(ty))
            .collect();

        let nested: Vec<_> = program
            .definitions
            .par_iter()
            .filter_map(|&it| Nesting::of(it))
            .collect();
        // The JVM checks that both classes tell the same story, so the outer one must exist.
        for nesting in nested
            .into_iter()
            .filter(|it| program.by_name.contains_key(it.outer))
        {
            for class in [nesting.inner.descriptor(), nesting.outer] {
                program.nesting.entry(class).or_default().push(nesting);
            }
        }
        program
    }

    pub fn definitions(&self) -> &[Definition<'a>] {
        &self.definitions
    }

    /// `None` for a platform type that the app only makes static calls on.
    pub fn is_interface(&self, descriptor: &str) -> Option<bool> {
        self.interfaces.get(descriptor).copied()
    }

    pub fn undecided_owners(&self) -> impl Iterator<Item = &'a str> {
        self.undecided.iter().copied()
    }

    /// How this class is nested in another, and how others are nested in it.
    pub fn nesting(&self, descriptor: &str) -> &[Nesting<'a>] {
        self.nesting.get(descriptor).map_or(&[], Vec::as_slice)
    }

    /// The class that declares a constructor. R8 removes those that only forward to the superclass.
    pub fn constructor_owner(&self, caller: Definition<'a>, method: MethodId) -> &'a str {
        let wanted = caller.pool.method(method);
        let mut owner = caller.pool.descriptor(wanted.owner);
        // The bound stops a cycle of superclasses.
        for _ in 0..self.definitions.len() {
            let Some(&it) = self
                .by_name
                .get(owner)
                .filter(|it| !it.class.is_api_stub(it.pool))
            else {
                break;
            };
            let methods = it.class.methods.iter();
            let mut constructors = methods.filter(|method| method.access.any(Access::CONSTRUCTOR));
            let declares = constructors.any(|method| {
                let proto = it.pool.method(method.id).proto;
                it.parameters(proto).eq(caller.parameters(wanted.proto))
                    && it.pool.method_name(method.id) == "<init>"
            });
            match it.superclass() {
                Some(superclass) if !declares => owner = superclass,
                _ => break,
            }
        }
        owner
    }

    /// The direct supertype through which `caller` reaches `named`, and whether it is an interface.
    pub fn super_owner(&self, caller: Definition<'a>, named: &'a str) -> (&'a str, bool) {
        let superclass = (caller.superclass().unwrap_or(named), false);
        // Kotlin reaches an interface's own default method this way, from a static method beside it.
        if named == caller.descriptor() && caller.is_interface() {
            return (named, true);
        }
        if named == caller.descriptor() || self.is_interface(named) != Some(true) {
            return superclass;
        }
        let direct = caller.interfaces().find(|&interface| interface == named);
        let through = || {
            caller
                .interfaces()
                .find(|interface| self.inherits(interface, named))
        };
        match direct.or_else(through) {
            Some(interface) => (interface, true),
            None if self.inherits(superclass.0, named) => superclass,
            None => (named, true),
        }
    }

    fn inherits(&self, ty: &'a str, interface: &str) -> bool {
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![ty]);
        while let Some(ty) = waiting.pop() {
            if seen.insert(ty)
                && let Some(definition) = self.by_name.get(ty)
            {
                waiting.extend(definition.interfaces().chain(definition.superclass()));
            }
        }
        seen.contains(interface)
    }
}

/// The types that a file extends or calls, each with whether that shows it to be an interface.
fn uses<'a>(dex: &'a Dex) -> impl Iterator<Item = (&'a str, Option<bool>)> {
    let pool = &dex.pool;
    let mut uses: Vec<Option<Option<bool>>> = vec![None; pool.type_ids().len()];
    let mut note = |ty: TypeId, evidence: Option<bool>| {
        uses[ty.index()] = Some(uses[ty.index()].flatten().or(evidence));
    };
    for class in &dex.classes {
        class
            .superclass
            .iter()
            .for_each(|&ty| note(ty, Some(false)));
        class.interfaces.iter().for_each(|&ty| note(ty, Some(true)));
        let code = class.methods.iter().flat_map(|method| &method.code);
        for call in code.flat_map(|code| code.scan()) {
            let Some(method) = call.method() else {
                continue;
            };
            let evidence = match call.op.without_range() {
                Op::InvokeInterface => Some(true),
                Op::InvokeVirtual | Op::InvokeDirect => Some(false),
                Op::InvokeStatic => None,
                _ => continue,
            };
            note(pool.method(method).owner, evidence);
        }
    }
    pool.type_ids()
        .zip(uses)
        .filter_map(|(ty, evidence)| Some((pool.descriptor(ty), evidence?)))
}
