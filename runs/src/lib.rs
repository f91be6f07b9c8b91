//! How a counterexample is checked: the pinned binary is run on the input, and on the control.
//!
//! Nothing here runs it. [`check`] asks for steps through [`Steps`].

mod judge;
mod run;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::{Context, Result};
use proofhouse_model::counterexample::{CONTROL, EXPECTATION, Expected, INPUT, Target};
use proofhouse_model::finding::{FindingReport, FindingReports};
use proofhouse_model::step::{StepKey, Steps};
use proofhouse_model::{Claim, Diagnostic, ImageId, Job, Judgement, Progress, Reason};

use judge::Fault;

/// A claim whose runs have been asked for.
struct Trial<'a> {
    target: &'a Target,
    expected: Expected,
    /// Of the input, and of the control.
    runs: [StepKey; 2],
}

/// Judges every claim of a job. An `Err` means that the service failed, and the check can be tried again.
pub async fn check(
    job: &Job,
    runner: Option<ImageId>,
    steps: &mut impl Steps,
) -> Result<(Vec<Judgement>, FindingReports)> {
    let mut trials = Vec::new();
    for claim in &job.claims {
        trials.push(begin(job, claim, runner, steps).await?);
    }
    let keys = HashSet::<_>::from_iter(trials.iter().flatten().flat_map(|trial| trial.runs));
    let (mut progress, mut ends) =
        (Progress { total: keys.len() as u32, ..Progress::default() }, HashMap::new());
    steps.report(progress, Duration::ZERO);
    while ends.len() < keys.len() {
        for step in steps.finished().await? {
            ends.insert(step.key, run::end_of(&step.outcome, steps).await?);
            progress += Progress { total: 0, done: 1, cached: step.cached.into() };
        }
        steps.report(progress, Duration::ZERO);
    }
    let mut findings = FindingReports::new();
    let conclude = |(claim, trial): (&Claim, Result<Trial, Fault>)| {
        let judged = trial.and_then(|Trial { target, expected, runs: [input, control] }| {
            judge::runs(target, &expected, &ends[&input], &ends[&control])?;
            findings.insert(claim.statement.name.clone(), finding(job, claim, target, &expected));
            Ok(Judgement::Reproduced { settles: target.settled_by(expected.ending) })
        });
        judged.unwrap_or_else(|fault| match fault {
            Fault::Ours(cause) => Judgement::error(cause),
            Fault::Theirs { reason, file, message } => {
                let path = job.submitted_path(&format!("{}/{file}", claim.statement.name));
                Judgement::rejected(reason, Diagnostic::new(message).at(path, None))
            }
        })
    };
    Ok((job.claims.iter().zip(trials).map(conclude).collect(), findings))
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

async fn begin<'a>(
    job: &'a Job,
    claim: &Claim,
    runner: Option<ImageId>,
    steps: &mut impl Steps,
) -> Result<Result<Trial<'a>, Fault>> {
    let file = |path: &str| job.files.get(path).copied().with_context(|| format!("the job has no {path}"));
    let expected = Expected::parse(&claim.main_file(), &steps.read(file(&claim.main_file())?).await?)?;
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
    let Some(runner) = runner else {
        return Ok(Err(Fault::Ours(
            "no worker has had the runner image; `proofhouse image build` makes it".into(),
        )));
    };
    let mut start = |name| {
        let path = format!("{}/{name}", claim.statement.name);
        file(&path).map(|input| run::start(steps, runner, *program, input, path))
    };
    Ok(Ok(Trial { runs: [start(INPUT)?, start(CONTROL)?], target, expected }))
}
