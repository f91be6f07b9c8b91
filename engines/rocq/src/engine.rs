use anyhow::Result;
use proofhouse_core::engine::{About, Engine, Prepared, Workshop};
use proofhouse_core::step::{StepSpec, Steps};
use proofhouse_core::{Digest, EngineName, Report, Toolchain};

use crate::checker::{self, exporter_of};
use crate::spec::{Problem, Spec};
use crate::toolchain::{RULES_RANK, exporter_step, program, rules};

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
        }
    }

    async fn prepare(workshop: &impl Workshop, known: Option<Toolchain>) -> Result<Prepared> {
        checker::prepare(Self::about(), workshop, known).await
    }

    fn tools(toolchain: &Toolchain) -> Vec<(Digest, StepSpec)> {
        Vec::from_iter(
            exporter_of(toolchain).map(|exporter| (exporter.executable, exporter_step(toolchain.image))),
        )
    }

    async fn check(problem: &Problem, toolchain: &Toolchain, steps: &mut impl Steps) -> Result<Report> {
        crate::check::check(problem, toolchain, steps).await
    }
}
