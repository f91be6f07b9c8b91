//! Finds the constraints that a theorem adds between the levels that its statement's meaning depends on.
//!
//! A statement can be true under one order of its levels and false under another. If a refutation adds no
//! constraint between them, its other levels can be copied and fitted to any order that a proof chooses, and
//! the two would prove `False` together. So they are not both accepted.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::declaration::{Declared, Definition, Entry};
use crate::environment::Environment;
use crate::fault::Result;
use crate::library::Origin;
use crate::term::{Global, Syntax, Term};
use crate::universe::{Constraint, Level, Quality, Scope, Universe};

/// `more` are further levels of the statement's. `alone` is what holds without the theorem.
pub fn added(
    environment: &Environment,
    statement: Global,
    more: impl IntoIterator<Item = Level>,
    alone: &Scope,
    with_the_theorem: &Scope,
) -> Result<Vec<String>> {
    let libraries = &environment.libraries;
    let (mut levels, mut sorts) = universes_of(environment, statement)?;
    levels.extend(more.into_iter().chain(alone.bound_levels()));
    levels.retain(|level| !libraries.is_a_solutions(*level));
    // Only a bound level can come to be Set, or be shown not to be.
    levels.insert(Level::Set);
    let pairs = levels.iter().flat_map(|&below| levels.iter().map(move |&above| (below, above)));
    let added = pairs.filter(|&(below, above)| with_the_theorem.implies(below, above, false)).filter_map(
        |(below, above)| {
            let strict = with_the_theorem.implies(below, above, true);
            (!alone.implies(below, above, strict)).then_some(Constraint { below, above, strict })
        },
    );
    let mut added = BTreeSet::from_iter(added.map(|constraint| libraries.show_constraint(constraint)));
    sorts.extend([Quality::SProp, Quality::Prop, Quality::Type]);
    for (from, into) in sorts.iter().flat_map(|&from| sorts.iter().map(move |&into| (from, into))) {
        if with_the_theorem.eliminates(from, into) && !alone.eliminates(from, into) {
            added.insert(format!("{} -> {}", libraries.show_quality(from), libraries.show_quality(into)));
        }
    }
    Ok(Vec::from_iter(added))
}

/// Every global level and sort in the catalog's part of a statement. Of the image's libraries, only those that are quantified
/// over or passed: the level in `fun A : Type => ...`, or in `list`'s parameter, limits where it can be used
/// and not what it means.
fn universes_of(
    environment: &Environment,
    statement: Global,
) -> Result<(BTreeSet<Level>, FxHashSet<Quality>)> {
    let (mut to_visit, mut seen) = (vec![statement], FxHashSet::from_iter([statement]));
    let (mut levels, mut sorts) = (BTreeSet::new(), FxHashSet::default());
    while let Some(global) = to_visit.pop() {
        let counterpart = environment.declaration(global)?.realized.map(|realized| realized.by);
        to_visit.extend(counterpart.filter(|counterpart| seen.insert(*counterpart)));
        let is_whole = environment.library_of(global).origin != Origin::Image;
        let (mut terms, mut visited) = (parts_of(environment, global, is_whole)?, FxHashSet::default());
        while let Some(term) = terms.pop() {
            if !visited.insert(term.address()) {
                continue;
            }
            if let Syntax::Sort(sort) = &term.kind {
                levels.extend(sort.universe().parts().map(|part| part.0));
                sorts.insert(sort.quality());
            }
            if let Some(instance) = term.kind.instance() {
                levels.extend(instance.universes().iter().flat_map(Universe::parts).map(|part| part.0));
                sorts.extend(instance.qualities());
            }
            to_visit.extend(term.kind.global().filter(|used| seen.insert(*used)));
            match &term.kind {
                syntax if is_whole => syntax.for_each_child(|child, _| terms.push(child)),
                Syntax::Function(binder) => terms.push(&binder.body),
                Syntax::Cast { term, .. } => terms.push(term),
                Syntax::Let { value, body, .. } => terms.extend([value, body]),
                Syntax::Match(it) => {
                    terms.extend(it.branches.iter().map(|branch| &branch.body).chain([&it.scrutinee]))
                }
                Syntax::Fix(all, _) | Syntax::Cofix(all, _) => {
                    terms.extend(all.iter().map(|function| &function.body))
                }
                syntax => syntax.for_each_child(|child, _| terms.push(child)),
            }
        }
    }
    levels.retain(|level| matches!(level, Level::Global(_)));
    sorts.retain(|sort| matches!(sort, Quality::Global(_)));
    Ok((levels, sorts))
}

fn parts_of(environment: &Environment, global: Global, is_whole: bool) -> Result<Vec<&Term>> {
    let mut parts = Vec::new();
    match &environment.declaration(global)?.kind {
        Declared::Constant(constant) => {
            parts.extend(is_whole.then_some(&constant.ty));
            if let Definition::Transparent = constant.definition {
                parts.push(environment.body(global)?);
            }
        }
        Declared::Block(block) => {
            parts.extend(block.types.iter().map(|ty| &ty.ty).filter(|_| is_whole));
            for constructor in block.types.iter().flat_map(|ty| &ty.constructors) {
                let fields = constructor.fields.entries.iter();
                parts.extend(
                    fields.map(|(Entry::Assume { ty: term, .. } | Entry::Define { value: term, .. })| term),
                );
                parts.extend(&constructor.indices);
            }
        }
        Declared::Unsupported(_) => {}
    }
    Ok(parts)
}
