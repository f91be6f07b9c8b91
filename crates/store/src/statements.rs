//! Statements with their public status.

use proofhouse_core::catalog::{BuildCounts, Kind, Statement, Status};
use proofhouse_core::engine::Figures;
use proofhouse_core::index::{Index, Listing, ProofPlace, Row};
use proofhouse_core::{Fraction, HarnessId, StatementId, SubmissionId};
use serde::{Deserialize, Serialize};
use sqlx::Row as _;
use sqlx::postgres::PgRow;
use sqlx::types::{Json, Text};
use sqlx::{Postgres, QueryBuilder};
use utoipa::ToSchema;

use crate::{CatalogState, Database, Result};

const SELECT_ROWS: &str = "SELECT facts, status, proof, bound, in_repository, position, settled_by,
    CASE WHEN proof IS NOT NULL THEN (SELECT figures FROM results WHERE (submission, statement) = (statements.proof, id)) END AS figures
    FROM statements";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct StatementRow {
    /// Its `status` is the one that follows from the verdicts.
    #[serde(flatten)]
    pub statement: Statement,
    pub citation: String,
    /// The submission whose proof counts.
    pub proof: Option<SubmissionId>,
    pub in_repository: bool,
    /// The least that is proved.
    pub bound: Option<Fraction>,
    pub trivial: bool,
    /// Those of the verdict that counts, such as a unit proof's `unwinding_bound`.
    #[serde(default)]
    #[schema(value_type = std::collections::BTreeMap<String, u64>)]
    pub figures: Figures,
}

impl StatementRow {
    fn read(row: &PgRow) -> Result<Self> {
        let (Json(facts), Text(status)) = (row.try_get("facts")?, row.try_get("status")?);
        let (mut statement, in_repository) = (Statement { status, ..facts }, row.try_get("in_repository")?);
        if status == Status::Counterexample && in_repository {
            statement.detail = row.try_get("settled_by")?;
        }
        let bound = row.try_get::<Option<Text<Fraction>>, _>("bound")?.map(|bound| bound.0);
        Ok(Self {
            citation: statement.citation(),
            proof: row.try_get::<Option<_>, _>("proof")?.map(SubmissionId),
            in_repository,
            trivial: bound.as_ref().is_some_and(Fraction::is_trivial),
            figures: row.try_get::<Option<Json<Figures>>, _>("figures")?.unwrap_or_default().0,
            statement,
            bound,
        })
    }
}

/// A statement for which the tree claims one status, and the verdicts give another.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Difference {
    pub statement: StatementId,
    pub claimed: Status,
    pub status: Status,
    pub cause: String,
}

#[derive(Debug, Default)]
pub struct Filter {
    pub id: Option<StatementId>,
    pub status: Option<Status>,
    pub project: Option<String>,
    pub harness: Option<HarnessId>,
    pub kind: Option<String>,
    /// Part of the id, in any case.
    pub text: Option<String>,
    /// The `next` of the page before.
    pub after: Option<String>,
}

impl Filter {
    fn apply(&self, query: &mut QueryBuilder<Postgres>, after: Option<String>) {
        query.push(" WHERE true");
        let conditions = [
            (" AND id = (", self.id.as_ref().map(ToString::to_string)),
            (" AND status = (", self.status.map(|status| status.to_string())),
            (" AND project = (", self.project.clone()),
            (" AND harness = (", self.harness.as_ref().map(ToString::to_string)),
            (" AND kind = (", self.kind.clone()),
            (" AND 0 < strpos(lower(id), ", self.text.as_ref().map(|text| text.to_lowercase())),
            (" AND position > (", after),
        ];
        for (condition, value) in conditions.into_iter().filter(|(_, value)| value.is_some()) {
            query.push(condition).push_bind(value).push(")");
        }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = StatementPage)]
pub struct Page {
    pub items: Vec<StatementRow>,
    pub next: Option<String>,
}

impl Database {
    /// Up to `limit` statements, in table order.
    pub async fn statements(&self, filter: &Filter, limit: u32) -> Result<Page> {
        let mut query = QueryBuilder::new(SELECT_ROWS);
        filter.apply(&mut query, filter.after.clone());
        query.push(" ORDER BY position LIMIT ").push_bind(i64::from(limit) + 1);
        let mut rows = query.build().fetch_all(&self.pool).await?;
        let has_more = rows.len() > limit as usize;
        rows.truncate(limit as usize);
        let next = rows.last().filter(|_| has_more).map(|row| row.try_get("position")).transpose()?;
        Ok(Page { items: rows.iter().map(StatementRow::read).collect::<Result<_>>()?, next })
    }

    /// Over all pages.
    pub async fn count_statements(&self, filter: &Filter) -> Result<i64> {
        let mut query = QueryBuilder::new("SELECT count(*) FROM statements");
        filter.apply(&mut query, None);
        query.build_query_scalar().fetch_one(&self.pool).await
    }

    pub async fn statement(&self, id: StatementId) -> Result<Option<StatementRow>> {
        Ok(self.statements(&Filter { id: Some(id), ..Filter::default() }, 1).await?.items.pop())
    }

    /// Changes whenever [`Database::index`] does.
    pub async fn tables_version(&self) -> Result<i64> {
        sqlx::query_scalar("SELECT tables_version FROM service").fetch_one(&self.pool).await
    }

    /// All that the tables show, as of one moment.
    pub async fn index(&self) -> Result<Index> {
        let mut snapshot = self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
        let (Json(state), Json(listing)): (Json<CatalogState>, Json<Listing>) =
            sqlx::query_as("SELECT catalog, listing FROM service").fetch_one(&mut *snapshot).await?;
        let harnesses: Vec<(Text<HarnessId>, Json<BuildCounts>)> =
            sqlx::query_as("SELECT id, builds FROM harnesses").fetch_all(&mut *snapshot).await?;
        let row = |row: PgRow| {
            let StatementRow { statement, proof, in_repository, .. } = StatementRow::read(&row)?;
            let place = |id| if in_repository { ProofPlace::Repository } else { ProofPlace::Submission(id) };
            // The tables name a committed counterexample as a detail, and not as a proof.
            let proof = proof.filter(|_| !in_repository || statement.status != Status::Counterexample);
            Ok(Row { statement, proof: proof.map(place) })
        };
        let mut query = QueryBuilder::new(SELECT_ROWS);
        let rows = query.push(" ORDER BY position").build().try_map(row).fetch_all(&mut *snapshot).await?;
        let harnesses = harnesses.into_iter().map(|(id, builds)| (id.0, builds.0)).collect();
        Ok(Index { layout: state.layout.unwrap_or_default(), listing, harnesses, rows })
    }

    /// Committed code that fails is a private finding. So that it does not stand out, the public is told of no code
    /// that is still without a status, whatever the cause.
    pub async fn differences(&self, for_a_maintainer: bool) -> Result<Vec<Difference>> {
        let rows: Vec<Json<Difference>> = sqlx::query_scalar(
            "SELECT jsonb_build_object('statement', id, 'claimed', claimed_status, 'status', status, 'cause', coalesce(
                 refusal,
                 CASE WHEN status = 'falsified' THEN 'a published finding shows that the code fails'
                      WHEN in_repository AND status = 'counterexample' THEN 'a committed counterexample settles it'
                      WHEN in_repository THEN 'the committed proof has no proof.yaml'
                      WHEN proof IS NOT NULL AND status IN ('refuted', 'counterexample') THEN 'the published finding is not in the repository'
                      WHEN proof IS NOT NULL THEN 'the proof that counts is not in the repository'
                      WHEN committed IS NULL AND committed_run IS NULL THEN 'no run has shown that ' || settled_by || ' settles it' END,
                 concat('the committed ', CASE WHEN committed IS NULL THEN 'counterexample' ELSE 'proof' END, ' is ', coalesce(
                     (SELECT CASE WHEN revoked IS NOT NULL THEN 'revoked'
                                  ELSE concat_ws(': ', verdict, reason, diagnostics -> 0 ->> 'path', diagnostics -> 0 ->> 'message') END
                      FROM placed_results
                      WHERE statement = statements.id AND in_repository AND committed
                        AND (revoked IS NOT NULL OR verdict IN ('rejected', 'error') AND sources = current_sources
                             AND checker = current_checker(engine, (SELECT digest FROM active_checker)))
                      ORDER BY decided_at DESC LIMIT 1),
                     'not judged yet'))))
             FROM statements
             WHERE status <> claimed_status AND ($1 OR kind <> ALL ($2) OR proof IS NOT NULL OR refusal IS NOT NULL)
             ORDER BY position",
        )
        .bind(for_a_maintainer)
        .bind(Kind::OF_CODE.map(|kind| kind.to_string()))
        .fetch_all(&self.pool)
        .await?;
        Ok(rows.into_iter().map(|row| row.0).collect())
    }

    pub async fn statement_ids(&self) -> Result<Vec<StatementId>> {
        let ids: Vec<Text<StatementId>> =
            sqlx::query_scalar("SELECT id FROM statements").fetch_all(&self.pool).await?;
        Ok(ids.into_iter().map(|id| id.0).collect())
    }
}
