//! Sorts a change's paths into those that wait for a maintainer, and those that are checked.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use proofhouse_core::catalog::Document;
use proofhouse_core::format::Classifier;
use proofhouse_core::is_plain_path;
use proofhouse_core::review::{Folder, PathClass};
use proofhouse_store::CatalogState;

use crate::services::repository::{Becomes, Difference, Merge, Remote};

pub struct Sorted<'a> {
    classify: Classifier,
    pub held: BTreeSet<&'a str>,
    /// Of paths in contributors' folders. GitHub blocks the merge for any other.
    pub conflicts: Vec<&'a str>,
    /// The contributors' folders that the merge changes, each with the paths in it that it writes.
    pub folders: BTreeMap<Folder, Vec<&'a str>>,
}

/// `catalog` and its `listing` are the base branch's.
pub async fn sort<'a>(
    remote: &Remote,
    merge: &'a Merge,
    catalog: &CatalogState,
    listing: &Document,
) -> Result<Sorted<'a>> {
    let format = proofhouse_catalog::named(&catalog.format)?;
    let paths = Vec::from_iter(merge.effect.changes.iter().map(|change| change.path.as_str()));
    let classify =
        format.classifier(format.layout_after(catalog.layout.as_deref(), &paths).as_deref(), listing)?;
    let is_contributed =
        |path: &&str| matches!(classify(path), PathClass::Contributed(..) | PathClass::FilledIn(..));
    let conflicts = merge.conflicts.iter().map(String::as_str).filter(is_contributed).collect();
    let mut sorted = Sorted { classify, held: BTreeSet::new(), conflicts, folders: BTreeMap::new() };
    sorted.hold(remote, &merge.proposed, &BTreeSet::new()).await?;
    sorted.hold(remote, &merge.effect, &merge.conflicts).await?;
    for change in &merge.effect.changes {
        let is_written = change.becomes != Becomes::Nothing;
        match (sorted.classify)(&change.path) {
            PathClass::Contributed(folder, path) => {
                sorted.folders.entry(folder).or_default().extend(is_written.then_some(path))
            }
            PathClass::FilledIn(folder, _) => drop(sorted.folders.insert(folder, Vec::new())),
            _ => {}
        }
    }
    Ok(sorted)
}

impl<'a> Sorted<'a> {
    /// The files in `conflicts` hold markers, which will never be merged.
    async fn hold(
        &mut self,
        remote: &Remote,
        difference: &'a Difference,
        conflicts: &BTreeSet<String>,
    ) -> Result<()> {
        for change in &difference.changes {
            let is_odd = change.becomes == Becomes::Special
                || change.becomes == Becomes::File && !is_plain_path(&change.path);
            let is_held = is_odd
                || match (self.classify)(&change.path) {
                    PathClass::Trusted => true,
                    PathClass::Shared(_) | PathClass::FilledIn(..) if change.becomes == Becomes::Nothing => {
                        true
                    }
                    PathClass::Shared(keeps_its_trusted_parts)
                    | PathClass::FilledIn(_, keeps_its_trusted_parts)
                        if !conflicts.contains(&change.path) =>
                    {
                        let before = remote.read(&difference.from, &change.path).await?;
                        !keeps_its_trusted_parts(&before, &remote.read(&difference.to, &change.path).await?)
                    }
                    _ => false,
                };
            self.held.extend(is_held.then_some(change.path.as_str()));
        }
        Ok(())
    }
}
