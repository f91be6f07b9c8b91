//! A catalog: the trusted folder of statements.

mod harness;
mod layout;
mod sources;
mod statement;

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

pub use layout::Layout;
pub use sources::{Sources, parse_allowed_axioms};
pub use statement::{Kind, Statement, Status};

use crate::upload::is_litter;
use crate::{Digest, Files, HarnessId, is_rocq_identifier, parse_yaml};

pub const ALLOWED_AXIOMS: &str = "toolchain/allowed-axioms.txt";
const RELEASE: &str = "release.yaml";

/// A file of the catalog that cannot be used, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct CatalogError {
    pub path: String,
    pub cause: String,
}

fn problem(path: &str, cause: impl ToString) -> CatalogError {
    CatalogError { path: path.into(), cause: cause.to_string() }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Harness {
    pub id: HarnessId,
    pub sources: Sources,
    /// In table order.
    pub statements: Vec<Statement>,
    /// The proofs that the catalog holds, by path from the harness's proof folder.
    pub proofs: Files,
}

#[derive(Deserialize)]
struct Release {
    namespace: Option<String>,
}

/// An opened catalog. Harnesses are read one by one, so that a bad one does not hide the others.
pub struct Catalog {
    root: PathBuf,
    layout: Layout,
    /// The part of their sources that all harnesses have in common.
    shared: Sources,
}

impl Catalog {
    pub fn open(root: &Path) -> Result<Self, CatalogError> {
        let release: Release = parse_yaml(&read(root, RELEASE)?).map_err(|cause| problem(RELEASE, cause))?;
        let namespace = release.namespace.unwrap_or_else(|| "OssFuzzTheorems".into());
        // The prime is kept for the wrapper's own logical path.
        if !is_rocq_identifier(&namespace) || namespace.contains('\'') {
            return Err(problem(
                RELEASE,
                format!("the namespace {namespace:?} must be letters, digits and `_`"),
            ));
        }
        let axioms = read(root, ALLOWED_AXIOMS)?;
        if parse_allowed_axioms(&axioms).is_empty() {
            return Err(problem(ALLOWED_AXIOMS, "it names no axiom"));
        }
        let files = hash_folder(root, "theories", &[])?
            .into_iter()
            .map(|(path, digest)| (format!("theories/{path}"), digest));
        let shared = Sources { namespace, files: files.collect(), allowed_axioms: Digest::of(axioms) };
        Ok(Self { root: root.into(), layout: find_layout(root), shared })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Every harness, in table order.
    pub fn harnesses(&self) -> Vec<Result<Harness, CatalogError>> {
        let folders = WalkDir::new(self.root.join("projects")).min_depth(2).max_depth(2).sort_by_file_name();
        let folders: Vec<_> = folders.into_iter().flatten().map(walkdir::DirEntry::into_path).collect();
        let read = |folder: &PathBuf| {
            let path = folder.strip_prefix(&self.root).unwrap_or(folder).to_string_lossy();
            let id = path.trim_start_matches("projects/").parse().map_err(|cause| problem(&path, cause))?;
            self.harness(&id)
        };
        folders.par_iter().filter(|folder| folder.join("harness.yaml").is_file()).map(read).collect()
    }

    pub fn harness(&self, id: &HarnessId) -> Result<Harness, CatalogError> {
        let folder = format!("projects/{id}");
        let facts = format!("{folder}/harness.yaml");
        let statements = harness::parse(id, &self.shared.namespace, &read(&self.root, &facts)?)
            .map_err(|cause| problem(&facts, cause))?;
        // Contributors write to the first two, so building the statements must never see them.
        let own =
            hash_folder(&self.root, &folder, &["proofs", "counterexamples", "harness.yaml", "README.md"])?;
        let mut sources = self.shared.clone();
        sources.files.extend(own.into_iter().map(|(path, digest)| (format!("{folder}/{path}"), digest)));
        let proofs = hash_folder(&self.root, &self.layout.proofs(id), &[])?;
        Ok(Harness { id: id.clone(), sources, statements, proofs })
    }
}

fn read(root: &Path, path: &str) -> Result<Vec<u8>, CatalogError> {
    fs::read(root.join(path)).map_err(|cause| problem(path, cause))
}

fn find_layout(root: &Path) -> Layout {
    let holds_a_file = |folder: &&str| {
        WalkDir::new(root.join(folder)).into_iter().flatten().any(|entry| entry.file_type().is_file())
    };
    if ["proofs", "counterexamples", "findings", "patches"].iter().any(holds_a_file) {
        return Layout::TopLevel;
    }
    let entries = WalkDir::new(root.join("projects")).min_depth(3).max_depth(3).into_iter().flatten();
    let mut folders = entries.filter(|entry| entry.file_type().is_dir());
    if folders.any(|folder| folder.file_name() == "proofs" || folder.file_name() == "counterexamples") {
        Layout::InHarness
    } else {
        Layout::TopLevel
    }
}

/// The files under a folder, which may be absent, less its entries that are named in `skip`.
fn hash_folder(root: &Path, folder: &str, skip: &[&str]) -> Result<Files, CatalogError> {
    let top = root.join(folder);
    let mut files = Files::new();
    if !top.exists() {
        return Ok(files);
    }
    // `theories` may be a link, to share it between catalogs. A contributor's folder must lead nowhere else.
    let is_in_place = |root: PathBuf| top.canonicalize().is_ok_and(|real| real == root.join(folder));
    if folder != "theories" && !root.canonicalize().is_ok_and(is_in_place) {
        return Err(problem(folder, "links and special files are not read"));
    }
    let wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !(is_litter(&name) || entry.depth() == 1 && skip.contains(&&*name))
    };
    for entry in WalkDir::new(&top).min_depth(1).into_iter().filter_entry(wanted) {
        let entry = entry.map_err(|cause| problem(folder, cause))?;
        let path = entry.path().strip_prefix(&top).unwrap_or(entry.path()).to_string_lossy();
        let failed = |cause: &dyn ToString| problem(&format!("{folder}/{path}"), cause.to_string());
        if entry.file_type().is_file() {
            let digest =
                fs::File::open(entry.path()).and_then(Digest::of_reader).map_err(|cause| failed(&cause))?;
            files.insert(path.into_owned(), digest);
        } else if !entry.file_type().is_dir() {
            return Err(failed(&"links and special files are not read"));
        }
    }
    Ok(files)
}
