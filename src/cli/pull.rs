//! `reprise pull`: collects the runs that an app has recorded without a cable.

use std::path::{Path, PathBuf};

use reprise::apk::App;
use reprise::device::adb::{KeptRun, Phone};
use reprise::session::{Cache, Collected, Collector};
use serde_json::json;

use super::console::count;
use super::{Console, Done, Failure, Status, device};

/// Collect the traces that an app has kept on a phone
///
/// An instrumented app records every run that starts from the launcher. A recording that lost its
/// cable is kept in the same way.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  reprise pull com.example.notes -o traces")]
pub struct Arguments {
    /// The app's package name
    package: String,
    /// The folder to write the traces to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Delete each run from the phone once its trace is written. This stops the app
    #[arg(long)]
    remove: bool,
    /// An earlier build, for runs from before the app was updated; repeat it for splits
    #[arg(long, value_name = "APP")]
    apk: Vec<PathBuf>,
    /// R8's mapping.txt, if the app was instrumented with one
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    #[command(flatten)]
    device: device::Choice,
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let (package, folder) = (&arguments.package, &arguments.output);
    let earlier = (!arguments.apk.is_empty()).then(|| App::open(&arguments.apk));
    let (earlier, cache) = (earlier.transpose()?, Cache::for_user()?);
    let phone = Phone::open(
        arguments.device.only_phone()?,
        device::phone_options(console),
    )?;
    let remote = phone.remote();
    let collector = Collector::new(remote, &cache, package, earlier, arguments.mapping.clone())?;
    if arguments.remove {
        remote.force_stop(package)?;
    }
    let runs = remote.kept_runs(package)?;
    std::fs::create_dir_all(folder).map_err(|cause| Failure::unwritable(folder, cause))?;

    let (mut traces, mut failed) = (Vec::new(), Vec::new());
    for run in &runs {
        let path = folder.join(name(package, run));
        match collector.collect(run) {
            Ok(Some(collected)) => traces.push(save(&collected, &path, console)?),
            Ok(None) => {}
            Err(error @ reprise::session::Error::Device(_)) => return Err(error.into()),
            // One run that cannot be read must not keep the user from the others.
            Err(error) => {
                let failure = Failure::from(error);
                let path = path.display();
                console.warn(format_args!(
                    "left {path} on the phone: {}",
                    failure.in_one_line()
                ));
                failed.push(failure.to_json());
                continue;
            }
        }
        if arguments.remove {
            remote.remove_run(package, run)?;
        }
    }
    console.say(format_args!(
        "Pulled {} of {package}",
        count(traces.len(), "trace")
    ));
    if runs.is_empty() {
        console.say("An app records by itself once a build from `reprise instrument` is installed");
    }
    let status = match failed.is_empty() {
        true => Status::AsExpected,
        false => Status::CouldNotRun,
    };
    Ok((status, json!({"traces": traces, "failed": failed})))
}

/// The same run has the same name each time that it is pulled.
fn name(package: &str, run: &KeptRun) -> String {
    let began = jiff::Timestamp::from_millisecond(run.began).unwrap_or_default();
    format!(
        "{package}-{}-{}.trace",
        began.strftime("%Y%m%dT%H%M%S%3fZ"),
        run.pid
    )
}

fn save(run: &Collected, path: &Path, console: Console) -> Result<serde_json::Value, Failure> {
    let summary = console.save(&run.trace, path)?;
    let logcat = device::save_logcat(&run.trace, &run.logcat, path, console);
    let crash = summary
        .crash
        .as_ref()
        .map(|crash| format!(", crashed with {crash}"));
    console.say(format_args!(
        "{}: {} over {:.1} s{}",
        path.display(),
        count(summary.inputs, "input"),
        summary.duration_ms as f64 / 1000.0,
        crash.unwrap_or_default()
    ));
    for deviation in run.trace.lives.iter().flat_map(|life| life.deviations()) {
        console.warn(format_args!("{}: {}", deviation.kind, deviation.detail));
    }
    Ok(json!({
        "trace": path.to_string_lossy(),
        "inputs": summary.inputs,
        "tasks": summary.tasks,
        "duration_ms": summary.duration_ms,
        "crash": summary.crash,
        "logcat": logcat,
    }))
}
