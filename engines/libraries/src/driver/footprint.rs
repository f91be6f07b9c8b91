//! The part of its units that a proof can reach. A change to any other part leaves its verdict as it is.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::{Digest, reached};
use proofhouse_units::is_modelled;

use super::side::Compiled;
use crate::exchange::{Outline, Outlined, Plan};

pub struct Footprint<'a> {
    outlines: Vec<&'a Outline>,
    /// A name stands for the symbols of that name in all units, so it does not matter which one the linker takes.
    pub reached: BTreeSet<&'a str>,
}

/// Whether CBMC's own C library may use this name. It is linked only after the units are, and gives way to them.
pub fn is_the_librarys(name: &str) -> bool {
    let is_reserved = name.starts_with('_') && !name.starts_with("__CPROVER_file_local_");
    is_reserved || is_modelled(name) || ["abort", "exit"].contains(&name)
}

impl<'a> Footprint<'a> {
    pub fn new(plan: &Plan, units: &[&'a Compiled]) -> Self {
        let mut footprint =
            Self { outlines: units.iter().map(|unit| &*unit.outline).collect(), reached: BTreeSet::new() };
        let is_named = |(name, symbol): &(&String, &Outlined)| {
            plan.words.contains(*name)
                || symbol.signature.is_some() && symbol.is_defined && is_the_librarys(name)
        };
        let named = footprint
            .outlines
            .iter()
            .flat_map(|outline| &outline.symbols)
            .filter(is_named)
            .map(|(name, _)| name);
        let roots = footprint.outlines.iter().flat_map(|outline| &outline.roots).chain(named);
        footprint.reached = footprint.reached_from(roots.map(String::as_str));
        footprint
    }

    pub fn reached_from(&self, roots: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
        reached(roots, |name| {
            Vec::from_iter(self.symbols(name).flat_map(|symbol| &symbol.uses).map(String::as_str))
        })
    }

    /// Whether or not they are reached.
    pub fn symbols(&self, name: &str) -> impl Iterator<Item = &'a Outlined> {
        self.outlines.iter().filter_map(move |outline| outline.symbols.get(name))
    }

    pub fn definitions(&self, name: &str) -> impl Iterator<Item = &'a Outlined> {
        self.symbols(name).filter(|symbol| symbol.is_defined)
    }

    /// Two footprints of one plan that have the same make the same proof.
    pub fn digest(&self) -> Digest {
        let in_each_unit = |name: &&str| {
            Vec::from_iter(
                self.outlines.iter().map(|outline| outline.symbols.get(*name).map(|symbol| symbol.digest)),
            )
        };
        let symbols = Vec::from_iter(self.reached.iter().map(|name| (name, in_each_unit(name))));
        let roots = Vec::from_iter(self.outlines.iter().map(|outline| &outline.roots));
        // A new function may take the place of any of CBMC's models.
        let all = self.outlines.iter().flat_map(|outline| &outline.symbols);
        let linked = all.filter(|(_, it)| it.is_defined && it.signature.is_some()).map(|(name, _)| name);
        Digest::of_json(&(symbols, roots, BTreeSet::from_iter(linked), self.clashes()))
    }

    /// The linker may refuse a name that has two definitions or two types, whether it is reached or not.
    fn clashes(&self) -> BTreeMap<&str, (usize, BTreeSet<Digest>)> {
        let mut linked: BTreeMap<&str, (usize, BTreeSet<Digest>)> = BTreeMap::new();
        for (name, symbol) in self.outlines.iter().flat_map(|outline| &outline.symbols) {
            if let Some(signature) = symbol.signature {
                let (definitions, signatures) = linked.entry(name).or_default();
                *definitions += usize::from(symbol.is_defined);
                signatures.insert(signature);
            }
        }
        linked.retain(|_, (definitions, signatures)| *definitions > 1 || signatures.len() > 1);
        linked
    }

    /// The files of what is reached.
    pub fn files(&self) -> BTreeSet<&'a str> {
        self.reached
            .iter()
            .flat_map(|name| self.symbols(name))
            .map(|symbol| symbol.spot.path.as_str())
            .collect()
    }

    /// The functions that are reached, that no unit defines, and that are declared in a file which is `own`.
    pub fn bodiless(&self, is_own: impl Fn(&str) -> bool) -> impl Iterator<Item = &'a str> {
        self.reached.iter().copied().filter(move |name| {
            self.definitions(name).next().is_none()
                && self.symbols(name).any(|symbol| symbol.conduct.is_some() && is_own(&symbol.spot.path))
        })
    }
}
