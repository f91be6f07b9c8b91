//! Takes up submissions, and drives each to its verdicts.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use backon::Retryable;
use proofhouse_core::engine::{EngineName, Report};
use proofhouse_core::{Checker, Diagnostic, Job, Judgement, Reason, Verdict};
use proofhouse_rocq::toolchain::{exporter_step, rules};
use proofhouse_store::{Assignment, BlobLost, Conclusion, Event, Room, TRACE_TARGET};
use tokio::sync::Semaphore;
use tracing::Instrument;

use crate::queued_steps::QueuedSteps;
use crate::{Executor, PATIENCE, Worker, engines, patiently};

/// How many submissions one worker drives at once. Each holds its plan in memory.
const MAX_DRIVEN: usize = 128;
/// The last of those places are kept for people who have nothing running.
const RESERVED_PLACES: usize = 32;
/// One account's running submissions stay below this, or twice the cluster's slots if that is more.
const MAX_PER_ACCOUNT: usize = 16;
/// A submission that has lost this many workers with no step finished is not tried again.
/// A worker drives many at once, so few of those losses are the submission's doing.
const MAX_LOSSES: u32 = 20;
/// How many lost blobs one submission may rebuild before storage is taken to be broken.
const MAX_REBUILDS: usize = 1000;

impl<E: Executor> Worker<E> {
    pub(crate) async fn take_submissions(self: &Arc<Self>) {
        let places = Arc::new(Semaphore::new(MAX_DRIVEN));
        while let Ok(place) = places.clone().acquire_owned().await {
            let assignment = self.next_submission(&places).await;
            let lease = self.leases.hold(assignment.lease);
            let worker = self.clone();
            let span = tracing::info_span!(target: TRACE_TARGET, "drive", submission = %assignment.id, worker = self.info.name);
            let span = assignment.trace.adopt(span);
            let drive = async move {
                if let Some(Err(error)) = lease.lost.run_until_cancelled(worker.see_to(&assignment)).await {
                    tracing::warn!("will be taken up again: {error:#}");
                }
                drop((lease, place));
            };
            self.tasks.spawn(drive.instrument(span));
        }
    }

    /// Drives a submission, or hands it back if this worker is leaving or in trouble.
    async fn see_to(&self, assignment: &Assignment) -> Result<()> {
        match self.drain.run_until_cancelled(self.across_outages(|| self.drive(assignment))).await {
            Some(Ok(())) => return Ok(()),
            Some(Err(error)) if self.is_well().await => return Err(error),
            _ => {}
        }
        self.until_written(|| self.database.hand_back(assignment)).await
    }

    async fn next_submission(&self, places: &Semaphore) -> Assignment {
        loop {
            self.until_available().await;
            let mut events = self.events.subscribe();
            let room = Room {
                per_account: MAX_PER_ACCOUNT.max(2 * self.cluster.borrow().slots),
                is_crowded: places.available_permits() < RESERVED_PLACES,
            };
            match self
                .across_outages(|| self.database.take_submission(rules(), &engines::RECIPES, room))
                .await
            {
                Ok(Some(assignment)) => return assignment,
                Ok(None) => {}
                Err(error) => tracing::warn!("cannot take a submission: {error}"),
            }
            events
                .wait_for(PATIENCE, |event| {
                    matches!(event, Event::SubmissionQueued | Event::SubmissionDone(_))
                })
                .await;
        }
    }

    async fn drive(&self, assignment: &Assignment) -> Result<()> {
        let conclusion = match assignment.losses {
            MAX_LOSSES.. => {
                not_judged(&assignment.job, &format!("{MAX_LOSSES} tries to check this submission broke off"))
            }
            _ => {
                let check = (|| self.check(assignment))
                    .retry(patiently())
                    .notify(|error, _| tracing::warn!("checking broke off: {error:#}"));
                tokio::select! {
                    conclusion = check => conclusion?,
                    conclusion = self.out_of_time(assignment) => conclusion,
                }
            }
        };
        let engine_rules = engines::recipe(assignment.job.engine()).map(|recipe| recipe.rules);
        let conclusion = Conclusion { engine_rules, ..conclusion };
        if (|| self.database.conclude(assignment, &conclusion)).retry(patiently()).await? {
            for (claim, judgement) in assignment.job.claims.iter().zip(&conclusion.report.judgements) {
                tracing::info!(submission = %assignment.id, statement = %claim.statement, "{}", judgement.verdict());
            }
        }
        Ok(())
    }

    /// Ends only when the submission's steps have had all the time that they may have between them.
    async fn out_of_time(&self, Assignment { id, job, .. }: &Assignment) -> Conclusion {
        let Some(limit) = job.policy.total_time else { return std::future::pending().await };
        let mut was_over = false;
        loop {
            let spent = self.database.time_spent(*id).await.unwrap_or_default();
            // In an outage, steps that have ended still seem to run.
            let is_over = spent > limit && self.is_well().await;
            if std::mem::replace(&mut was_over, is_over) && is_over {
                break;
            }
            let left = limit.saturating_sub(spent);
            let soonest = left / self.cluster.borrow().slots.max(1) as u32;
            tokio::time::sleep(soonest.clamp(Duration::from_secs(3), Duration::from_mins(1))).await;
        }
        let message =
            format!("the steps have run for more than {} between them", humantime::format_duration(limit));
        let judgement = Judgement::rejected(Reason::TimeLimit, Diagnostic::new(message));
        Conclusion { report: Report::of_all(job, judgement), ..Conclusion::default() }
    }

    async fn check(&self, assignment: &Assignment) -> Result<Conclusion> {
        let Assignment { job, checker, .. } = assignment;
        if let Some(obstacle) = &job.obstacle {
            return Ok(not_judged(job, obstacle));
        }
        let mut conclusion = self.check_in(checker, job, assignment).await?;
        if let Some(confirming) = checker.confirmed_by.as_ref().filter(|_| job.engine() == EngineName::Rocq) {
            let is_accepted = |judgement: &Judgement| judgement.verdict() == Verdict::Accepted;
            let mut accepted = job.clone();
            accepted.retain_claims(|claim| {
                job.claims
                    .iter()
                    .zip(&conclusion.report.judgements)
                    .any(|(own, judgement)| own == claim && is_accepted(judgement))
            });
            let second = self.check_in(confirming, &accepted, assignment).await?;
            let firsts = conclusion.report.judgements.iter_mut().filter(|judgement| is_accepted(judgement));
            let Report { judgements, details, .. } = second.report;
            for ((first, second), claim) in firsts.zip(judgements).zip(&accepted.claims) {
                let compiles =
                    details.get(&claim.statement.name).is_some_and(|details| details.is_only_compiled);
                if !is_accepted(&second) && !compiles {
                    *first = second.within(&format!("in the confirming image {}", confirming.image_name));
                }
            }
            conclusion.progress += second.progress;
        }
        Ok(conclusion)
    }

    /// Checks from the top. When storage has lost a step's output, that step runs again.
    async fn check_in(&self, checker: &Checker, job: &Job, assignment: &Assignment) -> Result<Conclusion> {
        let mut rebuilds = 0..MAX_REBUILDS;
        loop {
            let mut steps = QueuedSteps::new(self, assignment);
            let lost = match engines::check(job, checker, assignment.engine_image, &mut steps).await {
                Ok(report) => {
                    return Ok(Conclusion { report, progress: steps.progress(), ..Conclusion::default() });
                }
                Err(error) => error.downcast::<BlobLost>()?,
            };
            tracing::error!("{lost}");
            let exporter = checker.exporter.map(|exporter| exporter.executable);
            let source = (exporter == Some(lost.0)).then(|| exporter_step(checker.image));
            let is_stored = self.executor.restore(lost.0, source).await?;
            if !is_stored {
                self.database.forget_blob(lost.0).await?;
            }
            let mut given = job.trusted_blobs().chain(job.files.values().copied()).chain(exporter);
            if !is_stored && given.any(|blob| blob == lost.0) || rebuilds.next().is_none() {
                self.database.report_lost_blob(lost.0).await?;
                return Ok(not_judged(job, &format!("{lost}; please send the submission again")));
            }
        }
    }
}

fn not_judged(job: &Job, cause: &str) -> Conclusion {
    Conclusion { report: Report::of_all(job, Judgement::error(cause)), ..Conclusion::default() }
}
