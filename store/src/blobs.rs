//! Files by their SHA-256, in a folder or in S3.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use futures::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt};
use proofhouse_model::{Digest, Hasher};
use tokio::io::{AsyncWrite, AsyncWriteExt};

/// The store has no such blob, or has other bytes under its name.
#[derive(Debug, thiserror::Error)]
#[error("the stored file {0} is missing or corrupt")]
pub struct BlobLost(pub Digest);

#[derive(Clone)]
pub struct Blobs(Arc<dyn ObjectStore>);

impl Blobs {
    /// `location` is a folder, or `s3://bucket/prefix` with the usual `AWS_*` variables.
    pub fn open(location: &str) -> Result<Self> {
        let Some(bucket_and_prefix) = location.strip_prefix("s3://") else {
            return Self::in_folder(location.as_ref());
        };
        let (bucket, prefix) = bucket_and_prefix.split_once('/').unwrap_or((bucket_and_prefix, ""));
        let bucket = AmazonS3Builder::from_env().with_bucket_name(bucket).build()?;
        Ok(Self(Arc::new(PrefixStore::new(bucket, prefix))))
    }

    pub fn in_folder(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(Self(Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true))))
    }

    /// Always writes, so that storing a blob again repairs it.
    pub async fn put(&self, bytes: Vec<u8>) -> Result<Digest> {
        let digest = Digest::of(&bytes);
        self.0.put(&key(digest), bytes.into()).await?;
        Ok(digest)
    }

    /// Stores a file of any size, whose digest the caller knows.
    pub async fn put_file(&self, digest: Digest, file: &Path) -> Result<()> {
        let source =
            tokio::fs::File::open(file).await.with_context(|| format!("cannot read {}", file.display()))?;
        let mut writer = BufWriter::new(self.0.clone(), key(digest)).with_max_concurrency(2);
        tokio::io::copy_buf(&mut tokio::io::BufReader::with_capacity(1 << 18, source), &mut writer).await?;
        Ok(writer.shutdown().await?)
    }

    pub async fn get(&self, digest: Digest) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.download(digest, &mut bytes).await?;
        Ok(bytes)
    }

    /// Writes a blob to `to`, hashing it on the way. After a [`BlobLost`], what was written is rubbish.
    pub async fn download(&self, digest: Digest, to: &mut (impl AsyncWrite + Unpin)) -> Result<()> {
        let mut chunks = match self.0.get(&key(digest)).await {
            Err(object_store::Error::NotFound { .. }) => return Err(BlobLost(digest).into()),
            found => found?.into_stream(),
        };
        let mut hasher = Hasher::default();
        while let Some(chunk) = chunks.try_next().await? {
            hasher.update(&chunk);
            to.write_all(&chunk).await?;
        }
        to.flush().await?;
        if hasher.finish() == digest { Ok(()) } else { Err(BlobLost(digest).into()) }
    }
}

fn key(digest: Digest) -> object_store::path::Path {
    let hex = digest.to_string();
    format!("{}/{hex}", &hex[..2]).into()
}
