//! Steps, as the workers that run them see them: claim, then finish or put back.

use std::collections::HashMap;
use std::time::Duration;

use bytesize::ByteSize;
use proofhouse_core::step::{Ending, InputSet, InputsId, Limits, Outcome, StepKind, StepSpec};
use proofhouse_core::{Digest, ImageId};
use sqlx::types::{Json, Text};

use crate::connections::within;
use crate::{Attempt, Bytes32, Database, LEASE_TIME, Lease, Result, TraceParent};

/// How often a step may end with no outcome before it is given up.
pub(crate) const MAX_LOSSES: i32 = 4;
const READING_TIME: Duration = Duration::from_mins(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepId(pub(crate) i64);

#[derive(Debug)]
pub struct ClaimedStep {
    pub id: StepId,
    pub lease: Lease,
    pub attempt: Attempt,
    pub kind: StepKind,
    pub subject: String,
    pub trace: TraceParent,
    pub spec: StepSpec,
    pub limits: Limits,
    /// The least memory to run it with.
    pub memory: ByteSize,
    /// The account or the kind of work whose share it takes.
    pub lane: String,
    losses: i32,
}

impl ClaimedStep {
    pub fn is_last_try(&self) -> bool {
        self.losses + 1 >= MAX_LOSSES
    }
}

pub enum Requeue {
    /// The try failed for a reason of ours.
    AfterLoss,
    /// The worker could not have run any step, or needed the room.
    Untried,
    WithMemory(ByteSize),
}

/// Which lanes may be a worker's guest.
#[derive(Clone, Copy)]
pub struct Turns<'a> {
    /// How long each has been one lately.
    pub had: &'a HashMap<String, Duration>,
    pub at_most: Duration,
}

/// The statement that claims a step from the first lane that `$turn` selects of `lanes`.
/// That hops through the index from one lane to the next, however many steps are queued.
macro_rules! claim_by {
    ($turn:literal, $also:literal) => {
        concat!(
            "WITH RECURSIVE lanes (lane, priority) AS (
                 (SELECT lane, priority FROM steps WHERE state = 'queued' ORDER BY lane, priority DESC LIMIT 1)
                 UNION ALL
                 SELECT next.* FROM lanes, LATERAL (
                     SELECT lane, priority FROM steps WHERE state = 'queued' AND lane > lanes.lane
                     ORDER BY lane, priority DESC LIMIT 1) next
             )
             UPDATE steps SET state = 'running', lease = $1, lease_until = now() + $2, worker = $3, started_at = now()
             WHERE id = (
                 SELECT first.id FROM (", $turn, ") turn,
                 LATERAL (
                     SELECT id FROM steps
                     WHERE state = 'queued' AND lane = turn.lane AND image = ANY ($4) AND memory <= $5 ", $also, "
                     ORDER BY priority DESC, remaining_ms DESC, id LIMIT 1
                     FOR UPDATE SKIP LOCKED
                 ) first
                 LIMIT 1)
             RETURNING id, spec, limits, memory, losses, attempt(steps), kind, subject, trace, lane"
        )
    };
}

type Row =
    (i64, Json<StepSpec>, Json<Limits>, i64, i32, String, Text<StepKind>, String, Option<String>, String);

impl Database {
    /// Priority goes first. After that, claims from the lane that has the fewest running, so that no
    /// account starves another. Sweeps get only what nothing else wants. Within a lane, the step with
    /// the most work waiting behind it goes first.
    pub async fn claim_step(
        &self,
        worker: &str,
        images: &[ImageId],
        memory: ByteSize,
    ) -> Result<Option<ClaimedStep>> {
        let claim = claim_by!(
            "SELECT lane FROM lanes
             ORDER BY priority DESC, lane = 'sweep', (SELECT count(*) FROM steps WHERE state = 'running' AND lane = lanes.lane), random()",
            ""
        );
        self.claim(claim, worker, images, memory, None).await
    }

    /// Claims for an account that has no step running. The one that has had least goes first.
    pub async fn claim_guest(
        &self,
        worker: &str,
        images: &[ImageId],
        memory: ByteSize,
        turns: Turns<'_>,
    ) -> Result<Option<ClaimedStep>> {
        let claim = claim_by!(
            "SELECT lane FROM lanes LEFT JOIN unnest($8::text[], $9::float8[]) turns (lane, had) USING (lane)
             WHERE starts_with(lane, 'account:') AND priority >= 0 AND coalesce(had, 0) <= $6
               AND NOT EXISTS (SELECT FROM steps WHERE state = 'running' AND lane = lanes.lane)
             ORDER BY had NULLS FIRST, priority DESC, random()",
            "AND losses + 1 < $7"
        );
        self.claim(claim, worker, images, memory, Some(turns)).await
    }

    async fn claim(
        &self,
        claim: &'static str,
        worker: &str,
        images: &[ImageId],
        memory: ByteSize,
        turns: Option<Turns<'_>>,
    ) -> Result<Option<ClaimedStep>> {
        let lease = Lease::new();
        let mut claim = sqlx::query_as(claim)
            .bind(lease.0)
            .bind(LEASE_TIME)
            .bind(worker)
            .bind(Vec::from_iter(images.iter().map(|image| image.0.bytes())))
            .bind(i64::try_from(memory.as_u64()).unwrap_or(i64::MAX));
        if let Some(Turns { had, at_most }) = turns {
            let (lanes, seconds): (Vec<_>, Vec<_>) =
                had.iter().map(|(lane, time)| (lane.as_str(), time.as_secs_f64())).unzip();
            claim = claim.bind(at_most.as_secs_f64()).bind(MAX_LOSSES).bind(lanes).bind(seconds);
        }
        let row: Option<Row> = claim.fetch_optional(&self.queue).await?;
        Ok(row.map(|(id, spec, limits, memory, losses, attempt, kind, subject, trace, lane)| ClaimedStep {
            lane,
            kind: kind.0,
            subject,
            trace: TraceParent(trace),
            attempt: Attempt(attempt),
            id: StepId(id),
            lease,
            spec: spec.0,
            limits: limits.0,
            memory: ByteSize(memory as u64),
            losses,
        }))
    }

    /// Writes a step's outcome, if the lease still holds. Returns whether it did.
    pub async fn finish_step(&self, step: &ClaimedStep, outcome: &Outcome) -> Result<bool> {
        let finished = sqlx::query(
            "UPDATE steps SET state = $3, outcome = $4, lease = NULL, finished_at = now() WHERE id = $1 AND lease = $2
             RETURNING pg_notify('proofhouse', 'step-ended ' || id)",
        )
        .bind(step.id.0)
        .bind(step.lease.0)
        .bind(if matches!(outcome.ending, Ending::Succeeded { .. }) { "succeeded" } else { "failed" })
        .bind(Json(outcome))
        .fetch_optional(&self.queue);
        Ok(finished.await?.is_some())
    }

    pub async fn requeue_step(&self, step: &ClaimedStep, how: &Requeue) -> Result<()> {
        let (losses, memory) = match how {
            Requeue::AfterLoss => (step.losses + 1, step.memory),
            Requeue::Untried => (step.losses, step.memory),
            Requeue::WithMemory(memory) => (step.losses, *memory),
        };
        sqlx::query(
            "UPDATE steps SET state = 'queued', lease = NULL, losses = $3, memory = $4 WHERE id = $1 AND lease = $2
             RETURNING pg_notify('proofhouse', 'step-requeued')",
        )
        .bind(step.id.0)
        .bind(step.lease.0)
        .bind(losses)
        .bind(memory.as_u64() as i64)
        .execute(&self.queue)
        .await
        .map(drop)
    }

    /// Says whether a claimed step only waits to start. If so, the death of its worker is not held against it.
    pub async fn set_waiting(&self, step: &ClaimedStep, is_waiting: bool) -> Result<()> {
        let set = sqlx::query("UPDATE steps SET losses = $3 WHERE id = $1 AND lease = $2");
        let set = set.bind(step.id.0).bind(step.lease.0).bind(step.losses - i32::from(is_waiting));
        set.execute(&self.queue).await.map(drop)
    }

    pub async fn input_sets(&self, ids: &[InputsId]) -> Result<Vec<(InputsId, InputSet)>> {
        let rows = sqlx::query_as("SELECT id, definition FROM input_sets WHERE id = ANY ($1)")
            .bind(Vec::from_iter(ids.iter().map(|id| id.0.bytes())));
        let rows: Vec<(Bytes32, Json<InputSet>)> = within(READING_TIME, rows.fetch_all(&self.queue)).await?;
        Ok(rows.into_iter().map(|(id, set)| (InputsId(Digest::from(id)), set.0)).collect())
    }
}
