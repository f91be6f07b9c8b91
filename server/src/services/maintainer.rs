//! What maintainers see and do, whether through the API or the dashboard. Each deed goes into the audit log.

use std::time::Duration;

use proofhouse_core::finding::{BuildProblem, Finding, FindingId, FindingState};
use proofhouse_core::pull_request::{Check, CheckId};
use proofhouse_core::{
    EngineName, Files, Priority, Purpose, State, StatementId, SubmissionId, Toolchain, ToolchainName,
};
use proofhouse_queue::Scope;
use proofhouse_store::{AuditEntry, Errand, FindingPage, Identity, NewSubmission, Preview, Submitted};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Caller, Failure, FindingSearch, Older, given, page_size};

const MAX_REASON: usize = 2000;

type Result<T> = std::result::Result<T, Failure>;

pub struct Maintainer(Caller);

#[derive(Serialize, ToSchema)]
pub struct FindingDetail {
    #[serde(flatten)]
    pub finding: Finding,
    /// Every file that publishing makes public. Nothing that is sent later changes them.
    #[schema(value_type = std::collections::BTreeMap<String, proofhouse_core::Digest>)]
    pub publishes: Files,
    /// Its part of the audit log, oldest first.
    pub audit: Vec<AuditEntry>,
}

#[derive(Serialize, ToSchema)]
pub struct AuditPage {
    pub items: Vec<AuditEntry>,
    pub next: Option<i64>,
}

impl Caller {
    pub fn maintainer(self) -> Result<Maintainer> {
        let refusal = Failure::forbidden("this needs a maintainer's token");
        self.is_maintainer().then_some(Maintainer(self)).ok_or(refusal)
    }
}

impl std::ops::Deref for Maintainer {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}

impl Maintainer {
    /// A new submission of the same account, with the same files, against the catalog as it is now.
    pub async fn retry(&self, id: SubmissionId) -> Result<SubmissionId> {
        let (old, database) = (self.submission(id).await?, &self.service.database);
        if old.state != State::Done || !matches!(old.purpose, Purpose::Request | Purpose::Upkeep) {
            return Err(Failure::conflict(
                "only a finished request or upkeep can be retried; for another, re-run its check, preview or sweep",
            ));
        }
        let job = self.service.job_again(database.job(id).await?).await?;
        let committed = database.is_committed(id).await?;
        let scope = if committed { Scope::Public } else { Scope::Account(old.account.clone()) };
        let again = NewSubmission {
            committed,
            purpose: old.purpose,
            ..NewSubmission::upload(&old.account, &scope, &job, proofhouse_catalog::filing(&job)?)
        };
        let Submitted::New(new) = database.submit(&again).await? else {
            return Err(Failure::conflict("it was not queued"));
        };
        self.did(format!("retried submission {id} as {new}")).await?;
        Ok(new)
    }

    pub async fn set_priority(&self, id: SubmissionId, priority: Priority) -> Result<()> {
        self.service.database.set_priority(self.submission(id).await?.id, priority).await?;
        self.did(format!("gave submission {id} {priority} priority")).await
    }

    pub async fn set_draining(&self, worker: Uuid, draining: bool) -> Result<()> {
        let name = self.service.database.queue.set_draining(worker, draining).await?;
        let name = name.ok_or_else(|| Failure::not_found("there is no such worker"))?;
        self.did(format!("{} the worker {name}", if draining { "drained" } else { "resumed" })).await
    }

    pub async fn revoke(
        &self,
        id: SubmissionId,
        statement: Option<&StatementId>,
        reason: &str,
    ) -> Result<()> {
        let reason = reason.trim();
        if !(1..=MAX_REASON).contains(&reason.len()) {
            return Err(Failure::bad_request(format!("give a `reason` of up to {MAX_REASON} bytes")));
        }
        let what = self
            .set_revoked(id, statement, Some(&format!("{reason} (by {})", self.identity.account)))
            .await?;
        self.did(format!("revoked {what}: {reason}")).await
    }

    /// Undoes a revocation, whether a maintainer's or a sweep's.
    pub async fn restore(&self, id: SubmissionId, statement: Option<&StatementId>) -> Result<()> {
        self.did(format!("restored {}", self.set_revoked(id, statement, None).await?)).await
    }

    /// Returns the verdicts in words.
    async fn set_revoked(
        &self,
        id: SubmissionId,
        statement: Option<&StatementId>,
        reason: Option<&str>,
    ) -> Result<String> {
        if !self.service.database.set_revoked(id, statement, reason).await? {
            return Err(Failure::not_found("there is no such accepted verdict, or finding"));
        }
        let what =
            statement.map_or("every verdict".into(), |statement| format!("the verdict on {statement}"));
        Ok(format!("{what} of submission {id}"))
    }

    pub async fn claim_storage(&self) -> Result<()> {
        self.service.database.claim_storage(&self.service.blobs).await?;
        self.did("claimed the blob store").await
    }

    /// Returns why it failed, if it did.
    pub async fn sync(&self) -> Result<Option<String>> {
        let synced = self.service.sync().await;
        self.service.database.retry_errors().await?;
        self.service.database.retry_mail().await?;
        self.did("synced the catalog").await?;
        Ok(synced.err().map(|error| format!("{error:#}")))
    }

    pub async fn sweep(&self) -> Result<Vec<SubmissionId>> {
        self.service.database.begin_sweep(Duration::ZERO).await?;
        self.did("began a sweep").await?;
        self.service.run_errand(Errand::Sweep).await?;
        Ok(self.service.database.latest_sweep().await?)
    }

    pub async fn retire_cache(&self) -> Result<u64> {
        let retired = self.service.database.queue.retire_cache().await?;
        self.did(format!("retired the cache, of {retired} entries")).await?;
        Ok(retired)
    }

    /// `image` is a name or an identity, here and below.
    pub async fn preview(&self, image: &str) -> Result<Preview> {
        Ok(self.service.database.preview(self.known_toolchain(image).await?.image).await?)
    }

    pub async fn start_preview(&self, image: &str) -> Result<Preview> {
        let id = self.known_toolchain(image).await?.image;
        self.service.run_errand(Errand::Preview(id)).await?;
        self.did(format!("began a preview of the image {id}")).await?;
        self.preview(image).await
    }

    /// Returns the preview as it stood just before.
    pub async fn apply_preview(&self, image: &str, allow_unscreened: bool) -> Result<Preview> {
        let (toolchain, preview) = (self.known_toolchain(image).await?, self.preview(image).await?);
        if let Some(shortcoming) = self.service.describe(&toolchain).shortcoming.filter(|_| !allow_unscreened)
        {
            return Err(Failure::conflict(format!(
                "this image has {shortcoming}; insist with ?allow_unscreened=true"
            )));
        }
        self.service
            .database
            .activate_image(&ToolchainName::usual(&toolchain.engine), Some(toolchain.image))
            .await?;
        self.did(format!("activated the image {}", toolchain.image)).await?;
        Ok(preview)
    }

    pub async fn known_toolchain(&self, name: &str) -> Result<Toolchain> {
        let image =
            self.service.database.find_toolchain(&EngineName::default(), &name.replace('\0', "")).await?;
        image.ok_or_else(|| {
            Failure::not_found(format!(
                "no worker has had the image {name:.300}; start one with --extra-image"
            ))
        })
    }

    pub async fn findings(&self, search: &FindingSearch) -> Result<FindingPage> {
        let state = given(&search.state, "a state: private, published, committed or revoked")?;
        Ok(self
            .service
            .database
            .findings(state, given(&search.cursor, "a cursor")?, page_size(search.limit))
            .await?)
    }

    pub async fn finding_in_detail(&self, id: FindingId) -> Result<FindingDetail> {
        let (finding, database) = (self.finding(id).await?, &self.service.database);
        let (job, records) =
            (database.job(finding.submission).await?, database.records(finding.submission).await?);
        let own = records.iter().filter(|record| record.statement == finding.statement);
        let publishes = own.flat_map(|record| record.files(&job)).collect();
        Ok(FindingDetail { finding, publishes, audit: database.finding_log(id).await? })
    }

    pub async fn build_problems(&self) -> Result<Vec<BuildProblem>> {
        Ok(self.service.database.build_problems(page_size(None)).await?)
    }

    pub async fn audit_log(&self, older: &Older) -> Result<AuditPage> {
        let size = page_size(None);
        let mut items = self.service.database.audit_log(older.cursor, size + 1).await?;
        let has_more = items.len() > size as usize;
        items.truncate(size as usize);
        Ok(AuditPage { next: items.last().filter(|_| has_more).map(|last| last.id), items })
    }

    async fn finding(&self, id: FindingId) -> Result<Finding> {
        self.service.database.finding(id).await?.ok_or_else(|| Failure::not_found("there is no such finding"))
    }

    pub async fn publish(&self, id: FindingId) -> Result<()> {
        if self.finding(id).await?.state == FindingState::Revoked {
            return Err(Failure::conflict("its verdict is revoked, so it cannot be published"));
        }
        Ok(self.service.database.publish_finding(id, &self.identity.account).await?)
    }

    pub async fn dismiss_alarm(&self, id: i64) -> Result<()> {
        if !self.service.database.dismiss_alarm(id).await? {
            return Err(Failure::not_found("there is no such alarm"));
        }
        self.did(format!("dismissed alarm {id}")).await
    }

    /// Approves the check's commit, and no later one.
    pub async fn approve(&self, id: CheckId) -> Result<()> {
        let Check { head, subject, .. } = self.service.check(id).await?;
        self.service.database.approve(&head, &self.identity.account).await?;
        self.did(format!("approved commit {head} of {subject}")).await
    }

    pub async fn rerun(&self, id: CheckId) -> Result<()> {
        let check = self.service.check(id).await?;
        self.service.database.rerun_check(&check).await?;
        self.did(format!("had {} checked again", check.subject)).await
    }

    pub async fn create_token(&self, holder: &Identity) -> Result<String> {
        let token = self.service.database.create_token(holder).await?;
        self.did(format!("created a {}'s token for {}", holder.role, holder.account)).await?;
        Ok(token)
    }

    pub async fn revoke_token(&self, id: i64) -> Result<()> {
        if self.service.database.revoke_tokens(Some(id), None).await? == 0 {
            return Err(Failure::not_found("there is no such token, or it is revoked already"));
        }
        self.did(format!("revoked token {id}")).await
    }
}
