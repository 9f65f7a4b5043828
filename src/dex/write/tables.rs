//! Writes the id tables and class definitions, with the strings and type lists that they point to.

use rustc_hash::FxHashMap;

use super::Writer;
use super::output::Section;
use crate::dex::bytes::{Put, set_u16, set_u32};
use crate::dex::error::Result;
use crate::dex::ids::{NO_INDEX, Table, TypeId};
use crate::dex::pool::MethodHandle;
use crate::dex::text;

impl<'a> Writer<'a> {
    pub(super) fn strings(&mut self) {
        for (position, &index) in self.numbering.order(Table::String).iter().enumerate() {
            let bytes = self.pool.strings[index as usize].encoded();
            let offset = self.out.item(Section::StringData);
            self.out.bytes.uleb(text::utf16_length(bytes));
            self.out.bytes.extend_from_slice(bytes);
            self.out.bytes.push(0);
            set_u32(self.out.entry(Section::StringIds, position), 0, offset);
        }
    }

    pub(super) fn id_tables(&mut self) -> Result<()> {
        let (pool, numbering) = (self.pool, self.numbering);
        let each = |table| {
            numbering
                .order(table)
                .iter()
                .map(|&index| index as usize)
                .enumerate()
        };
        let short = |table, index| numbering.of(table, index) as u16;
        for (position, index) in each(Table::Type) {
            let descriptor = numbering.of(Table::String, pool.types.all[index].0);
            set_u32(self.out.entry(Section::TypeIds, position), 0, descriptor);
        }
        let mut lists = FxHashMap::default();
        for (position, index) in each(Table::Proto) {
            let proto = &pool.protos.all[index];
            let parameters = self.type_list(&proto.parameters, &mut lists);
            let entry = self.out.entry(Section::ProtoIds, position);
            set_u32(entry, 0, numbering.of(Table::String, proto.shorty.0));
            set_u32(entry, 4, numbering.of(Table::Type, proto.returns.0));
            set_u32(entry, 8, parameters);
        }
        for (position, index) in each(Table::Field) {
            let (field, entry) = (
                pool.fields.all[index],
                self.out.entry(Section::FieldIds, position),
            );
            set_u16(entry, 0, short(Table::Type, field.owner.0));
            set_u16(entry, 2, short(Table::Type, field.ty.0));
            set_u32(entry, 4, numbering.of(Table::String, field.name.0));
        }
        for (position, index) in each(Table::Method) {
            let (method, entry) = (
                pool.methods.all[index],
                self.out.entry(Section::MethodIds, position),
            );
            set_u16(entry, 0, short(Table::Type, method.owner.0));
            set_u16(entry, 2, short(Table::Proto, method.proto.0));
            set_u32(entry, 4, numbering.of(Table::String, method.name.0));
        }
        for (position, index) in each(Table::MethodHandle) {
            let (kind, member) = match pool.method_handles[index] {
                MethodHandle::Field(kind, id) => (kind, short(Table::Field, id.0)),
                MethodHandle::Method(kind, id) => (kind, short(Table::Method, id.0)),
            };
            let entry = self.out.entry(Section::MethodHandles, position);
            set_u16(entry, 0, kind.into());
            set_u16(entry, 4, member);
        }
        self.out.check_size()
    }

    /// Must directly follow [`Self::id_tables`], since both write type lists.
    pub(super) fn class_definitions(&mut self) -> Result<()> {
        let numbering = self.numbering;
        let mut lists = FxHashMap::default();
        for (position, class) in self.classes.iter().enumerate() {
            let words = [
                numbering.of(Table::Type, class.id.0),
                class.access.0,
                class
                    .superclass
                    .map_or(NO_INDEX, |ty| numbering.of(Table::Type, ty.0)),
                self.type_list(&class.interfaces, &mut lists),
                class
                    .source_file
                    .map_or(NO_INDEX, |name| numbering.of(Table::String, name.0)),
            ];
            for (word, value) in words.into_iter().enumerate() {
                self.set_class_word(position, word, value);
            }
        }
        self.out.check_size()
    }

    fn type_list(
        &mut self,
        types: &'a [TypeId],
        written: &mut FxHashMap<&'a [TypeId], u32>,
    ) -> u32 {
        if types.is_empty() {
            return 0;
        }
        *written.entry(types).or_insert_with(|| {
            let offset = self.out.item(Section::TypeLists);
            self.out.bytes.u32(types.len() as u32);
            for ty in types {
                self.out
                    .bytes
                    .u16(self.numbering.of(Table::Type, ty.0) as u16);
            }
            offset
        })
    }
}
