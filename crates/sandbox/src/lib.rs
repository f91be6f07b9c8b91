//! Runs each step in a Docker container of its own. It is handed a step, and knows nothing of a queue.

mod alone;
mod container;
mod docker;
mod folders;
mod home;
mod inputs;
mod local_cache;
mod outputs;
mod printer;
mod program;
mod storage;
mod supervisor;

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use proofhouse_core::step::{Ending, Limits, Outcome, StepSpec, Usage};
use proofhouse_core::{Digest, ImageId};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

pub use docker::{Docker, LocalImage};
pub use home::Home;
pub use printer::Printer;
pub use storage::Storage;

use container::{Container, Exit, Stop};
use home::Scratch;
use inputs::InputSets;
use local_cache::LocalCache;

const STORAGE_PAUSE: Duration = Duration::from_secs(1);
const DISK_FULL: &str = "the disk of the worker's data folder is full";

pub struct Sandbox<S> {
    pub docker: Docker,
    pub home: Home,
    images: RwLock<HashMap<ImageId, LocalImage>>,
    inputs: InputSets,
    cache: Arc<LocalCache<S>>,
}

impl<S: Storage> Sandbox<S> {
    /// It has no image yet.
    pub fn new(docker: Docker, home: Home, storage: S, cache_size: ByteSize) -> Result<Self> {
        home.gather_program()?;
        let cache = Arc::new(LocalCache::open(&home, storage, cache_size)?);
        Ok(Self { cache, images: RwLock::default(), inputs: InputSets::new(), docker, home })
    }

    pub fn add_image(&self, image: LocalImage) {
        self.images.write().unwrap_or_else(PoisonError::into_inner).insert(image.identity, image);
    }

    pub fn images(&self) -> Vec<LocalImage> {
        self.images.read().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    fn image(&self, identity: ImageId) -> Option<LocalImage> {
        self.images.read().unwrap_or_else(PoisonError::into_inner).get(&identity).cloned()
    }

    async fn run_in(
        &self,
        scratch: &Scratch,
        spec: &StepSpec,
        limits: Limits,
        printer: Printer,
        stop: &CancellationToken,
    ) -> Result<Option<Outcome>> {
        let image = &self.image(spec.image).context("this worker does not have the step's image")?;
        let link = async {
            self.cache
                .link_all(self.inputs.files(self.cache.storage(), spec.inputs).await?, scratch.inputs())
                .await
        };
        let Some(linked) = stop.run_until_cancelled(link).await else { return Ok(None) };
        linked?;
        let exit = self
            .docker
            .run(&Container { home: &self.home, image, spec, scratch, limits }, printer, stop)
            .await?;
        if let Stop::Exited(status @ 1..) = exit.stop {
            // It may have failed for that reason alone. `cat` and `tar` say so, if there is room again by now.
            let says_so =
                status <= 2 && String::from_utf8_lossy(&exit.log).contains("No space left on device");
            ensure!(self.home.has_room()? && !says_so, DISK_FULL);
        }
        stop.run_until_cancelled(self.keep_patiently(spec, scratch, &exit)).await.unwrap_or(Ok(None))
    }

    /// The step may have taken hours, so its outputs wait for storage however long that is away.
    async fn keep_patiently(
        &self,
        spec: &StepSpec,
        scratch: &Scratch,
        exit: &Exit,
    ) -> Result<Option<Outcome>> {
        loop {
            if let Ok(outcome) = self.keep(spec, scratch, exit).await {
                return Ok(outcome);
            }
            let Err(error) = self.cache.storage().probe().await else { break };
            tracing::warn!("a step's outputs wait for storage: {error}");
            tokio::time::sleep(STORAGE_PAUSE).await;
        }
        // Storage may have come back only just now.
        self.keep(spec, scratch, exit).await
    }

    async fn keep(&self, spec: &StepSpec, scratch: &Scratch, exit: &Exit) -> Result<Option<Outcome>> {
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
        let log =
            if exit.log.is_empty() { None } else { Some(self.cache.storage().put(exit.log.clone()).await?) };
        let usage = Usage {
            duration_ms: exit.duration.as_millis() as u64,
            peak_memory_bytes: exit.peak_memory.as_u64(),
        };
        Ok(Some(Outcome { ending, log, usage }))
    }

    /// Runs a step and stores its outputs, or returns `None` once `stop` is cancelled.
    pub async fn run(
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

    pub async fn read(&self, blob: Digest) -> Result<Vec<u8>> {
        self.cache.read(blob).await
    }

    pub async fn read_start(&self, blob: Digest, length: ByteSize) -> Result<Vec<u8>> {
        self.cache.read_start(blob, length).await
    }

    /// Stores again a blob that storage has lost, from a local copy or by the step `source`. Returns whether it did.
    pub async fn restore(&self, blob: Digest, source: Option<StepSpec>) -> Result<bool> {
        let source = source.and_then(|spec| Some((self.image(spec.image)?, spec)));
        let bytes = match (self.cache.read_local(blob), source) {
            (Some(bytes), _) => bytes,
            (None, Some((image, spec))) => self.docker.run_briefly(&self.home, &image, &spec).await??,
            _ => return Ok(false),
        };
        Ok(self.cache.storage().put(bytes).await? == blob)
    }

    /// Clears up what it can, and fails if no step could run now.
    pub async fn check_health(&self) -> Result<()> {
        for image in self.images() {
            let found = self.docker.find_image(&image.engine_id).await.context("Docker does not answer")?;
            ensure!(found.is_some(), "Docker no longer has the image {}", image.name);
        }
        if let Err(error) =
            self.docker.remove_leftovers().await.and(self.home.tidy_neighbours(&self.docker).await)
        {
            tracing::warn!("cannot clear up: {error:#}");
        }
        if !self.home.has_room()? {
            let cache = self.cache.clone();
            spawn_blocking(move || cache.shrink()).await?;
        }
        ensure!(self.home.has_room()?, DISK_FULL);
        self.cache.storage().probe().await
    }
}
