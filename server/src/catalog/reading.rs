//! Reads the parts of a catalog that differ from what is stored.

use std::collections::HashMap;
use std::path::Path;

use proofhouse_core::catalog::{Catalog, CatalogError, Harness, Layout, Project, Stamp};
use proofhouse_core::index::Listing;
use proofhouse_core::{Digest, HarnessId};
use rayon::prelude::*;

type Result<T> = std::result::Result<T, CatalogError>;

/// What each part read as, and the stamp that it had just before.
#[derive(Default)]
pub struct Known {
    projects: HashMap<String, (Stamp, Result<Project>)>,
    harnesses: HashMap<HarnessId, (Stamp, Result<Digest>)>,
}

pub struct Reading {
    pub known: Known,
    pub layout: Option<Layout>,
    pub image: Option<String>,
    pub listing: Listing,
    pub problems: Vec<CatalogError>,
    pub changed: Vec<(Harness, Digest)>,
    pub removed: Vec<HarnessId>,
}

pub fn read(root: &Path, before: Known, stored: &HashMap<HarnessId, Digest>) -> Result<Reading> {
    let catalog = Catalog::open(root)?;
    let shared = catalog.shared()?;
    let read_project = |name: &String| {
        let stamp = catalog.project_stamp(name);
        let unchanged = before.projects.get(name).filter(|(known, _)| *known == stamp);
        (name.clone(), unchanged.cloned().unwrap_or_else(|| (stamp, catalog.project(name))))
    };
    let projects: HashMap<_, _> = catalog.projects.par_iter().map(read_project).collect();

    let read_harness = |id: &HarnessId| {
        let stamp = catalog.harness_stamp(id, &shared, projects[id.project()].0);
        // Another server may have stored another version meanwhile.
        let is_stored = |digest: &Result<Digest>| digest.as_ref().ok() == stored.get(id);
        if let Some(unchanged) =
            before.harnesses.get(id).filter(|(known, digest)| *known == stamp && is_stored(digest))
        {
            return ((id.clone(), unchanged.clone()), None);
        }
        let harness = catalog.harness(id, &shared);
        let digest = harness.as_ref().map(Digest::of_json).map_err(Clone::clone);
        let changed = harness.ok().zip(digest.clone().ok()).filter(|_| !is_stored(&digest));
        ((id.clone(), (stamp, digest)), changed)
    };
    let (harnesses, changed): (HashMap<_, _>, Vec<_>) =
        catalog.harnesses.par_iter().map(read_harness).unzip();

    let mut problems = catalog.misnamed.clone();
    problems.extend(catalog.harnesses.iter().filter_map(|id| harnesses[id].1.clone().err()));
    if harnesses.values().all(|(_, digest)| digest.is_err()) {
        let none = CatalogError { path: "projects".into(), cause: "there is no harness in it".into() };
        return Err(problems.into_iter().next().unwrap_or(none));
    }
    problems.extend(catalog.projects.iter().filter_map(|name| projects[name].1.clone().err()));
    let listed =
        projects.iter().map(|(name, (_, project))| (name.clone(), project.clone().unwrap_or_default()));
    Ok(Reading {
        listing: Listing::new(&catalog, listed.collect()),
        changed: changed.into_iter().flatten().collect(),
        removed: stored
            .keys()
            .filter(|id| harnesses.get(id).is_none_or(|(_, digest)| digest.is_err()))
            .cloned()
            .collect(),
        known: Known { projects, harnesses },
        layout: catalog.layout,
        image: catalog.image,
        problems,
    })
}
