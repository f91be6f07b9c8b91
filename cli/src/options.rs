//! Flags that several commands share.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use proofhouse_model::Policy;
use proofhouse_model::step::Limits;
use proofhouse_store::{Blobs, Database};
use proofhouse_worker::sandbox::{Docker, Home, LocalImage, Sandbox, register_checker};

use crate::data::Data;

pub const DEFAULT_IMAGE: &str = "proofhouse-checker:9.2";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Args)]
#[command(next_help_heading = "Checking")]
pub struct PolicyOptions {
    /// The longest that one step may run, such as 30s or 2h
    #[arg(long, default_value = "2h", value_name = "TIME", value_parser = step_timeout)]
    step_timeout: Duration,
    /// The most memory that one step may have, such as 4GiB
    #[arg(long, default_value = "32GiB", value_name = "SIZE", value_parser = memory)]
    step_memory: ByteSize,
    /// Refuse forbidden commands before compiling. No false proof is accepted either way
    #[arg(long, default_value = "on")]
    lint: Switch,
}

impl PolicyOptions {
    pub fn policy(&self) -> Policy {
        Policy {
            lint: self.lint == Switch::On,
            limits: Limits { time: self.step_timeout, memory: self.step_memory },
        }
    }
}

fn step_timeout(text: &str) -> Result<Duration> {
    let time = humantime::parse_duration(text)?;
    ensure!(
        (Duration::from_secs(1)..=Duration::from_hours(30 * 24)).contains(&time),
        "it must be between 1s and 30days"
    );
    Ok(time)
}

fn memory(text: &str) -> Result<ByteSize> {
    let size: ByteSize = text.parse().map_err(anyhow::Error::msg)?;
    ensure!(
        (ByteSize::mib(64)..=ByteSize::tib(1024)).contains(&size),
        "it must be at least 64MiB; is the unit missing?"
    );
    Ok(size)
}

#[derive(Args)]
#[command(next_help_heading = "Worker")]
pub struct WorkerOptions {
    /// The checker image
    #[arg(long, default_value = DEFAULT_IMAGE)]
    image: String,
    /// How many steps run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    slots: Option<NonZeroU16>,
    /// The memory that steps may use between them [default: 90% of the host's]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<ByteSize>,
    /// How much of the disk local copies of sources and compiled files may take
    #[arg(long, default_value = "20GiB", value_name = "SIZE")]
    cache_size: ByteSize,
    /// Start even if the screen for known kernel bugs cannot be built in the image
    #[arg(long)]
    allow_unscreened: bool,
}

/// A worker whose Docker and image have been found.
pub struct WorkerSetup<'a> {
    options: &'a WorkerOptions,
    pub docker: Docker,
    pub image: LocalImage,
}

impl WorkerOptions {
    pub async fn find_image(&self) -> Result<WorkerSetup<'_>> {
        let docker = Docker::connect().await?;
        Ok(WorkerSetup { options: self, image: docker.image(&self.image).await?, docker })
    }
}

impl WorkerSetup<'_> {
    /// Makes the image ready, and tells the service of it.
    pub async fn prepare(
        self,
        data: &Path,
        database: &Database,
        blobs: &Blobs,
    ) -> Result<(proofhouse_worker::Config, Sandbox)> {
        let Self { options, docker, image } = self;
        let home = Home::open(data, &docker).await?;
        register_checker(&docker, &home, &image, database, blobs, options.allow_unscreened).await?;
        let host = rustix::system::uname();
        let config = proofhouse_worker::Config {
            name: format!("{}-{}", host.nodename().to_string_lossy(), std::process::id()),
            slots: options.slots.map_or(docker.cores, |slots| slots.get().into()),
            memory: options.memory.unwrap_or(ByteSize(docker.memory.as_u64() / 10 * 9)),
        };
        Ok((
            config,
            Sandbox::new(docker, home, vec![image], database.clone(), blobs.clone(), options.cache_size)?,
        ))
    }
}

#[derive(Args)]
pub struct StorageOptions {
    /// Such as postgres://user@host/proofhouse
    #[arg(long, value_name = "URL")]
    database_url: String,
    /// Where sources, outputs and logs are kept: a folder, or s3://bucket/prefix
    #[arg(long, value_name = "FOLDER|URL")]
    blobs: String,
}

impl StorageOptions {
    pub async fn open(&self) -> Result<(Database, Blobs)> {
        Ok((open_database(&self.database_url).await?, Blobs::open(&self.blobs)?))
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
