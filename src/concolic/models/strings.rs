//! `String`, any other `CharSequence` whose text is known, `TextUtils` and the string builders.

use std::rc::Rc;

use super::characters::change_case;
use super::{Call, Effect, Text, digits, unboxed};
use crate::concolic::follow::{Object, Value};
use crate::concolic::path::Cause;
use crate::concolic::program::STRING;
use crate::concolic::term::{Number, Terms};
use crate::concolic::variable::Step;

impl Call<'_, '_> {
    pub(super) fn string(&mut self, class: &str) -> Option<Effect> {
        let (signature, shape) = (self.signature, self.shape());
        match (class, &*signature.name, &*shape) {
            (STRING, "<init>", "T" | "[C") | (STRING, "valueOf" | "copyValueOf", _)
                if shape.len() <= 2 =>
            {
                let text = self.printed(self.arguments.len() - 1)?;
                if !self.has_receiver {
                    return self.returns_text(text);
                }
                let string = self.arguments[0].object()?;
                self.state.heap[string].text = Some(text);
                Some(Effect::Concrete)
            }
            ("Landroid/text/TextUtils;", "isEmpty", "T")
            | ("Landroid/text/TextUtils;" | "Ljava/util/Objects;", "equals", _) => {
                let text = self.text(0)?;
                let other = if shape == "T" {
                    Text::of([]).into()
                } else {
                    self.text(1)?
                };
                let is_equal = text.equals(self.state.terms(), &other);
                self.boolean(is_equal)
            }
            (_, "length" | "isEmpty" | "charAt" | "toString" | "subSequence", _) | (STRING, ..)
                if self.has_receiver =>
            {
                let text = self.text(0)?;
                self.query(&text, &shape)
                    .or_else(|| self.derive(&text, &shape))
            }
            _ => None,
        }
    }

    /// The methods that answer with a number.
    fn query(&mut self, text: &Text, shape: &str) -> Option<Effect> {
        let signature = self.signature;
        let condition = match (&*signature.name, shape) {
            ("length", "") => return Some(text.length.into()),
            ("isEmpty", "") => self.state.terms().is(text.length, 0),
            ("charAt", "I") => {
                let index = self.number(1)?;
                return Some(match self.state.is_inside(index, text.length) {
                    true => self.state.terms().select(&text.characters, index).into(),
                    false => Effect::Throws,
                });
            }
            ("equals", "L") | ("contentEquals", "T") => {
                let other = self.text(1);
                if shape == "L"
                    && self.arguments[1]
                        .object()
                        .is_none_or(|it| &*self.state.heap[it].class != STRING)
                {
                    return Some(Effect::Concrete);
                }
                text.equals(self.state.terms(), &*other?)
            }
            ("equalsIgnoreCase", "T") => {
                let other = self.text(1)?;
                let [a, b] = [text, &other].map(|it| self.in_case(it, false));
                a?.equals(self.state.terms(), &b?)
            }
            ("startsWith", "T") => {
                let part = self.text(1)?;
                text.has_at(self.state.terms(), 0, &part)
            }
            ("startsWith", "TI") | ("endsWith", "T") => {
                let (part, offset) = (self.text(1)?, self.number(2));
                let terms = self.state.terms();
                let offset = offset.unwrap_or_else(|| terms.subtract(text.length, part.length));
                let (found, is_inside) = (
                    text.find(terms, &part, offset, false),
                    terms.at_most(Number::int(0), offset),
                );
                let is_there = terms.equal(found, offset);
                terms.and(is_inside, is_there)
            }
            ("contains", "T") => {
                let found = self.search(text, false)?;
                self.state.terms().at_most(Number::int(0), found)
            }
            (name @ ("indexOf" | "lastIndexOf"), "I" | "T" | "II" | "TI") => {
                return Some(self.search(text, name == "lastIndexOf")?.into());
            }
            ("hashCode", "") => {
                let hash = text.fold(
                    self.state.terms(),
                    Number::int(0),
                    |terms, hash, _, character| {
                        let scaled = terms.multiply(hash, Number::int(31));
                        terms.add(scaled, character)
                    },
                );
                return Some(hash.into());
            }
            ("compareTo", "T" | "L") => {
                let other = self.text(1)?;
                return Some(order(self.state.terms(), text, &other).into());
            }
            _ => return None,
        };
        self.boolean(condition)
    }

    fn search(&mut self, text: &Text, is_backwards: bool) -> Option<Number> {
        let part = match self.number(1) {
            // Anything larger is a pair of surrogates.
            Some(character) if character.bits <= 0xffff => Text::exactly(vec![character]).into(),
            Some(_) => return None,
            None => self.text(1)?,
        };
        let from = self
            .number(2)
            .unwrap_or(Number::int(if is_backwards { i32::MAX } else { 0 }));
        let terms = self.state.terms();
        let is_past = terms.less(text.length, from);
        let from = if self.arguments.len() > 2 {
            terms.choose(is_past, text.length, from)
        } else {
            from
        };
        Some(text.find(terms, &part, from, is_backwards))
    }

    /// The methods that answer with text or an array.
    fn derive(&mut self, text: &Rc<Text>, shape: &str) -> Option<Effect> {
        let signature = self.signature;
        let derived = match (&*signature.name, shape) {
            ("toString" | "intern", "") => return self.returns_text(text.clone()),
            ("substring" | "subSequence", "I" | "II") => {
                let (from, to) = (self.number(1)?, self.number(2).unwrap_or(text.length));
                if !self.state.is_range(from, to, text.length) {
                    return Some(Effect::Throws);
                }
                text.slice(self.state.terms(), from, to)
            }
            ("concat", "T") => {
                let other = self.text(1)?;
                text.join(self.state.terms(), &other)?
            }
            ("trim", "") => trim(self.state.terms(), text),
            (name @ ("toUpperCase" | "toLowerCase"), "" | "L") => {
                self.in_case(text, name == "toUpperCase")?
            }
            ("replace", "CC") => {
                let (old, new, terms) = (self.number(1)?, self.number(2)?, self.state.terms());
                text.map(|character| {
                    let is_old = terms.equal(character, old);
                    terms.choose(is_old, new, character)
                })
            }
            ("replace" | "replaceAll", "TT") => {
                let (old, new) = (
                    self.literal(1, signature.name == "replaceAll")?,
                    self.text(2)?,
                );
                let is_plain = !new.is_symbolic()
                    && new.units().all(|it| it != '$' as i64 && it != '\\' as i64);
                let pieces = is_plain.then(|| self.cut(text, old, true))?;
                let pieces = pieces.iter().flat_map(|it| [&*new, it]).skip(1);
                pieces
                    .into_iter()
                    .try_fold(Text::of([]), |all, it| all.join(self.state.terms(), it))?
            }
            ("split", "T") => return self.split(text),
            ("toCharArray", "") => return Some(self.new_array("[C", text)),
            ("getBytes", "") => {
                self.assume_ascii(text)?;
                return Some(self.new_array("[B", text));
            }
            _ => return None,
        };
        self.returns_text(derived)
    }

    fn new_array(&mut self, class: &str, text: &Text) -> Effect {
        let parts = (0..)
            .map(Step::Element)
            .zip(text.present().iter().map(|&it| it.into()))
            .collect();
        let array = Object {
            class: class.into(),
            length: Some(text.length),
            parts,
            ..Object::default()
        };
        Effect::Returns(self.state.heap.add(array).into())
    }

    /// The one constant character that an argument stands for.
    fn literal(&mut self, position: usize, is_pattern: bool) -> Option<i64> {
        let is_special = |unit: i64| b".$|()[{^?*+\\".iter().any(|&it| unit == i64::from(it));
        let text = self.text(position).filter(|it| !it.is_symbolic())?;
        match text.units().collect::<Vec<_>>()[..] {
            [only] if !(is_pattern && is_special(only)) => Some(only),
            [0x5c, escaped] if is_pattern && is_special(escaped) => Some(escaped),
            _ => None,
        }
    }

    /// The pieces between separators. How many there are is a decision, and if `is_pinned` so is
    /// where each one ends, which keeps their room small enough to join them again.
    fn cut(&mut self, text: &Text, separator: i64, is_pinned: bool) -> Vec<Text> {
        let (mut pieces, mut from) = (Vec::new(), Number::int(0));
        loop {
            let found = text.find(self.state.terms(), &Text::of([separator]), from, false);
            let is_last = self.state.terms().less(found, Number::int(0));
            if self.state.check(is_last) {
                pieces.push(text.slice(self.state.terms(), from, text.length));
                return pieces;
            }
            let to = if is_pinned {
                Number::int(self.state.pin(found))
            } else {
                found
            };
            pieces.push(text.slice(self.state.terms(), from, to));
            from = self.state.terms().add(to, Number::int(1));
        }
    }

    fn split(&mut self, text: &Text) -> Option<Effect> {
        let separator = self.literal(1, true)?;
        let mut pieces = self.cut(text, separator, false);
        let drops_empty = pieces.len() > 1;
        while let Some(last) = pieces.last().filter(|_| drops_empty) {
            let is_empty = self.state.terms().is(last.length, 0);
            if !self.state.check(is_empty) {
                break;
            }
            pieces.pop();
        }
        let array = self.state.heap.predict("[Ljava/lang/String;");
        for (index, piece) in (0..).zip(pieces) {
            let piece = self.new_string(piece);
            self.state.heap[array]
                .parts
                .insert(Step::Element(index), piece);
        }
        Some(Effect::Returns(array.into()))
    }

    pub(super) fn assume_ascii(&mut self, text: &Text) -> Option<()> {
        let is_ascii = text.all(self.state.terms(), |terms, _, it| terms.within(it, 0, 127));
        self.state.branch(is_ascii, Cause::Assumed).then_some(())
    }

    fn in_case(&mut self, text: &Text, is_upper: bool) -> Option<Text> {
        self.assume_ascii(text)?;
        Some(text.map(|it| change_case(self.state.terms(), it, is_upper)))
    }

    /// An argument as `String.valueOf` prints it.
    fn printed(&mut self, position: usize) -> Option<Rc<Text>> {
        let ty = self
            .signature
            .parameters
            .get(position - usize::from(self.has_receiver))?;
        if let Some(number) = self.number(position) {
            return digits::print(self.state.terms(), number, ty).map(Rc::new);
        }
        let Some(object) = self.object(position) else {
            return Some(Text::of("null".bytes().map(i64::from)).into());
        };
        if ty == "[C" {
            let length = self.state.heap[object].length?;
            let characters = (0..self.state.pin(length))
                .map(|it| Some(self.state.heap[object].element(it)?.int()));
            return Some(Text::exactly(characters.collect::<Option<_>>()?).into());
        }
        match (
            self.content(object),
            unboxed(&self.state.heap[object].class),
        ) {
            (Some(number), Some(ty)) => digits::print(self.state.terms(), number, ty).map(Rc::new),
            _ => self.text(position),
        }
    }

    /// Every builder is followed, since an input may be appended after any number of constants.
    pub(super) fn builder(&mut self) -> Option<Effect> {
        let (signature, shape) = (self.signature, self.shape());
        let builder = self.arguments.first()?.object()?;
        let text = match (&*signature.name, &*shape) {
            ("<init>", "" | "I") => Some(Text::of([]).into()),
            ("<init>", "T") => self.printed(1),
            ("append", _) if self.arguments.len() == 2 => {
                let (start, end) = (self.state.heap[builder].text.clone(), self.printed(1));
                start
                    .zip(end)
                    .and_then(|(start, end)| start.join(self.state.terms(), &end))
                    .map(Rc::new)
            }
            ("reverse", "") => {
                let text = self.text(0)?;
                self.assume_ascii(&text)?;
                self.state.pin(text.length);
                Some(Text::exactly(text.present().iter().rev().copied().collect()).into())
            }
            ("toString", "") if self.state.heap[builder].is_tainted => {
                let string = Object {
                    class: STRING.into(),
                    is_tainted: true,
                    ..Object::default()
                };
                return Some(Effect::Returns(self.state.heap.add(string).into()));
            }
            ("toString", "") if !self.state.heap.is_symbolic(builder.into()) => {
                return Some(Effect::Concrete);
            }
            _ => {
                let text = self.text(0)?;
                return self
                    .query(&text, &shape)
                    .or_else(|| self.derive(&text, &shape));
            }
        };
        let is_tainted = text.is_none()
            && self
                .arguments
                .iter()
                .any(|&it| self.state.heap.is_symbolic(it));
        let object = &mut self.state.heap[builder];
        (object.text, object.is_tainted) = (text, is_tainted);
        Some(Effect::Returns(Value::from(builder)))
    }
}

fn order(terms: &mut Terms, a: &Text, b: &Text) -> Number {
    let pairs = a.characters.iter().zip(&b.characters).enumerate().rev();
    pairs.fold(
        terms.subtract(a.length, b.length),
        |later, (index, (&ours, &theirs))| {
            let (in_a, in_b, is_equal) = (
                a.has(terms, index),
                b.has(terms, index),
                terms.equal(ours, theirs),
            );
            let (in_both, differs) = (terms.and(in_a, in_b), terms.not(is_equal));
            let (decides, difference) = (terms.and(in_both, differs), terms.subtract(ours, theirs));
            terms.choose(decides, difference, later)
        },
    )
}

fn trim(terms: &mut Terms, text: &Text) -> Text {
    let is_visible = |terms: &mut Terms, character| terms.less(Number::int(32), character);
    let to = text.fold(terms, Number::int(0), |terms, to, index, character| {
        let is_visible = is_visible(terms, character);
        terms.choose(is_visible, Number::index(index + 1), to)
    });
    let from = text.characters.iter().enumerate().rev().fold(
        Number::int(0),
        |from, (index, &character)| {
            let (is_there, is_visible) = (text.has(terms, index), is_visible(terms, character));
            let counts = terms.and(is_there, is_visible);
            terms.choose(counts, Number::index(index), from)
        },
    );
    text.slice(terms, from, to)
}
