//! EventRacer's binary action log. It holds a trace rather than races, so they are worked out
//! here: two events that use a variable, one of them writing, with no path of arcs between them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claim, Parsed, Side, member, qualified};
use crate::races::reach::Reach;

const ENTER: i32 = 0;
const EXIT: i32 = 1;
const READ: i32 = 2;
const WRITE: i32 = 3;

/// How many earlier uses of a variable each is compared with.
const REMEMBERED: usize = 16;

struct Log<'a>(&'a [u8]);

/// An event, by its position; the scope that it was in; and whether it wrote.
type Use = (usize, Option<i32>, bool);

impl<'a> Log<'a> {
    fn int(&mut self) -> Option<i32> {
        Some(i32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }

    fn count(&mut self) -> Option<usize> {
        self.int()?.try_into().ok()
    }

    /// Strings that end in NUL and go by their offsets.
    fn strings(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?;
        let strings = self.0.split_off(..length)?;
        self.int().map(|_hash_size| strings)
    }
}

fn string(strings: &[u8], offset: i32) -> Option<String> {
    let text = strings
        .get(usize::try_from(offset).ok()?..)?
        .split(|byte| *byte == 0)
        .next()?;
    Some(String::from_utf8_lossy(text).into())
}

pub(super) fn parse(bytes: &[u8]) -> Parsed {
    let mut log = Log(bytes);
    races(&mut log).ok_or_else(|| {
        let offset = bytes.len() - log.0.len();
        (
            1,
            format!(
                "this is not text, and as an EventRacer action log it is damaged at byte {offset}"
            ),
        )
    })
}

fn races(log: &mut Log) -> Option<Vec<(usize, Claim)>> {
    let (variables, scopes) = (log.strings()?, log.strings()?);
    let (events, arcs) = (log.count()?, log.count()?);
    let mut tails: FxHashMap<i32, Vec<i32>> = FxHashMap::default();
    for _ in 0..arcs {
        let (tail, head, _duration) = (log.int()?, log.int()?, log.int()?);
        tails.entry(head).or_default().push(tail);
    }
    let mut commands = Vec::new();
    for _ in 0..events {
        let (id, _sort, count) = (log.int()?, log.int()?, log.count()?);
        commands.push((id, log.0.split_off(..count.checked_mul(8)?)?));
    }
    commands.sort_by_key(|it| it.0);
    let (mut reach, mut nodes) = (Reach::default(), FxHashMap::default());
    let mut uses: FxHashMap<i32, Vec<Use>> = FxHashMap::default();
    let (mut found, mut claims) = (FxHashSet::default(), Vec::new());
    for (id, commands) in commands {
        let node = reach.add();
        let earlier = tails
            .get(&id)
            .into_iter()
            .flatten()
            .filter_map(|tail| nodes.get(tail));
        earlier.for_each(|&tail| reach.link(tail));
        nodes.insert(id, node);
        let (mut commands, mut stack) = (Log(commands), Vec::new());
        while let Some((kind, location)) = commands.int().zip(commands.int()) {
            match kind {
                ENTER => stack.push(location),
                EXIT => drop(stack.pop()),
                READ | WRITE => {
                    let (own, uses) = (
                        (node, stack.last().copied(), kind == WRITE),
                        uses.entry(location).or_default(),
                    );
                    for other in uses
                        .iter()
                        .filter(|it| (it.2 || own.2) && !reach.reaches(it.0, node))
                    {
                        if found.insert((location, other.1, other.2, own.1, own.2)) {
                            claims.push((
                                1,
                                claim(&string(variables, location)?, scopes, [*other, own]),
                            ));
                        }
                    }
                    uses.retain(|it| (it.1, it.2) != (own.1, own.2));
                    uses.drain(..uses.len().saturating_sub(REMEMBERED));
                    uses.push(own);
                }
                _ => {}
            }
        }
    }
    Some(claims)
}

/// A variable is named by its object, as in `pkg.Class[12].field` or `pkg.Class@12.field`.
fn claim(variable: &str, scopes: &[u8], uses: [Use; 2]) -> Claim {
    let (class, field) = qualified(&member(variable));
    let class = class.and_then(|it| it.split(['[', '@']).next().map(str::to_owned));
    let sides = uses.map(|(_, scope, writes)| Side {
        method: scope
            .and_then(|it| string(scopes, it))
            .map(|it| member(&it))
            .filter(|it| it.contains('.')),
        source: None,
        writes: Some(writes),
    });
    Claim {
        class: class.filter(|it| !it.is_empty()),
        field,
        sides,
        ..Claim::default()
    }
}
