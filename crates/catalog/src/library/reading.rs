//! Lists a library's proofs. Nothing is built.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use proofhouse_core::catalog::{CatalogError, Document, HarnessEntry, Reading, StatementEntry};
use proofhouse_core::format::Reader;
use proofhouse_core::upload::{MAX_FILE, MAX_FILES};
use proofhouse_core::{
    Digest, Files, HarnessId, Kind, Scrutiny, Statement, StatementName, Status, is_plain_path,
};
use proofhouse_libraries::{Layout, Spec, is_c, is_source};
use rayon::prelude::*;

use super::layouts::{self, Proof};
use super::listing::Listing;
use super::record::Record;
use super::served::Definition;
use super::settings::Settings;
use super::walk;
use crate::settings_file::{self, SETTINGS};

type Result<T> = std::result::Result<T, CatalogError>;

pub struct LibraryReader(pub Layout);

impl Reader for LibraryReader {
    fn read(&mut self, root: &Path, stored: &HashMap<HarnessId, Digest>) -> Result<Reading> {
        let root = &root.canonicalize().map_err(|cause| CatalogError::new(".", cause))?;
        let (settings, mut problems) = (settings_file::read(root, Settings::parse)?, Vec::new());
        let elsewhere = BTreeMap::from_iter(
            settings.libraries.iter().map(|(name, folder)| (name.clone(), root.join(folder))),
        );
        let found = find(root, &elsewhere, &mut problems)?;
        let hash = |(path, file): (&String, &PathBuf)| {
            Ok((
                path.clone(),
                File::open(file)
                    .and_then(Digest::of_reader)
                    .map_err(|cause| CatalogError::new(path, cause))?,
            ))
        };
        let catalog: Files = found.par_iter().map(hash).collect::<Result<_>>()?;

        let proofs = layouts::proofs(self.0, root, catalog.keys().map(String::as_str));
        let homes = BTreeSet::from_iter(proofs.iter().map(|proof| proof.home.clone()));
        let never_code = proofs.iter().map(|proof| proof.folder.clone()).collect();
        let mut listing =
            Listing { harness: settings.harness.clone(), code: settings.code, homes, never_code };
        listing.never_code.extend(linked_to(root, &found, &listing));
        let is_code = listing.is_code();
        let code = BTreeSet::from_iter(catalog.keys().filter(|path| is_code(path)).cloned());
        if code.is_empty() {
            let cause = "the library's code is not there: put it in the repository, or name it under `code` or `libraries`";
            return Err(CatalogError::new(SETTINGS, cause));
        }

        let (mut statements, mut folders) = (Vec::new(), BTreeMap::new());
        for proof in proofs.iter().filter(|proof| !settings.exclude.is_match(&proof.folder)) {
            match proof.name.parse::<StatementName>() {
                Err(cause) => problems.push(CatalogError::new(&proof.folder, cause)),
                Ok(name) if folders.contains_key(&name) => problems
                    .push(CatalogError::new(&proof.folder, format!("another proof has the name {name}"))),
                Ok(name) => {
                    let id = settings.harness.statement(name.clone());
                    statements.push(Statement::new(
                        id,
                        proof.name.clone(),
                        harness_of(proof, &catalog),
                        Kind::UnitProof,
                    ));
                    folders.insert(name, proof.folder.clone());
                }
            }
        }
        let spec =
            Spec { layout: self.0, folders, code, options: settings.options, scrutiny: Scrutiny::default() };
        let entry = entry(
            Definition { statements, limits: settings.limits, record: Record { catalog, spec } },
            &listing,
        );
        Ok(Reading {
            layout: None,
            image: None,
            listing: Document::of(&listing),
            problems,
            elsewhere,
            removed: stored.keys().filter(|id| **id != entry.id).cloned().collect(),
            changed: Vec::from_iter(
                (stored.get(&entry.id) != Some(&entry.definition.digest())).then_some(entry),
            ),
        })
    }
}

/// By their paths in the repository.
fn find(
    root: &Path,
    elsewhere: &BTreeMap<String, PathBuf>,
    problems: &mut Vec<CatalogError>,
) -> Result<BTreeMap<String, PathBuf>> {
    let is_replaced = |path: &str| path.split_once('/').is_some_and(|(top, _)| elsewhere.contains_key(top));
    let mut found = BTreeMap::from_iter(
        walk::files(root, usize::MAX).filter(|(path, _)| !is_replaced(path)).take(MAX_FILES + 1),
    );
    for (name, folder) in elsewhere {
        if !folder.is_dir() {
            return Err(CatalogError::new(
                SETTINGS,
                format!("the library {name} is not in {}", folder.display()),
            ));
        }
        found.extend(
            walk::files(folder, usize::MAX)
                .take(MAX_FILES + 1)
                .map(|(path, file)| (format!("{name}/{path}"), file)),
        );
    }
    if found.len() > MAX_FILES {
        return Err(CatalogError::new(".", format!("a library can have at most {MAX_FILES} files")));
    }
    found.remove(SETTINGS);
    found.retain(|path, file| {
        let is_usable = is_plain_path(path) && file.metadata().is_ok_and(|it| it.len() <= MAX_FILE.as_u64());
        let cause = format!(
            "it is larger than {MAX_FILE}, or its path has a quote, a backslash or a control character"
        );
        problems.extend((!is_usable && is_c(path)).then(|| CatalogError::new(path, cause)));
        is_usable
    });
    Ok(found)
}

/// Whoever could change what a link among the proofs leads to could change the proofs.
fn linked_to(root: &Path, found: &BTreeMap<String, PathBuf>, listing: &Listing) -> Vec<String> {
    let is_code = listing.is_code();
    let target =
        |file: &PathBuf| Some(file.canonicalize().ok()?.strip_prefix(root).ok()?.to_str()?.to_owned());
    found
        .iter()
        .filter(|(path, _)| !is_code(path))
        .filter_map(|(_, file)| target(file))
        .filter(|it| is_code(it))
        .collect()
}

/// The C file in a proof's folder, if it is clear which. Only its build description could tell for sure.
fn harness_of(proof: &Proof, catalog: &Files) -> String {
    let sources = proofhouse_core::in_folder(catalog, &proof.folder)
        .map(|(path, _)| path)
        .filter(|path| is_source(path));
    let best = sources.min_by_key(|path| !path[proof.folder.len()..].contains("harness"));
    best.unwrap_or(&proof.description).clone()
}

fn entry(definition: Definition, listing: &Listing) -> HarnessEntry {
    let (sources, proof) = (definition.record.sources(), definition.record.proofs(&Files::new()));
    let entry = |statement: &Statement| StatementEntry {
        claimed: Status::ModelChecked,
        proof: Some(proof(&statement.id)),
        ..StatementEntry::open(statement.clone(), sources)
    };
    HarnessEntry {
        id: listing.harness.clone(),
        statements: definition.statements.iter().map(entry).collect(),
        definition: Document::of(&definition),
        summary: Document::of(&()),
        sources,
    }
}
