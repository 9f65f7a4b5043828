//! Android's binary XML, edited in place.
//!
//! Nothing is decoded to text and compiled again, which would need the app's resources and the
//! framework's. Chunks that an edit does not concern are written back byte for byte.

use super::strings::{self, Strings};

const DOCUMENT: u16 = 0x0003;
const START: u16 = 0x0102;
const END: u16 = 0x0103;
const RESOURCE_IDS: u16 = 0x0180;
const NONE: u32 = u32::MAX;
const ANDROID: &str = "http://schemas.android.com/apk/res/android";

const TYPE_REFERENCE: u32 = 0x01;
const TYPE_STRING: u32 = 0x03;
const TYPE_INT: u32 = 0x10;
const TYPE_HEX: u32 = 0x11;
const TYPE_BOOL: u32 = 0x12;

/// Why some bytes are not binary XML, or not a manifest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub(super) &'static str);

/// An attribute of the `android:` namespace. Android finds it by its id, not by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Attribute {
    /// The name, without `android:`.
    pub name: &'static str,
    /// The id in `android.R.attr`.
    pub id: u32,
}

/// The value of an attribute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    /// A string.
    Text(String),
    /// A number, an enumeration or a set of flags.
    Int(u32),
    /// `true` or `false`.
    Bool(bool),
    /// The id of a resource that holds the value.
    Reference(u32),
}

/// An element of a [`Document`]. It stays valid across edits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element(usize);

/// A binary XML file.
#[derive(Debug, Clone)]
pub struct Document {
    strings: Strings,
    /// The attribute id that goes with each string, or 0.
    ids: Vec<u32>,
    tags: Vec<Tag>,
    nodes: Vec<Node>,
}

#[derive(Debug, Clone)]
enum Node {
    Start(Element),
    End(Element),
    Other(Vec<u8>),
}

#[derive(Debug, Clone)]
struct Tag {
    line: u32,
    namespace: u32,
    name: u32,
    /// The positions, from 1, of the `id`, `class` and `style` attributes.
    special: [u16; 3],
    /// Namespace, name, source text, type (in the top byte) and data.
    attributes: Vec<[u32; 5]>,
    children: Vec<Element>,
}

impl Document {
    /// Reads a document with at least one element.
    pub fn parse(bytes: &[u8]) -> Result<Self, Malformed> {
        let (mut pool, mut ids) = (None, Vec::new());
        let (mut tags, mut nodes, mut open) = (Vec::<Tag>::new(), Vec::new(), Vec::new());
        let end = u32_at(bytes, 4)? as usize;
        let rest = bytes.get(usize::from(u16_at(bytes, 2)?)..end);
        let mut rest = rest.ok_or(Malformed("it is cut short, or not binary XML"))?;
        while !rest.is_empty() {
            let size = u32_at(rest, 4)? as usize;
            let split = rest.split_at_checked(size).filter(|_| size >= 8);
            let (chunk, after) = split.ok_or(Malformed("a chunk has an impossible size"))?;
            rest = after;
            match u16_at(chunk, 0)? {
                strings::CHUNK if pool.is_none() => pool = Some(Strings::parse(chunk)?),
                RESOURCE_IDS => {
                    let words = chunk[8..].as_chunks().0.iter();
                    ids = words.copied().map(u32::from_le_bytes).collect();
                }
                START => {
                    let element = Element(tags.len());
                    tags.push(Tag::parse(chunk)?);
                    if let Some(&Element(parent)) = open.last() {
                        tags[parent].children.push(element);
                    }
                    open.push(element);
                    nodes.push(Node::Start(element));
                }
                END => {
                    let element = open.pop().ok_or(Malformed("an element ends twice"))?;
                    nodes.push(Node::End(element));
                }
                _ => nodes.push(Node::Other(chunk.to_vec())),
            }
        }
        if tags.is_empty() || !open.is_empty() {
            return Err(Malformed("it has no complete root element"));
        }
        Ok(Self {
            strings: pool.ok_or(Malformed("it has no string pool"))?,
            ids,
            tags,
            nodes,
        })
    }

    /// A manifest with nothing in it but this package name.
    pub fn manifest(package: &str) -> Self {
        let mut strings = Strings::default();
        let [name, key, value] = ["manifest", "package", package].map(|it| strings.push(it));
        let root = Tag {
            line: 1,
            namespace: NONE,
            name,
            special: [0; 3],
            attributes: vec![[NONE, key, value, TYPE_STRING << 24 | 8, value]],
            children: Vec::new(),
        };
        Self {
            strings,
            ids: Vec::new(),
            tags: vec![root],
            nodes: vec![Node::Start(Element(0)), Node::End(Element(0))],
        }
    }

    /// The outermost element.
    pub fn root(&self) -> Element {
        Element(0)
    }

    /// The children of `parent` that have this name.
    pub fn children(&self, parent: Element, name: &str) -> Vec<Element> {
        let mut children = self.tags[parent.0].children.clone();
        children.retain(|child| self.strings.get(self.tags[child.0].name).as_deref() == Some(name));
        children
    }

    /// The value of an `android:` attribute.
    pub fn get(&self, element: Element, attribute: Attribute) -> Option<Value> {
        let mut attributes = self.tags[element.0].attributes.iter();
        self.value(attributes.find(|raw| self.id(raw) == attribute.id)?)
    }

    /// The value of an `android:` attribute, if it is a string.
    pub fn text(&self, element: Element, attribute: Attribute) -> Option<String> {
        match self.get(element, attribute)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The text of an attribute with no namespace, such as `package`.
    pub fn plain(&self, element: Element, name: &str) -> Option<String> {
        let mut attributes = self.tags[element.0].attributes.iter();
        let named = |raw: &&[u32; 5]| self.strings.get(raw[1]).as_deref() == Some(name);
        let raw = attributes.find(|raw| raw[0] == NONE && named(raw))?;
        match self.value(raw) {
            Some(Value::Text(text)) => Some(text),
            _ => self.strings.get(raw[2]),
        }
    }

    /// Sets or adds an attribute, keeping the order by id that Android's lookup relies on.
    pub fn set(&mut self, element: Element, attribute: Attribute, value: Value) {
        let (source, kind, data) = match value {
            Value::Text(text) => {
                let index = self.strings.push(&text);
                (index, TYPE_STRING, index)
            }
            Value::Int(number) => (NONE, TYPE_INT, number),
            Value::Bool(truth) => (NONE, TYPE_BOOL, if truth { u32::MAX } else { 0 }),
            Value::Reference(id) => (NONE, TYPE_REFERENCE, id),
        };
        let name = self.name_of(attribute);
        let raw = [self.android(), name, source, kind << 24 | 8, data];
        let attributes = self.tags[element.0].attributes.iter();
        let ids: Vec<u32> = attributes.map(|raw| self.id(raw)).collect();
        let tag = &mut self.tags[element.0];
        if let Some(at) = ids.iter().position(|&id| id == attribute.id) {
            tag.attributes[at] = raw;
            return;
        }
        let last_before = ids.iter().rposition(|&id| id != 0 && id < attribute.id);
        let at = last_before.map_or(0, |at| at + 1);
        tag.attributes.insert(at, raw);
        for position in &mut tag.special {
            if usize::from(*position) > at {
                *position = position.saturating_add(1);
            }
        }
    }

    /// Adds an empty element as the first child of `parent`.
    pub fn prepend(&mut self, parent: Element, name: &str) -> Element {
        let element = Element(self.tags.len());
        self.tags.push(Tag {
            line: self.tags[parent.0].line,
            namespace: NONE,
            name: self.strings.push(name),
            special: [0; 3],
            attributes: Vec::new(),
            children: Vec::new(),
        });
        self.tags[parent.0].children.insert(0, element);
        let is_parent = |node: &Node| matches!(node, Node::Start(start) if *start == parent);
        let at = self.nodes.iter().position(is_parent).map_or(0, |at| at + 1);
        self.nodes
            .splice(at..at, [Node::Start(element), Node::End(element)]);
        element
    }

    /// The document as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut body = self.strings.to_bytes();
        body.extend(chunk(RESOURCE_IDS, 8, &words(&self.ids)));
        for node in &self.nodes {
            match node {
                Node::Start(element) => body.extend(self.tags[element.0].start()),
                Node::End(element) => body.extend(self.tags[element.0].end()),
                Node::Other(bytes) => body.extend(bytes),
            }
        }
        chunk(DOCUMENT, 8, &body)
    }

    fn id(&self, raw: &[u32; 5]) -> u32 {
        self.ids.get(raw[1] as usize).copied().unwrap_or(0)
    }

    fn value(&self, &[_, _, _, kind, data]: &[u32; 5]) -> Option<Value> {
        match kind >> 24 {
            TYPE_REFERENCE => Some(Value::Reference(data)),
            TYPE_STRING => self.strings.get(data).map(Value::Text),
            TYPE_INT | TYPE_HEX => Some(Value::Int(data)),
            TYPE_BOOL => Some(Value::Bool(data != 0)),
            _ => None,
        }
    }

    fn name_of(&mut self, attribute: Attribute) -> u32 {
        let known = self.ids.iter().position(|&id| id == attribute.id);
        known.map(|index| index as u32).unwrap_or_else(|| {
            let index = self.strings.push(attribute.name);
            self.ids.resize(index as usize, 0);
            self.ids.push(attribute.id);
            index
        })
    }

    fn android(&mut self) -> u32 {
        let attributes = self.tags.iter().flat_map(|tag| &tag.attributes);
        let mut namespaces = attributes.map(|raw| raw[0]);
        let known = namespaces.find(|&index| self.strings.get(index).as_deref() == Some(ANDROID));
        known.unwrap_or_else(|| self.strings.push(ANDROID))
    }
}

impl Tag {
    fn parse(chunk: &[u8]) -> Result<Self, Malformed> {
        let body = usize::from(u16_at(chunk, 2)?);
        let half = |at| u16_at(chunk, body + at);
        let (first, stride) = (usize::from(half(8)?), usize::from(half(10)?).max(20));
        let attributes = (0..usize::from(half(12)?)).map(|index| {
            let word = |at: usize| u32_at(chunk, body + first + index * stride + 4 * at);
            Ok([word(0)?, word(1)?, word(2)?, word(3)?, word(4)?])
        });
        Ok(Self {
            line: u32_at(chunk, 8)?,
            namespace: u32_at(chunk, body)?,
            name: u32_at(chunk, body + 4)?,
            special: [half(14)?, half(16)?, half(18)?],
            attributes: attributes.collect::<Result<_, _>>()?,
            children: Vec::new(),
        })
    }

    fn start(&self) -> Vec<u8> {
        let mut body = words(&[self.line, NONE, self.namespace, self.name]);
        let layout = [20, 20, self.attributes.len() as u16];
        body.extend(
            layout
                .iter()
                .chain(&self.special)
                .flat_map(|half| half.to_le_bytes()),
        );
        body.extend(words(self.attributes.as_flattened()));
        chunk(START, 16, &body)
    }

    fn end(&self) -> Vec<u8> {
        chunk(
            END,
            16,
            &words(&[self.line, NONE, self.namespace, self.name]),
        )
    }
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A chunk whose `body` starts with the rest of its header.
pub(super) fn chunk(kind: u16, header_size: u16, body: &[u8]) -> Vec<u8> {
    let size = (body.len() as u32 + 8).to_le_bytes();
    [
        &kind.to_le_bytes()[..],
        &header_size.to_le_bytes(),
        &size,
        body,
    ]
    .concat()
}

pub(super) fn u16_at(bytes: &[u8], at: usize) -> Result<u16, Malformed> {
    array_at(bytes, at).map(u16::from_le_bytes)
}

pub(super) fn u32_at(bytes: &[u8], at: usize) -> Result<u32, Malformed> {
    array_at(bytes, at).map(u32::from_le_bytes)
}

fn array_at<const N: usize>(bytes: &[u8], at: usize) -> Result<[u8; N], Malformed> {
    let array = bytes.get(at..).and_then(<[u8]>::first_chunk);
    array.copied().ok_or(Malformed("a chunk is cut short"))
}
