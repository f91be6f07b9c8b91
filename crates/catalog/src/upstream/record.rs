//! This format's part of a job.

use std::collections::BTreeMap;

use anyhow::Result;
use proofhouse_core::engine::Engine;
use proofhouse_core::finding::Build;
use proofhouse_core::{
    Claim, ClaimKind, FiledClaim, Files, Filing, FormatName, HarnessId, Job, Kind, Policy, StatementName,
    Status, ToolchainName,
};
use proofhouse_rocq::Rocq;
use proofhouse_runs::{Runs, Target};
use proofhouse_smt::Smt;
use proofhouse_units::UnitProofs;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Layout;
use super::names::proof_digest;
use super::sources::{Sources, status_given};
use super::targets::{run_sources, target};
use super::tree::Harness;

pub const NAME: FormatName = FormatName::new("upstream");

/// It is stored, so its JSON form is a format.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub sources: Sources,
    /// For each claim of a counterexample: what is to be run, or why no run can decide it.
    pub targets: BTreeMap<StatementName, Result<Target, String>>,
    /// For each claim: the published builds that its statement is about.
    #[serde(default)]
    pub builds: BTreeMap<StatementName, Vec<Build>>,
    /// The layout that the files were sent in, which messages use to name them.
    pub layout: Layout,
}

/// A job's claims are all counterexamples, or none is.
pub fn kind_of(job: &Job) -> ClaimKind {
    job.claims.first().map_or(ClaimKind::Proves, |claim| claim.kind)
}

impl Record {
    pub fn of(job: &Job) -> Result<Self> {
        Ok(Self::deserialize(&job.record)?)
    }

    pub fn new(harness: &Harness, claims: &[Claim], layout: Layout) -> Self {
        let ids = || claims.iter().map(|claim| &claim.statement);
        let are_runs = claims.iter().any(|claim| claim.kind == ClaimKind::Counterexample);
        Self {
            sources: harness.sources.clone(),
            targets: ids().filter(|_| are_runs).map(|id| (id.name.clone(), target(harness, id))).collect(),
            builds: ids().map(|id| (id.name.clone(), harness.builds_of(id))).collect(),
            layout,
        }
    }

    pub fn into_job(self, harness: &HarnessId, claims: Vec<Claim>, files: Files, policy: Policy) -> Job {
        let Ok(Value::Object(record)) = serde_json::to_value(self) else {
            unreachable!("it is a struct of plain data")
        };
        Job {
            format: NAME,
            harness: harness.clone(),
            claims,
            files,
            binaries: Files::new(),
            obstacle: None,
            policy,
            record,
        }
    }

    pub fn toolchain(&self, claims: ClaimKind) -> ToolchainName {
        let engine = match (claims, self.sources.kind_of_code()) {
            (ClaimKind::Counterexample, _) => return ToolchainName::usual(&Runs::NAME),
            (_, None) => Rocq::NAME,
            (_, Some(Kind::Smt)) => Smt::NAME,
            (_, Some(_)) => UnitProofs::NAME,
        };
        ToolchainName { engine, image: self.sources.image.clone() }
    }

    pub fn gives(&self, claim: &Claim) -> Status {
        status_given(claim.kind, self.sources.kind_of_code().as_ref())
    }

    pub fn filing(&self, job: &Job) -> Filing {
        let sources = self.sources.digest();
        let filed = |claim: &Claim| FiledClaim {
            sources: self
                .targets
                .get(&claim.statement.name)
                .map_or(sources, |target| run_sources(target, sources)),
            proof: proof_digest(claim, &job.files),
            gives: self.gives(claim),
        };
        Filing { toolchain: self.toolchain(kind_of(job)), claims: job.claims.iter().map(filed).collect() }
    }
}
