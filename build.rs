//! Puts into the program the files that it needs at run time and that are not Rust.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    embed_specs(&out)?;
    embed_simulator(&out)?;
    fingerprint("TRANSLATOR", &["src/dex", "src/jvm"])?;
    fingerprint(
        "REWRITER",
        &["src/apk", "src/dex", "src/instrument", "src/spec"],
    )
}

/// Embeds every file of `specs/`, so that adding a built-in channel takes no Rust.
fn embed_specs(out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed=specs");
    let mut names = Vec::new();
    for entry in fs::read_dir("specs")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if Path::new(&name).extension().is_some_and(|it| it == "spec") {
            names.push(name);
        }
    }
    names.sort();
    let entry = |name| {
        format!(
            r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/specs/", {name:?}))),"#
        )
    };
    let entries: String = names.iter().map(entry).collect();
    fs::write(out.join("specs.rs"), format!("&[{entries}]"))
}

/// Embeds the simulator's sources, which are compiled on the user's computer.
fn embed_simulator(out: &Path) -> io::Result<()> {
    let mut entries = String::new();
    for part in ["simulator/pom.xml", "simulator/src/main"] {
        for file in watched(Path::new(part))? {
            let name = file.strip_prefix("simulator").unwrap_or(&file);
            entries += &format!(
                r#"({name:?}, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?}))),"#
            );
        }
    }
    fs::write(out.join("simulator_sources.rs"), format!("&[{entries}]"))
}

/// Names the version of a tool's sources, so that a change to them invalidates what it has cached.
fn fingerprint(tool: &str, folders: &[&str]) -> io::Result<()> {
    let mut sources = DefaultHasher::new();
    for folder in folders {
        for file in watched(Path::new(folder))? {
            fs::read(file)?.hash(&mut sources);
        }
    }
    println!("cargo::rustc-env={tool}={:016x}", sources.finish());
    Ok(())
}

/// The files at or under `path`, sorted. A change to any of them runs this script again.
fn watched(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    println!("cargo::rerun-if-changed={}", path.display());
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        files.extend(watched(&entry?.path())?);
    }
    files.sort();
    Ok(files)
}
