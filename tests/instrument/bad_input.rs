//! Damaged apps and mistaken specs: each gets its cause and remedy, and leaves no output.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use reprise::apk::{Apk, Manifest, attribute, xml};
use reprise::instrument::Options;

use super::builds::{Scratch, program, spec};
use super::splits::zip;
use crate::support::app;

#[track_caller]
fn refusal(input: &Path, options: Options) -> String {
    let out = Scratch::new();
    let error = out.try_instrument(input, "out.apk", options).unwrap_err();
    assert!(out.is_empty());
    error.to_string()
}

/// The test program, with one entry changed.
fn altered(to: &Path, entry: &str, change: impl Fn(&mut Vec<u8>)) {
    let apk = Apk::open(program("everyday")).unwrap();
    let entries = apk.names().map(|name| {
        let mut content = apk.read(name).unwrap();
        if name == entry {
            change(&mut content);
        }
        (name.to_owned(), content)
    });
    zip(to, entries);
}

#[test]
fn a_file_that_is_no_whole_apk_is_named_with_its_cause() {
    let inputs = Scratch::new();
    let path = |name| inputs.path(name);
    let whole = std::fs::read(program("everyday")).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 0x55;
    std::fs::write(path("text.apk"), "<html>Not found</html>").unwrap();
    std::fs::write(path("empty.apk"), "").unwrap();
    std::fs::write(path("cut.apk"), &whole[..whole.len() / 2]).unwrap();
    std::fs::write(path("flipped.apk"), flipped).unwrap();
    std::fs::create_dir(path("folder")).unwrap();
    zip(&path("photos.zip"), [("a.jpg".into(), vec![1])]);
    zip(&path("app.aab"), [("BundleConfig.pb".into(), vec![])]);
    zip(
        &path("library.aar"),
        [("AndroidManifest.xml".into(), b"<manifest/>".to_vec())],
    );
    altered(&path("manifest.apk"), "AndroidManifest.xml", |xml| {
        xml.truncate(100)
    });
    altered(&path("short-dex.apk"), "classes.dex", |dex| {
        dex.truncate(2000)
    });
    altered(&path("bent-dex.apk"), "classes.dex", |dex| dex[500] ^= 0xff);
    altered(&path("dex-041.apk"), "classes.dex", |dex| {
        dex[4..7].copy_from_slice(b"041")
    });

    let names = "absent.apk text.apk empty.apk cut.apk flipped.apk folder photos.zip app.aab \
        library.aar manifest.apk short-dex.apk bent-dex.apk dex-041.apk";
    let messages = names
        .split(' ')
        .map(|name| refusal(&path(name), Options::default()));
    let messages = messages.collect::<Vec<_>>().join("\n");
    let messages = messages.replace(path("").to_str().unwrap(), "");
    let varying =
        regex::Regex::new(r"2000 of \d+|(?m)(flipped.apk is damaged: classes.dex):.*$").unwrap();
    insta::assert_snapshot!(varying.replace_all(&messages, "$1…"));
}

#[test]
fn a_size_that_no_app_has_is_refused_before_it_is_allocated() {
    let scratch = Scratch::new();
    let mut bytes = std::fs::read(program("everyday")).unwrap();
    let name = bytes
        .windows(11)
        .rposition(|it| it == b"classes.dex")
        .unwrap();
    // The directory gives an entry's unpacked size 22 bytes before its name.
    bytes[name - 22..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    std::fs::write(scratch.path("bomb.apk"), bytes).unwrap();
    let error = refusal(&scratch.path("bomb.apk"), Options::default());
    assert!(
        error.contains("reading classes.dex takes over 512 MiB"),
        "{error}"
    );
}

#[test]
fn a_line_that_names_nothing_real_gets_a_suggestion() {
    let lines = [
        "[downcall] static int everyday.Main.drew(int);",
        "[downcall] static long everyday.Main.draw(int);",
        "[downcall] static int everyday.Mian.draw(int);",
        "[downcall] static int com.everyday.Main.draw(int);",
        "[downcall] void com.vendor.Sdk.start();",
        "[downcall] static void everyday.Main.threads();",
        "[downcall] static long System.nanoTim();",
        "[downcall] int Random.nextInt(long);",
        "[hook Clocks.nanoTim] static long System.nanoTime();",
        "[hook Clocks.nanoTime] static int everyday.Main.draw(int);",
    ];
    let messages = lines.map(|line| refusal(&program("everyday"), spec(line)));
    insta::assert_snapshot!(messages.join("\n"));

    let slip = refusal(&program("shapes"), spec("[volatile] sdk.Meter.stat;"));
    assert!(
        slip.ends_with("no field `sdk.Meter.stat`\n  help: did you mean state?"),
        "{slip}"
    );

    let options = Options {
        without: vec!["Clok".into()],
        ..Options::default()
    };
    assert!(refusal(&program("everyday"), options).ends_with("did you mean Clock?"));
}

#[test]
fn a_failure_keeps_the_last_output_and_the_input_is_never_overwritten() {
    let scratch = Scratch::new();
    let path = scratch.path("app.apk");
    std::fs::copy(program("everyday"), &path).unwrap();
    let same = scratch.try_instrument(&path, "app.apk", Options::default());
    assert!(
        same.unwrap_err()
            .to_string()
            .contains("overwrite the app itself")
    );
    scratch
        .try_instrument(&program("shapes"), "app.apk", spec("[downcall]"))
        .unwrap_err();
    assert!(std::fs::read(&path).unwrap() == std::fs::read(program("everyday")).unwrap());

    let nowhere = scratch.try_instrument(&path, "absent/out.apk", Options::default());
    assert!(
        nowhere
            .unwrap_err()
            .to_string()
            .contains("its folder exists")
    );
}

#[test]
fn a_repacked_build_is_not_hooked_twice() {
    let scratch = Scratch::new();
    let build = scratch.instrument(&program("everyday"), "out.apk", Options::default());
    let apk = Apk::open(&build.apks[0]).unwrap();
    let names = apk.names().filter(|name| !name.starts_with("reprise/"));
    let repacked = scratch.path("repacked.apk");
    zip(
        &repacked,
        names.map(|name| (name.to_owned(), apk.read(name).unwrap())),
    );
    assert!(refusal(&repacked, Options::default()).contains("has lost the original code"));
}

#[test]
fn a_manifest_round_trips_and_no_damage_to_it_panics() {
    let bytes = Apk::open(app("atx"))
        .unwrap()
        .read("AndroidManifest.xml")
        .unwrap();
    assert!(xml::Document::parse(&bytes).unwrap().to_bytes() == bytes);

    let damage = prop::collection::vec((0..bytes.len(), any::<u8>()), 1..6);
    let config = Config {
        cases: 3000,
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&damage, |damage| {
        let mut bytes = bytes.clone();
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if let Ok(mut document) = xml::Document::parse(&bytes) {
            let _ = Manifest::read(&document);
            let added = document.prepend(document.root(), "added");
            document.set(added, attribute::NAME, xml::Value::Text("é".repeat(200)));
            let again = xml::Document::parse(&document.to_bytes()).unwrap();
            let added = again.children(again.root(), "added")[0];
            prop_assert_eq!(again.text(added, attribute::NAME), Some("é".repeat(200)));
        }
        Ok(())
    });
    outcome.unwrap();
}
