//! The check of one submission, from its sources to a judgement for each claim.

mod batches;
mod blame;
mod failures;
mod findings;
mod forecast;
mod graph;
mod run;
mod sources;
mod statements;
mod timing;

use anyhow::Result;
use proofhouse_model::catalog::parse_allowed_axioms;
use proofhouse_model::engine::{Engine, Report};
use proofhouse_model::step::Steps;
use proofhouse_model::{Checker, Job};

use crate::known_bugs::open_bugs;
use crate::specs::Specs;
use failures::Failures;
use graph::Graph;
use run::Run;
use statements::Theories;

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
        let allowed_axioms = parse_allowed_axioms(&steps.read(job.sources.allowed_axioms).await?);
        let statements =
            statements::build(job, &specs, &theories, &allowed_axioms, steps, &mut failures).await?;
        let graph = Graph::new(job, files, &theories, &statements, &steps.past_usage().await?, &mut failures);
        let run = Run::new(job, &specs, &theories, &allowed_axioms, &statements, &graph, failures);
        let report = run.complete(steps).await?;
        Ok(Report {
            details: findings::of(job, &report.judgements),
            open_kernel_bugs: open_bugs(checker).map(|bugs| bugs.iter().map(|bug| bug.issue).collect()),
            build_problem: statements.problem,
            ..report
        })
    }
}
