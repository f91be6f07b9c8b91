//! `proofhouse verify`: gathers a receipt's files by their hashes, and checks them in a new service.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use futures::{StreamExt, TryStreamExt, stream};
use proofhouse_model::catalog::Catalog;
use proofhouse_model::{AccountName, ClaimResult, Digest, Job, Receipt, State, Verdict, decode_text};
use proofhouse_store::{Blobs, Event, NewSubmission, Scope, Submitted};
use serde_json::json;
use tokio_util::sync::CancellationToken;
use walkdir::WalkDir;

use crate::client::{CONCURRENT_DOWNLOADS, Client};
use crate::local::{Local, LocalOptions};
use crate::options::PolicyOptions;
use crate::{NOT_JUDGED, REJECTED, terminal};

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if the verdict is reproduced, 1 if it is not, 2 if that could not be found out."
)]
pub struct Arguments {
    /// The receipt's file, or its URL
    receipt: String,
    /// Also make sure that the statement is this catalog's, and take files from it
    #[arg(long, value_name = "FOLDER")]
    catalog: Option<PathBuf>,
    /// Look for the files in this folder before asking the service. It can be repeated
    #[arg(long, value_name = "FOLDER")]
    from: Vec<PathBuf>,
    /// The service that has the files [default: the one that the receipt names]
    #[arg(long, alias = "url", value_name = "URL")]
    server: Option<String>,
    /// For a proof that is not public. It is sent only to --server, or to the receipt's own URL
    #[arg(long)]
    token: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    policy: PolicyOptions,
    #[command(flatten)]
    local: LocalOptions,
}

pub async fn run(mut arguments: Arguments, stop: CancellationToken) -> Result<ExitCode> {
    let receipt = arguments.read_receipt().await?;
    if let Some(folder) = &arguments.catalog {
        let catalog =
            Catalog::open(folder).with_context(|| format!("{} is not a catalog", folder.display()))?;
        if catalog.harness(&receipt.claim.statement.harness, &catalog.shared()?)?.sources != receipt.catalog {
            let conclusion =
                "not reproduced: the catalog's statements, binaries or allowed axioms are not the receipt's";
            terminal::answer(
                arguments.json,
                &json!({ "reproduced": false, "conclusion": conclusion }),
                conclusion,
            );
            return Ok(REJECTED.into());
        }
    }
    arguments.local.worker.default_to(&receipt.checker);
    let job = receipt.job(arguments.policy.policy());
    let gather = async |local: &Local<'_>| arguments.gather(&receipt, &job, &local.storage.blobs).await;
    let judge = async |local: &Local<'_>, ()| judge(local, &receipt, &job).await;
    let result = arguments.local.run(None, stop, gather, judge).await?;

    let has_our_rules = receipt.checker.rules == proofhouse_rocq::toolchain::rules();
    let (status, conclusion) = match result.verdict {
        Some(Verdict::Accepted) if result.axioms != receipt.axioms => {
            (REJECTED, "not reproduced: the receipt lists other axioms")
        }
        Some(Verdict::Accepted)
            if has_our_rules && result.universe_constraints != receipt.universe_constraints =>
        {
            (REJECTED, "not reproduced: the receipt lists other universe constraints")
        }
        Some(Verdict::Accepted) if result.basis == Some(receipt.basis) => (0, "reproduced"),
        Some(Verdict::Accepted) if !has_our_rules => (0, "reproduced, under this version's checking rules"),
        Some(Verdict::Accepted) => {
            (REJECTED, "not reproduced: the receipt's basis does not follow from its contents")
        }
        Some(Verdict::Rejected) => (REJECTED, "not reproduced"),
        _ => (NOT_JUDGED, "not judged"),
    };
    let report = json!({ "reproduced": status == 0, "conclusion": conclusion, "result": result });
    terminal::answer(arguments.json, &report, format!("{result}\n{conclusion}"));
    Ok(status.into())
}

impl Arguments {
    async fn read_receipt(&mut self) -> Result<Receipt> {
        let bytes = match self.receipt.split_once("/api/v1/").filter(|(url, _)| url.starts_with("http")) {
            Some((url, path)) => {
                let url = self.server.get_or_insert(url.into());
                Client::new(url, self.token.as_deref())?.get(&format!("/api/v1/{path}")).await?
            }
            None => std::fs::read(&self.receipt).with_context(|| format!("cannot read {}", self.receipt))?,
        };
        let receipt: Receipt = serde_json::from_str(&decode_text(&bytes))
            .with_context(|| format!("{} is not a receipt", self.receipt))?;
        ensure!(
            receipt.format == Receipt::FORMAT,
            "the receipt has format {}, which needs a newer proofhouse",
            receipt.format
        );
        receipt.check_is_well_formed().with_context(|| format!("{} is not a receipt", self.receipt))?;
        Ok(receipt)
    }

    async fn gather(&self, receipt: &Receipt, job: &Job, blobs: &Blobs) -> Result<()> {
        let mut missing: BTreeSet<Digest> = job.trusted_blobs().chain(job.files.values().copied()).collect();
        let name = |path: &str| path.rsplit('/').next().map(str::to_owned);
        let paths =
            job.sources.files.keys().chain(job.binaries.keys()).chain(job.files.keys()).map(String::as_str);
        let names: BTreeSet<_> =
            paths.chain([proofhouse_model::catalog::ALLOWED_AXIOMS]).filter_map(name).collect();
        let files = self
            .catalog
            .iter()
            .chain(&self.from)
            .flat_map(|folder| WalkDir::new(folder).follow_links(true))
            .flatten();
        for file in files
            .filter(|file| file.file_type().is_file() && names.contains(&*file.file_name().to_string_lossy()))
        {
            let bytes = std::fs::read(file.path())
                .with_context(|| format!("cannot read {}", file.path().display()))?;
            if missing.remove(&Digest::of(&bytes)) {
                blobs.put(bytes).await?;
            }
        }
        if missing.is_empty() {
            return Ok(());
        }
        let client = match (&self.server, &receipt.service) {
            (Some(url), _) => Client::new(url, self.token.as_deref())?,
            (None, service) => Client::new(
                service.as_ref().context("some files are missing; give --from or --server")?,
                None,
            )?,
        };
        let download = async |blob| blobs.put(client.file(receipt.submission, blob).await?).await.map(drop);
        let downloads = stream::iter(missing).map(download).buffer_unordered(CONCURRENT_DOWNLOADS);
        downloads
            .try_collect()
            .await
            .context("cannot get the receipt's files; give --from, or --server and --token")
    }
}

async fn judge(local: &Local<'_>, receipt: &Receipt, job: &Job) -> Result<ClaimResult> {
    let checker = local.storage.database.active_checker().await?.context("no image is active")?;
    let images = |checker: &proofhouse_model::Checker| {
        (checker.image, checker.confirmed_by.as_ref().map(|second| second.image))
    };
    ensure!(
        images(&checker) == images(&receipt.checker),
        "the receipt needs the image with the identity {}, and any confirming image that it names; \
         get it with `proofhouse image import`, and name it with --image",
        receipt.checker.image
    );
    let mut events = local.storage.database.listen().await?;
    let submitted = local
        .storage
        .database
        .submit(&NewSubmission::upload(&AccountName::service(), &Scope::Public, job))
        .await?;
    let Submitted::New(id) = submitted else {
        anyhow::bail!("a submission with no key was taken for a repeat")
    };
    loop {
        let mut submission =
            local.storage.database.submission(id).await?.context("the submission is gone")?;
        if submission.state == State::Done {
            return submission.results.pop().context("the submission has no result");
        }
        let done =
            events.wait_for(std::time::Duration::from_secs(5), |event| event == Event::SubmissionDone(id));
        local.stop.run_until_cancelled(done).await.context("interrupted")?;
    }
}
