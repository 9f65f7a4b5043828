//! Reads a flow's file: its header, its variables and its subflows.
//!
//! Maestro evaluates `${...}` as JavaScript while it runs. Only plain variables are supported
//! here, and they are filled in now, so that every mistake shows before the app starts.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::Flow;
use super::command::Step;
use super::error::{FlowError, Place};
use super::yaml::{self, Content, Result, Yaml};

const MAX_FLOW: u64 = 4 << 20;
const MAX_DEPTH: usize = 16;
const MAX_STEPS: usize = 100_000;
/// The longest text, once its variables are filled in.
const MAX_TEXT: usize = 64 << 10;

pub(super) type Variables = BTreeMap<String, String>;

/// What is gathered over a flow and its subflows.
#[derive(Default)]
pub(super) struct Loader {
    pub apps: Vec<(String, Place)>,
    pub variables: Variables,
    depth: usize,
    steps: usize,
}

impl Flow {
    /// Reads and checks the flow in `path`. `variables` give `${NAME}` its value.
    pub fn read(path: &Path, variables: Variables) -> Result<Self> {
        let text = read_text(path).map_err(|cause| FlowError {
            message: format!("cannot read the flow {}: {cause}", path.display()),
            help: "pass a Maestro flow: a YAML file of at most 4 MiB".into(),
        })?;
        Self::parse(path, &text, variables)
    }

    /// Checks the flow `text`, whose subflows and files are found beside `path`.
    pub fn parse(path: &Path, text: &str, variables: Variables) -> Result<Self> {
        let mut loader = Loader {
            variables,
            ..Loader::default()
        };
        let steps = loader.file(path, text)?;
        Ok(Self {
            apps: loader.apps,
            steps,
        })
    }

    /// Refuses a flow that names any app but `package`.
    pub fn check_app(&self, package: &str) -> Result<()> {
        self.apps
            .iter()
            .find(|(app, _)| app != package)
            .map_or(Ok(()), |(app, place)| {
                Err(place.error(
                    format!("the flow drives {app}, but the APK is {package}"),
                    "correct the appId, or pass that app",
                ))
            })
    }
}

/// Reads a file of at most `limit` bytes.
pub(super) fn read_bytes(path: &Path, limit: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(limit + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(std::io::ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}

/// Reads a text file that a person wrote, of at most 4 MiB.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    let bytes = read_bytes(path, MAX_FLOW)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(std::io::Error::other(
            "it is not text in UTF-8, or in UTF-16 with a byte order mark",
        )),
    }
}

impl Loader {
    fn file(&mut self, path: &Path, text: &str) -> Result<Vec<Step>> {
        let start = Place {
            file: path.into(),
            line: 1,
            column: 1,
        };
        let form = "write `appId: PACKAGE`, a line `---`, and then a list of commands";
        match &yaml::documents(path, text)?[..] {
            [commands] if !commands.is_map() => self.steps(commands),
            [header, commands] => {
                let outer = self.variables.clone();
                let (mut steps, last) = self.header(header)?;
                steps.extend(self.steps(commands)?);
                steps.extend(last);
                self.variables = outer;
                Ok(steps)
            }
            [] | [_] => Err(start.error("the flow has no commands", form)),
            [_, _, third, ..] => Err(third.place.error("the flow has a third section", form)),
        }
    }

    /// Returns the steps to run first and last. Like Maestro, it ignores keys that it does not know.
    fn header(&mut self, header: &Yaml) -> Result<(Vec<Step>, Vec<Step>)> {
        let mut fields = header.fields("")?;
        fields.refuse("url")?;
        fields.read("env", |env| self.define(env))?;
        fields.read("appId", |app| self.name_app(app))?;
        let first = fields.read("onFlowStart", |steps| self.steps(steps))?;
        let last = fields.read("onFlowComplete", |steps| self.steps(steps))?;
        Ok((first.unwrap_or_default(), last.unwrap_or_default()))
    }

    pub fn define(&mut self, env: &Yaml) -> Result<()> {
        for (name, value) in env.entries()? {
            let value = if value.is_empty() {
                String::new()
            } else {
                self.expand(value)?.text()?.into()
            };
            self.variables.insert(name.text()?.into(), value);
        }
        Ok(())
    }

    pub fn name_app(&mut self, app: &Yaml) -> Result<()> {
        self.apps
            .push((self.expand(app)?.text()?.trim().into(), app.place.clone()));
        Ok(())
    }

    pub fn steps(&mut self, list: &Yaml) -> Result<Vec<Step>> {
        self.steps += list.list()?.len();
        self.depth += 1;
        if self.depth > MAX_DEPTH || self.steps > MAX_STEPS {
            return Err(list.place.error(
                "the flow nests too deeply or has too many steps",
                "check whether a flow runs itself",
            ));
        }
        let steps = list.list()?.iter().map(|step| self.step(step)).collect();
        self.depth -= 1;
        steps
    }

    /// The steps of the flow that `file` names, relative to the flow that names it.
    pub fn subflow(&mut self, file: &Yaml) -> Result<Vec<Step>> {
        let (path, text) = beside(file, read_text)?;
        self.file(&path, &text)
    }

    /// Fills in variables, except in nested commands, which may have variables of their own.
    pub fn expand(&self, yaml: &Yaml) -> Result<Yaml> {
        let content = match &yaml.content {
            Content::Scalar(text, plain) if text.contains("${") => {
                Content::Scalar(self.fill(text, &yaml.place)?.into(), *plain)
            }
            Content::List(items) => Content::List(
                items
                    .iter()
                    .map(|item| self.expand(item))
                    .collect::<Result<_>>()?,
            ),
            Content::Map(_) => {
                let mut items = Vec::new();
                for (key, value) in yaml.entries()? {
                    let is_nested = key.text()?.eq_ignore_ascii_case("commands");
                    items.extend([
                        key.clone(),
                        if is_nested {
                            value.clone()
                        } else {
                            self.expand(value)?
                        },
                    ]);
                }
                Content::Map(items)
            }
            other => other.clone(),
        };
        Ok(Yaml {
            place: yaml.place.clone(),
            content,
        })
    }

    fn fill(&self, text: &str, place: &Place) -> Result<String> {
        static SCRIPT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\\?\$\{([^$}]*)\}").expect("a valid pattern"));
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"^\s*(\w+)\s*(?:\|\|\s*["']([^"']*)["']\s*)?$"#).expect("a valid pattern")
        });
        let (mut filled, mut rest) = (String::new(), 0);
        for script in SCRIPT.captures_iter(text) {
            let whole = script.get_match();
            filled += &text[rest..whole.start()];
            rest = whole.end();
            if let Some(escaped) = whole.as_str().strip_prefix('\\') {
                filled += escaped;
                continue;
            }
            let variable = VARIABLE.captures(&script[1]).ok_or_else(|| {
                place.error(
                    format!("JavaScript is not supported: `{}`", whole.as_str()),
                    "use a plain ${NAME}, or ${NAME || \"default\"}",
                )
            })?;
            let (name, default) = (
                &variable[1],
                variable.get(2).map(|default| default.as_str()),
            );
            let value = self.variables.get(name).map(String::as_str);
            filled += value
                .filter(|value| !value.is_empty())
                .or(default)
                .or(value)
                .ok_or_else(|| {
                    place.error(
                        format!("the variable {name} has no value"),
                        format!("pass --env {name}=VALUE, or set it under `env:`"),
                    )
                })?;
            if filled.len() > MAX_TEXT {
                return Err(place.error("this text grows past 64 KiB", "shorten its variables"));
            }
        }
        Ok(filled + &text[rest..])
    }
}

/// Reads the file that `name` names, relative to the flow that it is in.
pub(super) fn beside<T>(
    name: &Yaml,
    read: impl FnOnce(&Path) -> std::io::Result<T>,
) -> Result<(std::path::PathBuf, T)> {
    let path = name.place.file.with_file_name("").join(name.text()?);
    match read(&path) {
        Ok(content) => Ok((path, content)),
        Err(cause) => Err(name.place.error(
            format!("cannot read {}: {cause}", path.display()),
            "paths are relative to the flow's folder",
        )),
    }
}
