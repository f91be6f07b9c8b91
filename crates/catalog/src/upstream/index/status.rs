//! `STATUS.md`: the projects by status, and a row of counts for each.

use std::collections::{BTreeMap, HashMap};

use proofhouse_core::Status;
use thousands::Separable;

use super::Index;
use crate::cells::{escaped, markdown_line};
use crate::upstream::tree::{BuildCounts, Project};

const HEADING: &str = "# Status of every project";
const TOTALS_HEADER: &str = "| status | projects |\n|---|---:|\n";
const PROJECTS_HEADER: &str = "\
| project | language | status | fuzz targets | binaries | statements | open | proved | known false | suspected false | blocked | withheld |
|---|---|---|---|---|---:|---:|---:|---:|---:|---:|---:|
";
const AVAILABLE: &str = "available";
/// In the order of the totals. Any other status follows them.
const PROJECT_STATUSES: [&str; 9] = [
    AVAILABLE,
    "language-pending",
    "not-yet-built",
    "needs-model",
    "no-compiler",
    "no-harness",
    "excluded",
    "withdrawn",
    "held",
];

#[derive(Default)]
struct Tally {
    harnesses: usize,
    builds: BuildCounts,
    /// From `open` to `withheld`.
    columns: [usize; 6],
}

fn column(status: Status) -> Option<usize> {
    Some(match status {
        Status::Open => 0,
        Status::Proved => 1,
        Status::Refuted | Status::Counterexample | Status::WitnessedFalse => 2,
        Status::SuspectedFalse => 3,
        Status::ModelGap => 4,
        Status::Withheld => 5,
        Status::Withdrawn
        | Status::ModelChecked
        | Status::Fuzzed
        | Status::SolverChecked
        | Status::Bounded
        | Status::Falsified => return None,
    })
}

pub(super) fn markdown(index: &Index) -> String {
    let mut tallies: HashMap<&str, Tally> = HashMap::new();
    for (harness, builds) in &index.harnesses {
        let tally = tallies.entry(harness.project()).or_default();
        tally.harnesses += 1;
        tally.builds.published += builds.published;
        tally.builds.withheld += builds.withheld;
    }
    for statement in
        index.rows.iter().map(|row| &row.statement).filter(|statement| !statement.kind.is_of_code())
    {
        if let Some(column) = column(statement.status) {
            tallies.entry(statement.id.harness.project()).or_default().columns[column] += 1;
        }
    }
    let heading = index.listing.status_heading.as_deref().unwrap_or(HEADING);
    let rows = index
        .listing
        .projects
        .iter()
        .map(|(name, project)| row(name, project, &tallies.remove(name.as_str()).unwrap_or_default()));
    format!(
        "{heading}\n\n{TOTALS_HEADER}{}\n{PROJECTS_HEADER}{}",
        totals(&index.listing.projects),
        String::from_iter(rows)
    )
}

fn totals(projects: &BTreeMap<String, Project>) -> String {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for status in projects.values().map(status_of) {
        let place = PROJECT_STATUSES.iter().position(|known| *known == status);
        *counts.entry((place.unwrap_or(usize::MAX), status)).or_default() += 1;
    }
    let lines = counts
        .iter()
        .map(|((_, status), count)| markdown_line(&[&in_words(status), &count.separate_with_commas()]));
    String::from_iter(lines)
        + &markdown_line(&["**all**", &format!("**{}**", projects.len().separate_with_commas())])
}

fn row(name: &str, project: &Project, tally: &Tally) -> String {
    let (mut targets, mut binaries) = ("-".to_owned(), "-".to_owned());
    if status_of(project) == AVAILABLE {
        let (included, all) = project.targets.unwrap_or((tally.harnesses, tally.harnesses));
        targets = format!("{included} of {all}{}", if project.has_api_driver { " + API driver" } else { "" });
        binaries = match tally.builds {
            BuildCounts { published, withheld: 0 } => published.to_string(),
            BuildCounts { published, withheld } => format!("{published} ({withheld} withheld)"),
        };
    }
    markdown_line(&[
        &format!("[{0}](../projects/{0}/)", escaped(name)),
        &escaped(project.language.as_deref().unwrap_or("-")),
        &in_words(status_of(project)),
        &targets,
        &binaries,
        &tally.columns.iter().sum::<usize>().separate_with_commas(),
        &tally.columns.map(|count| count.to_string()).join(" | "),
    ])
}

fn status_of(project: &Project) -> &str {
    project.status.as_deref().unwrap_or(AVAILABLE)
}

fn in_words(status: &str) -> String {
    if status == "needs-model" { "needs model support".into() } else { escaped(&status.replace('-', " ")) }
}
