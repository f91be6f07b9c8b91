//! Whether the copy proves one open statement, and from what.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::adaptors::Signature;
use super::{Hole, Pairing, Solution};
use crate::api::{Finding, Name, Solved};
use crate::declaration::{Constant, Declared, Definition};
use crate::essence;
use crate::fault::{Fault, Result, Rule};
use crate::judge::blame::{Judged, blame, wrong};
use crate::judge::{axioms, universes};
use crate::library::Origin;
use crate::machine::Machine;
use crate::term::{Global, Syntax, Term};
use crate::universe::{Instance, Level, Polymorphism, Scope};
use crate::value::Context;

/// An open statement of the catalog, and the copy's theorem of that name.
#[derive(Clone, Copy)]
struct Attempt {
    statement: Global,
    theorem: Global,
    is_in_a_section: bool,
}

impl Solution<'_> {
    /// `path` is the statement's name within its library.
    pub fn judge(&self, path: &str, is_in_a_section: bool) -> Solved {
        let judged = self.attempt(path, is_in_a_section).and_then(|attempt| self.judge_attempt(attempt));
        judged.unwrap_or_else(|finding| Solved { finding: *finding, holes: Vec::new(), essence: None })
    }

    fn attempt(&self, path: &str, is_in_a_section: bool) -> Judged<Attempt> {
        let [statement, theorem] = [self.original, self.copy].map(|number| {
            let library = self.library(number);
            let whole = Name { library: library.head.library.clone(), path: String::new() };
            self.environment.as_written(library, path).map_err(blame(&whole))
        });
        let why = format!("the compiled file does not declare {path}");
        let statement = statement?.ok_or(Finding::BadStatement { why })?;
        let theorem = theorem?.ok_or_else(|| wrong(format!("{path} is missing")))?;
        Ok(Attempt { statement, theorem, is_in_a_section })
    }

    fn judge_attempt(&self, attempt @ Attempt { statement, theorem, .. }: Attempt) -> Judged<Solved> {
        let (environment, mut pairing) = (&self.environment, self.pair_mentions(statement)?);
        self.check(theorem)?;
        let as_wrong = |fault: Box<Fault>| match *fault {
            Fault::IllTyped { detail, .. } => wrong(detail),
            _ => self.blame(theorem)(fault),
        };
        let stated = environment.constant(statement).map_err(self.blame(statement))?;
        let (bound, is_a_proof) = self.compare(attempt, stated, &pairing).map_err(|fault| match *fault {
            Fault::IllTyped { detail, .. } => wrong(self.other_names(attempt) + &detail),
            _ => as_wrong(fault),
        })?;
        pairing.holes.extend((!is_a_proof).then_some(Hole { open: statement, filling: theorem }));
        self.require_no_leak(theorem)?;

        let hierarchy = self.hierarchy(&pairing).map_err(as_wrong)?;
        // A hole may rest only on what was there when it was left open, or "some n bounds all m" would be solved by m.
        let mut axioms = BTreeSet::new();
        let (mut next, mut judged) = (Some((statement, theorem)), 0);
        while let Some((place, root)) = next {
            let reached = axioms::reached(environment, &hierarchy, &[root])?;
            axioms.extend(axioms::named_by(environment, reached, |axiom| {
                self.allow(axiom, place, &mut pairing)
            })?);
            next = pairing.holes.get(judged).map(|hole| (hole.open, hole.filling));
            judged += 1;
        }

        let together = self.hierarchy(&pairing).and_then(|hierarchy| Scope::new(&hierarchy, &bound));
        let together =
            together.map_err(|_| wrong("its universes cannot be those of the statement".into()))?;
        let originals = Vec::from_iter(self.copies.keys().map(|number| self.library(*number)));
        let alone =
            environment.libraries.hierarchy(&originals).and_then(|it| Scope::new(&it, &stated.polymorphism));
        let alone = alone.map_err(self.blame(statement))?;
        // Rocq orders and unifies a statement's universes as a proof needs, and the verdict lists that. `Set` for `Type` is another statement.
        let is_set = |scope: &Scope, level| scope.implies(level, Level::Set, false);
        if alone.bound_levels().any(|level| is_set(&together, level) && !is_set(&alone, level)) {
            return Err(wrong("it holds only where one of the statement's universes is Set".into()));
        }
        let tied = pairing.constraints.iter().flat_map(|it| [it.below, it.above]);
        let constraints = universes::added(environment, statement, tied, &alone, &together);
        Ok(Solved {
            finding: Finding::Holds { axioms, constraints: constraints.map_err(self.blame(statement))? },
            holes: pairing.holes.iter().map(|hole| environment.name(hole.filling)).collect(),
            essence: essence::of(environment, theorem).ok(),
        })
    }

    /// Sees that the theorem has the statement's type. Gives what that needs of the universes, and whether it is a proof.
    fn compare(
        &self,
        attempt: Attempt,
        stated: &Constant,
        pairing: &Pairing,
    ) -> Result<(Polymorphism, bool)> {
        let (environment, hierarchy) = (&self.environment, self.hierarchy(pairing)?);
        let Declared::Constant(found) = &environment.declaration(attempt.theorem)?.kind else {
            return Err(Rule::Conversion.broken("it is declared as an inductive type"));
        };
        let (own, given) = (&found.polymorphism, &stated.polymorphism);
        Rule::Universes.require(
            own.sorts == given.sorts && (own.levels > 0 || given.levels == 0),
            "it is less polymorphic than the statement",
        )?;
        let mut bound = Polymorphism { levels: given.levels + own.levels, ..given.clone() };
        let levels = (given.levels..bound.levels).map(|index| Level::Bound(index).into());
        let instance = Instance::new(given.identity().qualities().into(), levels.collect());
        let machine =
            || Scope::new(&hierarchy, &bound).map(|scope| Machine::new(environment, scope.assuming()));

        let (context, trial) = (Context::root(&bound.identity()), machine()?);
        let is_a_proof = trial.check_type(&stated.ty, &context)?.quality().is_impredicative();
        if bound.levels == 0 && bound.sorts == 0 {
            let machine = machine()?;
            if machine.are_alike(&found.ty, &stated.ty) {
                bound.constraints.levels.extend(machine.universes.assumed());
                return Ok((bound, is_a_proof));
            }
        }
        let mut proof = Term::new(Syntax::Constant(attempt.theorem, instance));
        if attempt.is_in_a_section {
            let ty = trial.infer(&proof, &context)?;
            let found = Signature { ty: &ty, names: &environment.binder_names(attempt.theorem) };
            let wanted = Signature { ty: &stated.ty, names: &environment.binder_names(attempt.statement) };
            proof = trial.adaptor(&proof, found, wanted, &context.values)?.unwrap_or(proof);
        }
        let machine = machine()?;
        machine.check(&proof, &machine.delay(&stated.ty, &context.values), &context)?;
        bound.constraints.levels.extend(machine.universes.assumed());
        Ok((bound, is_a_proof))
    }

    /// Says what only one of the two types names. A name that hides another looks the same when it is printed.
    fn other_names(&self, Attempt { statement, theorem, .. }: Attempt) -> String {
        let [stated, found] = [statement, theorem].map(|global| {
            let names = RefCell::new(BTreeSet::new());
            let note = |used| {
                names.borrow_mut().insert(self.environment.name(used).to_string());
                Ok(used)
            };
            _ = self.environment.read(global, false, note);
            names.into_inner()
        });
        let only = |side: &str, own: &BTreeSet<String>, other| {
            let names = Vec::from_iter(own.difference(other).take(5).map(String::as_str)).join(", ");
            if names.is_empty() { names } else { format!("Only the {side} has {names:.500}.\n") }
        };
        only("solution", &found, &stated) + &only("catalog", &stated, &found)
    }

    /// The name under which what fills in the catalog's `place` may rest on `axiom`, if it may.
    pub(super) fn allow(&self, axiom: Global, place: Global, pairing: &mut Pairing) -> Option<String> {
        let (environment, name) = (&self.environment, self.environment.name(axiom));
        let origin = environment.library_of(axiom).origin;
        if origin == Origin::Image {
            return axioms::allowed_as(environment, axiom, self.challenge.allowed_axioms(), true);
        }
        if !self.challenge.is_granted(&name, &environment.name(place)) {
            return None;
        }
        if origin == Origin::Submission {
            let (original, own) = self.assumed_alike(axiom)?;
            let [theirs, ours] = [original, place].map(|global| environment.library_of(global));
            let is_later = theirs.loads(ours) || theirs.number == ours.number && original.0 > place.0;
            // An axiom about an open definition could be false of its filling. A hypothesis may be.
            if is_later || !own.holes.is_empty() && !self.challenge.is_a_hypothesis(&name) {
                return None;
            }
            pairing.include(&own);
        }
        Some(name.to_string())
    }

    /// The catalog's assumption that one of a copy repeats, if there is one.
    pub(super) fn assumed_alike(&self, assumption: Global) -> Option<(Global, Pairing)> {
        let original = self.original_of(assumption)?;
        let (declaration, _) = self.environment.read(original, false, Ok).ok()?;
        let is_assumed =
            matches!(declaration.kind, Declared::Constant(Constant { definition: Definition::Assumed, .. }));
        self.pair(original)
            .ok()
            .filter(|pairing| is_assumed && pairing.is_exact)
            .map(|pairing| (original, pairing))
    }
}
