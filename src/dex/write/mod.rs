//! Writes a [`Dex`] as one file, or as several when its ids pass the 16-bit limits.
//!
//! Sorting in the added ids keeps the old ones in their order. So nothing that is sorted by id
//! needs sorting again, and annotations, values and code are copied with only their ids changed.

mod annotations;
mod classes;
mod numbering;
mod output;
mod spill;
mod tables;

use super::Dex;
use super::class::Class;
use super::error::{Result, ensure};
use super::pool::Pool;
use numbering::Numbering;
use output::{Output, Section};

impl Dex<'_> {
    /// Encodes the classes as one or more DEX files of this version.
    ///
    /// There is more than one only when they need over 65,536 methods, fields, types or prototypes.
    /// Keep such files next to each other on the class path, in case a later file defines the same
    /// class again.
    pub fn write(&self) -> Result<Vec<Vec<u8>>> {
        let classes = supertypes_first(self)?;
        if spill::fits(&self.pool.sizes().0) {
            return Ok(vec![
                self.write_file(&classes, &Numbering::new(&self.pool, |_, _| true))?,
            ]);
        }
        let write = |part: &spill::Part| {
            let numbering = Numbering::new(&self.pool, |table, index| part.uses(table, index));
            self.write_file(&classes[part.classes.clone()], &numbering)
        };
        spill::partition(&self.pool, &classes)?
            .iter()
            .map(write)
            .collect()
    }

    fn write_file(&self, classes: &[&Class], numbering: &Numbering) -> Result<Vec<u8>> {
        let mut writer = Writer {
            pool: &self.pool,
            classes,
            numbering,
            out: Output::new(&self.pool, classes, numbering),
        };
        writer.code_and_members()?;
        writer.strings();
        writer.id_tables()?;
        writer.class_definitions()?;
        writer.annotations()?;
        writer.encoded_arrays()?;
        writer.out.finish(self.version)
    }
}

/// Writes one file. Each step appends its data sections and fills in its part of the id tables.
struct Writer<'a> {
    pool: &'a Pool<'a>,
    classes: &'a [&'a Class<'a>],
    numbering: &'a Numbering,
    out: Output,
}

impl Writer<'_> {
    /// Sets one 32-bit word of the definition of the class at `position`.
    fn set_class_word(&mut self, position: usize, word: usize, value: u32) {
        super::bytes::set_u32(
            self.out.entry(Section::ClassDefs, position),
            word * 4,
            value,
        );
    }
}

/// The classes in their own order, except that each follows its supertypes, as ART requires.
fn supertypes_first<'d, 'a>(dex: &'d Dex<'a>) -> Result<Vec<&'d Class<'a>>> {
    let mut waiting: Vec<Option<&Class>> = vec![None; dex.pool.type_ids().len()];
    for class in &dex.classes {
        let again = waiting[class.id.index()].replace(class).is_some();
        ensure(!again, "a class is defined twice")?;
    }
    let mut order = Vec::with_capacity(dex.classes.len());
    let mut path = Vec::new();
    for class in &dex.classes {
        path.extend(waiting[class.id.index()].take());
        while let Some(&class) = path.last() {
            let mut supertypes = class.superclass.iter().chain(&class.interfaces);
            match supertypes.find_map(|ty| waiting[ty.index()].take()) {
                Some(supertype) => path.push(supertype),
                None => order.extend(path.pop()),
            }
        }
    }
    Ok(order)
}
