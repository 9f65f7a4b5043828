//! Other people's apps, which bring every compiler's habits and every limit of the format.

use std::collections::BTreeSet;
use std::path::Path;

use reprise::apk::{Apk, App};
use reprise::instrument::{Options, Probes, instrument};

use super::builds::{Scratch, assert_installable, manifest_tree, program, spec};
use crate::support::{app, app_names, finish, tool};

/// The classes that ART rejects.
fn rejected(apk: &Path) -> BTreeSet<String> {
    let output = finish(tool("art-verify").arg(apk));
    let text = String::from_utf8_lossy(&output.stdout);
    let hard = text.lines().filter(|line| line.starts_with("HARD"));
    let classes: BTreeSet<_> = hard
        .map(|line| line.split(':').next().unwrap().to_owned())
        .collect();
    assert!(
        text.contains(&format!("hard={}\n", classes.len())),
        "{output:?}"
    );
    classes
}

#[test]
fn every_app_installs_and_verifies_as_well_as_its_original() {
    for name in app_names() {
        let (scratch, original) = (Scratch::new(), app(name));
        let build = scratch.instrument(&original, "out.apk", Options::default());
        let out = &build.apks[0];
        let signatures = assert_installable(out);
        assert!(
            signatures.contains("(APK Signature Scheme v2): true"),
            "{name}"
        );
        let newly_rejected = rejected(out);
        if !newly_rejected.is_empty() {
            assert_eq!(newly_rejected, rejected(&original), "{name}");
        }

        let ids: BTreeSet<_> = build.report.sites.iter().map(|site| site.id).collect();
        assert_eq!(ids.len(), build.report.sites.len(), "{name}");
        assert!(
            build.report.counts["Thread"] > 0 && !ids.contains(&0),
            "{name}"
        );

        let (before, after) = (Apk::open(&original).unwrap(), Apk::open(out).unwrap());
        assert_eq!(before.manifest().target_sdk, after.manifest().target_sdk);
        assert_eq!(before.manifest().launcher, after.manifest().launcher);
        let is_resource = |name: &&str| name.starts_with("res") || name.starts_with("lib/");
        for entry in before.names().filter(is_resource) {
            assert!(
                before.read(entry).unwrap() == after.read(entry).unwrap(),
                "{entry}"
            );
            assert_eq!(before.is_compressed(entry), after.is_compressed(entry));
        }
    }
}

#[test]
fn every_app_verifies_with_every_probe() {
    for name in app_names() {
        let (scratch, original) = (Scratch::new(), app(name));
        let options = Options {
            probes: Probes::all(),
            ..Options::default()
        };
        let build = scratch.instrument(&original, "out.apk", options);
        assert!(!build.tables.accesses.probes.is_empty(), "{name}");
        let newly_rejected = rejected(&build.apks[0]);
        if !newly_rejected.is_empty() {
            assert_eq!(newly_rejected, rejected(&original), "{name}");
        }
    }
}

#[test]
fn a_full_dex_file_spills_and_what_is_missed_is_listed() {
    let (scratch, original) = (Scratch::new(), app("yosemite"));
    let build = scratch.instrument(&original, "out.apk", Options::default());
    let count = |apk: &Path| Apk::open(apk).unwrap().dex_files().unwrap().len();
    assert!(count(&build.apks[0]) > count(&original) + 1);
    let kinds: Vec<_> = build.report.uncovered.iter().map(|it| &*it.kind).collect();
    for kind in ["native-code", "other-process", "webview", "loaded-code"] {
        assert!(kinds.contains(&kind), "{kinds:?}");
    }
    let plain = scratch.instrument(&program("everyday"), "plain.apk", Options::default());
    assert_eq!(plain.report.uncovered, []);
}

#[test]
fn the_manifest_gains_what_a_session_needs() {
    let scratch = Scratch::new();
    let build = scratch.instrument(&program("everyday"), "out.apk", Options::default());
    insta::assert_snapshot!(manifest_tree(&build.apks[0]));
}

#[test]
fn instrumenting_twice_gives_the_same_file() {
    let (scratch, original) = (Scratch::new(), program("everyday"));
    let options = || spec("[Mine] [downcall] static int everyday.Main.draw(int);");
    let once = scratch.instrument(&original, "once.apk", options());
    let rebuilt = scratch.instrument(&once.apks[0], "rebuilt.apk", Options::default());
    let app = App::open(&once.apks).unwrap();
    let copied = instrument(&app, &scratch.path("copied.apk"), &Options::default()).unwrap();

    assert_eq!(once.report.counts["Mine"], 1);
    assert_eq!(
        app.hash().unwrap(),
        App::open(&[&original]).unwrap().hash().unwrap()
    );
    for twice in [rebuilt, copied] {
        assert_eq!(twice.report, once.report);
        assert!(std::fs::read(&twice.apks[0]).unwrap() == std::fs::read(&once.apks[0]).unwrap());
    }
}

#[test]
fn a_channel_can_be_switched_off_in_an_instrumented_app() {
    let scratch = Scratch::new();
    let whole = scratch.instrument(&program("everyday"), "whole.apk", Options::default());
    let options = Options {
        without: vec!["random".into()],
        ..Options::default()
    };
    let less = scratch.instrument(&whole.apks[0], "less.apk", options);
    let mut expected = whole.report.sites;
    expected.retain(|site| site.channel != "Random");
    assert!(whole.report.counts["Random"] > 0);
    assert_eq!(less.report.sites, expected);
}

#[test]
fn valeras_lines_match_with_no_class_named() {
    let lines = "[Preview]
        [upcall] public abstract void onSensorChanged(SensorEvent event);
        [downcall] public Sensor getDefaultSensor(int type);
        [upcall] public abstract void onPictureTaken([xpointer] byte[] data, Camera camera);";
    let build = Scratch::new().instrument(&app("apidemos"), "out.apk", spec(lines));
    let sites = build
        .report
        .sites
        .iter()
        .filter(|it| it.channel == "Preview");
    let callees: BTreeSet<_> = sites.map(|it| &*it.callee).collect();
    let expected = [
        "android.hardware.SensorManager.getDefaultSensor",
        "onSensorChanged",
    ];
    assert_eq!(callees, expected.into());
    let unused = build
        .report
        .uncovered
        .iter()
        .filter(|it| it.kind == "unused-line");
    assert!(unused.map(|it| &it.detail[..10]).eq(["my.spec:4:"]));
}
