//! A worker's copies of blobs. Steps get hard links to them, so evicting one harms no running step.

use std::collections::HashSet;
use std::fs::{self, Metadata, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use anyhow::Result;
use bytesize::ByteSize;
use futures::{StreamExt, TryStreamExt, stream};
use lru::LruCache;
use proofhouse_core::Digest;
use tokio::task::spawn_blocking;

use crate::Storage;
use crate::folders::create_folders;
use crate::home::Home;

const CONCURRENT_DOWNLOADS: usize = 16;
/// Even the smallest file takes a block.
const BLOCK: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    size: u64,
    /// When the file was last written, as of the time its bytes were hashed. `None` if they have not been.
    verified: Option<SystemTime>,
}

impl Entry {
    fn verified(file: &Metadata) -> Self {
        Self { size: file.len(), verified: file.modified().ok() }
    }

    fn cost(self) -> u64 {
        self.size.max(BLOCK)
    }
}

struct Index {
    entries: LruCache<Digest, Entry>,
    cost: u64,
}

pub struct LocalCache<S> {
    folder: PathBuf,
    scratch: PathBuf,
    storage: S,
    capacity: ByteSize,
    index: Mutex<Index>,
}

impl<S: Storage> LocalCache<S> {
    pub fn open(home: &Home, storage: S, capacity: ByteSize) -> io::Result<Self> {
        let index = Mutex::new(Index { entries: LruCache::unbounded(), cost: 0 });
        let cache =
            Self { folder: home.cache_root(), scratch: home.scratch_root(), storage, capacity, index };
        fs::create_dir_all(&cache.folder)?;
        for file in fs::read_dir(&cache.folder)? {
            let file = file?;
            if let Ok(digest) = file.file_name().to_string_lossy().parse() {
                cache.record(digest, Entry { size: file.metadata()?.len(), verified: None });
            }
        }
        Ok(cache)
    }

    pub fn storage(&self) -> &S {
        &self.storage
    }

    pub async fn read(&self, digest: Digest) -> Result<Vec<u8>> {
        if let Some(bytes) = self.read_local(digest) {
            return Ok(bytes);
        }
        let bytes = self.storage.get(digest).await?;
        let file = tempfile::NamedTempFile::new_in(&self.scratch)?;
        fs::write(&file, &bytes)?;
        self.adopt(digest, file.path())?;
        Ok(bytes)
    }

    /// The blob goes through the disk, so its size costs no memory.
    pub async fn read_start(&self, digest: Digest, length: ByteSize) -> Result<Vec<u8>> {
        const NAME: &str = "blob";
        let folder = tempfile::TempDir::new_in(&self.scratch)?;
        self.download_all(self.link_local(&[(NAME, digest)], folder.path())?).await?;
        let mut start = Vec::new();
        fs::File::open(folder.path().join(NAME))?.take(length.as_u64()).read_to_end(&mut start)?;
        Ok(start)
    }

    pub fn read_local(&self, digest: Digest) -> Option<Vec<u8>> {
        self.index().entries.get(&digest)?;
        fs::read(self.path(digest)).ok().filter(|bytes| Digest::of(bytes) == digest)
    }

    /// Puts files under `folder`, and returns those that have to be downloaded.
    pub fn link_local(&self, files: &[(&str, Digest)], folder: &Path) -> io::Result<Vec<(PathBuf, Digest)>> {
        let (mut missing, mut folders) = (Vec::new(), HashSet::new());
        for (name, digest) in files {
            if let Some(parent) = Path::new(name).parent().filter(|parent| folders.insert(*parent)) {
                create_folders(&folder.join(parent))?;
            }
            let path = folder.join(name);
            if !self.link(*digest, &path)? {
                missing.push((path, *digest));
            }
        }
        Ok(missing)
    }

    pub async fn download_all(&self, files: Vec<(PathBuf, Digest)>) -> Result<()> {
        let download = |(path, digest): (PathBuf, Digest)| async move {
            self.storage.download(digest, &mut tokio::fs::File::create_new(&path).await?).await?;
            Ok(self.adopt(digest, &path)?)
        };
        stream::iter(files).map(download).buffer_unordered(CONCURRENT_DOWNLOADS).try_collect().await
    }

    /// Whether a link that was made earlier is still to the copy that was hashed.
    pub fn is_unchanged(&self, digest: Digest, link: &Path) -> bool {
        let entry = self.index().entries.get(&digest).copied();
        fs::metadata(link).is_ok_and(|found| Some(Entry::verified(&found)) == entry)
    }

    /// Returns whether there was a sound copy to link to. One that has changed on disk is hashed again.
    fn link(&self, digest: Digest, to: &Path) -> io::Result<bool> {
        let Some(entry) = self.index().entries.get(&digest).copied() else { return Ok(false) };
        if fs::hard_link(self.path(digest), to).is_err() {
            return Ok(false);
        }
        let found = Entry::verified(&fs::metadata(to)?);
        if found != entry {
            if Digest::of_reader(fs::File::open(to)?)? != digest {
                tracing::error!("the local copy of {digest} is corrupt, and is fetched again");
                return fs::remove_file(to).map(|()| false);
            }
            self.record(digest, found);
        }
        Ok(true)
    }

    /// Stores a file that nothing writes to any more, both here and in shared storage.
    pub async fn store(&self, file: PathBuf) -> Result<Digest> {
        let source = fs::File::open(&file)?;
        let digest = spawn_blocking(|| Digest::of_reader(source)).await??;
        self.storage.put_file(digest, &file).await?;
        self.adopt(digest, &file)?;
        Ok(digest)
    }

    /// Makes `file`, whose bytes have just been hashed, the local copy.
    fn adopt(&self, digest: Digest, file: &Path) -> io::Result<()> {
        // Some inputs are programs.
        fs::set_permissions(file, Permissions::from_mode(0o555))?;
        let entry = Entry::verified(&fs::metadata(file)?);
        let _ = fs::remove_file(self.path(digest));
        match fs::hard_link(file, self.path(digest)) {
            Ok(()) => self.record(digest, entry),
            // Another step got there first, with the same bytes.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn record(&self, digest: Digest, entry: Entry) {
        let mut index = self.index();
        index.cost += entry.cost();
        index.cost -= index.entries.put(digest, entry).map_or(0, Entry::cost);
        self.evict(&mut index, self.capacity.as_u64());
    }

    /// Gives up the older half, for a disk that is full.
    pub fn shrink(&self) {
        let mut index = self.index();
        let half = index.cost / 2;
        self.evict(&mut index, half);
    }

    fn evict(&self, index: &mut Index, down_to: u64) {
        while index.cost > down_to
            && let Some((oldest, entry)) = index.entries.pop_lru()
        {
            index.cost -= entry.cost();
            let _ = fs::remove_file(self.path(oldest));
        }
    }

    fn path(&self, digest: Digest) -> PathBuf {
        self.folder.join(digest.to_string())
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
