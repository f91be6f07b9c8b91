//! Keeps each finding's hold as wide as its project wants.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use proofhouse_queue::Event;

use super::contacts::Contacts;
use super::service::{Service, within_hours};

#[derive(Clone, Copy)]
pub struct Projects<'a> {
    pub service: &'a Service,
    /// A private folder, whose contacts go before the catalog's.
    pub contacts: Option<&'a Path>,
}

impl Projects<'_> {
    pub async fn contacts(&self, project: &str) -> Result<Contacts> {
        let listed = {
            // A sync may be halfway through a checkout.
            let _still = self.service.last_read.lock().await;
            let folder = self
                .service
                .format()
                .await?
                .contacts_folder()
                .and_then(|folder| Some(self.service.settings.catalog.root()?.join(folder)));
            folder.map(|folder| Contacts::in_catalog(&folder, project)).transpose()?.unwrap_or_default()
        };
        if let Some(private) = self.contacts.map_or(Ok(None), |folder| Contacts::private(folder, project))? {
            return Ok(listed.overridden_by(private));
        }
        ensure!(
            !self.service.database.has_private_contacts(project).await?,
            "{project}/project.yaml is gone from --contacts; put it back, or leave an empty one to go by the catalog"
        );
        Ok(listed)
    }

    pub async fn keep_holds(&self, every: Duration) -> Result<()> {
        loop {
            let mut events = self.service.events.subscribe();
            let round = async {
                if let Some(folder) = self.contacts {
                    self.service.database.note_private_contacts(&Contacts::private_projects(folder)).await?;
                }
                for project in self.service.database.projects_with_private_findings().await? {
                    // Contacts that cannot be read may say `n/a`.
                    let is_withheld =
                        self.contacts(&project).await.map_or(true, |contacts| contacts.may_be_withheld());
                    self.service.database.set_hold(&project, is_withheld).await?;
                }
                Ok(())
            };
            if let Err(error) = within_hours(1, round).await {
                tracing::warn!("cannot bring the holds up to date: {error:#}");
            }
            events.wait_for(every, |event| event == Event::Findings).await;
        }
    }
}
