//! Grants and revokes runtime permissions, by Maestro's short names or by their full ones.
//!
//! A driver cannot answer the system's permission dialog, so by default it grants all of them.

use crate::session::{Halt, Live};
use crate::trace::Action;

/// Android's runtime permissions, by the name that a flow gives their group.
const GROUPS: [(&str, &[&str]); 14] = [
    ("activity", &["ACTIVITY_RECOGNITION"]),
    (
        "bluetooth",
        &["BLUETOOTH_CONNECT", "BLUETOOTH_SCAN", "BLUETOOTH_ADVERTISE"],
    ),
    ("calendar", &["READ_CALENDAR", "WRITE_CALENDAR"]),
    ("camera", &["CAMERA"]),
    (
        "contacts",
        &["READ_CONTACTS", "WRITE_CONTACTS", "GET_ACCOUNTS"],
    ),
    (
        "location",
        &[
            "ACCESS_FINE_LOCATION",
            "ACCESS_COARSE_LOCATION",
            "ACCESS_BACKGROUND_LOCATION",
        ],
    ),
    (
        "medialibrary",
        &[
            "READ_EXTERNAL_STORAGE",
            "WRITE_EXTERNAL_STORAGE",
            "READ_MEDIA_AUDIO",
            "READ_MEDIA_IMAGES",
            "READ_MEDIA_VIDEO",
        ],
    ),
    ("microphone", &["RECORD_AUDIO"]),
    ("notifications", &["POST_NOTIFICATIONS"]),
    (
        "phone",
        &[
            "CALL_PHONE",
            "ANSWER_PHONE_CALLS",
            "READ_PHONE_STATE",
            "READ_CALL_LOG",
            "WRITE_CALL_LOG",
        ],
    ),
    ("sensors", &["BODY_SENSORS"]),
    ("sms", &["READ_SMS", "RECEIVE_SMS", "SEND_SMS"]),
    (
        "storage",
        &["READ_EXTERNAL_STORAGE", "WRITE_EXTERNAL_STORAGE"],
    ),
    ("wifi", &["NEARBY_WIFI_DEVICES"]),
];

/// Grants each runtime permission that the app asks for.
pub fn grant_all(app: &mut Live) -> Result<(), Halt> {
    Permissions::all().apply(app)
}

/// Whether to grant each named permission. `all` covers those that are not named.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Permissions(pub Vec<(String, bool)>);

/// Whether a permission, given by its full name, is one that a person grants and revokes.
pub fn is_revocable(permission: &str) -> bool {
    Permissions::all().decision(permission).is_some()
}

impl Permissions {
    pub fn all() -> Self {
        Self(vec![("all".into(), true)])
    }

    /// The names that stand for several permissions.
    pub fn short_names() -> impl Iterator<Item = &'static str> {
        GROUPS.iter().map(|(group, _)| *group).chain(["all"])
    }

    /// Sets those of them that the app asks for.
    pub fn apply(&self, app: &mut Live) -> Result<(), Halt> {
        for name in app.build().permissions.clone() {
            if let Some(granted) = self.decision(&name) {
                app.act(Action::Permission { name, granted })?;
            }
        }
        Ok(())
    }

    fn decision(&self, permission: &str) -> Option<bool> {
        let short = permission
            .strip_prefix("android.permission.")
            .unwrap_or_default();
        let groups: Vec<_> = GROUPS
            .iter()
            .filter(|(_, members)| members.contains(&short))
            .collect();
        let is_named =
            |name: &str| name == permission || groups.iter().any(|(group, _)| *group == name);
        let named = self.0.iter().find(|(name, _)| is_named(name));
        let rest = || {
            self.0
                .iter()
                .find(|(name, _)| name == "all" && !groups.is_empty())
        };
        named.or_else(rest).map(|(_, granted)| *granted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_overrides_all_and_all_covers_only_runtime_permissions() {
        let permissions = Permissions(vec![("all".into(), false), ("camera".into(), true)]);
        let decision = |name| permissions.decision(&format!("android.permission.{name}"));
        assert_eq!(
            ["CAMERA", "READ_SMS", "INTERNET"].map(decision),
            [Some(true), Some(false), None]
        );
    }
}
