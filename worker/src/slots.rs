//! Claims steps, and starts each once it has a seat.
//!
//! No step in a slot is ever interrupted. So that long ones cannot shut everyone else out, an account with nothing
//! running may be the worker's guest. A guest that runs for long gives way to one that has had much less.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;
use proofhouse_core::{ImageId, Rules};
use proofhouse_queue::{
    ClaimedStep, DatabaseError, Event, FIRST_REFUSAL, Lease, Offer, Requeue, StepId, TRACE_TARGET, Turns,
};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::leases::Held;
use crate::seats::{Need, Seats};
use crate::worker::Worker;
use crate::{Executor, engines};

/// How often to look at the clocks below.
const TICK: Duration = Duration::from_secs(1);
/// Guests are taken once no slot has come free for this long.
const STALL: Duration = Duration::from_secs(2);
/// How long a guest may always run.
const SLICE: Duration = Duration::from_secs(5);
/// How long slots are first left empty for a step that needs more memory than is free. It doubles with each try.
const FIRST_WAIT: Duration = Duration::from_secs(2);
/// After such a wait, smaller steps have the slots for this many times as long.
const FILLING: u32 = 7;

struct Claimed {
    step: ClaimedStep,
    lease: Held,
    at: Instant,
}

struct Guest {
    lane: String,
    /// When it would have started, had its lane had all its time as a guest in one piece.
    since: Instant,
    displace: CancellationToken,
}

struct Dispatcher<E> {
    worker: Arc<Worker<E>>,
    /// The rules under which this worker's own program runs.
    programs: Vec<Rules>,
    seats: Seats<Lease>,
    ended: UnboundedSender<Lease>,
    /// A step for which there is no room yet. Nothing else gets a slot meanwhile, or it might never have any.
    waiting: Option<Claimed>,
    /// How long to wait next time, for the steps that have waited in vain.
    waits: HashMap<StepId, Duration>,
    /// Until then, only steps that fit are claimed.
    filling_until: Instant,
    last_room: Instant,
    guest: Option<Guest>,
    /// How long each lane has been a guest since a slot was last free.
    hosted: HashMap<String, Duration>,
    /// A step that waits for the guest to leave.
    next_guest: Option<Claimed>,
}

impl<E: Executor> Worker<E> {
    pub(crate) async fn fill_slots(self: &Arc<Self>) {
        let (ended, mut ends) = unbounded_channel();
        let mut dispatcher = Dispatcher {
            worker: self.clone(),
            programs: engines::all().iter().filter_map(|engine| engine.program).collect(),
            seats: Seats::new(self.info.slots, self.info.memory),
            ended,
            waiting: None,
            waits: HashMap::new(),
            filling_until: Instant::now(),
            last_room: Instant::now(),
            guest: None,
            hosted: HashMap::new(),
            next_guest: None,
        };
        let mut last_news = Instant::now();
        loop {
            std::iter::from_fn(|| ends.try_recv().ok()).for_each(|lease| dispatcher.seats.leave(lease));
            let mut events = self.events.subscribe();
            match dispatcher.advance().await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => tracing::warn!("cannot claim a step: {error}"),
            }
            // A step that is left to a warmer worker comes free with no further news.
            let has_company = self.cluster.borrow().slots > self.info.slots;
            let pause =
                if has_company && last_news.elapsed() <= FIRST_REFUSAL { FIRST_REFUSAL } else { TICK };
            let paused = Instant::now();
            tokio::select! {
                Some(lease) = ends.recv() => dispatcher.seats.leave(lease),
                () = events.wait_for(pause, |event| matches!(event, Event::Advanced(_) | Event::StepRequeued)) => {}
            }
            if paused.elapsed() < pause {
                last_news = Instant::now();
            }
        }
    }
}

impl<E: Executor> Dispatcher<E> {
    /// What the steps that this worker can run may require.
    fn offers(&self) -> Vec<ImageId> {
        let programs = || self.programs.iter().copied().map(Some).chain([None]);
        let offers = |image: ImageId| programs().map(move |rules| image.with_program(rules));
        self.worker.executor.images().into_iter().flat_map(offers).collect()
    }

    /// Returns whether it has claimed a step.
    async fn advance(&mut self) -> Result<bool, DatabaseError> {
        self.seat_the_waiting().await;
        if self.waiting.is_none() {
            self.seats.settle_guest();
        }
        if let Some(gone) = self.guest.take_if(|_| self.seats.guest().is_none()) {
            self.hosted.insert(gone.lane, gone.since.elapsed());
        }
        if let Some(next) = self.next_guest.take_if(|_| self.seats.guest().is_none()) {
            self.seat_guest(next);
        }
        match self.seats.room().filter(|_| self.waiting.is_none()) {
            _ if !self.worker.is_available() => Ok(false),
            Some(room) => self.claim(room).await,
            None if self.last_room.elapsed() >= STALL && self.next_guest.is_none() => {
                self.claim_guest().await
            }
            None => Ok(false),
        }
    }

    async fn claim(&mut self, room: ByteSize) -> Result<bool, DatabaseError> {
        let (worker, images, now) = (self.worker.clone(), self.offers(), Instant::now());
        self.last_room = now;
        self.hosted.clear();
        let memory = if now < self.filling_until && !self.seats.is_empty() {
            room
        } else if worker.info.memory >= worker.cluster.borrow().most_memory {
            // The largest worker also takes what is said to need more, since the estimate may be wrong.
            ByteSize(u64::MAX)
        } else {
            worker.info.memory
        };
        let offer =
            Offer { worker: &worker.info.name, images: &images, warm: &worker.executor.warm_keys(), memory };
        let step = worker.across_outages(|| worker.database.queue.claim_step(offer)).await?;
        let Some(step) = step else { return Ok(false) };
        let claimed = Claimed { lease: worker.leases.hold(step.lease), step, at: now };
        if claimed.step.is_last_try() {
            let _ = worker.until_written(|| worker.database.queue.set_waiting(&claimed.step, true)).await;
        }
        self.waiting = Some(claimed);
        Ok(true)
    }

    /// Starts the step that waits if there is room now, and puts it back if it has waited long enough.
    async fn seat_the_waiting(&mut self) {
        let Some(claimed) = self.waiting.take().filter(|claimed| !claimed.lease.lost.is_cancelled()) else {
            return;
        };
        let (worker, step, now) = (self.worker.clone(), &claimed.step, Instant::now());
        if self.seats.is_empty() {
            self.waits.clear();
        }
        let wait = self.waits.get(&step.id).copied().unwrap_or(FIRST_WAIT);
        // A step's last try runs alone, so that one which kills workers takes no other down with it.
        let need = Need { memory: step.memory, limit: step.limits.memory, all_slots: step.is_last_try() };
        if let Some(memory) = self.seats.take(step.lease, need) {
            if step.is_last_try() {
                let _ = worker.until_written(|| worker.database.queue.set_waiting(step, false)).await;
            }
            self.waits.remove(&step.id);
            self.start(claimed, memory, None);
        } else if step.is_last_try() || now < claimed.at + wait {
            self.waiting = Some(claimed);
        } else {
            let _ =
                worker.until_written(|| worker.database.queue.requeue_step(step, &Requeue::Untried)).await;
            self.filling_until = now + wait * FILLING;
            self.waits.insert(step.id, wait * 2);
        }
    }

    async fn claim_guest(&mut self) -> Result<bool, DatabaseError> {
        let (worker, images, present) = (self.worker.clone(), self.offers(), self.guest.as_ref());
        // Each turn is over twice as long as the one that it ends, so that every guest gets to finish.
        let at_most =
            present.map_or(Some(Duration::MAX), |guest| Some(guest.since.elapsed().checked_sub(SLICE)? / 2));
        let (Some(at_most), memory) = (at_most, self.seats.guest_memory()) else { return Ok(false) };
        let turns = Turns { had: &self.hosted, at_most };
        let offer =
            Offer { worker: &worker.info.name, images: &images, warm: &worker.executor.warm_keys(), memory };
        let step = worker.across_outages(|| worker.database.queue.claim_guest(offer, turns));
        let Some(step) = step.await? else { return Ok(false) };
        present.iter().for_each(|guest| guest.displace.cancel());
        self.next_guest = Some(Claimed { lease: worker.leases.hold(step.lease), step, at: Instant::now() });
        Ok(true)
    }

    fn seat_guest(&mut self, claimed: Claimed) {
        let (now, displace) = (Instant::now(), claimed.lease.lost.child_token());
        let lane = claimed.step.lane.clone();
        let since = self.hosted.get(&lane).and_then(|had| now.checked_sub(*had)).unwrap_or(now);
        self.seats.take_as_guest(claimed.step.lease);
        self.guest = Some(Guest { lane, since, displace: displace.clone() });
        let memory = self.seats.guest_memory().min(claimed.step.limits.memory);
        self.start(claimed, memory, Some(displace));
    }

    fn start(
        &self,
        Claimed { step, lease, .. }: Claimed,
        memory: ByteSize,
        displace: Option<CancellationToken>,
    ) {
        let (worker, ended) = (self.worker.clone(), self.ended.clone());
        let span = tracing::info_span!(target: TRACE_TARGET, "step", kind = %step.kind, subject = step.subject, worker = worker.info.name);
        let span = step.trace.adopt(span);
        let run = async move {
            let stop = displace.as_ref().unwrap_or(&lease.lost);
            let mut recorded = worker.run_step(&step, memory, stop).await;
            if displace.is_some() && stop.is_cancelled() {
                let requeue = worker.requeue(&step, Requeue::Untried);
                recorded = lease.lost.run_until_cancelled(requeue).await.unwrap_or(Ok(()));
            }
            if let Err(error) = recorded {
                tracing::warn!("cannot record the end of a step, so it will run again: {error:#}");
            }
            drop(lease);
            let _ = ended.send(step.lease);
        };
        self.worker.tasks.spawn(run.instrument(span));
    }
}
