//! Whose a blob store is. A database deletes blobs only while it is the only one that has left its mark there.
//!
//! A mark is made from the database's place in its cluster, which a restored dump does not have, and from a random
//! number that it changes again and again, so that a copy of its very files soon has another.

use std::collections::HashSet;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use futures::TryStreamExt;
use object_store::ObjectStoreExt;
use object_store::path::Path;
use sqlx::PgTransaction;

use crate::{AlarmKind, Blobs, Database};

const MARKS: &str = "databases";
const MARKS_LOCK: i64 = 0x6d_6172_6b73;
/// Release 0.1.0 leaves no mark, but its workers write this file all the time.
const TRACE_OF_FIRST_RELEASE: &str = "probe";
const SHARED: &str = "another database uses this blob store, or did, so no garbage is collected. \
    Give each service a store of its own, and then claim this one: POST /api/v1/storage/claim";

impl Database {
    /// Renews this database's mark, and keeps an alarm up while another's is there. Returns whether it is alone.
    pub async fn mark_storage(&self, blobs: &Blobs) -> Result<bool> {
        let _turn = self.marking_turn().await?;
        let is_shared = !self.renew_mark(blobs).await?.is_empty();
        self.keep_alarm(AlarmKind::StorageShared, "blobs", "", is_shared.then_some(SHARED)).await?;
        Ok(!is_shared
            && match blobs.store.head(&TRACE_OF_FIRST_RELEASE.into()).await {
                Err(object_store::Error::NotFound { .. }) => true,
                trace => Utc::now() - trace?.last_modified > TimeDelta::days(2),
            })
    }

    /// Removes the marks of all other databases. One that is still in use soon leaves a new one.
    pub async fn claim_storage(&self, blobs: &Blobs) -> Result<()> {
        let _turn = self.marking_turn().await?;
        for mark in self.renew_mark(blobs).await? {
            blobs.store.delete(&mark).await?;
        }
        Ok(self.keep_alarm(AlarmKind::StorageShared, "blobs", "", None).await?)
    }

    async fn marking_turn(&self) -> Result<PgTransaction<'static>> {
        let mut transaction = self.pool.begin().await?;
        sqlx::query!("SELECT pg_advisory_xact_lock($1)", MARKS_LOCK).execute(&mut *transaction).await?;
        Ok(transaction)
    }

    /// Returns the marks of others. A number is stored before its mark, and forgotten after, so a crash orphans none.
    async fn renew_mark(&self, blobs: &Blobs) -> Result<Vec<Path>> {
        let names: Vec<String> = sqlx::query_scalar!(
            r#"UPDATE service SET storage_marks = storage_marks || gen_random_uuid()
             RETURNING ARRAY(
                 SELECT concat_ws('-', system_identifier, pg_database.oid, 'service'::regclass::oid, mark)
                 FROM pg_control_system(), pg_database, unnest(storage_marks) WITH ORDINALITY marks (mark, place)
                 WHERE datname = current_database() ORDER BY place) AS "names!""#)
        .fetch_one(&self.pool)
        .await?;
        let mut own = Vec::from_iter(names.iter().map(|name| Path::from_iter([MARKS, name])));
        let new = own.pop().expect("one was just added");
        blobs.store.put(&new, "".into()).await?;
        let mut found: HashSet<_> =
            blobs.store.list(Some(&MARKS.into())).map_ok(|file| file.location).try_collect().await?;
        found.remove(&new);
        for old in own.iter().filter(|old| found.remove(old)) {
            blobs.store.delete(old).await?;
        }
        sqlx::query!("UPDATE service SET storage_marks = storage_marks[cardinality(storage_marks):]")
            .execute(&self.pool)
            .await?;
        Ok(Vec::from_iter(found))
    }
}
