//! Real apps survive being read and written, as judged by baksmali and by ART's verifier.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use reprise::apk::Apk;
use reprise::dex::{Dex, Error, Instruction, Op};
use support::{app, app_names, finish, project, run, tool, tool_path};
use tempfile::TempDir;

/// Writes each file into `folder`.
fn save(files: &[Vec<u8>], folder: &Path) -> Vec<PathBuf> {
    let save = |(index, bytes)| {
        let path = folder.join(format!("{index}.dex"));
        fs::write(&path, bytes).unwrap();
        path
    };
    files.iter().enumerate().map(save).collect()
}

/// Adds ids that sort first, so that every original id is written under another number.
fn displace_ids(dex: &mut Dex) {
    for number in 0..5 {
        let owner = format!("L$/{number};");
        dex.pool.add_field(&owner, "$", "B");
        dex.pool
            .add_method(&owner, "$", &format!("({owner})B"))
            .unwrap();
    }
}

/// Adds enough strings to push the later half past 16 bits.
fn force_jumbo_strings(dex: &mut Dex) {
    let half = dex.pool.string_ids().len() / 2;
    for number in half..0x10000 {
        dex.pool.add_string(&format!("\u{1}{number}"));
    }
}

/// Leaves a third of the classes to be copied, so that one pass checks both ways of writing code.
fn encode_most_again(dex: &mut Dex) {
    let classes = dex.classes.chunks_mut(3).flat_map(|three| &mut three[1..]);
    for code in classes
        .flat_map(|class| &mut class.methods)
        .flat_map(|it| &mut it.code)
    {
        *code = code.decode(&dex.pool).unwrap().encode().unwrap();
    }
}

/// Passes the limit on methods, so that the writer must find which ids are in use.
fn add_unused_methods(dex: &mut Dex) {
    for number in dex.pool.method_ids().len()..=0x10000 {
        dex.pool
            .add_method("L$/Unused;", &format!("m{number}"), "()V")
            .unwrap();
    }
}

fn rewrite(file: &[u8], edits: &[fn(&mut Dex)]) -> Vec<Vec<u8>> {
    let mut dex = Dex::parse(file).unwrap();
    edits.iter().for_each(|edit| edit(&mut dex));
    dex.write().unwrap()
}

fn dex_files(name: &str) -> Vec<Vec<u8>> {
    Apk::open(app(name)).unwrap().dex_files().unwrap()
}

#[test]
fn real_apps_are_identical_under_baksmali() {
    let (mut pairs, mut classes) = (Vec::new(), 0);
    for (number, file) in app_names().flat_map(dex_files).enumerate() {
        let pressure = [force_jumbo_strings, add_unused_methods][number % 2];
        let [written] = rewrite(&file, &[displace_ids, pressure, encode_most_again])
            .try_into()
            .unwrap();
        assert_ne!(written, file);
        classes += Dex::parse(&file).unwrap().classes.len();
        pairs.extend([file, written]);
    }
    let folder = TempDir::new().unwrap();
    let mut java = Command::new("java");
    java.args(["-XX:+UseParallelGC", "-cp"])
        .arg(tool_path("jars/smali").join("*"));
    java.arg(project("tests/tools/SameSmali.java"));
    let report = run(java.args(save(&pairs, folder.path())));
    assert_eq!(report.trim(), format!("{classes} classes are the same"));
}

/// Makes each method call a method of its own, both by prepending and through a new register.
fn probe_everything(dex: &mut Dex) {
    let pool = &mut dex.pool;
    let methods = dex.classes.iter_mut().flat_map(|class| &mut class.methods);
    for (number, method) in methods.enumerate() {
        let Some(code) = &mut method.code else {
            continue;
        };
        let entered = pool
            .add_method("Lprobe/P;", &format!("m{number}"), "()V")
            .unwrap();
        let reached = pool.add_method("Lprobe/P;", "reached", "(I)V").unwrap();
        let mut body = code.decode(pool).unwrap();
        let scratch = body
            .add_registers(1, pool, pool.method(method.id).proto)
            .unwrap();
        let calls = body
            .instructions()
            .filter(|(_, it)| it.op.is_invoke() && scratch <= 255);
        let calls: Vec<_> = calls.map(|(position, _)| position).rev().collect();
        let probe = [
            Instruction::new(Op::Const4, [scratch], number as i32),
            Instruction::new(Op::InvokeStatic, [scratch], reached),
        ];
        for position in calls {
            body.insert_after(position, probe.clone());
            body.insert_before(position, probe.clone());
        }
        *code = body.encode().unwrap();
        code.prepend(&[Instruction::new(Op::InvokeStatic, [], entered)])
            .unwrap();
    }
}

#[test]
fn probed_and_spilled_apps_pass_arts_verifier() {
    let verifies = |files: &[Vec<u8>]| {
        let folder = TempDir::new().unwrap();
        let output = finish(tool("art-verify").args(save(files, folder.path())));
        (
            output.status.code(),
            String::from_utf8_lossy(&output.stdout).into_owned(),
        )
    };
    let mut spills = 0;
    // The second has ten method ids to spare.
    for name in ["stfservice", "yosemite"] {
        let files = dex_files(name);
        let probed = files
            .iter()
            .flat_map(|file| rewrite(file, &[probe_everything]));
        let probed: Vec<_> = probed.collect();
        let classes = |files: &[Vec<u8>]| -> usize {
            files
                .iter()
                .map(|file| Dex::parse(file).unwrap().classes.len())
                .sum()
        };
        assert_eq!(classes(&probed), classes(&files), "{name}");
        spills += probed.len() - files.len();
        let (status, report) = verifies(&probed);
        assert_eq!(status, Some(0), "{name}: {report}");
    }
    assert!(spills > 0);
}

/// Does all that the product does with a file. Any step may refuse it, but none may panic.
fn exercise(file: &[u8]) -> reprise::dex::Result<()> {
    let mut dex = Dex::parse(file)?;
    reprise::jvm::translate(&[file])?;
    let written = dex.write();
    for class in &dex.classes {
        dex.disassemble(class)?;
    }
    let probe = dex.pool.add_method("Lprobe/P;", "entered", "()V")?;
    for method in dex.classes.iter_mut().flat_map(|class| &mut class.methods) {
        let Some(code) = &mut method.code else {
            continue;
        };
        code.lines()?;
        code.prepend(&[Instruction::new(Op::InvokeStatic, [], probe)])?;
        let mut body = code.decode(&dex.pool)?;
        body.add_registers(2, &dex.pool, dex.pool.method(method.id).proto)?;
        *code = body.encode()?;
    }
    written.and(dex.write()).map(drop)
}

/// A small file made of a few classes of a real app.
fn sample() -> Vec<u8> {
    let file = dex_files("apidemos").remove(0);
    let mut dex = Dex::parse(&file).unwrap();
    let prefixes = [
        "Landroidx/collection/LruCache",
        "Landroidx/annotation/RestrictTo",
        "Landroidx/core/util/AtomicFile",
    ];
    let wanted = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
    dex.classes
        .retain(|class| wanted(dex.pool.descriptor(class.id)));
    assert!(dex.classes.len() > 3);
    add_unused_methods(&mut dex);
    dex.write().unwrap().remove(0)
}

#[test]
fn damaged_files_give_errors_and_never_panics() {
    let good = sample();
    exercise(&good).unwrap();
    assert_eq!(exercise(b"PK\x03\x04"), Err(Error::NotDex));
    assert_eq!(
        exercise(&[b"dex\n041\0", &good[8..]].concat()),
        Err(Error::Version(41))
    );
    for length in 4..good.len() {
        assert!(matches!(
            exercise(&good[..length]),
            Err(Error::Truncated { .. })
        ));
    }

    let (mut accepted, mut refused) = (0, 0);
    for position in 12..good.len() {
        let mut file = good.clone();
        file[position] ^= [0x01, 0x80, 0xff, 0x10, 0x04][position % 5];
        assert!(Dex::parse(&file).is_err());
        // With the checksum repaired, the damage reaches the checks behind it.
        let checksum = libdeflater::adler32(&file[12..]);
        file[8..12].copy_from_slice(&checksum.to_le_bytes());
        *if exercise(&file).is_ok() {
            &mut accepted
        } else {
            &mut refused
        } += 1;
    }
    assert!(
        accepted > 100 && refused > 100,
        "{accepted} accepted, {refused} refused"
    );
}
