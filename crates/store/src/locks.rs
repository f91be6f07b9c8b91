//! Whoever changes statuses holds one of these until their transaction ends, so that no change misses another.

use proofhouse_core::HarnessId;
use sqlx::{PgConnection, Result};

/// For a change of the catalog or of a toolchain.
pub async fn all_statuses(connection: &mut PgConnection) -> Result<()> {
    sqlx::query!("SELECT lock_all_statuses()").execute(connection).await.map(drop)
}

/// For verdicts that open or end no finding. Those of other harnesses go on meanwhile.
pub async fn harness(connection: &mut PgConnection, id: &HarnessId) -> Result<()> {
    sqlx::query!("SELECT lock_statuses($1, false)", id as _).execute(connection).await.map(drop)
}

/// For a change to a finding, which can hold back every harness of its project.
pub async fn project(connection: &mut PgConnection, name: &str) -> Result<()> {
    sqlx::query!("SELECT lock_statuses($1, true)", name).execute(connection).await.map(drop)
}
