//! `reprise share`: writes a copy of a trace that someone else can replay.

use std::path::PathBuf;

use reprise::apk::App;
use reprise::session::{Build, Cache, Shared, device_for};
use serde_json::json;

use super::console::count;
use super::failure::{check_distinct, check_writable};
use super::{Console, Done, Failure, Status, device, show};

/// Write a copy of a trace to give away: secrets replaced, and the app included
///
/// Passwords, tokens and cookies get surrogates of the same shape. The copy is replayed, and is
/// written only if it ends as the trace does and holds none of them.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  reprise share login.trace -o for-the-bug-report.trace")]
pub struct Arguments {
    /// The trace to copy
    trace: PathBuf,
    /// The copy to write
    #[arg(short, long, value_name = "TRACE")]
    output: PathBuf,
    /// The recorded app, if it is no longer in the cache; repeat it for splits
    #[arg(long, value_name = "APP")]
    apk: Vec<PathBuf>,
    #[command(flatten)]
    device: device::Arguments,
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let output = &arguments.output;
    check_distinct(output, arguments.apk.iter().chain([&arguments.trace]))?;
    check_writable(output)?;
    let cache = Cache::for_user()?;
    let trace = show::read(&cache, &arguments.trace, console)?;
    let given = (!arguments.apk.is_empty())
        .then(|| App::open(&arguments.apk))
        .transpose()?;
    let app = Build::app_for(&cache, &trace, given)?;
    if app.hash()?.0 != trace.header.app.digest.0 {
        return Err(Failure::new(
            "that APK is not the build that was recorded",
            "pass the recorded one",
        ));
    }
    let mut shared = if console.keeps_secrets() {
        console.warn("the copy holds every secret that the trace does");
        Shared::as_it_is(trace)
    } else {
        let profile = device_for(&trace).unwrap_or_default();
        let mut bench = arguments.device.start(&cache, profile, console)?;
        let build = Build::for_trace(&cache, &trace, &app, None)?;
        console.progress(format_args!(
            "Replaying {} without its secrets",
            build.app.package
        ));
        bench.share(&build, &app, &trace)?.map_err(|why| {
            Failure::new(
                why,
                "record again with a test account, and share that with --keep-secrets",
            )
        })?
    };
    shared.bundle(&cache, &app)?;
    let summary = shared.trace.write_with(output, None)?;

    console.say(format_args!("Wrote {}, with the app", output.display()));
    for (origin, number) in &shared.replaced {
        console.say(format_args!(
            "Replaced {}",
            count(number, &origin.to_string())
        ));
    }
    console.say("Private data that remains:");
    shared
        .remaining
        .iter()
        .for_each(|what| console.say(format_args!("  {what}")));
    let replaced = shared
        .replaced
        .iter()
        .map(|(origin, number)| (origin.to_string(), json!(number)));
    let result = json!({
        "trace": output.to_string_lossy(),
        "replaced": serde_json::Map::from_iter(replaced),
        "remaining": shared.remaining,
        "crash": summary.crash,
    });
    Ok((Status::AsExpected, result))
}
