use std::path::{Path, PathBuf};

use proofhouse_core::format::Reader;
use proofhouse_core::{CommitId, FormatName};

use super::Remote;

pub enum Source {
    Folder(PathBuf),
    Git(Remote),
}

impl Source {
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
