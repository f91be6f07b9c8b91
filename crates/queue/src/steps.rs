//! Steps, as the driver of a submission sees them: look up, queue, wait, withdraw.

use std::collections::HashMap;
use std::time::Duration;

use bytesize::ByteSize;
use chrono::{DateTime, Utc};
use proofhouse_core::step::{Ending, InputSet, InputsId, Outcome, Step, StepKey, StepKind, Usage};
use proofhouse_core::{Digest, Files, Policy, Progress, SubmissionId};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgTransaction, Result};
use utoipa::ToSchema;

use crate::{Lease, Queue, Scope, StepId, TraceParent, brief_transaction};

/// For a step that another lane waits for too, which must not wait behind the backlog of the lane that it is in.
const HEAD_START: Duration = Duration::from_hours(30 * 24);

/// Whoever asks for a submission's steps.
#[derive(Debug)]
pub struct Driver {
    pub submission: SubmissionId,
    pub lease: Lease,
    pub scope: Scope,
    /// Submissions of one group share their estimates, and lose their cache entries together.
    pub group: String,
}

/// What a driver has worked out since it last wrote.
pub struct Advance<'a> {
    pub policy: &'a Policy,
    pub progress: Progress,
    /// The estimated time to the verdicts.
    pub remaining: Duration,
    /// Each with the least memory to run it with.
    pub steps: &'a [(StepKey, &'a Step, ByteSize)],
    /// The sets that those steps reach, less any that were stored before.
    pub inputs: &'a [(InputsId, InputSet)],
}

#[derive(Debug)]
pub enum StepState {
    Pending,
    Ended(Outcome),
    /// Cancelled, evicted, or ended at the shorter time limit of another submission.
    Dropped,
}

/// A step that ran, or is to run, for a submission.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct StepRecord {
    pub kind: StepKind,
    pub subject: String,
    pub state: String,
    pub worker: Option<String>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
    pub usage: Option<Usage>,
    #[serde(skip_serializing)]
    pub log: Option<Digest>,
}

impl Queue {
    /// The cache entries that `scope` may use. Where it has several for a key, the oldest stands.
    pub async fn cached_steps(&self, scope: &Scope, keys: &[StepKey]) -> Result<HashMap<StepKey, Outcome>> {
        if keys.is_empty() {
            return Ok(HashMap::new());
        }
        let rows = sqlx::query!(
            r#"WITH found AS (
                 SELECT wanted, entry.* FROM unnest($1::bytea[]) wanted, LATERAL (
                     SELECT id, outcome, used_at FROM steps WHERE key = wanted AND scope = ANY ($2) AND state = 'succeeded'
                     ORDER BY finished_at LIMIT 1
                 ) entry
             ),
             used AS (
                 UPDATE steps SET used_at = now() WHERE id IN (
                     SELECT id FROM steps WHERE id = ANY (ARRAY(SELECT id FROM found WHERE used_at < now() - interval '1 day'))
                     FOR UPDATE SKIP LOCKED)
             )
             SELECT wanted AS "key!: StepKey", outcome AS "outcome!: Json<Outcome>" FROM found"#,
            keys as _,
            &scope.readable(),
        )
        .fetch_all(&self.quick)
        .await?;
        Ok(rows.into_iter().map(|row| (row.key, row.outcome.0)).collect())
    }

    /// Returns how many entries there were. No verdict changes.
    pub async fn retire_cache(&self) -> Result<u64> {
        let retire = sqlx::query!("UPDATE steps SET state = 'evicted' WHERE state = 'succeeded'");
        Ok(retire.execute(&self.durable).await?.rows_affected())
    }

    /// Writes cache entries that are no step's own.
    pub async fn remember(&self, of: &Driver, keys: &[StepKey], outputs: &Files) -> Result<()> {
        sqlx::query!(
            "INSERT INTO steps (key, scope, state, outcome, harness, finished_at)
             SELECT key, $2, 'succeeded', $3, $4, now() FROM unnest($1::bytea[]) key ORDER BY key
             ON CONFLICT DO NOTHING",
            keys as _,
            of.scope.to_string(),
            Json(Outcome::from(Ending::Succeeded { outputs: outputs.clone() })) as _,
            of.group
        )
        .execute(&self.quick)
        .await
        .map(drop)
    }

    /// Records progress and queues steps, joining equal ones that are in flight. Returns each step's
    /// id, and whether it has ended already. Does nothing once the lease is lost.
    ///
    /// A failure is never cached, but it stands for the submission that had it, whoever drives that now.
    pub async fn advance(&self, of: &Driver, advance: &Advance<'_>) -> Result<Vec<(StepKey, StepId, bool)>> {
        let steps = || advance.steps.iter();
        let scope = |step: &Step| {
            if step.kind == StepKind::Statements { of.scope.for_the_catalog() } else { &of.scope }.to_string()
        };
        // Rows are written in key order, so that two drivers cannot deadlock.
        let rows = sqlx::query!(
            r#"WITH held AS (
                 UPDATE submissions SET progress = $3, expected_at = now() + $15,
                        losses = CASE WHEN ($3::jsonb -> 'done') > (progress -> 'done') THEN 0 ELSE losses END
                 WHERE id = $1 AND lease = $2
                 RETURNING harness, priority, lane, pg_notify('proofhouse', 'advanced ' || id)
             ),
             inputs AS (
                 INSERT INTO input_sets SELECT * FROM unnest($4::bytea[], $5::jsonb[]) ORDER BY 1
                 ON CONFLICT (id) DO UPDATE SET used_at = now() WHERE input_sets.used_at < now() - interval '1 day'
             ),
             failed AS MATERIALIZED (
                 SELECT own.* FROM held, unnest($6::bytea[]) wanted, LATERAL (
                     SELECT key, id FROM steps
                     WHERE key = wanted AND state = 'failed' AND NOT outcome -> 'ending' ? 'input_lost'
                       AND NOT (outcome -> 'ending' ? 'time_limit' AND (limits #>> '{time,secs}')::bigint < $18)
                       AND (SELECT true FROM submission_steps WHERE submission = $1 AND step = id)
                     LIMIT 1) own
             ),
             queued AS (
                 INSERT INTO steps (key, scope, kind, subject, spec, remaining_ms, memory, image, limits, warm, harness, priority, lane, trace)
                 SELECT new.*, held.harness, held.priority, held.lane, $16
                 FROM held, unnest($6::bytea[], $7::text[], $8::text[], $9::text[], $10::jsonb[], $11::bigint[], $12::bigint[],
                                   $13::bytea[], $14::jsonb[], $19::bytea[]) new (key)
                 WHERE key NOT IN (SELECT key FROM failed)
                 ORDER BY 1
                 ON CONFLICT (key, scope) WHERE state IN ('queued', 'running', 'succeeded')
                 DO UPDATE SET remaining_ms = greatest(
                                   steps.remaining_ms, excluded.remaining_ms + (steps.lane <> excluded.lane)::int * $17::bigint),
                               priority = greatest(steps.priority, excluded.priority),
                               -- A newcomer must not wait for a lane that has used up its share.
                               lane = CASE WHEN steps.state = 'queued' AND starts_with(excluded.lane, 'account:')
                                                AND NOT EXISTS (SELECT FROM steps own WHERE own.state = 'running' AND own.lane = excluded.lane)
                                           THEN excluded.lane ELSE steps.lane END
                 RETURNING key, id, state
             ),
             awaited AS (
                 INSERT INTO submission_steps SELECT $1, id FROM queued
                 ON CONFLICT (submission, step) DO UPDATE SET waiting = true
             )
             SELECT key AS "key!: StepKey", id AS "id!", state = 'succeeded' AS "has_ended!" FROM queued
             UNION ALL SELECT key, id, true FROM failed"#,
            of.submission.0,
            of.lease.0,
            Json(advance.progress) as _,
            Vec::from_iter(advance.inputs.iter().map(|(id, _)| *id)) as _,
            Vec::from_iter(advance.inputs.iter().map(|(_, set)| Json(set))) as _,
            Vec::from_iter(steps().map(|(key, ..)| *key)) as _,
            Vec::from_iter(steps().map(|(_, step, _)| scope(step))) as _,
            Vec::from_iter(steps().map(|(_, step, _)| step.kind.to_string())) as _,
            Vec::from_iter(steps().map(|(_, step, _)| &step.subject)) as _,
            Vec::from_iter(steps().map(|(_, step, _)| Json(&step.spec))) as _,
            Vec::from_iter(steps().map(|(_, step, _)| step.remaining.as_millis() as i64)) as _,
            Vec::from_iter(steps().map(|(.., memory)| memory.as_u64() as i64)) as _,
            Vec::from_iter(steps().map(|(_, step, _)| step.spec.required_image())) as _,
            Vec::from_iter(steps().map(|(_, step, _)| Json(advance.policy.limits_for(step.kind)))) as _,
            Duration::from_secs(advance.remaining.as_secs()) as _,
            TraceParent::current().0,
            HEAD_START.as_millis() as i64,
            advance.policy.limits.time.as_secs() as i64,
            Vec::from_iter(steps().map(|(_, step, _)| step.spec.warm().map(|(key, _)| key))) as _,
        )
        .fetch_all(&self.quick)
        .await?;
        Ok(rows.into_iter().map(|row| (row.key, StepId(row.id), row.has_ended)).collect())
    }

    /// How each of `ids` stands. A crash of Postgres can lose the newest steps, and give their ids to others.
    pub async fn step_states(
        &self,
        ids: &[StepId],
        time_limit: Duration,
    ) -> Result<HashMap<StepId, (StepKey, StepState)>> {
        let rows = sqlx::query!(
            r#"SELECT id, key AS "key: StepKey", state IN ('queued', 'running') AS "is_pending!",
                      CASE WHEN state <> 'evicted' AND NOT (outcome -> 'ending' ? 'time_limit' AND (limits #>> '{time,secs}')::bigint < $2)
                           THEN outcome END AS "outcome: Json<Outcome>"
               FROM steps WHERE id = ANY ($1)"#,
            ids as _,
            time_limit.as_secs() as i64,
        );
        let states = rows.map(|row| {
            let state = match row.outcome {
                Some(Json(outcome)) => StepState::Ended(outcome),
                None if row.is_pending => StepState::Pending,
                None => StepState::Dropped,
            };
            (StepId(row.id), (row.key, state))
        });
        Ok(states.fetch_all(&self.quick).await?.into_iter().collect())
    }

    pub async fn withdraw_steps(&self, submission: SubmissionId, steps: &[StepId]) -> Result<()> {
        let mut transaction = brief_transaction(&self.quick).await?;
        withdraw(&mut transaction, &[submission], Some(steps)).await?;
        transaction.commit().await
    }

    /// What compiling each file cost when the driver's scope last saw it done in this group.
    pub async fn past_usage(&self, of: &Driver) -> Result<HashMap<String, Usage>> {
        let rows = sqlx::query!(
            r#"SELECT DISTINCT ON (subject COLLATE "C") subject AS "subject!", outcome -> 'usage' AS "usage!: Json<Usage>" FROM steps
               WHERE harness = $1 AND scope = ANY ($2) AND state = 'succeeded' AND kind = 'compile'
               ORDER BY subject COLLATE "C", id DESC"#,
            of.group,
            &of.scope.readable(),
        );
        Ok(rows.fetch_all(&self.quick).await?.into_iter().map(|row| (row.subject, row.usage.0)).collect())
    }

    /// Drops the cache entries that name a blob which storage has lost, so that it is built again.
    pub async fn forget_blob(&self, blob: Digest) -> Result<()> {
        let forget = sqlx::query!(
            "UPDATE steps SET state = 'evicted'
             WHERE state = 'succeeded' AND strpos(outcome::text, $1) > 0 OR state = 'failed' AND outcome ->> 'log' = $1",
            blob.to_string(),
        );
        forget.execute(&self.durable).await.map(drop)
    }

    /// How long a submission's own steps have run between them, those that are running included.
    pub async fn time_spent(&self, submission: SubmissionId) -> Result<Duration> {
        let seconds = sqlx::query_scalar!(
            r#"SELECT greatest(extract(epoch FROM sum(coalesce(
                 (outcome #>> '{usage,duration_ms}')::bigint * interval '1 ms', now() - started_at))), 0)::float8 AS "seconds!"
             FROM submission_steps JOIN steps ON id = step
             WHERE submission = $1 AND kind NOT IN ('statements', 'challenge', 'goals') AND state IN ('running', 'succeeded', 'failed')"#,
            submission.0,
        )
        .fetch_one(&self.durable)
        .await?;
        Ok(Duration::from_secs_f64(seconds))
    }

    /// In the order in which they started. Work on the catalog is left out: see [`StepKind::Statements`].
    pub async fn steps_of(&self, submission: SubmissionId) -> Result<Vec<StepRecord>> {
        let steps = sqlx::query!(
            r#"SELECT kind AS "kind!: StepKind", subject AS "subject!", state, worker, started_at, finished_at, outcome AS "outcome: Json<Outcome>"
               FROM submission_steps JOIN steps ON id = step
               WHERE submission = $1 AND kind <> 'statements' ORDER BY started_at, id"#,
            submission.0,
        );
        let steps = steps.map(|row| StepRecord {
            kind: row.kind,
            subject: row.subject,
            state: row.state,
            worker: row.worker,
            started_at: row.started_at,
            finished_at: row.finished_at,
            usage: row.outcome.as_ref().map(|outcome| outcome.usage),
            log: row.outcome.and_then(|outcome| outcome.log),
        });
        steps.fetch_all(&self.durable).await
    }
}

/// Stops some submissions' waiting for some steps, or for all, and cancels those that nobody else waits for.
///
/// A driver that joins a step just as it is cancelled sees it end with no outcome, and queues it again.
pub async fn withdraw(
    transaction: &mut PgTransaction<'_>,
    submissions: &[SubmissionId],
    steps: Option<&[StepId]>,
) -> Result<()> {
    // The lock comes first, so that of two submissions that withdraw at once, the second sees that it is the last.
    let locked: Vec<i64> = sqlx::query_scalar!(
        "SELECT id FROM submission_steps JOIN steps ON id = step
         WHERE submission = ANY ($1) AND waiting AND ($2::bigint[] IS NULL OR step = ANY ($2))
           AND state IN ('queued', 'running')
         ORDER BY key FOR UPDATE OF steps",
        submissions as _,
        steps as _
    )
    .fetch_all(&mut **transaction)
    .await?;
    if locked.is_empty() {
        return Ok(());
    }
    sqlx::query!(
        "WITH dropped AS (UPDATE submission_steps SET waiting = false WHERE submission = ANY ($1) AND step = ANY ($2))
         UPDATE steps SET state = 'cancelled', lease = NULL, finished_at = now()
         WHERE id = ANY ($2)
           AND NOT EXISTS (SELECT FROM submission_steps WHERE step = id AND submission <> ALL ($1) AND waiting)
         RETURNING pg_notify('proofhouse', 'withdrawn')",
        submissions as _,
        &locked,
    )
    .execute(&mut **transaction)
    .await
    .map(drop)
}
