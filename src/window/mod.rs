//! A window on the simulator: the app's screen, a mouse for a finger, and the phone's controls.
//!
//! The window has the main thread, as macOS demands, and the session runs beside it. They share
//! only a [`Port`].

mod canvas;
mod hand;
mod panel;
mod surface;

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{panic, thread};

pub use hand::Hand;

use crate::device::{self, Device, Key, Location, Sensor, TouchAction};
use crate::report::Picture;

/// What a person did in the window.
#[derive(Clone, Debug, PartialEq)]
enum Event {
    /// At a place in the screen's own pixels.
    Touch(TouchAction, f32, f32),
    /// The wheel turned there, towards the top of the content or away from it.
    Wheel(f32, f32, bool),
    Text(char),
    Key(Key),
    Home,
    Open,
    Rotate,
    Locate(Location),
    Sense(Sensor, Vec<f32>),
    Finish,
}

/// What the session has for the window.
#[derive(Default)]
struct Shared {
    /// A screen that has not been drawn yet.
    screen: Option<Picture>,
    /// Whether what a person does reaches the app.
    is_live: bool,
    is_over: bool,
}

/// The session's end of a window.
#[derive(Clone)]
pub struct Port {
    shared: Arc<Mutex<Shared>>,
    events: Arc<Mutex<Receiver<Event>>>,
    /// The file of the screen that was shown last.
    shown: Vec<u8>,
}

impl Port {
    /// Shows the device's screen as it is now.
    pub fn show(&mut self, device: &mut dyn Device) -> device::Result<()> {
        let file = device.screenshot()?;
        if file != self.shown {
            let picture = Picture::decode(&file).ok();
            lock(&self.shared).screen = picture;
            self.shown = file;
        }
        Ok(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Why there is no window.
#[derive(Debug, thiserror::Error)]
#[error("cannot open a window: {0}")]
pub struct NoWindow(String);

/// Closes the window when the session ends, however it does.
struct Closer(Arc<Mutex<Shared>>);

impl Drop for Closer {
    fn drop(&mut self) {
        lock(&self.0).is_over = true;
    }
}

/// Runs `session` beside a window, which closes when it returns. Call it on the main thread.
pub fn open<T: Send>(title: &str, session: impl FnOnce(Port) -> T + Send) -> Result<T, NoWindow> {
    if !cfg!(target_os = "macos") && std::env::var_os("DISPLAY").is_none_or(|it| it.is_empty()) {
        return Err(NoWindow("DISPLAY is not set".into()));
    }
    let ((sender, events), (opened, is_open)) = (mpsc::channel(), mpsc::channel());
    let shared = Arc::<Mutex<Shared>>::default();
    let port = Port {
        shared: Arc::clone(&shared),
        events: Arc::new(Mutex::new(events)),
        shown: Vec::new(),
    };
    thread::scope(|scope| {
        let beside = scope.spawn(move || {
            let _closer = Closer(Arc::clone(&port.shared));
            is_open.recv().ok().map(|()| session(port))
        });
        // The library panics if it finds no display or no OpenGL, which is an error like any other.
        let hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().name() != Some("main") {
                hook(info);
            }
        }));
        let shown = panic::catch_unwind(|| surface::run(title, shared, sender, opened));
        drop(panic::take_hook());
        let result = beside.join().unwrap_or_else(|it| panic::resume_unwind(it));
        let why = shown.err().and_then(|it| it.downcast::<String>().ok());
        result.ok_or_else(|| NoWindow(why.map_or("it needs X11 and OpenGL".into(), |it| *it)))
    })
}
