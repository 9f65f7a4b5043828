//! What is on the screen, as the runtime reports it to a driver.

use serde::Deserialize;

/// The app's visible windows, bottom to top.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Screen {
    /// The windows.
    pub windows: Vec<Window>,
}

impl Screen {
    /// The windows that a person can reach: the focused one and those above it.
    pub fn reachable(&self) -> &[Window] {
        let focused = self.windows.iter().rposition(|window| window.focused);
        &self.windows[focused.unwrap_or(0)..]
    }

    /// Every view of the reachable windows, topmost window first, parents before children.
    pub fn nodes(&self) -> Vec<&Node> {
        self.reachable()
            .iter()
            .rev()
            .flat_map(|window| window.root.tree())
            .collect()
    }
}

/// An activity's window, a dialog, a menu or a popup.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Window {
    /// What it belongs to.
    pub name: String,
    /// Whether keys go to it.
    pub focused: bool,
    /// Where it is.
    pub bounds: Bounds,
    /// Its views.
    pub root: Node,
}

/// A visible view.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are those of AccessibilityNodeInfo")]
pub struct Node {
    pub class: String,
    pub id: Option<String>,
    pub text: Option<String>,
    pub description: Option<String>,
    pub hint: Option<String>,
    pub bounds: Bounds,
    pub enabled: bool,
    pub clickable: bool,
    pub long_clickable: bool,
    pub scrollable: bool,
    pub editable: bool,
    pub focused: bool,
    pub checked: bool,
    pub selected: bool,
    pub input_type: u32,
    pub children: Vec<Node>,
}

impl Node {
    /// This view and all below it, parents before children.
    pub fn tree(&self) -> Vec<&Node> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            found.push(node);
            pending.extend(node.children.iter().rev());
        }
        found
    }
}

/// A rectangle in screen pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "[f32; 4]")]
#[allow(missing_docs, reason = "the four edges")]
pub struct Bounds {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl From<[f32; 4]> for Bounds {
    fn from([left, top, right, bottom]: [f32; 4]) -> Self {
        Self {
            left,
            top,
            right,
            bottom,
        }
    }
}

impl Bounds {
    /// Its width.
    pub fn width(self) -> f32 {
        self.right - self.left
    }

    /// Its height.
    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    /// The point at these fractions of its width and height.
    pub fn at(self, x: f32, y: f32) -> (f32, f32) {
        (self.left + self.width() * x, self.top + self.height() * y)
    }

    /// Its centre.
    pub fn centre(self) -> (f32, f32) {
        self.at(0.5, 0.5)
    }
}
