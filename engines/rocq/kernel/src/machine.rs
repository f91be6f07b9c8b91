//! The state in which one declaration is checked. Evaluation, conversion and typing are its methods.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::comparisons::Comparisons;
use crate::environment::Environment;
use crate::term::{Global, Term};
use crate::universe::Scope;
use crate::value::{Env, Val};

pub struct Machine<'e> {
    pub environment: &'e Environment,
    pub universes: Scope,
    /// The block that is being checked, of which nothing may be taken for granted.
    pub defining: Option<Global>,
    /// Whether conversion computes with the compiled evaluator.
    pub is_compiling: Cell<bool>,
    /// One value for each monomorphic constant, so that it is computed once.
    pub constants: RefCell<FxHashMap<Global, Val>>,
    pub comparisons: Comparisons,
    pub types: Types,
}

/// Whether a term has yet to be checked, or is known to have a type that only needs finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    Check,
    Known,
}

/// The types of shared terms, by the term and the variables that it sees. Both are kept alive beside the type,
/// as is the term's value.
#[derive(Default)]
pub struct Types(pub RefCell<FxHashMap<(usize, usize), Typed>>);

pub struct Typed {
    pub ty: Val,
    pub trust: Trust,
    pub _keeps: (Term, Env, Val),
}

impl<'e> Machine<'e> {
    pub fn new(environment: &'e Environment, universes: Scope) -> Self {
        Self {
            environment,
            universes,
            defining: None,
            is_compiling: Cell::new(false),
            constants: RefCell::default(),
            comparisons: Comparisons::new(environment.next_serial()),
            types: Types::default(),
        }
    }
}
