use anyhow::Result;
use proofhouse_core::EngineName;
use proofhouse_core::engine::Prepared;
use proofhouse_sandbox::{Docker, Home};
use proofhouse_worker::Bench;

use crate::data::Data;

/// What an engine makes of an image, with nothing kept.
pub async fn inspect(docker: &Docker, engine: &EngineName, image: &str) -> Result<Prepared> {
    let (image, data) = (&docker.image(image).await?, Data::temporary(docker).await?);
    let home = &Home::open(&data.folder, docker).await?;
    Bench { docker, home, image, blobs: None }.prepare(engine, None).await
}
