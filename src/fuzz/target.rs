//! Steers a campaign toward the frames of a known crash.
//!
//! Two things point the way. Code that has run says how near a state is: a frame's own method, its
//! class, or a class that names that one. And before any of it has run, a widget's text often
//! shares a word with the names in the stack, as "Settings" does with `SettingsActivity`.

use std::collections::BTreeSet;

use serde::Serialize;

use super::constants::Constants;
use super::coverage::{Coverage, Ownership, outer_class};
use crate::instrument::probes::blocks::Table;
use crate::trace::Crash;

const IN_CLASS: f32 = 0.5;
const IN_CALLER: f32 = 0.25;
/// How many times its usual weight an input has for each word that it shares with the target.
const PER_WORD: f32 = 25.0;
/// Words that are in the names of most classes and callbacks.
const EMPTY_WORDS: &str = "activity fragment view main java android create click item run init \
    lambda invoke the and get set app listener impl access";

/// How far a campaign got toward its target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Approach {
    /// The signature of the crash that was looked for.
    pub signature: String,
    /// The signature of the matching crash, if one was found.
    pub found: Option<String>,
    /// The innermost of its frames in the app whose method ran.
    pub closest_frame: Option<String>,
}

pub(super) struct Target {
    crash: Crash,
    /// Its frames in the app, innermost first, each with the first blocks of its methods.
    frames: Vec<(String, Vec<u32>)>,
    /// By method, from 0 to 1.
    closeness: Vec<f32>,
    words: BTreeSet<String>,
}

/// A frame's class and method.
fn place(frame: &str) -> (&str, &str) {
    let name = frame.split('(').next().unwrap_or(frame);
    name.rsplit_once('.').unwrap_or(("", name))
}

/// A name without the numbers of lambdas and anonymous classes, which change between builds.
fn unnumbered(name: &str) -> String {
    let parts = name.split('$').filter(|it| it.parse::<u32>().is_err());
    Vec::from_iter(parts).join("$")
}

fn is_at(frame: &str, class: &str, method: &str) -> bool {
    let (ours, name) = place(frame);
    outer_class(ours) == outer_class(class)
        && unnumbered(ours) == unnumbered(class)
        && unnumbered(name) == unnumbered(method)
}

/// The words of a name or a text, in lower case and without a plural's s.
fn words_of(text: &str) -> BTreeSet<String> {
    let mut spaced = String::new();
    for letter in text.chars() {
        let starts_word = letter.is_uppercase() && spaced.ends_with(char::is_lowercase);
        spaced.extend(starts_word.then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    let spaced = spaced.to_lowercase();
    let words = spaced.split(' ').filter(|word| word.len() > 1);
    words
        .map(|it| {
            it.strip_suffix('s')
                .filter(|it| it.len() > 2)
                .unwrap_or(it)
                .into()
        })
        .collect()
}

impl Target {
    /// `None` if the app has no class of any of the crash's frames.
    pub fn new(
        crash: Crash,
        package: &str,
        (table, ownership): (&Table, &Ownership),
        constants: &Constants,
    ) -> Option<Self> {
        let known: BTreeSet<_> = table
            .classes
            .iter()
            .map(|it| outer_class(&it.name))
            .collect();
        let mut frames: Vec<_> = crash.frames.iter().collect();
        frames.retain(|frame| known.contains(outer_class(place(frame).0)));
        if frames.iter().any(|frame| ownership.owns(place(frame).0)) {
            frames.retain(|frame| ownership.owns(place(frame).0));
        }
        let classes: BTreeSet<_> = frames.iter().map(|it| outer_class(place(it).0)).collect();
        let mut firsts = vec![Vec::new(); frames.len()];
        let closeness = table.methods.iter().map(|method| {
            let class = &table.classes[method.class as usize].name;
            let outer = outer_class(class);
            if let Some(depth) = frames.iter().position(|it| is_at(it, class, &method.name)) {
                firsts[depth].push(method.first);
                return 1.0 - 0.1 * depth.min(4) as f32;
            }
            let named = constants.by_class.get(outer).map(|held| &held.classes);
            match named.is_some_and(|named| classes.iter().any(|it| named.contains(*it))) {
                _ if classes.contains(outer) => IN_CLASS,
                true => IN_CALLER,
                false => 0.0,
            }
        });
        let closeness = closeness.collect();
        let mut words = BTreeSet::new();
        for (class, method) in frames.iter().map(|frame| place(frame)) {
            words.extend(words_of(class.strip_prefix(package).unwrap_or(class)));
            words.extend(&words_of(method) - &words_of(EMPTY_WORDS));
        }
        // "App" may well be a menu's entry, if it is a package's name.
        let empty = &words_of(EMPTY_WORDS) - &words_of("app view activity fragment");
        let frames: Vec<_> = frames.into_iter().cloned().zip(firsts).collect();
        (!frames.is_empty()).then(|| Self {
            words: &words - &empty,
            frames,
            closeness,
            crash,
        })
    }

    /// How near the code in these blocks is.
    pub fn closeness(&self, blocks: &[u32], coverage: &Coverage) -> f32 {
        let methods = blocks.iter().filter_map(|&it| coverage.method_of(it));
        methods.map(|it| self.closeness[it]).fold(0.0, f32::max)
    }

    /// Whether an activity is of a class in the stack.
    pub fn is_in(&self, activity: &str) -> bool {
        let mut frames = self.frames.iter();
        frames.any(|(frame, _)| outer_class(place(frame).0) == outer_class(activity))
    }

    /// By how much to multiply the weight of an input on a widget with this text.
    pub fn pull(&self, text: &str) -> f32 {
        let words = words_of(text);
        let shared = words.intersection(&self.words).count() as f32;
        1.0 + PER_WORD * shared * shared / words.len().max(1) as f32
    }

    /// Whether a crash is the one looked for: the same exception, out of the same method.
    pub fn matches(&self, crash: &Crash) -> bool {
        let is_known = |frame: &&String| self.is_in(place(frame).0);
        let innermost = crash.frames.iter().find(is_known).map(|it| place(it));
        let is_there = innermost.is_some_and(|(class, name)| is_at(&self.frames[0].0, class, name));
        crash.signature == self.crash.signature
            || crash.exception == self.crash.exception && is_there
    }

    pub fn approach(&self, coverage: &Coverage, found: Option<&Crash>) -> Approach {
        let mut frames = self.frames.iter();
        let closest = frames.find(|(_, firsts)| firsts.iter().any(|&it| coverage.has_run(it)));
        Approach {
            signature: self.crash.signature.clone(),
            found: found.map(|crash| crash.signature.clone()),
            closest_frame: closest.map(|(frame, _)| frame.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::coverage::tests::{ownership, table};
    use crate::fuzz::parse_stack;

    fn crash(exception: &str, frames: &[&str]) -> Crash {
        let frames = frames.iter().map(|it| format!("\n at {it}(Main.java:1)"));
        parse_stack(&format!("a.{exception}{}", String::from_iter(frames)), None).unwrap()
    }

    fn target(frames: &[&str]) -> Option<Target> {
        let code = (&table(), &ownership("org.app"));
        Target::new(crash("Bad", frames), "org.app", code, &Constants::default())
    }

    #[test]
    fn the_closest_frame_is_the_innermost_that_ran_whatever_its_number() {
        let frames = [
            "java.util.List.get",
            "org.app.Main$7.run",
            "org.app.Main.start",
        ];
        let target = target(&frames).unwrap();
        let mut coverage = Coverage::new(&table(), &ownership("org.app"));
        let mut closest = |blocks: &[u32]| {
            coverage.add(blocks);
            let frame = target.approach(&coverage, None).closest_frame;
            (
                frame.unwrap_or_default(),
                target.closeness(blocks, &coverage),
            )
        };
        assert_eq!(closest(&[3]), (String::new(), 0.0));
        assert_eq!(
            closest(&[0]),
            ("org.app.Main.start(Main.java:1)".into(), 0.9)
        );
        assert_eq!(
            closest(&[2]),
            ("org.app.Main$7.run(Main.java:1)".into(), 1.0)
        );
    }

    #[test]
    fn a_match_needs_the_exception_and_the_method_but_not_the_caller() {
        let aim = target(&["org.app.Main.start", "org.app.Main$1.run"]).unwrap();
        assert!(aim.matches(&crash("Bad", &["org.app.Main.start"])));
        assert!(!aim.matches(&crash("Other", &["org.app.Main.start"])));
        assert!(!aim.matches(&crash("Bad", &["org.app.Main.stop", "org.app.Main.start"])));
        assert!(aim.pull("Start now") > 10.0 && aim.pull("Stop") == 1.0);
        assert!(target(&["com.elsewhere.Main.start"]).is_none());
    }
}
