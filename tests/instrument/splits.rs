//! Apps that come as several APKs, cut by bundletool.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use reprise::apk::{Apk, App};
use reprise::instrument::Options;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::builds::{KEY, Scratch, assert_installable, on_art, program};
use crate::support::{app, project, run};

fn splits() -> (PathBuf, Vec<PathBuf>) {
    let folder = run(Command::new(project("scripts/split-apk")).arg(app("appium-settings")));
    let folder = PathBuf::from(folder.trim_end());
    let files = App::open(&[&folder]).unwrap().paths();
    assert!(files.len() > 2);
    (folder, files)
}

pub fn zip(path: &Path, entries: impl IntoIterator<Item = (String, Vec<u8>)>) {
    let mut archive = ZipWriter::new(std::fs::File::create(path).unwrap());
    for (name, content) in entries {
        archive
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(&content).unwrap();
    }
    archive.finish().unwrap();
}

#[test]
fn a_set_is_the_same_app_however_it_is_packed() {
    let (scratch, (folder, mut files)) = (Scratch::new(), splits());
    let expected = App::open(&[&folder]).unwrap().hash().unwrap();
    let entries = |prefix: &str| -> Vec<_> {
        let entry = |(at, file)| (format!("{prefix}{at}.apk"), std::fs::read(file).unwrap());
        files.iter().enumerate().map(entry).collect()
    };
    let base = std::fs::read(&files[0]).unwrap();
    let extras = [
        ("toc.pb".into(), Vec::new()),
        ("splits/0_2.apk".into(), [&base[..], b" "].concat()),
        ("standalones/standalone.apk".into(), base),
    ];
    zip(
        &scratch.path("app.apks"),
        extras.into_iter().chain(entries("splits/")),
    );
    let listing = [("manifest.json".into(), b"{}".to_vec())];
    zip(
        &scratch.path("app.xapk"),
        entries("").into_iter().chain(listing),
    );
    files.reverse();
    for paths in [
        files,
        vec![scratch.path("app.apks")],
        vec![scratch.path("app.xapk")],
    ] {
        assert_eq!(
            App::open(&paths).unwrap().hash().unwrap(),
            expected,
            "{paths:?}"
        );
    }
}

#[test]
fn every_split_is_signed_with_one_key() {
    let (scratch, (folder, files)) = (Scratch::new(), splits());
    let build = scratch.instrument(&folder, "out", Options::default());
    assert_eq!(build.apks.len(), files.len());
    for apk in &build.apks {
        assert!(assert_installable(apk).contains(&KEY.fingerprint()));
    }
    let declares = |apk| Apk::open(apk).unwrap().manifest().instrumentations.len();
    assert_eq!((declares(&build.apks[0]), declares(&build.apks[1])), (1, 0));

    let archive = scratch.instrument(&scratch.path("out"), "out.apks", Options::default());
    assert_eq!(archive.report, build.report);
    assert_eq!(App::open(&archive.apks).unwrap().apks().len(), files.len());
}

#[test]
fn the_code_of_a_feature_split_is_rewritten_and_uses_the_bases_runtime() {
    let scratch = Scratch::new();
    let entry = |name: &str, from| {
        (
            name.to_owned(),
            Apk::open(program(from)).unwrap().read(name).unwrap(),
        )
    };
    std::fs::create_dir(scratch.path("in")).unwrap();
    zip(
        &scratch.path("in/base.apk"),
        [entry("AndroidManifest.xml", "everyday")],
    );
    let feature = [
        entry("AndroidManifest.xml", "everyday:split"),
        entry("classes.dex", "everyday"),
    ];
    zip(&scratch.path("in/feature.apk"), feature);

    let build = scratch.instrument(&scratch.path("in"), "out", Options::default());
    let whole = scratch.instrument(&program("everyday"), "whole.apk", Options::default());
    assert_eq!(build.report.sites, whole.report.sites);
    let class_path = std::env::join_paths(&build.apks).unwrap();
    let expected = on_art(&program("everyday"), &["everyday.Main"]);
    assert_eq!(on_art(class_path.as_ref(), &["everyday.Main"]), expected);
}

#[test]
fn what_is_not_one_app_is_refused() {
    let (scratch, (folder, files)) = (Scratch::new(), splits());
    let (base, split) = (&files[0], &files[1]);
    let sets = [
        (vec![split], "its base is missing"),
        (vec![base], "cannot run without its splits"),
        (vec![base, split, split], "are both its config."),
    ];
    for (paths, cause) in sets {
        let error = App::open(&paths).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let error = App::open(&[&program("everyday"), split]).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("is test.everyday version 0, but"),
        "{error}"
    );
    let error = scratch.try_instrument(&folder, "out.apk", Options::default());
    assert!(error.unwrap_err().to_string().contains("name a folder"));
    assert!(scratch.is_empty());
}
