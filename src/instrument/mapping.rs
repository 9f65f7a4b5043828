//! Reads the `mapping.txt` of R8 or ProGuard, to turn their names back into the source's.
//!
//! A mapping can run to hundreds of megabytes, and few of its classes matter. So only the class
//! lines are indexed, and a class's members are parsed when they are asked for.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::signature::{descriptor, java_name};
use super::{Error, Result};
use crate::dex::Dex;
use crate::spec::Type;

/// The names that R8 gave to one build. It is cheap to clone.
#[derive(Clone)]
pub struct Mapping(Arc<Index>);

struct Index {
    path: PathBuf,
    text: String,
    /// For each new name, where the source's name and the class's members are in the text.
    classes: FxHashMap<String, (Range<usize>, Range<usize>)>,
    /// The source file of each class that states one, by the source's name.
    files: FxHashMap<String, String>,
}

/// A place in a method.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Frame {
    pub class: String,
    pub method: String,
    /// The parameter types in the source's names, joined by commas, if they are known.
    pub parameters: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// A line such as `6:7:void a.B.inlined(int):25:26 -> c`.
struct Member<'a> {
    range: Option<RangeInclusive<u32>>,
    name: &'a str,
    parameters: &'a str,
    source_lines: Option<RangeInclusive<u32>>,
    renamed: &'a str,
    is_synthetic: bool,
}

impl std::fmt::Debug for Mapping {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Mapping({})", self.0.path.display())
    }
}

impl Mapping {
    /// Reads a mapping file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::Mapping {
            path: path.to_owned(),
            cause: cause.to_string(),
        })?;
        Self::parse(path, encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// Indexes the text of a mapping. `path` names it in messages.
    pub fn parse(path: impl Into<PathBuf>, text: String) -> Result<Self> {
        let path = path.into();
        let mut headers: Vec<(&str, Range<usize>, usize)> = Vec::new();
        let mut files = FxHashMap::default();
        let mut end = 0;
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let start = end;
            end += line.len();
            if line.trim_start().starts_with('#') {
                if let (Some(file), Some((_, class, _))) = (source_file(line), headers.last()) {
                    files.insert(text[class.clone()].to_owned(), file);
                }
            } else if !line.starts_with(char::is_whitespace) {
                let header = line
                    .trim_end()
                    .strip_suffix(':')
                    .and_then(|it| it.split_once(" -> "));
                let Some((source, renamed)) = header else {
                    let cause = format!("line {number} is not of the form `a.Source -> b.c:`");
                    return Err(Error::Mapping { path, cause });
                };
                headers.push((renamed, start..start + source.len(), end));
            }
        }
        if headers.is_empty() {
            let cause = "it names no class".into();
            return Err(Error::Mapping { path, cause });
        }
        let ends = headers
            .iter()
            .skip(1)
            .map(|next| next.1.start)
            .chain([text.len()]);
        let classes = headers.iter().zip(ends);
        let classes = classes.map(|((renamed, source, start), end)| {
            (renamed.to_string(), (source.clone(), *start..end))
        });
        let classes = classes.collect();
        Ok(Self(Arc::new(Index {
            path,
            text,
            classes,
            files,
        })))
    }

    /// The whole file, for keeping with a trace.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The source's name for a class, which is `renamed` itself if R8 did not touch it.
    pub fn class<'a>(&'a self, renamed: &'a str) -> &'a str {
        let class = self.0.classes.get(renamed);
        class.map_or(renamed, |(source, _)| &self.0.text[source.clone()])
    }

    pub(super) fn digest(&self) -> String {
        hex::encode(Sha256::digest(&self.0.text))
    }

    /// Refuses the mapping of another build, which would give every site a wrong name.
    pub(super) fn check(&self, files: &[Dex]) -> Result<()> {
        let mut header = self.0.text.lines().take_while(|line| line.starts_with('#'));
        let Some(own) = header.find_map(|line| line.strip_prefix("# pg_map_id:")) else {
            return Ok(());
        };
        let found: Vec<_> = files.iter().flat_map(ids).collect();
        let is_from_d8 = || {
            files
                .iter()
                .any(|dex| markers(dex, "~~D8{").next().is_some())
        };
        let cause = match found.first() {
            _ if found.iter().any(|id| id == own.trim()) => return Ok(()),
            Some(id) => format!(
                "it is for the build {}, and the app is the build {id}",
                own.trim()
            ),
            None if is_from_d8() => "the app was not built with R8".into(),
            None => return Ok(()),
        };
        let path = self.0.path.clone();
        Err(Error::Mapping { path, cause })
    }

    /// The descriptors in the app of the classes that a spec means by `ty`.
    pub(super) fn renamed_types(&self, ty: &Type) -> Vec<String> {
        let written = ty.to_string();
        let element = written.trim_end_matches("[]");
        let brackets = "[".repeat((written.len() - element.len()) / 2);
        let is_meant = |renamed: &&String| {
            let source = self.class(renamed);
            source.ends_with(element) && ty.matches(&format!("{brackets}{}", descriptor(source)))
        };
        let classes = self.0.classes.keys().filter(is_meant);
        classes
            .map(|renamed| format!("{brackets}{}", descriptor(renamed)))
            .collect()
    }

    /// The names in the app of the methods of `class`, a descriptor, that the source calls `name`.
    pub(super) fn renamed_methods(&self, class: &str, name: &str) -> Vec<&str> {
        let members = self.members(&java_name(class));
        let outermost = members
            .chunk_by(Member::is_inlined_in)
            .filter_map(<[_]>::last);
        let named = outermost.filter(|member| member.name.rsplit('.').next() == Some(name));
        named.map(|member| member.renamed).collect()
    }

    /// The source's name for a field, given its class's and its own names in the app.
    pub(super) fn field<'a>(&'a self, class: &str, renamed: &'a str) -> &'a str {
        let body = self.0.classes.get(class).map_or(0..0, |it| it.1.clone());
        let lines = self.0.text[body].lines().map(str::trim);
        let mut members = lines.filter_map(|line| line.split_once(" -> "));
        let found = members.find(|it| it.1 == renamed && !it.0.contains(['(', '#']));
        found
            .and_then(|(source, _)| source.rsplit([' ', '.']).next())
            .unwrap_or(renamed)
    }

    /// The source's frames for one of the app's, innermost first. There is at least one.
    pub(super) fn retrace(&self, frame: &Frame) -> Vec<Frame> {
        let class = self.class(&frame.class);
        let mut members = self.members(&frame.class);
        members.retain(|member| member.renamed == frame.method);
        let stacks = members.chunk_by(Member::is_inlined_in);
        let covers = |stack: &&[Member]| match (&stack[0].range, frame.line) {
            (Some(range), Some(line)) => range.contains(&line),
            _ => false,
        };
        let takes_parameters =
            |stack: &&[Member]| stack[stack.len() - 1].parameters == frame.parameters;
        // Overloads can share a name, and where lines are addresses they share those too.
        let best = stacks
            .rev()
            .max_by_key(|it| (covers(it), takes_parameters(it), it[0].range.is_none()));
        let Some(stack) = best else {
            let is_renamed = self.0.classes.contains_key(&frame.class);
            let file = if is_renamed {
                Some(self.file(class))
            } else {
                frame.file.clone()
            };
            return vec![Frame {
                class: class.to_owned(),
                file,
                ..frame.clone()
            }];
        };
        let is_located = covers(&stack) || stack[0].range.is_none();
        let stack = match stack {
            [.., outermost] if !is_located => std::slice::from_ref(outermost),
            [inner @ .., outermost] if outermost.is_synthetic && !inner.is_empty() => inner,
            whole => whole,
        };
        let source = |member: &Member| {
            let (class, method) = member.name.rsplit_once('.').unwrap_or((class, member.name));
            Frame {
                class: class.to_owned(),
                method: method.to_owned(),
                parameters: member.parameters.to_owned(),
                file: Some(self.file(class)),
                line: frame
                    .line
                    .filter(|_| is_located)
                    .map(|it| member.source_line(it))
                    .filter(|it| *it > 0),
            }
        };
        stack.iter().map(source).collect()
    }

    fn file(&self, class: &str) -> String {
        let simple = class.rsplit('.').next().unwrap_or(class);
        let outer = simple
            .split('$')
            .find(|it| !it.is_empty())
            .unwrap_or(simple);
        self.0
            .files
            .get(class)
            .cloned()
            .unwrap_or_else(|| format!("{outer}.java"))
    }

    fn members(&self, renamed: &str) -> Vec<Member<'_>> {
        let body = self
            .0
            .classes
            .get(renamed)
            .map_or("", |(_, body)| &self.0.text[body.clone()]);
        let mut members: Vec<Member> = Vec::new();
        for line in body.lines().map(str::trim) {
            if !line.starts_with('#') {
                members.extend(Member::parse(line));
            } else if let Some(last) = members.last_mut() {
                last.is_synthetic |= line.contains("com.android.tools.r8.synthesized");
            }
        }
        members
    }
}

impl<'a> Member<'a> {
    /// Parses a method's line. A field's has no parentheses.
    fn parse(line: &'a str) -> Option<Self> {
        let lines = |text: &str| {
            let mut numbers = text.split(':').filter_map(|it| it.parse().ok());
            let first = numbers.next()?;
            Some(first..=numbers.next().unwrap_or(first))
        };
        let (before, rest) = line.split_once('(')?;
        let (parameters, rest) = rest.split_once(')')?;
        let (source_lines, renamed) = rest.split_once(" -> ")?;
        let (range, name) = before.rsplit_once(' ')?;
        Some(Self {
            range: lines(range),
            name,
            parameters,
            source_lines: lines(source_lines),
            renamed,
            is_synthetic: false,
        })
    }

    /// Consecutive lines for one range are a stack of inlined calls, innermost first.
    fn is_inlined_in(&self, next: &Self) -> bool {
        self.range.is_some()
            && (&self.range, self.renamed) == (&next.range, next.renamed)
            && next
                .source_lines
                .as_ref()
                .is_some_and(|it| it.start() == it.end())
    }

    fn source_line(&self, line: u32) -> u32 {
        let Some(source) = &self.source_lines else {
            return line;
        };
        let offset = self
            .range
            .as_ref()
            .map_or(0, |it| line.saturating_sub(*it.start()));
        source.start().saturating_add(offset).min(*source.end())
    }
}

fn source_file(comment: &str) -> Option<String> {
    let json = comment
        .contains("sourceFile")
        .then(|| comment.trim().trim_start_matches('#'))?;
    let json: serde_json::Value = serde_json::from_str(json).ok()?;
    Some(json["fileName"].as_str()?.to_owned())
}

/// A type of the app, given as a descriptor, as its source writes it.
pub(super) fn source_class(mapping: Option<&Mapping>, descriptor: &str) -> String {
    let name = java_name(descriptor);
    let Some(mapping) = mapping else {
        return name;
    };
    let (class, brackets) = name.split_at(name.trim_end_matches("[]").len());
    format!("{}{brackets}", mapping.class(class))
}

/// The ids of the mappings that R8 says it wrote for this file.
pub(super) fn ids(dex: &Dex) -> impl Iterator<Item = String> {
    markers(dex, "~~R8{").filter_map(|marker| {
        let json: serde_json::Value = serde_json::from_str(marker.strip_prefix("~~R8")?).ok()?;
        Some(json["pg-map-id"].as_str()?.to_owned())
    })
}

/// The strings with which the compilers sign their work.
fn markers<'a>(dex: &'a Dex, start: &'static str) -> impl Iterator<Item = &'a str> {
    let strings = dex.pool.string_ids().map(|id| dex.pool.string(id));
    strings.filter(move |string| string.starts_with(start))
}
