//! The one place that lists the engines.

use anyhow::{Context, Result, bail};
use proofhouse_core::engine::{About, Engine, Prepared, Workshop};
use proofhouse_core::step::{StepSpec, Steps};
use proofhouse_core::{Digest, EngineName, Problem, Report, Toolchain};

macro_rules! engines {
    ($($engine:ty,)*) => {
        pub fn all() -> Vec<About> {
            vec![$(<$engine>::about()),*]
        }

        pub async fn prepare(name: &EngineName, workshop: &impl Workshop, known: Option<Toolchain>) -> Result<Prepared> {
            $(if *name == <$engine>::NAME {
                return <$engine>::prepare(workshop, known).await;
            })*
            bail!("there is no engine `{name}`")
        }

        pub(crate) fn tools(toolchain: &Toolchain) -> Vec<(Digest, StepSpec)> {
            $(if toolchain.engine == <$engine>::NAME {
                return <$engine>::tools(toolchain);
            })*
            Vec::new()
        }

        pub(crate) async fn check(problem: Problem, toolchain: &Toolchain, steps: &mut impl Steps) -> Result<Report> {
            $(if problem.toolchain.engine == <$engine>::NAME {
                let problem = problem.with_spec().context("the format has made a spec for another engine")?;
                return Box::pin(<$engine>::check(&problem, toolchain, steps)).await;
            })*
            bail!("there is no engine `{}`", problem.toolchain.engine)
        }
    };
}

engines! {
    proofhouse_rocq::Rocq,
    proofhouse_runs::Runs,
    proofhouse_smt::Smt,
    proofhouse_units::UnitProofs,
    proofhouse_libraries::Libraries,
    proofhouse_go::Go,
}

pub fn named(name: &EngineName) -> Option<About> {
    all().into_iter().find(|engine| engine.name == *name)
}
