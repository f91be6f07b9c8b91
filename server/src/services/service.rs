use std::sync::Arc;
use std::time::Duration;

use proofhouse_core::catalog::Folders;
use proofhouse_core::engine::Description;
use proofhouse_core::{State, Submission, SubmissionId, Toolchain};
use proofhouse_queue::{Event, Events};
use proofhouse_store::{Blobs, Database, Rates};
use tokio::sync::{Mutex, RwLock};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Settings;
use super::repository::LastRead;
use super::tables::Tables;
use super::turns::Turns;

/// How long to go without a wake-up before looking at the tables anyway.
pub const PATIENCE: Duration = Duration::from_secs(5);

/// Gives up on a round of background work, since a query to a host that has vanished is never answered.
pub async fn within_hours<T>(
    hours: u64,
    round: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    tokio::time::timeout(Duration::from_hours(hours), round).await?
}

pub struct Service {
    pub(crate) database: Database,
    pub(crate) blobs: Blobs,
    pub(crate) events: Events,
    pub(crate) settings: Settings,
    /// Locked for the length of a sync.
    pub(crate) last_read: Mutex<LastRead>,
    pub(crate) folders: RwLock<Folders>,
    pub(crate) tables: Tables,
    pub(crate) turns: Turns,
    pub(super) rates: Rates,
    pub(crate) stop: CancellationToken,
}

impl Service {
    /// Once `stop` is cancelled, requests that wait are answered and no new ones are taken.
    pub async fn new(
        database: Database,
        blobs: Blobs,
        settings: Settings,
        stop: CancellationToken,
    ) -> anyhow::Result<Arc<Self>> {
        let (events, rates) = (database.queue.listen().await?, Rates::new(&settings.live));
        let folders = Folders { root: settings.catalog.root().map(Into::into), ..Folders::default() }.into();
        let (last_read, tables, turns) = Default::default();
        Ok(Arc::new(Self {
            database,
            blobs,
            events,
            settings,
            last_read,
            folders,
            tables,
            turns,
            rates,
            stop,
        }))
    }

    pub(crate) fn describe(&self, toolchain: &Toolchain) -> Description {
        let engine = self.settings.engines.iter().find(|engine| engine.name == toolchain.engine);
        engine.map(|engine| (engine.describe)(toolchain)).unwrap_or_default()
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
