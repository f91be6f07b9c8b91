use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use proofhouse_catalog::project;
use proofhouse_catalog::upstream::receipts::{self, is_of_catalog};
use proofhouse_catalog::upstream::{Catalog, theorem};
use proofhouse_core::engine::Engine;
use proofhouse_core::{
    Claim, ClaimKind, ClaimResult, Digest, Figures, Job, Judgement, Receipt, Status, Verdict, decode_text,
};
use proofhouse_rocq::Rocq;
use proofhouse_rocq::packed::Packed;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::Arguments;
use super::from_sources::Rechecked;
use crate::client::Client;
use crate::exit::{NOT_JUDGED, REJECTED};
use crate::terminal;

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
        let Some((job, image)) = self.job_in(folder, &receipt)? else {
            let why = "the catalog's statements, binaries or allowed axioms are not the receipt's";
            return Ok((Conclusion::NotReproduced(why), None));
        };
        let Rechecked { result, exports, is_in_the_receipts_images } =
            self.check_sources(&receipt, job, image, stop.child_token()).await?;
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

    /// With the image that the catalog pins. `None` if the receipt's statement is not this catalog's.
    fn job_in(&mut self, folder: &Path, receipt: &Receipt) -> Result<Option<(Job, Option<String>)>> {
        self.policy.packs = self.pack.is_some();
        if project::receipts::is_ours(receipt) {
            ensure!(self.pack.is_none(), "--pack is for catalogs of harnesses");
            return project::receipts::job(receipt, folder, self.policy.policy());
        }
        let catalog =
            Catalog::open(folder).with_context(|| format!("{} is not a catalog", folder.display()))?;
        let job = receipts::job(receipt, self.policy.policy())?;
        Ok(is_of_catalog(receipt, &catalog)?.then_some((job, catalog.image)))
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
        let theorem = theorem(&receipt.claim);
        let check = exports.check(&receipt.claim, &theorem, &program, self.policy.policy().limits);
        Ok(result_of(&receipt.claim, &stop.run_until_cancelled(check).await.context("interrupted")??))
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
        if project::receipts::is_ours(receipt) {
            ensure!(
                self.statement_digest.is_none(),
                "--statement-digest is for catalogs of harnesses; give --catalog"
            );
        } else {
            receipts::job(receipt, self.policy.policy())
                .with_context(|| format!("{} is not a receipt", self.receipt))?;
        }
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

/// For a judgement of our kernel's that no service has stored, and so has no basis.
fn result_of(claim: &Claim, judgement: &Judgement) -> ClaimResult {
    ClaimResult {
        statement: claim.statement.clone(),
        claim: claim.kind,
        engine: Rocq::NAME,
        gives: Some(if claim.kind == ClaimKind::Proves { Status::Proved } else { Status::Refuted }),
        figures: Figures::new(),
        terms: Default::default(),
        bound: claim.bound.clone(),
        verdict: Some(judgement.verdict()),
        reason: judgement.reason(),
        axioms: judgement.axioms().into(),
        universe_constraints: judgement.universe_constraints().into(),
        definitions: Vec::new(),
        diagnostics: judgement.diagnostics().into(),
        settles: Vec::new(),
        screened: (judgement.verdict() == Verdict::Accepted).then_some(true),
        basis: None,
        revoked: None,
    }
}
