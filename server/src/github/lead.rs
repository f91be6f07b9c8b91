//! The loops that talk to GitHub. Of several servers, one at a time runs them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use proofhouse_core::pull_request::Subject;
use proofhouse_queue::Event;
use proofhouse_store::{Lead, Task};
use tokio::time::Instant;

use super::Settings;
use super::checks::{Checks, TICK};
use super::client::Client;
use crate::services::{PATIENCE, Service, Source};

const CONCURRENT_LOOKS: usize = 4;
/// GitHub never sends a lost event again.
const RECONCILE_EVERY: Duration = Duration::from_mins(5);
pub(crate) async fn keep_checking(service: &Arc<Service>, settings: Option<&Settings>) -> Result<()> {
    let Some(settings) = settings else { return std::future::pending().await };
    if !matches!(service.settings.catalog, Source::Git(_)) {
        tracing::warn!("pull requests cannot be checked until --catalog is the URL of the repository");
        return std::future::pending().await;
    }
    let checks = Checks { service, settings, client: Client::new(settings, &service.database)? };
    loop {
        let led = match service.database.take_lead().await {
            Ok(Some(lead)) => checks.lead(lead).await,
            other => other.map(drop).map_err(Into::into),
        };
        if let Err(error) = led {
            tracing::warn!("pull requests wait for the database: {error:#}");
        }
        tokio::time::sleep(TICK).await;
    }
}

impl Checks<'_> {
    async fn lead(&self, mut lead: Lead) -> Result<()> {
        let hold = async {
            loop {
                tokio::time::timeout(PATIENCE, lead.confirm()).await??;
                tokio::time::sleep(TICK).await;
            }
        };
        tokio::select! {
            lost = hold => lost,
            failed = self.keep_looking() => failed,
            failed = self.keep_reconciling() => failed,
            failed = self.keep_reporting() => failed,
        }
    }

    async fn keep_looking(&self) -> Result<()> {
        let (mut busy, mut looks) = (Vec::new(), FuturesUnordered::new());
        loop {
            let next = self.next_task(busy.clone());
            tokio::select! {
                task = next, if busy.len() < CONCURRENT_LOOKS => {
                    let task = task?;
                    busy.push(task.subject.clone());
                    looks.push(async move { self.work_on(&task).await.map(|()| task.subject) });
                }
                Some(done) = looks.next() => {
                    let done = done?;
                    busy.retain(|subject| *subject != done);
                }
            }
        }
    }

    async fn next_task(&self, busy: Vec<Subject>) -> Result<Task> {
        loop {
            let mut events = self.service.events.subscribe();
            if let Some(task) = self.service.database.next_task(&busy).await? {
                return Ok(task);
            }
            events.wait_for(TICK, |event| event == Event::GitHub).await;
        }
    }

    /// Reconciles at the start, on a timer, and whenever the catalog or the image changes.
    async fn keep_reconciling(&self) -> Result<()> {
        let mut last: Option<(_, Instant)> = None;
        loop {
            let mut events = self.service.events.subscribe();
            let ground = self.service.ground().await?;
            if last.is_none_or(|(then, at)| then != ground || at.elapsed() >= RECONCILE_EVERY) {
                match self.reconcile(last.is_none()).await {
                    Ok(()) => last = Some((ground, Instant::now())),
                    Err(error) => tracing::warn!("cannot list the open pull requests: {error:#}"),
                }
            }
            events.wait_for(RECONCILE_EVERY / 10, |event| event == Event::Upkeep).await;
        }
    }
}
