use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Context;
use proofhouse_core::StatementId;
use proofhouse_core::upload::{IntakeError, Refusal, Request};
use proofhouse_server::Upload;

/// The files here that make one submission.
pub trait Parcel {
    /// All that one person or model has written has the same.
    fn origin(&self) -> &Path;

    fn request(&self) -> Request;

    /// By the paths that they are sent under.
    fn files(&self) -> Result<BTreeMap<String, PathBuf>, IntakeError>;

    /// The file here that a diagnostic about `statement` names by its path in the repository.
    fn locate(&self, statement: &StatementId, path: &str) -> Option<PathBuf>;

    /// Where a statement's result is shown among the others.
    fn rank(&self, _: &StatementId) -> Option<usize> {
        None
    }

    fn upload(&self) -> Result<Upload, IntakeError> {
        let mut upload = Upload::new()?;
        for (path, file) in self.files()? {
            upload.add_file(&path, File::open(file).with_context(|| format!("cannot read {path}"))?)?;
        }
        Ok(upload)
    }
}

#[derive(Default)]
pub struct Found {
    pub parcels: Vec<Box<dyn Parcel>>,
    /// Of files that cannot be sent.
    pub refusals: Vec<Refusal>,
}
