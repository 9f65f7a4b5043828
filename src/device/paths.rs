//! Which names and paths a device takes. They may come from a stranger's trace.

use std::path::{Component, Path};

use super::{Error, Result};

/// The paths by which apps know shared storage.
const SHARED_NAMES: [&str; 4] = [
    "/sdcard",
    "/mnt/sdcard",
    "/storage/emulated/0",
    "/storage/self/primary",
];

/// Whether the text is a package name, and so safe as the name of a folder.
pub fn is_package_name(text: &str) -> bool {
    text.split('.')
        .all(|part| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// A relative path that stays inside the app's data directory.
pub(super) fn within_data(path: &str) -> Result<&Path> {
    let inner = Some(Path::new(path)).filter(|inner| stays_inside(inner));
    inner.ok_or_else(|| Error::BadPath {
        path: path.into(),
        within: "the app's data directory",
    })
}

/// The part of an absolute path that lies inside shared storage.
pub(super) fn within_shared_storage(path: &str) -> Result<&Path> {
    SHARED_NAMES
        .iter()
        .find_map(|name| Path::new(path).strip_prefix(name).ok())
        .filter(|inner| stays_inside(inner))
        .ok_or_else(|| Error::BadPath {
            path: path.into(),
            within: "/sdcard",
        })
}

fn stays_inside(path: &Path) -> bool {
    let mut parts = path.components().peekable();
    parts.peek().is_some() && parts.all(|part| matches!(part, Component::Normal(_)))
}
