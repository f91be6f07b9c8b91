//! Whether changed code passes a proof only because it has changed what the proof shows.
//!
//! A library's harnesses include its headers, call its predicates in their assumptions, and let it use CBMC's intrinsics.
//! All of that is trusted as the catalog has it. A change may only put plain C in the place of other code.

use std::collections::BTreeSet;

use proofhouse_units::is_modelled;

use super::footprint::{Footprint, is_the_librarys};
use crate::exchange::{Conduct, Outlined};
use crate::places::Remark;

pub struct Guard<'a, 'b> {
    pub before: &'b Footprint<'a>,
    pub after: &'b Footprint<'a>,
    /// Whether a file is the catalog's, and no code under test.
    pub is_trusted: &'b dyn Fn(&str) -> bool,
    /// Whether runs are left out that allocate too much.
    pub bounds_malloc: bool,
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
            self.after.definitions(name).filter(is_new).find_map(object)
        };
        let changes = self.after.reached.iter().filter_map(of_a_change);
        changes.chain(self.before.reached.iter().filter_map(|name| self.loss(name))).collect()
    }

    /// All that decides which inputs the proof leaves out.
    fn assumed(&self) -> BTreeSet<&'a str> {
        let functions = self.after.reached.iter().flat_map(|name| self.after.definitions(name));
        let callees = functions.filter_map(|it| it.conduct.as_ref()).flat_map(|conduct| &conduct.assumes_of);
        self.after.reached_from(callees.map(String::as_str))
    }

    /// Of a function that the proof reached before.
    fn loss(&self, name: &str) -> Option<Remark> {
        let is_trusted = |symbol: &Outlined| (self.is_trusted)(&symbol.spot.path);
        let functions = || self.before.definitions(name).filter(|symbol| symbol.conduct.is_some());
        let old = functions().find(|symbol| is_trusted(symbol)).or_else(|| functions().next())?;
        let is_gone = !self.after.definitions(name).any(|new| is_trusted(new) || !is_trusted(old));
        // One that is only renamed takes its assertions along.
        let has_moved = |assertion| {
            let all = self.after.reached.iter().flat_map(|name| self.after.definitions(name));
            all.filter_map(|it| it.conduct.as_ref()).any(|conduct| conduct.assertions.contains(assertion))
        };
        let is_missed = || {
            is_trusted(old)
                || self.after.reached.contains(name)
                || !old.conduct.iter().flat_map(|conduct| &conduct.assertions).all(has_moved)
        };
        let text = || format!("the change takes {} out of the proof", shown(name));
        (is_gone && is_missed()).then(|| Remark { spot: old.spot.clone(), text: text() })
    }

    /// To a definition that has changed, or that the proof did not reach before.
    fn objection(&self, name: &str, new: &'a Outlined, is_assumed: bool) -> Option<Remark> {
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
        let is_linked = !is_unchanged && new.signature.is_some();
        if was_left_open || is_linked && old.is_none() && is_the_librarys(name) {
            return say("was left to CBMC, and the change defines it");
        }
        let definitions = |footprint: &Footprint| footprint.definitions(name).count();
        if is_linked && definitions(self.after) > definitions(self.before).max(1) {
            return say("is defined elsewhere too, and the change may take that one's place");
        }
        if is_assumed && !name.starts_with("tag-") {
            return say("decides what the harness assumes, and the change alters it");
        }
        let (none, conduct) = (Conduct::default(), new.conduct.as_ref()?);
        let old_conduct = old.and_then(|old| old.conduct.as_ref()).unwrap_or(&none);
        if let Some(Remark { spot, text }) = conduct.cut.as_ref().or(conduct.unchecked.as_ref()) {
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
        // An old callee counts too, since it can be called in another place, or with other values.
        if let Some(callee) = new.uses.iter().find(|callee| self.may_cut_a_path(callee)) {
            return say(&format!(
                "is changed or newly called, and uses {}, which can end a run",
                shown(callee)
            ));
        }
        let mut callees = new.uses.iter().filter(|used| old.is_none_or(|old| !old.uses.contains(used)));
        let is_unchecked = |callee: &'a str| {
            let mut all =
                self.after.reached_from([callee]).into_iter().flat_map(|name| self.after.definitions(name));
            all.any(|it| {
                !(self.is_trusted)(&it.spot.path)
                    && it.conduct.as_ref().is_some_and(|it| it.unchecked.is_some())
            })
        };
        let callee =
            callees.find(|callee| !is_unchanged && self.is_the_proofs(callee) || is_unchecked(callee))?;
        say(&format!("now uses {}, which belongs to the proof or turns a check off", shown(callee)))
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
    fn may_cut_a_path(&self, callee: &'a str) -> bool {
        let cuts = |name: &&str| {
            let mut definitions = self.after.definitions(name).peekable();
            if definitions.peek().is_some() {
                return definitions.filter_map(|it| it.conduct.as_ref()).any(|conduct| conduct.cut.is_some());
            }
            // One of the repository's own that has never had a body returns, or else CBMC reports the call.
            let is_open = |symbol: &Outlined| {
                !symbol.spot.path.starts_with(['/', '<']) && self.before.reached.contains(name)
            };
            let is_a_way_out =
                |symbol: &Outlined| symbol.conduct.is_some() && (is_the_librarys(name) || !is_open(symbol));
            *name == "malloc" && self.bounds_malloc
                || !is_modelled(name) && self.after.symbols(name).any(is_a_way_out)
        };
        self.after.reached_from([callee]).iter().any(cuts)
    }
}
