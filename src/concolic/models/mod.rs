//! Models of library methods: what each does to symbolic values.
//!
//! The real method runs all the same, and its result is checked against the model's. A model
//! decides as little as it can: a loop over a string is one term, so it adds no paths.

mod android;
mod arrays;
mod characters;
mod digits;
mod math;
mod strings;
mod text;

use std::rc::Rc;

pub use self::android::{LOCATION, getter_field};
pub use self::text::Text;
use super::follow::{Handle, Object, State, Value};
use super::program::{STRING, Signature};
use super::term::{Number, Sort};
use super::variable::Step;

/// Each box, and the type of what it holds.
const BOXES: [(&str, &str); 8] = [
    ("Ljava/lang/Boolean;", "Z"),
    ("Ljava/lang/Byte;", "B"),
    ("Ljava/lang/Character;", "C"),
    ("Ljava/lang/Short;", "S"),
    ("Ljava/lang/Integer;", "I"),
    ("Ljava/lang/Long;", "J"),
    ("Ljava/lang/Float;", "F"),
    ("Ljava/lang/Double;", "D"),
];

/// What a call does.
pub enum Effect {
    /// Nothing that it returns depends on an input.
    Concrete,
    Returns(Value),
    /// It returns this, give or take the last bits.
    About(Number),
    Throws,
}

impl From<Number> for Effect {
    fn from(number: Number) -> Self {
        Self::Returns(number.into())
    }
}

/// A call to be modelled.
struct Call<'a, 's> {
    state: &'a mut State<'s>,
    signature: &'a Signature,
    /// The receiver first.
    arguments: &'a [Value],
    has_receiver: bool,
}

/// The type that a box of this class holds.
pub fn unboxed(class: &str) -> Option<&'static str> {
    BOXES.iter().find(|it| it.0 == class).map(|it| it.1)
}

pub fn is_builder(class: &str) -> bool {
    matches!(
        class,
        "Ljava/lang/StringBuilder;" | "Ljava/lang/StringBuffer;"
    )
}

/// The effect of a call into the library; `None` if it has no model.
pub fn apply(
    state: &mut State,
    signature: &Signature,
    has_receiver: bool,
    arguments: &[Value],
) -> Option<Effect> {
    let receiver = arguments
        .first()
        .and_then(|it| it.object())
        .filter(|_| has_receiver);
    let class = receiver
        .map_or(&signature.owner, |it| &state.heap[it].class)
        .clone();
    let is_input = |&it: &Value| it.pointer().is_some() || state.heap.is_symbolic(it);
    let is_symbolic = arguments.iter().any(is_input);
    let mut call = Call {
        state,
        signature,
        arguments,
        has_receiver,
    };
    if is_builder(&class) {
        return call.builder();
    }
    if is_harmless(signature) {
        return Some(Effect::Concrete);
    }
    // Copying or setting may overwrite an input with a constant, so these count either way.
    if let Some(effect) = call.array(&class).or_else(|| call.android(&class)) {
        return Some(effect);
    }
    if !is_symbolic {
        return None;
    }
    match (&*class, &*signature.name) {
        ("Ljava/util/Objects;", "requireNonNull") => {
            Some(match call.state.dereference(arguments[0]) {
                Some(_) => Effect::Returns(arguments[0]),
                None => Effect::Throws,
            })
        }
        (_, "getClass") => {
            call.state.dispatch(receiver?, Rc::clone);
            Some(Effect::Concrete)
        }
        ("Ljava/lang/Math;" | "Ljava/lang/StrictMath;", _) => call.math(),
        ("Ljava/lang/Character;", _) if !has_receiver => {
            call.character().or_else(|| call.boxed("C"))
        }
        _ => match unboxed(&class) {
            Some(ty) => call.boxed(ty),
            None => call.string(&class),
        },
    }
}

/// Calls that decide nothing by their arguments, and keep them where no branch is likely to look.
fn is_harmless(Signature { owner, name, .. }: &Signature) -> bool {
    let is_throwable = ["Exception;", "Error;", "/Throwable;"]
        .iter()
        .any(|it| owner.ends_with(it));
    name == "<init>" && (is_throwable || &**owner == super::program::OBJECT)
        || matches!(&**owner, "Landroid/util/Log;" | "Ljava/io/PrintStream;")
}

impl Call<'_, '_> {
    fn name(&self) -> &str {
        &self.signature.name
    }

    /// The parameters' types, with `T` for text and `L` for any other class.
    fn shape(&self) -> String {
        let letters = self.signature.parameters.iter().map(|it| match &**it {
            STRING | "Ljava/lang/CharSequence;" => "T",
            _ if it.starts_with('L') => "L",
            other => other,
        });
        letters.collect()
    }

    /// The argument at `position`, counting the receiver.
    fn number(&self, position: usize) -> Option<Number> {
        match self.arguments.get(position)? {
            Value::Number(number) => Some(*number),
            Value::Reference(..) => None,
        }
    }

    /// All the arguments, if they are all primitives.
    fn numbers(&self) -> Option<Vec<Number>> {
        (0..self.arguments.len())
            .map(|it| self.number(it))
            .collect()
    }

    /// An argument after a check for null.
    fn object(&mut self, position: usize) -> Option<Handle> {
        self.state.dereference(*self.arguments.get(position)?)
    }

    /// The text of an argument, unless it is null or unknown.
    fn text(&mut self, position: usize) -> Option<Rc<Text>> {
        let object = self.object(position)?;
        self.state.dispatch(object, |class| &**class == STRING);
        let object = &self.state.heap[object];
        let is_text = object.length.is_none() && !object.is_tainted;
        let described = || Some(Text::of(object.content.as_ref()?.iter().copied()).into());
        object.text.clone().or_else(described).filter(|_| is_text)
    }

    /// The primitive in a box.
    fn content(&self, object: Handle) -> Option<Number> {
        let object = &self.state.heap[object];
        Some(
            object
                .parts
                .get(&Step::Content)?
                .number(Sort::of(unboxed(&object.class)?)?),
        )
    }

    fn boolean(&mut self, condition: Number) -> Option<Effect> {
        Some(self.state.terms().boolean(condition).into())
    }

    fn new_string(&mut self, text: impl Into<Rc<Text>>) -> Value {
        let string = Object {
            class: STRING.into(),
            text: Some(text.into()),
            ..Object::default()
        };
        self.state.heap.add(string).into()
    }

    fn returns_text(&mut self, text: impl Into<Rc<Text>>) -> Option<Effect> {
        Some(Effect::Returns(self.new_string(text)))
    }
}
