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
const FALSE_AXIOM: [(&str, &str); 2] = [
    ("Corelib.Numbers.Cyclic.Int63.Sint63Axioms", "asr_spec"),
    ("Coq.Numbers.Cyclic.Int63.Sint63", "asr_spec"),
];

/// The axioms that `roots` reach, if all are allowed.
pub fn all_allowed(
    environment: &Environment,
    hierarchy: &Rc<Hierarchy>,
    roots: &[Global],
    allowed: &BTreeSet<String>,
) -> Judged<BTreeSet<String>> {
    let axioms = reached(environment, hierarchy, roots)?;
    named_by(environment, axioms, |axiom| allowed_as(environment, axiom, allowed, false))
}

/// `allow` gives the name under which an axiom is allowed, if it is.
pub fn named_by(
    environment: &Environment,
    axioms: Vec<Global>,
    mut allow: impl FnMut(Global) -> Option<String>,
) -> Judged<BTreeSet<String>> {
    let (mut names, mut forbidden) = (BTreeSet::new(), BTreeSet::new());
    for axiom in axioms {
        match allow(axiom) {
            Some(name) => names.insert(name),
            None => forbidden.insert(environment.name(axiom)),
        };
    }
    if forbidden.is_empty() {
        Ok(names)
    } else {
        Err(Finding::ForbiddenAxioms(Vec::from_iter(forbidden)).into())
    }
}

pub fn reached(
    environment: &Environment,
    hierarchy: &Rc<Hierarchy>,
    roots: &[Global],
) -> Judged<Vec<Global>> {
    let (mut to_visit, mut seen) = (roots.to_vec(), FxHashSet::from_iter(roots.iter().copied()));
    let mut axioms = Vec::new();
    while let Some(global) = to_visit.pop() {
        let visit = || Ok((is_an_axiom(environment, hierarchy, global)?, environment.uses(global)?));
        let (is_an_axiom, uses) = visit().map_err(|fault| blame(&environment.name(global))(fault))?;
        to_visit.extend(uses.into_iter().filter(|used| seen.insert(*used)));
        axioms.extend(is_an_axiom.then_some(global));
    }
    Ok(axioms)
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
pub fn allowed_as(
    environment: &Environment,
    axiom: Global,
    allowed: &BTreeSet<String>,
    by_library: bool,
) -> Option<String> {
    let name = environment.name(axiom);
    if environment.library_of(axiom).origin == Origin::Submission
        || FALSE_AXIOM.contains(&(&*name.library, &*name.path))
    {
        return None;
    }
    let is_an_alias = |full: &&String| {
        full.match_indices('.').any(|(dot, _)| {
            let library = environment.libraries.named(&full[..dot]).find(|it| it.origin < Origin::Submission);
            library.is_some_and(|library| environment.find(library, &full[dot + 1..]) == Ok(Some(axiom)))
        })
    };
    if by_library && allowed.contains(&format!("{}.*", name.library)) {
        return Some(name.to_string());
    }
    allowed.get(&name.to_string()).or_else(|| allowed.iter().find(is_an_alias)).cloned()
}
