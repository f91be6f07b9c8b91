//! Headless Chromium, through the WebDriver protocol.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::eventually;

const ENTER: char = '\u{e007}';

pub struct Browser {
    driver: Child,
    session: String,
    http: reqwest::Client,
    /// The service whose pages it opens.
    origin: String,
    _home: TempDir,
}

impl Browser {
    pub async fn start(origin: &str) -> Self {
        let home = TempDir::new().unwrap();
        let log = home.path().join("log");
        let mut driver = Command::new("chromedriver");
        driver.arg("--port=0").env("HOME", home.path()).env("TMPDIR", home.path()).process_group(0);
        let driver = driver.stdout(std::fs::File::create(&log).unwrap()).stderr(Stdio::null()).spawn();
        let driver = driver.expect("chromedriver is missing; `make test` installs it");
        let port = async || {
            Some(
                std::fs::read_to_string(&log)
                    .ok()?
                    .split_once("successfully on port ")?
                    .1
                    .split_once('.')?
                    .0
                    .to_owned(),
            )
        };
        let session = format!("http://127.0.0.1:{}/session", eventually("chromedriver listens", port).await);
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let mut browser = Self { driver, session, http, origin: origin.into(), _home: home };

        let flags = [
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        let wanted =
            json!({ "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "WARNING" } });
        let begun = browser.call("", json!({ "capabilities": { "alwaysMatch": wanted } })).await.unwrap();
        browser.session += &format!("/{}", begun["sessionId"].as_str().unwrap());
        browser
    }

    async fn call(&self, path: &str, body: Value) -> Result<Value, Value> {
        let response = self.http.post(format!("{}{path}", self.session)).json(&body).send().await.unwrap();
        let (is_success, mut answer) =
            (response.status().is_success(), response.json::<Value>().await.unwrap());
        if is_success { Ok(answer["value"].take()) } else { Err(answer) }
    }

    pub async fn open(&self, path: &str) {
        self.call("/url", json!({ "url": format!("{}{path}", self.origin) })).await.unwrap();
    }

    pub async fn evaluate(&self, expression: &str) -> Value {
        self.call("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
            .await
            .unwrap_or_default()
    }

    /// A live page may replace an element at any time, so this tries until it has gone through.
    async fn use_element(&self, selector: &str, action: &str, body: Value) {
        let attempt = async || {
            let found =
                self.call("/element", json!({ "using": "css selector", "value": selector })).await.ok()?;
            let id = found.as_object()?.values().next()?.as_str()?;
            self.call(&format!("/element/{id}/{action}"), body.clone()).await.ok()
        };
        eventually(&format!("{selector} can be used"), attempt).await;
    }

    pub async fn click(&self, selector: &str) {
        self.use_element(selector, "click", json!({})).await;
    }

    /// Types into a field, and presses Enter.
    pub async fn enter(&self, selector: &str, text: &str) {
        self.use_element(selector, "value", json!({ "text": format!("{text}{ENTER}") })).await;
    }

    /// Waits until an element has `part` in its text, and returns that text.
    pub async fn sees(&self, selector: &str, part: &str) -> String {
        let text = async || {
            let text =
                self.evaluate(&format!("document.querySelector({})?.innerText", json!(selector))).await;
            text.as_str().filter(|text| text.contains(part)).map(str::to_owned)
        };
        eventually(&format!("{selector} shows {part:?}"), text).await
    }

    /// Failed scripts, failed requests, and whatever the content security policy blocked.
    pub async fn complaints(&self) -> Value {
        self.call("/se/log", json!({ "type": "browser" })).await.unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.driver), Signal::KILL);
        let _ = self.driver.wait();
    }
}
