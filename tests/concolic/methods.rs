//! Unit mode through the library, on one warm simulator.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use reprise::concolic::unit::{Harness, Unit};
use reprise::concolic::{Findings, Options};
use reprise::device::simulator::{self, Simulator};
use reprise::instrument::Probes;
use reprise::instrument::probes::paths::Reach;
use reprise::session::{Build, Cache};

use crate::support::{cache, fixture, run, tool};

fn harness() -> Harness {
    Harness::new(&Cache::at(cache()), &[fixture("concolic").apk], &|_| {}).unwrap()
}

fn unit(method: &str) -> Unit {
    Unit {
        method: method.into(),
        allowed: Vec::new(),
        steps: Unit::STEPS,
        seed: None,
        audits: false,
    }
}

/// A busy machine must not make an easy query a hard one.
fn thorough(runs: u32) -> Options {
    Options {
        runs,
        keeps_going: true,
        solver_time: Duration::from_secs(120),
        ..Options::default()
    }
}

fn explore(unit: &Unit, options: &Options) -> Findings {
    static DEVICE: LazyLock<Mutex<Simulator>> = LazyLock::new(|| {
        Simulator::start(simulator::Options::new(cache()))
            .unwrap()
            .into()
    });
    let mut device = DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
    unit.explore(
        &mut *device,
        &Cache::at(cache()),
        &harness(),
        options,
        &mut |_, _| {},
    )
    .unwrap()
}

fn exceptions(findings: &Findings) -> Vec<&str> {
    let classes = findings
        .failures
        .iter()
        .map(|it| it.crash.exception.trim_start_matches("java.lang."));
    let mut classes: Vec<_> = classes.collect();
    classes.sort_unstable();
    classes
}

#[test]
fn each_structure_is_covered_and_its_bug_found() {
    for driver in [
        "SortedList.drive",
        "DoublyLinkedList.drive",
        "HashTable.drive",
        "RedBlackTree.drive",
        "Sorts.driveQuick",
        "Sorts.driveHeap",
    ] {
        let findings = explore(&unit(driver), &thorough(2000));
        assert_eq!(findings.gaps, [""; 0], "{driver}");
        assert_eq!(exceptions(&findings), ["AssertionError"], "{driver}");
        // An oracle has branches that only other bugs would take.
        let mut methods = findings
            .coverage
            .iter()
            .filter(|it| !it.method.contains(".verify("))
            .peekable();
        assert!(methods.peek().is_some());
        for method in methods {
            assert_eq!(
                method.covered, method.branches,
                "{}: {:?}",
                method.method, method.missed_lines
            );
        }
    }
}

#[test]
fn every_operation_agrees_with_the_runtime_in_the_engine_and_in_z3() {
    let seed = std::env::var("REPRISE_SEED").map_or(1, |it| it.parse().unwrap());
    for (method, runs) in [
        ("Operations.integers", 100),
        ("Operations.reals", 200),
        ("Operations.texts", 100),
    ] {
        let unit = Unit {
            seed: Some(seed),
            audits: true,
            ..unit(method)
        };
        let findings = explore(
            &unit,
            &Options {
                length: 4,
                ..thorough(runs)
            },
        );
        let audit = findings.audit.unwrap();
        assert_eq!(audit.disagreements, [""; 0]);
        assert!(
            audit.agreed > u64::from(runs) * 25 && audit.unchecked == 0,
            "{method}: {}, {}",
            audit.agreed,
            audit.unchecked
        );
        // A call without a model would agree by having no term.
        let mut unmodelled = findings.gaps.iter().filter(|it| it.contains("no model"));
        assert!(
            unmodelled.all(|it| it.contains("parseFloat") || it.contains("parseDouble")),
            "{:?}",
            findings.gaps
        );
    }
}

#[test]
fn implicit_checks_switches_classes_enums_aliases_and_reals_are_solved_for() {
    let findings = explore(&unit("Language.failures"), &thorough(200));
    let expected = [
        "ArithmeticException",
        "ArrayIndexOutOfBoundsException",
        "ClassCastException",
        "IllegalArgumentException",
        "IllegalStateException",
        "UnsupportedOperationException",
    ];
    assert_eq!(exceptions(&findings), expected);
    assert_eq!(findings.gaps, [""; 0]);
}

#[test]
fn text_is_split_compared_and_parsed() {
    let options = Options {
        keeps_going: false,
        length: 10,
        ..thorough(100)
    };
    let findings = explore(&unit("Language.parse(String)"), &options);
    let text = findings.failures[0].inputs[0].1.to_lowercase();
    assert!(
        text.starts_with("\"port:") && text.contains("8086"),
        "{text}"
    );
}

#[test]
fn limits_leave_the_result_incomplete_and_report_no_failure() {
    let findings = explore(&unit("Language.limits"), &thorough(20));
    assert_eq!(exceptions(&findings), [""; 0]);
    for gap in [
        "may never end",
        "nested more than",
        "did not happen again",
        "java.util.List.add",
    ] {
        assert!(
            findings.gaps.iter().any(|it| it.contains(gap)),
            "{gap}: {:?}",
            findings.gaps
        );
    }
    let hasty = Options {
        solver_time: Duration::from_millis(1),
        ..thorough(20)
    };
    let findings = explore(&unit("Language.factors"), &hasty);
    assert!(
        findings.gaps.iter().any(|it| it.contains("too hard")),
        "{:?}",
        findings.gaps
    );
}

#[test]
fn probed_code_passes_arts_verifier() {
    let probes = Probes {
        paths: Some(Reach::Everything),
        ..Probes::default()
    };
    let build = Build::probed(
        &Cache::at(cache()),
        &harness().app,
        Vec::new(),
        None,
        &[],
        probes,
    )
    .unwrap();
    // It exits 1 if it rejects a class.
    run(tool("art-verify").arg(&build.app.apks[0]));
}
