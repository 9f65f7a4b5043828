//! What flows are read as, what they are refused with, and what their selectors find.

use std::fs;
use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::command::{Command, Direction, Heading, Spot};
use super::selector::Selector;
use super::{Flow, FlowError, yaml};
use crate::session::Node;

fn parse(commands: &str) -> Result<Flow, FlowError> {
    let text = format!("appId: a.b\nenv: {{WHO: Ada}}\n---\n{commands}");
    Flow::parse(
        Path::new("f.yaml"),
        &text,
        [("GIVEN".into(), "x".into())].into(),
    )
}

fn first(commands: &str) -> Command {
    parse(commands).unwrap().steps.remove(0).command
}

#[test]
fn mistakes_are_refused_with_their_line_and_column() {
    let refusals = [
        "- tapOnn: Save",
        "- back\n- evalScript: ${1 + 1}",
        "- tapOn:\n    txet: Save",
        "- tapOn:\n  id: save",
        "- tapOn",
        "- tapOn: {point: '150%, 10%'}",
        "- tapOn: {text: a, css: b}",
        "- tapOn: '(?!Save).*'",
        "- wait: soon",
        "- swipe: {direction: SIDEWAYS}",
        "- inputText: ${output.name}",
        "- inputText: ${NOBODY}",
        "- setSensor: {type: accelerometre, values: [1]}",
        "- setLocation: {latitude: 91, longitude: 0}",
        "- pushFile: {from: a, to: /data/a}",
        "- runFlow: missing.yaml",
        "- repeat: {commands: [back]}",
        "- tapOn: [unclosed",
        "",
    ];
    let message = |commands| {
        let error = parse(commands).unwrap_err();
        format!("{}\n  help: {}\n", error.message, error.help)
    };
    insta::assert_snapshot!(refusals.map(message).concat());
}

#[test]
fn a_flow_for_another_app_is_refused() {
    assert!(parse("- launchApp").unwrap().check_app("a.b").is_ok());
    let error = parse("- launchApp: c.d")
        .unwrap()
        .check_app("a.b")
        .unwrap_err();
    assert_eq!(
        error.message,
        "f.yaml:4:14: the flow drives c.d, but the APK is a.b"
    );
}

#[test]
fn text_is_typed_as_written_with_its_variables() {
    for (written, typed) in [
        ("007", "007"),
        ("${WHO}-${GIVEN}", "Ada-x"),
        ("${NO || 'y'}", "y"),
        (r"\${WHO}", "${WHO}"),
    ] {
        assert!(
            matches!(first(&format!("- inputText: {written}")), Command::Type(text) if text == typed),
            "{written}"
        );
    }
}

#[test]
fn gestures_have_maestros_defaults() {
    let Command::Swipe {
        from, to, duration, ..
    } = first("- swipe: {direction: down}")
    else {
        panic!()
    };
    assert_eq!(
        (from, to),
        (Spot::Fraction(0.5, 0.2), Heading::Towards(Direction::Down))
    );
    assert_eq!(duration, Duration::from_millis(400));
    assert!(matches!(
        first("- scrollUntilVisible: {element: a}"),
        Command::ScrollUntilVisible {
            towards: Direction::Up,
            ..
        }
    ));
    assert!(matches!(
        first("- doubleTapOn: {point: '3, 4'}"),
        Command::Tap {
            on: None,
            at: Spot::Pixels(3.0, 4.0),
            times: 2,
            ..
        }
    ));
    assert!(
        parse("- tapOn: {text: a, waitToSettleTimeoutMs: 0}")
            .unwrap()
            .steps[0]
            .settle
            .is_zero()
    );
}

#[test]
fn subflows_get_their_variables_and_cannot_run_themselves() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text).unwrap();
        Flow::read(&folder.path().join(name), Default::default())
    };
    assert!(
        read(
            "inner.yaml",
            "\u{feff}appId: a.b\r\n---\r\n- inputText: ${WHO}\r\n"
        )
        .is_err()
    );
    let outer = read(
        "outer.yaml",
        "- runFlow: {file: inner.yaml, env: {WHO: Ada}}",
    )
    .unwrap();
    let Command::Repeat { steps, .. } = &outer.steps[0].command else {
        panic!()
    };
    assert!(matches!(&steps[0].command, Command::Type(text) if text == "Ada"));
    assert!(
        read("loop.yaml", "- runFlow: loop.yaml")
            .unwrap_err()
            .message
            .contains("nests too deeply")
    );
}

#[test]
fn a_bomb_of_aliases_is_refused() {
    let level = |n: usize| format!("- &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = format!("- &a0 x\n{}", (1..12).map(level).collect::<String>());
    assert!(parse(&bomb).unwrap_err().message.contains("too large"));
}

#[test]
fn selectors_find_what_maestros_do() {
    let view = |id: &str, text: &str, top: f32, children| Node {
        id: Some(format!("a.b:id/{id}")),
        text: Some(text.into()),
        bounds: [0.0, top, 100.0, top + 10.0].into(),
        clickable: id == "button",
        children,
        ..Node::default()
    };
    let icon = Node {
        description: Some("More\noptions".into()),
        checked: true,
        ..view("icon", "", 50.0, vec![])
    };
    let row = view(
        "row",
        "Total (1)",
        20.0,
        vec![view("label", "Total (1)", 20.0, vec![])],
    );
    let children = vec![
        view("title", "Save", 0.0, vec![]),
        row,
        view("button", "SAVE", 40.0, vec![]),
        icon,
    ];
    let root = view("root", "", 0.0, children);
    for (selector, expected) in [
        ("save", "button title"),
        ("Sav", ""),
        ("S.*e", "button title"),
        ("Total (1)", "label"),
        ("More options", "icon"),
        ("{id: title}", "title"),
        ("{id: 'a.b:id/tit.*'}", "title"),
        ("{text: Save, index: 0}", "title"),
        ("{text: Save, index: -1}", "button"),
        ("{text: Save, index: 2}", ""),
        ("{text: Save, below: {id: row}}", "button"),
        ("{text: Save, above: {id: row}}", "title"),
        ("{containsChild: {id: label}}", "row"),
        ("{containsDescendants: [{id: label}, {id: icon}]}", "root"),
        ("{childOf: {id: row}}", "label"),
        ("{checked: true}", "icon"),
    ] {
        let parsed =
            Selector::parse(&yaml::documents(Path::new("f"), selector).unwrap()[0]).unwrap();
        let found = parsed.find(&root.tree());
        let ids: Vec<_> = found
            .iter()
            .map(|node| &node.id.as_ref().unwrap()[7..])
            .collect();
        assert_eq!(ids.join(" "), expected, "{selector}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_text_makes_the_parser_panic(
        text in r"(- |\n|  |: |\{|\}|\[|\]|, |&a |\*a|tapOn|repeat|commands|swipe|point|50%|\$\{|é|---|'){0,30}"
    ) {
        let _ = parse(&text);
    }
}
