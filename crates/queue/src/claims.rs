//! Steps, as the workers that run them see them: claim, then finish or put back.

use std::collections::HashMap;
use std::time::Duration;

use bytesize::ByteSize;
use proofhouse_core::ImageId;
use proofhouse_core::step::{Ending, InputSet, InputsId, Limits, Outcome, StepKind, StepSpec};
use proofhouse_core::warm::WarmKey;
use sqlx::Result;
use sqlx::types::Json;

use crate::leases::MAX_LOSSES;
use crate::{LEASE_TIME, Lease, Queue, StepId, StepRun, TraceParent, within};

const READING_TIME: Duration = Duration::from_mins(1);
/// For this long, a new step is left to the workers that have its warm process, if there are any.
pub const FIRST_REFUSAL: Duration = Duration::from_millis(100);

/// What a worker can run now.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub worker: &'a str,
    pub images: &'a [ImageId],
    pub warm: &'a [WarmKey],
    pub memory: ByteSize,
}

#[derive(Debug)]
pub struct ClaimedStep {
    pub id: StepId,
    pub lease: Lease,
    pub run: StepRun,
    pub kind: StepKind,
    pub subject: String,
    pub trace: TraceParent,
    pub spec: StepSpec,
    pub limits: Limits,
    /// The least memory to run it with.
    pub memory: ByteSize,
    /// The account or the kind of work whose share it takes.
    pub lane: String,
    /// Whether the steps that follow it may go ahead of those that are queued.
    pub is_urgent: bool,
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

impl Queue {
    /// Priority goes first. After that, claims from the lane that has the fewest running, so that no
    /// account starves another. Sweeps get only what nothing else wants. Within a lane, the step with
    /// the most work waiting behind it goes first.
    pub async fn claim_step(&self, offer: Offer<'_>) -> Result<Option<ClaimedStep>> {
        self.claim(offer, None).await
    }

    /// Claims for an account that has no step running. The one that has had least goes first.
    pub async fn claim_guest(&self, offer: Offer<'_>, turns: Turns<'_>) -> Result<Option<ClaimedStep>> {
        self.claim(offer, Some(turns)).await
    }

    async fn claim(&self, offer: Offer<'_>, turns: Option<Turns<'_>>) -> Result<Option<ClaimedStep>> {
        let Offer { worker, images, warm, memory } = offer;
        let (lease, had) = (Lease::random(), turns.iter().flat_map(|turns| turns.had));
        let (lanes, seconds): (Vec<_>, Vec<_>) =
            had.map(|(lane, time)| (lane.clone(), time.as_secs_f64())).unzip();
        // `lanes` hops through the index from one lane to the next, however many steps are queued. `$6` is NULL unless it is for a guest.
        let claim = sqlx::query!(
            r#"WITH RECURSIVE lanes (lane, priority) AS (
                   (SELECT lane, priority FROM steps WHERE state = 'queued' ORDER BY lane, priority DESC LIMIT 1)
                   UNION ALL
                   SELECT next.* FROM lanes, LATERAL (
                       SELECT lane, priority FROM steps WHERE state = 'queued' AND lane > lanes.lane ORDER BY lane, priority DESC LIMIT 1) next
               )
               UPDATE steps SET state = 'running', lease = $1, lease_until = now() + $2, worker = $3, started_at = now()
               WHERE id = (
                   SELECT first.id
                   FROM (
                       SELECT lane FROM lanes, LATERAL (
                           SELECT count(*) AS running, coalesce(($9::float8[])[array_position($8::text[], lanes.lane)], 0) AS had
                           FROM steps WHERE state = 'running' AND lane = lanes.lane) own
                       WHERE $6::float8 IS NULL OR starts_with(lane, 'account:') AND priority >= 0 AND running = 0 AND had <= $6
                       ORDER BY had, priority DESC, lane = 'sweep', running, random()
                   ) turn,
                   LATERAL (
                       SELECT id FROM steps
                       WHERE state = 'queued' AND lane = turn.lane AND image = ANY ($4) AND memory <= $5 AND ($6 IS NULL OR losses + 1 < $7)
                         AND (warm IS NULL OR used_at < now() - $11::interval OR warm = ANY ($10) OR warm <> ALL (ARRAY(
                             SELECT unnest(warm) FROM workers WHERE alive_until > now() AND NOT draining AND name <> $3)))
                       ORDER BY priority DESC, remaining_ms DESC, id LIMIT 1
                       FOR UPDATE SKIP LOCKED
                   ) first
                   LIMIT 1)
               RETURNING id, spec AS "spec!: Json<StepSpec>", limits AS "limits!: Json<Limits>", memory, losses, attempt(steps) AS "run!",
                         kind AS "kind!: StepKind", subject AS "subject!", trace, lane, remaining_ms > 0 AS "is_urgent!""#,
            lease.0,
            LEASE_TIME as _,
            worker,
            images as _,
            i64::try_from(memory.as_u64()).unwrap_or(i64::MAX),
            turns.map(|turns| turns.at_most.as_secs_f64()),
            MAX_LOSSES,
            &lanes,
            &seconds,
            warm as _,
            FIRST_REFUSAL as _,
        );
        Ok(claim.fetch_optional(&self.quick).await?.map(|row| ClaimedStep {
            id: StepId(row.id),
            lease,
            run: StepRun(row.run),
            kind: row.kind,
            subject: row.subject,
            trace: TraceParent(row.trace),
            spec: row.spec.0,
            limits: row.limits.0,
            memory: ByteSize(row.memory as u64),
            lane: row.lane,
            is_urgent: row.is_urgent,
            losses: row.losses,
        }))
    }

    /// Writes a step's outcome, if the lease still holds. Returns whether it did.
    pub async fn finish_step(&self, step: &ClaimedStep, outcome: &Outcome) -> Result<bool> {
        let finished = sqlx::query!(
            "UPDATE steps SET state = $3, outcome = $4, lease = NULL, finished_at = now() WHERE id = $1 AND lease = $2
             RETURNING pg_notify('proofhouse', 'step-ended ' || id)",
            step.id.0,
            step.lease.0,
            if matches!(outcome.ending, Ending::Succeeded { .. }) { "succeeded" } else { "failed" },
            Json(outcome) as _,
        )
        .execute(&self.quick);
        Ok(finished.await?.rows_affected() > 0)
    }

    pub async fn requeue_step(&self, step: &ClaimedStep, how: &Requeue) -> Result<()> {
        let (losses, memory) = match how {
            Requeue::AfterLoss => (step.losses + 1, step.memory),
            Requeue::Untried => (step.losses, step.memory),
            Requeue::WithMemory(memory) => (step.losses, *memory),
        };
        sqlx::query!(
            "UPDATE steps SET state = 'queued', lease = NULL, losses = $3, memory = $4 WHERE id = $1 AND lease = $2
             RETURNING pg_notify('proofhouse', 'step-requeued')",
            step.id.0,
            step.lease.0,
            losses,
            memory.as_u64() as i64,
        )
        .execute(&self.quick)
        .await
        .map(drop)
    }

    /// Says whether a claimed step only waits to start. If so, the death of its worker is not held against it.
    pub async fn set_waiting(&self, step: &ClaimedStep, is_waiting: bool) -> Result<()> {
        let losses = step.losses - i32::from(is_waiting);
        let set = sqlx::query!(
            "UPDATE steps SET losses = $3 WHERE id = $1 AND lease = $2",
            step.id.0,
            step.lease.0,
            losses
        );
        set.execute(&self.quick).await.map(drop)
    }

    pub async fn input_sets(&self, ids: &[InputsId]) -> Result<Vec<(InputsId, InputSet)>> {
        let sets = sqlx::query!(
            r#"SELECT id AS "id: InputsId", definition AS "set: Json<InputSet>" FROM input_sets WHERE id = ANY ($1)"#,
            ids as _
        );
        within(READING_TIME, sets.map(|row| (row.id, row.set.0)).fetch_all(&self.quick)).await
    }
}
