//! Copies annotations, static values and call sites. What the input shared stays shared.

use rustc_hash::FxHashMap;

use super::Writer;
use super::output::Section;
use crate::dex::bytes::{Cursor, Put, set_u32};
use crate::dex::class::{Access, Class};
use crate::dex::error::Result;
use crate::dex::ids::Table;
use crate::dex::pool::Pool;
use crate::dex::value::{Copier, default_value};

/// Where the items of one section moved to, by their offsets in the input.
type Moved = FxHashMap<u32, u32>;

/// The offsets of the annotation sets of a class and its members, and of its lists of sets.
pub(super) fn sets_and_lists(
    class: &Class,
) -> (impl Iterator<Item = u32>, impl Iterator<Item = u32>) {
    let fields = class.fields.iter().map(|field| field.annotations.0);
    let methods = class.methods.iter().map(|method| method.annotations.0);
    let sets = [class.annotations.0]
        .into_iter()
        .chain(fields)
        .chain(methods);
    let lists = class
        .methods
        .iter()
        .map(|method| method.parameter_annotations.0);
    (
        sets.filter(|&set| set != 0),
        lists.filter(|&list| list != 0),
    )
}

pub(super) fn copy_annotation(
    pool: &Pool,
    offset: u32,
    to: &mut Vec<u8>,
    map: impl FnMut(Table, u32) -> Result<u32>,
) -> Result<()> {
    let mut from = Cursor::at(pool.file, offset)?;
    to.push(from.u8()?);
    Copier { from, to, map }.annotation(0)
}

/// Sorts offsets and drops repeats.
fn distinct(mut offsets: Vec<u32>) -> Vec<u32> {
    offsets.sort_unstable();
    offsets.dedup();
    offsets
}

impl Writer<'_> {
    pub(super) fn annotations(&mut self) -> Result<()> {
        let (mut sets, mut lists) = (Vec::new(), Vec::new());
        for class in self.classes {
            let (own_sets, own_lists) = sets_and_lists(class);
            sets.extend(own_sets);
            lists.extend(own_lists);
        }
        let lists = distinct(lists);
        sets.extend(self.entries(&lists)?.into_iter().filter(|&set| set != 0));
        let sets = distinct(sets);

        let mut items = Moved::default();
        for offset in distinct(self.entries(&sets)?) {
            items.insert(offset, self.out.item(Section::Annotations));
            let map = |table, index| self.numbering.checked(table, index);
            copy_annotation(self.pool, offset, &mut self.out.bytes, map)?;
            self.out.check_size()?;
        }
        let sets = self.offset_lists(Section::AnnotationSets, &sets, &items)?;
        let lists = self.offset_lists(Section::AnnotationSetLists, &lists, &sets)?;
        for position in 0..self.classes.len() {
            self.directory(position, &sets, &lists);
        }
        Ok(())
    }

    /// The entries of distinct lists of offsets.
    fn entries(&self, lists: &[u32]) -> Result<Vec<u32>> {
        let mut entries = Vec::new();
        for &list in lists {
            entries.extend(self.pool.offsets(list)?);
            let possible = entries.len() <= self.pool.file.len() / 4;
            crate::dex::error::ensure(possible, "its annotations overlap")?;
        }
        Ok(entries)
    }

    fn offset_lists(&mut self, section: Section, lists: &[u32], entries: &Moved) -> Result<Moved> {
        let mut moved = Moved::default();
        for &list in lists {
            moved.insert(list, self.out.item(section));
            let offsets = self.pool.offsets(list)?;
            self.out.bytes.u32(offsets.len() as u32);
            offsets.for_each(|offset| self.out.bytes.u32(entries.get(&offset).map_or(0, |&to| to)));
        }
        Ok(moved)
    }

    fn directory(&mut self, position: usize, sets: &Moved, lists: &Moved) {
        let class = self.classes[position];
        let entry = |table, index, old, moved: &Moved| {
            (old != 0).then(|| (self.numbering.of(table, index), moved[&old]))
        };
        let (fields, methods) = (class.fields.iter(), class.methods.iter());
        let mut groups: [Vec<_>; 3] = [
            fields
                .filter_map(|it| entry(Table::Field, it.id.0, it.annotations.0, sets))
                .collect(),
            (methods.clone())
                .filter_map(|it| entry(Table::Method, it.id.0, it.annotations.0, sets))
                .collect(),
            methods
                .filter_map(|it| entry(Table::Method, it.id.0, it.parameter_annotations.0, lists))
                .collect(),
        ];
        let own = sets.get(&class.annotations.0).copied();
        if own.is_none() && groups.iter().all(Vec::is_empty) {
            return;
        }
        let offset = self.out.item(Section::AnnotationDirectories);
        self.out.bytes.u32(own.unwrap_or(0));
        for group in &mut groups {
            group.sort_unstable();
            self.out.bytes.u32(group.len() as u32);
        }
        for &(member, annotations) in groups.iter().flatten() {
            self.out.bytes.u32(member);
            self.out.bytes.u32(annotations);
        }
        self.set_class_word(position, 5, offset);
    }

    pub(super) fn encoded_arrays(&mut self) -> Result<()> {
        let (pool, numbering) = (self.pool, self.numbering);
        let map = |table, index| numbering.checked(table, index);
        for (position, &index) in numbering.order(Table::CallSite).iter().enumerate() {
            let offset = self.out.item(Section::EncodedArrays);
            let from = Cursor::at(pool.file, pool.call_sites[index as usize])?;
            Copier {
                from,
                to: &mut self.out.bytes,
                map,
            }
            .array(0)?;
            set_u32(self.out.entry(Section::CallSiteIds, position), 0, offset);
            self.out.check_size()?;
        }
        for (position, class) in self.classes.iter().enumerate() {
            let mut fields = self.sorted_fields(class);
            fields.retain(|(_, field)| field.access.any(Access::STATIC));
            let Some(last) = fields.iter().rposition(|(_, field)| field.value.is_some()) else {
                continue;
            };
            let offset = self.out.item(Section::EncodedArrays);
            self.out.bytes.uleb(last as u32 + 1);
            for (_, field) in &fields[..=last] {
                let from = match field.value {
                    Some(value) => Cursor::at(pool.file, value.0)?,
                    None => Cursor(default_value(pool.descriptor(pool.field(field.id).ty))),
                };
                Copier {
                    from,
                    to: &mut self.out.bytes,
                    map,
                }
                .value(0)?;
            }
            self.set_class_word(position, 7, offset);
        }
        Ok(())
    }
}
