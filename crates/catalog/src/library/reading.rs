//! Reads a repository's files and its statements. Nothing is built.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use proofhouse_core::catalog::{CatalogError, Document, HarnessEntry, Reading, StatementEntry};
use proofhouse_core::format::Reader;
use proofhouse_core::upload::{MAX_FILE, MAX_FILES};
use proofhouse_core::{Digest, Files, HarnessId, Statement, is_plain_path};
use rayon::prelude::*;

use super::language::Language;
use super::listing::Listing;
use super::served::Definition;
use super::walk;
use crate::settings_file::SETTINGS;

pub type Result<T> = std::result::Result<T, CatalogError>;

pub struct Repository<L> {
    pub definition: Definition<L>,
    pub listing: Listing,
    pub elsewhere: BTreeMap<String, PathBuf>,
}

/// It takes the root, and adds to the problems that leave the rest usable.
pub type Read<L> = fn(&Path, &mut Vec<CatalogError>) -> Result<Repository<L>>;

pub struct LibraryReader<L>(pub Read<L>);

impl<L: Language> Reader for LibraryReader<L> {
    fn read(&mut self, root: &Path, stored: &HashMap<HarnessId, Digest>) -> Result<Reading> {
        let (root, mut problems) =
            (root.canonicalize().map_err(|cause| CatalogError::new(".", cause))?, Vec::new());
        let Repository { definition, listing, elsewhere } = self.0(&root, &mut problems)?;
        let entry = entry(definition, &listing);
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
pub fn find<L: Language>(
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
        problems.extend((!is_usable && L::is_source(path)).then(|| CatalogError::new(path, cause)));
        is_usable
    });
    Ok(found)
}

pub fn hash(found: &BTreeMap<String, PathBuf>) -> Result<Files> {
    let hash = |(path, file): (&String, &PathBuf)| {
        let digest = File::open(file).and_then(Digest::of_reader);
        Ok((path.clone(), digest.map_err(|cause| CatalogError::new(path, cause))?))
    };
    found.par_iter().map(hash).collect()
}

fn entry<L: Language>(definition: Definition<L>, listing: &Listing) -> HarnessEntry {
    let (sources, proof) = (definition.record.sources(), definition.record.proofs(&Files::new()));
    let entry = |statement: &Statement| StatementEntry {
        claimed: L::GIVES,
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
