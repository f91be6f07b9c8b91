//! What follows when a check with no cache ends differently from the one with it.

use proofhouse_core::Reason;
use proofhouse_queue::Driver;
use sqlx::{PgConnection, Result};

/// Compares a sweep that has just ended with the cache, and with the verdicts that it repeats.
pub(crate) async fn compare(connection: &mut PgConnection, sweep: &Driver) -> Result<()> {
    replace_outputs(connection, sweep).await?;
    if compare_verdicts(connection, sweep).await? {
        // A forged pass has no output to compare, so none of the harness's entries is trusted any more.
        sqlx::query!("UPDATE steps SET state = 'evicted' WHERE harness = $1 AND state = 'succeeded' AND NOT starts_with(scope, 'sweep:')", sweep.group)
            .execute(connection)
            .await?;
    }
    Ok(())
}

/// A step that failed says nothing about the entry, since a busy host can be the cause.
async fn replace_outputs(connection: &mut PgConnection, sweep: &Driver) -> Result<()> {
    sqlx::query!(
        "WITH replaced AS (
             UPDATE steps cached
             SET outcome = fresh.outcome
             FROM submission_steps JOIN steps fresh ON fresh.id = step
             WHERE submission = $1 AND fresh.kind <> 'search' AND fresh.state = 'succeeded'
               AND cached.key = fresh.key AND cached.state = 'succeeded' AND NOT starts_with(cached.scope, 'sweep:')
               AND cached.outcome -> 'ending' <> fresh.outcome -> 'ending'
             RETURNING fresh.harness, fresh.kind, fresh.subject, cached.worker
         )
         INSERT INTO alarms (kind, subject, message)
         SELECT 'output_differs', harness,
                format('the cache held another output for the step `%s %s`, from the worker %s, than sweep %s got; it is replaced',
                       kind, subject, worker, $1)
         FROM replaced ON CONFLICT DO NOTHING",
        sweep.submission.0,
    )
    .execute(connection)
    .await
    .map(drop)
}

/// Revokes what the sweep has shown to be wrong, and returns whether the cache may be to blame. Any other difference
/// only raises an alarm. Code that fails is a finding, which changes nothing public.
async fn compare_verdicts(connection: &mut PgConnection, sweep: &Driver) -> Result<bool> {
    sqlx::query_scalar!(
        r#"WITH differing AS (
             SELECT earlier.submission, statement, fresh.verdict, fresh.reason,
                    fresh.reason = ANY ($2) IS TRUE AS is_wrong
             FROM results fresh JOIN valid_results earlier USING (statement, proof, sources, checker)
             WHERE fresh.submission = $1 AND (fresh.verdict, fresh.axioms) <> (earlier.verdict, earlier.axioms)
         ),
         raised AS (
             INSERT INTO alarms (kind, subject, message)
             SELECT 'verdict_differs', statement,
                    format('submission %s was accepted, but with no cache the verdict of sweep %s is %s%s', submission, $1,
                           CASE verdict WHEN 'accepted' THEN 'accepted with other axioms' ELSE concat_ws(' ', verdict, reason) END,
                           CASE WHEN is_wrong THEN ', so it is revoked' END)
             FROM differing ON CONFLICT DO NOTHING
         ),
         revoked AS (
             UPDATE results SET revoked = 'with no cache, sweep ' || $1 || ' rejected it'
             WHERE (submission, statement) IN (SELECT submission, statement FROM differing WHERE is_wrong)
         )
         SELECT EXISTS (SELECT FROM differing WHERE is_wrong OR verdict = 'accepted') AS "is_the_caches!""#,
        sweep.submission.0,
        Reason::CONCLUSIVE as _,
    )
    .fetch_one(connection)
    .await
}
