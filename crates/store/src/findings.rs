//! Findings, from the verdict that opens one to its publishing.

use proofhouse_core::finding::{Finding, FindingId, FindingReport, FindingState};
use proofhouse_core::{AccountName, HarnessId, Purpose, StatementId, SubmissionId};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::{Json, Text};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::proofs::lock_verdicts;
use crate::{AuditEntry, Bytes32, Database, Result, mail};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FindingPage {
    pub items: Vec<Finding>,
    pub next: Option<FindingId>,
}

/// An accepted refutation or counterexample that the catalog does not have, or a failure of the catalog's code.
#[derive(sqlx::FromRow)]
struct Found {
    content: Bytes32,
    harness: Text<HarnessId>,
    account: String,
    purpose: Text<Purpose>,
}

/// A finding with the same statement and content.
#[derive(sqlx::FromRow)]
struct Equal {
    id: Uuid,
    state: Text<FindingState>,
    report: Json<FindingReport>,
}

/// Makes a finding of a verdict that has just been written, under [`lock_verdicts`], and queues its mail.
/// An equal one is merged. Only its patches are taken up, to be mailed, and only if they are the first.
pub(crate) async fn open(
    connection: &mut PgConnection,
    submission: SubmissionId,
    statement: &StatementId,
    report: &FindingReport,
) -> Result<()> {
    // A sweep repeats what was accepted, but its fuzzer may get further than the first did.
    let found = sqlx::query_as::<_, Found>(
        "SELECT content, harness, account, purpose FROM results JOIN submissions ON id = submission
         WHERE (submission, statement) = ($1, $2) AND status IS NOT NULL AND revoked IS NULL
           AND (purpose IN ('request', 'upkeep') OR purpose = 'sweep' AND verdict = 'rejected')
           AND NOT (committed AND verdict = 'accepted') AND NOT is_in_catalog(statement, content)",
    );
    let found = found.bind(submission.0).bind(Text(statement)).fetch_optional(&mut *connection).await?;
    let Some(found) = found else { return Ok(()) };
    let equal: Option<Equal> = sqlx::query_as(
        "SELECT id, state, report FROM finding_states
         WHERE (statement, content) = ($1, $2) AND state <> 'revoked' AND (is_about_the_catalog OR state = 'published')
         ORDER BY created_at",
    )
    .bind(Text(statement))
    .bind(found.content)
    .fetch_optional(&mut *connection)
    .await?;

    let (id, is_news) = match &equal {
        None => {
            let insert = "INSERT INTO findings (statement, content, harness, submission, report) VALUES ($1, $2, $3, $4, $5) RETURNING id";
            let insert =
                sqlx::query_scalar(insert).bind(Text(statement)).bind(found.content).bind(&found.harness);
            (insert.bind(submission.0).bind(Json(report)).fetch_one(&mut *connection).await?, true)
        }
        Some(equal)
            if equal.state.0 == FindingState::Private
                && equal.report.patches.is_empty()
                && !report.patches.is_empty() =>
        {
            let add = "UPDATE findings SET patches_from = $2, report = jsonb_set(report, '{patches}', $3) WHERE id = $1";
            sqlx::query(add)
                .bind(equal.id)
                .bind(submission.0)
                .bind(Json(&report.patches))
                .execute(&mut *connection)
                .await?;
            (equal.id, true)
        }
        Some(equal) if found.purpose.0 == Purpose::Request => (equal.id, false),
        Some(_) => return Ok(()),
    };
    if is_news {
        mail::report_finding(&mut *connection, &found.harness, FindingId(id)).await?;
    }
    let what = if equal.is_some() { "an equal of finding" } else { "finding" };
    let log = sqlx::query("INSERT INTO audit_log (account, deed, finding) VALUES ($1, $2, $3)");
    let deed = format!("sent {what} {id}, in submission {submission}");
    log.bind(found.account).bind(deed).bind(id).execute(connection).await.map(drop)
}

impl Database {
    /// Up to `limit` findings that are older than `after`, newest first.
    pub async fn findings(
        &self,
        state: Option<FindingState>,
        after: Option<FindingId>,
        limit: u32,
    ) -> Result<FindingPage> {
        let mut items = self.select_findings(None, state, after, limit + 1).await?;
        let has_more = items.len() > limit as usize;
        items.truncate(limit as usize);
        Ok(FindingPage { next: items.last().filter(|_| has_more).map(|last| last.id), items })
    }

    pub async fn finding(&self, id: FindingId) -> Result<Option<Finding>> {
        Ok(self.select_findings(Some(id), None, None, 1).await?.pop())
    }

    async fn select_findings(
        &self,
        id: Option<FindingId>,
        state: Option<FindingState>,
        after: Option<FindingId>,
        limit: u32,
    ) -> Result<Vec<Finding>> {
        let rows: Vec<Json<Finding>> = sqlx::query_scalar(
            "SELECT to_jsonb(finding) - 'report' || report || jsonb_build_object(
                 'patches_from', coalesce(patches_from, submission),
                 'submissions', ARRAY(
                     SELECT id FROM results JOIN submissions ON id = results.submission
                     WHERE (statement, content) = (finding.statement, finding.content)
                       AND (purpose = 'request' OR id = finding.submission)
                     ORDER BY decided_at),
                 'delivery', (SELECT to_jsonb(mail) FROM mail WHERE mail.finding = finding.id ORDER BY created_at DESC LIMIT 1))
             FROM finding_states finding
             WHERE ($1::uuid IS NULL OR id = $1) AND ($2::text IS NULL OR state = $2)
               AND ($3::uuid IS NULL OR (created_at, id) < (SELECT created_at, id FROM findings WHERE id = $3))
             ORDER BY created_at DESC, id DESC LIMIT $4",
        )
        .bind(id.map(|id| id.0))
        .bind(state.map(Text))
        .bind(after.map(|id| id.0))
        .bind(i64::from(limit))
        .fetch_all(&self.pool)
        .await?;
        Ok(rows.into_iter().map(|row| row.0).collect())
    }

    /// Oldest first.
    pub async fn finding_log(&self, id: FindingId) -> Result<Vec<AuditEntry>> {
        let entries = sqlx::query_as("SELECT * FROM audit_log WHERE finding = $1 ORDER BY id LIMIT 1000");
        entries.bind(id.0).fetch_all(&self.pool).await
    }

    /// Does nothing to one that is published already.
    pub async fn publish_finding(&self, id: FindingId, maintainer: &AccountName) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        lock_verdicts(&mut transaction).await?;
        sqlx::query(
            "WITH finding AS (UPDATE findings SET published_at = now() WHERE id = $1 AND published_at IS NULL RETURNING *),
             sources AS (UPDATE results SET published = true WHERE (submission, statement) IN (SELECT submission, statement FROM finding))
             INSERT INTO audit_log (account, deed, finding)
             SELECT $2, format('published finding %s, about %s', id, statement), id FROM finding",
        )
        .bind(id.0)
        .bind(maintainer.as_str())
        .execute(&mut *transaction)
        .await?;
        let refresh = sqlx::query("SELECT refresh_projects(ARRAY[harness]) FROM findings WHERE id = $1");
        refresh.bind(id.0).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    pub async fn projects_with_private_findings(&self) -> Result<Vec<String>> {
        let projects =
            sqlx::query_scalar("SELECT DISTINCT project FROM finding_states WHERE state = 'private'");
        projects.fetch_all(&self.pool).await
    }

    /// Says whether a project's findings hold back the new proofs of all its harnesses, or only of their own.
    pub async fn set_hold(&self, project: &str, holds_project: bool) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        lock_verdicts(&mut transaction).await?;
        let changed: Vec<String> =
            sqlx::query_scalar("UPDATE findings SET holds_project = $2 WHERE project = $1 AND holds_project <> $2 RETURNING harness")
                .bind(project)
                .bind(holds_project)
                .fetch_all(&mut *transaction)
                .await?;
        if !changed.is_empty() {
            sqlx::query("SELECT refresh_projects($1)").bind(changed).execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }
}
