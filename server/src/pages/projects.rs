//! Projects and harnesses, each harness with its grid of builds and kinds.

use std::collections::{BTreeSet, HashMap};

use askama::Template;
use axum::extract::{Path, Query};
use proofhouse_core::{HarnessId, Kind};
use proofhouse_store::{Filter, ProjectTotal, StatementRow};

use super::format;
use super::html::{Page, asset, render};
use super::listing::lines_of;
use super::session::Visitor;
use super::statements::{Paging, by_harness};
use crate::services::{Failure, StatementSearch, given};

const PAGE: u32 = 1000;

#[derive(Template)]
#[template(path = "projects.html")]
struct List<'a> {
    visitor: &'a Visitor,
    text: &'a str,
    projects: Vec<ProjectTotal>,
}

pub async fn list(visitor: Visitor, Query(search): Query<StatementSearch>) -> Page {
    let (mut projects, wanted) =
        (visitor.database().project_totals(None).await?, search.q.trim().to_lowercase());
    projects.retain(|project| project.name.to_lowercase().contains(&wanted));
    render(&List { visitor: &visitor, text: &search.q, projects })
}

struct Grid<'a> {
    harness: &'a HarnessId,
    /// Set for a file whose holes are the statements. It has no builds.
    holes: Option<&'a [StatementRow]>,
    kinds: BTreeSet<&'a Kind>,
    /// Each build, with its statements of each kind.
    lines: Vec<(&'a str, Vec<Vec<&'a StatementRow>>)>,
}

impl<'a> Grid<'a> {
    /// A statement about two builds stands by the one that is compared with the plain one.
    fn of((harness, rows): (&'a HarnessId, &'a [StatementRow])) -> Self {
        let build_of = |row: &'a StatementRow| row.statement.builds.last().map_or("none", String::as_str);
        let (kinds, mut seen) =
            (BTreeSet::from_iter(rows.iter().map(|row| &row.statement.kind)), BTreeSet::<&str>::new());
        let cell = |build: &str, kind: &Kind| {
            rows.iter().filter(|row| build_of(row) == build && row.statement.kind == *kind).collect()
        };
        let builds = rows.iter().map(build_of).filter(|build| seen.insert(*build));
        let lines =
            builds.map(|build| (build, kinds.iter().map(|kind| cell(build, kind)).collect())).collect();
        Self { harness, holes: rows[0].statement.kind.is_filled_in().then_some(rows), kinds, lines }
    }
}

/// A line of a file, with the statement that starts on it.
type MarkedLine<'a> = (String, Option<&'a StatementRow>);

async fn marked_lines<'a>(
    visitor: &Visitor,
    rows: &'a [StatementRow],
) -> Result<Vec<MarkedLine<'a>>, Failure> {
    let Some(first) = rows.first().map(|row| &row.statement).filter(|it| it.kind.is_filled_in()) else {
        return Ok(Vec::new());
    };
    let harness = visitor.service.harness_with(first).await?;
    let starts: HashMap<_, _> =
        rows.iter().filter_map(|row| Some((harness.explain(&row.statement).lines?.start, row))).collect();
    let lines = lines_of(visitor, &*harness, &first.path).await.unwrap_or_default();
    Ok((1..).zip(lines).map(|(number, line)| (line, starts.get(&number).copied())).collect())
}

#[derive(Template)]
#[template(path = "project.html")]
struct ProjectPage<'a> {
    visitor: &'a Visitor,
    project: ProjectTotal,
    /// Set if the page is of this harness alone.
    harness: Option<&'a HarnessId>,
    grids: Vec<Grid<'a>>,
    file: Vec<MarkedLine<'a>>,
    paging: Paging,
}

pub async fn project(
    visitor: Visitor,
    Path(name): Path<String>,
    Query(search): Query<StatementSearch>,
) -> Page {
    page(&visitor, &name, None, &search).await
}

pub async fn harness(
    visitor: Visitor,
    Path([project, name]): Path<[String; 2]>,
    Query(search): Query<StatementSearch>,
) -> Page {
    let harness = HarnessId::new(&project, &name).map_err(|cause| Failure::not_found(cause.to_string()))?;
    page(&visitor, &project, Some(harness), &search).await
}

async fn page(
    visitor: &Visitor,
    project: &str,
    harness: Option<HarnessId>,
    search: &StatementSearch,
) -> Page {
    let filter =
        Filter { project: Some(given(project, "text")?.unwrap_or_default()), harness, ..search.filter()? };
    let page = visitor.database().statements(&filter, PAGE).await?;
    let project = visitor
        .database()
        .project_totals(filter.project.as_deref())
        .await?
        .pop()
        .filter(|_| !page.items.is_empty());
    let path = visitor.here.split('?').next().unwrap_or_default();
    render(&ProjectPage {
        visitor,
        project: project.ok_or_else(|| {
            Failure::not_found("there is no such project or harness, or it has no statements")
        })?,
        harness: filter.harness.as_ref(),
        grids: by_harness(&page.items).map(Grid::of).collect(),
        file: if filter.harness.is_some() { marked_lines(visitor, &page.items).await? } else { Vec::new() },
        paging: Paging::of_statements(path, search, page.next.clone()),
    })
}
