//! What is wrong with a flow, and where.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A file, and a line and column in it, counted from 1.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Place {
    pub file: Arc<Path>,
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub fn error(&self, message: impl fmt::Display, help: impl Into<String>) -> FlowError {
        FlowError {
            message: format!("{self}: {message}"),
            help: help.into(),
        }
    }

    /// The error for a `word` that is none of `known`.
    pub fn unknown<'a>(
        &self,
        what: &str,
        word: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> FlowError {
        let known: Vec<_> = known.into_iter().collect();
        let help = match crate::spec::closest(word, known.iter().copied()) {
            Some(close) => format!("did you mean `{close}`?"),
            None if known.len() > 30 => "docs/flows.md lists them all".into(),
            None => format!("use one of {}", known.join(", ")),
        };
        self.error(format!("unknown {what} `{word}`"), help)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}

/// Why a flow was refused.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct FlowError {
    /// The file, line and column, and the cause.
    pub message: String,
    /// The way out.
    pub help: String,
}
