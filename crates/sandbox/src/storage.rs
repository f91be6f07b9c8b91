use std::path::Path;

use anyhow::Result;
use proofhouse_core::Digest;
use proofhouse_core::step::{InputSet, InputsId};
use tokio::fs::File;

/// What all hosts share: the files that steps read and write, and the sets that name them.
pub trait Storage: Clone + Send + Sync + 'static {
    fn input_sets(&self, ids: &[InputsId]) -> impl Future<Output = Result<Vec<(InputsId, InputSet)>>> + Send;

    /// These two fail with [`BlobLost`](proofhouse_core::BlobLost) unless the bytes have that digest.
    fn get(&self, blob: Digest) -> impl Future<Output = Result<Vec<u8>>> + Send;
    fn download(&self, blob: Digest, to: &mut File) -> impl Future<Output = Result<()>> + Send;

    fn put(&self, bytes: Vec<u8>) -> impl Future<Output = Result<Digest>> + Send;
    fn put_file(&self, blob: Digest, file: &Path) -> impl Future<Output = Result<()>> + Send;

    /// Fails unless a blob could be written now.
    fn probe(&self) -> impl Future<Output = Result<()>> + Send;
}
