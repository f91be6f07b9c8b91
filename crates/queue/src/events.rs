//! Wake-ups, through `LISTEN` and `NOTIFY`. They carry no state: whoever wakes reads the tables.
//!
//! The statement that makes a change also sends its event, as `pg_notify('proofhouse', '<name> <id>')`.

use std::time::Duration;

use proofhouse_core::SubmissionId;
use proofhouse_core::attempt::BatchId;
use sqlx::Result;
use sqlx::postgres::{PgListener, PgPoolOptions};
use tokio::sync::broadcast;
use tokio_util::task::AbortOnDropHandle;

use crate::connections::{PING_TIME, within};
use crate::{Queue, StepId};

const BACKLOG: usize = 4096;
/// After this long with no event, the connection is tested.
const SILENCE: Duration = Duration::from_secs(5);
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    SubmissionQueued,
    /// A submission's finished steps were taken into account, and the steps that follow them queued.
    Advanced(SubmissionId),
    SubmissionDone(SubmissionId),
    /// A batch may have room for more of its attempts in the queue.
    BatchHungry,
    AttemptEnded(BatchId),
    StepRequeued,
    StepEnded(StepId),
    /// Something that was running is no longer wanted.
    Withdrawn,
    /// Something may be due for a new verdict.
    Upkeep,
    /// The catalog's branch has moved.
    Pushed,
    /// A pull request has to be looked at, or a check reported.
    GitHub,
    /// There is a new finding, or mail to send.
    Findings,
    /// Events may have been missed, so anything may have changed.
    Gap,
}

impl Event {
    fn parse(payload: &str) -> Option<Self> {
        let (name, id) = payload.split_once(' ').unwrap_or((payload, ""));
        Some(match name {
            "submission-queued" => Self::SubmissionQueued,
            "advanced" => Self::Advanced(id.parse().ok()?),
            "submission-done" => Self::SubmissionDone(id.parse().ok()?),
            "batch-hungry" => Self::BatchHungry,
            "attempt-ended" => Self::AttemptEnded(id.parse().ok()?),
            "step-requeued" => Self::StepRequeued,
            "step-ended" => Self::StepEnded(StepId(id.parse().ok()?)),
            "withdrawn" => Self::Withdrawn,
            "upkeep" => Self::Upkeep,
            "pushed" => Self::Pushed,
            "github" => Self::GitHub,
            "findings" => Self::Findings,
            _ => return None,
        })
    }
}

/// One subscriber's view of the events. Subscribe first and query second, so that nothing falls between.
pub struct Events {
    receiver: broadcast::Receiver<Event>,
    listener: std::sync::Arc<AbortOnDropHandle<()>>,
}

impl Events {
    /// A new subscriber, which sees the events from now on.
    pub fn subscribe(&self) -> Self {
        Self { receiver: self.receiver.resubscribe(), listener: self.listener.clone() }
    }

    pub async fn next(&mut self) -> Event {
        match self.receiver.recv().await {
            Ok(event) => event,
            Err(broadcast::error::RecvError::Lagged(_)) => Event::Gap,
            Err(broadcast::error::RecvError::Closed) => std::future::pending().await,
        }
    }

    /// An event that has arrived already.
    pub fn next_ready(&mut self) -> Option<Event> {
        match self.receiver.try_recv() {
            Ok(event) => Some(event),
            Err(broadcast::error::TryRecvError::Lagged(_)) => Some(Event::Gap),
            Err(_) => None,
        }
    }

    /// Waits for a wanted event or a gap. `patience` covers a connection that died without a word.
    pub async fn wait_for(&mut self, patience: Duration, wanted: impl Fn(Event) -> bool) {
        let wait = async {
            loop {
                let event = self.next().await;
                if event == Event::Gap || wanted(event) {
                    break;
                }
            }
        };
        let _ = tokio::time::timeout(patience, wait).await;
    }
}

impl Queue {
    pub async fn listen(&self) -> Result<Events> {
        let (sender, receiver) = broadcast::channel(BACKLOG);
        let database = self.clone();
        let mut listener = self.listener().await?;
        let forwarding = async move {
            loop {
                forward(&mut listener, &sender).await;
                listener = loop {
                    match within(SILENCE, database.listener()).await {
                        Ok(listener) => break listener,
                        Err(_) => tokio::time::sleep(RECONNECT_PAUSE).await,
                    }
                };
                let _ = sender.send(Event::Gap);
            }
        };
        Ok(Events { receiver, listener: AbortOnDropHandle::new(tokio::spawn(forwarding)).into() })
    }

    async fn listener(&self) -> Result<PgListener> {
        // In a pool of its own, a connection that hangs takes no other's place.
        let pool = PgPoolOptions::new().connect_lazy_with((*self.durable.connect_options()).clone());
        let mut listener = PgListener::connect_with(&pool).await?;
        listener.eager_reconnect(false);
        listener.listen("proofhouse").await?;
        Ok(listener)
    }
}

/// Ends when the connection is lost.
async fn forward(listener: &mut PgListener, to: &broadcast::Sender<Event>) {
    loop {
        match tokio::time::timeout(SILENCE, listener.try_recv()).await {
            Ok(Ok(Some(notification))) => {
                drop(to.send(Event::parse(notification.payload()).unwrap_or(Event::Gap)))
            }
            Err(_) if within(PING_TIME, sqlx::raw_sql("").execute(&mut *listener)).await.is_ok() => {}
            _ => return,
        }
    }
}
