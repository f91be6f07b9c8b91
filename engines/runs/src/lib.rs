//! How a counterexample is checked: the pinned binary is run on the input, and on the control.
//!
//! Nothing here runs it. [`Runs`] asks for steps through [`Steps`].

mod judge;
mod run;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use proofhouse_core::counterexample::{Budget, CONTROL, EXPECTATION, Expected, INPUT, Target};
use proofhouse_core::engine::{Details, Engine, EngineName, Recipe, Report, Rounds};
use proofhouse_core::finding::FindingReport;
use proofhouse_core::step::{StepKey, Steps};
use proofhouse_core::{Claim, Diagnostic, Digest, ImageId, Job, Judgement, Reason, StatementId};

use judge::Fault;
use run::Question;

pub const RECIPE: Recipe = Recipe {
    engine: EngineName::Runs,
    rules: 2,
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
    input: Digest,
    /// Of the input, and of the control.
    runs: [StepKey; 2],
    /// For each statement with a budget that the input would settle: the run that measures it, if we have the binary.
    measures: BTreeMap<StatementId, (Option<StepKey>, u64)>,
}

impl Engine for Runs {
    type Tools = ImageId;

    async fn check(job: &Job, image: &ImageId, steps: &mut impl Steps) -> Result<Report> {
        let (mut rounds, mut trials, mut report) = (Rounds::new(steps), Vec::new(), Report::default());
        for claim in &job.claims {
            trials.push(begin(job, claim, *image, &mut rounds).await?);
        }
        rounds.wait().await?;
        for (claim, trial) in job.claims.iter().zip(&mut trials) {
            let Ok(begun) = trial else { continue };
            match begun.compare(&rounds).await? {
                Ok(()) => begun.measure(job, claim, *image, &mut rounds),
                Err(fault) => *trial = Err(fault),
            }
        }
        rounds.wait().await?;
        for (claim, trial) in job.claims.iter().zip(trials) {
            let judged = match trial {
                Ok(trial) => trial.settled(claim, &rounds).await?.map(|settles| (trial, settles)),
                Err(fault) => Err(fault),
            };
            report.judgements.push(match judged {
                Ok((Trial { target, expected, .. }, settles)) => {
                    let finding = Some(finding(job, claim, target, &expected));
                    report
                        .details
                        .insert(claim.statement.name.clone(), Details { finding, ..Details::default() });
                    Judgement::Reproduced { settles }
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

impl Trial<'_> {
    async fn compare(&self, rounds: &Rounds<'_, impl Steps>) -> Result<Result<(), Fault>> {
        let (input, control) =
            (run::ending_of(self.runs[0], rounds).await?, run::ending_of(self.runs[1], rounds).await?);
        Ok(judge::runs(self.target, &self.expected, &input, &control))
    }

    fn measure(&mut self, job: &Job, claim: &Claim, image: ImageId, rounds: &mut Rounds<'_, impl Steps>) {
        for id in self.target.settled_by(self.expected.ending).iter().chain([&claim.statement]) {
            let Some(Budget { program, bytes }) = self.target.budgets.get(id) else { continue };
            let run = program.as_ref().and_then(|path| job.binaries.get(path)).map(|program| {
                let subject = format!("the memory for {}/{INPUT}", claim.statement.name);
                run::start(rounds, image, Question::Memory, *program, self.input, subject)
            });
            self.measures.insert(id.clone(), (run, *bytes));
        }
    }

    /// The agreements that it settles beside its own statement.
    async fn settled(
        &self,
        claim: &Claim,
        rounds: &Rounds<'_, impl Steps>,
    ) -> Result<Result<Vec<StatementId>, Fault>> {
        let mut settles = self.target.settled_by(self.expected.ending);
        for (id, (run, budget)) in &self.measures {
            let fault = match run {
                Some(run) => judge::memory(&run::memory_of(*run, rounds).await?, *budget).err(),
                None => Some(Fault::in_the_claim(
                    Reason::NotDecidedByRuns,
                    "the build that has the budget is withheld",
                )),
            };
            match fault {
                Some(Fault::Theirs { .. }) if *id != claim.statement => {
                    settles.retain(|settled| settled != id)
                }
                Some(fault) => return Ok(Err(fault)),
                None => {}
            }
        }
        Ok(Ok(settles))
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
        file(&path).map(|input| (input, run::start(rounds, image, Question::Ending, *program, input, path)))
    };
    let ((input, on_input), (_, on_control)) = (start(INPUT)?, start(CONTROL)?);
    Ok(Ok(Trial { input, runs: [on_input, on_control], measures: BTreeMap::new(), target, expected }))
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
