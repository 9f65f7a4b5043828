//! Explains each line of a user's spec that matched nothing.
//!
//! A silent typo would only show as a divergence, much later. But the framework's methods are not
//! known here, and a spec may list some that this app never calls. So a line is an error when it
//! names something that the app should define, or when the app uses something very like it that
//! no line covers. Otherwise it is only reported.

use std::collections::BTreeSet;

use super::hierarchy::Hierarchy;
use super::mapping::source_class;
use super::rules::{Bound, Rules, exact};
use super::scan::Plan;
use super::signature::{Signature, is_platform};
use super::{Mapping, Result, Uncovered};
use crate::dex::Access;
use crate::spec::{Kind, Rule, Type, closest};

pub(super) fn check(
    rules: &Rules,
    app: &Hierarchy,
    plans: &[Plan],
    mapping: Option<&Mapping>,
) -> Result<Vec<Uncovered>> {
    let is_known = |owner: &str| {
        app.files
            .iter()
            .any(|dex| dex.pool.find_type(owner).is_some())
    };
    let bound_to = |line| rules.bound.iter().filter(move |it| it.line == line);
    // A class that the app never names can still match behind a guard, which proves nothing.
    for (line, rule) in rules.lines[..rules.user_lines].iter().enumerate() {
        if rule.owner != Type::Any && !bound_to(line).filter_map(Bound::owner).any(is_known) {
            check_class(rule, app, mapping)?;
        }
    }
    let is_matched = |line: &usize| plans.iter().any(|plan| plan.lines.contains(line));
    let (matched, unmatched): (Vec<_>, Vec<_>) = (0..rules.user_lines).partition(is_matched);
    let covered: Vec<_> = matched
        .iter()
        .filter_map(|&line| rules.lines[line].name.as_deref())
        .collect();
    let mut reports = Vec::new();
    for line in unmatched {
        let rule = &rules.lines[line];
        let bound: Vec<_> = bound_to(line).collect();
        let owners: Vec<_> = bound.iter().filter_map(|it| it.owner()).collect();
        let has_class = rule.owner == Type::Any || owners.iter().copied().any(is_known);
        if let Some(name) = &rule.name
            && has_class
            && !matches!(
                rule.kind,
                Kind::Created(_) | Kind::Instead(_) | Kind::Volatile
            )
        {
            let methods = methods_of(&owners, app);
            let is_meant = |method: &Signature| {
                bound
                    .iter()
                    .any(|it| it.rule.name.as_deref() == Some(method.name) && method.fits(&it.rule))
            };
            // Such a class has no methods but those that the app shows.
            let is_closed =
                |owner: &&str| app.defines(owner) && app.framework_parents(owner).next().is_none();
            let must_exist = !owners.is_empty() && owners.iter().all(is_closed);
            match methods.iter().any(is_meant) {
                true => check_keyword(
                    rule,
                    &bound.iter().map(|it| &it.rule).collect::<Vec<_>>(),
                    app,
                )?,
                false => check_method(rule, name, &methods, &covered, must_exist, mapping)?,
            }
        }
        let detail = format!("{}: nothing in the app matches `{rule}`", rule.at);
        reports.push(Uncovered::new("unused-line", detail));
    }
    Ok(reports)
}

fn check_class(rule: &Rule, app: &Hierarchy, mapping: Option<&Mapping>) -> Result<()> {
    let written = rule.owner.to_string();
    let pools = app.files.iter().map(|dex| &dex.pool);
    let types = pools.flat_map(|pool| pool.type_ids().map(|id| pool.descriptor(id)));
    let classes: BTreeSet<_> = types
        .filter(|it| it.starts_with('L'))
        .map(|it| source_class(mapping, it))
        .collect();
    let simple = |name: &str| name.rsplit('.').next().unwrap_or(name).to_owned();
    let is_simple = matches!(rule.owner, Type::Simple { .. });
    let must_exist = exact(&rule.owner).is_some_and(|it| !is_platform(it));
    let compared = |class: &str| {
        if is_simple {
            simple(class)
        } else {
            class.to_owned()
        }
    };
    let is_slip = |class: &&String| strsim::osa_distance(&compared(class), &written) <= 1;
    let mut near = classes.iter().find(is_slip);
    if must_exist {
        near = near.or(classes.iter().find(|it| simple(it) == simple(&written)));
        near = near.or_else(|| closest(&written, &classes));
    }
    let help = match near {
        Some(near) => format!("did you mean {near}?"),
        None if must_exist => "check its package; if R8 renamed it, pass --mapping".into(),
        None => return Ok(()),
    };
    Err(rule
        .at
        .error(format!("the app has no class {written}"), help)
        .into())
}

/// The methods that the app defines or calls on these classes and their relatives, or on any.
fn methods_of<'a>(owners: &[&str], app: &Hierarchy<'a>) -> Vec<Signature<'a>> {
    let relatives = owners
        .iter()
        .flat_map(|it| app.ancestors(it).chain(app.descendants(it)));
    let relatives: BTreeSet<&str> = relatives
        .map(|it| it.descriptor)
        .chain(owners.iter().copied())
        .collect();
    let mut methods = Vec::new();
    for pool in app.files.iter().map(|dex| &dex.pool) {
        let is_related = |id: &_| {
            owners.is_empty() || relatives.contains(pool.descriptor(pool.method(*id).owner))
        };
        methods.extend(
            pool.method_ids()
                .filter(is_related)
                .map(|id| Signature::of(pool, id)),
        );
    }
    methods
}

fn check_method(
    rule: &Rule,
    name: &str,
    methods: &[Signature],
    covered: &[&str],
    must_exist: bool,
    mapping: Option<&Mapping>,
) -> Result<()> {
    let candidates = methods.iter().filter(|it| {
        must_exist
            || !covered.contains(&it.name)
                && strsim::osa_distance(it.name, name) <= 1 + name.len() / 12
                && (it.name == name && rule.owner != Type::Any || it.name != name && it.fits(rule))
    });
    let near = closest(name, candidates.clone().map(|it| it.name));
    let best = candidates
        .filter(|it| Some(it.name) == near)
        .max_by_key(|it| it.fits(rule));
    let help = match best {
        Some(method) => {
            let name = |ty: &str| source_class(mapping, ty);
            let parameters: Vec<_> = method.parameters.iter().map(|it| name(it)).collect();
            let (returns, owner) = (name(method.returns), name(method.owner));
            format!(
                "did you mean `{returns} {owner}.{}({})`? If not, remove the line",
                method.name,
                parameters.join(", ")
            )
        }
        None if must_exist => {
            "check the name; if R8 renamed or inlined the method, keep it or pass --mapping".into()
        }
        None => return Ok(()),
    };
    Err(rule
        .at
        .error(format!("the app has no method `{rule}`"), help)
        .into())
}

/// The method exists, so the line may be wrong about its being static.
fn check_keyword(line: &Rule, variants: &[&Rule], app: &Hierarchy) -> Result<()> {
    let is_instance_method = |rule: &&Rule| {
        let classes = exact(&rule.owner)
            .into_iter()
            .flat_map(|it| app.ancestors(it));
        classes.filter_map(|it| it.definition).any(|(pool, class)| {
            class.methods.iter().any(|method| {
                !method.access.any(Access::STATIC)
                    && Some(pool.method_name(method.id)) == rule.name.as_deref()
                    && Signature::of(pool, method.id).fits(rule)
            })
        })
    };
    if line.is_static && variants.iter().any(is_instance_method) {
        return Err(line
            .at
            .error(format!("`{line}` is not static"), "remove `static`")
            .into());
    }
    Ok(())
}
