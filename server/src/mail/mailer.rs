//! Tells projects of their findings and build problems, and keeps each finding's hold as wide as its project wants.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use chrono::{TimeDelta, Utc};
use lettre::Address;
use proofhouse_core::finding::{Delivery, DeliveryState};
use proofhouse_queue::Event;
use proofhouse_store::{AlarmKind, Mail, Topic};

use super::Smtp;
use super::contacts::{Contacts, Recipients};
use super::smtp::is_too_large;
use crate::services::{Service, within_hours};

/// How often to see whether a mail has come due again.
const TICK: Duration = Duration::from_secs(2);
/// Twice encoded, as in an encrypted mail, this stays under the 25 MB that most servers take.
const MAX_ATTACHED: usize = 12 << 20;
/// A mail that the SMTP server has not taken for this long raises an alarm.
const OVERDUE: TimeDelta = TimeDelta::hours(1);

pub struct Mailer<'a> {
    pub service: &'a Service,
    pub smtp: Option<&'a Smtp>,
    /// A private folder, whose contacts go before the catalog's.
    pub contacts: Option<&'a Path>,
}

impl Mailer<'_> {
    async fn contacts(&self, project: &str) -> Result<Contacts> {
        let listed = {
            // A sync may be halfway through a checkout.
            let _still = self.service.last_read.lock().await;
            let folder = self
                .service
                .format()
                .await?
                .contacts_folder()
                .map(|folder| self.service.settings.catalog.root().join(folder));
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

    pub(crate) async fn keep_holds(&self, every: Duration) -> Result<()> {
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

    pub(crate) async fn keep_mailing(&self) -> Result<()> {
        // What held a mail before this start may have been put right for it.
        self.service.database.retry_mail().await?;
        loop {
            let mut events = self.service.events.subscribe();
            match within_hours(1, self.send_next()).await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => tracing::warn!("mail waits for the database: {error:#}"),
            }
            events.wait_for(TICK, |event| event == Event::Findings).await;
        }
    }

    /// Returns whether it has dealt with a mail.
    async fn send_next(&self) -> Result<bool> {
        let Some(_turn) = self.service.database.mail_turn().await? else { return Ok(false) };
        let Some(mail) = self.service.database.next_mail().await? else { return Ok(false) };
        let mut delivered_to = mail.delivery.delivered_to.clone();
        let (state, cause) = self.deliver(&mail, &mut delivered_to).await;
        let cause = cause.map(|cause| format!("{cause:.1000}").replace('\0', ""));
        let alarm = match state {
            DeliveryState::Held => cause.clone(),
            DeliveryState::Retrying if Utc::now() - mail.created_at > OVERDUE => {
                Some("the SMTP server has not taken it for an hour".into())
            }
            _ => None,
        };
        let about = format!("mail {} is not delivered: ", mail.id);
        self.service
            .database
            .keep_alarm(AlarmKind::MailHeld, mail.harness.project(), &about, alarm.as_deref())
            .await?;
        self.service.database.record_mail(&mail, &Delivery { state, cause, delivered_to }).await?;
        Ok(true)
    }

    async fn deliver(&self, mail: &Mail, delivered_to: &mut Vec<String>) -> (DeliveryState, Option<String>) {
        let with_copies = matches!(mail.topic, Topic::Finding { .. });
        let contacts = self.contacts(mail.harness.project()).await;
        let recipients = match contacts.and_then(|contacts| contacts.recipients(with_copies)) {
            Ok(Some(recipients)) => recipients,
            Ok(None) => return (DeliveryState::NoContact, None),
            Err(cause) => return (DeliveryState::Held, Some(format!("{cause:#}"))),
        };
        let Some(smtp) = self.smtp else {
            return (DeliveryState::Waiting, Some("the service has no --smtp-url".into()));
        };
        match (self.send(smtp, mail, &recipients, delivered_to).await, recipients.unusable) {
            (Err(cause), _) => (DeliveryState::Retrying, Some(cause.to_string())),
            (Ok(()), Some(cause)) => (DeliveryState::Held, Some(cause)),
            (Ok(()), None) => (DeliveryState::Sent, None),
        }
    }

    /// Sends it to those who do not have it yet, and adds them to `delivered_to`.
    async fn send(
        &self,
        smtp: &Smtp,
        mail: &Mail,
        recipients: &Recipients,
        delivered_to: &mut Vec<String>,
    ) -> Result<()> {
        let addresses = recipients.all().map(|mailbox| mailbox.email.clone());
        let missing: Vec<Address> =
            addresses.filter(|address| !delivered_to.contains(&address.to_string())).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let message_with = async |room| {
            anyhow::Ok(
                self.service
                    .letter(mail, room)
                    .await?
                    .into_message(mail.id, &smtp.from, recipients)?
                    .formatted(),
            )
        };
        let message = message_with(MAX_ATTACHED).await?;
        // One refused address fails a whole transaction, so after a failure each gets its own.
        let at_once = if mail.delivery.state == DeliveryState::Retrying { 1 } else { missing.len() };
        let mut outcome = Ok(());
        for addresses in missing.chunks(at_once) {
            let sent = match smtp.send(addresses, &message).await {
                Err(refusal) if is_too_large(&refusal) => smtp.send(addresses, &message_with(0).await?).await,
                sent => sent,
            };
            match sent {
                Ok(()) => delivered_to.extend(addresses.iter().map(ToString::to_string)),
                failed => outcome = failed,
            }
        }
        outcome
    }
}
