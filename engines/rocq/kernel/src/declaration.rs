//! Declarations as they are stated. Nothing here has been checked.

use crate::fault::{Result, Rule, Switch};
use crate::primitive::{Carrier, Operation};
use crate::term::{Binder, Global, Syntax, Term};
use crate::universe::{Instance, Polymorphism, Quality, Sort};

pub struct Declaration {
    pub unchecked: Option<Switch>,
    /// Set for a field of a sealed module's signature.
    pub realized: Option<Realized>,
    pub kind: Declared,
}

#[derive(Clone, Copy)]
pub struct Realized {
    pub seal: u64,
    pub by: Global,
}

pub enum Declared {
    Constant(Constant),
    Block(Block),
    Unsupported(String),
}

pub struct Constant {
    pub polymorphism: Polymorphism,
    pub mark: Quality,
    pub ty: Term,
    pub definition: Definition,
}

/// A body is read only when it is needed.
pub enum Definition {
    Assumed,
    Transparent,
    /// With the universes of its body alone.
    Opaque(Polymorphism),
    Carrier(Carrier),
    Operation(Operation),
}

pub struct Block {
    pub is_coinductive: bool,
    /// Only its own library may match on it. Axioms about it may rely on that.
    pub is_private: bool,
    pub polymorphism: Polymorphism,
    pub universes: BlockUniverses,
    pub parameters: Telescope,
    pub types: Vec<InductiveType>,
}

pub enum BlockUniverses {
    Invariant,
    Cumulative(Vec<Variance>),
    /// Terms name it with no instance. One is worked out from the parameters, or else is this.
    Template {
        defaults: Instance,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variance {
    Irrelevant,
    Covariant,
    Invariant,
}

pub struct InductiveType {
    pub name: String,
    pub indices: Telescope,
    pub sort: Sort,
    /// The product over the parameters and indices.
    pub ty: Term,
    pub is_primitive_record: bool,
    pub constructors: Vec<ConstructorType>,
}

pub struct ConstructorType {
    pub name: String,
    pub fields: Telescope,
    pub indices: Vec<Term>,
    /// The type applied to the parameters and to `indices`.
    pub conclusion: Term,
    /// The product over the parameters and fields.
    pub ty: Term,
}

/// Bindings, of which each may use those before it.
pub struct Telescope {
    pub entries: Vec<Entry>,
    /// How many of them are not lets.
    pub arity: usize,
}

pub enum Entry {
    Assume { mark: Quality, ty: Term },
    Define { ty: Term, value: Term },
}

impl Telescope {
    pub fn new(entries: Vec<Entry>) -> Self {
        Self { arity: entries.iter().filter(|entry| matches!(entry, Entry::Assume { .. })).count(), entries }
    }

    pub fn has_lets(&self) -> bool {
        self.arity < self.entries.len()
    }

    /// The mark and type of each entry that is not a let.
    pub fn assumptions(&self) -> impl Iterator<Item = (Quality, &Term)> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Assume { mark, ty } => Some((*mark, ty)),
            Entry::Define { .. } => None,
        })
    }

    pub fn product(&self, body: Term) -> Term {
        self.entries.iter().rev().fold(body, |body, entry| {
            Term::new(match entry {
                Entry::Assume { mark, ty } => {
                    Syntax::Product(Binder { mark: *mark, domain: ty.clone(), body })
                }
                Entry::Define { ty, value } => Syntax::Let { ty: ty.clone(), value: value.clone(), body },
            })
        })
    }

    /// The variables of the entries that are not lets, as seen from under `depth` further binders.
    pub fn variables(&self, depth: usize) -> impl Iterator<Item = Term> {
        let indices = (depth..depth + self.entries.len()).rev();
        let assumed =
            self.entries.iter().zip(indices).filter(|(entry, _)| matches!(entry, Entry::Assume { .. }));
        assumed.map(|(_, index)| Term::new(Syntax::Variable(index as u32)))
    }
}

impl Block {
    pub fn is_template(&self) -> bool {
        matches!(self.universes, BlockUniverses::Template { .. })
    }

    pub fn inductive(&self, index: u32) -> Result<&InductiveType> {
        self.types.get(index as usize).ok_or_else(|| Rule::Typing.broken("a block has no such type"))
    }
}

impl InductiveType {
    pub fn constructor(&self, index: u32) -> Result<&ConstructorType> {
        self.constructors
            .get(index as usize)
            .ok_or_else(|| Rule::Typing.broken("a type has no such constructor"))
    }
}
