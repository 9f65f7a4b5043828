//! A run in progress, as a driver sees it.
//!
//! The process may die during any request. A crash, a hang or a limit of the simulator ends the
//! run; after any other death the screen is empty until a driver launches the app again.

mod actions;
mod follow;
mod life;

use std::time::Duration;

use super::link::{Counts, Link, Request};
use super::{Bounds, Build, Error, Journal, Observer, Probed, Screen};
use crate::device::{self, Device};
use crate::trace::{Action, Ending, Mode, Plan, Reach, Trace};

const LAUNCHER: &str = "reprise.runtime.Launcher";

/// How long the app may take to start, or the runtime to answer, before it counts as hung.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long anything may take under a debugger.
const DEBUGGING: Duration = Duration::from_secs(365 * 24 * 3600);

/// Why a driver stops before its end.
#[derive(Debug)]
pub enum Halt {
    /// The app crashed, hung or met a limit of the simulator. The trace says which.
    Over,
    /// A step of the driver failed, as these words say.
    Failed(String),
    /// The run cannot go on.
    Error(Error),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

/// The app on its device, as a driver sees it.
pub struct Live<'a> {
    device: &'a mut dyn Device,
    build: &'a Build,
    journal: Option<&'a Journal>,
    pub(super) observer: Option<&'a mut (dyn Observer + 'static)>,
    trace: Trace,
    /// For each life that has ended.
    pub(super) probed: Vec<Probed>,
    /// What has been done to the device since the last life ended.
    before: Vec<Action>,
    link: Option<Link>,
    is_sideways: bool,
    /// The process is being killed rather than stopped, so its activities stay to be restored.
    keeps_activities: bool,
    /// Everything in a recording, and what the device allows once a plan has been followed.
    reach: Reach,
}

impl<'a> Live<'a> {
    pub(super) fn install(
        device: &'a mut dyn Device,
        build: &'a Build,
        journal: Option<&'a Journal>,
    ) -> Result<Self, Error> {
        device.install(&build.app)?;
        let trace = Trace::new(build.header.clone());
        Ok(Self {
            device,
            build,
            journal,
            observer: None,
            trace,
            probed: Vec::new(),
            before: Vec::new(),
            link: None,
            is_sideways: false,
            keeps_activities: false,
            reach: Reach::ALL,
        })
    }

    /// The build that is running.
    pub fn build(&self) -> &Build {
        self.build
    }

    /// What the probes have written so far in the latest life.
    pub fn probe_outputs(&mut self) -> Result<Probed, Error> {
        let mut outputs = Probed::new();
        for name in self.build.probes.outputs() {
            let content = self.device.read_file(&format!("reprise/{name}"))?;
            outputs.insert(name, content.unwrap_or_default());
        }
        Ok(outputs)
    }

    /// The whole screen, as it is turned now.
    pub fn display(&self) -> Bounds {
        let profile = self.device.profile();
        let (width, height) = (profile.width as f32, profile.height as f32);
        if self.is_sideways {
            [0.0, 0.0, height, width]
        } else {
            [0.0, 0.0, width, height]
        }
        .into()
    }

    /// Whether the screen is turned on its side.
    pub fn is_sideways(&self) -> bool {
        self.is_sideways
    }

    /// Whether the process is alive, as far as the last request could tell.
    pub fn is_running(&self) -> bool {
        self.link.is_some()
    }

    /// Whether an activity of the app is in front.
    pub fn is_in_front(&mut self) -> Result<bool, Halt> {
        Ok(
            self.is_running()
                && self.device.foreground()?.as_ref() == Some(&self.build.app.package),
        )
    }

    /// Brings the app to the front, starting a new life if it is not running.
    pub fn launch(&mut self) -> Result<(), Halt> {
        self.settle(Duration::ZERO)?;
        if self.is_running() {
            return self.act(Action::Launch);
        }
        self.begin(
            &Plan {
                trace: &Trace::default(),
                mode: Mode::Record,
                realtime: false,
            },
            false,
        )
    }

    /// Takes the last checkpoint and ends the process, if it is running.
    pub fn stop(&mut self) -> Result<(), Halt> {
        match self.ask(&Request::Finish, PATIENCE)? {
            Some(_) => self.end(Ending::Finished),
            None if self.before.contains(&Action::Kill) => {
                self.before.retain(|action| *action != Action::Kill);
                Ok(self.device.force_stop()?)
            }
            None => Ok(()),
        }
    }

    /// What the app shows.
    pub fn screen(&mut self) -> Result<Screen, Halt> {
        let reply = self.ask(&Request::Screen, PATIENCE)?;
        Ok(Screen {
            windows: reply.unwrap_or_default().windows,
        })
    }

    /// How much has been recorded, while the process is running.
    pub fn counts(&mut self) -> Result<Option<Counts>, Halt> {
        let reply = self.ask(&Request::Counts, PATIENCE)?;
        Ok(reply.map(|reply| reply.counts))
    }

    /// Waits until the app is at rest, for at most `limit`, and says whether it came to rest.
    pub fn settle(&mut self, limit: Duration) -> Result<bool, Halt> {
        let request = Request::Settle {
            ms: limit.as_millis() as u64,
        };
        Ok(self
            .ask(&request, PATIENCE + limit)?
            .is_none_or(|reply| reply.settled))
    }

    /// Hurries the app to rest, and looks at it. `None` if it is not running. From then on this
    /// life skips animations and short timers, and a hang of its main thread ends it as a crash.
    pub fn glance(&mut self, pace: super::Pace) -> Result<Option<super::Glance>, Halt> {
        let patience = PATIENCE + Duration::from_millis(pace.limit_ms);
        let reply = self.ask(&Request::Glance(pace), patience)?;
        // After a crash on another thread, or a fault of the runtime, nothing more is recorded.
        if reply.as_ref().is_some_and(|reply| reply.closed) {
            return self.end(Ending::Finished).map(|()| None);
        }
        Ok(reply.map(|reply| super::Glance {
            screen: Screen {
                windows: reply.windows,
            },
            is_settled: reply.settled,
            life: self.trace.lives.len().saturating_sub(1),
            inputs: reply.inputs,
            blocks: reply.blocks,
        }))
    }

    /// Does something whose effect the runtime records by itself: touches, keys, text, sensors and
    /// location. Everything else must go through [`Live::act`].
    pub fn input<T: Default>(
        &mut self,
        send: impl FnOnce(&mut dyn Device) -> device::Result<T>,
    ) -> Result<T, Halt> {
        let error = match send(self.device) {
            Ok(result) => return Ok(result),
            Err(error) => error,
        };
        // An input that finds the process dead is lost, as it would be on a phone.
        match self.device.wait_for_exit(Duration::ZERO) {
            Ok(Some(_)) => self.settle(Duration::ZERO).map(|_| T::default()),
            _ => Err(error.into()),
        }
    }

    /// Calls a method of the app, as an input that is recorded.
    pub fn record_call(&mut self, method: &str, inputs: &str) -> Result<(), Halt> {
        self.ask(&Request::RecordCall { method, inputs }, PATIENCE)
            .map(drop)
    }

    /// Calls a method unrecorded, for at most `steps` probes, and gives the runtime's account of it.
    pub fn probe_call(
        &mut self,
        inputs: &str,
        steps: u32,
    ) -> Result<Option<serde_json::Value>, Halt> {
        let reply = self.ask(&Request::ProbeCall { inputs, steps }, PATIENCE)?;
        Ok(reply.and_then(|it| it.call))
    }

    /// Begins a recording with the permissions that the app has, for replays to restore.
    pub(super) fn note_permissions(&mut self) -> Result<(), Halt> {
        self.before = self.build.permission_actions(self.device.permissions()?);
        Ok(())
    }

    fn patience(&self, usual: Duration) -> Duration {
        let is_debugged = self.observer.as_ref().is_some_and(|it| it.is_debugging());
        if is_debugged { DEBUGGING } else { usual }
    }

    pub(super) fn into_trace(mut self) -> Trace {
        self.trace.forget_unused_sites();
        self.trace
    }
}
