//! Some built files are committed, so that `cargo install` needs only Rust. They must match their sources.

mod support;

use std::fs;
use std::process::Command;

use support::{fixture, project, run};

#[test]
fn the_runtime_dex_is_built_from_its_sources() {
    let rebuilt = tempfile::NamedTempFile::new().unwrap();
    run(Command::new(project("scripts/build-runtime")).arg(rebuilt.path()));
    assert!(
        fs::read(rebuilt).unwrap() == fs::read(project("interceptors/runtime.dex")).unwrap(),
        "interceptors/runtime.dex is stale; run scripts/build-runtime with JDK 17"
    );
}

#[test]
fn the_demo_apk_is_built_from_its_sources() {
    let rebuilt = fs::read(fixture("notes").apk).unwrap();
    assert!(
        rebuilt == fs::read(project("fixtures/notes/notes.apk")).unwrap(),
        "the demo is stale; with JDK 17, run: cp $(scripts/build-fixture notes) fixtures/notes/notes.apk"
    );
}

#[test]
fn the_self_test_apk_is_built_from_its_sources() {
    let rebuilt = fs::read(fixture("selftest").apk).unwrap();
    assert!(
        rebuilt == fs::read(project("fixtures/selftest/selftest.apk")).unwrap(),
        "it is stale; with JDK 17, run: cp $(scripts/build-fixture selftest) fixtures/selftest/selftest.apk"
    );
}
