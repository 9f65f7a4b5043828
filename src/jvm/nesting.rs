//! Inner classes. DEX describes one in its own annotations; the JVM wants it listed by both classes.

use super::annotations::System;
use super::constants::{Attributes, Constants, Put};
use super::program::Definition;
use crate::dex::{MethodId, StringId, Value};

/// How one class is declared inside another.
#[derive(Clone, Copy)]
pub(super) struct Nesting<'a> {
    pub inner: Definition<'a>,
    pub outer: &'a str,
    /// Absent for an anonymous class.
    name: Option<StringId>,
    /// The method that declares a local or anonymous class.
    method: Option<MethodId>,
    access: u16,
}

impl<'a> Nesting<'a> {
    pub fn of(inner: Definition<'a>) -> Option<Self> {
        let pool = inner.pool;
        let annotations = pool.annotations(inner.class.annotations).ok()?;
        let system = System {
            pool,
            annotations: &annotations,
        };
        let &Value::Int(access) = system.element("InnerClass", "accessFlags")? else {
            return None;
        };
        let name = match system.element("InnerClass", "name") {
            Some(&Value::String(name)) => Some(name),
            _ => None,
        };
        let (outer, method) = match *system
            .value("EnclosingMethod")
            .or(system.value("EnclosingClass"))?
        {
            Value::Method(method) => (pool.method(method).owner, Some(method)),
            Value::Type(outer) => (outer, None),
            _ => return None,
        };
        let nesting = Nesting {
            inner,
            outer: pool.descriptor(outer),
            name,
            method,
            access: access as u16,
        };
        (outer != inner.class.id).then_some(nesting)
    }

    fn is_member(&self) -> bool {
        self.name.is_some() && self.method.is_none()
    }
}

/// Adds `InnerClasses` and `EnclosingMethod` for the class `descriptor`.
pub(super) fn describe(
    descriptor: &str,
    all: &[Nesting],
    constants: &mut Constants,
    to: &mut Attributes,
) {
    let mut entries = Vec::new();
    for nesting in all {
        let pool = nesting.inner.pool;
        entries.u16(constants.class(nesting.inner.descriptor()));
        entries.u16(if nesting.is_member() {
            constants.class(nesting.outer)
        } else {
            0
        });
        entries.u16(
            nesting
                .name
                .map_or(0, |name| constants.utf8(pool.string_bytes(name))),
        );
        entries.u16(nesting.access);

        if nesting.inner.descriptor() == descriptor && !nesting.is_member() {
            // Reflection expects no method when the class is declared in a static initialiser.
            let method = nesting
                .method
                .filter(|&method| pool.method_name(method) != "<clinit>");
            let mut content = Vec::new();
            content.u16(constants.class(nesting.outer));
            content.u16(method.map_or(0, |method| {
                let signature = pool.signature(pool.method(method).proto);
                constants.name_and_type(pool.method_name(method), &signature)
            }));
            to.add(constants, "EnclosingMethod", &content);
        }
    }
    to.add_table(constants, "InnerClasses", all.len(), &entries);
}
