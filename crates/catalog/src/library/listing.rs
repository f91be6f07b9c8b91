//! Which of a repository's paths are the code under test.

use std::collections::BTreeSet;

use proofhouse_core::HarnessId;
use serde::{Deserialize, Serialize};

use super::language::Language;
use crate::settings_file::patterns;

#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub harness: HarnessId,
    /// Patterns. With none, every source file is code that is not in a `home`.
    pub code: Option<Vec<String>>,
    /// The folders that have the proofs and what they share. Each is empty or ends in a slash.
    pub homes: BTreeSet<String>,
    /// Each proof's own folder, and what a link among the proofs leads to.
    pub never_code: BTreeSet<String>,
}

impl Listing {
    pub fn is_code<L: Language>(&self) -> impl Fn(&str) -> bool + Send + Sync + use<L> {
        // Where the proofs have no folder to themselves, only the usual ones are taken for code.
        let usual = ["src", "source"].map(String::from);
        let chosen = self.code.as_deref().or(self.homes.contains("").then_some(&usual[..]));
        let chosen = chosen.map(|written| patterns(written).unwrap_or_default());
        let (homes, never_code) = (self.homes.clone(), self.never_code.clone());
        move |path| {
            let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]).chain([path]);
            let is_chosen = match &chosen {
                Some(chosen) => chosen.is_match(path),
                None => !homes.iter().any(|home| path.starts_with(home)),
            };
            L::is_source(path) && is_chosen && !folders.any(|folder| never_code.contains(folder))
        }
    }
}
