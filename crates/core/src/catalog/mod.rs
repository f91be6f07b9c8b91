//! A catalog: the trusted folder of statements.

mod committed;
mod contribution;
mod counterexamples;
mod dune;
mod facts;
mod fingerprints;
mod folder;
mod harness;
mod layout;
mod meaning;
mod project;
mod sources;
mod statement;
mod tasks;

use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use committed::Committed;
pub use contribution::{PathClass, SharedFile};
pub use counterexamples::{CommittedCounterexamples, Expectation, settled_by};
pub use facts::{BuildCounts, Facts};
pub use folder::Stamp;
pub use harness::{Harness, Shared};
pub use layout::Layout;
pub use project::{Archive, Project};
pub use sources::{Pin, Sources, parse_allowed_axioms};
pub use statement::{Kind, Statement, Status};
pub use tasks::{ExtraCheck, Fuzzing, Lemma, Task, UnitProof};

use crate::HarnessId;
use crate::names::is_namespace;
use fingerprints::Fingerprints;
use folder::Folder;

pub const ALLOWED_AXIOMS: &str = "toolchain/allowed-axioms.txt";
pub const RELEASE: &str = "release.yaml";

/// A file of the catalog that cannot be used, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, ToSchema)]
#[error("{path}: {cause}")]
pub struct CatalogError {
    pub path: String,
    pub cause: String,
}

type Result<T> = std::result::Result<T, CatalogError>;

pub(crate) fn problem(path: &str, cause: impl ToString) -> CatalogError {
    CatalogError { path: path.into(), cause: cause.to_string().replace('\0', "") }
}

#[derive(Deserialize)]
struct Release {
    namespace: Option<String>,
    images: Option<Images>,
}

#[derive(Deserialize)]
struct Images {
    checker: Option<String>,
}

/// An opened catalog. Harnesses are read one by one, so that a bad one does not hide the others.
pub struct Catalog {
    root: Folder,
    namespace: String,
    /// The checker image that `release.yaml` pins.
    pub image: Option<String>,
    /// `None` if nothing in the tree tells.
    pub layout: Option<Layout>,
    pub projects: Vec<String>,
    /// In table order.
    pub harnesses: Vec<HarnessId>,
    /// Folders that hold a `harness.yaml`, but whose name is no harness's.
    pub misnamed: Vec<CatalogError>,
    fingerprints: Fingerprints,
}

impl Catalog {
    pub fn open(root: &Path) -> Result<Self> {
        let root = Folder::new(root);
        let release: Release = root.yaml(RELEASE)?;
        let namespace = release.namespace.unwrap_or_else(|| "OssFuzzTheorems".into());
        if !is_namespace(&namespace) {
            return Err(problem(
                RELEASE,
                format!("the namespace {namespace:?} must be letters, digits and `_`"),
            ));
        }
        let projects = root.folders("projects");
        let (fingerprints, found) =
            rayon::join(|| Fingerprints::read(&root), || find_harnesses(&root, &projects));
        let (harnesses, misnamed) = found;
        Ok(Self {
            layout: Layout::find(&root, &harnesses),
            image: release.images.and_then(|images| images.checker),
            fingerprints: fingerprints?,
            root,
            namespace,
            projects,
            harnesses,
            misnamed,
        })
    }

    /// A file's text, if the catalog has the file.
    pub(crate) fn text(&self, path: &str) -> Option<String> {
        self.root.text(path).ok()
    }
}

fn find_harnesses(root: &Folder, projects: &[String]) -> (Vec<HarnessId>, Vec<CatalogError>) {
    let of_project = |project: &String| {
        let names = root.folders(&format!("projects/{project}")).into_iter();
        let paths = names.map(|name| (format!("projects/{project}/{name}"), name));
        let harnesses = paths.filter(|(path, _)| root.has(&format!("{path}/harness.yaml")));
        Vec::from_iter(
            harnesses
                .map(|(path, name)| HarnessId::new(project, &name).map_err(|cause| problem(&path, cause))),
        )
    };
    projects
        .par_iter()
        .flat_map_iter(of_project)
        .partition_map(|found| found.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left))
}
