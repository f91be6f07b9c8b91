use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use proofhouse_rocq::toolchain::rules;
use proofhouse_server::Service;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::options::{PolicyOptions, StorageOptions};

#[derive(Args)]
pub struct ListenOptions {
    /// The address to serve HTTP on
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    listen: String,
}

impl ListenOptions {
    pub async fn bind(&self) -> Result<TcpListener> {
        let listener = TcpListener::bind(&self.listen).await;
        let listener =
            listener.with_context(|| format!("cannot listen on {}; give another --listen", self.listen))?;
        tracing::info!("listening on http://{}", listener.local_addr()?);
        Ok(listener)
    }
}

#[derive(Args)]
pub struct Arguments {
    /// The folder of statements
    #[arg(long, value_name = "FOLDER")]
    catalog: PathBuf,
    #[command(flatten)]
    listen: ListenOptions,
    #[command(flatten)]
    storage: StorageOptions,
    #[command(flatten)]
    policy: PolicyOptions,
}

pub async fn run(arguments: Arguments, stop: CancellationToken) -> Result<()> {
    let (database, blobs) = arguments.storage.open().await?;
    let service = Service::new(database.clone(), blobs, arguments.policy.policy(), stop).await?;
    service.load_catalog(&arguments.catalog).await?;
    database.activate_rules(rules()).await?;
    Arc::new(service).serve(arguments.listen.bind().await?).await
}
