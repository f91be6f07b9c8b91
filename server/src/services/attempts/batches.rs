//! What an account can do with its batches.

use std::time::Duration;

use anyhow::{Context, ensure};
use proofhouse_core::Digest;
use proofhouse_core::attempt::{AttemptResult, Batch, BatchId};
use proofhouse_core::upload::IntakeError;
use proofhouse_queue::Event;
use proofhouse_store::Submitted;
use serde::Serialize;
use tokio::time::Instant;
use utoipa::ToSchema;

use super::posing::{BrokenHarness, Poser, parse};
use crate::services::{Caller, Failure, PATIENCE, Service};

#[derive(Serialize, ToSchema)]
pub struct BatchPage {
    pub items: Vec<Batch>,
    pub next: Option<BatchId>,
}

impl Caller {
    /// Someone else's looks the same as one that does not exist, even to a maintainer.
    pub async fn batch(&self, id: BatchId) -> Result<Batch, Failure> {
        let batch = self.service.database.batch(&self.identity.account, id).await?;
        batch.ok_or_else(|| Failure::not_found("this account has no batch with that id, or has it no longer"))
    }

    pub async fn batches(&self, after: Option<BatchId>, limit: u32) -> Result<BatchPage, Failure> {
        let mut items = self.service.database.batches(&self.identity.account, after, limit + 1).await?;
        let has_more = items.len() > limit as usize;
        items.truncate(limit as usize);
        Ok(BatchPage { next: items.last().filter(|_| has_more).map(|last| last.id), items })
    }

    pub async fn cancel_batch(&self, id: BatchId) -> Result<Batch, Failure> {
        self.service.database.cancel_batch(self.batch(id).await?.id).await?;
        self.batch(id).await
    }

    /// It is checked like any submission, and finds its steps in the account's cache.
    pub async fn submit_attempt(&self, batch: BatchId, index: u32) -> Result<Submitted, Failure> {
        let (service, account) = (&self.service, &self.identity.account);
        let found = service.database.attempt(self.batch(batch).await?.id, index).await?;
        let (attempt, is_accepted) =
            found.ok_or_else(|| Failure::not_found("the batch has no attempt with that index"))?;
        if !is_accepted {
            return Err(Failure::conflict("only an accepted attempt can be submitted"));
        }
        let attempt = parse(&attempt)?;
        if attempt.challenge.is_some() {
            return Err(Failure::conflict("this attempt has its own challenge, which is in no table"));
        }
        let posed = match Poser::new(service, account).pose(&attempt).await {
            Err(IntakeError::Failed(error)) if error.is::<BrokenHarness>() => {
                return Err(Failure::conflict(error.to_string()));
            }
            posed => posed?,
        };
        let key = format!("attempt {}", Digest::of_json(&(batch, index, posed.upload.files())));
        Ok(service.submit(account, posed.request, posed.upload, Some(&key), self.max_queued()).await?)
    }
}

impl Service {
    /// Some of those that follow the first `after`, as soon as there are any. There are none once `wait` has passed.
    pub async fn attempt_results(
        &self,
        batch: BatchId,
        after: u32,
        wait: Duration,
    ) -> anyhow::Result<Vec<AttemptResult>> {
        let deadline = Instant::now() + wait;
        loop {
            let mut events = self.events.subscribe();
            let results = self.database.attempt_results(batch, after).await?;
            let left = deadline.saturating_duration_since(Instant::now());
            if !results.is_empty() {
                return Ok(results);
            } else if left.is_zero() {
                ensure!(self.database.has_batch(batch).await?, "the batch has been deleted");
                return Ok(results);
            }
            let ended = events.wait_for(left.min(PATIENCE), |event| event == Event::AttemptEnded(batch));
            self.stop.run_until_cancelled(ended).await.context("the server is stopping")?;
        }
    }
}
