use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use async_trait::async_trait;
use proofhouse_core::catalog::{CatalogError, Document, Snapshot};
use proofhouse_core::format::{Classifier, Format, Harness, Reader};
use proofhouse_core::upload::{Intake, Sent};
use proofhouse_core::{
    Claim, ClaimKind, Files, Filing, FormatName, HarnessId, Job, Problem, Statement, StatementId,
};
use serde_json::Value;

use super::index::{Index, Table};
use super::names::{ALLOWED_AXIOMS, RELEASE, rocq_source_owner};
use super::record::{NAME, Record, kind_of};
use super::{Layout, Served, contribution, meaning, problems, reading, upload};

pub struct Upstream;

#[async_trait]
impl Format for Upstream {
    fn name(&self) -> FormatName {
        NAME
    }

    fn recognises(&self, root: &Path) -> bool {
        // One that has lost a file is broken, and does not become an ordinary project.
        [RELEASE, ALLOWED_AXIOMS, "projects"].iter().filter(|path| root.join(path).exists()).count() > 1
    }

    fn reader(&self, _: &[PathBuf]) -> Box<dyn Reader> {
        Box::new(reading::Known::default())
    }

    fn harness(&self, definition: &Document, layout: Option<&str>, _: &Document) -> Result<Box<dyn Harness>> {
        Ok(Box::new(Served {
            harness: definition.read()?,
            layout: Layout::named(layout).unwrap_or_default(),
        }))
    }

    fn is_about(&self, error: &CatalogError, harness: &HarnessId) -> bool {
        let folders = [
            format!("projects/{harness}"),
            Layout::TopLevel.proofs(harness),
            Layout::TopLevel.counterexamples(harness),
        ];
        folders.iter().any(|folder| Path::new(&error.path).starts_with(folder))
    }

    async fn claimed_by(&self, sent: Sent<'_>, _: &Document) -> Intake<BTreeSet<StatementId>> {
        upload::claimed_by(sent.files, &upload::read_claim_files(sent).await?)
    }

    fn problem(&self, job: &Job) -> Result<Problem> {
        Ok(problems::problem(job, &Record::of(job)?))
    }

    fn filing(&self, job: &Job) -> Result<Filing> {
        Ok(Record::of(job)?.filing(job))
    }

    fn drop_files_of(&self, claim: &Claim, files: &mut Files) {
        let folder = claim.own_path("");
        files.retain(|path, _| !path.starts_with(&folder));
    }

    fn folder(&self, job: &Job, layout: Option<&str>) -> Result<String> {
        Ok(Layout::named(layout).unwrap_or(Record::of(job)?.layout).folder(kind_of(job), &job.harness))
    }

    fn cite(&self, job: &Job, mut public: Files) -> Result<Option<(Value, Files)>> {
        let Record { sources, .. } = Record::of(job)?;
        public.retain(|path, _| rocq_source_owner(path).is_some());
        let is_a_proof = sources.tasks.is_empty() && kind_of(job) != ClaimKind::Counterexample;
        Ok(is_a_proof.then_some((serde_json::to_value(sources)?, public)))
    }

    fn tables(
        &self,
        Snapshot { layout, listing, summaries, rows }: Snapshot,
    ) -> Result<Vec<(String, String)>> {
        let harnesses =
            summaries.into_iter().map(|(id, builds)| Ok((id, builds.read()?))).collect::<Result<_>>()?;
        let index = Index {
            layout: Layout::named(layout.as_deref()).unwrap_or_default(),
            listing: listing.read()?,
            harnesses,
            rows,
        };
        Ok(Table::all().map(|table| (table.to_string(), index.render(table))).collect())
    }

    fn allowances(&self, statement: &Statement) -> Option<String> {
        meaning::allowed_failures(statement)
    }

    fn contacts_folder(&self) -> Option<&'static str> {
        Some("projects")
    }

    /// A branch with no proof yet takes either.
    fn layout_after(&self, layout: Option<&str>, paths: &[&str]) -> Option<String> {
        let is_at_the_top =
            paths.iter().any(|path| path.starts_with("proofs/") || path.starts_with("counterexamples/"));
        Some(
            Layout::named(layout)
                .unwrap_or(if is_at_the_top { Layout::TopLevel } else { Layout::InHarness })
                .to_string(),
        )
    }

    fn classifier(&self, layout: Option<&str>, _: &Document) -> Result<Classifier> {
        let layout = Layout::named(layout).unwrap_or_default();
        Ok(Box::new(move |path| contribution::classify(path, layout)))
    }
}
