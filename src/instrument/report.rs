//! What the rewriter says about a build. A trace keeps it, to name sites and to state its limits.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Uncovered;
use crate::apk::AppHash;
use crate::spec::Source;

/// What was intercepted in an app, and what could not be.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// The app before it was first instrumented.
    pub original: AppHash,
    /// The user's specs.
    pub specs: Vec<Source>,
    /// Every site whose id the runtime is told, sorted by id.
    pub sites: Vec<Site>,
    /// The number of sites in each channel that has any. A built-in channel does not count the
    /// calls that only a test at run time can tell from another class's method of the same name.
    pub counts: BTreeMap<String, usize>,
    /// What a recording of this app will miss.
    pub uncovered: Vec<Uncovered>,
}

/// One intercepted call, creation, callback or class initialiser, in the source's names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// Positive, unique in the app, and the same in the next build.
    pub id: i32,
    /// The class that it is in, with dots.
    pub class: String,
    /// The name of the method that it is in.
    pub method: String,
    /// What is intercepted: `java.lang.System.nanoTime`, or `new java.util.Date`.
    pub callee: String,
    /// The channel of the first spec line that matches it.
    pub channel: String,
    /// The source file, if the app or its mapping says.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
}
