//! Says where a task comes from, which decides what it must follow.
//!
//! No probe sees inside the system's processes, so their messages are told apart by name.

use crate::trace::{Index, Start, TaskKind};

/// `ActivityThread.H`'s messages that create, start and bind a service, and that end one.
const STARTS_SERVICE: [&str; 3] = ["114", "115", "121"];
const ENDS_SERVICE: [&str; 2] = ["116", "122"];
const RECEIVER: &str = "113";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Boot,
    /// An input that begins a gesture or a key press.
    Gesture,
    /// An input that makes sense only after the one before it.
    Sequel,
    /// Something that the host did to the device.
    Action,
    /// The life cycle of activities and windows.
    Window,
    /// The system creates, starts or binds a service while the app's call is still in progress.
    ServiceStart,
    ServiceEnd,
    Connection,
    Broadcast,
    /// A frame or an idle handler. Only a strict run gives these a turn.
    Drawing,
    /// The result of a job that the framework ran for the app.
    JobResult,
    /// Any other message of the framework's.
    Framework,
    Checkpoint,
    Upcall,
    /// The app's own message, job or thread.
    App,
}

impl Source {
    /// `None` for a task that neither runs app code nor needs a turn.
    pub fn of(start: &Start, index: &Index) -> Option<Self> {
        let name = index.name(start.name).map_or("", |name| &name.text);
        let times_gesture = name.contains("$CheckFor") || name.contains("$GestureHandler");
        let destroys = name.starts_with("lifecycle") && name.contains("Destroy");
        if index.is_unordered(start.task) && !times_gesture && !destroys {
            return None;
        }
        Some(match start.kind {
            TaskKind::Boot => Self::Boot,
            TaskKind::Input => Self::of_input(start),
            TaskKind::External => Self::Action,
            TaskKind::Frame | TaskKind::IdleHandler => Self::Drawing,
            TaskKind::Checkpoint => Self::Checkpoint,
            TaskKind::Upcall => match start.payload.field("method").text() {
                Some(method) if method.starts_with("onReceive(") => Self::Broadcast,
                _ => Self::Upcall,
            },
            TaskKind::FrameworkMessage => Self::of_message(name),
            TaskKind::AppMessage | TaskKind::Thread | TaskKind::Job => Self::App,
        })
    }

    fn of_input(start: &Start) -> Self {
        let is_down = start.payload.field("action").int() == Some(0);
        match start.payload.type_name() {
            Some("touch" | "key") if is_down => Self::Gesture,
            _ => Self::Sequel,
        }
    }

    fn of_message(name: &str) -> Self {
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let windows = [
            "lifecycle",
            "android.app.",
            "android.view.ViewRootImpl",
            "android.window.",
        ];
        match name.strip_prefix("android.app.ActivityThread$H#") {
            Some(what) if STARTS_SERVICE.contains(&what) => Self::ServiceStart,
            Some(what) if ENDS_SERVICE.contains(&what) => Self::ServiceEnd,
            Some(RECEIVER) => Self::Broadcast,
            _ if has(&["$ReceiverDispatcher"]) => Self::Broadcast,
            _ if has(&["$ServiceDispatcher"]) => Self::Connection,
            _ if has(&["AsyncTask$", "Filter$", "QueryHandler", "Loader"]) => Self::JobResult,
            _ if windows.iter().any(|it| name.starts_with(it)) => Self::Window,
            _ => Self::Framework,
        }
    }

    /// Whether the user did it.
    pub fn is_input(self) -> bool {
        matches!(self, Self::Gesture | Self::Sequel | Self::Action)
    }

    /// Whether it arrives through its looper's queue, behind whatever is due there.
    pub fn queues(self) -> bool {
        !matches!(self, Self::Drawing | Self::Checkpoint | Self::Boot)
    }
}
