//! The whole service in one process, as `dev` and `check` run it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use proofhouse::postgres::Installation;
use proofhouse_rocq::toolchain::rules;
use proofhouse_server::Service;
use proofhouse_store::{Blobs, Database};
use tokio_util::sync::CancellationToken;

use crate::data::{DATABASE_URL, Data};
use crate::options::{PolicyOptions, WorkerOptions, open_database};

#[derive(Args)]
pub struct LocalOptions {
    /// The folder of statements
    #[arg(long, value_name = "FOLDER")]
    catalog: PathBuf,
    /// The folder that has Postgres's initdb and postgres [default: found in the usual places]
    #[arg(long, value_name = "FOLDER")]
    postgres_bin: Option<PathBuf>,
    #[command(flatten)]
    policy: PolicyOptions,
    #[command(flatten)]
    worker: WorkerOptions,
}

pub struct Local<'a> {
    pub service: Arc<Service>,
    pub database: &'a Database,
    pub data: &'a Data,
}

impl LocalOptions {
    /// Starts everything, runs `work`, and stops everything again. With no `data`, nothing is kept.
    pub async fn run<T>(
        &self,
        data: Option<&Path>,
        stop: CancellationToken,
        work: impl AsyncFnOnce(Local) -> Result<T>,
    ) -> Result<T> {
        let installation = Installation::find(self.postgres_bin.as_deref(), data)?;
        let worker = self.worker.find_image().await?;
        let data = match data {
            Some(folder) => Data::open(folder)?,
            None => Data::temporary(&worker.docker).await?,
        };
        let postgres = installation.start(&data.folder, !data.is_temporary()).await?;
        let outcome = async {
            let database = open_database(&postgres.url).await?;
            data.write_secret(DATABASE_URL, &postgres.url)?;
            let blobs = Blobs::in_folder(&data.folder.join("blobs"))?;
            let service =
                Service::new(database.clone(), blobs.clone(), self.policy.policy(), stop.clone()).await?;
            service.load_catalog(&self.catalog).await?;
            // Whoever runs this is the maintainer, so the image that they name becomes the active one.
            let image = worker.image.identity;
            let (config, sandbox) = worker.prepare(&data.folder, &database, &blobs).await?;
            database.activate_rules(rules()).await?;
            database.activate_image(image).await?;
            // This process is the only worker, so whatever is leased now was lost in a crash.
            database.expire_leases().await?;

            let worker =
                tokio::spawn(proofhouse_worker::run(config, database.clone(), sandbox, stop.clone()));
            let outcome = work(Local { service: Arc::new(service), database: &database, data: &data }).await;
            stop.cancel();
            let stopped = worker.await?;
            outcome.and_then(|value| stopped.map(|()| value))
        };
        let outcome = outcome.await;
        postgres.stop().await?;
        outcome
    }
}
