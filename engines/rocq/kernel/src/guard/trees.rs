//! Which parts of a value are smaller than it, and how much of that survives a change of its type.

use crate::facts::{Facts, Family};
use crate::fault::Result;
use crate::machine::Machine;
use crate::occurrence::Sought;
use crate::stack::deep;
use crate::term::{Inductive, Match};
use crate::value::Val;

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

    /// What is left of it when a value passes into or out of a dependent match. `ty` is the type that the
    /// return clause gives the value, with variables for all that the match can replace by an equal.
    ///
    /// A match can cast a value to another type, and with extensionality a proof of `False -> P` to a proof
    /// of `P`, which is no smaller than it was. So the value must be of one inductive type on both sides. If that
    /// is not so of all its parts as well, only those stay smaller that do not come through its parameters.
    pub fn cast(self, machine: &Machine<'e>, ty: &Val) -> Result<Option<Self>> {
        if self.survives(machine, ty, &mut Vec::new())? {
            return Ok(Some(self));
        }
        match machine.strip_products(ty)?.as_inductive() {
            Some((inductive, ..)) if Family::Inductive(inductive) == self.family() => {
                Self::of(machine, inductive).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// What is left of it for an argument or a result of an inner fixpoint or cofixpoint, of the type `ty`.
    ///
    /// That goes from one call to the next by its type's own tree, and may give `varying`, and the arguments of
    /// `ty`, any other values. If the parameters depend on those, what they hold may be anything by then.
    pub fn recur(self, machine: &Machine<'e>, ty: &Val, varying: &[Val]) -> Result<Option<Self>> {
        let (own, ty) = machine.open_products(ty)?;
        let Some((inductive, _, arguments)) =
            ty.as_inductive().filter(|it| Family::Inductive(it.0) == self.family())
        else {
            return Ok(None);
        };
        let uniform = &arguments[..machine.facts(inductive.block)?.uniform.min(arguments.len())];
        let may_change = Sought::Variables(&[varying, &own].concat()).is_in_any(uniform);
        if may_change { Self::of(machine, inductive).map(Some) } else { Ok(Some(self)) }
    }

    /// `met` has the containers that are being looked at or have passed, each with its uniform parameters.
    fn survives(self, machine: &Machine<'e>, ty: &Val, met: &mut Vec<(usize, Vec<Val>)>) -> Result<bool> {
        machine.environment.spend(1)?;
        let ty = machine.strip_products(ty)?;
        let (inductive, instance, arguments) = match (self.family(), ty.as_inductive()) {
            (Family::Inductive(own), Some(found)) if own == found.0 => found,
            (Family::Array, _) => {
                let item = machine.item_of_array(&ty)?.zip(self.child(Family::Array, 0, 0));
                return item.map_or(Ok(false), |(item, child)| deep(|| child.survives(machine, item, met)));
            }
            _ => return Ok(false),
        };
        if self.is(Self::of(machine, inductive)?) {
            return Ok(true);
        }
        let uniform = &arguments[..machine.facts(inductive.block)?.uniform.min(arguments.len())];
        for (_, known) in met.iter().filter(|known| known.0 == self.position) {
            if machine.are_all_equal(known, uniform)? {
                return Ok(true);
            }
        }
        met.push((self.position, uniform.to_vec()));
        let parameters = machine.open_container(inductive, instance, uniform)?;
        for (constructor, index) in machine.environment.inductive(inductive)?.constructors.iter().zip(0..) {
            for (field, (_, ty)) in
                machine.open(&constructor.fields, &parameters)?.assumptions.iter().enumerate()
            {
                if let Some(child) = self.child(self.family(), index, field)
                    && !deep(|| child.survives(machine, ty, met))?
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// Whether a match may have another type than its branches.
pub fn is_dependent(it: &Match) -> bool {
    it.motive.body.may_use_innermost(it.motive.binders)
}
