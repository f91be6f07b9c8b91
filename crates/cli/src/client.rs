//! Talks to a running service.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use backon::{ConstantBuilder, ExponentialBuilder, Retryable};
use proofhouse_core::{Digest, Reason, State, Submission, SubmissionId, printable};
use proofhouse_store::Page;
use reqwest::header::RETRY_AFTER;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::terminal::Bar;

pub const CONCURRENT_DOWNLOADS: usize = 8;
/// The service may have to fetch a project's binaries before it answers.
const SILENCE: Duration = Duration::from_mins(10);
const CONNECTING: Duration = Duration::from_secs(15);

/// The service's answer to a request that it did not carry out.
#[derive(Debug, Default, Deserialize, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    #[serde(skip)]
    pub status: StatusCode,
    /// How long the service asks this account to hold back.
    #[serde(skip)]
    retry_after: Option<Duration>,
    pub detail: String,
    /// Set if it refuses a submission.
    pub reason: Option<Reason>,
}

pub struct Client {
    pub url: String,
    token: Option<String>,
    http: reqwest::Client,
}

/// Outlasts a restart of the service.
pub async fn patiently<T, F: Future<Output = Result<T>>>(attempt: impl FnMut() -> F) -> Result<T> {
    let may_pass = |error: &anyhow::Error| match error.downcast_ref::<Problem>() {
        Some(problem) => problem.status.is_server_error(),
        None => error.is::<reqwest::Error>(),
    };
    attempt
        .retry(ExponentialBuilder::new().with_max_delay(Duration::from_secs(10)).with_max_times(15))
        .when(may_pass)
        .await
}

/// Waits whenever the account is past a limit, for as long as the service asks.
pub async fn within_limits<T, F: Future<Output = Result<T>>>(attempt: impl FnMut() -> F) -> Result<T> {
    let asked = |error: &anyhow::Error| error.downcast_ref::<Problem>()?.retry_after;
    attempt
        .retry(ConstantBuilder::new().without_max_times())
        .adjust(|error, _| asked(error))
        .notify(|error, wait| eprintln!("{}; waiting {wait:?}", printable(&error.to_string())))
        .await
}

impl Client {
    pub fn new(url: &str, token: Option<&str>) -> Result<Self> {
        Ok(Self {
            url: url.trim_end_matches('/').into(),
            token: token.map(|token| token.trim().into()),
            http: reqwest::Client::builder().connect_timeout(CONNECTING).read_timeout(SILENCE).build()?,
        })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.token
            .iter()
            .fold(self.http.request(method, format!("{}{path}", self.url)), RequestBuilder::bearer_auth)
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(reqwest::Error::without_url);
        let response = response.with_context(|| format!("cannot reach {}", self.url))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let unexplained =
            || Problem { detail: format!("{} answers {status}", self.url), ..Problem::default() };
        let retry_after =
            response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let mut problem = Problem {
            status,
            retry_after: retry_after.map(Duration::from_secs),
            ..response.json().await.unwrap_or_else(|_| unexplained())
        };
        if status == StatusCode::UNAUTHORIZED {
            let cause = if self.token.is_some() { "does not know this token" } else { "needs a token" };
            problem.detail = format!("{} {cause}: run `proofhouse login`, or give --token", self.url);
        }
        Err(problem.into())
    }

    pub async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let body = self.send(request).await?.bytes().await?;
        serde_json::from_slice(&body).with_context(|| format!("{} is not a Proofhouse service", self.url))
    }

    pub async fn get(&self, path: &str) -> Result<Vec<u8>> {
        Ok(within_limits(|| self.send(self.request(Method::GET, path))).await?.bytes().await?.into())
    }

    pub async fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        within_limits(|| self.call(self.request(Method::GET, path))).await
    }

    /// The first `limit` that pass the filter, over as many pages as that takes.
    pub async fn statements(&self, filter: &[(&str, Option<String>)], limit: usize) -> Result<Page> {
        let mut all = Page { items: Vec::new(), next: None };
        while all.items.len() < limit {
            let size = (limit - all.items.len()).min(1000);
            let request = || {
                self.request(Method::GET, "/api/v1/statements").query(filter).query(&[("cursor", &all.next)])
            };
            let page: Page = within_limits(|| self.call(request().query(&[("limit", size)]))).await?;
            all.items.extend(page.items);
            all.next = page.next;
            if all.next.is_none() {
                break;
            }
        }
        Ok(all)
    }

    pub async fn file(&self, submission: SubmissionId, blob: Digest) -> Result<Vec<u8>> {
        let bytes = self.get(&format!("/api/v1/submissions/{submission}/files/{blob}")).await?;
        ensure!(Digest::of(&bytes) == blob, "the service sent other bytes for the file {blob}");
        Ok(bytes)
    }

    /// Shows its progress until it is done.
    pub async fn finished(&self, mut submission: Submission) -> Result<Submission> {
        let (bar, path) = (Bar::new(), format!("/api/v1/submissions/{}?wait=1", submission.id));
        while submission.state != State::Done {
            bar.show(&submission);
            submission = patiently(|| self.json(&path)).await?;
        }
        Ok(submission)
    }
}
