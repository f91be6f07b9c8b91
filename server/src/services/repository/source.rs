use std::collections::HashMap;
use std::path::{Path, PathBuf};

use proofhouse_catalog::project;
use proofhouse_core::catalog::Reading;
use proofhouse_core::format::Reader;
use proofhouse_core::{CommitId, FormatName};

use super::Remote;

pub enum Source {
    Folder(PathBuf),
    Git(Remote),
    /// The service takes only attempts that bring their own challenges.
    Absent,
}

impl Source {
    /// All of it as it stands, for a command that has no service.
    pub async fn read(&self) -> anyhow::Result<Reading> {
        if let Self::Git(remote) = self {
            remote.check_out(&remote.fetch().await?).await?;
        }
        let Some(root) = self.root() else { return Ok(project::empty()) };
        Ok(proofhouse_catalog::of_folder(root).reader(&[]).read(root, &HashMap::new())?)
    }

    pub(crate) fn root(&self) -> Option<&Path> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Git(remote) => Some(remote.checkout()),
            Self::Absent => None,
        }
    }
}

/// What this process learnt in its last sync, so that the next one reads only what has changed.
#[derive(Default)]
pub struct LastRead {
    pub(crate) reader: Option<(FormatName, Box<dyn Reader>)>,
    /// The last commit that was read, and why it cannot be used.
    pub(crate) commit: Option<(CommitId, Option<String>)>,
}
