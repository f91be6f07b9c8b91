//! The catalog, as the last good sync left it.

use std::collections::HashMap;

use proofhouse_core::catalog::{CatalogError, Harness, Layout, Statement, Status};
use proofhouse_core::counterexample::Target;
use proofhouse_core::index::Listing;
use proofhouse_core::{CommitId, Digest, HarnessId};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::{Json, Text};

use crate::{Bytes32, Database, Result};

/// Keeps one statement's parameters to a few megabytes.
const HARNESSES_AT_ONCE: usize = 250;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CatalogState {
    /// The database refuses a lower one than it has, so that an older server cannot undo a newer one's reading.
    #[serde(default)]
    pub format: u32,
    /// `None` for a catalog that is a folder.
    pub commit: Option<CommitId>,
    pub layout: Option<Layout>,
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
    pub const FORMAT: u32 = 1;
}

pub struct CatalogUpdate<'a> {
    pub state: &'a CatalogState,
    /// `None` if it is as stored.
    pub listing: Option<&'a Listing>,
    /// New and changed harnesses, each with the digest that [`Database::harness_digests`] is to give.
    pub changed: &'a [(Harness, Digest)],
    pub removed: &'a [HarnessId],
}

impl Database {
    /// `None` before the first sync.
    pub async fn catalog_state(&self) -> Result<Option<CatalogState>> {
        let state: Option<Json<CatalogState>> =
            sqlx::query_scalar("SELECT catalog FROM service").fetch_one(&self.pool).await?;
        Ok(state.map(|state| state.0))
    }

    pub async fn listing(&self) -> Result<Listing> {
        let listing: Option<Json<Listing>> =
            sqlx::query_scalar("SELECT listing FROM service").fetch_one(&self.pool).await?;
        Ok(listing.map(|listing| listing.0).unwrap_or_default())
    }

    pub async fn harness(&self, id: &HarnessId) -> Result<Option<Harness>> {
        let found = sqlx::query_scalar("SELECT definition FROM harnesses WHERE id = $1").bind(Text(id));
        Ok(found.fetch_optional(&self.pool).await?.map(|Json(harness)| harness))
    }

    pub async fn harness_digests(&self) -> Result<HashMap<HarnessId, Digest>> {
        let rows: Vec<(Text<HarnessId>, Bytes32)> =
            sqlx::query_as("SELECT id, digest FROM harnesses").fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(id, digest)| (id.0, digest.into())).collect())
    }

    pub async fn record_catalog_error(&self, error: &str) -> Result<()> {
        let record =
            sqlx::query("UPDATE service SET catalog = catalog || jsonb_build_object('error', $1::text)");
        record.bind(error.replace('\0', "")).execute(&self.pool).await.map(drop)
    }

    /// Readers see all of an update, or none of it.
    pub async fn update_catalog(&self, update: &CatalogUpdate<'_>) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        sqlx::query(
            "UPDATE service SET catalog = $1, listing = coalesce($2::json, listing), tables_version = tables_version + 1
             RETURNING pg_notify('proofhouse', 'upkeep')",
        )
        .bind(Json(update.state))
        .bind(update.listing.map(json))
        .execute(&mut *transaction)
        .await?;
        let changed = Vec::from_iter(update.changed.iter().map(|(harness, _)| harness.id.to_string()));
        sqlx::query(
            "WITH gone AS (DELETE FROM harnesses WHERE id = ANY ($1 || $2) RETURNING id)
             DELETE FROM statements WHERE harness = ANY (ARRAY(TABLE gone))",
        )
        .bind(&changed)
        .bind(Vec::from_iter(update.removed.iter().map(ToString::to_string)))
        .execute(&mut *transaction)
        .await?;
        for harnesses in update.changed.chunks(HARNESSES_AT_ONCE) {
            insert_harnesses(&mut transaction, harnesses).await?;
            insert_statements(&mut transaction, harnesses).await?;
        }
        sqlx::query("SELECT refresh_projects($1)").bind(&changed).execute(&mut *transaction).await?;
        if changed.len() > HARNESSES_AT_ONCE {
            // Autovacuum would get to it only after the first pages had been planned blind.
            sqlx::query("ANALYZE statements (project, kind, status)").execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }
}

/// Text for a `json` column, which Postgres takes far faster than `jsonb`.
pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored values have string keys")
}

async fn insert_harnesses(connection: &mut PgConnection, harnesses: &[(Harness, Digest)]) -> Result<()> {
    let each = || harnesses.iter().map(|(harness, _)| harness);
    sqlx::query("INSERT INTO harnesses SELECT * FROM unnest($1::text[], $2::bytea[], $3::bytea[], $4::text[]::json[], $5::text[]::json[])")
        .bind(Vec::from_iter(each().map(|harness| harness.id.to_string())))
        .bind(Vec::from_iter(harnesses.iter().map(|(_, digest)| digest.bytes())))
        .bind(Vec::from_iter(each().map(|harness| harness.sources.digest().bytes())))
        .bind(Vec::from_iter(each().map(|harness| json(&harness.builds))))
        .bind(Vec::from_iter(each().map(json)))
        .execute(connection)
        .await
        .map(drop)
}

async fn insert_statements(connection: &mut PgConnection, harnesses: &[(Harness, Digest)]) -> Result<()> {
    let each = || {
        harnesses
            .iter()
            .flat_map(|(harness, _)| harness.statements.iter().map(move |statement| (harness, statement)))
    };
    let texts = |text: fn(&Statement) -> String| Vec::from_iter(each().map(|(_, statement)| text(statement)));
    let tree = Vec::from_iter(harnesses.iter().flat_map(|(harness, _)| {
        let sources = harness.sources.digest();
        harness.statements.iter().map(move |statement| InTheTree::of(harness, sources, statement))
    }));
    let digests = |digest: fn(&InTheTree) -> Option<Digest>| {
        Vec::from_iter(tree.iter().map(|row| digest(row).map(Digest::bytes)))
    };
    // `!` sorts before every character of a name, so `zlib` comes before `zlib-ng`.
    let positions = harnesses.iter().flat_map(|(Harness { id, statements, .. }, _)| {
        (0..statements.len()).map(move |place| format!("{}!{}!{place:06}", id.project(), id.name()))
    });
    sqlx::query(
        "INSERT INTO statements (id, harness, position, kind, facts, catalog_status, claimed_status, committed, refusal,
                                 counterexample, run_sources, committed_run, settled_by, project, status)
         SELECT *, split_part(id, '/', 1), status
         FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[]::json[], $6::text[], $7::text[], $8::bytea[],
                     $9::text[], $10::bytea[], $11::bytea[], $12::bytea[], $13::text[]) new (id, harness, position, kind, facts, status)",
    )
    .bind(texts(|statement| statement.id.to_string()))
    .bind(texts(|statement| statement.id.harness.to_string()))
    .bind(Vec::from_iter(positions))
    .bind(texts(|statement| statement.kind.to_string().replace('\0', "")))
    .bind(texts(json))
    .bind(texts(|statement| statement.status.to_string()))
    .bind(Vec::from_iter(tree.iter().map(|row| row.claimed.to_string())))
    .bind(digests(|row| row.proof))
    .bind(Vec::from_iter(tree.iter().map(|row| row.refusal.map(|cause| cause.replace('\0', "")))))
    .bind(digests(|row| row.counterexample_input))
    .bind(digests(|row| Some(row.run_sources)))
    .bind(digests(|row| row.counterexample))
    .bind(Vec::from_iter(tree.iter().map(|row| row.settled_by)))
    .execute(connection)
    .await
    .map(drop)
}

/// What a catalog's tree holds about a statement.
struct InTheTree<'a> {
    claimed: Status,
    proof: Option<Digest>,
    counterexample: Option<Digest>,
    counterexample_input: Option<Digest>,
    /// Why either cannot be checked.
    refusal: Option<&'a String>,
    run_sources: Digest,
    settled_by: Option<&'a String>,
}

impl<'a> InTheTree<'a> {
    fn of(harness: &'a Harness, sources: Digest, Statement { id, status, .. }: &Statement) -> Self {
        let (proof, counterexamples) = (harness.committed.get(&id.name), &harness.committed_counterexamples);
        let (counterexample, settled_by) =
            (counterexamples.folders.get(&id.name), counterexamples.settled.get(&id.name));
        let stated = proof.and_then(|proof| proof.stated).map(|claim| harness.sources.engine().status(claim));
        Self {
            claimed: stated.or(settled_by.map(|_| Status::Counterexample)).unwrap_or(*status),
            proof: proof
                .and_then(|proof| proof.claim.as_ref().ok())
                .map(|claim| claim.proof_digest(&harness.proofs)),
            counterexample: counterexample.and_then(|digest| digest.clone().ok()),
            counterexample_input: counterexamples.content_digest(id),
            refusal: proof
                .and_then(|proof| proof.claim.as_ref().err())
                .or(counterexample.and_then(|digest| digest.as_ref().err())),
            run_sources: Target::sources_digest(&Target::of(harness, id), sources),
            settled_by,
        }
    }
}
