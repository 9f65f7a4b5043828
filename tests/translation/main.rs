//! Translated programs print what they print on ART, and HotSpot can compile them.

mod generator;
mod machines;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;

use machines::{Compiled, Jar, assemble, on_art};
use reprise::apk::Apk;
use reprise::dex::{Dex, Instruction, Op};
use reprise::jvm;
use support::{app, app_names, finish, project, run};

#[track_caller]
fn assert_same_as_art(dex: &[u8], main: &str, case: &str) -> String {
    let expected = on_art(dex, main);
    let actual = run(Jar::of(&[dex.to_vec()]).java().arg(main));
    assert_lines(&actual, &expected, case);
    expected
}

#[track_caller]
fn assert_lines(actual: &str, expected: &str, case: &str) {
    assert!(!expected.is_empty(), "{case} printed nothing");
    for (number, (actual, expected)) in actual.lines().zip(expected.lines()).enumerate() {
        assert_eq!(actual, expected, "{case}, line {number}");
    }
    assert_eq!(actual.len(), expected.len(), "{case}");
}

fn opcodes(file: &[u8]) -> BTreeSet<Op> {
    let dex = Dex::parse(file).unwrap();
    let methods = dex.classes.iter().flat_map(|class| &class.methods);
    let code = methods.flat_map(|method| &method.code);
    code.flat_map(|code| code.scan().map(|instruction| instruction.op))
        .collect()
}

/// `REPRISE_SEEDS=20` tries more programs than the default one.
#[test]
fn programs_covering_every_opcode_print_the_same_as_on_art() {
    let odd = assemble("odd");
    assert_same_as_art(&odd, "Odd", "odd");
    let mut covered = opcodes(&odd);

    let seeds = std::env::var("REPRISE_SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let compiled = Compiled::new("generated", Some(&generator::program(seed, 36)));
        for (compiler, options) in [
            ("d8", ["--debug", "--min-api", "21"]),
            ("r8", ["--release", "--min-api", "28"]),
        ] {
            let dex = compiled.dex(compiler, &options);
            assert_same_as_art(
                &dex,
                "Generated",
                &format!("seed {seed} through {compiler}"),
            );
            covered.extend(opcodes(&dex));
        }
    }
    let all = (0..=u8::MAX).filter_map(Op::from_byte);
    assert_eq!(
        all.filter(|op| !covered.contains(op)).collect::<Vec<_>>(),
        []
    );
}

#[test]
fn reflection_and_stack_traces_say_the_same_as_on_art() {
    let dex = Compiled::new("reflection", None).dex("d8", &["--debug", "--min-api", "28"]);
    let printed = assert_same_as_art(&dex, "Reflection", "reflection");
    assert!(printed.contains("Reflection.main(Reflection.java:"));

    let jar = Jar::of(&[dex]);
    let mut javap = std::process::Command::new("javap");
    let listing = run(javap
        .args(["-c", "-l", "-p", "-cp"])
        .arg(jar.path())
        .arg("Reflection"));
    for name in ["arguments", "classes", "method", "values"] {
        assert!(
            listing.contains(&format!(" {name} ")),
            "no variable `{name}` in {listing}"
        );
    }
}

/// Spreads about `calls` harmless calls, outside every try range, over each method: after those of
/// its instructions that `wanted` picks.
fn probe(file: &[u8], calls: usize, wanted: impl Fn(&str, &Instruction) -> bool) -> Vec<u8> {
    let mut dex = Dex::parse(file).unwrap();
    let harmless = dex
        .pool
        .add_method("Ljava/lang/Thread;", "interrupted", "()Z")
        .unwrap();
    let call = Instruction::new(Op::InvokeStatic, [], harmless);
    for method in dex.classes.iter_mut().flat_map(|class| &mut class.methods) {
        let Some(code) = &mut method.code else {
            continue;
        };
        let mut body = code.decode(&dex.pool).unwrap();
        let name = dex.pool.method_name(method.id);
        let picked = body
            .instructions()
            .filter(|(_, it)| it.op.continues() && wanted(name, it));
        let positions: Vec<_> = picked.map(|(position, _)| position).collect();
        for &position in positions.iter().rev() {
            body.insert_after(
                position,
                vec![call.clone(); calls.div_ceil(positions.len())],
            );
        }
        *code = body.encode().unwrap();
    }
    dex.write().unwrap().remove(0)
}

#[test]
fn edited_programs_still_agree_and_compile() {
    let dex = Compiled::new("generated", Some(&generator::program(1000, 12)))
        .dex("d8", &["--release", "--min-api", "28"]);
    let expected = on_art(&dex, "Generated");

    // Probes under a monitor have no handler, which alone would stop HotSpot from compiling.
    let locked = probe(&dex, 1, |_, instruction| instruction.op == Op::MonitorEnter);
    assert_ne!(locked.len(), dex.len());
    let jar = Jar::of(&[locked]);
    for tier in ["-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"] {
        let mut java = jar.java();
        java.args([
            "-Xcomp",
            tier,
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=compileonly,Generated::m*",
        ]);
        let actual = run(java.args(["-Xlog:monitormismatch=info:stdout", "Generated"]));
        assert_lines(&actual, &expected, tier);
    }

    // These methods outgrow 16-bit branches and try ranges on ART, and 64 KB on the JVM.
    let parsed = Dex::parse(&dex).unwrap();
    let methods = parsed.classes.iter().flat_map(|class| &class.methods);
    let lock_free = methods.filter(|method| {
        method
            .code
            .iter()
            .flat_map(|code| code.scan())
            .all(|it| it.op != Op::MonitorEnter)
    });
    let lock_free: Vec<_> = lock_free
        .map(|method| parsed.pool.method_name(method.id))
        .collect();
    let swollen = probe(&dex, 60_000, |name, _| {
        (name.starts_with('m') && name != "mix" || name == "report") && lock_free.contains(&name)
    });
    assert!(opcodes(&swollen).contains(&Op::Goto32));
    assert_eq!(
        assert_same_as_art(&swollen, "Generated", "swollen"),
        expected
    );
    let classes = jvm::translate(&[swollen]).unwrap().classes;
    assert!(
        classes
            .iter()
            .any(|class| class.bytes.windows(5).any(|text| text == b"$part"))
    );
}

#[test]
fn an_invalid_method_fails_only_when_called() {
    let file = assemble("odd");
    let mut dex = Dex::parse(&file).unwrap();
    let mut methods = dex.classes.iter_mut().flat_map(|class| &mut class.methods);
    let method = methods
        .find(|method| dex.pool.method_name(method.id) == "constructors")
        .unwrap();
    let number_as_object = [
        Instruction::new(Op::Const4, [0], 1),
        Instruction::new(Op::MonitorEnter, [0], ()),
    ];
    method
        .code
        .as_mut()
        .unwrap()
        .prepend(&number_as_object)
        .unwrap();

    let translation = jvm::translate(&dex.write().unwrap()).unwrap();
    assert_eq!(translation.failures.len(), 1);
    let output = finish(Jar::from(&translation).java().arg("Odd"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("kept"));
    let message = format!("VerifyError: {}LOdd;->constructors()V", jvm::UNTRANSLATED);
    assert!(String::from_utf8_lossy(&output.stderr).contains(&message));
}

#[test]
fn every_class_of_the_real_apps_translates() {
    for name in app_names() {
        let files = Apk::open(app(name)).unwrap().dex_files().unwrap();
        let translation = jvm::translate(&files).unwrap();
        assert!(
            translation.failures.is_empty(),
            "{name}: {:#?}",
            translation.failures
        );
        let translated: BTreeSet<_> = translation
            .classes
            .iter()
            .map(|it| format!("L{};", it.name))
            .collect();
        for dex in files.iter().map(|file| Dex::parse(file).unwrap()) {
            assert!(
                dex.classes
                    .iter()
                    .all(|it| translated.contains(dex.pool.descriptor(it.id))),
                "{name}"
            );
        }
        if name == "apidemos" {
            let jar = Jar::from(&translation);
            let linked = run(jar
                .java()
                .arg(project("tests/translation/Link.java"))
                .arg(jar.path()));
            assert!(
                linked.trim().parse::<usize>().unwrap() > translated.len() * 99 / 100,
                "{linked}"
            );
        }
    }
}
