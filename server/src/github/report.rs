//! A check, in words.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::catalog::Status;
use proofhouse_core::engine::{EngineName, figures_in_words};
use proofhouse_core::pull_request::{BaseProof, Check, CheckState};
use proofhouse_core::{ClaimResult, Diagnostic, Reason, StatementId, Verdict};

use super::markdown::{block, code};

/// GitHub's limit is 65,535 bytes.
const MAX_SUMMARY: usize = 65_000;
const MAX_LISTED: usize = 100;

/// One line with nothing of the contributor's in it, apart from a held path.
pub fn title(check: &Check) -> String {
    let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let (plan, progress) = (&check.plan, check.progress());
    let lost = String::from_iter(
        changes(check).lost.iter().map(|(was, ids)| format!("; {} no longer {was}", ids.len())),
    );
    let noun =
        if check.results().all(|result| result.engine == EngineName::Rocq) { "proof" } else { "claim" };
    match check.state() {
        CheckState::Pending if progress.total == 0 => "Waiting for a worker".into(),
        CheckState::Pending => format!("Checking: {} of {} steps", progress.done, progress.total),
        CheckState::Passed if check.submissions.is_empty() => format!("No proof to check{lost}"),
        CheckState::Passed => format!("{} accepted{lost}", count(check.results().count(), noun)),
        CheckState::Failed => match check.results().filter(|result| result.is_refused()).count() {
            0 => format!("{} with the submitted files", count(plan.all_faults().count(), "problem")),
            refused => format!("{refused} of {} rejected", count(check.results().count(), noun)),
        },
        CheckState::Held => {
            let first =
                plan.held[0].replace(|c: char| !c.is_ascii_alphanumeric() && !"/._-".contains(c), "?");
            let others = if plan.held.len() > 1 {
                format!(" and {}", count(plan.held.len() - 1, "other path"))
            } else {
                String::new()
            };
            format!("A maintainer must approve the change to {first:.70}{others}")
        }
        CheckState::NotJudged => "Not judged, through no fault of this change".into(),
        CheckState::Superseded => "Cancelled: this check is no longer the current one".into(),
    }
}

/// How the proofs differ from the base branch's.
#[derive(Default)]
pub struct Changes<'a> {
    pub gained: Vec<&'a ClaimResult>,
    /// By what they were, such as `proved`.
    pub lost: BTreeMap<String, Vec<&'a StatementId>>,
    pub axioms: Vec<(&'a StatementId, &'a String)>,
    pub bounds: Vec<(&'a BaseProof, &'a ClaimResult)>,
}

pub fn changes(check: &Check) -> Changes<'_> {
    let mut changes = Changes::default();
    let before = || check.plan.harnesses.iter().flat_map(|harness| &harness.before);
    let is_same = |old: &BaseProof, new: &ClaimResult| {
        old.claim.statement == new.statement && old.claim.kind == new.claim
    };
    for new in
        check.results().filter(|result| result.verdict == Some(Verdict::Accepted) && !result.is_refused())
    {
        let old = before().find(|old| is_same(old, new));
        changes.gained.extend(old.is_none().then_some(new));
        changes.bounds.extend(old.filter(|old| old.claim.bound != new.bound).map(|old| (old, new)));
        let added = new.axioms.iter().filter(|axiom| old.is_none_or(|old| !old.axioms.contains(axiom)));
        changes.axioms.extend(added.map(|axiom| (&new.statement, axiom)));
    }
    let stays = |old: &&BaseProof| check.results().any(|new| is_same(old, new) && !new.is_refused());
    for BaseProof { claim, engine, .. } in before().filter(|old| !stays(old)) {
        let was = match engine.status(claim.kind) {
            Status::Refuted | Status::Counterexample => Status::Proved,
            status => status,
        };
        changes.lost.entry(was.to_string()).or_default().push(&claim.statement);
    }
    changes
}

/// What is wrong with the change, each with a heading. A fault that many claims share comes once.
pub fn faults(check: &Check) -> Vec<(String, Diagnostic)> {
    let mut faults = Vec::from_iter(check.plan.all_faults().map(|fault| ("refused".into(), fault.clone())));
    let mut seen = BTreeSet::new();
    for result in check.results().filter(|result| result.is_refused()) {
        let heading = format!(
            "{}: {}",
            result.statement,
            result.reason.map_or("revoked".into(), |reason| reason.to_string())
        );
        let revoked =
            result.revoked.iter().map(|reason| Diagnostic::new(format!("this proof is revoked: {reason}")));
        let new =
            result.diagnostics.iter().cloned().chain(revoked).filter(|fault| seen.insert(fault.to_string()));
        faults.extend(new.map(|fault| (heading.clone(), fault)));
    }
    faults
}

/// Markdown. `link` leads to the check's page.
pub fn summary(check: &Check, link: Option<&str>) -> String {
    let mut parts = vec![opening(check, link)];
    let plan = &check.plan;
    let heading = match &plan.approved_by {
        Some(maintainer) => format!("Approved by {}", code(maintainer)),
        None => format!("Held until a maintainer approves commit {:.7}", check.head),
    };
    parts.extend(list(&heading, plan.held.iter().map(code)));
    if !matches!(check.state(), CheckState::Pending | CheckState::Superseded) {
        parts.extend(comparison(check));
        let ours = check
            .results()
            .filter(|result| matches!(result.verdict, Some(Verdict::Error | Verdict::Cancelled)));
        let ours = plan.obstacle.iter().cloned().chain(ours.map(ToString::to_string));
        parts.extend(
            ours.map(|cause| format!("**Not judged.** Re-run the check to try again.\n\n{}", block(&cause))),
        );
        parts.extend(
            faults(check)
                .iter()
                .map(|(heading, fault)| format!("{}\n\n{}", code(heading), block(&fault.to_string()))),
        );
    }
    if check.results().any(|result| result.reason == Some(Reason::PropertyFails)) {
        parts.push("Failing values are not shown in public. `proofhouse check` prints them.".into());
    }
    // Parts go whole or not at all, since a cut could leave a piece of code open.
    let (mut room, count) = (MAX_SUMMARY, parts.len());
    parts.retain(|part| room.checked_sub(part.len() + 2).inspect(|left| room = *left).is_some());
    let left_out = (parts.len() < count).then(|| format!("{} more did not fit here.", count - parts.len()));
    parts.extend(left_out);
    parts.join("\n\n")
}

fn opening(check: &Check, link: Option<&str>) -> String {
    let progress = check.progress();
    let ended = check.submissions.iter().map(|submission| submission.finished_at).collect::<Option<Vec<_>>>();
    let began = check.submissions.iter().map(|submission| submission.created_at).min();
    let time = ended.and_then(|ended| (ended.into_iter().max()? - began?).to_std().ok()).map(|time| {
        let time = humantime::format_duration(std::time::Duration::from_secs(time.as_secs().max(1)));
        format!("Checked in {time}, with {} of {} steps from the cache.", progress.cached, progress.total)
    });
    let link = link
        .map_or(format!("This is check {}.", check.id), |link| format!("[See it on the dashboard]({link})"));
    Vec::from_iter(time.into_iter().chain([link])).join(" ")
}

fn comparison(check: &Check) -> Vec<String> {
    let Changes { gained, lost, axioms, bounds } = changes(check);
    let gained = |status| {
        let with_bound = |result: &&ClaimResult| match &result.bound {
            Some(bound) => format!("{}, with the bound {}", code(&result.statement), code(bound)),
            None => figures_in_words(&result.figures)
                .fold(code(&result.statement), |line, figure| format!("{line}, {figure}")),
        };
        Vec::from_iter(
            gained.iter().filter(|result| result.engine.status(result.claim) == status).map(with_bound),
        )
        .into_iter()
    };
    let bound = |bound: &Option<_>| bound.as_ref().map_or("none".into(), code);
    let lost = lost.iter().map(|(was, ids)| list(&format!("No longer {was}"), ids.iter().map(code)));
    let others = [
        list("Newly proved", gained(Status::Proved)),
        list("Newly refuted", gained(Status::Refuted)),
        list("Axioms added", axioms.iter().map(|(id, axiom)| format!("{} uses {}", code(id), code(axiom)))),
        list(
            "Bounds changed",
            bounds.iter().map(|(old, new)| {
                format!("{}: from {} to {}", code(&new.statement), bound(&old.claim.bound), bound(&new.bound))
            }),
        ),
        list("New counterexamples", gained(Status::Counterexample)),
        list("Newly model-checked", gained(Status::ModelChecked)),
        list("Newly solver-checked", gained(Status::SolverChecked)),
    ];
    lost.chain(others).flatten().collect()
}

/// Never more than an eighth of the summary, so that no list pushes out another.
fn list(heading: &str, items: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let (count, mut text, mut shown) = (items.len(), format!("### {heading}\n"), 0);
    for item in items.take(MAX_LISTED) {
        if text.len() + item.len() > MAX_SUMMARY / 8 {
            break;
        }
        text += &format!("\n- {item}");
        shown += 1;
    }
    if shown < count {
        text += &format!("\n- and {} more", count - shown);
    }
    (count > 0).then_some(text)
}
