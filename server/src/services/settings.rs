use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use proofhouse_core::Policy;
use proofhouse_core::catalog::Archive;
use proofhouse_core::engine::About;
use proofhouse_queue::Live;
use proofhouse_store::{Database, Retention};

use super::repository::Source;

pub struct Settings {
    pub policy: Policy,
    pub catalog: Source,
    /// Solutions that are being checked. They are no part of the catalog, even if they lie in its folder.
    pub left_out: Vec<std::path::PathBuf>,
    /// The folder or URL prefix that has the projects' archives of binaries.
    pub binaries: Option<String>,
    pub engines: Vec<About>,
    pub access: Access,
    pub live: Live,
}

/// What the doors mean for the service itself.
#[derive(Default)]
pub struct Access {
    /// With no slash at the end.
    pub public_url: Option<String>,
    pub limits: Option<AccountLimits>,
    pub sends_mail: bool,
    pub releases: Option<Box<dyn Releases>>,
}

#[derive(Clone, Copy)]
pub struct AccountLimits {
    pub requests_per_minute: u32,
    pub submissions_per_minute: u32,
    /// Submissions that are queued or running.
    pub max_queued: u32,
    /// With this many unfinished, its next batch waits.
    pub max_queued_attempts: u32,
    /// How many proxies stand in front of the server. Each adds an address to `X-Forwarded-For`.
    pub proxies: u8,
}

#[derive(Clone, Copy)]
pub struct Schedule {
    pub sync_every: Duration,
    pub sweep_every: Duration,
    pub housekeeping: Housekeeping,
}

#[derive(Clone, Copy)]
pub struct Housekeeping {
    pub every: Duration,
    pub keep: Retention,
}

/// The files that are attached to the releases of the catalog's repository.
#[async_trait]
pub trait Releases: Send + Sync {
    async fn request_for(&self, archive: &Archive, database: &Database) -> Result<reqwest::RequestBuilder>;
}

/// For a file of any size, so it is silence that ends a request.
pub fn downloader() -> Result<reqwest::Client> {
    const SILENCE: Duration = Duration::from_secs(30);
    Ok(reqwest::Client::builder()
        .user_agent("proofhouse")
        .connect_timeout(SILENCE)
        .read_timeout(SILENCE)
        .build()?)
}
