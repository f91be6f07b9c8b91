//! Finds all that some declarations rest on: through bodies, types, inductive types and seals.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::blame::{Judged, blame};
use crate::api::Finding;
use crate::check::seals;
use crate::declaration::{Declared, Definition};
use crate::environment::Environment;
use crate::fault::{Fault, Result};
use crate::library::Origin;
use crate::term::Global;
use crate::universe::Hierarchy;

/// It says that a long shift of -1 gives -1, where the primitive gives 0. No kernel can see that.
const FALSE_AXIOM: (&str, &str) = ("Corelib.Numbers.Cyclic.Int63.Sint63Axioms", "asr_spec");

/// The axioms that `roots` reach, if all are allowed.
pub fn reached(
    environment: &Environment,
    hierarchy: &Rc<Hierarchy>,
    roots: &[Global],
    allowed: &BTreeSet<String>,
) -> Judged<BTreeSet<String>> {
    let (mut to_visit, mut seen) = (roots.to_vec(), FxHashSet::from_iter(roots.iter().copied()));
    let (mut axioms, mut forbidden) = (BTreeSet::new(), BTreeSet::new());
    while let Some(global) = to_visit.pop() {
        let name = || environment.name(global);
        let visit = || Ok((is_an_axiom(environment, hierarchy, global)?, environment.uses(global)?));
        let (is_an_axiom, uses) = visit().map_err(|fault| blame(&name())(fault))?;
        to_visit.extend(uses.into_iter().filter(|used| seen.insert(*used)));
        if is_an_axiom {
            match allowed_as(environment, global, allowed) {
                Some(name) => axioms.insert(name),
                None => forbidden.insert(name()),
            };
        }
    }
    if forbidden.is_empty() {
        Ok(axioms)
    } else {
        Err(Finding::ForbiddenAxioms(Vec::from_iter(forbidden)).into())
    }
}

/// Primitives count, so that a catalog can choose not to rest on them.
fn is_an_axiom(environment: &Environment, hierarchy: &Rc<Hierarchy>, global: Global) -> Result<bool> {
    let declaration = environment.declaration(global)?;
    // Rocq does not always store what implements a sealed field, so the exporter's word is not enough even
    // for a trusted library. A submitted one has had this in its own check.
    if let Some(realized) = declaration.realized
        && environment.library_of(global).origin < Origin::Submission
    {
        seals::check(environment, hierarchy, global, realized)?;
    }
    match (declaration.unchecked, &declaration.kind) {
        (Some(switch), _) => Err(Fault::Unchecked(switch).into()),
        (_, Declared::Unsupported(what)) => Err(Fault::Unsupported(what.clone()).into()),
        (_, Declared::Block(_)) => Ok(false),
        (_, Declared::Constant(constant)) => Ok(match constant.definition {
            Definition::Transparent | Definition::Opaque(_) => false,
            Definition::Assumed => declaration.realized.is_none(),
            Definition::Carrier(_) | Definition::Operation(_) => true,
        }),
    }
}

/// The name under which an axiom is allowed: its own, or a trusted alias. A submission's never is.
fn allowed_as(environment: &Environment, axiom: Global, allowed: &BTreeSet<String>) -> Option<String> {
    let name = environment.name(axiom);
    if environment.library_of(axiom).origin == Origin::Submission
        || (&*name.library, &*name.path) == FALSE_AXIOM
    {
        return None;
    }
    let is_an_alias = |full: &&String| {
        full.match_indices('.').any(|(dot, _)| {
            let library =
                environment.libraries.if_opened(&full[..dot]).filter(|it| it.origin < Origin::Submission);
            library.is_some_and(|library| environment.find(library, &full[dot + 1..]) == Ok(Some(axiom)))
        })
    };
    allowed.get(&name.to_string()).or_else(|| allowed.iter().find(is_an_alias)).cloned()
}
