//! The summary of a check run.

use proofhouse_core::pull_request::{Check, CheckState};
use proofhouse_core::{ClaimResult, Reason, Status, Verdict, figures_in_words};

use super::markdown::{block, code};
use crate::services::{Changes, changes, faults};

/// GitHub's limit is 65,535 bytes.
const MAX_SUMMARY: usize = 65_000;
const MAX_LISTED: usize = 100;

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
        Vec::from_iter(gained.iter().filter(|result| result.gives == Some(status)).map(with_bound))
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
        list("Newly fuzzed", gained(Status::Fuzzed)),
        list("Newly solver-checked", gained(Status::SolverChecked)),
        list("Newly checked within a bound", gained(Status::Bounded)),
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
