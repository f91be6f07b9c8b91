//! `proofhouse check`: the service's own path from upload to verdict, without the HTTP.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::Args;
use proofhouse_core::upload::IntakeError;
use proofhouse_core::{StatementId, SubmissionId};
use proofhouse_server::{Access, Service};
use proofhouse_store::Submitted;
use tokio_util::sync::CancellationToken;

use crate::catalog_options::CatalogOptions;
use crate::checked::{Checked, EXIT_STATUS};
use crate::discovery::{self, Catalog, Found};
use crate::local::{Keeping, Local, LocalOptions};
use crate::scores::ScoreFile;

#[derive(Args)]
#[command(after_help = EXIT_STATUS)]
pub struct Arguments {
    /// Filled-in files of the catalog, or folders of them. For a catalog of harnesses: a proofs/ tree, or any folder of one.
    /// For a C library or a Go module: changed copies of its files. With none, what the catalog itself holds is checked
    paths: Vec<PathBuf>,
    /// With no path, or with changed code: check only this statement. It can be repeated
    #[arg(long, value_name = "ID")]
    statement: Vec<StatementId>,
    /// Write what the checks of C or Go code have made to this folder, such as coverage and the programs that reproduce failures
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Write a row for each solver's folder to this .csv or .json file
    #[arg(long, value_name = "FILE", value_parser = ScoreFile::named)]
    scores: Option<ScoreFile>,
    /// Keep compiled files here, so that the next check redoes only what changed [default: under ~/.cache/proofhouse/checks]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// Use nothing of an earlier check, and keep nothing, unless --data is given
    #[arg(long)]
    no_cache: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    catalog: CatalogOptions,
    #[command(flatten)]
    local: LocalOptions,
}

pub async fn run(mut arguments: Arguments, stop: CancellationToken) -> Result<ExitCode> {
    for path in &arguments.paths {
        arguments
            .catalog
            .left_out
            .push(path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?);
    }
    let load = async |local: &Local<'_>| {
        let service = arguments.catalog.start_in(local, Access::default()).await?;
        let database = &local.storage.database;
        let found = match arguments.paths.is_empty() {
            true => discovery::committed(arguments.statement.clone(), &service, database).await?,
            false => {
                discovery::find(&arguments.paths, &arguments.statement, Catalog::Here(&service, database))
                    .await?
            }
        };
        Ok((service, found))
    };
    let check = async |local: &Local<'_>, (service, found)| check(local, &service, found, &arguments).await;
    let keeping = match (&arguments.data, &arguments.catalog.catalog) {
        (Some(folder), _) => Keeping::In(folder),
        (None, Some(catalog)) if !arguments.no_cache => Keeping::CacheOf(catalog),
        (None, _) => Keeping::Nothing,
    };
    let checked = arguments.local.run(keeping, stop, load, check).await?;
    let status = checked.report();
    arguments.scores.iter().try_for_each(|file| file.write(&checked.scores()))?;
    Ok(status)
}

async fn check(
    local: &Local<'_>,
    service: &Arc<Service>,
    mut found: Found,
    arguments: &Arguments,
) -> Result<Checked> {
    let account = "local".parse()?;
    let (mut checked, mut queued) = (Checked::of(&mut found, arguments.json), Vec::new());
    for parcel in found.parcels {
        let submit = async { service.submit(&account, parcel.request(), parcel.upload()?, None, None).await };
        match submit.await {
            Ok(Submitted::New(id) | Submitted::Repeated(id)) => queued.push((id, parcel)),
            Ok(Submitted::KeyReused | Submitted::QueueFull) => {
                bail!("a submission with no key and no cap was not queued")
            }
            Err(IntakeError::Refused(refusal)) => checked.refuse(refusal, &*parcel),
            Err(IntakeError::Failed(error)) => return Err(error),
        }
    }
    // Each is waited for, or cancelled, even if one before it has failed.
    let mut outcome = Ok(());
    for (id, parcel) in queued {
        outcome = outcome.and(local.finished(id).await.map(|submission| checked.add(submission, parcel)));
        if let (Ok(()), Some(folder)) = (&outcome, &arguments.keep) {
            outcome = keep(local, id, folder).await;
        }
    }
    outcome.map(|()| checked)
}

async fn keep(local: &Local<'_>, id: SubmissionId, folder: &Path) -> Result<()> {
    for (path, blob) in
        local.storage.database.records(id).await?.into_iter().flat_map(|record| record.evidence.kept)
    {
        let (file, bytes) = (folder.join(path), local.storage.blobs.get(blob).await?);
        let written =
            fs::create_dir_all(file.parent().unwrap_or(folder)).and_then(|()| fs::write(&file, bytes));
        written.with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(())
}
