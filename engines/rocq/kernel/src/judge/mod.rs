//! Whether a theorem proves a goal, from allowed axioms and consistent universes.

mod axioms;
mod blame;
mod goal;
mod solution;
mod universes;

use std::collections::BTreeSet;

use crate::api::{Finding, Goal, Name};
use crate::comparisons::Relation;
use crate::declaration::Declared;
use crate::environment::Environment;
use crate::fault::{Fault, Rule};
use crate::library::Library;
use crate::machine::Machine;
use crate::term::Global;
use crate::universe::{Instance, Level, Polymorphism, Quality, Scope};
use blame::{Judged, blame, wrong};
use goal::Stated;

pub use solution::Solution;

pub fn audit(environment: &Environment, goal: &Goal, allowed: &BTreeSet<String>) -> Judged<Finding> {
    let stated = Stated::new(environment, goal)?;
    Ok(Finding::Holds {
        axioms: axioms::all_allowed(environment, &stated.hierarchy, &[stated.statement], allowed)?,
        constraints: Vec::new(),
    })
}

pub fn judge(
    environment: &Environment,
    goal: &Goal,
    name: &Name,
    allowed: &BTreeSet<String>,
) -> Judged<Finding> {
    let stated = Stated::new(environment, goal)?;
    let library = environment.libraries.open(&name.library).map_err(blame(name))?;
    let theorem = environment.find(library, &name.path).map_err(blame(name))?;
    let theorem = theorem.ok_or_else(|| wrong(format!("{name} is not declared")))?;
    let scope = compare(environment, &stated, library, theorem, name)?;
    let constraints = Scope::new(&stated.hierarchy, &stated.polymorphism)
        .and_then(|alone| universes::added(environment, stated.statement, [], &alone, &scope))
        .map_err(blame(&goal.statement))?;
    if goal.negated && !constraints.is_empty() {
        let constraints = constraints.join(", ");
        return Err(wrong(format!("it refutes the statement only where its universes have {constraints}")));
    }
    Ok(Finding::Holds {
        axioms: axioms::all_allowed(environment, &scope.hierarchy, &[theorem, stated.statement], allowed)?,
        constraints,
    })
}

/// Sees that the theorem has the goal's type, and gives the universes under which it has.
///
/// A theorem that spells its statement out has levels of its own, and a polymorphic one needs an instance. So
/// if it must, the comparison assumes what it needs of them, and that is then held to the other constraints.
fn compare(
    environment: &Environment,
    stated: &Stated,
    library: &Library,
    theorem: Global,
    name: &Name,
) -> Judged<Scope> {
    let constant = match &environment.declaration(theorem).map_err(blame(name))?.kind {
        Declared::Constant(constant) => constant,
        Declared::Block(_) => return Err(wrong(format!("{name} is an inductive type"))),
        Declared::Unsupported(what) => return Err(blame(name)(Fault::Unsupported(what.clone()).into())),
    };
    let roots = [&stated.libraries[..], &[library]].concat();
    let hierarchy = environment.libraries.hierarchy(&roots).map_err(|fault| match *fault {
        Fault::IllTyped { detail, .. } => wrong(format!("with the statement's universes, {detail}")),
        _ => blame(name)(fault),
    })?;
    let (own, given) = (&constant.polymorphism, &stated.polymorphism);
    let mut bound = Polymorphism { levels: given.levels + own.levels, ..given.clone() };
    let levels = (given.levels..bound.levels).map(|index| Level::Bound(index).into());
    let instance = Instance::new(vec![Quality::Type; own.sorts as usize], levels.collect());

    let attempt = |scope: Scope| {
        let machine = Machine::new(environment, scope);
        let found = machine.instantiate(&constant.ty, own, &instance)?;
        machine
            .require(&found, &stated.value(&machine), Relation::AtMost)
            .map(|()| machine.universes.assumed())
    };
    let assumed = match Scope::new(&hierarchy, &bound).and_then(attempt) {
        Err(fault) if !fault.is_undecided() => {
            Scope::new(&hierarchy, &bound).map(Scope::assuming).and_then(attempt)
        }
        result => result,
    };
    let scope = assumed.and_then(|assumed| {
        bound.constraints.levels.extend(assumed);
        Scope::new(&hierarchy, &bound)
            .map_err(|_| Rule::Universes.broken("its universes cannot be those of the statement"))
    });
    scope.map_err(|fault| match *fault {
        Fault::IllTyped { detail, .. } => wrong(detail),
        _ => blame(name)(fault),
    })
}
