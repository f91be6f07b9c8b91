//! What a maintainer must look at. An alarm is not raised again until it is dismissed, and its cause has ended.

use chrono::{DateTime, Utc};
use proofhouse_core::{Claim, ClaimKind, Judgement, Rules, SubmissionId, printable};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::{Database, Result};

/// How many alarms that one account's submissions raised may wait to be dismissed.
const MAX_PER_ACCOUNT: i64 = 100;

#[derive(Debug, Serialize, ToSchema)]
pub struct Alarm {
    pub id: i64,
    pub kind: String,
    pub subject: String,
    pub message: String,
    pub raised_at: DateTime<Utc>,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum AlarmKind {
    BlobLost,
    EngineBug,
    ImagePinned,
    KernelBug,
    MailHeld,
    StorageShared,
}

impl Database {
    /// For something that has just happened.
    pub async fn raise_alarm(&self, kind: AlarmKind, subject: &str, message: &str) -> Result<()> {
        let raise = sqlx::query!(
            "INSERT INTO alarms (kind, subject, message) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            kind.to_string(),
            subject,
            message
        );
        raise.execute(&self.pool).await.map(drop)
    }

    /// For a state that is looked at again and again. Of the alarms whose message starts with `about`, the one that
    /// goes on with `cause` is raised, and any other has ended.
    pub async fn keep_alarm(
        &self,
        kind: AlarmKind,
        subject: &str,
        about: &str,
        cause: Option<&str>,
    ) -> Result<()> {
        sqlx::query!(
            "WITH ended AS (
                 UPDATE alarms SET lasts = false
                 WHERE (kind, subject) = ($1, $2) AND lasts AND starts_with(message, $3) AND message IS DISTINCT FROM $3 || $4::text)
             INSERT INTO alarms (kind, subject, message, lasts) SELECT $1, $2, $3 || $4, true WHERE $4 IS NOT NULL
             ON CONFLICT (kind, subject, md5(message)) WHERE dismissed_at IS NULL OR lasts DO UPDATE SET lasts = true",
            kind.to_string(),
            subject,
            about,
            cause,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Those that are not dismissed, oldest first.
    pub async fn alarms(&self) -> Result<Vec<Alarm>> {
        let open = sqlx::query_as!(
            Alarm,
            "SELECT id, kind, subject, message, raised_at FROM alarms WHERE dismissed_at IS NULL ORDER BY id"
        );
        open.fetch_all(&self.pool).await
    }

    /// Returns whether there is such an alarm.
    pub async fn dismiss_alarm(&self, id: i64) -> Result<bool> {
        let dismiss =
            sqlx::query!("UPDATE alarms SET dismissed_at = coalesce(dismissed_at, now()) WHERE id = $1", id);
        Ok(dismiss.execute(&self.pool).await?.rows_affected() > 0)
    }
}

/// Our kernel has refused what the compiler accepted, which is either an exploit or a bug of ours.
pub(crate) async fn raise_for_kernel_bug(
    connection: &mut PgConnection,
    submission: SubmissionId,
    claim: &Claim,
    judgement: &Judgement,
) -> Result<()> {
    // Alarms are logged, and what a refutation declares may give a vulnerability away.
    let shown = judgement.diagnostics().first().filter(|_| claim.kind == ClaimKind::Proves);
    let fault = shown.map(|fault| format!(": {:.500}", printable(&fault.to_string()).replace('\n', " ")));
    let what = "our kernel refuses what the compiler accepts";
    raise_for_a_claim(connection, AlarmKind::KernelBug, (submission, claim), what, fault).await
}

pub(crate) async fn raise_for_a_claim(
    connection: &mut PgConnection,
    kind: AlarmKind,
    (submission, claim): (SubmissionId, &Claim),
    what: &str,
    more: Option<String>,
) -> Result<()> {
    sqlx::query!(
        "INSERT INTO alarms (kind, subject, message, account)
         SELECT $5, $2, format('%s, in submission %s of %s%s', $6::text, id, account, $3::text), account
         FROM submissions
         WHERE id = $1 AND (SELECT count(*) FROM alarms WHERE account = submissions.account AND dismissed_at IS NULL) < $4
         ON CONFLICT DO NOTHING",
        submission.0,
        claim.statement as _,
        more,
        MAX_PER_ACCOUNT,
        kind.to_string(),
        what,
    )
    .execute(connection)
    .await
    .map(drop)
}

/// For each proof of `rejudged` that is not accepted now, and that other rules had accepted with the same catalog files.
///
/// It may be tried again, so its alarm names no try, and is raised once.
pub(crate) async fn raise_for_overturned_verdicts(
    connection: &mut PgConnection,
    rejudged: SubmissionId,
    rules: Rules,
) -> Result<()> {
    sqlx::query!(
        "WITH ended AS (
             UPDATE alarms SET lasts = false
             WHERE kind = 'verdict_differs' AND lasts AND subject IN (SELECT statement FROM results WHERE submission = $1 AND verdict = 'accepted'))
         INSERT INTO alarms (kind, subject, message, lasts)
         SELECT DISTINCT ON (statement) 'verdict_differs', statement,
                format('submission %s was accepted, but under the present checking rules %s, so it no longer counts',
                       earlier.submission,
                       CASE WHEN fresh.reason NOT IN ('time_limit', 'memory_limit')
                            THEN 'it is rejected ' || fresh.reason
                            ELSE 'it could not be checked' END),
                true
         FROM results fresh JOIN valid_results earlier USING (statement, proof, sources, engine)
         WHERE fresh.submission = $1 AND earlier.screened IS NOT NULL AND fresh.verdict IN ('rejected', 'error')
           AND earlier.evidence #>> '{checker,rules}' <> $2
         ORDER BY statement, earlier.decided_at
         ON CONFLICT DO NOTHING",
        rejudged.0,
        rules.0.to_string(),
    )
    .execute(connection)
    .await
    .map(drop)
}
