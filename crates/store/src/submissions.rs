//! Submissions, as the API creates, reads and cancels them.

use proofhouse_core::{
    AccountName, ClaimKind, ClaimResult, Diagnostic, Digest, EngineName, Figures, Filing, Filling, Fraction,
    ImageId, Job, Priority, Progress, Purpose, Reason, State, StatementId, Status, Submission, SubmissionId,
    Terms, Timing, Verdict,
};
use proofhouse_queue::{Scope, TRACE_TARGET, TraceParent, brief_transaction, withdraw};
use sqlx::types::Json;
use sqlx::{PgExecutor, PgTransaction};

use crate::{Database, Result};

pub struct NewSubmission<'a> {
    pub account: &'a AccountName,
    pub scope: &'a Scope,
    pub job: &'a Job,
    pub filing: Filing,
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
    pub fn upload(account: &'a AccountName, scope: &'a Scope, job: &'a Job, filing: Filing) -> Self {
        Self {
            account,
            scope,
            job,
            filing,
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
            let lock =
                sqlx::query!("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", new.account.as_str());
            lock.execute(&mut *transaction).await?;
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
        let earlier = sqlx::query!(
            r#"SELECT id, request = $3 AS "is_same!" FROM submissions WHERE account = $1 AND idempotency_key = $2"#,
            new.account.as_str(),
            key,
            new.request() as _,
        );
        let earlier = earlier.map(|row| {
            if row.is_same { Submitted::Repeated(SubmissionId(row.id)) } else { Submitted::KeyReused }
        });
        earlier.fetch_optional(&self.pool).await
    }

    pub async fn submission(&self, id: SubmissionId) -> Result<Option<Submission>> {
        let found = sqlx::query!(
            r#"SELECT account AS "account: AccountName", purpose AS "purpose: Purpose", state AS "state: State", progress AS "steps: Json<Progress>",
                      timing AS "timing: Json<Timing>", to_jsonb(priority_name(priority)) AS "priority!: Json<Priority>",
                      created_at, finished_at, CASE state WHEN 'running' THEN expected_at END AS expected_at
               FROM submissions WHERE id = $1 AND batch IS NULL"#,
            id.0,
        );
        let Some(row) = found.fetch_optional(&self.pool).await? else { return Ok(None) };
        Ok(Some(Submission {
            id,
            account: row.account,
            purpose: row.purpose,
            priority: row.priority.0,
            state: row.state,
            steps: row.steps.0,
            // They are read second, so one that is done has all its verdicts.
            results: self.results(id).await?,
            timing: row.timing.map(|timing| timing.0),
            created_at: row.created_at,
            expected_at: row.expected_at,
            finished_at: row.finished_at,
        }))
    }

    pub(crate) async fn results(&self, id: SubmissionId) -> Result<Vec<ClaimResult>> {
        let rows = sqlx::query!(
            r#"SELECT statement AS "statement: StatementId", claim AS "claim: ClaimKind", engine AS "engine: EngineName", gives AS "gives: Status",
                      figures AS "figures: Json<Figures>", terms AS "terms: Json<Terms>",
                      bound AS "bound: Fraction", verdict AS "verdict: Verdict", reason AS "reason: Reason",
                      axioms, universe_constraints, diagnostics AS "diagnostics: Json<Vec<Diagnostic>>", settles AS "settles: Vec<StatementId>",
                      screened, decode(basis(results), 'hex') AS "basis: Digest", revoked,
                      evidence -> 'definitions' AS "definitions: Json<Vec<Filling>>"
               FROM results WHERE submission = $1 ORDER BY statement"#,
            id.0,
        );
        let results = rows.map(|row| ClaimResult {
            statement: row.statement,
            claim: row.claim,
            engine: row.engine,
            gives: row.gives,
            figures: row.figures.0,
            terms: row.terms.unwrap_or_default().0,
            bound: row.bound,
            verdict: row.verdict,
            reason: row.reason,
            axioms: row.axioms,
            universe_constraints: row.universe_constraints,
            definitions: row.definitions.unwrap_or_default().0,
            diagnostics: row.diagnostics.0,
            settles: row.settles,
            screened: row.screened,
            basis: row.basis,
            revoked: row.revoked,
        });
        results.fetch_all(&self.pool).await
    }

    /// Whether its files are the catalog's own.
    pub async fn is_committed(&self, id: SubmissionId) -> Result<bool> {
        sqlx::query_scalar!("SELECT committed FROM submissions WHERE id = $1", id.0)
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
    let count = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM submissions WHERE account = $1 AND purpose = 'request' AND (state = 'queued' OR state = 'running')"#,
        account.as_str(),
    );
    Ok(count.fetch_one(executor).await? as u32)
}

/// Returns `false` if the idempotency key is taken.
#[tracing::instrument(target = TRACE_TARGET, name = "queue", skip_all, fields(submission = %id))]
pub(crate) async fn insert(
    executor: impl PgExecutor<'_>,
    id: SubmissionId,
    new: &NewSubmission<'_>,
) -> Result<bool> {
    let (toolchain, claims) = (&new.filing.toolchain, || new.filing.claims.iter());
    let inserted = sqlx::query!(
        "WITH added AS (
             INSERT INTO submissions (id, account, scope, harness, job, idempotency_key, request, purpose, committed, image, quota, trace,
                                      toolchain_engine, toolchain_name)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $9, $10, $11, $13, $14, $15, $16)
             ON CONFLICT (account, idempotency_key) DO NOTHING
             RETURNING id
         ),
         claims AS (
             INSERT INTO results (submission, statement, claim, bound, sources, proof, engine, image_name, gives)
             SELECT id, claim ->> 'statement', claim ->> 'kind', claim ->> 'bound', sources, proof, $15, $16, gives
             FROM added, ROWS FROM (jsonb_array_elements($5::jsonb -> 'claims'), unnest($8::bytea[]), unnest($12::bytea[]), unnest($17::text[]))
                  claims (claim, sources, proof, gives)
         )
         SELECT pg_notify('proofhouse', 'submission-queued') FROM added",
        id.0,
        new.account.as_str(),
        new.scope.to_string(),
        new.job.harness as _,
        Json(new.job) as _,
        new.idempotency_key,
        new.request() as _,
        Vec::from_iter(claims().map(|claim| claim.sources)) as _,
        new.purpose as _,
        new.committed,
        new.image as _,
        Vec::from_iter(claims().map(|claim| claim.proof)) as _,
        new.quota.map(i32::from),
        TraceParent::current().0,
        toolchain.engine as _,
        toolchain.image.as_deref().unwrap_or_default(),
        Vec::from_iter(claims().map(|claim| claim.gives)) as _,
    )
    .execute(executor)
    .await?;
    Ok(inserted.rows_affected() > 0)
}

pub(crate) async fn cancel(transaction: &mut PgTransaction<'_>, id: SubmissionId) -> Result<()> {
    sqlx::query!(
        "WITH ended AS (
             UPDATE submissions SET state = 'done', lease = NULL, finished_at = now()
             WHERE id = $1 AND state <> 'done' RETURNING id
         ),
         cancelled AS (
             UPDATE results SET verdict = 'cancelled', decided_at = now() WHERE submission IN (SELECT id FROM ended)
         )
         SELECT pg_notify('proofhouse', 'submission-done ' || id), pg_notify('proofhouse', 'withdrawn') FROM ended",
        id.0,
    )
    .execute(&mut **transaction)
    .await?;
    withdraw(transaction, &[id], None).await
}
