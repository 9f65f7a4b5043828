//! The story in a terminal, and the pages in a browser.

use std::path::PathBuf;
use std::time::Instant;

use reprise::trace::{
    Life, Name, NameId, Record, SiteId, Start, TaskEnd, TaskId, TaskKind, Trace, Value,
};
use serde_json::json;

use crate::browser::Browser;
use crate::support::{self, Recording, finish, project, reprise, run};
use crate::{BODY, CRASH, SENSES, TOKEN, beside};

fn page(recording: &Recording, options: &[&str]) -> PathBuf {
    let path = beside(recording, "page.html");
    let output = finish(
        reprise()
            .arg("show")
            .arg(recording.path())
            .arg("--html")
            .arg(&path)
            .args(options),
    );
    let warnings = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && !warnings.contains("warning"),
        "{warnings}"
    );
    path
}

#[test]
fn the_story_has_its_source_line_and_filters_narrow_it() {
    let (crash, senses) = (Recording::of(&CRASH), Recording::of(&SENSES));
    let story = run(reprise()
        .arg("show")
        .arg(crash.path())
        .arg("--source")
        .arg(project("fixtures/notes")));
    let marked = story.lines().find(|line| line.starts_with('>')).unwrap();
    assert!(marked.ends_with("status.setText(text);"), "{story}");

    let show = || {
        let mut command = reprise();
        command.arg("show").arg(senses.path());
        command
    };
    let events = |filters: &[&str]| {
        support::json(show().args(filters)).1["events"]
            .as_array()
            .cloned()
            .unwrap()
    };
    let sounds = events(&["--channel", "microphone"]);
    assert!(sounds.len() > 4 && sounds.iter().all(|it| it["channel"] == "Microphone"));
    assert_eq!(
        events(&["--channel", "Microphone", "--thread", "main"]).len(),
        0
    );
    let heard = sounds[0]["at_ms"].as_f64().unwrap().floor();
    let window = events(&[
        "--from",
        &format!("{heard}ms"),
        "--to",
        &format!("{heard}ms"),
    ]);
    assert!(window.contains(&sounds[0]) && !window.contains(sounds.last().unwrap()));
    let slip = String::from_utf8(finish(show().args(["--channel", "Mic"])).stderr).unwrap();
    assert!(
        slip.contains("no channel `Mic`") && slip.contains("Microphone"),
        "{slip}"
    );
    let all = run(show().arg("--tasks"));
    assert!(all.contains("[2J") && !all.contains('\x1b') && !all.contains(TOKEN));
}

#[test]
fn the_page_of_a_crash_leads_from_the_tap_to_the_stack() {
    let recording = Recording::of(&CRASH);
    let (path, mut browser) = (page(&recording, &[]), Browser::start());
    browser.open(&path);
    assert!(
        browser
            .text(".frame.own")
            .contains("NotesActivity.showStatus")
    );
    let picture = "document.querySelector('.screen image').getAttribute('href')";
    let last = browser.evaluate(picture);
    browser.click("aside .choice", "Sync");
    assert_eq!(browser.count(".screen .touch"), 1);
    assert_ne!(browser.evaluate(picture), last);
    browser.click("aside .choice", "NullPointerException");
    browser.keep("timeline.png");
    browser.click(".section .choice", "job");
    assert!(browser.text(".tab-content").contains("Random.nextBoolean"));
    browser.click(".order", "");
    browser.keep("timeline-by-order.png");
    assert_eq!(browser.complaints, [""; 0]);

    // The control: the browser does report what a page does wrong.
    browser.evaluate("void document.body.append(Object.assign(new Image(), {src: 'absent.png'}))");
    browser.draw();
    assert_ne!(browser.complaints, [""; 0]);
}

#[test]
fn every_channel_has_its_panel_and_hostile_text_stays_text() {
    let recording = Recording::of(&SENSES);
    let (path, mut browser) = (page(&recording, &[]), Browser::start());
    assert!(!std::fs::read_to_string(&path).unwrap().contains(TOKEN));
    browser.open(&path);
    browser.click("aside .choice", "</script><img src=x");
    browser.click("input", "");
    browser.enter("onerror");
    assert!(browser.text(".count").contains(" of "));
    browser.click("nav button", "Network");
    assert_eq!(browser.text("pre"), BODY);
    assert!(browser.text(".detail").contains("Bearer ****"));
    browser.keep("network.png");
    browser.click(".split .choice", "/raw");
    assert_eq!(browser.text("pre"), BODY);
    browser.click("nav button", "Sensors");
    assert_eq!(browser.count(".chart polyline"), 3);
    browser.keep("sensors.png");
    browser.click("nav button", "Route");
    assert!(browser.count(".fix") > 10 && browser.text("dd").contains("38.714900, -9.134400"));
    browser.keep("route.png");
    browser.click("nav button", "Camera");
    let width =
        "(it => it.decode().then(() => it.naturalWidth))(document.querySelector('figure img'))";
    assert_eq!(browser.evaluate(width), 320);
    browser.click("nav button", "Audio");
    let duration = "(it => it.play().then(() => it.duration))(document.querySelector('audio'))";
    assert_eq!(browser.evaluate(duration), 0.2);
    browser.click("nav button", "About");
    assert_eq!(
        (browser.count("img[src=x]"), browser.count("script")),
        (0, 2)
    );
    assert_eq!(browser.complaints, [""; 0]);
}

/// Messages on four loopers, each posted by the one before.
fn long_trace(tasks: i64) -> Trace {
    let name = |id| {
        Record::Name(Name {
            id: NameId(id),
            creator: TaskId::NONE,
            site: SiteId::NONE,
            ordinal: 0,
            text: format!("Work{id}"),
        })
    };
    let task = |id| {
        let (task, how) = (TaskId(id), TaskEnd::RanAppCode);
        let start = Start {
            task,
            kind: TaskKind::AppMessage,
            name: NameId(1 + id % 500),
            looper: NameId(1 + id % 4),
            cause: TaskId(id - 1),
            time: id * 3_000_000,
            payload: Value::Null,
        };
        [Record::Start(start), Record::End { task, how }]
    };
    let records = (1..=500)
        .map(name)
        .chain((1..=tasks).flat_map(task))
        .collect();
    Trace {
        lives: vec![Life {
            records,
            ..Life::default()
        }],
        ..Trace::default()
    }
}

#[test]
fn a_hundred_thousand_tasks_open_and_zoom_with_work_bounded_by_the_pixels() {
    let recording = Recording::of(&long_trace(100_000));
    let (path, mut browser) = (page(&recording, &["--no-screenshots"]), Browser::start());
    let began = Instant::now();
    browser.open(&path);
    println!("opened in {:?}", began.elapsed());
    assert!(browser.text(".summary").contains("100000 tasks"));
    browser.evaluate(
        "{ const pen = CanvasRenderingContext2D.prototype, fill = pen.fill;
           window.fills = 0; pen.fill = function () { fills++; fill.call(this); }; }",
    );
    let mut ranges = vec![browser.text(".range")];
    let mut wheel = browser.centre("canvas", "");
    (wheel["type"], wheel["deltaX"], wheel["deltaY"]) =
        (json!("mouseWheel"), json!(0), json!(-600));
    for _ in 0..8 {
        let began = Instant::now();
        browser.call("Input.dispatchMouseEvent", wheel.clone());
        browser.draw();
        let fills = browser.evaluate("[fills, fills = 0][0]").as_u64().unwrap();
        println!("zoomed in {:?}, with {fills} shapes", began.elapsed());
        assert!((1..10_000).contains(&fills), "{fills}");
        ranges.push(browser.text(".range"));
    }
    assert!(ranges.windows(2).all(|it| it[0] != it[1]), "{ranges:?}");
    assert!(
        ranges[0].ends_with(" s") && ranges[8].ends_with(" ms"),
        "{ranges:?}"
    );
    browser.click("input", "");
    browser.enter("Work499");
    assert_eq!(browser.text(".count"), "1 of 200");
    browser.keep("long.png");
    browser.click(".order", "");
    assert_eq!(browser.complaints, [""; 0]);
}
