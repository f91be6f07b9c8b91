//! Submissions, as the API creates, reads and cancels them.

use proofhouse_core::{AccountName, Digest, ImageId, Job, Purpose, Submission, SubmissionId};
use sqlx::types::{Json, Text};
use sqlx::{PgExecutor, PgTransaction};
use uuid::Uuid;

use crate::connections::brief_transaction;
use crate::{Database, Result, Scope, TRACE_TARGET, TraceParent, steps};

pub struct NewSubmission<'a> {
    pub account: &'a AccountName,
    pub scope: &'a Scope,
    pub job: &'a Job,
    pub purpose: Purpose,
    /// Whether the files are the catalog's own.
    pub committed: bool,
    /// `None` for the active one.
    pub image: Option<ImageId>,
    pub idempotency_key: Option<&'a str>,
    /// How many of the account's submissions may run for the same purpose.
    pub quota: Option<u16>,
    /// It is not queued if the account has this many unfinished requests.
    pub cap: Option<u32>,
}

impl<'a> NewSubmission<'a> {
    pub fn upload(account: &'a AccountName, scope: &'a Scope, job: &'a Job) -> Self {
        Self {
            account,
            scope,
            job,
            purpose: Purpose::Request,
            committed: false,
            image: None,
            idempotency_key: None,
            quota: None,
            cap: None,
        }
    }

    fn request(&self) -> Digest {
        Digest::of_json(&(&self.job.claims, &self.job.files))
    }
}

#[derive(Debug, PartialEq)]
pub enum Submitted {
    New(SubmissionId),
    /// The account sent the same request with the same key before.
    Repeated(SubmissionId),
    /// The account used the key for another request.
    KeyReused,
    /// The account has as many unfinished submissions as it may have.
    QueueFull,
}

impl Database {
    pub async fn submit(&self, new: &NewSubmission<'_>) -> Result<Submitted> {
        let (id, mut transaction) = (SubmissionId::random(), brief_transaction(&self.pool).await?);
        let mut has_room = true;
        if let Some(cap) = new.cap {
            let lock = sqlx::query("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))");
            lock.bind(new.account.as_str()).execute(&mut *transaction).await?;
            has_room = unfinished(&mut *transaction, new.account).await? < cap;
        }
        let is_new = has_room && insert(&mut *transaction, id, new).await?;
        transaction.commit().await?;
        Ok(if is_new {
            Submitted::New(id)
        } else {
            self.with_same_key(new).await?.unwrap_or(Submitted::QueueFull)
        })
    }

    /// How many of an account's requests are queued or running.
    pub async fn unfinished_requests(&self, account: &AccountName) -> Result<u32> {
        unfinished(&self.pool, account).await
    }

    /// What submitting would give, if the account has used the idempotency key before.
    pub async fn with_same_key(&self, new: &NewSubmission<'_>) -> Result<Option<Submitted>> {
        let Some(key) = new.idempotency_key else { return Ok(None) };
        let earlier: Option<(Uuid, bool)> = sqlx::query_as(
            "SELECT id, request = $3 FROM submissions WHERE account = $1 AND idempotency_key = $2",
        )
        .bind(new.account.as_str())
        .bind(key)
        .bind(new.request().bytes())
        .fetch_optional(&self.pool)
        .await?;
        Ok(earlier.map(
            |(id, is_same)| {
                if is_same { Submitted::Repeated(SubmissionId(id)) } else { Submitted::KeyReused }
            },
        ))
    }

    pub async fn submission(&self, id: SubmissionId) -> Result<Option<Submission>> {
        let found = sqlx::query_scalar(
            "SELECT jsonb_build_object(
                 'id', id, 'account', account, 'purpose', purpose, 'state', state, 'steps', progress, 'timing', timing,
                 'priority', priority_name(priority), 'created_at', created_at, 'finished_at', finished_at,
                 'expected_at', CASE state WHEN 'running' THEN expected_at END,
                 'results', (
                     SELECT jsonb_agg(jsonb_build_object(
                         'statement', statement, 'claim', claim, 'bound', bound, 'verdict', verdict, 'reason', reason,
                         'axioms', axioms, 'diagnostics', diagnostics, 'screened', screened, 'basis', basis(results),
                         'revoked', revoked, 'settles', settles, 'engine', engine, 'figures', figures,
                         'universe_constraints', universe_constraints) ORDER BY statement)
                     FROM results WHERE submission = id))
             FROM submissions WHERE id = $1",
        );
        Ok(found.bind(id.0).fetch_optional(&self.pool).await?.map(|Json(submission)| submission))
    }

    /// Whether its files are the catalog's own.
    pub async fn is_committed(&self, id: SubmissionId) -> Result<bool> {
        sqlx::query_scalar("SELECT committed FROM submissions WHERE id = $1")
            .bind(id.0)
            .fetch_one(&self.pool)
            .await
    }

    /// Does nothing to a submission that is done.
    pub async fn cancel(&self, id: SubmissionId) -> Result<()> {
        let mut transaction = brief_transaction(&self.pool).await?;
        cancel(&mut transaction, id).await?;
        transaction.commit().await
    }
}

async fn unfinished(executor: impl PgExecutor<'_>, account: &AccountName) -> Result<u32> {
    let count = sqlx::query_scalar(
        "SELECT count(*) FROM submissions WHERE account = $1 AND purpose = 'request' AND (state = 'queued' OR state = 'running')",
    );
    count.bind(account.as_str()).fetch_one(executor).await.map(|count: i64| count as u32)
}

/// Returns `false` if the idempotency key is taken.
#[tracing::instrument(target = TRACE_TARGET, name = "queue", skip_all, fields(submission = %id))]
pub(crate) async fn insert(
    executor: impl PgExecutor<'_>,
    id: SubmissionId,
    new: &NewSubmission<'_>,
) -> Result<bool> {
    let inserted = sqlx::query(
        "WITH added AS (
             INSERT INTO submissions (id, account, scope, harness, job, idempotency_key, request, purpose, committed, image, quota, trace)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $9, $10, $11, $13, $14)
             ON CONFLICT (account, idempotency_key) DO NOTHING
             RETURNING id
         ),
         claims AS (
             INSERT INTO results (submission, statement, claim, bound, sources, proof, engine)
             SELECT id, claim ->> 'statement', claim ->> 'kind', claim ->> 'bound', sources, proof, $15
             FROM added, ROWS FROM (jsonb_array_elements($5 -> 'claims'), unnest($8::bytea[]), unnest($12::bytea[])) claims (claim, sources, proof)
         )
         SELECT pg_notify('proofhouse', 'submission-queued') FROM added",
    )
    .bind(id.0)
    .bind(new.account.as_str())
    .bind(Text(new.scope))
    .bind(Text(&new.job.harness))
    .bind(Json(new.job))
    .bind(new.idempotency_key)
    .bind(new.request().bytes())
    .bind(Vec::from_iter(new.job.sources_digests().map(Digest::bytes)))
    .bind(Text(new.purpose))
    .bind(new.committed)
    .bind(new.image.map(|image| image.0.bytes()))
    .bind(Vec::from_iter(new.job.claims.iter().map(|claim| claim.proof_digest(&new.job.files).bytes())))
    .bind(new.quota.map(i32::from))
    .bind(TraceParent::current().0)
    .bind(Text(new.job.engine()))
    .fetch_optional(executor)
    .await?;
    Ok(inserted.is_some())
}

pub(crate) async fn cancel(transaction: &mut PgTransaction<'_>, id: SubmissionId) -> Result<()> {
    sqlx::query(
        "WITH ended AS (
             UPDATE submissions SET state = 'done', lease = NULL, finished_at = now()
             WHERE id = $1 AND state <> 'done' RETURNING id
         ),
         cancelled AS (
             UPDATE results SET verdict = 'cancelled', decided_at = now() WHERE submission IN (SELECT id FROM ended)
         )
         SELECT pg_notify('proofhouse', 'submission-done ' || id), pg_notify('proofhouse', 'withdrawn') FROM ended",
    )
    .bind(id.0)
    .execute(&mut **transaction)
    .await?;
    steps::withdraw(transaction, id, None).await
}
