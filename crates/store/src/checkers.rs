//! The active images and rules. Changing one takes the basis of its verdicts with it.

use proofhouse_core::engine::Recipe;
use proofhouse_core::{Checker, Digest, ImageId, Rules};
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::types::{Json, Text};

use crate::proofs::lock_verdicts;
use crate::{Bytes32, Database, Result};

const TOOLS: &str = "SELECT sha256(convert_to(
    concat((SELECT digest FROM active_checker), ARRAY(SELECT engines FROM engines ORDER BY name)), 'UTF8'))";

impl Database {
    pub async fn checker(&self, image: ImageId, rules: Rules) -> Result<Option<Checker>> {
        let found = sqlx::query_scalar("SELECT definition FROM checkers WHERE image = $1 AND rules = $2")
            .bind(image.0.bytes())
            .bind(rules.0.bytes())
            .fetch_optional(&self.pool);
        Ok(found.await?.map(|Json(checker)| checker))
    }

    pub async fn active_checker(&self) -> Result<Option<Checker>> {
        let found = sqlx::query_scalar("SELECT definition FROM active_checker").fetch_optional(&self.pool);
        Ok(found.await?.map(|Json(checker)| checker))
    }

    /// The image that a worker last made ready under `name`, which may also be its identity.
    pub async fn find_image(&self, name: &str) -> Result<Option<ImageId>> {
        let found: Option<Bytes32> = sqlx::query_scalar(
            "SELECT image FROM usable_checkers WHERE $1 IN (encode(image, 'hex'), definition ->> 'image_name')
             ORDER BY (SELECT max(registered_at) FROM checkers WHERE image = usable_checkers.image) DESC",
        )
        .bind(name)
        .fetch_optional(&self.pool)
        .await?;
        Ok(found.map(|image| ImageId(image.into())))
    }

    /// Every image that a worker has had ready under the active rules, the active one first.
    pub async fn checkers(&self) -> Result<Vec<Checker>> {
        let all = sqlx::query_scalar("SELECT definition FROM usable_checkers ORDER BY is_active DESC, image");
        Ok(all.fetch_all(&self.pool).await?.into_iter().map(|Json(checker)| checker).collect())
    }

    pub async fn has_exporter(&self, image: ImageId) -> Result<bool> {
        sqlx::query_scalar("SELECT EXISTS (SELECT FROM usable_checkers WHERE image = $1 AND definition ->> 'exporter' IS NOT NULL)")
            .bind(image.0.bytes())
            .fetch_one(&self.pool)
            .await
    }

    /// Records an image that is ready. The first one that the service hears of becomes the active one.
    pub async fn register_checker(&self, checker: &Checker) -> Result<()> {
        let register = sqlx::query(
            "WITH first AS (UPDATE service SET image = $1 WHERE image IS NULL)
             INSERT INTO checkers VALUES ($1, $2, $3, $4)
             ON CONFLICT (image, rules) DO UPDATE SET digest = $3, definition = $4, registered_at = now()",
        );
        let register = register.bind(checker.image.0.bytes()).bind(checker.rules.0.bytes());
        self.change_basis(register.bind(checker.digest().bytes()).bind(Json(checker))).await
    }

    pub async fn activate_image(&self, image: ImageId) -> Result<()> {
        self.change_basis(sqlx::query("UPDATE service SET image = $1").bind(image.0.bytes())).await
    }

    /// From now on a proof must pass in `image` as well, or in no second image.
    pub async fn confirm_with(&self, image: Option<ImageId>) -> Result<()> {
        self.change_basis(
            sqlx::query("UPDATE service SET confirm_image = $1").bind(image.map(|image| image.0.bytes())),
        )
        .await
    }

    /// As [`Database::confirm_with`], unless the service has a confirming image already.
    pub async fn offer_confirming_image(&self, image: ImageId) -> Result<()> {
        self.change_basis(
            sqlx::query("UPDATE service SET confirm_image = coalesce(confirm_image, $1)")
                .bind(image.0.bytes()),
        )
        .await
    }

    /// The engine's verdicts from any other image or rules stop counting.
    pub async fn activate_engine(&self, recipe: &Recipe, image: ImageId) -> Result<()> {
        let activate = "INSERT INTO engines VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET image = $2, rules = greatest(engines.rules, $3)";
        self.change_engine(activate, recipe, image).await
    }

    /// Makes `image` the engine's if it has none, and returns whether it is. Newer rules are always taken.
    pub async fn offer_engine(&self, recipe: &Recipe, image: ImageId) -> Result<bool> {
        let offer = "INSERT INTO engines VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET rules = greatest(engines.rules, $3)";
        self.change_engine(offer, recipe, image).await?;
        let is_active = sqlx::query_scalar("SELECT image = $2 FROM engines WHERE name = $1");
        is_active.bind(Text(recipe.engine)).bind(image.0.bytes()).fetch_one(&self.pool).await
    }

    async fn change_engine(&self, change: &'static str, recipe: &Recipe, image: ImageId) -> Result<()> {
        let change = sqlx::query(change).bind(Text(recipe.engine)).bind(image.0.bytes());
        self.change_basis(change.bind(i32::from(recipe.rules))).await
    }

    /// Changes with the active checker, and with any engine's image or rules.
    pub async fn tools_digest(&self) -> Result<Digest> {
        sqlx::query_scalar::<_, Bytes32>(TOOLS).fetch_one(&self.pool).await.map(Into::into)
    }

    /// Fails if the database has other rules of the same `rank` or a higher one.
    pub async fn activate_rules(&self, rules: Rules, rank: u32) -> Result<()> {
        let activate = sqlx::query("UPDATE service SET rules = $1, rules_rank = $2");
        self.change_basis(activate.bind(rules.0.bytes()).bind(rank.cast_signed())).await
    }

    async fn change_basis(&self, change: Query<'_, sqlx::Postgres, PgArguments>) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        lock_verdicts(&mut transaction).await?;
        let before: Bytes32 = sqlx::query_scalar(TOOLS).fetch_one(&mut *transaction).await?;
        change.execute(&mut *transaction).await?;
        let after: Bytes32 = sqlx::query_scalar(TOOLS).fetch_one(&mut *transaction).await?;
        if before != after {
            sqlx::query("SELECT refresh_statuses(NULL), pg_notify('proofhouse', 'submission-queued'), pg_notify('proofhouse', 'upkeep')")
                .execute(&mut *transaction)
                .await?;
        }
        transaction.commit().await
    }
}
