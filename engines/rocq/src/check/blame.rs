//! What a step's outcome means for a claim. Our own failure is never a rejection.

use anyhow::Result;
use proofhouse_core::step::Steps;
use proofhouse_core::{Claim, Diagnostic, Judgement, Reason};
use proofhouse_kernel::{Fault, Finding, Name, Refusal};

use super::compile_errors::CompileError;
use super::graph::{File, Graph};
use crate::kernel::in_words;
use crate::source::{Stopped, find_declaration, find_unfinished};
use crate::spec::Problem;

/// How many diagnostics of one judgement point at a declaration of their own. Each reads a whole file.
const MOST_PLACED: usize = 5;

/// Also says where in `source` Rocq stopped, if that is known.
pub fn failed_compile(path: &str, source: &[u8], error: &CompileError) -> (Judgement, Option<Stopped>) {
    let (position, stop) = match error.is_at_the_end() {
        true => (find_unfinished(source, &error.message), Some(Stopped::AtTheEnd)),
        false => (error.position, error.position.map(Stopped::At)),
    };
    (
        Judgement::rejected(
            error.reason,
            Diagnostic::new(error.in_words(source, position)).at(path, position),
        ),
        stop,
    )
}

/// Why a refusal of a submitted declaration rejects it, and the refusal in words. `None` if that is not decided.
pub fn reason_for(refusal: &Refusal, has_a_check_off: impl FnOnce() -> bool) -> Option<(Reason, String)> {
    let (reason, remark) = match &refusal.fault {
        fault if fault.is_undecided() => return None,
        Fault::Unchecked(_) => (Reason::UnsafeFlag, ""),
        // Rocq does not always mark what it has left unchecked.
        _ if has_a_check_off() => (Reason::UnsafeFlag, ". The submission turns off one of Rocq's checks"),
        _ => (Reason::KernelBug, ". Rocq accepts it, so this is a bug in one of the two kernels"),
    };
    Some((reason, in_words(refusal) + remark))
}

/// Turns what our kernel says of submitted files into judgements.
pub struct Blame<'a, S> {
    pub problem: &'a Problem,
    pub graph: &'a Graph,
    pub steps: &'a S,
}

impl<S: Steps> Blame<'_, S> {
    /// For what the kernel refused while it looked at `file`, if anything. The first refusal gives the reason.
    pub async fn refused(&self, file: &File, refusals: &[Refusal]) -> Result<Option<Judgement>> {
        let Some(first) = refusals.first() else { return Ok(None) };
        let reason =
            reason_for(first, || self.graph.has_a_check_off(file)).filter(|_| self.may_be_at_fault(first));
        let Some((reason, message)) = reason else {
            return Ok(Some(Judgement::Error(self.at(&first.name, file, in_words(first)).await?)));
        };
        let mut diagnostics = vec![self.at(&first.name, file, message).await?];
        for refusal in refusals.iter().take(MOST_PLACED).skip(1) {
            diagnostics.push(self.at(&refusal.name, file, in_words(refusal)).await?);
        }
        Ok(Some(Judgement::Rejected { reason, diagnostics }))
    }

    /// It is for what it declares itself, and for using what a library of the image has left unchecked.
    fn may_be_at_fault(&self, Refusal { name, fault }: &Refusal) -> bool {
        self.graph.file_of(&name.library).is_some()
            || matches!(fault, Fault::Unchecked(_))
                && !name.library.starts_with(&format!("{}.", self.problem.spec.namespace))
    }

    /// For an export that requires a module which its source does not.
    pub fn stray_requirement(&self, file: &File, module: &str) -> Judgement {
        let message = format!("its export is malformed: it requires {module:.1000}, which the file does not");
        Judgement::rejected(
            Reason::KernelBug,
            Diagnostic::new(message).at(self.problem.submitted_path(&file.path), None),
        )
    }

    /// `main` is the file of the claim's theorem.
    pub async fn judged(&self, claim: &Claim, main: &File, finding: Finding) -> Result<Judgement> {
        let theorem =
            Name { library: main.module.clone(), path: self.problem.spec.theorem(claim).name.clone() };
        Ok(match finding {
            Finding::Holds { axioms, constraints } => Judgement::Accepted {
                axioms: axioms.into_iter().collect(),
                universe_constraints: constraints,
                library: self.graph.library_of(&main.owner),
            },
            Finding::WrongStatement { why } => {
                let bound =
                    claim.bound.as_ref().map_or(String::new(), |bound| format!(" with the bound {bound}"));
                let message = format!(
                    "{} must be a theorem that {} {}{bound}.\n{why:.4000}",
                    theorem.path, claim.kind, claim.statement
                );
                Judgement::rejected(Reason::WrongStatement, self.at(&theorem, main, message).await?)
            }
            Finding::ForbiddenAxioms(axioms) => {
                let (mut diagnostics, at_the_theorem) =
                    (Vec::new(), self.at(&theorem, main, String::new()).await?);
                for axiom in &axioms {
                    let message = format!(
                        "{} depends on {:.1000}, which is not an allowed axiom",
                        theorem.path,
                        axiom.to_string()
                    );
                    let is_elsewhere =
                        axiom.library != main.module && self.graph.file_of(&axiom.library).is_some();
                    diagnostics.push(if is_elsewhere && diagnostics.len() < MOST_PLACED {
                        self.at(axiom, main, message).await?
                    } else {
                        Diagnostic { message: Diagnostic::new(message).message, ..at_the_theorem.clone() }
                    });
                }
                Judgement::Rejected { reason: Reason::ForbiddenAxiom, diagnostics }
            }
            Finding::Refused(refusal) => self.refused(main, &[refusal]).await?.expect("there is a refusal"),
            Finding::BadStatement { why } => {
                Judgement::error(format!("the catalog's {} is no statement: {why}", claim.statement))
            }
        })
    }

    /// Points at the declaration of `name` if it is a submitted one, and else at the file `otherwise`.
    async fn at(&self, name: &Name, otherwise: &File, message: String) -> Result<Diagnostic> {
        let (file, position) = match self.graph.file_of(&name.library) {
            Some(file) => {
                let label = name.path.rsplit('.').next().unwrap_or_default();
                (file, find_declaration(&self.steps.read(file.source).await?, label))
            }
            None => (otherwise, None),
        };
        Ok(Diagnostic::new(message).at(self.problem.submitted_path(&file.path), position))
    }
}
