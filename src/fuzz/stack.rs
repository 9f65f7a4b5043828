//! Reads a crash as logcat, Crashlytics or the Play Console shows it.
//!
//! All three are Java's stack trace with other things around it, so each line is searched for a
//! frame or for an exception's heading, and the rest is passed over.

use std::sync::LazyLock;

use regex::Regex;

use crate::instrument::{Mapping, source_frames};
use crate::trace::{Crash, Throwable};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:^|[\s:])at\s+(?:\S*/)?([\w$.\-]+\.[\w$<>\-]+)(?: \+ \d+)?\s*\(([^)]*)\)")
});
/// A class by its full name, and its message. A package or a log's tag has no capital at its end.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:^|[\s:])((?:[a-z_][\w$]*\.)+(?:[A-Z][\w$]*|[a-z][\w$]?))(?::\s*(.*))?$")
});

/// The first crash in `text`, in the names of the source if `mapping` knows them.
pub fn parse_stack(text: &str, mapping: Option<&Mapping>) -> Option<Crash> {
    // In a whole log, other exceptions may have been printed before.
    let from_fatal = text.find("FATAL EXCEPTION").map_or(text, |at| &text[at..]);
    let mut chain: Vec<Throwable> = Vec::new();
    let mut has_gap = false;
    for line in from_fatal.split(['\n', '\r']).map(str::trim) {
        let has_frames = chain.last().is_some_and(|it| !it.frames.is_empty());
        if let Some(frame) = FRAME.captures(line) {
            // Crashlytics goes on with the other threads, each under its name.
            if let Some(last) = chain.last_mut().filter(|_| !has_gap) {
                last.frames.push(format!("{}({})", &frame[1], &frame[2]));
            }
            continue;
        }
        let cause = line.split_once("Caused by").map(|(_, rest)| rest);
        let is_first = chain.is_empty() && !line.contains("Process: ") && !line.starts_with('#');
        match HEADING.captures(cause.unwrap_or(line)) {
            Some(heading) if is_first || cause.is_some() => {
                let message = heading.get(2).map(|it| it.as_str().to_owned());
                has_gap = false;
                chain.push(Throwable {
                    class: heading[1].to_owned(),
                    message: message.filter(|it| !it.is_empty()),
                    frames: Vec::new(),
                });
            }
            Some(_) if has_frames => break,
            _ => has_gap |= has_frames && !line.is_empty() && !line.contains("AndroidRuntime"),
        }
    }
    for thrown in &mut chain {
        thrown.frames = source_frames(&thrown.frames, mapping);
        thrown.class = mapping
            .map_or(&*thrown.class, |it| it.class(&thrown.class))
            .into();
    }
    Some(Crash::new("unknown", &chain)).filter(|crash| !crash.frames.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    const JAVA: &str = "java.lang.RuntimeException: Unable to start ComponentInfo{a.b/a.b.Main}: no
\tat android.app.ActivityThread.launch(ActivityThread.java:1)
Caused by: java.lang.NullPointerException: no list
\tat a.b.Main.<init>(Main.java:12)
\tat a.b.Main$1.run(Unknown Source:3)
\t... 11 more";

    #[test]
    fn every_console_gives_the_same_crash() {
        let fatal = format!("FATAL EXCEPTION: main\nProcess: a.b, PID: 7\n{JAVA}");
        let logged = |prefix: &str| {
            let noise = "W System.err: java.io.IOException\nW System.err: at x.Y.z(Y.java:1)\n";
            let lines = fatal.lines().map(|line| format!("{prefix}{line}\r\n"));
            format!("{noise}{}", String::from_iter(lines))
        };
        let plain = JAVA.replace("Caused by:", "Caused by");
        let forms = [
            JAVA.to_owned(),
            JAVA.replace('\n', "\n\n"),
            logged("03-01 10:00:00.123  7  7 E AndroidRuntime: "),
            logged("E/AndroidRuntime(  7): "),
            logged("2025-03-01 10:00:00.123 7-7 AndroidRuntime  a.b  E  "),
            format!(
                "# Crashlytics - Stack trace\n# Application: a.b\n\nFatal Exception: {}\n\n\
                 pool-1-thread-1:\n       at a.b.Other.run(Other.java:1)",
                plain.replace('\t', "       ")
            ),
            format!("Exception {}", plain.replace('(', " (").replace('\t', "  ")),
        ];
        for form in forms {
            let crash = parse_stack(&form, None).unwrap();
            assert_eq!(
                crash.signature,
                "java.lang.NullPointerException at a.b.Main.<init> < a.b.Main$N.run",
                "{form}"
            );
            assert_eq!(crash.message.as_deref(), Some("no list"), "{form}");
            assert_eq!(crash.frames.len(), 3, "{form}");
        }
    }

    #[test]
    fn text_without_frames_is_no_crash() {
        assert_eq!(parse_stack("java.lang.Error: alone", None), None);
        assert_eq!(parse_stack("", None), None);
    }
}
