//! Finds the lines of source code that a stack frame points at.

use std::path::{Path, PathBuf};

/// How many lines are shown on either side.
const CONTEXT: usize = 2;

/// The lines around a frame such as `a.b.C.d(C.java:7)`, with a mark at its own.
///
/// The file is looked for under `root` by its name, so a stranger's frame can name no other path.
pub fn source_lines(root: &Path, frame: &str) -> Option<Vec<String>> {
    let (method, place) = frame.strip_suffix(')')?.split_once('(')?;
    let (name, line) = place.rsplit_once(':')?;
    let line: usize = line.parse().ok()?;
    let package = PathBuf::from_iter(method.rsplitn(3, '.').nth(2).unwrap_or_default().split('.'));
    let (mut files, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => folders.push(entry.path()),
                Ok(kind) if kind.is_file() && entry.file_name() == name => files.push(entry.path()),
                _ => {}
            }
        }
    }
    files.sort();
    // Kotlin does not need a file to be in its package's folder.
    let in_package = files.iter().find(|it| it.ends_with(package.join(name)));
    let bytes = std::fs::read(in_package.or(files.first().filter(|_| files.len() == 1))?).ok()?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let near = text
        .lines()
        .zip(1usize..)
        .filter(|(_, it)| it.abs_diff(line) <= CONTEXT);
    let mark = |number| if number == line { '>' } else { ' ' };
    Some(
        near.map(|(text, number)| format!("{} {number:>5} | {text}", mark(number)))
            .collect(),
    )
}
