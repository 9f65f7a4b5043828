//! Takes the app through a plan, life by life, doing to the device what the runtime asks for.

use std::time::{Duration, Instant};

use super::{Halt, Live, PATIENCE};
use crate::session::link::Request;
use crate::trace::{Action, Ending, Mode, Plan, TaskId};

impl Live<'_> {
    /// Follows every life of `plan`, leaving the last one running, and recording if a driver `continues`.
    pub(in crate::session) fn follow(&mut self, plan: &Plan, continues: bool) -> Result<(), Halt> {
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

    /// Ends a life that has followed its plan to the end.
    pub(in crate::session) fn leave_plan(&mut self) -> Result<(), Halt> {
        if self.is_running() {
            self.end(Ending::Finished)
        } else {
            Ok(())
        }
    }
}
