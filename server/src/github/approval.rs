//! Whether a maintainer has approved the very commit that changes what verdicts rest on.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use proofhouse_model::pull_request::Subject;
use proofhouse_model::{AccountName, CommitId};
use serde::Deserialize;

use super::Checks;
use super::look::{Open, User};

#[derive(Deserialize)]
struct Review {
    user: Option<User>,
    state: String,
    commit_id: Option<CommitId>,
}

#[derive(Deserialize)]
struct Access {
    permission: String,
}

impl Checks<'_> {
    pub(super) async fn approver(&self, open: &Open, held: &[String]) -> Result<Option<AccountName>> {
        match (self.service.database.approver(&open.head).await?, &open.subject) {
            (Some(maintainer), _) => Ok(Some(maintainer)),
            (None, Subject::PullRequest(_)) => {
                // GitHub keeps one result for a commit, however many pull requests have it.
                let mut subjects = self.service.database.subjects_at(&open.head).await?;
                subjects.retain(|other| *other != open.subject);
                for subject in [&open.subject].into_iter().chain(&subjects) {
                    if let Subject::PullRequest(number) = subject
                        && let Some(reviewer) = self.reviewer(*number, &open.head).await?
                    {
                        return Ok(Some(reviewer));
                    }
                }
                Ok(None)
            }
            (None, Subject::MergeGroup { branch, .. }) => self.approver_of_queue(branch, held).await,
        }
    }

    /// Someone with write access whose last word is an approval of `head`. Anyone may leave a review.
    async fn reviewer(&self, number: u64, head: &CommitId) -> Result<Option<AccountName>> {
        let reviews: Vec<Review> = self.client.list(&format!("/pulls/{number}/reviews"), &[], "").await?;
        let mut approves = BTreeMap::new();
        for review in reviews.into_iter().filter(|review| !matches!(&*review.state, "COMMENTED" | "PENDING"))
        {
            let is_approval = review.state == "APPROVED" && review.commit_id.as_ref() == Some(head);
            approves.extend(review.user.map(|user| (user.login, is_approval)));
        }
        for (login, _) in approves.into_iter().filter(|(_, approves)| *approves) {
            let account = AccountName::of_github_user(&login)?;
            let access: Option<Access> =
                self.client.find(&format!("/collaborators/{login}/permission")).await?;
            if access.is_some_and(|access| matches!(&*access.permission, "admin" | "write")) {
                return Ok(Some(account));
            }
        }
        Ok(None)
    }

    /// A group's commit is GitHub's own, so it is as approved as the pull requests in the queue.
    async fn approver_of_queue(&self, branch: &str, held: &[String]) -> Result<Option<AccountName>> {
        let (mut unapproved, mut approver) = (HashSet::<&String>::from_iter(held), None);
        for (group, _) in self.remote()?.merge_queue(branch).await? {
            let Subject::MergeGroup { last, .. } = group else { continue };
            let Some(check) = self.service.database.current_check(&Subject::PullRequest(last)).await? else {
                continue;
            };
            let shared =
                Vec::from_iter(check.plan.held.iter().filter(|path| held.binary_search(path).is_ok()));
            if !shared.is_empty() {
                let Some(maintainer) = &check.plan.approved_by else { return Ok(None) };
                for path in shared {
                    unapproved.remove(path);
                }
                approver = Some(maintainer.clone());
            }
        }
        Ok(approver.filter(|_| unapproved.is_empty()))
    }
}
