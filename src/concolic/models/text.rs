//! Text as a symbolic length and a bounded row of symbolic characters.

use crate::concolic::term::{Number, Terms};

/// The most characters that a modelled text may be able to have.
const LONGEST: usize = 256;

#[derive(Debug)]
pub struct Text {
    pub length: Number,
    /// As many as it could ever have. Those from `length` on mean nothing.
    pub characters: Vec<Number>,
    /// It has at least this many on every path.
    pub least: usize,
}

impl Text {
    pub fn of(units: impl IntoIterator<Item = i64>) -> Self {
        Self::exactly(units.into_iter().map(Number::int).collect())
    }

    pub fn exactly(characters: Vec<Number>) -> Self {
        Self {
            length: Number::index(characters.len()),
            least: characters.len(),
            characters,
        }
    }

    pub fn is_symbolic(&self) -> bool {
        self.numbers().any(|it| it.term.is_some())
    }

    /// The characters that it has in this run.
    pub fn present(&self) -> &[Number] {
        &self.characters[..self.characters.len().min(self.length.bits as usize)]
    }

    pub fn units(&self) -> impl Iterator<Item = i64> {
        self.present().iter().map(|it| it.bits)
    }

    /// Its length and present characters.
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        [self.length]
            .into_iter()
            .chain(self.present().iter().copied())
    }

    /// Whether it has a character at `index`.
    pub fn has(&self, terms: &mut Terms, index: usize) -> Number {
        match index < self.least {
            true => Number::truth(true),
            false => terms.less(Number::index(index), self.length),
        }
    }

    /// Whether every character passes `test`.
    pub fn all(
        &self,
        terms: &mut Terms,
        mut test: impl FnMut(&mut Terms, usize, Number) -> Number,
    ) -> Number {
        self.fold(
            terms,
            Number::truth(true),
            |terms, all, index, character| {
                let passes = test(terms, index, character);
                terms.and(all, passes)
            },
        )
    }

    /// Folds over the characters that are there, whatever the length turns out to be.
    pub fn fold(
        &self,
        terms: &mut Terms,
        start: Number,
        mut next: impl FnMut(&mut Terms, Number, usize, Number) -> Number,
    ) -> Number {
        self.characters
            .iter()
            .enumerate()
            .fold(start, |sum, (index, &character)| {
                let (is_there, further) =
                    (self.has(terms, index), next(terms, sum, index, character));
                terms.choose(is_there, further, sum)
            })
    }

    pub fn map(&self, mut change: impl FnMut(Number) -> Number) -> Self {
        Self {
            characters: self.characters.iter().map(|&it| change(it)).collect(),
            ..*self
        }
    }

    /// Whether `part` stands at `offset`. Characters beyond this text's room are left open.
    pub fn has_at(&self, terms: &mut Terms, offset: usize, part: &Self) -> Number {
        let end = terms.add(Number::index(offset), part.length);
        let fits = terms.at_most(end, self.length);
        let agrees = part.all(terms, |terms, index, character| {
            match self.characters.get(offset + index) {
                Some(&own) => terms.equal(own, character),
                None => Number::truth(true),
            }
        });
        terms.and(fits, agrees)
    }

    pub fn equals(&self, terms: &mut Terms, other: &Self) -> Number {
        let (is_as_long, agrees) = (
            terms.equal(self.length, other.length),
            self.has_at(terms, 0, other),
        );
        terms.and(is_as_long, agrees)
    }

    /// The first place of `part` from `from` on, or else the last up to it; -1 if there is none.
    pub fn find(&self, terms: &mut Terms, part: &Self, from: Number, is_backwards: bool) -> Number {
        let mut offsets: Vec<_> = (0..=self.characters.len().saturating_sub(part.least)).collect();
        if !is_backwards {
            offsets.reverse();
        }
        offsets.into_iter().fold(Number::int(-1), |found, offset| {
            let (is_here, offset) = (self.has_at(terms, offset, part), Number::index(offset));
            let counts = if is_backwards {
                terms.at_most(offset, from)
            } else {
                terms.at_most(from, offset)
            };
            let is_here = terms.and(is_here, counts);
            terms.choose(is_here, offset, found)
        })
    }

    /// The characters in a range that has been checked.
    pub fn slice(&self, terms: &mut Terms, from: Number, to: Number) -> Self {
        let length = terms.subtract(to, from);
        let skipped = if from.term.is_none() {
            from.bits as usize
        } else {
            0
        };
        let room = if length.term.is_none() {
            length.bits as usize
        } else {
            self.characters.len().saturating_sub(skipped)
        };
        let characters = (0..room)
            .map(|index| terms.select(self.characters.get(index..).unwrap_or_default(), from));
        Self {
            length,
            characters: characters.collect(),
            least: if length.term.is_none() { room } else { 0 },
        }
    }

    /// `None` if the result could be too long to model.
    pub fn join(&self, terms: &mut Terms, other: &Self) -> Option<Self> {
        let room =
            Some(self.characters.len() + other.characters.len()).filter(|&it| it <= LONGEST)?;
        let mut characters = self.characters.clone();
        characters.resize(room, Number::int(0));
        for length in self.least..=self.characters.len() {
            let is_exact = self.least == self.characters.len();
            let ends_here = if is_exact {
                Number::truth(true)
            } else {
                terms.is(self.length, length as i64)
            };
            for (place, &character) in characters[length..].iter_mut().zip(&other.characters) {
                *place = if is_exact {
                    character
                } else {
                    terms.choose(ends_here, character, *place)
                };
            }
        }
        Some(Self {
            length: terms.add(self.length, other.length),
            characters,
            least: self.least + other.least,
        })
    }
}
