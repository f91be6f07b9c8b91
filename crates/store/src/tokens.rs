//! Bearer tokens, and the dashboard's sessions. Only their hashes are stored.

use std::time::Duration;

use chrono::{DateTime, Utc};
use proofhouse_core::{AccountName, Digest, Role};
use serde::{Deserialize, Serialize};
use sqlx::types::{Json, Text};
use utoipa::ToSchema;

use crate::{Database, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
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

pub const SESSION_TIME: Duration = Duration::from_hours(14 * 24);

fn secret() -> anyhow::Result<String> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(anyhow::Error::msg)?;
    Ok(hex::encode(secret))
}

impl Database {
    /// Returns the new token, which cannot be had again.
    pub async fn create_token(&self, identity: &Identity) -> anyhow::Result<String> {
        let token = format!("ph_{}", secret()?);
        sqlx::query("INSERT INTO tokens (account, role, hash) VALUES ($1, $2, $3)")
            .bind(identity.account.as_str())
            .bind(Text(identity.role))
            .bind(Digest::of(&token).bytes())
            .execute(&self.pool)
            .await?;
        Ok(token)
    }

    pub async fn authenticate(&self, token: &str) -> Result<Option<Identity>> {
        self.identity("SELECT account, role FROM tokens WHERE hash = $1 AND revoked_at IS NULL", token).await
    }

    /// Returns the new session's secret, if the token is valid.
    pub async fn begin_session(&self, token: &str) -> anyhow::Result<Option<String>> {
        let secret = secret()?;
        let begun = sqlx::query(
            "WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
             INSERT INTO sessions SELECT $1, id, now() + $2 FROM tokens WHERE hash = $3 AND revoked_at IS NULL",
        )
        .bind(Digest::of(&secret).bytes())
        .bind(SESSION_TIME)
        .bind(Digest::of(token).bytes())
        .execute(&self.pool)
        .await?;
        Ok((begun.rows_affected() > 0).then_some(secret))
    }

    pub async fn session(&self, secret: &str) -> Result<Option<Identity>> {
        let query = "SELECT account, role FROM sessions JOIN tokens ON id = token
                     WHERE sessions.hash = $1 AND expires_at > now() AND revoked_at IS NULL";
        self.identity(query, secret).await
    }

    pub async fn end_session(&self, secret: &str) -> Result<()> {
        let end = sqlx::query("DELETE FROM sessions WHERE hash = $1").bind(Digest::of(secret).bytes());
        end.execute(&self.pool).await.map(drop)
    }

    async fn identity(&self, query: &'static str, secret: &str) -> Result<Option<Identity>> {
        let found: Option<(Text<AccountName>, Text<Role>)> =
            sqlx::query_as(query).bind(Digest::of(secret).bytes()).fetch_optional(&self.pool).await?;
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
