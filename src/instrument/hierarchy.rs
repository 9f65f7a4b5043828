//! The app's classes and their supertypes, across all its DEX files.
//!
//! The framework's own hierarchy differs between devices and is not known here: a class that the
//! app does not define is a leaf. What lies beyond one is left to a test at run time.

use rustc_hash::FxHashMap;

use super::signature::{OBJECT, Signature};
use crate::dex::{Access, Class, Dex, Field, FieldId, Pool};

/// A class that the app defines or extends.
pub(super) struct Node<'a> {
    pub descriptor: &'a str,
    /// Absent for a class of the framework.
    pub definition: Option<(&'a Pool<'a>, &'a Class<'a>)>,
    /// The superclass, then the interfaces.
    parents: Vec<usize>,
    children: Vec<usize>,
}

pub(super) struct Hierarchy<'a> {
    pub files: &'a [Dex<'a>],
    nodes: Vec<Node<'a>>,
    by_descriptor: FxHashMap<&'a str, usize>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(files: &'a [Dex<'a>]) -> Self {
        let mut hierarchy = Self {
            files,
            nodes: Vec::new(),
            by_descriptor: FxHashMap::default(),
        };
        for Dex { pool, classes, .. } in files {
            for class in classes {
                let descriptor = pool.descriptor(class.id);
                let node = hierarchy.intern(descriptor);
                // The first definition is the one that loads, and the platform's comes first.
                if hierarchy.nodes[node].definition.is_some() || descriptor.starts_with("Ljava/") {
                    continue;
                }
                hierarchy.nodes[node].definition = Some((pool, class));
                for &parent in class.superclass.iter().chain(&class.interfaces) {
                    let parent = hierarchy.intern(pool.descriptor(parent));
                    hierarchy.nodes[node].parents.push(parent);
                    hierarchy.nodes[parent].children.push(node);
                }
            }
        }
        hierarchy
    }

    fn intern(&mut self, descriptor: &'a str) -> usize {
        *self.by_descriptor.entry(descriptor).or_insert_with(|| {
            self.nodes.push(Node {
                descriptor,
                definition: None,
                parents: Vec::new(),
                children: Vec::new(),
            });
            self.nodes.len() - 1
        })
    }

    /// The app's classes.
    pub fn classes(&self) -> impl Iterator<Item = (&'a Pool<'a>, &'a Class<'a>)> {
        self.nodes.iter().filter_map(|node| node.definition)
    }

    pub fn defines(&self, class: &str) -> bool {
        let node = self.by_descriptor.get(class);
        node.is_some_and(|&node| self.nodes[node].definition.is_some())
    }

    /// The class, its superclasses and then its interfaces, as far as the app shows them.
    pub fn ancestors(&self, class: &str) -> impl Iterator<Item = &Node<'a>> + use<'_, 'a> {
        self.reach(class, |node| &node.parents)
    }

    /// The class and its subtypes in the app.
    pub fn descendants(&self, class: &str) -> impl Iterator<Item = &Node<'a>> + use<'_, 'a> {
        self.reach(class, |node| &node.children)
    }

    /// A depth-first walk, which ends even in a corrupt file whose classes form a cycle.
    fn reach(
        &self,
        class: &str,
        next: for<'n> fn(&'n Node<'a>) -> &'n Vec<usize>,
    ) -> impl Iterator<Item = &Node<'a>> + use<'_, 'a> {
        let mut stack = Vec::from_iter(self.by_descriptor.get(class).copied());
        let mut seen = rustc_hash::FxHashSet::default();
        std::iter::from_fn(move || {
            let index = std::iter::from_fn(|| stack.pop()).find(|&index| seen.insert(index))?;
            stack.extend(next(&self.nodes[index]).iter().rev());
            Some(&self.nodes[index])
        })
    }

    /// Whether the app alone proves that `class` is a `parent`.
    pub fn is_subtype(&self, class: &str, parent: &str) -> bool {
        class == parent
            || parent == OBJECT
            || self.ancestors(class).any(|it| it.descriptor == parent)
    }

    /// The supertypes at which the app's part of the hierarchy ends, without `Object`.
    pub fn framework_parents(&self, class: &str) -> impl Iterator<Item = &'a str> {
        let leaves = self.ancestors(class).filter(|it| it.definition.is_none());
        leaves.map(|it| it.descriptor).filter(|it| *it != OBJECT)
    }

    /// Whether the nearest superclass outside the app is more than `Object`.
    pub fn extends_framework(&self, class: &str) -> bool {
        let nearest = self.ancestors(class).find(|it| it.definition.is_none());
        nearest.is_some_and(|it| it.descriptor != OBJECT)
    }

    /// The app's class that a call resolves to, with the method's flags there.
    pub fn resolve(&self, call: &Signature) -> Option<(&'a str, Access)> {
        let mut ancestors = self.ancestors(call.owner);
        ancestors.find_map(|node| Some((node.descriptor, node.declares(call)?)))
    }

    /// The app's class that an access resolves to, with the field there.
    pub fn resolve_field(&self, pool: &Pool, id: FieldId) -> Option<(&'a str, &'a Field)> {
        let key = |pool: &'_ Pool, id| {
            let field = pool.field(id);
            (
                pool.string(field.name).to_owned(),
                pool.descriptor(field.ty).to_owned(),
            )
        };
        let wanted = key(pool, id);
        self.ancestors(pool.descriptor(pool.field(id).owner))
            .find_map(|node| {
                let (pool, class) = node.definition?;
                let is_named = |it: &&Field| pool.string(pool.field(it.id).name) == wanted.0;
                let mut named = class.fields.iter().filter(is_named);
                Some((
                    node.descriptor,
                    named.find(|it| key(pool, it.id) == wanted)?,
                ))
            })
    }
}

impl Node<'_> {
    /// The flags of the class's own method with this name and these types.
    pub fn declares(&self, method: &Signature) -> Option<Access> {
        let (pool, class) = self.definition?;
        let found = class.methods.iter().find(|it| method.is_like(pool, it.id));
        found.map(|it| it.access)
    }
}
