//! Tells projects of their findings and build problems.

use std::time::Duration;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use lettre::Address;
use proofhouse_core::finding::{Delivery, DeliveryState};
use proofhouse_queue::Event;
use proofhouse_store::{AlarmKind, Mail, Topic};

use super::Smtp;
use super::smtp::is_too_large;
use crate::services::{Projects, Recipients, Service, within_hours};

/// How often to see whether a mail has come due again.
const TICK: Duration = Duration::from_secs(2);
/// Twice encoded, as in an encrypted mail, this stays under the 25 MB that most servers take.
const MAX_ATTACHED: usize = 12 << 20;
/// A mail that the SMTP server has not taken for this long raises an alarm.
const OVERDUE: TimeDelta = TimeDelta::hours(1);

pub struct Mailer<'a> {
    pub service: &'a Service,
    pub smtp: Option<&'a Smtp>,
    pub projects: Projects<'a>,
}

impl Mailer<'_> {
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
        let contacts = self.projects.contacts(mail.harness.project()).await;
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
