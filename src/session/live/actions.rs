//! What is done to the device rather than to the app, and so is recorded and repeated by the host.

use super::{Halt, LAUNCHER, Live, PATIENCE};
use crate::device::{Broadcast, Extra, Key, Rotation};
use crate::session::Error;
use crate::session::link::Request;
use crate::trace::{Action, Digest};

impl Live<'_> {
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

    pub(super) fn perform(&mut self, action: &Action) -> Result<(), Halt> {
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
