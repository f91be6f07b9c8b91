use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use async_trait::async_trait;
use proofhouse_core::catalog::{Document, Snapshot};
use proofhouse_core::format::{Classifier, Format, Harness, Reader};
use proofhouse_core::review::{Folder, PathClass};
use proofhouse_core::upload::{Intake, Refusal, Sent};
use proofhouse_core::{ClaimKind, Files, Filing, FormatName, Job, Problem, StatementId};
use serde_json::Value;

use super::language::Language;
use super::listing::Listing;
use super::reading::{LibraryReader, Read};
use super::record::Record;
use super::served::Served;
use crate::tables;

pub struct Library<L> {
    pub(super) name: &'static str,
    pub(super) recognises: fn(&Path) -> bool,
    pub(super) read: Read<L>,
}

impl<L: Language> Library<L> {
    pub(super) fn sources_if(&self, format: &FormatName) -> Option<fn(&str) -> bool> {
        (self.name() == *format).then_some(L::is_source)
    }
}

#[async_trait]
impl<L: Language> Format for Library<L> {
    fn name(&self) -> FormatName {
        FormatName::new(self.name)
    }

    fn recognises(&self, root: &Path) -> bool {
        (self.recognises)(root)
    }

    fn reader(&self, _: &[PathBuf]) -> Box<dyn Reader> {
        Box::new(LibraryReader(self.read))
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
        Ok(Box::new(Served::<L> { definition: definition.read()?, listing: listing.read()? }))
    }

    async fn claimed_by(&self, _: Sent<'_>, _: &Document) -> Intake<BTreeSet<StatementId>> {
        Err(Refusal::new(
            "say which proofs the code is for with `statement` fields, or use `proofhouse submit`",
        )
        .into())
    }

    fn problem(&self, job: &Job) -> Result<Problem> {
        Ok(Record::<L>::of(job)?.into_problem(job))
    }

    fn filing(&self, job: &Job) -> Result<Filing> {
        Ok(Record::<L>::of(job)?.filing(job))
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
        let is_code = listing.is_code::<L>();
        Ok(Box::new(move |path| match path {
            _ if is_code(path) => PathClass::FilledIn(folder.clone(), L::needs_no_approval),
            _ if L::is_harmless(path) => PathClass::Harmless,
            _ => PathClass::Trusted,
        }))
    }
}
