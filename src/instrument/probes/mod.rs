//! Probes: code that only a build made for analysis has, with one file for each kind.
//!
//! Sites are found and named in the original code, before any probe exists, so probes change no
//! id. Their hooks must take no ordinal and log nothing, so that a probed build replays a light
//! recording faithfully. What they see goes to a file of their own, beside the log.

pub mod accesses;
pub mod blocks;
mod calls;
mod method;
pub mod paths;

use serde::{Deserialize, Serialize};

use super::Mapping;
use super::hierarchy::Hierarchy;
use crate::dex;
pub(super) use method::Probed;

/// The kinds of probe that a build has. The default is none: a light build, for recording.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Probes {
    /// Fields, arrays and collections, and what orders their use.
    pub accesses: bool,
    /// Basic blocks, for coverage.
    pub blocks: bool,
    /// Every branch and every value from outside, in these classes.
    pub paths: Option<paths::Reach>,
}

impl Probes {
    /// Every kind that applies to a whole app.
    pub fn all() -> Self {
        Self {
            accesses: true,
            blocks: true,
            paths: Some(paths::Reach::App),
        }
    }

    /// Only those that finding races takes.
    pub fn of_accesses() -> Self {
        Self {
            accesses: true,
            ..Self::default()
        }
    }

    /// The names of the files that these probes write, in the runtime's folder.
    pub fn outputs(&self) -> impl Iterator<Item = &'static str> + use<> {
        let kinds = [
            (self.accesses, accesses::OUTPUT),
            (self.blocks, blocks::OUTPUT),
            (self.paths.is_some(), paths::OUTPUT),
        ];
        kinds.into_iter().filter(|it| it.0).map(|it| it.1)
    }
}

/// What the numbers in each kind's output stand for. A kind that is off has an empty table.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tables {
    /// For [`Probes::accesses`].
    pub accesses: accesses::Table,
    /// For [`Probes::blocks`].
    pub blocks: blocks::Table,
}

/// One kind of probe. It sees every method of the app in turn, so it can number them densely.
trait Prober: Send {
    /// Adds probes to one method.
    fn probe(&mut self, method: &mut Probed) -> dex::Result<()>;

    /// Hands over its table.
    fn finish(self: Box<Self>, tables: &mut Tables);
}

/// The probers of one build.
#[derive(Default)]
pub(super) struct Probers(Vec<Box<dyn Prober>>);

impl Probers {
    /// This is each kind's only look at the whole app, which is edited from then on.
    pub fn new(probes: &Probes, app: &Hierarchy, mapping: Option<&Mapping>) -> Self {
        let mut probers: Vec<Box<dyn Prober>> = Vec::new();
        if probes.accesses {
            probers.push(Box::new(accesses::Accesses::new(app, mapping)));
        }
        if probes.blocks {
            probers.push(Box::<blocks::Blocks>::default());
        }
        // It comes last, since it adds instructions that the others must not take for the app's.
        probers.extend(probes.paths.map(|reach| Box::new(reach) as Box<dyn Prober>));
        Self(probers)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn probe(&mut self, method: &mut Probed) -> dex::Result<()> {
        self.0.iter_mut().try_for_each(|it| it.probe(method))
    }

    pub fn finish(self) -> Tables {
        let mut tables = Tables::default();
        self.0.into_iter().for_each(|it| it.finish(&mut tables));
        tables
    }
}
