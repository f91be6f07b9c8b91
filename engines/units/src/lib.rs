//! How a C unit proof is checked: one harness is given to CBMC and to libFuzzer.
//!
//! Nothing here runs either. [`UnitProofs`] asks for steps through [`Steps`].

mod cbmc;
mod files;
mod judge;
mod messages;
mod program;
mod specs;
mod text;
mod unit;

use anyhow::Result;
use proofhouse_core::engine::{Details, Engine, EngineName, Recipe, Report, Rounds};
use proofhouse_core::finding::FindingReport;
use proofhouse_core::step::Steps;
use proofhouse_core::{ImageId, Job, Judgement};
use regex::Regex;

use unit::Unit;

pub const RECIPE: Recipe = Recipe {
    engine: EngineName::UnitProof,
    rules: 2,
    image: "proofhouse-unit-proof:1",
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
    type Tools = ImageId;

    async fn check(job: &Job, image: &ImageId, steps: &mut impl Steps) -> Result<Report> {
        let (mut rounds, mut report) = (Rounds::new(steps), Report::default());
        let (mut preprocessing, mut translating, mut checking) = (Vec::new(), Vec::new(), Vec::new());
        for claim in &job.claims {
            preprocessing.push(Unit::preprocess(job, claim, *image, &mut rounds).await);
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

        for (claim, checked) in job.claims.iter().zip(checking) {
            let mut details = Details::default();
            let judgement = report.settle(async { checked?.judge(&rounds, &mut details).await }.await)?;
            if let Judgement::Falsified { library, diagnostics } = &judgement {
                let mut finding = FindingReport::of_failure(job, claim, library, diagnostics);
                let crash = details.kept.get(&format!("{}/{}", claim.statement.name, judge::CRASH));
                finding.files.extend(crash.map(|blob| (judge::CRASH.into(), *blob)));
                details.finding = Some(finding);
            }
            report.judgements.push(judgement);
            report.details.insert(claim.statement.name.clone(), details);
        }
        Ok(report)
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
