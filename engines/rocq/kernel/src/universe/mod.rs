//! Levels, sorts and instances.

mod forest;
mod hierarchy;
mod order;
mod scope;

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

pub use hierarchy::Hierarchy;
pub use scope::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Set,
    /// By a polymorphic declaration. It may be `Set`.
    Bound(u32),
    /// Always above `Set`.
    Global(u32),
}

/// The maximum of some levels, each with an increment. Never empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Universe(SmallVec<[(Level, u32); 1]>);

impl From<Level> for Universe {
    fn from(level: Level) -> Self {
        Self(smallvec![(level, 0)])
    }
}

impl Universe {
    pub fn max_of(parts: impl IntoIterator<Item = (Level, u32)>) -> Self {
        let mut parts: SmallVec<[(Level, u32); 1]> =
            parts.into_iter().filter(|part| *part != (Level::Set, 0)).collect();
        parts.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        parts.dedup_by_key(|part| part.0);
        if parts.is_empty() { Level::Set.into() } else { Self(parts) }
    }

    pub fn parts(&self) -> impl Iterator<Item = (Level, u32)> {
        self.0.iter().copied()
    }

    pub fn max(&self, other: &Self) -> Self {
        Self::max_of(self.parts().chain(other.parts()))
    }

    pub fn plus(&self, increment: u32) -> Self {
        Self(self.parts().map(|(level, own)| (level, own + increment)).collect())
    }

    pub fn is_open(&self) -> bool {
        self.parts().any(|(level, _)| matches!(level, Level::Bound(_)))
    }
}

/// A sort without its size. As a *mark*, it says whether terms of that sort are relevant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quality {
    SProp,
    Prop,
    Type,
    Bound(u32),
    Global(u32),
}

impl Quality {
    pub fn is_impredicative(self) -> bool {
        matches!(self, Self::SProp | Self::Prop)
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Bound(_))
    }
}

/// `Set` is `Type` at the level `Set`, and the impredicative sorts are at that level too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sort {
    quality: Quality,
    universe: Universe,
}

impl Sort {
    pub fn new(quality: Quality, universe: Universe) -> Self {
        Self { quality, universe: if quality.is_impredicative() { Level::Set.into() } else { universe } }
    }

    pub fn small(quality: Quality) -> Self {
        Self::new(quality, Level::Set.into())
    }

    pub fn quality(&self) -> Quality {
        self.quality
    }

    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// The type of this sort.
    pub fn successor(&self) -> Self {
        Self::new(Quality::Type, self.universe.plus(1))
    }

    pub fn of_product(domain: &Self, codomain: &Self) -> Self {
        Self::new(codomain.quality, domain.universe.max(&codomain.universe))
    }

    pub fn is_open(&self) -> bool {
        self.quality.is_open() || self.universe.is_open()
    }
}

/// What a declaration's bound sorts and levels stand for. Only a template's has more than plain levels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Instance(Option<Rc<Substitution>>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Substitution {
    qualities: Box<[Quality]>,
    universes: Box<[Universe]>,
}

impl Instance {
    pub fn new(qualities: Vec<Quality>, universes: Vec<Universe>) -> Self {
        let is_empty = qualities.is_empty() && universes.is_empty();
        Self(
            (!is_empty)
                .then(|| Rc::new(Substitution { qualities: qualities.into(), universes: universes.into() })),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn qualities(&self) -> &[Quality] {
        self.0.as_ref().map_or(&[], |own| &own.qualities)
    }

    pub fn universes(&self) -> &[Universe] {
        self.0.as_ref().map_or(&[], |own| &own.universes)
    }

    pub fn is_open(&self) -> bool {
        self.qualities().iter().any(|quality| quality.is_open())
            || self.universes().iter().any(Universe::is_open)
    }

    /// A template's instance is left out of terms. Its sorts are all relevant, which `Type` stands for.
    pub fn quality(&self, quality: Quality) -> Quality {
        match quality {
            Quality::Bound(index) => self.qualities().get(index as usize).copied().unwrap_or(Quality::Type),
            _ => quality,
        }
    }

    /// Typing refuses an instance that is too short, so what a missing level becomes does not matter.
    pub fn level(&self, level: Level) -> Universe {
        match level {
            Level::Bound(index) => self.universes().get(index as usize).cloned().unwrap_or(Level::Set.into()),
            _ => level.into(),
        }
    }

    pub fn universe(&self, universe: &Universe) -> Universe {
        match universe.0[..] {
            [(level, 0)] => self.level(level),
            _ => Universe::max_of(universe.parts().flat_map(|(level, more)| self.level(level).plus(more).0)),
        }
    }

    pub fn sort(&self, sort: &Sort) -> Sort {
        Sort::new(self.quality(sort.quality), self.universe(&sort.universe))
    }

    pub fn instance(&self, inner: &Self) -> Self {
        Self::new(
            inner.qualities().iter().map(|quality| self.quality(*quality)).collect(),
            inner.universes().iter().map(|universe| self.universe(universe)).collect(),
        )
    }
}

/// `below ≤ above`, or `below < above`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint {
    pub below: Level,
    pub above: Level,
    pub strict: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Constraints {
    pub levels: Vec<Constraint>,
    /// The first of each pair eliminates into the second.
    pub eliminations: Vec<(Quality, Quality)>,
}

/// The sorts and levels that a declaration binds, and what it asks of them.
#[derive(Clone, Debug, Default)]
pub struct Polymorphism {
    pub sorts: u32,
    pub levels: u32,
    pub constraints: Constraints,
}

impl Polymorphism {
    /// The instance that leaves everything as it is.
    pub fn identity(&self) -> Instance {
        Instance::new(
            (0..self.sorts).map(Quality::Bound).collect(),
            (0..self.levels).map(|index| Level::Bound(index).into()).collect(),
        )
    }
}
