//! The text of a spec: a user's file, or one of the built-in channels.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Error, Rule, parser};

/// The files of `specs/` as (name, text), listed by the build script.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/specs.rs"));

/// A spec's text, with the name that messages call it by.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// The file's name or path.
    pub name: String,
    /// The file's content.
    pub text: String,
}

impl Source {
    /// Reads a file in UTF-8, or in UTF-16 with a byte order mark, and checks its syntax.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::Read {
            path: path.to_owned(),
            cause,
        })?;
        let source = Self {
            name: path.display().to_string(),
            text: encoding_rs::UTF_8.decode(&bytes).0.into_owned(),
        };
        if source.parse()?.is_empty() {
            return Err(Error::Empty(path.to_owned()));
        }
        Ok(source)
    }

    /// The specs that every build includes, by file name.
    pub fn built_in() -> Vec<Self> {
        let source = |&(name, text): &(&str, &str)| Self {
            name: format!("specs/{name}"),
            text: text.to_owned(),
        };
        BUILT_IN.iter().map(source).collect()
    }

    /// The spec's rules, in order.
    pub fn parse(&self) -> Result<Vec<Rule>, Error> {
        parser::parse(self)
    }
}
