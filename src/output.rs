//! Writes a file so that nobody ever reads half of it, even after a power cut. Only its owner can.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

fn draft(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = Path::new(".").join(path).with_file_name("");
    std::fs::create_dir_all(&folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

/// Puts `content` at `path`, in place of whatever is there.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    draft(path, content)?.persist(path)?;
    Ok(())
}

/// Puts `content` at `path`, unless another command has got there first.
pub(crate) fn create_once(path: &Path, content: &[u8]) -> io::Result<()> {
    match draft(path, content)?.persist_noclobber(path) {
        Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => Err(lost.error),
        _ => Ok(()),
    }
}
