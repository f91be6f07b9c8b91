//! All that has been compiled, and the numbering of routines and constructors.
//!
//! A *routine* is a term at one instance of its universes. With values for its free variables it is a closure,
//! which the lazy machine can take over at any time, as that term in an environment.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::{Arm, Label, Op, PRELUDE, RoutineId, Site, Slot};
use super::free::{Free, FreeVariables};
use super::limit;
use super::word::{Class, TAGS, Word};
use crate::declaration::Definition;
use crate::environment::Environment;
use crate::eval::needs;
use crate::fault::{Result, Rule};
use crate::primitive::Literal;
use crate::term::{Constructor, Global, Inductive, Recursive, Syntax, Term};
use crate::universe::{Instance, Polymorphism};

#[derive(Default)]
pub struct Program {
    pub code: Vec<Op>,
    pub slots: Vec<Slot>,
    pub arms: Vec<Arm>,
    pub literals: Vec<Literal>,
    pub sites: FxHashMap<Label, Rc<Site>>,
    /// By `RoutineId`, as is `entries`.
    pub routines: Vec<Routine>,
    pub entries: Vec<Entry>,
    /// By tag.
    pub constructors: Vec<Tagged>,
    pub free: FreeVariables,
    routine_ids: FxHashMap<(Key, Instance), RoutineId>,
    first_tags: FxHashMap<(Inductive, Instance), u32>,
}

#[derive(Clone)]
pub struct Routine {
    pub term: Term,
    pub instance: Instance,
    pub free: Free,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its closure is a function, which runs once it has `Entry::arity` arguments.
    Function,
    /// It takes no arguments, and runs at once.
    Computation,
    /// A type, a cofixpoint, or the application of a constant without a body. Its closure stands for it.
    Inert,
}

/// What a call needs to know of a routine.
#[derive(Clone, Copy)]
pub struct Entry {
    /// `u32::MAX` if it is inert.
    pub arity: u32,
    pub free: u32,
    /// The size of its frame. Zero until it is compiled.
    pub slots: u32,
    pub label: Label,
}

pub struct Tagged {
    pub constructor: Constructor,
    pub instance: Instance,
    pub fields: u32,
}

/// Addresses are those of what the routine keeps alive.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Term(usize),
    Fix(usize),
    Constant(Global),
    Constructor(Constructor),
}

impl Program {
    pub fn new() -> Self {
        Self { code: PRELUDE.into(), ..Self::default() }
    }

    /// The index of a word's constructor, if it has one of the type whose `count` tags start at `first`.
    /// The type may be at another instance.
    #[inline(always)]
    pub fn index_among(&self, word: Word, first: u32, count: u32) -> Option<u32> {
        if !word.is(Class::Built) {
            return None;
        }
        let index = word.tag().wrapping_sub(first);
        if index < count {
            return Some(index);
        }
        let found = self.constructors[word.tag() as usize].constructor;
        (found.index < count && found.of == self.constructors[first as usize].constructor.of)
            .then_some(found.index)
    }
    /// The number of a word's cells.
    #[inline(always)]
    pub fn size_of(&self, word: Word) -> usize {
        let tag = word.tag() as usize;
        match word.class() {
            Class::Int => 0,
            Class::Built => self.constructors[tag].fields as usize,
            Class::Closure => self.entries[tag].free as usize,
            _ => tag,
        }
    }

    pub fn has_role(&self, routine: RoutineId, role: Role) -> bool {
        self.routines[routine as usize].role == role
    }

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
