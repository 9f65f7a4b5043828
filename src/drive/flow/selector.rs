//! Finds the element that a step means, by the rules of Maestro's `Filters`.
//!
//! Patterns match the whole text in any letter case. Of nested matches the deepest counts, and
//! without an index a clickable one comes first.

use std::{fmt, ptr};

use regex::{Regex, RegexBuilder};

use super::yaml::{Fields, Result, Yaml};
use crate::session::Node;

#[derive(Clone, Debug)]
struct Pattern {
    source: String,
    /// `None` if the source is no regular expression, and so only matches itself.
    regex: Option<Regex>,
}

impl Pattern {
    fn parse(yaml: &Yaml) -> Result<Self> {
        let source = yaml.text()?.to_owned();
        if let Some(java) = ["(?=", "(?!", "(?<=", "(?<!", "\\Q"]
            .iter()
            .find(|java| source.contains(**java))
        {
            return Err(yaml.place.error(
                format!("`{java}` in a pattern is not supported"),
                "write the pattern without it",
            ));
        }
        let compile = |pattern: &str| {
            let mut builder = RegexBuilder::new(&format!(r"\A(?:{pattern})\z"));
            builder
                .case_insensitive(true)
                .dot_matches_new_line(true)
                .multi_line(true)
                .build()
                .ok()
        };
        let regex = Regex::new(&source).ok().and_then(|_| compile(&source));
        Ok(Self {
            regex: regex.or_else(|| compile(&regex::escape(&source))),
            source,
        })
    }

    fn matches(&self, text: &str) -> bool {
        self.source == text
            || self
                .regex
                .as_ref()
                .is_some_and(|regex| regex.is_match(text))
    }
}

/// Something that a view is, whatever the others are.
#[derive(Clone, Debug)]
enum Quality {
    Text(Pattern),
    Id(Pattern),
    Width(f32, f32),
    Height(f32, f32),
    State(fn(&Node) -> bool, bool),
}

impl Quality {
    fn holds(&self, node: &Node) -> bool {
        match self {
            Self::Text(pattern) => [&node.text, &node.hint, &node.description]
                .into_iter()
                .flatten()
                .any(|text| pattern.matches(text) || pattern.matches(&text.replace('\n', " "))),
            Self::Id(pattern) => node.id.as_deref().is_some_and(|id| {
                pattern.matches(id)
                    || id
                        .rsplit('/')
                        .next()
                        .is_some_and(|entry| pattern.matches(entry))
            }),
            Self::Width(width, tolerance) => (node.bounds.width() - width).abs() <= *tolerance,
            Self::Height(height, tolerance) => (node.bounds.height() - height).abs() <= *tolerance,
            Self::State(is, wanted) => is(node) == *wanted,
        }
    }
}

type Relation = fn(&Node, &Node) -> bool;

const RELATIONS: [(&str, Relation); 6] = [
    ("below", |node, other| node.bounds.top > other.bounds.top),
    ("above", |node, other| node.bounds.top < other.bounds.top),
    ("leftOf", |node, other| node.bounds.left < other.bounds.left),
    ("rightOf", |node, other| {
        node.bounds.left > other.bounds.left
    }),
    ("containsChild", |node, other| {
        node.children.iter().any(|child| ptr::eq(child, other))
    }),
    ("childOf", |node, other| is_within(node, other)),
];

fn is_within(node: &Node, ancestor: &Node) -> bool {
    ancestor
        .children
        .iter()
        .any(|child| ptr::eq(child, node) || is_within(node, child))
}

/// Describes an element.
#[derive(Clone, Debug, Default)]
pub(super) struct Selector {
    qualities: Vec<Quality>,
    relations: Vec<(Relation, Selector)>,
    index: Option<i64>,
    /// The selector as it was written, for messages.
    words: Vec<String>,
}

impl Selector {
    /// Reads a selector that is the whole of `yaml`.
    pub fn parse(yaml: &Yaml) -> Result<Self> {
        let mut fields = yaml.fields("text")?;
        let selector = Self::take(&mut fields)?;
        fields.take("optional");
        fields.take("label");
        fields.finish()?;
        selector.ok_or_else(|| yaml.expected("an element's text, or a selector"))
    }

    /// Takes the keys of a selector from among those of a command.
    pub fn take(fields: &mut Fields) -> Result<Option<Self>> {
        let mut selector = Self::default();
        fields.refuse("css")?;
        if let Some(pattern) = fields.read("text", Pattern::parse)? {
            selector.add(format!("text {:?}", pattern.source), Quality::Text(pattern));
        }
        if let Some(pattern) = fields.read("id", Pattern::parse)? {
            selector.add(format!("id {:?}", pattern.source), Quality::Id(pattern));
        }
        let tolerance = fields.count("tolerance")?.unwrap_or(0) as f32;
        if let Some(width) = fields.count("width")? {
            selector.add(
                format!("width {width}"),
                Quality::Width(width as f32, tolerance),
            );
        }
        if let Some(height) = fields.count("height")? {
            selector.add(
                format!("height {height}"),
                Quality::Height(height as f32, tolerance),
            );
        }
        type Test = fn(&Node) -> bool;
        let states: [(&str, Test); 4] = [
            ("enabled", |node| node.enabled),
            ("selected", |node| node.selected),
            ("checked", |node| node.checked),
            ("focused", |node| node.focused),
        ];
        for (key, is) in states {
            if let Some(wanted) = fields.flag(key)? {
                selector.add(format!("{key} {wanted}"), Quality::State(is, wanted));
            }
        }
        let traits: [(&str, Test); 3] = [
            ("text", |node| node.text.is_some()),
            ("square", |node| {
                (1.0 - node.bounds.width() / node.bounds.height()).abs() < 0.03
            }),
            ("long-text", |node| {
                node.text
                    .as_ref()
                    .is_some_and(|text| text.chars().count() > 200)
            }),
        ];
        if let Some(yaml) = fields.take("traits") {
            for word in yaml.text()?.split_whitespace() {
                let found = traits
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(&word.replace('_', "-")));
                let (name, is) = found.ok_or_else(|| {
                    yaml.place
                        .unknown("trait", word, traits.map(|(name, _)| name))
                })?;
                selector.add(format!("trait {name}"), Quality::State(*is, true));
            }
        }
        for (key, relation) in RELATIONS {
            if let Some(other) = fields.read(key, Self::parse)? {
                selector.relate(key, relation, other);
            }
        }
        for yaml in fields
            .read("containsDescendants", Yaml::list)?
            .unwrap_or_default()
        {
            selector.relate(
                "containing",
                |node, other| is_within(other, node),
                Self::parse(yaml)?,
            );
        }
        selector.index = fields.read("index", |index| index.parse("a whole number"))?;
        selector
            .words
            .extend(selector.index.map(|index| format!("index {index}")));
        Ok(Some(selector).filter(|selector| !selector.words.is_empty()))
    }

    fn add(&mut self, words: String, quality: Quality) {
        self.words.push(words);
        self.qualities.push(quality);
    }

    fn relate(&mut self, word: &str, relation: Relation, other: Self) {
        self.words.push(format!("{word} ({other})"));
        self.relations.push((relation, other));
    }

    /// The matches among `nodes`, best first.
    pub fn find<'a>(&self, nodes: &[&'a Node]) -> Vec<&'a Node> {
        let has_qualities = |node: &Node| self.qualities.iter().all(|quality| quality.holds(node));
        let is_deepest = |node: &Node| !node.tree().into_iter().skip(1).any(has_qualities);
        let mut found = nodes.to_vec();
        if !self.qualities.is_empty() {
            found.retain(|node| has_qualities(node) && is_deepest(node));
        }
        for (relation, other) in &self.relations {
            let others = other.find(nodes);
            found.retain(|node| others.iter().any(|other| relation(node, other)));
        }
        let Some(index) = self.index else {
            found.sort_by_key(|node| !node.clickable);
            return found;
        };
        found.sort_by_key(|node| (node.bounds.top as i32, node.bounds.left as i32));
        let index = if index < 0 {
            index + found.len() as i64
        } else {
            index
        };
        usize::try_from(index)
            .ok()
            .and_then(|index| found.get(index).copied())
            .into_iter()
            .collect()
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words.join(", "))
    }
}
