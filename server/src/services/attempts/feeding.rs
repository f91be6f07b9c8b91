//! Keeps a few of each batch's attempts in the queue. So the first results come at once, batches take turns, and the
//! queue stays short however much is sent.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures::FutureExt;
use proofhouse_core::attempt::{Attempt, AttemptOutcome, Script, Timeout};
use proofhouse_core::format::Harness;
use proofhouse_core::upload::{Intake, IntakeError, Sent};
use proofhouse_core::{AccountName, Digest, Files, HarnessId, Job, Policy, ToolchainName};
use proofhouse_queue::Event;
use proofhouse_store::{Course, Fed, Ticket};
use tokio::task::JoinSet;

use super::posing::{BrokenHarness, Posed, Poser, parse};
use crate::services::storing::{CONCURRENT_WRITES, Outdated, Stored};
use crate::services::{PATIENCE, Service, Upload, within_hours};

/// Each is for another account.
const CONCURRENT_COURSES: usize = 8;
/// A file is compiled again after each proof in it that fails. An attempt's steps get this many timeouts between them.
const TIMEOUTS: u32 = 4;
/// On top of those, since a step that runs may still be loading its imports.
const LOADING: Duration = Duration::from_mins(1);

impl Service {
    pub(crate) async fn keep_feeding(self: &Arc<Self>) -> Result<()> {
        let (mut courses, mut busy) = (JoinSet::new(), HashMap::new());
        loop {
            let mut events = self.events.subscribe();
            while busy.len() < CONCURRENT_COURSES
                && let Some(course) = self.next_course(Vec::from_iter(busy.values().cloned())).await
            {
                let (service, account) = (self.clone(), course.account.clone());
                let feed = async move { Feeder::new(&service, &course).feed().await };
                busy.insert(courses.spawn(within_hours(1, feed)).id(), account);
            }
            tokio::select! {
                () = events.wait_for(PATIENCE, |event| event == Event::BatchHungry) => {}
                Some(ended) = courses.join_next_with_id() => {
                    let (task, fed) = ended.unwrap_or_else(|error| (error.id(), Err(error.into())));
                    busy.remove(&task);
                    if let Err(error) = fed {
                        tracing::warn!("some attempts will be queued later: {error:#}");
                    }
                }
            }
        }
    }

    async fn next_course(&self, busy: Vec<AccountName>) -> Option<Course> {
        let course = proofhouse_queue::within(Duration::from_mins(1), self.database.next_course(&busy)).await;
        course.inspect_err(|error| tracing::warn!("cannot look for attempts: {error}")).ok()?
    }
}

/// Makes the jobs of one course.
struct Feeder<'a> {
    service: &'a Arc<Service>,
    course: &'a Course,
    poser: Poser<'a>,
    has_synced: bool,
    /// For each harness, a job whose trusted side is in storage.
    supplied: HashMap<HarnessId, (Files, Job)>,
    /// Each with those of its files that are still to be stored.
    uploads: Vec<(Upload, Vec<Digest>)>,
    /// What is stored, or among those.
    known: HashSet<Digest>,
}

impl<'a> Feeder<'a> {
    fn new(service: &'a Arc<Service>, course: &'a Course) -> Self {
        let (has_synced, supplied, uploads, known) = Default::default();
        Self {
            service,
            course,
            poser: Poser::new(service, &course.account),
            has_synced,
            supplied,
            uploads,
            known,
        }
    }

    async fn feed(mut self) -> Result<()> {
        let (course, mut fed) = (self.course, Fed::default());
        for (index, sent) in (course.start..).zip(&course.attempts) {
            let mut ticket = Ticket { batch: course.batch, index, subject: None, script: None };
            let job =
                AssertUnwindSafe(self.with_the_catalog_as_it_is(sent, &mut ticket)).catch_unwind().await;
            match job.unwrap_or_else(|_| Err(anyhow!("it causes a panic").into())) {
                Ok((job, toolchain)) => fed.queued.push((ticket, job, toolchain)),
                Err(error) => fed.turned_away.push((ticket, outcome_of(error, self.service).await?)),
            }
            // Each keeps a file open.
            if self.uploads.len() >= CONCURRENT_WRITES {
                self.write_uploads().await?;
            }
            tokio::task::yield_now().await;
        }
        self.write_uploads().await?;
        Ok(self.service.database.feed(course, &fed).await?)
    }

    async fn write_uploads(&mut self) -> Result<()> {
        let uploads = std::mem::take(&mut self.uploads);
        let blobs = uploads.iter().flat_map(|(upload, blobs)| blobs.iter().map(move |blob| (upload, *blob)));
        self.service.write_blobs(blobs.collect()).await.map(drop)
    }

    async fn with_the_catalog_as_it_is(
        &mut self,
        sent: &str,
        ticket: &mut Ticket,
    ) -> Intake<(Job, ToolchainName)> {
        let attempt = parse(sent)?;
        match self.job_of(&attempt, ticket).await {
            Err(IntakeError::Failed(error)) if error.is::<Outdated>() && !self.has_synced => {
                self.has_synced = true;
                self.service.sync().await?;
                self.poser = Poser::new(self.service, &self.course.account);
                self.job_of(&attempt, ticket).await
            }
            job => job,
        }
    }

    async fn job_of(&mut self, attempt: &Attempt, ticket: &mut Ticket) -> Intake<(Job, ToolchainName)> {
        let Posed { harness, request, upload, filled } = self.poser.pose(attempt).await?;
        let first = request.select(harness.statements())?[0];
        ticket.subject = Some(match &attempt.challenge {
            Some(challenge) => format!("{} ({:.8})", first.id.name, Digest::of(challenge).to_string()),
            None => first.id.to_string(),
        });
        let policy = self.service.settings.policy;
        let policy = match attempt.timeout {
            Some(Timeout(own)) => policy.with_timeout(own)?,
            None => policy.within(Some(self.course.timeout), None),
        };
        let policy = Policy { total_time: Some(policy.limits.time * TIMEOUTS + LOADING), ..policy };
        let contents = &Stored { service: self.service, upload: Some(&upload) };
        let mut job = harness.place(&request, Sent { files: upload.files(), contents }, policy).await?;

        let problem = proofhouse_catalog::problem(&job)?;
        match &attempt.challenge {
            Some(challenge) => self.store_challenge(challenge)?,
            None => job = self.supply(&*harness, job, &problem.trusted).await?,
        }
        ticket.script = attempt.proof.as_ref().zip(filled).and_then(|(script, (file, lines_before))| {
            let (path, _) = problem.files.iter().find(|(_, blob)| **blob == file)?;
            Some(Script::new(problem.submitted_path(path), lines_before, script))
        });
        self.store(upload, job.files.values().copied());
        Ok((job, problem.toolchain))
    }

    async fn supply(&mut self, harness: &dyn Harness, job: Job, trusted: &Files) -> Result<Job> {
        if let Some((_, Job { binaries, obstacle, .. })) =
            self.supplied.get(harness.id()).filter(|(files, _)| files == trusted)
        {
            return Ok(Job { binaries: binaries.clone(), obstacle: obstacle.clone(), ..job });
        }
        let job = self.service.supply(harness, job).await?;
        self.supplied.insert(harness.id().clone(), (trusted.clone(), job.clone()));
        Ok(job)
    }

    fn store_challenge(&mut self, challenge: &str) -> Intake<()> {
        let blob = Digest::of(challenge);
        if !self.known.contains(&blob) {
            let mut upload = Upload::new()?;
            upload.add_file("challenge", challenge.as_bytes())?;
            self.store(upload, [blob]);
        }
        Ok(())
    }

    fn store(&mut self, upload: Upload, blobs: impl IntoIterator<Item = Digest>) {
        let new = blobs.into_iter().filter(|blob| self.known.insert(*blob)).collect();
        self.uploads.push((upload, new));
    }
}

/// Fails in an outage, so that the course waits. To wait for anything else would stop the batch for ever.
async fn outcome_of(error: IntakeError, service: &Service) -> Result<AttemptOutcome> {
    match error {
        IntakeError::Refused(refusal) => Ok(AttemptOutcome::refused(&refusal)),
        IntakeError::Failed(error) if error.is::<BrokenHarness>() => {
            Ok(AttemptOutcome::not_judged(&error.to_string()))
        }
        IntakeError::Failed(error) if error.is::<proofhouse_queue::DatabaseError>() => Err(error),
        IntakeError::Failed(error) => {
            service.blobs.probe().await?;
            tracing::error!("cannot queue an attempt: {error:#}");
            Ok(AttemptOutcome::not_judged("the service could not queue it; please try again"))
        }
    }
}
