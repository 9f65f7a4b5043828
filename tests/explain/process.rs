//! A program that a test talks to while it runs.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use regex::Regex;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// Looks until `found` gives something, or else gives up.
pub fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    loop {
        match found() {
            None if began.elapsed() < PATIENCE => thread::sleep(Duration::from_millis(30)),
            result => return result,
        }
    }
}

/// It is killed when dropped.
pub struct Process {
    child: Child,
    /// Its standard output and its standard error.
    said: [Arc<Mutex<String>>; 2],
    readers: Vec<JoinHandle<()>>,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let started = command.spawn();
        let mut child = started
            .unwrap_or_else(|why| panic!("{command:?}: {why}; scripts/test installs the tools"));
        let pipes: [Box<dyn Read + Send>; 2] = [
            Box::new(child.stdout.take().unwrap()),
            Box::new(child.stderr.take().unwrap()),
        ];
        let said: [Arc<Mutex<String>>; 2] = Default::default();
        let readers = pipes.into_iter().zip(said.clone()).map(|(mut pipe, said)| {
            thread::spawn(move || {
                let mut buffer = [0; 4096];
                while let Ok(size @ 1..) = pipe.read(&mut buffer) {
                    *said.lock().unwrap() += &String::from_utf8_lossy(&buffer[..size]);
                }
            })
        });
        let readers = readers.collect();
        Self {
            child,
            said,
            readers,
        }
    }

    pub fn output(&self) -> String {
        self.said
            .iter()
            .map(|it| it.lock().unwrap().clone())
            .collect()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn say(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Waits for it to print something that matches, and returns the pattern's last group.
    #[track_caller]
    pub fn hear(&mut self, pattern: &str) -> String {
        let regex = Regex::new(pattern).unwrap();
        let heard = eventually(|| {
            let (is_running, output) = (self.is_running(), self.output());
            let group = regex
                .captures(&output)
                .map(|it| it[it.len() - 1].to_owned());
            (group.is_some() || !is_running).then_some(group)
        });
        (heard.flatten()).unwrap_or_else(|| panic!("no {pattern} in:\n{}", self.output()))
    }

    /// Waits for it to succeed, and returns the JSON that it printed.
    #[track_caller]
    pub fn result(mut self) -> serde_json::Value {
        let status = eventually(|| self.child.try_wait().unwrap());
        assert!(
            status.is_some_and(|it| it.success()),
            "{status:?}\n{}",
            self.output()
        );
        self.readers
            .drain(..)
            .for_each(|reader| reader.join().unwrap());
        serde_json::from_str(&self.said[0].lock().unwrap()).unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has already been waited for.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
