//! A private Postgres and a worker in this process, as `dev`, `check` and `verify` run them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use proofhouse::postgres::Installation;
use proofhouse_core::{ClaimResult, State};
use proofhouse_rocq::packed::{self, Packed};
use proofhouse_rocq::toolchain::{RULES_RANK, rules};
use proofhouse_store::{Blobs, Event, Submitted};
use tokio_util::sync::CancellationToken;

use crate::data::{DATABASE_URL, Data};
use crate::options::{LiveOptions, Storage, open_database};
use crate::worker_options::WorkerOptions;

#[derive(Args)]
pub struct LocalOptions {
    /// The folder that has Postgres's initdb and postgres [default: found in the usual places]
    #[arg(long, value_name = "FOLDER")]
    postgres_bin: Option<PathBuf>,
    /// Use this database, which nothing else may use, in place of a private Postgres
    #[arg(long, value_name = "URL", conflicts_with = "postgres_bin")]
    private_database: Option<String>,
    #[command(flatten)]
    live: LiveOptions,
    #[command(flatten)]
    pub worker: WorkerOptions,
}

pub struct Local<'a> {
    pub storage: &'a Storage,
    pub data: &'a Data,
    pub stop: CancellationToken,
}

impl Local<'_> {
    /// Waits for a submission that has one claim. Gives its result, and its exports if they were packed.
    pub async fn outcome_of(&self, submitted: Submitted) -> Result<(ClaimResult, Option<Packed>)> {
        let Submitted::New(id) = submitted else { bail!("a submission with no key was not queued") };
        let Storage { database, blobs, .. } = self.storage;
        let mut events = database.listen().await?;
        let result = loop {
            let mut submission = database.submission(id).await?.context("the submission is gone")?;
            if submission.state == State::Done {
                break submission.results.pop().context("the submission has no result")?;
            }
            let done = events.wait_for(Duration::from_secs(5), |event| event == Event::SubmissionDone(id));
            self.stop.run_until_cancelled(done).await.context("interrupted")?;
        };
        let packed =
            database.evidence(id).await?.and_then(|evidence| evidence.kept.get(packed::KEPT).copied());
        let Some(packed) = packed else { return Ok((result, None)) };
        Ok((result, Some(serde_json::from_slice(&blobs.get(packed).await?)?)))
    }
}

impl LocalOptions {
    /// Starts Postgres, runs `load`, starts the worker, runs `work`, and stops everything again.
    /// With no `data`, nothing is kept.
    pub async fn run<Loaded, T>(
        &self,
        data: Option<&Path>,
        stop: CancellationToken,
        load: impl AsyncFnOnce(&Local) -> Result<Loaded>,
        work: impl AsyncFnOnce(&Local, Loaded) -> Result<T>,
    ) -> Result<T> {
        let find = || Installation::find(self.postgres_bin.as_deref(), data);
        let installation = self.private_database.is_none().then(find).transpose()?;
        let docker = self.worker.connect().await?;
        let data = match data {
            Some(folder) => Data::open(folder)?,
            None => Data::temporary(&docker).await?,
        };
        let postgres = match installation {
            Some(installation) => Some(installation.start(&data.folder, !data.is_temporary()).await?),
            None => None,
        };
        let url = postgres
            .as_ref()
            .map(|postgres| &postgres.url)
            .or(self.private_database.as_ref())
            .context("there is no database")?;
        let outcome = async {
            let database = open_database(url).await?;
            data.write_secret(DATABASE_URL, url)?;
            let blobs = Blobs::in_folder(&data.folder.join("blobs"))?.collected_by(&database);
            let storage = &Storage { database, blobs, live: self.live.open()? };
            let local = &Local { storage, data: &data, stop };
            let (database, stop) = (&storage.database, &local.stop);
            let loaded = load(local).await?;
            let ready = self.worker.prepare(docker, &data.folder, storage).await?;
            // Whoever runs this is the maintainer, so the images that they name become the active ones.
            database.activate_rules(rules(), RULES_RANK).await?;
            database.activate_image(ready.image.identity).await?;
            database.confirm_with(ready.confirming).await?;
            for (recipe, image) in ready.engines {
                database.activate_engine(recipe, image).await?;
            }
            // This process is the only worker, so whatever is leased now was lost in a crash.
            database.expire_leases().await?;

            let worker = tokio::spawn(proofhouse_worker::run(
                ready.config,
                database.clone(),
                ready.sandbox,
                stop.clone(),
            ));
            let outcome = work(local, loaded).await;
            stop.cancel();
            let stopped = worker.await?;
            outcome.and_then(|value| stopped.map(|()| value))
        };
        let outcome = outcome.await;
        if let Some(postgres) = postgres {
            postgres.stop().await?;
        }
        outcome
    }
}
