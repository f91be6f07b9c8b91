//! Whether a worker can take work. What goes wrong while it cannot is not held against any step or submission.

use std::path::Path;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::Executor;
use crate::worker::{Availability, Worker};

const WHILE_WELL: Duration = Duration::from_secs(15);
const WHILE_IN_TROUBLE: Duration = Duration::from_secs(1);
const CHECK_TIME: Duration = Duration::from_secs(20);

impl<E: Executor> Worker<E> {
    pub(crate) fn is_available(&self) -> bool {
        self.availability.borrow().takes_work() && !self.drain.is_cancelled()
    }

    pub(crate) async fn until_available(&self) {
        let _ = self.availability.subscribe().wait_for(Availability::takes_work).await;
        if self.drain.is_cancelled() {
            std::future::pending().await
        }
    }

    pub(crate) async fn watch_health(&self, ready_file: Option<&Path>) {
        loop {
            let is_well = self.is_well().await;
            let trouble = self.availability.borrow().trouble.clone();
            let _ =
                timeout(CHECK_TIME, self.database.queue.report_trouble(&self.info, trouble.as_deref())).await;
            if !is_well {
                sleep(WHILE_IN_TROUBLE).await;
                continue;
            }
            if let Some(Err(error)) = ready_file.map(|file| std::fs::write(file, "ready\n")) {
                tracing::warn!("cannot write --ready-file: {error}");
            }
            let _ = timeout(WHILE_WELL, self.availability.subscribe().wait_for(|now| now.trouble.is_some()))
                .await;
        }
    }

    /// Finds out anew.
    pub(crate) async fn is_well(&self) -> bool {
        let checked = timeout(CHECK_TIME, self.executor.check_health()).await;
        let checked = checked
            .unwrap_or_else(|_| Err(anyhow::anyhow!("Docker, Postgres or blob storage does not answer")));
        let trouble = checked.as_ref().err();
        self.availability.send_modify(|now| {
            match (&now.trouble, trouble) {
                (None, Some(cause)) => tracing::error!("taking no work for now: {cause:#}"),
                (Some(_), None) => tracing::info!("taking work again"),
                _ => {}
            }
            now.trouble = trouble.map(ToString::to_string);
        });
        checked.is_ok()
    }
}
