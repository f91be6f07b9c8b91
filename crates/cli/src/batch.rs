//! Sends a batch of attempts, and reads each of its results once, however often the connection drops.

use std::time::Duration;

use anyhow::{Context, Result};
use proofhouse_core::attempt::{AttemptResult, BatchId, BatchRequest};
use reqwest::header::LOCATION;
use reqwest::{Method, Response};
use serde::Serialize;

use crate::client::{Client, patiently, within_limits};

const ROUTE: &str = "/api/v1/attempts";
const PAUSE_AFTER_A_DROP: Duration = Duration::from_millis(500);

pub struct SentBatch<'a> {
    pub id: BatchId,
    client: &'a Client,
    total: usize,
    read: usize,
    lines: Option<Response>,
    /// What has arrived of the next lines.
    unread: Vec<u8>,
}

impl<'a> SentBatch<'a> {
    pub async fn send(client: &'a Client, request: &BatchRequest<impl Serialize>) -> Result<Self> {
        let key = &BatchId::random().to_string();
        let post =
            || client.send(client.request(Method::POST, ROUTE).header("idempotency-key", key).json(request));
        let lines = patiently(|| within_limits(post)).await?;
        let id =
            lines.headers().get(LOCATION).and_then(|it| it.to_str().ok()?.rsplit('/').next()?.parse().ok());
        let id = id.with_context(|| format!("{} is not a Proofhouse service", client.url))?;
        Ok(Self {
            id,
            client,
            total: request.attempts.len(),
            read: 0,
            lines: Some(lines),
            unread: Vec::new(),
        })
    }

    /// `None` after the last.
    pub async fn next(&mut self) -> Result<Option<AttemptResult>> {
        while self.read < self.total {
            if let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                self.read += 1;
                return Ok(Some(serde_json::from_slice(self.unread.drain(..=end).as_slice())?));
            }
            let mut lines = match self.lines.take() {
                Some(lines) => lines,
                None => self.reconnect().await?,
            };
            if let Ok(Some(chunk)) = lines.chunk().await {
                self.unread.extend(chunk);
                self.lines = Some(lines);
            }
        }
        Ok(None)
    }

    async fn reconnect(&mut self) -> Result<Response> {
        tokio::time::sleep(PAUSE_AFTER_A_DROP).await;
        self.unread.clear();
        let (client, path) = (self.client, &format!("{ROUTE}/{}?after={}", self.id, self.read));
        patiently(|| within_limits(|| client.send(client.request(Method::GET, path)))).await
    }

    /// For when nobody will read the rest. If it fails, the batch only runs on.
    pub async fn cancel(self) {
        let cancel = self.client.request(Method::POST, &format!("{ROUTE}/{}/cancel", self.id));
        let _ = self.client.send(cancel.timeout(Duration::from_secs(5))).await;
    }
}
