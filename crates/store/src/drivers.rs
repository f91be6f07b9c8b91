//! Submissions, as workers take them up and conclude them.
//!
//! One worker at a time drives a submission, under a lease: it plans the steps and reads their
//! outcomes. The steps themselves run anywhere.

use std::time::Duration;

use proofhouse_core::{
    Claim, Details, Digest, EngineName, Job, Judgement, Problem, Progress, Purpose, Reason, Report, Rules,
    SubmissionId, Toolchain, Verdict,
};
use proofhouse_queue::{Driver, LEASE_TIME, Lease, Scope, TraceParent, brief_transaction, withdraw};
use sqlx::PgTransaction;
use sqlx::types::{Json, Text};

use crate::{
    Database, Evidence, Result, Ticket, alarms, checks, findings, json, locks, mail, revocations, sweeps,
};

#[derive(Debug)]
pub struct Assignment {
    pub driver: Driver,
    pub purpose: Purpose,
    /// Whether its files are the catalog's own.
    committed: bool,
    pub job: Job,
    /// Set for an attempt.
    pub ticket: Option<Ticket>,
    /// With its share of the basis. `None` if no worker has had the image.
    pub toolchain: Option<(Toolchain, Digest)>,
    /// How many workers were lost with this submission since a step of it last finished.
    pub losses: u32,
    pub trace: TraceParent,
}

#[derive(Default)]
pub struct Conclusion {
    /// What the report is about. `None` if the job could not be made into one, and so shows nothing.
    pub problem: Option<Problem>,
    pub report: Report,
    pub progress: Progress,
    /// How long its own steps ran, between them.
    pub spent: Duration,
}

/// Which submissions a worker has room for.
#[derive(Clone, Copy)]
pub struct Room {
    /// How many of one account may run for the same purpose, unless they have a quota of their own.
    pub per_account: usize,
    /// If so, the places that are left are for people who have nothing running.
    pub is_crowded: bool,
}

impl Database {
    /// Takes a queued submission that there is room for: by priority, then one that someone waits for, then from
    /// the account with the fewest running, then the oldest. A worker takes none unless it has the active
    /// `rules` of each of its engines.
    pub async fn take_submission(
        &self,
        rules: &[(EngineName, Rules)],
        room: Room,
    ) -> Result<Option<Assignment>> {
        let (lease, (engines, rules)): (_, (Vec<_>, Vec<_>)) =
            (Lease::random(), rules.iter().cloned().unzip());
        // `senders` hops through the index from one to the next, however much each has queued.
        // A submission waits while its engine's usual toolchain is chosen, and not ready.
        let take = sqlx::query!(
            r#"WITH RECURSIVE senders AS (
                   (SELECT account, purpose, priority, background, created_at, quota FROM submissions
                    WHERE state = 'queued' ORDER BY account, purpose, priority DESC, created_at LIMIT 1)
                   UNION ALL
                   SELECT next.* FROM senders, LATERAL (
                       SELECT account, purpose, priority, background, created_at, quota FROM submissions
                       WHERE state = 'queued' AND (account, purpose) > (senders.account, senders.purpose)
                       ORDER BY account, purpose, priority DESC, created_at LIMIT 1) next
               ),
               taken AS (
                   UPDATE submissions SET state = 'running', lease = $1, lease_until = now() + $2, started_at = coalesce(started_at, now())
                   WHERE NOT EXISTS (SELECT FROM chosen_toolchains WHERE rules <> ($6::bytea[])[array_position($5::text[], engine)])
                     AND id = (
                       SELECT first.id
                       FROM (
                           SELECT account, purpose FROM senders, LATERAL (
                               SELECT count(*) AS running FROM submissions
                               WHERE state = 'running' AND account = senders.account AND purpose = senders.purpose) counted
                           WHERE running < coalesce(quota, $3::bigint) AND (NOT $4 OR priority > 0 OR running = 0 AND NOT background)
                           ORDER BY priority DESC, background, running, created_at
                       ) turn,
                       LATERAL (
                           SELECT id FROM submissions
                           WHERE state = 'queued' AND account = turn.account AND purpose = turn.purpose
                             AND (image IS NULL OR image IN (SELECT image FROM usable_toolchains))
                             AND (toolchain_name <> '' OR EXISTS (SELECT FROM toolchain_for(toolchain_engine, '', submissions.image))
                                  OR NOT EXISTS (SELECT FROM chosen_toolchains chosen
                                                 WHERE (engine, name) = (toolchain_engine, '') AND chosen.image IS NOT NULL))
                           ORDER BY priority DESC, created_at LIMIT 1
                           FOR UPDATE SKIP LOCKED
                       ) first
                       LIMIT 1)
                   RETURNING id, scope, purpose, committed, harness, job, image, losses, trace, ticket, toolchain_engine, toolchain_name
               )
               SELECT id AS "id!", scope AS "scope!: Text<Scope>", purpose AS "purpose!: Purpose", committed AS "committed!", harness AS "harness!",
                      job AS "job!: Json<Job>", losses AS "losses!", trace, ticket AS "ticket: Json<Ticket>",
                      definition AS "toolchain?: Json<Toolchain>", digest AS "digest?: Digest"
               FROM taken LEFT JOIN LATERAL toolchain_for(toolchain_engine, toolchain_name, taken.image) ON true"#,
            lease.0,
            LEASE_TIME as _,
            room.per_account as i64,
            room.is_crowded,
            engines as _,
            rules as _,
        );
        Ok(take.fetch_optional(&self.queue.quick).await?.map(|row| Assignment {
            driver: Driver {
                submission: SubmissionId(row.id),
                lease,
                scope: row.scope.0,
                group: row.harness,
            },
            purpose: row.purpose,
            committed: row.committed,
            job: row.job.0,
            ticket: row.ticket.map(|ticket| ticket.0),
            toolchain: row.toolchain.map(|toolchain| toolchain.0).zip(row.digest),
            losses: row.losses as u32,
            trace: TraceParent(row.trace),
        }))
    }

    /// Leaves a submission to another worker, with no loss counted against it. Its steps go on.
    pub async fn hand_back(&self, assignment: &Assignment) -> Result<()> {
        let hand_back = sqlx::query!(
            "UPDATE submissions SET state = 'queued', lease = NULL WHERE id = $1 AND lease = $2
             RETURNING pg_notify('proofhouse', 'submission-queued')",
            assignment.driver.submission.0,
            assignment.driver.lease.0,
        );
        hand_back.execute(&self.queue.quick).await.map(drop)
    }

    /// Writes the verdicts, if the lease still holds. Returns whether it did.
    pub async fn conclude(&self, assignment: &Assignment, conclusion: &Conclusion) -> Result<bool> {
        let (Assignment { driver: Driver { submission: id, lease, .. }, job, purpose, .. }, report) =
            (assignment, &conclusion.report);
        let mut transaction = brief_transaction(&self.pool).await?;
        let ended = sqlx::query!(
            "UPDATE submissions SET state = 'done', lease = NULL, finished_at = now(), progress = $3, timing = $4,
                    largest_worker = (SELECT max(memory) FROM workers WHERE EXISTS (
                        SELECT FROM submission_steps JOIN steps ON steps.id = step
                        WHERE submission = $1 AND outcome -> 'ending' ?| '{time_limit,memory_limit,fits_no_worker}'))
             WHERE id = $1 AND lease = $2
             RETURNING pg_notify('proofhouse', 'submission-done ' || id)",
            id.0,
            lease.0,
            Json(conclusion.progress) as _,
            Json(&report.timing) as _,
        )
        .execute(&mut *transaction)
        .await?;
        if ended.rows_affected() == 0 {
            return Ok(false);
        }
        // What a sweep revokes, or the catalog turns out to have, holds nothing back any more.
        let may_change_a_finding =
            *purpose == Purpose::Sweep || report.details.values().any(|details| details.finding.is_some());
        match may_change_a_finding {
            true => locks::project(&mut transaction, job.harness.project()).await?,
            false => locks::harness(&mut transaction, &job.harness).await?,
        }
        for (claim, judgement) in job.claims.iter().zip(&report.judgements) {
            write_verdict(&mut transaction, assignment, conclusion, claim, judgement).await?;
        }
        // In a preview, it is the image that is on trial.
        if let (Some(problem), Some(text)) = (&conclusion.problem, &report.build_problem)
            && *purpose != Purpose::Preview
        {
            let key = problem.key_of_build_problem(text);
            mail::report_build_problem(&mut *transaction, &job.harness, text, key).await?;
        }
        if report.judgements.iter().any(|judgement| judgement.reason() == Some(Reason::NeedsApproval)) {
            checks::plan_again(&mut transaction, *id).await?;
        }
        withdraw(&mut transaction, &[*id], None).await?;
        if *purpose == Purpose::Sweep {
            sweeps::compare(&mut transaction, &assignment.driver).await?;
        }
        if let (Purpose::Upkeep, Some((toolchain, _))) = (purpose, &assignment.toolchain) {
            alarms::raise_for_overturned_verdicts(&mut transaction, *id, toolchain.rules).await?;
        }
        let refresh = match may_change_a_finding {
            true => sqlx::query!("SELECT refresh_projects(ARRAY[$1])", job.harness as _),
            false => sqlx::query!("SELECT refresh_after($1, $2)", id.0, job.harness as _),
        };
        refresh.execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(true)
    }
}

async fn write_verdict(
    transaction: &mut PgTransaction<'_>,
    assignment: &Assignment,
    Conclusion { problem, report, .. }: &Conclusion,
    claim: &Claim,
    judgement: &Judgement,
) -> Result<()> {
    let (Assignment { driver: Driver { submission: id, .. }, job, toolchain, .. }, none) =
        (assignment, Details::default());
    let details = report.details.get(&claim.statement.name).unwrap_or(&none);
    if details.is_withdrawn {
        let withdraw = sqlx::query!(
            "DELETE FROM results WHERE submission = $1 AND statement = $2",
            id.0,
            claim.statement as _
        );
        return withdraw.execute(&mut **transaction).await.map(drop);
    }
    let shown = problem.as_ref().and_then(|problem| problem.shown(claim, judgement, details));
    let evidence =
        toolchain.as_ref().filter(|_| shown.is_some() || job.policy.packs).map(|(toolchain, _)| Evidence {
            library: judgement.library().into(),
            kept: details.kept.clone(),
            definitions: details.definitions.clone(),
            toolchain: toolchain.clone(),
            open_kernel_bugs: Some(Vec::new()),
        });
    let is_screened = report.is_screened && judgement.verdict() == Verdict::Accepted;
    let is_a_private_try =
        problem.as_ref().is_some_and(|problem| problem.is_about_code) && !assignment.committed;
    let revoked = sqlx::query_scalar!(
        "UPDATE results SET verdict = $3, reason = $4, axioms = $5, diagnostics = $6, settles = $7, figures = $8,
                checker = coalesce($9, sha256('')), screened = $10, evidence = $11::text::json, decided_at = now(),
                status = $12, content = $13, universe_constraints = $14, essence = $15, terms = $16, gives = coalesce($17, gives),
                revoked = (SELECT min(reason) FROM revocations WHERE content IN ($13, $15))
         WHERE submission = $1 AND statement = $2
         RETURNING revoked",
        id.0,
        claim.statement as _,
        judgement.verdict() as _,
        judgement.reason() as _,
        judgement.axioms(),
        Json(judgement.diagnostics()) as _,
        judgement.settles() as _,
        Json(&details.figures) as _,
        toolchain.as_ref().map(|(_, digest)| digest) as _,
        is_screened.then_some(true),
        evidence.as_ref().map(json),
        shown.filter(|_| !is_a_private_try).map(|(status, _)| status) as _,
        shown.map(|(_, content)| content) as _,
        judgement.universe_constraints(),
        shown.and(details.essence) as _,
        (!details.terms.is_empty()).then_some(Json(&details.terms)) as _,
        details.gives as _,
    )
    .fetch_one(&mut **transaction)
    .await?;
    if revoked.is_some() {
        revocations::spread(transaction, *id, Some(&claim.statement), revoked.as_deref()).await?;
    }
    if judgement.reason() == Some(Reason::KernelBug) {
        alarms::raise_for_kernel_bug(transaction, *id, claim, judgement).await?;
    }
    if let Some(what) = &details.alarm {
        alarms::raise_for_a_claim(transaction, alarms::AlarmKind::EngineBug, (*id, claim), what, None)
            .await?;
    }
    match &details.finding {
        Some(finding) => findings::open(transaction, *id, &claim.statement, finding).await,
        None => Ok(()),
    }
}
