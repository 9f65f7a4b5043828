//! Annotations. Runtime ones carry over, and system ones turn back into the attributes they were.

use super::constants::{Attributes, Constants, MAX_UTF8, Put, Tag};
use crate::dex::{Annotation, Pool, Value, Visibility};

pub(super) type Set = [(Visibility, Annotation)];

/// Looks up the annotations of the package `dalvik.annotation` in a set.
#[derive(Clone, Copy)]
pub(super) struct System<'a> {
    pub pool: &'a Pool<'a>,
    pub annotations: &'a Set,
}

impl<'a> System<'a> {
    pub fn element(self, class: &str, name: &str) -> Option<&'a Value> {
        let (_, annotation) = self.annotations.iter().find(|(_, annotation)| {
            let simple = self
                .pool
                .descriptor(annotation.ty)
                .strip_prefix("Ldalvik/annotation/");
            simple.and_then(|simple| simple.strip_suffix(';')) == Some(class)
        })?;
        let mut elements = annotation.elements.iter();
        elements
            .find(|&&(key, _)| self.pool.string(key) == name)
            .map(|(_, value)| value)
    }

    pub fn value(self, class: &str) -> Option<&'a Value> {
        self.element(class, "value")
    }

    fn array(self, class: &str, name: &str) -> &'a [Value] {
        match self.element(class, name) {
            Some(Value::Array(values)) => values,
            _ => &[],
        }
    }
}

/// The constant that holds a primitive, and the letter of its type.
pub(super) fn primitive(value: &Value, constants: &mut Constants) -> Option<(u8, u16)> {
    let int = |letter, value: i32| (letter, Tag::Integer, u64::from(value as u32));
    let (letter, tag, bits) = match *value {
        Value::Boolean(value) => int(b'Z', value.into()),
        Value::Byte(value) => int(b'B', value.into()),
        Value::Short(value) => int(b'S', value.into()),
        Value::Char(value) => int(b'C', value.into()),
        Value::Int(value) => int(b'I', value),
        Value::Long(value) => (b'J', Tag::Long, value as u64),
        Value::Float(value) => (b'F', Tag::Float, value.to_bits().into()),
        Value::Double(value) => (b'D', Tag::Double, value.to_bits()),
        _ => return None,
    };
    Some((letter, constants.number(tag, bits)))
}

/// Adds to the attributes of one class or member.
pub(super) struct Annotator<'a> {
    pub pool: &'a Pool<'a>,
    pub constants: &'a mut Constants,
    pub attributes: &'a mut Attributes,
}

impl Annotator<'_> {
    pub fn annotate(&mut self, annotations: &Set) {
        if annotations.is_empty() {
            return;
        }
        let mut visible = Vec::new();
        if self.visible(annotations, &mut visible) {
            self.attributes
                .add(self.constants, "RuntimeVisibleAnnotations", &visible);
        }
        let system = System {
            pool: self.pool,
            annotations,
        };
        self.signature(system.array("Signature", "value"));
        self.exceptions(system.array("Throws", "value"));
        self.parameters(
            system.array("MethodParameters", "names"),
            system.array("MethodParameters", "accessFlags"),
        );
        if let Some(&Value::String(text)) = system.value("SourceDebugExtension") {
            self.attributes.add(
                self.constants,
                "SourceDebugExtension",
                self.pool.string_bytes(text),
            );
        }
    }

    pub fn annotate_parameters(&mut self, parameters: &[Vec<(Visibility, Annotation)>]) {
        let Ok(count) = u8::try_from(parameters.len()) else {
            return;
        };
        let (mut content, mut any) = (vec![count], false);
        for annotations in parameters {
            any |= self.visible(annotations, &mut content);
        }
        if any {
            self.attributes.add(
                self.constants,
                "RuntimeVisibleParameterAnnotations",
                &content,
            );
        }
    }

    /// Gives the annotation method `name` its default, which DEX keeps among the class's annotations.
    pub fn default(&mut self, class_annotations: &Set, name: &str) {
        let pool = self.pool;
        let system = System {
            pool,
            annotations: class_annotations,
        };
        if let Some(Value::Annotation(defaults)) = system.value("AnnotationDefault")
            && let Some((_, value)) = defaults
                .elements
                .iter()
                .find(|it| pool.string(it.0) == name)
            && self.is_expressible(value)
        {
            let mut content = Vec::new();
            self.value(value, &mut content);
            self.attributes
                .add(self.constants, "AnnotationDefault", &content);
        }
    }

    fn signature(&mut self, parts: &[Value]) {
        let mut signature = Vec::new();
        for part in parts {
            if let &Value::String(part) = part
                && signature.len() <= MAX_UTF8
            {
                signature.extend_from_slice(self.pool.string_bytes(part));
            }
        }
        if (1..=MAX_UTF8).contains(&signature.len()) {
            let index = self.constants.utf8(&signature);
            self.attributes
                .add(self.constants, "Signature", &index.to_be_bytes());
        }
    }

    fn exceptions(&mut self, types: &[Value]) {
        let mut entries = Vec::new();
        for ty in types {
            if let &Value::Type(ty) = ty {
                entries.u16(self.constants.class(self.pool.descriptor(ty)));
            }
        }
        self.attributes
            .add_table(self.constants, "Exceptions", entries.len() / 2, &entries);
    }

    fn parameters(&mut self, names: &[Value], flags: &[Value]) {
        let Ok(count @ 1..) = u8::try_from(names.len().min(flags.len())) else {
            return;
        };
        let mut content = vec![count];
        for (name, flags) in names.iter().zip(flags) {
            content.u16(match *name {
                Value::String(name) => self.constants.utf8(self.pool.string_bytes(name)),
                _ => 0,
            });
            content.u16(if let &Value::Int(flags) = flags {
                flags as u16
            } else {
                0
            });
        }
        self.attributes
            .add(self.constants, "MethodParameters", &content);
    }

    /// Writes the counted list of a set's runtime annotations, and tells whether it has any.
    fn visible(&mut self, annotations: &Set, out: &mut Vec<u8>) -> bool {
        let visible = annotations
            .iter()
            .filter(|(visibility, _)| *visibility == Visibility::Runtime);
        let count = visible.clone().count();
        out.u16(self.constants.length(count));
        visible.for_each(|(_, annotation)| self.annotation(annotation, out));
        count > 0
    }

    fn annotation(&mut self, annotation: &Annotation, out: &mut Vec<u8>) {
        let elements = annotation.elements.iter();
        let elements: Vec<_> = elements
            .filter(|(_, value)| self.is_expressible(value))
            .collect();
        out.u16(self.constants.text(self.pool.descriptor(annotation.ty)));
        out.u16(self.constants.length(elements.len()));
        for (name, value) in elements {
            out.u16(self.constants.utf8(self.pool.string_bytes(*name)));
            self.value(value, out);
        }
    }

    /// Whether Java can write this value in an annotation.
    fn is_expressible(&self, value: &Value) -> bool {
        use Value::*;
        match value {
            Array(values) => values.iter().all(|value| self.is_expressible(value)),
            String(id) => self.pool.string_bytes(*id).len() <= MAX_UTF8,
            Null | Field(_) | Method(_) | MethodType(_) | MethodHandle(_) => false,
            _ => true,
        }
    }

    fn value(&mut self, value: &Value, out: &mut Vec<u8>) {
        let pool = self.pool;
        let mut tagged = |tag, index| {
            out.push(tag);
            out.u16(index);
        };
        match *value {
            Value::String(id) => tagged(b's', self.constants.utf8(pool.string_bytes(id))),
            Value::Type(id) => tagged(b'c', self.constants.text(pool.descriptor(id))),
            Value::Enum(id) => {
                tagged(
                    b'e',
                    self.constants.text(pool.descriptor(pool.field(id).owner)),
                );
                out.u16(self.constants.utf8(pool.string_bytes(pool.field(id).name)));
            }
            Value::Array(ref values) => {
                tagged(b'[', self.constants.length(values.len()));
                values.iter().for_each(|value| self.value(value, out));
            }
            Value::Annotation(ref annotation) => {
                out.push(b'@');
                self.annotation(annotation, out);
            }
            _ => primitive(value, self.constants)
                .into_iter()
                .for_each(|(tag, at)| tagged(tag, at)),
        }
    }
}
