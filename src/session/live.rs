//! A run in progress: starts and ends the lives of the app's process, and gathers their logs.
//!
//! The process may die during any request. A crash, a hang or a limit of the simulator ends the
//! run; after any other death the screen is empty until a driver launches the app again.

use std::time::{Duration, Instant};

use super::link::{Counts, Link, Reply, Request, Silence};
use super::observer::{STOPS, instructions};
use super::{Bounds, Build, Error, Journal, Observer, Probed, Screen};
use crate::device::{self, Broadcast, Device, Exit, Extra, Key, Rotation};
use crate::trace::{
    Action, DeviationKind, Digest, Ending, Life, Mode, Outcome, Plan, Reach, Record, TaskId, Terms,
    Throwable, Trace, Value, log,
};

const PLAN: &str = "reprise/plan";
const LOG: &str = "reprise/log";
/// The trace so far, kept beside a log that only the device has, for `pull` to complete.
const RECORDING: &str = "reprise/recording";
const LAUNCHER: &str = "reprise.runtime.Launcher";

/// How long the app may take to start, or the runtime to answer, before it counts as hung.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long the process may outlive its socket.
const LAST_BREATH: Duration = Duration::from_secs(10);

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

    /// Does something to the device, and records it for replays to repeat.
    pub fn act(&mut self, action: Action) -> Result<(), Halt> {
        action.check()?;
        if action == Action::ClearData || action == Action::Kill && self.is_running() {
            self.keeps_activities = action == Action::Kill;
            self.stop()?;
        }
        if self
            .ask(
                &Request::External {
                    action: &action.encode(),
                },
                PATIENCE,
            )?
            .is_none()
        {
            self.before.push(action.clone());
        }
        self.perform(&action)
    }

    /// Copies `content` to an absolute path in shared storage, and keeps it in the trace.
    pub fn push_file(&mut self, to: &str, content: &[u8]) -> Result<(), Halt> {
        let digest = Digest::of(content);
        self.trace.attachments.insert(digest, content.to_vec());
        self.act(Action::PushFile {
            to: to.into(),
            content: digest,
        })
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

    /// Follows every life of `plan`, leaving the last one running, and recording if a driver `continues`.
    pub(super) fn follow(&mut self, plan: &Plan, continues: bool) -> Result<(), Halt> {
        self.reach = self.device.reach();
        self.trace.attachments.clone_from(&plan.trace.attachments);
        let bundle = &plan.trace.header.bundle;
        self.trace
            .attachments
            .retain(|digest, _| !bundle.contains(digest));
        // A replay may be slower than its recording: on a busier device, or with probes.
        let patience = PATIENCE + Duration::from_millis(plan.trace.summary().duration_ms) * 10;
        for life in &plan.trace.lives {
            self.keeps_activities = life.before.first() == Some(&Action::Kill);
            self.leave_plan()?;
            let has_deviated = self
                .trace
                .lives
                .iter()
                .any(|life| life.deviations().next().is_some());
            if plan.mode == Mode::Strict && has_deviated {
                return Err(Halt::Over);
            }
            life.before
                .iter()
                .try_for_each(|action| self.act(action.clone()))?;
            self.begin(plan, continues)?;
            self.attend(patience)?;
            // The plan of such a life runs out just before its last task ends the process.
            if self.is_running() && matches!(life.ending, Ending::Exited(_) | Ending::Limit(_)) {
                self.await_exit(Ending::Finished)?;
            }
        }
        Ok(())
    }

    /// Does what the runtime asks for, until the plan of this life runs out.
    fn attend(&mut self, patience: Duration) -> Result<(), Halt> {
        let interval = self.observer.as_ref().and_then(|it| it.interval());
        let ms = interval.map_or(0, |interval| interval.as_millis() as u64);
        let (life, mut heard) = (self.trace.lives.len() - 1, Instant::now());
        while let Some(reply) = self.ask(&Request::Follow { ms }, patience)? {
            match (reply.external, reply.stopped, &mut self.observer) {
                (Some(action), ..) => self.perform(&Action::decode(&action)?)?,
                (_, Some(task), Some(observer)) => {
                    observer.stopped(life, TaskId(task), self.device)?
                }
                (.., Some(observer)) if reply.waiting => {
                    observer.glance(self.device)?;
                    if heard.elapsed() > self.patience(patience) {
                        return self.end(Ending::Hung);
                    }
                    continue;
                }
                _ => break,
            }
            heard = Instant::now();
        }
        Ok(())
    }

    fn patience(&self, usual: Duration) -> Duration {
        let is_debugged = self.observer.as_ref().is_some_and(|it| it.is_debugging());
        if is_debugged { DEBUGGING } else { usual }
    }

    /// Ends a life that has followed its plan to the end.
    pub(super) fn leave_plan(&mut self) -> Result<(), Halt> {
        if self.is_running() {
            self.end(Ending::Finished)
        } else {
            Ok(())
        }
    }

    pub(super) fn into_trace(mut self) -> Trace {
        self.trace.forget_unused_sites();
        self.trace
    }

    fn perform(&mut self, action: &Action) -> Result<(), Halt> {
        match action {
            Action::Launch => self.input(|device| device.launch(Some(LAUNCHER))),
            Action::Home => self.input(|device| device.press(Key::HOME)),
            Action::HideKeyboard => self.input(|device| device.hide_keyboard()),
            Action::ClearData => Ok(self.device.clear_data()?),
            Action::Kill => Ok(self.device.kill()?),
            Action::OpenLink(url) => self.input(|device| device.open_link(url)),
            Action::Rotate(turns) => {
                use Rotation::{LandscapeLeft, LandscapeRight, Portrait, UpsideDown};
                let rotation =
                    [Portrait, LandscapeLeft, UpsideDown, LandscapeRight][*turns as usize % 4];
                self.is_sideways = turns % 2 == 1;
                Ok(self.device.rotate(rotation)?)
            }
            Action::Permission { name, granted } => {
                Ok(self.device.set_permission(name, *granted)?)
            }
            Action::PushFile { to, content } => {
                let content = self.trace.attachments.get(content);
                let content = content.ok_or_else(|| Error::NoAttachment(to.clone()))?;
                Ok(self.device.push_file(to, content)?)
            }
            Action::Broadcast {
                action,
                data,
                extras,
            } => {
                let extras = extras
                    .iter()
                    .map(|(key, value)| (key.clone(), extra(value)))
                    .collect();
                let broadcast = Broadcast {
                    action: action.clone(),
                    data: data.clone(),
                    extras,
                };
                self.input(|device| device.send_broadcast(&broadcast))
            }
        }
    }

    /// Starts the next life, under its part of `plan`.
    fn begin(&mut self, plan: &Plan, continues: bool) -> Result<(), Halt> {
        self.keeps_activities = false;
        let terms = Terms {
            socket: format!("reprise-{}", secret()?),
            token: secret()?,
            limit_mb: self.journal.map_or(0, |journal| journal.limit_mb),
            reach: self.reach,
            continues,
        };
        let (index, has_site) = (self.trace.lives.len(), |site| self.build.has_site(site));
        self.device
            .fill_file(PLAN, &|out| plan.write(index, &terms, has_site, out))?;
        let Terms { socket, token, .. } = terms;
        let stops = self.observer.as_deref().map(|it| instructions(it, index));
        if let Some(stops) = stops.filter(|stops| !stops.is_empty()) {
            self.device.write_file(STOPS, stops.as_bytes())?;
        }
        // If the runtime never starts, the previous life's log must not pass for this one's.
        self.device.write_file(LOG, &[])?;
        for name in self.build.probes.outputs() {
            self.device.write_file(&format!("reprise/{name}"), &[])?;
        }
        self.trace.lives.push(Life {
            before: std::mem::take(&mut self.before),
            ..Life::default()
        });
        if self.is_journal_remote() {
            self.leave_trace_on_device()?;
        }
        self.device.launch(Some(LAUNCHER))?;
        self.device.meet_runtime(&socket, &token);
        let Some(stream) = self.device.connect(&socket, self.patience(PATIENCE))? else {
            return self.await_exit(Ending::Hung);
        };
        self.link = Some(Link::new(stream));
        if let Some(journal) = self.journal {
            self.read_log()?;
            journal.save(&mut self.trace, self.device.host_path(LOG).as_deref())?;
        }
        self.ask(&Request::Hello { token: &token }, PATIENCE)
            .map(drop)
    }

    /// Whether a journal is kept of a log that this computer cannot link to.
    fn is_journal_remote(&self) -> bool {
        self.journal.is_some() && self.device.host_path(LOG).is_none()
    }

    fn leave_trace_on_device(&mut self) -> Result<(), Error> {
        let folder = tempfile::tempdir().map_err(Error::cache(&std::env::temp_dir()))?;
        let path = folder.path().join("trace");
        self.trace.write(&path)?;
        let copy = |out: &mut dyn std::io::Write| {
            std::io::copy(&mut std::fs::File::open(&path)?, out).map(drop)
        };
        Ok(self.device.fill_file(RECORDING, &copy)?)
    }

    /// Gives `None` if the process is not running, or ends without a crash before it replies.
    fn ask(&mut self, request: &Request, patience: Duration) -> Result<Option<Reply>, Halt> {
        let patience = self.patience(patience);
        match self
            .link
            .as_mut()
            .map(|link| link.ask(request, patience))
            .transpose()
        {
            Ok(reply) => Ok(reply),
            Err(Silence::Closed) => self.await_exit(Ending::Hung).map(|()| None),
            Err(Silence::TimedOut) => self.end(Ending::Hung).map(|()| None),
            Err(Silence::Garbled(why)) => {
                Err(Error::Runtime(format!("failed a request: {why}")).into())
            }
        }
    }

    /// Ends a life whose process is expected to go by itself. If it stays, it ends as `otherwise`.
    fn await_exit(&mut self, otherwise: Ending) -> Result<(), Halt> {
        self.link = None;
        let (ending, stack) = match self.device.wait_for_exit(LAST_BREATH)? {
            None => (otherwise, None),
            Some(Exit::Crashed(stack)) => (Ending::Died, Some(stack)),
            Some(Exit::Killed) => (Ending::Died, None),
            Some(Exit::Exited(status)) => (Ending::Exited(status), None),
            Some(Exit::Limit(limit)) => (Ending::Limit(limit), None),
        };
        self.read_log()?;
        self.close(ending, stack)
    }

    /// Ends a life whose process is still there.
    fn end(&mut self, ending: Ending) -> Result<(), Halt> {
        self.link = None;
        self.read_log()?;
        // Only the way the process dies tells a crash from a limit of the simulator.
        if self.trace.lives.last().and_then(Life::crash).is_some() {
            return self.await_exit(Ending::Died);
        }
        self.close(ending, None)
    }

    /// Completes the last life. `stack` is the exception that the device saw end the process.
    fn close(&mut self, ending: Ending, stack: Option<String>) -> Result<(), Halt> {
        if std::mem::take(&mut self.keeps_activities) {
            self.device.kill()?;
        } else {
            self.device.force_stop()?;
        }
        let outputs = self.probe_outputs()?;
        self.probed.push(outputs);
        let Some(life) = self.trace.lives.last_mut() else {
            return Ok(());
        };
        if life.records.is_empty() && !matches!(ending, Ending::Limit(_)) {
            let why = stack.unwrap_or_else(|| format!("the process {ending}"));
            return Err(Error::Runtime(format!("never started: {why}")).into());
        }
        self.build.conclude(life, ending, stack);
        let outcome = life.outcome();
        self.save()?;
        if self.is_journal_remote() {
            self.device.write_file(RECORDING, &[])?;
        }
        match outcome {
            Outcome::Crashed(_) | Outcome::Ended(Ending::Hung | Ending::Limit(_) | Ending::Cut) => {
                Err(Halt::Over)
            }
            Outcome::Ended(_) => Ok(()),
        }
    }

    /// Saves the trace in its journal. A log that has filled the disk first makes room for it.
    fn save(&mut self) -> Result<(), Error> {
        let Some(journal) = self.journal else {
            return Ok(());
        };
        match journal.save_whole(&self.trace) {
            Err(Error::Trace(error)) if error.is_disk_full() => {
                self.device.write_file(LOG, &[])?;
                journal.save_whole(&self.trace)
            }
            saved => saved,
        }
    }

    fn read_log(&mut self) -> Result<(), Error> {
        let unreadable = |cause| Error::Runtime(format!("left a log that cannot be read: {cause}"));
        let mut records = match self.device.open_file(LOG)? {
            Some(log) => log::read(log).map_err(unreadable)??,
            None => Vec::new(),
        };
        records
            .iter_mut()
            .for_each(|record| self.build.retrace(record));
        if let Some(life) = self.trace.lives.last_mut() {
            life.records = records;
        }
        Ok(())
    }
}

impl Build {
    /// Says how a life ended. `stack` is the exception that the device saw end the process.
    pub(super) fn conclude(&self, life: &mut Life, ending: Ending, stack: Option<String>) {
        let is_cut = life
            .deviations()
            .any(|it| it.kind == DeviationKind::CutShort);
        life.ending = if is_cut { Ending::Cut } else { ending };
        if let (None, Some(stack), false) = (life.crash(), stack, is_cut) {
            let chain = Value::List(
                Throwable::parse(&stack)
                    .into_iter()
                    .map(Throwable::into_value)
                    .collect(),
            );
            let mut crash = Record::Crash {
                task: TaskId::NONE,
                thread: "unknown".into(),
                chain,
            };
            self.retrace(&mut crash);
            life.records.push(crash);
        }
    }
}

fn secret() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(Error::Token)?;
    Ok(hex::encode(bytes))
}

fn extra(value: &serde_json::Value) -> Extra {
    match value {
        serde_json::Value::Bool(value) => Extra::Bool(*value),
        serde_json::Value::String(text) => Extra::Text(text.clone()),
        other => (other.as_i64().map(Extra::Integer))
            .or(other.as_f64().map(Extra::Real))
            .unwrap_or_else(|| Extra::Text(other.to_string())),
    }
}
