//! Checks a block of inductive types, and works out what the other rules need to know of it.

mod positivity;
mod variance;

use std::rc::Rc;

use crate::declaration::{Block, BlockUniverses, Entry, InductiveType, Telescope};
use crate::environment::Environment;
use crate::facts::{Facts, Position, TypeFacts};
use crate::fault::{Fault, Result, Rule};
use crate::machine::Machine;
use crate::occurrence::Sought;
use crate::stack::deep;
use crate::term::Global;
use crate::universe::{Hierarchy, Level, Quality, Scope, Sort};
use crate::value::{Context, Val};

impl<'e> Machine<'e> {
    /// Checks the block first, whoever declared it.
    pub fn facts(&self, block: Global) -> Result<&'e Facts> {
        let known = self.environment.known_facts(block);
        if let Some(facts) = known.get() {
            return Ok(facts);
        }
        Rule::Positivity
            .require(self.defining != Some(block), "a type is taken apart in its own declaration")?;
        let facts = deep(|| check_block(self.environment, &self.universes.hierarchy, block))?;
        Ok(known.get_or_init(|| Box::new(facts)))
    }
}

pub fn check_block(environment: &Environment, hierarchy: &Rc<Hierarchy>, global: Global) -> Result<Facts> {
    if let Some(switch) = environment.declaration(global)?.unchecked {
        return Err(Fault::Unchecked(switch).into());
    }
    let block = environment.block(global)?;
    Rule::Typing.require(!block.types.is_empty(), "a block has no types")?;
    let scope = Scope::new(hierarchy, &block.polymorphism)?;
    let scope = if block.is_template() { scope.of_a_template() } else { scope };
    let machine = Machine { defining: Some(global), ..Machine::new(environment, scope) };

    // Before anything is typed, since the types of the block's own names are read from these.
    let root = Context::root(&block.polymorphism.identity());
    let arities = Vec::from_iter(block.types.iter().map(|ty| machine.delay(&ty.ty, &root.values)));
    Rule::Positivity.require(!Sought::Block(global).is_in_any(&arities), "a type occurs in its own arity")?;
    let (parameters, _) = machine.check_telescope(&block.parameters, &root)?;
    block.types.iter().try_for_each(|ty| machine.check_telescope(&ty.indices, &parameters).map(drop))?;
    let holds = block
        .types
        .iter()
        .map(|ty| machine.check_constructors(ty, &parameters))
        .collect::<Result<Vec<_>>>()?;

    let (positions, uniform) = positivity::check(&machine, global, block)?;
    let is_recursive = positions.iter().any(Position::has_children);
    let types = block.types.iter().zip(holds).map(|(ty, holds)| {
        let is_free = holds.iter().all(|held| machine.universes.eliminates(ty.sort.quality(), *held));
        // Its values are the same whether it is in Prop or in Type, so they may tell nothing in either.
        Rule::Templates.require(
            is_free || !block.is_template() || !ty.sort.quality().is_open(),
            "a template that may be a proposition holds data",
        )?;
        Rule::Records.require(
            is_free || !ty.is_primitive_record,
            "a primitive record holds more than its sort allows",
        )?;
        // With no relevant field, eta would make all values equal, which conversion could not see without types.
        let is_relevant =
            |held: &Quality| machine.universes.is_prop_or_type(*held) || *held == ty.sort.quality();
        let has_eta =
            ty.is_primitive_record && !block.is_coinductive && !is_recursive && holds.iter().any(is_relevant);
        Ok(TypeFacts { holds, has_eta })
    });
    let types = types.collect::<Result<_>>()?;
    match &block.universes {
        BlockUniverses::Invariant => {}
        BlockUniverses::Cumulative(variances) => variance::check(environment, hierarchy, global, variances)?,
        BlockUniverses::Template { defaults } => check_template(block, defaults.universes().len())?,
    }
    Ok(Facts { uniform, positions, types })
}

impl Machine<'_> {
    /// Gives the context under it, and the sort of each entry that is not a let.
    fn check_telescope(&self, telescope: &Telescope, context: &Context) -> Result<(Context, Vec<Sort>)> {
        let (mut context, mut sorts) = (context.clone(), Vec::new());
        for entry in &telescope.entries {
            context = match entry {
                Entry::Define { ty, value } => self.check_let(ty, value, &context)?,
                Entry::Assume { mark, ty } => {
                    sorts.push(self.check_marked_type(*mark, ty, &context)?);
                    context.with(Val::variable(*mark), self.delay(ty, &context.values))
                }
            };
        }
        Ok((context, sorts))
    }

    /// Gives [`TypeFacts::holds`].
    fn check_constructors(&self, ty: &InductiveType, parameters: &Context) -> Result<Vec<Quality>> {
        let mut holds = match &ty.constructors[..] {
            [only] if ty.is_primitive_record && only.fields.arity > 0 && ty.indices.entries.is_empty() => {
                Vec::new()
            }
            _ if ty.is_primitive_record => {
                return Err(
                    Rule::Records.broken("a primitive record needs one constructor, a field, and no index")
                );
            }
            [] => vec![Quality::SProp],
            // A match on it waits for the constructor, which the proofs of a strict proposition need not show.
            [_] => vec![Quality::Prop],
            _ => vec![Quality::Type],
        };
        for constructor in &ty.constructors {
            let (fields, sorts) = self.check_telescope(&constructor.fields, parameters)?;
            Rule::Typing.require(
                constructor.indices.len() == ty.indices.arity,
                "a constructor has the wrong number of indices",
            )?;
            self.check_type(&constructor.conclusion, &fields)?;
            for sort in sorts {
                let fits = ty.sort.quality().is_impredicative()
                    || self.universes.is_at_most(sort.universe(), ty.sort.universe());
                Rule::Universes.require(fits, "a constructor's field is larger than its type")?;
                if !holds.contains(&sort.quality()) {
                    holds.push(sort.quality());
                }
            }
        }
        Ok(holds)
    }
}

/// A template must mean the same at every instance, as terms do not say which they use.
fn check_template(block: &Block, defaults: usize) -> Result<()> {
    let names_universes = |entry: &Entry| match entry {
        Entry::Assume { ty, .. } => ty.is_polymorphic,
        Entry::Define { ty, value } => ty.is_polymorphic || value.is_polymorphic,
    };
    let lets = block.parameters.entries.iter().filter(|entry| matches!(entry, Entry::Define { .. }));
    let constructors = || block.types.iter().flat_map(|ty| &ty.constructors);
    let mut entries = lets
        .chain(block.types.iter().flat_map(|ty| &ty.indices.entries))
        .chain(constructors().flat_map(|constructor| &constructor.fields.entries));
    let is_free = !entries.any(names_universes)
        && !constructors().flat_map(|it| &it.indices).any(|index| index.is_polymorphic);
    Rule::Templates.require(is_free, "a template's universe occurs outside its parameters and its sort")?;
    let grows = |ty: &InductiveType| {
        ty.sort.universe().parts().any(|(level, more)| matches!(level, Level::Bound(_)) && more > 0)
    };
    Rule::Templates.require(!block.types.iter().any(grows), "a template is larger than a parameter")?;
    Rule::Templates
        .require(defaults == block.polymorphism.levels as usize, "a template's level has no default")
}
