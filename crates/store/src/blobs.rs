//! Files by their SHA-256, in a folder or in S3.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use futures::{Stream, TryStreamExt};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use proofhouse_core::{BlobLost, Digest, Hasher};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio_util::sync::CancellationToken;

use crate::{Database, s3};

const PROBE_TIME: Duration = Duration::from_secs(10);
const PROBE: &str = "health";
/// Any link carries this much within the usual time for an answer.
const SMALL: u64 = 256 << 10;

pub struct StoredBlob {
    pub digest: Digest,
    pub size: u64,
    pub written: DateTime<Utc>,
}

#[derive(Clone)]
pub struct Blobs {
    pub(crate) store: Arc<dyn ObjectStore>,
    for_large_writes: Arc<dyn ObjectStore>,
    database: Option<Database>,
}

impl Blobs {
    /// `location` is a folder, or `s3://bucket/prefix` with the usual `AWS_*` variables.
    pub async fn open(location: &str) -> Result<Self> {
        let Some(bucket_and_prefix) = location.strip_prefix("s3://") else {
            return Self::in_folder(location.as_ref());
        };
        let [store, for_large_writes] = s3::clients(bucket_and_prefix).await?;
        Ok(Self { store, for_large_writes, database: None })
    }

    pub fn in_folder(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let store = Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true));
        Ok(Self { for_large_writes: store.clone(), store, database: None })
    }

    /// Tells `database` of each loss, and of each write, so that its garbage collector does not undo one.
    pub fn collected_by(self, database: &Database) -> Self {
        Self { database: Some(database.clone()), ..self }
    }

    async fn announce(&self, blob: Digest) -> Result<()> {
        match &self.database {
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
        self.writer(bytes.len() as u64).put(&key(digest), bytes.into()).await?;
        Ok(digest)
    }

    /// Stores a file of any size, whose digest the caller knows.
    pub async fn put_file(&self, digest: Digest, file: &Path) -> Result<()> {
        let source =
            tokio::fs::File::open(file).await.with_context(|| format!("cannot read {}", file.display()))?;
        self.announce(digest).await?;
        let mut writer = BufWriter::new(self.writer(source.metadata().await?.len()).clone(), key(digest))
            .with_max_concurrency(2);
        let given_up = CancellationToken::new();
        let _when_dropped = given_up.clone().drop_guard();
        // S3 bills the parts of an unfinished upload, so this outlasts a caller that gives up.
        let upload = tokio::spawn(async move {
            let mut source = tokio::io::BufReader::with_capacity(1 << 18, source);
            let copied = given_up.run_until_cancelled(tokio::io::copy_buf(&mut source, &mut writer)).await;
            match copied.unwrap_or(Err(std::io::ErrorKind::Interrupted.into())) {
                Ok(_) => writer.shutdown().await,
                Err(error) => {
                    let _ = writer.abort().await;
                    Err(error)
                }
            }
        });
        Ok(upload.await??)
    }

    fn writer(&self, size: u64) -> &Arc<dyn ObjectStore> {
        if size <= SMALL { &self.store } else { &self.for_large_writes }
    }

    pub async fn get(&self, digest: Digest) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.download(digest, &mut bytes).await?;
        Ok(bytes)
    }

    /// Writes a blob to `to`, hashing it on the way. After a [`BlobLost`], what was written is rubbish.
    pub async fn download(&self, digest: Digest, to: &mut (impl AsyncWrite + Unpin)) -> Result<()> {
        let Some(found) = self.unless_missing(self.store.get(&key(digest)).await).await? else {
            return self.lost(digest).await;
        };
        let mut chunks = found.into_stream();
        let mut hasher = Hasher::default();
        while let Some(chunk) = chunks.try_next().await? {
            hasher.update(&chunk);
            to.write_all(&chunk).await?;
        }
        to.flush().await?;
        if hasher.finish() == digest { Ok(()) } else { self.lost(digest).await }
    }

    async fn unless_missing<T>(&self, answer: object_store::Result<T>) -> Result<Option<T>> {
        match answer {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            // This is how S3 answers for a missing key, to whoever may not list the bucket.
            Err(object_store::Error::PermissionDenied { .. })
                if self.store.head(&PROBE.into()).await.is_ok() =>
            {
                Ok(None)
            }
            found => Ok(Some(found?)),
        }
    }

    /// Whether it is there, with that size.
    pub async fn has(&self, digest: Digest, size: u64) -> Result<bool> {
        let found = self.unless_missing(self.store.head(&key(digest)).await).await?;
        let is_there = found.is_some_and(|found| found.size == size);
        if let Some(database) = self.database.as_ref().filter(|_| !is_there) {
            database.note_lost_upload(digest).await?;
        }
        Ok(is_there)
    }

    /// Reads it to find out.
    pub async fn is_intact(&self, digest: Digest) -> Result<bool> {
        match self.download(digest, &mut tokio::io::sink()).await {
            Err(error) if error.is::<BlobLost>() => Ok(false),
            read => read.map(|()| true),
        }
    }

    async fn lost(&self, digest: Digest) -> Result<()> {
        if let Some(database) = &self.database {
            database.note_lost_upload(digest).await?;
        }
        Err(BlobLost(digest).into())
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
