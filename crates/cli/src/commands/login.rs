use std::io::{IsTerminal, Read, stdin};

use anyhow::{Result, ensure};
use console::Term;
use proofhouse_core::decode_text;
use proofhouse_store::Identity;
use serde_json::json;

use crate::client::Client;
use crate::login::{Logins, ServerOptions};
use crate::terminal;

pub async fn login(options: ServerOptions) -> Result<()> {
    let mut logins = Logins::read()?;
    let url = options.url(&logins);
    let token = options.token.map_or_else(|| ask_for_token(&url), Ok)?.trim().to_owned();
    ensure!(
        !token.is_empty() && token.chars().all(|c| c.is_ascii_graphic()),
        "that is not a token; ask a maintainer for one"
    );
    let Identity { account, role } = Client::new(&url, Some(&token))?.json("/api/v1/me").await?;
    logins.tokens.insert(url.clone(), token);
    logins.server = Some(url.clone());
    logins.write()?;
    let text = format!("Logged in to {url} as {account}, a {role}.\n{}", terminal::PUBLICITY);
    terminal::answer(options.json, &json!({ "server": url, "account": account, "role": role }), text);
    Ok(())
}

fn ask_for_token(url: &str) -> Result<String> {
    if stdin().is_terminal() {
        eprint!("Token for {url}: ");
        return Ok(Term::stderr().read_secure_line()?);
    }
    let mut piped = Vec::new();
    stdin().take(4096).read_to_end(&mut piped)?;
    Ok(decode_text(&piped).into())
}

pub fn logout(options: &ServerOptions) -> Result<()> {
    let mut logins = Logins::read()?;
    let url = options.url(&logins);
    ensure!(logins.tokens.remove(&url).is_some(), "there is no login to {url}");
    logins.write()?;
    terminal::answer(options.json, &json!({ "server": url }), format!("Logged out of {url}."));
    Ok(())
}
