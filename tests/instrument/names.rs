//! Site ids and stack frames in the source's names, whatever the compiler did to them.

use std::collections::BTreeSet;

use reprise::instrument::{Mapping, Options, Report, source_frames};

use super::builds::{Scratch, on_art, program, spec};

fn mapping(name: &str) -> Mapping {
    Mapping::read(program(name).with_file_name("mapping.txt")).unwrap()
}

fn report(name: &str, mapping: Option<Mapping>) -> Report {
    let options = Options {
        mapping,
        ..Options::default()
    };
    Scratch::new()
        .instrument(&program(name), "out.apk", options)
        .report
}

/// The sites of the channels whose values a trace must find again in another build.
fn value_sites(report: &Report) -> BTreeSet<(i32, &str)> {
    let sites = report.sites.iter();
    let sites =
        sites.filter(|it| ["Clock", "Random", "Looper", "Executor"].contains(&&*it.channel));
    sites.map(|it| (it.id, &*it.method)).collect()
}

#[test]
fn site_ids_survive_shrinking_and_editing_only_with_the_mapping() {
    let debug = report("everyday", None);
    assert!(value_sites(&debug).len() > 15);
    for name in ["everyday:shrunk", "everyday:edited"] {
        assert_eq!(
            value_sites(&report(name, Some(mapping(name)))),
            value_sites(&debug)
        );
        assert_ne!(value_sites(&report(name, None)), value_sites(&debug));
    }
}

#[test]
fn the_work_of_lambdas_keeps_its_ids_when_they_are_renumbered() {
    let creations = |report: Report| -> BTreeSet<_> {
        let sites = report.sites.into_iter();
        let sites = sites.filter(|it| it.callee.starts_with("new ") && it.method != "threads");
        sites.map(|it| (it.id, it.method)).collect()
    };
    let edited = report("everyday:edited", Some(mapping("everyday:edited")));
    assert_eq!(creations(edited), creations(report("everyday", None)));
}

#[test]
fn an_inlined_site_has_its_own_file_and_line() {
    let place = |report: Report| {
        let mut sites = report.sites.into_iter();
        sites.find(|it| it.method == "draw" && it.callee.ends_with("nextInt"))
    };
    let expected = place(report("everyday", None)).unwrap();
    assert_eq!(expected.file.as_deref(), Some("Main.java"));
    let shrunk = report("everyday:shrunk", Some(mapping("everyday:shrunk")));
    assert_eq!(place(shrunk), Some(expected));
}

#[test]
fn a_stack_reads_as_that_of_the_untouched_debug_build() {
    let stack = |apk: &_| -> Vec<String> {
        let output = on_art(apk, &["everyday.Main", "crash"]);
        output.lines().map(str::to_owned).collect()
    };
    let expected = stack(&program("everyday"));
    for name in ["everyday", "everyday:shrunk"] {
        let (scratch, mapping) = (Scratch::new(), name.contains(':').then(|| mapping(name)));
        let options = Options {
            mapping: mapping.clone(),
            ..Options::default()
        };
        let raw = stack(&scratch.instrument(&program(name), "out.apk", options).apks[0]);
        assert_ne!(raw, expected);
        assert_eq!(source_frames(&raw, mapping.as_ref()), expected);
    }
}

#[test]
fn a_spec_in_the_sources_names_finds_the_renamed_method() {
    let name = "everyday:edited";
    let line = || spec("[Mine] [downcall] static int everyday.Main.draw(int);");
    let scratch = Scratch::new();
    let error = scratch
        .try_instrument(&program(name), "out.apk", line())
        .unwrap_err();
    assert!(error.to_string().contains("--mapping"), "{error}");
    let options = Options {
        mapping: Some(mapping(name)),
        ..line()
    };
    let build = scratch.instrument(&program(name), "out.apk", options);
    assert_eq!(build.report.counts["Mine"], 1);
}

#[test]
fn the_mapping_of_another_build_is_refused() {
    for (name, cause) in [
        ("everyday:shrunk", "it is for the build"),
        ("everyday", "not built with R8"),
    ] {
        let options = Options {
            mapping: Some(mapping("everyday:edited")),
            ..Options::default()
        };
        let error = Scratch::new().try_instrument(&program(name), "out.apk", options);
        let error = error.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
