//! The channels to the world outside the app: the network, other apps, the device and its keys.

#[path = "../support/mod.rs"]
mod support;

mod device;
mod login;
mod network;

use reprise::trace::Part;

/// The "label: value" lines that the app shows at the end.
fn shown(recording: &support::Recording) -> Vec<String> {
    let views = recording.last(Part::Views);
    let texts = views.lines().filter_map(|line| line.split('"').nth(1));
    texts
        .filter(|text| text.contains(": "))
        .map(str::to_owned)
        .collect()
}
