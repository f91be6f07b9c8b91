use anyhow::Result;
use proofhouse_core::engine::{Prepared, Workshop};
use proofhouse_core::step::StepSpec;
use proofhouse_core::{Digest, EngineName, ImageId, Toolchain};
use proofhouse_sandbox::{Docker, Home, LocalImage};
use proofhouse_store::Blobs;

use crate::engines;

/// Where an engine makes one of this host's images ready.
pub struct Bench<'a> {
    pub docker: &'a Docker,
    pub home: &'a Home,
    pub image: &'a LocalImage,
    /// With none, what is built is not kept.
    pub blobs: Option<&'a Blobs>,
}

impl Bench<'_> {
    pub async fn prepare(&self, engine: &EngineName, known: Option<Toolchain>) -> Result<Prepared> {
        const HINT: &str = "Docker's snap cannot run containers that may gain no privileges; install the package docker.io instead";
        engines::prepare(engine, self, known)
            .await
            .map_err(|error| if self.docker.is_a_snap { error.context(HINT) } else { error })
    }
}

impl Workshop for Bench<'_> {
    fn image(&self) -> (ImageId, &str) {
        (self.image.identity, &self.image.name)
    }

    async fn run(&self, spec: &StepSpec) -> Result<Result<Vec<u8>>> {
        self.docker.run_briefly(self.home, self.image, spec).await
    }

    async fn store(&self, tool: Vec<u8>) -> Result<Digest> {
        match self.blobs {
            Some(blobs) => blobs.put(tool).await,
            None => Ok(Digest::of(tool)),
        }
    }

    async fn has(&self, tool: Digest) -> bool {
        matches!(self.blobs, Some(blobs) if blobs.is_intact(tool).await.unwrap_or(false))
    }
}
