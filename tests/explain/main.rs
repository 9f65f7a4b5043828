//! What explains a trace: the story, the pages, the debugger, the window, diff, edit, export, suites.

#[path = "../support/mod.rs"]
mod support;

mod browser;
mod debugging;
mod edits;
mod exports;
mod findings;
mod pages;
mod process;
mod suites;
mod window;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use reprise::report;
use reprise::trace::Trace;
use support::server::Server;
use support::{Recording, fixture, media};

/// What the test's server answers, and the credential that the app sends to it.
const BODY: &str = "</pre><script>alert(2)</script>\x1b[2J!";
const TOKEN: &str = "s3cr3t-t0ken-of-the-test";

/// The demo's crash.
static CRASH: LazyLock<Trace> =
    LazyLock::new(|| fixture("notes").record_until_crash(&["-s", "sim"]).trace());

/// A session with a little of every channel.
static SENSES: LazyLock<Trace> = LazyLock::new(|| {
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::start(|_| BODY));
    media::png(&folder.path().join("grey.png"), 8, 8, |_, _| 200);
    media::wav(&folder.path().join("tune.wav"), media::tune(&[440; 20]));
    let (media, port) = (
        format!("MEDIA={}", folder.path().display()),
        format!("PORT={}", server.port),
    );
    let options = ["-s", "sim", "--network", "-e", &media, "-e", &port];
    fixture("senses").record_with(&options).trace()
});

/// A path in the folder of a recording, which goes when that does.
fn beside(recording: &Recording, name: &str) -> PathBuf {
    recording.path().with_file_name(name)
}

fn steps(trace: &Trace) -> Vec<String> {
    report::steps(trace)
        .into_iter()
        .map(|it| it.words)
        .collect()
}

fn read(path: &Path) -> Recording {
    Recording::of(&Trace::read(path).unwrap())
}
