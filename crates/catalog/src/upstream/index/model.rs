use std::collections::BTreeMap;

use proofhouse_core::HarnessId;
use proofhouse_core::catalog::{ProofPlace, Row};
use serde::{Deserialize, Serialize};

use crate::upstream::Layout;
use crate::upstream::tree::{BuildCounts, Catalog, Project};

/// What the tables take from a catalog, beside its harnesses.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub(super) proofs_heading: Option<String>,
    pub(super) status_heading: Option<String>,
    pub projects: BTreeMap<String, Project>,
}

impl Listing {
    pub fn new(catalog: &Catalog, projects: BTreeMap<String, Project>) -> Self {
        let heading = |table: &str| {
            let text = catalog.text(&format!("index/{table}"))?;
            let above = Vec::from_iter(text.lines().take_while(|line| !line.starts_with('|'))).join("\n");
            (!above.trim().is_empty()).then(|| above.trim_end().to_owned())
        };
        Self { proofs_heading: heading("PROOFS.md"), status_heading: heading("STATUS.md"), projects }
    }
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
    /// A path from the root of the repository, or of the service.
    pub(super) fn proof_path(&self, row: &Row) -> Option<String> {
        let id = &row.statement.id;
        Some(match row.proof? {
            ProofPlace::Repository => format!("{}/{}", self.layout.proofs(&id.harness), id.name),
            ProofPlace::Submission(submission) => format!("/api/v1/submissions/{submission}/sources"),
        })
    }
}
