//! Decides what to take out of a trace next.
//!
//! Plain delta debugging does badly on a user interface, where a tap that opens a screen can only
//! go together with the Back that closes it. So detours go first, and blind halving after them.

use std::collections::BTreeSet;

use crate::session::Error;
use crate::trace::{Gesture, Likeness, Record, Start, TaskKind, Trace};

/// How many traces are kept to fall back on.
const KEPT: usize = 4;

/// Runs a candidate.
pub(super) trait Trial {
    /// The trace of a run of `plan`, if that ends in the crash.
    fn crash(&mut self, plan: Trace) -> Result<Option<Trace>, Error>;
    /// Whether to stop trying.
    fn is_over(&self) -> bool;
    /// Hears of each smaller trace.
    fn note(&self, _smaller: &Trace) {}
}

pub(super) struct Search<'a, T> {
    trial: &'a mut T,
    /// The latest traces of the crash, the smallest last.
    pub found: Vec<Trace>,
}

/// What is to be made small, the most important first.
pub(super) fn size(trace: &Trace) -> [usize; 5] {
    let lives = || trace.lives.iter();
    [
        lives().map(|life| life.inputs().count()).sum(),
        trace.lives.len(),
        tasks(trace, is_upcall).len(),
        lives().map(|life| life.before.len()).sum(),
        files(trace).len(),
    ]
}

fn is_upcall(start: &Start) -> bool {
    start.kind == TaskKind::Upcall
}

/// Each chosen task, as a gesture of its own.
fn tasks(trace: &Trace, is_chosen: fn(&Start) -> bool) -> Vec<Gesture> {
    let lives = trace.lives.iter().enumerate();
    let starts = lives.flat_map(|(number, life)| life.starts().map(move |it| (number, it)));
    let single = |(life, start): (usize, &Start)| Gesture {
        life,
        tasks: vec![start.task],
    };
    starts.filter(|it| is_chosen(it.1)).map(single).collect()
}

fn files(trace: &Trace) -> Vec<(usize, String)> {
    let mut files = BTreeSet::new();
    for (number, life) in trace.lives.iter().enumerate() {
        files.extend(life.records.iter().filter_map(|record| match record {
            Record::File { path, .. } => Some((number, path.clone())),
            _ => None,
        }));
    }
    files.into_iter().collect()
}

fn drop_files(trace: &mut Trace, files: &[(usize, String)]) {
    for (life, gone) in files {
        let is_gone = |it: &Record| matches!(it, Record::File { path, .. } if path == gone);
        trace.lives[*life].records.retain(|it| !is_gone(it));
    }
}

/// What was done to the device before each life, by life and position.
fn preparations(trace: &Trace) -> Vec<(usize, usize)> {
    let lives = trace.lives.iter().enumerate();
    let each = lives.flat_map(|(life, it)| (0..it.before.len()).map(move |at| (life, at)));
    each.collect()
}

fn drop_preparations(trace: &mut Trace, preparations: &[(usize, usize)]) {
    for &(life, at) in preparations.iter().rev() {
        trace.lives[life].before.remove(at);
    }
}

impl<'a, T: Trial> Search<'a, T> {
    /// A search that starts from the last of one or more traces of the crash.
    pub fn new(trial: &'a mut T, found: Vec<Trace>) -> Self {
        Self { trial, found }
    }

    fn best(&self) -> &Trace {
        &self.found[self.found.len() - 1]
    }

    /// Goes on until no single part can go, or the trials are over.
    pub fn shrink(&mut self) -> Result<(), Error> {
        if self.best().lives.len() > 1 {
            self.attempt(Trace::drop_earlier_lives)?;
        }
        let detours = self.best().detours(Likeness::SameLayout);
        if !detours.is_empty() {
            self.attempt(|trace| trace.drop_detours(&detours))?;
        }
        loop {
            self.drop_round_trips()?;
            let before = size(self.best());
            self.halve(Trace::gestures, Trace::drop_gestures)?;
            if size(self.best()) == before {
                break;
            }
        }
        self.halve(|it| tasks(it, Start::is_detail), Trace::drop_gestures)?;
        self.halve(|it| tasks(it, is_upcall), Trace::drop_gestures)?;
        self.halve(preparations, drop_preparations)?;
        self.halve(files, drop_files)
    }

    /// Halves the round trips from the first screen, then those from the next, and so on.
    fn drop_round_trips(&mut self) -> Result<(), Error> {
        let trips = |trace: &Trace| trace.round_trips(Likeness::SameLayout);
        let mut screen = 0;
        while screen < trips(self.best()).len() && !self.trial.is_over() {
            let screens = trips(self.best()).len();
            let from_here =
                |trace: &Trace| trips(trace).into_iter().nth(screen).unwrap_or_default();
            self.halve(from_here, Trace::drop_detours)?;
            // If a screen has gone, another may have taken this one's place.
            screen += usize::from(trips(self.best()).len() >= screens);
        }
        Ok(())
    }

    /// Tries to do without all the parts, then each half, and so on down to each one.
    fn halve<P>(
        &mut self,
        parts_of: impl Fn(&Trace) -> Vec<P>,
        remove: impl Fn(&mut Trace, &[P]),
    ) -> Result<(), Error> {
        let mut parts = parts_of(self.best());
        let mut width = parts.len();
        while !parts.is_empty() && !self.trial.is_over() {
            let (mut at, mut has_shrunk) = (0, false);
            while at < parts.len() {
                let chunk = &parts[at..parts.len().min(at + width)];
                if self.attempt(|trace| remove(trace, chunk))? {
                    (parts, has_shrunk) = (parts_of(self.best()), true);
                } else {
                    at += width;
                }
            }
            if width == 1 && !has_shrunk {
                break;
            }
            width = width.min(parts.len()).div_ceil(2);
        }
        Ok(())
    }

    fn attempt(&mut self, edit: impl FnOnce(&mut Trace)) -> Result<bool, Error> {
        if self.trial.is_over() {
            return Ok(false);
        }
        let mut plan = self.best().clone();
        edit(&mut plan);
        let crashed = self.trial.crash(plan)?;
        let Some(smaller) = crashed.filter(|it| size(it) < size(self.best())) else {
            return Ok(false);
        };
        self.trial.note(&smaller);
        if self.found.len() == KEPT {
            self.found.remove(0);
        }
        self.found.push(smaller);
        Ok(true)
    }
}
