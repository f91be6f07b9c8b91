//! Queues the checks that keep the table true: of committed proofs, of proofs whose basis has
//! changed, and of everything in a sweep.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use proofhouse_core::upload::Request;
use proofhouse_queue::{Event, Scope};
use proofhouse_store::{Due, Errand, NewSubmission};

use super::{Schedule, Service, within_hours};

impl Service {
    pub(crate) async fn keep_verdicts_current(self: &Arc<Self>, schedule: Schedule) -> Result<()> {
        // What went wrong before this start may have been put right for it.
        self.database.retry_errors().await?;
        let mut logged = HashSet::new();
        loop {
            let mut events = self.events.subscribe();
            let round = async {
                self.database.begin_sweep(schedule.sweep_every).await?;
                self.run_errand(Errand::Rejudge).await?;
                self.run_errand(Errand::Sweep).await?;
                for alarm in self.database.alarms().await?.iter().filter(|alarm| logged.insert(alarm.id)) {
                    tracing::error!(
                        "alarm {}: {} {}: {}",
                        alarm.id,
                        alarm.kind,
                        alarm.subject,
                        alarm.message
                    );
                }
                anyhow::Ok(())
            };
            if let Err(error) = within_hours(1, round).await {
                tracing::warn!("cannot keep the verdicts current: {error:#}");
            }
            events
                .wait_for(schedule.sync_every.min(schedule.sweep_every), |event| event == Event::Upkeep)
                .await;
        }
    }

    /// A proof that cannot be queued stays due, and does not hold up the others.
    pub(crate) async fn run_errand(self: &Arc<Self>, errand: Errand) -> Result<()> {
        let _turn = self.database.upkeep_turn().await?;
        for due in self.database.due(errand, self.settings.policy.limits).await? {
            if let Err(error) = self.queue_again(&due, errand).await {
                tracing::warn!("cannot queue a check of {}: {error:#}", due.harness);
            }
        }
        Ok(())
    }

    async fn queue_again(&self, due: &Due, errand: Errand) -> Result<()> {
        let harness = self.harness(&due.harness).await?.context("it has left the catalog")?;
        let (job, scope) = match due.upload {
            Some(upload) => {
                let mut old = self.database.job(upload).await?;
                proofhouse_catalog::retain_claims(&mut old, |claim| {
                    due.statements.contains(&claim.statement)
                })?;
                (
                    self.supply(&*harness, harness.renew(old, self.settings.policy)?).await?,
                    Scope::Account(due.account.clone()),
                )
            }
            None => {
                let request =
                    Request { statements: due.statements.iter().cloned().collect(), ..Request::default() };
                (self.committed_job(&*harness, &request, due.are_counterexamples).await?, Scope::Public)
            }
        };
        let scope = if matches!(errand, Errand::Sweep) { Scope::uncached() } else { scope };
        let submission = NewSubmission {
            purpose: errand.purpose(),
            committed: due.upload.is_none(),
            image: errand.image(),
            ..NewSubmission::upload(&due.account, &scope, &job, proofhouse_catalog::filing(&job)?)
        };
        Ok(self.database.submit(&submission).await.map(drop)?)
    }
}
