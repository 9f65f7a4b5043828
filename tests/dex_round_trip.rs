//! Real apps survive being read and written, as judged by baksmali and by ART's verifier.

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use reprise::apk::Apk;
use reprise::dex::{Dex, Instruction, Op};
use support::{app, app_names, finish, run, tool};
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

/// Each class's smali, by its first line, without `nop` and `/jumbo`.
fn smali(files: &[Vec<u8>]) -> BTreeMap<String, String> {
    fn gather(path: &Path, classes: &mut BTreeMap<String, String>) {
        if path.is_dir() {
            let entries = fs::read_dir(path).unwrap();
            return entries.for_each(|entry| gather(&entry.unwrap().path(), classes));
        }
        let text = fs::read_to_string(path).unwrap();
        let text = text.replace("const-string/jumbo", "const-string");
        let lines = text.lines().map(str::trim);
        let lines: Vec<_> = lines.filter(|line| !matches!(*line, "" | "nop")).collect();
        assert!(classes.insert(lines[0].into(), lines.join("\n")).is_none());
    }

    let folder = TempDir::new().unwrap();
    let mut classes = BTreeMap::new();
    for file in save(files, folder.path()) {
        let out = file.with_extension("out");
        let options = ["d", "--sequential-labels", "--accessor-comments", "false"];
        run(tool("baksmali").args(options).arg("-o").arg(&out).arg(file));
        gather(&out, &mut classes);
    }
    classes
}

#[track_caller]
fn assert_same(before: &BTreeMap<String, String>, after: &BTreeMap<String, String>) {
    assert!(before.keys().eq(after.keys()), "the classes differ");
    for ((class, before), after) in before.iter().zip(after.values()) {
        for (number, (before, after)) in before.lines().zip(after.lines()).enumerate() {
            assert_eq!(before, after, "{class}, line {number}");
        }
        assert_eq!(before.len(), after.len(), "{class}");
    }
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

fn encode_again(dex: &mut Dex) {
    let methods = dex.classes.iter_mut().flat_map(|class| &mut class.methods);
    for code in methods.flat_map(|method| &mut method.code) {
        *code = code.decode(&dex.pool).unwrap().encode().unwrap();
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
    for file in app_names().flat_map(dex_files) {
        let copied = rewrite(&file, &[displace_ids]);
        let rebuilt = rewrite(&file, &[force_jumbo_strings, encode_again]);
        let original = smali(&[file]);
        assert_same(&original, &smali(&copied));
        assert_same(&original, &smali(&rebuilt));
    }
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
    for name in app_names() {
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
