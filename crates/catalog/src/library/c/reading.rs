//! Lists a C library's proofs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proofhouse_core::catalog::CatalogError;
use proofhouse_core::{Files, Kind, Scrutiny, Statement, StatementName};
use proofhouse_libraries::{Layout, Spec, is_source};

use super::layouts::{self, Proof};
use super::settings::Settings;
use crate::library::listing::Listing;
use crate::library::reading::{Repository, Result, find, hash};
use crate::library::record::Record;
use crate::library::served::Definition;
use crate::settings_file::{self, SETTINGS};

pub fn read(layout: Layout, root: &Path, problems: &mut Vec<CatalogError>) -> Result<Repository<Spec>> {
    let settings = settings_file::read(root, Settings::parse)?;
    let elsewhere = BTreeMap::from_iter(
        settings.libraries.iter().map(|(name, folder)| (name.clone(), root.join(folder))),
    );
    let found = find::<Spec>(root, &elsewhere, problems)?;
    let catalog = hash(&found)?;

    let proofs = layouts::proofs(layout, root, catalog.keys().map(String::as_str));
    let homes = BTreeSet::from_iter(proofs.iter().map(|proof| proof.home.clone()));
    let never_code = proofs.iter().map(|proof| proof.folder.clone()).collect();
    let mut listing = Listing { harness: settings.harness.clone(), code: settings.code, homes, never_code };
    listing.never_code.extend(linked_to(root, &found, &listing));
    let is_code = listing.is_code::<Spec>();
    let code = BTreeSet::from_iter(catalog.keys().filter(|path| is_code(path)).cloned());
    if code.is_empty() {
        let cause = "the library's code is not there: put it in the repository, or name it under `code` or `libraries`";
        return Err(CatalogError::new(SETTINGS, cause));
    }

    let (mut statements, mut folders) = (Vec::new(), BTreeMap::new());
    for proof in proofs.iter().filter(|proof| !settings.exclude.is_match(&proof.folder)) {
        match proof.name.parse::<StatementName>() {
            Err(cause) => problems.push(CatalogError::new(&proof.folder, cause)),
            Ok(name) if folders.contains_key(&name) => {
                problems.push(CatalogError::new(&proof.folder, format!("another proof has the name {name}")))
            }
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
    let spec = Spec { layout, folders, code, options: settings.options, scrutiny: Scrutiny::default() };
    let definition = Definition { statements, limits: settings.limits, record: Record { catalog, spec } };
    Ok(Repository { definition, listing, elsewhere })
}

/// Whoever could change what a link among the proofs leads to could change the proofs.
fn linked_to(root: &Path, found: &BTreeMap<String, PathBuf>, listing: &Listing) -> Vec<String> {
    let is_code = listing.is_code::<Spec>();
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
