//! Bearer tokens. Only their hashes are stored.

use chrono::{DateTime, Utc};
use proofhouse_model::{AccountName, Digest, Role};
use serde::{Deserialize, Serialize};
use sqlx::types::{Json, Text};

use crate::{Database, Result};

#[derive(Clone, Debug)]
pub struct Identity {
    pub account: AccountName,
    pub role: Role,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TokenInfo {
    pub id: i64,
    pub account: AccountName,
    pub role: Role,
    pub created_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
}

impl Database {
    /// Returns the new token, which cannot be had again.
    pub async fn create_token(&self, identity: &Identity) -> anyhow::Result<String> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(anyhow::Error::msg)?;
        let token = format!("ph_{}", hex::encode(secret));
        sqlx::query("INSERT INTO tokens (account, role, hash) VALUES ($1, $2, $3)")
            .bind(identity.account.as_str())
            .bind(Text(identity.role))
            .bind(Digest::of(&token).bytes())
            .execute(&self.pool)
            .await?;
        Ok(token)
    }

    pub async fn authenticate(&self, token: &str) -> Result<Option<Identity>> {
        let found: Option<(Text<AccountName>, Text<Role>)> =
            sqlx::query_as("SELECT account, role FROM tokens WHERE hash = $1 AND revoked_at IS NULL")
                .bind(Digest::of(token).bytes())
                .fetch_optional(&self.pool)
                .await?;
        Ok(found.map(|(account, role)| Identity { account: account.0, role: role.0 }))
    }

    pub async fn tokens(&self) -> Result<Vec<TokenInfo>> {
        let tokens: Vec<Json<TokenInfo>> =
            sqlx::query_scalar("SELECT to_jsonb(tokens) - 'hash' FROM tokens ORDER BY id")
                .fetch_all(&self.pool)
                .await?;
        Ok(tokens.into_iter().map(|token| token.0).collect())
    }

    /// Revokes one token, or all of an account's. Returns how many were still valid.
    pub async fn revoke_tokens(&self, id: Option<i64>, account: Option<&AccountName>) -> Result<u64> {
        sqlx::query(
            "UPDATE tokens SET revoked_at = now() WHERE (id = $1 OR account = $2) AND revoked_at IS NULL",
        )
        .bind(id)
        .bind(account.map(AccountName::as_str))
        .execute(&self.pool)
        .await
        .map(|done| done.rows_affected())
    }
}
