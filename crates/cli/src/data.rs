//! The data folder of `dev` and `check`. One process has it at a time.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use proofhouse_sandbox::{Docker, Home};
use tempfile::{NamedTempFile, TempDir};

pub const DATABASE_URL: &str = "database-url";
pub const ADMIN_TOKEN: &str = "admin-token";
const LOCK: &str = "lock";
const TEMPORARY_PREFIX: &str = "proofhouse-data-";

pub struct Data {
    pub folder: PathBuf,
    temporary: Option<TempDir>,
    _lock: File,
}

impl Data {
    pub fn open(folder: &Path) -> Result<Self> {
        let failed = || format!("cannot use {} as the data folder", folder.display());
        DirBuilder::new().recursive(true).mode(0o700).create(folder).with_context(failed)?;
        let lock = File::create(folder.join(LOCK)).with_context(failed)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another proofhouse is using {}; stop it, or give another --data", folder.display())
            }
            locked => locked.with_context(failed)?,
        }
        Ok(Self { folder: folder.canonicalize()?, temporary: None, _lock: lock })
    }

    /// A folder that goes when this is dropped. Those that crashes left go now, with their containers.
    pub async fn temporary(docker: &Docker) -> Result<Self> {
        for entry in fs::read_dir(std::env::temp_dir())?.flatten() {
            let is_ours = entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX)
                && entry
                    .metadata()
                    .is_ok_and(|found| found.is_dir() && found.uid() == rustix::process::geteuid().as_raw());
            // One with nothing but a lock in it may be so new that the lock is not taken yet.
            let was_used = || fs::read_dir(entry.path()).is_ok_and(|entries| entries.count() > 1);
            if is_ours
                && was_used()
                && let Ok(abandoned) = Self::open(&entry.path())
            {
                abandoned.remove(docker).await?;
            }
        }
        let temporary = TempDir::with_prefix(TEMPORARY_PREFIX)?;
        let data = Self::open(temporary.path())?;
        Ok(Self { temporary: Some(temporary), ..data })
    }

    /// With the containers that a crash has left.
    pub async fn remove(self, docker: &Docker) -> Result<()> {
        Home::open(&self.folder, docker).await?;
        let _ = fs::remove_dir_all(&self.folder);
        Ok(())
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    /// Writes a line that only this user can read. A reader sees all of it or none.
    pub fn write_secret(&self, name: &str, line: &str) -> Result<()> {
        let mut file = NamedTempFile::new_in(&self.folder)?;
        writeln!(file, "{line}")?;
        file.persist(self.folder.join(name))?;
        Ok(())
    }

    pub fn running_database_url(folder: &Path) -> Result<String> {
        let is_locked = File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err());
        let url = fs::read_to_string(folder.join(DATABASE_URL)).ok().filter(|_| is_locked);
        let url = url.with_context(|| {
            format!("nothing is running in {0}; start `proofhouse dev --data {0}` first", folder.display())
        })?;
        Ok(url.trim().into())
    }
}
