//! Keeps every core busy, so that a replay's threads are scheduled unlike the recording's.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

/// The cores stay loaded until the last holder drops this.
pub struct Load {
    stop: Arc<AtomicBool>,
}

/// Spins one thread on each core. Tests that run at the same time share those threads.
pub fn load_every_core() -> Arc<Load> {
    static CURRENT: Mutex<Weak<Load>> = Mutex::new(Weak::new());
    let mut current = CURRENT.lock().unwrap();
    current.upgrade().unwrap_or_else(|| {
        let load = Arc::new(Load {
            stop: Arc::default(),
        });
        for _ in 0..thread::available_parallelism().unwrap().get() {
            let stop = Arc::clone(&load.stop);
            thread::spawn(move || {
                while !stop.load(Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        *current = Arc::downgrade(&load);
        load
    })
}

impl Drop for Load {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
    }
}
