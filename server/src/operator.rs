//! What people do to the service, whether through the API or the dashboard. Each deed goes into the audit log.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use proofhouse_core::finding::{Finding, FindingId, FindingState};
use proofhouse_core::pull_request::{Check, CheckId};
use proofhouse_core::{ImageId, Priority, Purpose, Role, State, StatementId, Submission, SubmissionId};
use proofhouse_store::{Errand, Identity, NewSubmission, Preview, Scope, Submitted};
use uuid::Uuid;

use crate::Service;
use crate::api::Problem;

const MAX_REASON: usize = 2000;

type Result<T> = std::result::Result<T, Problem>;

/// Anyone with a token.
#[derive(Clone)]
pub struct Caller {
    pub service: Arc<Service>,
    pub identity: Identity,
}

pub struct Maintainer(Caller);

impl Caller {
    pub fn is_maintainer(&self) -> bool {
        self.identity.role == Role::Maintainer
    }

    pub fn maintainer(self) -> Result<Maintainer> {
        let refusal = Problem::new(StatusCode::FORBIDDEN, "this needs a maintainer's token");
        self.is_maintainer().then_some(Maintainer(self)).ok_or(refusal)
    }

    pub fn may_see(&self, submission: &Submission) -> bool {
        self.is_maintainer() || self.identity.account == submission.account
    }

    /// Someone else's submission looks the same as one that does not exist.
    pub async fn submission(&self, id: SubmissionId) -> Result<Submission> {
        let submission =
            self.service.database.submission(id).await?.filter(|submission| self.may_see(submission));
        submission.ok_or_else(|| Problem::not_found("this account has no submission with that id"))
    }

    pub async fn cancel(&self, id: SubmissionId) -> Result<Submission> {
        if self.submission(id).await?.state != State::Done {
            self.service.database.cancel(id).await?;
            self.did(format!("cancelled submission {id}")).await?;
        }
        self.submission(id).await
    }

    async fn did(&self, deed: impl AsRef<str>) -> Result<()> {
        Ok(self.service.database.audit(self.identity.account.as_str(), deed.as_ref()).await?)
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
        let refuse = |detail| Problem::new(StatusCode::CONFLICT, detail);
        if old.state != State::Done || !matches!(old.purpose, Purpose::Request | Purpose::Upkeep) {
            return Err(refuse(
                "only a finished request or upkeep can be retried; for another, re-run its check, preview or sweep",
            ));
        }
        let job = self.service.job_again(database.job(id).await?).await?;
        let committed = database.is_committed(id).await?;
        let scope = if committed { Scope::Public } else { Scope::Account(old.account.clone()) };
        let again = NewSubmission {
            committed,
            purpose: old.purpose,
            ..NewSubmission::upload(&old.account, &scope, &job)
        };
        let Submitted::New(new) = database.submit(&again).await? else {
            return Err(refuse("it was not queued"));
        };
        self.did(format!("retried submission {id} as {new}")).await?;
        Ok(new)
    }

    pub async fn set_priority(&self, id: SubmissionId, priority: Priority) -> Result<()> {
        self.service.database.set_priority(self.submission(id).await?.id, priority).await?;
        self.did(format!("gave submission {id} {priority} priority")).await
    }

    pub async fn set_draining(&self, worker: Uuid, draining: bool) -> Result<()> {
        let name = self.service.database.set_draining(worker, draining).await?;
        let name = name.ok_or_else(|| Problem::not_found("there is no such worker"))?;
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
            return Err(Problem::bad_request(format!("give a `reason` of up to {MAX_REASON} bytes")));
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
            return Err(Problem::not_found("there is no such accepted verdict, or finding"));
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
        let retired = self.service.database.retire_cache().await?;
        self.did(format!("retired the cache, of {retired} entries")).await?;
        Ok(retired)
    }

    /// `image` is a name or an identity, here and below.
    pub async fn preview(&self, image: &str) -> Result<Preview> {
        Ok(self.service.database.preview(self.known_image(image).await?).await?)
    }

    pub async fn start_preview(&self, image: &str) -> Result<Preview> {
        let id = self.known_image(image).await?;
        self.service.run_errand(Errand::Preview(id)).await?;
        self.did(format!("began a preview of the image {id}")).await?;
        self.preview(image).await
    }

    /// Returns the preview as it stood just before.
    pub async fn apply_preview(&self, image: &str, allow_unscreened: bool) -> Result<Preview> {
        let preview = self.preview(image).await?;
        if !allow_unscreened && !self.service.database.has_exporter(preview.image).await? {
            let detail = "this image has no exporter, so no Rocq proof can be accepted in it; insist with ?allow_unscreened=true";
            return Err(Problem::new(StatusCode::CONFLICT, detail));
        }
        self.service.database.activate_image(preview.image).await?;
        self.did(format!("activated the image {}", preview.image)).await?;
        Ok(preview)
    }

    async fn known_image(&self, name: &str) -> Result<ImageId> {
        let image = self.service.database.find_image(&name.replace('\0', "")).await?;
        image.ok_or_else(|| {
            Problem::not_found(format!(
                "no worker has had the image {name:.300}; start one with --extra-image"
            ))
        })
    }

    pub async fn finding(&self, id: FindingId) -> Result<Finding> {
        self.service.database.finding(id).await?.ok_or_else(|| Problem::not_found("there is no such finding"))
    }

    pub async fn publish(&self, id: FindingId) -> Result<()> {
        if self.finding(id).await?.state == FindingState::Revoked {
            return Err(Problem::new(
                StatusCode::CONFLICT,
                "its verdict is revoked, so it cannot be published",
            ));
        }
        Ok(self.service.database.publish_finding(id, &self.identity.account).await?)
    }

    pub async fn dismiss_alarm(&self, id: i64) -> Result<()> {
        if !self.service.database.dismiss_alarm(id).await? {
            return Err(Problem::not_found("there is no such alarm"));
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
            return Err(Problem::not_found("there is no such token, or it is revoked already"));
        }
        self.did(format!("revoked token {id}")).await
    }
}

impl Service {
    pub(crate) async fn check(&self, id: CheckId) -> Result<Check> {
        self.database.check(id).await?.ok_or_else(|| Problem::not_found("there is no such check"))
    }
}
