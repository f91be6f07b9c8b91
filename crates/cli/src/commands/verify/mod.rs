//! `proofhouse verify`: checks a receipt's proof against a statement that the reader trusts.

mod from_sources;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use proofhouse_core::catalog::Catalog;
use proofhouse_core::{ClaimResult, Digest, Receipt, Verdict, decode_text};
use proofhouse_rocq::packed::Packed;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::client::Client;
use crate::local::LocalOptions;
use crate::options::PolicyOptions;
use crate::{NOT_JUDGED, REJECTED, terminal};
use from_sources::{Rechecked, is_of_catalog};

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if the verdict is reproduced, 1 if it is not, 2 if that could not be found out."
)]
pub struct Arguments {
    /// The receipt's file, or its URL
    receipt: String,
    /// A checkout that you trust. The statement must be this catalog's
    #[arg(long, value_name = "FOLDER", conflicts_with = "statement_digest")]
    catalog: Option<PathBuf>,
    /// What `proofhouse digest` gives for the statement. A receipt with exports then needs no catalog and no Docker
    #[arg(long, value_name = "SHA256")]
    statement_digest: Option<Digest>,
    /// Write the receipt here, with the exports that its theorem needs
    #[arg(long, value_name = "FILE", conflicts_with = "statement_digest")]
    pack: Option<PathBuf>,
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

/// A receipt as it is kept in a file.
#[derive(Serialize, Deserialize)]
struct Saved {
    #[serde(flatten)]
    receipt: Receipt,
    exports: Option<Packed>,
}

enum Conclusion {
    Reproduced,
    /// With what differs from the receipt.
    ReproducedOtherwise(&'static str),
    NotReproduced(&'static str),
    NotJudged(&'static str),
}

pub async fn run(mut arguments: Arguments, stop: CancellationToken) -> Result<ExitCode> {
    let saved = arguments.read_receipt().await?;
    let (conclusion, result) = match (arguments.statement_digest, arguments.catalog.clone()) {
        (Some(digest), _) => arguments.against_digest(saved, digest, stop).await?,
        (None, Some(folder)) => arguments.against_catalog(saved.receipt, &folder, stop).await?,
        (None, None) => {
            let why = "a receipt may state anything, so give --catalog or --statement-digest from a source that you trust";
            (Conclusion::NotJudged(why), None)
        }
    };
    let (status, words) = match conclusion {
        Conclusion::Reproduced => (0, "reproduced".into()),
        Conclusion::ReproducedOtherwise(how) => (0, format!("reproduced, {how}")),
        Conclusion::NotReproduced(why) => (REJECTED, format!("not reproduced: {why}")),
        Conclusion::NotJudged(why) => (NOT_JUDGED, format!("not judged: {why}")),
    };
    let report = json!({ "reproduced": status == 0, "conclusion": words, "result": result });
    terminal::answer(
        arguments.json,
        &report,
        String::from_iter(result.map(|result| format!("{result}\n"))) + &words,
    );
    Ok(status.into())
}

impl Arguments {
    async fn against_catalog(
        &mut self,
        receipt: Receipt,
        folder: &Path,
        stop: CancellationToken,
    ) -> Result<(Conclusion, Option<ClaimResult>)> {
        let catalog =
            Catalog::open(folder).with_context(|| format!("{} is not a catalog", folder.display()))?;
        if !is_of_catalog(&receipt, &catalog)? {
            let why = "the catalog's statements, binaries or allowed axioms are not the receipt's";
            return Ok((Conclusion::NotReproduced(why), None));
        }
        let Rechecked { result, exports, is_in_the_receipts_images } =
            self.check_sources(&receipt, &catalog, stop.child_token()).await?;
        let conclusion = match compare(&receipt, &result) {
            Conclusion::Reproduced if !is_in_the_receipts_images => {
                Conclusion::ReproducedOtherwise("in another image than the receipt's")
            }
            Conclusion::Reproduced if result.basis != Some(receipt.basis) => {
                Conclusion::NotReproduced("the receipt's basis does not follow from its contents")
            }
            conclusion => conclusion,
        };
        let is_reproduced = matches!(conclusion, Conclusion::Reproduced | Conclusion::ReproducedOtherwise(_));
        if let Some((file, exports)) = self.pack.as_ref().zip(exports).filter(|_| is_reproduced) {
            // A reader checks whole libraries, of which the service believes some.
            let alone = self.check_exports(&receipt, &exports, &stop).await?;
            ensure!(
                alone.verdict == Some(Verdict::Accepted),
                "the exports do not pass by themselves: {alone}"
            );
            std::fs::write(file, serde_json::to_vec(&Saved { receipt, exports: Some(exports) })?)
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok((conclusion, Some(result)))
    }

    async fn against_digest(
        &self,
        Saved { receipt, exports }: Saved,
        digest: Digest,
        stop: CancellationToken,
    ) -> Result<(Conclusion, Option<ClaimResult>)> {
        let Some(exports) = exports else {
            return Ok((
                Conclusion::NotJudged("the receipt has no exports; `verify --pack` adds them"),
                None,
            ));
        };
        if exports.statement_digest() != digest {
            return Ok((Conclusion::NotReproduced("the receipt's statement has another digest"), None));
        }
        let result = self.check_exports(&receipt, &exports, &stop).await?;
        Ok((compare(&receipt, &result), Some(result)))
    }

    async fn check_exports(
        &self,
        receipt: &Receipt,
        exports: &Packed,
        stop: &CancellationToken,
    ) -> Result<ClaimResult> {
        let program = std::env::current_exe()?;
        let check = exports.check(&receipt.claim, &program, self.policy.policy().limits);
        Ok(ClaimResult::of(&receipt.claim, &stop.run_until_cancelled(check).await.context("interrupted")??))
    }

    async fn read_receipt(&mut self) -> Result<Saved> {
        let bytes = match self.receipt.split_once("/api/v1/").filter(|(url, _)| url.starts_with("http")) {
            Some((url, path)) => {
                let url = self.server.get_or_insert(url.into());
                Client::new(url, self.token.as_deref())?.get(&format!("/api/v1/{path}")).await?
            }
            None => std::fs::read(&self.receipt).with_context(|| format!("cannot read {}", self.receipt))?,
        };
        let saved: Saved = serde_json::from_str(&decode_text(&bytes))
            .with_context(|| format!("{} is not a receipt", self.receipt))?;
        let receipt = &saved.receipt;
        ensure!(
            receipt.format == Receipt::FORMAT,
            "the receipt has format {}, which needs a newer proofhouse",
            receipt.format
        );
        receipt.check_is_well_formed().with_context(|| format!("{} is not a receipt", self.receipt))?;
        Ok(saved)
    }
}

fn compare(receipt: &Receipt, result: &ClaimResult) -> Conclusion {
    match result.verdict {
        // Other rules may have seen fewer axioms and constraints. The result has them all.
        Some(Verdict::Accepted) if receipt.checker.rules != proofhouse_rocq::toolchain::rules() => {
            Conclusion::ReproducedOtherwise("under this version's checking rules")
        }
        Some(Verdict::Accepted) if result.axioms != receipt.axioms => {
            Conclusion::NotReproduced("the receipt lists other axioms")
        }
        Some(Verdict::Accepted) if result.universe_constraints != receipt.universe_constraints => {
            Conclusion::NotReproduced("the receipt lists other universe constraints")
        }
        Some(Verdict::Accepted) => Conclusion::Reproduced,
        Some(Verdict::Rejected) => Conclusion::NotReproduced("the proof is rejected"),
        _ => Conclusion::NotJudged("the check came to no verdict"),
    }
}
