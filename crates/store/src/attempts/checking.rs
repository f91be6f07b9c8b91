//! An attempt's way through the queue. Servers feed each batch to it in courses, and workers end each attempt.

use std::time::Duration;

use proofhouse_core::attempt::{AttemptOutcome, BatchId, Script};
use proofhouse_core::{AccountName, Job, ToolchainName, Verdict};
use proofhouse_queue::{Driver, Scope, brief_transaction, withdraw};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::{Database, Result, json};

/// The most attempts that are fed at once. A batch is fed once it has fewer than this waiting for a worker.
const COURSE: i32 = 64;
const COURSE_BYTES: i64 = 8 << 20;
/// Servers are told each time that this many more have ended.
const REMINDER: i32 = COURSE / 4;
/// After this, another server may feed the same course. Only the first to finish counts.
const FEEDING_TIME: Duration = Duration::from_secs(10);

/// What a submission needs in order to end its attempt.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    pub batch: BatchId,
    pub index: u32,
    /// What it tries to prove, in words.
    pub subject: Option<String>,
    pub script: Option<Script>,
}

/// The next attempts of a batch.
pub struct Course {
    pub batch: BatchId,
    pub account: AccountName,
    pub timeout: Duration,
    /// The index of the first.
    pub start: u32,
    /// As they were sent.
    pub attempts: Vec<String>,
}

/// What has become of a course.
#[derive(Default)]
pub struct Fed {
    pub queued: Vec<(Ticket, Job, ToolchainName)>,
    pub turned_away: Vec<(Ticket, AttemptOutcome)>,
}

impl Database {
    /// Of the hungry batch that has waited longest, unless its account is `busy`.
    pub async fn next_course(&self, busy: &[AccountName]) -> Result<Option<Course>> {
        // Workers take up twice as many of an account's attempts as they have slots.
        let take = sqlx::query!(
            r#"UPDATE batches SET feeding_until = now() + $2 WHERE id = (
                   SELECT id FROM batches
                   WHERE fed < total AND feeding_until < now() AND account <> ALL ($1)
                     AND fed - ended < $3::integer + 2 * (SELECT coalesce(sum(slots), 0) FROM workers WHERE alive_until > now())
                   ORDER BY feeding_until LIMIT 1 FOR NO KEY UPDATE)
               RETURNING id, account AS "account: AccountName", timeout_ms, fed, ARRAY(
                   SELECT request FROM (
                       SELECT index, request, sum(octet_length(request)) OVER (ORDER BY index) - octet_length(request) AS before
                       FROM attempts WHERE batch = id AND index >= fed AND index < fed + $3) next
                   WHERE before < $4 ORDER BY index) AS "attempts!""#,
            busy as _,
            FEEDING_TIME as _,
            COURSE,
            COURSE_BYTES,
        );
        let course = take.map(|row| Course {
            batch: BatchId(row.id),
            account: row.account,
            timeout: Duration::from_millis(row.timeout_ms as u64),
            start: row.fed as u32,
            attempts: row.attempts,
        });
        course.fetch_optional(&self.queue.quick).await
    }

    /// Does nothing if the batch has been fed or cancelled meanwhile.
    pub async fn feed(&self, course: &Course, fed: &Fed) -> Result<()> {
        let (queued, ended) = (|| fed.queued.iter(), || fed.turned_away.iter());
        let feed = sqlx::query!(
            "WITH batch AS (
                 UPDATE batches SET fed = fed + $3, ended = ended + cardinality($9::integer[]), feeding_until = now(),
                        finished_at = CASE WHEN ended + cardinality($9::integer[]) = total THEN now() END
                 WHERE id = $1 AND fed = $2
                 RETURNING account, request, ended - cardinality($9::integer[]) AS ended_before
             ),
             queued AS (
                 INSERT INTO submissions (id, account, scope, purpose, committed, harness, job, request, batch, ticket,
                                          toolchain_engine, toolchain_name, created_at)
                 SELECT gen_random_uuid(), account, $4, 'attempt', false, job ->> 'harness', job, request, $1, ticket,
                        engine, name, now() + place * interval '1 microsecond'
                 FROM batch, unnest($5::jsonb[], $6::jsonb[], $7::text[], $8::text[]) WITH ORDINALITY new (ticket, job, engine, name, place)
             ),
             turned_away AS (
                 INSERT INTO attempt_results SELECT $1, index, ended_before + place, subject, verdict, reason, 0, outcome
                 FROM batch, unnest($9::integer[], $10::text[], $11::text[], $12::text[], $13::text[])
                             WITH ORDINALITY new (index, subject, verdict, reason, outcome, place)
             )
             SELECT pg_notify('proofhouse', 'submission-queued'), pg_notify('proofhouse', 'attempt-ended ' || $1) FROM batch",
            course.batch.0,
            course.start as i32,
            (fed.queued.len() + fed.turned_away.len()) as i32,
            Scope::Account(course.account.clone()).to_string(),
            Vec::from_iter(queued().map(|(ticket, ..)| Json(ticket))) as _,
            Vec::from_iter(queued().map(|(_, job, _)| Json(job))) as _,
            Vec::from_iter(queued().map(|(.., toolchain)| &toolchain.engine)) as _,
            Vec::from_iter(queued().map(|(.., toolchain)| toolchain.image.as_deref().unwrap_or_default())) as _,
            &Vec::from_iter(ended().map(|(ticket, _)| ticket.index as i32)),
            Vec::from_iter(ended().map(|(ticket, _)| ticket.subject.as_deref())) as _,
            Vec::from_iter(ended().map(|(_, outcome)| outcome.verdict)) as _,
            Vec::from_iter(ended().map(|(_, outcome)| outcome.reason)) as _,
            &Vec::from_iter(ended().map(|(_, outcome)| json(outcome))),
        );
        feed.execute(&self.pool).await.map(drop)
    }

    /// Writes its result and deletes its submission, if the lease still holds. Nothing else follows from it.
    pub async fn end_attempt(
        &self,
        driver: &Driver,
        ticket: &Ticket,
        outcome: &AttemptOutcome,
    ) -> Result<()> {
        let end = sqlx::query_scalar!(
            r#"WITH locked AS (SELECT FROM batches WHERE id = $3 FOR NO KEY UPDATE),
             gone AS (DELETE FROM submissions WHERE id = $1 AND lease = $2 AND EXISTS (TABLE locked) RETURNING id),
             batch AS (
                 UPDATE batches SET ended = ended + 1, accepted = accepted + $10::boolean::integer,
                        finished_at = CASE WHEN ended + 1 = total THEN now() END
                 WHERE id = $3 AND EXISTS (TABLE gone)
                 RETURNING ended, pg_notify('proofhouse', 'attempt-ended ' || id),
                           CASE WHEN fed < total AND ended % $11 = 0 THEN pg_notify('proofhouse', 'batch-hungry') END
             ),
             written AS (INSERT INTO attempt_results SELECT $3, $4, ended, $5, $6, $7, $8, $9 FROM batch)
             SELECT EXISTS (SELECT FROM submission_steps WHERE submission = $1 AND waiting
                            AND (SELECT state IN ('queued', 'running') FROM steps WHERE id = step)) AS "has_steps_left!" FROM batch"#,
            driver.submission.0,
            driver.lease.0,
            ticket.batch.0,
            ticket.index as i32,
            ticket.subject,
            outcome.verdict as _,
            outcome.reason as _,
            outcome.seconds,
            json(outcome),
            outcome.verdict == Verdict::Accepted,
            REMINDER,
        );
        if end.fetch_optional(&self.pool).await? == Some(true) {
            let mut transaction = brief_transaction(&self.queue.quick).await?;
            withdraw(&mut transaction, &[driver.submission], None).await?;
            transaction.commit().await?;
        }
        Ok(())
    }
}
