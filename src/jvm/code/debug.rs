//! Line numbers and the names of local variables.

use std::collections::BTreeMap;
use std::ops::Range;

use super::emitter::Emitter;
use crate::dex::{DebugEvent, Item};
use crate::jvm::analysis::Kind;
use crate::jvm::constants::{Attributes, Put};

#[derive(Clone, Copy)]
struct Variable<'a> {
    name: &'a str,
    descriptor: &'a str,
    signature: Option<&'a str>,
}

/// A variable, its register and the instructions over which it is in scope.
type Scope<'a> = (Variable<'a>, u16, Range<usize>);

impl<'a> Emitter<'a, '_> {
    /// The tables for the instructions in `range`, which have been emitted.
    pub fn debug_attributes(&mut self, range: Range<usize>) -> Attributes {
        let mut attributes = Attributes::default();
        let lines = self.lines(&range);
        attributes.add_table(
            self.out.constants,
            "LineNumberTable",
            lines.len() / 4,
            &lines,
        );

        let (mut plain, mut generic) = (Vec::new(), Vec::new());
        for (variable, register, scope) in self.scopes().into_iter().take(0xffff) {
            let [start, end] = [scope.start, scope.end].map(|index| self.position(index, &range));
            let local =
                Kind::of(variable.descriptor).and_then(|kind| self.locals.find(register, kind));
            let Some(local) = local.filter(|_| start < end) else {
                continue;
            };
            for (table, ty) in [
                (&mut plain, Some(variable.descriptor)),
                (&mut generic, variable.signature),
            ] {
                let Some(ty) = ty else { continue };
                let [name, ty] = [variable.name, ty].map(|text| self.out.constants.text(text));
                for field in [start as u16, (end - start) as u16, name, ty, local] {
                    table.u16(field);
                }
            }
        }
        for (name, table) in [
            ("LocalVariableTable", plain),
            ("LocalVariableTypeTable", generic),
        ] {
            attributes.add_table(self.out.constants, name, table.len() / 10, &table);
        }
        attributes
    }

    /// Where an instruction starts, clamped to `range`.
    fn position(&self, index: usize, range: &Range<usize>) -> usize {
        let placed = (index < range.end).then(|| self.out.position(index.max(range.start)));
        placed.flatten().unwrap_or(self.end)
    }

    /// The debug events, each with the index of the instruction that it precedes.
    fn events(&self) -> impl Iterator<Item = (usize, DebugEvent)> + use<'a> {
        let mut index = 0;
        self.subject
            .analysis
            .flow
            .body
            .items
            .iter()
            .filter_map(move |item| {
                index += usize::from(matches!(item, Item::Instruction(_)));
                if let Item::Debug(event) = item {
                    Some((index, *event))
                } else {
                    None
                }
            })
    }

    fn lines(&self, range: &Range<usize>) -> Vec<u8> {
        let lines = self.events().filter_map(|(index, event)| match event {
            DebugEvent::Line(line) => Some((index, line)),
            _ => None,
        });
        let events: Vec<_> = lines.collect();
        let mut lines = Vec::with_capacity(events.len());
        for group in events.chunk_by(|a, b| a.0 == b.0) {
            // Of several lines, ART gives the first to the instruction and the last to those after.
            lines.push(group[0]);
            lines.extend(group[1..].last().map(|&(index, line)| (index + 1, line)));
        }
        if lines.is_empty() {
            // ART reports the address in place of a missing line, and R8's mappings count on it.
            let instructions = self.subject.analysis.flow.instructions.iter().enumerate();
            let throwing = instructions.filter(|(_, instruction)| instruction.op.can_throw());
            lines.extend(throwing.filter_map(|(index, it)| Some((index, it.address?))));
        }
        let mut table = Vec::with_capacity(lines.len() * 4);
        for (at, &(index, line)) in lines.iter().enumerate() {
            let next = lines
                .get(at + 1)
                .map_or(self.end, |&(next, _)| self.position(next, range));
            let start = self.position(index, range);
            if start < next {
                table.u16(start as u16);
                table.u16(line as u16);
            }
        }
        table
    }

    fn scopes(&self) -> Vec<Scope<'a>> {
        let (pool, signature) = (self.pool, self.subject.signature);
        let flow = &self.subject.analysis.flow;
        let mut scopes = Vec::new();
        // Each register's latest variable, and where its scope began if it is still open.
        let mut latest: BTreeMap<u16, (Variable, Option<usize>)> = BTreeMap::new();
        let names = flow
            .body
            .parameter_names
            .iter()
            .map(|name| name.map(|name| pool.string(name)));
        let names = signature
            .receiver
            .map(|_| Some("this"))
            .into_iter()
            .chain(names);
        for ((offset, ty, _), name) in signature.arguments(pool).zip(names) {
            if let Some(name) = name {
                let variable = Variable {
                    name,
                    descriptor: pool.descriptor(ty),
                    signature: None,
                };
                latest.insert(flow.body.arguments().start + offset, (variable, Some(0)));
            }
        }

        for (index, event) in self.events() {
            let (DebugEvent::StartLocal(register, _)
            | DebugEvent::EndLocal(register)
            | DebugEvent::RestartLocal(register)) = event
            else {
                continue;
            };
            let before = latest.remove(&register);
            if let Some((variable, Some(start))) = before {
                scopes.push((variable, register, start..index));
            }
            let after = match event {
                DebugEvent::StartLocal(_, local) => local.name.zip(local.ty).map(|(name, ty)| {
                    let signature = local.signature.map(|signature| pool.string(signature));
                    let (name, descriptor) = (pool.string(name), pool.descriptor(ty));
                    (
                        Variable {
                            name,
                            descriptor,
                            signature,
                        },
                        Some(index),
                    )
                }),
                DebugEvent::RestartLocal(_) => before.map(|(variable, _)| (variable, Some(index))),
                _ => before.map(|(variable, _)| (variable, None)),
            };
            latest.extend(after.map(|after| (register, after)));
        }
        let end = flow.instructions.len();
        let open = latest
            .into_iter()
            .filter_map(|(at, (it, start))| Some((it, at, start?..end)));
        scopes.extend(open);
        scopes
    }
}
