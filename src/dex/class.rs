//! Classes and their members.
//!
//! Members may be in any order, and are not split into static and instance or direct and virtual:
//! the writer derives both from ids and access flags.

use std::ops::BitOr;

use super::code::Code;
use super::ids::{FieldId, MethodId, StringId, TypeId};
use super::pool::Pool;
use super::value::{Annotations, ParameterAnnotations, StaticValue};

/// The access flags of a class, field or method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access(pub u32);

macro_rules! flags {
    ($($name:ident = $bit:literal,)*) => {
        impl Access {
            $(
                #[doc = concat!("`ACC_", stringify!($name), "`")]
                pub const $name: Access = Access($bit);
            )*
        }
    };
}

flags! {
    PUBLIC = 0x1,
    PRIVATE = 0x2,
    PROTECTED = 0x4,
    STATIC = 0x8,
    FINAL = 0x10,
    SYNCHRONIZED = 0x20,
    VOLATILE = 0x40,
    BRIDGE = 0x40,
    TRANSIENT = 0x80,
    VARARGS = 0x80,
    NATIVE = 0x100,
    INTERFACE = 0x200,
    ABSTRACT = 0x400,
    STRICT = 0x800,
    SYNTHETIC = 0x1000,
    ANNOTATION = 0x2000,
    ENUM = 0x4000,
    CONSTRUCTOR = 0x10000,
    DECLARED_SYNCHRONIZED = 0x20000,
}

impl Access {
    /// Whether any of `flags` is set.
    pub fn any(self, flags: Access) -> bool {
        self.0 & flags.0 != 0
    }

    /// These flags, less `flags`.
    pub fn without(self, flags: Access) -> Access {
        Access(self.0 & !flags.0)
    }
}

impl BitOr for Access {
    type Output = Access;

    fn bitor(self, other: Access) -> Access {
        Access(self.0 | other.0)
    }
}

/// A class or interface defined in a file.
#[derive(Clone)]
pub struct Class<'a> {
    /// The type that it defines.
    pub id: TypeId,
    /// Its access flags.
    pub access: Access,
    /// Absent only for `java.lang.Object`.
    pub superclass: Option<TypeId>,
    /// The interfaces that it names.
    pub interfaces: Vec<TypeId>,
    /// The name of its source file.
    pub source_file: Option<StringId>,
    /// Its own annotations.
    pub annotations: Annotations,
    /// Its static and instance fields.
    pub fields: Vec<Field>,
    /// Its direct and virtual methods.
    pub methods: Vec<Method<'a>>,
}

impl Class<'_> {
    /// A class without members.
    pub fn new(id: TypeId, access: Access, superclass: TypeId) -> Self {
        Class {
            id,
            access,
            superclass: Some(superclass),
            interfaces: Vec::new(),
            source_file: None,
            annotations: Annotations::default(),
            fields: Vec::new(),
            methods: Vec::new(),
        }
    }

    /// R8 adds such a class for a platform class that old devices lack. The real one hides it.
    pub fn is_api_stub(&self, pool: &Pool) -> bool {
        self.access.any(Access::SYNTHETIC)
            && self.fields.is_empty()
            && matches!(&self.methods[..], [only] if pool.method_name(only.id) == "<clinit>")
    }
}

/// A field defined by a class.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its owner, name and type.
    pub id: FieldId,
    /// Its access flags.
    pub access: Access,
    /// Its annotations.
    pub annotations: Annotations,
    /// What a static field holds before the class initialiser runs.
    pub value: Option<StaticValue>,
}

impl Field {
    /// A field without annotations or an initial value.
    pub fn new(id: FieldId, access: Access) -> Self {
        Field {
            id,
            access,
            annotations: Annotations::default(),
            value: None,
        }
    }
}

/// A method defined by a class.
#[derive(Clone)]
pub struct Method<'a> {
    /// Its owner, name and prototype.
    pub id: MethodId,
    /// Its access flags. `<init>` and `<clinit>` need [`Access::CONSTRUCTOR`].
    pub access: Access,
    /// Its annotations.
    pub annotations: Annotations,
    /// Its parameters' annotations.
    pub parameter_annotations: ParameterAnnotations,
    /// Absent if abstract or native. It can move to any method of this file with the same registers.
    pub code: Option<Code<'a>>,
}

impl<'a> Method<'a> {
    /// A method without annotations.
    pub fn new(id: MethodId, access: Access, code: impl Into<Option<Code<'a>>>) -> Self {
        Method {
            id,
            access,
            annotations: Annotations::default(),
            parameter_annotations: ParameterAnnotations::default(),
            code: code.into(),
        }
    }

    /// Whether it is called without dynamic dispatch: static, private or a constructor.
    pub fn is_direct(&self) -> bool {
        self.access
            .any(Access::STATIC | Access::PRIVATE | Access::CONSTRUCTOR)
    }
}
