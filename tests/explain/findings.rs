//! The pages of `fuzz` and `races`, with hostile text in every place that an app can write to.

use std::collections::BTreeSet;
use std::path::Path;

use reprise::fuzz::{Found, Point, Report, Standing, StateSummary, Stop, Totals, Transition};
use reprise::races::{Access, Hazard, Race, RaceKind, Verdict};
use reprise::report::{self, Told};
use reprise::trace::Crash;

use crate::browser::Browser;
use crate::{BODY, CRASH, SENSES};

fn open(page: &str) -> Browser {
    let (folder, mut browser) = (tempfile::tempdir().unwrap(), Browser::start());
    let path = folder.path().join("index.html");
    std::fs::write(&path, page).unwrap();
    browser.open(&path);
    browser
}

#[test]
fn the_page_of_a_campaign_has_its_curve_its_states_and_its_crashes() {
    let found = |message: &str| Found {
        crash: Crash {
            message: Some(message.into()),
            ..CRASH.crash().unwrap()
        },
        trace: "a.trace".into(),
        inputs: 6,
        standing: Standing::Confirmed,
        hits: 1,
        first_ms: None,
    };
    let point = |nth: u32| Point {
        ms: 1000 * u64::from(nth),
        methods: nth.isqrt(),
        ..Point::default()
    };
    let state = |label: &str| StateSummary {
        label: label.into(),
        visits: 3,
        trace: None,
    };
    let step = |(from, to)| Transition {
        from,
        to,
        words: BODY.into(),
    };
    let campaign = Report {
        totals: Totals::default(),
        stop: Stop::Time,
        failure: None,
        crashes: vec![found("with a secret"), found(BODY)],
        limits: Vec::new(),
        curve: (1..60).map(point).collect(),
        lcov: String::new(),
        states: ["List", "Note", BODY].map(state).into(),
        transitions: [(0, 1), (1, 0), (1, 2)].map(step).into(),
        target: None,
        warnings: Vec::new(),
    };
    let tell = |found| Told::new(found, Some(&SENSES), &BTreeSet::new());
    let crashes = Vec::from_iter(campaign.crashes.iter().map(tell));
    let (mask, replay) = (|it: &str| it.replace("secret", "*"), |_: &Path| BODY.into());
    let mut browser = open(&report::fuzz_page(
        BODY,
        (&campaign, &crashes),
        mask,
        replay,
    ));

    let points = "document.querySelector('.chart polyline').points.length";
    assert_eq!(browser.evaluate(points), 60);
    assert_eq!(browser.text(".exception .message"), "with a *");
    browser.click(".card:not(:last-child) .choice:nth-child(2)", "");
    assert_eq!(browser.text(".exception .message"), BODY);
    assert!(browser.text("li").contains("tap \"Echo </script>"));
    assert_eq!((browser.count(".state"), browser.count(".edge")), (3, 3));
    browser.click(".state", "Note");
    assert_eq!(browser.count(".edge.chosen"), 2);
    browser.click(".graph .choice", "to 3");
    assert_eq!(browser.text(".graph h3"), format!("3. {BODY}"));
    browser.keep("fuzz.png");
    assert_eq!((browser.count("img"), browser.count("script")), (0, 2));
    assert_eq!(browser.complaints, [""; 0]);
}

#[test]
fn the_page_of_races_has_both_orders_side_by_side() {
    let access = |task, writes| Access {
        writes,
        is_null: writes,
        method: BODY.into(),
        file: None,
        line: Some(7),
        life: 0,
        task: report::find_task(&CRASH, task).unwrap().1,
        work: BODY.into(),
        posted_by: Vec::new(),
    };
    let harmful = Race {
        field: "a.Notes.opened".into(),
        kind: RaceKind::Event,
        hazard: Hazard::UseAfterNull,
        verdict: Verdict::Harmful,
        reason: BODY.into(),
        crash: CRASH.crash(),
        accesses: vec![access("crash", false), access("step:4", true)],
        reported_by: Vec::new(),
        found_in: Some("passed".into()),
        trace: Some("crashed".into()),
        proof: None,
    };
    let benign = Race {
        field: BODY.into(),
        verdict: Verdict::Benign,
        trace: None,
        ..harmful.clone()
    };
    let read = |path: &Path| {
        Some(if path == "crashed" {
            CRASH.clone()
        } else {
            SENSES.clone()
        })
    };
    let replay = |_: &Race| Some(BODY.into());
    let mut browser = open(&report::races_page(
        &[harmful, benign],
        read,
        str::to_owned,
        replay,
    ));

    let [left, right] = [2, 3].map(|nth| browser.text(&format!(".order-column:nth-child({nth})")));
    assert!(left.find("read in") < left.find("write of null") && left.contains("without a crash"));
    assert!(right.find("read in") > right.find("write of null") && right.contains("NullPointer"));
    let ranges = browser.text(".range");
    browser.click(".order-column:nth-child(3) .fit", "");
    assert_ne!(browser.text(".range"), ranges);
    browser.keep("races.png");
    browser.click("aside .choice", "benign");
    assert_eq!(
        (browser.text(".finding p"), browser.count("canvas")),
        (BODY.into(), 1)
    );
    assert_eq!((browser.count("img"), browser.count("script")), (0, 2));
    assert_eq!(browser.complaints, [""; 0]);
}
