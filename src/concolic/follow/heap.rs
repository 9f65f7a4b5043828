//! The engine's shadow of the heap.
//!
//! Library code changes the real heap unseen, so the shadow is never trusted alone: each read comes
//! with the real value, and a term is kept only if the two agree.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::event::{Description, Seen};
use crate::concolic::models::Text;
use crate::concolic::term::{Number, Sort};
use crate::concolic::variable::{Step, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(u32);

/// What a register, a field or an element holds.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Number(Number),
    /// An object or null, and the input that it came from.
    Reference(Option<Handle>, Option<Variable>),
}

impl Value {
    pub const NULL: Self = Self::Reference(None, None);

    pub fn number(self, sort: Sort) -> Number {
        match self {
            Self::Number(number) => number.read_as(sort),
            Self::Reference(..) => Number::new(sort, 0),
        }
    }

    pub fn int(self) -> Number {
        self.number(Sort::Int)
    }

    /// The constant zero is also null.
    pub fn object(self) -> Option<Handle> {
        match self {
            Self::Reference(object, _) => object,
            Self::Number(_) => None,
        }
    }

    pub fn pointer(self) -> Option<Variable> {
        match self {
            Self::Reference(_, pointer) => pointer,
            Self::Number(_) => None,
        }
    }

    /// This value as one of the type with this descriptor.
    pub fn read_as(self, ty: &str) -> Self {
        Sort::of(ty).map_or(Self::Reference(self.object(), self.pointer()), |sort| {
            self.number(sort).into()
        })
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<Handle> for Value {
    fn from(object: Handle) -> Self {
        Self::Reference(Some(object), None)
    }
}

/// The classes that an input may have, each with the value of its `Kind` variable.
pub type Kinds = Rc<[(i64, Rc<str>)]>;

#[derive(Default)]
pub struct Object {
    /// The runtime's number for it; 0 while it is under construction, or only predicted by a model.
    pub id: u32,
    pub class: Rc<str>,
    pub length: Option<Number>,
    pub parts: FxHashMap<Step, Value>,
    /// The characters or primitive elements that it had when it was described.
    pub content: Option<Rc<[i64]>>,
    pub text: Option<Rc<Text>>,
    /// The first input that led here. Its parts are inputs too.
    pub input: Option<Variable>,
    pub kind: Option<(Number, Kinds)>,
    /// Its text depends on an input in a way that no term says.
    pub is_tainted: bool,
    /// A model has filled it with numbers whose last bits may be off.
    pub is_approximate: bool,
    /// No code has had it since it was described.
    pub is_fresh: bool,
}

impl Object {
    /// An array's element type.
    pub fn element_type(&self) -> &str {
        self.class.get(1..).unwrap_or_default()
    }

    /// What the shadow knows of an element.
    pub fn element(&self, index: u32) -> Option<Value> {
        let described = || {
            let bits = *self.content.as_ref()?.get(index as usize)?;
            Some(Number::new(Sort::of(self.element_type())?, bits).into())
        };
        self.parts
            .get(&Step::Element(index))
            .copied()
            .or_else(described)
    }
}

#[derive(Default)]
pub struct Heap {
    objects: Vec<Object>,
    by_id: FxHashMap<u32, Handle>,
}

impl Heap {
    pub fn add(&mut self, object: Object) -> Handle {
        self.objects.push(object);
        Handle(self.objects.len() as u32 - 1)
    }

    /// An object that the runtime has yet to name.
    pub fn predict(&mut self, class: &str) -> Handle {
        self.add(Object {
            class: class.into(),
            ..Object::default()
        })
    }

    pub fn describe(
        &mut self,
        Description {
            id,
            class,
            length,
            content,
        }: Description,
    ) {
        let length = length.map(Number::int);
        let object = self.add(Object {
            id,
            class,
            length,
            content,
            is_fresh: true,
            ..Object::default()
        });
        self.by_id.insert(id, object);
    }

    pub fn find(&self, seen: Seen) -> Option<Handle> {
        match seen {
            Seen::Object(id) => self.by_id.get(&id).copied(),
            Seen::Bits(_) => None,
        }
    }

    /// Whether a value depends on an input, or directly holds one that does.
    pub fn is_symbolic(&self, value: Value) -> bool {
        let is_so = |value: &Value| match *value {
            Value::Number(number) => number.term.is_some(),
            Value::Reference(object, _) => object.map(|it| &self[it]).is_some_and(|it| {
                it.input.is_some()
                    || it.is_tainted
                    || it.length.is_some_and(|it| it.term.is_some())
                    || it.text.as_ref().is_some_and(|it| it.is_symbolic())
                    || matches!(
                        it.parts.get(&Step::Content),
                        Some(Value::Number(Number { term: Some(_), .. }))
                    )
            }),
        };
        is_so(&value)
            || value
                .object()
                .is_some_and(|it| self[it].parts.values().any(is_so))
    }

    /// `expected`, if it is what the runtime saw. A predicted object becomes the real one.
    pub fn confirm(&mut self, expected: Value, seen: Seen, ty: &str) -> Option<Value> {
        let expected = expected.read_as(ty);
        let agrees = match (expected, seen) {
            (Value::Number(number), Seen::Bits(bits)) => number.sort.same(number.bits, bits),
            (Value::Reference(None, _), Seen::Object(id)) => id == 0,
            (Value::Reference(Some(object), _), Seen::Object(_)) if self[object].id == 0 => {
                self.find(seen).is_some_and(|real| self.bind(object, real))
            }
            (Value::Reference(Some(object), _), Seen::Object(id)) => self[object].id == id,
            _ => false,
        };
        agrees.then_some(expected)
    }

    fn bind(&mut self, predicted: Handle, real: Handle) -> bool {
        if let (Some(text), Some(content)) = (&self[predicted].text, &self[real].content)
            && !text.units().eq(content.iter().copied())
        {
            return false;
        }
        let Object {
            id,
            length,
            is_fresh,
            ..
        } = self[real];
        let (class, content, parts) = (
            self[real].class.clone(),
            self[real].content.clone(),
            self[real].parts.clone(),
        );
        let object = &mut self[predicted];
        // The runtime hands the same small box or short string to unrelated code.
        let is_shared = match object.parts.get(&Step::Content) {
            Some(Value::Number(number)) => !is_fresh || (-128..128).contains(&number.bits),
            _ => {
                object.text.is_some()
                    && content
                        .as_ref()
                        .is_some_and(|it| !is_fresh || it.is_empty())
            }
        };
        (object.id, object.class, object.content) = (id, class, content);
        object.length = object.length.or(length);
        if !is_shared {
            for (step, value) in parts {
                object.parts.entry(step).or_insert(value);
            }
            self.by_id.insert(id, predicted);
        }
        true
    }
}

impl Index<Handle> for Heap {
    type Output = Object;

    fn index(&self, Handle(at): Handle) -> &Object {
        &self.objects[at as usize]
    }
}

impl IndexMut<Handle> for Heap {
    fn index_mut(&mut self, Handle(at): Handle) -> &mut Object {
        &mut self.objects[at as usize]
    }
}
