//! Phones, through the real adb and adbd. `rig` says what stands in for the rest of a phone.
//!
//! adbd may run only in namespaces of its own, so this program fetches what it needs and then starts
//! again inside them. It is also each of the phone's commands, which is why it has its own `main`.

mod client;
mod faults;
mod refusals;
mod rig;
mod sessions;
#[path = "../support/mod.rs"]
mod support;

use std::env;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};

const INSIDE: &str = "REPRISE_TEST_NAMESPACES";

macro_rules! trials {
    ($($module:ident::{$($test:ident,)+})+) => {
        vec![$($(Trial::test(concat!(stringify!($module), "::", stringify!($test)), || {
            $module::$test(&rig::Rig::shared());
            Ok(())
        }),)+)+]
    };
}

fn main() -> ExitCode {
    if let Some(status) = rig::stand_in::run() {
        return status;
    }
    let mut arguments = Arguments::from_args();
    if !arguments.list && env::var_os(INSIDE).is_none() {
        rig::prepare();
        let namespaces = "--user --map-root-user --net --pid --fork --kill-child --mount-proc";
        let status = Command::new("unshare")
            .args(namespaces.split(' '))
            .args(["bash", "-c", r#"ip link set lo up && "$@"; exit"#, "bash"])
            .arg(env::current_exe().unwrap())
            .args(env::args_os().skip(1))
            .env(INSIDE, "1")
            .status();
        let status = status.expect("cannot run unshare; scripts/test installs the tools");
        return ExitCode::from(u8::from(!status.success()));
    }
    // There is one phone.
    arguments.test_threads = Some(1);
    let trials = trials! {
        client::{
            the_shell_gives_each_status_and_byte_with_either_protocol,
            no_text_escapes_its_quotes,
            files_go_both_ways_and_a_full_disk_says_so,
            a_call_that_hangs_meets_its_deadline,
            a_debugger_reaches_the_process,
        }
        sessions::{
            a_flow_is_recorded_and_replayed_without_touching_the_users_data,
            a_trace_is_followed_to_its_crash_on_a_larger_screen,
            a_person_records_an_installed_app_until_ctrl_c,
            native_crashes_and_anrs_are_kept_with_their_logcat,
            a_flow_leaves_the_phone_as_it_was,
            the_monkey_types_and_pinches,
            runs_from_the_launcher_are_kept_and_crashes_go_last,
            splits_are_installed_together,
            the_doctor_passes_and_can_fail,
        }
        refusals::{
            each_state_of_the_devices_has_its_message,
            each_failed_install_has_its_message_and_loses_nothing,
            a_release_key_needs_consent,
            a_replay_that_could_go_online_is_refused,
            the_runtime_answers_only_adbs_uid_with_the_token,
        }
        faults::{
            the_loan_may_stop_after_any_command,
            a_replay_that_is_left_gives_the_data_back,
            twenty_seeded_kills_lose_no_event_and_no_data,
        }
    };
    let conclusion = libtest_mimic::run(&arguments, trials);
    rig::Rig::shut_down();
    conclusion.exit_code()
}
