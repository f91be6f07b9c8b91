//! `proofhouse check`: the service's own path from upload to verdict, without the HTTP.

mod discovery;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use proofhouse_model::upload::Refusal;
use proofhouse_model::{Progress, State, Submission, Verdict};
use proofhouse_server::intake::IntakeError;
use proofhouse_server::{Outside, Service};
use proofhouse_store::Submitted;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::catalog_options::CatalogOptions;
use crate::local::{Local, LocalOptions};
use crate::{NOT_JUDGED, REJECTED};
use discovery::ProofFolder;

const NO_DEADLINE: Duration = Duration::from_hours(24 * 365);

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if every claim is accepted, 1 if one is rejected, 2 if one could not be judged."
)]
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

#[derive(Default)]
struct Checked {
    submissions: Vec<Submission>,
    refusals: Vec<Refusal>,
}

pub async fn run(arguments: Arguments, stop: CancellationToken) -> Result<ExitCode> {
    let folders = discovery::find(&arguments.path)?;
    let load = async |local: &Local<'_>| arguments.catalog.start_in(local, Outside::default()).await;
    let check = async |local: &Local<'_>, service| check(local, &service, &folders).await;
    let checked = arguments.local.run(arguments.data.as_deref(), stop, load, check).await?;
    let results = || checked.submissions.iter().flat_map(|submission| &submission.results);
    if arguments.json {
        println!("{:#}", checked.to_json());
    } else {
        checked.refusals.iter().for_each(|refusal| println!("rejected ({}): {refusal}", refusal.reason));
        results().for_each(|result| println!("{result}"));
    }
    let status = |verdict| match verdict {
        Some(Verdict::Accepted) => 0,
        Some(Verdict::Rejected) => REJECTED,
        _ => NOT_JUDGED,
    };
    let statuses =
        results().map(|result| status(result.verdict)).chain(checked.refusals.iter().map(|_| REJECTED));
    Ok(statuses.max().unwrap_or(NOT_JUDGED).into())
}

async fn check(local: &Local<'_>, service: &Arc<Service>, folders: &[ProofFolder]) -> Result<Checked> {
    let account = "local".parse()?;
    let (mut checked, mut queued) = (Checked::default(), Vec::new());
    for folder in folders {
        let submit = async { service.submit(&account, folder.request(), folder.upload()?, None).await };
        match submit.await {
            Ok(Submitted::New(id) | Submitted::Repeated(id)) => queued.push(id),
            Ok(Submitted::KeyReused) => bail!("a submission with no key was taken for a repeat"),
            Err(IntakeError::Refused(refusal)) => checked.refusals.push(refusal),
            Err(IntakeError::Failed(error)) => return Err(error),
        }
    }
    for &id in &queued {
        let submission = service.submission(id, NO_DEADLINE).await?.context("the submission is gone")?;
        if submission.state != State::Done {
            // The next check with this data folder should not have to finish this one first.
            local.database.cancel(id).await?;
        }
        checked.submissions.push(submission);
    }
    ensure!(checked.submissions.iter().all(|submission| submission.state == State::Done), "interrupted");
    Ok(checked)
}

impl Checked {
    /// Has the shape of the API's submission, with the results of all harnesses together.
    fn to_json(&self) -> serde_json::Value {
        let mut steps = Progress::default();
        self.submissions.iter().for_each(|submission| steps += submission.steps);
        let results =
            self.submissions.iter().flat_map(|submission| &submission.results).map(|result| json!(result));
        let refusals = self.refusals.iter().map(|refusal| {
            let diagnostic = proofhouse_model::Diagnostic::new(&refusal.detail);
            json!({ "statement": null, "verdict": Verdict::Rejected, "reason": refusal.reason, "axioms": [], "diagnostics": [diagnostic] })
        });
        json!({
            "state": State::Done,
            "steps": steps,
            "results": Vec::from_iter(results.chain(refusals)),
            "timings": Vec::from_iter(self.submissions.iter().map(|submission| &submission.timing)),
        })
    }
}
