use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use proofhouse_server::{AccountLimits, Doors, Housekeeping, Schedule, Service};
use proofhouse_store::Retention;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::catalog_options::CatalogOptions;
use crate::github_options::GitHubOptions;
use crate::mail_options::MailOptions;
use crate::options::{StorageOptions, activate_rules, time};
use crate::telemetry::TelemetryOptions;

#[derive(Args)]
pub struct ServeOptions {
    /// The address to serve HTTP on
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    listen: String,
    /// How often to look for changes to the catalog
    #[arg(long, default_value = "30s", value_name = "TIME", value_parser = time)]
    sync_interval: Duration,
    /// How often to check every standing proof again, with no cache
    #[arg(long, default_value = "7days", value_name = "TIME", value_parser = time)]
    sweep_interval: Duration,
    /// How often to collect garbage
    #[arg(long, default_value = "1day", value_name = "TIME", value_parser = time)]
    gc_interval: Duration,
    /// How long to keep unused cache entries, logs, and the files of submissions that were not accepted
    #[arg(long, default_value = "30days", value_name = "TIME", value_parser = time)]
    keep: Duration,
    /// How long to keep a batch of attempts once it has ended
    #[arg(long, default_value = "7days", value_name = "TIME", value_parser = time)]
    keep_attempts: Duration,
    /// How many requests a contributor's account, or an address with no token, may make in a minute
    #[arg(long, default_value = "6000", value_name = "N")]
    requests_per_minute: NonZeroU32,
    /// How many of those may be submissions
    #[arg(long, default_value = "120", value_name = "N")]
    submissions_per_minute: NonZeroU32,
    /// How many unfinished submissions it may have
    #[arg(long, default_value = "1000", value_name = "N")]
    max_queued: NonZeroU32,
    /// With how many unfinished attempts its next batch waits
    #[arg(long, default_value = "50000", value_name = "N")]
    max_queued_attempts: NonZeroU32,
    /// How many proxies stand in front of this server. Addresses are then read from X-Forwarded-For
    #[arg(long, default_value = "0", value_name = "N")]
    proxies: u8,
}

impl ServeOptions {
    pub fn limits(&self) -> AccountLimits {
        AccountLimits {
            requests_per_minute: self.requests_per_minute.get(),
            submissions_per_minute: self.submissions_per_minute.get(),
            max_queued: self.max_queued.get(),
            max_queued_attempts: self.max_queued_attempts.get(),
            proxies: self.proxies,
        }
    }

    pub async fn serve(&self, doors: &Doors, service: Arc<Service>) -> Result<()> {
        let listener = TcpListener::bind(&self.listen).await;
        let listener =
            listener.with_context(|| format!("cannot listen on {}; give another --listen", self.listen))?;
        tracing::info!("listening on http://{}", listener.local_addr()?);
        let keep = Retention { usual: self.keep, of_attempts: self.keep_attempts };
        let housekeeping = Housekeeping { every: self.gc_interval, keep };
        let schedule =
            Schedule { sync_every: self.sync_interval, sweep_every: self.sweep_interval, housekeeping };
        doors.serve(service, listener, schedule).await
    }
}

#[derive(Args)]
pub struct Arguments {
    /// Keeps the checkout of a catalog's repository between starts [default: a temporary folder]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    #[command(flatten)]
    serve: ServeOptions,
    #[command(flatten)]
    storage: StorageOptions,
    #[command(flatten)]
    catalog: CatalogOptions,
    #[command(flatten)]
    github: GitHubOptions,
    #[command(flatten)]
    mail: MailOptions,
    #[command(flatten)]
    pub telemetry: TelemetryOptions,
}

pub async fn run(arguments: Arguments, stop: CancellationToken) -> Result<()> {
    let doors = arguments.mail.add_to(arguments.github.doors(arguments.serve.limits())?)?;
    let storage = arguments.storage.open().await?;
    let temporary = tempfile::TempDir::with_prefix("proofhouse-server-")?;
    let data = arguments.data.as_deref().unwrap_or(temporary.path());
    let service = arguments.catalog.start(doors.access(), data, &storage, &stop).await?;
    activate_rules(&storage.database).await?;
    arguments.serve.serve(&doors, service).await
}
