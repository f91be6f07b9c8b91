//! Claims steps while a slot is free, runs them, and writes how they ended.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use backon::Retryable;
use bytesize::ByteSize;
use proofhouse_model::step::{Ending, Limits, Outcome};
use proofhouse_store::{BlobLost, ClaimedStep, Event, Requeue};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::memory::{AfterExhaustion, Memory, after_exhaustion};
use crate::{Executor, PATIENCE, Printer, Worker, patiently};

/// The longest that a slot waits for the steps that follow the one it has just finished.
const HANDOVER: Duration = Duration::from_millis(30);
/// Keeps a worker whose Docker or disk is broken from using up every step's tries at once.
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(1);

impl<E: Executor> Worker<E> {
    pub(crate) async fn fill_slots(self: &Arc<Self>) {
        let slots = Arc::new(Semaphore::new(self.info.slots));
        let memory = Memory::new(self.info.memory, self.info.slots);
        while let Ok(slot) = slots.clone().acquire_owned().await {
            let step = self.next_step().await;
            let lease = self.leases.hold(step.lease);
            // Nothing else is claimed meanwhile, so small steps cannot starve a large one.
            let reservation = memory.reserve(step.memory, step.limits.memory);
            let Some(reservation) = lease.lost.run_until_cancelled(reservation).await else { continue };
            let worker = self.clone();
            self.tasks.spawn(async move {
                if let Err(error) = worker.run_step(&step, reservation.size, &lease.lost).await {
                    tracing::warn!("cannot record the end of a step, so it will run again: {error:#}");
                }
                drop((reservation, lease, slot));
            });
        }
    }

    async fn next_step(&self) -> ClaimedStep {
        let images = self.executor.images();
        loop {
            self.while_draining().await;
            let mut events = self.events.subscribe();
            // The largest worker also takes what is said to need more, since the estimate may be wrong.
            let is_largest = self.info.memory >= self.cluster.borrow().most_memory;
            let memory = if is_largest { ByteSize(u64::MAX) } else { self.info.memory };
            match self.database.claim_step(&self.info.name, &images, memory).await {
                Ok(Some(step)) => return step,
                Ok(None) => {}
                Err(error) => tracing::warn!("cannot claim a step: {error}"),
            }
            events
                .wait_for(PATIENCE, |event| matches!(event, Event::Advanced(_) | Event::StepRequeued))
                .await;
        }
    }

    async fn run_step(&self, step: &ClaimedStep, memory: ByteSize, lost: &CancellationToken) -> Result<()> {
        let (printer, forwarding) = Printer::to(self.live.clone(), step.attempt.clone());
        self.tasks.spawn(forwarding);
        let outcome =
            match self.executor.run(&step.spec, Limits { memory, ..step.limits }, printer, lost).await {
                Ok(None) => return Ok(()),
                Ok(Some(outcome)) if outcome.ending == Ending::MemoryLimit => {
                    let largest = self.cluster.borrow().most_memory;
                    match after_exhaustion(memory, step.limits.memory, largest) {
                        AfterExhaustion::RetryWith(more) => {
                            return self.requeue(step, Requeue::WithMemory(more)).await;
                        }
                        AfterExhaustion::OverTheLimit => outcome,
                        AfterExhaustion::FitsNoWorker => Outcome::broken(format!(
                            "it needs more than {largest} of memory, and no worker has more"
                        )),
                    }
                }
                Ok(Some(outcome)) => outcome,
                Err(error) => match error.downcast_ref::<BlobLost>() {
                    Some(BlobLost(blob)) => Ending::InputLost { blob: *blob }.into(),
                    None if step.is_last_try() => Outcome::broken(format!("{error:#}").replace('\0', "")),
                    None => {
                        tracing::warn!("cannot run a step: {error:#}");
                        self.requeue(step, Requeue::AfterLoss).await?;
                        tokio::time::sleep(PAUSE_AFTER_FAULT).await;
                        return Ok(());
                    }
                },
            };
        let mut events = self.events.subscribe();
        (|| self.database.finish_step(step, &outcome)).retry(patiently()).await?;
        // Claiming at once would miss what this step has made ready, which may be the most urgent work.
        events
            .wait_for(HANDOVER, |event| matches!(event, Event::Advanced(_) | Event::SubmissionDone(_)))
            .await;
        Ok(())
    }

    async fn requeue(&self, step: &ClaimedStep, how: Requeue) -> Result<()> {
        Ok((|| self.database.requeue_step(step, &how)).retry(patiently()).await?)
    }
}
