//! How a pull request's check stands, for GitHub and for the dashboard alike.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::pull_request::{BaseProof, Check, CheckId, CheckState};
use proofhouse_core::{ClaimResult, Diagnostic, StatementId, Status, Verdict};

use super::{Failure, Service};

impl Service {
    pub(crate) async fn check(&self, id: CheckId) -> Result<Check, Failure> {
        self.database.check(id).await?.ok_or_else(|| Failure::not_found("there is no such check"))
    }
}

/// One line with nothing of the contributor's in it, apart from a held path.
pub fn title(check: &Check) -> String {
    let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let (plan, progress) = (&check.plan, check.progress());
    let lost = String::from_iter(
        changes(check).lost.iter().map(|(was, ids)| format!("; {} no longer {was}", ids.len())),
    );
    let noun = if check.results().all(|result| result.gives.is_some_and(Status::is_from_a_proof)) {
        "proof"
    } else {
        "claim"
    };
    match check.state() {
        CheckState::Pending if progress.total == 0 => "Waiting for a worker".into(),
        CheckState::Pending => format!("Checking: {} of {} steps", progress.done, progress.total),
        CheckState::Passed if check.results().next().is_none() => format!("No proof to check{lost}"),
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
    let is_of_a_library = check.plan.harnesses.iter().any(|harness| harness.is_of_a_library);
    let stays = |old: &&BaseProof| {
        let is_weaker =
            |new: &ClaimResult| new.gives.is_some_and(Status::is_second_best) && !old.gives.is_second_best();
        let new = check.results().find(|new| is_same(old, new));
        new.map_or(is_of_a_library, |new| !new.is_refused() && !is_weaker(new))
    };
    for BaseProof { claim, gives, .. } in before().filter(|old| !stays(old)) {
        let was = match *gives {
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
