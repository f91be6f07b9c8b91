//! Lists a Go module's lemmas, and its functions that must not panic.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proofhouse_core::catalog::CatalogError;
use proofhouse_core::{Kind, Scrutiny, Statement, StatementName, decode_text};
use proofhouse_go::{Spec, Target, is_source};

use super::marks::{self, Mark};
use super::settings::Settings;
use crate::library::listing::Listing;
use crate::library::reading::{Repository, Result, find, hash};
use crate::library::record::Record;
use crate::library::served::Definition;
use crate::library::walk;
use crate::settings_file::{self, SETTINGS};

const VENDOR: &str = "vendor/";

/// A repository that has Rocq files too is a Rocq project, unless a Go file has a statement.
pub fn is_found(root: &Path) -> bool {
    let files = || walk::files(root, usize::MAX);
    let has_marks = |file| std::fs::read(file).is_ok_and(|bytes| !marks::find(&bytes).is_empty());
    root.join("go.mod").is_file()
        && (!files().any(|(path, _)| path.ends_with(".v"))
            || files().any(|(path, file)| is_source(&path) && has_marks(file)))
}

pub fn is_for_tests(path: &str) -> bool {
    path.ends_with("_test.go") || path.split('/').any(|folder| folder == "testdata")
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or((".", path))
}

pub fn read(root: &Path, problems: &mut Vec<CatalogError>) -> Result<Repository<Spec>> {
    let settings = settings_file::read(root, Settings::parse)?;
    let (mut found, mut targets) = (find::<Spec>(root, &BTreeMap::new(), problems)?, Vec::new());
    let mut unseen = BTreeSet::from_iter(
        settings.no_panic.iter().map(|function| split(function.trim_start_matches("./"))),
    );
    let is_own =
        |path: &str| path.ends_with(".go") && !path.starts_with(VENDOR) && !is_for_tests(split(path).0);
    for (path, file) in found.iter().filter(|(path, _)| is_own(path)) {
        let (bytes, folder) =
            (std::fs::read(file).map_err(|cause| CatalogError::new(path, cause))?, split(path).0);
        let mut marks = marks::find(&bytes);
        if is_source(path) && unseen.iter().any(|(own, _)| *own == folder) {
            for (number, line) in (1..).zip(decode_text(&bytes).lines()) {
                let Some(name) = marks::function_in(line) else { continue };
                if unseen.extract_if(.., |listed| *listed == (folder, &name)).count() > 0 {
                    marks.push(Mark { name, is_lemma: false, lines: (number, number) });
                }
            }
        }
        targets.extend(marks.into_iter().map(|Mark { name, is_lemma, lines }| Target {
            folder: folder.into(),
            name,
            is_lemma,
            bound: settings.bound,
            path: path.clone(),
            lines: Some(lines),
        }));
    }
    if let Some((folder, name)) = unseen.first() {
        return Err(CatalogError::new(
            SETTINGS,
            format!("`no_panic` has {name}, which is no function in the folder {folder}"),
        ));
    }
    // A lemma in a test is a statement too, so that it is reported.
    found.retain(|path, _| !is_for_tests(path) || targets.iter().any(|target| target.path == *path));

    let (statements, targets) = name(targets, &settings, problems)?;
    let (catalog, homes) = (hash(&found)?, [VENDOR.into()].into());
    let listing = Listing { harness: settings.harness, code: None, homes, never_code: BTreeSet::new() };
    let is_code = listing.is_code::<Spec>();
    let code = catalog.keys().filter(|path| is_code(path)).cloned().collect();
    let spec = Spec { targets, code, tags: settings.tags, scrutiny: Scrutiny::default() };
    let definition = Definition { statements, limits: settings.limits, record: Record { catalog, spec } };
    Ok(Repository { definition, listing, elsewhere: BTreeMap::new() })
}

/// One that has no name of its own, or that of another, is named by its place, and its verdict says what is wrong.
fn name(
    all: Vec<Target>,
    settings: &Settings,
    problems: &mut Vec<CatalogError>,
) -> Result<(Vec<Statement>, BTreeMap<StatementName, Target>)> {
    let (mut statements, mut targets) = (Vec::new(), BTreeMap::new());
    for mut target in all {
        let package = if target.folder == "." {
            String::new()
        } else {
            format!("{}.", target.folder.replace('/', "."))
        };
        let own = format!("{package}{}{}", target.name, if target.is_lemma { "" } else { ".no_panic" });
        let own = own.parse::<StatementName>().ok().filter(|_| !target.name.is_empty());
        let is_taken = own.as_ref().is_some_and(|name| targets.contains_key(name));
        if is_taken && !target.is_lemma {
            continue;
        }
        let line = target.lines.map_or(0, |(first, _)| first);
        let by_its_place = || format!("{}.{line}", target.path.replace('/', ".")).parse();
        match own.filter(|_| !is_taken).map_or_else(by_its_place, Ok) {
            Ok(name) => {
                target.bound = settings.bounds.get(name.as_str()).copied().unwrap_or(target.bound);
                let id = settings.harness.statement(name.clone());
                statements.push(Statement::new(id, name.to_string(), target.path.clone(), Kind::Go));
                targets.insert(name, target);
            }
            Err(cause) => problems.push(CatalogError::new(&target.path, format!("line {line}: {cause}"))),
        }
    }
    match settings.bounds.keys().find(|name| !targets.keys().any(|own| own.as_str() == *name)) {
        Some(name) => {
            Err(CatalogError::new(SETTINGS, format!("`bounds` has {name}, which is no statement's name")))
        }
        None => Ok((statements, targets)),
    }
}
