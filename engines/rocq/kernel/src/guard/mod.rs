//! The guard conditions: fixpoints terminate, and cofixpoints produce.
//!
//! Both work on values, in which each variable is a node of its own. So a size belongs to a variable
//! itself, and not to an index that a let could shift.

mod calls;
mod productivity;
mod sizes;
mod trees;

use calls::Calls;
use sizes::{Origin, Size};
use trees::Tree;

use crate::eval::Mode;
use crate::fault::{Result, Rule};
use crate::machine::Machine;
use crate::term::Recursive;
use crate::universe::Quality;
use crate::value::{Env, Kind, Recursion, Val};

/// A function of a fixpoint, with new variables for its arguments up to the decreasing one.
struct Signature<'e> {
    arguments: Vec<Val>,
    /// Of the decreasing argument.
    tree: Tree<'e>,
}

impl<'e> Machine<'e> {
    pub fn check_termination(&self, fix: &Recursion) -> Result<()> {
        let (functions, env) = fix.under_variables();
        let signatures = fix.functions.iter().map(|function| self.signature(function, &fix.env));
        let signatures = signatures.collect::<Result<Vec<_>>>()?;
        let mut calls = Calls::new(self);
        for (function, Signature { arguments, tree }) in functions.iter().zip(&signatures) {
            calls.guard(function, arguments.len() - 1, tree.family());
            let whole = Size::Part { is_strict: false, tree: *tree };
            calls.sizes.declare(&arguments[arguments.len() - 1], Origin::Sized(whole));
        }
        for (function, Signature { arguments, .. }) in fix.functions.iter().zip(&signatures) {
            calls.check_body(&function.body, &env, arguments)?;
            let mut body = self.delay(&function.body, &env);
            for (position, argument) in arguments.iter().enumerate() {
                let is_written = matches!(self.whnf(&body)?.kind, Kind::Function(..));
                Rule::Guardedness
                    .require(is_written, "a fixpoint's body does not take its decreasing argument")?;
                if position + 1 < arguments.len() {
                    body = self.apply(&self.whnf(&body)?, std::slice::from_ref(argument), Mode::Folded)?;
                }
            }
        }
        Ok(())
    }

    fn signature(&self, function: &Recursive, env: &Env) -> Result<Signature<'e>> {
        let (mut arguments, mut ty) = (Vec::new(), self.delay(&function.ty, env));
        loop {
            let product = self.whnf(&ty)?;
            let (mark, domain, codomain) = product
                .as_product()
                .ok_or_else(|| Rule::Guardedness.broken("a fixpoint has no decreasing argument"))?;
            let argument = Val::variable(mark);
            arguments.push(argument.clone());
            if arguments.len() <= function.decreasing as usize {
                ty = self.codomain(domain, codomain, argument);
                continue;
            }
            let domain = self.whnf(domain)?;
            let not_inductive =
                || Rule::Guardedness.broken("a fixpoint's decreasing argument is not of an inductive type");
            let (inductive, instance, _) = domain.as_inductive().ok_or_else(not_inductive)?;
            if self.environment.block(inductive.block)?.is_coinductive {
                return Err(not_inductive());
            }
            // A fixpoint waits for a constructor, which an irrelevant proof need not show.
            let own = instance.quality(self.environment.inductive(inductive)?.sort.quality());
            let may_wait = self.universes.eliminates(own, Quality::Prop)
                || self.universes.eliminates(own, function.mark);
            Rule::Elimination
                .require(may_wait, "a fixpoint on an irrelevant proof gives a relevant result")?;
            return Ok(Signature { arguments, tree: Tree::of(self, inductive)? });
        }
    }
}
