//! The catalog, as the last good sync left it.

use std::collections::HashMap;

use proofhouse_core::catalog::{CatalogError, Document, HarnessEntry, Reading, StatementEntry};
use proofhouse_core::{CommitId, Digest, FormatName, HarnessId};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::{Database, Result, json, locks};

/// Keeps one statement's parameters to a few megabytes.
const HARNESSES_AT_ONCE: usize = 250;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CatalogState {
    /// The database refuses a lower one than it has, so that an older server cannot undo a newer one's reading.
    #[serde(default)]
    #[serde(rename = "format")]
    pub version: u32,
    #[serde(default, rename = "written_in")]
    pub format: FormatName,
    /// `None` for a catalog that is a folder.
    pub commit: Option<CommitId>,
    pub layout: Option<String>,
    /// The checker image that it pins.
    pub image: Option<String>,
    /// Why some harnesses were left out.
    pub problems: Vec<CatalogError>,
    /// Why the newest version is not the one in use.
    pub error: Option<String>,
    pub listing: Digest,
}

impl CatalogState {
    /// Raise this when what an older release stores of a catalog would give a wrong status.
    pub const VERSION: u32 = 1;
}

/// With what its format needs to read it.
pub struct StoredHarness {
    pub format: FormatName,
    pub layout: Option<String>,
    pub definition: Document,
}

impl Database {
    /// `None` before the first sync.
    pub async fn catalog_state(&self) -> Result<Option<CatalogState>> {
        let state = sqlx::query_scalar!(r#"SELECT catalog AS "state: Json<CatalogState>" FROM service"#);
        Ok(state.fetch_one(&self.pool).await?.map(|state| state.0))
    }

    pub async fn listing(&self) -> Result<Document> {
        sqlx::query_scalar!(r#"SELECT listing::text AS "listing!" FROM service"#)
            .fetch_one(&self.pool)
            .await
            .map(Document)
    }

    pub async fn harness(&self, id: &HarnessId) -> Result<Option<StoredHarness>> {
        let found = sqlx::query!(
            r#"SELECT catalog ->> 'written_in' AS "format: FormatName", catalog ->> 'layout' AS layout, definition::text AS "definition!"
               FROM harnesses, service WHERE id = $1"#,
            id as _,
        );
        let found = found.map(|row| StoredHarness {
            format: row.format.unwrap_or_default(),
            layout: row.layout,
            definition: Document(row.definition),
        });
        found.fetch_optional(&self.pool).await
    }

    pub async fn harness_digests(&self) -> Result<HashMap<HarnessId, Digest>> {
        let rows = sqlx::query!(r#"SELECT id AS "id: HarnessId", digest AS "digest: Digest" FROM harnesses"#);
        Ok(rows.fetch_all(&self.pool).await?.into_iter().map(|row| (row.id, row.digest)).collect())
    }

    pub async fn record_catalog_error(&self, error: &str) -> Result<()> {
        let record = sqlx::query!(
            "UPDATE service SET catalog = catalog || jsonb_build_object('error', $1::text)",
            error.replace('\0', "")
        );
        record.execute(&self.pool).await.map(drop)
    }

    /// Readers see all of an update, or none of it.
    pub async fn update_catalog(&self, state: &CatalogState, update: &Reading) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        locks::all_statuses(&mut transaction).await?;
        sqlx::query!(
            "UPDATE service SET catalog = $1, listing = $2::text::json, tables_version = tables_version + 1
             RETURNING pg_notify('proofhouse', 'upkeep')",
            Json(state) as _,
            update.listing.0
        )
        .execute(&mut *transaction)
        .await?;
        let changed = Vec::from_iter(update.changed.iter().map(|harness| harness.id.to_string()));
        sqlx::query!(
            "WITH gone AS (DELETE FROM harnesses WHERE id = ANY ($1::text[] || $2::text[]) RETURNING id)
             DELETE FROM statements WHERE harness = ANY (ARRAY(TABLE gone))",
            &changed,
            update.removed as _
        )
        .execute(&mut *transaction)
        .await?;
        for harnesses in update.changed.chunks(HARNESSES_AT_ONCE) {
            insert_harnesses(&mut transaction, harnesses).await?;
            insert_statements(&mut transaction, harnesses).await?;
        }
        sqlx::query!("SELECT refresh_projects($1)", &changed).execute(&mut *transaction).await?;
        if changed.len() > HARNESSES_AT_ONCE {
            // Autovacuum would get to it only after the first pages had been planned blind.
            sqlx::query!("ANALYZE statements (project, kind, status)").execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }
}

async fn insert_harnesses(connection: &mut PgConnection, harnesses: &[HarnessEntry]) -> Result<()> {
    let each = || harnesses.iter();
    let insert = sqlx::query!(
        "INSERT INTO harnesses SELECT * FROM unnest($1::text[], $2::bytea[], $3::bytea[], $4::text[]::json[], $5::text[]::json[])",
        Vec::from_iter(each().map(|harness| &harness.id)) as _,
        Vec::from_iter(each().map(|harness| harness.definition.digest())) as _,
        Vec::from_iter(each().map(|harness| harness.sources)) as _,
        Vec::from_iter(each().map(|harness| &harness.summary.0)) as _,
        Vec::from_iter(each().map(|harness| &harness.definition.0)) as _,
    );
    insert.execute(connection).await.map(drop)
}

async fn insert_statements(connection: &mut PgConnection, harnesses: &[HarnessEntry]) -> Result<()> {
    fn column<'a, T>(harnesses: &'a [HarnessEntry], cell: impl Fn(&'a StatementEntry) -> T) -> Vec<T> {
        harnesses.iter().flat_map(|harness| &harness.statements).map(cell).collect()
    }
    // `!` sorts before every character of a name, so `zlib` comes before `zlib-ng`.
    let positions = harnesses.iter().flat_map(|HarnessEntry { id, statements, .. }| {
        (0..statements.len()).map(move |place| format!("{}!{}!{place:06}", id.project(), id.name()))
    });
    let insert = sqlx::query!(
        "INSERT INTO statements (id, harness, position, kind, facts, catalog_status, claimed_status, committed, refusal,
                                 counterexample, run_sources, committed_run, settled_by, is_code, project, status)
         SELECT *, split_part(id, '/', 1), status
         FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[]::json[], $6::text[], $7::text[], $8::bytea[],
                     $9::text[], $10::bytea[], $11::bytea[], $12::bytea[], $13::text[], $14::bool[])
              new (id, harness, position, kind, facts, status)",
        column(harnesses, |entry| &entry.statement.id) as _,
        column(harnesses, |entry| &entry.statement.id.harness) as _,
        Vec::from_iter(positions) as _,
        column(harnesses, |entry| entry.statement.kind.to_string().replace('\0', "")) as _,
        column(harnesses, |entry| json(&entry.statement)) as _,
        column(harnesses, |entry| entry.statement.status) as _,
        column(harnesses, |entry| entry.claimed) as _,
        column(harnesses, |entry| entry.proof) as _,
        column(harnesses, |entry| entry.refusal.as_ref().map(|cause| cause.replace('\0', ""))) as _,
        column(harnesses, |entry| entry.counterexample_content) as _,
        column(harnesses, |entry| entry.run_sources) as _,
        column(harnesses, |entry| entry.counterexample) as _,
        column(harnesses, |entry| &entry.settled_by) as _,
        column(harnesses, |entry| entry.statement.kind.is_of_code()) as _,
    );
    insert.execute(connection).await.map(drop)
}
