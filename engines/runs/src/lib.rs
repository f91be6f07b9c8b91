//! How a counterexample is checked: the pinned binary is run on the input, and on the control.
//!
//! Nothing here runs it. [`Runs`] asks for steps through [`Steps`].

mod judge;
mod run;
mod spec;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use proofhouse_core::engine::{About, Engine, Recipe};
use proofhouse_core::finding::FindingReport;
use proofhouse_core::step::{StepKey, Steps};
use proofhouse_core::{
    Claim, Details, Diagnostic, Digest, EngineName, ImageId, Judgement, Reason, Report, Rounds, StatementId,
    Toolchain,
};

pub use spec::{Budget, Expected, Names, RunEnding, Signal, Spec, Target};

use judge::Fault;
use run::Question;
use spec::Problem;

/// Raise this when something that was accepted might no longer be.
const RULES_VERSION: u32 = 2;
const RECIPE: Recipe = Recipe {
    packages: "qemu-user",
    options: &["--dpkgopt=path-exclude=/usr/bin/qemu-*", "--dpkgopt=path-include=/usr/bin/qemu-riscv64"],
    probe: "qemu-riscv64 --version",
};

pub struct Runs;

/// A claim whose runs have been asked for.
struct Trial<'a> {
    names: Names,
    target: &'a Target,
    expected: Expected,
    input: Digest,
    /// Of the input, and of the control.
    runs: [StepKey; 2],
    /// For each statement with a budget that the input would settle: the run that measures it, if we have the binary.
    measures: BTreeMap<StatementId, (Option<StepKey>, u64)>,
}

impl Engine for Runs {
    const NAME: EngineName = EngineName::new("runs");

    type Spec = Spec;

    fn about() -> About {
        About::plain(Self::NAME, RULES_VERSION, "proofhouse-runner:1", RECIPE)
    }

    async fn check(problem: &Problem, toolchain: &Toolchain, steps: &mut impl Steps) -> Result<Report> {
        let (mut rounds, mut trials, mut report) = (Rounds::new(steps), Vec::new(), Report::default());
        for claim in &problem.claims {
            trials.push(begin(problem, claim, toolchain.image, &mut rounds).await?);
        }
        rounds.wait().await?;
        for (claim, trial) in problem.claims.iter().zip(&mut trials) {
            let Ok(begun) = trial else { continue };
            match begun.compare(&rounds).await? {
                Ok(()) => begun.measure(problem, claim, toolchain.image, &mut rounds),
                Err(fault) => *trial = Err(fault),
            }
        }
        rounds.wait().await?;
        for (claim, trial) in problem.claims.iter().zip(trials) {
            let judged = match trial {
                Ok(trial) => trial.settled(claim, &rounds).await?.map(|settles| (trial, settles)),
                Err(fault) => Err(fault),
            };
            report.judgements.push(match judged {
                Ok((Trial { target, expected, .. }, settles)) => {
                    let finding = Some(finding(problem, claim, target, &expected));
                    report
                        .details
                        .insert(claim.statement.name.clone(), Details { finding, ..Details::default() });
                    Judgement::Reproduced { settles }
                }
                Err(Fault::Ours(cause)) => Judgement::error(cause),
                Err(Fault::Theirs { reason, file, message }) => {
                    let path = problem.submitted_path(&claim.own_path(file));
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
        Ok(self.names.judge_runs(self.target, &self.expected, &input, &control))
    }

    fn measure(
        &mut self,
        problem: &Problem,
        claim: &Claim,
        image: ImageId,
        rounds: &mut Rounds<'_, impl Steps>,
    ) {
        for id in self.target.settled_by(self.expected.ending).iter().chain([&claim.statement]) {
            let Some(Budget { program, bytes }) = self.target.budgets.get(id) else { continue };
            let run = program.as_ref().and_then(|path| problem.trusted.get(path)).map(|program| {
                let subject = format!("the memory for {}", claim.own_path(self.names.input));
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
                Some(run) => self.names.judge_memory(&run::memory_of(*run, rounds).await?, *budget).err(),
                None => Some(self.names.fault_in_the_claim(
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
    problem: &'a Problem,
    claim: &Claim,
    image: ImageId,
    rounds: &mut Rounds<'_, impl Steps>,
) -> Result<Result<Trial<'a>, Fault>> {
    let file =
        |path: &str| problem.files.get(path).copied().with_context(|| format!("the problem has no {path}"));
    let (Spec { targets, names, read }, path) =
        (&*problem.spec, claim.own_path(problem.spec.names.expectation));
    let expected = read(&path, &rounds.steps.read(file(&path)?).await?)?;
    let target = match targets.get(&claim.statement.name).context("the problem has no target")? {
        Ok(target) => target,
        Err(cause) => return Ok(Err(names.fault_in_the_claim(Reason::NotDecidedByRuns, cause))),
    };
    if let Err(fault) = names.judge_claim(target, &expected) {
        return Ok(Err(fault));
    }
    let Some(program) = target.program.as_ref().and_then(|path| problem.trusted.get(path)) else {
        return Ok(Err(Fault::Ours(format!(
            "the service does not have the {} build's binary",
            target.build
        ))));
    };
    let mut start = |name| {
        let path = claim.own_path(name);
        file(&path).map(|input| (input, run::start(rounds, image, Question::Ending, *program, input, path)))
    };
    let ((input, on_input), (_, on_control)) = (start(names.input)?, start(names.control)?);
    Ok(Ok(Trial {
        names: *names,
        input,
        runs: [on_input, on_control],
        measures: BTreeMap::new(),
        target,
        expected,
    }))
}

fn finding(problem: &Problem, claim: &Claim, target: &Target, expected: &Expected) -> FindingReport {
    let program = target.program.as_deref().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    let Names { input, control, .. } = problem.spec.names;
    FindingReport {
        summary: format!(
            "On {input}, the {} build of {} {}.",
            target.build, problem.harness, expected.ending
        ),
        steps: vec![
            format!("Get {program} from the project's binaries, and compare its SHA-256."),
            format!("Run `qemu-riscv64 {program} {input}`. It {}.", expected.ending),
            format!("Run it with {control} in place of {input}. It {}.", expected.control),
        ],
        note: Some(expected.note.replace('\0', "")),
        ..problem.stake(claim).report.clone()
    }
}
