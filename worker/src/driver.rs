//! Takes up submissions, and drives each to its verdicts.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use backon::Retryable;
use proofhouse_model::{Checker, Diagnostic, Job, Judgement, Reason, Verdict};
use proofhouse_rocq::known_bugs::open_bugs;
use proofhouse_rocq::toolchain::rules;
use proofhouse_store::{Assignment, BlobLost, Conclusion, Event, Room};
use tokio::sync::Semaphore;

use crate::queued_steps::QueuedSteps;
use crate::{Executor, PATIENCE, Worker, patiently};

/// How many submissions one worker drives at once. Each holds its plan in memory.
const MAX_DRIVEN: usize = 128;
/// The last of those places are kept for submissions that someone waits for.
const RESERVED_PLACES: usize = 32;
/// One account's running submissions stay below this, or twice the cluster's slots if that is more.
const MAX_PER_ACCOUNT: usize = 16;
/// A submission that has lost this many workers with no step finished is not tried again.
const MAX_LOSSES: u32 = 6;
/// How many lost blobs one submission may rebuild before storage is taken to be broken.
const MAX_REBUILDS: usize = 1000;

impl<E: Executor> Worker<E> {
    pub(crate) async fn take_submissions(self: &Arc<Self>) {
        let places = Arc::new(Semaphore::new(MAX_DRIVEN));
        while let Ok(place) = places.clone().acquire_owned().await {
            let assignment = self.next_submission(&places).await;
            let lease = self.leases.hold(assignment.lease);
            let worker = self.clone();
            self.tasks.spawn(async move {
                if let Some(Err(error)) = lease.lost.run_until_cancelled(worker.drive(&assignment)).await {
                    tracing::warn!(submission = %assignment.id, "will be taken up again: {error:#}");
                }
                drop((lease, place));
            });
        }
    }

    async fn next_submission(&self, places: &Semaphore) -> Assignment {
        loop {
            self.while_draining().await;
            let mut events = self.events.subscribe();
            let room = Room {
                per_account: MAX_PER_ACCOUNT.max(2 * self.cluster.borrow().slots),
                for_background: places.available_permits() >= RESERVED_PLACES,
            };
            match self.database.take_submission(rules(), room).await {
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
        if (|| self.database.conclude(assignment, &conclusion)).retry(patiently()).await? {
            for (claim, judgement) in assignment.job.claims.iter().zip(&conclusion.judgements) {
                tracing::info!(submission = %assignment.id, statement = %claim.statement, "{}", judgement.verdict());
            }
        }
        Ok(())
    }

    /// Ends only when the submission's steps have had all the time that they may have between them.
    async fn out_of_time(&self, Assignment { id, job, .. }: &Assignment) -> Conclusion {
        let Some(limit) = job.policy.total_time else { return std::future::pending().await };
        loop {
            let spent = self.database.time_spent(*id).await.unwrap_or_default();
            let Some(left) = limit.checked_sub(spent) else { break };
            let soonest = left / self.cluster.borrow().slots.max(1) as u32;
            tokio::time::sleep(soonest.clamp(Duration::from_secs(1), Duration::from_mins(1))).await;
        }
        let message =
            format!("the steps have run for more than {} between them", humantime::format_duration(limit));
        let judgement = Judgement::rejected(Reason::TimeLimit, Diagnostic::new(message));
        Conclusion { judgements: vec![judgement; job.claims.len()], ..Conclusion::default() }
    }

    async fn check(&self, assignment: &Assignment) -> Result<Conclusion> {
        let Assignment { job, checker, .. } = assignment;
        if let Some(obstacle) = &job.obstacle {
            return Ok(not_judged(job, obstacle));
        }
        let mut conclusion = self.check_in(checker, job, assignment).await?;
        if let Some(confirming) = &checker.confirmed_by {
            let is_accepted = |judgement: &Judgement| judgement.verdict() == Verdict::Accepted;
            let mut accepted = job.clone();
            accepted.retain_claims(|claim| {
                job.claims
                    .iter()
                    .zip(&conclusion.judgements)
                    .any(|(own, judgement)| own == claim && is_accepted(judgement))
            });
            let second = self.check_in(confirming, &accepted, assignment).await?;
            let firsts = conclusion.judgements.iter_mut().filter(|judgement| is_accepted(judgement));
            for (first, second) in firsts.zip(second.judgements).filter(|(_, second)| !is_accepted(second)) {
                *first = second.within(&format!("in the confirming image {}", confirming.image_name));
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
            let lost = match proofhouse_rocq::check(job, checker, &mut steps).await {
                Ok(report) => {
                    return Ok(Conclusion {
                        judgements: report.judgements,
                        timing: report.timing,
                        progress: steps.progress(),
                        open_kernel_bugs: open_bugs(checker)
                            .map(|bugs| bugs.iter().map(|bug| bug.issue).collect()),
                    });
                }
                Err(error) => error.downcast::<BlobLost>()?,
            };
            tracing::error!("{lost}");
            if !self.database.forget_blob(lost.0).await? || rebuilds.next().is_none() {
                return Ok(not_judged(job, &format!("{lost}; please send the submission again")));
            }
        }
    }
}

fn not_judged(job: &Job, cause: &str) -> Conclusion {
    Conclusion { judgements: vec![Judgement::error(cause); job.claims.len()], ..Conclusion::default() }
}
