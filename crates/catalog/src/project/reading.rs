//! Lists a project's statements. Nothing is built, and only the files that have changed are read.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use proofhouse_core::catalog::{CatalogError, Document, HarnessEntry, Reading, StatementEntry};
use proofhouse_core::format::{Harness, Reader};
use proofhouse_core::upload::{MAX_FILE, Refusal};
use proofhouse_core::{AccountName, Digest, HarnessId, Kind, Statement, decode_text, is_plain_path};
use proofhouse_rocq::{LoadPath, Opening, Outline, Require, Resolver, Sort, scan, why_unreadable};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::build_files::{BUILD_FILES, Groups};
use super::listing::{Listed, Listing};
use super::names::{file_of, harness_of, is_passed_over, is_rocq};
use super::served::{Definition, Served};
use super::settings::Settings;
use crate::settings_file;

type Result<T> = std::result::Result<T, CatalogError>;
/// Changes when the file does.
type Stamp = (u64, u64, i64, i64);

pub struct Known {
    left_out: Vec<PathBuf>,
    files: HashMap<String, (Stamp, Result<Arc<Read>>)>,
}

struct Read {
    source: Digest,
    requires: Vec<Require>,
    /// Each with its lines.
    statements: Vec<(Opening, Range<usize>)>,
    has_a_theorem: bool,
    has_an_assumption: bool,
}

/// A file that is part of the catalog.
struct Member<'a> {
    path: &'a str,
    read: &'a Read,
    load_path: LoadPath,
}

impl Known {
    pub fn new(left_out: &[PathBuf]) -> Self {
        Self { left_out: left_out.into(), files: HashMap::new() }
    }

    /// Solutions that lie among the catalog's files are no part of it, unless they are the very files to be solved.
    fn without_solutions(&self, root: &Path, mut paths: Vec<(String, Stamp)>) -> Vec<(String, Stamp)> {
        let is_a_solution = |path: &str| {
            self.left_out.iter().any(|it| root.join(path).starts_with(it) && !root.starts_with(it))
        };
        let rocq = || paths.iter().map(|(path, _)| path.as_str()).filter(|path| is_rocq(path));
        let others = HashSet::<_>::from_iter(rocq().filter(|path| !is_a_solution(path)).map(file_of));
        if rocq().any(|path| is_a_solution(path) && others.contains(file_of(path))) {
            paths.retain(|(path, _)| !is_a_solution(path));
        }
        paths
    }
}

impl Reader for Known {
    fn read(&mut self, root: &Path, stored: &HashMap<HarnessId, Digest>) -> Result<Reading> {
        let root = &root.canonicalize().map_err(|cause| CatalogError::new(".", cause))?;
        let (settings, mut problems) = (settings_file::read(root, Settings::parse)?, Vec::new());
        let (sources, build_files): (Vec<_>, Vec<_>) = self
            .without_solutions(root, walk(root, &mut problems))
            .into_iter()
            .partition(|(path, _)| is_rocq(path));
        let texts = build_files
            .into_iter()
            .map(|(path, _)| read_whole(root, &path).map(|bytes| (path, decode_text(&bytes).into())));
        let mut groups = Groups::of(&texts.collect::<Result<_>>()?);
        problems.append(&mut groups.problems);

        let taken = sources.into_par_iter().filter(|(path, _)| settings.takes(path));
        let taken: Vec<_> =
            taken.filter_map(|(path, stamp)| Some((groups.load_path_of(&path)?, path, stamp))).collect();
        if taken.is_empty() {
            return Err(problems.pop().unwrap_or(CatalogError::new(
                "release.yaml",
                "it is missing, and there is no Rocq file either",
            )));
        }
        let read = |(_, path, stamp): &(_, String, Stamp)| {
            let unchanged = self.files.get(path).filter(|(known, _)| known == stamp);
            (
                path.clone(),
                unchanged.cloned().unwrap_or_else(|| {
                    (*stamp, read_whole(root, path).and_then(|bytes| Read::of(path, &bytes)))
                }),
            )
        };
        self.files = taken.par_iter().map(read).collect();
        let mut members = Vec::new();
        for (load_path, path, _) in &taken {
            match &self.files[path].1 {
                Ok(read) => members.push(Member { path, read, load_path: load_path.clone() }),
                Err(problem) => problems.push(problem.clone()),
            }
        }

        let mut listing = list(&members, &settings);
        let mut entries = BTreeMap::new();
        for member in members.iter().filter(|member| !member.read.statements.is_empty()) {
            let id = harness_of(member.path).map_err(|cause| cause.to_string());
            match id.and_then(|id| {
                if entries.contains_key(&id) { Err(format!("another file has the id {id}")) } else { Ok(id) }
            }) {
                Ok(id) => drop(entries.insert(id.clone(), entry(definition(id, member, &listing)))),
                Err(cause) => {
                    problems.push(CatalogError::new(member.path, cause));
                    listing.files.entry(member.path.into()).and_modify(|file| file.statements.clear());
                }
            }
        }
        Ok(Reading {
            layout: None,
            image: settings.image,
            listing: Document::of(&listing),
            problems,
            elsewhere: BTreeMap::new(),
            removed: stored.keys().filter(|id| !entries.contains_key(id)).cloned().collect(),
            changed: entries
                .into_values()
                .filter(|it| stored.get(&it.id) != Some(&it.definition.digest()))
                .collect(),
        })
    }
}

/// The Rocq files and the build files, in order.
fn walk(root: &Path, problems: &mut Vec<CatalogError>) -> Vec<(String, Stamp)> {
    let entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for entry in entries.filter_entry(|entry| !is_passed_over(&entry.file_name().to_string_lossy())) {
        let (path, metadata) = match entry {
            Ok(entry) => (entry.path().to_owned(), entry.metadata()),
            Err(error) => (error.path().unwrap_or(root).to_owned(), Err(error)),
        };
        let path = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned();
        match metadata {
            Err(cause) => problems.push(CatalogError::new(&path, cause)),
            Ok(file) if file.is_dir() || !is_rocq(&path) && !BUILD_FILES.contains(&file_of(&path)) => {}
            Ok(file) if !file.is_file() => {
                problems.push(CatalogError::new(&path, "links and special files are not read"))
            }
            Ok(_) if !is_plain_path(&path) => problems.push(CatalogError::new(
                &path,
                "its path is too long, or has a quote, a backslash or a control character",
            )),
            Ok(file) => found.push((path, (file.ino(), file.len(), file.ctime(), file.ctime_nsec()))),
        }
    }
    found
}

fn read_whole(root: &Path, path: &str) -> Result<Vec<u8>> {
    let (file, failed) = (root.join(path), |cause| CatalogError::new(path, cause));
    if file.metadata().map_err(failed)?.len() > MAX_FILE.as_u64() {
        return Err(CatalogError::new(path, format!("it is larger than {MAX_FILE}")));
    }
    fs::read(file).map_err(failed)
}

impl Read {
    fn of(path: &str, bytes: &[u8]) -> Result<Arc<Self>> {
        if let Some(cause) = why_unreadable(bytes) {
            return Err(CatalogError::new(path, cause));
        }
        let (outline, mut seen) = (Outline::of(bytes), HashSet::new());
        let distinct = Vec::from_iter(outline.statements().into_iter().filter(|it| seen.insert(it.id())));
        let lines = outline.lines_of(&distinct);
        Ok(Arc::new(Self {
            source: Digest::of(bytes),
            requires: scan(bytes, false).requires,
            statements: distinct.into_iter().zip(lines).collect(),
            has_a_theorem: outline.has_a_theorem(),
            has_an_assumption: outline.has_an_assumption(),
        }))
    }
}

fn list(members: &[Member], settings: &Settings) -> Listing {
    let modules = Vec::from_iter(members.iter().map(|it| it.load_path.module_of(it.path)));
    let resolver = Resolver::new(members.iter().map(|it| it.path).zip(modules.iter().map(String::as_str)));
    let needs: Vec<_> =
        members.par_iter().map(|it| resolver.needs(it.path, &it.load_path, &it.read.requires)).collect();
    let loaded = HashSet::<_>::from_iter(needs.iter().flatten().copied());

    let mut listing = Listing {
        files: BTreeMap::new(),
        load_paths: Vec::new(),
        axioms: settings.axioms.clone(),
        limits: settings.limits,
        author: None,
    };
    for ((index, Member { path, read, load_path }), needs) in members.iter().enumerate().zip(needs) {
        let known = listing.load_paths.iter().rposition(|known| known == load_path);
        listing.load_paths.extend(known.is_none().then(|| load_path.clone()));
        let is_a_library = read.statements.is_empty() && (!read.has_a_theorem || loaded.contains(&index));
        let listed = Listed {
            source: read.source,
            load_path: known.unwrap_or(listing.load_paths.len() - 1),
            needs: needs.into_iter().map(|need| members[need].path.into()).collect(),
            statements: read.statements.iter().map(|(opening, _)| opening.id()).collect(),
            is_common_ground: is_a_library && read.has_an_assumption,
            basis: read.source,
        };
        listing.files.insert(path.to_string(), listed);
    }

    let ground = listing
        .files
        .iter()
        .filter(|(_, file)| file.is_common_ground)
        .map(|(path, _)| path.as_str())
        .collect();
    let common = Digest::of_json(&(
        &ground,
        listing.digest_of(&listing.closure(Vec::clone(&ground))),
        listing.axioms.all(),
    ));
    let basis = |(path, file): (&String, &Listed)| {
        (!file.statements.is_empty())
            .then(|| Digest::of_json(&(path, common, listing.digest_of(&listing.closure([path.as_str()])))))
    };
    let bases: Vec<_> = listing.files.par_iter().map(basis).collect();
    listing.files.values_mut().zip(bases).for_each(|(file, basis)| file.basis = basis.unwrap_or(file.basis));
    listing
}

fn definition(id: HarnessId, Member { path, read, .. }: &Member, listing: &Listing) -> Definition {
    let statement = |(opening, _): &(Opening, _)| {
        let kind = if opening.sort == Sort::Theorem { Kind::Theorem } else { Kind::Definition };
        Statement::new(id.statement(opening.id()), opening.name.clone(), path.to_string(), kind)
    };
    Definition {
        statements: read.statements.iter().map(statement).collect(),
        lines: read.statements.iter().map(|(_, lines)| lines.clone()).collect(),
        path: path.to_string(),
        sources: listing.files[*path].basis,
        id,
    }
}

fn entry(definition: Definition) -> HarnessEntry {
    let entry = |statement: &Statement| StatementEntry::open(statement.clone(), definition.sources);
    HarnessEntry {
        statements: definition.statements.iter().map(entry).collect(),
        definition: Document::of(&definition),
        summary: Document::of(&()),
        id: definition.id,
        sources: definition.sources,
    }
}

/// A project of one file, with the default settings. It is no catalog's, and only `author` trusts it.
pub fn own_challenge(text: &str, author: &AccountName) -> std::result::Result<Box<dyn Harness>, Refusal> {
    const PATH: &str = "Challenge.v";
    const MAX_OPEN: usize = 1000;
    if text.len() as u64 > MAX_FILE.as_u64() {
        return Err(Refusal::too_large(format!("the challenge is larger than {MAX_FILE}")));
    }
    if Outline::of(text.as_bytes()).each_opening().nth(MAX_OPEN).is_some() {
        return Err(Refusal::too_large(format!("a challenge can leave at most {MAX_OPEN} things admitted")));
    }
    let read = Read::of(PATH, text.as_bytes()).map_err(Refusal::new)?;
    if read.statements.is_empty() {
        return Err(Refusal::new("the challenge has no theorem that ends in `Admitted`"));
    }
    let member = [Member { path: PATH, read: &read, load_path: LoadPath::default() }];
    let listing =
        Listing { author: Some(Digest::of(author.as_str())), ..list(&member, &Settings::default()) };
    let definition = definition(harness_of(PATH).map_err(Refusal::new)?, &member[0], &listing);
    Ok(Box::new(Served { definition, listing }))
}

/// What a service with no catalog has.
pub fn empty() -> Reading {
    let (layout, image, problems, elsewhere, removed, changed) = Default::default();
    Reading {
        layout,
        image,
        listing: Document::of(&list(&[], &Settings::default())),
        problems,
        elsewhere,
        removed,
        changed,
    }
}
