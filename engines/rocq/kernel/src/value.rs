//! Values: terms with their variables bound, and evaluated at most as far as someone has looked.
//!
//! A variable is its own node, and is told from others by address. So nothing is ever shifted or substituted.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::rc::{Rc, Weak};

use smallvec::SmallVec;

use crate::fault::{Fault, Result, Rule};
use crate::primitive::{Array, Literal};
use crate::stack::drop_deep;
use crate::term::{Constructor, Field, Global, Inductive, LastValue, Match, Recursive, Term};
use crate::universe::{Instance, Quality, Sort};

#[derive(Clone)]
pub struct Val(Rc<Node>);

pub struct Node {
    pub kind: Kind,
    /// By which a machine remembers having compared it, without keeping it alive.
    pub label: Cell<u64>,
}

pub enum Kind {
    Delayed(RefCell<Thunk>),
    Sort(Sort),
    Product {
        mark: Quality,
        domain: Val,
        codomain: Codomain,
    },
    /// A `Syntax::Function`.
    Function(Term, Env),
    /// A constructor with all its arguments. The parameters are dropped, since its type has them.
    Built {
        constructor: Constructor,
        instance: Instance,
        fields: SmallVec<[Val; 2]>,
    },
    Literal(Literal),
    Array(Box<ArrayValue>),
    Neutral(Neutral),
}

pub enum Thunk {
    /// With `keeps_names`, evaluation first stops at constants, so that conversion can still compare them by name.
    Term {
        term: Term,
        env: Env,
        keeps_names: bool,
    },
    /// The type of a term that is known to have one.
    TypeOf(Term, Context),
    /// A projection, with its mark.
    Field(Val, Field, Quality),
    Running,
    Done(Val),
    Failed(Box<Fault>),
}

pub enum Codomain {
    Term(Term, Env),
    /// The type of this body of a function.
    TypeOf(Term, Context),
}

pub struct ArrayValue {
    pub ty: Val,
    pub items: Array<Val>,
}

/// What cannot be taken apart: for good, or until `unfolds` is unfolded.
pub struct Neutral {
    pub shape: Shape,
    /// The constant that evaluation stopped at.
    pub unfolds: Option<Global>,
    /// After unfolding that constant.
    pub next: OnceCell<Val>,
    /// After unfolding all that can be.
    pub last: OnceCell<Val>,
}

pub enum Shape {
    Variable {
        mark: Quality,
    },
    Constant(Global, Instance),
    Inductive(Inductive, Instance),
    /// It still lacks arguments.
    Constructor(Constructor, Instance),
    Fix(Recursion),
    Cofix(Recursion),
    /// The head is no application.
    Apply(Val, Box<[Val]>),
    Match(Val, Rc<Match>, Env),
    Project(Val, Field, Quality),
}

#[derive(Clone)]
pub struct Recursion {
    pub functions: Rc<[Recursive]>,
    /// Within `functions`.
    pub which: u32,
    pub env: Env,
}

impl Recursion {
    pub fn chosen(&self) -> &Recursive {
        &self.functions[self.which as usize]
    }
}

impl Val {
    #[inline]
    pub fn new(kind: Kind) -> Self {
        Self(Rc::new(Node { kind, label: Cell::new(0) }))
    }

    #[inline]
    pub fn neutral(shape: Shape, unfolds: Option<Global>) -> Self {
        Self::new(Kind::Neutral(Neutral { shape, unfolds, next: OnceCell::new(), last: OnceCell::new() }))
    }

    #[inline]
    pub fn delayed(thunk: Thunk) -> Self {
        Self::new(Kind::Delayed(RefCell::new(thunk)))
    }

    /// One that differs from all others.
    pub fn variable(mark: Quality) -> Self {
        Self::neutral(Shape::Variable { mark }, None)
    }

    pub fn sort(sort: Sort) -> Self {
        Self::new(Kind::Sort(sort))
    }

    /// Tells values apart for as long as they live.
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn shape(&self) -> Option<&Shape> {
        match &self.kind {
            Kind::Neutral(neutral) => Some(&neutral.shape),
            _ => None,
        }
    }

    pub fn unfolds(&self) -> Option<Global> {
        match &self.kind {
            Kind::Neutral(neutral) => neutral.unfolds,
            _ => None,
        }
    }

    /// The head and arguments of an application, or else the value and none.
    pub fn spine(&self) -> (&Val, &[Val]) {
        match self.shape() {
            Some(Shape::Apply(head, arguments)) => (head, arguments),
            _ => (self, &[]),
        }
    }

    pub fn as_product(&self) -> Option<(Quality, &Val, &Codomain)> {
        match &self.kind {
            Kind::Product { mark, domain, codomain } => Some((*mark, domain, codomain)),
            _ => None,
        }
    }

    pub fn as_inductive(&self) -> Option<(Inductive, &Instance, &[Val])> {
        let (head, arguments) = self.spine();
        match head.shape()? {
            Shape::Inductive(inductive, instance) => Some((*inductive, instance, arguments)),
            _ => None,
        }
    }
}

impl Deref for Val {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Drop for Node {
    #[inline]
    fn drop(&mut self) {
        drop_deep(|| std::mem::replace(&mut self.kind, Kind::Literal(Literal::Int(0))));
    }
}

/// The values of a term's variables, innermost first, and then the instance of its universes.
#[derive(Clone, Default)]
pub struct Env(Option<Rc<Frame>>);

enum Frame {
    Root(Instance),
    /// `far` lies `stride(length)` frames out, so that a long environment is still quick to search.
    Bind {
        value: Val,
        rest: Env,
        far: Env,
        length: u32,
    },
}

/// The highest power of 16 that divides `length`.
fn stride(length: u32) -> u32 {
    1 << (length.trailing_zeros() & 28)
}

impl Env {
    pub fn root(instance: &Instance) -> Self {
        Self((!instance.is_empty()).then(|| Rc::new(Frame::Root(instance.clone()))))
    }

    pub fn length(&self) -> u32 {
        match self.0.as_deref() {
            Some(Frame::Bind { length, .. }) => *length,
            _ => 0,
        }
    }

    #[inline]
    #[must_use]
    pub fn push(self, value: Val) -> Self {
        let length = self.length() + 1;
        let far = if stride(length) > 1 { self.outer(stride(length) - 1).clone() } else { Self(None) };
        Self(Some(Rc::new(Frame::Bind { value, rest: self, far, length })))
    }

    #[must_use]
    pub fn extend(self, values: impl IntoIterator<Item = Val>) -> Self {
        values.into_iter().fold(self, Self::push)
    }

    /// Without the `count` innermost variables.
    #[inline]
    pub fn outer(&self, mut count: u32) -> &Self {
        let mut env = self;
        while count > 0
            && let Some(Frame::Bind { rest, far, length, .. }) = env.0.as_deref()
        {
            let stride = if count < 16 { 1 } else { stride(*length) };
            (env, count) =
                if 1 < stride && stride <= count { (far, count - stride) } else { (rest, count - 1) };
        }
        env
    }

    #[inline]
    pub fn get(&self, index: u32) -> Result<&Val> {
        match self.outer(index).0.as_deref() {
            Some(Frame::Bind { value, .. }) => Ok(value),
            _ => Err(Rule::Typing.broken("a variable is not bound")),
        }
    }

    /// The part that `term` can see.
    pub fn seen_by(&self, term: &Term) -> &Self {
        match term.free {
            0 if term.is_polymorphic => self.outer(u32::MAX),
            0 => &Self(None),
            free => self.outer(free.trailing_zeros()),
        }
    }

    pub fn instance(&self) -> Instance {
        match self.outer(u32::MAX).0.as_deref() {
            Some(Frame::Root(instance)) => instance.clone(),
            _ => Instance::default(),
        }
    }

    #[inline]
    pub fn instantiate(&self, instance: &Instance) -> Instance {
        if !instance.is_empty() && instance.is_open() {
            self.instance().instance(instance)
        } else {
            instance.clone()
        }
    }

    #[inline]
    pub fn mark(&self, mark: Quality) -> Quality {
        if mark.is_open() { self.instance().quality(mark) } else { mark }
    }

    /// Tells environments apart for as long as they live.
    pub fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |frame| Rc::as_ptr(frame).addr())
    }
}

impl Drop for Frame {
    #[inline]
    fn drop(&mut self) {
        if let Self::Bind { rest, far, .. } = self {
            drop_deep(|| (std::mem::take(far), std::mem::take(rest)));
        }
    }
}

/// The variables in scope while typing, with their types.
#[derive(Clone, Default)]
pub struct Context {
    pub values: Env,
    pub types: Env,
}

impl Context {
    pub fn root(instance: &Instance) -> Self {
        Self { values: Env::root(instance), types: Env::default() }
    }

    #[must_use]
    pub fn with(&self, value: Val, ty: Val) -> Self {
        Self { values: self.values.clone().push(value), types: self.types.clone().push(ty) }
    }
}

impl LastValue {
    /// `env` is the part that the term can see.
    pub fn get_or(&self, env: &Env, make: impl FnOnce() -> Val) -> Val {
        let (frame, value) = &mut *self.0.borrow_mut();
        if frame.as_ref().map_or(0, |frame| frame.as_ptr().addr()) == env.address()
            && let Some(Ok(value)) = value.as_ref().and_then(Weak::upgrade).map(Rc::downcast)
        {
            return Val(value);
        }
        let made = make();
        (*frame, *value) =
            (env.0.as_ref().map(|frame| Rc::downgrade(frame) as _), Some(Rc::downgrade(&made.0) as _));
        made
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_variable_of_a_long_environment_is_found() {
        for length in [17, 256, 600] {
            let values = Vec::from_iter((0..length).map(|_| Val::variable(Quality::Type)));
            let env = Env::default().extend(values.iter().cloned());
            assert!(values.iter().rev().zip(0..).all(|(value, index)| env.get(index).unwrap().is(value)));
            assert!(env.get(length).is_err());
        }
    }
}
