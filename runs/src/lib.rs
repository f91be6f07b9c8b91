//! How a counterexample is checked: the pinned binary is run on the input, and on the control.
//!
//! Nothing here runs it. [`Runs`] asks for steps through [`Steps`].

mod judge;
mod run;

use anyhow::{Context, Result};
use proofhouse_model::counterexample::{CONTROL, EXPECTATION, Expected, INPUT, Target};
use proofhouse_model::engine::{Details, Engine, EngineName, Recipe, Report, Rounds};
use proofhouse_model::finding::FindingReport;
use proofhouse_model::step::{StepKey, Steps};
use proofhouse_model::{Claim, Diagnostic, ImageId, Job, Judgement, Reason};

use judge::Fault;

pub const RECIPE: Recipe = Recipe {
    engine: EngineName::Runs,
    rules: 1,
    image: "proofhouse-runner:1",
    packages: "qemu-user",
    options: &["--dpkgopt=path-exclude=/usr/bin/qemu-*", "--dpkgopt=path-include=/usr/bin/qemu-riscv64"],
    probe: "qemu-riscv64 --version",
};

pub struct Runs;

/// A claim whose runs have been asked for.
struct Trial<'a> {
    target: &'a Target,
    expected: Expected,
    /// Of the input, and of the control.
    runs: [StepKey; 2],
}

impl Engine for Runs {
    type Tools = ImageId;

    async fn check(job: &Job, image: &ImageId, steps: &mut impl Steps) -> Result<Report> {
        let (mut rounds, mut trials, mut report) = (Rounds::new(steps), Vec::new(), Report::default());
        for claim in &job.claims {
            trials.push(begin(job, claim, *image, &mut rounds).await?);
        }
        rounds.wait().await?;
        for (claim, trial) in job.claims.iter().zip(trials) {
            let judged = match trial {
                Ok(trial @ Trial { runs: [input, control], .. }) => {
                    let ends = [run::end_of(input, &rounds).await?, run::end_of(control, &rounds).await?];
                    judge::runs(trial.target, &trial.expected, &ends[0], &ends[1]).map(|()| trial)
                }
                Err(fault) => Err(fault),
            };
            report.judgements.push(match judged {
                Ok(Trial { target, expected, .. }) => {
                    let finding = Some(finding(job, claim, target, &expected));
                    report
                        .details
                        .insert(claim.statement.name.clone(), Details { finding, ..Details::default() });
                    Judgement::Reproduced { settles: target.settled_by(expected.ending) }
                }
                Err(Fault::Ours(cause)) => Judgement::error(cause),
                Err(Fault::Theirs { reason, file, message }) => {
                    let path = job.submitted_path(&format!("{}/{file}", claim.statement.name));
                    Judgement::rejected(reason, Diagnostic::new(message).at(path, None))
                }
            });
        }
        Ok(report)
    }
}

async fn begin<'a>(
    job: &'a Job,
    claim: &Claim,
    image: ImageId,
    rounds: &mut Rounds<'_, impl Steps>,
) -> Result<Result<Trial<'a>, Fault>> {
    let file = |path: &str| job.files.get(path).copied().with_context(|| format!("the job has no {path}"));
    let expected = Expected::parse(&claim.main_file(), &rounds.steps.read(file(&claim.main_file())?).await?)?;
    let target = match job.targets.get(&claim.statement.name).context("the job has no target")? {
        Ok(target) => target,
        Err(cause) => return Ok(Err(Fault::in_the_claim(Reason::NotDecidedByRuns, cause))),
    };
    if let Err(fault) = judge::claim(target, &expected) {
        return Ok(Err(fault));
    }
    let Some(program) = target.program.as_ref().and_then(|path| job.binaries.get(path)) else {
        return Ok(Err(Fault::Ours(format!(
            "the service does not have the {} build's binary",
            target.build
        ))));
    };
    let mut start = |name| {
        let path = format!("{}/{name}", claim.statement.name);
        file(&path).map(|input| run::start(rounds, image, *program, input, path))
    };
    Ok(Ok(Trial { runs: [start(INPUT)?, start(CONTROL)?], target, expected }))
}

fn finding(job: &Job, claim: &Claim, target: &Target, expected: &Expected) -> FindingReport {
    let program = target.program.as_deref().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    FindingReport {
        summary: format!("On {INPUT}, the {} build of {} {}.", target.build, job.harness, expected.ending),
        steps: vec![
            format!("Get {program} from the project's binaries, and compare its SHA-256."),
            format!("Run `qemu-riscv64 {program} {INPUT}`. It {}.", expected.ending),
            format!("Run it with {CONTROL} in place of {INPUT}. It {}.", expected.control),
        ],
        note: Some(expected.note.replace('\0', "")),
        ..FindingReport::about(job, claim, |name| [INPUT, CONTROL, EXPECTATION].contains(&name))
    }
}
