//! A worker's flags, and the making ready of its images.

use std::num::NonZeroU16;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;
use clap::Args;
use proofhouse_core::ImageId;
use proofhouse_core::engine::Recipe;
use proofhouse_worker::Config;
use proofhouse_worker::checkers::register_checker;
use proofhouse_worker::engines::RECIPES;
use proofhouse_worker::sandbox::{Docker, Home, LocalImage, Sandbox};
use tokio_util::sync::CancellationToken;

use crate::options::{DEFAULT_IMAGE, Storage, engine_image, memory};

#[derive(Args)]
#[command(next_help_heading = "Worker")]
pub struct WorkerOptions {
    /// The checker image [default: the one that release.yaml pins, or else proofhouse-checker:9.2]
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
    engine_image: Vec<(&'static Recipe, String)>,
    /// How many steps run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    slots: Option<NonZeroU16>,
    /// The memory that steps may use between them [default: 90% of the host's]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<ByteSize>,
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
}

pub struct ReadyWorker {
    pub config: Config,
    pub sandbox: Sandbox,
    pub image: LocalImage,
    pub confirming: Option<ImageId>,
    /// Those whose images it has.
    pub engines: Vec<(&'static Recipe, ImageId)>,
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

    /// Makes the images ready, and tells the service of them.
    pub async fn prepare(
        &self,
        docker: Docker,
        data: &Path,
        Storage { database, blobs, live }: &Storage,
    ) -> Result<ReadyWorker> {
        let image = match (&self.image, database.catalog_state().await?.and_then(|state| state.image)) {
            (None, Some(pinned)) => docker.pinned_image(&pinned).await?,
            (named, _) => docker.image(named.as_deref().unwrap_or(DEFAULT_IMAGE)).await?,
        };
        let home = Home::open(data, &docker).await?;
        let register = async |image: LocalImage, may_lack_exporter| {
            register_checker(&docker, &home, &image, database, blobs, may_lack_exporter).await.map(|_| image)
        };
        let (mut images, mut confirming) =
            (vec![register(image.clone(), self.allow_unscreened).await?], None);
        for name in &self.extra_image {
            images.push(register(docker.image(name).await?, self.allow_unscreened).await?);
        }
        if let Some(name) = &self.confirm_image {
            // Our kernel reads what the first image compiles. The exporter may well not build with a newer Rocq.
            let second = register(docker.image(name).await?, true).await?;
            confirming = Some(second.identity);
            images.push(second);
        }
        let mut engines = Vec::new();
        for recipe in &RECIPES {
            let named = self.engine_image.iter().find(|(named, _)| named.engine == recipe.engine);
            if let Some(image) = docker.find_image(named.map_or(recipe.image, |(_, name)| name)).await? {
                engines.push((recipe, image.identity));
                images.push(image);
            }
        }
        let host = rustix::system::uname();
        let config = Config {
            name: format!("{}-{}", host.nodename().to_string_lossy(), std::process::id()),
            slots: self.slots.map_or(docker.cores, |slots| slots.get().into()),
            memory: self.memory.unwrap_or(ByteSize(docker.memory.as_u64() / 10 * 9)),
            live: live.clone(),
            drain: CancellationToken::new(),
            ready_file: None,
        };
        let sandbox = Sandbox::new(docker, home, images, database.clone(), blobs.clone(), self.cache_size)?;
        Ok(ReadyWorker { config, sandbox, image, confirming, engines })
    }
}
