//! `reprise doctor`: checks that this computer, or a phone, has what Reprise needs.

use reprise::apk::Key;
use reprise::device::adb::{Phone, Remote};
use reprise::device::{Device, Profile, simulator};
use reprise::doctor::{self, Finding};
use reprise::session::Cache;
use serde_json::json;

use super::failure::check_writable;
use super::{Console, Done, Failure, Status, device};

/// Check that this computer can instrument apps and run the simulator, or that a phone can run them
///
/// On a phone it installs a small app, records and replays it, and removes it. That app uses the
/// camera and the microphone for a moment.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  reprise doctor -s sim:28\n  reprise doctor -s 1A2B3C")]
pub struct Arguments {
    #[command(flatten)]
    device: device::Choice,
}

const UNTESTED: &str = "not tested: ";

/// Adds a phone's rows, as far as it gets.
fn examine(
    remote: Remote,
    cache: &Cache,
    checks: &mut Vec<(String, Result<String, Failure>)>,
    console: Console,
) -> Result<(), Failure> {
    let mut phone = Phone::open(remote, device::phone_options(console))?;
    let profile = phone.profile();
    checks.push(("Device".into(), Ok(profile.to_string())));
    checks.push((
        "Android".into(),
        Ok(profile.phone.clone().unwrap_or_default()),
    ));
    for (name, finding) in doctor::examine(&mut phone, cache)? {
        let result = match finding {
            Finding::Passed(words) => Ok(words),
            Finding::Untested(why) => Ok(format!("{UNTESTED}{why}")),
            Finding::Failed(why) => Err(Failure::new(why, "report this table, or use -s sim")),
        };
        checks.push((name, result));
    }
    Ok(())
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
    let phone = arguments.device.phone()?;
    if phone.is_none() {
        let options = arguments.device.options(&cache, Profile::default())?;
        let simulator = simulator::diagnose(&options).into_iter();
        checks.extend(simulator.map(|check| (check.name, check.result.map_err(Failure::from))));
    }
    let mut checks = Vec::from_iter(checks.into_iter().map(|(name, it)| (name.to_owned(), it)));
    if let Some(Err(failure)) = phone.map(|phone| examine(phone, &cache, &mut checks, console)) {
        checks.push(("Self-test".into(), Err(failure)));
    }

    let width = checks
        .iter()
        .map(|(name, _)| name.len())
        .fold(8, usize::max);
    let mut rows = Vec::new();
    for (name, result) in &checks {
        let (word, detail, help) = match result {
            Ok(found) if found.starts_with(UNTESTED) => ("skip", found, None),
            Ok(found) => ("ok", found, None),
            Err(failure) => ("FAIL", &failure.cause, failure.help.as_ref()),
        };
        console.say(format_args!("{word:<5} {name:<width$} {detail}"));
        help.iter()
            .for_each(|help| console.say(format_args!("      {:width$} help: {help}", "")));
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
