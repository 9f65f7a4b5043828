//! The changes to the manifest that let a session start.

use crate::apk::xml::{Document, Element, Value};
use crate::apk::{Manifest, attribute};

/// The first API level that loads several DEX files by itself, and the runtime's lowest.
pub(super) const MIN_SDK: u32 = 21;
pub(super) const LAUNCHER: &str = "reprise.runtime.Launcher";
const PLAIN_APPLICATION: &str = "reprise.runtime.PlainApplication";

/// The app's own Application class, if it has one.
pub(super) fn application(manifest: &Manifest) -> Option<&str> {
    let class = manifest.application.as_deref();
    class.filter(|class| *class != "android.app.Application")
}

/// Edits the manifest of a base or a split, of which `manifest` holds the facts.
pub(super) fn edit(xml: &mut Document, manifest: &Manifest, min_sdk: u32) {
    let app = child(xml, "application");
    // With predictive back, the Back key never reaches a window, where inputs are recorded.
    for activity in xml.children(app, "activity") {
        if xml.get(activity, attribute::BACK_CALLBACK).is_some() {
            xml.set(activity, attribute::BACK_CALLBACK, Value::Bool(false));
        }
    }
    if manifest.split.is_none() {
        xml.set(app, attribute::BACK_CALLBACK, Value::Bool(false));
        xml.set(app, attribute::DEBUGGABLE, Value::Bool(true));
        // A backup would take the kept runs to the cloud, or a replay's data in place of the user's.
        xml.set(app, attribute::ALLOW_BACKUP, Value::Bool(false));
        if xml.get(app, attribute::HAS_CODE).is_some() {
            xml.set(app, attribute::HAS_CODE, Value::Bool(true));
        }
        if application(manifest).is_none() {
            xml.set(app, attribute::NAME, Value::Text(PLAIN_APPLICATION.into()));
        }
        let launcher = xml.prepend(xml.root(), "instrumentation");
        let package = Value::Text(manifest.package.clone());
        xml.set(launcher, attribute::NAME, Value::Text(LAUNCHER.into()));
        xml.set(launcher, attribute::TARGET_PACKAGE, package);
    }
    if manifest.min_sdk < min_sdk {
        let sdk = child(xml, "uses-sdk");
        xml.set(sdk, attribute::MIN_SDK, Value::Int(min_sdk));
        // The target defaults to the minimum, and a higher one would change how the app runs.
        if manifest.split.is_none() && xml.get(sdk, attribute::TARGET_SDK).is_none() {
            xml.set(sdk, attribute::TARGET_SDK, Value::Int(manifest.target_sdk));
        }
    }
}

/// The root's child of this name, added if it is missing.
fn child(xml: &mut Document, name: &str) -> Element {
    let found = xml.children(xml.root(), name).first().copied();
    found.unwrap_or_else(|| xml.prepend(xml.root(), name))
}
