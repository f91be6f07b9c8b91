//! How a lemma is checked: Z3 is asked whether it can fail, and whether its premises can hold.
//!
//! Nothing here runs Z3. [`Smt`] asks for steps through [`Steps`].

mod definitions;
mod lemma;
mod solving;
mod syntax;

use std::collections::BTreeSet;

use anyhow::Result;
use proofhouse_core::catalog::Task;
use proofhouse_core::engine::{Details, Engine, EngineName, Recipe, Report, Rounds, Stop};
use proofhouse_core::finding::FindingReport;
use proofhouse_core::step::{Ending, InputSet, Step, StepKey, StepKind, Steps};
use proofhouse_core::{Claim, Diagnostic, ImageId, Job, Judgement, Position, Reason, decode_text};

use definitions::{Definitions, Refusal};
use lemma::{Lemma, SIGNATURES, Signatures};
use solving::{ANSWERS, Answer, TIMED_OUT};

pub const RECIPE: Recipe = Recipe {
    engine: EngineName::Smt,
    rules: 2,
    image: "proofhouse-smt:1",
    packages: "z3",
    options: &[],
    probe: "z3 --version",
};

/// Of the definitions for one claim. They go into the queue as text.
const MAX_TEXT: usize = 256 << 10;

pub struct Smt;

/// A claim whose steps have been asked for.
struct Question {
    reading: StepKey,
    solving: StepKey,
    seconds: u32,
    /// The path and line of the lemma's goal.
    goal: (String, u32),
    /// Where each line of what Z3 reads first comes from, if it was submitted.
    origins: Vec<Option<(String, u32)>>,
}

impl Engine for Smt {
    type Tools = ImageId;

    async fn check(job: &Job, image: &ImageId, steps: &mut impl Steps) -> Result<Report> {
        let (mut rounds, mut questions, mut report) = (Rounds::new(steps), Vec::new(), Report::default());
        for claim in &job.claims {
            questions.push(ask(job, claim, *image, &mut rounds).await);
        }
        rounds.wait().await?;
        for (claim, question) in job.claims.iter().zip(questions) {
            let judgement = report.settle(async { conclude(job, &question?, &rounds).await }.await)?;
            if let Judgement::Falsified { library, diagnostics } = &judgement {
                let finding = Some(FindingReport::of_failure(job, claim, library, diagnostics));
                report
                    .details
                    .insert(claim.statement.name.clone(), Details { finding, ..Details::default() });
            }
            report.judgements.push(judgement);
        }
        Ok(report)
    }
}

fn at(path: impl Into<String>, line: u32, message: impl AsRef<str>) -> Diagnostic {
    Diagnostic::new(message).at(path, Some(Position { line, column: 0 }))
}

fn refused(job: &Job, Refusal { reason, place, message }: Refusal) -> Stop {
    let diagnostic =
        place.map_or(Diagnostic::new(&message), |(path, line)| at(job.submitted_path(&path), line, &message));
    Stop::Judged(Judgement::rejected(reason, diagnostic))
}

async fn ask(
    job: &Job,
    claim: &Claim,
    image: ImageId,
    rounds: &mut Rounds<'_, impl Steps>,
) -> Result<Question, Stop> {
    let name = &claim.statement.name;
    let Some(Task::Smt(task)) = job.sources.tasks.get(name) else {
        return Err(Stop::Judged(Judgement::error("the statement is no longer a lemma")));
    };
    let trusted = async |file: &str| {
        let path = format!("projects/{}/{file}", job.harness);
        let blob = job.sources.files.get(&path).ok_or_else(|| Stop::Catalog(format!("{path} is missing")))?;
        Ok::<_, Stop>((decode_text(&rounds.steps.read(*blob).await?).into_owned(), path))
    };
    let (text, path) = trusted(SIGNATURES).await?;
    let signatures =
        Signatures::parse(&text).map_err(|(line, cause)| Stop::Catalog(format!("{path}:{line}: {cause}")))?;
    let (text, path) = trusted(&format!("{name}.smt2")).await?;
    let lemma = Lemma::parse(&text, &signatures)
        .map_err(|(line, cause)| Stop::Catalog(format!("{path}:{line}: {cause}")))?;

    let submitted = read_definitions(job, claim, &signatures, rounds.steps).await?;
    let needed = submitted.needed_for(lemma.atoms(), &signatures).map_err(|refusal| refused(job, refusal))?;
    let (no_files, seconds) = (rounds.steps.define(InputSet::default()), task.seconds.get());
    let (reading, solving) = (
        solving::read_catalog(image, no_files, &signatures, &lemma),
        solving::solve(image, no_files, &signatures, &lemma, &needed, seconds),
    );
    let origins = needed.iter().map(|definition| Some((definition.path.clone(), definition.line)));
    Ok(Question {
        reading: rounds.ask(Step::new(StepKind::Statements, claim.statement.to_string(), reading)),
        solving: rounds.ask(Step::new(StepKind::Solve, name.as_str(), solving)),
        seconds,
        goal: (path, lemma.denial.line),
        origins: signatures.sorts.lines().map(|_| None).chain(origins).collect(),
    })
}

async fn read_definitions(
    job: &Job,
    claim: &Claim,
    signatures: &Signatures,
    steps: &impl Steps,
) -> Result<Definitions, Stop> {
    let (mut definitions, mut size) = (Definitions::default(), 0);
    for (path, blob) in job.code_for(claim).filter(|(path, _)| path.ends_with(".smt2")) {
        let bytes = steps.read(*blob).await?;
        size += bytes.len();
        if size > MAX_TEXT {
            let message = format!("the definitions can have {} KiB in all", MAX_TEXT >> 10);
            return Err(refused(
                job,
                Refusal { reason: Reason::BadSubmission, place: Some((path.clone(), 1)), message },
            ));
        }
        definitions
            .add_file(path, &decode_text(&bytes), signatures)
            .map_err(|refusal| refused(job, refusal))?;
    }
    Ok(definitions)
}

async fn conclude(
    job: &Job,
    question: &Question,
    rounds: &Rounds<'_, impl Steps>,
) -> Result<Judgement, Stop> {
    let Question { reading, solving, seconds, goal: (goal, goal_line), origins } = question;
    let of_the_goal = |message: &str| at(goal, *goal_line, message);
    rounds.require_trusted(*reading, &format!("reading {goal}")).await?;
    if rounds.outcome(*solving).ending == (Ending::Exited { status: TIMED_OUT }) {
        return Ok(Judgement::rejected(
            Reason::TimeLimit,
            of_the_goal(&format!("Z3 had no answer within {seconds}s")),
        ));
    }
    rounds.require(*solving, "Z3").await?;
    let outputs = rounds.outputs(*solving, ANSWERS).await?;
    let library = Vec::from_iter(BTreeSet::from_iter(origins.iter().flatten().map(|(path, _)| path.clone())));
    Ok(match solving::answer(outputs.each_ref().map(String::as_str)) {
        Answer::Holds => {
            Judgement::Accepted { axioms: Vec::new(), universe_constraints: Vec::new(), library }
        }
        Answer::Fails(values) => Judgement::Falsified {
            library,
            diagnostics: vec![of_the_goal("Z3 found a counterexample to this goal").with_inputs(&values)],
        },
        Answer::Contradictory => Judgement::rejected(
            Reason::Vacuous,
            of_the_goal("with these definitions, the premises of this goal contradict each other"),
        ),
        Answer::Unknown(what) => {
            Judgement::rejected(Reason::Unknown, of_the_goal(&format!("Z3 cannot tell {what}")))
        }
        Answer::IllFormed { line, cause } if let Some(Some((path, line))) = origins.get(line) => {
            Judgement::rejected(Reason::CompileError, at(job.submitted_path(path), *line, cause))
        }
        Answer::IllFormed { .. } | Answer::Unreadable => {
            Judgement::of_our_step("Z3", rounds.outcome(*solving), &outputs.concat())
        }
    })
}
