//! Round trips of the log and the file, and what each does with damage.

use std::fs;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        any::<u64>().prop_map(|bits| Value::Float(f64::from_bits(bits))),
        ".{0,6}".prop_map(Value::Text),
        any::<Vec<u8>>().prop_map(|bytes| Value::Bytes(bytes.into())),
    ];
    leaf.prop_recursive(3, 12, 4, |inner| {
        let fields = prop::collection::vec(("[a-c]", inner.clone()), 0..4);
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(Value::List),
            ("[a-c]", fields).prop_map(|(name, fields)| Value::Record(
                name.into(),
                fields
                    .into_iter()
                    .map(|(key, it)| (key.into(), it))
                    .collect()
            )),
        ]
    })
}

fn record() -> impl Strategy<Value = Record> {
    let id = || prop_oneof![0..40_i64, any::<i64>()];
    let kind = select(&TaskKind::ALL[..TaskKind::External as usize]);
    let parts = (
        0..14,
        [id(), id(), id(), id()],
        any::<[i32; 2]>(),
        ".{0,6}",
        value(),
        kind,
    );
    parts.prop_map(|(which, [a, b, c, d], [m, n], text, value, kind)| {
        let (task, site) = (TaskId(a), SiteId(m));
        match which {
            0 => Record::Device(Box::new(Profile {
                api: m,
                dpi: n,
                zone: text,
                ..Profile::default()
            })),
            1 => Record::File {
                path: format!("files/{a}"),
                chunk: text.into_bytes(),
            },
            2 => Record::Name(Name {
                id: NameId(b),
                creator: task,
                site,
                ordinal: n,
                text,
            }),
            3 => {
                let (name, looper, cause) = (NameId(b), NameId(c), TaskId(d));
                Record::Start(Start {
                    task,
                    kind,
                    name,
                    looper,
                    cause,
                    time: b,
                    payload: value,
                })
            }
            4 => Record::End {
                task,
                how: TaskEnd::ALL[(m & 1) as usize],
            },
            5 => Record::Pause { task },
            6 => Record::Resume {
                task,
                time: b,
                wake: Wake::ALL[m as usize % 3],
                result: c,
            },
            7 => Record::Mark { task },
            8 => Record::Edge(Edge {
                task,
                op: m,
                after_task: TaskId(b),
                after_op: n,
            }),
            9 => Record::Value {
                task,
                site,
                ordinal: n,
                value,
            },
            10 => {
                let parts = [text, a.to_string(), b.to_string(), String::new()];
                Record::Checkpoint(Box::new(Checkpoint {
                    task,
                    last: m < 0,
                    parts,
                }))
            }
            11 => Record::Crash {
                task,
                thread: text,
                chain: value,
            },
            12 => {
                let kind = DeviationKind::ALL[m as usize % 9];
                Record::Deviation(Deviation {
                    kind,
                    task,
                    detail: text,
                })
            }
            _ => Record::Finish,
        }
    })
}

fn records() -> impl Strategy<Value = Vec<Record>> {
    prop::collection::vec(record(), 0..80)
}

fn stored(trace: &Trace) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    trace.write(file.path()).unwrap();
    fs::read(file.path()).unwrap()
}

fn read(bytes: &[u8]) -> Result<Trace, TraceError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), bytes).unwrap();
    Trace::read(file.path())
}

fn damage(trace: &Trace) -> Damage {
    match read(&stored(trace)) {
        Err(TraceError::Damaged { damage, .. }) => damage,
        other => panic!("not refused as damaged: {:?}", other.err()),
    }
}

fn holding(value: Value) -> Record {
    Record::Value {
        task: TaskId(1),
        site: SiteId(1),
        ordinal: 0,
        value,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_log_round_trips(records in records()) {
        prop_assert_eq!(log::decode(&log::encode(&records)).unwrap(), records);
    }

    #[test]
    fn a_cut_log_yields_every_whole_record(records in records(), cut: prop::sample::Index, padded: bool) {
        let mut bytes = log::encode(&records);
        let whole = bytes.clone();
        bytes.truncate(8 + cut.index(bytes.len() - 7));
        if padded {
            bytes.resize(whole.len() + 64, 0);
        }
        let intact = |count: &usize| bytes.starts_with(&log::encode(&records[..*count]));
        let count = (0..=records.len()).rev().find(intact).unwrap();
        prop_assert_eq!(&log::decode(&bytes).unwrap()[..], &records[..count]);
    }

    #[test]
    fn a_file_round_trips(first in records(), second in records(), content: Vec<u8>) {
        let mut trace = sample::trace(&[first]);
        let push = Action::PushFile { to: "/sdcard/a".into(), content: Digest::of(&content) };
        trace.attachments.insert(Digest::of(&content), content);
        trace.lives.push(Life { before: vec![push], records: second, ending: Ending::Exited(3) });
        prop_assert_eq!(read(&stored(&trace)).unwrap(), trace);
    }

    #[test]
    fn garbled_columns_never_panic(records in records(), edits: Vec<(prop::sample::Index, u8)>) {
        let mut packer = columns::Packer::default();
        records.iter().for_each(|record| packer.push(record));
        let mut block = packer.finish().concat();
        for (at, byte) in edits.into_iter().take(4) {
            *at.get_mut(&mut block) = byte;
            let _ = columns::unpack(&block, &mut (1 << 20), &mut Default::default());
        }
    }
}

#[test]
fn every_changed_or_missing_byte_of_a_file_is_noticed() {
    let bytes = stored(&sample::trace(&[
        sample::input(1),
        sample::crash(2, "Error"),
    ]));
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 0x10;
        assert!(read(&changed).is_err(), "a change at {at}");
        assert!(read(&bytes[..at]).is_err(), "a cut at {at}");
    }
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let mut bytes = stored(&Trace::default());
    bytes[8] = 9;
    assert!(
        read(&bytes)
            .unwrap_err()
            .to_string()
            .contains("trace format 9")
    );
}

#[test]
fn the_summary_is_read_without_the_records() {
    let trace = sample::trace(&[sample::input(1), sample::message(4)]);
    let mut bytes = stored(&trace);
    let summary = u64::from_le_bytes(*bytes.last_chunk().unwrap());
    bytes[summary as usize - 50] ^= 1;
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), bytes).unwrap();
    let summary = Reader::open(file.path()).unwrap().summary;
    assert_eq!(
        (summary.inputs, summary.tasks, summary.duration_ms),
        (1, 2, 3)
    );
    assert!(Trace::read(file.path()).is_err());
}

#[test]
fn a_long_life_is_read_in_blocks() {
    let records: Vec<_> = (0..5)
        .map(|n| holding(Value::Bytes(vec![n; 3 << 20].into())))
        .collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    sample::trace(std::slice::from_ref(&records))
        .write(file.path())
        .unwrap();
    let mut reader = Reader::open(file.path()).unwrap();
    let mut blocks = Vec::new();
    while let Some(item) = reader.next_item().unwrap() {
        if let Item::Records(block) = item {
            blocks.push(block);
        }
    }
    assert_eq!(blocks.len(), 3);
    assert!(blocks.concat() == records);
}

#[test]
fn ids_that_the_runtime_derived_take_no_space() {
    let mut records = Vec::new();
    let mut creator = TaskId(1);
    for number in 0..3000 {
        let mut name = Name {
            id: NameId(0),
            creator,
            site: SiteId(-7),
            ordinal: 0,
            text: "a.B".into(),
        };
        name.id.0 = guess::name(&name, number % 2).unwrap();
        creator = TaskId(guess::task(name.id, number % 2 * number));
        let (kind, looper) = (TaskKind::AppMessage, NameId::NONE);
        let start = Start {
            task: creator,
            kind,
            name: name.id,
            looper,
            cause: name.creator,
            time: 0,
            payload: Value::Null,
        };
        records.extend([
            Record::Name(name),
            Record::Start(start),
            Record::End {
                task: creator,
                how: TaskEnd::Silent,
            },
        ]);
        if number == 1500 {
            records.push(holding(Value::Bytes(vec![0; 4 << 20].into())));
        }
    }
    let trace = sample::trace(&[records]);
    let bytes = stored(&trace);
    assert!(bytes.len() < 3000, "{} bytes", bytes.len());
    assert!(read(&bytes).unwrap() == trace);
}

#[test]
fn paths_that_escape_are_refused() {
    for path in ["../x", "/etc/x", "files/../../x", "a\\..\\..\\x", ""] {
        let file = Record::File {
            path: path.into(),
            chunk: Vec::new(),
        };
        assert_eq!(
            damage(&sample::trace(&[vec![file]])),
            Damage::Escapes(path.into())
        );
    }
    for to in ["/data/x", "/sdcard/../data/x", "sdcard/x"] {
        let mut trace = sample::trace(&[]);
        trace.lives[0].before = vec![Action::PushFile {
            to: to.into(),
            content: Digest::default(),
        }];
        assert_eq!(damage(&trace), Damage::Escapes(to.into()));
    }
}

#[test]
fn deep_values_and_bombs_are_refused() {
    let deep = (0..=codec::MAX_DEPTH).fold(Value::Null, |inner, _| Value::List(vec![inner]));
    assert!(matches!(
        damage(&sample::trace(&[vec![holding(deep)]])),
        Damage::Limit(_)
    ));

    let file = tempfile::NamedTempFile::new().unwrap();
    let mut writer = Writer::create(file.path(), &Header::default()).unwrap();
    writer.begin(&[]).unwrap();
    let repeated = holding(Value::Text("x".repeat(1 << 20)));
    (0..300).for_each(|_| writer.push(&repeated).unwrap());
    writer.end(&Ending::Finished).unwrap();
    writer.finish().unwrap();
    let refused = Trace::read(file.path()).err().unwrap();
    assert!(refused.to_string().contains("how far a file may expand"));
}

#[test]
fn a_log_loses_its_carriers() {
    let carrier = vec![
        sample::start(1, TaskKind::FrameworkMessage),
        Record::End {
            task: TaskId(1),
            how: TaskEnd::Carrier,
        },
    ];
    let logged = [carrier, sample::input(2)].concat();
    assert_eq!(
        log::decode(&log::encode(&logged)).unwrap(),
        sample::input(2)
    );
}

#[test]
fn only_a_guided_plan_offers_names_whose_site_is_gone() {
    let name = |id: i32| {
        let (site, text) = (SiteId(id), String::new());
        Record::Name(Name {
            id: NameId(id.into()),
            creator: TaskId(1),
            site,
            ordinal: 0,
            text,
        })
    };
    let trace = sample::trace(&[vec![name(0), name(1), name(2)]]);
    let orphans = |mode| {
        let plan = Plan {
            trace: &trace,
            mode,
            realtime: false,
        };
        let (mut bytes, has_site) = (Vec::new(), |site| site == SiteId(1));
        (plan.write(0, &Terms::default(), has_site, &mut bytes)).unwrap();
        log::decode(&bytes).unwrap().split_off(4)
    };
    assert_eq!(orphans(Mode::Guided), [Record::Orphan(NameId(2))]);
    assert_eq!(orphans(Mode::Strict), []);
}

#[cfg(unix)]
#[test]
fn a_file_is_private_and_an_unfinished_one_leaves_nothing() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.trace");
    drop(Writer::create(&path, &Header::default()).unwrap());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    Trace::default().write(&path).unwrap();
    assert_eq!(
        fs::metadata(&path).unwrap().permissions().mode() & 0o777,
        0o600
    );
}
