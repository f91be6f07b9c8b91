//! The catalog, as the last sync left it.

use std::collections::HashMap;

use proofhouse_model::catalog::{CatalogError, Harness, Layout};
use proofhouse_model::{Digest, HarnessId};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::{Json, Text};

use crate::{Bytes32, Database, Result};

/// Keeps one statement's parameters to a few megabytes.
const HARNESSES_AT_ONCE: usize = 250;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CatalogState {
    pub layout: Layout,
    /// Why some harnesses were left out.
    pub problems: Vec<CatalogError>,
}

impl Database {
    /// `None` before the first sync.
    pub async fn catalog_state(&self) -> Result<Option<CatalogState>> {
        let state: Option<Json<CatalogState>> =
            sqlx::query_scalar("SELECT catalog FROM service").fetch_one(&self.pool).await?;
        Ok(state.map(|state| state.0))
    }

    pub async fn harness(&self, id: &HarnessId) -> Result<Option<Harness>> {
        let found = sqlx::query_scalar("SELECT definition FROM harnesses WHERE id = $1").bind(Text(id));
        Ok(found.fetch_optional(&self.pool).await?.map(|Json(harness)| harness))
    }

    /// Makes the stored catalog equal `harnesses`, at one stroke, writing only what differs.
    pub async fn replace_catalog(&self, state: &CatalogState, harnesses: &[Harness]) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        // This also keeps two servers from syncing at once.
        sqlx::query("UPDATE service SET catalog = $1").bind(Json(state)).execute(&mut *transaction).await?;
        let stored: Vec<(String, Bytes32)> =
            sqlx::query_as("SELECT id, digest FROM harnesses").fetch_all(&mut *transaction).await?;
        let mut outdated: HashMap<_, _> = stored.into_iter().collect();
        let mut changed = Vec::new();
        for harness in harnesses {
            let (id, digest) = (harness.id.to_string(), Digest::of_json(harness));
            if outdated.get(&id) == Some(&digest.bytes()) {
                outdated.remove(&id);
            } else {
                changed.push((harness, digest));
            }
        }
        sqlx::query("WITH gone AS (DELETE FROM harnesses WHERE id = ANY ($1)) DELETE FROM statements WHERE harness = ANY ($1)")
            .bind(Vec::from_iter(outdated.into_keys()))
            .execute(&mut *transaction)
            .await?;
        for harnesses in changed.chunks(HARNESSES_AT_ONCE) {
            insert(&mut transaction, harnesses).await?;
        }
        transaction.commit().await
    }
}

async fn insert(connection: &mut PgConnection, harnesses: &[(&Harness, Digest)]) -> Result<()> {
    let ids = Vec::from_iter(harnesses.iter().map(|(harness, _)| harness.id.to_string()));
    // `!` sorts before every character of a name, so `zlib` comes before `zlib-ng`.
    sqlx::query(
        "WITH added AS (
             INSERT INTO harnesses SELECT * FROM unnest($1::text[], $2::bytea[], $3::bytea[], $4::jsonb[]) RETURNING *
         )
         INSERT INTO statements (id, harness, project, position, kind, facts, catalog_status, status)
         SELECT facts ->> 'id', added.id, split_part(added.id, '/', 1),
                replace(added.id, '/', '!') || '!' || to_char(place, 'FM000000'),
                facts ->> 'kind', facts, facts ->> 'status', facts ->> 'status'
         FROM added, jsonb_array_elements(definition -> 'statements') WITH ORDINALITY AS listed (facts, place)",
    )
    .bind(&ids)
    .bind(Vec::from_iter(harnesses.iter().map(|(_, digest)| digest.bytes())))
    .bind(Vec::from_iter(harnesses.iter().map(|(harness, _)| harness.sources.digest().bytes())))
    .bind(Vec::from_iter(harnesses.iter().map(|(harness, _)| Json(harness))))
    .execute(&mut *connection)
    .await?;
    sqlx::query("SELECT refresh_statuses($1)").bind(&ids).execute(connection).await.map(drop)
}
