//! Runs each step in a Docker container of its own.

mod container;
mod docker;
mod home;
mod inputs;
mod local_cache;
mod outputs;
mod prepare;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use proofhouse_model::step::{Ending, Limits, Outcome, StepSpec, Usage};
use proofhouse_model::{Digest, ImageId};
use proofhouse_store::{Blobs, Database};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

pub use docker::{Docker, LocalImage};
pub use home::Home;
pub use prepare::{build_checker, register_checker};

use crate::{Executor, Printer};
use container::{Container, Stop};
use home::Scratch;
use inputs::InputSets;
use local_cache::LocalCache;

pub struct Sandbox {
    docker: Docker,
    home: Home,
    images: HashMap<ImageId, LocalImage>,
    inputs: InputSets,
    cache: Arc<LocalCache>,
}

impl Sandbox {
    pub fn new(
        docker: Docker,
        home: Home,
        images: Vec<LocalImage>,
        database: Database,
        blobs: Blobs,
        cache_size: ByteSize,
    ) -> Result<Self> {
        Ok(Self {
            cache: Arc::new(LocalCache::open(&home, blobs, cache_size)?),
            images: images.into_iter().map(|image| (image.identity, image)).collect(),
            inputs: InputSets::new(database),
            docker,
            home,
        })
    }

    async fn run_in(
        &self,
        scratch: &Scratch,
        spec: &StepSpec,
        limits: Limits,
        printer: Printer,
        stop: &CancellationToken,
    ) -> Result<Option<Outcome>> {
        let image = self.images.get(&spec.image).context("this worker does not have the step's image")?;
        let link =
            async { self.cache.link_all(self.inputs.files(spec.inputs).await?, scratch.inputs()).await };
        let Some(linked) = stop.run_until_cancelled(link).await else { return Ok(None) };
        linked?;
        let exit = self
            .docker
            .run(&Container { home: &self.home, image, spec, scratch, limits }, printer, stop)
            .await?;
        let ending = match exit.stop {
            Stop::Cancelled => return Ok(None),
            Stop::Exited(0) => match outputs::keep(&self.cache, spec, scratch).await? {
                Some(outputs) => Ending::Succeeded { outputs },
                None => Ending::OutputLimit,
            },
            Stop::Exited(status) => Ending::Exited { status },
            Stop::TimeLimit => Ending::TimeLimit,
            Stop::MemoryLimit => Ending::MemoryLimit,
            Stop::OutputLimit => Ending::OutputLimit,
        };
        let log = if exit.log.is_empty() { None } else { Some(self.cache.blobs().put(exit.log).await?) };
        let usage = Usage {
            duration_ms: exit.duration.as_millis() as u64,
            peak_memory_bytes: exit.peak_memory.as_u64(),
        };
        Ok(Some(Outcome { ending, log, usage }))
    }
}

impl Executor for Sandbox {
    fn images(&self) -> Vec<ImageId> {
        self.images.keys().copied().collect()
    }

    async fn run(
        &self,
        spec: &StepSpec,
        limits: Limits,
        printer: Printer,
        stop: &CancellationToken,
    ) -> Result<Option<Outcome>> {
        let scratch = self.home.scratch(spec)?;
        let outcome = self.run_in(&scratch, spec, limits, printer, stop).await;
        // Removing thousands of links takes a while.
        spawn_blocking(|| drop(scratch)).await?;
        outcome
    }

    async fn read(&self, blob: Digest) -> Result<Vec<u8>> {
        self.cache.read(blob).await
    }
}
