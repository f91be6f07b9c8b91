//! The catalog as a whole: its files, and which loads which.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::{Digest, StatementName, reached};
use proofhouse_rocq::{Axioms, LoadPath};
use serde::{Deserialize, Serialize};

use crate::settings_file::StepLimits;

#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub files: BTreeMap<String, Listed>,
    pub load_paths: Vec<LoadPath>,
    pub axioms: Axioms,
    pub limits: StepLimits,
    /// As in a [`Solution`](proofhouse_rocq::Solution).
    #[serde(skip)]
    pub author: Option<Digest>,
}

#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub source: Digest,
    /// An index into [`Listing::load_paths`].
    pub load_path: usize,
    pub needs: Vec<String>,
    pub statements: Vec<StatementName>,
    /// Whether what it assumes is granted to every solution, and not only to those whose challenge loads it.
    /// The hypotheses of one problem are no axioms for the others.
    pub is_common_ground: bool,
    /// The catalog's share of the basis of a verdict on its statements.
    pub basis: Digest,
}

impl Listing {
    /// Those of `roots` that are listed, and all that they load.
    pub fn closure<'a>(&self, roots: impl IntoIterator<Item = &'a str>) -> BTreeSet<&str> {
        let roots = roots.into_iter().filter_map(|path| Some(self.files.get_key_value(path)?.0.as_str()));
        reached(roots, |path| self.files[path].needs.iter().map(String::as_str))
    }

    /// A file, and all that load it.
    pub fn dependants<'a>(&'a self, path: &'a str) -> BTreeSet<&'a str> {
        let mut users: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (user, file) in &self.files {
            file.needs.iter().for_each(|need| users.entry(need).or_default().push(user));
        }
        reached([path], |path| users.get(path).into_iter().flatten().copied())
    }

    /// The digest of all that some files are built from.
    pub fn digest_of(&self, paths: &BTreeSet<&str>) -> Digest {
        let facts = paths.iter().map(|path| (path, &self.files[*path]));
        Digest::of_json(&Vec::from_iter(
            facts.map(|(path, it)| (path, it.source, &self.load_paths[it.load_path])),
        ))
    }
}
