//! Bearer tokens, and the dashboard's sessions. Only their hashes are stored.

use std::time::Duration;

use chrono::{DateTime, Utc};
use proofhouse_core::{AccountName, Digest, Role};
use serde::{Deserialize, Serialize};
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
        sqlx::query!(
            "INSERT INTO tokens (account, role, hash) VALUES ($1, $2, $3)",
            identity.account.as_str(),
            identity.role as _,
            Digest::of(&token) as _
        )
        .execute(&self.pool)
        .await?;
        Ok(token)
    }

    pub async fn authenticate(&self, token: &str) -> Result<Option<Identity>> {
        let found = sqlx::query_as!(
            Identity,
            r#"SELECT account AS "account: AccountName", role AS "role: Role" FROM tokens WHERE hash = $1 AND revoked_at IS NULL"#,
            Digest::of(token) as _,
        );
        found.fetch_optional(&self.pool).await
    }

    /// Returns the new session's secret, if the token is valid.
    pub async fn begin_session(&self, token: &str) -> anyhow::Result<Option<String>> {
        let secret = secret()?;
        let begun = sqlx::query!(
            "WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
             INSERT INTO sessions SELECT $1, id, now() + $2 FROM tokens WHERE hash = $3 AND revoked_at IS NULL",
            Digest::of(&secret) as _,
            SESSION_TIME as _,
            Digest::of(token) as _,
        )
        .execute(&self.pool)
        .await?;
        Ok((begun.rows_affected() > 0).then_some(secret))
    }

    pub async fn session(&self, secret: &str) -> Result<Option<Identity>> {
        let found = sqlx::query_as!(
            Identity,
            r#"SELECT account AS "account: AccountName", role AS "role: Role" FROM sessions JOIN tokens ON id = token
               WHERE sessions.hash = $1 AND expires_at > now() AND revoked_at IS NULL"#,
            Digest::of(secret) as _,
        );
        found.fetch_optional(&self.pool).await
    }

    pub async fn end_session(&self, secret: &str) -> Result<()> {
        let end = sqlx::query!("DELETE FROM sessions WHERE hash = $1", Digest::of(secret) as _);
        end.execute(&self.pool).await.map(drop)
    }

    pub async fn tokens(&self) -> Result<Vec<TokenInfo>> {
        let all = sqlx::query_as!(
            TokenInfo,
            r#"SELECT id, account AS "account: AccountName", role AS "role: Role", created_at, revoked_at FROM tokens ORDER BY id"#
        );
        all.fetch_all(&self.pool).await
    }

    /// Revokes one token, or all of an account's. Returns how many were still valid.
    pub async fn revoke_tokens(&self, id: Option<i64>, account: Option<&AccountName>) -> Result<u64> {
        sqlx::query!(
            "UPDATE tokens SET revoked_at = now() WHERE (id = $1 OR account = $2) AND revoked_at IS NULL",
            id,
            account.map(AccountName::as_str)
        )
        .execute(&self.pool)
        .await
        .map(|done| done.rows_affected())
    }
}
