//! Which parts of a value are smaller than it, and how much of that survives a change of its type.

use crate::fault::Result;
use crate::inductive::{Facts, Family};
use crate::machine::Machine;
use crate::occurrence::Sought;
use crate::term::{Inductive, Match};
use crate::value::{Env, Val};

/// A position within some block's values, and all the positions under it.
#[derive(Clone, Copy)]
pub struct Tree<'e> {
    facts: &'e Facts,
    position: usize,
}

impl<'e> Tree<'e> {
    /// What holds of a type whatever its parameters are.
    pub fn of(machine: &Machine<'e>, inductive: Inductive) -> Result<Self> {
        let facts = machine.facts(inductive.block)?;
        facts.of(inductive).map(|_| Self { facts, position: inductive.index as usize })
    }

    pub fn family(self) -> Family {
        self.facts.positions[self.position].family
    }

    /// The tree of a field, if the value is of `family` and the field is recursive.
    pub fn child(self, family: Family, constructor: u32, field: usize) -> Option<Self> {
        let own = Some(&self.facts.positions[self.position]).filter(|own| own.family == family)?;
        Some(Self { position: (*own.children.get(constructor as usize)?.get(field)?)?, ..self })
    }

    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.facts, other.facts) && self.position == other.position
    }

    /// What two trees have in common.
    pub fn meet(self, machine: &Machine<'e>, other: Self) -> Result<Option<Self>> {
        match self.family() {
            _ if self.is(other) => Ok(Some(self)),
            Family::Inductive(inductive) if self.family() == other.family() => {
                Self::of(machine, inductive).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// What is left of it when a value passes into or out of a match whose type is `motive`, as `ty`.
    ///
    /// A match can cast a value to another type, and with extensionality a proof of `False -> P` to a proof
    /// of `P`, which is no smaller than it was. So the value must stay one of the same inductive type. What that
    /// holds through its parameters stays smaller only if the cast cannot change them.
    pub fn cast(self, machine: &Machine<'e>, motive: &Motive, ty: &Val) -> Result<Option<Self>> {
        let (own, ty) = machine.strip_products(ty)?;
        let Some((inductive, _, arguments)) =
            ty.as_inductive().filter(|it| Family::Inductive(it.0) == self.family())
        else {
            return Ok(None);
        };
        let uniform = &arguments[..machine.facts(inductive.block)?.uniform.min(arguments.len())];
        let may_change = Sought::Variables(&[&motive.variables[..], &own].concat()).is_in_any(uniform);
        if may_change { Self::of(machine, inductive).map(Some) } else { Ok(Some(self)) }
    }
}

/// The type of a match, for any scrutinee.
pub struct Motive {
    pub ty: Val,
    /// All that may differ between the match's own type and that of a branch.
    variables: Vec<Val>,
}

impl Motive {
    /// `None` if the match has the same type as its branches.
    pub fn if_dependent(machine: &Machine, it: &Match, env: &Env) -> Result<Option<Self>> {
        if !is_dependent(it) {
            return Ok(None);
        }
        let (mut variables, scrutinee) = machine.any_case(it, env)?;
        let ty = machine.motive(it, env, &variables, scrutinee.clone())?;
        variables.push(scrutinee);
        Ok(Some(Self { ty, variables }))
    }

    /// Passes it a variable, and gives that argument's type.
    pub fn take_argument(&mut self, machine: &Machine) -> Result<Option<Val>> {
        let product = machine.whnf(&self.ty)?;
        let Some((mark, domain, codomain)) = product.as_product() else { return Ok(None) };
        let variable = Val::variable(mark);
        self.variables.push(variable.clone());
        self.ty = machine.codomain(domain, codomain, variable);
        Ok(Some(domain.clone()))
    }
}

pub fn is_dependent(it: &Match) -> bool {
    it.motive.body.may_use_innermost(it.motive.binders)
}
