//! The fields whose accesses are ordered: the volatile ones, those that a spec calls so, and
//! those by which threads signal.

use rustc_hash::{FxHashMap, FxHashSet};

use super::hierarchy::Hierarchy;
use super::rules::Rules;
use super::{Mapping, Result, signals};
use crate::dex::{Access, Field, FieldId, Pool};
use crate::spec::{Kind, closest};

pub(super) struct Volatiles<'a> {
    /// Their names, which rule out most fields without resolving them.
    names: FxHashSet<&'a str>,
    /// The `[volatile]` line of each class and field that has one.
    lines: FxHashMap<(&'a str, &'a str), usize>,
    signals: FxHashSet<(&'a str, &'a str)>,
}

impl<'a> Volatiles<'a> {
    /// Refuses a line of the user's that names a class of the app's, but none of its fields.
    pub fn of(app: &Hierarchy<'a>, rules: &Rules, mapping: Option<&Mapping>) -> Result<Self> {
        let mut lines = FxHashMap::default();
        for bound in (rules.bound.iter()).filter(|it| it.rule.kind == Kind::Volatile) {
            let rule = &rules.lines[bound.line];
            let (Some(owner), Some(wanted)) = (bound.owner(), &rule.name) else {
                continue;
            };
            let mut others = Vec::new();
            for node in app.ancestors(owner) {
                for name in node
                    .definition
                    .into_iter()
                    .flat_map(|(pool, class)| class.fields.iter().map(|field| name_of(pool, field)))
                {
                    match mapping.map_or(name, |it| it.field(node.descriptor, name)) {
                        source if source != wanted => others.push(source),
                        _ => drop(lines.insert((node.descriptor, name), bound.line)),
                    }
                }
            }
            let is_found = lines.values().any(|line| *line == bound.line);
            if !is_found && rules.is_users(bound.line) && app.defines(owner) {
                let help = match closest(wanted, others) {
                    Some(near) => format!("did you mean {near}?"),
                    None => "check the name; if R8 renamed the field, pass --mapping".into(),
                };
                let cause = format!("the app has no field `{rule}`");
                return Err(rule.at.error(cause, help).into());
            }
        }
        let declared = app.classes().flat_map(|(pool, class)| {
            let fields = class.fields.iter().filter(|it| is_declared(it));
            fields.map(|field| name_of(pool, field))
        });
        let signals = signals::find(app);
        let others = lines.keys().chain(&signals).map(|it| it.1);
        let names = declared.chain(others).collect();
        Ok(Self {
            names,
            lines,
            signals,
        })
    }

    /// If accesses to the field are ordered: its class, its flags, and the line that says so.
    pub fn find(
        &self,
        app: &Hierarchy<'a>,
        pool: &Pool,
        id: FieldId,
    ) -> Option<(&'a str, Access, Option<usize>)> {
        let name = *self.names.get(pool.string(pool.field(id).name))?;
        let (class, field) = app.resolve_field(pool, id)?;
        let line = self.lines.get(&(class, name)).copied();
        let is_signal = self.signals.contains(&(class, name));
        (is_declared(field) || line.is_some() || is_signal).then_some((class, field.access, line))
    }
}

fn is_declared(field: &Field) -> bool {
    field.access.any(Access::VOLATILE)
}

fn name_of<'a>(pool: &'a Pool, field: &Field) -> &'a str {
    pool.string(pool.field(field.id).name)
}
