//! A worker's folder on its host: scratch space for steps, the local cache, and its own program.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use uuid::Uuid;

use crate::{Docker, program};

const PROGRAM_FOLDER: &str = "program";
/// With less than this, a disk counts as full.
const LEAST_ROOM: ByteSize = ByteSize::mib(64);
const LEAST_INODES: u64 = 1000;

pub struct Home {
    folder: PathBuf,
    /// Labels this folder's containers, so that the next worker here finds what a crash left.
    owner: String,
    executable: PathBuf,
    has_program: Mutex<bool>,
    _lock: File,
}

impl Home {
    /// Takes the first folder under `data` that no other worker has, and clears away what crashes left
    /// in it and in any other that is free.
    pub async fn open(data: &Path, docker: &Docker) -> Result<Self> {
        let mut taken = None;
        for folder in (1..).map(|number| data.join(format!("worker-{number}"))) {
            if taken.is_some() && !folder.exists() {
                break;
            }
            if let Some(home) =
                Self::lock(&folder).with_context(|| format!("cannot use {}", folder.display()))?
            {
                taken.get_or_insert(home.cleared(docker).await?);
            }
        }
        taken.context("every worker folder is in use")
    }

    /// Clears away what dead workers left in the folders beside this one.
    pub(crate) async fn tidy_neighbours(&self, docker: &Docker) -> Result<()> {
        let folders = (1..).map(|number| self.folder.with_file_name(format!("worker-{number}")));
        for folder in folders.take_while(|folder| folder.exists()) {
            let has_steps =
                fs::read_dir(folder.join("scratch")).is_ok_and(|mut entries| entries.next().is_some());
            if has_steps && let Some(home) = Self::lock(&folder)? {
                home.cleared(docker).await?;
            }
        }
        Ok(())
    }

    async fn cleared(self, docker: &Docker) -> Result<Self> {
        docker.remove_containers_of(&self.owner).await?;
        Ok(tokio::task::spawn_blocking(move || self.empty_scratch().map(|()| self)).await??)
    }

    pub(crate) fn has_room(&self) -> io::Result<bool> {
        let disk = rustix::fs::statvfs(&self.folder)?;
        let has_inodes = disk.f_files == 0 || disk.f_favail >= LEAST_INODES;
        Ok(has_inodes && disk.f_bavail * disk.f_frsize >= LEAST_ROOM.as_u64())
    }

    fn lock(folder: &Path) -> io::Result<Option<Self>> {
        // What is inside has to be open to the containers' user, so this is what keeps local users out.
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let lock = File::create(folder.join("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        let id = folder.join("id");
        if !fs::metadata(&id).is_ok_and(|file| file.len() > 0) {
            fs::write(&id, Uuid::new_v4().to_string())?;
        }
        let owner = fs::read_to_string(id)?;
        let folder = folder.canonicalize()?;
        // A copy of the folder must not take the original's containers for its own.
        let owner = format!("{owner}:{}", folder.display());
        Ok(Some(Self {
            folder,
            owner,
            executable: program::RUNNING.into(),
            has_program: false.into(),
            _lock: lock,
        }))
    }

    fn empty_scratch(&self) -> io::Result<()> {
        let scratch = self.scratch_root();
        fs::create_dir_all(&scratch)?;
        fs::remove_dir_all(&scratch)?;
        fs::create_dir(scratch)
    }

    pub(crate) fn owner(&self) -> &str {
        &self.owner
    }

    pub(crate) fn scratch_root(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    /// For a process that is not the `proofhouse` command, which is what its containers have to run.
    pub fn with_executable(self, executable: impl Into<PathBuf>) -> Self {
        Self { executable: executable.into(), ..self }
    }

    /// The folder with the worker's own program, as containers need it. That is put there on first use.
    pub(crate) fn program(&self) -> Result<PathBuf> {
        let folder = self.folder.join(PROGRAM_FOLDER);
        let mut has_program = self.has_program.lock().unwrap_or_else(PoisonError::into_inner);
        if !*has_program {
            program::gather(&self.executable, &folder)
                .with_context(|| format!("cannot put this program in {}", folder.display()))?;
            *has_program = true;
        }
        Ok(folder)
    }

    pub(crate) fn cache_root(&self) -> PathBuf {
        self.folder.join("cache")
    }
}
