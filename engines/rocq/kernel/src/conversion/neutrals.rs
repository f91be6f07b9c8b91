//! Compares two neutral values part by part, without unfolding the constant that they stopped at.

use std::rc::Rc;

use super::are_the_same_closure;
use crate::comparisons::Relation;
use crate::declaration::{BlockUniverses, Definition, Variance};
use crate::eval::Mode;
use crate::fault::Result;
use crate::machine::Machine;
use crate::primitive::Carrier;
use crate::term::{Inductive, Match};
use crate::universe::Instance;
use crate::value::{Env, Recursion, Shape, Val};

impl Machine<'_> {
    /// First walks both down to their heads, which is cheap, and compares what hangs on the way only if those agree.
    pub(super) fn relate_neutrals(&self, left: &Val, right: &Val, relation: Relation) -> Result<bool> {
        if let (Some(left), Some(right)) = (left.as_inductive(), right.as_inductive()) {
            return self.relate_inductives(left, right, relation);
        }
        let mut layers = smallvec::SmallVec::<[_; 4]>::new();
        let mut pair = Some((left, right));
        while let Some((left, right)) = pair {
            if self.comparisons.recall(left, right, Relation::Equal) == Some(true)
                || !layers.is_empty() && self.is_irrelevant(left)? && self.is_irrelevant(right)?
            {
                break;
            }
            if !self.have_one_form(left, right)? {
                return Ok(false);
            }
            layers.push((left, right));
            pair = principal(left).zip(principal(right));
        }
        for (left, right) in layers {
            if !self.agree_beside_the_principal(left, right)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the heads are the same, and take as many arguments.
    fn have_one_form(&self, left: &Val, right: &Val) -> Result<bool> {
        let ((left, arguments), (right, others)) = (left.spine(), right.spine());
        let (Some(shape), Some(other), true) = (left.shape(), right.shape(), arguments.len() == others.len())
        else {
            return Ok(false);
        };
        Ok(match (shape, other) {
            (Shape::Variable { .. }, Shape::Variable { .. }) => left.is(right),
            (Shape::Constant(global, instance), Shape::Constant(other, other_instance)) => {
                // The arrays of a type are the same at whichever level it is seen.
                let is_array = matches!(
                    self.environment.constant(*global)?.definition,
                    Definition::Carrier(Carrier::Array)
                );
                global == other
                    && (is_array && arguments.len() == 1
                        || self.universes.are_equal_instances(instance, other_instance))
            }
            (Shape::Constructor(constructor, _), Shape::Constructor(other, _)) => constructor == other,
            (Shape::Fix(left), Shape::Fix(right)) | (Shape::Cofix(left), Shape::Cofix(right)) => {
                let decreasing = |it: &'_ Recursion| {
                    Vec::from_iter(it.functions.iter().map(|function| function.decreasing))
                };
                left.which == right.which
                    && (Rc::ptr_eq(&left.functions, &right.functions)
                        || decreasing(left) == decreasing(right))
            }
            (Shape::Match(_, it, _), Shape::Match(_, other, _)) => it.on == other.on,
            (Shape::Project(_, field, _), Shape::Project(_, other, _)) => field == other,
            _ => false,
        })
    }

    fn agree_beside_the_principal(&self, left: &Val, right: &Val) -> Result<bool> {
        let ((left, arguments), (right, others)) = (left.spine(), right.spine());
        let place = match left.shape() {
            Some(Shape::Fix(fix)) => fix.chosen().decreasing as usize,
            _ => usize::MAX,
        };
        for (position, (argument, other)) in arguments.iter().zip(others).enumerate().rev() {
            if position != place && !self.are_equal(argument, other)? {
                return Ok(false);
            }
        }
        match (left.shape(), right.shape()) {
            _ if left.is(right) => Ok(true),
            (Some(Shape::Match(_, it, env)), Some(Shape::Match(_, other, other_env))) => {
                self.are_equal_clauses(it, env, other, other_env)
            }
            (Some(Shape::Fix(left) | Shape::Cofix(left)), Some(Shape::Fix(right) | Shape::Cofix(right))) => {
                self.are_equal_recursions(left, right)
            }
            _ => Ok(true),
        }
    }

    fn are_equal_clauses(&self, it: &Match, env: &Env, other: &Match, other_env: &Env) -> Result<bool> {
        let (indices, scrutinee) = self.any_case(it, env)?;
        let motive = self.motive(it, env, &indices, scrutinee.clone())?;
        if !self.are_equal(&motive, &self.motive(other, other_env, &indices, scrutinee)?)? {
            return Ok(false);
        }
        for index in 0..self.environment.inductive(it.on)?.constructors.len() as u32 {
            let fields = self.any_fields(it, env, index)?;
            let (left, right) =
                (self.branch(it, env, index, &fields)?, self.branch(other, other_env, index, &fields)?);
            if !self.are_equal(&self.delay(left.0, &left.1), &self.delay(right.0, &right.1))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn are_equal_recursions(&self, left: &Recursion, right: &Recursion) -> Result<bool> {
        let (variables, inner) = left.under_variables();
        let other_inner = right.env.clone().extend(variables);
        let pairs = || left.functions.iter().zip(right.functions.iter());
        let types = pairs().map(|(it, other)| (&it.ty, &left.env, &other.ty, &right.env));
        for (term, env, other, other_env) in
            types.chain(pairs().map(|(it, other)| (&it.body, &inner, &other.body, &other_inner)))
        {
            if !are_the_same_closure(term, env, other, other_env)
                && !self.are_equal(&self.delay(term, env), &self.delay(other, other_env))?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn relate_inductives(
        &self,
        (inductive, instance, arguments): (Inductive, &Instance, &[Val]),
        (other, other_instance, others): (Inductive, &Instance, &[Val]),
        relation: Relation,
    ) -> Result<bool> {
        Ok(inductive == other
            && (instance == other_instance
                || self.relate_instances(inductive, arguments, instance, other_instance, relation)?)
            && self.are_all_equal(arguments, others)?)
    }

    fn relate_instances(
        &self,
        of: Inductive,
        arguments: &[Val],
        left: &Instance,
        right: &Instance,
        relation: Relation,
    ) -> Result<bool> {
        // Its variance is being checked, by induction on its own occurrences.
        if self.defining == Some(of.block) {
            return Ok(true);
        }
        let block = self.environment.block(of.block)?;
        let BlockUniverses::Cumulative(variances) = &block.universes else {
            return Ok(self.universes.are_equal_instances(left, right));
        };
        self.facts(of.block)?;
        let is_a_type = arguments.len() == block.parameters.arity + block.inductive(of.index)?.indices.arity;
        let fits = left.qualities() == right.qualities()
            && variances.iter().zip(left.universes().iter().zip(right.universes())).all(
                |(variance, (low, high))| match variance {
                    Variance::Irrelevant => true,
                    Variance::Covariant if is_a_type && relation == Relation::AtMost => {
                        self.universes.is_at_most(low, high)
                    }
                    Variance::Covariant | Variance::Invariant => self.universes.are_equal(low, high),
                },
            );
        Ok(fits && (is_a_type || self.have_one_domain(of, arguments, left, right)?))
    }

    /// A family that lacks arguments is a function, and equals only one that takes the same.
    fn have_one_domain(
        &self,
        of: Inductive,
        arguments: &[Val],
        left: &Instance,
        right: &Instance,
    ) -> Result<bool> {
        let ty = &self.environment.inductive(of)?.ty;
        let (mut left, mut right) =
            (self.eval(ty, &Env::root(left), Mode::Full)?, self.eval(ty, &Env::root(right), Mode::Full)?);
        let mut given = arguments.iter();
        while let (Some((mark, domain, codomain)), Some((_, other, rest))) =
            (left.as_product(), right.as_product())
        {
            let argument = match given.next() {
                Some(argument) => argument.clone(),
                None if self.are_equal(domain, other)? => Val::variable(mark),
                None => return Ok(false),
            };
            (left, right) = (
                self.whnf(&self.codomain(domain, codomain, argument.clone()))?,
                self.whnf(&self.codomain(other, rest, argument))?,
            );
        }
        Ok(true)
    }
}

/// The part of a neutral value whose evaluation it waits for.
fn principal(value: &Val) -> Option<&Val> {
    let (head, arguments) = value.spine();
    match head.shape()? {
        Shape::Match(inner, ..) | Shape::Project(inner, ..) => Some(inner),
        Shape::Fix(fix) => arguments.get(fix.chosen().decreasing as usize),
        _ => None,
    }
}
