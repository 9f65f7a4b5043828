//! Hands a stalled campaign's run to the concolic solver.

use std::time::Instant;

use super::Deriver;
use crate::concolic::traces::Explorer;
use crate::concolic::{Error, Options};
use crate::device::Device;
use crate::session;
use crate::trace::Trace;

impl Deriver for Explorer {
    /// Returns the failures, and the solved runs that took a branch which their elders did not.
    fn derive(
        &mut self,
        device: &mut dyn Device,
        trace: &Trace,
        until: Instant,
    ) -> Result<Vec<Trace>, session::Error> {
        let options = Options {
            deadline: Some(until),
            keeps_going: true,
            ..Options::default()
        };
        let mut runs = Vec::new();
        let findings = match self.explore(device, trace, &options, &mut |number, run| {
            runs.push((number, run))
        }) {
            Ok(findings) => findings,
            Err(Error::Unplayable(_)) => return Ok(Vec::new()),
            Err(Error::Session(error)) => return Err(error),
            Err(other) => {
                return Err(session::Error::Runtime(format!(
                    "cannot be explored: {other}"
                )));
            }
        };
        runs.retain(|(number, run)| findings.fruitful.contains(number) && run.crash().is_none());
        let failures = findings.failures.into_iter().map(|it| it.trace);
        Ok(failures.chain(runs.into_iter().map(|it| it.1)).collect())
    }
}
