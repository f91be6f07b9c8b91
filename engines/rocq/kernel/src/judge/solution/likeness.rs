//! A copy is nearly always the very same term. Conversion would evaluate both, which can take exponential time.

use rustc_hash::FxHashSet;

use crate::machine::Machine;
use crate::term::{Recursive, Syntax, Term};
use crate::universe::Instance;
use crate::value::Env;

impl Machine<'_> {
    /// Whether two terms are the same but for the names of equal universes, and so convertible.
    pub(super) fn are_alike(&self, left: &Term, right: &Term) -> bool {
        let (mut to_visit, mut seen) = (vec![(left, right)], FxHashSet::default());
        while let Some((left, right)) = to_visit.pop() {
            if !seen.insert((left.address(), right.address())) {
                continue;
            }
            let [ours, theirs] = [left, right].map(children);
            if !self.have_the_same_top(left, right)
                || !ours.iter().map(|it| it.1).eq(theirs.iter().map(|it| it.1))
            {
                return false;
            }
            to_visit.extend(ours.iter().zip(&theirs).map(|(left, right)| (left.0, right.0)));
        }
        true
    }

    fn have_the_same_top(&self, left: &Term, right: &Term) -> bool {
        let at_equal = |left, right| self.universes.are_equal_instances(left, right);
        let form = |all: &[Recursive]| Vec::from_iter(all.iter().map(|it| (it.mark, it.decreasing)));
        match (&left.kind, &right.kind) {
            (Syntax::Variable(a), Syntax::Variable(b)) => a == b,
            (Syntax::Sort(a), Syntax::Sort(b)) => {
                a.quality() == b.quality() && self.universes.are_equal(a.universe(), b.universe())
            }
            (Syntax::Cast { .. }, Syntax::Cast { .. })
            | (Syntax::Let { .. }, Syntax::Let { .. })
            | (Syntax::Apply(..), Syntax::Apply(..)) => true,
            (Syntax::Product(a), Syntax::Product(b)) | (Syntax::Function(a), Syntax::Function(b)) => {
                a.mark == b.mark
            }
            (Syntax::Constant(a, u), Syntax::Constant(b, v)) => a == b && at_equal(u, v),
            (Syntax::Inductive(a, u), Syntax::Inductive(b, v)) => a == b && at_equal(u, v),
            (Syntax::Constructor(a, u), Syntax::Constructor(b, v)) => a == b && at_equal(u, v),
            (Syntax::Match(a), Syntax::Match(b)) => {
                a.on == b.on && a.mark == b.mark && at_equal(&a.instance, &b.instance)
            }
            (Syntax::Fix(a, i), Syntax::Fix(b, j)) | (Syntax::Cofix(a, i), Syntax::Cofix(b, j)) => {
                i == j && form(a) == form(b)
            }
            (Syntax::Project(a, q, _), Syntax::Project(b, r, _)) => a == b && q == r,
            (Syntax::Literal(_), Syntax::Literal(_)) => {
                let root = Env::root(&Instance::default());
                self.are_equal(&self.delay(left, &root), &self.delay(right, &root)) == Ok(true)
            }
            _ => false,
        }
    }
}

/// Each with the number of binders that it lies under.
fn children(term: &Term) -> Vec<(&Term, u32)> {
    let mut children = Vec::new();
    term.kind.for_each_child(|child, binders| children.push((child, binders)));
    children
}
