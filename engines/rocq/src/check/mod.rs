//! The check of one submission, from its sources to a judgement for each claim.

mod batches;
mod blame;
mod failures;
mod findings;
mod forecast;
mod graph;
mod libraries;
mod run;
mod sources;
mod statements;
mod timing;

use anyhow::Result;
use proofhouse_core::engine::{Engine, Report};
use proofhouse_core::step::Steps;
use proofhouse_core::{Checker, Job};

use crate::specs::Specs;
pub(crate) use blame::in_words;
use failures::Failures;
use graph::Graph;
use libraries::Libraries;
use run::Run;
use statements::{Statements, Theories};

pub struct Rocq;

impl Engine for Rocq {
    type Tools = Checker;

    async fn check(job: &Job, checker: &Checker, steps: &mut impl Steps) -> Result<Report> {
        let specs = Specs { checker, namespace: &job.sources.namespace };
        let theories = Theories::of(job);
        let mut failures = Failures::new(&job.claims);
        let files = sources::read(job, &theories, steps, &mut failures).await?;
        if let Some(judgements) = failures.of_every_claim() {
            return Ok(Report { judgements, ..Report::default() });
        }
        let mut libraries = Libraries::new(&specs);
        let mut statements =
            Statements::build(job, &specs, &theories, &mut libraries, steps, &mut failures).await?;
        if checker.exporter.is_some() {
            statements.audit(job, &specs, &theories, &libraries, steps, &mut failures).await?;
        }
        let graph = Graph::new(job, files, &theories, &statements, &steps.past_usage().await?, &mut failures);
        let run = Run::new(job, &specs, &theories, &statements, &graph, libraries, failures);
        let mut report = run.complete(steps).await?;
        for (name, finding) in findings::of(job, &report.judgements) {
            report.details.entry(name).or_default().finding = Some(finding);
        }
        Ok(Report { build_problem: statements.problem, ..report })
    }
}
