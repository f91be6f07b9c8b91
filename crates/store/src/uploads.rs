//! Who holds which blob. Knowing a hash gives no access to a file, nor tells whether it is stored.

use std::collections::HashMap;

use proofhouse_core::Digest;
use proofhouse_queue::Scope;

use crate::{AlarmKind, Database, Result};

impl Database {
    /// The sizes of those of `blobs` that `scope` has sent before, or that are public.
    pub async fn held_blobs(&self, scope: &Scope, blobs: &[Digest]) -> Result<HashMap<Digest, u64>> {
        let held = sqlx::query!(
            r#"SELECT blob AS "blob: Digest", size FROM uploads WHERE blob = ANY ($1) AND scope = ANY ($2) AND NOT is_lost"#,
            blobs as _,
            &scope.readable(),
        );
        Ok(held
            .fetch_all(&self.queue.quick)
            .await?
            .into_iter()
            .map(|row| (row.blob, row.size as u64))
            .collect())
    }

    /// Records blobs, with their sizes, that have reached storage.
    pub async fn record_uploads(&self, scope: &Scope, blobs: &[(Digest, u64)]) -> Result<()> {
        sqlx::query!(
            "INSERT INTO uploads SELECT blob, $1, size FROM unnest($2::bytea[], $3::bigint[]) new (blob, size)
             ORDER BY blob ON CONFLICT (blob, scope) DO UPDATE SET is_lost = false WHERE uploads.is_lost",
            scope.to_string(),
            Vec::from_iter(blobs.iter().map(|(blob, _)| blob)) as _,
            &Vec::from_iter(blobs.iter().map(|(_, size)| *size as i64)),
        )
        .execute(&self.queue.quick)
        .await
        .map(drop)
    }

    /// If anyone has sent this blob, which storage has lost, they are asked for it again and an alarm is raised.
    pub(crate) async fn note_lost_upload(&self, blob: Digest) -> Result<()> {
        let note = sqlx::query!("UPDATE uploads SET is_lost = true WHERE blob = $1", blob as _);
        if note.execute(&self.pool).await?.rows_affected() > 0 {
            self.report_lost_blob(blob).await?;
        }
        Ok(())
    }

    /// For one that no step can build again.
    pub async fn report_lost_blob(&self, blob: Digest) -> Result<()> {
        let message = "storage has lost this file; restore it, or have it sent again";
        self.raise_alarm(AlarmKind::BlobLost, &blob.to_string(), message).await
    }
}
