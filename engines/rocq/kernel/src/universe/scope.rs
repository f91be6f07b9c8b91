//! What holds of levels and sorts within one declaration.

use std::cell::RefCell;
use std::rc::Rc;

use super::order::Order;
use super::{Constraint, Hierarchy, Instance, Level, Polymorphism, Quality, Sort, Universe};
use crate::fault::{Result, Rule};

pub struct Scope {
    pub hierarchy: Rc<Hierarchy>,
    bound_levels: u32,
    /// The global levels that the declaration's own constraints name, in order.
    named: Vec<u32>,
    /// Between `Set`, the bound levels and the named ones, numbered in that order.
    order: Order,
    eliminations: Vec<(Quality, Quality)>,
    /// In a template, each bound sort is `Prop` or `Type`.
    is_template: bool,
    /// If set, an inequality that does not follow is taken to hold, and noted here.
    assumed: Option<RefCell<Vec<Constraint>>>,
}

impl Scope {
    pub fn new(hierarchy: &Rc<Hierarchy>, own: &Polymorphism) -> Result<Self> {
        let ends = own.constraints.levels.iter().flat_map(|constraint| [constraint.below, constraint.above]);
        let mut named = Vec::from_iter(ends.filter_map(|level| match level {
            Level::Global(level) => Some(level),
            _ => None,
        }));
        named.sort_unstable();
        named.dedup();
        let point = |level| point_of(level, own.levels, &named).expect("the level is one of the points");
        let mut edges = Vec::from_iter((1..=own.levels).map(|bound| (0, bound, false)));
        edges.extend(own.constraints.levels.iter().map(|it| (point(it.below), point(it.above), it.strict)));
        for &low in &named {
            let from = point(Level::Global(low));
            edges.push((0, from, true));
            let higher = named.iter().filter_map(|&high| Some((high, hierarchy.gap(low, high)?)));
            edges.extend(higher.map(|(high, strict)| (from, point(Level::Global(high)), strict)));
        }
        let order = Order::new(&edges).map_err(|_| Rule::Universes.broken("its constraints form a cycle"))?;
        let scope = Self {
            hierarchy: hierarchy.clone(),
            bound_levels: own.levels,
            named,
            order,
            eliminations: [&hierarchy.eliminations[..], &own.constraints.eliminations].concat(),
            is_template: false,
            assumed: None,
        };
        // The three sorts form a chain, so short of this every variable can be given one of them.
        let collapses =
            scope.eliminates(Quality::Prop, Quality::Type) || scope.eliminates(Quality::SProp, Quality::Prop);
        Rule::Elimination.require(!collapses, "its constraints let proofs eliminate into a larger sort")?;
        Ok(scope)
    }

    pub fn bound_levels(&self) -> impl Iterator<Item = Level> {
        (0..self.bound_levels).map(Level::Bound)
    }

    pub fn of_a_template(self) -> Self {
        Self { is_template: true, ..self }
    }

    /// The caller must see that [`Self::assumed`] is consistent.
    pub fn assuming(self) -> Self {
        Self { assumed: Some(RefCell::default()), ..self }
    }

    pub fn assumed(&self) -> Vec<Constraint> {
        self.assumed.as_ref().map(|assumed| assumed.borrow().clone()).unwrap_or_default()
    }

    pub fn implies(&self, below: Level, above: Level, strict: bool) -> bool {
        match (below, above) {
            _ if below == above => return !strict,
            (Level::Set, Level::Global(_)) => return true,
            (Level::Global(low), Level::Global(high)) if self.hierarchy.implies(low, high, strict) => {
                return true;
            }
            _ => {}
        }
        // Any other chain passes through our own points: it enters at one, and leaves at one.
        let ends = |level, gap: &dyn Fn(u32, u32) -> Option<bool>| match (self.point(level), level) {
            (Some(point), _) => vec![(point, false)],
            (None, Level::Global(level)) => (self.named.iter().zip(1 + self.bound_levels..))
                .filter_map(|(&named, point)| Some((point, gap(level, named)?)))
                .collect(),
            (None, _) => Vec::new(),
        };
        let entries = ends(below, &|level, named| self.hierarchy.gap(level, named));
        let mut exits = ends(above, &|level, named| self.hierarchy.gap(named, level));
        exits.extend(matches!(above, Level::Global(_)).then_some((0, true)));
        entries.iter().any(|&(entry, before)| {
            exits.iter().any(|&(exit, after)| self.order.implies(entry, exit, strict && !before && !after))
        })
    }

    fn point(&self, level: Level) -> Option<u32> {
        point_of(level, self.bound_levels, &self.named)
    }

    pub fn is_at_most(&self, low: &Universe, high: &Universe) -> bool {
        low.parts().enumerate().all(|(place, (below, more))| {
            // A constraint can show a gap of one, and no more.
            let ways = || {
                let near = high.parts().filter(|(_, room)| more <= room + 1);
                near.map(|(above, room)| Constraint { below, above, strict: more > room })
            };
            // Two spellings of one maximum have their levels in the same order.
            ways().any(|way| self.implies(way.below, way.above, way.strict))
                || self.assume(ways().nth(place).or_else(|| ways().last()))
        })
    }

    fn assume(&self, constraint: Option<Constraint>) -> bool {
        let (Some(assumed), Some(constraint)) = (&self.assumed, constraint) else { return false };
        let is_possible = !self.implies(constraint.above, constraint.below, !constraint.strict);
        assumed.borrow_mut().extend(is_possible.then_some(constraint));
        is_possible
    }

    pub fn are_equal(&self, left: &Universe, right: &Universe) -> bool {
        left == right || self.is_at_most(left, right) && self.is_at_most(right, left)
    }

    pub fn are_equal_instances(&self, left: &Instance, right: &Instance) -> bool {
        left.qualities() == right.qualities()
            && left.universes().len() == right.universes().len()
            && left.universes().iter().zip(right.universes()).all(|(left, right)| self.are_equal(left, right))
    }

    pub fn is_subsort(&self, low: &Sort, high: &Sort) -> bool {
        let fits = match (low.quality(), high.quality()) {
            (Quality::Prop, other) | (other, Quality::Type) => self.is_prop_or_type(other),
            (low, high) => low == high,
        };
        fits && self.is_at_most(low.universe(), high.universe())
    }

    pub fn is_prop_or_type(&self, quality: Quality) -> bool {
        matches!(quality, Quality::Prop | Quality::Type) || self.is_template && quality.is_open()
    }

    /// Whether any type of the first sort may be matched on to build a term of the second.
    pub fn eliminates(&self, from: Quality, into: Quality) -> bool {
        let mut reached = vec![from];
        let mut visited = 0;
        while let Some(&quality) = reached.get(visited) {
            if quality == into || quality == Quality::Type {
                return true;
            }
            let stated = self.eliminations.iter().filter(|pair| pair.0 == quality).map(|pair| pair.1);
            let given = self.is_prop_or_type(quality).then_some([Quality::Prop, Quality::SProp]);
            for next in stated.chain(given.into_iter().flatten()) {
                if !reached.contains(&next) {
                    reached.push(next);
                }
            }
            visited += 1;
        }
        false
    }

    pub fn is_irrelevant(&self, mark: Quality) -> bool {
        match mark {
            Quality::SProp => true,
            Quality::Prop | Quality::Type => false,
            _ => self.eliminates(Quality::SProp, mark),
        }
    }

    pub fn check_mark(&self, mark: Quality, sort: Quality) -> Result<()> {
        let is_relevant = |quality| self.is_prop_or_type(quality) || self.eliminates(quality, Quality::Prop);
        let agree = mark == sort
            || is_relevant(mark) && is_relevant(sort)
            || self.is_irrelevant(mark) && self.is_irrelevant(sort);
        Rule::Relevance.require(agree, "a mark does not agree with the sort of what it marks")
    }

    pub fn check_instance(&self, of: &Polymorphism, instance: &Instance) -> Result<()> {
        let sizes = (instance.qualities().len(), instance.universes().len());
        Rule::Universes
            .require(sizes == (of.sorts as usize, of.levels as usize), "an instance has the wrong length")?;
        let holds = |it: &Constraint| {
            self.is_at_most(&instance.level(it.below).plus(it.strict.into()), &instance.level(it.above))
        };
        Rule::Universes
            .require(of.constraints.levels.iter().all(holds), "an instance breaks a constraint")?;
        let mut eliminations = of.constraints.eliminations.iter();
        Rule::Elimination.require(
            eliminations.all(|&(from, into)| self.eliminates(instance.quality(from), instance.quality(into))),
            "an instance breaks an elimination constraint",
        )
    }
}

fn point_of(level: Level, bound_levels: u32, named: &[u32]) -> Option<u32> {
    match level {
        Level::Set => Some(0),
        Level::Bound(index) => (index < bound_levels).then_some(1 + index),
        Level::Global(level) => named.binary_search(&level).ok().map(|index| 1 + bound_levels + index as u32),
    }
}
