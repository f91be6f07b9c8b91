//! A harness with the digests of its files: all that a submission to it needs.

use std::collections::BTreeMap;

use proofhouse_core::catalog::CatalogError;
use proofhouse_core::finding::Build;
use proofhouse_core::{Digest, Files, HarnessId, Statement, StatementId, StatementName};
use proofhouse_rocq::parse_allowed_axioms;
use serde::{Deserialize, Serialize};

use super::committed::Committed;
use super::counterexamples::CommittedCounterexamples;
use super::dune::DuneProject;
use super::{BuildCounts, Catalog};
use crate::upstream::Layout;
use crate::upstream::folder::{Result, Stamp};
use crate::upstream::names::ALLOWED_AXIOMS;
use crate::upstream::sources::Sources;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Harness {
    pub id: HarnessId,
    pub sources: Sources,
    pub builds: BuildCounts,
    /// The file of each build that is published.
    pub programs: BTreeMap<String, String>,
    /// In table order.
    pub statements: Vec<Statement>,
    /// The files of the proofs that the catalog holds, by path from the harness's proof folder.
    pub proofs: Files,
    pub committed: BTreeMap<StatementName, Committed>,
    #[serde(default, skip_serializing_if = "CommittedCounterexamples::is_empty")]
    pub committed_counterexamples: CommittedCounterexamples,
    /// In bytes, for the agreements whose memory budgets are their project's own.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub own_budgets: BTreeMap<StatementName, u64>,
}

impl Harness {
    /// The published builds that a statement is about.
    pub fn builds_of(&self, id: &StatementId) -> Vec<Build> {
        let build = |name: &String| {
            let file = self.programs.get(name)?;
            Some(Build {
                name: name.clone(),
                file: file.clone(),
                sha256: self.sources.binaries.get(file)?.sha256,
            })
        };
        let statement = self.statements.iter().filter(|statement| statement.id == *id);
        statement.flat_map(|statement| &statement.builds).filter_map(build).collect()
    }
}

/// The part of their sources that all harnesses have in common.
pub struct Shared {
    theories: Files,
    allowed_axioms: Digest,
    dune: Option<DuneProject>,
    stamp: Stamp,
}

impl Catalog {
    pub fn shared(&self) -> Result<Shared> {
        let axioms = self.root.read(ALLOWED_AXIOMS)?;
        if parse_allowed_axioms(&axioms).is_empty() {
            return Err(CatalogError::new(ALLOWED_AXIOMS, "it names no axiom"));
        }
        let (theories, allowed_axioms) = (self.root.hash_in_place("theories", &[])?, Digest::of(axioms));
        let dune = DuneProject::read(&self.root)?;
        let stamp = Stamp::of((&theories, allowed_axioms, &dune, &self.namespace, self.layout));
        Ok(Shared { theories, allowed_axioms, dune, stamp })
    }

    pub fn harness(&self, id: &HarnessId, shared: &Shared) -> Result<Harness> {
        let facts = self.facts(id)?;
        // Contributors write to the first two, so building the statements must never see them.
        let skip = ["proofs", "counterexamples", "harness.yaml", "README.md"];
        let mut files = self.root.hash_in_place(&format!("projects/{id}"), &skip)?;
        let (tasks, mut dune_project) = (self.tasks(id, &facts.statements)?, None);
        if tasks.is_empty() {
            files.extend(shared.theories.clone());
            if let Some(dune) = &shared.dune {
                dune_project = dune.narrow(&self.root, id, &mut files)?;
            }
        } else if facts.image.is_some() {
            let path = format!("projects/{id}/harness.yaml");
            return Err(CatalogError::new(&path, "`checker_image` is only for Rocq statements"));
        }
        let sources = Sources {
            namespace: self.namespace.clone(),
            files,
            dune_project,
            binaries: facts.binaries,
            allowed_axioms: shared.allowed_axioms,
            image: facts.image,
            tasks,
        };
        let proofs = self.root.hash(&self.layout.unwrap_or_default().proofs(id), &[])?;
        let committed = self.committed(id, &facts.statements, &proofs);
        Ok(Harness {
            id: id.clone(),
            committed_counterexamples: self.committed_counterexamples(id, &facts.statements)?,
            own_budgets: self.own_budgets(id, &facts.statements)?,
            sources,
            builds: facts.builds,
            programs: facts.programs,
            statements: facts.statements,
            proofs,
            committed,
        })
    }

    /// Stays the same only while [`Catalog::harness`] would. `project` is the [`Catalog::project_stamp`].
    pub fn harness_stamp(&self, id: &HarnessId, shared: &Shared, project: Stamp) -> Stamp {
        let contributed = (self.layout == Some(Layout::TopLevel)).then(|| {
            ["proofs", "counterexamples"].map(|folder| self.root.stamp(&format!("{folder}/{id}"), usize::MAX))
        });
        let own = self.root.stamp(&format!("projects/{id}"), usize::MAX);
        Stamp::of((shared.stamp, project, own, contributed, self.fingerprints.of_harness(id)))
    }
}
