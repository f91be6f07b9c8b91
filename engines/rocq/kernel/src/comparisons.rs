//! Remembers comparisons, so that shared values are compared once.
//!
//! It draws no conclusion from two of them together. An attempt that fails may have compared values of
//! different types, and among those conversion is not transitive.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::value::Val;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    /// The left is a subtype of the right.
    AtMost,
}

pub struct Comparisons {
    /// The high half of each label that we give out. Values can outlive a machine, and what it found
    /// holds only under its own constraints.
    pub serial: u32,
    labels: Cell<u32>,
    results: RefCell<FxHashMap<(u32, u32, Relation), bool>>,
}

impl Comparisons {
    pub fn new(serial: u32) -> Self {
        Self { serial, labels: Cell::new(0), results: RefCell::default() }
    }

    fn label(&self, value: &Val) -> Option<u32> {
        let label = value.label.get();
        (label >> 32 == u64::from(self.serial)).then_some(label as u32)
    }

    /// `None` once the numbers have run out.
    fn labelled(&self, value: &Val) -> Option<u32> {
        self.label(value).or_else(|| {
            self.labels.set(self.labels.get().checked_add(1)?);
            value.label.set(u64::from(self.serial) << 32 | u64::from(self.labels.get()));
            Some(self.labels.get())
        })
    }

    pub fn recall(&self, left: &Val, right: &Val, relation: Relation) -> Option<bool> {
        if left.is(right) {
            return Some(true);
        }
        self.results.borrow().get(&(self.label(left)?, self.label(right)?, relation)).copied()
    }

    pub fn remember(&self, left: &Val, right: &Val, relation: Relation, holds: bool) {
        if let (Some(left), Some(right)) = (self.labelled(left), self.labelled(right)) {
            self.results.borrow_mut().insert((left, right, relation), holds);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::Environment;
    use crate::universe::Quality;

    #[test]
    fn values_that_outlive_one_machine_are_not_taken_for_those_of_the_next() {
        let environment = Environment::new(Default::default());
        let [old, other, left, right] = [(); 4].map(|()| Val::variable(Quality::Type));
        Comparisons::new(environment.next_serial()).remember(&old, &other, Relation::Equal, false);
        let next = Comparisons::new(environment.next_serial());
        next.remember(&left, &right, Relation::Equal, true);
        let known = [(&left, &right), (&old, &other)].map(|(a, b)| next.recall(a, b, Relation::Equal));
        assert_eq!(known, [Some(true), None]);
    }
}
