use super::*;

const WRITER: &str = "a.b.Main.onStop";
const READER: &str = "a.b.Main$1.run";

fn claims(report: impl AsRef<[u8]>) -> Vec<(usize, String)> {
    let words = |(line, claim): (usize, Claim)| {
        (line, {
            let race = claim.unmatched([false; 2]);
            format!(
                "{}: {}",
                race.field,
                race.reason.trim_start_matches("the trace never reaches ")
            )
        })
    };
    parse(report.as_ref())
        .unwrap()
        .into_iter()
        .map(words)
        .collect()
}

const CSV: &str = "Id,Priority,Race Description,WriteMethod,ReadMethod,Field\n\
    1,15,\"Write Event: x\nRead Event: y\",<a.b.Main: void onStop()>,\"<a.b.Main$1: void run(int,int)>\",<a.b.Main: a.b.Model model>\n";

#[test]
fn er_catcher_names_both_methods_and_the_field() {
    let expected = format!("a.b.Main.model: the write in {WRITER} or the read in {READER}");
    let resaved = CSV.replace(',', ";").replace(' ', "\u{a0}");
    assert_eq!(claims(resaved), claims(CSV));
    assert_eq!(claims(CSV), [(2, expected)]);
}

#[test]
fn our_format_takes_names_as_any_tool_writes_them() {
    let expected = format!("a.b.Main.model: the access in {WRITER} or the access in {READER}");
    for line in [
        "a.b.Main.model a.b.Main.onStop a.b.Main$1.run # why",
        "a.b.Main#model,\ta.b.Main.onStop(), a.b.Main$1.run(int, int)",
        "La/b/Main;->model:I La/b/Main;->onStop()V La/b/Main$1;->run(II)V",
        "<a.b.Main: int model> <a.b.Main: void onStop()> <a.b.Main$1: void run(int,int)>",
    ] {
        assert_eq!(
            claims(format!("# CAFA\n\n{line}\n")),
            [(3, expected.clone())],
            "{line}"
        );
    }
}

#[test]
fn a_bom_line_endings_and_blank_rows_change_nothing() {
    for report in [CSV, "a.B.c a.B.d a.B.e\n"] {
        let words = |report: &[u8]| Vec::from_iter(claims(report).into_iter().map(|it| it.1));
        let windows = format!("\u{feff}\n{}\r\n,,\r\n", report.replace('\n', "\r\n"));
        let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(words(windows.as_bytes()), words(report.as_bytes()));
        assert_eq!(words(&wide), words(report.as_bytes()));
    }
}

#[test]
fn droidracer_names_a_class_and_a_static_field() {
    let access = |n, kind, field| {
        format!(
            "rwId{n}:7 type - {kind}  obj - 0x41  class - La/b/Main; field - {field}  fieldIdx - 8  dbPath -   tid - 1\n"
        )
    };
    let race = |field| {
        format!(
            "RACE {}     {}\n",
            access(1, "READ", field),
            access(2, "WRITE", field)
        )
    };
    let found = claims(format!(
        "1 START\n{}{}1. class: La/b/List;  field:16\n",
        race(""),
        race("count")
    ));
    let expected = [
        (2, "a.b.Main: any such read or any such write"),
        (5, "a.b.Main.count: any such read or any such write"),
        (8, "a.b.List: any such access"),
    ];
    assert_eq!(
        found,
        expected.map(|(line, words)| (line, words.to_owned()))
    );
}

#[test]
fn racerd_and_its_sarif_are_matched_where_their_chains_end() {
    let steps = [
        (5, "<Read trace>"),
        (6, "access to `this.a.model`"),
        (9, "<Write trace>"),
        (10, "call to void Main.f()"),
        (20, "access to `this.a.model`"),
    ];
    let trace = steps.map(|(line, text)| serde_json::json!({"filename": "src/Main.java", "line_number": line, "description": text}));
    let bugs = serde_json::json!([{"bug_type": "RESOURCE_LEAK"}, {"bug_type": "THREAD_SAFETY_VIOLATION", "bug_trace": trace}]);
    let flow = steps.map(|(line, text)| {
        let place = serde_json::json!({"artifactLocation": {"uri": "file:src/Main.java"}, "region": {"startLine": line}});
        serde_json::json!({"location": {"physicalLocation": place, "message": {"text": text}}})
    });
    let result = serde_json::json!({"ruleId": "THREAD_SAFETY_VIOLATION", "codeFlows": [{"threadFlows": [{"locations": flow}]}]});
    let sarif = serde_json::json!({"runs": [{"results": [{"ruleId": "STACK_TRACE"}, result]}]});
    for report in [bugs, sarif] {
        let expected = "model: the read at Main.java:6 or the write at Main.java:20";
        assert_eq!(claims(report.to_string()), [(1, expected.to_owned())]);
    }
}

/// Event 0 is followed by 1 and 2, and each of them uses one variable.
fn action_log(arcs: &[[i32; 3]]) -> Vec<u8> {
    let ints = |ints: &[i32]| Vec::from_iter(ints.iter().flat_map(|it| it.to_le_bytes()));
    let strings = |text: &str| [ints(&[text.len() as i32]), text.into(), ints(&[4])].concat();
    let event = |id, scope, kind| ints(&[id, 0, 3, 0, scope, kind, 0, 1, -1]);
    let head = [
        strings("a.b.Main[7].model\0"),
        strings(&format!("{WRITER}\0{READER}\0")),
        ints(&[3, arcs.len() as i32]),
    ];
    let events = [
        event(0, 0, 3),
        event(1, WRITER.len() as i32 + 1, 2),
        event(2, 0, 3),
    ];
    [head.concat(), ints(arcs.as_flattened()), events.concat()].concat()
}

#[test]
fn an_action_log_has_a_race_only_where_no_arcs_order_the_events() {
    let expected = format!("a.b.Main.model: the read in {READER} or the write in {WRITER}");
    assert_eq!(claims(action_log(&[[0, 1, 0], [0, 2, 0]])), [(1, expected)]);
    assert_eq!(claims(action_log(&[[0, 1, 0], [1, 2, 0]])), []);
}

#[test]
fn a_malformed_report_is_refused_at_its_line() {
    let log = action_log(&[]);
    for (report, line) in [
        (&b""[..], 1),
        (b"\nSome notes of mine\n", 2),
        (b"a.B.c a.B.d a.B.e\na.B.c a.B.d\n", 2),
        (b"[\n{\"bug_type\": \n", 3),
        (b"[\n\n{\"name\": 1}]", 3),
        (b"{\"name\": 1}", 1),
        (format!("{CSV}2,1,cut").as_bytes(), 4),
        (b"1 START\nRACE rwId1:7 type - READ\n", 2),
        (&log[..log.len() - 1], 1),
    ] {
        assert_eq!(
            parse(report).map_err(|it| it.0),
            Err(line),
            "{}",
            String::from_utf8_lossy(report)
        );
    }
}

#[test]
fn a_report_on_another_app_is_told_from_one_on_code_that_never_ran() {
    let claims: Vec<_> = parse(CSV.as_bytes())
        .unwrap()
        .into_iter()
        .map(|it| it.1)
        .collect();
    let check = |class: &str| {
        let table = Table {
            classes: [class.to_owned()].into(),
            ..Table::default()
        };
        check_app(Path::new("r.csv"), &claims, "p", &table).map_err(|error| error.to_string())
    };
    assert_eq!(check("a.b.Main"), Ok(()));
    assert_eq!(
        check("c.Main").unwrap_err(),
        "r.csv is a report on another app: it names a.b.Main, and nothing that p has"
    );
}
