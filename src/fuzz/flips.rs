//! Runs the race finder on a campaign's runs, for the crashes that need another schedule.

use std::time::Instant;

use super::Deriver;
use crate::device::Device;
use crate::races::{Options, Search, Subject};
use crate::session::{self, Build, Run};
use crate::trace::{Mode, Trace};

/// How many races are flipped, and how many random schedules are run, for each run examined.
const FLIPS: usize = 6;
const SCHEDULES: usize = 1;

/// A [`Deriver`] that flips each distinct race once.
pub struct Flips<'a> {
    build: &'a Build,
    search: Search,
}

enum Ended {
    Late,
    Failed(session::Error),
}

impl From<session::Error> for Ended {
    fn from(error: session::Error) -> Self {
        Self::Failed(error)
    }
}

impl<'a> Flips<'a> {
    /// `build` has access probes.
    pub fn new(build: &'a Build, seed: u64) -> Self {
        let options = Options {
            limit: FLIPS,
            explore: SCHEDULES,
            seed,
            ..Options::default()
        };
        Self {
            build,
            search: Search::new(options),
        }
    }
}

impl Deriver for Flips<'_> {
    fn derive(
        &mut self,
        device: &mut dyn Device,
        trace: &Trace,
        until: Instant,
    ) -> Result<Vec<Trace>, session::Error> {
        let (build, mut crashed) = (self.build, Vec::new());
        let subject = Subject {
            mode: Mode::Strict,
            trace,
            build,
        };
        let examined = self.search.examine(
            subject,
            &mut |plan| {
                let run = Run {
                    plan: Some(plan),
                    ..Run::default()
                };
                match Instant::now() < until {
                    true => Ok(session::run(device, build, run)?),
                    false => Err(Ended::Late),
                }
            },
            &mut |race| {
                let proof = race.proof.take().filter(|it| it.crash().is_some());
                crashed.extend(proof.as_deref().cloned());
                Ok(())
            },
        );
        match examined {
            Err(Ended::Failed(error)) if crashed.is_empty() => Err(error),
            _ => Ok(crashed),
        }
    }
}
