//! Batches, as their owners create, read and cancel them.

use std::time::Duration;

use proofhouse_core::attempt::{AttemptOutcome, AttemptResult, Batch, BatchId};
use proofhouse_core::{AccountName, Digest, SubmissionId};
use proofhouse_queue::{brief_transaction, withdraw};
use sqlx::types::Json;

use crate::{Database, Result, json};

/// The most results that are read at once. A larger one is read alone.
const PAGE: i32 = 500;
const PAGE_BYTES: i64 = 1 << 20;

pub struct NewBatch<'a> {
    pub account: &'a AccountName,
    pub idempotency_key: Option<&'a str>,
    pub request: Digest,
    pub timeout: Duration,
    /// Both are JSON, with one for each attempt.
    pub labels: &'a [String],
    pub attempts: &'a [&'a str],
}

impl Database {
    /// `None` if the idempotency key is taken.
    pub async fn create_batch(&self, new: &NewBatch<'_>) -> Result<Option<BatchId>> {
        let id = BatchId::random();
        let create = sqlx::query!(
            "WITH added AS (
                 INSERT INTO batches (id, account, idempotency_key, request, timeout_ms, total) VALUES ($1, $2, $3, $4, $5, cardinality($6::text[]))
                 ON CONFLICT (account, idempotency_key) DO NOTHING
                 RETURNING id
             ),
             each AS (
                 INSERT INTO attempts SELECT id, place - 1, label, request
                 FROM added, unnest($6, $7::text[]) WITH ORDINALITY sent (label, request, place)
             )
             SELECT pg_notify('proofhouse', 'batch-hungry') FROM added",
            id.0,
            new.account.as_str(),
            new.idempotency_key,
            new.request as _,
            new.timeout.as_millis() as i64,
            new.labels,
            new.attempts as _,
        );
        Ok((create.execute(&self.pool).await?.rows_affected() > 0).then_some(id))
    }

    /// With the digest of its request.
    pub async fn batch_with_key(
        &self,
        account: &AccountName,
        key: &str,
    ) -> Result<Option<(BatchId, Digest)>> {
        let earlier = sqlx::query!(
            r#"SELECT id, request AS "request: Digest" FROM batches WHERE account = $1 AND idempotency_key = $2"#,
            account.as_str(),
            key,
        );
        earlier.map(|row| (BatchId(row.id), row.request)).fetch_optional(&self.pool).await
    }

    pub async fn unfinished_attempts(&self, account: &AccountName) -> Result<u64> {
        let count = sqlx::query_scalar!(
            r#"SELECT coalesce(sum(total - ended), 0) AS "count!" FROM batches WHERE account = $1 AND finished_at IS NULL"#,
            account.as_str(),
        );
        Ok(count.fetch_one(&self.pool).await? as u64)
    }

    pub async fn batch(&self, account: &AccountName, id: BatchId) -> Result<Option<Batch>> {
        let batch = sqlx::query_scalar!(
            r#"SELECT to_jsonb(batches) AS "batch!: Json<Batch>" FROM batches WHERE id = $1 AND account = $2"#,
            id.0,
            account.as_str(),
        );
        Ok(batch.fetch_optional(&self.pool).await?.map(|batch| batch.0))
    }

    pub async fn has_batch(&self, id: BatchId) -> Result<bool> {
        Ok(sqlx::query_scalar!("SELECT id FROM batches WHERE id = $1", id.0)
            .fetch_optional(&self.pool)
            .await?
            .is_some())
    }

    /// Newest first.
    pub async fn batches(
        &self,
        account: &AccountName,
        after: Option<BatchId>,
        limit: u32,
    ) -> Result<Vec<Batch>> {
        let batches = sqlx::query_scalar!(
            r#"SELECT to_jsonb(batches) AS "batch!: Json<Batch>" FROM batches
               WHERE account = $1 AND ($2::uuid IS NULL OR (created_at, id) < (SELECT created_at, id FROM batches WHERE id = $2 AND account = $1))
               ORDER BY created_at DESC, id DESC LIMIT $3"#,
            account.as_str(),
            after as _,
            i64::from(limit),
        );
        Ok(batches.fetch_all(&self.pool).await?.into_iter().map(|batch| batch.0).collect())
    }

    /// Some of those that follow the first `after`, in the order in which they ended.
    pub async fn attempt_results(&self, batch: BatchId, after: u32) -> anyhow::Result<Vec<AttemptResult>> {
        let rows = sqlx::query!(
            r#"SELECT index, (SELECT label FROM attempts WHERE batch = $1 AND index = page.index) AS "label!", outcome
               FROM (SELECT index, sequence, outcome, sum(octet_length(outcome)) OVER (ORDER BY sequence) - octet_length(outcome) AS before
                     FROM attempt_results WHERE batch = $1 AND sequence > $2 AND sequence <= $2 + $3) page
               WHERE before < $4 ORDER BY sequence"#,
            batch.0,
            after as i32,
            PAGE,
            PAGE_BYTES,
        );
        let mut results = Vec::new();
        for row in rows.fetch_all(&self.queue.quick).await? {
            let (label, outcome) = (serde_json::from_str(&row.label)?, serde_json::from_str(&row.outcome)?);
            results.push(AttemptResult { label, index: row.index as u32, outcome });
        }
        Ok(results)
    }

    /// As it was sent, and whether it is accepted.
    pub async fn attempt(&self, batch: BatchId, index: u32) -> Result<Option<(String, bool)>> {
        let attempt = sqlx::query!(
            r#"SELECT request, verdict = 'accepted' IS TRUE AS "is_accepted!"
               FROM attempts LEFT JOIN attempt_results USING (batch, index) WHERE batch = $1 AND index = $2::bigint"#,
            batch.0,
            i64::from(index),
        );
        attempt.map(|row| (row.request, row.is_accepted)).fetch_optional(&self.pool).await
    }

    /// Gives that verdict to each of its attempts that has none.
    pub async fn cancel_batch(&self, id: BatchId) -> Result<()> {
        let mut transaction = brief_transaction(&self.pool).await?;
        let lock = sqlx::query_scalar!(
            "SELECT ended FROM batches WHERE id = $1 AND finished_at IS NULL FOR NO KEY UPDATE",
            id.0
        );
        let Some(ended) = lock.fetch_optional(&mut *transaction).await? else { return Ok(()) };
        let end = sqlx::query_scalar!(
            r#"WITH cancelled AS (
                 INSERT INTO attempt_results (batch, index, sequence, verdict, seconds, outcome)
                 SELECT $1, index, $2::integer + row_number() OVER (ORDER BY index), 'cancelled', 0, $3
                 FROM (SELECT index FROM attempts WHERE batch = $1 EXCEPT SELECT index FROM attempt_results WHERE batch = $1) open
             ),
             closed AS (
                 UPDATE batches SET fed = total, ended = total, finished_at = now() WHERE id = $1
                 RETURNING pg_notify('proofhouse', 'attempt-ended ' || id), pg_notify('proofhouse', 'withdrawn')
             )
             DELETE FROM submissions WHERE batch = $1 RETURNING id AS "id: SubmissionId""#,
            id.0,
            ended,
            json(&AttemptOutcome::cancelled()),
        );
        let submissions = end.fetch_all(&mut *transaction).await?;
        withdraw(&mut transaction, &submissions, None).await?;
        transaction.commit().await
    }

    /// Their files go with the garbage.
    pub async fn delete_old_batches(&self, keep: Duration) -> Result<()> {
        let delete = sqlx::query!(
            "DELETE FROM batches WHERE finished_at < now() - $1::interval",
            Duration::from_secs(keep.as_secs()) as _
        );
        delete.execute(&self.pool).await.map(drop)
    }
}
