//! Judges a filled-in copy of a catalog's file, one open statement at a time.
//!
//! The copy declares everything anew. So each declaration that a statement mentions is paired with its namesake
//! there, which must be able to stand for it, and the statement is then read with the namesakes in their place.

mod adaptors;
mod checking;
mod leaks;
mod likeness;
mod merging;
mod pairing;
mod theorems;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::blame::{Judged, blame};
use crate::api::{Challenge, Finding, Folders, Name};
use crate::environment::Environment;
use crate::fault::{Fault, Result, malformed};
use crate::library::{Library, Origin, Precedence};
use crate::term::Global;
use crate::universe::{Constraint, Constraints, Hierarchy};

/// It checks the submitted declarations that an answer rests on, and no others.
pub struct Solution<'a> {
    environment: Environment,
    challenge: &'a dyn Challenge,
    /// The numbers of the catalog's library, and of its copy.
    original: usize,
    copy: usize,
    /// From each library of the catalog to its copy, if the solution loads one.
    copies: FxHashMap<usize, usize>,
    checked: RefCell<FxHashMap<Global, Judged<()>>>,
    /// The submitted library that was last checked in, with its universes, and how far its strategies are adopted.
    checking: Cell<Option<(Global, Rc<Hierarchy>)>>,
    paired: RefCell<FxHashMap<Global, Judged<Pairing>>>,
}

/// What it takes for namesakes to stand for a declaration of the catalog, and for all that it mentions.
#[derive(Clone, Default)]
struct Pairing {
    /// They tie the copy's levels to the catalog's.
    constraints: BTreeSet<Constraint>,
    holes: Vec<Hole>,
    /// Whether the declaration's own namesake has the very same type, under the same constraints.
    is_exact: bool,
}

/// An open definition of the catalog, and what the copy has in its place.
#[derive(Clone, Copy, PartialEq)]
struct Hole {
    open: Global,
    filling: Global,
}

impl Pairing {
    fn include(&mut self, other: &Self) {
        self.constraints.extend(&other.constraints);
        let new = Vec::from_iter(other.holes.iter().filter(|hole| !self.holes.contains(hole)).copied());
        self.holes.extend(new);
    }
}

impl<'a> Solution<'a> {
    /// The catalog's folder and the submitted one both have `library`.
    pub fn open(
        folders: Folders,
        library: &str,
        challenge: &'a dyn Challenge,
    ) -> std::result::Result<Self, Box<Finding>> {
        let environment = Environment::with_precedence(folders, Precedence::Nearest);
        let whole = Name { library: library.into(), path: String::new() };
        let (copy, copies) = copies_in(&environment, library).map_err(blame(&whole))?;
        let original = copies.iter().find_map(|(original, own)| (*own == copy).then_some(*original));
        let why = format!("the catalog has no library {library}");
        let original = original.ok_or(Finding::BadStatement { why })?;
        let (checked, checking, paired) = Default::default();
        Ok(Self { environment, challenge, original, copy, copies, checked, checking, paired })
    }

    fn library(&self, number: usize) -> &Library {
        self.environment.libraries.get(number)
    }

    /// The catalog's declaration of which a submitted one is the namesake.
    fn original_of(&self, submitted: Global) -> Option<Global> {
        let copy = self.environment.library_of(submitted).number;
        let (library, _) = self.copies.iter().find(|(_, own)| **own == copy)?;
        self.environment.namesake(submitted, self.library(*library)).ok()?
    }

    /// Of both sides together.
    fn hierarchy(&self, pairing: &Pairing) -> Result<Rc<Hierarchy>> {
        let roots =
            Vec::from_iter(self.copies.keys().chain([&self.copy]).map(|number| self.library(*number)));
        let levels = Vec::from_iter(pairing.constraints.iter().copied());
        self.environment.libraries.hierarchy_with(&roots, &Constraints { levels, eliminations: Vec::new() })
    }

    fn blame(&self, global: Global) -> impl Fn(Box<Fault>) -> Box<Finding> {
        move |fault| blame(&self.environment.name(global))(fault)
    }
}

fn copies_in(environment: &Environment, library: &str) -> Result<(usize, FxHashMap<usize, usize>)> {
    let (libraries, mut copies) = (&environment.libraries, FxHashMap::default());
    let solution = libraries.open(library)?;
    for copy in libraries.closure(solution).filter(|it| it.origin == Origin::Submission) {
        let original = libraries.open_for(Origin::Catalog, &copy.head.library).ok();
        let Some(original) = original.filter(|it| it.origin == Origin::Catalog) else { continue };
        // A namesake could otherwise rest on what it stands for.
        if solution.loads(original) {
            return Err(malformed(format!("it loads both {} and a copy of that", copy.head.library)));
        }
        copies.insert(original.number, copy.number);
    }
    Ok((solution.number, copies))
}
