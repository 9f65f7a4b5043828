//! A class file's constant pool and attribute lists.
//!
//! Adding a constant cannot fail. A pool that overflows remembers it, and fails when it is written.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Cause, Result};

/// The most bytes in one string constant.
pub(super) const MAX_UTF8: usize = 0xffff;

/// The kinds of constant, by their tags.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tag {
    Utf8 = 1,
    Integer = 3,
    Float = 4,
    Long = 5,
    Double = 6,
    Class = 7,
    String = 8,
    Field = 9,
    Method = 10,
    InterfaceMethod = 11,
    NameAndType = 12,
    MethodHandle = 15,
    MethodType = 16,
    InvokeDynamic = 18,
}

impl Tag {
    pub fn method(on_interface: bool) -> Tag {
        if on_interface {
            Tag::InterfaceMethod
        } else {
            Tag::Method
        }
    }
}

/// Appends big-endian numbers.
pub(super) trait Put {
    fn u16(&mut self, value: u16);
    fn u32(&mut self, value: u32);
}

impl Put for Vec<u8> {
    fn u16(&mut self, value: u16) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    fn u32(&mut self, value: u32) {
        self.extend_from_slice(&value.to_be_bytes());
    }
}

#[derive(Default)]
pub(super) struct Constants {
    bytes: Vec<u8>,
    /// How many indices are taken.
    count: u32,
    texts: FxHashMap<Box<[u8]>, u16>,
    others: FxHashMap<(Tag, u64), u16>,
    bootstraps: Vec<Vec<u16>>,
    overflow: Option<&'static str>,
}

impl Constants {
    /// A pool with room for what a class with this many members usually needs.
    pub fn for_members(members: usize) -> Self {
        let expected = (16 + 4 * members).min(0xffff);
        Constants {
            bytes: Vec::with_capacity(32 * expected),
            texts: FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher),
            others: FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher),
            ..Constants::default()
        }
    }

    fn next_index(&mut self, tag: Tag) -> u16 {
        self.bytes.push(tag as u8);
        let index = self.count + 1;
        self.count += if matches!(tag, Tag::Long | Tag::Double) {
            2
        } else {
            1
        };
        self.require(self.count < 0xffff, "more than 65,535 constants");
        index as u16
    }

    /// Makes the class fail to translate unless `fits`.
    pub fn require(&mut self, fits: bool, otherwise: &'static str) {
        if !fits {
            self.overflow = Some(otherwise);
        }
    }

    /// The length of a list, which must fit 16 bits.
    pub fn length(&mut self, length: usize) -> u16 {
        self.require(length <= 0xffff, "a list of more than 65,535 entries");
        length as u16
    }

    /// Text that is already in modified UTF-8.
    pub fn utf8(&mut self, bytes: &[u8]) -> u16 {
        if let Some(&index) = self.texts.get(bytes) {
            return index;
        }
        self.require(
            bytes.len() <= MAX_UTF8,
            "a name or string of more than 64 KB",
        );
        let index = self.next_index(Tag::Utf8);
        self.bytes.u16(bytes.len() as u16);
        self.bytes.extend_from_slice(bytes);
        self.texts.insert(bytes.into(), index);
        index
    }

    pub fn text(&mut self, text: &str) -> u16 {
        self.utf8(&crate::dex::modified_utf8(text))
    }

    /// A constant other than text, whose content is the low bytes of `bits`.
    pub fn number(&mut self, tag: Tag, bits: u64) -> u16 {
        if let Some(&index) = self.others.get(&(tag, bits)) {
            return index;
        }
        let length = match tag {
            Tag::Class | Tag::String | Tag::MethodType => 2,
            Tag::MethodHandle => 3,
            Tag::Long | Tag::Double => 8,
            _ => 4,
        };
        let index = self.next_index(tag);
        self.bytes
            .extend_from_slice(&bits.to_be_bytes()[8 - length..]);
        self.others.insert((tag, bits), index);
        index
    }

    pub fn pair(&mut self, tag: Tag, first: u16, second: u16) -> u16 {
        self.number(tag, u64::from(first) << 16 | u64::from(second))
    }

    pub fn class(&mut self, descriptor: &str) -> u16 {
        let name = self.text(internal_name(descriptor));
        self.number(Tag::Class, name.into())
    }

    pub fn string(&mut self, bytes: &[u8]) -> u16 {
        let text = self.utf8(bytes);
        self.number(Tag::String, text.into())
    }

    pub fn name_and_type(&mut self, name: &str, ty: &str) -> u16 {
        let (name, ty) = (self.text(name), self.text(ty));
        self.pair(Tag::NameAndType, name, ty)
    }

    /// A field or method of the class whose descriptor is `owner`.
    pub fn member(&mut self, tag: Tag, owner: &str, name: &str, ty: &str) -> u16 {
        let (owner, member) = (self.class(owner), self.name_and_type(name, ty));
        self.pair(tag, owner, member)
    }

    /// Adds a bootstrap method, given as its handle and then its arguments.
    pub fn bootstrap(&mut self, constants: Vec<u16>) -> u16 {
        self.bootstraps.push(constants);
        self.length(self.bootstraps.len() - 1)
    }

    /// The whole class file, given everything between the constants and the class's attributes.
    pub fn into_class_file(mut self, middle: &[u8], mut attributes: Attributes) -> Result<Vec<u8>> {
        // Java 8: the first version with interface methods, and the last in which any method of a
        // class may write its final fields, as on ART.
        const MAGIC_AND_VERSION: [u8; 8] = [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 52];

        let bootstraps = std::mem::take(&mut self.bootstraps);
        let mut entries = Vec::new();
        for (handle, arguments) in bootstraps.iter().filter_map(|all| all.split_first()) {
            entries.u16(*handle);
            entries.u16(self.length(arguments.len()));
            arguments.iter().for_each(|&argument| entries.u16(argument));
        }
        attributes.add_table(&mut self, "BootstrapMethods", bootstraps.len(), &entries);
        if let Some(what) = self.overflow {
            return Err(Cause::TooLarge(what));
        }

        let mut file =
            Vec::with_capacity(12 + self.bytes.len() + middle.len() + attributes.bytes.len());
        file.extend(MAGIC_AND_VERSION);
        file.u16(self.count as u16 + 1);
        file.extend_from_slice(&self.bytes);
        file.extend_from_slice(middle);
        attributes.write(&mut file);
        Ok(file)
    }
}

/// `a/b/C` for `La/b/C;`. An array's descriptor is its name.
pub(super) fn internal_name(descriptor: &str) -> &str {
    descriptor
        .strip_prefix('L')
        .and_then(|name| name.strip_suffix(';'))
        .unwrap_or(descriptor)
}

/// The attributes of a class, member or method body.
#[derive(Default)]
pub(super) struct Attributes {
    count: u16,
    bytes: Vec<u8>,
}

impl Attributes {
    pub fn add(&mut self, constants: &mut Constants, name: &str, content: &[u8]) {
        self.count += 1;
        self.bytes.u16(constants.text(name));
        self.bytes.u32(content.len() as u32);
        self.bytes.extend_from_slice(content);
    }

    /// Adds an attribute that is a counted list, unless the list is empty.
    pub fn add_table(
        &mut self,
        constants: &mut Constants,
        name: &str,
        count: usize,
        entries: &[u8],
    ) {
        if count > 0 {
            let content = [&constants.length(count).to_be_bytes(), entries].concat();
            self.add(constants, name, &content);
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.u16(self.count);
        out.extend_from_slice(&self.bytes);
    }
}

/// The fields or the methods of a class.
#[derive(Default)]
pub(super) struct Members {
    count: usize,
    bytes: Vec<u8>,
}

impl Members {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn add(
        &mut self,
        constants: &mut Constants,
        access: u16,
        name: &str,
        ty: &str,
        attributes: &Attributes,
    ) {
        self.count += 1;
        self.bytes.u16(access);
        self.bytes.u16(constants.text(name));
        self.bytes.u16(constants.text(ty));
        attributes.write(&mut self.bytes);
    }

    pub fn write(&self, constants: &mut Constants, out: &mut Vec<u8>) {
        out.u16(constants.length(self.count));
        out.extend_from_slice(&self.bytes);
    }
}
