//! Finds the plain fields by which an app's threads signal, so that they are ordered as if volatile.
//!
//! Ordering every field would slow a recording too much, but two habits cause most data races that
//! a replay meets: a thread that loops until a flag changes, and one that stores what it has made
//! in a field of its own for others to fetch.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hierarchy::Hierarchy;
use crate::dex::{Access, Class, Dex, FieldId, Method, MethodId, Op};

/// Each field by its class and name.
pub(super) fn find<'a>(app: &Hierarchy<'a>) -> FxHashSet<(&'a str, &'a str)> {
    let fields = app.files.par_iter().flat_map_iter(|dex| {
        let getters = flag_getters(dex);
        let methods = (dex.classes.iter()).flat_map(|it| it.methods.iter().map(move |m| (it, m)));
        let signals =
            methods.flat_map(|(class, method)| of_body(app, dex, class, method, &getters));
        let resolved = signals.filter_map(|id| {
            let (owner, field) = app.resolve_field(&dex.pool, id)?;
            let name = dex.pool.string(dex.pool.field(id).name);
            (!field.access.any(Access::FINAL)).then_some((owner, name))
        });
        resolved.collect::<Vec<_>>()
    });
    fields.collect()
}

/// The signals in a method, if it is the body of a thread or of an `AsyncTask`.
fn of_body(
    app: &Hierarchy,
    dex: &Dex,
    class: &Class,
    method: &Method,
    getters: &FxHashMap<MethodId, FieldId>,
) -> Vec<FieldId> {
    let name = dex.pool.method_name(method.id);
    let (Some(code), "run" | "doInBackground") = (&method.code, name) else {
        return Vec::new();
    };
    let is_thread = app.is_subtype(dex.pool.descriptor(class.id), "Ljava/lang/Thread;");
    // Most `run` methods are only messages, and those have no need to jump.
    let loops = || code.scan().any(|it| matches!(it.op, Op::Goto | Op::Goto16));
    if name == "run" && !is_thread && !loops() {
        return Vec::new();
    }
    let signals = code.scan().filter_map(|it| match it.op {
        Op::IgetBoolean | Op::SgetBoolean => it.field(),
        Op::IputObject if is_thread => it.field(),
        _ => getters.get(&it.method()?).copied(),
    });
    signals.collect()
}

/// The methods that the compiler wrote so that an inner class can read a private flag.
fn flag_getters(dex: &Dex) -> FxHashMap<MethodId, FieldId> {
    let methods = dex.classes.iter().flat_map(|class| &class.methods);
    let synthetic = methods.filter(|method| method.access.any(Access::SYNTHETIC));
    let getters = synthetic.filter_map(|method| {
        let first = method.code.as_ref()?.scan().next()?;
        let is_read = matches!(first.op, Op::IgetBoolean | Op::SgetBoolean);
        Some((method.id, first.field().filter(|_| is_read)?))
    });
    getters.collect()
}
