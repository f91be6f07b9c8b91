//! Which proofs are due for a new verdict.
//!
//! It is always worked out from the tables, so a crash loses no part of a re-judging or a sweep.

use std::time::Duration;

use proofhouse_core::step::Limits;
use proofhouse_core::{AccountName, ClaimResult, HarnessId, ImageId, Purpose, StatementId, SubmissionId};
use serde::{Deserialize, Serialize};
use sqlx::PgTransaction;
use sqlx::types::{Json, Text};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Database, Result};

/// How long the service waits before it tries again what it could not judge.
const RETRY_AFTER: Duration = Duration::from_hours(1);
const UPKEEP_LOCK: i64 = 0x7570_6b65_6570;

#[derive(Clone, Copy, Debug)]
pub enum Errand {
    /// Committed and accepted proofs that have no verdict under the current basis. Revoked ones are among them,
    /// since the term by which they are known again can change with the basis.
    Rejudge,
    /// Standing proofs that have no verdict in this image.
    Preview(ImageId),
    /// Standing proofs that the latest sweep has not come to.
    Sweep,
}

impl Errand {
    pub fn purpose(self) -> Purpose {
        match self {
            Self::Rejudge => Purpose::Upkeep,
            Self::Preview(_) => Purpose::Preview,
            Self::Sweep => Purpose::Sweep,
        }
    }

    pub fn image(self) -> Option<ImageId> {
        if let Self::Preview(image) = self { Some(image) } else { None }
    }
}

/// Claims that go into one new submission.
#[derive(Debug)]
pub struct Due {
    pub harness: HarnessId,
    pub account: AccountName,
    /// The upload that has the files. `None` for those of the catalog.
    pub upload: Option<SubmissionId>,
    pub are_counterexamples: bool,
    pub statements: Vec<StatementId>,
}

/// How the standing proofs fare in another image.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Preview {
    pub image: ImageId,
    pub pending: u32,
    pub accepted: u32,
    pub broken: Vec<Broken>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Broken {
    pub submission: SubmissionId,
    #[serde(flatten)]
    pub result: ClaimResult,
}

impl Database {
    /// Keeps two servers from queueing the same work. The turn ends when the result is dropped.
    pub async fn upkeep_turn(&self) -> Result<PgTransaction<'static>> {
        let mut transaction = self.pool.begin().await?;
        sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(UPKEEP_LOCK).execute(&mut *transaction).await?;
        Ok(transaction)
    }

    /// A proof that reached a limit is due again once `limits`, or the largest worker, allow more. One that did not
    /// compile is due with each sweep, since a busy host can be the cause.
    pub async fn due(&self, errand: Errand, limits: Limits) -> Result<Vec<Due>> {
        type Row = (Text<HarnessId>, Text<AccountName>, Option<Uuid>, bool, Json<Vec<StatementId>>);
        let rows: Vec<Row> = sqlx::query_as(
            "WITH proofs (harness, statement, proof, sources, is_run, account, upload) AS (
                 SELECT harness, statements.id, committed, sources, false, $3, NULL::uuid
                 FROM statements JOIN harnesses ON harnesses.id = harness WHERE committed IS NOT NULL
                 UNION ALL
                 SELECT harness, id, committed_run, run_sources, true, $3, NULL FROM statements WHERE committed_run IS NOT NULL
                 UNION ALL (
                     SELECT DISTINCT ON (statement, proof, account)
                            harness, statement, proof, current_sources, claim = 'counterexample', account, submission
                     FROM acceptances WHERE NOT committed AND status IS NOT NULL ORDER BY statement, proof, account, decided_at)
                 UNION ALL (
                     SELECT DISTINCT ON (statement, content) harness, statement, proof, current_sources, false, account, submission
                     FROM placed_results
                     WHERE revoked IS NOT NULL AND essence IS NULL AND engine = 'rocq' AND catalog_status = 'open'
                       AND (committed AND NOT in_repository OR purpose = 'pull_request')
                     ORDER BY statement, content, decided_at)
             )
             SELECT proofs.harness, proofs.account, upload, is_run, jsonb_agg(statement)
             FROM proofs, service, usable_checkers target
             WHERE coalesce(target.image = $2, is_active)
               AND ($1 = 'upkeep' OR EXISTS (
                   SELECT FROM standing_results standing
                   WHERE (standing.statement, standing.proof) = (proofs.statement, proofs.proof)
                     AND ($1 <> 'sweep' OR decided_at < sweep_began)))
               AND NOT EXISTS (
                   SELECT FROM results tried JOIN submissions ON submissions.id = tried.submission
                   WHERE (tried.statement, tried.proof, submissions.account) = (proofs.statement, proofs.proof, proofs.account)
                     AND tried.sources = proofs.sources AND committed = (upload IS NULL)
                     AND (purpose = 'sweep') = ($1 = 'sweep') AND purpose <> 'pull_request'
                     AND CASE WHEN verdict IS NULL THEN coalesce(submissions.image, service.image) = target.image
                              WHEN $1 = 'sweep' THEN decided_at >= sweep_began
                              WHEN checker <> current_checker(engine, target.digest) THEN false
                              WHEN reason IN ('time_limit', 'memory_limit') THEN job #> '{policy,limits}' = $5
                              WHEN reason = 'compile_error' THEN decided_at >= sweep_began
                              WHEN verdict IN ('accepted', 'rejected') THEN true
                              WHEN largest_worker IS NULL THEN decided_at > greatest(retry_before, now() - $4)
                              ELSE decided_at > retry_before AND job #> '{policy,limits}' = $5
                                   AND NOT EXISTS (SELECT FROM workers WHERE memory > largest_worker)
                         END)
             GROUP BY 1, 2, 3, 4",
        )
        .bind(Text(errand.purpose()))
        .bind(errand.image().map(|image| image.0.bytes()))
        .bind(AccountName::service().as_str())
        .bind(RETRY_AFTER)
        .bind(Json(limits))
        .fetch_all(&self.pool)
        .await?;
        let due = |(harness, account, upload, are_counterexamples, statements): Row| Due {
            are_counterexamples,
            harness: harness.0,
            account: account.0,
            upload: upload.map(SubmissionId),
            statements: statements.0,
        };
        Ok(rows.into_iter().map(due).collect())
    }

    /// Begins a sweep if the last one began at least `interval` ago.
    pub async fn begin_sweep(&self, interval: Duration) -> Result<()> {
        let begin = "UPDATE service SET sweep_began = now() WHERE sweep_began + $1 <= now() RETURNING pg_notify('proofhouse', 'upkeep')";
        sqlx::query(begin).bind(Duration::from_secs(interval.as_secs())).execute(&self.pool).await.map(drop)
    }

    /// The submissions of the latest sweep, and any of an earlier one that it waits for.
    pub async fn latest_sweep(&self) -> Result<Vec<SubmissionId>> {
        let ids = sqlx::query_scalar(
            "SELECT id FROM submissions, service WHERE purpose = 'sweep' AND coalesce(finished_at >= sweep_began, true)
             ORDER BY created_at",
        );
        Ok(ids.fetch_all(&self.pool).await?.into_iter().map(SubmissionId).collect())
    }

    /// Makes what could not be judged due again, without the usual wait.
    pub async fn retry_errors(&self) -> Result<()> {
        let retry = "UPDATE service SET retry_before = now() RETURNING pg_notify('proofhouse', 'upkeep')";
        sqlx::query(retry).execute(&self.pool).await.map(drop)
    }

    pub async fn preview(&self, image: ImageId) -> Result<Preview> {
        let preview = sqlx::query_scalar(
            "WITH latest AS (
                 SELECT tried.*
                 FROM (SELECT DISTINCT statement, proof, sources FROM standing_results) standing
                 LEFT JOIN LATERAL (
                     SELECT submission, verdict, to_jsonb(results) - 'evidence' || jsonb_build_object('basis', basis(results)) AS result FROM results
                     WHERE (statement, proof, sources) = (standing.statement, standing.proof, standing.sources)
                       AND checker = current_checker(engine, (SELECT digest FROM usable_checkers WHERE image = $1))
                     ORDER BY verdict = 'accepted' DESC, decided_at DESC LIMIT 1
                 ) tried ON true
             )
             SELECT jsonb_build_object(
                 'image', encode($1, 'hex'),
                 'pending', count(*) FILTER (WHERE verdict IS NULL),
                 'accepted', count(*) FILTER (WHERE verdict = 'accepted'),
                 'broken', coalesce(jsonb_agg(result ORDER BY result ->> 'statement') FILTER (WHERE verdict <> 'accepted'), '[]'))
             FROM latest",
        );
        preview.bind(image.0.bytes()).fetch_one(&self.pool).await.map(|Json(preview)| preview)
    }
}
