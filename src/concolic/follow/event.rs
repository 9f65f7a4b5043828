//! Reads what the path probes wrote. `Paths.java` is the other side.
//!
//! The app could have written anything there, and its process may have died in mid-event. Whatever
//! cannot be read is the end.

use std::rc::Rc;

use crate::trace::{SiteId, TaskId};

/// A concrete value at an edge of what the engine can compute.
#[derive(Clone, Copy, Debug)]
pub enum Seen {
    Bits(i64),
    /// An object's number; 0 is null.
    Object(u32),
}

/// What the record and replay runtime did, between two probes.
#[derive(Clone, Copy, Debug)]
pub enum Mark {
    Task(TaskId),
    Value(TaskId, SiteId, i32),
}

/// An object, when it is first seen.
pub struct Description {
    pub id: u32,
    pub class: Rc<str>,
    /// An array's length.
    pub length: Option<u32>,
    /// The characters of a text or of an intent's action, or the elements of a primitive array.
    pub content: Option<Rc<[i64]>>,
}

pub enum Event {
    Thread(u32),
    Enter {
        method: u32,
        depth: u32,
    },
    /// A branch was taken or not. A `goto`, a cast and a lock also say so when they have passed.
    Branch(bool),
    /// A call has returned to the frame at this depth.
    Back(u32),
    Caught {
        depth: u32,
        address: u32,
    },
    Value(Seen),
    Describe(Description),
    Mark(Mark),
    /// The log reached its limit.
    Cut,
}

pub struct Events<'a> {
    bytes: &'a [u8],
    classes: Vec<Rc<str>>,
}

impl<'a> Events<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            classes: Vec::new(),
        }
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.bytes.split_first_chunk()?;
        self.bytes = rest;
        Some(*first)
    }

    fn word(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    fn long(&mut self) -> Option<i64> {
        self.take().map(i64::from_le_bytes)
    }

    fn unit(&mut self) -> Option<u16> {
        self.take().map(u16::from_le_bytes)
    }

    fn description(&mut self) -> Option<Description> {
        let (id, class) = (self.word()?, self.word()? as usize);
        if class == self.classes.len() {
            let units: Option<Vec<_>> = (0..self.word()?).map(|_| self.unit()).collect();
            let name = String::from_utf16_lossy(&units?).replace('.', "/");
            self.classes.push(
                if name.starts_with('[') {
                    name
                } else {
                    format!("L{name};")
                }
                .into(),
            );
        }
        let class = self.classes.get(class)?.clone();
        let length = Some(self.word()?).filter(|&it| it != u32::MAX);
        let content = match self.word()? {
            u32::MAX => None,
            count if length.is_some() => {
                Some((0..count).map(|_| self.long()).collect::<Option<_>>()?)
            }
            count => Some(
                (0..count)
                    .map(|_| self.unit().map(i64::from))
                    .collect::<Option<_>>()?,
            ),
        };
        Some(Description {
            id,
            class,
            length,
            content,
        })
    }
}

impl Iterator for Events<'_> {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        let [tag] = self.take()?;
        Some(match tag {
            1 => Event::Thread(self.word()?),
            2 => Event::Enter {
                method: self.word()?,
                depth: self.word()?,
            },
            3 | 4 => Event::Branch(tag == 4),
            5 => Event::Back(self.word()?),
            6 => Event::Caught {
                depth: self.word()?,
                address: self.word()?,
            },
            7 => Event::Value(Seen::Bits((self.word()? as i32).into())),
            8 => Event::Value(Seen::Bits(self.long()?)),
            9 => Event::Value(Seen::Object(self.word()?)),
            10 => Event::Describe(self.description()?),
            11 => Event::Mark(Mark::Task(TaskId(self.long()?))),
            12 => Event::Mark(Mark::Value(
                TaskId(self.long()?),
                SiteId(self.word()? as i32),
                self.word()? as i32,
            )),
            13 => Event::Cut,
            _ => return None,
        })
    }
}
