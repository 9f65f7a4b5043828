//! YAML as a tree that remembers where each node was written, so that errors can point there.
//!
//! Scalars stay text until their use gives them a type: `inputText: 007` types three characters.

use std::collections::HashMap;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::error::{FlowError, Place};

const MAX_DEPTH: usize = 32;
/// The most nodes in a file, once its aliases are expanded.
const MAX_NODES: usize = 200_000;

pub(super) type Result<T> = std::result::Result<T, FlowError>;

#[derive(Clone, Debug)]
pub(super) struct Yaml {
    pub place: Place,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Empty,
    /// The text, and whether it was written without quotes.
    Scalar(Arc<str>, bool),
    List(Vec<Yaml>),
    /// Keys and values, alternating.
    Map(Vec<Yaml>),
}

/// Parses every document of a file.
pub(super) fn documents(file: &Path, text: &str) -> Result<Vec<Yaml>> {
    let file: Arc<Path> = file.into();
    let place = |mark: &Marker| Place {
        file: file.clone(),
        line: mark.line(),
        column: mark.col() + 1,
    };
    let (mut documents, mut anchors, mut nodes) = (Vec::new(), HashMap::new(), 0);
    // Each unfinished list or map, with its anchor and the count of nodes before it.
    let mut open: Vec<(Yaml, usize, usize)> = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            place(error.marker()).error(
                error.info(),
                "correct the YAML; indent with spaces, and quote text that holds `: ` or ` #`",
            )
        })?;
        let node = |content| Yaml {
            place: place(&span.start),
            content,
        };
        if open.len() > MAX_DEPTH || nodes > MAX_NODES {
            return Err(place(&span.start).error(
                "the flow is too large or too deeply nested",
                "split it with runFlow",
            ));
        }
        nodes += 1;
        let (done, anchor, before) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, _)
                if matches!(&*text, "" | "~" | "null") =>
            {
                (node(Content::Empty), anchor, nodes - 1)
            }
            Event::Scalar(text, style, anchor, _) => (
                node(Content::Scalar(text.into(), style == ScalarStyle::Plain)),
                anchor,
                nodes - 1,
            ),
            Event::SequenceStart(anchor, _) => {
                open.push((node(Content::List(Vec::new())), anchor, nodes));
                continue;
            }
            Event::MappingStart(anchor, _) => {
                open.push((node(Content::Map(Vec::new())), anchor, nodes));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => match open.pop() {
                Some(done) => done,
                None => continue,
            },
            Event::Alias(anchor) => {
                let found: Option<&(Yaml, usize)> = anchors.get(&anchor);
                let (yaml, size) = found.ok_or_else(|| {
                    place(&span.start).error("this alias is inside its own anchor", "write it out")
                })?;
                nodes += size;
                (yaml.clone(), 0, nodes)
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, (done.clone(), nodes - before));
        }
        match open.last_mut() {
            Some((
                Yaml {
                    content: Content::List(items) | Content::Map(items),
                    ..
                },
                ..,
            )) => items.push(done),
            _ if done.is_empty() => {}
            _ => documents.push(done),
        }
    }
    Ok(documents)
}

impl Yaml {
    pub fn is_empty(&self) -> bool {
        matches!(self.content, Content::Empty)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }

    pub fn expected(&self, what: &str) -> FlowError {
        let found = match &self.content {
            Content::Empty => "nothing".into(),
            Content::Scalar(text, _) => format!("`{text}`"),
            Content::List(_) => "a list".into(),
            Content::Map(_) => "keys and values".into(),
        };
        self.place.error(
            format!("expected {what}, found {found}"),
            "docs/flows.md shows the form of each command",
        )
    }

    pub fn text(&self) -> Result<&str> {
        match &self.content {
            Content::Scalar(text, _) => Ok(text),
            _ => Err(self.expected("text")),
        }
    }

    /// A scalar of the type that `what` describes.
    pub fn parse<T: FromStr>(&self, what: &str) -> Result<T> {
        let parsed = self
            .text()
            .ok()
            .and_then(|text| text.trim().replace('_', "").to_lowercase().parse().ok());
        parsed.ok_or_else(|| self.expected(what))
    }

    pub fn number(&self) -> Result<f64> {
        Some(self.parse::<f64>("a number")?)
            .filter(|number| number.is_finite())
            .ok_or_else(|| self.expected("a number"))
    }

    /// The meaning of a word from a fixed list, in any letter case.
    pub fn word<T: Copy>(&self, what: &str, words: &[(&str, T)]) -> Result<T> {
        let text = self.text()?.trim();
        let found = words
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(text));
        found.map(|(_, meaning)| *meaning).ok_or_else(|| {
            self.place
                .unknown(what, text, words.iter().map(|(word, _)| *word))
        })
    }

    pub fn list(&self) -> Result<&[Yaml]> {
        match &self.content {
            Content::List(items) => Ok(items),
            _ => Err(self.expected("a list")),
        }
    }

    /// The keys and values of a map. Nothing counts as an empty map.
    pub fn entries(&self) -> Result<Vec<(&Yaml, &Yaml)>> {
        match &self.content {
            Content::Empty => Ok(Vec::new()),
            Content::Map(items) => Ok(items
                .chunks_exact(2)
                .map(|pair| (&pair[0], &pair[1]))
                .collect()),
            _ => Err(self.expected("keys and values")),
        }
    }

    /// A map whose keys are to be taken one by one. A scalar stands for the value of `main`.
    pub fn fields(&self, main: &'static str) -> Result<Fields<'_>> {
        let mut entries = Vec::new();
        if matches!(self.content, Content::Scalar(..)) && !main.is_empty() {
            entries.push((main, &self.place, self));
        } else {
            for (key, value) in self.entries()? {
                let name = key.text()?;
                if entries
                    .iter()
                    .any(|(other, ..)| name.eq_ignore_ascii_case(other))
                {
                    return Err(key
                        .place
                        .error(format!("`{name}` is given twice"), "remove one"));
                }
                entries.push((name, &key.place, value));
            }
        }
        Ok(Fields {
            place: &self.place,
            entries,
            known: Vec::new(),
        })
    }
}

/// The keys of a map that have not been taken yet. One that nobody takes is an error.
pub(super) struct Fields<'a> {
    pub place: &'a Place,
    entries: Vec<(&'a str, &'a Place, &'a Yaml)>,
    known: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub fn take(&mut self, key: &'static str) -> Option<&'a Yaml> {
        self.known.push(key);
        let index = self
            .entries
            .iter()
            .position(|(name, ..)| name.eq_ignore_ascii_case(key))?;
        Some(self.entries.remove(index).2).filter(|value| !value.is_empty())
    }

    pub fn need(&mut self, key: &'static str) -> Result<&'a Yaml> {
        self.take(key).ok_or_else(|| {
            let misspelt = self
                .entries
                .iter()
                .find(|(name, ..)| crate::spec::closest(name, [key]).is_some());
            match misspelt {
                Some((name, place, _)) => place.unknown("key", name, [key]),
                None => self.place.error(
                    format!("`{key}` is missing"),
                    "docs/flows.md shows the form of each command",
                ),
            }
        })
    }

    /// Reads a key with `read`, if it is there.
    pub fn read<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&'a Yaml) -> Result<T>,
    ) -> Result<Option<T>> {
        self.take(key).map(read).transpose()
    }

    pub fn flag(&mut self, key: &'static str) -> Result<Option<bool>> {
        self.read(key, |value| {
            value.word(
                "flag",
                &[
                    ("true", true),
                    ("false", false),
                    ("yes", true),
                    ("no", false),
                ],
            )
        })
    }

    pub fn count(&mut self, key: &'static str) -> Result<Option<u32>> {
        self.read(key, |value| value.parse("a whole number"))
    }

    /// Refuses a key that Maestro has and Reprise does not.
    pub fn refuse(&mut self, key: &'static str) -> Result<()> {
        match self
            .entries
            .iter()
            .find(|(name, ..)| name.eq_ignore_ascii_case(key))
        {
            Some((_, place, _)) => Err(place.error(
                format!("Maestro's `{key}` is not supported"),
                "remove it; docs/flows.md lists what is",
            )),
            None => Ok(()),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.entries.first().map_or(Ok(()), |(name, place, _)| {
            Err(place.unknown("key", name, self.known))
        })
    }
}
