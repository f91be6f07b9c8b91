//! The toolchains that workers have made ready, and which of them judge. Changing one takes the basis of its verdicts with it.

use proofhouse_core::{Digest, EngineName, ImageId, Rules, Toolchain, ToolchainName};
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::types::Json;
use sqlx::{PgExecutor, Postgres};

use crate::{Database, Result, locks};

impl Database {
    pub async fn toolchain(
        &self,
        engine: &EngineName,
        image: ImageId,
        rules: Rules,
    ) -> Result<Option<Toolchain>> {
        let found = sqlx::query_scalar!(
            r#"SELECT definition AS "toolchain: Json<Toolchain>" FROM toolchains WHERE (engine, image, rules) = ($1, $2, $3)"#,
            engine as _,
            image as _,
            rules as _,
        );
        Ok(found.fetch_optional(&self.pool).await?.map(|toolchain| toolchain.0))
    }

    pub async fn active_toolchain(&self, choice: &ToolchainName) -> Result<Option<Toolchain>> {
        let found = sqlx::query_scalar!(
            r#"SELECT definition AS "toolchain!: Json<Toolchain>" FROM toolchain_for($1, $2, NULL)"#,
            choice.engine as _,
            choice.image.as_deref().unwrap_or_default(),
        );
        Ok(found.fetch_optional(&self.pool).await?.map(|toolchain| toolchain.0))
    }

    /// The one that a worker last made ready under `name`, which may also be its image's identity.
    pub async fn find_toolchain(&self, engine: &EngineName, name: &str) -> Result<Option<Toolchain>> {
        let found = sqlx::query_scalar!(
            r#"SELECT definition AS "toolchain!: Json<Toolchain>" FROM usable_toolchains
               WHERE engine = $1 AND name = '' AND $2 IN (encode(image, 'hex'), definition ->> 'image_name')
               ORDER BY registered_at DESC LIMIT 1"#,
            engine as _,
            name,
        );
        Ok(found.fetch_optional(&self.pool).await?.map(|toolchain| toolchain.0))
    }

    /// Every one that a worker has had ready under the engine's active rules, the active one first.
    pub async fn toolchains(&self, engine: &EngineName) -> Result<Vec<Toolchain>> {
        let all = sqlx::query_scalar!(
            r#"SELECT definition AS "toolchain!: Json<Toolchain>" FROM usable_toolchains
               WHERE engine = $1 AND name = '' ORDER BY is_active DESC, image"#,
            engine as _,
        );
        Ok(all.fetch_all(&self.pool).await?.into_iter().map(|toolchain| toolchain.0).collect())
    }

    /// Records one that is ready, with its share of a basis. The first that the service hears of, for its engine and for
    /// its image's name, becomes the active one.
    pub async fn register_toolchain(&self, toolchain: &Toolchain, digest: Digest, rank: u32) -> Result<()> {
        self.change_basis(sqlx::query!(
            "WITH first AS (
                 INSERT INTO chosen_toolchains AS chosen (engine, name, image, rules, rank)
                 SELECT $1, name, $2, coalesce(usual.rules, $3), coalesce(usual.rank, $7)
                 FROM (SELECT '' UNION SELECT $6::text) names (name)
                 LEFT JOIN (SELECT rules, rank FROM chosen_toolchains WHERE engine = $1 AND name = '') usual ON true
                 ON CONFLICT (engine, name) DO UPDATE SET image = $2 WHERE chosen.image IS NULL)
             INSERT INTO toolchains VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (engine, image, rules) DO UPDATE SET digest = $4, definition = $5, registered_at = now()",
            toolchain.engine as _,
            toolchain.image as _,
            toolchain.rules as _,
            digest as _,
            Json(toolchain) as _,
            toolchain.image_name,
            rank.cast_signed(),
        ))
        .await
    }

    /// The verdicts of those problems from any other image stop counting. With `None`, the next that is registered takes over.
    pub async fn activate_image(&self, choice: &ToolchainName, image: Option<ImageId>) -> Result<()> {
        let (engine, name) = (&choice.engine, choice.image.as_deref().unwrap_or_default());
        self.change_basis(sqlx::query!(
            "UPDATE chosen_toolchains SET image = $3 WHERE (engine, name) = ($1, $2)",
            engine as _,
            name,
            image as _
        ))
        .await
    }

    /// From now on a proof must pass in `image` as well, or in no second image.
    pub async fn confirm_with(&self, engine: &EngineName, image: Option<ImageId>) -> Result<()> {
        self.change_basis(sqlx::query!(
            "UPDATE chosen_toolchains SET confirm_image = $2 WHERE engine = $1 AND name = ''",
            engine as _,
            image as _
        ))
        .await
    }

    /// As [`Database::confirm_with`], unless the engine has a confirming image already.
    pub async fn offer_confirming_image(&self, engine: &EngineName, image: ImageId) -> Result<()> {
        self.change_basis(sqlx::query!(
            "UPDATE chosen_toolchains SET confirm_image = coalesce(confirm_image, $2) WHERE engine = $1 AND name = ''",
            engine as _,
            image as _,
        ))
        .await
    }

    /// Fails if the engine has other rules of the same `rank` or a higher one.
    pub async fn activate_rules(&self, engine: &EngineName, rules: Rules, rank: u32) -> Result<()> {
        self.change_basis(sqlx::query!(
            "INSERT INTO chosen_toolchains (engine, name, rules, rank)
             SELECT $1, name, $2, $3 FROM (SELECT '' UNION SELECT name FROM chosen_toolchains WHERE engine = $1) names (name)
             ON CONFLICT (engine, name) DO UPDATE SET rules = $2, rank = $3",
            engine as _,
            rules as _,
            rank.cast_signed(),
        ))
        .await
    }

    /// Changes with any active toolchain.
    pub async fn tools_digest(&self) -> Result<Digest> {
        tools_digest(&self.pool).await
    }

    async fn change_basis(&self, change: Query<'_, Postgres, PgArguments>) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        locks::all_statuses(&mut transaction).await?;
        let before = tools_digest(&mut *transaction).await?;
        change.execute(&mut *transaction).await?;
        if before != tools_digest(&mut *transaction).await? {
            sqlx::query!("SELECT refresh_statuses(NULL), pg_notify('proofhouse', 'submission-queued'), pg_notify('proofhouse', 'upkeep')")
                .execute(&mut *transaction)
                .await?;
        }
        transaction.commit().await
    }
}

async fn tools_digest(executor: impl PgExecutor<'_>) -> Result<Digest> {
    let digest = sqlx::query_scalar!(
        r#"SELECT sha256(coalesce(string_agg(digest, '' ORDER BY engine, name), '')) AS "digest!: Digest" FROM usable_toolchains WHERE is_active"#
    );
    digest.fetch_one(executor).await
}
