//! A statement's facts, in words. Its Rocq source has the last word.

use bytesize::GIB;

use super::{Kind, Statement};
use crate::index::allowed_failures;

const UNIT_PROOF: &str = "On the inputs that its harness allows, the catalog's C code is memory-safe, does not overflow, and meets \
    the harness's assertions. This is a bounded check of one function, and no proof about a binary.";
const LEMMA: &str = "With the catalog's definitions, the lemma's premises imply its goal. This rests on a solver's word, and is no \
    proof about a binary.";

impl Statement {
    /// `None` for a kind that has no fixed form.
    pub fn meaning(&self) -> Option<String> {
        let builds = self.builds.first().zip(self.builds.last());
        let (first, last) = match (&self.kind, builds) {
            (Kind::UnitProof, _) => return Some(UNIT_PROOF.into()),
            (Kind::Smt, _) => return Some(LEMMA.into()),
            (_, builds) => builds?,
        };
        Some(match self.kind {
            Kind::Halts => {
                format!("On every input, every run of the {last} build ends with an accepted exit status.")
            }
            Kind::Agreement => format!(
                "On every input on which the {first} build stays within its budget, neither it nor the {last} build \
                 reaches an error, and both write the same bytes and exit alike."
            ),
            Kind::Bound => format!(
                "The {first} and {last} builds disagree on at most a fraction of the harness's input distribution. \
                 A proof names the fraction."
            ),
            Kind::Decidability => {
                format!("A program can decide on which inputs the {first} and {last} builds agree.")
            }
            _ => return None,
        })
    }

    /// In bytes, for its first build. `None` if it has none, or has its project's own.
    pub fn memory_budget(&self) -> Option<u64> {
        match (&self.kind, self.budgets.as_deref(), self.reading.as_deref()) {
            (_, Some("asan"), _) => Some(2 * GIB),
            (_, Some("standard"), _) | (Kind::Halts, None, Some("budget")) => Some(16 * GIB),
            _ => None,
        }
    }

    /// What the meaning depends on, each with a label.
    pub fn conditions(&self) -> Vec<(&'static str, String)> {
        let budget = match (&self.kind, self.budgets.as_deref(), self.reading.as_deref()) {
            (_, Some("standard"), _) => Some("16 GiB for the plain build, and 512 GiB for the other"),
            (_, Some("asan"), _) => Some("2 GiB for the plain build, and 512 GiB for the other"),
            (Kind::Agreement, None, Some(_)) => Some("the project's own, as its project.yaml gives them"),
            (Kind::Halts, None, Some("budget")) => Some("16 GiB"),
            (_, named, _) => named,
        };
        let exits = |exits: &String| exits.replace(',', ", ");
        let conditions = [
            ("Builds", Some(self.builds.join(" and ")).filter(|builds| !builds.is_empty())),
            ("Failures allowed", allowed_failures(self).or(self.reading.clone())),
            ("Memory budget", budget.map(Into::into)),
            ("Accepted exits", self.exits.as_ref().map(exits)),
        ];
        conditions.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
    }
}
