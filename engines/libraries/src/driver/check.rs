//! The rounds of a check: plan, compile, prove and fuzz, reproduce, and compare with the catalog's code.

use std::collections::HashMap;

use anyhow::Result;
use proofhouse_core::step::Steps;
use proofhouse_core::{Details, Diagnostic, ImageId, Judgement, Reason, Report, Rounds, Status};

use super::faults::{Judge, MAX_REMARKS};
use super::guard::Guard;
use super::planning::Planned;
use super::side::Side;
use super::steps::Asker;
use super::tree::Tree;
use super::version::Version;
use crate::spec::{Layout, Problem};

pub async fn check(problem: &Problem, image: ImageId, steps: &mut impl Steps) -> Result<Report> {
    let (asker, spec) = (&mut Asker { rounds: Rounds::new(steps), image }, &*problem.spec);
    let files = spec.scrutiny.applied(&problem.trusted, &problem.files);
    let base = Tree::new(problem.trusted.clone(), asker).await?;
    let changed = if files == base.files { None } else { Some(Tree::new(files, asker).await?) };

    let folders = Vec::from_iter(problem.claims.iter().map(|claim| spec.folder_of(claim).to_owned()));
    let mut report = Report::default();
    let planned = match Planned::new(spec, &folders, &base, asker).await {
        Ok(planned) => planned,
        Err(stop) => {
            let judgement = report.settle(Err(stop))?;
            return Ok(Report { judgements: vec![judgement; folders.len()], ..report });
        }
    };
    let plans = Vec::from_iter(folders.iter().filter_map(|folder| planned.of(folder).ok()));
    let trees = changed.iter().chain([&base]);
    let mut sides = Vec::from_iter(trees.map(|tree| Side::begin(tree, spec, &plans, &planned, asker)));
    asker.rounds.wait().await?;
    for side in &mut sides {
        side.build_fuzzers(spec, &folders, asker).await?;
    }
    asker.rounds.wait().await?;
    let mut outlines = HashMap::new();
    for side in &mut sides {
        side.read(&mut outlines, asker).await?;
    }

    let mut proofs = Vec::new();
    for claim in &problem.claims {
        let mut versions = sides.iter().map(|side| Version::new((problem, &planned), side, claim, asker));
        let (now, then) = (versions.next().expect("there is a side"), versions.next());
        let is_wanted =
            !spec.scrutiny.only_what_it_reaches || then.as_ref().is_some_and(|then| then.differs_from(&now));
        proofs.push(is_wanted.then(|| (now, then.filter(|_| !spec.scrutiny.is_approved))));
    }
    let judge = Judge { problem, files: &sides[0].tree.files };
    for (claim, (judgement, details)) in problem.claims.iter().zip(prove(&mut proofs, &judge, asker).await?) {
        report.judgements.push(judgement);
        report.details.insert(claim.statement.name.clone(), details);
    }
    Ok(report)
}

/// With the code that is checked and, if the change needs watching, with the catalog's. `None` if the change does not reach it.
type Proof<'a> = Option<(Version<'a>, Option<Version<'a>>)>;

async fn prove(
    proofs: &mut [Proof<'_>],
    judge: &Judge<'_>,
    asker: &mut Asker<'_, impl Steps>,
) -> Result<Vec<(Judgement, Details)>> {
    let versions = proofs.iter().flatten().flat_map(|(now, then)| then.iter().chain([now]));
    let keys = Vec::from_iter(versions.filter_map(|version| version.key));
    let recalled = asker.rounds.steps.recall(&keys).await?;
    proofs.iter_mut().flatten().for_each(|(now, _)| now.start(&recalled, asker));
    asker.rounds.wait().await?;
    for (now, _) in proofs.iter_mut().flatten() {
        now.follow_up(asker).await?;
    }
    asker.rounds.wait().await?;

    let (mut verdicts, mut compared) = (Vec::new(), Vec::new());
    for proof in proofs {
        let Some((now, then)) = proof else {
            verdicts.push(Details::withdrawal());
            continue;
        };
        let (mut judgement, details) = now.conclude(asker).await?;
        if let (Some(then), Judgement::Accepted { .. }) = (then, &judgement) {
            let diagnostics = objections(then, now, judge);
            if !diagnostics.is_empty() {
                judgement = Judgement::Rejected { reason: Reason::NeedsApproval, diagnostics };
            } else if !is_model_checked(&details) || !is_fuzzed(&details) && then.fuzzer().is_some() {
                then.start(&recalled, asker);
                compared.push((verdicts.len(), &*then));
            }
        }
        verdicts.push((judgement, details));
    }
    asker.rounds.wait().await?;
    // A tool that gives no answer can hide a fault, so it must have given none before either.
    for (at, then) in compared {
        let ((old_judgement, old), (judgement, new)) = (then.conclude(asker).await?, &mut verdicts[at]);
        let has_lost = |has: fn(&Details) -> bool| has(&old) && !has(new);
        let message = match old_judgement {
            Judgement::Accepted { .. } if has_lost(is_fuzzed) => "with the change, this proof is not fuzzed",
            Judgement::Accepted { .. } if !has_lost(is_model_checked) => continue,
            _ if is_model_checked(new) => continue,
            _ => "with the change, this proof is only fuzzed",
        };
        *judgement = Judgement::rejected(Reason::NeedsApproval, Diagnostic::new(message));
    }
    Ok(verdicts)
}

fn is_model_checked(accepted: &Details) -> bool {
    accepted.gives != Some(Status::Fuzzed)
}

fn is_fuzzed(accepted: &Details) -> bool {
    accepted.figures.get("fuzz_runs_completed").is_some_and(|runs| *runs > 0)
}

/// Changed code passes only if it leaves the proof as it was.
fn objections(then: &Version, now: &Version, judge: &Judge) -> Vec<Diagnostic> {
    let (Some(before), Some(after)) = (&then.footprint, &now.footprint) else {
        let message = "this proof's build does not show whether the change alters what it proves";
        return Vec::from_iter(then.differs_from(now).then(|| Diagnostic::new(message)));
    };
    let (is_trusted, bounds_malloc) =
        (&|path: &str| judge.is_trusted(path), judge.problem.spec.layout == Layout::Jobs);
    let objections = Guard { before, after, is_trusted, bounds_malloc }.objections();
    objections.iter().take(MAX_REMARKS).map(|objection| judge.remark("", objection)).collect()
}
