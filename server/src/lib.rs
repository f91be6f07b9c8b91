//! The service's front: the catalog, the intake of submissions, and the HTTP API.
//!
//! It never touches Docker, and never runs what was submitted.

pub mod github;
pub mod intake;

mod api;
mod catalog;
mod connections;
mod dashboard;
mod findings;
mod housekeeping;
mod limits;
mod logs;
mod operator;
mod upkeep;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use proofhouse_core::{Policy, State, Submission, SubmissionId};
use proofhouse_store::{Blobs, Database, Event, Events, Live, Rates};
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use catalog::{Remote, Source};
pub use dashboard::page_patterns;
pub use findings::Smtp;
pub use housekeeping::Housekeeping;
pub use limits::AccountLimits;

/// How long to go without a wake-up before looking at the tables anyway.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long requests that are under way may delay a shutdown.
const GRACE: Duration = Duration::from_secs(5);

/// Gives up on a round of background work, since a query to a host that has vanished is never answered.
async fn within_hours<T>(hours: u64, round: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::time::timeout(Duration::from_hours(hours), round).await?
}

pub struct Settings {
    pub policy: Policy,
    pub catalog: Source,
    /// The folder or URL prefix that has the projects' archives of binaries.
    pub binaries: Option<String>,
    pub outside: Outside,
    pub live: Live,
}

/// How the service and the world reach each other.
#[derive(Default)]
pub struct Outside {
    /// With no slash at the end.
    pub public_url: Option<String>,
    /// With none, there is no webhook.
    pub webhook_secret: Option<String>,
    pub github: Option<github::Settings>,
    pub limits: Option<AccountLimits>,
    /// With none, mail waits.
    pub smtp: Option<Smtp>,
    /// A private folder of `<project>/project.yaml` files.
    pub contacts: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub struct Schedule {
    pub sync_every: Duration,
    pub sweep_every: Duration,
    pub housekeeping: Housekeeping,
}

pub struct Service {
    database: Database,
    blobs: Blobs,
    events: Events,
    settings: Settings,
    /// Locked for the length of a sync.
    last_read: Arc<Mutex<catalog::LastRead>>,
    tables: api::Tables,
    rates: Rates,
    turns: intake::Turns,
    requests: api::Requests,
    stop: CancellationToken,
}

impl Service {
    /// Once `stop` is cancelled, requests that wait are answered and no new ones are taken.
    pub async fn new(
        database: Database,
        blobs: Blobs,
        settings: Settings,
        stop: CancellationToken,
    ) -> anyhow::Result<Arc<Self>> {
        let (last_read, tables, turns, requests) = Default::default();
        Ok(Arc::new(Self {
            events: database.listen().await?,
            rates: Rates::new(&settings.live),
            turns,
            requests,
            database,
            blobs,
            settings,
            last_read,
            tables,
            stop,
        }))
    }

    /// Answers requests, and keeps the catalog and the verdicts up to date.
    pub async fn serve(self: Arc<Self>, listener: TcpListener, schedule: Schedule) -> anyhow::Result<()> {
        let stop = &self.stop;
        tokio::select! {
            () = connections::serve(listener, api::router(self.clone()), stop) => Ok(()),
            never = self.keep_syncing(schedule) => never,
            never = github::keep_checking(&self) => never,
            never = self.keep_verdicts_current(schedule) => never,
            never = self.keep_holds(schedule.sync_every) => never,
            never = self.keep_mailing() => never,
            never = self.keep_house(schedule.housekeeping) => never,
            () = async { stop.cancelled().await; tokio::time::sleep(GRACE).await } => Ok(()),
        }
    }

    /// The submission, as soon as it is done or once `wait` has passed.
    pub async fn submission(&self, id: SubmissionId, wait: Duration) -> anyhow::Result<Option<Submission>> {
        let deadline = Instant::now() + wait;
        loop {
            let mut events = self.events.subscribe();
            let submission = self.database.submission(id).await?;
            let left = deadline.saturating_duration_since(Instant::now());
            let is_pending = submission.as_ref().is_some_and(|submission| submission.state != State::Done);
            if !is_pending || left.is_zero() || self.stop.is_cancelled() {
                return Ok(submission);
            }
            let done = events.wait_for(left.min(PATIENCE), |event| event == Event::SubmissionDone(id));
            self.stop.run_until_cancelled(done).await;
        }
    }
}
