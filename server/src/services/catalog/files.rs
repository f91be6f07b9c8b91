//! Stores a harness's files when a submission first needs them. Most harnesses never get one.

use std::collections::HashMap;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use proofhouse_core::catalog::Folders;
use proofhouse_core::format::Harness;
use proofhouse_core::{Digest, Files, Job};
use proofhouse_queue::Scope;

use crate::services::Service;
use crate::services::storing::{CONCURRENT_WRITES, Outdated};

impl Service {
    /// Puts the trusted side of one of the harness's jobs into storage, and gives the job its binaries.
    pub(crate) async fn supply(&self, harness: &dyn Harness, job: Job) -> Result<Job> {
        self.store_catalog_files(&Scope::Catalog, &proofhouse_catalog::problem(&job)?.trusted).await?;
        Ok(match self.store_binaries(harness).await? {
            Ok(binaries) => Job { binaries, ..job },
            Err(cause) => Job { obstacle: Some(cause), ..job },
        })
    }

    /// One of the catalog's files, from the disk or, if it has changed there, from storage.
    pub(crate) async fn read_catalog_file(&self, path: &str, blob: Digest) -> Option<Vec<u8>> {
        match self.on_disk(path, blob).await {
            Some(bytes) => Some(bytes),
            None => self.blobs.get(blob).await.ok(),
        }
    }

    async fn on_disk(&self, path: &str, blob: Digest) -> Option<Vec<u8>> {
        let file = self.folders.read().await.locate(path)?;
        tokio::fs::read(file).await.ok().filter(|bytes| Digest::of(bytes) == blob)
    }

    pub async fn folders(&self) -> Folders {
        self.folders.read().await.clone()
    }

    /// `files` are by path from the catalog's root.
    pub(crate) async fn store_catalog_files(&self, scope: &Scope, files: &Files) -> Result<()> {
        let held = self.present_blobs(scope, &Vec::from_iter(files.values().copied())).await?;
        let new = files.iter().filter(|(_, blob)| !held.contains_key(blob));
        let new: HashMap<Digest, String> = new.map(|(path, blob)| (*blob, path.clone())).collect();
        let store = |(blob, path): (Digest, String)| async move {
            let bytes = self.on_disk(&path, blob).await.ok_or(Outdated(path))?;
            let size = bytes.len() as u64;
            anyhow::Ok((self.blobs.put(bytes).await?, size))
        };
        let stored: Vec<_> =
            stream::iter(new).map(store).buffer_unordered(CONCURRENT_WRITES).try_collect().await?;
        Ok(self.database.record_uploads(scope, &stored).await?)
    }
}
