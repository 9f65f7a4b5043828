//! Makes the app create a subclass from the runtime, for `[instead]` lines.
//!
//! A constructor cannot be replaced by a call, and `new Socket(host, port)` has connected by the
//! time a `[created]` hook hears of it. This comes after every other edit.

use super::Result;
use super::companions::MARK;
use super::rules::Rules;
use super::signature::Signature;
use crate::dex::{self, Code, Dex, Item, Method, MethodRef, Op, Operand, Pool, TypeId};
use crate::spec::Kind;

/// What one line puts in place of a class of the platform.
pub(super) struct Subclass {
    /// The position of the line in [`Rules::lines`].
    pub line: usize,
    parent: String,
    descriptor: String,
    constructors: Vec<String>,
}

/// A method that creates the platform's class.
pub(super) struct Substitution<'s> {
    pub subclass: &'s Subclass,
    parent: TypeId,
    class: usize,
    method: usize,
}

pub(super) fn of(rules: &Rules) -> Result<Vec<Subclass>> {
    let mut subclasses: Vec<Subclass> = Vec::new();
    for bound in rules.creations() {
        let (Kind::Instead(hook), Some(parent)) = (&bound.rule.kind, bound.owner()) else {
            continue;
        };
        let (descriptor, constructors) = rules.runtime.subclass(hook, parent).ok_or_else(|| {
            let cause = format!(
                "the runtime has no {} that extends {}",
                hook.class, bound.rule.owner
            );
            bound
                .rule
                .at
                .error(cause, "name a public class in reprise.runtime")
        })?;
        if subclasses.iter().all(|it| it.parent != parent) {
            subclasses.push(Subclass {
                line: bound.line,
                parent: parent.to_owned(),
                descriptor,
                constructors,
            });
        }
    }
    Ok(subclasses)
}

pub(super) fn find<'s>(dex: &Dex, subclasses: &'s [Subclass]) -> Vec<Substitution<'s>> {
    let pool = &dex.pool;
    let used = |it: &'s Subclass| Some((it, pool.find_type(&it.parent)?));
    let used: Vec<_> = subclasses.iter().filter_map(used).collect();
    let mut found = Vec::new();
    if used.is_empty() {
        return found;
    }
    for (class, definition) in dex.classes.iter().enumerate() {
        for (method, member) in definition.methods.iter().enumerate() {
            let Some(code) = &member.code else { continue };
            let created = code.scan().filter(|it| it.op == Op::NewInstance);
            let created: Vec<_> = created
                .filter_map(|it| it.class().filter(|ty| used.iter().any(|it| it.1 == *ty)))
                .collect();
            for &(subclass, parent) in used.iter().filter(|it| created.contains(&it.1)) {
                // There, one of the constructor calls is `super(...)`, which must stay.
                let calls_super = definition.superclass == Some(parent)
                    && pool.method_name(member.id) == "<init>";
                if !calls_super && subclass.serves(code, parent, pool) {
                    found.push(Substitution {
                        subclass,
                        parent,
                        class,
                        method,
                    });
                }
            }
        }
    }
    found
}

impl Subclass {
    /// Whether it has every constructor of its parent that `code` calls.
    fn serves(&self, code: &Code, parent: TypeId, pool: &Pool) -> bool {
        let calls = code.scan().filter_map(|it| it.method());
        calls
            .filter(|&id| pool.method(id).owner == parent && pool.method_name(id) == "<init>")
            .all(|id| self.constructors.contains(&Signature::of(pool, id).proto()))
    }
}

pub(super) fn apply(dex: &mut Dex, substitutions: &[Substitution]) -> dex::Result<()> {
    let pool = &mut dex.pool;
    for it in substitutions {
        // A wrapped callback's body has moved to a method of its own by now.
        let methods = &mut dex.classes[it.class].methods;
        let original = pool.method(methods[it.method].id);
        let name = pool.find_string(&format!("{}{MARK}", pool.string(original.name)));
        let is_moved = |method: &Method| {
            let id = pool.method(method.id);
            Some(id.name) == name && id.proto == original.proto
        };
        let position = methods.iter().position(is_moved).unwrap_or(it.method);
        let Some(code) = &mut methods[position].code else {
            continue;
        };
        let owner = pool.add_type(&it.subclass.descriptor);
        let mut body = code.decode(pool)?;
        for item in &mut body.items {
            let Item::Instruction(instruction) = item else {
                continue;
            };
            match &mut instruction.operand {
                Operand::Type(ty) if instruction.op == Op::NewInstance && *ty == it.parent => {
                    *ty = owner
                }
                Operand::Method(id)
                    if pool.method(*id).owner == it.parent && pool.method_name(*id) == "<init>" =>
                {
                    *id = pool.add_method_ref(MethodRef {
                        owner,
                        ..pool.method(*id)
                    });
                }
                _ => {}
            }
        }
        *code = body.encode()?;
    }
    Ok(())
}
