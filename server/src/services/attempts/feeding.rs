//! Keeps a few of each batch's attempts in the queue. So the first results come at once, batches take turns, and the
//! queue stays short however much is sent.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use proofhouse_core::attempt::{Attempt, AttemptOutcome, Script, Timeout};
use proofhouse_core::format::Harness;
use proofhouse_core::upload::{Intake, IntakeError, Sent};
use proofhouse_core::{AccountName, Digest, Files, HarnessId, Job, Policy, ToolchainName};
use proofhouse_queue::Event;
use proofhouse_store::{Course, Fed, Ticket};
use tokio::task::JoinSet;

use super::posing::{Posed, Poser, parse};
use crate::services::catalog::Outdated;
use crate::services::storing::Stored;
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
    uploads: Vec<Upload>,
    /// Each with the place of its upload.
    to_store: BTreeMap<Digest, usize>,
}

impl<'a> Feeder<'a> {
    fn new(service: &'a Arc<Service>, course: &'a Course) -> Self {
        let (has_synced, supplied, uploads, to_store) = Default::default();
        Self {
            service,
            course,
            poser: Poser::new(service, &course.account),
            has_synced,
            supplied,
            uploads,
            to_store,
        }
    }

    async fn feed(mut self) -> Result<()> {
        let (service, course, mut fed) = (self.service, self.course, Fed::default());
        for (index, sent) in (course.start..).zip(&course.attempts) {
            let mut ticket = Ticket { batch: course.batch, index, subject: None, script: None };
            match self.with_the_catalog_as_it_is(sent, &mut ticket).await {
                Ok((job, toolchain)) => fed.queued.push((ticket, job, toolchain)),
                Err(IntakeError::Refused(refusal)) => {
                    fed.turned_away.push((ticket, AttemptOutcome::refused(&refusal)))
                }
                Err(IntakeError::Failed(error)) if error.is::<proofhouse_queue::DatabaseError>() => {
                    return Err(error);
                }
                Err(IntakeError::Failed(error)) => {
                    // In an outage the course waits. Anything else would stop the batch at this attempt for ever.
                    service.blobs.probe().await?;
                    tracing::error!("cannot queue an attempt: {error:#}");
                    fed.turned_away.push((
                        ticket,
                        AttemptOutcome::not_judged("the service could not queue it; please try again"),
                    ));
                }
            }
            tokio::task::yield_now().await;
        }
        service
            .write_blobs(self.to_store.iter().map(|(blob, place)| (&self.uploads[*place], *blob)).collect())
            .await?;
        Ok(service.database.feed(course, &fed).await?)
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
        let contents = &Stored { blobs: &self.service.blobs, upload: Some(&upload) };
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
        if !self.to_store.contains_key(&blob) {
            let mut upload = Upload::new()?;
            upload.add_file("challenge", challenge.as_bytes())?;
            self.store(upload, [blob]);
        }
        Ok(())
    }

    fn store(&mut self, upload: Upload, blobs: impl IntoIterator<Item = Digest>) {
        self.to_store.extend(blobs.into_iter().map(|blob| (blob, self.uploads.len())));
        self.uploads.push(upload);
    }
}
