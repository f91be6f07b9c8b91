//! Files by their SHA-256, in a folder or in S3.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use futures::{Stream, TryStreamExt};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig};
use proofhouse_model::{Digest, Hasher};
use tokio::io::{AsyncWrite, AsyncWriteExt};

use crate::Database;

/// Callers know better whether to wait out a longer outage, or to give up.
const S3_RETRYING: Duration = Duration::from_secs(5);
const PROBE_TIME: Duration = Duration::from_secs(10);
const PROBE: &str = "probe";

/// The store has no such blob, or has other bytes under its name.
#[derive(Debug, thiserror::Error)]
#[error("the stored file {0} is missing or corrupt")]
pub struct BlobLost(pub Digest);

pub struct StoredBlob {
    pub digest: Digest,
    pub size: u64,
    pub written: DateTime<Utc>,
}

#[derive(Clone)]
pub struct Blobs {
    store: Arc<dyn ObjectStore>,
    collector: Option<Database>,
}

impl Blobs {
    /// `location` is a folder, or `s3://bucket/prefix` with the usual `AWS_*` variables.
    pub fn open(location: &str) -> Result<Self> {
        let Some(bucket_and_prefix) = location.strip_prefix("s3://") else {
            return Self::in_folder(location.as_ref());
        };
        let (bucket, prefix) = bucket_and_prefix.split_once('/').unwrap_or((bucket_and_prefix, ""));
        let bucket = AmazonS3Builder::from_env()
            .with_bucket_name(bucket)
            .with_retry(RetryConfig { retry_timeout: S3_RETRYING, ..RetryConfig::default() })
            // A blob can have gigabytes, so it is silence that ends a request.
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "1h")
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::ReadTimeout), "30s");
        Ok(Self { store: Arc::new(PrefixStore::new(bucket.build()?, prefix)), collector: None })
    }

    pub fn in_folder(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(Self {
            store: Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true)),
            collector: None,
        })
    }

    /// Tells the garbage collector of `database` about each write, so that it does not undo one.
    pub fn collected_by(self, database: &Database) -> Self {
        Self { collector: Some(database.clone()), ..self }
    }

    async fn announce(&self, blob: Digest) -> Result<()> {
        match &self.collector {
            Some(database) => Ok(database.pardon(blob).await?),
            None => Ok(()),
        }
    }

    /// Fails unless a blob could be written now.
    pub async fn probe(&self) -> Result<()> {
        self.announce(Digest::of(PROBE)).await.context("Postgres does not answer")?;
        let written = tokio::time::timeout(PROBE_TIME, self.store.put(&PROBE.into(), PROBE.into())).await;
        written.context("blob storage does not answer")?.map(drop).context("cannot write to blob storage")
    }

    /// Always writes, so that storing a blob again repairs it.
    pub async fn put(&self, bytes: Vec<u8>) -> Result<Digest> {
        let digest = Digest::of(&bytes);
        self.announce(digest).await?;
        self.store.put(&key(digest), bytes.into()).await?;
        Ok(digest)
    }

    /// Stores a file of any size, whose digest the caller knows.
    pub async fn put_file(&self, digest: Digest, file: &Path) -> Result<()> {
        let source =
            tokio::fs::File::open(file).await.with_context(|| format!("cannot read {}", file.display()))?;
        self.announce(digest).await?;
        let mut writer = BufWriter::new(self.store.clone(), key(digest)).with_max_concurrency(2);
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
        let mut chunks = match self.store.get(&key(digest)).await {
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

    /// Leaves out every file that is not named as a blob is.
    pub fn list(&self) -> impl Stream<Item = Result<StoredBlob>> + Send + use<> {
        let blob = |file: ObjectMeta| {
            let digest =
                file.location.filename()?.parse().ok().filter(|digest| key(*digest) == file.location)?;
            Some(StoredBlob { digest, size: file.size, written: file.last_modified })
        };
        self.store.list(None).err_into().try_filter_map(move |file| std::future::ready(Ok(blob(file))))
    }

    pub(crate) async fn delete(&self, digest: Digest) -> Result<()> {
        match self.store.delete(&key(digest)).await {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            deleted => Ok(deleted?),
        }
    }
}

fn key(digest: Digest) -> object_store::path::Path {
    let hex = digest.to_string();
    format!("{}/{hex}", &hex[..2]).into()
}
