//! What a step's outcome means for a claim. Our own failure is never a rejection.

use anyhow::Result;
use proofhouse_core::step::{Ending, INPUT_ROOT, MAX_DISK, MAX_LOG, Outcome, Steps};
use proofhouse_core::{Claim, Diagnostic, Judgement, Reason};
use proofhouse_kernel::{Fault, Finding, Name, Refusal};

use super::graph::{File, Graph};
use crate::folders::module_path;
use crate::kernel::in_words;
use crate::messages::last_error;
use crate::source::{Stopped, find_declaration, find_unfinished};
use crate::spec::Problem;
use crate::specs::{COMPILER_REFUSED, DISK_LIMIT, EXPORTER_FAILED};

/// How many diagnostics of one judgement point at a declaration of their own. Each reads a whole file.
const MOST_PLACED: usize = 5;

/// Also says where in `source` Rocq stopped, if that is known.
pub fn failed_compile(
    problem: &Problem,
    file: &File,
    source: &[u8],
    outcome: &Outcome,
    log: &str,
) -> (Judgement, Option<Stopped>) {
    let path = problem.submitted_path(&file.path);
    if log.trim_end().ends_with(EXPORTER_FAILED) {
        return (Judgement::of_our_step(&format!("exporting {path}"), outcome, log), None);
    }
    let limits = problem.policy.limits;
    let (reason, message, position) = match (&outcome.ending, last_error(log)) {
        (Ending::Exited { status }, Some(error)) if *status == i64::from(COMPILER_REFUSED) => {
            let message =
                error.message.replace(&format!("{INPUT_ROOT}/{}.v", module_path(&file.module)), &path);
            if error.position.is_none() {
                let unfinished = Diagnostic::new(&message).at(path, find_unfinished(source, &message));
                return (Judgement::rejected(Reason::CompileError, unfinished), Some(Stopped::AtTheEnd));
            }
            (Reason::CompileError, message, error.position)
        }
        (Ending::TimeLimit, interrupted) => {
            // The sandbox interrupts Rocq before it kills it, and Rocq then says where it was.
            let position = interrupted.and_then(|error| error.position);
            let running = if position.is_some() { ", and this sentence was running" } else { "" };
            (
                Reason::TimeLimit,
                format!("the file did not compile within {:?}{running}", limits.time),
                position,
            )
        }
        (Ending::MemoryLimit, _) => {
            (Reason::MemoryLimit, format!("the file needs more than {} of memory", limits.memory), None)
        }
        (ending, _)
            if [Ending::OutputLimit, Ending::Exited { status: DISK_LIMIT.into() }].contains(ending) =>
        {
            (
                Reason::OutputLimit,
                format!(
                    "the file printed more than {}, or wrote more than {MAX_DISK}",
                    MAX_LOG.display().si()
                ),
                None,
            )
        }
        _ => return (Judgement::of_our_step(&format!("compiling {path}"), outcome, log), None),
    };
    (Judgement::rejected(reason, Diagnostic::new(message).at(path, position)), position.map(Stopped::At))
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
        let Some(reason) = self.reason(file, first) else {
            return Ok(Some(Judgement::Error(self.at(&first.name, file, in_words(first)).await?)));
        };
        let remark = match (reason, &first.fault) {
            (_, Fault::Unchecked(_)) => "",
            (Reason::UnsafeFlag, _) => ". The submission turns off one of Rocq's checks",
            _ => ". Rocq accepts it, so this is a bug in one of the two kernels",
        };
        let mut diagnostics = vec![self.at(&first.name, file, in_words(first) + remark).await?];
        for refusal in refusals.iter().take(MOST_PLACED).skip(1) {
            diagnostics.push(self.at(&refusal.name, file, in_words(refusal)).await?);
        }
        Ok(Some(Judgement::Rejected { reason, diagnostics }))
    }

    /// `None` if the submission may not be at fault.
    fn reason(&self, file: &File, Refusal { name, fault }: &Refusal) -> Option<Reason> {
        let is_submitted = self.graph.file_of(&name.library).is_some();
        let is_in_catalog =
            !is_submitted && name.library.starts_with(&format!("{}.", self.problem.spec.namespace));
        match fault {
            _ if fault.is_undecided() || is_in_catalog => None,
            Fault::Unchecked(_) => Some(Reason::UnsafeFlag),
            _ if !is_submitted => None,
            // Rocq does not always mark what it has left unchecked.
            _ if self.graph.has_a_check_off(file) => Some(Reason::UnsafeFlag),
            _ => Some(Reason::KernelBug),
        }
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
