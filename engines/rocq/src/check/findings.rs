//! What a project is told of an accepted refutation.

use std::collections::BTreeMap;

use proofhouse_core::finding::FindingReport;
use proofhouse_core::upload::PROOF_FILE;
use proofhouse_core::{Claim, ClaimKind, Job, Judgement, StatementName, Verdict};

pub fn of(job: &Job, judgements: &[Judgement]) -> BTreeMap<StatementName, FindingReport> {
    let accepted =
        job.claims.iter().zip(judgements).filter(|(_, judgement)| judgement.verdict() == Verdict::Accepted);
    let refutations = accepted.filter(|(claim, _)| claim.kind == ClaimKind::Refutes);
    refutations.map(|(claim, _)| (claim.statement.name.clone(), report(job, claim))).collect()
}

fn report(job: &Job, claim: &Claim) -> FindingReport {
    let folder = job.submitted_path(claim.statement.name.as_str());
    FindingReport {
        summary: format!("Rocq accepts a proof that {} is false.", claim.statement),
        steps: vec![
            format!(
                "In a checkout of the catalog, save the files in {folder}/, and unpack any archive beside that folder."
            ),
            format!("Run `proofhouse check --catalog . {folder}`. The refutation is accepted."),
            format!(
                "Read the theorem {} in Refutation.v, and the statement in projects/{}/Statements.v.",
                claim.theorem(),
                job.harness
            ),
        ],
        ..FindingReport::about(job, claim, |name| [PROOF_FILE, "Refutation.v"].contains(&name))
    }
}
