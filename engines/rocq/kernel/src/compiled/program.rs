//! All that has been compiled, and the numbering of routines and constructors.
//!
//! A *routine* is a term at one instance of its universes. With values for its free variables it is a closure,
//! which the lazy machine can take over at any time, as that term in an environment.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::{Arm, Label, Op, PRELUDE, RoutineId, Site, Slot};
use super::free::{Free, FreeVariables};
use super::word::{Class, Word};
use crate::primitive::Literal;
use crate::term::{Constructor, Global, Inductive, Term};
use crate::universe::Instance;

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
    pub routine_ids: FxHashMap<(Key, Instance), RoutineId>,
    pub first_tags: FxHashMap<(Inductive, Instance), u32>,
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
pub enum Key {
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
}
