use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use lettre::address::Envelope;
use lettre::message::Mailbox;
use lettre::transport::smtp;
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use reqwest::Url;

/// For one mail, from connecting to the server's last word.
const SENDING_TIME: Duration = Duration::from_mins(2);

pub struct Smtp {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    pub(super) from: Mailbox,
}

impl Smtp {
    /// Errors leave out the URL, which may hold a password.
    pub fn new(url: &str, from: &str) -> Result<Self> {
        let expected =
            "--smtp-url must be such as smtps://user:password@host, or smtp://user:password@host:587";
        let url = with_tls(url.parse().ok().context(expected)?);
        Ok(Self {
            transport: AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str())
                .context(expected)?
                .build(),
            from: from.parse().context("--mail-from must be such as `Name <address@example.org>`")?,
        })
    }

    pub(super) async fn send(&self, to: &[Address], message: &[u8]) -> Result<()> {
        let envelope = Envelope::new(Some(self.from.email.clone()), to.into())?;
        let sent = tokio::time::timeout(SENDING_TIME, self.transport.send_raw(&envelope, message)).await;
        Ok(sent.context("the SMTP server does not answer")?.map(drop)?)
    }
}

/// Whether the server has refused a mail for its size.
pub(super) fn is_too_large(refusal: &anyhow::Error) -> bool {
    refusal.downcast_ref().and_then(smtp::Error::status).is_some_and(|code| u16::from(code) == 552)
}

/// Mail leaves this host in the clear only if the URL says so.
fn with_tls(mut url: Url) -> Url {
    let is_local = url.host_str().is_some_and(|host| {
        host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
    });
    if url.scheme() == "smtp" && !is_local && url.query_pairs().all(|(name, _)| name != "tls") {
        url.query_pairs_mut().append_pair("tls", "required");
    }
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_server_on_this_host_goes_without_tls_by_default() {
        let cases = [
            ("smtp://mail.example.org:25", Some("tls=required")),
            ("smtp://localhost.example.org", Some("tls=required")),
            ("smtp://mail.example.org?tls=opportunistic", Some("tls=opportunistic")),
            ("smtps://mail.example.org", None),
            ("smtp://127.0.0.1:2525", None),
        ];
        for (url, query) in cases {
            assert_eq!(with_tls(url.parse().unwrap()).query(), query, "{url}");
        }
    }
}
