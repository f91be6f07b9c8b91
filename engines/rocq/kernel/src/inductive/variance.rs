//! Checks the variances that a cumulative block claims, by their meaning: at any two instances that they
//! relate, each value at the first is one at the second.

use std::rc::Rc;

use crate::comparisons::Relation;
use crate::declaration::{Telescope, Variance};
use crate::environment::Environment;
use crate::fault::{Result, Rule};
use crate::machine::Machine;
use crate::term::Global;
use crate::universe::{Constraint, Hierarchy, Instance, Level, Scope};
use crate::value::Env;

const WRONG: &str = "a level does not have the variance that is claimed for it";

pub fn check(
    environment: &Environment,
    hierarchy: &Rc<Hierarchy>,
    global: Global,
    variances: &[Variance],
) -> Result<()> {
    let block = environment.block(global)?;
    let (own, count) = (&block.polymorphism, block.polymorphism.levels);
    Rule::Variance.require(variances.len() == count as usize, "a level has no variance")?;
    let twin = |level| match level {
        Level::Bound(index) if variances[index as usize] != Variance::Invariant => {
            Level::Bound(count + index)
        }
        _ => level,
    };
    let mut both = own.clone();
    both.levels += count;
    let copied = own.constraints.levels.iter().map(|it| Constraint {
        below: twin(it.below),
        above: twin(it.above),
        ..*it
    });
    let covariant =
        (0..count).filter(|index| variances[*index as usize] == Variance::Covariant).map(Level::Bound);
    both.constraints.levels.extend(copied.chain(covariant.map(|below| Constraint {
        below,
        above: twin(below),
        strict: false,
    })));
    let machine =
        Machine { defining: Some(global), ..Machine::new(environment, Scope::new(hierarchy, &both)?) };

    let low = own.identity();
    let high = Instance::new(
        low.qualities().into(),
        (0..count).map(|index| twin(Level::Bound(index)).into()).collect(),
    );
    // The parameters are not compared: both types are known to take them.
    let parameters = machine.open(&block.parameters, &Env::root(&low))?;
    let outer = (
        parameters.env.clone(),
        machine.open_at(&block.parameters, &Env::root(&high), &parameters.arguments())?.env,
    );
    for ty in &block.types {
        machine.require_growing(&ty.indices, &outer)?;
        for constructor in &ty.constructors {
            let (low, high) = machine.require_growing(&constructor.fields, &outer)?;
            for index in &constructor.indices {
                Rule::Variance.require(
                    machine.are_equal(&machine.delay(index, &low), &machine.delay(index, &high))?,
                    WRONG,
                )?;
            }
        }
    }
    Ok(())
}

impl Machine<'_> {
    /// Gives the two environments under the telescope.
    fn require_growing(&self, telescope: &Telescope, (low, high): &(Env, Env)) -> Result<(Env, Env)> {
        let low = self.open(telescope, low)?;
        let high = self.open_at(telescope, high, &low.arguments())?;
        for ((_, low), (_, high)) in low.assumptions.iter().zip(&high.assumptions) {
            Rule::Variance.require(self.relate(low, high, Relation::AtMost)?, WRONG)?;
        }
        Ok((low.env, high.env))
    }
}
