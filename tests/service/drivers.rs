//! What the engines make of their steps, also of those that no real tool can be made to end so. Nothing runs here.

use std::collections::BTreeSet;

use proofhouse_catalog::upstream::{Catalog, Served};
use proofhouse_core::engine::Engine;
use proofhouse_core::fake::{Answer, FakeSteps};
use proofhouse_core::format::Harness;
use proofhouse_core::step::{Ending, Step, StepKind};
use proofhouse_core::upload::{Request, Sent};
use proofhouse_core::{Digest, Files, Reason, StatementId, Toolchain, Verdict};
use proofhouse_rocq::Rocq;
use proofhouse_smt::Smt;
use serde_json::{Value, json};

use crate::support::bare_queue::{BareQueue, Nothing, POLICY};
use crate::support::{Tree, repository};
use crate::{POWER, example, power_of_two};

const HELPER: &str = "Controls.Proofs.numbers.facts.lib.Helper";
const ACCEPTED: (Verdict, Option<Reason>) = (Verdict::Accepted, None);
const ERROR: (Verdict, Option<Reason>) = (Verdict::Error, None);

async fn judge<E: Engine>(
    (catalog, statement): (&str, &str),
    upload: &Tree,
    steps: &mut FakeSteps<impl FnMut(&Step) -> Answer + Send + Sync>,
) -> (Verdict, Option<Reason>) {
    let (folder, statement) = (repository(catalog), statement.parse::<StatementId>().unwrap());
    Tree::read(&folder).0.into_values().for_each(|bytes| _ = steps.store(bytes));
    let sources = upload.0.iter().filter(|(path, _)| !path.ends_with(".yaml"));
    let files = &Files::from_iter(sources.map(|(path, bytes)| (path.clone(), steps.store(bytes.clone()))));
    let harness = Served::in_catalog(&Catalog::open(&folder).unwrap(), &statement.harness).unwrap();
    let request = Request { statements: [statement].into(), ..Request::default() };
    let job = harness.place(&request, Sent { files, contents: &Nothing }, POLICY).await.unwrap();

    let exporter = json!({ "executable": Digest::of(""), "sources": Digest::of(""), "has_libraries": true });
    let facts = [("rocq_version".into(), json!("9.2.0")), ("exporter".into(), exporter)].into();
    let toolchain = Toolchain { facts, ..BareQueue::toolchain::<E>() };
    let problem = proofhouse_catalog::problem(&job).unwrap().with_spec().unwrap();
    let [judgement] = &E::check(&problem, &toolchain, steps).await.unwrap().judgements[..] else { panic!() };
    (judgement.verdict(), judgement.reason())
}

/// A proof that loads one file of `lib/`, and not the other.
async fn judge_proof(
    steps: &mut FakeSteps<impl FnMut(&Step) -> Answer + Send + Sync>,
) -> (Verdict, Option<Reason>) {
    let upload = power_of_two(&format!("Require {HELPER}."))
        .with("proofs/numbers/facts/lib/Helper.v", "Definition helper := 1.")
        .with("proofs/numbers/facts/lib/Unused.v", "Definition unused := 1.");
    judge::<Rocq>(("tests/controls/catalog", POWER), &upload, steps).await
}

fn result(answer: Value) -> Answer {
    Answer::outputs([("result", &answer.to_string())])
}

/// Our kernel's answer to a re-check. `change` alters what it says of [`HELPER`].
fn checked(step: &Step, change: impl Fn(&mut Value)) -> Answer {
    let question: Value = serde_json::from_str(&step.spec.texts["question.json"]).unwrap();
    let pass = |library: &Value| {
        let mut checked = json!({ "library": library, "requires": [], "declarations": 1, "refused": [] });
        if library == HELPER {
            change(&mut checked);
        }
        checked
    };
    result(question["check"]["libraries"].as_array().unwrap().iter().map(pass).collect())
}

fn passing(step: &Step) -> Answer {
    let holds = json!({ "holds": { "axioms": [], "constraints": [] } });
    match step.kind {
        StepKind::Statements if step.spec.own_program().is_some() => result(holds),
        StepKind::Statements => Answer::outputs([("built/Controls/numbers/facts/Statements.vo", "built")]),
        StepKind::Recheck => checked(step, |_| {}),
        StepKind::Judge => result(json!({ "finding": holds })),
        _ => Answer::outputs([("vo", &step.subject), ("export", &format!("export of {}", step.subject))]),
    }
}

async fn judge_proof_with(
    kind: StepKind,
    answer: impl Fn(&Step) -> Answer + Send + Sync,
) -> (Verdict, Option<Reason>) {
    let answer = |step: &Step| if step.kind == kind { answer(step) } else { passing(step) };
    judge_proof(&mut FakeSteps::new(answer)).await
}

#[tokio::test]
async fn a_step_is_given_only_what_it_needs_and_a_pass_is_not_checked_again() {
    let mut steps = FakeSteps::new(passing);
    assert_eq!(judge_proof(&mut steps).await, ACCEPTED);
    for (step, inputs) in std::mem::take(&mut steps.ran) {
        let submitted = inputs.keys().filter(|path| path.contains("Proofs/"));
        let names = BTreeSet::from_iter(submitted.map(|path| path.rsplit('/').next().unwrap()));
        match (step.kind, step.subject.rsplit('/').next().unwrap()) {
            (StepKind::Statements, _) => assert_eq!(names, [].into()),
            (StepKind::Compile, "Proof.v") => assert_eq!(names, ["Helper.vo", "Proof.v"].into()),
            (StepKind::Compile, name) => assert_eq!(names, [name].into()),
            _ => assert!(
                !names.is_empty() && names.iter().all(|name| name.ends_with(proofhouse_kernel::EXTENSION))
            ),
        }
    }
    assert_eq!(judge_proof(&mut steps).await, ACCEPTED);
    assert!(steps.ran.iter().all(|(step, _)| step.kind != StepKind::Recheck));
}

#[tokio::test]
async fn a_step_that_comes_to_no_answer_is_our_error() {
    for kind in [StepKind::Statements, StepKind::Compile, StepKind::Recheck, StepKind::Judge] {
        for ending in [Ending::Exited { status: 139 }, Ending::Broken { cause: "Docker is gone".into() }] {
            let fails = |_: &Step| Answer::Fails(ending.clone(), String::new());
            assert_eq!(judge_proof_with(kind, fails).await, ERROR, "{kind}: {ending:?}");
        }
    }
    for kind in [StepKind::Statements, StepKind::Recheck, StepKind::Judge] {
        for answer in [json!([]), json!({}), json!("holds")] {
            assert_eq!(judge_proof_with(kind, |_| result(answer.clone())).await, ERROR, "{kind}: {answer}");
        }
    }
}

#[tokio::test]
async fn a_theorem_that_holds_counts_only_if_every_file_passes() {
    let refusing = async |fault: Value| {
        let refused = json!([{ "name": { "library": HELPER, "path": "helper" }, "fault": fault }]);
        judge_proof_with(StepKind::Recheck, |step| checked(step, |it| it["refused"] = refused.clone())).await
    };
    let ill_typed = json!({ "ill_typed": { "rule": "conversion", "detail": "" } });
    assert_eq!(refusing(ill_typed).await, (Verdict::Rejected, Some(Reason::KernelBug)));
    assert_eq!(refusing(json!({ "limit": "depth" })).await, ERROR);

    for (field, value) in
        [("library", json!("Another")), ("requires", json!([HELPER.replace("Helper", "Unused")]))]
    {
        let changed = |step: &Step| checked(step, |it| it[field] = value.clone());
        assert_ne!(judge_proof_with(StepKind::Recheck, changed).await, ACCEPTED, "{field}");
    }
}

#[tokio::test]
async fn a_lemma_holds_only_on_two_clear_answers() {
    let answering = async |lemma: &str, premises: &str| {
        let mut steps =
            FakeSteps::new(|_: &Step| Answer::outputs([("lemma", lemma), ("premises", premises)]));
        judge::<Smt>(("examples/catalog", "buffer/lemmas/room_never_wraps"), &example("lemmas"), &mut steps)
            .await
    };
    assert_eq!(answering("unsat\n", "sat\n").await, ACCEPTED);
    assert_eq!(answering("unsat\n", "unsat\n").await, (Verdict::Rejected, Some(Reason::Vacuous)));
    assert_eq!(answering("unsat\n", "unknown\n").await, (Verdict::Rejected, Some(Reason::Unknown)));
    assert_eq!(answering("unsat\n", "").await, ERROR);
}
