//! Numbers the routines and constructors that a program needs.

use std::rc::Rc;

use crate::compiled::code::RoutineId;
use crate::compiled::program::{Entry, Key, Program, Role, Routine, Tagged};
use crate::compiled::word::TAGS;
use crate::declaration::Definition;
use crate::environment::Environment;
use crate::fault::{Result, Rule, limit};
use crate::primitive::needs;
use crate::term::{Constructor, Global, Inductive, Recursive, Syntax, Term};
use crate::universe::{Instance, Polymorphism};

impl Program {
    /// The routine of a term whose bound universes stand for `outer`.
    pub fn routine(&mut self, environment: &Environment, term: &Term, outer: &Instance) -> Result<RoutineId> {
        let instance = if term.is_polymorphic { outer.clone() } else { Instance::default() };
        match &term.kind {
            Syntax::Constant(global, own) => self.constant(environment, *global, instantiate(outer, own)),
            Syntax::Constructor(constructor, own) => {
                self.constructor(environment, *constructor, instantiate(outer, own))
            }
            Syntax::Fix(functions, which) => self.fix(environment, functions, *which, instance),
            _ => self.intern(environment, Key::Term(term.address()), instance, |_| vec![term.clone()]),
        }
    }

    pub fn constant(
        &mut self,
        environment: &Environment,
        global: Global,
        instance: Instance,
    ) -> Result<RoutineId> {
        let term = |instance: &_| vec![Term::new(Syntax::Constant(global, identity_like(instance)))];
        self.intern(environment, Key::Constant(global), instance, term)
    }

    pub fn constructor(
        &mut self,
        environment: &Environment,
        it: Constructor,
        instance: Instance,
    ) -> Result<RoutineId> {
        let term = |instance: &_| vec![Term::new(Syntax::Constructor(it, identity_like(instance)))];
        self.intern(environment, Key::Constructor(it), instance, term)
    }

    /// The functions of one fixpoint are numbered in a row.
    pub fn fix(
        &mut self,
        environment: &Environment,
        functions: &Rc<[Recursive]>,
        which: u32,
        instance: Instance,
    ) -> Result<RoutineId> {
        Rule::Typing.require((which as usize) < functions.len(), "a fixpoint has no such function")?;
        let terms = |_: &_| {
            (0..functions.len() as u32)
                .map(|which| Term::new(Syntax::Fix(functions.clone(), which)))
                .collect()
        };
        Ok(self.intern(environment, Key::Fix(Rc::as_ptr(functions).addr()), instance, terms)? + which)
    }

    /// The first of the routines that `key` stands for.
    fn intern(
        &mut self,
        environment: &Environment,
        key: Key,
        instance: Instance,
        terms: impl FnOnce(&Instance) -> Vec<Term>,
    ) -> Result<RoutineId> {
        let key = (key, instance);
        if let Some(&known) = self.routine_ids.get(&key) {
            return Ok(known);
        }
        let first = self.routines.len() as RoutineId;
        for term in terms(&key.1) {
            let (role, arity) = classify(environment, &term)?;
            let free = self.free.of(&term);
            environment.spend(1 + free.len() as u64)?;
            // A partial application's size must fit in a tag.
            if self.routines.len() >= TAGS || arity >= TAGS {
                return Err(limit("the size of compiled code"));
            }
            let arity = if role == Role::Inert { u32::MAX } else { arity as u32 };
            self.entries.push(Entry { arity, free: free.len() as u32, slots: 0, label: 0 });
            self.routines.push(Routine { term, instance: key.1.clone(), free, role });
        }
        self.routine_ids.insert(key, first);
        Ok(first)
    }

    /// The constructors of a type at one instance are numbered in a row, from this.
    pub fn first_tag(&mut self, environment: &Environment, of: Inductive, instance: Instance) -> Result<u32> {
        let key = (of, instance);
        if let Some(&known) = self.first_tags.get(&key) {
            return Ok(known);
        }
        let (first, constructors) = (self.constructors.len(), &environment.inductive(of)?.constructors);
        if first + constructors.len() >= TAGS {
            return Err(limit("the number of compiled constructors"));
        }
        self.constructors.extend(constructors.iter().zip(0..).map(|(it, index)| Tagged {
            constructor: Constructor { of, index },
            instance: key.1.clone(),
            fields: it.fields.arity as u32,
        }));
        self.first_tags.insert(key, first as u32);
        Ok(first as u32)
    }

    /// The tag of a constructor that is given `fields` fields.
    pub fn tag(
        &mut self,
        environment: &Environment,
        it: Constructor,
        instance: Instance,
        fields: usize,
    ) -> Result<u32> {
        let declared = environment.inductive(it.of)?.constructor(it.index)?.fields.arity;
        Rule::Typing.require(fields == declared, "a constructor has another number of fields")?;
        Ok(self.first_tag(environment, it.of, instance)? + it.index)
    }
}

pub fn instantiate(outer: &Instance, own: &Instance) -> Instance {
    if own.is_open() { outer.instance(own) } else { own.clone() }
}

/// The instance that `instance` turns into itself.
fn identity_like(instance: &Instance) -> Instance {
    let (sorts, levels) = (instance.qualities().len() as u32, instance.universes().len() as u32);
    Polymorphism { sorts, levels, ..Polymorphism::default() }.identity()
}

pub fn is_inert(environment: &Environment, term: &Term) -> Result<bool> {
    let head = if let Syntax::Apply(head, _) = &term.kind { head } else { term };
    Ok(match head.kind {
        Syntax::Sort(_) | Syntax::Product(_) | Syntax::Inductive(..) | Syntax::Cofix(..) => true,
        Syntax::Constant(global, _) => !matches!(
            environment.constant(global)?.definition,
            Definition::Transparent | Definition::Operation(_)
        ),
        _ => false,
    })
}

/// The numbers of a constructor's parameters and of its fields.
pub fn arities(environment: &Environment, it: Constructor) -> Result<(usize, usize)> {
    let block = environment.block(it.of.block)?;
    Ok((block.parameters.arity, block.inductive(it.of.index)?.constructor(it.index)?.fields.arity))
}

/// How many functions a term begins with, and what lies under them.
pub fn strip_functions(mut term: &Term) -> (usize, &Term) {
    let mut count = 0;
    while let Syntax::Function(binder) = &term.kind {
        (count, term) = (count + 1, &binder.body);
    }
    (count, term)
}

/// A term's role and arity as a routine.
fn classify(environment: &Environment, term: &Term) -> Result<(Role, usize)> {
    let arity = match &term.kind {
        _ if is_inert(environment, term)? => return Ok((Role::Inert, 0)),
        Syntax::Function(_) => strip_functions(term).0,
        Syntax::Fix(functions, which) => {
            let function = &functions[*which as usize];
            strip_functions(&function.body).0.max(function.decreasing as usize + 1)
        }
        Syntax::Constructor(it, _) => {
            arities(environment, *it).map(|(parameters, fields)| parameters + fields)?
        }
        Syntax::Constant(global, _) => match environment.constant(*global)?.definition {
            Definition::Operation(operation) => needs(operation).0,
            _ => 0,
        },
        _ => 0,
    };
    Ok((if arity == 0 { Role::Computation } else { Role::Function }, arity))
}
