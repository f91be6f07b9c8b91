//! A real worker's sandbox, and the images that it has made ready.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use bytesize::ByteSize;
use futures::future::BoxFuture;
use proofhouse_core::engine::{About, Prepared};
use proofhouse_core::step::{Limits, Outcome, StepSpec};
use proofhouse_core::warm::WarmKey;
use proofhouse_core::{Digest, EngineName, ImageId, ToolchainName};
use proofhouse_sandbox::{Docker, LocalImage, Printer, Sandbox};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{Bench, Executor, SharedStorage, engines};

/// Builds an engine's usual image.
pub type ImageBuilder = fn(Docker, About) -> BoxFuture<'static, Result<()>>;

pub struct Host {
    sandbox: Sandbox<SharedStorage>,
    storage: SharedStorage,
    /// Set if this is its service's only worker. Its images are then the active ones, and it builds those that it lacks.
    sole: Option<ImageBuilder>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    equipped: HashSet<ToolchainName>,
    /// The engines whose image it has built, or failed to. A build that was broken off does not count.
    tried: HashSet<EngineName>,
}

impl Host {
    pub fn new(sandbox: Sandbox<SharedStorage>, storage: SharedStorage, sole: Option<ImageBuilder>) -> Self {
        Self { sandbox, storage, sole, state: Mutex::default() }
    }

    /// Makes an image ready for an engine's steps, and tells the service of it.
    pub async fn add(&self, engine: &EngineName, image: LocalImage, may_fall_short: bool) -> Result<ImageId> {
        let about = about(engine)?;
        let (SharedStorage { database, blobs }, Sandbox { docker, home, .. }) =
            (&self.storage, &self.sandbox);
        let known = database.toolchain(engine, image.identity, about.rules).await?;
        let Prepared { toolchain, digest, trouble } =
            Bench { docker, home, image: &image, blobs: Some(blobs) }.prepare(engine, known).await?;
        if let Some(shortcoming) = (about.describe)(&toolchain).shortcoming {
            let (name, cause) = (&image.name, trouble.unwrap_or_default());
            if !may_fall_short {
                bail!(
                    "{name} has {shortcoming}; to use it all the same, give --allow-unscreened. The cause: {cause}"
                );
            }
            tracing::warn!("{name} has {shortcoming}: {cause}");
        }
        self.sandbox.add_image(image);
        database.register_toolchain(&toolchain, digest, about.rank).await?;
        Ok(toolchain.image)
    }

    /// The same, for the image that this host has for the problems which ask for `name`.
    pub async fn choose(&self, name: &ToolchainName, image: LocalImage, may_fall_short: bool) -> Result<()> {
        self.choose_in(&mut *self.state.lock().await, name, image, may_fall_short).await
    }

    /// From its first step on, it has containers of `image` ready for an engine's steps. `memory` is one slot's share.
    pub fn keep_ahead(&self, engine: &EngineName, image: ImageId, memory: ByteSize) -> Result<()> {
        self.sandbox.keep_ahead(image, about(engine)?.sandboxes_ahead, memory);
        Ok(())
    }

    /// Starts them now. That also shows that the sandbox works.
    pub async fn start_sandboxes(&self, image: ImageId) -> Result<()> {
        self.sandbox.start(image).await
    }

    async fn choose_in(
        &self,
        state: &mut State,
        name: &ToolchainName,
        image: LocalImage,
        may_fall_short: bool,
    ) -> Result<()> {
        let (database, called) = (&self.storage.database, image.name.clone());
        let image = self.add(&name.engine, image, may_fall_short).await?;
        if self.sole.is_some() {
            database.activate_image(name, Some(image)).await?;
        } else if let Some(active) =
            database.active_toolchain(name).await?.filter(|active| active.image != image)
        {
            tracing::warn!(
                "{called} is not the service's active image for `{}` ({}), so this worker gets none of its steps; \
                 bring that image here with `proofhouse image import`, or activate this one with `proofhouse image`",
                name.engine,
                active.image,
            );
        }
        state.equipped.insert(name.clone());
        Ok(())
    }

    async fn find_or_build(
        &self,
        state: &mut State,
        name: &ToolchainName,
        build: ImageBuilder,
    ) -> Result<LocalImage> {
        let (docker, about) = (&self.sandbox.docker, about(&name.engine)?);
        let called = name.image.as_deref().unwrap_or(about.image);
        let may_build = name.image.is_none() && about.recipe.is_some() && !state.tried.contains(&name.engine);
        if may_build && docker.find_image(called).await?.is_none() {
            tracing::warn!("building {called}, since it is needed for the first time");
            let built = build(docker.clone(), about).await;
            state.tried.insert(name.engine.clone());
            built?;
        }
        docker.image(called).await
    }
}

fn about(engine: &EngineName) -> Result<About> {
    engines::named(engine).with_context(|| format!("there is no engine `{engine}`"))
}

impl Executor for Host {
    fn images(&self) -> Vec<ImageId> {
        self.sandbox.images().iter().map(|image| image.identity).collect()
    }

    async fn run(
        &self,
        spec: &StepSpec,
        limits: Limits,
        printer: Printer,
        stop: &CancellationToken,
    ) -> Result<Option<Outcome>> {
        self.sandbox.run(spec, limits, printer, stop).await
    }

    async fn read(&self, blob: Digest) -> Result<Vec<u8>> {
        self.sandbox.read(blob).await
    }

    async fn read_start(&self, blob: Digest, length: ByteSize) -> Result<Vec<u8>> {
        self.sandbox.read_start(blob, length).await
    }

    async fn restore(&self, blob: Digest, source: Option<StepSpec>) -> Result<bool> {
        self.sandbox.restore(blob, source).await
    }

    async fn equip(&self, name: &ToolchainName) -> Result<bool> {
        let Some(build) = self.sole else { return Ok(false) };
        let state = &mut *self.state.lock().await;
        if !state.equipped.contains(name) {
            let image = self.find_or_build(state, name, build).await?;
            self.choose_in(state, name, image, false).await?;
        }
        Ok(true)
    }

    fn warm_keys(&self) -> Vec<WarmKey> {
        self.sandbox.warm_keys()
    }

    async fn close(&self) {
        self.sandbox.close().await;
    }

    async fn check_health(&self) -> Result<()> {
        self.sandbox.check_health().await
    }
}
