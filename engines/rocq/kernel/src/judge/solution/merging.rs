//! Whether a copy may take its original's place in the catalog, where it will be trusted.

use super::{Pairing, Solution};
use crate::api::Finding;
use crate::declaration::{Constant, Declared, Definition};
use crate::judge::axioms;
use crate::judge::blame::{Judged, wrong};
use crate::term::Global;

impl Solution<'_> {
    /// `None` if all that the copy declares is well typed, all that it repeats means the same, and it assumes nothing new.
    pub fn departure(&self) -> Option<Finding> {
        self.require_no_departure().err().map(|finding| *finding)
    }

    fn require_no_departure(&self) -> Judged<()> {
        let environment = &self.environment;
        let [originals, copies] = [self.original, self.copy].map(|number| {
            environment.declarations_of(self.library(number)).map_err(|fault| wrong(fault.to_string()))
        });
        for global in copies? {
            self.check(global)?;
            if self.is_assumed(global)? {
                let name = environment.name(global);
                let is_open = self.challenge.is_open(&name);
                let alike = self.assumed_alike(global).filter(|(_, pairing)| {
                    is_open || pairing.holes.is_empty() || self.challenge.is_a_hypothesis(&name)
                });
                alike.ok_or_else(|| {
                    wrong(format!("it assumes {name}, which the catalog does not have in that form"))
                })?;
            }
        }
        for original in originals? {
            // Tactics name the lemmas that they make, and may make others now.
            let (declaration, _) = environment.read(original, false, Ok).map_err(self.blame(original))?;
            if !matches!(
                declaration.kind,
                Declared::Constant(Constant { definition: Definition::Opaque(_), .. })
            ) {
                self.require_timely_filling(original, self.pair(original)?)?;
            }
        }
        Ok(())
    }

    /// A filling may rest on what is still open, and else only on what a solution's may.
    fn require_timely_filling(&self, original: Global, mut pairing: Pairing) -> Judged<()> {
        let Some(hole) = pairing.holes.iter().find(|hole| hole.open == original).copied() else {
            return Ok(());
        };
        let (environment, hierarchy) =
            (&self.environment, self.hierarchy(&pairing).map_err(self.blame(original))?);
        for axiom in axioms::reached(environment, &hierarchy, &[hole.filling])? {
            let name = environment.name(axiom);
            if !self.challenge.is_open(&name) && self.allow(axiom, original, &mut pairing).is_none() {
                return Err(wrong(format!("{} may not rest on {name}", environment.name(original))));
            }
        }
        Ok(())
    }

    fn is_assumed(&self, global: Global) -> Judged<bool> {
        let declaration = self.environment.declaration(global).map_err(self.blame(global))?;
        Ok(declaration.realized.is_none()
            && matches!(
                declaration.kind,
                Declared::Constant(Constant { definition: Definition::Assumed, .. })
            ))
    }
}
