//! `proofhouse check`: the service's own path from upload to verdict, without the HTTP.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;
use proofhouse_core::upload::IntakeError;
use proofhouse_server::{Access, Service};
use proofhouse_store::Submitted;
use tokio_util::sync::CancellationToken;

use crate::catalog_options::CatalogOptions;
use crate::checked::{Checked, EXIT_STATUS};
use crate::discovery::{self, ProofFolder};
use crate::local::{Local, LocalOptions};

#[derive(Args)]
#[command(after_help = EXIT_STATUS)]
pub struct Arguments {
    /// A folder with a proofs/ tree in it, or any folder of that tree
    path: PathBuf,
    /// Keep compiled files here, so that the next check redoes only what changed
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    catalog: CatalogOptions,
    #[command(flatten)]
    local: LocalOptions,
}

pub async fn run(arguments: Arguments, stop: CancellationToken) -> Result<ExitCode> {
    let folders = discovery::find(&arguments.path)?;
    let load = async |local: &Local<'_>| arguments.catalog.start_in(local, Access::default()).await;
    let check = async |local: &Local<'_>, service| check(local, &service, &folders).await;
    Ok(arguments.local.run(arguments.data.as_deref(), stop, load, check).await?.report(arguments.json))
}

async fn check<'a>(
    local: &Local<'_>,
    service: &Arc<Service>,
    folders: &'a [ProofFolder],
) -> Result<Checked<'a>> {
    let account = "local".parse()?;
    let (mut checked, mut queued) = (Checked::default(), Vec::new());
    for folder in folders {
        let submit = async { service.submit(&account, folder.request(), folder.upload()?, None, None).await };
        match submit.await {
            Ok(Submitted::New(id) | Submitted::Repeated(id)) => queued.push((id, folder)),
            Ok(Submitted::KeyReused | Submitted::QueueFull) => {
                bail!("a submission with no key and no cap was not queued")
            }
            Err(IntakeError::Refused(refusal)) => checked.refusals.push(refusal),
            Err(IntakeError::Failed(error)) => return Err(error),
        }
    }
    // Each is waited for, or cancelled, even if one before it has failed.
    let mut finished = Vec::new();
    for (id, folder) in queued {
        finished.push(local.finished(id).await.map(|submission| (submission, folder)));
    }
    checked.submissions = finished.into_iter().collect::<Result<_>>()?;
    Ok(checked)
}
