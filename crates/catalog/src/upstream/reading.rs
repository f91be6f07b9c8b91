//! Reads the parts of a catalog that differ from what is stored.

use std::collections::HashMap;
use std::path::Path;

use proofhouse_core::catalog::{CatalogError, Document, HarnessEntry, Reading, StatementEntry};
use proofhouse_core::format::Reader;
use proofhouse_core::{Digest, HarnessId, Statement, Status};
use rayon::prelude::*;

use super::folder::Stamp;
use super::index::Listing;
use super::names::proof_digest;
use super::sources::status_given;
use super::targets::{run_sources, target};
use super::tree::{Catalog, Harness, Project};

type Result<T> = std::result::Result<T, CatalogError>;

/// What each part read as, and the stamp that it had just self.
#[derive(Default)]
pub struct Known {
    projects: HashMap<String, (Stamp, Result<Project>)>,
    harnesses: HashMap<HarnessId, (Stamp, Result<Digest>)>,
}

impl Reader for Known {
    fn read(&mut self, root: &Path, stored: &HashMap<HarnessId, Digest>) -> Result<Reading> {
        let catalog = Catalog::open(root)?;
        let shared = catalog.shared()?;
        let read_project = |name: &String| {
            let stamp = catalog.project_stamp(name);
            let unchanged = self.projects.get(name).filter(|(known, _)| *known == stamp);
            (name.clone(), unchanged.cloned().unwrap_or_else(|| (stamp, catalog.project(name))))
        };
        let projects: HashMap<_, _> = catalog.projects.par_iter().map(read_project).collect();

        let read_harness = |id: &HarnessId| {
            let stamp = catalog.harness_stamp(id, &shared, projects[id.project()].0);
            // Another server may have stored another version meanwhile.
            let is_stored = |digest: &Result<Digest>| digest.as_ref().ok() == stored.get(id);
            if let Some(unchanged) =
                self.harnesses.get(id).filter(|(known, digest)| *known == stamp && is_stored(digest))
            {
                return ((id.clone(), unchanged.clone()), None);
            }
            let entry = catalog.harness(id, &shared).map(|harness| entry(&harness));
            let digest = entry.as_ref().map(|entry| entry.definition.digest()).map_err(Clone::clone);
            let changed = entry.ok().filter(|_| !is_stored(&digest));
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
        let listing = Document::of(&Listing::new(&catalog, listed.collect()));
        let removed = stored.keys().filter(|id| harnesses.get(id).is_none_or(|(_, digest)| digest.is_err()));
        let (removed, changed) = (removed.cloned().collect(), changed.into_iter().flatten().collect());
        *self = Self { projects, harnesses };
        Ok(Reading {
            elsewhere: Default::default(),
            layout: catalog.layout.map(|layout| layout.to_string()),
            image: catalog.image,
            listing,
            problems,
            changed,
            removed,
        })
    }
}

fn entry(harness: &Harness) -> HarnessEntry {
    let sources = harness.sources.digest();
    HarnessEntry {
        id: harness.id.clone(),
        definition: Document::of(harness),
        summary: Document::of(&harness.builds),
        sources,
        statements: harness
            .statements
            .iter()
            .map(|statement| statement_entry(harness, sources, statement))
            .collect(),
    }
}

fn statement_entry(
    harness: &Harness,
    sources: Digest,
    statement @ Statement { id, .. }: &Statement,
) -> StatementEntry {
    let (proof, counterexamples) = (harness.committed.get(&id.name), &harness.committed_counterexamples);
    let (counterexample, settled_by) =
        (counterexamples.folders.get(&id.name), counterexamples.settled.get(&id.name));
    let stated = proof.and_then(|proof| proof.stated).map(|claim| status_given(claim, Some(&statement.kind)));
    let claim = proof.map(|proof| proof.claim.as_ref());
    StatementEntry {
        statement: statement.clone(),
        claimed: stated.or(settled_by.map(|_| Status::Counterexample)).unwrap_or(statement.status),
        proof: claim.and_then(|claim| claim.ok()).map(|claim| proof_digest(claim, &harness.proofs)),
        counterexample: counterexample.and_then(|digest| digest.clone().ok()),
        counterexample_content: counterexamples.content_digest(id),
        refusal: claim
            .and_then(|claim| claim.err())
            .or(counterexample.and_then(|digest| digest.as_ref().err()))
            .cloned(),
        run_sources: run_sources(&target(harness, id), sources),
        settled_by: settled_by.cloned(),
    }
}
