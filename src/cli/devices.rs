//! `reprise devices`: lists what `-s` can name.

use reprise::device::adb::{self, Attached, Phone, Remote, Server, block_on};
use reprise::device::{Profile, simulator};
use serde_json::json;

use super::{Console, Done, Failure, Status, device};

/// List the phones and emulators that adb sees, and the simulators
///
/// If a command was interrupted on one of them, this puts back what that command had changed.
#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments, console: Console) -> Done {
    let mut rows = Vec::new();
    match Server::find() {
        Err(error @ adb::Error::NoAdb) => console.warn(format_args!("{error}; {}", error.help())),
        server => {
            let server = server?;
            for attached in block_on(server.devices())? {
                let (profile, failure) = match look(&server, &attached, console) {
                    Ok(profile) => (Some(profile), None),
                    Err(failure) => (None, Some(failure)),
                };
                let model = attached.model.as_deref().unwrap_or("unknown model");
                let words = match (&profile, &failure) {
                    (Some(profile), _) => format!("{model}, {profile}"),
                    (_, failure) => failure.iter().map(Failure::in_one_line).collect(),
                };
                console.say(format_args!("{:<22} {words}", attached.serial));
                rows.push(json!({
                    "serial": attached.serial,
                    "state": attached.state,
                    "model": attached.model,
                    "profile": profile,
                    "error": failure.as_ref().map(|failure| &failure.cause),
                    "help": failure.as_ref().map(|failure| &failure.help),
                }));
            }
        }
    }
    for api in simulator::apis() {
        let (serial, profile) = (
            format!("sim:{api}"),
            Profile {
                api,
                ..Profile::default()
            },
        );
        console.say(format_args!("{serial:<22} Simulator, {profile}"));
        rows.push(json!({
            "serial": serial,
            "state": "simulator",
            "model": "Simulator",
            "profile": profile,
            "error": null,
            "help": null,
        }));
    }
    Ok((Status::AsExpected, json!({"devices": rows})))
}

fn look(server: &Server, attached: &Attached, console: Console) -> Result<Profile, Failure> {
    attached.check()?;
    let remote = Remote::from(block_on(server.device(Some(&attached.serial)))?);
    if Phone::is_unsettled(&remote)? {
        Phone::open(remote.clone(), device::phone_options(console))?;
    }
    Ok(remote.profile()?)
}
