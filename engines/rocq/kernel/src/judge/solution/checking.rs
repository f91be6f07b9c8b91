//! Checks submitted declarations as they come to be needed.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Solution;
use crate::check;
use crate::fault::Result;
use crate::judge::blame::Judged;
use crate::library::Origin;
use crate::term::Global;
use crate::universe::Hierarchy;

impl Solution<'_> {
    /// With all that it uses. Nothing submitted may be evaluated before this.
    pub(super) fn check(&self, root: Global) -> Judged<()> {
        let (environment, mut checked) = (&self.environment, self.checked.borrow_mut());
        let is_submitted = |global: &Global| environment.library_of(*global).origin == Origin::Submission;
        let (mut to_visit, mut seen, mut due) = (vec![root], FxHashSet::default(), Vec::new());
        while let Some(global) = to_visit.pop() {
            if is_submitted(&global) && !checked.contains_key(&global) && seen.insert(global) {
                let uses = environment.uses(global);
                to_visit.extend(uses.iter().flatten());
                due.push((global, uses));
            }
        }

        // A library is numbered after those that it loads, so each comes after all that it uses.
        due.sort_by_key(|(global, _)| (environment.library_of(*global).number, global.0));
        for (global, uses) in due {
            let result = uses.map_err(self.blame(global)).and_then(|uses| {
                uses.iter().filter(|used| is_submitted(used)).try_for_each(|used| checked[used].clone())?;
                self.move_to(global)
                    .and_then(|hierarchy| check::declaration(environment, &hierarchy, global))
                    .map_err(self.blame(global))
            });
            checked.insert(global, result);
        }
        checked.get(&root).cloned().unwrap_or(Ok(()))
    }

    /// Adopts the strategies that hold where `global` stands, and gives its library's universes.
    fn move_to(&self, global: Global) -> Result<Rc<Hierarchy>> {
        let (environment, library) = (&self.environment, self.environment.library_of(global));
        let is_earlier =
            |last: &Global| last.0 < global.0 && environment.library_of(*last).number == library.number;
        let (passed, hierarchy) = match self.checking.take().filter(|(last, _)| is_earlier(last)) {
            Some((last, hierarchy)) => (last.0 + 1, hierarchy),
            None => {
                let first = environment.declarations_of(library)?.next().unwrap_or(global);
                (first.0, environment.libraries.hierarchy(&[library])?)
            }
        };
        (passed..=global.0).try_for_each(|index| environment.adopt_strategies(Global(index)))?;
        self.checking.set(Some((global, hierarchy.clone())));
        Ok(hierarchy)
    }
}
