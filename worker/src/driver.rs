//! Takes up submissions, and drives each to its verdicts.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use backon::Retryable;
use proofhouse_core::attempt::AttemptOutcome;
use proofhouse_core::{
    BlobLost, Diagnostic, Job, Judgement, Problem, Purpose, Reason, Report, Toolchain, ToolchainName, Verdict,
};
use proofhouse_queue::{Event, TRACE_TARGET};
use proofhouse_store::{Assignment, Conclusion, Room};
use tokio::sync::Semaphore;
use tracing::Instrument;

use crate::queued_steps::QueuedSteps;
use crate::worker::{PATIENCE, Worker, patiently};
use crate::{Executor, engines};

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

enum Equipment<'a> {
    Ready(&'a Toolchain),
    /// The submission is to be taken up again, under the toolchain that is active now.
    Changed,
    /// With the cause.
    Missing(String),
}

impl<E: Executor> Worker<E> {
    pub(crate) async fn take_submissions(self: &Arc<Self>) {
        let places = Arc::new(Semaphore::new(MAX_DRIVEN));
        while let Ok(place) = places.clone().acquire_owned().await {
            let assignment = self.next_submission(&places).await;
            let lease = self.leases.hold(assignment.driver.lease);
            let worker = self.clone();
            let span = tracing::info_span!(target: TRACE_TARGET, "drive", submission = %assignment.driver.submission, worker = self.info.name);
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
        let rules = Vec::from_iter(engines::all().into_iter().map(|engine| (engine.name, engine.rules)));
        loop {
            self.until_available().await;
            let mut events = self.events.subscribe();
            let room = Room {
                per_account: MAX_PER_ACCOUNT.max(2 * self.cluster.borrow().slots),
                is_crowded: places.available_permits() < RESERVED_PLACES,
            };
            match self.across_outages(|| self.database.take_submission(&rules, room)).await {
                Ok(Some(assignment)) => return assignment,
                Ok(None) => {}
                Err(error) => tracing::warn!("cannot take a submission: {error}"),
            }
            events
                .wait_for(PATIENCE, |event| {
                    matches!(
                        event,
                        Event::SubmissionQueued | Event::SubmissionDone(_) | Event::AttemptEnded(_)
                    )
                })
                .await;
        }
    }

    async fn drive(&self, assignment: &Assignment) -> Result<()> {
        let job = &assignment.job;
        let conclusion = match (assignment.losses, proofhouse_catalog::problem(job)) {
            (MAX_LOSSES.., _) => {
                not_judged(job, &format!("{MAX_LOSSES} tries to check this submission broke off"))
            }
            (_, Err(error)) => not_judged(job, &format!("{error:#}")),
            (_, Ok(problem)) => match self.equip(assignment, &problem.toolchain).await? {
                Equipment::Missing(cause) => not_judged(job, &cause),
                Equipment::Changed => {
                    return self.until_written(|| self.database.hand_back(assignment)).await;
                }
                Equipment::Ready(toolchain) => {
                    let check = (|| self.check(assignment, toolchain)).retry(patiently());
                    let conclusion = tokio::select! {
                        conclusion = check.notify(|error, _| tracing::warn!("checking broke off: {error:#}")) => conclusion?,
                        conclusion = self.out_of_time(assignment) => conclusion,
                    };
                    Conclusion { problem: Some(problem), ..conclusion }
                }
            },
        };
        if let Some(ticket) = &assignment.ticket {
            let outcome =
                AttemptOutcome::of(&job.claims, &conclusion.report, ticket.script.as_ref(), conclusion.spent);
            (|| self.database.end_attempt(&assignment.driver, ticket, &outcome)).retry(patiently()).await?;
        } else if (|| self.database.conclude(assignment, &conclusion)).retry(patiently()).await? {
            for (claim, judgement) in assignment.job.claims.iter().zip(&conclusion.report.judgements) {
                tracing::info!(submission = %assignment.driver.submission, statement = %claim.statement, "{}", judgement.verdict());
            }
        }
        Ok(())
    }

    /// An image is made ready when it is first needed. In a cluster, the steps wait for a worker that was started with it.
    async fn equip<'a>(&self, assignment: &'a Assignment, name: &ToolchainName) -> Result<Equipment<'a>> {
        let given = assignment.toolchain.as_ref().map(|(toolchain, _)| toolchain);
        let is_lacking = given.is_none_or(|toolchain| !self.executor.images().contains(&toolchain.image));
        let equipped = if is_lacking && assignment.purpose != Purpose::Preview {
            self.executor.equip(name).await
        } else {
            Ok(false)
        };
        let missing = match &name.image {
            Some(image) => format!("no worker has the image {image}, which the harness asks for"),
            None => format!(
                "no worker has had the image of the engine `{}`; `proofhouse image build` makes it",
                name.engine
            ),
        };
        let active =
            async || anyhow::Ok(self.database.active_toolchain(name).await?.map(|active| active.image));
        Ok(match equipped {
            Ok(true) if active().await? != given.map(|given| given.image) => Equipment::Changed,
            Ok(_) => given.map_or(Equipment::Missing(missing), Equipment::Ready),
            Err(error) => {
                tracing::warn!("cannot make an image ready for `{}`: {error:#}", name.engine);
                Equipment::Missing(missing)
            }
        })
    }

    /// Ends only when the submission's steps have had all the time that they may have between them.
    async fn out_of_time(&self, Assignment { driver, job, .. }: &Assignment) -> Conclusion {
        let Some(limit) = job.policy.total_time else { return std::future::pending().await };
        const SOONEST: Duration = Duration::from_secs(3);
        tokio::time::sleep(SOONEST).await;
        let mut was_over = false;
        loop {
            let spent = self.database.queue.time_spent(driver.submission).await.unwrap_or_default();
            // In an outage, steps that have ended still seem to run.
            let is_over = spent > limit && self.is_well().await;
            if std::mem::replace(&mut was_over, is_over) && is_over {
                break;
            }
            let left = limit.saturating_sub(spent);
            let soonest = left / self.cluster.borrow().slots.max(1) as u32;
            tokio::time::sleep(soonest.clamp(SOONEST, Duration::from_mins(1))).await;
        }
        let message =
            format!("the steps have run for more than {} between them", humantime::format_duration(limit));
        let judgement = Judgement::rejected(Reason::TimeLimit, Diagnostic::new(message));
        Conclusion {
            report: Report::of_all(job.claims.len(), judgement),
            spent: limit,
            ..Conclusion::default()
        }
    }

    async fn check(&self, assignment: &Assignment, toolchain: &Toolchain) -> Result<Conclusion> {
        let job = &assignment.job;
        if let Some(obstacle) = &job.obstacle {
            return Ok(not_judged(job, obstacle));
        }
        let mut conclusion = self.check_in(toolchain, job, assignment).await?;
        if let Some(confirming) = &toolchain.confirmed_by {
            let is_accepted = |judgement: &Judgement| judgement.verdict() == Verdict::Accepted;
            let mut accepted = job.clone();
            proofhouse_catalog::retain_claims(&mut accepted, |claim| {
                job.claims
                    .iter()
                    .zip(&conclusion.report.judgements)
                    .any(|(own, judgement)| own == claim && is_accepted(judgement))
            })?;
            if accepted.claims.is_empty() {
                return Ok(conclusion);
            }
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
            conclusion.spent += second.spent;
        }
        Ok(conclusion)
    }

    /// Checks from the top. When storage has lost a step's output, that step runs again.
    async fn check_in(
        &self,
        toolchain: &Toolchain,
        job: &Job,
        assignment: &Assignment,
    ) -> Result<Conclusion> {
        let mut rebuilds = 0..MAX_REBUILDS;
        loop {
            let mut steps = QueuedSteps::new(self, assignment);
            let lost = match engines::check(proofhouse_catalog::problem(job)?, toolchain, &mut steps).await {
                Ok(report) => {
                    return Ok(Conclusion {
                        report,
                        progress: steps.progress(),
                        spent: steps.spent(),
                        problem: None,
                    });
                }
                Err(error) => error.downcast::<BlobLost>()?,
            };
            tracing::error!("{lost}");
            let source =
                engines::tools(toolchain).into_iter().find(|(tool, _)| *tool == lost.0).map(|(_, step)| step);
            let Problem { trusted, files, .. } = proofhouse_catalog::problem(job)?;
            let is_given =
                source.is_some() || trusted.values().chain(files.values()).any(|blob| *blob == lost.0);
            let is_stored = self.executor.restore(lost.0, source).await?;
            if !is_stored {
                self.database.queue.forget_blob(lost.0).await?;
            }
            if !is_stored && is_given || rebuilds.next().is_none() {
                self.database.report_lost_blob(lost.0).await?;
                return Ok(not_judged(job, &format!("{lost}; please send the submission again")));
            }
        }
    }
}

fn not_judged(job: &Job, cause: &str) -> Conclusion {
    Conclusion { report: Report::of_all(job.claims.len(), Judgement::error(cause)), ..Conclusion::default() }
}
