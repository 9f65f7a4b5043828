//! Finds the method of the runtime that a spec line names.
//!
//! The runtime's DEX file is the only statement of what its hooks take, so a spec and the Java
//! that serves it cannot drift apart unnoticed.

use super::signature::{OBJECT, Signature, is_reference};
use super::{Error, Result};
use crate::dex::{Access, Dex};
use crate::spec::Hook;

/// A static method of the runtime.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Target {
    pub class: String,
    pub name: String,
    pub parameters: Vec<String>,
    pub returns: String,
}

pub(super) struct Runtime<'a>(Dex<'a>);

impl<'a> Runtime<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self(Dex::parse(bytes).map_err(Error::dex("the runtime"))?))
    }

    /// The hook's class and its public constructors, if it extends `parent` directly.
    pub fn subclass(&self, hook: &Hook, parent: &str) -> Option<(String, Vec<String>)> {
        let Dex { pool, classes, .. } = &self.0;
        let descriptor = format!("Lreprise/runtime/{};", hook.class);
        let id = pool.find_type(&descriptor)?;
        let class = classes.iter().find(|it| it.id == id)?;
        let public = class
            .methods
            .iter()
            .filter(|it| it.access.any(Access::PUBLIC));
        let constructors = public
            .map(|it| Signature::of(pool, it.id))
            .filter(|it| it.name == "<init>");
        let extends = class
            .superclass
            .is_some_and(|it| pool.descriptor(it) == parent);
        extends.then(|| (descriptor, constructors.map(|it| it.proto()).collect()))
    }

    /// The public static methods of the hook's class.
    pub fn methods(&self, hook: &Hook) -> impl Iterator<Item = Signature<'_>> {
        let Dex { pool, classes, .. } = &self.0;
        let id = pool.find_type(&format!("Lreprise/runtime/{};", hook.class));
        let is_public = |access: Access| access.any(Access::PUBLIC);
        let class = classes
            .iter()
            .find(|it| Some(it.id) == id && is_public(it.access));
        let methods = class.into_iter().flat_map(|class| &class.methods);
        let methods =
            methods.filter(move |it| is_public(it.access) && it.access.any(Access::STATIC));
        methods.map(|method| Signature::of(pool, method.id))
    }

    /// The overload that takes `arguments` most exactly, and whose result can be a `returns`.
    /// A parameter may be `Object`, for a class that older devices lack.
    pub fn find(
        &self,
        hook: &Hook,
        name: &str,
        arguments: &[&str],
        returns: &str,
    ) -> Option<Target> {
        let name = hook.method.as_deref().unwrap_or(name);
        let takes = |(parameter, argument): (&&str, &&str)| {
            parameter == argument || *parameter == OBJECT && is_reference(argument)
        };
        let fitting = self.methods(hook).filter(|it| {
            it.name == name
                && it.parameters.len() == arguments.len()
                && it.parameters.iter().zip(arguments).all(takes)
                && (it.returns == returns
                    || returns == "V"
                    || is_reference(it.returns) && is_reference(returns))
        });
        let vagueness = |it: &Signature| it.parameters.iter().filter(|it| **it == OBJECT).count();
        fitting.min_by_key(vagueness).map(|it| Target {
            class: it.owner.to_owned(),
            name: it.name.to_owned(),
            parameters: it.parameters.iter().map(|&it| it.to_owned()).collect(),
            returns: it.returns.to_owned(),
        })
    }
}
