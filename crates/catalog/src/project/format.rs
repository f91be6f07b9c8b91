use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use async_trait::async_trait;
use proofhouse_core::catalog::{Document, Snapshot};
use proofhouse_core::format::{Classifier, Format, Harness, Reader};
use proofhouse_core::review::{Folder, PathClass};
use proofhouse_core::upload::{Intake, Refusal, Sent};
use proofhouse_core::{ClaimKind, Files, Filing, FormatName, Job, Problem, StatementId};
use proofhouse_rocq::Outline;
use serde_json::Value;

use super::listing::Listing;
use super::names::{NAME, harness_of, is_rocq};
use super::placement::{original_of, rocq_files};
use super::reading::Known;
use super::record::Record;
use super::served::Served;
use crate::tables;

pub struct Project;

#[async_trait]
impl Format for Project {
    fn name(&self) -> FormatName {
        NAME
    }

    /// It needs no file of its own.
    fn recognises(&self, root: &Path) -> bool {
        root.is_dir()
    }

    fn reader(&self, left_out: &[PathBuf]) -> Box<dyn Reader> {
        Box::new(Known::new(left_out))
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

    async fn claimed_by(&self, sent: Sent<'_>, listing: &Document) -> Intake<BTreeSet<StatementId>> {
        let Listing { files, .. } = listing.read().map_err(anyhow::Error::from)?;
        let open =
            || files.iter().filter(|(_, file)| !file.statements.is_empty()).map(|(path, _)| path.as_str());
        let (mut filled, mut untouched) = (BTreeSet::new(), BTreeSet::new());
        for copy in rocq_files(sent.files) {
            let Some(original) = original_of(copy, open())? else { continue };
            if files[original].source == sent.files[copy] { &mut untouched } else { &mut filled }
                .insert(original);
        }
        match Vec::from_iter(if filled.is_empty() { untouched } else { filled })[..] {
            [path] => {
                let harness = harness_of(path).map_err(anyhow::Error::from)?;
                Ok(files[path].statements.iter().map(|name| harness.statement(name.clone())).collect())
            }
            [] => Err(Refusal::new("no file has the name of one with open statements; send a `statement` field").into()),
            [first, second, ..] => Err(Refusal::new(format!(
                "{first} and {second} both have open statements; say which are claimed with `statement` fields, or use `proofhouse submit`"
            ))
            .into()),
        }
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

    fn cite(&self, job: &Job, public: Files) -> Result<Option<(Value, Files)>> {
        Ok(Some((Value::Object(job.record.clone()), public)))
    }

    fn tables(&self, snapshot: Snapshot) -> Result<Vec<(String, String)>> {
        Ok(tables::render(&snapshot.rows))
    }

    fn classifier(&self, _: Option<&str>, _: &Document) -> Result<Classifier> {
        Ok(Box::new(|path| match harness_of(path) {
            Ok(harness) if is_rocq(path) => {
                let folder = Folder { harness, kind: ClaimKind::Proves, path: path.into() };
                PathClass::FilledIn(folder, |before, after| {
                    Outline::of(after).only_fills_in(&Outline::of(before))
                })
            }
            _ if path.ends_with(".md") => PathClass::Harmless,
            _ => PathClass::Trusted,
        }))
    }
}
