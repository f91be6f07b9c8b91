//! Goes on from a value that stopped at a constant: by one unfolding, or by all.

use super::Mode;
use crate::fault::Result;
use crate::machine::Machine;
use crate::stack::deep;
use crate::value::{Env, Kind, Neutral, Shape, Val};

impl Machine<'_> {
    /// Unfolds the constant that a forced value stopped at, and evaluates up to the next.
    pub fn unfold_once(&self, value: &Val) -> Result<Val> {
        self.unfold(value, Mode::Folded)
    }

    pub(super) fn unfold(&self, value: &Val, mode: Mode) -> Result<Val> {
        let Kind::Neutral(Neutral { shape, unfolds: Some(constant), next, last }) = &value.kind else {
            return Ok(value.clone());
        };
        if let Mode::Until(goal, level) = mode
            && (*constant == goal || self.environment.unfolding_level(*constant) > level)
        {
            return Ok(value.clone());
        }
        if let Some(known) = if mode == Mode::Folded { next.get() } else { last.get() } {
            return Ok(known.clone());
        }
        self.environment.spend(1)?;
        let result = deep(|| match next.get() {
            Some(next) => self.unfold(next, mode),
            None => self.unfold_in(shape, mode),
        })?;
        let slot = if mode == Mode::Folded || result.unfolds().is_some() { next } else { last };
        slot.get_or_init(|| result.clone());
        Ok(result)
    }

    fn unfold_in(&self, shape: &Shape, mode: Mode) -> Result<Val> {
        match shape {
            Shape::Constant(global, instance) => {
                self.eval(self.environment.body(*global)?, &Env::root(instance), mode)
            }
            Shape::Match(scrutinee, it, env) => self.select(self.unfold(scrutinee, mode)?, it, env, mode),
            Shape::Project(record, field, mark) => {
                self.project(self.unfold(record, mode)?, *field, *mark, mode)
            }
            Shape::Apply(head, arguments) => match head.shape() {
                _ if head.unfolds().is_some() => self.apply(&self.unfold(head, mode)?, arguments, mode),
                Some(Shape::Fix(fix)) => {
                    let (mut arguments, place) = (arguments.to_vec(), fix.chosen().decreasing as usize);
                    arguments[place] = self.unfold(&arguments[place], mode)?;
                    self.apply(head, &arguments, mode)
                }
                // A primitive operation has no smaller step than its result.
                _ => self.apply(head, arguments, Mode::Full),
            },
            _ => unreachable!("no other shape waits for a constant"),
        }
    }
}
