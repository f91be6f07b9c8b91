//! Calls to GitHub's REST API, within its rate limits.
//!
//! A general client would not do: our tokens are good for one repository only, all servers share a pause, and a write is
//! never repeated blindly.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};
use proofhouse_core::catalog::Archive;
use proofhouse_store::Database;
use reqwest::header::{ACCEPT, HeaderMap};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::credentials::App;
use super::{Credentials, Settings};
use crate::services::{Releases, downloader};

const TIMEOUT: Duration = Duration::from_secs(30);
/// GitHub allows 80 writes a minute.
const BETWEEN_WRITES: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_hours(1);
const PAGE: usize = 100;
const MAX_PAGES: usize = 100;

#[derive(Debug, thiserror::Error)]
#[error("GitHub answers {status}: {message:.300}")]
pub struct Refused {
    status: StatusCode,
    message: String,
}

pub fn has_status(error: &anyhow::Error, status: StatusCode) -> bool {
    error.downcast_ref::<Refused>().is_some_and(|refused| refused.status == status)
}

#[derive(Deserialize)]
struct InstallationToken {
    token: String,
    expires_at: DateTime<Utc>,
}

pub struct Client<'a> {
    settings: &'a Settings,
    database: &'a Database,
    http: reqwest::Client,
    token: Mutex<Option<InstallationToken>>,
    next_write: Mutex<Instant>,
    /// Requests go one at a time, so that none is on its way when another meets a limit.
    sending: Mutex<()>,
}

impl<'a> Client<'a> {
    pub fn new(settings: &'a Settings, database: &'a Database) -> Result<Self> {
        let http = reqwest::Client::builder().user_agent("proofhouse").timeout(TIMEOUT).build()?;
        Ok(Self {
            settings,
            database,
            http,
            token: Mutex::default(),
            next_write: Mutex::new(Instant::now()),
            sending: Mutex::default(),
        })
    }

    /// Each `path` is from the repository's URL.
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        Ok(serde_json::from_value(self.call(Method::GET, path, None).await?)?)
    }

    /// `None` if GitHub has no such thing.
    pub async fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        match self.get(path).await {
            Err(error) if has_status(&error, StatusCode::NOT_FOUND) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Every page of a list, which stands at the JSON pointer `within` in each answer.
    pub async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, &str)],
        within: &str,
    ) -> Result<Vec<T>> {
        let (query, mut all) =
            (serde_urlencoded::to_string([query, &[("per_page", &PAGE.to_string())]].concat())?, Vec::new());
        for page in 1..=MAX_PAGES {
            let answer: Value = self.get(&format!("{path}?{query}&page={page}")).await?;
            all.extend(Vec::<T>::deserialize(answer.pointer(within).context("GitHub sent no list")?)?);
            if all.len() < page * PAGE {
                return Ok(all);
            }
        }
        anyhow::bail!("{path} lists more than {} items", MAX_PAGES * PAGE)
    }

    pub async fn write(&self, method: Method, path: &str, body: &Value) -> Result<Value> {
        let mut next = self.next_write.lock().await;
        tokio::time::sleep_until(*next).await;
        let answer = self.call(method, path, Some(body)).await;
        *next = Instant::now() + BETWEEN_WRITES;
        answer
    }

    /// The request for a file of a release. Only the API serves those of a private repository.
    async fn release_file(&self, tag: &str, name: &str) -> Result<reqwest::RequestBuilder> {
        let release: Value = self.get(&format!("/releases/tags/{tag}")).await?;
        // A release lists only some of its files itself.
        let files: Vec<Value> = self.list(&format!("/releases/{}/assets", release["id"]), &[], "").await?;
        let file = files
            .iter()
            .find(|file| file["name"] == name)
            .with_context(|| format!("the release {tag} has no such file"))?;
        let token = match &self.settings.credentials {
            Credentials::Token(token) => token.clone(),
            Credentials::App(app) => self.installation_token(app, None).await?,
        };
        let url = format!(
            "{}/repos/{}/releases/assets/{}",
            self.settings.api_url, self.settings.repository.0, file["id"]
        );
        Ok(downloader()?.get(url).bearer_auth(token).header(ACCEPT, "application/octet-stream"))
    }

    async fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value> {
        let path = format!("/repos/{}{path}", self.settings.repository.0);
        let app = match &self.settings.credentials {
            Credentials::Token(token) => return self.send(method, &path, body, token).await,
            Credentials::App(app) => app,
        };
        let token = self.installation_token(app, None).await?;
        match self.send(method.clone(), &path, body, &token).await {
            Err(error) if has_status(&error, StatusCode::UNAUTHORIZED) => {
                self.send(method, &path, body, &self.installation_token(app, Some(&token)).await?).await
            }
            answer => answer,
        }
    }

    /// One that is good for a while yet, and is not the `refused` one.
    async fn installation_token(&self, app: &App, refused: Option<&str>) -> Result<String> {
        let mut held = self.token.lock().await;
        let is_good = |held: &&InstallationToken| {
            held.expires_at > Utc::now() + TimeDelta::minutes(1) && Some(&*held.token) != refused
        };
        if let Some(held) = held.as_ref().filter(is_good) {
            return Ok(held.token.clone());
        }
        let repository = &self.settings.repository.0;
        // Not the usual error: a 404 here does not mean that a pull request is gone.
        let failed =
            |error| anyhow::anyhow!("cannot sign in as the App; is it installed on {repository}? {error:#}");
        let path = format!("/repos/{repository}/installation");
        let installation = self.send(Method::GET, &path, None, &app.jwt()?).await.map_err(failed)?;
        let path = format!("/app/installations/{}/access_tokens", installation["id"]);
        let only_ours = json!({ "repositories": [repository.rsplit('/').next()] });
        let token = self.send(Method::POST, &path, Some(&only_ours), &app.jwt()?).await.map_err(failed)?;
        Ok(held.insert(serde_json::from_value(token)?).token.clone())
    }

    /// Waits out any rate limit. The wait is stored, so that a restart keeps it too.
    async fn send(&self, method: Method, path: &str, body: Option<&Value>, bearer: &str) -> Result<Value> {
        let _turn = self.sending.lock().await;
        let mut unexplained = Duration::from_mins(1);
        loop {
            while let Some(pause) = self.database.github_pause().await? {
                tokio::time::sleep(pause).await;
            }
            let request = self.http.request(method.clone(), format!("{}{path}", self.settings.api_url));
            let request = request.bearer_auth(bearer).header(ACCEPT, "application/vnd.github+json");
            let response = body.iter().fold(request, |request, body| request.json(body)).send().await?;
            let (status, asked) = (response.status(), asked_pause(response.headers()));
            if status.is_success() {
                self.pause(asked).await?;
                return Ok(response.json().await?);
            }
            let message = response.json::<Value>().await.unwrap_or_default()["message"]
                .as_str()
                .unwrap_or_default()
                .to_owned();
            let is_limited = status == StatusCode::TOO_MANY_REQUESTS
                || status == StatusCode::FORBIDDEN && (asked.is_some() || message.contains("rate limit"));
            if !is_limited {
                return Err(Refused { status, message }).with_context(|| format!("{method} {path}"));
            }
            self.pause(asked.or(Some(unexplained))).await?;
            unexplained = MAX_PAUSE.min(2 * unexplained);
        }
    }

    async fn pause(&self, time: Option<Duration>) -> Result<()> {
        let Some(time) = time.map(|time| time.clamp(Duration::from_secs(1), MAX_PAUSE)) else {
            return Ok(());
        };
        tracing::warn!(
            "GitHub's rate limit is reached, so all calls wait {}",
            humantime::format_duration(time)
        );
        Ok(self.database.pause_github(time).await?)
    }
}

#[async_trait]
impl Releases for Arc<Settings> {
    async fn request_for(&self, archive: &Archive, database: &Database) -> Result<reqwest::RequestBuilder> {
        Client::new(self, database)?.release_file(&archive.release, &archive.file).await
    }
}

fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
    let until_reset = || {
        let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
        Some(reset.saturating_sub(Utc::now().timestamp().unsigned_abs()) + 1)
    };
    number("retry-after").or_else(until_reset).map(Duration::from_secs)
}
