use std::collections::HashMap;
use std::path::{Path, PathBuf};

use proofhouse_core::catalog::Reading;
use proofhouse_core::format::Reader;
use proofhouse_core::{CommitId, FormatName};

use super::Remote;

pub enum Source {
    Folder(PathBuf),
    Git(Remote),
}

impl Source {
    /// All of it as it stands, for a command that has no service.
    pub async fn read(&self) -> anyhow::Result<Reading> {
        if let Self::Git(remote) = self {
            remote.check_out(&remote.fetch().await?).await?;
        }
        Ok(proofhouse_catalog::of_folder(self.root()).reader(&[]).read(self.root(), &HashMap::new())?)
    }

    pub(crate) fn root(&self) -> &Path {
        match self {
            Self::Folder(folder) => folder,
            Self::Git(remote) => remote.checkout(),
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
