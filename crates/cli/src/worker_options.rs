//! A worker's flags, and the making ready of its images.

use std::num::NonZeroU16;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;
use clap::Args;
use proofhouse_core::engine::Engine;
use proofhouse_core::{EngineName, ImageId, ToolchainName};
use proofhouse_rocq::Rocq;
use proofhouse_sandbox::{Budget, Docker, Home, Sandbox};
use proofhouse_worker::{Config, Host, ImageBuilder, SharedStorage, engines};
use tokio_util::sync::CancellationToken;

use crate::options::{Storage, engine_image, memory};

#[derive(Args)]
#[command(next_help_heading = "Worker")]
pub struct WorkerOptions {
    /// The checker image [default: the one that the catalog names, or else proofhouse-checker:9.2]
    #[arg(long)]
    pub image: Option<String>,
    /// Accept a proof only if it also passes, from source, in this second image
    #[arg(long, value_name = "IMAGE")]
    confirm_image: Option<String>,
    /// Also run steps in this image, such as for a preview. It can be repeated
    #[arg(long, value_name = "IMAGE")]
    extra_image: Vec<String>,
    /// The image of another engine than Rocq [default: the one that `image build` makes, if Docker has it]
    #[arg(long, value_name = "ENGINE=IMAGE", value_parser = engine_image, value_delimiter = ',')]
    engine_image: Vec<(EngineName, String)>,
    /// How many steps run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    slots: Option<NonZeroU16>,
    /// The memory that steps may use between them [default: 85% of the host's]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<ByteSize>,
    /// The memory that warm processes may keep, beside --memory. With 0, each step has a new container [default: a tenth of --memory]
    #[arg(long, value_name = "SIZE")]
    warm_memory: Option<ByteSize>,
    /// How much of the disk local copies of sources and compiled files may take
    #[arg(long, default_value = "20GiB", value_name = "SIZE")]
    cache_size: ByteSize,
    /// Start even if the exporter cannot be built in the image. No Rocq proof is then accepted
    #[arg(long)]
    allow_unscreened: bool,
    /// The runtime for steps' containers, such as gVisor's runsc [default: Docker's own]
    #[arg(long, value_name = "NAME")]
    runtime: Option<String>,
    /// This process is itself in a container of the engine that it uses, with --data on a volume
    #[arg(long)]
    in_container: bool,
    /// Whether it will be asked for more than one thing.
    #[arg(skip)]
    pub is_a_service: bool,
}

pub struct ReadyWorker {
    pub config: Config,
    pub host: Host,
    pub confirming: Option<ImageId>,
}

impl WorkerOptions {
    /// Fails at once if an image that the flags name is missing.
    pub async fn connect(&self) -> Result<Docker> {
        let mut docker = Docker::connect().await?;
        if let Some(runtime) = &self.runtime {
            docker.use_runtime(runtime).await?;
        }
        if self.in_container {
            docker.find_own_mounts().await?;
        }
        for name in self
            .image
            .iter()
            .chain(&self.confirm_image)
            .chain(&self.extra_image)
            .chain(self.engine_image.iter().map(|(_, name)| name))
        {
            docker.image(name).await?;
        }
        Ok(docker)
    }

    /// Makes the images ready, and tells the service of them. `sole` is as for a [`Host`].
    pub async fn prepare(
        &self,
        docker: Docker,
        data: &Path,
        Storage { database, blobs, live }: &Storage,
        sole: Option<ImageBuilder>,
    ) -> Result<ReadyWorker> {
        let image = match (&self.image, database.catalog_state().await?.and_then(|state| state.image)) {
            (None, Some(pinned)) => docker.pinned_image(&pinned).await?,
            (named, _) => docker.image(named.as_deref().unwrap_or(Rocq::IMAGE)).await?,
        };
        let storage = SharedStorage { database: database.clone(), blobs: blobs.clone() };
        let memory = self.memory.unwrap_or(ByteSize(docker.memory.as_u64() / 100 * 85));
        let usual_warmth = ByteSize(if docker.is_native { memory.as_u64() / 10 } else { 0 });
        let budget = Budget {
            disk: self.cache_size,
            memory: self.warm_memory.unwrap_or(usual_warmth),
            is_for_one_run: !self.is_a_service,
        };
        let sandbox =
            Sandbox::new(docker.clone(), Home::open(data, &docker).await?, storage.clone(), budget)?;
        let usual_image = image.identity;
        let host = Host::new(sandbox, storage, sole);
        host.choose(&ToolchainName::usual(&Rocq::NAME), image, self.allow_unscreened).await?;
        for name in &self.extra_image {
            host.add(&Rocq::NAME, docker.image(name).await?, self.allow_unscreened).await?;
        }
        let mut confirming = None;
        if let Some(name) = &self.confirm_image {
            // Our kernel reads what the first image compiles. The exporter may well not build with a newer Rocq.
            confirming = Some(host.add(&Rocq::NAME, docker.image(name).await?, true).await?);
        }
        for engine in engines::all().into_iter().filter(|engine| engine.recipe.is_some()) {
            let named = self.engine_image.iter().find(|(name, _)| *name == engine.name);
            if let Some(image) = docker.find_image(named.map_or(engine.image, |(_, image)| image)).await? {
                host.choose(&ToolchainName::usual(&engine.name), image, false).await?;
            }
        }

        let system = rustix::system::uname();
        let config = Config {
            name: format!("{}-{}", system.nodename().to_string_lossy(), std::process::id()),
            slots: self.slots.map_or(docker.cores, |slots| slots.get().into()),
            memory,
            live: live.clone(),
            drain: CancellationToken::new(),
            ready_file: None,
        };
        host.keep_ahead(&Rocq::NAME, usual_image, ByteSize(memory.as_u64() / config.slots as u64))?;
        if self.is_a_service {
            // Its first proof is not to wait for a container, and a host that drops a limit must fail now.
            host.start_sandboxes(usual_image).await?;
        }
        Ok(ReadyWorker { config, host, confirming })
    }
}
