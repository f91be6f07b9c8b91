//! Finds every use of a fixpoint's functions in its bodies, and sees that each is a call on a smaller value.
//!
//! A body passes if it does as it is written, or after some reductions. A call that no reduction can mend
//! is refused even where a reduction would erase it, so that the order of evaluation does not matter.

use std::rc::Rc;

use Uses::{Guarded, Pending};
use rustc_hash::FxHashMap;

use super::sizes::{Size, Sizes};
use crate::eval::Mode;
use crate::facts::Family;
use crate::fault::{Fault, Result, Rule};
use crate::machine::Machine;
use crate::stack::deep;
use crate::term::{Match, Syntax, Term};
use crate::value::{Codomain, Env, Kind, Recursion, Shape, Thunk, Val};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Uses {
    /// Whatever it is applied to, if that is guarded too.
    Guarded,
    /// Not as it stands, though it may be once it is applied or reduced.
    Pending,
}

enum Function {
    /// Of the fixpoint that is being checked.
    Outer { decreasing: usize, family: Family },
    /// Of a fixpoint within it, whose calls are taken to pass on these first arguments.
    Inner { uniform: Vec<Val> },
}

pub struct Calls<'m, 'e> {
    machine: &'m Machine<'e>,
    pub sizes: Sizes<'m, 'e>,
    /// These two are by address, and keep each value so that no other gets it.
    functions: FxHashMap<usize, (Val, Function)>,
    seen: FxHashMap<usize, (Val, Uses)>,
}

impl<'m, 'e> Calls<'m, 'e> {
    pub fn new(machine: &'m Machine<'e>) -> Self {
        Self {
            machine,
            sizes: Sizes::new(machine),
            functions: FxHashMap::default(),
            seen: FxHashMap::default(),
        }
    }

    pub fn guard(&mut self, function: &Val, decreasing: usize, family: Family) {
        self.functions.insert(function.address(), (function.clone(), Function::Outer { decreasing, family }));
    }

    pub fn check_body(&mut self, body: &Term, env: &Env, arguments: &[Val]) -> Result<()> {
        // What was there before the functions cannot mention them, and may be large.
        for index in (0..body.scope).filter(|index| body.free >> index.min(&63) & 1 == 1) {
            let value = env.get(index)?;
            if !self.functions.contains_key(&value.address()) {
                self.seen.insert(value.address(), (value.clone(), Guarded));
            }
        }
        let uses = self.in_body(body, env, arguments)?;
        Rule::Guardedness
            .require(uses == Guarded, "a recursive call is not shown to be on a smaller argument")
    }

    /// A fixpoint's binders stay while it is stuck, so their types count even though `arguments` are given.
    fn in_body(&mut self, body: &Term, env: &Env, arguments: &[Val]) -> Result<Uses> {
        match (&body.kind, arguments) {
            (Syntax::Function(binder), [first, rest @ ..]) => {
                let domain = self.in_part(&binder.domain, env)?;
                Ok(domain.max(deep(|| self.in_body(&binder.body, &env.clone().push(first.clone()), rest))?))
            }
            _ => self.in_term(body, env, arguments),
        }
    }

    fn in_part(&mut self, term: &Term, env: &Env) -> Result<Uses> {
        if term.scope == 0 { Ok(Guarded) } else { self.alone(&self.machine.delay(term, env)) }
    }

    fn in_all(&mut self, values: &[Val]) -> Result<Uses> {
        values.iter().try_fold(Guarded, |worst, value| Ok(worst.max(self.alone(value)?)))
    }

    /// In a value that is not applied.
    fn alone(&mut self, value: &Val) -> Result<Uses> {
        if let Some((_, uses)) = self.seen.get(&value.address()) {
            return Ok(*uses);
        }
        let uses = deep(|| self.by_kind(value, &[]))?;
        self.seen.insert(value.address(), (value.clone(), uses));
        Ok(uses)
    }

    fn in_value(&mut self, value: &Val, arguments: &[Val]) -> Result<Uses> {
        let (own, given) = (self.alone(value)?, self.in_all(arguments)?);
        if arguments.is_empty() || own.max(given) == Guarded {
            Ok(own)
        } else {
            deep(|| self.by_kind(value, arguments))
        }
    }

    fn in_term(&mut self, term: &Term, env: &Env, arguments: &[Val]) -> Result<Uses> {
        let machine = self.machine;
        machine.environment.spend(1)?;
        if term.scope == 0 && self.in_all(arguments)? == Guarded {
            return Ok(Guarded);
        }
        deep(|| match &term.kind {
            Syntax::Variable(index) => self.in_value(env.get(*index)?, arguments),
            Syntax::Apply(head, own) => {
                let own = machine.delay_all(own, env);
                self.in_all(&own)?;
                self.in_term(head, env, &[&own[..], arguments].concat())
            }
            Syntax::Function(binder) => {
                let domain = self.in_part(&binder.domain, env)?;
                match arguments {
                    [first, rest @ ..] => self.in_last(&binder.body, &env.clone().push(first.clone()), rest),
                    [] => Ok(domain.max(self.under(&binder.body, env, 1)?)),
                }
            }
            // The value counts where it is used.
            Syntax::Let { ty, value, body } => {
                let value = machine.delay(value, env);
                self.in_part(ty, env)?;
                self.alone(&value)?;
                self.in_last(body, &env.clone().push(value), arguments)
            }
            Syntax::Cast { term, to, .. } => {
                self.in_part(to, env)?;
                self.in_last(term, env, arguments)
            }
            Syntax::Match(it) => self.in_match(&machine.delay(&it.scrutinee, env), it, env, arguments),
            Syntax::Project(field, mark, record) => {
                let projection = Shape::Project(machine.delay(record, env), *field, *mark);
                self.by_kind(&Val::neutral(projection, None), arguments)
            }
            // Evaluating these only wraps them.
            Syntax::Sort(_)
            | Syntax::Product(_)
            | Syntax::Constant(..)
            | Syntax::Inductive(..)
            | Syntax::Constructor(..)
            | Syntax::Fix(..)
            | Syntax::Cofix(..)
            | Syntax::Literal(_)
            | Syntax::Array(_) => self.by_kind(&machine.eval(term, env, Mode::Folded)?, arguments),
        })
    }

    /// As [`Self::in_term`], but a shared term is walked once.
    fn in_last(&mut self, term: &Term, env: &Env, arguments: &[Val]) -> Result<Uses> {
        if term.is_shared.get() && arguments.is_empty() {
            self.in_part(term, env)
        } else {
            self.in_term(term, env, arguments)
        }
    }

    /// In a term under binders of which nothing is known.
    fn under(&mut self, body: &Term, env: &Env, binders: u32) -> Result<Uses> {
        let inner = env.clone().extend((0..binders).map(|_| self.sizes.unknown()));
        self.in_last(body, &inner, &[])
    }

    fn by_kind(&mut self, value: &Val, arguments: &[Val]) -> Result<Uses> {
        let machine = self.machine;
        let own = match &value.kind {
            Kind::Delayed(thunk) => {
                let written = match &*thunk.borrow() {
                    Thunk::Term { term, env, .. } => Some((term.clone(), env.clone())),
                    _ => None,
                };
                return match written {
                    Some((term, env)) => self.in_term(&term, &env, arguments),
                    None => self.in_value(&machine.force(value, Mode::Folded)?, arguments),
                };
            }
            Kind::Function(term, env) => return self.in_term(term, env, arguments),
            Kind::Neutral(neutral) => return self.in_neutral(value, &neutral.shape, arguments),
            Kind::Sort(_) | Kind::Literal(_) => Guarded,
            Kind::Product { domain, codomain: Codomain::Term(body, env), .. } => {
                self.alone(domain)?.max(self.under(body, env, 1)?)
            }
            Kind::Product { codomain: Codomain::TypeOf(..), .. } => Pending,
            Kind::Built { fields, .. } => self.in_all(fields)?,
            Kind::Array(array) => self
                .in_all(&[array.ty.clone(), array.items.default()])?
                .max(self.in_all(&array.items.to_vec())?),
        };
        Ok(own.max(self.in_all(arguments)?))
    }

    fn in_neutral(&mut self, value: &Val, shape: &Shape, arguments: &[Val]) -> Result<Uses> {
        let machine = self.machine;
        match shape {
            Shape::Variable { .. } => self.in_call(value, arguments),
            Shape::Inductive(..) | Shape::Constructor(..) => self.in_all(arguments),
            Shape::Constant(..) => match self.in_all(arguments)? {
                Pending if value.unfolds().is_some() => {
                    self.in_value(&machine.unfold_once(value)?, arguments)
                }
                uses => Ok(uses),
            },
            Shape::Apply(head, own) => deep(|| self.by_kind(head, &[own, arguments].concat())),
            Shape::Match(scrutinee, it, env) => self.in_match(scrutinee, it, env, arguments),
            Shape::Project(record, field, _) => {
                if self.alone(record)?.max(self.in_all(arguments)?) == Guarded {
                    return Ok(Guarded);
                }
                match &machine.expose(machine.whnf(record)?, Mode::Full)?.kind {
                    Kind::Built { fields, .. } => fields
                        .get(field.index as usize)
                        .map_or(Ok(Pending), |it| self.in_value(it, arguments)),
                    _ => Ok(Pending),
                }
            }
            Shape::Fix(fix) => self.in_fixpoint(value, fix, arguments),
            Shape::Cofix(cofix) => {
                let mut worst = self.in_all(arguments)?;
                for function in cofix.functions.iter() {
                    let body = self.under(&function.body, &cofix.env, cofix.functions.len() as u32)?;
                    worst = worst.max(body).max(self.in_part(&function.ty, &cofix.env)?);
                }
                Ok(worst)
            }
        }
    }

    fn in_call(&mut self, variable: &Val, arguments: &[Val]) -> Result<Uses> {
        match self.functions.get(&variable.address()) {
            None => self.in_all(arguments),
            Some((_, Function::Inner { uniform })) => match arguments.split_at_checked(uniform.len()) {
                Some((first, rest)) if first.iter().zip(uniform).all(|(given, kept)| given.is(kept)) => {
                    self.in_all(rest)
                }
                _ => Ok(Pending),
            },
            Some(&(_, Function::Outer { decreasing, family })) => {
                let Some(argument) = arguments.get(decreasing) else { return Ok(Pending) };
                match self.sizes.of(argument)? {
                    Size::Absurd => self.in_all(arguments),
                    Size::Part { is_strict: true, tree } if tree.family() == family => self.in_all(arguments),
                    Size::Unknown => Ok(Pending),
                    _ => {
                        Err(Rule::Guardedness
                            .broken("a recursive call is on an argument that is not smaller"))
                    }
                }
            }
        }
    }

    fn in_match(&mut self, scrutinee: &Val, it: &Rc<Match>, env: &Env, arguments: &[Val]) -> Result<Uses> {
        let machine = self.machine;
        let mut worst = self.alone(scrutinee)?.max(self.in_all(arguments)?);
        worst = worst.max(self.in_all(&machine.delay_all(&it.parameters, env))?);
        worst = worst.max(self.under(&it.motive.body, env, it.motive.binders)?);
        let passed = self.sizes.passed(arguments, it, env);
        for index in 0..it.branches.len() as u32 {
            let (body, inner) = machine.branch(it, env, index, &self.sizes.fields(scrutinee, it, index)?)?;
            worst = worst.max(self.in_last(body, &inner, &passed)?);
        }
        if worst == Pending
            && let Kind::Built { constructor, fields, .. } =
                &machine.expose(machine.whnf(scrutinee)?, Mode::Full)?.kind
        {
            let (body, inner) = machine.branch(it, env, constructor.index, fields)?;
            return self.in_last(body, &inner, arguments);
        }
        Ok(worst)
    }

    fn in_fixpoint(&mut self, itself: &Val, fix: &Recursion, arguments: &[Val]) -> Result<Uses> {
        if self.in_bodies(fix, arguments, 0)? == Guarded {
            return Ok(Guarded);
        }
        let most = fix
            .functions
            .iter()
            .map(|function| function.decreasing as usize)
            .fold(arguments.len(), usize::min);
        for uniform in 1..=most {
            // If they are not uniform after all, the bodies are misread, and a refusal shows no more than that.
            match self.in_bodies(fix, arguments, uniform) {
                Ok(Guarded) => return Ok(Guarded),
                Err(fault) if !matches!(*fault, Fault::IllTyped { .. }) => return Err(fault),
                _ => {}
            }
        }
        match arguments.get(fix.chosen().decreasing as usize) {
            Some(argument) if matches!(self.machine.whnf(argument)?.kind, Kind::Built { .. }) => {
                self.in_term(&fix.chosen().body, &fix.under_itself(itself, Shape::Fix), arguments)
            }
            _ => Ok(Pending),
        }
    }

    /// In an inner fixpoint, provided that each of its calls passes on its first `uniform` arguments as they are.
    fn in_bodies(&mut self, fix: &Recursion, arguments: &[Val], uniform: usize) -> Result<Uses> {
        let (functions, env) = fix.under_variables();
        let kept = &arguments[..uniform];
        for function in functions {
            self.functions.insert(function.address(), (function, Function::Inner { uniform: kept.to_vec() }));
        }
        let mut worst = self.in_all(&arguments[uniform..])?;
        for (function, which) in fix.functions.iter().zip(0..) {
            let varying =
                if which == fix.which { self.sizes.inherited(fix, arguments, uniform)? } else { Vec::new() };
            worst = worst.max(self.in_part(&function.ty, &fix.env)?);
            worst = worst.max(self.in_body(&function.body, &env, &[kept, &varying].concat())?);
        }
        Ok(worst)
    }
}
