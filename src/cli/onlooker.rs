//! The options of `replay` that let a person in: a debugger, a stop, a window, or the app itself.

use std::time::Duration;

use reprise::device::Device;
use reprise::session::{Build, Driver, Finished, Halt, Live, Observer, Run};
use reprise::trace::{Index, Plan, TaskId, Trace};
use reprise::window::{self, Hand, Port};

use super::device::Bench;
use super::{Console, Failure, show};

/// The time between two looks at a replay that is watched, and how long its end stays on show.
const REFRESH: Duration = Duration::from_millis(60);
const LINGER: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(next_help_heading = "Debugging")]
#[group(id = "onlooker", multiple = true, conflicts_with_all = ["times", "junit", "update"])]
pub struct Arguments {
    /// Wait for Android Studio or jdb to attach before the app starts
    #[arg(long)]
    debug: bool,
    /// The port on 127.0.0.1 that a debugger attaches to [default: 8700]
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    /// Stop before this task until Enter is pressed, for a debugger to attach: an id, `step:N` or `crash`
    #[arg(long, value_name = "TASK")]
    break_at: Vec<String>,
    /// Replay up to this task, and then hand the live app over; -o keeps the whole session
    #[arg(long, value_name = "TASK", conflicts_with_all = ["expect", "only"])]
    until: Option<String>,
    /// Show the replay in a window, at the recorded pace
    #[arg(long)]
    pub watch: bool,
}

/// A task to stop before, with its life and in words.
type Stop = (usize, TaskId, String);

pub struct Onlooker {
    stops: Vec<Stop>,
    /// The debugger's port, and whether the app waits for one.
    debugger: Option<(u16, bool)>,
    watches: bool,
    pub takes_over: bool,
    window: Option<Port>,
    console: Console,
}

impl Arguments {
    /// Whether any of them is given.
    pub fn is_used(&self) -> bool {
        self.takes_debugger() || self.watch || self.until.is_some()
    }

    fn takes_debugger(&self) -> bool {
        self.debug || self.port.is_some() || !self.break_at.is_empty()
    }

    /// Finds the tasks that the options name, and cuts `trace` where the user is to take over.
    pub fn apply(&self, trace: &mut Trace, console: Console) -> Result<Onlooker, Failure> {
        let mut stops = Vec::new();
        for name in &self.break_at {
            let (life, task) = show::task(trace, name)?;
            stops.push((
                life,
                task,
                Index::new(&trace.header, &trace.lives[life]).describe(task),
            ));
        }
        if let Some(name) = &self.until {
            let (life, task) = show::task(trace, name)?;
            trace.cut_before(life, task);
        }
        Ok(Onlooker {
            stops,
            debugger: (self.takes_debugger()).then_some((self.port.unwrap_or(8700), self.debug)),
            watches: self.watch,
            takes_over: self.until.is_some(),
            window: None,
            console,
        })
    }
}

impl Onlooker {
    /// Runs `plan` once, with whoever wanted to look on.
    pub fn run(
        &mut self,
        bench: &mut Bench,
        build: &Build,
        plan: Plan,
    ) -> Result<Finished, Failure> {
        if let Some((port, waits)) = self.debugger {
            bench.device().debug(port, waits)?;
            self.console.progress(format_args!(
                "{} on port {port}: `jdb -attach 127.0.0.1:{port}`, or Remote JVM Debug in Android Studio",
                if waits { "Waiting for a debugger" } else { "A debugger can attach" }
            ));
        }
        let is_by_mouse = self.takes_over && !bench.device().has_screen();
        let has_window = self.watches || is_by_mouse;
        let mut session = |window: Option<Port>| {
            let mut drivers: Vec<Box<dyn Driver>> = Vec::new();
            match window.clone().filter(|_| is_by_mouse) {
                Some(port) => drivers.push(Box::new(Hand(port))),
                None if self.takes_over => drivers.push(Box::new(Handover(self.console))),
                None => {}
            }
            self.window = window;
            let run = Run {
                plan: Some(plan),
                drivers: &mut drivers,
                observer: Some(&mut *self),
                ..Run::default()
            };
            let finished = bench.run(build, run);
            if self.watches && !self.takes_over {
                std::thread::sleep(LINGER);
            }
            finished
        };
        let finished = match has_window {
            true => window::open(&build.app.package, |port| session(Some(port)))?,
            false => session(None),
        };
        for (.., words) in &self.stops {
            self.console
                .warn(format_args!("the replay never came to {words}"));
        }
        finished
    }
}

impl Observer for Onlooker {
    fn stops(&self, life: usize) -> Vec<TaskId> {
        let own = self.stops.iter().filter(|stop| stop.0 == life);
        own.map(|stop| stop.1).collect()
    }

    fn stopped(&mut self, life: usize, task: TaskId, device: &mut dyn Device) -> Result<(), Halt> {
        self.glance(device)?;
        let reached = self
            .stops
            .extract_if(.., |stop| (stop.0, stop.1) == (life, task));
        if let Some((.., words)) = reached.last() {
            self.console
                .progress(format_args!("Stopped before {words}. Press Enter to go on"));
            await_enter();
        }
        Ok(())
    }

    fn interval(&self) -> Option<Duration> {
        self.watches.then_some(REFRESH)
    }

    fn glance(&mut self, device: &mut dyn Device) -> Result<(), Halt> {
        Ok(self.window.as_mut().map_or(Ok(()), |it| it.show(device))?)
    }

    fn is_debugging(&self) -> bool {
        self.debugger.is_some()
    }
}

/// The end of the input counts too, since nobody is left to press it.
fn await_enter() {
    std::io::stdin().lines().next();
}

/// Leaves the app to whoever holds the phone.
struct Handover(Console);

impl Driver for Handover {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        self.0
            .progress("The app is yours, on the device. Press Enter here to finish");
        let enter = std::thread::spawn(await_enter);
        while !enter.is_finished() {
            app.settle(Duration::ZERO)?;
            std::thread::sleep(REFRESH);
        }
        Ok(())
    }
}
