//! A crash as people read it, and the signature that says when two are the same bug.
//!
//! The signature leaves out what changes between runs, builds and API levels: the message, line
//! numbers, the numbers of lambdas and anonymous classes, and the framework's own frames.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Record, Value};

/// How many of the app's frames a signature names.
const SIGNATURE_FRAMES: usize = 3;

const PLATFORM: [&str; 11] = [
    "android.",
    "androidx.",
    "com.android.",
    "dalvik.",
    "java.",
    "javax.",
    "jdk.",
    "kotlin.",
    "kotlinx.",
    "libcore.",
    "sun.",
];

/// One exception of a chain of causes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Throwable {
    /// Its class.
    pub class: String,
    /// Its message.
    pub message: Option<String>,
    /// Its frames, innermost first, as `pkg.Class.method(File.java:1)`.
    pub frames: Vec<String>,
}

impl Throwable {
    /// Reads the chain of a [`Record::Crash`], outermost first.
    pub fn chain(chain: &Value) -> Vec<Self> {
        let text = |value: &Value| value.text().map(str::to_owned);
        let read = |throwable: &Value| Self {
            class: text(throwable.field("class")).unwrap_or_default(),
            message: text(throwable.field("message")),
            frames: throwable
                .field("frames")
                .items()
                .iter()
                .filter_map(text)
                .collect(),
        };
        chain.items().iter().map(read).collect()
    }

    /// Reads a stack trace as Java prints it, outermost first.
    pub fn parse(stack: &str) -> Vec<Self> {
        let mut chain: Vec<Self> = Vec::new();
        for line in stack.lines() {
            let heading = line
                .strip_prefix("Caused by: ")
                .or(chain.is_empty().then_some(line));
            if let Some(heading) = heading {
                let (class, message) = heading.split_once(": ").unzip();
                let (class, message) = (class.unwrap_or(heading).into(), message.map(Into::into));
                chain.push(Self {
                    class,
                    message,
                    frames: Vec::new(),
                });
            } else if let (Some(frame), Some(last)) = (line.strip_prefix("\tat "), chain.last_mut())
            {
                // A JVM puts the loader and the module before the class.
                let start = method(frame).rfind('/').map_or(0, |slash| slash + 1);
                last.frames.push(frame[start..].into());
            }
        }
        chain
    }

    /// The exception as an item of a chain.
    pub fn into_value(self) -> Value {
        let frames = Value::List(self.frames.into_iter().map(Value::Text).collect());
        let fields = [
            ("class", Value::Text(self.class)),
            ("message", self.message.map_or(Value::Null, Value::Text)),
            ("frames", frames),
        ];
        Value::Record(
            "throwable".into(),
            fields.map(|(key, value)| (key.into(), value)).into(),
        )
    }
}

/// An uncaught exception, by its root cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    /// The class of the root cause.
    pub exception: String,
    /// Its message.
    pub message: Option<String>,
    /// The root cause's frames, then those that each wrapping exception adds.
    pub frames: Vec<String>,
    /// The same for two crashes of the same bug.
    pub signature: String,
    /// The thread that it ended.
    pub thread: String,
}

impl Crash {
    /// The crash that `record` reports, if it reports one.
    pub fn of(record: &Record) -> Option<Self> {
        match record {
            Record::Crash { thread, chain, .. } => {
                Some(Self::new(thread, &Throwable::chain(chain)))
            }
            _ => None,
        }
    }

    /// Summarises a chain of causes, given outermost first.
    pub fn new(thread: &str, chain: &[Throwable]) -> Self {
        let mut frames: Vec<String> = Vec::new();
        for throwable in chain.iter().rev() {
            let own = &throwable.frames;
            let pairs = own.iter().rev().zip(frames.iter().rev());
            let shared = pairs.take_while(|(a, b)| a == b).count();
            // A wrapper thrown further down the same stack adds nothing but its own line.
            if shared == 0 {
                frames.extend_from_slice(own);
            }
        }
        let exception = chain
            .last()
            .map_or("an unknown exception", |root| &root.class);
        Self {
            signature: signature(exception, &frames),
            exception: exception.to_owned(),
            message: chain.last().and_then(|root| root.message.clone()),
            frames,
            thread: thread.to_owned(),
        }
    }

    /// Whether the main thread hung, which the runtime reports as Android does: by ending the app.
    pub fn is_hang(&self) -> bool {
        self.exception == "ApplicationNotResponding"
    }

    /// The innermost frame of the app's own code, or failing that the innermost of all.
    pub fn location(&self) -> Option<&str> {
        let own = self.frames.iter().find(|frame| !is_foreign(frame));
        own.or(self.frames.first()).map(String::as_str)
    }

    /// Whether `other` is the very same failure: the same bug, line and message, but for hash codes.
    pub fn repeats(&self, other: &Self) -> bool {
        static HASH: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[@{]\p{AHex}{4,}\b").expect("a valid pattern"));
        let message = |crash: &Self| {
            crash
                .message
                .as_ref()
                .map(|m| HASH.replace_all(m, "").into_owned())
        };
        self.signature == other.signature
            && self.location() == other.location()
            && message(self) == message(other)
    }
}

impl fmt::Display for Crash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.exception)?;
        if let Some(line) = self
            .message
            .as_ref()
            .and_then(|message| message.lines().next())
        {
            write!(f, " ({line})")?;
        }
        self.location()
            .map_or(Ok(()), |frame| write!(f, " at {frame}"))
    }
}

fn method(frame: &str) -> &str {
    frame.split_once('(').map_or(frame, |(method, _)| method)
}

fn is_foreign(frame: &str) -> bool {
    // D8 and R8 give the classes that they make such a mark, in their name or as their source.
    let is_synthetic = frame.contains("$$") && frame.contains("Synthetic");
    is_synthetic || PLATFORM.iter().any(|package| frame.starts_with(package))
}

fn signature(exception: &str, frames: &[String]) -> String {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\$|\$lambda-)[0-9]+").expect("a valid pattern"));
    let has_own = frames.iter().any(|frame| !is_foreign(frame));
    let chosen = frames.iter().filter(|frame| !has_own || !is_foreign(frame));
    let methods = chosen
        .take(SIGNATURE_FRAMES)
        .map(|frame| NUMBER.replace_all(method(frame), "$$N"));
    let methods: Vec<_> = methods.collect();
    if methods.is_empty() {
        return exception.to_owned();
    }
    format!("{exception} at {}", methods.join(" < "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn throwable(class: &str, message: &str, frames: &[&str]) -> Throwable {
        let frames = frames.iter().map(|&frame| frame.into()).collect();
        Throwable {
            class: class.into(),
            message: Some(message.into()),
            frames,
        }
    }

    fn crash(message: &str, frames: &[&str]) -> Crash {
        Crash::new("main", &[throwable("java.lang.Error", message, frames)])
    }

    #[test]
    fn a_signature_survives_a_rebuild_and_another_api_level() {
        let before = crash(
            "x",
            &[
                "android.view.View.a(View.java:1)",
                "a.B$1.lambda$go$0(B.java:5)",
            ],
        );
        let after = crash(
            "y",
            &[
                "android.view.View.b(View.java:9)",
                "a.B$2.lambda$go$3(B.java:8)",
                "a.B$4.run(D8$$SyntheticClass)",
            ],
        );
        assert_eq!(before.signature, after.signature);
        assert_ne!(
            before.signature,
            crash("x", &["a.B$1.other(B.java:5)"]).signature
        );
    }

    #[test]
    fn the_root_cause_comes_first() {
        let stack = "Wrapper: outer\n\tat a.B.run(B.java:1)\n\
            Caused by: Root: inner\n\tat java.base/java.util.List.get(List.java:7)\n\tat a.B.run(B.java:1)";
        let crash = Crash::new("main", &Throwable::parse(stack));
        assert_eq!(
            (&*crash.exception, crash.message.as_deref()),
            ("Root", Some("inner"))
        );
        assert_eq!(
            crash.frames,
            ["java.util.List.get(List.java:7)", "a.B.run(B.java:1)"]
        );
        assert_eq!(crash.signature, "Root at a.B.run");
    }

    #[test]
    fn a_repeat_may_differ_in_hash_codes_only() {
        let at = ["a.B.c(B.java:1)"];
        assert!(crash("View@1a2b3c4 is gone", &at).repeats(&crash("View@ffe01 is gone", &at)));
        assert!(!crash("index 3", &at).repeats(&crash("index 4", &at)));
        assert!(!crash("x", &at).repeats(&crash("x", &["a.B.c(B.java:2)"])));
    }
}
