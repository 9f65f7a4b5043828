//! Writes the coverage of the app's own code as an LCOV tracefile.
//!
//! Probes say whether a block ran and not how often, so every count is 0 or 1. A line counts as
//! run if any block with code of that line was entered.

use std::collections::BTreeMap;

use super::coverage::{Coverage, outer_class};
use crate::instrument::probes::blocks::{Class, Table};

#[derive(Default)]
struct Source {
    /// By name: the first line, and whether it ran.
    functions: BTreeMap<String, (u32, bool)>,
    lines: BTreeMap<u32, bool>,
}

/// The path of a class's source, from the root of its source tree.
fn path(class: &Class) -> String {
    let outer = outer_class(&class.name).replace('.', "/");
    let (folder, name) = outer.split_at(outer.rfind('/').map_or(0, |slash| slash + 1));
    // Compilers put other things than a file's name there too.
    match class
        .file
        .as_deref()
        .filter(|it| it.contains('.') && !it.contains('/'))
    {
        Some(file) => format!("{folder}{file}"),
        None => format!("{folder}{name}.java"),
    }
}

pub(super) fn lcov(table: &Table, coverage: &Coverage) -> String {
    let mut sources = BTreeMap::<String, Source>::new();
    for (number, method) in table.methods.iter().enumerate() {
        let blocks = table.blocks_of(number);
        let lines = |block: u32| table.lines[block as usize].iter().copied();
        let first = blocks.clone().flat_map(lines).min();
        let Some(first) = first.filter(|_| coverage.is_own(number)) else {
            continue;
        };
        let class = &table.classes[method.class as usize];
        let source = sources.entry(path(class)).or_default();
        let mut name = format!("{}.{}", class.name, method.name);
        if source.functions.contains_key(&name) {
            name += &format!("#{number}");
        }
        (source.functions).insert(name, (first, coverage.has_run(method.first)));
        for block in blocks {
            for line in lines(block) {
                *source.lines.entry(line).or_default() |= coverage.has_run(block);
            }
        }
    }
    let plain = |name: &str| name.replace(|it: char| it.is_control() || it == ',', "_");
    let mut out = Vec::new();
    for (path, Source { functions, lines }) in sources {
        out.extend(["TN:".into(), format!("SF:{}", plain(&path))]);
        for (name, (line, has_run)) in &functions {
            out.push(format!("FN:{line},{}", plain(name)));
            out.push(format!("FNDA:{},{}", u8::from(*has_run), plain(name)));
        }
        let entered = functions.values().filter(|it| it.1).count();
        out.push(format!("FNF:{}\nFNH:{entered}", functions.len()));
        out.extend(
            lines
                .iter()
                .map(|(line, ran)| format!("DA:{line},{}", u8::from(*ran))),
        );
        let hit = lines.values().filter(|it| **it).count();
        out.push(format!("LF:{}\nLH:{hit}\nend_of_record", lines.len()));
    }
    out.into_iter().map(|line| line + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::coverage::tests::{ownership, table};

    #[test]
    fn inner_classes_share_their_file_and_libraries_are_left_out() {
        let mut coverage = Coverage::new(&table(), &ownership("org.app"));
        coverage.add(&[0, 3]);
        assert_eq!(
            lcov(&table(), &coverage).replace('\n', " "),
            "TN: SF:org/app/Main.java FN:9,org.app.Main$1.run FNDA:0,org.app.Main$1.run \
             FN:3,org.app.Main.start FNDA:1,org.app.Main.start FNF:2 FNH:1 \
             DA:3,1 DA:4,1 DA:5,0 DA:9,0 LF:4 LH:2 end_of_record "
        );
    }
}
