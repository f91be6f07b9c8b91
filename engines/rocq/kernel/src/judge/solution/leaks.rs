//! A copy could add a field to a sealed module, and so tell what the catalog's signature hides.

use rustc_hash::FxHashSet;

use super::Solution;
use crate::judge::blame::{Judged, wrong};
use crate::library::Origin;
use crate::term::Global;

impl Solution<'_> {
    /// A sealed field that `theorem` uses must be the catalog's, or else know nothing of what the catalog seals.
    pub(super) fn require_no_leak(&self, theorem: Global) -> Judged<()> {
        let environment = &self.environment;
        // Each with the solution's own sealed field through which it is reached, if there is one.
        let (mut to_visit, mut seen) = (vec![(theorem, None)], FxHashSet::default());
        while let Some((global, mut through)) = to_visit.pop() {
            if environment.library_of(global).origin != Origin::Submission
                || !seen.insert((global, through.is_some()))
            {
                continue;
            }
            let (original, is_hidden) = (self.original_of(global), environment.is_hidden(global));
            if environment.declaration(global).map_err(self.blame(global))?.realized.is_some() {
                if original.is_some_and(|original| self.pair(original).is_ok_and(|it| it.is_exact)) {
                    continue;
                }
                through = through.or((!is_hidden).then_some(global));
            }
            if let Some(field) = through.filter(|_| is_hidden && original.is_some()) {
                return Err(wrong(format!(
                    "the catalog's signature does not have {} in that form",
                    environment.name(field)
                )));
            }
            to_visit.extend(
                environment.uses(global).map_err(self.blame(global))?.into_iter().map(|used| (used, through)),
            );
        }
        Ok(())
    }
}
