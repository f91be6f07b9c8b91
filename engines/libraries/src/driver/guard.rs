//! Whether changed code passes a proof only because it has changed what the proof shows.
//!
//! A library's harnesses include its headers, call its predicates in their assumptions, and let it use CBMC's intrinsics.
//! All of that is trusted as the catalog has it. A change may only put plain C in the place of other code.

use std::collections::BTreeSet;

use proofhouse_units::is_modelled;

use super::footprint::Footprint;
use crate::exchange::{Conduct, Outlined};
use crate::places::Remark;

pub struct Guard<'a, 'b> {
    pub before: &'b Footprint<'a>,
    pub after: &'b Footprint<'a>,
    /// Whether a file is the catalog's, and no code under test.
    pub is_trusted: &'b dyn Fn(&str) -> bool,
}

/// As the source spells it.
fn shown(name: &str) -> String {
    format!("`{:.80}`", name.strip_prefix("__CPROVER_file_local_").unwrap_or(name))
}

/// One that `more` has more often than `fewer`.
fn surplus<'a, T: PartialEq>(more: &'a [T], fewer: &[T]) -> Option<&'a T> {
    let count = |among: &[T], item: &T| among.iter().filter(|other| *other == item).count();
    more.iter().find(|item| count(more, item) > count(fewer, item))
}

impl<'a> Guard<'a, '_> {
    pub fn objections(&self) -> Vec<Remark> {
        let assumed = self.assumed();
        let of_a_change = |name: &&'a str| {
            let is_new = |symbol: &&Outlined| {
                !self.before.reached.contains(name)
                    || self.before.definitions(name).all(|old| old.digest != symbol.digest)
            };
            let object = |symbol| self.objection(name, symbol, assumed.contains(name));
            self.after.definitions(name).filter(is_new).find_map(object).or_else(|| self.loss(name))
        };
        self.after
            .reached
            .union(&self.before.reached)
            .filter_map(
                |name| {
                    if self.after.reached.contains(name) { of_a_change(name) } else { self.loss(name) }
                },
            )
            .collect()
    }

    /// All that decides which inputs the proof leaves out.
    fn assumed(&self) -> BTreeSet<&'a str> {
        let functions = self.after.reached.iter().flat_map(|name| self.after.definitions(name));
        let callees = functions.filter_map(|it| it.conduct.as_ref()).flat_map(|conduct| &conduct.assumes_of);
        self.after.reached_from(callees.map(String::as_str))
    }

    /// A macro can also take something of the catalog's away.
    fn loss(&self, name: &str) -> Option<Remark> {
        let is_trusted =
            |symbol: &&Outlined| symbol.conduct.is_some() && (self.is_trusted)(&symbol.spot.path);
        let old =
            self.before.definitions(name).find(is_trusted).filter(|_| self.before.reached.contains(name))?;
        let is_gone = !self.after.definitions(name).any(|new| is_trusted(&new));
        is_gone.then(|| Remark {
            spot: old.spot.clone(),
            text: format!("the change takes {} out of the proof", shown(name)),
        })
    }

    /// To a definition that has changed, or that the proof did not reach before.
    fn objection(&self, name: &str, new: &Outlined, is_assumed: bool) -> Option<Remark> {
        let say =
            |what: &str| Some(Remark { spot: new.spot.clone(), text: format!("{} {what}", shown(name)) });
        let is_unchanged = self.before.definitions(name).any(|old| old.digest == new.digest);
        if (self.is_trusted)(&new.spot.path) {
            return say("belongs to the proof, and the change alters it, as a macro in a header can")
                .filter(|_| !is_unchanged);
        }
        // The catalog's code may be called anew, but then what it does to a proof is new too.
        let old = self.before.definitions(name).next().filter(|_| self.before.reached.contains(name));
        let was_left_open = self.before.reached.contains(name) && old.is_none();
        if was_left_open || !is_unchanged && old.is_none() && new.signature.is_some() && is_modelled(name) {
            return say("was left to CBMC, and the change defines it");
        }
        if is_assumed && (new.conduct.is_some() || new.signature.is_some()) {
            return say("decides what the harness assumes, and the change alters it");
        }
        let (none, conduct) = (Conduct::default(), new.conduct.as_ref()?);
        let old_conduct = old.and_then(|old| old.conduct.as_ref()).unwrap_or(&none);
        if let Some(Remark { spot, text }) = &conduct.cut {
            return Some(Remark {
                spot: spot.clone(),
                text: format!("{} is changed or newly called, and {text} here", shown(name)),
            });
        }
        if let Some(intrinsic) =
            surplus(&conduct.intrinsics, &old_conduct.intrinsics).filter(|_| !is_unchanged)
        {
            return say(&format!("now uses {}, which only CBMC can evaluate", shown(intrinsic)));
        }
        if surplus(&old_conduct.assertions, &conduct.assertions).is_some() {
            return say("has lost an assertion, or has another in its place");
        }
        let mut callees = new.uses.iter().filter(|used| old.is_none_or(|old| !old.uses.contains(used)));
        let callee = callees
            .find(|callee| !is_unchanged && self.is_the_proofs(callee) || self.may_cut_a_path(callee))?;
        say(&format!("now uses {}, which can choose the proof's inputs or end a run", shown(callee)))
    }

    /// Code may call the stubs that it called before, and the C library, however that is modelled.
    fn is_the_proofs(&self, name: &str) -> bool {
        let is_trusted = |symbol: &Outlined| (self.is_trusted)(&symbol.spot.path);
        let was_a_stub = || {
            let mut callers = self.before.reached.iter().flat_map(|caller| self.before.definitions(caller));
            callers.any(|caller| !is_trusted(caller) && caller.uses.iter().any(|used| used == name))
        };
        let mut definitions =
            self.after.definitions(name).filter(|it| it.conduct.is_some() || it.signature.is_some());
        !is_modelled(name) && definitions.any(is_trusted) && !was_a_stub()
    }

    /// CBMC's models of the C library assume things, but for those that are known not to. To a fuzzer, any can be a way out.
    fn may_cut_a_path(&self, callee: &str) -> bool {
        let is_code = |symbol: &&Outlined| !(self.is_trusted)(&symbol.spot.path);
        let is_stubbed = |name: &str| self.after.definitions(name).any(|symbol| !is_code(&symbol));
        let through_code = |name: &str| {
            let definitions = self.after.definitions(name).filter(|_| !is_stubbed(name));
            Vec::from_iter(definitions.flat_map(|symbol| &symbol.uses).map(String::as_str))
        };
        let cuts = |name: &&str| {
            let mut definitions = self.after.definitions(name).peekable();
            match definitions.peek() {
                None => !is_modelled(name) && self.after.symbols(name).any(|symbol| symbol.conduct.is_some()),
                Some(_) => {
                    !is_stubbed(name)
                        && definitions.any(|it| it.conduct.as_ref().is_some_and(|it| it.cut.is_some()))
                }
            }
        };
        proofhouse_core::reached([callee], through_code).iter().any(cuts)
    }
}
