//! Gives each site an id that survives a rebuild.
//!
//! The id hashes the source's class, method and callee, and the site's rank among those that
//! share all three. Addresses and lines stay out of it, since any edit moves them. So do the
//! numbers that compilers give to lambdas and anonymous classes: those only order the ranks.

use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::mapping::{Frame, source_class};
use super::scan::Plan;
use super::signature::Signature;
use super::{Mapping, Site};
use crate::dex::{self, Class, Code, Lines, MethodId, Pool, TypeId};
use crate::spec::Rule;

/// The channel of class initialisers, which no spec names.
const INITIALISERS: &str = "Initialisers";

/// A site before its id is known.
pub(super) struct Draft {
    pub site: Site,
    /// What the id is made from.
    key: String,
    /// What ranks it among the sites with the same key, before their order in the code does.
    order: String,
}

/// What happens at a site.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Call(MethodId),
    Callback(MethodId),
    Creation(TypeId),
    Initialiser,
}

/// A method in which sites are being found.
pub(super) struct Location<'a> {
    pool: &'a Pool<'a>,
    class: &'a Class<'a>,
    method: MethodId,
    code: &'a Code<'a>,
    mapping: Option<&'a Mapping>,
    lines: Option<Lines>,
}

impl<'a> Location<'a> {
    pub fn new(
        pool: &'a Pool<'a>,
        class: &'a Class<'a>,
        method: MethodId,
        code: &'a Code<'a>,
        mapping: Option<&'a Mapping>,
    ) -> Self {
        Self {
            pool,
            class,
            method,
            code,
            mapping,
            lines: None,
        }
    }

    pub fn draft(
        &mut self,
        address: u32,
        subject: Subject,
        rule: Option<&Rule>,
    ) -> dex::Result<Draft> {
        let frames = self.frames(address)?;
        let (inner, outer) = (&frames[0], &frames[frames.len() - 1]);
        let name = |ty: &str| source_class(self.mapping, ty);
        let (frame, callee, identity) = match subject {
            Subject::Call(id) | Subject::Callback(id) => {
                let method = Signature::of(self.pool, id);
                let called = rule
                    .and_then(|it| it.name.as_deref())
                    .unwrap_or(method.name);
                let types: Vec<_> = method.parameters.iter().map(|it| name(it)).collect();
                // Compilers disagree on which class a call should name, so the id leaves it out.
                let identity = format!("{called}({})", types.join(","));
                match (subject, rule) {
                    (Subject::Callback(_), Some(rule)) => (
                        outer,
                        format!("{}.{called}", rule.owner),
                        format!("in {identity}"),
                    ),
                    _ => (inner, format!("{}.{called}", name(method.owner)), identity),
                }
            }
            Subject::Creation(ty) => {
                let kind = rule.map(|it| it.owner.to_string()).unwrap_or_default();
                (
                    inner,
                    format!("new {}", name(self.pool.descriptor(ty))),
                    format!("new {kind}"),
                )
            }
            Subject::Initialiser => (outer, "<clinit>".into(), "<clinit>".into()),
        };
        let (class, method) = (
            without_numbers(&frame.class),
            without_numbers(&frame.method),
        );
        let order = [&frame.class, &frame.method, &outer.class, &outer.method];
        Ok(Draft {
            key: format!("{class} {method}({}) {identity}", frame.parameters),
            order: order.map(|name| padded(name)).join(" "),
            site: Site {
                id: 0,
                class: frame.class.clone(),
                method: frame.method.clone(),
                callee: callee.trim_start_matches("*.").to_owned(),
                channel: rule.map_or(INITIALISERS, |rule| &rule.channel).to_owned(),
                file: frame.file.clone(),
                line: frame.line.filter(|line| *line > 0),
            },
        })
    }

    fn frames(&mut self, address: u32) -> dex::Result<Vec<Frame>> {
        let lines = match &self.lines {
            Some(lines) => lines,
            None => self.lines.insert(self.code.lines()?),
        };
        let method = (self.class, self.method);
        Ok(frames_at(self.pool, method, lines, address, self.mapping))
    }
}

/// The source methods that the code at `address` came from, innermost first. Never empty.
pub(super) fn frames_at(
    pool: &Pool,
    (class, id): (&Class, MethodId),
    lines: &Lines,
    address: u32,
    mapping: Option<&Mapping>,
) -> Vec<Frame> {
    let method = Signature::of(pool, id);
    let line = lines.at(address);
    let types = method.parameters.iter().map(|it| source_class(mapping, it));
    let frame = Frame {
        class: super::signature::java_name(method.owner),
        method: method.name.to_owned(),
        parameters: types.collect::<Vec<_>>().join(","),
        file: class.source_file.map(|it| pool.string(it).to_owned()),
        line,
    };
    match mapping {
        // Where R8 leaves no line table, its mapping goes by address.
        Some(mapping) => mapping.retrace(&Frame {
            line: line.or(Some(address)),
            ..frame
        }),
        None => vec![frame],
    }
}

/// Fills in the ids of all plans, and returns the site table.
pub(super) fn name(plans: &mut [Plan]) -> Vec<Site> {
    let mut drafts: Vec<_> = plans.iter_mut().flat_map(|plan| &mut plan.sites).collect();
    drafts.sort_by(|a, b| (&a.key, &a.order).cmp(&(&b.key, &b.order)));
    let mut taken = FxHashSet::from_iter([0]);
    for alike in drafts.chunk_by_mut(|a, b| a.key == b.key) {
        for (rank, draft) in (0u32..).zip(alike) {
            let mut digest = Sha256::new_with_prefix(&draft.key)
                .chain_update(rank.to_le_bytes())
                .finalize();
            draft.site.id = loop {
                let id =
                    i32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]]) & i32::MAX;
                if taken.insert(id) {
                    break id;
                }
                digest = Sha256::digest(digest);
            };
        }
    }
    drafts.sort_unstable_by_key(|draft| draft.site.id);
    drafts.iter().map(|draft| draft.site.clone()).collect()
}

/// A class or method name, less what a compiler numbered or hashed.
fn without_numbers(name: &str) -> String {
    if let Some((package, rest)) = name.split_once("-$$Lambda$") {
        let class = rest.rsplit_once('$').map_or(rest, |(class, _hash)| class);
        return without_numbers(&format!("{package}{class}$$Lambda"));
    }
    let markers = [
        "$$Lambda",
        "$$ExternalSynthetic",
        "$$InternalSynthetic",
        "$r8$lambda$",
    ];
    let synthetic = markers.iter().find_map(|marker| name.find(marker));
    let mut plain = String::new();
    for c in name[..synthetic.unwrap_or(name.len())].chars() {
        if !(c.is_ascii_digit() && plain.ends_with(['$', '-'])) {
            plain.push(c);
        }
    }
    plain + if synthetic.is_some() { "$$Lambda" } else { "" }
}

/// A name whose numbers sort by value, so that lambda 10 follows lambda 9.
fn padded(name: &str) -> String {
    let runs = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let mut out = Vec::with_capacity(name.len() + 8);
    for run in runs {
        if run[0].is_ascii_digit() {
            out.resize(out.len() + 6usize.saturating_sub(run.len()), b'0');
        }
        out.extend(run);
    }
    String::from_utf8_lossy(&out).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_compilers_numbering_is_dropped() {
        let alike = [
            ["lambda$onCreate$0", "lambda$onCreate$12"],
            ["lambda$go$0$a-b-Main", "lambda$go$3$a-b-Main"],
            ["onCreate$lambda-1", "onCreate$lambda-2"],
            ["a.Main$1$2", "a.Main$4$1"],
            ["a.Main$$ExternalSyntheticLambda0", "a.-$$Lambda$Main$x7Yq"],
            ["a.Main$$Lambda$3", "a.Main$$InternalSyntheticLambda$1$9f$0"],
            ["$r8$lambda$Ab3", "$r8$lambda$zz9"],
        ];
        for [one, other] in alike {
            assert_eq!(without_numbers(one), without_numbers(other));
        }
        assert_ne!(without_numbers("a.Camera1"), without_numbers("a.Camera2"));
        assert!(padded("lambda$go$9") < padded("lambda$go$10"));
    }
}
