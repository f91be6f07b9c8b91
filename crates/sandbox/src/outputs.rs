//! Keeps what a step declared that it would write.

use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use proofhouse_core::Files;
use proofhouse_core::step::{MAX_DISK, OutputKind, StepSpec};
use tokio::task::spawn_blocking;

use crate::Storage;
use crate::local_cache::LocalCache;
use crate::scratch::Scratch;

const MAX_TREE_FILES: usize = 20_000;

/// `None` if a tree is past the limits.
pub async fn keep(
    cache: &LocalCache<impl Storage>,
    spec: &StepSpec,
    scratch: &Scratch,
) -> Result<Option<Files>> {
    let mut kept = Files::new();
    for (name, kind) in &spec.outputs {
        let file = scratch.outputs().join(name);
        match kind {
            OutputKind::File => drop(kept.insert(name.clone(), cache.store(file).await?)),
            OutputKind::Tree => {
                let folder = tempfile::TempDir::new_in(scratch.root())?;
                let into = folder.path().to_owned();
                let Some(members) = spawn_blocking(move || unpack(&file, &into)).await?? else {
                    return Ok(None);
                };
                for (member, file) in members {
                    kept.insert(format!("{name}/{member}"), cache.store(file).await?);
                }
            }
        }
    }
    Ok(Some(kept))
}

/// Writes an archive's regular files under numbers, so that nothing in it chooses a path on the host.
fn unpack(archive: &Path, into: &Path) -> io::Result<Option<Vec<(String, PathBuf)>>> {
    let (mut members, mut size) = (Vec::new(), 0);
    for entry in tar::Archive::new(File::open(archive)?).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        let is_plain = path.components().all(|part| matches!(part, Component::Normal(_)));
        if !entry.header().entry_type().is_file() || !is_plain {
            continue;
        }
        size += entry.size();
        if members.len() == MAX_TREE_FILES || size > MAX_DISK.as_u64() {
            return Ok(None);
        }
        let file = into.join(members.len().to_string());
        io::copy(&mut entry, &mut File::create(&file)?)?;
        members.push((path.to_string_lossy().into(), file));
    }
    Ok(Some(members))
}
