//! Sends `hashCode` to the runtime in each class that would use `Object`'s, which is random.
//!
//! A serialisable class is left alone: a new method would change its default serial version, and
//! the app could no longer read what it had stored.

use super::hierarchy::Hierarchy;
use super::signature::{OBJECT, Signature};
use crate::dex::{self, Access, Body, Dex, Method, Op};

const IDENTITIES: &str = "Lreprise/runtime/Identities;";

/// The positions of the classes that need the method.
pub(super) fn find(dex: &Dex, app: &Hierarchy) -> Vec<usize> {
    let pool = &dex.pool;
    let is_hash_code = |method: &Method| {
        pool.method_name(method.id) == "hashCode" && Signature::of(pool, method.id).proto() == "()I"
    };
    let classes = dex.classes.iter().enumerate();
    let roots = classes.filter(|(_, class)| {
        let parent = class.superclass.map(|parent| pool.descriptor(parent));
        let is_serialisable = || {
            let mut parents = app.framework_parents(pool.descriptor(class.id));
            parents.any(|parent| parent.starts_with("Ljava/io/") && parent.ends_with("alizable;"))
        };
        parent == Some(OBJECT)
            && !class.access.any(Access::INTERFACE)
            && !class.is_api_stub(pool)
            && !class.methods.iter().any(is_hash_code)
            && !is_serialisable()
    });
    roots.map(|(position, _)| position).collect()
}

pub(super) fn apply(dex: &mut Dex, classes: &[usize]) -> dex::Result<()> {
    let pool = &mut dex.pool;
    if classes.is_empty() {
        return Ok(());
    }
    let hook = pool.add_method(IDENTITIES, "identityHashCode", "(Ljava/lang/Object;)I")?;
    let mut body = Body::new(1, 1);
    body.push(Op::InvokeStatic, [1], hook);
    body.push(Op::MoveResult, [0], ());
    body.push(Op::Return, [0], ());
    let code = body.encode()?;
    for &class in classes {
        let class = &mut dex.classes[class];
        let owner = pool.descriptor(class.id).to_owned();
        let id = pool.add_method(&owner, "hashCode", "()I")?;
        let access = Access::PUBLIC | Access::SYNTHETIC;
        class.methods.push(Method::new(id, access, code.clone()));
    }
    Ok(())
}
