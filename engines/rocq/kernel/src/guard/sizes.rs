//! How a value compares with the decreasing argument of the fixpoint that is being checked.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::trees::{Tree, is_dependent};
use crate::eval::Mode;
use crate::facts::Family;
use crate::fault::Result;
use crate::machine::Machine;
use crate::primitive::{ArrayOp, Operation};
use crate::stack::deep;
use crate::term::{Constructor, Match};
use crate::universe::Quality;
use crate::value::{Env, Kind, Recursion, Shape, Val};

/// A function has the size of its results.
#[derive(Clone, Copy)]
pub enum Size<'e> {
    /// It comes from a match with no branches, so it never has a value.
    Absurd,
    Part {
        is_strict: bool,
        tree: Tree<'e>,
    },
    /// It rests on a variable that a reduction may yet replace.
    Unknown,
    Unrelated,
}

/// What a variable's size follows from. Sizes need evaluation, so they are found only where a call asks.
#[derive(Clone)]
pub enum Origin<'e> {
    Sized(Size<'e>),
    /// It is bound by a branch of a match on this value.
    Field(Val, Constructor, usize),
    /// It is this argument of a dependent match, at this position, as a branch sees it.
    Passed(Val, usize, Rc<Match>, Env),
    /// It is the decreasing argument of an inner fixpoint, which starts as `first` and only shrinks.
    Decreasing {
        first: Val,
        ty: Val,
        varying: Vec<Val>,
    },
}

pub struct Sizes<'m, 'e> {
    machine: &'m Machine<'e>,
    /// By address. The value is kept so that no other gets it.
    origins: FxHashMap<usize, (Val, Origin<'e>)>,
}

impl<'m, 'e> Sizes<'m, 'e> {
    pub fn new(machine: &'m Machine<'e>) -> Self {
        Self { machine, origins: FxHashMap::default() }
    }

    pub fn declare(&mut self, value: &Val, origin: Origin<'e>) {
        self.origins.insert(value.address(), (value.clone(), origin));
    }

    /// Marked as relevant, which can only make fewer values equal.
    pub fn variable(&mut self, origin: Origin<'e>) -> Val {
        let variable = Val::variable(Quality::Type);
        self.declare(&variable, origin);
        variable
    }

    pub fn unknown(&mut self) -> Val {
        self.variable(Origin::Sized(Size::Unknown))
    }

    /// Variables for the fields of a branch.
    pub fn fields(&mut self, scrutinee: &Val, it: &Match, index: u32) -> Result<Vec<Val>> {
        let count = self.machine.environment.inductive(it.on)?.constructor(index)?.fields.arity;
        let origin = |field| Origin::Field(scrutinee.clone(), Constructor { of: it.on, index }, field);
        Ok((0..count).map(|field| self.variable(origin(field))).collect())
    }

    /// The arguments of a match, as its branches see them.
    pub fn passed(&mut self, arguments: &[Val], it: &Rc<Match>, env: &Env) -> Vec<Val> {
        if !is_dependent(it) {
            return arguments.to_vec();
        }
        let origin = |(position, argument): (usize, &Val)| {
            Origin::Passed(argument.clone(), position, it.clone(), env.clone())
        };
        arguments.iter().enumerate().map(|argument| self.variable(origin(argument))).collect()
    }

    /// The arguments that the chosen body of an inner fixpoint gets in all its calls, after the first `uniform`.
    pub fn inherited(&mut self, fix: &Recursion, arguments: &[Val], uniform: usize) -> Result<Vec<Val>> {
        let (machine, decreasing) = (self.machine, fix.chosen().decreasing as usize);
        let mut varying = Vec::from_iter((uniform..decreasing).map(|_| self.unknown()));
        let ty = machine.domain_after(
            &machine.delay(&fix.chosen().ty, &fix.env),
            &[&arguments[..uniform], &varying].concat(),
        )?;
        varying.push(match arguments.get(decreasing).zip(ty) {
            Some((first, ty)) => {
                self.variable(Origin::Decreasing { first: first.clone(), ty, varying: varying.clone() })
            }
            None => self.unknown(),
        });
        Ok(varying)
    }

    pub fn of(&mut self, value: &Val) -> Result<Size<'e>> {
        self.machine.environment.spend(1)?;
        let size = match self.origins.get(&value.address()).map(|(_, origin)| origin.clone()) {
            Some(Origin::Sized(size)) => return Ok(size),
            Some(origin) => deep(|| self.by_origin(origin))?,
            None => deep(|| self.by_shape(&self.machine.whnf(value)?))?,
        };
        self.declare(value, Origin::Sized(size));
        Ok(size)
    }

    fn by_origin(&mut self, origin: Origin<'e>) -> Result<Size<'e>> {
        let size = match origin {
            Origin::Sized(size) => size,
            Origin::Field(scrutinee, constructor, field) => {
                self.of(&scrutinee)?.child(Family::Inductive(constructor.of), constructor.index, field)
            }
            Origin::Decreasing { first, ty, varying } => {
                let size = self.of(&first)?;
                self.retype(size, &ty, |tree| tree.recur(self.machine, &ty, &varying))?
            }
            Origin::Passed(argument, position, it, env) => {
                let (size, ty) = (self.of(&argument)?, self.machine.any_motive(&it, &env)?);
                self.machine
                    .domain_after(&ty, &Vec::from_iter((0..position).map(|_| self.unknown())))?
                    .map_or(Ok(Size::Unrelated), |ty| self.cast(size, &ty))?
            }
        };
        // Reducing the match or the fixpoint that binds the variable may still show a smaller value.
        Ok(if let Size::Unrelated = size { Size::Unknown } else { size })
    }

    fn by_shape(&mut self, value: &Val) -> Result<Size<'e>> {
        let machine = self.machine;
        if let Kind::Function(..) = value.kind {
            let argument = self.unknown();
            return self.of(&machine.apply(value, &[argument], Mode::Folded)?);
        }
        let (head, arguments) = value.spine();
        Ok(match head.shape() {
            Some(Shape::Variable { .. }) if self.origins.contains_key(&head.address()) => self.of(head)?,
            Some(Shape::Project(record, field, _)) => {
                self.of(record)?.child(Family::Inductive(field.of), 0, field.index as usize)
            }
            Some(Shape::Match(scrutinee, it, env)) => self.of_match(scrutinee, it, env, arguments)?,
            Some(Shape::Fix(fix)) => self.of_fixpoint(fix, arguments)?,
            Some(Shape::Constant(global, _)) => {
                match machine.saturated_operation(*global, arguments.len())? {
                    Some(Operation::Array(ArrayOp::Get | ArrayOp::Default)) => {
                        self.of(&arguments[1])?.child(Family::Array, 0, 0)
                    }
                    _ => Size::Unrelated,
                }
            }
            _ => Size::Unrelated,
        })
    }

    /// As large as its largest branch.
    fn of_match(
        &mut self,
        scrutinee: &Val,
        it: &Rc<Match>,
        env: &Env,
        arguments: &[Val],
    ) -> Result<Size<'e>> {
        let (machine, passed) = (self.machine, self.passed(arguments, it, env));
        let mut size = Size::Absurd;
        for index in 0..it.branches.len() as u32 {
            let (body, inner) = machine.branch(it, env, index, &self.fields(scrutinee, it, index)?)?;
            let branch = self.of(&machine.apply(&machine.delay(body, &inner), &passed, Mode::Folded)?)?;
            size = self.larger(size, branch)?;
            if let Size::Unrelated = size {
                return Ok(size);
            }
        }
        if is_dependent(it) { self.cast(size, &machine.any_motive(it, env)?) } else { Ok(size) }
    }

    /// By induction on the fixpoint's own recursion: its results are no larger than its body is, if those of
    /// its calls are not. The least such size is found by trying each in turn.
    fn of_fixpoint(&mut self, fix: &Recursion, arguments: &[Val]) -> Result<Size<'e>> {
        // Absurd, a strict part, a part, and each with a smaller tree.
        const SIZES: usize = 5;
        let machine = self.machine;
        let mut assumed = Size::Absurd;
        let ty = machine.delay(&fix.chosen().ty, &fix.env);
        for _ in 0..SIZES {
            let (functions, env) = fix.under_variables();
            self.declare(&functions[fix.which as usize], Origin::Sized(assumed));
            let inherited = self.inherited(fix, arguments, 0)?;
            let body = self.of(&machine.apply(
                &machine.delay(&fix.chosen().body, &env),
                &inherited,
                Mode::Folded,
            )?)?;
            let found =
                self.larger(assumed, self.retype(body, &ty, |tree| tree.recur(machine, &ty, &[]))?)?;
            match (assumed, found) {
                (Size::Absurd, Size::Absurd) | (_, Size::Unknown | Size::Unrelated) => return Ok(found),
                (Size::Part { is_strict, tree }, Size::Part { is_strict: still, tree: left })
                    if is_strict == still && tree.is(left) =>
                {
                    return Ok(found);
                }
                _ => assumed = found,
            }
        }
        Ok(Size::Unrelated)
    }

    fn cast(&self, size: Size<'e>, ty: &Val) -> Result<Size<'e>> {
        self.retype(size, ty, |tree| tree.cast(self.machine, ty))
    }

    /// The size of a value that is seen at `ty`, of which `keep` says what is left of a tree.
    fn retype(
        &self,
        size: Size<'e>,
        ty: &Val,
        keep: impl FnOnce(Tree<'e>) -> Result<Option<Tree<'e>>>,
    ) -> Result<Size<'e>> {
        Ok(match size {
            Size::Part { is_strict, tree } => {
                keep(tree)?.map_or(Size::Unrelated, |tree| Size::Part { is_strict, tree })
            }
            // A function with absurd results is a value all the same, and may be cast to one of any type.
            Size::Absurd if self.machine.strip_products(ty)?.as_inductive().is_none() => Size::Unrelated,
            _ => size,
        })
    }

    fn larger(&self, first: Size<'e>, second: Size<'e>) -> Result<Size<'e>> {
        Ok(match (first, second) {
            (Size::Absurd, other) | (other, Size::Absurd) => other,
            (Size::Unrelated, _) | (_, Size::Unrelated) => Size::Unrelated,
            (Size::Unknown, _) | (_, Size::Unknown) => Size::Unknown,
            (Size::Part { is_strict, tree }, Size::Part { is_strict: also, tree: other }) => tree
                .meet(self.machine, other)?
                .map_or(Size::Unrelated, |tree| Size::Part { is_strict: is_strict && also, tree }),
        })
    }
}

impl Size<'_> {
    fn child(self, family: Family, constructor: u32, field: usize) -> Self {
        let Self::Part { tree, .. } = self else { return self };
        tree.child(family, constructor, field)
            .map_or(Self::Unrelated, |tree| Self::Part { is_strict: true, tree })
    }
}
