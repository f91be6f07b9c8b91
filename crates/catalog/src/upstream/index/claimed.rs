//! The index of what a catalog's tree claims, with nothing compiled.

use std::collections::BTreeMap;

use proofhouse_core::catalog::{CatalogError, ProofPlace, Row};
use proofhouse_core::{Statement, Status};
use rayon::prelude::*;

use super::{Index, Listing};
use crate::upstream::Catalog;
use crate::upstream::sources::status_given;

impl Index {
    /// Also returns what is wrong with the tree. The rest of it is indexed all the same.
    pub fn claimed_by(catalog: &Catalog) -> (Self, Vec<CatalogError>) {
        let mut problems = catalog.misnamed.clone();
        let projects: Vec<_> =
            catalog.projects.par_iter().map(|name| (name.clone(), catalog.project(name))).collect();
        let projects = projects
            .into_iter()
            .map(|(name, project)| (name, project.map_err(|cause| problems.push(cause)).unwrap_or_default()));
        let listing = Listing::new(catalog, projects.collect());

        let (mut harnesses, mut rows) = (BTreeMap::new(), Vec::new());
        let read = |id| {
            let facts = catalog.facts(id)?;
            Ok((catalog.settled(id, &facts.statements)?, facts))
        };
        let facts: Vec<_> = catalog.harnesses.par_iter().map(read).collect();
        for (id, facts) in catalog.harnesses.iter().zip(facts) {
            let Ok((mut settled, facts)) = facts.map_err(|cause| problems.push(cause)) else { continue };
            harnesses.insert(id.clone(), facts.builds);
            for mut statement in facts.statements {
                if let Some(counterexample) = settled.remove(&statement.id.name) {
                    (statement.status, statement.detail) = (Status::Counterexample, Some(counterexample));
                }
                let proof = apply_proof(catalog, &mut statement)
                    .map_err(|cause| problems.push(cause))
                    .unwrap_or_default();
                rows.push(Row { statement, proof });
            }
        }
        (Self { layout: catalog.layout.unwrap_or_default(), listing, harnesses, rows }, problems)
    }
}

fn apply_proof(catalog: &Catalog, statement: &mut Statement) -> Result<Option<ProofPlace>, CatalogError> {
    let Some(file) = catalog.proof_file(&statement.id)? else { return Ok(None) };
    if !statement.status.takes_proofs() || statement.status == Status::Counterexample {
        let id = &statement.id;
        let folder = format!("{}/{}", catalog.layout.unwrap_or_default().proofs(&id.harness), id.name);
        return Err(CatalogError::new(
            &folder,
            format!("a statement with the status {} can have no proof", statement.status),
        ));
    }
    statement.status = status_given(file.claim.kind, Some(&statement.kind));
    statement.fingerprint = statement.fingerprint.or_else(|| file.fingerprint?.parse().ok());
    Ok(Some(ProofPlace::Repository))
}
