//! Which of an upload's files storage has, and the writing of the others.

use std::collections::{BTreeSet, HashMap};

use anyhow::Context;
use async_trait::async_trait;
use futures::{StreamExt, TryFutureExt, TryStreamExt, stream};
use proofhouse_core::upload::Contents;
use proofhouse_core::{Digest, Files};
use proofhouse_queue::Scope;
use tokio::sync::Semaphore;

use super::Service;
use super::upload::Upload;

/// Each write waits for the disk or for S3, so many go at once.
pub const CONCURRENT_WRITES: usize = 16;

/// A file is not on disk as the stored catalog says. A sync puts that right.
#[derive(Debug, thiserror::Error)]
#[error("{0} has changed since the catalog was read")]
pub struct Outdated(pub String);

/// Files that are in storage, or else in an upload that is on its way there.
pub struct Stored<'a> {
    pub service: &'a Service,
    pub upload: Option<&'a Upload>,
}

#[async_trait]
impl Contents for Stored<'_> {
    async fn read(&self, blob: Digest) -> anyhow::Result<Vec<u8>> {
        match self.upload.map_or(Ok(None), |upload| upload.read(blob))? {
            Some(bytes) => Ok(bytes),
            None => self.service.blobs.get(blob).await,
        }
    }

    async fn read_original(&self, path: &str, blob: Digest) -> anyhow::Result<Vec<u8>> {
        Ok(self.service.read_catalog_file(path, blob).await.ok_or_else(|| Outdated(path.into()))?)
    }
}

impl Service {
    /// The sizes of those of `blobs` that `scope` has sent before, or that are public, and that storage still has.
    /// None is read, so the cost does not grow with their sizes.
    pub(crate) async fn present_blobs(
        &self,
        scope: &Scope,
        blobs: &[Digest],
    ) -> anyhow::Result<HashMap<Digest, u64>> {
        let held = self.database.held_blobs(scope, blobs).await?;
        those_that(held, |blob, size| self.blobs.has(blob, size)).await
    }

    /// The same for the files of an upload. One that was sent again is read, so that a corrupt copy is replaced.
    pub(crate) async fn held_of(
        &self,
        scope: &Scope,
        upload: &Upload,
    ) -> anyhow::Result<HashMap<Digest, u64>> {
        let held = self.database.held_blobs(scope, &upload.digests()).await?;
        those_that(held, |blob, _| async move {
            Ok(upload.size(blob).is_none() || self.blobs.is_intact(blob).await?)
        })
        .await
    }

    /// Writes each of `files` that is not `held`, whether or not another account has sent it, so the time taken tells nothing.
    pub(crate) async fn store(
        &self,
        scope: &Scope,
        upload: &Upload,
        files: &Files,
        held: &HashMap<Digest, u64>,
    ) -> anyhow::Result<()> {
        let blobs = BTreeSet::from_iter(files.values().copied().filter(|blob| !held.contains_key(blob)));
        let stored = self.write_blobs(blobs.into_iter().map(|blob| (upload, blob)).collect()).await?;
        Ok(self.database.record_uploads(scope, &stored).await?)
    }

    /// Each from its upload. Returns their sizes.
    pub(crate) async fn write_blobs(
        &self,
        blobs: Vec<(&Upload, Digest)>,
    ) -> anyhow::Result<Vec<(Digest, u64)>> {
        let writes = Vec::from_iter(blobs.into_iter().map(|(upload, blob)| self.write_blob(upload, blob)));
        stream::iter(writes).buffer_unordered(CONCURRENT_WRITES).try_collect().await
    }

    async fn write_blob(&self, upload: &Upload, blob: Digest) -> anyhow::Result<(Digest, u64)> {
        // Of all uploads together.
        static BYTES_IN_MEMORY: Semaphore = Semaphore::const_new(24 << 20);
        let not_sent = "a file that is not held was not sent";
        let size = upload.size(blob).context(not_sent)?;
        let _room = BYTES_IN_MEMORY.acquire_many(size as u32).await?;
        Ok((self.blobs.put(upload.read(blob)?.context(not_sent)?).await?, size))
    }
}

async fn those_that<F: Future<Output = anyhow::Result<bool>>>(
    blobs: HashMap<Digest, u64>,
    test: impl Fn(Digest, u64) -> F,
) -> anyhow::Result<HashMap<Digest, u64>> {
    let tested = stream::iter(blobs)
        .map(|(blob, size)| test(blob, size).map_ok(move |passes| passes.then_some((blob, size))));
    tested
        .buffer_unordered(CONCURRENT_WRITES)
        .try_filter_map(|kept| std::future::ready(Ok(kept)))
        .try_collect()
        .await
}
