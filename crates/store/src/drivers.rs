//! Submissions, as workers take them up and conclude them.
//!
//! One worker at a time drives a submission, under a lease: it plans the steps and reads their
//! outcomes. The steps themselves run anywhere.

use proofhouse_core::engine::{Details, Recipe, Report};
use proofhouse_core::{
    Checker, Claim, Digest, ImageId, Job, Judgement, Progress, Purpose, Reason, Rules, SubmissionId, Verdict,
};
use sqlx::PgTransaction;
use sqlx::types::{Json, Text};
use uuid::Uuid;

use crate::catalog::json;
use crate::connections::brief_transaction;
use crate::proofs::lock_verdicts;
use crate::{
    Bytes32, Database, Evidence, LEASE_TIME, Lease, Result, Scope, TraceParent, alarms, findings, mail,
    revocations, steps, sweeps,
};

#[derive(Debug)]
pub struct Assignment {
    pub id: SubmissionId,
    pub lease: Lease,
    pub scope: Scope,
    pub purpose: Purpose,
    /// Whether its files are the catalog's own.
    committed: bool,
    pub job: Job,
    pub checker: Checker,
    /// For an engine that does not run in the checker, if a worker has had its image.
    pub engine_image: Option<ImageId>,
    /// The checker's share of the basis.
    checker_digest: Bytes32,
    /// How many workers were lost with this submission since a step of it last finished.
    pub losses: u32,
    pub trace: TraceParent,
}

#[derive(Default)]
pub struct Conclusion {
    pub report: Report,
    pub progress: Progress,
    /// For an engine that has an image of its own: the version of the rules that it applied.
    pub engine_rules: Option<u16>,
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
    /// the account with the fewest running, then the oldest. A worker takes none if its `rules` are not the
    /// active ones, or those of one of its `engines` are outdated.
    pub async fn take_submission(
        &self,
        rules: Rules,
        engines: &[Recipe],
        room: Room,
    ) -> Result<Option<Assignment>> {
        let lease = Lease::new();
        type Row = (
            Uuid,
            Text<Scope>,
            Text<Purpose>,
            Json<Job>,
            Json<Checker>,
            Bytes32,
            i32,
            Option<String>,
            Option<Bytes32>,
            bool,
        );
        // `senders` hops through the index from one to the next, however much each has queued.
        let row: Option<Row> = sqlx::query_as(
            "WITH RECURSIVE senders AS (
                 (SELECT account, purpose, priority, background, created_at, quota FROM submissions WHERE state = 'queued'
                  ORDER BY account, purpose, priority DESC, created_at LIMIT 1)
                 UNION ALL
                 SELECT next.* FROM senders, LATERAL (
                     SELECT account, purpose, priority, background, created_at, quota FROM submissions
                     WHERE state = 'queued' AND (account, purpose) > (senders.account, senders.purpose)
                     ORDER BY account, purpose, priority DESC, created_at LIMIT 1) next
             )
             UPDATE submissions SET state = 'running', lease = $1, lease_until = now() + $2,
                    started_at = coalesce(started_at, now())
             FROM usable_checkers checker
             WHERE coalesce(checker.image = submissions.image, is_active) AND (SELECT rules FROM service) = $3
               AND NOT EXISTS (SELECT FROM engines WHERE engines.rules > ($7::integer[])[array_position($6::text[], name)])
               AND id = (
                 SELECT first.id
                 FROM (
                     SELECT account, purpose FROM senders, LATERAL (
                         SELECT count(*) AS running FROM submissions
                         WHERE state = 'running' AND account = senders.account AND purpose = senders.purpose) counted
                     WHERE running < coalesce(quota, $4) AND (NOT $5 OR priority > 0 OR running = 0 AND NOT background)
                     ORDER BY priority DESC, background, running, created_at
                 ) turn,
                 LATERAL (
                     SELECT id FROM submissions
                     WHERE state = 'queued' AND account = turn.account AND purpose = turn.purpose
                       AND (image IS NULL OR image IN (SELECT image FROM usable_checkers))
                     ORDER BY priority DESC, created_at LIMIT 1
                     FOR UPDATE SKIP LOCKED
                 ) first
                 LIMIT 1)
             RETURNING id, scope, purpose, job, definition, digest, losses, trace,
                       (SELECT image FROM engines WHERE name = (SELECT engine FROM results WHERE submission = id LIMIT 1)), committed",
        )
        .bind(lease.0)
        .bind(LEASE_TIME)
        .bind(rules.0.bytes())
        .bind(room.per_account as i64)
        .bind(room.is_crowded)
        .bind(Vec::from_iter(engines.iter().map(|recipe| recipe.engine.to_string())))
        .bind(Vec::from_iter(engines.iter().map(|recipe| i32::from(recipe.rules))))
        .fetch_optional(&self.queue)
        .await?;
        Ok(row.map(|(id, scope, purpose, job, checker, checker_digest, losses, trace, image, committed)| {
            Assignment {
                committed,
                id: SubmissionId(id),
                lease,
                scope: scope.0,
                purpose: purpose.0,
                checker_digest,
                job: job.0,
                checker: checker.0,
                losses: losses as u32,
                engine_image: image.map(|image| ImageId(image.into())),
                trace: TraceParent(trace),
            }
        }))
    }

    /// Leaves a submission to another worker, with no loss counted against it. Its steps go on.
    pub async fn hand_back(&self, assignment: &Assignment) -> Result<()> {
        let hand_back = sqlx::query(
            "UPDATE submissions SET state = 'queued', lease = NULL WHERE id = $1 AND lease = $2
             RETURNING pg_notify('proofhouse', 'submission-queued')",
        );
        hand_back.bind(assignment.id.0).bind(assignment.lease.0).execute(&self.queue).await.map(drop)
    }

    /// Writes the verdicts, if the lease still holds. Returns whether it did.
    pub async fn conclude(&self, assignment: &Assignment, conclusion: &Conclusion) -> Result<bool> {
        let (Assignment { id, lease, job, purpose, .. }, report) = (assignment, &conclusion.report);
        let mut transaction = brief_transaction(&self.pool).await?;
        let ended = sqlx::query(
            "UPDATE submissions SET state = 'done', lease = NULL, finished_at = now(), progress = $3, timing = $4,
                    largest_worker = (SELECT max(memory) FROM workers WHERE EXISTS (
                        SELECT FROM submission_steps JOIN steps ON steps.id = step
                        WHERE submission = $1 AND outcome -> 'ending' ?| '{time_limit,memory_limit,fits_no_worker}'))
             WHERE id = $1 AND lease = $2
             RETURNING pg_notify('proofhouse', 'submission-done ' || id)",
        )
        .bind(id.0)
        .bind(lease.0)
        .bind(Json(conclusion.progress))
        .bind(Json(&report.timing))
        .fetch_optional(&mut *transaction)
        .await?;
        if ended.is_none() {
            return Ok(false);
        }
        lock_verdicts(&mut transaction).await?;
        for (claim, judgement) in job.claims.iter().zip(&report.judgements) {
            write_verdict(&mut transaction, assignment, conclusion, claim, judgement).await?;
        }
        // In a preview, it is the image that is on trial.
        if let Some(problem) = report.build_problem.as_ref().filter(|_| *purpose != Purpose::Preview) {
            let key = build_problem_key(job, problem);
            mail::report_build_problem(&mut *transaction, &job.harness, problem, key).await?;
        }
        steps::withdraw(&mut transaction, *id, None).await?;
        if *purpose == Purpose::Sweep {
            sweeps::compare(&mut transaction, assignment).await?;
        }
        if *purpose == Purpose::Upkeep {
            alarms::raise_for_overturned_verdicts(&mut transaction, assignment).await?;
        }
        // What a sweep revokes, or the catalog turns out to have, holds nothing back any more.
        let may_end_a_finding =
            *purpose == Purpose::Sweep || report.details.values().any(|details| details.finding.is_some());
        sqlx::query(
            "SELECT CASE WHEN $2 THEN refresh_projects(ARRAY[$1]) ELSE refresh_statuses(ARRAY[$1]) END",
        )
        .bind(Text(&job.harness))
        .bind(may_end_a_finding)
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(true)
    }
}

/// A problem is the same while the harness's own files are, and the same thing fails. The log that follows may vary.
fn build_problem_key(job: &Job, problem: &str) -> Digest {
    let folder = format!("projects/{}/", job.harness);
    let own = Vec::from_iter(job.sources.files.iter().filter(|(path, _)| path.starts_with(&folder)));
    Digest::of_json(&(&job.harness, own, problem.lines().next()))
}

async fn write_verdict(
    transaction: &mut PgTransaction<'_>,
    assignment: &Assignment,
    Conclusion { report, engine_rules, .. }: &Conclusion,
    claim: &Claim,
    judgement: &Judgement,
) -> Result<()> {
    let (Assignment { id, job, checker, .. }, none) = (assignment, Details::default());
    let (details, shown) =
        (report.details.get(&claim.statement.name).unwrap_or(&none), job.shown(claim, judgement));
    let evidence = (shown.is_some() || job.policy.packs).then(|| Evidence {
        library: judgement.library().into(),
        kept: details.kept.clone(),
        checker: checker.clone(),
        open_kernel_bugs: Some(Vec::new()),
    });
    let is_from_the_checker = engine_rules.is_none() && judgement.verdict() == Verdict::Accepted;
    let is_a_private_try = job.engine().judges_code() && !assignment.committed;
    let revoked: Option<String> = sqlx::query_scalar(
        "UPDATE results SET verdict = $3, reason = $4, axioms = $5, diagnostics = $6, settles = $7, figures = $8,
                checker = checker_for(engine, $9, $10, $11), screened = $12, evidence = $13::json, decided_at = now(),
                status = $14, content = $15, universe_constraints = $16, essence = $17,
                revoked = (SELECT min(reason) FROM revocations WHERE content IN ($15, $17))
         WHERE submission = $1 AND statement = $2
         RETURNING revoked",
    )
    .bind(id.0)
    .bind(Text(&claim.statement))
    .bind(Text(judgement.verdict()))
    .bind(judgement.reason().map(Text))
    .bind(judgement.axioms())
    .bind(Json(judgement.diagnostics()))
    .bind(Vec::from_iter(judgement.settles().iter().map(ToString::to_string)))
    .bind(Json(&details.figures))
    .bind(assignment.checker_digest)
    .bind(assignment.engine_image.map(|image| image.0.bytes()))
    .bind(engine_rules.map(i32::from))
    .bind(is_from_the_checker.then_some(true))
    .bind(evidence.as_ref().map(json))
    .bind(shown.filter(|_| !is_a_private_try).map(|(status, _)| Text(status)))
    .bind(shown.map(|(_, content)| content.bytes()))
    .bind(judgement.universe_constraints())
    .bind(shown.and(details.essence).map(Digest::bytes))
    .fetch_one(&mut **transaction)
    .await?;
    if revoked.is_some() {
        revocations::spread(transaction, *id, Some(&claim.statement), revoked.as_deref()).await?;
    }
    if judgement.reason() == Some(Reason::KernelBug) {
        alarms::raise_for_kernel_bug(transaction, *id, claim, judgement).await?;
    }
    match &details.finding {
        Some(finding) => findings::open(transaction, *id, &claim.statement, finding).await,
        None => Ok(()),
    }
}
