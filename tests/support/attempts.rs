//! Batches of attempts, as a plain HTTP client sends and reads them.

use reqwest::{Method, Response};
use serde_json::{Value, json};

use super::{Client, Tree};

/// The lines of a batch, as they come.
pub struct Lines {
    /// The batch's URL path.
    pub path: String,
    response: Response,
    unread: Vec<u8>,
}

impl Lines {
    async fn of(path: Option<&str>, response: Response) -> Self {
        assert!(response.status().is_success(), "{}", response.text().await.unwrap());
        assert_eq!(response.headers()["content-type"], "application/x-ndjson");
        let path = path.unwrap_or_else(|| response.headers()["location"].to_str().unwrap()).into();
        Self { path, response, unread: Vec::new() }
    }

    /// `None` after the last.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            if let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                return serde_json::from_slice(self.unread.drain(..=end).as_slice()).unwrap();
            }
            self.unread.extend(self.response.chunk().await.unwrap()?);
        }
    }

    /// In the order in which they end.
    pub async fn rest(&mut self) -> Vec<Value> {
        let mut lines = Vec::new();
        while let Some(line) = self.next().await {
            lines.push(line);
        }
        lines
    }
}

impl Client {
    pub async fn start_batch(&self, body: Value) -> Lines {
        Lines::of(None, self.request(Method::POST, "/api/v1/attempts").json(&body).send().await.unwrap())
            .await
    }

    pub async fn read_batch(&self, path: &str, after: usize) -> Lines {
        Lines::of(
            Some(path),
            self.request(Method::GET, &format!("{path}?after={after}")).send().await.unwrap(),
        )
        .await
    }

    /// The results, in the order of the attempts.
    pub async fn attempt(&self, attempts: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let attempts = Vec::from_iter(attempts);
        let mut lines = self.start_batch(json!({ "attempts": attempts })).await.rest().await;
        lines.sort_by_key(|line| line["index"].as_u64());
        assert!(
            lines.iter().map(|line| line["index"].as_u64().unwrap()).eq(0..attempts.len() as u64),
            "{lines:?}"
        );
        lines
    }
}

impl Tree {
    /// As the `files` of an attempt.
    pub fn texts(&self) -> Value {
        Value::from_iter(self.0.keys().map(|path| (path, self.text(path))))
    }
}
