//! How a C unit proof is checked: one harness is given to CBMC and to libFuzzer.
//!
//! Nothing here runs either. [`UnitProofs`] asks for steps through [`Steps`].

mod cbmc;
mod files;
mod judge;
mod messages;
mod pattern;
mod program;
mod specs;
mod task;
mod text;
mod unit;

use anyhow::Result;
use proofhouse_core::engine::{About, Engine, Recipe};
use proofhouse_core::step::Steps;
use proofhouse_core::{Details, EngineName, Judgement, Report, Rounds, Toolchain};

pub use cbmc::show;
pub use messages::{crash, figures, first_error};
pub use pattern::pattern;
pub use program::{MODELLED, is_modelled};
pub use task::{CORPUS, Spec, Task, UnitProof};

use task::Problem;
use unit::Unit;

/// Raise this when something that was accepted might no longer be.
const RULES_VERSION: u32 = 2;
const RECIPE: Recipe = Recipe {
    packages: "cbmc gcc libc6-dev libclang-rt-dev",
    // Only libFuzzer is needed of Clang's runtime.
    options: &[
        "--dpkgopt=path-exclude=/usr/lib/llvm-*/lib/clang/*/lib/linux/*",
        "--dpkgopt=path-include=*/libclang_rt.fuzzer-*",
    ],
    probe: "sh -c 'cbmc --version && ls /usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer-*'",
};

pub struct UnitProofs;

impl Engine for UnitProofs {
    const NAME: EngineName = EngineName::new("unit-proof");

    type Spec = Spec;

    fn about() -> About {
        About::plain(Self::NAME, RULES_VERSION, "proofhouse-unit-proof:1", RECIPE)
    }

    async fn check(problem: &Problem, toolchain: &Toolchain, steps: &mut impl Steps) -> Result<Report> {
        let (mut rounds, mut report) = (Rounds::new(steps), Report::default());
        let (mut preprocessing, mut translating, mut checking) = (Vec::new(), Vec::new(), Vec::new());
        for claim in &problem.claims {
            preprocessing.push(Unit::preprocess(problem, claim, toolchain.image, &mut rounds).await);
        }
        rounds.wait().await?;
        for unit in preprocessing {
            translating.push(async { unit?.translate(&mut rounds).await }.await);
        }
        rounds.wait().await?;
        for unit in translating {
            checking.push(async { unit?.check(&mut rounds).await }.await);
        }
        rounds.wait().await?;

        for (claim, checked) in problem.claims.iter().zip(checking) {
            let mut details = Details::default();
            let judgement = report.settle(async { checked?.judge(&rounds, &mut details).await }.await)?;
            if let Judgement::Falsified { library, diagnostics } = &judgement {
                let mut finding = problem.report_of_failure(claim, library, diagnostics);
                let crash = details.kept.get(&claim.own_path(judge::CRASH));
                finding.files.extend(crash.map(|blob| (judge::CRASH.into(), *blob)));
                details.finding = Some(finding);
            }
            report.judgements.push(judgement);
            report.details.insert(claim.statement.name.clone(), details);
        }
        Ok(report)
    }
}
