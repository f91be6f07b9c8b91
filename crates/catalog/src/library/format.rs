use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use async_trait::async_trait;
use proofhouse_core::catalog::{Document, Snapshot};
use proofhouse_core::format::{Classifier, Format, Harness, Reader};
use proofhouse_core::review::{Folder, PathClass};
use proofhouse_core::upload::{Intake, Refusal, Sent};
use proofhouse_core::{ClaimKind, Files, Filing, FormatName, Job, Problem, StatementId};
use proofhouse_libraries::Layout;
use serde_json::Value;

use super::listing::Listing;
use super::reading::LibraryReader;
use super::record::{Record, name_of};
use super::served::Served;
use super::{conditionals, layouts, walk};
use crate::tables;

pub const STARTER_KIT: Library = Library(Layout::StarterKit);
pub const JOBS: Library = Library(Layout::Jobs);

pub struct Library(Layout);

#[async_trait]
impl Format for Library {
    fn name(&self) -> FormatName {
        name_of(self.0)
    }

    fn recognises(&self, root: &Path) -> bool {
        layouts::is_found(self.0, root)
    }

    fn reader(&self, _: &[PathBuf]) -> Box<dyn Reader> {
        Box::new(LibraryReader(self.0))
    }

    fn needs_its_listing(&self) -> bool {
        true
    }

    fn harness(
        &self,
        definition: &Document,
        _: Option<&str>,
        listing: &Document,
    ) -> Result<Box<dyn Harness>> {
        Ok(Box::new(Served { definition: definition.read()?, listing: listing.read()? }))
    }

    async fn claimed_by(&self, _: Sent<'_>, _: &Document) -> Intake<BTreeSet<StatementId>> {
        Err(Refusal::new(
            "say which proofs the code is for with `statement` fields, or use `proofhouse submit`",
        )
        .into())
    }

    fn problem(&self, job: &Job) -> Result<Problem> {
        Ok(Record::of(job)?.into_problem(job))
    }

    fn filing(&self, job: &Job) -> Result<Filing> {
        Ok(Record::of(job)?.filing(job))
    }

    fn folder(&self, _: &Job, _: Option<&str>) -> Result<String> {
        Ok(String::new())
    }

    fn cite(&self, _: &Job, _: Files) -> Result<Option<(Value, Files)>> {
        Ok(None)
    }

    fn tables(&self, snapshot: Snapshot) -> Result<Vec<(String, String)>> {
        Ok(tables::render(&snapshot.rows))
    }

    fn classifier(&self, _: Option<&str>, listing: &Document) -> Result<Classifier> {
        let listing: Listing = listing.read()?;
        let folder = Folder { harness: listing.harness.clone(), kind: ClaimKind::Proves, path: ".".into() };
        let is_code = listing.is_code();
        Ok(Box::new(move |path| match path {
            _ if is_code(path) => PathClass::FilledIn(folder.clone(), conditionals::are_the_same),
            _ if walk::is_a_document(path) => PathClass::Harmless,
            _ => PathClass::Trusted,
        }))
    }
}
