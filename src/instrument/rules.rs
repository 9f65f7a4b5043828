//! The lines of all specs, bound to one app: simple names resolved, R8's names applied, and
//! hooks checked against the runtime.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::hierarchy::Hierarchy;
use super::runtime::Runtime;
use super::signature::{OBJECT, Signature};
use super::{Error, Mapping, Options, Result};
use crate::spec::{Kind, Rule, Source, Type, closest};

/// A line, for one class and one name of the app. A line may be bound several times, or never.
pub(super) struct Bound {
    /// The position of the line in [`Rules::lines`].
    pub line: usize,
    /// The line in the app's own names. Its owner is exact, or any.
    pub rule: Rule,
}

impl Bound {
    pub fn owner(&self) -> Option<&str> {
        exact(&self.rule.owner)
    }
}

pub(super) struct Rules<'a> {
    pub runtime: &'a Runtime<'a>,
    /// The lines as written, the user's first.
    pub lines: Vec<Rule>,
    /// How many of the lines are the user's.
    pub user_lines: usize,
    pub bound: Vec<Bound>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// The lines whose method is `*`, by class.
    wildcards: FxHashMap<String, Vec<usize>>,
    /// Each channel with a type that owns one of its upcalls.
    listeners: BTreeSet<(String, String)>,
}

impl<'a> Rules<'a> {
    pub fn bind(
        built_in: &[Source],
        options: &Options,
        app: &Hierarchy,
        runtime: &'a Runtime<'a>,
    ) -> Result<Self> {
        let (mut own, mut shipped) = (parse(&options.specs)?, parse(built_in)?);
        switch_off(&options.without, &mut own, &mut shipped)?;
        let mut rules = Self {
            runtime,
            user_lines: own.len(),
            lines: own.into_iter().chain(shipped).collect(),
            bound: Vec::new(),
            by_name: FxHashMap::default(),
            wildcards: FxHashMap::default(),
            listeners: BTreeSet::new(),
        };
        for line in 0..rules.lines.len() {
            check_hook(&rules.lines[line], runtime)?;
            // The runtime's hooks know libraries only by their own names.
            let follows_r8 = rules.is_users(line) || rules.lines[line].kind == Kind::Volatile;
            let mapping = options.mapping.as_ref().filter(|_| follows_r8);
            for rule in variants(&rules.lines[line], app, mapping) {
                rules.add(Bound { line, rule }, app);
            }
        }
        Ok(rules)
    }

    fn add(&mut self, bound: Bound, app: &Hierarchy) {
        let rule = &bound.rule;
        if rule.kind == Kind::Upcall {
            let owners = bound.owner().map(|owner| vec![owner]);
            for owner in owners.unwrap_or_else(|| likely_listeners(rule, app)) {
                self.listeners
                    .insert((rule.channel.clone(), owner.to_owned()));
            }
        }
        if rule.kind == Kind::Volatile {
            return self.bound.push(bound);
        }
        let list = match (&rule.name, bound.owner()) {
            (Some(name), _) => self.by_name.entry(name.clone()),
            (None, owner) => self.wildcards.entry(owner.unwrap_or(OBJECT).to_owned()),
        };
        list.or_default().push(self.bound.len());
        self.bound.push(bound);
    }

    /// Whether any line has this method name.
    pub fn names(&self, method: &str) -> bool {
        self.by_name.contains_key(method)
    }

    /// Whether a `*` line covers the class.
    pub fn has_wildcard(&self, class: &str, app: &Hierarchy) -> bool {
        self.wildcards.contains_key(class)
            || app
                .ancestors(class)
                .any(|it| self.wildcards.contains_key(it.descriptor))
    }

    /// The lines that have a method's name and types, in spec order.
    pub fn candidates(&self, method: &Signature, app: &Hierarchy) -> Vec<&Bound> {
        let classes = app.ancestors(method.owner).map(|it| it.descriptor);
        let wildcards = classes
            .chain([method.owner])
            .filter_map(|it| self.wildcards.get(it));
        let indices = wildcards.chain(self.by_name.get(method.name)).flatten();
        let indices: BTreeSet<usize> = indices.copied().collect();
        let bound = indices.into_iter().map(|index| &self.bound[index]);
        bound.filter(|it| method.fits(&it.rule)).collect()
    }

    /// The `[created]` lines.
    pub fn creations(&self) -> impl Iterator<Item = &Bound> {
        let indices = self.by_name.get("<init>").into_iter().flatten();
        indices.map(|&index| &self.bound[index])
    }

    pub fn is_listener(&self, channel: &str, ty: &str) -> bool {
        self.listeners
            .contains(&(channel.to_owned(), ty.to_owned()))
    }

    pub fn is_users(&self, line: usize) -> bool {
        line < self.user_lines
    }
}

pub(super) fn exact(ty: &Type) -> Option<&str> {
    match ty {
        Type::Exact(descriptor) => Some(descriptor),
        _ => None,
    }
}

fn parse(sources: &[Source]) -> Result<Vec<Rule>> {
    let parsed = sources.iter().map(|source| Ok(source.parse()?));
    Ok(parsed
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}

fn switch_off(names: &[String], own: &mut Vec<Rule>, shipped: &mut Vec<Rule>) -> Result<()> {
    let channels: BTreeSet<_> = own
        .iter()
        .chain(&*shipped)
        .map(|it| it.channel.clone())
        .collect();
    for name in names {
        if !channels.iter().any(|it| it.eq_ignore_ascii_case(name)) {
            let help = match closest(name, &channels) {
                Some(near) => format!("did you mean {near}?"),
                None => format!("the channels are {}", Vec::from_iter(channels).join(", ")),
            };
            let name = name.clone();
            return Err(Error::NoChannel { name, help });
        }
        own.retain(|it| !it.channel.eq_ignore_ascii_case(name));
        shipped.retain(|it| !it.channel.eq_ignore_ascii_case(name));
    }
    Ok(())
}

/// The line once for each class and each renamed method that it can mean in this app.
fn variants(line: &Rule, app: &Hierarchy, mapping: Option<&Mapping>) -> Vec<Rule> {
    let renamed = |ty: &Type| mapping.map_or(Vec::new(), |it| it.renamed_types(ty));
    let mut rule = line.clone();
    let parameters = rule.parameters.iter_mut().flatten().map(|it| &mut it.ty);
    for ty in parameters.chain([&mut rule.returns]) {
        if let [only] = &renamed(ty)[..] {
            *ty = Type::Exact(only.clone());
        }
    }
    let mut owners = BTreeSet::from_iter(renamed(&line.owner));
    match &line.owner {
        Type::Any => return vec![rule],
        Type::Exact(owner) if owners.is_empty() => owners.extend([owner.clone()]),
        Type::Exact(_) => {}
        simple => {
            let pools = app.files.iter().map(|dex| &dex.pool);
            let types = pools.flat_map(|pool| pool.type_ids().map(|id| pool.descriptor(id)));
            owners.extend(types.filter(|it| simple.matches(it)).map(str::to_owned));
        }
    }
    let mut variants = Vec::new();
    for owner in owners {
        let mut names = BTreeSet::new();
        if let (Some(mapping), Some(name)) = (mapping, &line.name) {
            let classes = app.ancestors(&owner).map(|it| it.descriptor);
            let renamed = classes.flat_map(|class| mapping.renamed_methods(class, name));
            names.extend(renamed.map(|name| Some(name.to_owned())));
        }
        if names.is_empty() {
            names.insert(line.name.clone());
        }
        variants.extend(names.into_iter().map(|name| Rule {
            owner: Type::Exact(owner.clone()),
            name,
            ..rule.clone()
        }));
    }
    variants
}

/// For an upcall that names no class: the framework's interfaces that its implementers declare.
fn likely_listeners<'a>(rule: &Rule, app: &Hierarchy<'a>) -> Vec<&'a str> {
    let mut listeners = Vec::new();
    for (pool, class) in app.classes() {
        let named = class.methods.iter().map(|method| method.id);
        let mut named = named.filter(|&id| Some(pool.method_name(id)) == rule.name.as_deref());
        if named.any(|id| Signature::of(pool, id).fits(rule)) {
            let interfaces = class.interfaces.iter().map(|&id| pool.descriptor(id));
            listeners.extend(interfaces.flat_map(|it| app.framework_parents(it)));
        }
    }
    listeners
}

/// Refuses a line whose hook the runtime lacks, whether or not this app would reach it.
fn check_hook(rule: &Rule, runtime: &Runtime) -> Result<()> {
    let (Kind::Around(hook)
    | Kind::Hook(hook)
    | Kind::Created(hook)
    | Kind::Ordered {
        guard: Some(hook), ..
    }) = &rule.kind
    else {
        return Ok(());
    };
    let Some(name) = hook.method.as_ref().or(rule.name.as_ref()) else {
        return Ok(());
    };
    let names: Vec<_> = runtime.methods(hook).map(|it| it.name).collect();
    if !names.contains(&&**name) {
        let help = match closest(name, names) {
            Some(near) => format!("did you mean {}.{near}?", hook.class),
            None => "name a public static method of a public class in reprise.runtime".into(),
        };
        let cause = format!("the runtime has no {}.{name}", hook.class);
        return Err(rule.at.error(cause, help).into());
    }
    let unfit = || {
        let cause = format!("no overload of {}.{name} fits `{rule}`", hook.class);
        let help = "docs/specs.md lists what each kind of hook takes and returns";
        Err(rule.at.error(cause, help).into())
    };
    let owner = exact(&rule.owner).unwrap_or(OBJECT);
    if matches!(rule.kind, Kind::Created(_))
        && runtime.find(hook, name, &["I", owner], "V").is_none()
    {
        return unfit();
    }
    let parameters = rule
        .parameters
        .as_ref()
        .and_then(|all| all.iter().map(|it| exact(&it.ty)).collect());
    let (Some(owner), Some(returns), Some(parameters)) =
        (exact(&rule.owner), exact(&rule.returns), parameters)
    else {
        return Ok(());
    };
    let method = Signature {
        owner,
        name,
        parameters,
        returns,
    };
    let serves =
        |is_static| super::interception::hooked(rule, &method, is_static, runtime).is_some();
    match serves(true) || !rule.is_static && serves(false) {
        true => Ok(()),
        false => unfit(),
    }
}
