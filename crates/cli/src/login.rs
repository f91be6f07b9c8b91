//! Which service the commands talk to, and with which token.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use proofhouse_core::decode_text;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::client::Client;
use crate::options::base_url;

const DEFAULT_SERVER: &str = "http://127.0.0.1:8080";

/// What `proofhouse login` keeps. A token is sent only to the service that it is for.
#[derive(Default, Serialize, Deserialize)]
pub struct Logins {
    /// The service of the last login.
    pub server: Option<String>,
    pub tokens: BTreeMap<String, String>,
}

impl Logins {
    pub fn file() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("proofhouse/logins.json"))
    }

    pub fn read() -> Result<Self> {
        let Some(file) = Self::file() else { return Ok(Self::default()) };
        let read = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read.map_err(anyhow::Error::from),
        };
        read.and_then(|bytes| Ok(serde_json::from_str(&decode_text(&bytes))?))
            .with_context(|| format!("cannot read {}; remove it, and log in again", file.display()))
    }

    /// Only this user can read the file.
    pub fn write(&self) -> Result<()> {
        let file = Self::file().context("there is no home folder to keep the token in")?;
        let write = || {
            let folder = file.parent().unwrap_or(&file);
            fs::create_dir_all(folder)?;
            let new = NamedTempFile::new_in(folder)?;
            serde_json::to_writer_pretty(&new, self)?;
            anyhow::Ok(new.persist(&file).map(drop)?)
        };
        write().with_context(|| format!("cannot write {}", file.display()))
    }
}

#[derive(Args)]
pub struct ServerOptions {
    /// The service [default: that of the last login, or http://127.0.0.1:8080]
    #[arg(long, alias = "url", value_name = "URL", value_parser = base_url)]
    server: Option<String>,
    /// [default: that of the login to the service]
    #[arg(long)]
    pub token: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl ServerOptions {
    pub fn url(&self, logins: &Logins) -> String {
        self.server.as_ref().or(logins.server.as_ref()).map_or(DEFAULT_SERVER.into(), Clone::clone)
    }

    pub fn client(&self) -> Result<Client> {
        let logins = Logins::read()?;
        let url = self.url(&logins);
        Client::new(&url, self.token.as_ref().or(logins.tokens.get(&url)).map(String::as_str))
    }
}
