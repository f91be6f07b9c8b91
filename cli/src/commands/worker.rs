use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use tokio_util::sync::CancellationToken;

use crate::options::{StorageOptions, WorkerOptions};

#[derive(Args)]
pub struct Arguments {
    /// Scratch space and local cache. Workers may share it [default: ~/.cache/proofhouse]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    #[command(flatten)]
    storage: StorageOptions,
    #[command(flatten)]
    worker: WorkerOptions,
}

pub async fn run(arguments: Arguments, stop: CancellationToken) -> Result<()> {
    let data = arguments
        .data
        .or_else(|| Some(std::env::home_dir()?.join(".cache/proofhouse")))
        .context("give --data")?;
    let setup = arguments.worker.find_image().await?;
    let image = setup.image.clone();
    let (database, blobs) = arguments.storage.open().await?;
    let (config, sandbox) = setup.prepare(&data, &database, &blobs).await?;
    if let Some(active) = database.active_checker().await?.filter(|active| active.image != image.identity) {
        tracing::warn!(
            "{} is not the service's active image ({}), so this worker gets none of its steps; \
             bring that image here with `proofhouse image import`, or run `proofhouse image activate`",
            image.name,
            active.image,
        );
    }
    tracing::info!("worker {} is ready, with {} slots and {}", config.name, config.slots, config.memory);
    proofhouse_worker::run(config, database, sandbox, stop).await
}
