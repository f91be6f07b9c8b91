//! Lazy evaluation to weak head normal form.

mod clauses;
mod primitives;
mod unfolding;

use std::rc::Rc;

use smallvec::SmallVec;

pub use clauses::Opened;

use crate::declaration::Definition;
use crate::fault::{Result, Rule};
use crate::machine::Machine;
use crate::primitive::Array;
use crate::stack::deep;
use crate::term::{Constructor, Field, Global, Match, Recursive, Syntax, Term};
use crate::universe::{Instance, Quality};
use crate::value::{ArrayValue, Codomain, Env, Kind, Recursion, Shape, Thunk, Val};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Stops at a constant.
    Folded,
    /// Stops at this constant, and at those whose unfolding level is above this.
    Until(Global, i32),
    Full,
}

/// What a head is applied to. The first argument is the last item.
type Pending = SmallVec<[Val; 8]>;

enum Next {
    Done(Val),
    Run(Term, Env),
}

impl Machine<'_> {
    /// The value of `term`, with no work done yet.
    pub fn delay(&self, term: &Term, env: &Env) -> Val {
        self.suspend(term, env, Mode::Folded)
    }

    pub fn delay_all(&self, terms: &[Term], env: &Env) -> Vec<Val> {
        terms.iter().map(|term| self.delay(term, env)).collect()
    }

    #[inline]
    fn suspend(&self, term: &Term, env: &Env, mode: Mode) -> Val {
        if let Syntax::Variable(index) = term.kind
            && let Ok(value) = env.get(index)
        {
            return value.clone();
        }
        let make = || {
            let env = if term.scope == 0 && !term.is_polymorphic { Env::default() } else { env.clone() };
            Val::delayed(Thunk::Term { term: term.clone(), env, keeps_names: mode == Mode::Folded })
        };
        if term.is_shared.get() { term.last_value.get_or(env.seen_by(term), make) } else { make() }
    }

    /// The weak head normal form.
    pub fn whnf(&self, value: &Val) -> Result<Val> {
        self.force(value, Mode::Full)
    }

    /// The result is not delayed, and in [`Mode::Full`] it does not unfold.
    #[inline]
    pub fn force(&self, value: &Val, mode: Mode) -> Result<Val> {
        let forced = match &value.kind {
            Kind::Delayed(thunk) => {
                let done = if let Thunk::Done(done) = &*thunk.borrow() { Some(done.clone()) } else { None };
                match done {
                    Some(done) => done,
                    None => self.resume(thunk, mode)?,
                }
            }
            _ => value.clone(),
        };
        if mode != Mode::Folded && forced.unfolds().is_some() {
            self.unfold(&forced, mode)
        } else {
            Ok(forced)
        }
    }

    fn resume(&self, thunk: &std::cell::RefCell<Thunk>, mode: Mode) -> Result<Val> {
        let result = match thunk.replace(Thunk::Running) {
            Thunk::Term { term, env, keeps_names } => {
                self.run(term, env, Pending::new(), if keeps_names { Mode::Folded } else { mode })
            }
            Thunk::TypeOf(term, context) => {
                deep(|| self.force(&self.type_of(&term, &context)?, Mode::Folded))
            }
            Thunk::Field(record, field, mark) => {
                deep(|| self.project(self.force(&record, Mode::Folded)?, field, mark, Mode::Folded))
            }
            Thunk::Done(value) => Ok(value),
            Thunk::Failed(fault) => Err(fault),
            Thunk::Running => Err(Rule::Typing.broken("a value depends on itself")),
        };
        thunk.replace(result.clone().map_or_else(Thunk::Failed, Thunk::Done));
        result
    }

    pub fn eval(&self, term: &Term, env: &Env, mode: Mode) -> Result<Val> {
        match term.kind {
            Syntax::Variable(index) => self.force(env.get(index)?, mode),
            _ if term.is_shared.get() => self.force(&self.suspend(term, env, mode), mode),
            _ => self.run(term.clone(), env.clone(), Pending::new(), mode),
        }
    }

    pub fn apply(&self, function: &Val, arguments: &[Val], mode: Mode) -> Result<Val> {
        let mut pending = arguments.iter().rev().cloned().collect();
        let next = self.enter(self.force(function, mode)?, &mut pending, mode)?;
        self.finish(next, pending, mode)
    }

    /// Matches on a forced value.
    pub fn select(&self, scrutinee: Val, it: &Rc<Match>, env: &Env, mode: Mode) -> Result<Val> {
        self.finish(self.choose(scrutinee, it, env, mode)?, Pending::new(), mode)
    }

    /// Takes a field of a forced value.
    pub fn project(&self, record: Val, field: Field, mark: Quality, mode: Mode) -> Result<Val> {
        let record = self.expose(record, mode)?;
        match &record.kind {
            Kind::Built { constructor, fields, .. } if constructor.of == field.of => {
                let value = fields.get(field.index as usize);
                self.force(value.ok_or_else(|| Rule::Records.broken("a record has no such field"))?, mode)
            }
            Kind::Neutral(neutral) => {
                Ok(Val::neutral(Shape::Project(record.clone(), field, mark), neutral.unfolds))
            }
            _ => Err(Rule::Records.broken("a projection is applied to what is not its record")),
        }
    }

    /// A product's codomain at `argument`.
    pub fn codomain(&self, domain: &Val, codomain: &Codomain, argument: Val) -> Val {
        match codomain {
            Codomain::Term(term, env) => self.delay(term, &env.clone().push(argument)),
            Codomain::TypeOf(term, context) => {
                Val::delayed(Thunk::TypeOf(term.clone(), context.with(argument, domain.clone())))
            }
        }
    }

    pub fn constant(&self, global: Global, instance: Instance) -> Result<Val> {
        let is_monomorphic = instance.is_empty();
        if is_monomorphic && let Some(value) = self.constants.borrow().get(&global) {
            return Ok(value.clone());
        }
        let unfolds = matches!(self.environment.constant(global)?.definition, Definition::Transparent);
        let value = Val::neutral(Shape::Constant(global, instance), unfolds.then_some(global));
        if is_monomorphic {
            self.constants.borrow_mut().insert(global, value.clone());
        }
        Ok(value)
    }

    fn finish(&self, next: Next, mut pending: Pending, mode: Mode) -> Result<Val> {
        match next {
            Next::Run(term, env) => self.run(term, env, pending, mode),
            Next::Done(value) if pending.is_empty() => Ok(value),
            Next::Done(head) => self.finish(self.enter(head, &mut pending, mode)?, pending, mode),
        }
    }

    fn run(&self, mut term: Term, mut env: Env, mut pending: Pending, mode: Mode) -> Result<Val> {
        deep(|| {
            loop {
                self.environment.spend(1)?;
                let head = match &term.kind {
                    Syntax::Apply(head, arguments) => {
                        pending.extend(
                            arguments.iter().rev().map(|argument| self.suspend(argument, &env, mode)),
                        );
                        term = head.clone();
                        continue;
                    }
                    Syntax::Function(binder) => {
                        let Some(argument) = pending.pop() else {
                            return Ok(Val::new(Kind::Function(term, env)));
                        };
                        (term, env) = (binder.body.clone(), env.push(argument));
                        continue;
                    }
                    Syntax::Let { value, body, .. } => {
                        let value = self.suspend(value, &env, mode);
                        (term, env) = (body.clone(), env.push(value));
                        continue;
                    }
                    Syntax::Cast { term: inner, .. } => {
                        term = inner.clone();
                        continue;
                    }
                    Syntax::Match(it) => {
                        match self.choose(self.eval(&it.scrutinee, &env, mode)?, it, &env, mode)? {
                            Next::Run(branch, inner) => {
                                (term, env) = (branch, inner);
                                continue;
                            }
                            Next::Done(stuck) => stuck,
                        }
                    }
                    Syntax::Constructor(constructor, instance) => {
                        return self.build(*constructor, env.instantiate(instance), pending);
                    }
                    _ => self.head(&term, &env, mode)?,
                };
                match self.enter(head, &mut pending, mode)? {
                    Next::Done(value) => return Ok(value),
                    Next::Run(body, inner) => (term, env) = (body, inner),
                }
            }
        })
    }

    /// The forced value of a term that [`Self::run`] does not step into.
    fn head(&self, term: &Term, env: &Env, mode: Mode) -> Result<Val> {
        let recursion = |functions: &Rc<[Recursive]>, which| Recursion {
            functions: functions.clone(),
            which,
            env: env.clone(),
        };
        Ok(match &term.kind {
            Syntax::Sort(sort) => {
                Val::sort(if sort.is_open() { env.instance().sort(sort) } else { sort.clone() })
            }
            Syntax::Product(binder) => Val::new(Kind::Product {
                mark: env.mark(binder.mark),
                domain: self.suspend(&binder.domain, env, Mode::Folded),
                codomain: Codomain::Term(binder.body.clone(), env.clone()),
            }),
            Syntax::Constant(global, instance) => {
                self.force(&self.constant(*global, env.instantiate(instance))?, mode)?
            }
            Syntax::Inductive(inductive, instance) => {
                Val::neutral(Shape::Inductive(*inductive, env.instantiate(instance)), None)
            }
            Syntax::Fix(functions, which) => Val::neutral(Shape::Fix(recursion(functions, *which)), None),
            Syntax::Cofix(functions, which) => Val::neutral(Shape::Cofix(recursion(functions, *which)), None),
            Syntax::Project(field, mark, record) => {
                self.project(self.eval(record, env, mode)?, *field, env.mark(*mark), mode)?
            }
            Syntax::Literal(literal) => Val::new(Kind::Literal(literal.clone())),
            Syntax::Array(array) => {
                let items = Array::new(self.delay_all(&array.items, env), self.delay(&array.default, env));
                Val::new(Kind::Array(Box::new(ArrayValue { ty: self.delay(&array.ty, env), items })))
            }
            _ => self.eval(term, env, mode)?,
        })
    }

    /// Applies a forced head. If that is done, nothing is left pending.
    fn enter(&self, mut head: Val, pending: &mut Pending, mode: Mode) -> Result<Next> {
        while !pending.is_empty() {
            let neutral = match &head.kind {
                Kind::Function(term, env) => return Ok(Next::Run(term.clone(), env.clone())),
                Kind::Neutral(neutral) => neutral,
                _ => return Err(Rule::Typing.broken("what is not a function is applied")),
            };
            let mut unfolds = neutral.unfolds;
            match &neutral.shape {
                Shape::Apply(inner, arguments) => {
                    pending.extend(arguments.iter().rev().cloned());
                    head = inner.clone();
                    continue;
                }
                Shape::Constructor(constructor, instance) => {
                    return self
                        .build(*constructor, instance.clone(), std::mem::take(pending))
                        .map(Next::Done);
                }
                Shape::Fix(fix) => {
                    if let Some(place) = pending.len().checked_sub(1 + fix.chosen().decreasing as usize) {
                        pending[place] = self.force(&pending[place], mode)?;
                        if let Kind::Built { .. } = pending[place].kind {
                            return Ok(unroll(&head, fix, Shape::Fix));
                        }
                        unfolds = pending[place].unfolds();
                    }
                }
                Shape::Constant(global, _) if unfolds.is_none() => {
                    if let Some(operation) = self.saturated_operation(*global, pending.len())? {
                        if mode == Mode::Folded {
                            unfolds = Some(*global);
                        } else if let Some(result) = self.operate(operation, pending)? {
                            head = result;
                            continue;
                        }
                    }
                }
                _ => {}
            }
            return Ok(Next::Done(Val::neutral(
                Shape::Apply(head, pending.drain(..).rev().collect()),
                unfolds,
            )));
        }
        Ok(Next::Done(head))
    }

    fn build(&self, constructor: Constructor, instance: Instance, mut pending: Pending) -> Result<Val> {
        let block = self.environment.block(constructor.of.block)?;
        let fields = block.inductive(constructor.of.index)?.constructor(constructor.index)?.fields.arity;
        let arity = block.parameters.arity + fields;
        Rule::Typing.require(pending.len() <= arity, "a constructor has too many arguments")?;
        if pending.len() == arity {
            return Ok(Val::new(Kind::Built {
                constructor,
                instance,
                fields: pending.drain(..fields).rev().collect(),
            }));
        }
        let head = Val::neutral(Shape::Constructor(constructor, instance), None);
        Ok(if pending.is_empty() {
            head
        } else {
            Val::neutral(Shape::Apply(head, pending.into_iter().rev().collect()), None)
        })
    }

    fn choose(&self, scrutinee: Val, it: &Rc<Match>, env: &Env, mode: Mode) -> Result<Next> {
        let scrutinee = self.expose(scrutinee, mode)?;
        match &scrutinee.kind {
            Kind::Built { constructor, fields, .. } if constructor.of == it.on => {
                let (body, env) = self.branch(it, env, constructor.index, fields)?;
                Ok(Next::Run(body.clone(), env))
            }
            Kind::Neutral(neutral) => {
                let unfolds = neutral.unfolds;
                Ok(Next::Done(Val::neutral(Shape::Match(scrutinee, it.clone(), env.clone()), unfolds)))
            }
            _ => Err(Rule::Matching.broken("a match is on a value of another type")),
        }
    }

    /// Unrolls the cofixpoints at the head of a forced value, as a match or a projection on it does.
    #[inline]
    pub fn expose(&self, mut value: Val, mode: Mode) -> Result<Val> {
        while let (head, arguments) = value.spine()
            && let Some(Shape::Cofix(cofix)) = head.shape()
        {
            value = self.finish(
                unroll(head, cofix, Shape::Cofix),
                arguments.iter().rev().cloned().collect(),
                mode,
            )?;
        }
        Ok(value)
    }
}

/// The body of `itself`, under the functions of its block.
fn unroll(itself: &Val, recursion: &Recursion, shape: fn(Recursion) -> Shape) -> Next {
    Next::Run(recursion.chosen().body.clone(), recursion.under_itself(itself, shape))
}

impl Recursion {
    /// The environment of the bodies. `itself` is the value that has this shape.
    pub fn under_itself(&self, itself: &Val, shape: fn(Recursion) -> Shape) -> Env {
        self.env.clone().extend((0..self.functions.len() as u32).map(|which| {
            if which == self.which {
                itself.clone()
            } else {
                Val::neutral(shape(Self { which, ..self.clone() }), None)
            }
        }))
    }

    /// A new variable for each function, and the environment in which the bodies see those.
    pub fn under_variables(&self) -> (Vec<Val>, Env) {
        let variables = Vec::from_iter(self.functions.iter().map(|it| Val::variable(self.env.mark(it.mark))));
        let env = self.env.clone().extend(variables.iter().cloned());
        (variables, env)
    }
}
