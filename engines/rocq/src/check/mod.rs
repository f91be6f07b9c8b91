//! The check of one submission, from its sources to a judgement for each claim.

mod batches;
mod blame;
mod build;
mod compile_errors;
mod failures;
mod forecast;
mod goals;
mod graph;
mod libraries;
mod run;
pub mod solution;
mod sources;
mod statements;
mod theories;
mod timing;

use anyhow::Result;
use proofhouse_core::finding::FindingReport;
use proofhouse_core::step::Steps;
use proofhouse_core::{ClaimKind, Report, Verdict};

use crate::spec::Problem;
use crate::specs::Specs;
use failures::Failures;
use graph::Graph;
use libraries::Libraries;
use run::Run;
use statements::Statements;

pub async fn check(problem: &Problem, specs: &Specs, steps: &mut impl Steps) -> Result<Report> {
    let mut failures = Failures::new(&problem.claims);
    let files = sources::read(problem, steps, &mut failures).await?;
    if let Some(judgements) = failures.of_every_claim() {
        return Ok(Report { judgements, ..Report::default() });
    }

    let own = format!("{}.", problem.spec.namespace);
    let mut libraries = Libraries::new(specs, |name| name.starts_with(&own));
    let mut statements = Statements::build(problem, specs, &mut libraries, steps, &mut failures).await?;
    if specs.checker.exporter.is_some() {
        statements.audit(problem, specs, &libraries, steps, &mut failures).await?;
    }
    let graph = Graph::new(problem, files, &statements, &steps.past_usage().await?, &mut failures);
    let mut report =
        Run::new(problem, specs, &statements, &graph, libraries, failures).complete(steps).await?;

    for (claim, judgement) in problem.claims.iter().zip(&report.judgements) {
        if claim.kind == ClaimKind::Refutes && judgement.verdict() == Verdict::Accepted {
            let summary = format!("Rocq accepts a proof that {} is false.", claim.statement);
            let finding = FindingReport { summary, ..problem.stake(claim).report.clone() };
            report.details.entry(claim.statement.name.clone()).or_default().finding = Some(finding);
        }
    }
    Ok(Report { build_problem: statements.flaw, is_screened: true, ..report })
}
