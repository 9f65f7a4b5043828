//! The generated code: how it reads, what it tells the runtime, and that it changes no result.

use std::path::{Path, PathBuf};

use reprise::apk::Apk;
use reprise::dex::Dex;
use reprise::instrument::{Build, Mapping, Options, Rewriter};
use reprise::spec::Source;

use super::builds::{Scratch, on_art, program};
use super::splits::zip;
use crate::support::{project, run, tool};

/// The program `shapes`, instrumented for a runtime that only prints its calls.
fn traced(scratch: &Scratch) -> PathBuf {
    trace(scratch, &program("shapes"), Options::default())
        .apks
        .remove(0)
}

fn trace(scratch: &Scratch, app: &Path, options: Options) -> Build {
    let runtime = Apk::open(program("tracer")).unwrap().dex_files().unwrap();
    let rewriter = Rewriter {
        runtime: &runtime[0],
        specs: vec![Source::read(project("tests/instrument/shapes/shapes.spec")).unwrap()],
    };
    let build = scratch.try_with(&rewriter, app, "out.apk", options);
    build.unwrap()
}

#[test]
fn a_program_prints_the_same_with_the_real_runtime() {
    for name in ["everyday", "everyday:shrunk"] {
        let (scratch, original) = (Scratch::new(), program(name));
        let build = scratch.instrument(&original, "out.apk", Options::default());
        let expected = on_art(&original, &["everyday.Main"]);
        assert!(expected.starts_with("2000 4000 3000"), "{expected}");
        assert_eq!(on_art(&build.apks[0], &["everyday.Main"]), expected);
    }
}

#[test]
fn the_runtime_hears_of_every_site_and_the_results_stay() {
    let scratch = Scratch::new();
    let apk = traced(&scratch);
    run(tool("art-verify").arg(&apk));
    let output = on_art(&apk, &["shapes.Shapes"]);
    let own = output.lines().filter(|line| !line.starts_with('#'));
    let original = on_art(&program("shapes"), &["shapes.Shapes"]);
    assert_eq!(
        own.collect::<Vec<_>>(),
        original.lines().collect::<Vec<_>>()
    );
    insta::assert_snapshot!(output);
}

#[test]
fn the_runtime_can_answer_a_downcall_and_drop_an_upcall() {
    let scratch = Scratch::new();
    let output = on_art(&traced(&scratch), &["shapes.Shapes", "replay"]);
    assert!(output.contains("\nmixed 77.0\n"), "{output}");
    assert!(output.contains("\nlistener said 0\n"), "{output}");
}

#[test]
fn each_kind_of_interceptor_reads_as_documented() {
    let scratch = Scratch::new();
    let files = Apk::open(traced(&scratch)).unwrap().dex_files().unwrap();
    let dex = Dex::parse(&files[0]).unwrap();
    let shown = |wanted: &[&str]| {
        let methods = dex.classes.iter().flat_map(|class| &class.methods);
        let methods = methods.filter(|method| {
            let name = dex.pool.describe_method(method.id);
            wanted.iter().any(|part| name.contains(part))
        });
        methods
            .map(|it| dex.disassemble_method(it).unwrap())
            .collect::<String>()
    };
    insta::assert_snapshot!("downcall", shown(&["->secret"]));
    insta::assert_snapshot!("wrappers", shown(&["->onReading(J", "Impostor;->run"]));
    insta::assert_snapshot!("hooks", shown(&["->sleep$", "->trim$", "->size$"]));
    insta::assert_snapshot!("probes", shown(&["->probes(", "><clinit>"]));
}

/// An app assembled from `tests/instrument/odd`.
fn odd(scratch: &Scratch) -> PathBuf {
    let (dex, apk) = (scratch.path("classes.dex"), scratch.path("odd.apk"));
    let mut smali = tool("smali");
    run(smali
        .args(["assemble", "--api", "28", "-o"])
        .arg(&dex)
        .arg(project("tests/instrument/odd")));
    let manifest = Apk::open(program("everyday"))
        .unwrap()
        .read("AndroidManifest.xml");
    let manifest = ("AndroidManifest.xml".into(), manifest.unwrap());
    zip(
        &apk,
        [
            manifest,
            ("classes.dex".into(), std::fs::read(dex).unwrap()),
        ],
    );
    apk
}

#[test]
fn addresses_that_stand_for_lines_are_kept_for_the_mapping() {
    let scratch = Scratch::new();
    let original = odd(&scratch);
    let frame = |apk: &Path| {
        on_art(apk, &["odd.Lines"])
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    let instrumented = |options| frame(&trace(&scratch, &original, options).apks[0]);
    let mapping = Mapping::parse("mapping.txt", "odd.Lines -> odd.Lines:".into()).ok();
    assert_eq!(
        instrumented(Options {
            mapping,
            ..Options::default()
        }),
        frame(&original)
    );
    assert_ne!(instrumented(Options::default()), frame(&original));
}

#[test]
fn code_that_only_an_optimiser_writes_is_understood() {
    let scratch = Scratch::new();
    let build = trace(&scratch, &odd(&scratch), Options::default());
    let uncovered = build
        .report
        .uncovered
        .iter()
        .map(|it| format!("{}: {it}\n", it.kind));
    let output = on_art(&build.apks[0], &["odd.Main"]) + &uncovered.collect::<String>();
    insta::assert_snapshot!(output);
}
