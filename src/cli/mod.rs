//! The command line: one file for each command, which parses, calls the library and prints.

mod concolic;
mod console;
mod demo;
mod device;
mod devices;
mod diff;
mod doctor;
mod edit;
mod events;
mod export;
mod failure;
mod fuzz;
mod instrument;
mod interrupt;
mod minimize;
mod onlooker;
mod pull;
mod races;
mod record;
mod replay;
mod share;
mod show;
mod signing;
mod span;
mod status;
mod suite;
mod target;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::console::Console;
use self::failure::Failure;

/// Records an Android app's session, and replays it deterministically.
#[derive(Parser)]
#[command(
    version,
    after_help = "Start with `reprise demo`.\n\n\
        Exit status: 0 done and as expected, 1 a finding, 2 could not run."
)]
struct Arguments {
    /// Print the result as one JSON object; progress goes to standard error
    #[arg(long, global = true)]
    json: bool,
    /// Leave passwords and tokens as they are: do not seal, mask or replace them
    #[arg(long, global = true)]
    keep_secrets: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Arguments),
    Instrument(instrument::Arguments),
    Record(record::Arguments),
    Replay(replay::Arguments),
    Fuzz(fuzz::Arguments),
    Minimize(minimize::Arguments),
    Races(races::Arguments),
    Concolic(concolic::Arguments),
    Show(show::Arguments),
    Diff(diff::Arguments),
    Edit(edit::Arguments),
    Export(export::Arguments),
    Share(share::Arguments),
    Pull(pull::Arguments),
    Devices(devices::Arguments),
    Doctor(doctor::Arguments),
}

/// How a command ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    AsExpected = 0,
    Finding = 1,
    CouldNotRun = 2,
}

/// What a command hands back: how it ended, and the object that `--json` prints.
type Done = Result<(Status, serde_json::Value), Failure>;

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let arguments = Arguments::try_parse().unwrap_or_else(|error| {
        if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
            let message = error.to_string();
            let cause = message
                .split("\n\n")
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            Console::new(true).result(&Failure::new(cause, "see --help").to_json());
        }
        error.exit()
    });
    let console = Console::new(arguments.json).keeping_secrets(arguments.keep_secrets);
    let done = match arguments.command {
        Command::Demo(arguments) => demo::run(arguments, console),
        Command::Instrument(arguments) => instrument::run(arguments, console),
        Command::Record(arguments) => record::run(arguments, console),
        Command::Replay(arguments) => replay::run(arguments, console),
        Command::Share(arguments) => share::run(arguments, console),
        Command::Fuzz(arguments) => fuzz::run(arguments, console),
        Command::Minimize(arguments) => minimize::run(arguments, console),
        Command::Races(arguments) => races::run(arguments, console),
        Command::Concolic(arguments) => concolic::run(arguments, console),
        Command::Show(arguments) => show::run(arguments, console),
        Command::Diff(arguments) => diff::run(arguments, console),
        Command::Edit(arguments) => edit::run(arguments, console),
        Command::Export(arguments) => export::run(arguments, console),
        Command::Pull(arguments) => pull::run(arguments, console),
        Command::Devices(arguments) => devices::run(arguments, console),
        Command::Doctor(arguments) => doctor::run(arguments, console),
    };
    let (status, result) = done.unwrap_or_else(|failure| {
        console.fail(&failure);
        (Status::CouldNotRun, failure.to_json())
    });
    console.result(&result);
    ExitCode::from(status as u8)
}
