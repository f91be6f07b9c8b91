//! [`Steps`] over the cache and the queue in Postgres, for one submission.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use proofhouse_core::step::{
    Ending, Finished, InputSet, InputsId, Outcome, Step, StepKey, StepKind, Steps, Usage,
};
use proofhouse_core::{BlobLost, Digest, Files, Progress};
use proofhouse_queue::{Advance, Event, Events, StepId, StepState};
use proofhouse_store::Assignment;
use tokio::time::{Instant, timeout_at};

use crate::Executor;
use crate::memory::wanted_after;
use crate::worker::{PATIENCE, Worker};

pub struct QueuedSteps<'a, E> {
    worker: &'a Worker<E>,
    assignment: &'a Assignment,
    events: Events,
    /// Sets reach Postgres only when a step that is not cached needs them.
    unsaved_inputs: HashMap<InputsId, InputSet>,
    /// Steps go through these three in turn.
    to_look_up: HashMap<StepKey, Step>,
    to_queue: HashMap<StepKey, Step>,
    awaited: HashMap<StepId, (StepKey, Step)>,
    abandoned: HashSet<StepKey>,
    progress: Progress,
    remaining: Duration,
    spent: Duration,
}

impl<'a, E: Executor> QueuedSteps<'a, E> {
    pub fn new(worker: &'a Worker<E>, assignment: &'a Assignment) -> Self {
        Self {
            worker,
            assignment,
            events: worker.events.subscribe(),
            unsaved_inputs: HashMap::new(),
            to_look_up: HashMap::new(),
            to_queue: HashMap::new(),
            awaited: HashMap::new(),
            abandoned: HashSet::new(),
            progress: Progress::default(),
            remaining: Duration::ZERO,
            spent: Duration::ZERO,
        }
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// How long the steps ran that were not cached, and were the proof's own.
    pub fn spent(&self) -> Duration {
        self.spent
    }

    async fn settle_from_cache(&mut self) -> Result<Vec<Finished>> {
        let keys = Vec::from_iter(self.to_look_up.keys().copied());
        let mut cached =
            self.worker.database.queue.cached_steps(&self.assignment.driver.scope, &keys).await?;
        let mut finished = Vec::new();
        for (key, step) in std::mem::take(&mut self.to_look_up) {
            match cached.remove(&key) {
                Some(outcome) => finished.push(Finished {
                    key,
                    outcome: self.within_the_limit(&step, outcome),
                    cached: true,
                }),
                None => drop(self.to_queue.insert(key, step)),
            }
        }
        Ok(finished)
    }

    /// A score must not depend on whether the same attempts were sent before, with more time.
    fn within_the_limit(&self, step: &Step, outcome: Outcome) -> Outcome {
        let is_late = self.assignment.ticket.is_some()
            && step.kind.is_the_proofs_own()
            && matches!(outcome.ending, Ending::Succeeded { .. })
            && outcome.usage.duration() > self.assignment.job.policy.limits.time;
        if is_late { Outcome { ending: Ending::TimeLimit, log: None, ..outcome } } else { outcome }
    }

    async fn withdraw_abandoned(&mut self) -> Result<()> {
        if self.abandoned.is_empty() {
            return Ok(());
        }
        let abandoned = std::mem::take(&mut self.abandoned);
        let ids =
            Vec::from_iter(self.awaited.extract_if(|_, (key, _)| abandoned.contains(key)).map(|(id, _)| id));
        Ok(self.worker.database.queue.withdraw_steps(self.assignment.driver.submission, &ids).await?)
    }

    /// Returns the steps that turn out to have ended already.
    async fn queue(&mut self) -> Result<Vec<StepId>> {
        let mut inputs = Vec::new();
        let mut reached = Vec::from_iter(self.to_queue.values().map(|step| step.spec.inputs));
        while let Some(id) = reached.pop() {
            if let Some(set) = self.unsaved_inputs.remove(&id) {
                reached.extend(&set.includes);
                inputs.push((id, set));
            }
        }
        let limit = self.assignment.job.policy.limits.memory;
        let steps = self
            .to_queue
            .iter()
            .map(|(key, step)| (*key, step, wanted_after(step.expected_memory).min(limit)));
        let advance = Advance {
            policy: &self.assignment.job.policy,
            progress: self.progress,
            remaining: self.remaining,
            steps: &Vec::from_iter(steps),
            inputs: &inputs,
        };
        let mut ended = Vec::new();
        for (key, id, has_ended) in
            self.worker.database.queue.advance(&self.assignment.driver, &advance).await?
        {
            self.awaited.extend(self.to_queue.remove(&key).map(|step| (id, (key, step))));
            ended.extend(has_ended.then_some(id));
        }
        ensure!(self.to_queue.is_empty(), "the lease on the submission is lost");
        Ok(ended)
    }

    /// Waits for word that awaited steps have ended. With no word for a while, any of them may have.
    async fn possibly_ended(&mut self) -> Vec<StepId> {
        let deadline = Instant::now() + PATIENCE;
        let mut ended = Vec::new();
        loop {
            let event = match self.events.next_ready() {
                Some(event) => event,
                None if ended.is_empty() => {
                    timeout_at(deadline, self.events.next()).await.unwrap_or(Event::Gap)
                }
                None => return ended,
            };
            match event {
                Event::StepEnded(id) if self.awaited.contains_key(&id) => ended.push(id),
                Event::Gap | Event::Withdrawn => return self.awaited.keys().copied().collect(),
                _ => {}
            }
        }
    }

    async fn collect(&mut self, ids: &[StepId]) -> Result<Vec<Finished>> {
        let mut finished = Vec::new();
        let mut states =
            self.worker.database.queue.step_states(ids, self.assignment.job.policy.limits.time).await?;
        for id in HashSet::<&StepId>::from_iter(ids) {
            let Some((key, step)) = self.awaited.remove(id) else { continue };
            let (_, state) = states
                .remove(id)
                .filter(|(stored, _)| *stored == key)
                .context("the database has lost a queued step")?;
            match state {
                StepState::Pending => drop(self.awaited.insert(*id, (key, step))),
                StepState::Dropped => drop(self.to_queue.insert(key, step)),
                StepState::Ended(Outcome { ending: Ending::InputLost { blob }, .. }) => {
                    return Err(BlobLost(blob).into());
                }
                StepState::Ended(outcome) => {
                    if step.kind.is_the_proofs_own() {
                        self.spent += outcome.usage.duration();
                    }
                    finished.push(Finished {
                        key,
                        outcome: self.within_the_limit(&step, outcome),
                        cached: false,
                    });
                }
            }
        }
        Ok(finished)
    }
}

impl<E: Executor> Steps for QueuedSteps<'_, E> {
    fn define(&mut self, inputs: InputSet) -> InputsId {
        let id = inputs.id();
        self.unsaved_inputs.insert(id, inputs);
        id
    }

    fn start(&mut self, mut step: Step) -> StepKey {
        // An account's attempts are many and short, so their steps go in turn, and none is overtaken for ever.
        if self.assignment.ticket.is_some() && step.kind != StepKind::Statements {
            step.remaining = Duration::ZERO;
        }
        let key = step.spec.key();
        self.to_look_up.insert(key, step);
        key
    }

    fn abandon(&mut self, key: StepKey) {
        if self.to_look_up.remove(&key).or_else(|| self.to_queue.remove(&key)).is_none() {
            self.abandoned.insert(key);
        }
    }

    async fn finished(&mut self) -> Result<Vec<Finished>> {
        self.withdraw_abandoned().await?;
        let mut finished = self.settle_from_cache().await?;
        let mut has_news = true;
        while finished.is_empty() {
            let mut ended = if has_news { self.queue().await? } else { Vec::new() };
            ensure!(!self.awaited.is_empty(), "there is no step to wait for");
            if ended.is_empty() {
                ended = self.possibly_ended().await;
            }
            finished = self.collect(&ended).await?;
            has_news = !self.to_queue.is_empty();
        }
        Ok(finished)
    }

    fn slots(&self) -> usize {
        self.worker.cluster.borrow().slots
    }

    async fn recall(&self, keys: &[StepKey]) -> Result<HashMap<StepKey, Outcome>> {
        Ok(self.worker.database.queue.cached_steps(&self.assignment.driver.scope, keys).await?)
    }

    async fn remember(&self, keys: &[StepKey], outputs: &Files) -> Result<()> {
        Ok(self.worker.database.queue.remember(&self.assignment.driver, keys, outputs).await?)
    }

    async fn past_usage(&self) -> Result<HashMap<String, Usage>> {
        // The search would grow with each earlier attempt, and those say little of the next.
        if self.assignment.ticket.is_some() {
            return Ok(HashMap::new());
        }
        Ok(self.worker.database.queue.past_usage(&self.assignment.driver).await?)
    }

    async fn read(&self, blob: Digest) -> Result<Vec<u8>> {
        self.worker.executor.read(blob).await
    }

    async fn read_start(&self, blob: Digest, length: ByteSize) -> Result<Vec<u8>> {
        self.worker.executor.read_start(blob, length).await
    }

    fn report(&mut self, progress: Progress, remaining: Duration) {
        (self.progress, self.remaining) = (progress, remaining);
    }
}
