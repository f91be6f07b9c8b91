//! Terms, as exports hold them: shared, immutable, and with de Bruijn indices.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Deref;
use std::rc::{Rc, Weak};

use crate::primitive::Literal;
use crate::stack::drop_deep;
use crate::universe::{Instance, Quality, Sort};

/// A constant, or a block of inductive types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global(pub u32);

/// One type of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inductive {
    pub block: Global,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constructor {
    pub of: Inductive,
    pub index: u32,
}

/// A field of a primitive record. Its index skips parameters and lets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub of: Inductive,
    pub index: u32,
}

#[derive(Clone)]
pub struct Term(Rc<TermNode>);

pub struct TermNode {
    pub kind: Syntax,
    /// One more than the highest free variable.
    pub scope: u32,
    /// Has a bit for each free variable, and may have more. The last bit stands for all from there on.
    pub free: u64,
    /// Whether it mentions a bound sort or level.
    pub is_polymorphic: bool,
    /// Whether it has several parents, so that work on it is worth remembering.
    pub is_shared: std::cell::Cell<bool>,
    pub last_value: LastValue,
}

/// The environment and the value that a shared term last had, so that it stays shared. Being weak, it keeps nothing alive.
#[derive(Default)]
pub struct LastValue(pub RefCell<(Remembered, Remembered)>);

type Remembered = Option<Weak<dyn Any>>;

pub enum Syntax {
    Variable(u32),
    Sort(Sort),
    Cast { term: Term, to: Term, is_compiled: bool },
    Product(Binder),
    Function(Binder),
    Let { ty: Term, value: Term, body: Term },
    Apply(Term, Box<[Term]>),
    Constant(Global, Instance),
    Inductive(Inductive, Instance),
    Constructor(Constructor, Instance),
    Match(Rc<Match>),
    Fix(Rc<[Recursive]>, u32),
    Cofix(Rc<[Recursive]>, u32),
    Project(Field, Quality, Term),
    Literal(Literal),
    Array(Box<ArrayLiteral>),
}

pub struct Binder {
    pub mark: Quality,
    pub domain: Term,
    pub body: Term,
}

pub struct Match {
    /// Whether the type is from another library than the match.
    pub is_foreign: bool,
    pub on: Inductive,
    pub instance: Instance,
    pub parameters: Box<[Term]>,
    /// Of the result.
    pub mark: Quality,
    /// Binds the indices, then the scrutinee.
    pub motive: Clause,
    pub scrutinee: Term,
    pub branches: Box<[Clause]>,
}

pub struct Clause {
    /// Lets included.
    pub binders: u32,
    pub body: Term,
}

/// One function of a fixpoint or a cofixpoint. Its body lies under them all.
pub struct Recursive {
    pub mark: Quality,
    /// The index of the argument that shrinks. Zero in a cofixpoint.
    pub decreasing: u32,
    pub ty: Term,
    pub body: Term,
}

pub struct ArrayLiteral {
    pub instance: Instance,
    pub ty: Term,
    pub default: Term,
    pub items: Box<[Term]>,
}

impl Term {
    pub fn new(kind: Syntax) -> Self {
        let (mut scope, mut free) = match kind {
            Syntax::Variable(index) => (index.saturating_add(1), 1 << index.min(63)),
            _ => (0, 0),
        };
        let mut is_polymorphic = kind.names_bound_universes();
        kind.for_each_child(|child, binders| {
            scope = scope.max(child.scope.saturating_sub(binders));
            // The arithmetic shift copies the last bit to all that it stood for.
            free |= (child.free as i64 >> binders.min(63)) as u64;
            is_polymorphic |= child.is_polymorphic;
        });
        if scope < 64 {
            free &= (1 << scope) - 1;
        }
        let (is_shared, last_value) = Default::default();
        Self(Rc::new(TermNode { kind, scope, free, is_polymorphic, is_shared, last_value }))
    }

    pub fn apply(self, arguments: Vec<Term>) -> Self {
        if arguments.is_empty() { self } else { Self::new(Syntax::Apply(self, arguments.into())) }
    }

    /// Tells nodes apart for as long as they live.
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    /// Whether it may use one of the `count` innermost variables.
    pub fn may_use_innermost(&self, count: u32) -> bool {
        self.free != 0 && self.free.trailing_zeros() < count
    }
}

impl Syntax {
    /// Gives each child with the number of binders that it lies under.
    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Term, u32)) {
        match self {
            Self::Variable(_)
            | Self::Sort(_)
            | Self::Constant(..)
            | Self::Inductive(..)
            | Self::Constructor(..)
            | Self::Literal(_) => {}
            Self::Cast { term, to, .. } => [term, to].into_iter().for_each(|child| visit(child, 0)),
            Self::Product(binder) | Self::Function(binder) => {
                visit(&binder.domain, 0);
                visit(&binder.body, 1);
            }
            Self::Let { ty, value, body } => {
                visit(ty, 0);
                visit(value, 0);
                visit(body, 1);
            }
            Self::Apply(head, arguments) => {
                [head].into_iter().chain(arguments).for_each(|child| visit(child, 0))
            }
            Self::Match(it) => {
                visit(&it.scrutinee, 0);
                it.for_each_part(visit);
            }
            Self::Fix(functions, _) | Self::Cofix(functions, _) => {
                for function in functions.iter() {
                    visit(&function.ty, 0);
                    visit(&function.body, functions.len() as u32);
                }
            }
            Self::Project(_, _, record) => visit(record, 0),
            Self::Array(array) => {
                [&array.ty, &array.default].into_iter().chain(&array.items).for_each(|child| visit(child, 0));
            }
        }
    }

    /// The declaration that the node itself names.
    pub fn global(&self) -> Option<Global> {
        match self {
            Self::Constant(global, _) => Some(*global),
            Self::Inductive(of, _)
            | Self::Constructor(Constructor { of, .. }, _)
            | Self::Project(Field { of, .. }, ..) => Some(of.block),
            Self::Match(it) => Some(it.on.block),
            _ => None,
        }
    }

    pub fn instance(&self) -> Option<&Instance> {
        match self {
            Self::Constant(_, instance) | Self::Inductive(_, instance) | Self::Constructor(_, instance) => {
                Some(instance)
            }
            Self::Match(it) => Some(&it.instance),
            Self::Array(array) => Some(&array.instance),
            _ => None,
        }
    }

    fn names_bound_universes(&self) -> bool {
        self.instance().is_some_and(Instance::is_open)
            || match self {
                Self::Sort(sort) => sort.is_open(),
                Self::Product(Binder { mark, .. })
                | Self::Function(Binder { mark, .. })
                | Self::Project(_, mark, _) => mark.is_open(),
                Self::Match(it) => it.mark.is_open(),
                Self::Fix(functions, _) | Self::Cofix(functions, _) => {
                    functions.iter().any(|it| it.mark.is_open())
                }
                _ => false,
            }
    }
}

impl Match {
    /// Every child but the scrutinee.
    pub fn for_each_part<'a>(&'a self, mut visit: impl FnMut(&'a Term, u32)) {
        self.parameters.iter().for_each(|parameter| visit(parameter, 0));
        [&self.motive]
            .into_iter()
            .chain(&self.branches)
            .for_each(|clause| visit(&clause.body, clause.binders));
    }
}

impl Deref for Term {
    type Target = TermNode;

    fn deref(&self) -> &TermNode {
        &self.0
    }
}

impl Drop for TermNode {
    fn drop(&mut self) {
        drop_deep(|| std::mem::replace(&mut self.kind, Syntax::Variable(0)));
    }
}
