//! Flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use proofhouse_core::step::Limits;
use proofhouse_core::{EngineName, Policy, in_words};
use proofhouse_queue::Live;
use proofhouse_store::{Blobs, Database};
use proofhouse_worker::engines;

use crate::data::Data;

/// Who the audit log names for a command that needs no token. No account can have this name.
pub const AT_THE_DATABASE: &str = "(command line)";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Args)]
#[command(next_help_heading = "Checking")]
pub struct PolicyOptions {
    /// The longest that one step may run, such as 30s or 2h
    #[arg(long, default_value = "2h", value_name = "TIME", value_parser = time)]
    step_timeout: Duration,
    /// The most memory that one step may have, such as 4GiB
    #[arg(long, default_value = "32GiB", value_name = "SIZE", value_parser = memory)]
    step_memory: ByteSize,
    /// Refuse forbidden commands before compiling. No false proof is accepted either way
    #[arg(long, default_value = "on")]
    lint: Switch,
    #[arg(skip)]
    pub packs: bool,
}

impl PolicyOptions {
    pub fn policy(&self) -> Policy {
        Policy {
            lint: self.lint == Switch::On,
            limits: Limits { time: self.step_timeout, memory: self.step_memory },
            catalog_limits: None,
            total_time: None,
            packs: self.packs,
        }
    }
}

pub fn time(text: &str) -> Result<Duration> {
    let time = humantime::parse_duration(text)?;
    ensure!(
        (Duration::from_secs(1)..=Duration::from_hours(366 * 24)).contains(&time),
        "it must be between 1s and 1year"
    );
    Ok(time)
}

pub fn engine_image(text: &str) -> Result<(EngineName, String)> {
    let mut names = Vec::from_iter(
        engines::all().into_iter().filter(|engine| engine.recipe.is_some()).map(|engine| engine.name),
    );
    let expected = format!(
        "it must be ENGINE=IMAGE, and the engines are {}",
        in_words(&Vec::from_iter(names.iter().map(ToString::to_string)))
    );
    let (engine, image) = text.split_once('=').context(expected.clone())?;
    names.retain(|name| name.to_string() == engine);
    Ok((names.pop().context(expected)?, image.into()))
}

/// With no slash at the end.
pub fn base_url(text: &str) -> Result<String> {
    let url = reqwest::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    Ok(url.context("it must start with http:// or https://")?.as_str().trim_end_matches('/').into())
}

pub fn memory(text: &str) -> Result<ByteSize> {
    let size: ByteSize = text.parse().map_err(anyhow::Error::msg)?;
    ensure!(
        (ByteSize::mib(64)..=ByteSize::tib(1024)).contains(&size),
        "it must be at least 64MiB; is the unit missing?"
    );
    Ok(size)
}

/// What servers and workers share.
pub struct Storage {
    pub database: Database,
    pub blobs: Blobs,
    pub live: Live,
}

#[derive(Args)]
pub struct StorageOptions {
    /// Such as postgres://user@host/proofhouse
    #[arg(long, value_name = "URL")]
    database_url: String,
    /// Where sources, outputs and logs are kept: a folder, or s3://bucket/prefix
    #[arg(long, value_name = "FOLDER|URL")]
    blobs: String,
    #[command(flatten)]
    live: LiveOptions,
}

#[derive(Args)]
pub struct LiveOptions {
    /// Carries the output of running steps from workers to servers, and counts requests, such as redis://host
    #[arg(long, value_name = "URL")]
    redis_url: Option<String>,
}

impl LiveOptions {
    pub fn open(&self) -> Result<Live> {
        Live::open(self.redis_url.as_deref())
    }
}

impl StorageOptions {
    pub async fn open(&self) -> Result<Storage> {
        let (blobs, live) = (Blobs::open(&self.blobs).await?, self.live.open()?);
        let database = open_database(&self.database_url).await?;
        Ok(Storage { blobs: blobs.collected_by(&database), database, live })
    }
}

/// Names the database of a service, for commands that work on it directly.
#[derive(Args)]
pub struct DatabaseOptions {
    /// The database of `proofhouse serve`
    #[arg(long, value_name = "URL")]
    database_url: Option<String>,
    /// The data folder of a running `proofhouse dev`
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
}

impl DatabaseOptions {
    pub async fn open(&self) -> Result<Database> {
        match &self.database_url {
            Some(url) => open_database(url).await,
            None => {
                open_database(&Data::running_database_url(
                    self.data.as_ref().context("give --data or --database-url")?,
                )?)
                .await
            }
        }
    }
}

pub async fn open_database(url: &str) -> Result<Database> {
    let database = Database::connect(url).await?;
    database.migrate().await?;
    Ok(database)
}

/// Makes this build's rules the service's. It fails if a newer build has done so.
pub async fn activate_rules(database: &Database) -> Result<()> {
    for engine in engines::all() {
        database.activate_rules(&engine.name, engine.rules, engine.rank).await?;
    }
    Ok(())
}
