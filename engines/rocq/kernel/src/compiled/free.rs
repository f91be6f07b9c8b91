//! The free variables of terms.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::stack::deep;
use crate::term::{Match, Syntax, Term};

/// De Bruijn indices, in rising order. There may be more than occur, but a term's cover its children's.
pub type Free = Rc<[u32]>;

/// Remembers those of the terms whose own bits do not tell. It keeps each term, so that its address stays its own.
#[derive(Default)]
pub struct FreeVariables(FxHashMap<usize, (Term, Free)>);

impl FreeVariables {
    pub fn of(&mut self, term: &Term) -> Free {
        if term.free >> 63 == 0 {
            return (0..64 - term.free.leading_zeros()).filter(|index| term.free >> index & 1 == 1).collect();
        }
        if let Syntax::Variable(index) = term.kind {
            return Rc::new([index]);
        }
        if let Some((_, free)) = self.0.get(&term.address()) {
            return free.clone();
        }
        let free = deep(|| self.union(|visit| term.kind.for_each_child(visit)));
        self.0.insert(term.address(), (term.clone(), free.clone()));
        free
    }

    /// Of all but the scrutinee.
    pub fn of_parts(&mut self, it: &Match) -> Free {
        self.union(|visit| it.for_each_part(visit))
    }

    fn union(&mut self, children: impl FnOnce(&mut dyn FnMut(&Term, u32))) -> Free {
        let mut all = Vec::new();
        children(&mut |child, binders| {
            if child.scope > binders {
                all.extend(self.of(child).iter().filter_map(|index| index.checked_sub(binders)));
            }
        });
        all.sort();
        all.dedup();
        all.into()
    }
}
