//! An independent checker of Rocq's terms. It reads exports, and knows nothing of the service.
//!
//! `docs/kernel.md` gives its rules.

// For the helpers that the tests here share with those of the rules.
#[cfg(test)]
extern crate self as proofhouse_kernel;

mod api;
mod check;
mod comparisons;
mod compiled;
mod conversion;
mod declaration;
mod environment;
mod essence;
mod eval;
mod export;
mod facts;
mod fault;
mod guard;
mod heads;
mod inductive;
mod judge;
mod library;
mod machine;
mod occurrence;
mod pinned;
mod primitive;
mod show;
mod stack;
mod term;
mod typing;
mod universe;
mod value;
mod vm;

use std::collections::BTreeSet;

pub use api::*;
pub use essence::Essence;
pub use fault::{Fault, Rule, Switch};
pub use judge::Solution;
pub use stack::on_a_large_stack;

use rustc_hash::FxHashSet;

use environment::Environment;
use library::Origin;

/// Raise this when something that was accepted might no longer be.
pub const RULES_VERSION: u32 = 1;

/// The libraries that an export loads directly. `export` need not go on after its head.
pub fn requires(export: &[u8]) -> Result<Vec<String>, Fault> {
    export::Head::read(export, |_, _| 0, |_| 0).map(|head| head.requires).map_err(|fault| *fault)
}

/// Keeps what it has read, so one should serve many libraries. It has no limit on time or memory.
pub struct Kernel {
    environment: Environment,
    fuel: u64,
}

impl Kernel {
    pub fn new(folders: Folders) -> Self {
        Self { environment: Environment::new(folders), fuel: u64::MAX }
    }

    /// Gives up on a declaration or a theorem after about this many steps.
    #[must_use]
    pub fn with_fuel(self, fuel: u64) -> Self {
        Self { fuel, ..self }
    }

    /// Checks every declaration of a library.
    pub fn check(&self, library: &str) -> Checked {
        let mut checked = Checked {
            library: library.into(),
            requires: BTreeSet::new(),
            declarations: 0,
            refused: Vec::new(),
        };
        if let Err(fault) = self.check_into(&mut checked) {
            checked
                .refused
                .push(Refusal { name: Name { library: library.into(), path: String::new() }, fault: *fault });
        }
        checked
    }

    fn check_into(&self, checked: &mut Checked) -> fault::Result<()> {
        let (environment, libraries) = (&self.environment, &self.environment.libraries);
        let library = libraries.open(&checked.library)?;
        let is_outside_the_image =
            |name: &&String| libraries.named(name).next().is_none_or(|it| it.origin != Origin::Image);
        checked.requires = library.head.requires.iter().filter(is_outside_the_image).cloned().collect();
        let hierarchy = libraries.hierarchy(&[library])?;
        universe::Scope::new(&hierarchy, &universe::Polymorphism::default())?;
        let mut unsound = FxHashSet::default();
        for global in environment.declarations_of(library)? {
            environment.fuel.set(self.fuel);
            checked.declarations += 1;
            let result = environment
                .adopt_strategies(global)
                .and_then(|()| environment.uses(global))
                .and_then(|uses| {
                    // What was refused might not even terminate.
                    let is_worth_checking = !uses.iter().any(|used| unsound.contains(used));
                    is_worth_checking.then(|| check::declaration(environment, &hierarchy, global)).transpose()
                });
            unsound.extend((result != Ok(Some(()))).then_some(global));
            checked
                .refused
                .extend(result.err().map(|fault| Refusal { name: environment.name(global), fault: *fault }));
        }
        Ok(())
    }

    /// Whether the catalog states `goal`, from allowed axioms alone.
    pub fn audit(&self, goal: &Goal, allowed_axioms: &BTreeSet<String>) -> Finding {
        self.environment.fuel.set(self.fuel);
        judge::audit(&self.environment, goal, allowed_axioms).unwrap_or_else(|finding| *finding)
    }

    /// The finding holds only if [`Self::check`] refuses nothing in the submitted libraries that the theorem's loads.
    pub fn judge(&self, goal: &Goal, theorem: &Name, allowed_axioms: &BTreeSet<String>) -> Finding {
        self.environment.fuel.set(self.fuel);
        judge::judge(&self.environment, goal, theorem, allowed_axioms).unwrap_or_else(|finding| *finding)
    }

    /// The same for two theorems whose proofs differ only in how they are written. `None` if it cannot be read.
    pub fn essence(&self, theorem: &Name) -> Option<Essence> {
        let library = self.environment.libraries.open(&theorem.library).ok()?;
        essence::of(&self.environment, self.environment.find(library, &theorem.path).ok()??).ok()
    }
}
