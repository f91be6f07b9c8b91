//! A private Postgres and a worker in this process, as `dev`, `check` and `verify` run them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use proofhouse::postgres::{Installation, Postgres};
use proofhouse_core::engine::Engine;
use proofhouse_core::{ClaimResult, State, Submission, SubmissionId, ToolchainName};
use proofhouse_queue::Event;
use proofhouse_rocq::Rocq;
use proofhouse_rocq::packed::{self, Packed};
use proofhouse_sandbox::Docker;
use proofhouse_store::{Blobs, Submitted};
use proofhouse_worker::engines;
use tokio_util::sync::CancellationToken;

use crate::check_cache;
use crate::data::{DATABASE_URL, Data};
use crate::image_building::build_on_first_use;
use crate::options::{LiveOptions, Storage, activate_rules, open_database};
use crate::terminal::Bar;
use crate::worker_options::WorkerOptions;

const REDRAW: Duration = Duration::from_millis(500);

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

/// What outlasts a run, and where.
#[derive(Clone, Copy)]
pub enum Keeping<'a> {
    Nothing,
    In(&'a Path),
    /// In the user's cache for this catalog, if that can be had.
    CacheOf(&'a str),
}

pub struct Local<'a> {
    pub storage: &'a Storage,
    pub data: &'a Data,
    pub stop: CancellationToken,
}

impl Local<'_> {
    /// Shows its progress until it is done. An interruption cancels it, so that the next run need not finish it first.
    pub async fn finished(&self, id: SubmissionId) -> Result<Submission> {
        let (database, bar) = (&self.storage.database, Bar::new());
        let mut events = database.queue.listen().await?;
        loop {
            let submission = database.submission(id).await?.context("the submission is gone")?;
            if submission.state == State::Done {
                return Ok(submission);
            }
            bar.show(&submission);
            if self
                .stop
                .run_until_cancelled(events.wait_for(REDRAW, |event| event == Event::SubmissionDone(id)))
                .await
                .is_none()
            {
                database.cancel(id).await?;
                bail!("interrupted");
            }
        }
    }

    /// Waits for a submission that has one claim. Gives its result, and its exports if they were packed.
    pub async fn outcome_of(&self, submitted: Submitted) -> Result<(ClaimResult, Option<Packed>)> {
        let Submitted::New(id) = submitted else { bail!("a submission with no key was not queued") };
        let result = self.finished(id).await?.results.pop().context("the submission has no result")?;
        let evidence = self.storage.database.evidence(id).await?;
        let Some(packed) = evidence.and_then(|evidence| evidence.kept.get(packed::KEPT).copied()) else {
            return Ok((result, None));
        };
        Ok((result, Some(serde_json::from_slice(&self.storage.blobs.get(packed).await?)?)))
    }
}

/// A data folder, and the Postgres in it. A cache that cannot be used is no reason to fail.
async fn open(
    keeping: Keeping<'_>,
    installation: Option<&Installation>,
    docker: &Docker,
) -> Result<(Data, Option<Postgres>)> {
    if let (Keeping::CacheOf(catalog), Some(installation)) = (keeping, installation)
        && let Ok(data) = check_cache::open(catalog, &installation.bin, docker).await
    {
        match installation.start(&data.folder, true).await {
            Ok(postgres) => return Ok((data, Some(postgres))),
            Err(_) => data.remove(docker).await?,
        }
    }
    let data = match keeping {
        Keeping::In(folder) => Data::open(folder)?,
        _ => Data::temporary(docker).await?,
    };
    let Some(installation) = installation else { return Ok((data, None)) };
    let postgres = installation.start(&data.folder, !data.is_temporary()).await?;
    Ok((data, Some(postgres)))
}

impl LocalOptions {
    /// Starts Postgres, runs `load`, starts the worker, runs `work`, and stops everything again.
    pub async fn run<Loaded, T>(
        &self,
        keeping: Keeping<'_>,
        stop: CancellationToken,
        load: impl AsyncFnOnce(&Local) -> Result<Loaded>,
        work: impl AsyncFnOnce(&Local, Loaded) -> Result<T>,
    ) -> Result<T> {
        let given = if let Keeping::In(folder) = keeping { Some(folder) } else { None };
        let find = || Installation::find(self.postgres_bin.as_deref(), given);
        let installation = self.private_database.is_none().then(find).transpose()?;
        let docker = self.worker.connect().await?;
        let (data, postgres) = open(keeping, installation.as_ref(), &docker).await?;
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
            // Whoever runs this is the maintainer, so the rules and images that they bring become the active ones.
            activate_rules(database).await?;
            let ready = self.worker.prepare(docker, &data.folder, storage, Some(build_on_first_use)).await?;
            database.confirm_with(&Rocq::NAME, ready.confirming).await?;
            for name in engines::all().iter().map(|engine| ToolchainName::usual(&engine.name)) {
                // Submissions would wait for an image of earlier rules, which no other worker will bring.
                if database.active_toolchain(&name).await?.is_none() {
                    database.activate_image(&name, None).await?;
                }
            }
            // This process is the only worker, so whatever is leased now was lost in a crash.
            database.queue.expire_leases().await?;

            let worker = tokio::spawn(proofhouse_worker::run(
                ready.config,
                database.clone(),
                ready.host,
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
