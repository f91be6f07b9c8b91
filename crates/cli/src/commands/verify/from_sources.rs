//! Gathers a receipt's files by their hashes, and checks them in a new service.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};
use proofhouse_core::{AccountName, ClaimResult, Digest, Job, Problem, Receipt, Toolchain};
use proofhouse_queue::Scope;
use proofhouse_rocq::packed::Packed;
use proofhouse_store::{Blobs, NewSubmission};
use tokio_util::sync::CancellationToken;
use walkdir::WalkDir;

use super::Arguments;
use crate::client::{CONCURRENT_DOWNLOADS, Client};
use crate::local::{Keeping, Local};

pub struct Rechecked {
    pub result: ClaimResult,
    pub exports: Option<Packed>,
    pub is_in_the_receipts_images: bool,
}

impl Arguments {
    pub(super) async fn check_sources(
        &mut self,
        receipt: &Receipt,
        job: Job,
        pinned_image: Option<String>,
        stop: CancellationToken,
    ) -> Result<Rechecked> {
        // An image's libraries give the statement its meaning, so the receipt has no say in which is used.
        self.local.worker.image = self.local.worker.image.take().or(pinned_image);
        let gather = async |local: &Local<'_>| self.gather(receipt, &job, &local.storage.blobs).await;
        let judge = async |local: &Local<'_>, ()| judge(local, receipt, &job).await;
        self.local.run(Keeping::Nothing, stop, gather, judge).await
    }

    async fn gather(&self, receipt: &Receipt, job: &Job, blobs: &Blobs) -> Result<()> {
        let Problem { trusted, files, .. } = proofhouse_catalog::problem(job)?;
        let mut missing = BTreeSet::from_iter(trusted.values().chain(files.values()).copied());
        let names = BTreeSet::from_iter(
            trusted.keys().chain(files.keys()).filter_map(|path| path.rsplit('/').next()),
        );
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

async fn judge(local: &Local<'_>, receipt: &Receipt, job: &Job) -> Result<Rechecked> {
    let (database, filing) = (&local.storage.database, proofhouse_catalog::filing(job)?);
    let name = filing.toolchain.clone();
    let images =
        |checker: &Toolchain| (checker.image, checker.confirmed_by.as_ref().map(|second| second.image));
    let submitted =
        database.submit(&NewSubmission::upload(&AccountName::service(), &Scope::Public, job, filing)).await?;
    let (result, exports) = local.outcome_of(submitted).await?;
    let is_in_the_receipts_images =
        database.active_toolchain(&name).await?.is_some_and(|own| images(&own) == images(&receipt.checker));
    Ok(Rechecked { result, exports, is_in_the_receipts_images })
}
