//! Sorts a change's paths into those that wait for a maintainer, and those that are checked.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use proofhouse_core::HarnessId;
use proofhouse_core::catalog::{Layout, PathClass};

use crate::Remote;
use crate::catalog::{Becomes, Difference, Merge};

#[derive(Default)]
pub struct Sorted<'a> {
    pub layout: Layout,
    pub held: BTreeSet<&'a str>,
    /// Of paths in proof and counterexample folders. GitHub blocks the merge for any other.
    pub conflicts: Vec<&'a str>,
    /// The harnesses whose folders the merge changes, each with the paths in them that it writes.
    pub proofs: BTreeMap<HarnessId, Vec<&'a str>>,
    pub counterexamples: BTreeMap<HarnessId, Vec<&'a str>>,
}

/// `layout` is the base branch's. A branch with no proof yet takes either.
pub async fn sort<'a>(remote: &Remote, merge: &'a Merge, layout: Option<Layout>) -> Result<Sorted<'a>> {
    let is_contributed = |path, layout| {
        matches!(PathClass::of(path, layout), PathClass::Proof(..) | PathClass::Counterexample(..))
    };
    let at_the_top = || {
        merge
            .effect
            .changes
            .iter()
            .any(|change| ["proofs/", "counterexamples/"].iter().any(|top| change.path.starts_with(top)))
    };
    let layout = layout.unwrap_or_else(|| if at_the_top() { Layout::TopLevel } else { Layout::InHarness });
    let mut sorted = Sorted { layout, ..Sorted::default() };
    sorted
        .conflicts
        .extend(merge.conflicts.iter().map(String::as_str).filter(|path| is_contributed(path, layout)));
    sorted.hold(remote, &merge.proposed, &BTreeSet::new()).await?;
    sorted.hold(remote, &merge.effect, &merge.conflicts).await?;
    for change in &merge.effect.changes {
        let (written, path) = match PathClass::of(&change.path, layout) {
            PathClass::Proof(harness, path) => (sorted.proofs.entry(harness).or_default(), path),
            PathClass::Counterexample(harness, path) => {
                (sorted.counterexamples.entry(harness).or_default(), path)
            }
            _ => continue,
        };
        written.extend((change.becomes != Becomes::Nothing).then_some(path));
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
                || change.becomes == Becomes::File && !PathClass::is_plain(&change.path);
            let is_held = is_odd
                || match PathClass::of(&change.path, self.layout) {
                    PathClass::Trusted => true,
                    PathClass::Shared(_) if change.becomes == Becomes::Nothing => true,
                    PathClass::Shared(file) if !conflicts.contains(&change.path) => {
                        let before = remote.read(&difference.from, &change.path).await?;
                        !file.keeps_its_trusted_parts(
                            &before,
                            &remote.read(&difference.to, &change.path).await?,
                        )
                    }
                    _ => false,
                };
            self.held.extend(is_held.then_some(change.path.as_str()));
        }
        Ok(())
    }
}
