//! Brings a subject's check into line with how the subject stands now.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use proofhouse_core::pull_request::{Check, Plan, Subject};
use proofhouse_core::{AccountName, CommitId, Digest, Purpose, StatementId};
use proofhouse_queue::Scope;
use proofhouse_store::{NewCheck, NewSubmission, Task};
use serde::Deserialize;

use super::checks::Checks;
use crate::services::Draft;

/// A failure is reported only once it has come this often. GitHub's git can lag behind its API.
const QUIET_FAILURES: u32 = 3;

#[derive(Deserialize)]
struct PullRequest {
    number: u64,
    state: String,
    updated_at: Option<String>,
    user: Option<User>,
    head: Head,
    base: Base,
}

#[derive(Deserialize)]
pub struct User {
    pub login: String,
}

#[derive(Deserialize)]
struct Head {
    sha: CommitId,
}

#[derive(Deserialize)]
struct Base {
    #[serde(rename = "ref")]
    branch: String,
}

/// A subject that is open, and is for the catalog's branch.
pub struct Open {
    pub subject: Subject,
    pub head: CommitId,
    author: AccountName,
    updated_at: Option<String>,
}

impl Open {
    fn pull_request(pull: PullRequest, branch: &str) -> Result<Option<Self>> {
        let author = AccountName::of_github_user(pull.user.as_ref().map_or("ghost", |user| &user.login))?;
        let open = Self {
            subject: Subject::PullRequest(pull.number),
            head: pull.head.sha,
            author,
            updated_at: pull.updated_at,
        };
        Ok((pull.state == "open" && pull.base.branch == branch).then_some(open))
    }

    fn merge_group((subject, head): (Subject, CommitId)) -> Self {
        Self { subject, head, author: AccountName::service(), updated_at: None }
    }

    fn seen_on(&self, ground: Digest) -> Digest {
        Digest::of_json(&(&self.head, &self.updated_at, ground))
    }
}

impl Checks<'_> {
    /// Adds a task for each subject that may have changed unseen, or for all.
    pub(super) async fn reconcile(&self, all: bool) -> Result<()> {
        let (database, remote) = (&self.service.database, self.service.remote()?);
        let (branch, ground, mut known) =
            (remote.branch().await?, self.service.ground().await?, database.open_subjects().await?);
        let mut open = Vec::from_iter(remote.merge_queue(&branch).await?.into_iter().map(Open::merge_group));
        for pull in self.client.list("/pulls", &[("state", "open"), ("base", &branch)], "").await? {
            open.extend(Open::pull_request(pull, &branch)?);
        }
        open.retain(|open| known.remove(&open.subject) != Some(open.seen_on(ground)) || all);
        database
            .add_tasks(&Vec::from_iter(open.into_iter().map(|open| open.subject).chain(known.into_keys())))
            .await?;
        database.forget_old_deliveries().await?;
        remote.tidy().await
    }

    /// Only a failure of the database is returned. After any other, the task comes due again.
    pub(super) async fn work_on(&self, task: &Task) -> Result<()> {
        let database = &self.service.database;
        match self.look(task).await {
            Ok(()) => Ok(database.finish_task(task).await?),
            Err(error) => {
                tracing::warn!("cannot check {} yet: {error:#}", task.subject);
                Ok(database.postpone_task(task).await?)
            }
        }
    }

    async fn look(&self, task: &Task) -> Result<()> {
        let database = &self.service.database;
        let Some(open) = self.open(&task.subject).await? else {
            database.close_check(&task.subject).await?;
            return self.service.remote()?.forget(&task.subject).await;
        };
        let current = database.current_check(&task.subject).await?;
        let reusable = current.as_ref().filter(|_| !task.rerun);
        let altered =
            current.iter().filter(|check| check.head == open.head).flat_map(Check::altered).collect();
        match self.fetch_and_plan(&open, reusable, altered).await {
            Ok(draft) => self.adopt(&open, draft, reusable).await,
            Err(error) => {
                // What was found of this very commit is worth more than word of a failure, unless it rests
                // on an approval, which may have been taken back.
                let has_an_answer =
                    current.is_some_and(|check| check.head == open.head && check.plan.approved_by.is_none());
                if task.failures >= QUIET_FAILURES && !has_an_answer {
                    let plan = Plan { obstacle: Some(format!("{error:#}")), ..Plan::default() };
                    self.adopt(
                        &open,
                        Draft { plan, jobs: Vec::new(), ground: self.service.ground().await? },
                        None,
                    )
                    .await?;
                }
                Err(error)
            }
        }
    }

    async fn open(&self, subject: &Subject) -> Result<Option<Open>> {
        let remote = self.service.remote()?;
        let branch = remote.branch().await?;
        let Subject::PullRequest(number) = subject else {
            let queue = remote.merge_queue(&branch).await?;
            return Ok(queue.into_iter().find(|(queued, _)| queued == subject).map(Open::merge_group));
        };
        let pull = self.client.find(&format!("/pulls/{number}")).await?;
        pull.map_or(Ok(None), |pull| Open::pull_request(pull, &branch))
    }

    /// `altered` are as in a [`Plan`].
    async fn fetch_and_plan(
        &self,
        open: &Open,
        reusable: Option<&Check>,
        altered: BTreeSet<StatementId>,
    ) -> Result<Draft> {
        let fetched = self.service.remote()?.fetch_head(&open.subject).await?;
        ensure!(fetched == open.head, "git has {} at {fetched}, and not at {}", open.subject, open.head);
        let plan = async |is_approved| {
            let mut draft =
                self.service.plan(&open.head, reusable, self.settings.total_time, is_approved).await?;
            draft.plan.held.extend(altered.iter().map(ToString::to_string));
            draft.plan.held.sort();
            draft.plan.altered = altered.clone();
            anyhow::Ok(draft)
        };
        let mut draft = plan(false).await?;
        if !draft.plan.held.is_empty() {
            let approver = self.approver(open, &draft.plan.held).await?;
            if approver.is_some() && !altered.is_empty() {
                draft = plan(true).await?;
            }
            draft.plan.approved_by = approver;
        } else if let Subject::PullRequest(number) = open.subject {
            // A later push may need an approval, and must not get one of these.
            self.reviews(number, &open.head).await?;
        }
        Ok(draft)
    }

    async fn adopt(&self, open: &Open, draft: Draft, current: Option<&Check>) -> Result<()> {
        let (database, seen) = (&self.service.database, open.seen_on(draft.ground));
        if let Some(same) = current.filter(|check| check.head == open.head && check.plan == draft.plan) {
            return Ok(database.keep_check(same.id, seen).await?);
        }
        let quota = matches!(open.subject, Subject::PullRequest(_)).then_some(self.settings.quota);
        let submissions = draft.jobs.iter().map(|(id, job)| {
            let upload =
                NewSubmission::upload(&open.author, &Scope::Public, job, proofhouse_catalog::filing(job)?);
            Ok((*id, NewSubmission { purpose: Purpose::PullRequest, quota, ..upload }))
        });
        let submissions = submissions.collect::<Result<Vec<_>>>()?;
        let new = NewCheck {
            subject: &open.subject,
            head: &open.head,
            plan: &draft.plan,
            seen,
            submissions: &submissions,
        };
        Ok(database.begin_check(&new).await?)
    }
}
