//! Checks one declaration, given those before it.

pub mod seals;

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::declaration::{Constant, Declared, Definition};
use crate::environment::Environment;
use crate::fault::{Fault, Result, Rule};
use crate::inductive::check_block;
use crate::machine::Machine;
use crate::term::{Global, Term};
use crate::universe::{Hierarchy, Level, Polymorphism, Scope};
use crate::value::Context;

pub fn declaration(environment: &Environment, hierarchy: &Rc<Hierarchy>, global: Global) -> Result<()> {
    let (declaration, body) = environment.read(global, true, Ok)?;
    if let Some(switch) = declaration.unchecked {
        return Err(Fault::Unchecked(switch).into());
    }
    match &declaration.kind {
        Declared::Constant(it) => constant(environment, hierarchy, it, body.as_ref())?,
        Declared::Block(_) => {
            // Facts that are known already may have been found under more constraints than this library has.
            let facts = check_block(environment, hierarchy, global)?;
            environment.known_facts(global).get_or_init(|| Box::new(facts));
        }
        Declared::Unsupported(what) => return Err(Fault::Unsupported(what.clone()).into()),
    }
    declaration.realized.map_or(Ok(()), |realized| seals::check(environment, hierarchy, global, realized))
}

fn constant(
    environment: &Environment,
    hierarchy: &Rc<Hierarchy>,
    it: &Constant,
    body: Option<&Term>,
) -> Result<()> {
    let mut machine = Machine::new(environment, Scope::new(hierarchy, &it.polymorphism)?);
    let mut context = Context::root(&it.polymorphism.identity());
    machine.check_marked_type(it.mark, &it.ty, &context)?;
    machine.check_primitive(it)?;
    let Some(body) = body else { return Ok(()) };
    if let Definition::Opaque(private) = &it.definition
        && (private.levels > it.polymorphism.levels || !private.constraints.levels.is_empty())
    {
        let mut all = private.clone();
        all.constraints.levels.extend(&it.polymorphism.constraints.levels);
        all.constraints.eliminations.extend(&it.polymorphism.constraints.eliminations);
        let inner = Scope::new(hierarchy, &all)?;
        require_nothing_new(&it.polymorphism, private, &machine.universes, &inner)?;
        (machine, context) = (Machine::new(environment, inner), Context::root(&all.identity()));
    }
    machine.check(body, &machine.delay(&it.ty, &context.values), &context)
}

/// Nobody instantiates a proof's private levels, so whatever the others are, there must be room for them.
fn require_nothing_new(
    own: &Polymorphism,
    private: &Polymorphism,
    outer: &Scope,
    inner: &Scope,
) -> Result<()> {
    // A new chain between two others enters the private constraints at one of these, and leaves at one.
    let ends = private.constraints.levels.iter().flat_map(|it| [it.below, it.above]).chain([Level::Set]);
    let levels =
        BTreeSet::from_iter(ends.filter(|end| !matches!(end, Level::Bound(index) if *index >= own.levels)));
    let is_new =
        |below, above, strict| inner.implies(below, above, strict) && !outer.implies(below, above, strict);
    let adds = levels
        .iter()
        .any(|&low| levels.iter().any(|&high| is_new(low, high, false) || is_new(low, high, true)));
    Rule::Universes.require(!adds, "a proof's private levels constrain the others")
}
