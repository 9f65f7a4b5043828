//! Minimises and confirms a campaign's crashes, on the build that `reprise replay` will use.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use super::{Error, Event, Options, Shared, Subject};
use crate::device::Device;
use crate::instrument::Probes;
use crate::minimize::{self, minimize};
use crate::trace::{Crash, Trace};

/// The crashes that no device has taken yet.
pub(super) type Queue = Mutex<Vec<(Crash, Vec<PathBuf>)>>;

/// Works off the queue.
pub(super) fn triage(
    device: &mut dyn Device,
    subject: Subject,
    (shared, queue): (&Shared, &Queue),
    options: &Options,
) -> Result<(), Error> {
    let minimizing = minimize::Options {
        time: options.minimize_time,
        replays: options.replays,
        finds_needs: false,
        stop: options.stop,
        progress: &|_| {},
    };
    let next = || queue.lock().ok()?.pop();
    while let Some((crash, paths)) = next().filter(|_| !options.stop.load(Ordering::Relaxed)) {
        (options.progress)(Event::Minimizing(&crash));
        let mut outcome = Err(String::new());
        for path in paths {
            let trace = Trace::read(&path).map_err(|error| error.to_string());
            let build = (subject.build)(Probes {
                accesses: trace.as_ref().is_ok_and(Trace::pins_accesses),
                ..Probes::default()
            })?;
            outcome = match trace.map(|trace| minimize(device, &build, &trace, &minimizing)) {
                Ok(Err(minimize::Error::Session(error))) => return Err(error.into()),
                Ok(minimized) => minimized.map_err(|error| error.to_string()),
                Err(unreadable) => Err(unreadable),
            };
            if outcome.is_ok() || options.stop.load(Ordering::Relaxed) {
                break;
            }
        }
        let findings = &mut shared.campaign().findings;
        match outcome {
            Ok(minimized) => findings.confirm(&shared.folder, crash, &minimized)?,
            Err(_) if options.stop.load(Ordering::Relaxed) => {}
            Err(why) => findings.doubt(&shared.folder, crash, why)?,
        }
    }
    Ok(())
}
