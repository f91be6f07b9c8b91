//! Brings the catalog from its folder into Postgres and blob storage, where workers find it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use proofhouse_model::Digest;
use proofhouse_model::catalog::{ALLOWED_AXIOMS, Catalog, Harness};
use proofhouse_store::{CatalogState, Scope};
use tokio::task::spawn_blocking;

use crate::Service;
use crate::intake::CONCURRENT_WRITES;

impl Service {
    pub async fn load_catalog(&self, folder: &Path) -> Result<()> {
        let root = folder.to_owned();
        let read = spawn_blocking(move || Catalog::open(&root).map(|catalog| (catalog.harnesses(), catalog)))
            .await?;
        let (read, catalog) = read.with_context(|| format!("{} is not a catalog", folder.display()))?;
        let (mut harnesses, mut problems) = (Vec::new(), Vec::new());
        for harness in read {
            match harness {
                Ok(harness) => harnesses.push(harness),
                Err(problem) => {
                    tracing::warn!("a harness is left out: {problem}");
                    problems.push(problem);
                }
            }
        }
        self.store_files(&catalog, &harnesses).await?;
        Ok(self
            .database
            .replace_catalog(&CatalogState { layout: catalog.layout(), problems }, &harnesses)
            .await?)
    }

    async fn store_files(&self, catalog: &Catalog, harnesses: &[Harness]) -> Result<()> {
        let mut files: HashMap<Digest, PathBuf> = HashMap::new();
        for harness in harnesses {
            let proofs = catalog.root().join(catalog.layout().proofs(&harness.id));
            files.insert(harness.sources.allowed_axioms, catalog.root().join(ALLOWED_AXIOMS));
            files.extend(harness.sources.files.iter().map(|(path, blob)| (*blob, catalog.root().join(path))));
            files.extend(harness.proofs.iter().map(|(path, blob)| (*blob, proofs.join(path))));
        }
        let held = self.database.held_blobs(&Scope::Public, &Vec::from_iter(files.keys().copied())).await?;
        files.retain(|blob, _| !held.contains_key(blob));
        let store = |(blob, file): (Digest, PathBuf)| async move {
            let bytes =
                tokio::fs::read(&file).await.with_context(|| format!("cannot read {}", file.display()))?;
            let size = bytes.len() as u64;
            ensure!(
                self.blobs.put(bytes).await? == blob,
                "{} changed while the catalog was read",
                file.display()
            );
            Ok((blob, size))
        };
        let stored: Vec<_> =
            stream::iter(files).map(store).buffer_unordered(CONCURRENT_WRITES).try_collect().await?;
        Ok(self.database.record_uploads(&Scope::Public, &stored).await?)
    }
}
