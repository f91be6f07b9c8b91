use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::printable;

/// What a verdict has to be read with, such as `unwinding_bound`.
pub type Figures = BTreeMap<String, u64>;

/// Such as `unwinding bound 9`. Bounds come first, since they limit what a verdict means.
pub fn figures_in_words(figures: &Figures) -> impl Iterator<Item = String> {
    let (bounds, others): (Vec<_>, Vec<_>) = figures.iter().partition(|(name, _)| name.ends_with("bound"));
    bounds.into_iter().chain(others).map(|(name, value)| format!("{} {value}", name.replace('_', " ")))
}

/// What limits the meaning of a verdict on a library's own unit proof.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Terms {
    pub bounds: Vec<String>,
    /// The functions that stand in for real ones, each with its file.
    pub stubs: Vec<String>,
    pub checks_off: Vec<String>,
    /// Such as why it was not fuzzed.
    pub notes: Vec<String>,
}

impl Terms {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Each kind that it has, with a label.
    pub fn in_words(&self) -> Vec<(&'static str, String)> {
        let all = [
            ("bounds", &self.bounds),
            ("stubs", &self.stubs),
            ("checks off", &self.checks_off),
            ("notes", &self.notes),
        ];
        all.into_iter()
            .filter(|(_, each)| !each.is_empty())
            .map(|(label, each)| (label, printable(&each.join("; "))))
            .collect()
    }
}
