//! Leases on submissions and steps. Only the holder of the current lease can write a result, so a
//! worker that was taken for dead does no harm when it comes back.

use std::collections::HashSet;
use std::time::Duration;

use bytesize::ByteSize;
use proofhouse_core::step::Outcome;
use proofhouse_core::warm::WarmKey;
use sqlx::Result;
use sqlx::types::Json;
use uuid::Uuid;

use crate::Queue;

/// How often a step may end with no outcome before it is given up.
pub(crate) const MAX_LOSSES: i32 = 4;
pub const LEASE_TIME: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, sqlx::Type)]
#[sqlx(transparent)]
pub struct Lease(pub Uuid);

impl Lease {
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }
}

#[derive(Clone, Debug)]
pub struct WorkerInfo {
    pub id: Uuid,
    pub name: String,
    pub slots: usize,
    /// What its steps may use between them.
    pub memory: ByteSize,
}

/// The workers that are alive.
#[derive(Clone, Copy, Debug)]
pub struct Cluster {
    pub slots: usize,
    /// Of one that has just died too, since it may be restarting.
    pub most_memory: ByteSize,
}

pub struct Heartbeat {
    /// Those of the leases that still hold.
    pub held: HashSet<Lease>,
    pub cluster: Cluster,
    /// Whether the worker is to take no new work.
    pub draining: bool,
}

impl Queue {
    /// Says that a worker is alive, and renews its leases.
    pub async fn heartbeat(
        &self,
        worker: &WorkerInfo,
        leases: &[Lease],
        warm: &[WarmKey],
    ) -> Result<Heartbeat> {
        // A row that is locked is renewed next time: waiting for it could deadlock.
        let row = sqlx::query!(
            r#"WITH me AS (
                   INSERT INTO workers (id, name, slots, memory, alive_until, warm) VALUES ($1, $2, $3, $4, now() + $5, $7)
                   ON CONFLICT (id) DO UPDATE SET alive_until = excluded.alive_until, warm = excluded.warm
                   RETURNING draining
               ),
               renewed_steps AS (
                   UPDATE steps SET lease_until = now() + $5 WHERE id IN (
                       SELECT id FROM steps WHERE state = 'running' AND lease = ANY ($6) FOR UPDATE SKIP LOCKED)
               ),
               renewed_submissions AS (
                   UPDATE submissions SET lease_until = now() + $5 WHERE id IN (
                       SELECT id FROM submissions WHERE state = 'running' AND lease = ANY ($6) FOR NO KEY UPDATE SKIP LOCKED)
               )
               SELECT ARRAY(SELECT lease FROM steps WHERE state = 'running' AND lease = ANY ($6)
                            UNION ALL SELECT lease FROM submissions WHERE state = 'running' AND lease = ANY ($6)) AS "held!: Vec<Lease>",
                      $3 + coalesce(sum(slots) FILTER (WHERE alive_until > now() AND NOT draining), 0) AS "slots!",
                      greatest($4, max(memory)) AS "most_memory!", (TABLE me) AS "draining!"
               FROM workers WHERE id <> $1 AND alive_until > now() - interval '5 minutes'"#,
            worker.id,
            worker.name,
            worker.slots as i32,
            worker.memory.as_u64() as i64,
            LEASE_TIME as _,
            leases as _,
            warm as _,
        )
        .fetch_one(&self.heartbeats)
        .await?;
        let cluster = Cluster { slots: row.slots as usize, most_memory: ByteSize(row.most_memory as u64) };
        Ok(Heartbeat { held: row.held.into_iter().collect(), cluster, draining: row.draining })
    }

    /// Records why a worker takes no work, or that it does.
    pub async fn report_trouble(&self, worker: &WorkerInfo, trouble: Option<&str>) -> Result<()> {
        let report = sqlx::query!(
            "UPDATE workers SET trouble = $2 WHERE id = $1 AND trouble IS DISTINCT FROM $2",
            worker.id,
            trouble
        );
        report.execute(&self.quick).await.map(drop)
    }

    /// Returns the worker's name, if there is such a worker.
    pub async fn set_draining(&self, worker: Uuid, draining: bool) -> Result<Option<String>> {
        let set = sqlx::query!(
            "UPDATE workers SET draining = $2 WHERE id = $1 RETURNING name, pg_notify('proofhouse', 'withdrawn')",
            worker,
            draining
        );
        set.map(|row| row.name).fetch_optional(&self.durable).await
    }

    /// Puts back whatever dead workers held, ahead of all priorities, since it has had its turn.
    /// A step that has lost too many of them ends as broken.
    pub async fn reap(&self) -> Result<()> {
        sqlx::query!(
            "WITH dead AS (DELETE FROM workers WHERE alive_until < now() - interval '1 hour'),
             lost_steps AS (
                 UPDATE steps SET losses = losses + 1, lease = NULL, priority = 2,
                        state = CASE WHEN losses + 1 < $1 THEN 'queued' ELSE 'failed' END,
                        outcome = CASE WHEN losses + 1 >= $1 THEN $2::jsonb END
                 WHERE id IN (SELECT id FROM steps WHERE state = 'running' AND lease_until < now() FOR UPDATE SKIP LOCKED)
                 RETURNING CASE state WHEN 'queued' THEN 'step-requeued' ELSE 'step-ended ' || id END AS event
             ),
             lost_submissions AS (
                 UPDATE submissions SET losses = losses + 1, lease = NULL, state = 'queued'
                 WHERE id IN (
                     SELECT id FROM submissions WHERE state = 'running' AND lease_until < now() FOR NO KEY UPDATE SKIP LOCKED)
                 RETURNING 'submission-queued' AS event
             )
             SELECT pg_notify('proofhouse', event) FROM (TABLE lost_steps UNION TABLE lost_submissions) events",
            MAX_LOSSES,
            Json(Outcome::broken(format!("{MAX_LOSSES} workers were lost while they ran it"))) as _,
        )
        .execute(&self.heartbeats)
        .await
        .map(drop)
    }

    /// Declares every worker dead, and puts its work back without waiting for its leases to run out.
    pub async fn expire_leases(&self) -> Result<()> {
        sqlx::query!(
            "WITH dead AS (DELETE FROM workers), lost AS (UPDATE steps SET lease_until = '-infinity' WHERE state = 'running')
             UPDATE submissions SET lease_until = '-infinity' WHERE state = 'running'"
        )
        .execute(&self.durable)
        .await?;
        self.reap().await
    }

    /// Hands back what a worker holds when it stops, with no loss counted against any of it.
    pub async fn retire(&self, worker: &WorkerInfo, leases: &[Lease]) -> Result<()> {
        sqlx::query!(
            "WITH me AS (DELETE FROM workers WHERE id = $1),
             my_steps AS (UPDATE steps SET state = 'queued', lease = NULL WHERE state = 'running' AND lease = ANY ($2)),
             my_submissions AS (
                 UPDATE submissions SET state = 'queued', lease = NULL WHERE state = 'running' AND lease = ANY ($2))
             SELECT pg_notify('proofhouse', 'step-requeued'), pg_notify('proofhouse', 'submission-queued')",
            worker.id,
            leases as _,
        )
        .execute(&self.durable)
        .await
        .map(drop)
    }
}
