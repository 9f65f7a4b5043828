//! Lists the inputs that a screen offers, and turns the chosen one into steps.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::constants::Constants;
use super::coverage::outer_class;
use super::graph::Prospect;
use super::state::{Id, Look, words};
use super::step::Step;
use super::system::{Event, System};
use super::{blind, text};
use crate::device::Key;
use crate::session::{Bounds, Node, Screen};
use crate::trace::Action;

/// The most characters that are erased from a field before typing.
const MOST_ERASED: usize = 24;
const ANYWHERE: &str = "touch anywhere";
/// Views that do nothing with a touch unless they say so.
const INERT: [&str; 6] = [
    "TextView",
    "ImageView",
    "Layout",
    "Space",
    ".View",
    "ProgressBar",
];

#[derive(Clone, Debug)]
enum Deed<'a> {
    Tap(&'a Node),
    Hold(&'a Node),
    Scroll(&'a Node),
    Type(&'a Node),
    /// Gives every field a text that suits it.
    Fill(Vec<&'a Node>),
    /// Touches anywhere, for views that do not say what they accept.
    Poke(Bounds),
    OpenDrawer(Bounds),
    Key(Key),
    Wait,
    System(&'a Event),
}

/// One input that can be made now.
#[derive(Clone, Debug)]
pub(super) struct Offer<'a> {
    pub prospect: Prospect,
    pub words: String,
    deed: Deed<'a>,
}

struct Offers<'a, 'l> {
    look: &'l Look,
    all: Vec<Offer<'a>>,
    twins: FxHashMap<Id, usize>,
}

impl<'a> Offers<'a, '_> {
    fn add(&mut self, deed: Deed<'a>, weight: f32, words: String, kind: &str) {
        let is_global = matches!(deed, Deed::System(event) if !event.is_local());
        let place = if is_global { "" } else { &self.look.place };
        let here = Id::of(&format!("{place} {kind}"));
        let mut key = here.and(Id::of(&words));
        // An app that ignores Menu or a rotation on some screens is likely to on the next.
        let is_general =
            matches!(deed, Deed::Key(Key::MENU) | Deed::Wait | Deed::System(_)) || kind == ANYWHERE;
        let kind = if is_general { Id::of(kind) } else { here };
        // Widgets that nothing tells apart are counted off.
        let twins = self.twins.entry(key).or_default();
        if *twins > 0 {
            key = key.and(Id::of(&twins.to_string()));
        }
        *twins += 1;
        let prospect = Prospect { key, kind, weight };
        self.all.push(Offer {
            prospect,
            words,
            deed,
        });
    }

    fn add_widget(&mut self, deed: Deed<'a>, weight: f32, verb: &str, node: &Node, label: &str) {
        let id = node.id.as_deref().unwrap_or(&node.class);
        let name = match label {
            "" => id.rsplit(['/', '.']).next().unwrap_or(id).to_owned(),
            label => format!("\"{label}\""),
        };
        let kind = format!("{verb} {id} {}", node.checked);
        self.add(deed, weight, format!("{verb} {name}"), &kind);
    }

    fn add_node(&mut self, node: &'a Node, is_row: bool) {
        let all_rows = !node.children.is_empty() && node.children.iter().all(|it| it.clickable);
        let is_list = all_rows && (node.scrollable || node.class.ends_with("ListView"));
        let is_plain_row = is_row && !node.tree().iter().any(|it| it.clickable);
        if node.editable {
            return self.add_widget(Deed::Type(node), 1.5, "type in", node, "");
        }
        if node.clickable && !is_list || is_plain_row {
            self.add_widget(Deed::Tap(node), 1.0, "tap", node, &words(node));
        }
        if node.long_clickable && !is_list || is_plain_row {
            self.add_widget(Deed::Hold(node), 0.3, "long-press", node, &words(node));
        }
        if node.scrollable {
            // Named by how far it has got, so that each further page is still to be tried.
            let mut last = node.tree().into_iter().rev().map(words);
            let last = last.find(|it| !it.is_empty()).unwrap_or_default();
            self.add_widget(Deed::Scroll(node), 0.6, "scroll past", node, &last);
        }
        let is_inert = node.text.is_some() || INERT.iter().any(|it| node.class.ends_with(it));
        if node.children.is_empty() && !is_inert && !node.clickable {
            self.add_widget(Deed::Poke(node.bounds), 0.5, "touch", node, "");
        }
        if node.class.contains("Drawer") && node.children.len() == 1 {
            self.add_widget(Deed::OpenDrawer(node.bounds), 0.5, "open", node, "");
        }
    }
}

/// The views under `root` that a finger can reach, each with whether it is a row of a list.
fn exposed(root: &Node) -> Vec<(&Node, bool)> {
    let (mut found, mut pending) = (Vec::new(), vec![(root, false)]);
    while let Some((node, is_row)) = pending.pop() {
        found.push((node, is_row));
        // An open drawer is the last child, and shuts out the others.
        let is_drawer = node.class.ends_with("DrawerLayout");
        let shown = node.children.iter().rev();
        let shown = shown.take(if is_drawer { 1 } else { usize::MAX });
        pending.extend(shown.map(|child| (child, node.class.contains("RecyclerView"))));
    }
    found.retain(|(node, _)| node.enabled && node.bounds.width().min(node.bounds.height()) >= 4.0);
    found
}

/// Everything that can be done on a screen.
pub(super) fn offers<'a>(screen: &'a Screen, look: &Look, system: &'a System) -> Vec<Offer<'a>> {
    let mut offers = Offers {
        look,
        all: Vec::new(),
        twins: FxHashMap::default(),
    };
    let nodes = screen.reachable().iter().flat_map(|it| exposed(&it.root));
    let nodes: Vec<_> = nodes.collect();
    for &(node, is_row) in &nodes {
        offers.add_node(node, is_row);
    }
    let is_bare = offers.all.is_empty();
    let fields: Vec<_> = nodes
        .iter()
        .map(|it| it.0)
        .filter(|it| it.editable)
        .collect();
    let mut general = vec![
        (Deed::Key(Key::BACK), 0.25, "Back".to_owned()),
        (Deed::Key(Key::MENU), 0.4, "Menu".to_owned()),
        (
            Deed::Wait,
            if is_bare { 1.0 } else { 0.03 },
            "wait".to_owned(),
        ),
    ];
    if let Some(window) = screen.reachable().first() {
        general.push((Deed::Poke(window.bounds), 0.15, ANYWHERE.into()));
    }
    if fields.len() > 1 {
        general.push((Deed::Fill(fields), 3.0, "fill in the form".into()));
    }
    let events = system.events.iter();
    general.extend(events.map(|it| (Deed::System(it), it.weight(), it.words())));
    for (deed, weight, words) in general {
        offers.add(deed, weight, words.clone(), &words);
    }
    offers.all
}

fn typing(field: &Node, text: String, erases: bool) -> Vec<Step> {
    let mut steps = vec![Step::Tap(field.bounds.at(0.8, 0.5)), Step::Rest];
    let length = field.text.as_ref().map_or(0, |it| it.chars().count());
    let erased = if erases { length.min(MOST_ERASED) } else { 0 };
    steps.extend(std::iter::repeat_n(Step::Key(Key::DELETE), erased));
    steps.extend((erased > 0).then_some(Step::Rest));
    steps.extend((!text.is_empty()).then_some(Step::Text(text)));
    steps
}

fn scrolling(random: &mut Rng, view: &Node, is_first: bool) -> Step {
    let is_sideways = ["Pager", "Horizontal", "Gallery", "Tab"];
    let is_sideways = is_sideways.iter().any(|it| view.class.contains(it))
        || view.bounds.width() > 3.0 * view.bounds.height();
    let (is_sideways, (from, to)) = match if is_first { 0 } else { random.u8(..10) } {
        0..4 => (is_sideways, (0.85, 0.1)),
        4..7 => (is_sideways, (0.15, 0.9)),
        // Across a list, that dismisses a row.
        7 => (!is_sideways, (0.85, 0.1)),
        _ => return blind::fling(random, view.bounds, 1),
    };
    let across = 0.1 + 0.8 * random.f32();
    let at = |along| match is_sideways {
        true => view.bounds.at(along, across),
        false => view.bounds.at(across, along),
    };
    Step::Pull(at(from), at(to))
}

/// What an input is made with.
pub(super) struct Means<'a> {
    pub random: &'a mut Rng,
    pub constants: &'a Constants,
    pub look: &'a Look,
    pub display: Bounds,
    /// Whether the input has been tried in this state before.
    pub is_repeat: bool,
}

impl Offer<'_> {
    /// Whether it changes what the other widgets will do.
    pub fn is_typing(&self) -> bool {
        matches!(self.deed, Deed::Type(_) | Deed::Fill(_))
    }

    /// Whether it may be what submits a form.
    pub fn is_tap(&self) -> bool {
        matches!(self.deed, Deed::Tap(_))
    }

    /// Whether it is the world's doing. Such inputs are no reason to stay, or to come back.
    pub fn is_system(&self) -> bool {
        matches!(self.deed, Deed::System(_))
    }

    pub fn is_scroll(&self) -> bool {
        matches!(self.deed, Deed::Scroll(_))
    }

    pub fn steps(&self, means: Means) -> Vec<Step> {
        let Means { random, look, .. } = means;
        let put_away = [Step::Rest, Step::Device(Action::HideKeyboard)];
        match &self.deed {
            Deed::Tap(node) => {
                let tap = Step::Tap(node.bounds.centre());
                // A second input before the app has rested is what most races take.
                match if means.is_repeat {
                    random.u8(..40)
                } else {
                    u8::MAX
                } {
                    0 | 1 => vec![tap.clone(), tap],
                    2 | 3 => vec![tap, Step::Key(Key::BACK)],
                    4 => [vec![tap], Event::Rotate.steps(random, means.display)].concat(),
                    _ => vec![tap],
                }
            }
            Deed::Hold(node) if means.is_repeat && random.u8(..8) == 0 => {
                vec![Step::SlowHold(node.bounds.centre())]
            }
            Deed::Hold(node) => vec![Step::Hold(node.bounds.centre())],
            Deed::Scroll(node) => vec![scrolling(random, node, !means.is_repeat)],
            Deed::Type(field) => {
                let text = match means.is_repeat {
                    true => text::any(random, field, outer_class(&look.activity), means.constants),
                    false => text::valid(random, field),
                };
                let mut steps = typing(field, text, random.u8(..5) > 0);
                steps.extend((random.u8(..3) == 0).then_some(Step::Submit));
                [&steps[..], &put_away].concat()
            }
            Deed::Fill(fields) => {
                let fill = |field: &&Node| {
                    let steps = typing(field, text::valid(random, field), true);
                    [&steps[..], &put_away].concat()
                };
                fields.iter().flat_map(fill).collect()
            }
            Deed::Poke(bounds) => vec![blind::touch(random, *bounds)],
            Deed::OpenDrawer(it) => vec![Step::Pull(it.at(0.01, 0.5), it.at(0.8, 0.5))],
            Deed::Key(key) => vec![Step::Key(*key)],
            Deed::Wait => vec![Step::Wait],
            Deed::System(event) => event.steps(random, means.display),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::state::tests::screen;

    fn offered(screen: &Screen) -> Vec<(String, Id)> {
        let system = System::default();
        let offers = offers(screen, &Look::of(screen), &system).into_iter();
        let taps = offers.filter(Offer::is_tap);
        taps.map(|it| (it.words, it.prospect.key)).collect()
    }

    #[test]
    fn a_widget_keeps_its_key_when_it_moves_and_twins_have_their_own() {
        let before = offered(&screen("a.Main", &["Save", "Delete", "Delete"]));
        let after = offered(&screen("a.Main", &["New", "Save"]));
        assert_eq!(before[0], after[1]);
        let grid = offered(&screen("a.Main", &["Cell"; 200]));
        let keys = rustc_hash::FxHashSet::from_iter(grid.iter().map(|it| it.1));
        assert_eq!(keys.len(), 200);
        assert_ne!(before[0].1, offered(&screen("a.Other", &["Save"]))[0].1);
    }

    #[test]
    fn what_is_disabled_or_behind_a_drawer_is_not_offered() {
        let mut screen = screen("a.Main", &["Content", "Off", "In the drawer"]);
        screen.windows[0].root.children[1].enabled = false;
        assert_eq!(offered(&screen).len(), 2);
        screen.windows[0].root.class = "androidx.DrawerLayout".into();
        assert_eq!(offered(&screen)[0].0, "tap \"In the drawer\"");
        assert_eq!(offered(&screen).len(), 1);
    }
}
