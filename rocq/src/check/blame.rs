//! What a step's outcome means for a claim. Our own failure is never a rejection.

use std::collections::BTreeSet;

use proofhouse_model::step::{Ending, INPUT_ROOT, MAX_DISK, MAX_LOG, Outcome};
use proofhouse_model::{Claim, Diagnostic, Job, Judgement, Position, Reason};

use super::graph::{File, Graph};
use super::statements::Theories;
use crate::known_bugs;
use crate::report::assumptions::{Audit, audit};
use crate::report::context::{self, Context};
use crate::report::messages::last_error;
use crate::specs::{CHECKER_REFUSED, COMPILER_REFUSED, DISK_LIMIT, SCREEN_REFUSED, module_path};
use crate::wrapper::FIRST_LINE_ABOUT_THE_PROOF;

pub fn failed_compile(job: &Job, file: &File, outcome: &Outcome, log: &str) -> Judgement {
    let path = job.submitted_path(&file.path);
    let limits = job.policy.limits;
    let (reason, message, position) = match (&outcome.ending, last_error(log)) {
        (Ending::Exited { status: COMPILER_REFUSED }, Some(error)) => {
            let message =
                error.message.replace(&format!("{INPUT_ROOT}/{}.v", module_path(&file.module)), &path);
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
        (Ending::OutputLimit | Ending::Exited { status: DISK_LIMIT }, _) => (
            Reason::OutputLimit,
            format!("the file printed more than {}, or wrote more than {MAX_DISK}", MAX_LOG.display().si()),
            None,
        ),
        _ => return Judgement::of_our_step(&format!("compiling {path}"), outcome, log),
    };
    Judgement::rejected(reason, Diagnostic::new(message).at(path, position))
}

/// The files in which the screen found something, if that is how a re-check ended.
pub fn screened_out<'a>(
    job: &Job,
    batch: &[&'a File],
    outcome: &Outcome,
    log: &str,
) -> Vec<(&'a File, Judgement)> {
    if outcome.ending != (Ending::Exited { status: SCREEN_REFUSED }) {
        return Vec::new();
    }
    let judge = |file: &&'a File| {
        let line_start = format!("{}.vo\t", module_path(&file.module));
        let findings = log.lines().filter_map(|line| line.strip_prefix(&line_start)?.split_once('\t'));
        let mut findings: Vec<_> =
            findings.filter_map(|(shape, definition)| known_bugs::explain(shape, definition)).collect();
        // A check that was turned off explains a bad term better than a bug does.
        findings.sort_by_key(|(reason, _)| *reason != Reason::UnsafeFlag);
        let reason = findings.first()?.0;
        let path = job.submitted_path(&file.path);
        let diagnostics =
            findings.iter().map(|(_, message)| Diagnostic::new(message).at(&path, None)).collect();
        Some((*file, Judgement::Rejected { reason, diagnostics }))
    };
    batch.iter().filter_map(judge).collect()
}

/// What is wrong with a run of the kernel's checker on `file`, if anything. `summary` is its report.
pub fn failed_recheck(
    job: &Job,
    graph: &Graph,
    file: &File,
    outcome: &Outcome,
    summary: &str,
    log: &str,
) -> Option<Judgement> {
    let reject = |file: &File, message: String| {
        Judgement::rejected(
            Reason::UnsafeFlag,
            Diagnostic::new(message).at(job.submitted_path(&file.path), None),
        )
    };
    let unclear =
        || Judgement::of_our_step(&format!("re-checking {}", job.submitted_path(&file.path)), outcome, log);
    Some(match (&outcome.ending, context::read(summary)) {
        (Ending::Succeeded { .. }, Context::Safe) => return None,
        (Ending::Succeeded { .. }, Context::Unchecked { definition, check }) => {
            let message = format!("{definition} was defined with the kernel's {check} check turned off");
            match graph.file_defining(&definition) {
                None if Theories::of(job).is_in_catalog(&definition) => {
                    Judgement::error(format!("the catalog's {message}"))
                }
                defining => reject(defining.unwrap_or(file), message),
            }
        }
        (Ending::Exited { status: CHECKER_REFUSED }, _) if is_about_a_term(log) => reject(
            file,
            format!(
                "the kernel's checker refuses what the compiler accepted: {}",
                proofhouse_model::tail(log)
            ),
        ),
        _ => unclear(),
    })
}

/// The checker has one exit status for an ill-typed term and for its own troubles.
fn is_about_a_term(log: &str) -> bool {
    // Each has a space in it, so no file's name can stand for one.
    let phrases = ["Type error", "Universe inconsistency", "related to inductive types", " is incorrect"];
    !log.contains("Anomaly ") && phrases.iter().any(|phrase| log.contains(phrase))
}

/// The texts that a judging step left.
pub struct Evidence<'a> {
    pub outcome: &'a Outcome,
    pub log: String,
    pub assumptions: String,
    pub summary: String,
    /// Where the theorem is stated.
    pub theorem: Option<Position>,
}

pub fn judged(
    job: &Job,
    graph: &Graph,
    claim: &Claim,
    main: &File,
    allowed: &BTreeSet<String>,
    evidence: &Evidence,
) -> Judgement {
    let Evidence { outcome, log, assumptions, summary, theorem } = evidence;
    let at_theorem = |message: String| Diagnostic::new(message).at(job.submitted_path(&main.path), *theorem);
    let unclear = || Judgement::of_our_step(&format!("judging {}", claim.statement), outcome, log);
    if outcome.ending == (Ending::Exited { status: COMPILER_REFUSED }) {
        return match last_error(log) {
            Some(error)
                if error.position.is_some_and(|at| at.line >= FIRST_LINE_ABOUT_THE_PROOF)
                    && !is_exhaustion(&error.message) =>
            {
                let bound =
                    claim.bound.as_ref().map_or(String::new(), |bound| format!(" with the bound {bound}"));
                let message = format!(
                    "{} must be a theorem that {} {}{bound}.\n{}",
                    claim.theorem(),
                    claim.kind,
                    claim.statement,
                    error.message
                );
                Judgement::rejected(Reason::WrongStatement, at_theorem(message))
            }
            _ => unclear(),
        };
    }
    if let Some(failure) = failed_recheck(job, graph, main, outcome, summary, log) {
        return failure;
    }
    match audit(assumptions, allowed) {
        Audit::Clean(axioms) => Judgement::Accepted { axioms, library: graph.library_of(&main.owner) },
        Audit::UnsafeFlags(lines) => Judgement::rejected(Reason::UnsafeFlag, at_theorem(lines.join("\n"))),
        Audit::ForbiddenAxioms(axioms) => {
            let diagnostic = |axiom: &String| {
                let message =
                    format!("{} depends on {axiom}, which is not an allowed axiom", claim.theorem());
                match graph.file_defining(axiom) {
                    Some(file) if file.path != main.path => {
                        Diagnostic::new(message).at(job.submitted_path(&file.path), None)
                    }
                    _ => at_theorem(message),
                }
            };
            Judgement::Rejected {
                reason: Reason::ForbiddenAxiom,
                diagnostics: axioms.iter().take(50).map(diagnostic).collect(),
            }
        }
        Audit::Unreadable => unclear(),
    }
}

/// Whether Rocq gave up on the wrapper, which says nothing about the theorem.
fn is_exhaustion(message: &str) -> bool {
    ["Stack overflow", "Out of memory", "Anomaly", "System error", "Timeout"]
        .iter()
        .any(|start| message.starts_with(start))
}
