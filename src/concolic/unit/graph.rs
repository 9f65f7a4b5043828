//! One call with its concrete inputs, as the runtime builds them and as people read them.

use serde::{Deserialize, Serialize};

use crate::concolic::findings::Inputs;
use crate::concolic::models::unboxed;
use crate::concolic::term::Sort;
use crate::concolic::texts::literal;
use crate::instrument::java_name;

/// A primitive's bits, or an object's position; which it is depends on the declared type.
pub type Slot = i64;
pub const NULL: Slot = -1;

/// `Calls.java` reads this as JSON. Types are descriptors.
#[derive(Serialize, Deserialize)]
pub struct Graph {
    pub class: String,
    pub method: String,
    pub parameters: Vec<String>,
    pub returns: String,
    pub receiver: Option<Slot>,
    pub arguments: Vec<Slot>,
    pub objects: Vec<Node>,
    /// The exceptions that are no failure.
    pub allowed: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    pub class: String,
    #[serde(flatten)]
    pub form: Form,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "form", content = "content", rename_all = "snake_case")]
pub enum Form {
    /// Made without a constructor. Each field has its class, name, type and value.
    Fields(Vec<(String, String, String, Slot)>),
    Array(Vec<Slot>),
    Text(Vec<i64>),
    Box(i64),
    Constant(String),
    /// Made by the constructor without parameters.
    Empty,
    Context,
}

impl Graph {
    /// The receiver and the arguments, each with its type.
    pub fn roots(&self) -> impl Iterator<Item = (&str, Slot)> {
        let arguments = self
            .parameters
            .iter()
            .map(|it| &**it)
            .zip(self.arguments.iter().copied());
        self.receiver
            .map(|it| (&*self.class, it))
            .into_iter()
            .chain(arguments)
    }

    /// Each input in words. An object that is met again is called by the way to its first place.
    pub fn describe(&self, names: &[String]) -> Inputs {
        let mut places = vec![None; self.objects.len()];
        let roots = names.iter().zip(self.roots());
        roots
            .map(|(name, (ty, slot))| (name.clone(), self.words(ty, slot, name, &mut places)))
            .collect()
    }

    fn words(&self, ty: &str, slot: Slot, place: &str, places: &mut [Option<String>]) -> String {
        if Sort::of(ty).is_some() {
            return primitive(ty, slot);
        }
        let Some(Node { class, form }) = self.objects.get(slot as usize) else {
            return "null".into();
        };
        if let Some(first) = &places[slot as usize] {
            return first.clone();
        }
        places[slot as usize] = Some(place.to_owned());
        let name = java_name(class);
        let name = name.rsplit(['.', '$']).next().unwrap_or_default();
        match form {
            Form::Fields(fields) => {
                let fields = fields.iter().map(|(_, field, ty, slot)| {
                    format!(
                        "{field}: {}",
                        self.words(ty, *slot, &format!("{place}.{field}"), places)
                    )
                });
                format!("{name}{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
            Form::Array(elements) => {
                let elements = elements.iter().enumerate();
                let elements = elements.map(|(at, &it)| {
                    self.words(&class[1..], it, &format!("{place}[{at}]"), places)
                });
                format!("[{}]", elements.collect::<Vec<_>>().join(", "))
            }
            Form::Text(units) => literal(units.iter().copied(), '"'),
            Form::Box(bits) => primitive(unboxed(class).unwrap_or("I"), *bits),
            Form::Constant(constant) => format!("{name}.{constant}"),
            Form::Empty => format!("new {name}()"),
            Form::Context => "the application's context".into(),
        }
    }
}

pub fn primitive(ty: &str, bits: i64) -> String {
    match ty {
        "Z" => (bits != 0).to_string(),
        "C" => literal([bits], '\''),
        "F" => format!("{:?}", f32::from_bits(bits as u32)),
        "D" => format!("{:?}", Sort::Double.real(bits)),
        _ => bits.to_string(),
    }
}
