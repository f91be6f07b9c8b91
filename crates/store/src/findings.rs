//! Findings, from the verdict that opens one to its publishing.

use proofhouse_core::finding::{Delivery, DeliveryState, Finding, FindingId, FindingReport, FindingState};
use proofhouse_core::{AccountName, ClaimKind, Digest, HarnessId, Purpose, StatementId, SubmissionId};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;
use utoipa::ToSchema;

use crate::{AuditEntry, Database, Result, locks, mail};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FindingPage {
    pub items: Vec<Finding>,
    pub next: Option<FindingId>,
}

/// Makes a finding of a verdict that has just been written, under [`locks::project`], and queues its mail. The verdict is an accepted
/// refutation or counterexample that the catalog does not have, or a failure of the catalog's code.
/// An equal one is merged. Only its patches are taken up, to be mailed, and only if they are the first.
pub(crate) async fn open(
    connection: &mut PgConnection,
    submission: SubmissionId,
    statement: &StatementId,
    report: &FindingReport,
) -> Result<()> {
    // A sweep repeats what was accepted, but its fuzzer may get further than the first did.
    let found = sqlx::query!(
        r#"SELECT content AS "content!: Digest", harness AS "harness: HarnessId", account, purpose AS "purpose: Purpose"
           FROM results JOIN submissions ON id = submission
           WHERE (submission, statement) = ($1, $2) AND status IS NOT NULL AND revoked IS NULL
             AND (purpose IN ('request', 'upkeep') OR purpose = 'sweep' AND verdict = 'rejected')
             AND NOT (committed AND verdict = 'accepted') AND NOT is_in_catalog(statement, content)"#,
        submission.0,
        statement as _,
    );
    let Some(found) = found.fetch_optional(&mut *connection).await? else { return Ok(()) };
    let equal = sqlx::query!(
        r#"SELECT id AS "id!", state = 'private' AND report -> 'patches' = '{}' AS "lacks_patches!" FROM finding_states
           WHERE (statement, content) = ($1, $2) AND state <> 'revoked' AND (is_about_the_catalog OR state = 'published')
           ORDER BY created_at"#,
        statement as _,
        found.content as _,
    );
    let equal = equal.fetch_optional(&mut *connection).await?;

    let (id, is_news) = match &equal {
        None => {
            let insert = sqlx::query_scalar!(
                "INSERT INTO findings (statement, content, harness, submission, report) VALUES ($1, $2, $3, $4, $5) RETURNING id",
                statement as _,
                found.content as _,
                found.harness as _,
                submission.0,
                Json(report) as _,
            );
            (insert.fetch_one(&mut *connection).await?, true)
        }
        Some(equal) if equal.lacks_patches && !report.patches.is_empty() => {
            let add = sqlx::query!(
                "UPDATE findings SET patches_from = $2, report = jsonb_set(report, '{patches}', $3) WHERE id = $1",
                equal.id,
                submission.0,
                Json(&report.patches) as _,
            );
            add.execute(&mut *connection).await?;
            (equal.id, true)
        }
        Some(equal) if found.purpose == Purpose::Request => (equal.id, false),
        Some(_) => return Ok(()),
    };
    if is_news {
        mail::report_finding(&mut *connection, &found.harness, FindingId(id)).await?;
    }
    let what = if equal.is_some() { "an equal of finding" } else { "finding" };
    let deed = format!("sent {what} {id}, in submission {submission}");
    let log = sqlx::query!(
        "INSERT INTO audit_log (account, deed, finding) VALUES ($1, $2, $3)",
        found.account,
        deed,
        id
    );
    log.execute(connection).await.map(drop)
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
        let rows = sqlx::query!(
            r#"SELECT id AS "id!", statement AS "statement!: StatementId", claim AS "claim!: ClaimKind", state AS "state!: FindingState",
                      holds_project AS "holds_project!", submission AS "submission!", coalesce(patches_from, submission) AS "patches_from!",
                      report AS "report!: Json<FindingReport>", created_at AS "created_at!", published_at,
                      delivery AS "delivery!: DeliveryState", cause, delivered_to AS "delivered_to!",
                      ARRAY(SELECT id FROM results JOIN submissions ON id = results.submission
                            WHERE (statement, content) = (finding.statement, finding.content) AND (purpose = 'request' OR id = finding.submission)
                            ORDER BY decided_at) AS "submissions!: Vec<SubmissionId>"
               FROM finding_states finding, LATERAL (
                   SELECT state AS delivery, cause, delivered_to FROM mail WHERE mail.finding = finding.id ORDER BY created_at DESC LIMIT 1) newest
               WHERE ($1::uuid IS NULL OR id = $1) AND ($2::text IS NULL OR state = $2)
                 AND ($3::uuid IS NULL OR (created_at, id) < (SELECT created_at, id FROM findings WHERE id = $3))
               ORDER BY created_at DESC, id DESC LIMIT $4"#,
            id as _,
            state as _,
            after as _,
            i64::from(limit),
        );
        let findings = rows.map(|row| Finding {
            id: FindingId(row.id),
            statement: row.statement,
            claim: row.claim,
            state: row.state,
            holds_project: row.holds_project,
            submission: SubmissionId(row.submission),
            patches_from: SubmissionId(row.patches_from),
            submissions: row.submissions,
            report: row.report.0,
            delivery: Delivery { state: row.delivery, cause: row.cause, delivered_to: row.delivered_to },
            created_at: row.created_at,
            published_at: row.published_at,
        });
        findings.fetch_all(&self.pool).await
    }

    /// Oldest first.
    pub async fn finding_log(&self, id: FindingId) -> Result<Vec<AuditEntry>> {
        let entries = sqlx::query_as!(
            AuditEntry,
            "SELECT id, at, account, deed FROM audit_log WHERE finding = $1 ORDER BY id LIMIT 1000",
            id.0
        );
        entries.fetch_all(&self.pool).await
    }

    /// Does nothing to one that is published already.
    pub async fn publish_finding(&self, id: FindingId, maintainer: &AccountName) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        let project =
            sqlx::query_scalar!(r#"SELECT project AS "project!" FROM findings WHERE id = $1"#, id.0);
        let project = project.fetch_one(&mut *transaction).await?;
        locks::project(&mut transaction, &project).await?;
        sqlx::query!(
            "WITH finding AS (UPDATE findings SET published_at = now() WHERE id = $1 AND published_at IS NULL RETURNING *),
             sources AS (UPDATE results SET published = true WHERE (submission, statement) IN (SELECT submission, statement FROM finding))
             INSERT INTO audit_log (account, deed, finding)
             SELECT $2, format('published finding %s, about %s', id, statement), id FROM finding",
            id.0,
            maintainer.as_str(),
        )
        .execute(&mut *transaction)
        .await?;
        let refresh =
            sqlx::query!("SELECT refresh_projects(ARRAY[harness]) FROM findings WHERE id = $1", id.0);
        refresh.execute(&mut *transaction).await?;
        transaction.commit().await
    }

    pub async fn projects_with_private_findings(&self) -> Result<Vec<String>> {
        let projects = sqlx::query_scalar!(
            r#"SELECT DISTINCT project AS "project!" FROM finding_states WHERE state = 'private'"#
        );
        projects.fetch_all(&self.pool).await
    }

    /// Says whether a project's findings hold back the new proofs of all its harnesses, or only of their own.
    pub async fn set_hold(&self, project: &str, holds_project: bool) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        locks::project(&mut transaction, project).await?;
        let changed: Vec<String> =
            sqlx::query_scalar!("UPDATE findings SET holds_project = $2 WHERE project = $1 AND holds_project <> $2 RETURNING harness", project, holds_project)
                .fetch_all(&mut *transaction)
                .await?;
        if !changed.is_empty() {
            sqlx::query!("SELECT refresh_projects($1)", &changed).execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }
}
