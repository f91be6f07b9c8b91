//! One step in the container that it has been lent, from its inputs to its stored outputs.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use proofhouse_core::step::{Ending, InputSet, Limits, Outcome, StepSpec, Usage};
use tokio_util::sync::CancellationToken;

use crate::container::{Container, Exit};
use crate::protocol::{Job, Stop, Work};
use crate::scratch::Scratch;
use crate::{DISK_FULL, Printer, Sandbox, Storage, outputs};

const STORAGE_PAUSE: Duration = Duration::from_secs(1);

pub(crate) struct Running<'a, S> {
    pub sandbox: &'a Sandbox<S>,
    pub spec: &'a StepSpec,
    pub limits: Limits,
    pub stop: &'a CancellationToken,
}

impl<S: Storage> Running<'_, S> {
    pub async fn run(&self, container: &mut Container, printer: Printer) -> Result<Option<Outcome>> {
        let Self { sandbox, spec, limits, stop } = *self;
        let sets = sandbox.inputs.files(sandbox.cache.storage(), spec.inputs);
        let Some(sets) = stop.run_until_cancelled(sets).await.transpose()? else { return Ok(None) };
        if let Some(exit) = self.warm_up(container, &sets).await? {
            return self.keep(&container.scratch, &exit).await;
        }
        if !self.show(container, sets).await? {
            return Ok(None);
        }
        container.state.is_reusable = false;
        container.scratch.add_own(spec)?;
        let exit = container.carry_out(Job::of(spec, limits), &printer, stop).await?;
        drop(printer);
        if !container.state.is_reusable {
            container.end().await;
        }
        if let Stop::Exited(status @ 1..) = exit.stop {
            // It may have failed for that reason alone. `cat` and `tar` say so, if there is room again by now.
            let says_so =
                status <= 2 && String::from_utf8_lossy(&exit.log).contains("No space left on device");
            ensure!(sandbox.home.has_room()? && !says_so, DISK_FULL);
        }
        stop.run_until_cancelled(self.keep_patiently(&container.scratch, &exit)).await.unwrap_or(Ok(None))
    }

    /// Returns false if the step has been stopped.
    async fn show(&self, container: &mut Container, sets: Vec<Arc<InputSet>>) -> Result<bool> {
        if self.stop.is_cancelled() {
            return Ok(false);
        }
        let was_reusable = std::mem::take(&mut container.state.is_reusable);
        let cache = &self.sandbox.cache;
        let missing = container.scratch.show(sets, cache).await?;
        let is_shown =
            self.stop.run_until_cancelled(cache.download_all(missing)).await.transpose()?.is_some();
        container.state.is_reusable = was_reusable && is_shown;
        Ok(is_shown)
    }

    /// Starts the step's warm process, unless it is there. Without one, the step runs its plain command.
    /// Returns the step's own end if that has taken more memory than the step has.
    async fn warm_up(&self, container: &mut Container, inputs: &[Arc<InputSet>]) -> Result<Option<Exit>> {
        let Self { sandbox, spec, stop, .. } = *self;
        let wanted = spec.warm().filter(|(key, _)| container.state.is_reusable && !container.has(*key));
        let Some((key, warm)) = wanted else { return Ok(None) };
        let Some(limits) = sandbox.pool.limits_to_warm(key, self.limits) else { return Ok(None) };
        let own = sandbox.inputs.files(sandbox.cache.storage(), warm.inputs).await?;
        let all = HashSet::<_>::from_iter(inputs.iter().flat_map(|set| &set.files));
        let is_part = own.iter().flat_map(|set| &set.files).all(|file| all.contains(&file));
        ensure!(is_part, "a warm process would have files that its step has not");
        if !self.show(container, own).await? {
            return Ok(None);
        }
        let job = Job { work: Work::Warm(key, warm.clone()), environment: spec.environment.clone(), limits };
        let exit = container.carry_out(job, &Printer::default(), stop).await?;
        if exit.stop == Stop::Cancelled {
            return Ok(None);
        }
        if !container.has(key) {
            sandbox.pool.note_failure(key, limits);
        }
        if !container.state.is_reusable {
            ensure!(
                exit.stop == Stop::MemoryLimit,
                "a container did not outlast the start of a warm process"
            );
            return Ok(Some(exit));
        }
        container.make_room_for(self.limits.memory).await.map(|()| None)
    }

    /// The step may have taken hours, so its outputs wait for storage however long that is away.
    async fn keep_patiently(&self, scratch: &Scratch, exit: &Exit) -> Result<Option<Outcome>> {
        loop {
            if let Ok(outcome) = self.keep(scratch, exit).await {
                return Ok(outcome);
            }
            let Err(error) = self.sandbox.cache.storage().probe().await else { break };
            tracing::warn!("a step's outputs wait for storage: {error}");
            tokio::time::sleep(STORAGE_PAUSE).await;
        }
        // Storage may have come back only just now.
        self.keep(scratch, exit).await
    }

    async fn keep(&self, scratch: &Scratch, exit: &Exit) -> Result<Option<Outcome>> {
        let cache = &self.sandbox.cache;
        let ending = match exit.stop {
            Stop::Cancelled => return Ok(None),
            Stop::Exited(0) => match outputs::keep(cache, self.spec, scratch).await? {
                Some(outputs) => Ending::Succeeded { outputs },
                None => Ending::OutputLimit,
            },
            Stop::Exited(status) => Ending::Exited { status: status.into() },
            Stop::TimeLimit => Ending::TimeLimit,
            Stop::MemoryLimit => Ending::MemoryLimit,
            Stop::OutputLimit => Ending::OutputLimit,
        };
        let log = if exit.log.is_empty() { None } else { Some(cache.storage().put(exit.log.clone()).await?) };
        let usage = Usage {
            duration_ms: exit.duration.as_millis() as u64,
            peak_memory_bytes: exit.peak_memory.as_u64(),
        };
        Ok(Some(Outcome { ending, log, usage }))
    }
}
