//! Headless Chromium, driven with a real mouse and real keys over its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium takes commands on descriptor 3 and answers on 4.
const START: &str = r#"exec "$(command -v chromium || command -v chromium-browser)" "$@" 3<&0 4>&1 >/dev/null 2>&1"#;
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-smooth-scrolling --remote-debugging-pipe";
/// Every expression can use these.
const HELPERS: &str = "const $ = (s) => document.querySelector(s), all = (s) => [...document.querySelectorAll(s)],
                             texts = (s) => all(s).map((e) => e.textContent), isShown = (s) => $(s).checkVisibility();";
/// A page that has not got there by now never will.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        let mut command = Command::new("sh");
        command.args(["-c", START, "sh"]).args(FLAGS.split_whitespace()).args(is_root.then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, answers, session: Value::Null, calls: 0, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let attached = browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}));
        browser.session = attached["sessionId"].clone();
        browser.call("Runtime.enable", json!({}));
        browser.set_width(1280);
        browser
    }

    /// The whole answer, which may be an error. An exception in the page's own script fails the test.
    fn try_call(&mut self, method: &str, params: Value) -> Value {
        const MISSING: &str = "Chromium has ended, or is missing: scripts/test installs it";
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        self.child.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).expect(MISSING);
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            let answer: Value = serde_json::from_slice(bytes.strip_suffix(&[0]).expect(MISSING)).unwrap();
            assert_ne!(answer["method"], "Runtime.exceptionThrown", "{answer}");
            if answer["id"] == self.calls {
                return answer;
            }
        }
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut answer = self.try_call(method, params);
        assert!(answer["error"].is_null(), "{method}: {answer}");
        answer["result"].take()
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        let expression = format!("(() => {{ {HELPERS} return ({expression}); }})()");
        self.try_call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}))["result"].take()
    }

    /// The value of a JavaScript expression in the page.
    #[track_caller]
    pub fn get(&mut self, expression: &str) -> Value {
        let mut answer = self.evaluate(expression);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        let started = Instant::now();
        while self.evaluate(&format!("Boolean({condition})"))["result"]["value"] != true {
            assert!(started.elapsed() < PATIENCE, "this never came true: {condition}");
            sleep(Duration::from_millis(10));
        }
    }

    pub fn set_width(&mut self, width: u32) {
        let metrics = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn open(&mut self, url: &str) {
        self.call("Page.navigate", json!({"url": url}));
        self.wait_for_page(url);
    }

    /// Does what the browser's Back button does, which should lead to `url`.
    pub fn go_back_to(&mut self, url: &str) {
        self.evaluate("history.back()");
        self.wait_for_page(url);
    }

    pub fn wait_for_page(&mut self, url: &str) {
        self.wait_until(&format!("location.href === {} && document.readyState === 'complete'", json!(url)));
    }

    /// Puts the mouse on the element that a JavaScript expression gives, and returns that place.
    #[track_caller]
    pub fn point_at(&mut self, element: &str) -> Value {
        self.get(&format!("{element}.scrollIntoView({{block: 'center'}})"));
        self.get(&format!(
            "((box) => [box.x + box.width / 2, box.y + box.height / 2])({element}.getBoundingClientRect())"
        ))
    }

    /// `kind` is `mousePressed` or `mouseReleased`.
    pub fn mouse(&mut self, kind: &str, place: &Value) {
        let event = json!({"type": kind, "x": place[0], "y": place[1], "button": "left", "clickCount": 1});
        self.call("Input.dispatchMouseEvent", event);
    }

    #[track_caller]
    pub fn click(&mut self, element: &str) {
        let place = self.point_at(element);
        self.mouse("mousePressed", &place);
        self.mouse("mouseReleased", &place);
    }

    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "End" => (35, ""),
            "ArrowUp" => (38, ""),
            _ => panic!("{key} has no code here"),
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Types over what a text box holds.
    pub fn type_into(&mut self, selector: &str, text: &str) {
        self.get(&format!("($('{selector}').focus(), $('{selector}').select())"));
        self.call("Input.insertText", json!({"text": text}));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium ends when its pipe is closed, and takes its helper processes with it.
        drop(self.child.stdin.take());
        let _ = std::io::copy(&mut self.answers, &mut std::io::sink());
        let _ = self.child.wait();
    }
}
