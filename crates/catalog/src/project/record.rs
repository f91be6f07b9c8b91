//! This format's part of a job.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use proofhouse_core::engine::Engine;
use proofhouse_core::{
    Claim, Digest, FiledClaim, Files, Filing, HarnessId, Job, Policy, Problem, Stake, Status, ToolchainName,
};
use proofhouse_rocq::{ProjectFile, Rocq, Solution, Spec};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::listing::Listing;
use super::names::NAME;

/// It is stored, and receipts hold it, so its JSON form is a format.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub solution: Solution,
    pub trusted: Files,
    /// Those files of the catalog that the submitted ones name.
    pub imported: BTreeSet<String>,
    /// The catalog's share of each verdict's basis.
    pub sources: Digest,
}

impl Record {
    pub fn of(job: &Job) -> Result<Self> {
        Ok(Self::deserialize(&job.record)?)
    }

    /// `kept` is as in a [`Solution`].
    pub fn new(
        listing: &Listing,
        challenge: &str,
        imported: BTreeSet<String>,
        kept: Option<Vec<String>>,
    ) -> Result<Self> {
        let sources = listing
            .files
            .get(challenge)
            .with_context(|| format!("{challenge} has just left the catalog"))?
            .basis;
        let own = listing.closure([challenge]);
        let all = listing
            .closure(imported.iter().chain(kept.iter().flatten()).map(String::as_str).chain([challenge]));
        let used = Vec::from_iter(BTreeSet::from_iter(all.iter().map(|path| listing.files[*path].load_path)));
        let file = |path: &&str| {
            let listed = &listing.files[*path];
            let load_path = used.partition_point(|index| *index < listed.load_path);
            (
                path.to_string(),
                ProjectFile { load_path, grants: listed.is_common_ground || own.contains(path) },
            )
        };
        let solution = Solution {
            challenge: challenge.into(),
            files: all.iter().map(file).collect(),
            load_paths: used.iter().map(|index| listing.load_paths[*index].clone()).collect(),
            axioms: listing.axioms.clone(),
            kept,
            author: listing.author,
        };
        let trusted = all.iter().map(|path| (path.to_string(), listing.files[*path].source)).collect();
        Ok(Self { solution, trusted, imported, sources })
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

    pub fn filing(&self, job: &Job) -> Filing {
        let files = Digest::of_json(&job.files);
        let filed = |claim| FiledClaim {
            sources: self.sources,
            proof: Digest::of_json(&(claim, files)),
            gives: Status::Proved,
        };
        Filing {
            toolchain: ToolchainName::usual(&Rocq::NAME),
            claims: job.claims.iter().map(filed).collect(),
        }
    }

    pub fn into_problem(self, job: &Job) -> Problem {
        // All claims are in one file, so none has any of its own.
        let stake = || Stake { gives: Status::Proved, identity: Files::new(), report: Default::default() };
        Problem {
            harness: job.harness.clone(),
            toolchain: ToolchainName::usual(&Rocq::NAME),
            claims: job.claims.clone(),
            stakes: job.claims.iter().map(|claim| (claim.statement.name.clone(), stake())).collect(),
            trusted: self.trusted,
            harness_folder: self.solution.challenge.clone(),
            files: job.files.clone(),
            submitted_folder: String::new(),
            is_about_code: false,
            policy: job.policy,
            spec: Box::new(Spec::Solution(self.solution)),
        }
    }
}
