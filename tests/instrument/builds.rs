//! Instruments apps into a scratch folder, and asks the outside tools about the result.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use reprise::apk::{App, Key};
use reprise::instrument::{Build, Error, Options, Rewriter};
use reprise::spec::Source;
use tempfile::TempDir;

use crate::support::{project, run, tool};

/// One key for all tests, kept away from the user's own.
pub static KEY: LazyLock<Key> =
    LazyLock::new(|| Key::kept_in(Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap());

/// Builds a program under `tests/instrument/`, given as `NAME` or `NAME:VARIANT`.
pub fn program(name: &str) -> PathBuf {
    let folder = project("tests/instrument").join(name);
    let apk = run(Command::new(project("scripts/build-fixture")).arg(folder));
    apk.trim_end().into()
}

pub fn spec(text: &str) -> Options {
    let source = Source {
        name: "my.spec".into(),
        text: text.into(),
    };
    Options {
        specs: vec![source],
        ..Options::default()
    }
}

/// A folder for outputs, removed at the end of the test.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn is_empty(&self) -> bool {
        self.0.path().read_dir().unwrap().next().is_none()
    }

    pub fn try_with(
        &self,
        rewriter: &Rewriter,
        app: &Path,
        name: &str,
        mut options: Options,
    ) -> Result<Build, Error> {
        options.key.get_or_insert_with(|| KEY.clone());
        rewriter.instrument(&App::open(&[app])?, &self.path(name), &options)
    }

    pub fn try_instrument(&self, app: &Path, name: &str, options: Options) -> Result<Build, Error> {
        self.try_with(&Rewriter::built_in(), app, name, options)
    }

    #[track_caller]
    pub fn instrument(&self, app: &Path, name: &str, options: Options) -> Build {
        self.try_instrument(app, name, options).unwrap()
    }
}

/// Checks the signatures and the alignment, and returns what apksigner says of the signer.
#[track_caller]
pub fn assert_installable(apk: &Path) -> String {
    run(Command::new("zipalign").args(["-c", "-p", "4"]).arg(apk));
    run(Command::new("apksigner")
        .args(["verify", "-v", "--print-certs"])
        .arg(apk))
}

/// What a program prints on ART.
#[track_caller]
pub fn on_art(apk: &Path, arguments: &[&str]) -> String {
    run(tool("art-run").arg("-cp").arg(apk).args(arguments))
}

/// The manifest as aapt2 reads it, without line numbers and the namespace's address.
pub fn manifest_tree(apk: &Path) -> String {
    let arguments = ["dump", "xmltree", "--file", "AndroidManifest.xml"];
    let tree = run(tool("aapt2").args(arguments).arg(apk));
    let noise =
        regex::Regex::new(r#" \(line=\d+\)| \(Raw: .*|http://schemas.android.com/apk/res/"#)
            .unwrap();
    noise.replace_all(&tree, "").into_owned()
}
