//! Statements with their public status.

use proofhouse_core::catalog::{Document, ProofPlace, Row, Snapshot};
use proofhouse_core::{
    Figures, FormatName, Fraction, HarnessId, Statement, StatementId, Status, SubmissionId,
};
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

    /// Changes whenever [`Database::snapshot`] does.
    pub async fn tables_version(&self) -> Result<i64> {
        let version = sqlx::query_scalar!(
            r#"SELECT (tables_version << 32) + (SELECT coalesce(sum(changes), 0) FROM harnesses)::bigint AS "version!" FROM service"#
        );
        version.fetch_one(&self.pool).await
    }

    /// With the format that renders it.
    pub async fn snapshot(&self) -> Result<(FormatName, Snapshot)> {
        let mut snapshot = self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
        let service = sqlx::query!(
            r#"SELECT catalog AS "state!: Json<CatalogState>", listing::text AS "listing!" FROM service"#
        );
        let (state, listing) =
            service.map(|row| (row.state.0, Document(row.listing))).fetch_one(&mut *snapshot).await?;
        let harnesses =
            sqlx::query!(r#"SELECT id AS "id: HarnessId", builds::text AS "summary!" FROM harnesses"#);
        let harnesses = harnesses.fetch_all(&mut *snapshot).await?;
        let row = |row: PgRow| {
            let StatementRow { statement, proof, in_repository, .. } = StatementRow::read(&row)?;
            let place = |id| if in_repository { ProofPlace::Repository } else { ProofPlace::Submission(id) };
            // The tables name a committed counterexample as a detail, and not as a proof.
            let proof = proof.filter(|_| !in_repository || statement.status != Status::Counterexample);
            Ok(Row { statement, proof: proof.map(place) })
        };
        let mut query = QueryBuilder::new(SELECT_ROWS);
        let rows = query.push(" ORDER BY position").build().try_map(row).fetch_all(&mut *snapshot).await?;
        let summaries = harnesses.into_iter().map(|row| (row.id, Document(row.summary))).collect();
        Ok((state.format, Snapshot { layout: state.layout, listing, summaries, rows }))
    }

    /// Committed code that fails is a private finding. So that it does not stand out, the public is told of no code
    /// that is still without a status, whatever the cause.
    pub async fn differences(&self, for_a_maintainer: bool) -> Result<Vec<Difference>> {
        sqlx::query_as!(
            Difference,
            r#"SELECT id AS "statement: StatementId", claimed_status AS "claimed: Status", status AS "status: Status", coalesce(
                 refusal,
                 CASE WHEN status = 'falsified' THEN 'a published finding shows that the code fails'
                      WHEN in_repository AND status = 'counterexample' THEN 'a committed counterexample settles it'
                      WHEN in_repository THEN 'the committed proof has no file that claims it'
                      WHEN proof IS NOT NULL AND status IN ('refuted', 'counterexample') THEN 'the published finding is not in the repository'
                      WHEN proof IS NOT NULL THEN 'the proof that counts is not in the repository'
                      WHEN committed IS NULL AND committed_run IS NULL THEN 'no run has shown that ' || settled_by || ' settles it' END,
                 concat('the committed ', CASE WHEN committed IS NULL THEN 'counterexample' ELSE 'proof' END, ' is ', coalesce(
                     (SELECT CASE WHEN revoked IS NOT NULL THEN 'revoked'
                                  ELSE concat_ws(': ', verdict, reason, diagnostics -> 0 ->> 'path', diagnostics -> 0 ->> 'message') END
                      FROM placed_results
                      WHERE statement = statements.id AND in_repository AND committed
                        AND (revoked IS NOT NULL OR verdict IN ('rejected', 'error') AND sources = current_sources
                             AND checker = current_checker(engine, image_name, NULL))
                      ORDER BY decided_at DESC LIMIT 1),
                     'not judged yet'))) AS "cause!"
             FROM statements
             WHERE status <> claimed_status AND status NOT IN ('fuzzed', 'bounded')
               AND ($1 OR NOT is_code OR proof IS NOT NULL OR refusal IS NOT NULL)
             ORDER BY position"#,
            for_a_maintainer,
        )
        .fetch_all(&self.pool)
        .await
    }

    /// Those of which the catalog holds a proof, or the code, in table order.
    pub async fn committed_statements(&self) -> Result<Vec<StatementId>> {
        let ids = sqlx::query_scalar!(
            r#"SELECT id AS "id: StatementId" FROM statements WHERE committed IS NOT NULL ORDER BY position"#
        );
        ids.fetch_all(&self.pool).await
    }

    pub async fn statement_ids(&self) -> Result<Vec<StatementId>> {
        sqlx::query_scalar!(r#"SELECT id AS "id: StatementId" FROM statements"#).fetch_all(&self.pool).await
    }
}
