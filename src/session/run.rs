//! The one step that records, replays and derives: follow a plan, continue live, get a new trace.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::{Build, Error, Halt, Journal, Live, Observer};
use crate::device::{self, Device};
use crate::trace::{Mode, Plan, Profile, Trace};

/// Decides what is done to the app while it runs live.
pub trait Driver {
    /// Drives the app until it has nothing more to do. The app may not be running yet.
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt>;
}

/// What to run. With a plan alone it is a replay, and with drivers alone a recording.
#[derive(Default)]
pub struct Run<'a> {
    /// What to follow first.
    pub plan: Option<Plan<'a>>,
    /// Who continues from there, one after the other.
    pub drivers: &'a mut [Box<dyn Driver>],
    /// Where to keep the trace so far, in case this process is killed.
    pub journal: Option<&'a Journal>,
    /// Who looks on while the plan is followed.
    pub observer: Option<&'a mut (dyn Observer + 'static)>,
}

/// What a build's probes wrote during one life, by the name of each kind's output.
pub type Probed = BTreeMap<&'static str, Vec<u8>>;

/// What came of a run.
#[derive(Debug)]
pub struct Finished {
    /// Everything that happened, the plan's part included.
    pub trace: Trace,
    /// What the probes saw in each life of that trace.
    pub probed: Vec<Probed>,
    /// The step at which a driver gave up, if one did.
    pub failed_step: Option<String>,
    /// The time from installing the app to having its trace.
    pub duration: Duration,
}

/// Installs `build` afresh on `device` and runs it.
pub fn run(device: &mut dyn Device, build: &Build, run: Run) -> Result<Finished, Error> {
    let started = Instant::now();
    let may_run = run.plan.is_none() || device.has_sandbox() || device.reach().network;
    if let Some(what) = build.unstoppable.first().filter(|_| !may_run) {
        return Err(Error::StaysOnline(what.clone()));
    }
    let mut app = Live::install(device, build, run.journal)?;
    app.observer = run.observer;
    let mut halted = match run.plan {
        Some(plan) => app.follow(&plan, !run.drivers.is_empty()),
        None => app.note_permissions(),
    };
    for driver in run.drivers.iter_mut() {
        halted = halted.and_then(|()| driver.drive(&mut app));
    }
    let failed_step = match halted {
        Ok(()) | Err(Halt::Over) => None,
        Err(Halt::Failed(step)) => Some(step),
        Err(Halt::Error(error)) => return Err(error),
    };
    let stopped = if run.drivers.is_empty() {
        app.leave_plan()
    } else {
        app.stop()
    };
    if let Err(Halt::Error(error)) = stopped {
        return Err(error);
    }
    Ok(Finished {
        probed: std::mem::take(&mut app.probed),
        trace: app.into_trace(),
        failed_step,
        duration: started.elapsed(),
    })
}

/// Records what `steps` do on a fresh install. Unlike a [`Driver`], they may borrow.
pub fn drive(
    device: &mut dyn Device,
    build: &Build,
    steps: impl FnOnce(&mut Live) -> Result<(), Halt>,
) -> Result<Trace, Error> {
    let mut app = Live::install(device, build, None)?;
    for ended in [steps(&mut app), app.stop()] {
        if let Err(Halt::Error(error)) = ended {
            return Err(error);
        }
    }
    Ok(app.into_trace())
}

/// The simulator most like the device that `trace` was recorded on, if it says something possible.
pub fn device_for(trace: &Trace) -> Option<device::Profile> {
    let profile = trace.lives.first()?.profile()?;
    let size = |pixels: i32| {
        u32::try_from(pixels)
            .ok()
            .filter(|pixels| (1..=8192).contains(pixels))
    };
    let mut api: u32 = profile.api.try_into().ok()?;
    if !is_simulated(profile) {
        api = device::simulator::apis().min_by_key(|known| known.abs_diff(api))?;
    }
    Some(device::Profile {
        api,
        width: size(profile.width)?,
        height: size(profile.height)?,
        dpi: size(profile.dpi)?,
        locale: profile.locale.clone(),
        zone: profile.zone.clone(),
        phone: None,
    })
}

fn is_simulated(profile: &Profile) -> bool {
    profile.fingerprint.starts_with("reprise/simulator/")
}

/// Whether an app on `phone` would see what `recorded` did. Its screen may lack the system's bars.
fn is_same_phone(recorded: &Profile, phone: &device::Profile) -> bool {
    let (mut seen, mut whole) = (
        [recorded.width, recorded.height],
        [phone.width, phone.height],
    );
    seen.sort_unstable();
    whole.sort_unstable();
    let fits = |side: usize| (whole[side] / 4 * 3..=whole[side]).contains(&(seen[side] as u32));
    phone.phone.as_ref() == Some(&recorded.fingerprint)
        && (recorded.dpi as u32, &recorded.locale) == (phone.dpi, &phone.locale)
        && (0..2).all(fits)
}

/// Strict for the same app on the same kind of device, and otherwise guided.
pub fn mode_for(trace: &Trace, build: &Build, device: &device::Profile) -> Mode {
    let is_like = |recorded| match device.phone {
        Some(_) => is_same_phone(recorded, device),
        None => is_simulated(recorded) && device_for(trace).as_ref() == Some(device),
    };
    let is_same = trace.header.app == build.header.app && trace.profile().is_some_and(is_like);
    if is_same && !trace.is_sketch() {
        Mode::Strict
    } else {
        Mode::Guided
    }
}
