//! The checks of which GitHub has yet to hear. A report is worked out when it is sent, so it is never stale.

use proofhouse_core::pull_request::CheckId;

use crate::{Database, Result};

#[derive(Debug)]
pub struct Unreported {
    pub id: CheckId,
    /// GitHub's id of the check run.
    pub run: Option<i64>,
    /// The title that GitHub last took.
    pub reported: Option<String>,
    /// Any of these may have arrived.
    pub tries: u32,
    /// Whether a newer check of the same commit waits behind this one.
    pub is_followed: bool,
}

impl Database {
    /// The checks of one commit are reported oldest first, so the newest has the last word. Results go
    /// ahead of progress, which is told ever more rarely.
    pub async fn next_unreported(&self) -> Result<Option<Unreported>> {
        let next = sqlx::query!(
            r#"SELECT id AS "id!", run, reported, tries AS "tries!",
                    EXISTS (SELECT FROM checks newer WHERE head = first.head AND created_at > first.created_at) AS "is_followed!"
             FROM (SELECT DISTINCT ON (head) * FROM checks WHERE NOT settled ORDER BY head, created_at) first,
                  LATERAL (SELECT current AND EXISTS (
                      SELECT FROM submissions WHERE id = ANY (first.submissions) AND state <> 'done') AS pending) work
             WHERE retry_at <= now()
               AND (NOT pending OR coalesce(now() - reported_at > greatest('10s', (reported_at - created_at) / 4), true))
             ORDER BY pending, reported_at NULLS FIRST, created_at LIMIT 1"#
        );
        let next = next.map(|row| Unreported {
            id: CheckId(row.id),
            run: row.run,
            reported: row.reported,
            tries: row.tries as u32,
            is_followed: row.is_followed,
        });
        next.fetch_optional(&self.pool).await
    }

    /// Settles a check without a word, and leaves its unfinished run to the next check of that commit.
    pub async fn hand_over(&self, id: CheckId) -> Result<()> {
        sqlx::query!(
            "WITH old AS (UPDATE checks SET settled = true WHERE id = $1 RETURNING *)
             UPDATE checks SET run = old.run FROM old WHERE checks.id = (
                 SELECT id FROM checks WHERE head = old.head AND created_at > old.created_at ORDER BY created_at LIMIT 1)",
            id.0,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Unless [`Database::reported`] follows, the next try is after twice as long, up to about eight minutes.
    pub async fn trying_to_report(&self, id: CheckId) -> Result<()> {
        let count = sqlx::query!(
            "UPDATE checks SET tries = tries + 1, retry_at = now() + interval '1s' * 2 ^ least(tries, 9) WHERE id = $1",
            id.0
        );
        count.execute(&self.pool).await.map(drop)
    }

    pub async fn reported(&self, id: CheckId, run: Option<i64>, title: &str, is_last: bool) -> Result<()> {
        sqlx::query!(
            "UPDATE checks SET run = $2, reported = $3, settled = $4, reported_at = now(), tries = 0, retry_at = now() WHERE id = $1", id.0, run, title, is_last)
        .execute(&self.pool)
        .await
        .map(drop)
    }
}
