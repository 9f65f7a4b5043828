//! What a campaign has learnt, kept beside its prefixes so that the next one need not replay them.
//!
//! Block numbers and layouts mean something only for one build. On another, the prefixes alone
//! carry over: each is replayed, and saved again if it still reaches new code.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::folder::{CORPUS, Folder, write_whole};
use super::graph::Graph;
use super::{Error, Point};
use crate::trace::Digest;

const EXTENSION: &str = "graph";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// Names the build, its probes and the kind of device.
    pub build: String,
    pub graph: Graph,
    pub blocks: Vec<u32>,
    pub curve: Vec<Point>,
}

impl Memory {
    /// All that the folder knows of `build`, merged, and every file that it has of any build.
    pub fn recall(folder: &Folder, build: &str, skipped: &mut Vec<String>) -> (Self, Vec<PathBuf>) {
        let mut all = Self {
            build: build.to_owned(),
            ..Self::default()
        };
        let files = folder.files(CORPUS, EXTENSION);
        for path in &files {
            let bytes = fs::read(path).map_err(|cause| cause.to_string());
            let parse = |it: Vec<u8>| serde_json::from_slice(&it).map_err(|it| it.to_string());
            match bytes.and_then(parse) {
                Ok::<Self, _>(one) if one.build == build => {
                    all.graph.merge(one.graph);
                    all.blocks.extend(one.blocks);
                    let length = |curve: &Vec<Point>| curve.last().map(|point| point.ms);
                    all.curve = std::cmp::max_by_key(all.curve, one.curve, length);
                }
                Ok(_) => {}
                Err(cause) => skipped.push(format!("cannot read {}: {cause}", path.display())),
            }
        }
        (all, files)
    }

    /// Writes it, and then removes the files that it takes the place of.
    pub fn keep(&self, folder: &Folder, earlier: &mut Vec<PathBuf>) -> Result<(), Error> {
        let bytes = serde_json::to_vec(self).unwrap_or_default();
        let path = folder.path(CORPUS, &format!("{:.32}.{EXTENSION}", Digest::of(&bytes)));
        write_whole(&path, &bytes)?;
        earlier.retain(|it| *it != path);
        earlier.drain(..).for_each(|it| Folder::remove(&it));
        earlier.push(path);
        Ok(())
    }
}
