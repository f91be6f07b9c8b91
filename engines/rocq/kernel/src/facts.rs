//! What the rules need to know of a block of inductive types, once it is checked.

use crate::fault::{Result, Rule};
use crate::term::Inductive;
use crate::universe::Quality;

pub struct Facts {
    /// How many of the first parameters are the same in every recursive occurrence.
    pub uniform: usize,
    /// Where the block occurs in its own values. The first are its types, in order.
    pub positions: Vec<Position>,
    pub types: Vec<TypeFacts>,
}

pub struct TypeFacts {
    /// The sorts of all that a value tells: its fields, and which constructor built it.
    pub holds: Vec<Quality>,
    pub has_eta: bool,
}

impl Facts {
    pub fn of(&self, inductive: Inductive) -> Result<&TypeFacts> {
        self.types
            .get(inductive.index as usize)
            .ok_or_else(|| Rule::Typing.broken("a block has no such type"))
    }
}

/// A type within the values of a block: one of its own, or a container that holds one.
pub struct Position {
    pub family: Family,
    /// For each constructor and field, the position that the field's values have, if any.
    /// An array has one of each.
    pub children: Vec<Vec<Option<usize>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Inductive(Inductive),
    Array,
}

impl Position {
    pub fn has_children(&self) -> bool {
        self.children.iter().flatten().any(Option::is_some)
    }
}
