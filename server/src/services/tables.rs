use std::collections::BTreeMap;

use bytes::Bytes;
use proofhouse_core::Digest;
use proofhouse_store::Database;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

use super::Failure;

/// With a digest of the text, which tells nothing that the text does not.
type Rendered = (Bytes, Digest);

/// The catalog's tables by name, rendered once for each change.
#[derive(Default)]
pub struct Tables(Mutex<(Option<i64>, BTreeMap<String, Rendered>)>);

impl Tables {
    pub async fn get(&self, name: &str, database: &Database) -> Result<Rendered, Failure> {
        let mut cache = self.0.lock().await;
        let version = Some(database.tables_version().await?);
        if cache.0 != version {
            *cache = (version, render(database).await?);
        }
        let unknown = || {
            Failure::not_found(format!(
                "the tables are {}",
                Vec::from_iter(cache.1.keys().cloned()).join(", ")
            ))
        };
        cache.1.get(name).cloned().ok_or_else(unknown)
    }
}

async fn render(database: &Database) -> anyhow::Result<BTreeMap<String, Rendered>> {
    let (format, snapshot) = database.snapshot().await?;
    let with_digest = |(name, text): (String, String)| {
        let digest = Digest::of(&text);
        (name, (text.into(), digest))
    };
    spawn_blocking(move || {
        Ok(proofhouse_catalog::named(&format)?.tables(snapshot)?.into_iter().map(with_digest).collect())
    })
    .await?
}
