//! Which proofs are due for a new verdict.
//!
//! It is always worked out from the tables, so a crash loses no part of a re-judging or a sweep.

use std::time::Duration;

use proofhouse_core::step::Limits;
use proofhouse_core::{
    AccountName, ClaimResult, HarnessId, ImageId, Purpose, StatementId, SubmissionId, Verdict,
};
use serde::{Deserialize, Serialize};
use sqlx::PgTransaction;
use sqlx::types::Json;
use utoipa::ToSchema;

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
        sqlx::query!("SELECT pg_advisory_xact_lock($1)", UPKEEP_LOCK).execute(&mut *transaction).await?;
        Ok(transaction)
    }

    /// A proof that reached a limit is due again once `limits`, or the largest worker, allow more. One that did not
    /// compile is due with each sweep, since a busy host can be the cause.
    pub async fn due(&self, errand: Errand, limits: Limits) -> Result<Vec<Due>> {
        sqlx::query_as!(
            Due,
            r#"WITH proofs (harness, statement, proof, sources, is_run, account, upload) AS (
                 SELECT harness, statements.id, committed, sources, false, $3::text, NULL::uuid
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
                     WHERE revoked IS NOT NULL AND essence IS NULL AND screened IS NOT NULL AND catalog_status = 'open'
                       AND (committed AND NOT in_repository OR purpose = 'pull_request')
                     ORDER BY statement, content, decided_at)
             )
             SELECT proofs.harness AS "harness!: HarnessId", proofs.account AS "account!: AccountName", upload AS "upload: SubmissionId",
                    is_run AS "are_counterexamples!", array_agg(statement) AS "statements!: Vec<StatementId>"
             FROM proofs, service
             WHERE EXISTS (SELECT FROM usable_toolchains WHERE coalesce(image = $2, is_active))
               AND ($1 = 'upkeep' OR EXISTS (
                   SELECT FROM standing_results standing
                   WHERE (standing.statement, standing.proof) = (proofs.statement, proofs.proof)
                     AND ($1 <> 'sweep' OR decided_at < sweep_began)))
               AND NOT EXISTS (
                   SELECT FROM results tried JOIN submissions ON submissions.id = tried.submission
                   WHERE (tried.statement, tried.proof, submissions.account) = (proofs.statement, proofs.proof, proofs.account)
                     AND tried.sources = proofs.sources AND committed = (upload IS NULL)
                     AND (purpose = 'sweep') = ($1 = 'sweep') AND purpose <> 'pull_request'
                     AND CASE WHEN verdict IS NULL THEN current_checker(engine, image_name, image) = current_checker(engine, image_name, $2)
                              WHEN $1 = 'sweep' THEN decided_at >= sweep_began
                              WHEN checker <> current_checker(engine, image_name, $2) THEN false
                              WHEN reason IN ('time_limit', 'memory_limit') THEN job #> '{policy,limits}' = $5
                              WHEN reason = 'compile_error' THEN decided_at >= sweep_began
                              WHEN verdict IN ('accepted', 'rejected') THEN true
                              WHEN largest_worker IS NULL THEN decided_at > greatest(retry_before, now() - $4::interval)
                              ELSE decided_at > retry_before AND job #> '{policy,limits}' = $5
                                   AND NOT EXISTS (SELECT FROM workers WHERE memory > largest_worker)
                         END)
             GROUP BY 1, 2, 3, 4"#,
            errand.purpose() as _,
            errand.image() as _,
            AccountName::service() as _,
            RETRY_AFTER as _,
            Json(limits) as _,
        )
        .fetch_all(&self.pool)
        .await
    }

    /// Begins a sweep if the last one began at least `interval` ago.
    pub async fn begin_sweep(&self, interval: Duration) -> Result<()> {
        let begin = sqlx::query!(
            "UPDATE service SET sweep_began = now() WHERE sweep_began + $1 <= now() RETURNING pg_notify('proofhouse', 'upkeep')",
            Duration::from_secs(interval.as_secs()) as _,
        );
        begin.execute(&self.pool).await.map(drop)
    }

    /// The submissions of the latest sweep, and any of an earlier one that it waits for.
    pub async fn latest_sweep(&self) -> Result<Vec<SubmissionId>> {
        let ids = sqlx::query_scalar!(
            "SELECT id FROM submissions, service WHERE purpose = 'sweep' AND coalesce(finished_at >= sweep_began, true)
             ORDER BY created_at");
        Ok(ids.fetch_all(&self.pool).await?.into_iter().map(SubmissionId).collect())
    }

    /// Makes what could not be judged due again, without the usual wait.
    pub async fn retry_errors(&self) -> Result<()> {
        sqlx::query!("UPDATE service SET retry_before = now() RETURNING pg_notify('proofhouse', 'upkeep')")
            .execute(&self.pool)
            .await
            .map(drop)
    }

    pub async fn preview(&self, image: ImageId) -> Result<Preview> {
        let latest = sqlx::query!(
            r#"SELECT standing.statement AS "statement!: StatementId", submission AS "submission?: SubmissionId", verdict AS "verdict?: Verdict"
               FROM (SELECT DISTINCT statement, proof, sources FROM standing_results) standing
               LEFT JOIN LATERAL (
                   SELECT submission, verdict FROM results
                   WHERE (statement, proof, sources) = (standing.statement, standing.proof, standing.sources)
                     AND checker = current_checker(engine, image_name, $1)
                   ORDER BY verdict = 'accepted' DESC, decided_at DESC LIMIT 1
               ) tried ON true
               ORDER BY 1"#,
            image as _,
        );
        let mut preview = Preview { image, pending: 0, accepted: 0, broken: Vec::new() };
        for row in latest.fetch_all(&self.pool).await? {
            match row.submission.zip(row.verdict) {
                None => preview.pending += 1,
                Some((_, Verdict::Accepted)) => preview.accepted += 1,
                Some((submission, _)) => {
                    let own = self
                        .results(submission)
                        .await?
                        .into_iter()
                        .filter(|result| result.statement == row.statement);
                    preview.broken.extend(own.map(|result| Broken { submission, result }));
                }
            }
        }
        Ok(preview)
    }
}
