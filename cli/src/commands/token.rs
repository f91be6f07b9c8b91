use anyhow::{Result, ensure};
use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use proofhouse_model::{AccountName, Role};
use proofhouse_store::Identity;

use crate::options::DatabaseOptions;

#[derive(Subcommand)]
pub enum Command {
    /// Print a new token. It is not stored, and cannot be shown again
    Create {
        /// The account. Tokens with the same name share their submissions
        #[arg(long)]
        name: AccountName,
        #[arg(long, default_value = "contributor", value_parser = PossibleValuesParser::new(["contributor", "maintainer"]).try_map(|role| role.parse::<Role>()))]
        role: Role,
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
        #[command(flatten)]
        database: DatabaseOptions,
    },
}

pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::Create { name, role, database } => {
            println!("{}", database.open().await?.create_token(&Identity { account: name, role }).await?);
            eprintln!("{}", crate::PUBLICITY);
        }
        Command::List { json: true, database } => {
            println!("{}", serde_json::to_string_pretty(&database.open().await?.tokens().await?)?);
        }
        Command::List { json: false, database } => {
            let tokens = database.open().await?.tokens().await?;
            println!("id\taccount\trole\tcreated\trevoked");
            for token in tokens {
                let revoked = token.revoked_at.map_or("-".into(), |at| at.date_naive().to_string());
                println!(
                    "{}\t{}\t{}\t{}\t{revoked}",
                    token.id,
                    token.account,
                    token.role,
                    token.created_at.date_naive()
                );
            }
        }
        Command::Revoke { id, name, database } => {
            let revoked = database.open().await?.revoke_tokens(id, name.as_ref()).await?;
            ensure!(
                revoked > 0,
                "there is no such token, or it is revoked already; see `proofhouse token list`"
            );
            println!("tokens revoked: {revoked}");
        }
    }
    Ok(())
}
