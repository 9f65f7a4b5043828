//! Finds a home for each generated method.
//!
//! A trampoline goes in a generated class, in its caller's package if it must reach the app's
//! own classes. Only a private or protected call puts it in the caller itself, where reflection
//! can trip over it: a signature that names a class the device lacks breaks `getDeclaredMethods`.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::interception::Reach;
use super::signature::OBJECT;
use crate::dex::{Access, Class, Code, Dex, Method, MethodId, MethodRef, ProtoId};

/// Marks every generated class and method, so that stack traces can hide them.
pub(super) const MARK: &str = "$reprise";

const GENERATED: &str = "Lreprise/generated/";

/// ART verifies a whole class at its first use, so one class should not serve a huge package.
const METHODS_PER_CLASS: usize = 256;

/// Where a generated method can be.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Home {
    /// The class at this position in the file.
    Class(usize),
    /// The package whose descriptors start like this.
    Package(Cow<'static, str>),
}

pub(super) struct Companions {
    /// The number of the DEX file in the app, which keeps class names unique.
    file: usize,
    /// The class that each package is filling, by position.
    open: FxHashMap<String, usize>,
}

impl Home {
    pub fn near(dex: &Dex, caller: usize, reach: Reach) -> Self {
        let descriptor = dex.pool.descriptor(dex.classes[caller].id);
        let package = || {
            descriptor
                .rfind('/')
                .map_or("L", |slash| &descriptor[..=slash])
        };
        match reach {
            Reach::Anywhere => Self::Package(GENERATED.into()),
            Reach::Package | Reach::Unknown => Self::Package(package().to_owned().into()),
            Reach::Caller => Self::Class(caller),
        }
    }
}

impl Companions {
    pub fn new(file: usize) -> Self {
        Self {
            file,
            open: FxHashMap::default(),
        }
    }

    /// Adds a static method, named after `purpose` for the sake of debuggers and profilers.
    pub fn add<'a>(
        &mut self,
        dex: &mut Dex<'a>,
        home: &Home,
        purpose: &str,
        proto: ProtoId,
        code: Code<'a>,
    ) -> MethodId {
        let (position, name, access) = match home {
            &Home::Class(position) => (position, format!("{MARK}${purpose}"), Access::PRIVATE),
            Home::Package(package) => {
                (self.class(dex, package), purpose.to_owned(), Access::PUBLIC)
            }
        };
        let class = &mut dex.classes[position];
        let name = dex
            .pool
            .add_string(&format!("{name}${}", class.methods.len()));
        let id = dex.pool.add_method_ref(MethodRef {
            owner: class.id,
            name,
            proto,
        });
        class.methods.push(Method::new(
            id,
            access | Access::STATIC | Access::SYNTHETIC,
            code,
        ));
        id
    }

    fn class(&mut self, dex: &mut Dex, package: &str) -> usize {
        let open = self.open.get(package).copied();
        open.filter(|&it| dex.classes[it].methods.len() < METHODS_PER_CLASS)
            .unwrap_or_else(|| {
                let position = dex.classes.len();
                let id = dex
                    .pool
                    .add_type(&format!("{package}{MARK}${}_{position};", self.file));
                let access = Access::PUBLIC | Access::FINAL | Access::SYNTHETIC;
                dex.classes
                    .push(Class::new(id, access, dex.pool.add_type(OBJECT)));
                self.open.insert(package.to_owned(), position);
                position
            })
    }
}
