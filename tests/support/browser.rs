//! Headless Chromium.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use fantoccini::elements::Element;
use fantoccini::error::CmdError;
use fantoccini::key::Key;
use fantoccini::{ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::eventually;

struct Driver(Child);

pub struct Browser {
    client: fantoccini::Client,
    /// The URL of its session, for what only Chromium has.
    session: String,
    _driver: Driver,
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
        let driver = Driver(driver.expect("chromedriver is missing; `make test` installs it"));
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
        let url = format!("http://127.0.0.1:{}", eventually("chromedriver listens", port).await);
        let flags = [
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        let wanted =
            json!({ "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "WARNING" } });
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client =
            builder.capabilities(serde_json::from_value(wanted).unwrap()).connect(&url).await.unwrap();
        let session = format!("{url}/session/{}", client.session_id().await.unwrap().unwrap());
        Self { client, session, _driver: driver, origin: origin.into(), _home: home }
    }

    pub async fn open(&self, path: &str) {
        self.client.goto(&format!("{}{path}", self.origin)).await.unwrap();
    }

    pub async fn evaluate(&self, expression: &str) -> Value {
        self.client.execute(&format!("return {expression}"), Vec::new()).await.unwrap_or_default()
    }

    /// A live page may replace an element at any time, so this tries until it has gone through.
    async fn use_element(&self, selector: &str, action: impl AsyncFn(Element) -> Result<(), CmdError>) {
        let attempt = async || action(self.client.find(Locator::Css(selector)).await.ok()?).await.ok();
        eventually(&format!("{selector} can be used"), attempt).await;
    }

    pub async fn click(&self, selector: &str) {
        self.use_element(selector, async |element| element.click().await).await;
    }

    /// Types into a field, and presses Enter.
    pub async fn enter(&self, selector: &str, text: &str) {
        self.use_element(selector, async |field| field.send_keys(&format!("{text}{}", Key::Enter)).await)
            .await;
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
        let client = super::Client::new(&self.session, None);
        client.post_json("/se/log", json!({ "type": "browser" })).await.json()["value"].take()
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}
