//! A cofixpoint calls itself only under a constructor, in a recursive field, with nothing left to do after.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::trees::{Tree, is_dependent};
use crate::eval::Mode;
use crate::facts::Family;
use crate::fault::{Result, Rule};
use crate::machine::Machine;
use crate::occurrence::Sought;
use crate::stack::deep;
use crate::term::{Match, Recursive, Syntax};
use crate::value::{Env, Kind, Recursion, Shape, Val};

struct Productivity<'m, 'e> {
    machine: &'m Machine<'e>,
    functions: &'m [Val],
    /// What each of them builds.
    trees: &'m [Tree<'e>],
    /// By address, the place at which a shared value has passed. It is kept so that no other gets the address.
    passed: RefCell<FxHashMap<usize, (Val, Tree<'e>, bool)>>,
}

impl<'e> Machine<'e> {
    pub fn check_productivity(&self, cofix: &Recursion) -> Result<()> {
        let (functions, env) = cofix.under_variables();
        let trees = cofix
            .functions
            .iter()
            .map(|it| self.tree_built_by(it, &cofix.env))
            .collect::<Result<Vec<_>>>()?;
        let productivity =
            Productivity { machine: self, functions: &functions, trees: &trees, passed: RefCell::default() };
        let mut bodies = cofix.functions.iter().zip(&trees);
        bodies.try_for_each(|(function, tree)| {
            productivity.check(&self.delay(&function.body, &env), *tree, false)
        })
    }

    fn tree_built_by(&self, function: &Recursive, env: &Env) -> Result<Tree<'e>> {
        match self.strip_products(&self.delay(&function.ty, env))?.as_inductive() {
            Some((inductive, ..)) if self.environment.block(inductive.block)?.is_coinductive => {
                Tree::of(self, inductive)
            }
            _ => Err(Rule::Guardedness.broken("a cofixpoint does not build a coinductive type")),
        }
    }
}

impl<'e> Productivity<'_, 'e> {
    fn require_absent(&self, values: &[Val]) -> Result<()> {
        let is_absent = !Sought::Variables(self.functions).is_in_any(values);
        Rule::Guardedness
            .require(is_absent, "a corecursive call is not in a recursive field of a constructor")
    }

    /// `value` will stand at the position `tree`, and under a constructor if `is_guarded`.
    fn check(&self, value: &Val, tree: Tree<'e>, is_guarded: bool) -> Result<()> {
        self.machine.environment.spend(1)?;
        let is_known =
            |(_, known, was_guarded): &(Val, Tree<'e>, bool)| known.is(tree) && *was_guarded <= is_guarded;
        if self.passed.borrow().get(&value.address()).is_some_and(is_known)
            || !Sought::Variables(self.functions).is_in(value)
        {
            return Ok(());
        }
        deep(|| self.check_normal(&self.machine.whnf(value)?, tree, is_guarded))?;
        self.passed.borrow_mut().insert(value.address(), (value.clone(), tree, is_guarded));
        Ok(())
    }

    fn check_normal(&self, value: &Val, tree: Tree<'e>, is_guarded: bool) -> Result<()> {
        let machine = self.machine;
        let (head, arguments) = value.spine();
        self.require_absent(arguments)?;
        if let Some(which) = self.functions.iter().position(|function| function.is(head)) {
            let fits = is_guarded && self.trees[which].family() == tree.family();
            return Rule::Guardedness.require(fits, "a corecursive call is not under a constructor");
        }
        match (&head.kind, head.shape()) {
            (Kind::Built { constructor, fields, .. }, _) => {
                fields.iter().enumerate().try_for_each(|(index, field)| {
                    match tree.child(Family::Inductive(constructor.of), constructor.index, index) {
                        Some(child) => self.check(field, child, true),
                        None => self.require_absent(std::slice::from_ref(field)),
                    }
                })
            }
            (Kind::Function(term, env), _) => {
                let Syntax::Function(binder) = &term.kind else {
                    unreachable!("a function is made from one")
                };
                self.require_absent(&[machine.delay(&binder.domain, env)])?;
                self.check(
                    &machine.apply(head, &[Val::variable(binder.mark)], Mode::Folded)?,
                    tree,
                    is_guarded,
                )
            }
            (_, Some(Shape::Match(scrutinee, it, env))) => {
                self.check_match(scrutinee, it, env, tree, is_guarded)
            }
            (_, Some(Shape::Cofix(inner))) => self.check_inner(inner, tree, is_guarded),
            _ => self.require_absent(std::slice::from_ref(head)),
        }
    }

    fn check_match(
        &self,
        scrutinee: &Val,
        it: &Match,
        env: &Env,
        tree: Tree<'e>,
        is_guarded: bool,
    ) -> Result<()> {
        let machine = self.machine;
        let motive = machine.any_motive(it, env)?;
        self.require_absent(&[scrutinee.clone(), motive.clone()])?;
        self.require_absent(&machine.delay_all(&it.parameters, env))?;
        let tree = if is_dependent(it) { tree.cast(machine, &motive)? } else { Some(tree) };
        (0..it.branches.len() as u32).try_for_each(|index| {
            let (body, inner) = machine.branch(it, env, index, &machine.any_fields(it, env, index)?)?;
            let branch = machine.delay(body, &inner);
            tree.map_or_else(
                || self.require_absent(std::slice::from_ref(&branch)),
                |tree| self.check(&branch, tree, is_guarded),
            )
        })
    }

    /// An inner cofixpoint calls itself only at its own type's recursive fields, where `tree` comes round
    /// again, though with other arguments. With several, we do not follow which stands where, so each gets
    /// only what its type gives.
    fn check_inner(&self, inner: &Recursion, tree: Tree<'e>, is_guarded: bool) -> Result<()> {
        let (machine, env) = (self.machine, inner.under_variables().1);
        let kept = tree.recur(machine, &machine.delay(&inner.chosen().ty, &inner.env), &[])?;
        let kept = kept.ok_or_else(|| {
            Rule::Guardedness.broken("an inner cofixpoint builds another type than its place has")
        })?;
        for function in inner.functions.iter() {
            self.require_absent(&[machine.delay(&function.ty, &inner.env)])?;
            let tree = if inner.functions.len() == 1 {
                kept
            } else {
                machine.tree_built_by(function, &inner.env)?
            };
            self.check(&machine.delay(&function.body, &env), tree, is_guarded)?;
        }
        Ok(())
    }
}
