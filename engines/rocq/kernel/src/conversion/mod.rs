//! Conversion and cumulativity.
//!
//! It compares values that have a type in common, so it needs no types: the parameters of constructors and
//! of matches follow from that type, and the marks tell the proofs of strict propositions.

mod neutrals;

use crate::comparisons::Relation;
use crate::eval::Mode;
use crate::fault::{Fault, Result};
use crate::machine::Machine;
use crate::stack::deep;
use crate::term::{Constructor, Field, Global, Syntax, Term};
use crate::universe::{Instance, Quality};
use crate::value::{Env, Kind, Shape, Thunk, Val};
use crate::vm;

/// A comparison that took less fuel is quicker to repeat.
const WORTH_REMEMBERING: u64 = 6;
/// A single step rebuilds all that waits for its result, and the forms between are kept for later comparisons.
/// After this many, a comparison is a computation, and takes long strides.
const SINGLE_STEPS: u32 = 32;
/// The work in single steps after which two sides that keep meeting, and never agree, are simply computed.
const PATIENCE: u64 = 4_000_000;

/// What one comparison has spent on single steps.
#[derive(Default)]
struct Unfolded {
    steps: u32,
    work: u64,
}

impl Machine<'_> {
    pub fn are_equal(&self, left: &Val, right: &Val) -> Result<bool> {
        self.relate(left, right, Relation::Equal)
    }

    pub fn relate(&self, left: &Val, right: &Val, relation: Relation) -> Result<bool> {
        if left.is(right) || are_the_same_thunk(left, right) {
            return Ok(true);
        }
        let force = |value| {
            if self.is_compiling.get() { vm::whnf(self, value) } else { self.force(value, Mode::Folded) }
        };
        let (left, right) = (force(left)?, force(right)?);
        if let Some(known) = self.comparisons.recall(&left, &right, relation) {
            return Ok(known);
        }
        let fuel = self.environment.fuel.get();
        let holds = deep(|| self.relate_forced(left.clone(), right.clone(), relation))?;
        if fuel - self.environment.fuel.get() > WORTH_REMEMBERING {
            self.comparisons.remember(&left, &right, relation, holds);
        }
        Ok(holds)
    }

    /// Unfolds constants in Rocq's order, which proofs are tuned to.
    fn relate_forced(&self, mut left: Val, mut right: Val, relation: Relation) -> Result<bool> {
        let mut unfolded = Unfolded::default();
        loop {
            self.environment.spend(1)?;
            if left.is(&right) {
                return Ok(true);
            }
            if matches!(left.kind, Kind::Function(..)) || matches!(right.kind, Kind::Function(..)) {
                return self.are_equal_functions(&left, &right);
            }
            match (self.is_irrelevant(&left)?, self.is_irrelevant(&right)?) {
                (false, false) => {}
                (left, right) => return Ok(left && right),
            }
            match (left.unfolds(), right.unfolds()) {
                (None, None) => return self.relate_rigid(&left, &right, relation),
                (Some(first), Some(second)) if !self.is_compiling.get() && unfolded.work < PATIENCE => {
                    if first == second && self.agree_while_folded(&left, &right)? {
                        return Ok(true);
                    }
                    let levels = [first, second].map(|constant| self.environment.unfolding_level(constant));
                    if levels[0] < levels[1] {
                        left = self.unfold_towards(&left, second, levels[1] - 1, &mut unfolded)?;
                    } else {
                        right = self.unfold_towards(&right, first, levels[0], &mut unfolded)?;
                    }
                }
                _ => (left, right) = (self.compute(&left)?, self.compute(&right)?),
            }
        }
    }

    /// Unfolds `value`, whose turn it is until it comes to `goal` or to a constant above `level`.
    fn unfold_towards(&self, value: &Val, goal: Global, level: i32, unfolded: &mut Unfolded) -> Result<Val> {
        let fuel = self.environment.fuel.get();
        let next = self.unfold_once(value)?;
        unfolded.steps += 1;
        unfolded.work += fuel - self.environment.fuel.get();
        if unfolded.steps > SINGLE_STEPS { self.force(&next, Mode::Until(goal, level)) } else { Ok(next) }
    }

    fn compute(&self, value: &Val) -> Result<Val> {
        if self.is_compiling.get() && value.unfolds().is_some() {
            vm::whnf(self, value)
        } else {
            self.whnf(value)
        }
    }

    /// Later arguments are compared before the earlier ones that their types depend on. If those differ,
    /// the attempt can run into an ill-typed term, which only shows that it has failed.
    fn agree_while_folded(&self, left: &Val, right: &Val) -> Result<bool> {
        match self.relate_neutrals(left, right, Relation::Equal) {
            Err(fault) if matches!(*fault, Fault::IllTyped { .. }) => Ok(false),
            result => result,
        }
    }

    fn relate_rigid(&self, left: &Val, right: &Val, relation: Relation) -> Result<bool> {
        Ok(match (&left.kind, &right.kind) {
            (Kind::Sort(low), Kind::Sort(high)) => {
                self.universes.is_subsort(low, high)
                    && (relation == Relation::AtMost || self.universes.is_subsort(high, low))
            }
            (
                Kind::Product { mark, domain, codomain },
                Kind::Product { domain: other, codomain: rest, .. },
            ) => {
                let variable = Val::variable(*mark);
                self.are_equal(domain, other)?
                    && self.relate(
                        &self.codomain(domain, codomain, variable.clone()),
                        &self.codomain(other, rest, variable),
                        relation,
                    )?
            }
            (
                Kind::Built { constructor, fields, .. },
                Kind::Built { constructor: other, fields: others, .. },
            ) => constructor == other && self.are_all_equal(fields, others)?,
            (Kind::Built { constructor, instance, fields }, Kind::Neutral(_)) => self
                .expand_record(right, *constructor, instance)?
                .map_or(Ok(false), |parts| self.are_all_equal(fields, &parts))?,
            (Kind::Neutral(_), Kind::Built { constructor, instance, fields }) => self
                .expand_record(left, *constructor, instance)?
                .map_or(Ok(false), |parts| self.are_all_equal(&parts, fields))?,
            (Kind::Literal(left), Kind::Literal(right)) => left == right,
            (Kind::Array(left), Kind::Array(right)) => {
                self.are_equal(&left.items.default(), &right.items.default())?
                    && self.are_all_equal(&left.items.to_vec(), &right.items.to_vec())?
            }
            (Kind::Neutral(_), Kind::Neutral(_)) => self.relate_neutrals(left, right, relation)?,
            _ => false,
        })
    }

    /// From the last, where terms most often differ.
    pub fn are_all_equal(&self, left: &[Val], right: &[Val]) -> Result<bool> {
        if left.len() != right.len() {
            return Ok(false);
        }
        for (left, right) in left.iter().zip(right).rev() {
            if !self.are_equal(left, right)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// One of the two is written as a function. The other equals its own expansion.
    fn are_equal_functions(&self, left: &Val, right: &Val) -> Result<bool> {
        let (mut mark, mut domains) = (Quality::Type, smallvec::SmallVec::<[Val; 2]>::new());
        for side in [left, right] {
            match &side.kind {
                Kind::Function(term, env) => {
                    let Syntax::Function(binder) = &term.kind else {
                        unreachable!("a function is made from one")
                    };
                    mark = env.mark(binder.mark);
                    domains.push(self.delay(&binder.domain, env));
                }
                Kind::Neutral(_) => {}
                _ => return Ok(false),
            }
        }
        if let (Kind::Function(term, env), Kind::Function(other, other_env)) = (&left.kind, &right.kind) {
            if are_the_same_closure(term, env, other, other_env) {
                return Ok(true);
            }
            if !self.are_equal(&domains[0], &domains[1])? {
                return Ok(false);
            }
        }
        let argument = [Val::variable(mark)];
        self.are_equal(
            &self.apply(left, &argument, Mode::Folded)?,
            &self.apply(right, &argument, Mode::Folded)?,
        )
    }

    /// The projections of `value`, if the type that `constructor` builds has eta.
    fn expand_record(
        &self,
        value: &Val,
        constructor: Constructor,
        instance: &Instance,
    ) -> Result<Option<Vec<Val>>> {
        let of = constructor.of;
        if !self.environment.inductive(of)?.is_primitive_record || !self.facts(of.block)?.of(of)?.has_eta {
            return Ok(None);
        }
        let fields = self.environment.inductive(of)?.constructor(0)?.fields.assumptions().zip(0..);
        let project = |((mark, _), index)| {
            self.project(value.clone(), Field { of, index }, instance.quality(mark), Mode::Folded)
        };
        fields.map(project).collect::<Result<_>>().map(Some)
    }

    /// Whether a forced value, other than a written function, proves a strict proposition.
    fn is_irrelevant(&self, value: &Val) -> Result<bool> {
        let of_constructor = |constructor: &Constructor, instance: &Instance| {
            self.environment.inductive(constructor.of).map(|ty| instance.quality(ty.sort.quality()))
        };
        let mark = match (&value.kind, value.spine().0.shape()) {
            (Kind::Built { constructor, instance, .. }, _)
            | (_, Some(Shape::Constructor(constructor, instance))) => of_constructor(constructor, instance)?,
            (_, Some(Shape::Variable { mark } | Shape::Project(_, _, mark))) => *mark,
            (_, Some(Shape::Constant(global, instance))) => {
                instance.quality(self.environment.constant(*global)?.mark)
            }
            (_, Some(Shape::Fix(recursion) | Shape::Cofix(recursion))) => {
                recursion.env.mark(recursion.chosen().mark)
            }
            (_, Some(Shape::Match(_, it, env))) => env.mark(it.mark),
            (_, Some(Shape::Inductive(..) | Shape::Apply(..)) | None) => return Ok(false),
        };
        Ok(self.universes.is_irrelevant(mark))
    }
}

fn are_the_same_thunk(left: &Val, right: &Val) -> bool {
    let (Kind::Delayed(left), Kind::Delayed(right)) = (&left.kind, &right.kind) else { return false };
    match (&*left.borrow(), &*right.borrow()) {
        (Thunk::Term { term, env, .. }, Thunk::Term { term: other, env: other_env, .. }) => {
            are_the_same_closure(term, env, other, other_env)
        }
        _ => false,
    }
}

/// Whether the two are one term, and each of its variables stands for the very same value.
fn are_the_same_closure(term: &Term, env: &Env, other: &Term, other_env: &Env) -> bool {
    if term.address() != other.address() || term.is_polymorphic && env.instance() != other_env.instance() {
        return false;
    }
    let (mut env, mut other_env) = (env, other_env);
    for index in 0..term.scope {
        if env.address() == other_env.address() {
            break;
        }
        let is_used = term.free >> index.min(63) & 1 == 1;
        if is_used && !matches!((env.get(0), other_env.get(0)), (Ok(left), Ok(right)) if left.is(right)) {
            return false;
        }
        (env, other_env) = (env.outer(1), other_env.outer(1));
    }
    true
}
