//! The check of a filled-in copy of a catalog's file, with a verdict for each of its open statements.

mod compiling;
mod judging;
mod plan;
mod wording;

use std::collections::HashSet;

use anyhow::Result;
use proofhouse_core::step::Steps;
use proofhouse_core::{Report, Stop};

use crate::specs::Specs;
use compiling::Compiler;
use plan::{Plan, Problem};

pub async fn check(problem: &Problem, specs: &Specs, steps: &mut impl Steps) -> Result<Report> {
    let checked = async {
        let (plan, units) = Plan::new(problem, steps).await?;
        let own = HashSet::from_iter(units.iter().map(|unit| unit.compilation.module.clone()));
        let mut compiler = Compiler::start(problem, specs, plan, units, steps).await?;
        compiler.complete(steps).await?;
        Ok::<_, Stop>(judging::conclude(compiler, own, steps).await?)
    };
    checked.await.or_else(|stop| {
        let mut report = Report::default();
        report.judgements = vec![report.settle(Err(stop))?; problem.claims.len()];
        Ok(report)
    })
}
