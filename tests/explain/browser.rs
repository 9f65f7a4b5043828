//! Headless Chromium, driven over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::process::eventually;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --remote-debugging-pipe";

/// Where the tests leave their screenshots.
pub fn gallery(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    /// Every error, warning and dialog so far, and every request for more than the page.
    pub complaints: Vec<String>,
    page: String,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args([
            "-c",
            r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#,
            "sh",
        ]);
        command.args(FLAGS.split_whitespace());
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        // SAFETY: the call has no arguments, and cannot fail.
        command.args((unsafe { libc::geteuid() } == 0).then_some("--no-sandbox"));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            replies: BufReader::new(child.stdout.take().unwrap()),
            child,
            session: Value::Null,
            calls: 0,
            complaints: Vec::new(),
            page: String::new(),
            _profile: profile,
        };
        let mut target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        target["flatten"] = true.into();
        browser.session = browser.call("Target.attachToTarget", target)["sessionId"].take();
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        let size = json!({"width": 1440, "height": 810, "deviceScaleFactor": 1, "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", size);
        browser
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": parameters});
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        let sent = write!(self.child.stdin.as_mut().unwrap(), "{request}\0");
        sent.expect("Chromium is gone; scripts/test installs it");
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            bytes
                .pop()
                .expect("Chromium is gone; scripts/test installs it");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            let url = message["params"]["request"]["url"]
                .as_str()
                .unwrap_or_default();
            match message["method"].as_str().unwrap_or_default() {
                "Page.javascriptDialogOpening" => panic!("a script of the trace's ran: {message}"),
                "Network.requestWillBeSent" if url == self.page || url.starts_with("data:") => {}
                "Network.requestWillBeSent"
                | "Runtime.exceptionThrown"
                | "Runtime.consoleAPICalled"
                | "Log.entryAdded" => {
                    self.complaints.push(message.to_string());
                }
                _ => {}
            }
        }
    }

    pub fn open(&mut self, path: &Path) {
        self.page = format!("file://{}", path.display());
        self.call("Page.navigate", json!({"url": self.page}));
        let is_loaded = format!(
            "location.href == {} && document.readyState == 'complete'",
            json!(self.page)
        );
        eventually(|| (self.evaluate(&is_loaded) == true).then_some(())).expect("the page");
        self.draw();
        assert_eq!(self.complaints, [""; 0]);
    }

    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let parameters =
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut result = self.call("Runtime.evaluate", parameters);
        assert!(
            result["exceptionDetails"].is_null(),
            "{expression}: {result}"
        );
        result["result"]["value"].take()
    }

    /// Waits until what has changed is drawn.
    pub fn draw(&mut self) {
        self.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))",
        );
    }

    /// The text of everything that the selector matches.
    pub fn text(&mut self, selector: &str) -> String {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let text = self.evaluate(&format!("{all}.map(it => it.textContent).join('\\n')"));
        text.as_str().unwrap().to_owned()
    }

    pub fn count(&mut self, selector: &str) -> u64 {
        let count = self.evaluate(&format!(
            "document.querySelectorAll({}).length",
            json!(selector)
        ));
        count.as_u64().unwrap()
    }

    /// The centre of the first match of `selector` that has these words, once it is in view.
    #[track_caller]
    pub fn centre(&mut self, selector: &str, words: &str) -> Value {
        self.evaluate(&format!(
            "{{ const it = [...document.querySelectorAll({})].find(it => it.textContent.includes({}));
                it.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
                const box = it.getBoundingClientRect();
                ({{x: box.x + box.width / 2, y: box.y + box.height / 2}}) }}",
            json!(selector),
            json!(words)
        ))
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str, words: &str) {
        let mut event = self.centre(selector, words);
        (event["button"], event["clickCount"]) = ("left".into(), 1.into());
        for kind in ["mousePressed", "mouseReleased"] {
            event["type"] = kind.into();
            self.call("Input.dispatchMouseEvent", event.clone());
        }
        self.draw();
    }

    /// Types into what has the focus, and presses Enter.
    pub fn enter(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
        self.call(
            "Input.dispatchKeyEvent",
            json!({"type": "keyDown", "key": "Enter"}),
        );
        self.draw();
    }

    /// Leaves a picture for whoever wants to look at the page.
    pub fn keep(&mut self, name: &str) {
        let picture = self.call("Page.captureScreenshot", json!({}));
        let png = BASE64_STANDARD.decode(picture["data"].as_str().unwrap());
        std::fs::write(gallery(name), png.unwrap()).unwrap();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes the pipe, and with it the browser.
        let _ = self.child.wait();
    }
}
