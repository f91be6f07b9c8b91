use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Credentials;

pub struct Settings {
    pub repository: Repository,
    /// With no slash at the end.
    pub api_url: String,
    pub credentials: Credentials,
    /// How many of one author's submissions run at once.
    pub quota: u16,
    /// The most that a submission's steps may run between them.
    pub total_time: Duration,
}

/// `owner/name`.
#[derive(Clone, Debug)]
pub struct Repository(pub(super) String);

impl FromStr for Repository {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        ensure!(
            text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)),
            "it must be OWNER/NAME"
        );
        Ok(Self(text.into()))
    }
}
