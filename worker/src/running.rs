//! Runs a step that has its seat, and writes how it ended.

use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_core::BlobLost;
use proofhouse_core::step::{Ending, Limits, Outcome};
use proofhouse_queue::{ClaimedStep, Event, Requeue};
use proofhouse_sandbox::Printer;
use tokio_util::sync::CancellationToken;

use crate::Executor;
use crate::memory::{AfterExhaustion, after_exhaustion};
use crate::worker::Worker;

/// The longest that a slot waits for the steps that follow the one it has just finished.
const HANDOVER: Duration = Duration::from_millis(30);
/// Keeps a passing fault from using up a step's tries at once.
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(1);

impl<E: Executor> Worker<E> {
    pub(crate) async fn run_step(
        &self,
        step: &ClaimedStep,
        memory: ByteSize,
        lost: &CancellationToken,
    ) -> Result<()> {
        let (printer, printed) = Printer::with_reader();
        self.tasks.spawn(crate::output::forward(printed, self.live.clone(), step.run.clone()));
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
                    AfterExhaustion::FitsNoWorker => Ok(Ending::FitsNoWorker { largest }.into()),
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
        self.until_written(|| self.database.queue.finish_step(step, outcome)).await?;
        // Claiming at once would miss what this step has made ready, which may be the most urgent work.
        if step.is_urgent {
            events
                .wait_for(HANDOVER, |event| matches!(event, Event::Advanced(_) | Event::SubmissionDone(_)))
                .await;
        }
        Ok(())
    }

    pub(crate) async fn requeue(&self, step: &ClaimedStep, how: Requeue) -> Result<()> {
        self.until_written(|| self.database.queue.requeue_step(step, &how)).await?;
        if matches!(how, Requeue::AfterLoss) {
            tokio::time::sleep(PAUSE_AFTER_FAULT).await;
        }
        Ok(())
    }
}
