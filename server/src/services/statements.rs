//! Looks up statements and harnesses.

use anyhow::Result;
use proofhouse_core::catalog::{CatalogError, Document};
use proofhouse_core::format::{Format, Harness};
use proofhouse_core::{Citation, HarnessId, Kind, Statement, StatementId, decode_text};
use proofhouse_store::{CatalogState, StatementRow, StoredHarness};
use serde::Serialize;
use tokio::sync::Semaphore;
use utoipa::ToSchema;

use super::{Failure, Service};

/// One of the files that a statement is made from.
#[derive(Serialize, ToSchema)]
pub struct StatementSource {
    path: String,
    text: String,
    /// All such files.
    paths: Vec<String>,
    /// The file to send, with the proof left out, unless that is the statement's own.
    skeleton: Option<String>,
}

impl Service {
    /// By default, the file that states it.
    pub(crate) async fn source_of(
        &self,
        statement: &Statement,
        path: Option<&str>,
    ) -> Result<StatementSource, Failure> {
        let harness = self.harness_with(statement).await?;
        let (files, path) = (harness.context(), path.unwrap_or(&statement.path));
        let blob =
            files.get(path).ok_or_else(|| Failure::not_found("the statement is made from no such file"))?;
        let bytes = self.read_catalog_file(path, *blob).await;
        let bytes = bytes.ok_or_else(|| Failure::unavailable("the catalog has just changed"))?;
        let has_a_skeleton = path == statement.path && !statement.kind.is_filled_in();
        let bound = "1/1000".parse().ok().filter(|_| statement.kind == Kind::Bound);
        let skeleton =
            has_a_skeleton.then(|| harness.fill_in(statement, bound.as_ref(), &bytes, "").ok()).flatten();
        Ok(StatementSource {
            path: path.into(),
            text: decode_text(&bytes).into(),
            skeleton: skeleton.map(|filled| decode_text(&filled.text).into()),
            paths: files.into_keys().collect(),
        })
    }

    pub(crate) async fn loaded_catalog(&self) -> Result<CatalogState, Failure> {
        self.database
            .catalog_state()
            .await?
            .ok_or_else(|| Failure::unavailable("the catalog is not loaded yet"))
    }

    pub(crate) async fn format(&self) -> Result<&'static dyn Format> {
        proofhouse_catalog::named(
            &self.database.catalog_state().await?.map(|state| state.format).unwrap_or_default(),
        )
    }

    pub async fn harness(&self, id: &HarnessId) -> Result<Option<Box<dyn Harness>>> {
        let Some(StoredHarness { format, layout, definition }) = self.database.harness(id).await? else {
            return Ok(None);
        };
        let format = proofhouse_catalog::named(&format)?;
        format.harness(&definition, layout.as_deref(), &self.listing_for(format).await?).map(Some)
    }

    pub(crate) async fn listing_for(&self, format: &dyn Format) -> Result<Document> {
        Ok(if format.needs_its_listing() { self.database.listing().await? } else { Document::of(&()) })
    }

    /// For a harness that the repository has, and the service does not.
    pub(crate) async fn why_left_out(&self, id: &HarnessId) -> Result<Option<CatalogError>> {
        let Some(CatalogState { format, problems, .. }) = self.database.catalog_state().await? else {
            return Ok(None);
        };
        let format = proofhouse_catalog::named(&format)?;
        Ok(problems.into_iter().find(|problem| format.is_about(problem, id)))
    }

    pub(crate) async fn cited(&self, citation: &str) -> Result<StatementRow, Failure> {
        if let Ok(Citation { id, revision }) = citation.parse()
            && let Some(found) = self.database.statement(id).await?
        {
            found.statement.check_revision(revision).map_err(Failure::not_found)?;
            return Ok(found);
        }
        Err(Failure::not_found(self.describe_unknown(citation).await?))
    }

    pub(crate) async fn harness_with(&self, statement: &Statement) -> Result<Box<dyn Harness>, Failure> {
        self.harness(&statement.id.harness)
            .await?
            .ok_or_else(|| Failure::not_found("its harness has just left the catalog"))
    }

    /// Says that there is no such statement, and what may have been meant.
    pub(crate) async fn describe_unknown(&self, id: &str) -> anyhow::Result<String> {
        let id = format!("{id:.360}");
        let harness = id.rsplit_once('/').and_then(|(harness, _)| harness.parse().ok());
        if let Some(harness) = harness
            && let Some(problem) = self.why_left_out(&harness).await?
        {
            return Ok(format!("{id} cannot be used, since its harness is broken: {problem}"));
        }
        // Anyone can ask, and the search goes over every statement.
        static SEARCHES: Semaphore = Semaphore::const_new(1);
        let turn = SEARCHES.acquire().await?;
        let known = self.database.statement_ids().await?;
        Ok(tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let distance = |known: &StatementId| {
                let spellings = [known.to_string(), known.name.to_string()];
                spellings.iter().map(|spelling| strsim::levenshtein(spelling, &id)).min()
            };
            let hint = known
                .iter()
                .min_by_key(|known| distance(known))
                .map(|nearest| format!("; the nearest is {nearest}"));
            format!("there is no statement {id}{}", hint.unwrap_or_default())
        })
        .await?)
    }
}
