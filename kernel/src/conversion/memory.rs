//! Remembers comparisons, so that shared values are compared once.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use super::Relation;
use crate::value::Val;

pub struct Comparisons {
    /// The high half of each class that we give out. Values can outlive a machine, and what it found
    /// holds only under its own constraints.
    pub serial: u32,
    classes: Cell<u32>,
    /// What is known of pairs of classes, other than that they are equal.
    at_most: RefCell<FxHashSet<(u64, u64)>>,
    unequal: RefCell<FxHashSet<(u64, u64)>>,
}

impl Comparisons {
    pub fn new(serial: u32) -> Self {
        Self { serial, classes: Cell::new(0), at_most: RefCell::default(), unequal: RefCell::default() }
    }

    fn class(&self, value: &Val) -> Option<u64> {
        Some(value.class.get()).filter(|class| class >> 32 == u64::from(self.serial))
    }

    /// `None` once the numbers have run out.
    fn classify(&self, value: &Val) -> Option<u64> {
        self.class(value).or_else(|| {
            self.classes.set(self.classes.get().checked_add(1)?);
            value.class.set(u64::from(self.serial) << 32 | u64::from(self.classes.get()));
            Some(value.class.get())
        })
    }

    pub(super) fn are_known_equal(&self, left: &Val, right: &Val) -> bool {
        left.is(right) || self.class(left).is_some_and(|class| class == right.class.get())
    }

    pub(super) fn recall(&self, left: &Val, right: &Val, relation: Relation) -> Option<bool> {
        if self.are_known_equal(left, right) {
            return Some(true);
        }
        let pair = (self.class(left)?, self.class(right)?);
        match relation {
            Relation::Equal => self.unequal.borrow().contains(&pair).then_some(false),
            Relation::AtMost => self.at_most.borrow().contains(&pair).then_some(true),
        }
    }

    pub(super) fn remember(&self, left: &Val, right: &Val, relation: Relation, holds: bool) {
        let (Some(first), Some(second)) = (self.classify(left), self.classify(right)) else { return };
        match (relation, holds) {
            (Relation::Equal, true) => {
                [left, right].iter().for_each(|side| side.class.set(first.min(second)))
            }
            (Relation::Equal, false) => drop(self.unequal.borrow_mut().insert((first, second))),
            (Relation::AtMost, true) => drop(self.at_most.borrow_mut().insert((first, second))),
            (Relation::AtMost, false) => {}
        }
    }
}
