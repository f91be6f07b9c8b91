//! The flags for telling projects of their findings.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use proofhouse_server::{Doors, Smtp};

#[derive(Args)]
#[command(next_help_heading = "Findings")]
pub struct MailOptions {
    /// Such as smtps://user:password@host. With none, mail waits
    #[arg(long, value_name = "URL", requires = "mail_from")]
    smtp_url: Option<String>,
    /// The sender of that mail, whom projects reply to
    #[arg(long, value_name = "ADDRESS")]
    mail_from: Option<String>,
    /// A private folder of <project>/project.yaml files, whose contacts go before the catalog's
    #[arg(long, value_name = "FOLDER")]
    contacts: Option<PathBuf>,
}

impl MailOptions {
    pub fn add_to(&self, doors: Doors) -> Result<Doors> {
        if let Some(folder) = &self.contacts {
            ensure!(folder.is_dir(), "--contacts names {}, which is no folder", folder.display());
        }
        let smtp =
            self.smtp_url.as_ref().zip(self.mail_from.as_ref()).map(|(url, from)| Smtp::new(url, from));
        Ok(Doors { smtp: smtp.transpose()?, contacts: self.contacts.clone(), ..doors })
    }
}
