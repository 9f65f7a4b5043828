//! Copies of arrays.

use super::{Call, Effect};
use crate::concolic::follow::{Handle, Value};
use crate::concolic::term::{Number, Sort};
use crate::concolic::variable::Step;

impl Call<'_, '_> {
    pub(super) fn array(&mut self, class: &str) -> Option<Effect> {
        match (class, self.name()) {
            ("Ljava/lang/System;", "arraycopy") => {
                let ((source, available), (target, room)) = (self.sized(0)?, self.sized(2)?);
                let (from, to, count) = (self.number(1)?, self.number(3)?, self.number(4)?);
                for (start, length) in [(from, available), (to, room)] {
                    let end = self.state.terms().add(start, count);
                    if !self.state.is_range(start, end, length) {
                        return Some(Effect::Throws);
                    }
                }
                let [from, to, count] = [from, to, count].map(|it| self.state.pin(it));
                self.copy(source, from, target, to, count);
                Some(Effect::Concrete)
            }
            ("Ljava/util/Arrays;", "copyOf") if self.arguments.len() == 2 => {
                self.duplicate(self.number(1))
            }
            (_, "clone") if class.starts_with('[') => self.duplicate(None),
            _ => None,
        }
    }

    /// An array and its length. The references in an input are only known once they are read.
    fn sized(&mut self, position: usize) -> Option<(Handle, Number)> {
        let array = self.object(position)?;
        let object = &self.state.heap[array];
        (object.input.is_none() || Sort::of(object.element_type()).is_some())
            .then_some((array, object.length?))
    }

    fn duplicate(&mut self, length: Option<Number>) -> Option<Effect> {
        let (source, available) = self.sized(0)?;
        let length = length.unwrap_or(available);
        let is_valid = self.state.terms().at_most(Number::int(0), length);
        if !self.state.check(is_valid) {
            return Some(Effect::Throws);
        }
        let class = self.state.heap[source].class.clone();
        let copy = self.state.heap.predict(&class);
        self.state.heap[copy].length = Some(length);
        let is_longer = self.state.terms().less(available, length);
        let count = if self.state.check(is_longer) {
            self.state.pin(available)
        } else {
            length.bits as u32
        };
        self.copy(source, 0, copy, 0, count);
        Some(Effect::Returns(copy.into()))
    }

    fn copy(&mut self, source: Handle, from: u32, target: Handle, to: u32, count: u32) {
        let heap = &mut self.state.heap;
        let offset = |step: &Step, start: u32| match step {
            Step::Element(index) => index.checked_sub(start).filter(|&it| it < count),
            _ => None,
        };
        let is_known = heap[source].content.is_some();
        let moved: Vec<(u32, Value)> = match is_known {
            true => (0..count)
                .filter_map(|it| Some((it, heap[source].element(from + it)?)))
                .collect(),
            false => heap[source]
                .parts
                .iter()
                .filter_map(|(step, &it)| Some((offset(step, from)?, it)))
                .collect(),
        };
        let target = &mut heap[target];
        target.content.take_if(|_| !is_known);
        target.parts.retain(|step, _| offset(step, to).is_none());
        target.parts.extend(
            moved
                .into_iter()
                .map(|(offset, it)| (Step::Element(to + offset), it)),
        );
    }
}
