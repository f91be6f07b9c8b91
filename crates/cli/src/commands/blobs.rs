use std::collections::HashMap;

use anyhow::{Result, ensure};
use clap::Subcommand;
use futures::{TryStreamExt, future};
use proofhouse_core::{BlobLost, Digest};
use proofhouse_store::Blobs;
use serde_json::json;

use crate::terminal;

const CONCURRENT_COPIES: usize = 8;

#[derive(Subcommand)]
pub enum Command {
    /// Copy the blobs that are missing from one store to another, verifying each. It serves to back up and to restore
    Copy {
        /// A folder, or s3://bucket/prefix
        from: String,
        /// Likewise
        to: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

pub async fn run(Command::Copy { from, to, json }: Command) -> Result<()> {
    // Opening would create it, and an empty backup would pass for a good one.
    ensure!(from.starts_with("s3://") || std::path::Path::new(&from).is_dir(), "there is no folder {from}");
    let (from, to) = (Blobs::open(&from).await?, Blobs::open(&to).await?);
    to.probe().await?;
    let present: HashMap<_, _> = to.list().map_ok(|blob| (blob.digest, blob.size)).try_collect().await?;
    let missing = from.list().try_filter(|blob| future::ready(present.get(&blob.digest) != Some(&blob.size)));
    let copies = missing.map_ok(|blob| copy(&from, &to, blob.digest)).try_buffer_unordered(CONCURRENT_COPIES);
    let copies: Vec<_> = copies.try_collect().await?;
    let lost = Vec::from_iter(copies.iter().flatten().map(ToString::to_string));
    let copied = copies.len() - lost.len();
    terminal::answer(json, &json!({ "copied": copied, "lost": lost }), format!("copied {copied} blobs"));
    ensure!(
        lost.is_empty(),
        "these are corrupt, or were deleted meanwhile, and were left out: {}",
        lost.join(", ")
    );
    Ok(())
}

/// Returns the blob if it is lost.
async fn copy(from: &Blobs, to: &Blobs, blob: Digest) -> Result<Option<Digest>> {
    let file = tempfile::NamedTempFile::new()?;
    match from.download(blob, &mut tokio::fs::File::from_std(file.reopen()?)).await {
        Ok(()) => to.put_file(blob, file.path()).await.map(|()| None),
        Err(error) => error.downcast().map(|BlobLost(blob)| Some(blob)),
    }
}
