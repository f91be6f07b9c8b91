//! A submission's files while it is being received.

mod archive;

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;

use anyhow::Context;
use proofhouse_core::upload::{Intake, MAX_FILE, MAX_FILES, MAX_UNPACKED, Refusal};
use proofhouse_core::{Digest, Files, clean_path};

/// Keeps the bytes in one nameless file: no sent path ever reaches the file system, and nothing is
/// left to clean up.
pub struct Upload {
    spool: File,
    spooled: HashMap<Digest, Extent>,
    files: Files,
    /// Files that the sender says we hold already.
    manifest: Files,
    total: u64,
    /// Whether anything was sent, if only an empty archive or litter.
    was_sent: bool,
}

#[derive(Clone, Copy)]
struct Extent {
    start: u64,
    length: usize,
}

impl Upload {
    pub fn new() -> anyhow::Result<Self> {
        let spool = tempfile::tempfile().context("cannot create a temporary file")?;
        Ok(Self {
            spool,
            spooled: HashMap::new(),
            files: Files::new(),
            manifest: Files::new(),
            total: 0,
            was_sent: false,
        })
    }

    pub fn add_file(&mut self, sent_path: &str, content: impl Read) -> Intake<()> {
        self.was_sent = true;
        let Some(path) = clean_path(sent_path)? else { return Ok(()) };
        let mut bytes = Vec::new();
        let read = content.take(MAX_FILE.as_u64() + 1).read_to_end(&mut bytes);
        read.map_err(|cause| archive::unreadable(&path, cause))?;
        let (digest, start) = (Digest::of(&bytes), self.total);
        self.admit(path, digest, bytes.len() as u64)?;
        if !self.spooled.contains_key(&digest) {
            self.spool.write_all_at(&bytes, start).context("cannot write a temporary file")?;
            self.spooled.insert(digest, Extent { start, length: bytes.len() });
        }
        Ok(())
    }

    /// Adds a tar, tar.gz, tar.zst or zip archive's files.
    pub fn add_archive(&mut self, archive: File) -> Intake<()> {
        self.was_sent = true;
        archive::unpack(archive, |path, content| self.add_file(path, content))
    }

    /// Lists every file of the submission, so that those sent before need not be sent again.
    pub fn add_manifest(&mut self, manifest: Files) -> Intake<()> {
        self.was_sent = true;
        for (sent_path, digest) in manifest {
            let Some(path) = clean_path(&sent_path)? else { continue };
            if self.manifest.insert(path, digest).is_some() {
                return Err(Refusal::new(format!("the manifest lists {sent_path} twice")).into());
            }
            check_count(self.manifest.len())?;
        }
        Ok(())
    }

    /// Takes the manifest's files that were not sent from `held`, the sizes of the blobs that the sender may use.
    pub(super) fn resolve_manifest(&mut self, held: &HashMap<Digest, u64>) -> Intake<()> {
        for (path, digest) in std::mem::take(&mut self.manifest) {
            let size = held.get(&digest).copied().or(self.size(digest));
            let cause = match (self.files.get(&path), size) {
                (Some(sent), _) if *sent == digest => continue,
                (Some(_), _) => "does not have the SHA-256 that the manifest gives it",
                (None, None) => {
                    "is in the manifest, but this account has never sent it, or has to send it again"
                }
                (None, Some(size)) => {
                    self.admit(path, digest, size)?;
                    continue;
                }
            };
            return Err(Refusal::new(format!("{path} {cause}")).into());
        }
        Ok(())
    }

    fn admit(&mut self, path: String, digest: Digest, size: u64) -> std::result::Result<(), Refusal> {
        self.total += size;
        if size > MAX_FILE.as_u64() {
            return Err(Refusal::too_large(format!("{path} is larger than {MAX_FILE}")));
        }
        if self.total > MAX_UNPACKED.as_u64() {
            return Err(Refusal::too_large(format!("the files come to more than {MAX_UNPACKED}")));
        }
        if self.files.contains_key(&path) {
            return Err(Refusal::new(format!("{path} is a duplicate: it was sent twice")));
        }
        self.files.insert(path, digest);
        check_count(self.files.len())
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.was_sent
    }

    pub(crate) fn files(&self) -> &Files {
        &self.files
    }

    pub(super) fn digests(&self) -> Vec<Digest> {
        self.files.values().chain(self.manifest.values()).copied().collect()
    }

    /// `None` for a file that is only in the manifest, here and below.
    pub(super) fn size(&self, digest: Digest) -> Option<u64> {
        self.spooled.get(&digest).map(|extent| extent.length as u64)
    }

    pub(super) fn read(&self, digest: Digest) -> anyhow::Result<Option<Vec<u8>>> {
        let Some(extent) = self.spooled.get(&digest) else { return Ok(None) };
        let mut bytes = vec![0; extent.length];
        self.spool.read_exact_at(&mut bytes, extent.start)?;
        Ok(Some(bytes))
    }
}

fn check_count(files: usize) -> std::result::Result<(), Refusal> {
    if files > MAX_FILES {
        Err(Refusal::too_large(format!("there are more than {MAX_FILES} files")))
    } else {
        Ok(())
    }
}
