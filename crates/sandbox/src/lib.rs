//! Runs steps in Docker containers. It is handed a step, and knows nothing of a queue.

pub mod agent;

mod alone;
mod confinement;
mod container;
mod docker;
mod folders;
mod home;
mod inputs;
mod line;
mod local_cache;
mod outputs;
mod pool;
mod printer;
mod program;
mod protocol;
mod running;
mod scratch;
mod storage;

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use proofhouse_core::step::{Company, Limits, Outcome, StepSpec};
use proofhouse_core::warm::WarmKey;
use proofhouse_core::{Digest, ImageId};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

pub use docker::{Docker, LocalImage};
pub use home::Home;
pub use printer::Printer;
pub use storage::Storage;

use inputs::InputSets;
use local_cache::LocalCache;
use pool::Pool;
use running::Running;

const DISK_FULL: &str = "the disk of the worker's data folder is full";

/// What a sandbox may keep between steps.
#[derive(Clone, Copy)]
pub struct Budget {
    /// For local copies of files.
    pub disk: ByteSize,
    /// For warm processes. With none, each step has a container of its own.
    pub memory: ByteSize,
    /// A warm process is then started only for the second step that could use it, since there may be none.
    pub is_for_one_run: bool,
}

pub struct Sandbox<S> {
    pub docker: Docker,
    pub home: Arc<Home>,
    images: RwLock<HashMap<ImageId, LocalImage>>,
    inputs: InputSets,
    cache: Arc<LocalCache<S>>,
    pool: Arc<Pool>,
}

impl<S: Storage> Sandbox<S> {
    /// It has no image yet.
    pub fn new(docker: Docker, home: Home, storage: S, budget: Budget) -> Result<Self> {
        let (cache, home) = (Arc::new(LocalCache::open(&home, storage, budget.disk)?), Arc::new(home));
        let pool = Arc::new(Pool::new(docker.clone(), home.clone(), budget));
        Ok(Self { cache, images: RwLock::default(), inputs: InputSets::new(), pool, docker, home })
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

    /// From its first step on, it keeps a container for each entry of `companies`, for steps that are likely to get this much memory.
    pub fn keep_ahead(&self, image: ImageId, companies: &[Company], memory: ByteSize) {
        self.image(image).iter().for_each(|image| self.pool.keep_ahead(image, companies, memory));
    }

    /// Starts those containers now, and fails if this host cannot confine a step.
    pub async fn start(&self, image: ImageId) -> Result<()> {
        let image = self.image(image).context("this worker does not have the image")?;
        self.pool.start_ahead(&image).await
    }

    pub fn warm_keys(&self) -> Vec<WarmKey> {
        self.pool.warm_keys()
    }

    /// Removes its containers, once no step runs any more.
    pub async fn close(&self) {
        self.pool.close().await;
        if let Err(error) = self.docker.remove_leftovers().await {
            tracing::warn!("cannot clear up: {error:#}");
        }
    }

    /// Runs a step and stores its outputs, or returns `None` once `stop` is cancelled.
    pub async fn run(
        &self,
        spec: &StepSpec,
        limits: Limits,
        printer: Printer,
        stop: &CancellationToken,
    ) -> Result<Option<Outcome>> {
        let image = self.image(spec.image).context("this worker does not have the step's image")?;
        let key = spec.warm().map(|(key, _)| key);
        let mut lent = self.pool.lend(&image, spec.company, key, limits.memory).await?;
        let outcome = Running { sandbox: self, spec, limits, stop }.run(&mut lent.container, printer).await;
        self.pool.take_back(lent, key).await;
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
            self.pool.remove_idle().await;
            let cache = self.cache.clone();
            spawn_blocking(move || cache.shrink()).await?;
        }
        ensure!(self.home.has_room()?, DISK_FULL);
        self.pool.tend().await;
        self.cache.storage().probe().await
    }
}
