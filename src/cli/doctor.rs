//! `reprise doctor`: checks that this computer has what Reprise needs.

use reprise::apk::Key;
use reprise::device::{Profile, simulator};
use reprise::session::Cache;
use serde_json::json;

use super::failure::check_writable;
use super::{Console, Done, Failure, Status, device};

/// Check that this computer can instrument apps and run the simulator
#[derive(clap::Args)]
#[command(after_help = "Example:\n  reprise doctor -s sim:28")]
pub struct Arguments {
    #[command(flatten)]
    device: device::Choice,
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let cache = Cache::for_user()?;
    let writable = cache
        .shelf("builds")
        .map_err(Failure::from)
        .and_then(|shelf| check_writable(&shelf.join("check")));
    let mut checks = vec![
        ("Reprise", Ok(env!("CARGO_PKG_VERSION").to_owned())),
        (
            "Cache",
            writable.map(|()| cache.root().display().to_string()),
        ),
        (
            "Key",
            Key::for_user()
                .map(|key| key.fingerprint())
                .map_err(Failure::from),
        ),
    ];
    let simulator = simulator::diagnose(&arguments.device.options(&cache, Profile::default())?);
    checks.extend(
        simulator
            .into_iter()
            .map(|check| (check.name, check.result.map_err(Failure::from))),
    );

    let mut rows = Vec::new();
    for (name, result) in &checks {
        let (word, detail, help) = match result {
            Ok(found) => ("ok", found, None),
            Err(failure) => ("FAIL", &failure.cause, failure.help.as_ref()),
        };
        console.say(format_args!("{word:<5} {name:<8} {detail}"));
        help.iter()
            .for_each(|help| console.say(format_args!("{:14} help: {help}", "")));
        rows.push(json!({"name": name, "ok": result.is_ok(), "detail": detail, "help": help}));
    }
    let is_well = checks.iter().all(|(_, result)| result.is_ok());
    let status = if is_well {
        Status::AsExpected
    } else {
        Status::CouldNotRun
    };
    Ok((status, json!({"ok": is_well, "checks": rows})))
}
