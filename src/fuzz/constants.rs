//! Reads from the app's own code the strings and numbers that it might compare an input with,
//! and which of its classes name which.

use std::collections::{BTreeMap, BTreeSet};

use super::coverage::{Ownership, outer_class};
use crate::apk;
use crate::dex::{Code, Dex, Op, Operand, Pool};
use crate::instrument::Mapping;

const LONGEST: usize = 64;
/// The methods of String whose argument is worth typing.
const COMPARISONS: [&str; 8] = [
    "equals",
    "equalsIgnoreCase",
    "areEqual",
    "startsWith",
    "endsWith",
    "contains",
    "contentEquals",
    "compareTo",
];

/// What one outermost class and its inner classes hold.
#[derive(Clone, Debug, Default)]
pub(super) struct Held {
    /// Strings that are loaded just before a comparison, and numbers near the parsing of one.
    pub compared: BTreeSet<String>,
    pub strings: BTreeSet<String>,
    /// The other outermost classes that it names.
    pub classes: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Constants {
    pub by_class: BTreeMap<String, Held>,
    /// Every class's compared constants.
    pub compared: Vec<String>,
}

impl Constants {
    pub fn of(
        app: &apk::App,
        ownership: &Ownership,
        mapping: Option<&Mapping>,
    ) -> Result<Self, apk::Error> {
        let mut by_class = BTreeMap::<String, Held>::new();
        let name_of = |descriptor: &str| {
            let name = descriptor.strip_prefix('L')?.strip_suffix(';')?;
            let name = name.replace('/', ".");
            let name = mapping.map_or(&*name, |mapping| mapping.class(&name));
            ownership.owns(name).then(|| outer_class(name).to_owned())
        };
        for apk in app.apks() {
            let files = apk.dex_files()?;
            // The app has been instrumented by now, so a file that does not parse cannot be met.
            for dex in files.iter().filter_map(|bytes| Dex::parse(bytes).ok()) {
                for class in &dex.classes {
                    let Some(name) = name_of(dex.pool.descriptor(class.id)) else {
                        continue;
                    };
                    let held = by_class.entry(name).or_default();
                    for code in class.methods.iter().filter_map(|it| it.code.as_ref()) {
                        held.read(&dex.pool, code, &name_of);
                    }
                }
            }
        }
        let compared = by_class.values().flat_map(|held| &held.compared);
        Ok(Self {
            compared: Vec::from_iter(BTreeSet::from_iter(compared.cloned())),
            by_class,
        })
    }
}

impl Held {
    fn read(&mut self, pool: &Pool, code: &Code, name_of: &impl Fn(&str) -> Option<String>) {
        let (mut latest, mut parses) = (None, false);
        for instruction in code.scan() {
            let owner = instruction.method().map(|it| pool.method(it).owner);
            let named = owner.or(instruction.class());
            self.classes
                .extend(named.and_then(|it| name_of(pool.descriptor(it))));
            if let Some(text) = instruction.string().map(|it| pool.string(it)) {
                let is_typable = text.len() <= LONGEST && !text.chars().any(char::is_control);
                latest = (is_typable && !text.is_empty()).then_some(text);
                self.strings.extend(latest.map(String::from));
            } else if let Some(name) = instruction.method().map(|it| pool.method_name(it)) {
                parses |= name.starts_with("parse");
                if COMPARISONS.contains(&name) {
                    self.compared.extend(latest.take().map(String::from));
                }
            }
        }
        let Some(body) = parses.then(|| code.decode(pool).ok()).flatten() else {
            return;
        };
        for (_, instruction) in body.instructions() {
            // Larger ones are resources, colours and the bits of floats.
            if let (Op::Const16 | Op::Const, Operand::Literal(number @ -9_999_999..=9_999_999)) =
                (instruction.op, &instruction.operand)
            {
                self.compared
                    .extend([*number, number + 1].map(|it| it.to_string()));
            }
        }
    }
}
