//! `reprise diff`: says where two traces part.

use std::path::PathBuf;

use reprise::report;
use reprise::session::Cache;
use serde_json::json;

use super::{Console, Done, Status, show};

/// Say where two traces part
///
/// It names the very first difference, and also the first in the steps, in the app's state and in
/// the outcome. Like diff, it exits 1 if there is one.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  reprise diff good.trace crash.trace")]
pub struct Arguments {
    /// One trace
    a: PathBuf,
    /// The other
    b: PathBuf,
}

pub fn run(Arguments { a, b }: Arguments, console: Console) -> Done {
    let cache = Cache::for_user()?;
    // Two secrets may differ, so they are masked only on their way out.
    let found = report::compare(
        show::read(&cache, &a, console)?,
        show::read(&cache, &b, console)?,
    );
    let mut result = json!(found);
    result["same"] = found.first.is_none().into();
    console.say(format_args!(
        "A is {}, and B is {}",
        a.display(),
        b.display()
    ));
    let setting = found.setting.iter().map(|words| ("Setting", Some(words)));
    let parts = [
        ("First", found.first.as_ref()),
        ("Steps", found.step.as_ref()),
        ("State", found.state.as_ref()),
        ("Outcome", found.outcome.as_ref()),
    ];
    for (label, words) in setting.chain(parts) {
        (words.iter()).for_each(|words| console.say(format_args!("{label:<9}{words}")));
    }
    if found.first.is_some() {
        return Ok((Status::Finding, result));
    }
    console.say("They have the same schedule, values, checkpoints and outcome");
    Ok((Status::AsExpected, result))
}
