//! Probes the start of each basic block, for coverage.
//!
//! A block ends only at a branch. So one whose call throws counts as run to its end, and code that
//! only an exception reaches has a block of its own.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Probed, Prober, Tables};
use crate::dex::{self, DebugEvent, Item, Operand};

/// The file that these probes write.
pub const OUTPUT: &str = "blocks";

/// Where the blocks of a build are. They are numbered from 0, method by method.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    /// The classes that have code.
    pub classes: Vec<Class>,
    /// The methods that have code, in the order of their blocks.
    pub methods: Vec<Method>,
    /// By block: the lines of its method's source that it has code of.
    pub lines: Vec<Vec<u32>>,
}

/// A class, in the source's names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Class {
    /// `pkg.Class`.
    pub name: String,
    /// The name of its source file.
    pub file: Option<String>,
}

/// A method. What R8 has inlined into it counts as its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Method {
    /// The position of its class.
    pub class: u32,
    /// Its name.
    pub name: String,
    /// The block at its entry.
    pub first: u32,
}

impl Table {
    /// The blocks of the method at this position.
    pub fn blocks_of(&self, method: usize) -> Range<u32> {
        let next = self.methods.get(method + 1);
        self.methods[method].first..next.map_or(self.lines.len() as u32, |next| next.first)
    }
}

/// The blocks that ran in one life, in the order of their first runs.
pub fn read(output: &[u8]) -> impl Iterator<Item = u32> {
    // Each is stored plus one, so that the file's unwritten end is no block.
    let numbers = output.as_chunks().0.iter();
    numbers.map_while(|bytes| u32::from_le_bytes(*bytes).checked_sub(1))
}

#[derive(Default)]
pub(super) struct Blocks {
    table: Table,
    classes: FxHashMap<String, u32>,
}

/// The address of each block's first instruction, with those of its instructions that start a line.
fn split(items: &[Item]) -> Vec<(u32, Vec<u32>)> {
    let mut blocks: Vec<(u32, Vec<u32>)> = Vec::new();
    let (mut starts_block, mut starts_line) = (true, false);
    for item in items {
        match item {
            Item::Label(_) => starts_block = true,
            Item::Debug(event) => starts_line |= matches!(event, DebugEvent::Line(_)),
            Item::Instruction(instruction) => {
                let address = instruction.address.unwrap_or_default();
                match blocks.last_mut() {
                    Some((_, lines)) if !starts_block => {
                        lines.extend(starts_line.then_some(address))
                    }
                    _ => blocks.push((address, vec![address])),
                }
                starts_block =
                    matches!(instruction.operand, Operand::Target(_) | Operand::Cases(_));
                starts_line = false;
            }
        }
    }
    blocks
}

impl Prober for Blocks {
    fn probe(&mut self, method: &mut Probed) -> dex::Result<()> {
        let blocks = split(&method.body.items);
        let Some(frame) = blocks.first().and_then(|it| method.frames(it.0).pop()) else {
            return Ok(());
        };
        let Table { classes, .. } = &mut self.table;
        let class = *self.classes.entry(frame.class.clone()).or_insert_with(|| {
            classes.push(Class {
                name: frame.class,
                file: frame.file,
            });
            classes.len() as u32 - 1
        });
        self.table.methods.push(Method {
            class,
            name: frame.method,
            first: self.table.lines.len() as u32,
        });
        for (start, addresses) in blocks {
            let lines = addresses
                .iter()
                .filter_map(|&it| method.frames(it).pop()?.line);
            let lines: BTreeSet<_> = lines.filter(|line| *line > 0).collect();
            let hit = method.call("Blocks.hit", self.table.lines.len() as i32, &[])?;
            method.before(start, hit);
            self.table.lines.push(Vec::from_iter(lines));
        }
        Ok(())
    }

    fn finish(self: Box<Self>, tables: &mut Tables) {
        tables.blocks = self.table;
    }
}
