//! Says when two screens are the same state.
//!
//! A state is a layout: the windows and their kinds of view, whatever the text and however many
//! rows a list has. That merges screens which one piece of code builds from data, so each screen
//! also has a wording, by which the graph splits a layout that turns out to behave as two.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::session::{Node, Screen};
use crate::trace::Digest;

/// The most characters of an app's text that go into a label.
const LONGEST: usize = 40;

/// A hash that is the same on every computer and in every version, since corpora are merged by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Id(u64);

impl Id {
    pub fn of(text: &str) -> Self {
        let [a, b, c, d, e, f, g, h, ..] = Digest::of(text.as_bytes()).0;
        Self(u64::from_le_bytes([a, b, c, d, e, f, g, h]))
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0.rotate_left(17) ^ other.0)
    }
}

/// A screen, abstracted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Look {
    pub layout: Id,
    pub wording: Id,
    /// The class of the activity.
    pub activity: String,
    /// The activity, with the dialog or menu that is over it.
    pub place: String,
}

impl Look {
    pub fn of(screen: &Screen) -> Self {
        let activity = screen.windows.iter().rev().find(|it| it.name.contains('.'));
        let activity = activity.map_or("", |it| it.name.split(' ').next().unwrap_or_default());
        let mut place = activity.rsplit('.').next().unwrap_or_default().to_owned();
        let mut layout = activity.to_owned();
        for window in screen.reachable() {
            layout += &shape(&window.root);
            if !window.name.contains('.') {
                place += &format!(", {} {}", window.name, words(&window.root));
            }
        }
        let nodes = screen.nodes().into_iter().filter(|node| !node.editable);
        let wording: BTreeSet<_> = nodes.filter_map(own_words).collect();
        Self {
            layout: Id::of(&layout),
            wording: Id::of(&Vec::from_iter(wording).join("\n")),
            activity: activity.to_owned(),
            place,
        }
    }
}

/// The kinds of view under `node`. Siblings that are alike count once.
fn shape(node: &Node) -> String {
    let children: BTreeSet<_> = node.children.iter().map(shape).collect();
    let id = node.id.as_deref().unwrap_or_default();
    format!("{} {id}({})", node.class, String::from_iter(children))
}

/// A view's text with each number as `#`, unless it is only a digit or two, as on a keypad.
fn own_words(node: &Node) -> Option<String> {
    let texts = [&node.text, &node.description].into_iter().flatten();
    let text = texts.map(|it| it.trim()).find(|it| !it.is_empty())?;
    let is_counter = |at: usize| text.len() > 2 && (at + 1 < text.len() || !node.clickable);
    let mut words = String::new();
    for (at, letter) in text.char_indices().take(LONGEST) {
        match letter {
            '0'..='9' if words.ends_with('#') => {}
            // A last digit tells "Tab 1" from "Tab 2".
            '0'..='9' if is_counter(at) => words.push('#'),
            _ => words.push(letter),
        }
    }
    Some(words)
}

/// The first text in a view or under it.
pub(super) fn words(node: &Node) -> String {
    let parts = node.tree().into_iter().filter(|part| !part.editable);
    parts.filter_map(own_words).next().unwrap_or_default()
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::session::Window;

    /// An activity with a column of these buttons.
    pub fn screen(activity: &str, buttons: &[&str]) -> Screen {
        let button = |(text, row): (&&str, u8)| Node {
            class: "Button".into(),
            text: Some((*text).into()),
            bounds: [0.0, f32::from(row) * 10.0, 100.0, f32::from(row + 1) * 10.0].into(),
            enabled: true,
            clickable: true,
            ..Node::default()
        };
        let bounds = [0.0, 0.0, 100.0, 200.0].into();
        let root = Node {
            children: buttons.iter().zip(0..=u8::MAX).map(button).collect(),
            enabled: true,
            bounds,
            ..Node::default()
        };
        let window = Window {
            name: activity.into(),
            focused: true,
            bounds,
            root,
        };
        Screen {
            windows: vec![window],
        }
    }

    #[test]
    fn text_and_row_counts_are_not_layout_and_counters_are_not_wording() {
        let look = |activity, buttons: &[&str]| Look::of(&screen(activity, buttons));
        let one = look("a.Main", &["3 new"]);
        assert_eq!(one.layout, look("a.Main", &["Sent", "Drafts"]).layout);
        assert_ne!(one.layout, look("a.Other", &["3 new"]).layout);
        assert_ne!(one.layout, look("a.Main", &[]).layout);
        assert_eq!(one.wording, look("a.Main", &["12 new"]).wording);
        assert_ne!(one.wording, look("a.Main", &["Sent"]).wording);
        assert_ne!(
            look("a.Main", &["Tab 1"]).wording,
            look("a.Main", &["Tab 2"]).wording
        );
    }
}
