//! Turns what Rocq and our kernel say of a solution into judgements.

use proofhouse_core::{Diagnostic, Filling, Judgement, Reason, reached};
use proofhouse_kernel::{Fault, Finding, Name, Refusal};

use super::compiling::{Compiler, Mishap};
use crate::check::blame::reason_for;
use crate::kernel::in_words;
use crate::source::{Item, Outline, Repair, as_written, label_of, words};

/// How many other failures one judgement names as its causes.
const MAX_CAUSES: usize = 3;
const MAX_FILLING: usize = 10_000;

impl Compiler<'_> {
    pub fn of_a_finding(&self, claim: usize, finding: Finding) -> Judgement {
        let statement = &self.plan.statements[claim];
        let theorem =
            Name { library: self.module_of(self.plan.solution).into(), path: statement.path.clone() };
        if let Some(own) = self.mishap_of(claim).filter(|_| !matches!(finding, Finding::Holds { .. })) {
            return self.rejected_for(own);
        }
        match finding {
            Finding::Holds { axioms, constraints } => Judgement::Accepted {
                axioms: axioms.iter().map(|axiom| as_written(axiom)).collect(),
                universe_constraints: constraints,
                library: self.files_used(),
            },
            Finding::WrongStatement { why } => {
                let message = if self.is_aborted(&statement.name) {
                    format!("the proof of {} is aborted", statement.name)
                } else {
                    format!(
                        "{} must state what it states in the catalog.\n{:.4000}",
                        statement.name,
                        as_written(&why)
                    )
                };
                let left_out = self.mishaps.iter().filter(|it| match it.repair {
                    Some(Repair::LeftOut(_)) => self.subject_of(it).is_some_and(|(text, labels)| {
                        labels.is_empty()
                            || words(&why).any(|word| labels.iter().any(|label| label == word))
                            || words(text).any(|word| word == label_of(&statement.name))
                    }),
                    repair => matches!(repair, Some(Repair::CutOff(_))),
                });
                let causes = left_out.take(MAX_CAUSES).map(|it| it.diagnostic.clone());
                Judgement::Rejected {
                    reason: Reason::WrongStatement,
                    diagnostics: [self.at(&theorem, message)].into_iter().chain(causes).collect(),
                }
            }
            Finding::ForbiddenAxioms(axioms) if axioms.contains(&theorem) => Judgement::rejected(
                Reason::ForbiddenAxiom,
                self.at(&theorem, format!("{} is still admitted", statement.name)),
            ),
            Finding::ForbiddenAxioms(axioms) => {
                let diagnostics =
                    axioms.iter().flat_map(|axiom| self.of_an_axiom(&theorem, &statement.name, axiom));
                Judgement::Rejected { reason: Reason::ForbiddenAxiom, diagnostics: diagnostics.collect() }
            }
            Finding::Refused(refusal) => self.of_a_refusal(&refusal),
            Finding::BadStatement { why } => {
                Judgement::error(format!("the catalog's {} is no statement: {why}", statement.name))
            }
        }
    }

    /// For what keeps the copy `unit` from taking its original's place.
    pub fn of_a_departure(&self, unit: usize, finding: Finding) -> Judgement {
        let path = &self.build.units[unit].path;
        match finding {
            Finding::WrongStatement { why } => {
                let message =
                    format!("merging this would change what the catalog's {path} says: {why:.4000}");
                Judgement::rejected(Reason::WrongStatement, Diagnostic::new(message).at(path, None))
            }
            Finding::Refused(refusal) => self.of_a_refusal(&refusal),
            other => {
                Judgement::error(format!("{path} could not be compared with the catalog's: {other:.1000?}"))
            }
        }
    }

    /// For a claim that our kernel was not asked about: its own failure, or else the one that cost it its file.
    pub fn of_a_mishap(&self, claim: usize) -> Option<Judgement> {
        let given_up = self.mishaps.iter().find(|mishap| mishap.repair.is_none());
        self.mishap_of(claim).or(given_up).map(|mishap| self.rejected_for(mishap))
    }

    /// The solution's own text.
    pub fn filling_of(&self, hole: &Name) -> Filling {
        // After a `Reset`, what is written under a name need not be what it stands for.
        let declared = self
            .declaration_of(hole)
            .filter(|(_, outline, _)| !words(&outline.text).any(|word| word == "Reset"));
        let text = declared
            .map_or("(see the submitted files)", |(_, outline, item)| &outline.text[item.span.clone()]);
        Filling {
            name: as_written(&hole.to_string()),
            text: format!("{text:.MAX_FILLING$}").replace("\r\n", "\n").replace('\0', ""),
        }
    }

    fn is_aborted(&self, name: &str) -> bool {
        let outline = &self.plan.menders[&self.plan.solution].outline;
        let is_named =
            |item: &&Item| item.labels.iter().any(|label| outline.qualified(item.block, label) == name);
        outline
            .items
            .iter()
            .rfind(is_named)
            .is_some_and(|item| item.proof.is_some() && outline.declared_by(item).next().is_none())
    }

    /// With the earlier failures of what it names.
    fn rejected_for(&self, mishap: &Mishap) -> Judgement {
        let (text, _) = self.subject_of(mishap).unwrap_or_default();
        let earlier = self.mishaps.iter().take_while(|other| !std::ptr::eq(*other, mishap));
        let is_named = |other: &&Mishap| {
            self.subject_of(other)
                .is_some_and(|(_, labels)| words(text).any(|word| labels.iter().any(|label| label == word)))
        };
        let all = [mishap].into_iter().chain(earlier.filter(is_named).take(MAX_CAUSES));
        Judgement::Rejected {
            reason: mishap.reason,
            diagnostics: all.map(|it| it.diagnostic.clone()).collect(),
        }
    }

    /// The text that has failed, and what it declares.
    fn subject_of(&self, mishap: &Mishap) -> Option<(&str, &[String])> {
        let (Repair::Admitted(item) | Repair::LeftOut(item)) = mishap.repair? else { return None };
        let outline = &self.plan.menders[&mishap.unit].outline;
        Some((&outline.text[outline.items[item].span.clone()], &outline.items[item].labels))
    }

    fn of_an_axiom(&self, theorem: &Name, name: &str, axiom: &Name) -> Vec<Diagnostic> {
        let declared = self.declaration_of(axiom);
        let mishap = declared.and_then(|(unit, outline, item)| {
            self.mishap_in(unit, &outline.qualified(item.block, label_of(&axiom.path)))
        });
        let what = match (mishap, declared) {
            (Some(_), _) => "fails, and is taken as admitted",
            (None, Some((_, _, item))) if item.proof.is_some() => "is admitted",
            _ if self.plan.terms.assumptions.is_granted(axiom, theorem) => {
                "the catalog assumes only later, in another form, or of a hole that is now filled"
            }
            _ => "is neither proved nor an allowed axiom",
        };
        let own = self
            .at(theorem, format!("{name} depends on {:.1000}, which {what}", as_written(&axiom.to_string())));
        [own].into_iter().chain(mishap.map(|mishap| mishap.diagnostic.clone())).collect()
    }

    fn of_a_refusal(&self, refusal @ Refusal { name, fault }: &Refusal) -> Judgement {
        let unit = self.unit_of(&name.library).map(|unit| &self.build.units[unit]);
        let may_be_at_fault = unit.map_or(matches!(fault, Fault::Unchecked(_)), |unit| !unit.is_trusted);
        match reason_for(refusal, || self.plan.has_a_check_off).filter(|_| may_be_at_fault) {
            Some((reason, message)) => Judgement::rejected(reason, self.at(name, message)),
            None => Judgement::Error(self.at(name, in_words(refusal))),
        }
    }

    /// The submitted files that the solution loads, itself among them.
    fn files_used(&self) -> Vec<String> {
        let used = reached([self.plan.solution], |index| self.build.units[index].needs.clone());
        let units = used.into_iter().map(|index| &self.build.units[index]);
        units
            .filter(|unit| !unit.is_trusted && self.problem.files.contains_key(&unit.path))
            .map(|unit| unit.path.clone())
            .collect()
    }

    fn module_of(&self, unit: usize) -> &str {
        &self.build.units[unit].compilation.module
    }

    /// A copy goes before its original.
    fn unit_of(&self, library: &str) -> Option<usize> {
        (0..self.build.units.len()).rfind(|unit| self.module_of(*unit) == library)
    }

    fn declaration_of(&self, name: &Name) -> Option<(usize, &Outline, &Item)> {
        let unit = self.unit_of(&name.library)?;
        let outline = &self.plan.menders.get(&unit)?.outline;
        let is_it = |item: &&Item| {
            outline.declared_by(item).any(|label| outline.compiled(item.block, label) == name.path)
        };
        Some((unit, outline, outline.items.iter().find(is_it)?))
    }

    /// Points at the declaration of `name` if it is a submitted one, and else at the solution's file.
    fn at(&self, name: &Name, message: String) -> Diagnostic {
        let is_sent = |unit: &usize| !self.build.units[*unit].is_trusted;
        let unit = self.unit_of(&name.library).filter(is_sent);
        let item = self.declaration_of(name).filter(|_| unit.is_some());
        let position = item.map(|(unit, _, item)| self.plan.menders[&unit].position(item.span.start));
        Diagnostic::new(message).at(&self.build.units[unit.unwrap_or(self.plan.solution)].path, position)
    }
}
