//! `Location` and `Date`, through which a trace's fixes and clock readings reach the app.

use super::{Call, Effect};
use crate::concolic::follow::{Handle, Value};
use crate::concolic::program::{Member, Program};
use crate::concolic::term::{Curve, Number, Operator, Sort};
use crate::concolic::variable::Step;

pub const LOCATION: &str = "Landroid/location/Location;";

/// Where the shadow of a library object keeps the property that `getName` returns.
pub fn getter_field(program: &Program, name: &str) -> Step {
    Step::Field(program.field(Member {
        owner: String::new(),
        name: name.to_lowercase(),
        ty: String::new(),
    }))
}

impl Call<'_, '_> {
    pub(super) fn android(&mut self, class: &str) -> Option<Effect> {
        if !matches!(class, LOCATION | "Ljava/util/Date;") {
            return None;
        }
        let (signature, shape) = (self.signature, self.shape());
        let (name, program) = (&*signature.name, self.state.program);
        if name == "distanceBetween" {
            let results = self.object(4)?;
            let places: Option<Vec<_>> = (0..4).map(|it| self.number(it)).collect();
            let metres = self.distance(&places?);
            // The runtime's own result replaces these bits when the element is read.
            let object = &mut self.state.heap[results];
            (object.content, object.is_approximate) = (None, true);
            object.parts.insert(Step::Element(0), metres.into());
            return Some(Effect::Concrete);
        }
        let object = self.arguments.first()?.object()?;
        match (name, &*shape) {
            ("distanceTo", "L") => {
                let other = self.object(1)?;
                let places = [object, other]
                    .map(|it| ["latitude", "longitude"].map(|name| self.property(it, name)));
                let places: Option<Vec<_>> = places.into_iter().flatten().collect();
                Some(Effect::About(self.distance(&places?)))
            }
            ("set" | "<init>", "L") => {
                let other = self.object(1)?;
                self.state.heap[object].parts = self.state.heap[other].parts.clone();
                Some(Effect::Concrete)
            }
            ("before" | "after", "L") => {
                let other = self.object(1)?;
                let (a, b) = (
                    self.property(object, "time")?,
                    self.property(other, "time")?,
                );
                let terms = self.state.terms();
                let holds = if name == "before" {
                    terms.less(a, b)
                } else {
                    terms.less(b, a)
                };
                self.boolean(holds)
            }
            ("<init>", "J")
            | (
                "setTime" | "setLatitude" | "setLongitude" | "setAltitude" | "setSpeed"
                | "setAccuracy",
                _,
            ) => {
                let field = getter_field(program, name.strip_prefix("set").unwrap_or("time"));
                self.state.heap[object]
                    .parts
                    .insert(field, self.arguments[1]);
                Some(Effect::Concrete)
            }
            (_, "") if class == LOCATION && !name.contains("set") || name == "getTime" => {
                let property = name
                    .strip_prefix("get")
                    .and_then(|it| self.property(object, it));
                Some(property.map_or(Effect::Concrete, Effect::from))
            }
            _ => None,
        }
    }

    fn property(&self, object: Handle, name: &str) -> Option<Number> {
        match self.state.heap[object]
            .parts
            .get(&getter_field(self.state.program, name))?
        {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    fn distance(&mut self, places: &[Number]) -> Number {
        let metres = self
            .state
            .terms()
            .apply(Operator::Curve(Curve::Distance), places);
        self.state.terms().convert(metres, Sort::Float)
    }
}
