use serde::{Deserialize, Serialize};

use crate::HarnessId;

/// Where a repository keeps its proofs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// `proofs/<project>/<harness>/`
    TopLevel,
    /// `projects/<project>/<harness>/proofs/`
    InHarness,
}

impl Layout {
    pub const ALL: [Self; 2] = [Self::TopLevel, Self::InHarness];

    /// The folder of a harness's proofs, from the repository's root.
    pub fn proofs(self, harness: &HarnessId) -> String {
        self.contributed("proofs", harness)
    }

    pub fn counterexamples(self, harness: &HarnessId) -> String {
        self.contributed("counterexamples", harness)
    }

    fn contributed(self, folder: &str, harness: &HarnessId) -> String {
        match self {
            Self::TopLevel => format!("{folder}/{harness}"),
            Self::InHarness => format!("projects/{harness}/{folder}"),
        }
    }
}
