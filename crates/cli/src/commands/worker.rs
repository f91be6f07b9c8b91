use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use proofhouse_core::engine::Engine;
use proofhouse_rocq::Rocq;
use proofhouse_worker::Config;

use crate::options::{StorageOptions, time};
use crate::signals::{Shutdown, drain_on_signal};
use crate::telemetry::TelemetryOptions;
use crate::worker_options::{ReadyWorker, WorkerOptions};

const CATALOG_WAIT: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct Arguments {
    /// Scratch space and local cache. Workers may share it [default: ~/.cache/proofhouse]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// How long running steps may go on after SIGTERM. A second signal, or SIGINT, stops them at once
    #[arg(long, default_value = "10m", value_name = "TIME", value_parser = time)]
    drain_timeout: Duration,
    /// A file to write every few seconds while the worker can take work, for a probe
    #[arg(long, value_name = "FILE")]
    ready_file: Option<PathBuf>,
    #[command(flatten)]
    storage: StorageOptions,
    #[command(flatten)]
    worker: WorkerOptions,
    #[command(flatten)]
    pub telemetry: TelemetryOptions,
}

pub async fn run(mut arguments: Arguments) -> Result<()> {
    let Shutdown { drain, stop } = drain_on_signal(arguments.drain_timeout)?;
    let data = arguments
        .data
        .or_else(|| Some(std::env::home_dir()?.join(".cache/proofhouse")))
        .context("give --data")?;
    let docker = arguments.worker.connect().await?;
    let storage = arguments.storage.open().await?;
    let database = storage.database.clone();
    if arguments.worker.image.is_none() && database.catalog_state().await?.is_none() {
        tracing::info!("waiting for a server to load the catalog, which may pin the image");
        while database.catalog_state().await?.is_none() {
            if drain.run_until_cancelled(tokio::time::sleep(CATALOG_WAIT)).await.is_none() {
                return Ok(());
            }
        }
    }
    arguments.worker.is_a_service = true;
    let ReadyWorker { config, host, confirming } =
        arguments.worker.prepare(docker, &data, &storage, None).await?;
    if let Some(confirming) = confirming {
        database.offer_confirming_image(&Rocq::NAME, confirming).await?;
    }
    tracing::info!("worker {} is ready, with {} slots and {}", config.name, config.slots, config.memory);
    proofhouse_worker::run(Config { drain, ready_file: arguments.ready_file, ..config }, database, host, stop)
        .await
}
