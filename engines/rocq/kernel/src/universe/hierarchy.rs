//! The global levels and sorts, under the constraints of some libraries together.

use super::order::Order;
use super::{Constraint, Constraints, Level, Quality};

pub struct Hierarchy {
    order: Order,
    pub(super) eliminations: Vec<(Quality, Quality)>,
}

impl Hierarchy {
    /// The error is a constraint that cannot hold with the others.
    pub fn new<'a>(libraries: impl IntoIterator<Item = &'a Constraints>) -> Result<Self, Constraint> {
        let (mut edges, mut eliminations) = (Vec::new(), Vec::new());
        for constraints in libraries {
            eliminations.extend(&constraints.eliminations);
            for &constraint in &constraints.levels {
                match (constraint.below, constraint.above) {
                    (Level::Global(below), Level::Global(above)) => {
                        edges.push((below, above, constraint.strict))
                    }
                    (Level::Set, Level::Global(_)) => {}
                    (Level::Set, Level::Set) if !constraint.strict => {}
                    _ => return Err(constraint),
                }
            }
        }
        let order = Order::new(&edges).map_err(|(below, above, strict)| Constraint {
            below: Level::Global(below),
            above: Level::Global(above),
            strict,
        })?;
        Ok(Self { order, eliminations })
    }

    pub(super) fn implies(&self, below: u32, above: u32, strict: bool) -> bool {
        self.order.implies(below, above, strict)
    }

    /// Whether `below` is strictly below `above`, if it is below at all.
    pub(super) fn gap(&self, below: u32, above: u32) -> Option<bool> {
        self.implies(below, above, false).then(|| self.implies(below, above, true))
    }
}
