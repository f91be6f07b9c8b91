//! The tables of what is proved, with the columns, order and wording of a catalog's `index/`.

mod claimed;
mod proofs;
mod statements;
mod status;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

pub use proofs::{allowed_failures, in_words};

use crate::catalog::{BuildCounts, Catalog, Layout, Project, Statement};
use crate::{HarnessId, SubmissionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumIter)]
pub enum Table {
    #[strum(serialize = "PROOFS.md")]
    Proofs,
    #[strum(serialize = "proofs.tsv")]
    ProofsTsv,
    #[strum(serialize = "statements.tsv")]
    StatementsTsv,
    #[strum(serialize = "STATUS.md")]
    Status,
}

impl Table {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::iter()
    }
}

/// What the tables take from a catalog, beside its harnesses.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    proofs_heading: Option<String>,
    status_heading: Option<String>,
    pub projects: BTreeMap<String, Project>,
}

impl Listing {
    pub fn new(catalog: &Catalog, projects: BTreeMap<String, Project>) -> Self {
        let heading = |table: Table| {
            let text = catalog.text(&format!("index/{table}"))?;
            let above = Vec::from_iter(text.lines().take_while(|line| !line.starts_with('|'))).join("\n");
            (!above.trim().is_empty()).then(|| above.trim_end().to_owned())
        };
        Self { proofs_heading: heading(Table::Proofs), status_heading: heading(Table::Status), projects }
    }
}

/// Where the proof or refutation that settles a statement can be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProofPlace {
    Repository,
    Submission(SubmissionId),
}

pub struct Row {
    /// With the status that the table is to show.
    pub statement: Statement,
    pub proof: Option<ProofPlace>,
}

/// All that the tables are rendered from.
pub struct Index {
    pub layout: Layout,
    pub listing: Listing,
    pub harnesses: BTreeMap<HarnessId, BuildCounts>,
    /// In table order.
    pub rows: Vec<Row>,
}

impl Index {
    pub fn render(&self, table: Table) -> String {
        match table {
            Table::Proofs => proofs::markdown(self),
            Table::ProofsTsv => proofs::tsv(self),
            Table::StatementsTsv => statements::tsv(self),
            Table::Status => status::markdown(self),
        }
    }

    /// A path from the root of the repository, or of the service.
    fn proof_path(&self, row: &Row) -> Option<String> {
        let id = &row.statement.id;
        Some(match row.proof? {
            ProofPlace::Repository => format!("{}/{}", self.layout.proofs(&id.harness), id.name),
            ProofPlace::Submission(submission) => format!("/api/v1/submissions/{submission}/sources"),
        })
    }
}

/// The format has no quoting, and `-` stands for nothing.
fn tsv_line(cells: &[&str]) -> String {
    let cell = |text: &&str| if text.is_empty() { "-".into() } else { text.replace(['\t', '\n', '\r'], " ") };
    Vec::from_iter(cells.iter().map(cell)).join("\t") + "\n"
}

fn markdown_line(cells: &[&str]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

/// Makes a catalog's words stay words in a Markdown cell.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '|' | '<' | '>' | '[' | ']' | '\\' | '`' | '*' | '&' => format!("\\{c}"),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}
