//! Headless Chromium, driven through its DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3 and answers on 4. As root it starts only without its sandbox.
const LAUNCH: &str = r#"
    [ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox
    exec "${CHROMIUM:-chromium}" --headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
        --disable-background-networking --disable-component-update --disable-sync --window-size=1280,1200 \
        --host-resolver-rules='MAP * ~NOTFOUND' "$@" 3<&0 4>&1 >/dev/null 2>&1"#;
const PATIENCE: Duration = Duration::from_secs(120);

/// A browser with one page open.
pub(super) struct Page {
    browser: Child,
    messages: Receiver<Value>,
    events: Vec<Value>,
    session: Option<Value>,
    calls: u64,
    url: String,
    _profile: TempDir,
}

impl Page {
    pub(super) fn open(file: &Path) -> Self {
        let profile = TempDir::new().unwrap();
        let mut browser = Command::new("sh")
            .args(["-c", LAUNCH, "sh", &format!("--user-data-dir={}", profile.path().display())])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (answers, (sender, messages)) = (BufReader::new(browser.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            answers
                .split(0)
                .map_while(Result::ok)
                .try_for_each(|json| sender.send(serde_json::from_slice(&json).ok()?).ok())
        });
        let url = format!("file://{}", file.display());
        let mut page =
            Self { browser, messages, events: Vec::new(), session: None, calls: 0, url, _profile: profile };
        let target = page.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let mut session = page.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        page.session = Some(session["sessionId"].take());
        for domain in ["Runtime", "Log", "Network", "Page"] {
            page.call(&format!("{domain}.enable"), json!({}));
        }
        page.call("Page.navigate", json!({ "url": page.url }));
        page.eval(
            "document.readyState === 'complete' || new Promise(done => addEventListener('load', done))",
        );
        page
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        let gone = "Chromium does not answer; is it on PATH, or named by CHROMIUM?";
        self.browser.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).expect(gone);
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).expect(gone);
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    /// The value of a script, once what is due has been drawn. `$` and `$$` find one and all elements.
    pub(super) fn eval(&mut self, script: &str) -> Value {
        let expression = format!(
            "new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame)).then(() => {{
                const $ = (path) => document.querySelector(path), $$ = (path) => [...document.querySelectorAll(path)];
                return {script};
            }})"
        );
        let mut answer = self.call(
            "Runtime.evaluate",
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true }),
        );
        assert!(answer["exceptionDetails"].is_null(), "{script}: {answer}");
        answer["result"]["value"].take()
    }

    /// Where an element is: at these shares of its width and height.
    pub(super) fn locate(&mut self, path: &str, [across, down]: [f64; 2]) -> [f64; 2] {
        let at = format!(
            "[$('{path}').getBoundingClientRect()].map(b => [b.x + {across} * b.width, b.y + {down} * b.height])[0]"
        );
        serde_json::from_value(self.eval(&at)).unwrap()
    }

    fn mouse(&mut self, kind: &str, [x, y]: [f64; 2], button: &str) {
        let event = json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": 1, "deltaX": 0, "deltaY": -400 });
        self.call("Input.dispatchMouseEvent", event);
    }

    pub(super) fn hover(&mut self, at: [f64; 2]) {
        self.mouse("mouseMoved", at, "none");
    }

    pub(super) fn scroll_up(&mut self, at: [f64; 2]) {
        self.mouse("mouseWheel", at, "none");
    }

    pub(super) fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        for (kind, at) in [("mousePressed", from), ("mouseMoved", to), ("mouseReleased", to)] {
            self.mouse(kind, at, "left");
        }
    }

    pub(super) fn click(&mut self, path: &str) {
        let at = self.locate(path, [0.5, 0.5]);
        self.drag(at, at);
    }

    /// Every console message, uncaught error, dialog and request but that for the page itself.
    pub(super) fn complaints(&mut self) -> Vec<String> {
        self.eval("0");
        let is_complaint = |event: &&Value| match event["method"].as_str().unwrap_or_default() {
            "Network.requestWillBeSent" => event["params"]["request"]["url"] != *self.url,
            "Runtime.consoleAPICalled"
            | "Runtime.exceptionThrown"
            | "Log.entryAdded"
            | "Page.javascriptDialogOpening" => true,
            _ => false,
        };
        self.events.iter().filter(is_complaint).map(Value::to_string).collect()
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        // Chromium ends when its pipe closes, which waiting does.
        let _ = self.browser.wait();
    }
}
