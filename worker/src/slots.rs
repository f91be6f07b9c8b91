//! Claims steps while a slot is free, runs them, and writes how they ended.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_model::ImageId;
use proofhouse_model::step::{Ending, Limits, Outcome};
use proofhouse_rocq::toolchain::program;
use proofhouse_store::{BlobLost, ClaimedStep, Event, Requeue, TRACE_TARGET};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::memory::{AfterExhaustion, Memory, after_exhaustion};
use crate::{Executor, PATIENCE, Printer, Worker};

/// The longest that a slot waits for the steps that follow the one it has just finished.
const HANDOVER: Duration = Duration::from_millis(30);
/// Keeps a passing fault from using up a step's tries at once.
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(1);

impl<E: Executor> Worker<E> {
    pub(crate) async fn fill_slots(self: &Arc<Self>) {
        let slots = Arc::new(Semaphore::new(self.info.slots));
        let memory = Memory::new(self.info.memory, self.info.slots);
        while let Ok(slot) = slots.clone().acquire_owned().await {
            let step = self.next_step().await;
            let lease = self.leases.hold(step.lease);
            // Nothing else is claimed meanwhile, so small steps cannot starve a large one.
            let room = async {
                let others = if step.is_last_try() { self.other_slots(&slots, &step).await } else { None };
                (others, memory.reserve(step.memory, step.limits.memory).await)
            };
            let Some((others, reservation)) = lease.lost.run_until_cancelled(room).await else { continue };
            let span = tracing::info_span!(target: TRACE_TARGET, "step", kind = %step.kind, subject = step.subject, worker = self.info.name);
            let (worker, span) = (self.clone(), step.trace.adopt(span));
            let run = async move {
                if let Err(error) = worker.run_step(&step, reservation.size, &lease.lost).await {
                    tracing::warn!("cannot record the end of a step, so it will run again: {error:#}");
                }
                drop((reservation, lease, slot, others));
            };
            self.tasks.spawn(run.instrument(span));
        }
    }

    /// A step's last try runs alone, so that one which kills workers takes no other down with it.
    async fn other_slots(&self, slots: &Arc<Semaphore>, step: &ClaimedStep) -> Option<OwnedSemaphorePermit> {
        let _ = self.until_written(|| self.database.set_waiting(step, true)).await;
        let others = slots.clone().acquire_many_owned(self.info.slots as u32 - 1).await;
        let _ = self.until_written(|| self.database.set_waiting(step, false)).await;
        others.ok()
    }

    async fn next_step(&self) -> ClaimedStep {
        let offers = |image: ImageId| [image, image.with_program(program())];
        let images = Vec::from_iter(self.executor.images().into_iter().flat_map(offers));
        loop {
            self.until_available().await;
            let mut events = self.events.subscribe();
            // The largest worker also takes what is said to need more, since the estimate may be wrong.
            let is_largest = self.info.memory >= self.cluster.borrow().most_memory;
            let memory = if is_largest { ByteSize(u64::MAX) } else { self.info.memory };
            match self.across_outages(|| self.database.claim_step(&self.info.name, &images, memory)).await {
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
        let Some(ran) =
            self.executor.run(&step.spec, Limits { memory, ..step.limits }, printer, lost).await.transpose()
        else {
            return Ok(());
        };
        let record = async {
            match self.interpret(step, memory, ran).await {
                Ok(outcome) => self.finish(step, &outcome).await,
                Err(how) => self.requeue(step, how).await,
            }
        };
        lost.run_until_cancelled(record).await.unwrap_or(Ok(()))
    }

    /// The step's outcome, or how it is to run again.
    async fn interpret(
        &self,
        step: &ClaimedStep,
        memory: ByteSize,
        ran: Result<Outcome>,
    ) -> Result<Outcome, Requeue> {
        let largest = self.cluster.borrow().most_memory;
        match ran {
            Ok(outcome) if outcome.ending == Ending::MemoryLimit => {
                match after_exhaustion(memory, step.limits.memory, largest) {
                    AfterExhaustion::RetryWith(more) => Err(Requeue::WithMemory(more)),
                    AfterExhaustion::OverTheLimit => Ok(outcome),
                    AfterExhaustion::FitsNoWorker => Ok(Outcome::broken(format!(
                        "it needs more than {largest} of memory, and no worker has more"
                    ))),
                }
            }
            Ok(outcome) => Ok(outcome),
            Err(error) => match error.downcast_ref::<BlobLost>() {
                Some(BlobLost(blob)) => Ok(Ending::InputLost { blob: *blob }.into()),
                None if !self.is_well().await => Err(Requeue::Untried),
                None if step.is_last_try() => Ok(Outcome::broken(format!("{error:#}").replace('\0', ""))),
                None => {
                    tracing::warn!("cannot run a step: {error:#}");
                    Err(Requeue::AfterLoss)
                }
            },
        }
    }

    async fn finish(&self, step: &ClaimedStep, outcome: &Outcome) -> Result<()> {
        let mut events = self.events.subscribe();
        self.until_written(|| self.database.finish_step(step, outcome)).await?;
        // Claiming at once would miss what this step has made ready, which may be the most urgent work.
        events
            .wait_for(HANDOVER, |event| matches!(event, Event::Advanced(_) | Event::SubmissionDone(_)))
            .await;
        Ok(())
    }

    async fn requeue(&self, step: &ClaimedStep, how: Requeue) -> Result<()> {
        self.until_written(|| self.database.requeue_step(step, &how)).await?;
        if matches!(how, Requeue::AfterLoss) {
            tokio::time::sleep(PAUSE_AFTER_FAULT).await;
        }
        Ok(())
    }
}
