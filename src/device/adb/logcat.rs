//! Reads from the device's log how a process ended.
//!
//! A native crash and an ANR are given the form of a Java stack trace, with the signal or `ANR` as
//! the exception, so that they have a signature and compare like any other crash.

use std::sync::LazyLock;

use regex::Regex;

use super::shell::words;
use super::{PATIENCE, Remote, Result};
use crate::device::Exit;

/// One line in logcat's `threadtime` format.
struct Entry<'a> {
    pid: u32,
    tag: &'a str,
    message: &'a str,
    line: &'a str,
}

impl Remote {
    /// The phone's clock, as logcat takes it.
    pub(super) fn now(&self) -> Result<String> {
        Ok(self.run(&["date", "+%m-%d %H:%M:%S.000"])?.trim().into())
    }

    pub(super) fn log(&self, since: Option<&str>) -> Result<String> {
        let mut command =
            Vec::from_iter("logcat -d -v threadtime -b main -b system -b crash".split(' '));
        command.extend(since.iter().flat_map(|since| ["-T", since]));
        // Some phones have no log at all, which is no reason to lose a recording.
        Ok(self.attempt(&words(&command), PATIENCE)?.text())
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

fn entries(log: &str) -> impl Iterator<Item = Entry<'_>> {
    static LINE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^\S+ \S+ +([0-9]+) +[0-9]+ [A-Z] (.*?) *: ?(.*)$"));
    log.lines().filter_map(|line| {
        let (_, [pid, tag, message]) = LINE.captures(line)?.extract();
        let pid = pid.parse().ok()?;
        Some(Entry {
            pid,
            tag,
            message,
            line,
        })
    })
}

/// The lines of the app's processes, and the system's about them. Other apps' lines are private.
pub(super) fn about(log: &str, package: &str, pids: &[u32]) -> String {
    let (mut kept, mut is_our_report) = (String::new(), false);
    for entry in entries(log) {
        let names_app = entry.message.contains(package);
        let headings = ["*** *** ", "pid: ", "ANR in "];
        if headings.iter().any(|it| entry.message.starts_with(it)) {
            is_our_report = names_app;
        }
        let is_report = entry.tag == "DEBUG"
            || entry.tag == "ActivityManager"
                && (entry.message.starts_with("PID: ") || entry.message.starts_with("Reason: "));
        if pids.contains(&entry.pid) || names_app || is_our_report && is_report {
            kept.extend([entry.line, "\n"]);
        }
    }
    kept
}

/// How the process `pid` ended, given that it has.
pub(super) fn exit(log: &str, package: &str, pid: u32) -> Exit {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:VM exiting with result code|System.exit called, status:) (-?[0-9]+)")
    });
    let all = Vec::from_iter(entries(log));
    let own = || all.iter().filter(|entry| entry.pid == pid);
    let status = || own().find_map(|entry| STATUS.captures(entry.message)?[1].parse().ok());
    let stack = java_crash(own(), pid)
        .or_else(|| native_crash(&all, pid))
        .or_else(|| not_responding(&all, package, pid));
    stack
        .map(Exit::Crashed)
        .or_else(|| status().map(Exit::Exited))
        .unwrap_or(Exit::Killed)
}

/// The process of an app that crashed before the runtime could say which it was.
pub(super) fn crashed_pid(log: &str, package: &str) -> Option<u32> {
    let heading = format!("Process: {package}, PID: ");
    let crashes = entries(log).filter(|entry| entry.message.starts_with(&heading));
    crashes.last().map(|entry| entry.pid)
}

/// The same from the note that the runtime leaves with a kept run.
pub(super) fn noted_exit(note: &str) -> Exit {
    match note.split_once(' ') {
        Some(("anr", reason)) => anr(reason),
        Some(("signal", number)) => Exit::Crashed(match number {
            "4" => "SIGILL".into(),
            "5" => "SIGTRAP".into(),
            "6" => "SIGABRT".into(),
            "7" => "SIGBUS".into(),
            "8" => "SIGFPE".into(),
            "11" => "SIGSEGV".into(),
            "31" => "SIGSYS".into(),
            _ => format!("signal {number}"),
        }),
        _ => Exit::Killed,
    }
}

/// The details in brackets differ each time: a window's hash, and how long the system waited.
pub(super) fn anr(reason: &str) -> Exit {
    Exit::Crashed(anr_stack(reason))
}

fn anr_stack(reason: &str) -> String {
    format!("ANR: {}", reason.split(" (").next().unwrap_or_default())
}

/// As `RuntimeInit.LoggingHandler` writes it.
fn java_crash<'a>(own: impl Iterator<Item = &'a Entry<'a>>, pid: u32) -> Option<String> {
    let heading = format!(", PID: {pid}");
    let lines = own
        .filter(|it| it.tag == "AndroidRuntime")
        .map(|it| it.message);
    let stack = Vec::from_iter(lines.skip_while(|it| !it.ends_with(&heading)).skip(1));
    (!stack.is_empty()).then(|| stack.join("\n"))
}

/// As debuggerd's signal handler writes it, and then its tombstone. Addresses are left out.
fn native_crash(all: &[Entry], pid: u32) -> Option<String> {
    static SIGNAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^Fatal signal [0-9]+ \((\w+)\)(?:, code -?[0-9]+ \((\w+))?"));
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^ *#[0-9]+ pc \w+ +(\S+)(?: \(offset \w+\))?(?: \(([^(+]+)[(+])?")
    });
    let mut own = all.iter().filter(|it| it.pid == pid && it.tag == "libc");
    let signal = own.find_map(|it| SIGNAL.captures(it.message))?;
    let heading = format!("pid: {pid}, ");
    let dump = all
        .iter()
        .filter(|it| it.tag == "DEBUG")
        .map(|it| it.message);
    let dump = dump.skip_while(|it| !it.starts_with(&heading)).skip(1);
    let dump = dump.take_while(|it| !it.starts_with("pid: "));
    let abort = dump
        .clone()
        .find_map(|it| it.strip_prefix("Abort message: "));
    let message = abort.or(signal.get(2).map(|code| code.as_str()));
    let mut stack = signal[1].to_owned();
    stack.extend(message.map(|message| format!(": {message}")));
    let frames = dump.skip_while(|it| !FRAME.is_match(it));
    for frame in frames.map_while(|it| FRAME.captures(it)) {
        let library = frame[1].rsplit(['/', '!']).next().unwrap_or_default();
        let symbol = frame.get(2).map(|symbol| symbol.as_str());
        let symbol = symbol.filter(|it| !it.starts_with("BuildId"));
        stack += &format!("\n\tat {}({library})", symbol.unwrap_or(library));
    }
    Some(stack)
}

/// As `ProcessErrorStateRecord.appNotResponding` writes it.
fn not_responding(all: &[Entry], package: &str, pid: u32) -> Option<String> {
    let lines = all.iter().filter(|it| it.tag == "ActivityManager");
    let lines = Vec::from_iter(lines.map(|it| it.message));
    let (heading, process) = (format!("ANR in {package}"), format!("PID: {pid}"));
    let is_ours = |it: &&[&str]| it[0].starts_with(&heading) && it[1] == process;
    let reason = lines.windows(3).find(is_ours)?[2].strip_prefix("Reason: ");
    Some(anr_stack(reason.unwrap_or("the app did not respond")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(lines: &[(u32, &str, &str)]) -> String {
        let line = |(pid, tag, text): &(u32, &str, &str)| {
            format!("01-04 10:00:00.123 {pid:5} {pid:5} F {tag:<8}: {text}\n")
        };
        lines.iter().map(line).collect()
    }

    #[test]
    fn a_tombstone_becomes_a_stack_without_addresses() {
        let log = log(&[
            (
                7,
                "libc",
                "Fatal signal 6 (SIGABRT), code -1 (SI_QUEUE) in tid 7 (a.b), pid 7",
            ),
            (9, "DEBUG", "pid: 7, tid: 7, name: a.b  >>> a.b <<<"),
            (9, "DEBUG", "Abort message: 'bad frame'"),
            (
                9,
                "DEBUG",
                "  #00 pc 0005  /apex/lib64/libc.so (abort+164) (BuildId: 1f)",
            ),
            (5, "Bank", "the balance is 3"),
            (
                9,
                "DEBUG",
                "  #01 pc 00a1  /data/app/base.apk!libc2.so (offset 0x1000) (c::go(int)+8)",
            ),
            (
                9,
                "DEBUG",
                "  #02 pc 00b2  /data/app/lib/libc2.so (BuildId: 2e)",
            ),
        ]);
        let stack = "SIGABRT: 'bad frame'\n\tat abort(libc.so)\n\tat c::go(libc2.so)\n\tat libc2.so(libc2.so)";
        let ours = about(&log, "a.b", &[7]);
        assert_eq!(exit(&ours, "a.b", 7), Exit::Crashed(stack.into()));
        assert_eq!(exit(&log, "a.b", 8), Exit::Killed);
        assert!(!ours.contains("balance"));
    }

    #[test]
    fn an_anr_and_an_exit_are_told_by_their_process() {
        let log = log(&[
            (2, "ActivityManager", "ANR in a.b (a.b/.Main)"),
            (2, "ActivityManager", "PID: 7"),
            (
                2,
                "ActivityManager",
                "Reason: Input dispatching timed out (3fa1 a.b is slow)",
            ),
            (
                8,
                "AndroidRuntime",
                "VM exiting with result code 3, cleanup skipped.",
            ),
        ]);
        let ours = about(&log, "a.b", &[7, 8]);
        assert_eq!(exit(&ours, "a.b", 7), anr("Input dispatching timed out"));
        assert_eq!(exit(&ours, "a.b", 8), Exit::Exited(3));
        assert_eq!(noted_exit("signal 11"), Exit::Crashed("SIGSEGV".into()));
    }
}
