use proofhouse_core::{ClaimKind, HarnessId};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::folder::Folder;

/// Where a repository keeps its proofs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Layout {
    /// `proofs/<project>/<harness>/`
    #[default]
    TopLevel,
    /// `projects/<project>/<harness>/proofs/`
    InHarness,
}

impl Layout {
    pub const ALL: [Self; 2] = [Self::TopLevel, Self::InHarness];

    /// The one that the service has stored the word for.
    pub(super) fn named(word: Option<&str>) -> Option<Self> {
        word?.parse().ok()
    }

    pub(super) fn find(root: &Folder, harnesses: &[HarnessId]) -> Option<Self> {
        if ["proofs", "counterexamples", "findings", "patches"].iter().any(|folder| root.holds_a_file(folder))
        {
            return Some(Self::TopLevel);
        }
        let nested = Self::InHarness;
        let is_nested = |id| root.has(&nested.proofs(id)) || root.has(&nested.counterexamples(id));
        harnesses.par_iter().any(is_nested).then_some(nested)
    }

    /// The folder of a harness's proofs, from the repository's root.
    pub fn proofs(self, harness: &HarnessId) -> String {
        self.contributed("proofs", harness)
    }

    pub fn counterexamples(self, harness: &HarnessId) -> String {
        self.contributed("counterexamples", harness)
    }

    /// The folder of a harness's claims of this kind.
    pub fn folder(self, kind: ClaimKind, harness: &HarnessId) -> String {
        if kind == ClaimKind::Counterexample { self.counterexamples(harness) } else { self.proofs(harness) }
    }

    fn contributed(self, folder: &str, harness: &HarnessId) -> String {
        match self {
            Self::TopLevel => format!("{folder}/{harness}"),
            Self::InHarness => format!("projects/{harness}/{folder}"),
        }
    }
}
