use std::sync::Arc;

use proofhouse_core::{Role, State, Submission, SubmissionId};
use proofhouse_store::Identity;

use super::{Failure, Service};

type Result<T> = std::result::Result<T, Failure>;

/// Anyone with a token.
#[derive(Clone)]
pub struct Caller {
    pub service: Arc<Service>,
    pub identity: Identity,
}

impl Caller {
    pub fn is_maintainer(&self) -> bool {
        self.identity.role == Role::Maintainer
    }

    pub fn may_see(&self, submission: &Submission) -> bool {
        self.is_maintainer() || self.identity.account == submission.account
    }

    /// Someone else's submission looks the same as one that does not exist.
    pub async fn submission(&self, id: SubmissionId) -> Result<Submission> {
        let submission =
            self.service.database.submission(id).await?.filter(|submission| self.may_see(submission));
        submission.ok_or_else(|| Failure::not_found("this account has no submission with that id"))
    }

    pub async fn cancel(&self, id: SubmissionId) -> Result<Submission> {
        if self.submission(id).await?.state != State::Done {
            self.service.database.cancel(id).await?;
            self.did(format!("cancelled submission {id}")).await?;
        }
        self.submission(id).await
    }

    pub(super) async fn did(&self, deed: impl AsRef<str>) -> Result<()> {
        Ok(self.service.database.audit(self.identity.account.as_str(), deed.as_ref()).await?)
    }
}
