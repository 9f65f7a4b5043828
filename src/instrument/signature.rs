//! A method as text, which unlike an id means the same in every DEX file.

use crate::dex::{MethodId, Pool};
use crate::spec::{Rule, Type};

pub(super) const OBJECT: &str = "Ljava/lang/Object;";

#[derive(Debug, Clone)]
pub(super) struct Signature<'a> {
    pub owner: &'a str,
    pub name: &'a str,
    pub parameters: Vec<&'a str>,
    pub returns: &'a str,
}

impl<'a> Signature<'a> {
    pub fn of(pool: &'a Pool, id: MethodId) -> Self {
        let method = pool.method(id);
        let proto = pool.proto(method.proto);
        Self {
            owner: pool.descriptor(method.owner),
            name: pool.string(method.name),
            parameters: proto
                .parameters
                .iter()
                .map(|&it| pool.descriptor(it))
                .collect(),
            returns: pool.descriptor(proto.returns),
        }
    }

    /// Whether the method `id` has this name and these types, whatever its class.
    pub fn is_like(&self, pool: &Pool, id: MethodId) -> bool {
        pool.method_name(id) == self.name && {
            let other = Signature::of(pool, id);
            other.returns == self.returns && other.parameters == self.parameters
        }
    }

    /// Whether the types are those of a spec line.
    pub fn fits(&self, rule: &Rule) -> bool {
        rule.fits(self.returns, self.parameters.iter().copied())
    }

    /// The types, as in `(ILjava/lang/String;)V`.
    pub fn proto(&self) -> String {
        format!("({}){}", self.parameters.concat(), self.returns)
    }
}

/// The descriptor of a class whose name has dots.
pub(super) fn descriptor(class: &str) -> String {
    format!("L{};", class.replace('.', "/"))
}

/// A type as Java writes it.
pub fn java_name(descriptor: &str) -> String {
    Type::Exact(descriptor.to_owned()).to_string()
}

pub(super) fn is_reference(descriptor: &str) -> bool {
    descriptor.starts_with(['L', '['])
}

/// Whether the class is in a package of Android's, so that the device may have it.
pub(super) fn is_platform(descriptor: &str) -> bool {
    const PACKAGES: &str =
        "Landroid/ Ldalvik/ Ljava/ Ljavax/ Lorg/apache/http/ Lorg/json/ Lorg/w3c/ Lorg/xml Lsun/";
    PACKAGES.split(' ').any(|it| descriptor.starts_with(it))
}
