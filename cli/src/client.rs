//! Reads from a running service.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use proofhouse_model::{Digest, SubmissionId};
use serde::de::DeserializeOwned;

pub const CONCURRENT_DOWNLOADS: usize = 8;
const SILENCE: Duration = Duration::from_mins(1);

pub struct Client {
    url: String,
    token: Option<String>,
    http: reqwest::Client,
}

impl Client {
    pub fn new(url: &str, token: Option<&str>) -> Result<Self> {
        Ok(Self {
            url: url.trim_end_matches('/').into(),
            token: token.map(|token| token.trim().into()),
            http: reqwest::Client::builder().connect_timeout(SILENCE).read_timeout(SILENCE).build()?,
        })
    }

    pub async fn get(&self, path: &str) -> Result<Vec<u8>> {
        let request = self
            .token
            .iter()
            .fold(self.http.get(format!("{}{path}", self.url)), reqwest::RequestBuilder::bearer_auth);
        let response =
            request.send().await.with_context(|| format!("cannot reach {}; check --url", self.url))?;
        let (status, body) = (response.status(), response.bytes().await?);
        if !status.is_success() {
            let problem: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
            bail!(
                "the service answers {status}: {}",
                problem["detail"].as_str().unwrap_or_default().escape_debug()
            );
        }
        Ok(body.into())
    }

    pub async fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        serde_json::from_slice(&self.get(path).await?)
            .with_context(|| format!("{} is not a Proofhouse service", self.url))
    }

    pub async fn file(&self, submission: SubmissionId, blob: Digest) -> Result<Vec<u8>> {
        let bytes = self.get(&format!("/api/v1/submissions/{submission}/files/{blob}")).await?;
        ensure!(Digest::of(&bytes) == blob, "the service sent other bytes for the file {blob}");
        Ok(bytes)
    }
}
