//! The tables of strings, types and members that code refers to by id.
//!
//! A file's own entries are sorted, so they are found by binary search and never hashed. Added
//! entries go at the end, which keeps every id stable until the file is written.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::error::{Error, Result, ensure};
use super::ids::{FieldId, MethodHandleId, MethodId, PerTable, ProtoId, StringId, Table, TypeId};
use super::instruction::Width;
use super::text::{self, Text};

/// A method's parameter and return types.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Proto {
    /// The return type.
    pub returns: TypeId,
    /// The parameter types, without the receiver.
    pub parameters: Box<[TypeId]>,
    pub(super) shorty: StringId,
}

/// A reference to a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldRef {
    /// The class named by the reference, which may only inherit the field.
    pub owner: TypeId,
    /// The field's name.
    pub name: StringId,
    /// The field's type.
    pub ty: TypeId,
}

/// A reference to a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodRef {
    /// The class named by the reference, which may only inherit the method.
    pub owner: TypeId,
    /// The method's name.
    pub name: StringId,
    /// The parameter and return types.
    pub proto: ProtoId,
}

/// A method handle constant. Each variant holds the format's code for its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodHandle {
    /// 0 static put, 1 static get, 2 instance put, 3 instance get.
    Field(u8, FieldId),
    /// 4 static, 5 instance, 6 constructor, 7 direct, 8 interface.
    Method(u8, MethodId),
}

/// One table: the file's sorted entries, then the added ones.
#[derive(Clone)]
pub(super) struct Entries<T> {
    pub all: Vec<T>,
    added: FxHashMap<T, u32>,
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Entries {
            all: Vec::new(),
            added: FxHashMap::default(),
        }
    }
}

impl<T: Ord + Hash + Clone> Entries<T> {
    pub fn sorted(all: Vec<T>) -> Result<Self> {
        ensure(
            all.is_sorted_by(|a, b| a < b),
            "a table of ids is not sorted",
        )?;
        Ok(Entries {
            all,
            added: FxHashMap::default(),
        })
    }

    fn find(&self, entry: &T) -> Option<u32> {
        self.added.get(entry).copied().or_else(|| {
            let original = &self.all[..self.all.len() - self.added.len()];
            original.binary_search(entry).ok().map(|index| index as u32)
        })
    }

    fn add(&mut self, entry: T) -> u32 {
        self.find(&entry).unwrap_or_else(|| {
            let index = self.all.len() as u32;
            self.added.insert(entry.clone(), index);
            self.all.push(entry);
            index
        })
    }
}

/// Everything that a file's classes refer to by id.
///
/// Every id that the reader hands out has been checked, so look-ups cannot fail. They panic only
/// when given an id of another pool.
#[derive(Clone, Default)]
pub struct Pool<'a> {
    pub(super) file: &'a [u8],
    pub(super) strings: Vec<Text<'a>>,
    pub(super) added_strings: FxHashMap<Box<str>, StringId>,
    pub(super) types: Entries<StringId>,
    pub(super) protos: Entries<Proto>,
    pub(super) fields: Entries<FieldRef>,
    pub(super) methods: Entries<MethodRef>,
    pub(super) method_handles: Vec<MethodHandle>,
    /// File offsets of each call site's arguments.
    pub(super) call_sites: Vec<u32>,
}

impl Pool<'_> {
    /// A string. An unpaired surrogate reads as U+FFFD, but is written back unchanged.
    pub fn string(&self, id: StringId) -> &str {
        self.strings[id.index()].readable()
    }

    /// A string's exact bytes, in modified UTF-8.
    pub fn string_bytes(&self, id: StringId) -> &[u8] {
        self.strings[id.index()].encoded()
    }

    /// A type's descriptor, such as `Ljava/lang/String;` or `[I`.
    pub fn descriptor(&self, id: TypeId) -> &str {
        self.string(self.descriptor_id(id))
    }

    /// The string that holds a type's descriptor.
    pub fn descriptor_id(&self, id: TypeId) -> StringId {
        self.types.all[id.index()]
    }

    /// How a value of this type is held in registers; `None` for `void`.
    pub fn width(&self, id: TypeId) -> Option<Width> {
        Width::of(self.descriptor(id))
    }

    /// A prototype.
    pub fn proto(&self, id: ProtoId) -> &Proto {
        &self.protos.all[id.index()]
    }

    /// A prototype as text, such as `(ILjava/lang/String;)V`.
    pub fn signature(&self, id: ProtoId) -> String {
        let proto = self.proto(id);
        let parameters = proto.parameters.iter().map(|&ty| self.descriptor(ty));
        let returns = [")", self.descriptor(proto.returns)];
        let parts = ["("].into_iter().chain(parameters).chain(returns);
        let mut signature = String::with_capacity(parts.clone().map(str::len).sum());
        signature.extend(parts);
        signature
    }

    /// The registers that a prototype's parameters take, without the receiver.
    pub fn parameter_registers(&self, id: ProtoId) -> u16 {
        let widths = self
            .proto(id)
            .parameters
            .iter()
            .filter_map(|&ty| self.width(ty));
        widths.map(Width::registers).sum()
    }

    /// A field reference.
    pub fn field(&self, id: FieldId) -> FieldRef {
        self.fields.all[id.index()]
    }

    /// A method reference.
    pub fn method(&self, id: MethodId) -> MethodRef {
        self.methods.all[id.index()]
    }

    /// A method's name.
    pub fn method_name(&self, id: MethodId) -> &str {
        self.string(self.method(id).name)
    }

    /// A method handle.
    pub fn method_handle(&self, id: MethodHandleId) -> MethodHandle {
        self.method_handles[id.index()]
    }

    /// Every string id, in order of index.
    pub fn string_ids(&self) -> impl ExactSizeIterator<Item = StringId> + use<> {
        (0..self.strings.len() as u32).map(StringId)
    }

    /// Every type id, in order of index.
    pub fn type_ids(&self) -> impl ExactSizeIterator<Item = TypeId> + use<> {
        (0..self.types.all.len() as u32).map(TypeId)
    }

    /// Every prototype id, in order of index.
    pub fn proto_ids(&self) -> impl ExactSizeIterator<Item = ProtoId> + use<> {
        (0..self.protos.all.len() as u32).map(ProtoId)
    }

    /// Every field id, in order of index.
    pub fn field_ids(&self) -> impl ExactSizeIterator<Item = FieldId> + use<> {
        (0..self.fields.all.len() as u32).map(FieldId)
    }

    /// Every method id, in order of index.
    pub fn method_ids(&self) -> impl ExactSizeIterator<Item = MethodId> + use<> {
        (0..self.methods.all.len() as u32).map(MethodId)
    }

    /// Every method handle id, in order of index.
    pub fn method_handle_ids(&self) -> impl ExactSizeIterator<Item = MethodHandleId> + use<> {
        (0..self.method_handles.len() as u32).map(MethodHandleId)
    }

    /// The id of a string, if the pool has it.
    pub fn find_string(&self, string: &str) -> Option<StringId> {
        self.added_strings.get(string).copied().or_else(|| {
            let original = &self.strings[..self.strings.len() - self.added_strings.len()];
            let wanted = text::encode(string);
            let found = original.binary_search_by(|entry| text::compare(entry.encoded(), &wanted));
            found.ok().map(|index| StringId(index as u32))
        })
    }

    /// The id of a type, if the pool has it.
    pub fn find_type(&self, descriptor: &str) -> Option<TypeId> {
        self.types.find(&self.find_string(descriptor)?).map(TypeId)
    }

    /// The id of a method reference, if the pool has it.
    pub fn find_method(&self, method: MethodRef) -> Option<MethodId> {
        self.methods.find(&method).map(MethodId)
    }

    /// The id of a string, added if it is new. The other `add_` methods work alike.
    pub fn add_string(&mut self, string: &str) -> StringId {
        self.find_string(string).unwrap_or_else(|| {
            let id = StringId(self.strings.len() as u32);
            self.strings.push(Text::new(string));
            self.added_strings.insert(string.into(), id);
            id
        })
    }

    /// The id of the type with this descriptor.
    pub fn add_type(&mut self, descriptor: &str) -> TypeId {
        let descriptor = self.add_string(descriptor);
        TypeId(self.types.add(descriptor))
    }

    /// The id of a prototype.
    pub fn add_proto(&mut self, parameters: &[TypeId], returns: TypeId) -> ProtoId {
        let shorty: String = self.shorty(parameters, returns).collect();
        let shorty = self.add_string(&shorty);
        ProtoId(self.protos.add(Proto {
            returns,
            parameters: parameters.into(),
            shorty,
        }))
    }

    /// The id of the prototype written as `(ILjava/lang/String;)V`.
    pub fn add_signature(&mut self, signature: &str) -> Result<ProtoId> {
        let (parameters, returns) = split_signature(signature)?;
        let parameters: Vec<_> = parameters.iter().map(|ty| self.add_type(ty)).collect();
        let returns = self.add_type(returns);
        Ok(self.add_proto(&parameters, returns))
    }

    /// The id of a field, from descriptors.
    pub fn add_field(&mut self, owner: &str, name: &str, ty: &str) -> FieldId {
        let (owner, name, ty) = (
            self.add_type(owner),
            self.add_string(name),
            self.add_type(ty),
        );
        FieldId(self.fields.add(FieldRef { owner, name, ty }))
    }

    /// The id of a method, from its owner's descriptor, its name and its signature.
    pub fn add_method(&mut self, owner: &str, name: &str, signature: &str) -> Result<MethodId> {
        let proto = self.add_signature(signature)?;
        let (owner, name) = (self.add_type(owner), self.add_string(name));
        Ok(self.add_method_ref(MethodRef { owner, name, proto }))
    }

    /// The id of a method, from ids.
    pub fn add_method_ref(&mut self, method: MethodRef) -> MethodId {
        MethodId(self.methods.add(method))
    }

    fn shorty(&self, parameters: &[TypeId], returns: TypeId) -> impl Iterator<Item = char> {
        let types = [returns].into_iter().chain(parameters.iter().copied());
        types.map(|ty| {
            self.descriptor(ty)
                .chars()
                .next()
                .filter(|&c| c != '[')
                .unwrap_or('L')
        })
    }

    pub(super) fn sizes(&self) -> Sizes {
        let sizes = [
            self.strings.len(),
            self.types.all.len(),
            self.protos.all.len(),
            self.fields.all.len(),
            self.methods.all.len(),
            self.method_handles.len(),
            self.call_sites.len(),
        ];
        Sizes(sizes.map(|size| size as u32))
    }
}

/// The length of each table, against which indices from the file are checked.
#[derive(Clone, Copy)]
pub(super) struct Sizes(pub PerTable<u32>);

impl Sizes {
    #[inline]
    pub fn check(&self, table: Table, index: u32) -> Result<u32> {
        ensure(index < self.0[table as usize], "an id is outside its table")?;
        Ok(index)
    }
}

/// Splits `(ILjava/lang/String;)V` into its parameter descriptors and its return descriptor.
pub fn split_signature(signature: &str) -> Result<(Vec<&str>, &str)> {
    let split = || {
        let (mut rest, returns) = signature.strip_prefix('(')?.split_once(')')?;
        let mut parameters = Vec::new();
        while !rest.is_empty() {
            let parameter;
            (parameter, rest) = rest.split_at(descriptor_length(rest)?);
            parameters.push(parameter);
        }
        (is_descriptor(returns) && parameters.len() <= 255).then_some((parameters, returns))
    };
    split().ok_or_else(|| Error::Signature(signature.into()))
}

pub(super) fn is_descriptor(text: &str) -> bool {
    text == "V" || descriptor_length(text) == Some(text.len())
}

/// The length of the descriptor, other than `V`, that `text` starts with.
fn descriptor_length(text: &str) -> Option<usize> {
    let element = text.trim_start_matches('[');
    let length = match element.bytes().next()? {
        b'L' => element.find(';').filter(|&end| end > 1)? + 1,
        b'Z' | b'B' | b'S' | b'C' | b'I' | b'J' | b'F' | b'D' => 1,
        _ => return None,
    };
    Some(text.len() - element.len() + length)
}
