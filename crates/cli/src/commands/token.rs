use anyhow::{Result, ensure};
use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use proofhouse_core::{AccountName, Role};
use proofhouse_store::{Identity, TokenInfo};
use serde_json::json;

use crate::options::{AT_THE_DATABASE, DatabaseOptions};
use crate::terminal;

#[derive(Subcommand)]
pub enum Command {
    /// Print a new token. It is not stored, and cannot be shown again
    Create {
        /// The account. Tokens with the same name share their submissions
        #[arg(long)]
        name: AccountName,
        #[arg(long, default_value = "contributor", value_parser = PossibleValuesParser::new(["contributor", "maintainer"]).try_map(|role| role.parse::<Role>()))]
        role: Role,
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        database: DatabaseOptions,
    },
    /// List the tokens
    List {
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        database: DatabaseOptions,
    },
    /// Revoke one token, or all of an account's
    Revoke {
        /// The token's id, from `token list`
        #[arg(required_unless_present = "name")]
        id: Option<i64>,
        /// The account
        #[arg(long, conflicts_with = "id")]
        name: Option<AccountName>,
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        database: DatabaseOptions,
    },
}

pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::Create { name, role, json, database } => {
            let database = database.open().await?;
            let token = database.create_token(&Identity { account: name.clone(), role }).await?;
            database.audit(AT_THE_DATABASE, &format!("created a {role}'s token for {name}")).await?;
            terminal::answer(json, &json!({ "token": token }), &token);
            eprintln!("{}", terminal::PUBLICITY);
        }
        Command::List { json: true, database } => terminal::json(&database.open().await?.tokens().await?),
        Command::List { json: false, database } => {
            let row = |token: TokenInfo| {
                let revoked = token.revoked_at.map_or("-".into(), |at| at.date_naive().to_string());
                [
                    token.id.to_string(),
                    token.account.to_string(),
                    token.role.to_string(),
                    token.created_at.date_naive().to_string(),
                    revoked,
                ]
            };
            let tokens = database.open().await?.tokens().await?;
            terminal::table(["id", "account", "role", "created", "revoked"], tokens.into_iter().map(row));
        }
        Command::Revoke { id, name, json, database } => {
            let database = database.open().await?;
            let revoked = database.revoke_tokens(id, name.as_ref()).await?;
            ensure!(
                revoked > 0,
                "there is no such token, or it is revoked already; see `proofhouse token list`"
            );
            let which = name
                .map_or(format!("token {}", id.unwrap_or_default()), |name| format!("the tokens of {name}"));
            database.audit(AT_THE_DATABASE, &format!("revoked {which}")).await?;
            terminal::answer(json, &json!({ "revoked": revoked }), format!("tokens revoked: {revoked}"));
        }
    }
    Ok(())
}
