//! Submissions, as the API creates, reads and cancels them.

use proofhouse_model::{AccountName, Digest, Job, Submission, SubmissionId};
use sqlx::types::{Json, Text};
use uuid::Uuid;

use crate::{Database, Result, Scope, steps};

pub struct NewSubmission<'a> {
    pub account: &'a AccountName,
    pub scope: &'a Scope,
    pub job: &'a Job,
    pub idempotency_key: Option<&'a str>,
}

impl NewSubmission<'_> {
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
}

impl Database {
    pub async fn submit(&self, new: &NewSubmission<'_>) -> Result<Submitted> {
        let id = Uuid::new_v4();
        let inserted = sqlx::query(
            "WITH added AS (
                 INSERT INTO submissions (id, account, scope, harness, job, idempotency_key, request)
                 VALUES ($1, $2, $3, $4, $5, $6, $7)
                 ON CONFLICT (account, idempotency_key) DO NOTHING
                 RETURNING id
             ),
             claims AS (
                 INSERT INTO results (submission, statement, claim, bound, sources)
                 SELECT id, claim ->> 'statement', claim ->> 'kind', claim ->> 'bound', $8
                 FROM added, jsonb_array_elements($5 -> 'claims') claim
             )
             SELECT pg_notify('proofhouse', 'submission-queued') FROM added",
        )
        .bind(id)
        .bind(new.account.as_str())
        .bind(Text(new.scope))
        .bind(Text(&new.job.harness))
        .bind(Json(new.job))
        .bind(new.idempotency_key)
        .bind(new.request().bytes())
        .bind(new.job.sources.digest().bytes())
        .fetch_optional(&self.pool)
        .await?;
        if inserted.is_some() {
            return Ok(Submitted::New(SubmissionId(id)));
        }
        self.with_same_key(new).await?.ok_or(sqlx::Error::RowNotFound)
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
                 'id', id, 'account', account, 'state', state, 'steps', progress, 'timing', timing,
                 'created_at', created_at, 'finished_at', finished_at,
                 'results', (
                     SELECT jsonb_agg(
                         to_jsonb(results) || jsonb_build_object(
                             'basis', encode(sha256(sources || checker || convert_to(statement, 'UTF8')), 'hex'))
                         ORDER BY statement COLLATE \"C\")
                     FROM results WHERE submission = id))
             FROM submissions WHERE id = $1",
        );
        Ok(found.bind(id.0).fetch_optional(&self.pool).await?.map(|Json(submission)| submission))
    }

    /// Does nothing to a submission that is done.
    pub async fn cancel(&self, id: SubmissionId) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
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
        .execute(&mut *transaction)
        .await?;
        steps::withdraw(&mut transaction, id, None).await?;
        transaction.commit().await
    }
}
