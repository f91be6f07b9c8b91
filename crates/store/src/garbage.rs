//! Removes old rows of the queue, and then the blobs that nothing names any more.
//!
//! A blob goes in two stages. One collection condemns it, after which nobody is told that we hold it.
//! Another, a day later, deletes it if it is still unnamed. Whoever writes a blob pardons it first, and a
//! pardon waits for a deletion that is under way. So no write is undone, and a backup has a day to copy
//! what its dump names.

use std::pin::pin;
use std::time::Duration;

use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt, stream};
use proofhouse_core::Digest;
use proofhouse_queue::within;
use sqlx::{Connection, PgConnection};

use crate::{Blobs, Database, Result, StoredBlob};

const COLLECTOR_LOCK: i64 = 0x67_6172_6261_6765;
const BATCH: usize = 500;
const CONCURRENT_DELETES: usize = 16;
const PARDON_TIME: Duration = Duration::from_mins(1);

/// For how long what is no longer used stays.
#[derive(Clone, Copy)]
pub struct Retention {
    pub usual: Duration,
    pub of_attempts: Duration,
}

#[derive(Debug, Default)]
pub struct Collected {
    pub pruned_steps: u64,
    /// Those that a later collection will delete.
    pub condemned_blobs: u64,
    pub deleted_blobs: u64,
}

impl Database {
    /// Says so to one caller only, once in each `interval`.
    pub async fn is_collection_due(&self, interval: Duration) -> Result<bool> {
        let begin = sqlx::query!(
            "UPDATE service SET collected_at = now() WHERE collected_at + $1 <= now()",
            Duration::from_secs(interval.as_secs()) as _
        );
        Ok(begin.execute(&self.pool).await?.rows_affected() > 0)
    }

    /// Removes what has not been needed for `keep`. Submissions and their verdicts always stay.
    pub async fn collect_garbage(&self, blobs: &Blobs, keep: Retention) -> anyhow::Result<Collected> {
        // The lock and the temporary table end with the connection.
        let connection = &mut self.pool.acquire().await?.detach();
        sqlx::query!("SELECT pg_advisory_lock($1)", COLLECTOR_LOCK).execute(&mut *connection).await?;
        // An unfinished submission may rely on all that it has used, and `used_at` can lag by a day.
        let times = sqlx::query!(
            r#"SELECT least(now() - $1::interval, min(created_at)) - interval '1 day' AS "cutoff!",
                      least(now() - least($1, $2::interval), min(created_at)) - interval '1 day' AS "early_cutoff!",
                      (SELECT date_trunc('second', min(installed_on)) FROM _sqlx_migrations) AS "founded!"
               FROM submissions WHERE state <> 'done'"#,
            Duration::from_secs(keep.usual.as_secs()) as _,
            Duration::from_secs(keep.of_attempts.as_secs()) as _,
        );
        let times = times.fetch_one(&mut *connection).await?;
        let (cutoff, founded) = (times.cutoff, times.founded);
        let pruned_steps = prune(connection, cutoff, times.early_cutoff).await?;
        let mut collected = Collected { pruned_steps, ..Collected::default() };
        if !self.mark_storage(blobs).await? {
            return Ok(collected);
        }
        find_named(connection, cutoff).await?;

        // What is older than the database is another's, or means that the real one has yet to be restored.
        let ours = blobs.list().try_filter(|blob| std::future::ready(blob.written >= founded));
        let mut batches = pin!(ours.try_chunks(BATCH));
        while let Some(batch) = batches.try_next().await.map_err(|error| error.1)? {
            collected.condemned_blobs += condemn(connection, &batch).await?;
        }
        while self.mark_storage(blobs).await?
            && let deleted @ 1.. = delete_some(connection, blobs).await?
        {
            collected.deleted_blobs += deleted;
        }
        Ok(collected)
    }

    pub(crate) async fn pardon(&self, blob: Digest) -> Result<()> {
        let pardon = sqlx::query!("DELETE FROM condemned_blobs WHERE blob = $1", blob as _);
        within(PARDON_TIME, pardon.execute(&self.queue.quick)).await.map(drop)
    }
}

/// `early_cutoff` is for the steps of attempts. Sets of inputs name their files too, and only unfinished work needs any.
async fn prune(
    connection: &mut PgConnection,
    cutoff: DateTime<Utc>,
    early_cutoff: DateTime<Utc>,
) -> Result<u64> {
    let pruned = sqlx::query_scalar!(
        r#"WITH old_steps AS (
             DELETE FROM steps WHERE id IN (
                 SELECT id FROM steps
                 WHERE state NOT IN ('queued', 'running') AND greatest(used_at, finished_at)
                       < CASE WHEN lane LIKE '%/attempts' AND scope <> 'public' THEN $2::timestamptz ELSE $1::timestamptz END
                 FOR UPDATE SKIP LOCKED)
             RETURNING id
         ),
         old_links AS (DELETE FROM submission_steps WHERE step IN (TABLE old_steps)),
         old_inputs AS (
             DELETE FROM input_sets WHERE id IN (SELECT id FROM input_sets WHERE used_at < $2 FOR UPDATE SKIP LOCKED)
         )
         SELECT count(*) AS "pruned!" FROM old_steps"#,
        cutoff,
        early_cutoff,
    )
    .fetch_one(connection)
    .await?;
    Ok(pruned as u64)
}

/// The queries on the table `named` cannot be checked at compile time, since it lasts only as long as the connection.
///
/// This fills it, and pardons what is in it. Any acceptance or finding may come to count, so its files stay.
async fn find_named(connection: &mut PgConnection, cutoff: DateTime<Utc>) -> Result<()> {
    sqlx::raw_sql("CREATE TEMPORARY TABLE named (blob bytea PRIMARY KEY)").execute(&mut *connection).await?;
    sqlx::query(
        "INSERT INTO named SELECT DISTINCT digests_in(document) FROM (
             SELECT job FROM submissions
             WHERE coalesce(finished_at >= $1, true) OR id IN (SELECT submission FROM results WHERE content IS NOT NULL)
             UNION ALL SELECT (evidence -> 'kept')::jsonb FROM results WHERE content IS NOT NULL
             UNION ALL SELECT outcome FROM steps
             UNION ALL SELECT definition -> 'files' FROM input_sets
             UNION ALL SELECT definition FROM toolchains
         ) documents (document)",
    )
    .bind(cutoff)
    .execute(&mut *connection)
    .await?;
    let pardon = "ANALYZE named; DELETE FROM condemned_blobs WHERE blob IN (TABLE named)";
    sqlx::raw_sql(pardon).execute(connection).await.map(drop)
}

/// A blob that someone could be told of until now gets its whole day again.
async fn condemn(connection: &mut PgConnection, stored: &[StoredBlob]) -> Result<u64> {
    let condemned = sqlx::query(
        "WITH unnamed AS (SELECT blob FROM unnest($1::bytea[]) blob WHERE NOT EXISTS (SELECT FROM named WHERE named.blob = blob.blob)),
         forgotten AS (DELETE FROM uploads WHERE blob IN (TABLE unnamed) RETURNING blob)
         INSERT INTO condemned_blobs TABLE unnamed
         ON CONFLICT (blob) DO UPDATE SET since = now() WHERE excluded.blob IN (TABLE forgotten)",
    );
    let digests = Vec::from_iter(stored.iter().map(|blob| blob.digest.bytes()));
    Ok(condemned.bind(digests).execute(connection).await?.rows_affected())
}

async fn delete_some(connection: &mut PgConnection, blobs: &Blobs) -> anyhow::Result<u64> {
    let mut transaction = connection.begin().await?;
    let due = sqlx::query_scalar!(
        r#"DELETE FROM condemned_blobs WHERE blob IN (
             SELECT blob FROM condemned_blobs WHERE since < now() - interval '1 day' LIMIT $1 FOR UPDATE SKIP LOCKED)
         RETURNING blob AS "blob: Digest""#,
        BATCH as i64,
    )
    .fetch_all(&mut *transaction)
    .await?;
    let count = due.len() as u64;
    stream::iter(due).map(Ok).try_for_each_concurrent(CONCURRENT_DELETES, |blob| blobs.delete(blob)).await?;
    transaction.commit().await?;
    Ok(count)
}
