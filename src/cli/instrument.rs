//! `reprise instrument`: writes a copy of an app that can be recorded.

use std::path::PathBuf;

use reprise::apk::App;
use reprise::instrument::{Mapping, Options, instrument};
use reprise::spec;
use serde_json::json;

use super::console::count;
use super::failure::check_distinct;
use super::signing::Signing;
use super::{Console, Done, Status};

/// Add the runtime and its interceptors to an app
///
/// `record` and `replay` do this by themselves. Use it to see what Reprise covers in an app, or to
/// install the result by hand.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  reprise instrument app.apk -o app-recordable.apk")]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The APK to write; a folder, for splits
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    signing: Signing,
}

/// An app, and what it is instrumented with.
#[derive(clap::Args)]
pub struct Input {
    /// An APK, original or instrumented, or splits: several APKs, a folder, .apks or .xapk
    #[arg(required = true, value_name = "APP")]
    pub app: Vec<PathBuf>,
    /// Also intercept the calls that this spec names
    #[arg(long, value_name = "FILE")]
    spec: Vec<PathBuf>,
    /// Do not intercept this channel, such as Camera
    #[arg(long, value_name = "CHANNEL")]
    pub without: Vec<String>,
    /// R8's mapping.txt, to give sites and crashes the names of the source
    #[arg(long, value_name = "FILE")]
    pub mapping: Option<PathBuf>,
}

impl Input {
    pub fn open(&self) -> Result<(App, Vec<spec::Source>), super::Failure> {
        let specs = self
            .spec
            .iter()
            .map(spec::Source::read)
            .collect::<Result<_, _>>();
        Ok((App::open(&self.app)?, specs?))
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.app.iter().chain(&self.spec).chain(&self.mapping)
    }
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let Arguments {
        input,
        output,
        signing,
    } = arguments;
    check_distinct(&output, input.paths().chain(&signing.keystore))?;
    let (app, specs) = input.open()?;
    let mapping = input.mapping.as_deref().map(Mapping::read).transpose()?;
    let options = Options {
        specs,
        mapping,
        key: signing.key()?,
        without: input.without.clone(),
        ..Options::default()
    };
    let report = instrument(&app, &output, &options)?.report;

    let sites = count(report.counts.values().sum::<usize>(), "site");
    console.say(format_args!("Wrote {}, with {sites}", output.display()));
    for (channel, sites) in &report.counts {
        console.say(format_args!("{sites:>8}  {channel}"));
    }
    let uncovered: Vec<String> = report.uncovered.iter().map(ToString::to_string).collect();
    uncovered
        .iter()
        .for_each(|what| console.say(format_args!("Not covered: {what}")));
    let output = output.to_string_lossy();
    Ok((
        Status::AsExpected,
        json!({"output": output, "sites": report.counts, "uncovered": uncovered}),
    ))
}
