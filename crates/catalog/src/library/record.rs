//! These formats' part of a job.

use anyhow::Result;
use proofhouse_core::finding::FindingReport;
use proofhouse_core::{
    Claim, Digest, FiledClaim, Files, Filing, Job, Problem, Stake, StatementId, ToolchainName,
};
use serde::{Deserialize, Serialize};

use super::language::Language;

/// It is stored, so its JSON form is a format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record<L> {
    /// All that the catalog has, its code too.
    pub catalog: Files,
    pub spec: L,
}

impl<L: Language> Record<L> {
    pub fn of(job: &Job) -> Result<Self> {
        Ok(Self::deserialize(&job.record)?)
    }

    fn part(&self, is_code: bool) -> Files {
        let wanted = self.catalog.iter().filter(|(path, _)| self.spec.code().contains(*path) == is_code);
        wanted.map(|(path, blob)| (path.clone(), *blob)).collect()
    }

    pub fn code(&self) -> Files {
        self.part(true)
    }

    /// The catalog's share of each verdict's basis.
    pub fn sources(&self) -> Digest {
        Digest::of_json(&(self.part(false), self.spec.settings()))
    }

    /// What identifies the check of a statement, with `changed` in the place of the catalog's code.
    pub fn proofs(&self, changed: &Files) -> impl Fn(&StatementId) -> Digest + use<L> {
        let code = Digest::of_json(&self.spec.scrutiny().applied(&self.code(), changed));
        move |statement| Digest::of_json(&(statement, code))
    }

    pub fn filing(&self, job: &Job) -> Filing {
        let (sources, proof) = (self.sources(), self.proofs(&job.files));
        let filed = |claim: &Claim| FiledClaim { sources, proof: proof(&claim.statement), gives: L::GIVES };
        Filing { toolchain: ToolchainName::usual(&L::ENGINE), claims: job.claims.iter().map(filed).collect() }
    }

    pub fn into_problem(self, job: &Job) -> Problem {
        let stake = |Claim { statement, .. }: &Claim| {
            let steps = vec![
                format!(
                    "In a checkout of the catalog, run `proofhouse check --catalog . --statement {statement}`. It prints the trace."
                ),
                L::TO_REPRODUCE.into(),
            ];
            let report = FindingReport { steps, ..FindingReport::default() };
            (statement.name.clone(), Stake { gives: L::GIVES, identity: Files::new(), report })
        };
        Problem {
            harness: job.harness.clone(),
            toolchain: ToolchainName::usual(&L::ENGINE),
            claims: job.claims.clone(),
            stakes: job.claims.iter().map(stake).collect(),
            trusted: self.catalog,
            harness_folder: String::new(),
            files: job.files.clone(),
            submitted_folder: String::new(),
            is_about_code: true,
            policy: job.policy,
            spec: Box::new(self.spec),
        }
    }
}
