//! Gives the ids that one output file uses their final, sorted indices.

use crate::dex::error::{Error, Result};
use crate::dex::ids::{NO_INDEX, PerTable, Table, TypeId};
use crate::dex::pool::Pool;
use crate::dex::text;

#[derive(Default)]
pub(super) struct Numbering {
    /// The pool's indices, in output order.
    order: PerTable<Vec<u32>>,
    /// The output index of each of the pool's.
    position: PerTable<Vec<u32>>,
}

impl Numbering {
    /// Each table is one long sorted run and a short tail, which a stable sort merges in linear time.
    pub fn new(pool: &Pool, used: impl Fn(Table, u32) -> bool) -> Self {
        let mut numbering = Numbering::default();
        let sizes = pool.sizes().0;
        // A table's order depends on those before it.
        for table in [
            Table::String,
            Table::Type,
            Table::Proto,
            Table::Field,
            Table::Method,
            Table::MethodHandle,
            Table::CallSite,
        ] {
            let size = sizes[table as usize];
            let mut order: Vec<u32> = (0..size).filter(|&index| used(table, index)).collect();
            numbering.sort(pool, table, &mut order);
            let mut position = vec![NO_INDEX; size as usize];
            for (new, &old) in order.iter().enumerate() {
                position[old as usize] = new as u32;
            }
            numbering.order[table as usize] = order;
            numbering.position[table as usize] = position;
        }
        numbering
    }

    fn sort(&self, pool: &Pool, table: Table, order: &mut [u32]) {
        let string = |id: crate::dex::StringId| self.of(Table::String, id.0);
        let ty = |id: &TypeId| self.of(Table::Type, id.0);
        match table {
            Table::String => {
                let bytes = |&index: &u32| pool.strings[index as usize].encoded();
                order.sort_by(|a, b| text::compare(bytes(a), bytes(b)));
            }
            Table::Type => order.sort_by_key(|&index| string(pool.types.all[index as usize])),
            Table::Proto => {
                let types = |&index: &u32| {
                    let proto = &pool.protos.all[index as usize];
                    [&proto.returns]
                        .into_iter()
                        .chain(&proto.parameters)
                        .map(ty)
                };
                order.sort_by(|a, b| types(a).cmp(types(b)));
            }
            Table::Field => order.sort_by_key(|&index| {
                let field = pool.fields.all[index as usize];
                (ty(&field.owner), string(field.name), ty(&field.ty))
            }),
            Table::Method => order.sort_by_key(|&index| {
                let method = pool.methods.all[index as usize];
                (
                    ty(&method.owner),
                    string(method.name),
                    self.of(Table::Proto, method.proto.0),
                )
            }),
            Table::MethodHandle | Table::CallSite => {}
        }
    }

    pub fn order(&self, table: Table) -> &[u32] {
        &self.order[table as usize]
    }

    /// The output index of an id that is known to be valid.
    #[inline]
    pub fn of(&self, table: Table, index: u32) -> u32 {
        self.position[table as usize][index as usize]
    }

    /// The output index of an id that has just been read from the file.
    #[inline]
    pub fn checked(&self, table: Table, index: u32) -> Result<u32> {
        match self.position[table as usize].get(index as usize) {
            Some(&position) => Ok(position),
            None => Err(Error::Corrupt("an id is outside its table")),
        }
    }
}
