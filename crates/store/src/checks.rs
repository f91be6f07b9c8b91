//! The checks of pull requests. A check's plan never changes: a new check takes its place.

use std::collections::HashMap;

use proofhouse_core::pull_request::{Check, CheckId, Plan, Subject};
use proofhouse_core::{
    AccountName, CommitId, Diagnostic, Digest, HarnessId, Reason, StatementId, SubmissionId,
};
use sqlx::types::Json;
use sqlx::{PgExecutor, PgTransaction};
use uuid::Uuid;

use crate::{Database, NewSubmission, Result, json, submissions};

pub struct NewCheck<'a> {
    pub subject: &'a Subject,
    pub head: &'a CommitId,
    pub plan: &'a Plan,
    pub seen: Digest,
    /// Those of the plan's submissions that do not exist yet.
    pub submissions: &'a [(SubmissionId, NewSubmission<'a>)],
}

impl Database {
    pub async fn check(&self, id: CheckId) -> Result<Option<Check>> {
        let found = sqlx::query!(
            r#"SELECT subject AS "subject: Subject", head AS "head: CommitId", plan AS "plan: Json<Plan>", current, created_at
               FROM checks WHERE id = $1"#,
            id.0,
        );
        let Some(row) = found.fetch_optional(&self.pool).await? else { return Ok(None) };
        let mut check = Check {
            id,
            subject: row.subject,
            head: row.head,
            plan: row.plan.0,
            current: row.current,
            created_at: row.created_at,
            submissions: Vec::new(),
        };
        for submission in Vec::from_iter(check.plan.submissions()) {
            check.submissions.extend(self.submission(submission).await?);
        }
        // A check is public, and a failing input may be one for the code on the base branch too.
        for result in check.submissions.iter_mut().flat_map(|submission| &mut submission.results) {
            result.diagnostics = result.diagnostics.drain(..).map(Diagnostic::without_values).collect();
            if result.reason == Some(Reason::PropertyFails)
                && self.is_committed_with_no_status(&result.statement).await?
            {
                let note = "where it fails is not shown in public, since the base branch's code has no status; `proofhouse check` shows it";
                result.diagnostics = vec![Diagnostic::new(note)];
            }
        }
        Ok(Some(check))
    }

    async fn is_committed_with_no_status(&self, statement: &StatementId) -> Result<bool> {
        let ask = sqlx::query_scalar!(
            "SELECT id FROM statements WHERE id = $1 AND committed IS NOT NULL AND proof IS NULL",
            statement as _
        );
        Ok(ask.fetch_optional(&self.pool).await?.is_some())
    }

    pub async fn current_check(&self, subject: &Subject) -> Result<Option<Check>> {
        let id = sqlx::query_scalar!("SELECT id FROM checks WHERE subject = $1 AND current", subject as _);
        match id.fetch_optional(&self.pool).await? {
            Some(id) => self.check(CheckId(id)).await,
            None => Ok(None),
        }
    }

    /// The newest current checks.
    pub async fn current_checks(&self, limit: u32) -> Result<Vec<Check>> {
        let ids = sqlx::query_scalar!(
            "SELECT id FROM checks WHERE current ORDER BY created_at DESC LIMIT $1",
            i64::from(limit)
        );
        let mut checks = Vec::new();
        for id in ids.fetch_all(&self.pool).await? {
            checks.extend(self.check(CheckId(id)).await?);
        }
        Ok(checks)
    }

    /// The subjects that have a current check, each with how things stood at the last look.
    pub async fn open_subjects(&self) -> Result<HashMap<Subject, Digest>> {
        let rows = sqlx::query!(
            r#"SELECT subject AS "subject: Subject", seen AS "seen: Digest" FROM checks WHERE current"#
        );
        Ok(rows.fetch_all(&self.pool).await?.into_iter().map(|row| (row.subject, row.seen)).collect())
    }

    /// Says that a look has found no reason for a new check.
    pub async fn keep_check(&self, id: CheckId, seen: Digest) -> Result<()> {
        let keep = sqlx::query!("UPDATE checks SET seen = $2 WHERE id = $1", id.0, seen as _);
        keep.execute(&self.pool).await.map(drop)
    }

    /// Takes the place of the subject's current check, and cancels what only that one needed.
    pub async fn begin_check(&self, new: &NewCheck<'_>) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        let needed = Vec::from_iter(new.plan.submissions().map(|id| id.0));
        let old = supersede(&mut transaction, new.subject, None, &needed).await?;
        if let Some(left) = old.filter(|old| old != new.head) {
            repeat_others(&mut transaction, &left).await?;
        }
        for (id, submission) in new.submissions {
            submissions::insert(&mut *transaction, *id, submission).await?;
        }
        sqlx::query!(
            "INSERT INTO checks (id, subject, head, plan, submissions, seen) VALUES ($1, $2, $3, $4::text::json, $5, $6)
             RETURNING pg_notify('proofhouse', 'github')",
            CheckId::random().0,
            new.subject as _,
            new.head.as_str(),
            json(new.plan),
            &needed,
            new.seen as _,
        )
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await
    }

    pub async fn close_check(&self, subject: &Subject) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        close(&mut transaction, subject, None).await?;
        transaction.commit().await
    }

    pub async fn subjects_at(&self, head: &CommitId) -> Result<Vec<Subject>> {
        subjects_at(&self.pool, head, false).await
    }

    pub async fn rerun_check(&self, check: &Check) -> Result<()> {
        add_tasks(&self.pool, [&check.subject], true).await
    }

    pub async fn approve(&self, head: &CommitId, maintainer: &AccountName) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        let approve = sqlx::query!(
            "INSERT INTO approvals VALUES ($1, $2) ON CONFLICT DO NOTHING",
            head.as_str(),
            maintainer.as_str()
        );
        approve.execute(&mut *transaction).await?;
        look_again(&mut transaction, head, false).await?;
        transaction.commit().await
    }

    pub async fn approver(&self, head: &CommitId) -> Result<Option<AccountName>> {
        let account = sqlx::query_scalar!(
            r#"SELECT account AS "account: AccountName" FROM approvals WHERE head = $1"#,
            head.as_str()
        );
        account.fetch_optional(&self.pool).await
    }

    /// Those of GitHub's reviews that were seen before, each with the commit that it is known to be about.
    pub async fn reviewed_heads(&self, reviews: &[i64]) -> Result<HashMap<i64, Option<CommitId>>> {
        let known =
            sqlx::query!(r#"SELECT id, head AS "head: CommitId" FROM reviews WHERE id = ANY ($1)"#, reviews);
        Ok(known.fetch_all(&self.pool).await?.into_iter().map(|row| (row.id, row.head)).collect())
    }

    /// The first word on a review stands.
    pub async fn note_review(&self, review: i64, head: Option<&CommitId>) -> Result<()> {
        let note =
            sqlx::query!("INSERT INTO reviews VALUES ($1, $2) ON CONFLICT DO NOTHING", review, head as _);
        note.execute(&self.pool).await.map(drop)
    }

    /// The axioms of each of a harness's committed proofs that has been accepted.
    pub async fn committed_axioms(&self, harness: &HarnessId) -> Result<HashMap<StatementId, Vec<String>>> {
        let rows = sqlx::query!(
            r#"SELECT DISTINCT ON (id) id AS "id: StatementId", axioms FROM statements JOIN results ON (statement, results.proof) = (id, committed)
               WHERE harness = $1 AND verdict = 'accepted' ORDER BY id, decided_at DESC"#,
            harness as _,
        );
        Ok(rows.fetch_all(&self.pool).await?.into_iter().map(|row| (row.id, row.axioms)).collect())
    }
}

/// Ends a subject's current check, if it is at `head` or that is `None`.
pub(crate) async fn close(
    transaction: &mut PgTransaction<'_>,
    subject: &Subject,
    head: Option<&CommitId>,
) -> Result<()> {
    match supersede(transaction, subject, head, &[]).await? {
        Some(left) => repeat_others(transaction, &left).await,
        None => Ok(()),
    }
}

/// Returns the commit of the check that it ends.
async fn supersede(
    transaction: &mut PgTransaction<'_>,
    subject: &Subject,
    head: Option<&CommitId>,
    still_needed: &[Uuid],
) -> Result<Option<CommitId>> {
    let end = sqlx::query!(
        r#"UPDATE checks SET current = false WHERE subject = $1 AND current AND coalesce(head = $2, true)
           RETURNING head AS "head: CommitId", submissions, pg_notify('proofhouse', 'github')"#,
        subject as _,
        head as _,
    );
    let Some(ended) = end.fetch_optional(&mut **transaction).await? else { return Ok(None) };
    for id in ended.submissions.into_iter().filter(|id| !still_needed.contains(id)) {
        submissions::cancel(transaction, SubmissionId(id)).await?;
    }
    Ok(Some(ended.head))
}

/// GitHub keeps results by commit, so a subject that leaves one may have hidden another's result.
async fn repeat_others(transaction: &mut PgTransaction<'_>, left: &CommitId) -> Result<()> {
    let hidden = subjects_at(&mut **transaction, left, true).await?;
    add_tasks(&mut **transaction, &hidden, true).await
}

/// Adds a task for each subject that is at `head`.
pub(crate) async fn look_again(
    transaction: &mut PgTransaction<'_>,
    head: &CommitId,
    rerun: bool,
) -> Result<()> {
    let subjects = subjects_at(&mut **transaction, head, false).await?;
    add_tasks(&mut **transaction, &subjects, rerun).await
}

/// Has the checks run again that rest on one of `submissions`.
pub(crate) async fn rerun_those_with(
    transaction: &mut PgTransaction<'_>,
    submissions: &[Uuid],
) -> Result<()> {
    let subjects = sqlx::query_scalar!(
        r#"SELECT subject AS "subject: Subject" FROM checks WHERE current AND submissions && $1"#,
        submissions
    );
    let subjects = subjects.fetch_all(&mut **transaction).await?;
    add_tasks(&mut **transaction, &subjects, true).await
}

async fn subjects_at(
    executor: impl PgExecutor<'_>,
    head: &CommitId,
    settled_only: bool,
) -> Result<Vec<Subject>> {
    let subjects = sqlx::query_scalar!(
        r#"SELECT subject AS "subject: Subject" FROM checks WHERE head = $1 AND current AND (settled OR NOT $2) ORDER BY 1"#,
        head.as_str(),
        settled_only,
    );
    subjects.fetch_all(executor).await
}

/// Has each subject looked at again whose check has this submission.
pub(crate) async fn plan_again(transaction: &mut PgTransaction<'_>, submission: SubmissionId) -> Result<()> {
    let subjects = sqlx::query_scalar!(
        r#"SELECT subject AS "subject: Subject" FROM checks WHERE current AND $1 = ANY (submissions)"#,
        submission.0
    );
    let subjects = subjects.fetch_all(&mut **transaction).await?;
    add_tasks(&mut **transaction, &subjects, false).await
}

pub(crate) async fn add_tasks(
    executor: impl PgExecutor<'_>,
    subjects: impl IntoIterator<Item = &Subject>,
    rerun: bool,
) -> Result<()> {
    sqlx::query!(
        "INSERT INTO github_tasks AS task (subject, rerun) SELECT DISTINCT unnest($1::text[]), $2::boolean ORDER BY 1
         ON CONFLICT (subject) DO UPDATE
         SET rerun = task.rerun OR $2, version = task.version + 1, due_at = least(task.due_at, now())
         RETURNING pg_notify('proofhouse', 'github')",
        &Vec::from_iter(subjects.into_iter().map(ToString::to_string)),
        rerun,
    )
    .execute(executor)
    .await
    .map(drop)
}
