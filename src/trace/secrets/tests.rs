//! Secrets are found, hidden in every encoding, and sealed.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;
use crate::trace::sample::{start, trace};
use crate::trace::{Reader, Record, Seal, TaskId, TaskKind, TraceError, Value};

const TOKEN: &str = "tok_4fJ9/Qz81mLp+0aXc77Wd";

fn record(name: &str, fields: &[(&str, Value)]) -> Value {
    Value::Record(
        name.into(),
        fields
            .iter()
            .map(|(key, it)| ((*key).into(), it.clone()))
            .collect(),
    )
}

fn traffic(direction: &str, bytes: &[u8], size: usize) -> Vec<Record> {
    let piece = |piece: &[u8]| Record::Value {
        task: TaskId(1),
        site: TRAFFIC,
        ordinal: 0,
        value: record(
            direction,
            &[
                ("line", Value::Int(5)),
                ("value", Value::Bytes(piece.into())),
            ],
        ),
    };
    bytes.chunks(size).map(piece).collect()
}

fn input(payload: Value) -> Record {
    let Record::Start(mut input) = start(2, TaskKind::Input) else {
        unreachable!()
    };
    input.payload = payload;
    Record::Start(input)
}

fn edit(call: &str, argument: Value) -> Record {
    let (call, field) = (Value::Text(call.into()), Value::Text("field".into()));
    input(record(
        "text",
        &[
            ("call", call),
            ("args", Value::List(vec![argument])),
            ("password", field),
        ],
    ))
}

fn typed(text: &str) -> Vec<Record> {
    text.chars()
        .map(|it| edit("commitText", Value::Text(it.into())))
        .collect()
}

fn bearer() -> Vec<Record> {
    traffic(
        "sent",
        format!("GET / HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\n\r\n").as_bytes(),
        7,
    )
}

fn found(trace: &Trace) -> Vec<String> {
    Secrets::of(trace)
        .found
        .keys()
        .map(|it| String::from_utf8_lossy(it).into())
        .collect()
}

#[test]
fn ordinary_traffic_holds_no_secret() {
    let request =
        b"GET /tokens?page=2 HTTP/1.1\r\nAccept: */*\r\n\r\n{\"token_type\": \"a bearer token\"}";
    assert!(Secrets::of(&trace(&[traffic("sent", request, 9)])).is_empty());
}

#[test]
fn a_corrected_password_is_hidden_with_its_slip() {
    let mut trace = trace(&[
        typed("Hunt3s"),
        vec![edit("deleteSurroundingText", Value::Int(1))],
        typed("r#"),
    ]);
    assert_eq!(found(&trace), ["Hunt3r#", "Hunt3s"]);
    let secrets = Secrets::of(&trace);
    assert!(secrets.occur_in(&trace));
    secrets.replace(&mut trace);
    assert_eq!(found(&trace), ["Xxxx9x", "Xxxx9x!"]);
    assert!(!secrets.occur_in(&trace));
}

#[test]
fn a_password_from_a_real_keyboard_loses_its_key_codes() {
    let key = |(character, code): (char, i64)| {
        let numbers = [
            ("action", 0),
            ("code", code),
            ("scan", code),
            ("character", character as i64),
        ];
        let fields = numbers.map(|(name, it)| (name, Value::Int(it)));
        input(record(
            "key",
            &[&fields[..], &[("password", Value::Text("field".into()))]].concat(),
        ))
    };
    let mut trace = trace(&[[('a', 29), ('b', 30), ('1', 8), ('c', 31)].map(key).into()]);
    assert_eq!(found(&trace), ["ab1c"]);
    Secrets::of(&trace).replace(&mut trace);
    let numbers = |name| -> Vec<_> {
        trace.lives[0]
            .starts()
            .filter_map(|it| it.payload.field(name).int())
            .collect()
    };
    assert_eq!(
        (numbers("code"), numbers("scan")),
        (vec![52, 52, 16, 52], vec![0; 4])
    );
}

#[test]
fn a_token_gets_one_surrogate_in_every_encoding() {
    let spellings = |token: &str| {
        let wrapped = BASE64_STANDARD.encode(format!("{}{token}", "-".repeat(50)));
        [
            format!("q={}", token.replace('/', "%2F").replace('+', "%2B")),
            token.replace('/', r"\/"),
            hex::encode(token),
            format!("{}...", &token[..20]),
            format!("id{}", BASE64_STANDARD.encode(format!("a{token}"))),
            format!("{}\n{}", &wrapped[..76], &wrapped[76..]),
            BASE64_STANDARD.encode(BASE64_STANDARD.encode(token)),
        ]
        .join(" ")
    };
    let file = |token| {
        let text = spellings(token);
        let chunk = |chunk: &[u8]| Record::File {
            path: "files/a".into(),
            chunk: chunk.into(),
        };
        text.as_bytes().chunks(10).map(chunk).collect::<Vec<_>>()
    };
    let mut trace = trace(&[bearer(), file(TOKEN)]);
    Secrets::of(&trace).replace(&mut trace);
    let [surrogate] = &found(&trace)[..] else {
        panic!()
    };
    assert_ne!(surrogate, TOKEN);
    let files = trace.lives[0]
        .records
        .iter()
        .filter(|it| matches!(it, Record::File { .. }));
    assert_eq!(files.cloned().collect::<Vec<_>>(), file(surrogate));
}

#[test]
fn a_token_is_found_and_replaced_through_gzip_and_chunking() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    write!(
        gzip,
        r#"{{"refresh_token": "{TOKEN}", "name": "aaaaaaaaaaaaaaaaaaaaaaaa"}}"#
    )
    .unwrap();
    let mut response =
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n".to_vec();
    for chunk in gzip.finish().unwrap().chunks(16).chain([&[][..]]) {
        response.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    let mut trace = trace(&[traffic("received", &response, 25)]);
    assert_eq!(found(&trace), [TOKEN]);
    let secrets = Secrets::of(&trace);
    secrets.replace(&mut trace);
    assert!(!secrets.occur_in(&trace));
    let message = &http::messages(&trace.lives[0].records)[0].bytes;
    let body: serde_json::Value = serde_json::from_slice(&http::body(message)).unwrap();
    assert_eq!(body["refresh_token"], found(&trace)[0]);
    assert_ne!(body["refresh_token"], TOKEN);
}

#[test]
fn a_report_hides_even_a_piece_of_a_secret() {
    let secrets = Secrets::of(&trace(&[bearer()]));
    assert_eq!(
        secrets.mask_text("é ...Qz81mLp+0aX, tok"),
        "é ...***********, tok"
    );
}

#[test]
fn only_its_owner_reads_a_sealed_trace() {
    let folder = tempfile::tempdir().unwrap();
    let (path, trace) = (folder.path().join("a.trace"), trace(&[bearer()]));
    let key = |user: &str| Seal::kept_in(&folder.path().join(user)).unwrap();
    assert!(trace.write_with(&path, Some(key("owner"))).unwrap().sealed);
    let read = |user| {
        Reader::open(&path)
            .unwrap()
            .with_seal(key(user))
            .into_trace()
    };
    assert_eq!(read("owner").unwrap(), trace);
    assert!(matches!(read("other"), Err(TraceError::Sealed(_))));
}

#[test]
fn of_a_key_set_made_in_the_recording_only_the_key_is_secret() {
    let key = "0123456789abcdef0123456789abcdef";
    let set = format!("\x08\x07type.googleapis.com/google.crypto.tink.AesGcmKey\x1a\x20{key}\x18");
    let bytes = |text: &str| Value::Bytes(text.as_bytes().into());
    let at = |site, value| Record::Value {
        task: TaskId(1),
        site,
        ordinal: 0,
        value,
    };
    let drawn = record("effects", &[("outputs", Value::List(vec![bytes(key)]))]);
    let wrapped = record("encrypted", &[("plain", bytes(&set))]);
    let mut made = trace(&[vec![
        at(SiteId(77), drawn),
        at(ANSWERS, record("answer", &[("value", wrapped)])),
    ]]);
    assert_eq!(found(&made), [set]);
    made.header.sites.push(crate::trace::Site {
        id: SiteId(77),
        method: String::new(),
        callee: String::new(),
        channel: "Random".into(),
        source: None,
    });
    assert_eq!(found(&made), [key]);
}
