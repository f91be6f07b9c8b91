use std::collections::HashMap;

use proofhouse_core::Owner;
use proofhouse_core::{Claim, Judgement};

/// The claims that can no longer be accepted. The first failure of each stands.
pub struct Failures {
    claims: Vec<Owner>,
    failed: HashMap<Owner, Judgement>,
}

pub fn owner_of(claim: &Claim) -> Owner {
    Owner::Statement(claim.statement.name.clone())
}

impl Failures {
    pub fn new(claims: &[Claim]) -> Self {
        Self { claims: claims.iter().map(owner_of).collect(), failed: HashMap::new() }
    }

    /// A failure in the library is a failure of every claim.
    pub fn record(&mut self, owner: &Owner, judgement: Judgement) {
        for claim in self.claims.iter().filter(|claim| *owner == Owner::Library || *claim == owner) {
            self.failed.entry(claim.clone()).or_insert_with(|| judgement.clone());
        }
    }

    /// Whether work on this owner's files can still change a verdict.
    pub fn is_open(&self, owner: &Owner) -> bool {
        match owner {
            Owner::Library => self.failed.len() < self.claims.len(),
            Owner::Statement(_) => !self.failed.contains_key(owner),
        }
    }

    /// Gives `goals` to the diagnostics that point into the file at `path`.
    pub fn add_goals(&mut self, path: &str, goals: &str) {
        let diagnostics = self.failed.values_mut().flat_map(Judgement::diagnostics_mut);
        for diagnostic in diagnostics.filter(|diagnostic| diagnostic.path.as_deref() == Some(path)) {
            diagnostic.goals = Some(goals.into());
        }
    }

    pub fn of(&self, claim: &Claim) -> Option<&Judgement> {
        self.failed.get(&owner_of(claim))
    }

    pub fn of_every_claim(&self) -> Option<Vec<Judgement>> {
        self.claims.iter().map(|claim| self.failed.get(claim).cloned()).collect()
    }
}
