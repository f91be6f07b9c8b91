use std::path::Path;

use anyhow::Result;
use proofhouse_core::Digest;
use proofhouse_core::step::{InputSet, InputsId};
use proofhouse_sandbox::Storage;
use proofhouse_store::{Blobs, Database};
use tokio::fs::File;

/// The service's database and blobs, as a sandbox needs them.
#[derive(Clone)]
pub struct SharedStorage {
    pub database: Database,
    pub blobs: Blobs,
}

impl Storage for SharedStorage {
    async fn input_sets(&self, ids: &[InputsId]) -> Result<Vec<(InputsId, InputSet)>> {
        Ok(self.database.queue.input_sets(ids).await?)
    }

    async fn get(&self, blob: Digest) -> Result<Vec<u8>> {
        self.blobs.get(blob).await
    }

    async fn download(&self, blob: Digest, to: &mut File) -> Result<()> {
        self.blobs.download(blob, to).await
    }

    async fn put(&self, bytes: Vec<u8>) -> Result<Digest> {
        self.blobs.put(bytes).await
    }

    async fn put_file(&self, blob: Digest, file: &Path) -> Result<()> {
        self.blobs.put_file(blob, file).await
    }

    async fn probe(&self) -> Result<()> {
        self.blobs.probe().await
    }
}
