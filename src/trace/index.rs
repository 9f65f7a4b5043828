//! Looks up the tasks, names and sites of one life, and puts them into words.

use rustc_hash::FxHashMap;

use super::{
    Action, Header, Life, Name, NameId, Record, Site, SiteId, Start, TaskEnd, TaskId, TaskKind,
    Value,
};

/// A life's records, by id.
pub struct Index<'a> {
    starts: FxHashMap<TaskId, &'a Start>,
    ends: FxHashMap<TaskId, TaskEnd>,
    names: FxHashMap<NameId, &'a Name>,
    sites: FxHashMap<SiteId, &'a Site>,
}

impl<'a> Index<'a> {
    /// Indexes `life`, which is part of a trace with this `header`.
    pub fn new(header: &'a Header, life: &'a Life) -> Self {
        let mut index = Self {
            starts: life.starts().map(|start| (start.task, start)).collect(),
            ends: FxHashMap::default(),
            names: FxHashMap::default(),
            sites: header.sites.iter().map(|site| (site.id, site)).collect(),
        };
        for record in &life.records {
            match record {
                Record::Name(name) => drop(index.names.insert(name.id, name)),
                Record::End { task, how } => drop(index.ends.insert(*task, *how)),
                _ => {}
            }
        }
        index
    }

    /// The start of a task.
    pub fn start(&self, task: TaskId) -> Option<&'a Start> {
        self.starts.get(&task).copied()
    }

    /// How a task ended, if it did.
    pub fn end(&self, task: TaskId) -> Option<TaskEnd> {
        self.ends.get(&task).copied()
    }

    /// The declaration of a name.
    pub fn name(&self, name: NameId) -> Option<&'a Name> {
        self.names.get(&name).copied()
    }

    /// Whether the task is the framework's own business, which a replay may add or leave out.
    pub fn is_unordered(&self, task: TaskId) -> bool {
        let kind = self.start(task).map(|start| start.kind);
        matches!(
            kind,
            Some(TaskKind::FrameworkMessage | TaskKind::Frame | TaskKind::IdleHandler)
        ) && self.end(task) == Some(TaskEnd::Silent)
    }

    /// A site in words.
    pub fn describe_site(&self, site: SiteId) -> String {
        self.sites
            .get(&site)
            .map_or_else(|| format!("site {site}"), ToString::to_string)
    }

    /// A task in words, with its id.
    pub fn describe(&self, task: TaskId) -> String {
        match self.start(task) {
            Some(start) => format!("task {task} ({})", self.work(start)),
            None => format!("task {task}"),
        }
    }

    /// What a task does, in words.
    pub fn work(&self, start: &Start) -> String {
        if let Some(Ok(action)) = Action::of(start) {
            return action.to_string();
        }
        if start.kind == TaskKind::Input {
            return input(&start.payload);
        }
        let Some(name) = self.name(start.name) else {
            return start.kind.to_string();
        };
        let kind = start.kind.to_string();
        let text = name.text.strip_prefix("idle ").unwrap_or(&name.text);
        let mut words = if text == kind {
            kind
        } else {
            format!("{kind} {text}")
        };
        if let Some(site) = self.sites.get(&name.site) {
            words += &format!(" from {}", site.source.as_ref().unwrap_or(&site.method));
        }
        words
    }

    /// The view that a touch hit, in words.
    pub fn target(touch: &Value) -> Option<String> {
        let view = touch.field("target");
        let word = |key| view.field(key).text().filter(|word| !word.is_empty());
        let label =
            word("text").map(|text| format!("{:?}", text.chars().take(40).collect::<String>()));
        let last_part = |name: &str| name.rsplit(['/', '.']).next().unwrap_or(name).to_owned();
        label.or_else(|| word("id").or(word("class")).map(last_part))
    }
}

fn input(event: &Value) -> String {
    let action = event.field("action").int().unwrap_or(-1);
    match event.type_name() {
        Some("touch") => {
            // The low byte is MotionEvent's action; the next is the index of a second finger.
            let action = match action & 0xff {
                0 | 5 => "down",
                1 | 6 => "up",
                2 => "move",
                _ => "cancel",
            };
            let on = Index::target(event).map(|view| format!(" on {view}"));
            format!("touch {action}{}", on.unwrap_or_default())
        }
        Some("key") => {
            let key = match event.field("code").int().unwrap_or(0) {
                4 => "Back".to_owned(),
                66 => "Enter".to_owned(),
                67 => "Backspace".to_owned(),
                82 => "Menu".to_owned(),
                code => format!("key {code}"),
            };
            format!("{key} {}", if action == 0 { "down" } else { "up" })
        }
        Some("call") => format!("call {}", event.field("method").text().unwrap_or_default()),
        Some("text") => format!("keyboard {}", event.field("call").text().unwrap_or("input")),
        other => format!("{} input", other.unwrap_or("unknown")),
    }
}
