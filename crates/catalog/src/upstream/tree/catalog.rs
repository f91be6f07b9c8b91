use std::path::Path;

use proofhouse_core::HarnessId;
use proofhouse_core::catalog::CatalogError;
use rayon::prelude::*;
use serde::Deserialize;

use super::fingerprints::Fingerprints;
use crate::upstream::Layout;
use crate::upstream::folder::{Folder, Result};
use crate::upstream::names::{RELEASE, harness_id, is_namespace};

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
    pub(super) root: Folder,
    pub(super) namespace: String,
    /// The checker image that `release.yaml` pins.
    pub image: Option<String>,
    /// `None` if nothing in the tree tells.
    pub layout: Option<Layout>,
    pub projects: Vec<String>,
    /// In table order.
    pub harnesses: Vec<HarnessId>,
    /// Folders that hold a `harness.yaml`, but whose name is no harness's.
    pub misnamed: Vec<CatalogError>,
    pub(super) fingerprints: Fingerprints,
}

impl Catalog {
    pub fn open(root: &Path) -> Result<Self> {
        let root = Folder::new(root);
        let release: Release = root.yaml(RELEASE)?;
        let namespace = release.namespace.unwrap_or_else(|| "OssFuzzTheorems".into());
        if !is_namespace(&namespace) {
            return Err(CatalogError::new(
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
    pub fn text(&self, path: &str) -> Option<String> {
        self.root.text(path).ok()
    }
}

fn find_harnesses(root: &Folder, projects: &[String]) -> (Vec<HarnessId>, Vec<CatalogError>) {
    let of_project =
        |project: &String| {
            let names = root.folders(&format!("projects/{project}")).into_iter();
            let paths = names.map(|name| (format!("projects/{project}/{name}"), name));
            let harnesses = paths.filter(|(path, _)| root.has(&format!("{path}/harness.yaml")));
            Vec::from_iter(harnesses.map(|(path, name)| {
                harness_id(project, &name).map_err(|cause| CatalogError::new(&path, cause))
            }))
        };
    projects
        .par_iter()
        .flat_map_iter(of_project)
        .partition_map(|found| found.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left))
}
