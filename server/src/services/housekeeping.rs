//! Collects garbage from time to time.

use std::time::Duration;

use super::{Housekeeping, Service, within_hours};

/// How often to ask whether a collection is due. Restarts and other servers do not upset the interval.
const LOOK_EVERY: Duration = Duration::from_mins(10);

impl Service {
    pub(crate) async fn keep_house(&self, Housekeeping { every, keep }: Housekeeping) -> anyhow::Result<()> {
        loop {
            let round = async {
                self.database.delete_old_batches(keep.of_attempts).await?;
                self.database.mark_storage(&self.blobs).await?;
                if self.database.is_collection_due(every).await? {
                    let collected = self.database.collect_garbage(&self.blobs, keep).await?;
                    tracing::info!(
                        collected.pruned_steps,
                        collected.condemned_blobs,
                        collected.deleted_blobs,
                        "collected garbage"
                    );
                }
                anyhow::Ok(())
            };
            if let Err(error) = within_hours(12, round).await {
                tracing::warn!("cannot collect garbage: {error:#}");
            }
            tokio::time::sleep(every.min(LOOK_EVERY)).await;
        }
    }
}
