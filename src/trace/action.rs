//! Things done to the device that the runtime cannot repeat from inside the app.
//!
//! An action is the payload of an external task, or comes before a life. On replay the host does
//! it again, at its turn.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::codec::contained;
use super::{Damage, Digest, Start, TaskKind};

/// One action on the device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's comment describes its fields")]
pub enum Action {
    /// Starts the launcher activity of the running app.
    Launch,
    /// Goes to the home screen.
    Home,
    /// Closes the soft keyboard.
    HideKeyboard,
    /// Erases the app's data, between two lives.
    ClearData,
    /// Turns the screen to this many quarter turns anticlockwise from upright.
    Rotate(u8),
    /// Opens a URL in the app.
    OpenLink(String),
    /// Grants or revokes a runtime permission.
    Permission { name: String, granted: bool },
    /// Copies an attachment of the trace to an absolute path in shared storage.
    PushFile { to: String, content: Digest },
    /// Sends a broadcast.
    Broadcast {
        action: String,
        data: Option<String>,
        extras: BTreeMap<String, serde_json::Value>,
    },
    /// Kills the process as a system short of memory does, so that its activities are restored.
    Kill,
}

impl Action {
    /// The text that the runtime keeps for the action, and hands back on replay.
    pub fn encode(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Reads what [`Action::encode`] wrote.
    pub fn decode(text: &str) -> Result<Self, Damage> {
        let action = serde_json::from_str::<Self>(text);
        let action = action.map_err(|_| Damage::Malformed("it holds an unknown device action"))?;
        action.check().map(|()| action)
    }

    /// The action that an external task stands for.
    pub fn of(start: &Start) -> Option<Result<Self, Damage>> {
        let is_external = start.kind == TaskKind::External;
        is_external.then(|| Self::decode(start.payload.text().unwrap_or_default()))
    }

    /// Refuses an action that would write outside shared storage.
    pub fn check(&self) -> Result<(), Damage> {
        let Self::PushFile { to, .. } = self else {
            return Ok(());
        };
        let roots = ["/sdcard/", "/storage/emulated/0/"];
        match roots.iter().find_map(|root| to.strip_prefix(root)) {
            Some(rest) if contained(rest.to_owned()).is_ok() => Ok(()),
            _ => Err(Damage::Escapes(to.clone())),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Launch => f.write_str("return to the app"),
            Self::Home => f.write_str("Home"),
            Self::HideKeyboard => f.write_str("hide the keyboard"),
            Self::Kill => f.write_str("kill the process"),
            Self::ClearData => f.write_str("clear the app's data"),
            Self::Rotate(turns) => write!(f, "rotate to {} degrees", u32::from(*turns) * 90),
            Self::OpenLink(url) => write!(f, "open {url}"),
            Self::Permission {
                name,
                granted: true,
            } => write!(f, "grant {name}"),
            Self::Permission {
                name,
                granted: false,
            } => write!(f, "revoke {name}"),
            Self::PushFile { to, .. } => write!(f, "push {to}"),
            Self::Broadcast { action, .. } => write!(f, "broadcast {action}"),
        }
    }
}
