use anyhow::Result;
use proofhouse_core::engine::{About, Engine, Prepared, Workshop};
use proofhouse_core::step::{Company, StepSpec, Steps};
use proofhouse_core::{Digest, EngineName, Problem, Report, Toolchain};

use crate::check;
use crate::checker::{self, exporter_of, warm_compiler_of};
use crate::spec::Spec;
use crate::specs::Specs;
use crate::toolchain::{RULES_RANK, exporter_step, program, rules, warm_step};

pub struct Rocq;

impl Rocq {
    pub const IMAGE: &str = "proofhouse-checker:9.2";
}

impl Engine for Rocq {
    const NAME: EngineName = EngineName::new("rocq");

    type Spec = Spec;

    fn about() -> About {
        About {
            name: Self::NAME,
            rules: rules(),
            rank: RULES_RANK,
            program: Some(program()),
            image: Self::IMAGE,
            recipe: None,
            describe: checker::describe,
            // A file is re-checked while its claim is judged.
            sandboxes_ahead: &[Company::SubmittedCode, Company::OwnProgram, Company::OwnProgram],
        }
    }

    async fn prepare(workshop: &impl Workshop, known: Option<Toolchain>) -> Result<Prepared> {
        checker::prepare(Self::about(), workshop, known).await
    }

    fn tools(toolchain: &Toolchain) -> Vec<(Digest, StepSpec)> {
        let exporter = exporter_of(toolchain).map(|tool| (tool.executable, exporter_step(toolchain.image)));
        let warm = warm_compiler_of(toolchain).map(|tool| (tool.executable, warm_step(toolchain.image)));
        exporter.into_iter().chain(warm).collect()
    }

    async fn check(problem: &Problem<Spec>, toolchain: &Toolchain, steps: &mut impl Steps) -> Result<Report> {
        let specs = &Specs { image: toolchain.image, checker: toolchain.facts()? };
        match &*problem.spec {
            Spec::Proofs(proofs) => check::check(&problem.with(proofs.clone()), specs, steps).await,
            Spec::Solution(solution) => {
                check::solution::check(&problem.with(solution.clone().into()), specs, steps).await
            }
        }
    }
}
