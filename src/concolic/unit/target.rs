//! Finds the method that the user named.

use std::rc::Rc;

use crate::concolic::Error;
use crate::concolic::program::{Program, Routine, Signature};
use crate::dex::Access;
use crate::instrument::java_name;

const MOST_CANDIDATES: usize = 12;

/// The method called `pkg.Class.name`, or `pkg.Class.name(int, String)` among overloads. A nested
/// class may be written with a dot, `#` may stand before the name, and the package may be left out.
pub fn find(program: &Program, given: &str) -> Result<Rc<Routine>, Error> {
    let compact: String = given.split_whitespace().collect();
    let (path, parameters) = match compact.split_once('(') {
        Some((path, rest)) => (path, Some(rest.trim_end_matches(')').replace("...", "[]"))),
        None => (&*compact, None),
    };
    let path = path.replace("::", ".").replace('#', ".");
    let (class, name) = path.rsplit_once('.').unwrap_or(("", &path));
    let mut classes: Vec<_> = program
        .classes()
        .filter(|it| is_called(it.descriptor(), class))
        .collect();
    if let Some(&exact) = classes
        .iter()
        .find(|it| java_name(it.descriptor()) == class)
    {
        classes = vec![exact];
    }
    let mut found = Vec::new();
    for class in &classes {
        let mut declared = program
            .lineage(class.descriptor())
            .map(|it| it.methods(Some(name)).collect::<Vec<_>>());
        found.extend(declared.find(|it| !it.is_empty()).unwrap_or_default());
    }
    if found.iter().any(|it| !it.2.any(Access::BRIDGE)) {
        found.retain(|it| !it.2.any(Access::BRIDGE));
    }
    let overloads = sorted(found.iter().map(|it| it.1.to_string()));
    found.retain(|it| {
        parameters
            .as_deref()
            .is_none_or(|wanted| takes(&it.1, wanted))
    });
    match &found[..] {
        [(id, signature, _)] => program
            .routine(*id)
            .filter(|_| name != "<clinit>")
            .ok_or_else(|| Error::Uncallable {
                method: signature.to_string(),
                why: "it is abstract, native or a class initialiser".into(),
            }),
        [] => Err(Error::UnknownMethod {
            name: given.to_owned(),
            candidates: if overloads.is_empty() {
                nearest(program, class, name)
            } else {
                overloads
            },
        }),
        _ => Err(Error::Overloaded {
            name: given.to_owned(),
            candidates: overloads,
        }),
    }
}

fn sorted(names: impl Iterator<Item = String>) -> Vec<String> {
    std::collections::BTreeSet::from_iter(names)
        .into_iter()
        .collect()
}

fn is_called(descriptor: &str, name: &str) -> bool {
    let [own, name] = [&java_name(descriptor), name].map(|it| format!(".{}", it.replace('$', ".")));
    own.ends_with(&name)
}

fn takes(signature: &Signature, wanted: &str) -> bool {
    let wanted: Vec<_> = wanted.split_terminator(',').collect();
    wanted.len() == signature.parameters.len()
        && signature
            .parameters
            .iter()
            .zip(wanted)
            .all(|(ty, name)| is_called(ty, name))
}

/// The most alike methods of the most alike classes.
fn nearest(program: &Program, class: &str, name: &str) -> Vec<String> {
    let simple = |name: &str| {
        name.rsplit(['.', '$'])
            .next()
            .unwrap_or(name)
            .to_lowercase()
    };
    let distance = |a: &str, b: &str| strsim::damerau_levenshtein(&simple(a), &simple(b));
    let mut methods = Vec::new();
    for candidate in program.classes() {
        let own = java_name(candidate.descriptor());
        // What was taken for the method may be a class, and the class may be missing.
        let apart = if distance(&own, name) == 0 {
            0
        } else {
            distance(&own, class)
        };
        for (_, signature, access) in candidate.methods((apart > 2).then_some(name)) {
            if !access.any(Access::SYNTHETIC | Access::ABSTRACT) && signature.name != "<clinit>" {
                methods.push((
                    apart.min(3),
                    distance(&signature.name, name),
                    signature.to_string(),
                ));
            }
        }
    }
    methods.sort_unstable();
    methods
        .into_iter()
        .take(MOST_CANDIDATES)
        .map(|it| it.2)
        .collect()
}
