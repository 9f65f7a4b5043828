//! Makes the plan that every run from the start follows: none, or the way past a login.

use super::Error;
use crate::device::Device;
use crate::minimize::PATIENCE_MS;
use crate::session::{self, Build, Run};
use crate::trace::{DeviationKind, Life, Mode, Plan, Trace};

/// The trace as this build follows it, up to where a campaign can go on.
pub(super) fn establish(
    device: &mut dyn Device,
    build: &Build,
    trace: &Trace,
) -> Result<Trace, Error> {
    let mut trace = trace.clone();
    // A trace of a crash is most use just before it.
    if let Some(last) = trace.gestures().pop().filter(|_| trace.crash().is_some()) {
        trace.cut_before(last.life, last.tasks[0]);
    }
    let mut why = String::new();
    for patience_ms in &PATIENCE_MS[1..] {
        let plan = Plan {
            trace: &trace.clone().hastened(*patience_ms),
            mode: Mode::Guided,
            realtime: false,
        };
        let run = Run {
            plan: Some(plan),
            ..Run::default()
        };
        let followed = session::run(device, build, run)?.trace;
        let mut deviations = followed.lives.iter().flat_map(Life::deviations);
        let lost = deviations.find(|it| it.kind == DeviationKind::LostTarget);
        let last = followed.lives.len().saturating_sub(1);
        why = match (lost, followed.prefix(last, usize::MAX)) {
            (None, Some(start)) => return Ok(start),
            (Some(lost), _) => lost.detail.clone(),
            (None, None) => (followed.lives.last()).map_or("it is empty".into(), |it| {
                format!("the app {}", it.outcome())
            }),
        };
    }
    Err(Error::NoStart(why))
}
