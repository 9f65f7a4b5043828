//! What an input of a declared type can be.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::concolic::follow::is_subtype;
use crate::concolic::models::unboxed;
use crate::concolic::program::{Detail, OBJECT, Program, Routine, STRING};
use crate::dex::{Access, Op};

/// The most classes that are tried for one type.
const MOST_CLASSES: usize = 16;
pub const CONTEXT: &str = "Landroid/content/Context;";

/// A class, and for an enum one of its constants.
#[derive(Clone, PartialEq, Eq)]
pub struct Kind {
    pub class: Rc<str>,
    pub constant: Option<String>,
}

pub struct Kinds<'a> {
    program: &'a Program<'a>,
    /// The classes that the method tests for, which are the ones worth trying for an `Object`.
    tested: Vec<Rc<str>>,
    subtypes: FxHashMap<&'a str, Vec<&'a str>>,
    /// A `Kind` variable's value is a position here, whatever its declared type.
    all: Vec<Kind>,
    by_type: FxHashMap<Rc<str>, Rc<[i64]>>,
}

impl<'a> Kinds<'a> {
    pub fn new(program: &'a Program<'a>, method: &Routine) -> Self {
        let tested = method
            .code
            .iter()
            .filter_map(|it| match (it.op, &it.detail) {
                (Op::InstanceOf | Op::CheckCast, Detail::Type(class)) => Some(class.clone()),
                _ => None,
            });
        let mut subtypes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for class in program.classes() {
            for parent in class.superclass().into_iter().chain(class.interfaces()) {
                subtypes.entry(parent).or_default().push(class.descriptor());
            }
        }
        subtypes.values_mut().for_each(|it| it.sort_unstable());
        Self {
            program,
            tested: tested.collect(),
            subtypes,
            all: Vec::new(),
            by_type: FxHashMap::default(),
        }
    }

    pub fn get(&self, value: i64) -> &Kind {
        &self.all[value as usize]
    }

    /// The kinds of a `ty`. There are none if no such object can be made.
    pub fn of(&mut self, ty: &str) -> Rc<[i64]> {
        if let Some(known) = self.by_type.get(ty) {
            return known.clone();
        }
        let mut values = Vec::new();
        for kind in self.list(ty) {
            let known = self.all.iter().position(|it| *it == kind);
            let value = known.unwrap_or(self.all.len()) as i64;
            self.all.extend(known.is_none().then_some(kind));
            values.extend((!values.contains(&value)).then_some(value));
        }
        self.by_type
            .entry(ty.into())
            .or_insert(values.into())
            .clone()
    }

    /// Whether some subclasses of `ty` are not tried.
    pub fn is_cut(&mut self, ty: &str) -> bool {
        self.of(ty).len() >= MOST_CLASSES
            && self
                .program
                .class(ty)
                .is_none_or(|it| !it.access().any(Access::ENUM))
    }

    fn list(&self, ty: &str) -> Vec<Kind> {
        let plain = |class: &str| Kind {
            class: class.into(),
            constant: None,
        };
        if let Some(class) = self
            .program
            .class(ty)
            .filter(|it| it.superclass() == Some("Ljava/lang/Enum;"))
        {
            let constants = class
                .fields()
                .filter(|(field, access)| access.any(Access::STATIC) && field.ty == ty);
            return constants
                .map(|it| Kind {
                    constant: Some(it.0.name),
                    ..plain(ty)
                })
                .collect();
        }
        let class = match ty {
            OBJECT | "Ljava/lang/Comparable;" | "Ljava/lang/Number;" => {
                let tested = self.tested.iter().filter(|it| {
                    ***it != *OBJECT
                        && ***it != *"Ljava/lang/Comparable;"
                        && ***it != *"Ljava/lang/Number;"
                });
                let kinds = ["Ljava/lang/Integer;", STRING]
                    .map(plain)
                    .into_iter()
                    .chain(tested.flat_map(|it| self.list(it)));
                let fitting = kinds
                    .filter(|it| it.constant.is_none() && is_subtype(self.program, &it.class, ty));
                return fitting.take(MOST_CLASSES).collect();
            }
            "Ljava/lang/CharSequence;" => STRING,
            "Ljava/util/List;" | "Ljava/util/Collection;" | "Ljava/lang/Iterable;" => {
                "Ljava/util/ArrayList;"
            }
            "Ljava/util/Map;" => "Ljava/util/HashMap;",
            "Ljava/util/Set;" => "Ljava/util/HashSet;",
            STRING
            | CONTEXT
            | "Ljava/lang/StringBuilder;"
            | "Ljava/lang/StringBuffer;"
            | "Landroid/os/Bundle;" => ty,
            _ if ty.starts_with('[') || unboxed(ty).is_some() || is_collection(ty) => ty,
            _ => return self.concrete(ty).into_iter().map(plain).collect(),
        };
        vec![plain(class)]
    }

    /// The app's classes that are a `ty` and can have instances, nearest first.
    fn concrete<'n>(&'n self, ty: &'n str) -> Vec<&'n str> {
        let (mut found, mut seen, mut next) = (vec![ty], FxHashSet::from_iter([ty]), 0);
        while let Some(class) = found.get(next) {
            found.extend(
                self.subtypes
                    .get(class)
                    .into_iter()
                    .flatten()
                    .copied()
                    .filter(|it| seen.insert(*it)),
            );
            next += 1;
        }
        let unfit = Access::ABSTRACT | Access::INTERFACE | Access::ENUM;
        found.retain(|it| {
            self.program
                .class(it)
                .is_some_and(|it| !it.access().any(unfit))
        });
        found.truncate(MOST_CLASSES);
        found
    }
}

fn is_collection(ty: &str) -> bool {
    const CLASSES: &str = "ArrayList LinkedList Vector Stack ArrayDeque HashMap LinkedHashMap TreeMap Hashtable HashSet LinkedHashSet TreeSet";
    let name = ty
        .strip_prefix("Ljava/util/")
        .and_then(|it| it.strip_suffix(';'));
    CLASSES.split(' ').any(|it| Some(it) == name)
}
