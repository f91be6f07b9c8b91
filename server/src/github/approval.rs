//! Whether a maintainer has approved the very commit that changes what verdicts rest on.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use chrono::{DateTime, Utc};
use proofhouse_core::pull_request::Subject;
use proofhouse_core::{AccountName, CommitId};
use reqwest::StatusCode;
use serde::Deserialize;

use super::checks::Checks;
use super::client::has_status;
use super::look::{Open, User};

#[derive(Deserialize)]
pub struct Review {
    id: Option<i64>,
    user: Option<User>,
    state: String,
    commit_id: Option<CommitId>,
    submitted_at: Option<DateTime<Utc>>,
}

#[derive(Deserialize)]
struct IssueEvent {
    event: String,
    created_at: Option<DateTime<Utc>>,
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

    /// Each with the commit that it was about when we first saw it. After a force-push, GitHub can move an older
    /// review to the new head, so one that we first see after such a push is about no commit that we know.
    pub(super) async fn reviews(&self, number: u64, head: &CommitId) -> Result<Vec<Review>> {
        let database = &self.service.database;
        let mut reviews: Vec<Review> = self.client.list(&format!("/pulls/{number}/reviews"), &[], "").await?;
        reviews.retain(|review| !matches!(&*review.state, "COMMENTED" | "PENDING"));
        let known =
            database.reviewed_heads(&Vec::from_iter(reviews.iter().filter_map(|review| review.id))).await?;
        let mut last_push = None;
        for review in reviews.iter_mut().filter(|review| review.state == "APPROVED") {
            if let Some(first_seen) = review.id.and_then(|id| known.get(&id)) {
                review.commit_id = first_seen.clone();
                continue;
            }
            let pushed_at = match last_push {
                Some(known) => known,
                None => *last_push.insert(self.last_force_push(number).await?),
            };
            // GitHub tells time to the second. If we have seen this head before, and not the review, the review is later.
            let order = pushed_at.map(|pushed| {
                pushed.map_or(Ordering::Greater, |pushed| review.submitted_at.cmp(&Some(pushed)))
            });
            let follows_the_push = match order {
                Some(Ordering::Greater) => true,
                None | Some(Ordering::Equal) => {
                    database.subjects_at(head).await?.contains(&Subject::PullRequest(number))
                }
                Some(Ordering::Less) => false,
            };
            review.commit_id.take_if(|_| !follows_the_push);
            if let Some(id) = review.id {
                database.note_review(id, review.commit_id.as_ref()).await?;
            }
        }
        Ok(reviews)
    }

    /// `None` if GitHub does not say whether there was one.
    async fn last_force_push(&self, number: u64) -> Result<Option<Option<DateTime<Utc>>>> {
        let events: Vec<IssueEvent> =
            match self.client.list(&format!("/issues/{number}/events"), &[], "").await {
                Err(error) if has_status(&error, StatusCode::NOT_FOUND) => return Ok(None),
                listed => listed?,
            };
        Ok(Some(
            events
                .iter()
                .filter(|it| it.event == "head_ref_force_pushed")
                .filter_map(|it| it.created_at)
                .max(),
        ))
    }

    /// Someone with write access whose last word is an approval of `head`. Anyone may leave a review.
    async fn reviewer(&self, number: u64, head: &CommitId) -> Result<Option<AccountName>> {
        let mut approves = BTreeMap::new();
        for review in self.reviews(number, head).await? {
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
        for (group, _) in self.service.remote()?.merge_queue(branch).await? {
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
