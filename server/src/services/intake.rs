//! The one way in for a submission, whether it comes over HTTP or from `proofhouse check`.

use std::collections::HashMap;
use std::sync::Arc;

use proofhouse_core::format::Harness;
use proofhouse_core::upload::{Intake, IntakeError, Refusal, Request, Sent};
use proofhouse_core::{AccountName, Digest, Job, StatementId};
use proofhouse_queue::Scope;
use proofhouse_store::{NewSubmission, Submitted};

use super::Service;
use super::storing::{Outdated, Stored};
use super::upload::Upload;

impl Service {
    /// Queues a submission, unless the account has `cap` unfinished ones. One that is refused leaves nothing behind.
    pub async fn submit(
        self: &Arc<Self>,
        account: &AccountName,
        mut request: Request,
        mut upload: Upload,
        idempotency_key: Option<&str>,
        cap: Option<u32>,
    ) -> Intake<Submitted> {
        let own = Scope::Account(account.clone());
        let held = self.held_of(&own, &upload).await?;
        upload.resolve_manifest(&held)?;
        let sent = Sent { files: upload.files(), contents: &Stored { service: self, upload: Some(&upload) } };
        if request.statements.is_empty() {
            let format = self.format().await?;
            request.statements = format.claimed_by(sent, &self.listing_for(format).await?).await?;
        }

        let plan = || async {
            let harness = self.harness_of(&request).await?;
            match upload.is_empty() {
                true => self.committed_job(&*harness, &request, false).await,
                false => Ok(self
                    .supply(&*harness, harness.place(&request, sent, self.settings.policy).await?)
                    .await?),
            }
        };
        let mut job = match plan().await {
            Err(IntakeError::Failed(error)) if error.is::<Outdated>() => {
                self.sync().await?;
                plan().await?
            }
            job => job?,
        };
        if let Some(timeout) = request.timeout {
            job.policy = job.policy.with_timeout(timeout)?;
        }

        // What the catalog holds is public, and so is the work of checking it.
        let (committed, filing) = (upload.is_empty(), proofhouse_catalog::filing(&job)?);
        let scope = if committed { &Scope::Public } else { &own };
        let submission = NewSubmission {
            committed,
            idempotency_key,
            cap,
            ..NewSubmission::upload(account, scope, &job, filing)
        };
        Ok(self.queue(&submission, &upload, &held).await?)
    }

    async fn queue(
        &self,
        new: &NewSubmission<'_>,
        upload: &Upload,
        held: &HashMap<Digest, u64>,
    ) -> anyhow::Result<Submitted> {
        if let Some(earlier) = self.database.with_same_key(new).await? {
            return Ok(earlier);
        }
        if let Some(cap) = new.cap
            && self.database.unfinished_requests(new.account).await? >= cap
        {
            return Ok(Submitted::QueueFull);
        }
        if !new.committed {
            self.store(new.scope, upload, &new.job.files, held).await?;
        }
        Ok(self.database.submit(new).await?)
    }

    /// The job that checks the proofs, or runs the counterexamples, which the catalog holds.
    pub(crate) async fn committed_job(
        &self,
        harness: &dyn Harness,
        request: &Request,
        are_counterexamples: bool,
    ) -> Intake<Job> {
        let files = &harness.committed(request, are_counterexamples);
        self.store_catalog_files(&Scope::Public, files).await?;
        let sent = Sent { files, contents: &Stored { service: self, upload: None } };
        Ok(self.supply(harness, harness.place(request, sent, self.settings.policy).await?).await?)
    }

    /// An earlier job's claims and files, under the rules that sending them now would meet.
    pub(crate) async fn job_again(&self, old: Job) -> Intake<Job> {
        let (harness, stored) =
            (self.harness_of(&Request::of(&old.claims)).await?, Stored { service: self, upload: None });
        Ok(self.supply(&*harness, harness.place_again(old, &stored, self.settings.policy).await?).await?)
    }

    /// The harness that has all of the request's statements.
    async fn harness_of(&self, request: &Request) -> Intake<Box<dyn Harness>> {
        let harness = self.harness(request.harness()?).await?;
        let is_known = |id: &&StatementId| {
            harness.iter().flat_map(|harness| harness.statements()).any(|known| known.id == **id)
        };
        match request.statements.iter().find(|id| !is_known(id)) {
            Some(unknown) => Err(Refusal::new(self.describe_unknown(&unknown.to_string()).await?).into()),
            None => Ok(harness.expect("a request names at least one statement")),
        }
    }
}
