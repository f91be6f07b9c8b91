//! The flags for checking pull requests.

use std::num::NonZeroU16;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use proofhouse_server::github::{Credentials, Repository, Settings};
use proofhouse_server::{AccountLimits, Doors};

use crate::options::{base_url, time};

#[derive(Args)]
#[command(next_help_heading = "GitHub")]
pub struct GitHubOptions {
    /// The repository whose pull requests are checked. --catalog must be its git URL
    #[arg(long, value_name = "OWNER/NAME")]
    github_repo: Option<Repository>,
    /// Turns on POST /webhooks/github
    #[arg(long, value_name = "SECRET")]
    github_webhook_secret: Option<String>,
    /// For GitHub Enterprise Server, https://HOST/api/v3
    #[arg(long, default_value = "https://api.github.com", value_name = "URL", value_parser = base_url)]
    github_api_url: String,
    /// Report commit statuses with this token
    #[arg(long, value_name = "TOKEN", requires = "github_repo", conflicts_with = "github_app_id")]
    github_token: Option<String>,
    /// Report check runs as this App
    #[arg(long, value_name = "ID", requires_all = ["github_repo", "github_app_key"])]
    github_app_id: Option<String>,
    /// The App's private key: its .pem file, or that file's text
    #[arg(long, value_name = "FILE|PEM", requires = "github_app_id", allow_hyphen_values = true)]
    github_app_key: Option<String>,
    /// Where people reach this service, for the links in reports
    #[arg(long, value_name = "URL", value_parser = base_url)]
    public_url: Option<String>,
    /// How many of one author's submissions run at once
    #[arg(long, default_value = "2", value_name = "N")]
    pull_request_quota: NonZeroU16,
    /// The most that the steps for one harness of a pull request may run between them
    #[arg(long, default_value = "100h", value_name = "TIME", value_parser = time)]
    pull_request_cpu_time: Duration,
}

impl GitHubOptions {
    pub fn doors(&self, limits: AccountLimits) -> Result<Doors> {
        let github = self.github_repo.clone().map(|repository| {
            anyhow::Ok(Settings {
                repository,
                api_url: self.github_api_url.clone(),
                credentials: self.credentials()?,
                quota: self.pull_request_quota.get(),
                total_time: self.pull_request_cpu_time,
            })
        });
        // Anyone can sign with an empty secret.
        let webhook_secret = self.github_webhook_secret.clone().filter(|secret| !secret.is_empty());
        Ok(Doors {
            public_url: self.public_url.clone(),
            webhook_secret,
            github: github.transpose()?.map(Into::into),
            limits: Some(limits),
            ..Doors::default()
        })
    }

    fn credentials(&self) -> Result<Credentials> {
        match (&self.github_token, &self.github_app_id, &self.github_app_key) {
            (Some(token), ..) => Credentials::token(token),
            (_, Some(id), Some(pem)) if pem.contains("PRIVATE KEY") => Credentials::app(id, pem.as_bytes()),
            (_, Some(id), Some(file)) => Credentials::app(
                id,
                &std::fs::read(file).context("cannot read the file that --github-app-key names")?,
            ),
            _ => bail!("--github-repo needs --github-token, or --github-app-id with --github-app-key"),
        }
    }
}
