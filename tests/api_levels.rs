//! The runtime is compiled against a recent framework and runs from API 21. So each thing that it
//! names must exist on the oldest level on which that code can run, and on all later ones.
//!
//! Code can run on a level unless its own signature or its class needs a later one, it stands in for
//! a later method that the app has called, only such code calls it, or `api-guards.tsv` says why not.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use regex::Regex;
use reprise::apk::attribute;
use reprise::dex::{Access, Dex, MethodId};
use reprise::doctor::hidden_members;
use support::{project, run, tool_path};

const OLDEST: u32 = 21;
const NEWEST: u32 = 37;

/// The levels whose own code is at hand. Hidden members can be seen only there.
const FRAMEWORKS: [u32; 7] = [21, 23, 24, 28, 30, 34, 37];

/// For each `CLASS` or `CLASS MEMBER`, the platforms that have it.
struct Platforms(BTreeMap<String, BTreeSet<String>>);

impl Platforms {
    fn ask(queries: BTreeSet<String>) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(
            &file,
            String::from_iter(queries.iter().map(|it| format!("{it}\n"))),
        )
        .unwrap();
        let folder = tool_path("platforms");
        let libraries = ["asm.jar", "asm-tree.jar", "animal-sniffer.jar"];
        let answers = run(Command::new("java")
            .args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"])
            .arg(std::env::join_paths(libraries.map(|name| folder.join(name))).unwrap())
            .args([project("tests/tools/ApiLevels.java"), folder])
            .stdin(file.reopen().unwrap()));
        let answers = answers
            .lines()
            .map(|line| line.split(' ').map(Into::into).collect());
        Self(queries.into_iter().zip(answers).collect())
    }

    fn framework_has(&self, query: &str, level: u32) -> bool {
        self.0[query].contains(&format!("framework-{level}"))
    }

    /// The first of `FRAMEWORKS` from which it is always there, or one past the newest. Of the core
    /// library only the oldest level's is at hand, so all that is later counts as the next level's.
    fn since(&self, query: &str) -> u32 {
        let is_in_sdk = self.0[query].contains("sdk-21");
        if !query.starts_with("android/") && !query.starts_with("com/android/") {
            return FRAMEWORKS[usize::from(!is_in_sdk)];
        }
        // A framework's jar cannot show what its classes inherit from the core library.
        let is_inherited = is_in_sdk && !self.framework_has(query, OLDEST);
        let is_of_object =
            ["getClass", "hashCode", "toString", "equals"].contains(&member_name(query));
        let levels = FRAMEWORKS.into_iter().rev();
        let having =
            levels.take_while(|it| is_inherited || is_of_object || self.framework_has(query, *it));
        having.last().unwrap_or(NEWEST + 1)
    }
}

/// One method of the runtime.
#[derive(Default)]
struct Code {
    class: String,
    name: String,
    /// Whether code outside the runtime may call it without first getting an object from it.
    is_entry: bool,
    is_virtual: bool,
    /// What must exist for it to be called at all, and what it uses.
    needs: BTreeSet<String>,
    uses: BTreeSet<String>,
    calls: BTreeSet<MethodId>,
}

/// The internal name of a class of the platform.
fn foreign(descriptor: &str) -> Option<&str> {
    let name = descriptor
        .trim_start_matches('[')
        .strip_prefix('L')?
        .strip_suffix(';')?;
    (!name.starts_with("reprise/")).then_some(name)
}

fn read(dex: &Dex) -> BTreeMap<MethodId, Code> {
    let pool = &dex.pool;
    let classes = BTreeMap::from_iter(dex.classes.iter().map(|class| (class.id, class)));
    let mut all = BTreeMap::new();
    for class in dex
        .classes
        .iter()
        .filter(|it| foreign(pool.descriptor(it.id)).is_none())
    {
        for method in &class.methods {
            let proto = pool.proto(pool.method(method.id).proto);
            let types = (proto.parameters.iter().chain([&proto.returns]))
                .chain(class.superclass.iter().chain(&class.interfaces));
            let name = pool.descriptor(class.id).rsplit('/').next().unwrap();
            let mut code = Code {
                class: name.trim_end_matches(';').into(),
                name: pool.method_name(method.id).into(),
                is_entry: class.access.any(Access::PUBLIC)
                    && method.access.any(Access::PUBLIC)
                    && !class.access.any(Access::SYNTHETIC),
                is_virtual: !method.is_direct(),
                needs: types
                    .filter_map(|it| foreign(pool.descriptor(*it)))
                    .map(Into::into)
                    .collect(),
                ..Code::default()
            };
            for instruction in method.code.iter().flat_map(|code| code.scan()) {
                let (mut owner, member) = match (instruction.method(), instruction.field()) {
                    (Some(id), _) => {
                        code.calls.insert(id);
                        let signature = pool.signature(pool.method(id).proto);
                        (
                            Some(pool.method(id).owner),
                            format!(" {}{signature}", pool.method_name(id)),
                        )
                    }
                    (_, Some(id)) => {
                        let field = pool.field(id);
                        let (name, ty) = (pool.string(field.name), pool.descriptor(field.ty));
                        (Some(field.owner), format!(" {name}#{ty}"))
                    }
                    _ => (instruction.class(), String::new()),
                };
                // A member that is named through a class of ours may be one that it inherits.
                while let Some(ours) = owner
                    .and_then(|it| classes.get(&it))
                    .filter(|it| foreign(pool.descriptor(it.id)).is_none())
                {
                    let methods = ours.methods.iter().map(|it| pool.method_name(it.id));
                    let fields = ours
                        .fields
                        .iter()
                        .map(|it| pool.string(pool.field(it.id).name));
                    let is_own = member.is_empty()
                        || methods.chain(fields).any(|it| it == member_name(&member));
                    owner = ours
                        .superclass
                        .filter(|_| !is_own && ours.interfaces.is_empty());
                }
                let owner = owner.map(|it| pool.descriptor(it));
                let owner = owner.filter(|it| member.is_empty() || !it.starts_with('['));
                code.uses
                    .extend(owner.and_then(foreign).map(|it| format!("{it}{member}")));
            }
            all.insert(method.id, code);
        }
    }
    // D8 moves uses of later APIs into methods of their own, which belong to whoever calls them.
    let is_outline = |(_, code): &(MethodId, Code)| code.class.contains("ApiModelOutline");
    let (outlines, mut all): (BTreeMap<_, _>, BTreeMap<_, _>) =
        all.into_iter().partition(is_outline);
    for code in all.values_mut() {
        let moved = code.calls.iter().filter_map(|callee| outlines.get(callee));
        code.uses
            .extend(moved.flat_map(|outline| outline.uses.clone()));
    }
    all
}

fn member_name(query: &str) -> &str {
    let member = query.split_once(' ').map_or("", |(_, member)| member);
    member.split(['(', '#']).next().unwrap()
}

/// A row of `api-guards.tsv`.
struct Guard {
    code: Regex,
    /// `None` if all of the code is guarded.
    uses: Option<Regex>,
    /// The first level at hand on which it runs.
    level: u32,
}

fn guards() -> Vec<Guard> {
    let table = fs::read_to_string(project("interceptors/api-guards.tsv")).unwrap();
    let guard = |row: &str| {
        let columns = Vec::from_iter(row.split('\t'));
        Guard {
            code: Regex::new(&format!("^(?:{})$", columns[0])).unwrap(),
            uses: (columns[1] != "*").then(|| Regex::new(columns[1]).unwrap()),
            level: FRAMEWORKS
                .into_iter()
                .find(|it| *it >= columns[2].parse().unwrap())
                .unwrap(),
        }
    };
    table.lines().skip(1).map(guard).collect()
}

/// Each use of something by code that can run where that does not exist.
fn violations(
    all: &BTreeMap<MethodId, Code>,
    platforms: &Platforms,
    guards: &[Guard],
) -> Vec<String> {
    let guarded = |code: &Code, used: Option<&str>| {
        let covers = |guard: &&Guard| {
            guard
                .code
                .is_match(&format!("{}.{}", code.class, code.name))
                && guard
                    .uses
                    .as_ref()
                    .is_none_or(|uses| used.is_some_and(|it| uses.is_match(it)))
        };
        guards
            .iter()
            .filter(covers)
            .map(|guard| guard.level)
            .max()
            .unwrap_or(OLDEST)
    };
    let own = |code: &Code| {
        // A hook may make the real call in a lambda, which javac names after the hook.
        let hook = code
            .name
            .strip_prefix("lambda$")
            .and_then(|it| it.split('$').next());
        let hook = hook.or(code.is_entry.then_some(&code.name));
        let stands_in = code.uses.iter().filter(|it| Some(member_name(it)) == hook);
        let stands_in = stands_in.map(|it| platforms.since(it)).min();
        let needs = code.needs.iter().map(|it| platforms.since(it));
        // What is missing from the newest level excuses nothing.
        let levels = needs.chain(stands_in).filter(|level| *level <= NEWEST);
        levels.fold(guarded(code, None), u32::max)
    };
    let mut oldest = BTreeMap::from_iter(all.iter().map(|(id, code)| (*id, own(code))));
    let mut reached_by = BTreeMap::<MethodId, Vec<MethodId>>::new();
    for (id, code) in all {
        code.calls
            .iter()
            .for_each(|callee| reached_by.entry(*callee).or_default().push(*id));
    }
    for (id, code) in all {
        if code.is_virtual {
            let makers = all
                .iter()
                .filter(|(_, it)| it.class == code.class && it.name == "<init>");
            reached_by.insert(*id, makers.map(|(id, _)| *id).collect());
        } else if code.is_entry {
            reached_by.remove(id);
        }
    }
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (id, ways) in &reached_by {
            let reached = ways.iter().map(|way| oldest[way]).min().unwrap_or(OLDEST);
            if let Some(level) = oldest.get_mut(id).filter(|level| **level < reached) {
                (*level, has_changed) = (reached, true);
            }
        }
    }
    let mut found = Vec::new();
    for (id, code) in all {
        for used in code
            .uses
            .iter()
            .filter(|it| platforms.since(it) > oldest[id])
        {
            let (since, oldest) = (
                platforms.since(used),
                oldest[id].max(guarded(code, Some(used))),
            );
            if since > oldest {
                let Code { class, name, .. } = code;
                found.push(format!(
                    "{class}.{name} can run on {oldest}, but {used} is from {since}"
                ));
            }
        }
    }
    found
}

#[test]
fn the_runtime_uses_nothing_on_a_level_that_lacks_it() {
    let bytes = fs::read(project("interceptors/runtime.dex")).unwrap();
    let all = read(&Dex::parse(&bytes).unwrap());
    let named = all.values().flat_map(|code| code.needs.union(&code.uses));
    let platforms = Platforms::ask(named.cloned().collect());
    println!("{} references in {} methods", platforms.0.len(), all.len());

    let guards = guards();
    let found = violations(&all, &platforms, &guards);
    let help = "check SDK_INT first, and say so in interceptors/api-guards.tsv";
    assert!(found.is_empty(), "{}\n{help}", found.join("\n"));
    let unguarded = violations(&all, &platforms, &[]).join("\n");
    assert!(unguarded.contains("deviceProtectedDataDir#Ljava/lang/String; is from 24"));
}

#[test]
fn each_hidden_member_and_manifest_attribute_is_where_the_runtime_looks() {
    let of_level = |level| hidden_members(level).map(|member| member.replace('.', "/"));
    let added = [
        attribute::NAME,
        attribute::HAS_CODE,
        attribute::DEBUGGABLE,
        attribute::TARGET_PACKAGE,
    ];
    let added = added
        .into_iter()
        .chain([
            attribute::ALLOW_BACKUP,
            attribute::MIN_SDK,
            attribute::TARGET_SDK,
        ])
        .map(|it| (it, OLDEST));
    let attributes = Vec::from_iter(
        added
            .chain([(attribute::BACK_CALLBACK, 33)])
            .map(|(it, since)| (format!("android/R$attr {}={}", it.name, it.id), since)),
    );
    let members = FRAMEWORKS.into_iter().flat_map(of_level);
    let platforms = Platforms::ask(
        members
            .chain(attributes.iter().map(|it| it.0.clone()))
            .collect(),
    );

    let mut missing = Vec::new();
    for level in FRAMEWORKS {
        // The frameworks' jars lack the core library, whose members `reprise doctor` looks for.
        let members =
            of_level(level).filter(|it| it.starts_with("android/") || it.starts_with("com/"));
        let attributes = attributes
            .iter()
            .filter(|it| it.1 <= level)
            .map(|it| it.0.clone());
        let absent = members
            .chain(attributes)
            .filter(|it| !platforms.framework_has(it, level));
        missing.extend(absent.map(|it| format!("API {level} lacks {it}, or has several")));
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));

    let source =
        fs::read_to_string(project("interceptors/src/reprise/runtime/Hidden.java")).unwrap();
    let listed = Vec::from_iter((OLDEST..=NEWEST).flat_map(hidden_members));
    let listed = BTreeSet::from_iter(listed.iter().filter_map(|it| it.split([' ', '/']).nth(1)));
    let source = String::from_iter(
        source
            .lines()
            .filter(|it| !it.contains("@SuppressWarnings")),
    );
    let literal = Regex::new(r#""([a-z][\w$]*)""#).unwrap();
    let named = literal
        .captures_iter(&source)
        .map(|it| it.extract::<1>().1[0]);
    let unlisted = Vec::from_iter(named.filter(|name| !listed.contains(name)));
    assert!(
        unlisted.is_empty(),
        "add {unlisted:?} to interceptors/hidden-members.tsv"
    );
}
