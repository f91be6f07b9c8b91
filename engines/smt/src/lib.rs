//! How a lemma is checked: Z3 is asked whether it can fail, and whether its premises can hold.
//!
//! Nothing here runs Z3. [`Smt`] asks for steps through [`Steps`].

mod definitions;
mod lemma;
mod solving;
mod syntax;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use proofhouse_core::engine::{About, Engine, Recipe};
use proofhouse_core::step::{Ending, InputSet, Step, StepKey, StepKind, Steps};
use proofhouse_core::{
    Claim, Details, Diagnostic, EngineName, ImageId, Judgement, Position, Reason, Report, Rounds,
    StatementName, Stop, Toolchain, decode_text,
};

use definitions::{Definitions, Refusal};
use lemma::{Lemma, Signatures};
use solving::{ANSWERS, Answer, TIMED_OUT};

/// Raise this when something that was accepted might no longer be.
const RULES_VERSION: u32 = 2;
const RECIPE: Recipe = Recipe { packages: "z3", options: &[], probe: "z3 --version" };

/// Of the definitions for one claim. They go into the queue as text.
const MAX_TEXT: usize = 256 << 10;

pub struct Smt;

pub struct Spec {
    /// The trusted file that declares what is to be submitted.
    pub signatures: String,
    pub tasks: BTreeMap<StatementName, Task>,
}

pub struct Task {
    /// The trusted file that states it.
    pub lemma: String,
    /// The submitted files that may hold its definitions.
    pub files: Vec<String>,
    /// The longest that the solver may take for each question.
    pub seconds: u32,
}

type Problem = proofhouse_core::Problem<Spec>;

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
    const NAME: EngineName = EngineName::new("smt");

    type Spec = Spec;

    fn about() -> About {
        About::plain(Self::NAME, RULES_VERSION, "proofhouse-smt:1", RECIPE)
    }

    async fn check(problem: &Problem, toolchain: &Toolchain, steps: &mut impl Steps) -> Result<Report> {
        let (mut rounds, mut questions, mut report) = (Rounds::new(steps), Vec::new(), Report::default());
        for claim in &problem.claims {
            questions.push(ask(problem, claim, toolchain.image, &mut rounds).await);
        }
        rounds.wait().await?;
        for (claim, question) in problem.claims.iter().zip(questions) {
            let judgement = report.settle(async { conclude(problem, &question?, &rounds).await }.await)?;
            if let Judgement::Falsified { library, diagnostics } = &judgement {
                let finding = Some(problem.report_of_failure(claim, library, diagnostics));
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

fn refused(problem: &Problem, Refusal { reason, place, message }: Refusal) -> Stop {
    let diagnostic = place
        .map_or(Diagnostic::new(&message), |(path, line)| at(problem.submitted_path(&path), line, &message));
    Stop::Judged(Judgement::rejected(reason, diagnostic))
}

async fn ask(
    problem: &Problem,
    claim: &Claim,
    image: ImageId,
    rounds: &mut Rounds<'_, impl Steps>,
) -> Result<Question, Stop> {
    let name = &claim.statement.name;
    let Some(task) = problem.spec.tasks.get(name) else {
        return Err(Stop::Judged(Judgement::error("the statement is no longer a lemma")));
    };
    let trusted = async |path: &String| {
        let blob = problem.trusted.get(path).ok_or_else(|| Stop::Catalog(format!("{path} is missing")))?;
        Ok::<_, Stop>((decode_text(&rounds.steps.read(*blob).await?).into_owned(), path.clone()))
    };
    let (text, path) = trusted(&problem.spec.signatures).await?;
    let signatures =
        Signatures::parse(&text).map_err(|(line, cause)| Stop::Catalog(format!("{path}:{line}: {cause}")))?;
    let (text, path) = trusted(&task.lemma).await?;
    let lemma = Lemma::parse(&text, &signatures)
        .map_err(|(line, cause)| Stop::Catalog(format!("{path}:{line}: {cause}")))?;

    let submitted = read_definitions(problem, task, &signatures, rounds.steps).await?;
    let needed =
        submitted.needed_for(lemma.atoms(), &signatures).map_err(|refusal| refused(problem, refusal))?;
    let (no_files, seconds) = (rounds.steps.define(InputSet::default()), task.seconds);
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
    problem: &Problem,
    task: &Task,
    signatures: &Signatures,
    steps: &impl Steps,
) -> Result<Definitions, Stop> {
    let (mut definitions, mut size) = (Definitions::default(), 0);
    for path in task.files.iter().filter(|path| path.ends_with(".smt2")) {
        let bytes = steps.read(problem.files[path]).await?;
        size += bytes.len();
        if size > MAX_TEXT {
            let message = format!("the definitions can have {} KiB in all", MAX_TEXT >> 10);
            return Err(refused(
                problem,
                Refusal { reason: Reason::BadSubmission, place: Some((path.clone(), 1)), message },
            ));
        }
        definitions
            .add_file(path, &decode_text(&bytes), signatures)
            .map_err(|refusal| refused(problem, refusal))?;
    }
    Ok(definitions)
}

async fn conclude(
    problem: &Problem,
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
            Judgement::rejected(Reason::CompileError, at(problem.submitted_path(path), *line, cause))
        }
        Answer::IllFormed { .. } | Answer::Unreadable => {
            Judgement::of_our_step("Z3", rounds.outcome(*solving), &outputs.concat())
        }
    })
}
