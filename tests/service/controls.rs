//! Every submission under `controls/` gets its known verdict.

use std::collections::BTreeMap;

use futures::{StreamExt, stream};
use serde_json::{Value, json};

use crate::support::{Client, Dev, Tree, in_the_image, repository};
use crate::{assert_accepted, path_of, verdicts};

struct Case {
    name: String,
    expected: Value,
}

fn cases(groups: &[&str]) -> Vec<Case> {
    let mut cases = Vec::new();
    for group in groups {
        let before = cases.len();
        for folder in std::fs::read_dir(repository("tests/controls").join(group)).unwrap().map(Result::unwrap)
        {
            let expected =
                serde_json::from_slice(&std::fs::read(folder.path().join("case.json")).unwrap()).unwrap();
            cases.push(Case { name: format!("{group}/{}", folder.file_name().display()), expected });
        }
        assert!(cases.len() > before, "{group} is empty");
    }
    cases
}

/// The reasons that each layer gives. With the lint off, a control must be stopped by the one that it is meant for.
fn reasons_of(layer: &str) -> &[&str] {
    match layer {
        "compile" => &["compile_error", "bad_submission"],
        "wrapper" => &["wrong_statement"],
        "audit" => &["forbidden_axiom", "unsafe_flag"],
        "kernel" => &["kernel_bug"],
        "sandbox" => &["time_limit", "memory_limit", "output_limit"],
        "lint" | "policy" => &["forbidden_command"],
        _ => panic!("there is no layer {layer}"),
    }
}

async fn submit(client: &Client, case: &Case) -> Value {
    let (form, statement) =
        (Client::archive(Tree::control(&case.name).tar()), case.expected["statement"].as_str().unwrap());
    // What can only run out of time need not take long over it.
    let form =
        if case.expected["reasons"] == json!(["time_limit"]) { form.text("timeout", "15s") } else { form };
    client.send(form.text("statement", statement.to_owned())).await.json()
}

/// What is wrong with the verdict on a case, if anything.
fn mistake(case: &Case, submission: &Value, lint: &str) -> Option<String> {
    let (result, reasons) = (&submission["results"][0], case.expected["reasons"].as_array().unwrap());
    let is_right = result["statement"] == case.expected["statement"]
        && result["verdict"] == case.expected["verdict"]
        && (reasons.is_empty() || reasons.contains(&result["reason"]))
        && case.expected["caught_by"].as_str().is_none_or(|layer| {
            lint == "on" || reasons_of(layer).iter().any(|reason| result["reason"] == *reason)
        })
        && case.expected["says"]
            .as_str()
            .is_none_or(|words| result["diagnostics"].to_string().contains(words));
    (!is_right).then(|| format!("{}: {:?} {}", case.name, verdicts(submission), result["diagnostics"]))
}

/// Each case gets its known verdict. Returns all that is said of each.
async fn assert_verdicts(client: &Client, cases: &[Case], lint: &str) -> BTreeMap<String, [Value; 4]> {
    let sent = stream::iter(cases).map(async |case| (case, submit(client, case).await));
    let submissions: Vec<_> = sent.buffer_unordered(2).collect().await;
    let mistakes =
        Vec::from_iter(submissions.iter().filter_map(|(case, submission)| mistake(case, submission, lint)));
    assert!(mistakes.is_empty(), "with the lint {lint}:\n{}", mistakes.join("\n"));
    let said = |submission: &Value| {
        ["verdict", "reason", "diagnostics", "axioms"].map(|part| submission["results"][0][part].clone())
    };
    submissions.iter().map(|(case, submission)| (case.name.clone(), said(submission))).collect()
}

/// Each case gets its known verdict as an attempt.
async fn assert_verdicts_of_attempts(client: &Client, cases: &[Case], lint: &str) {
    let attempt = |Case { name, expected }: &Case| {
        let timeout = (expected["reasons"] == json!(["time_limit"])).then_some("5s");
        json!({ "statement": expected["statement"], "files": Tree::control(name).texts(), "timeout": timeout })
    };
    let lines = client.attempt(cases.iter().map(attempt)).await;
    for (case, line) in cases.iter().zip(&lines) {
        assert_eq!(line["verdict"], case.expected["verdict"], "{}: {line}", case.name);
        assert_eq!(mistake(case, line, lint), None);
    }
}

/// The controls of Rocq get their verdicts in new containers, as attempts, in warm ones, and with the lint on. Returns the last service.
async fn assert_verdicts_every_way(catalog: &str, groups: &[&str]) -> Dev {
    // On a busy machine, filling that much memory can take over half a minute.
    let limits = [
        "--step-timeout",
        "75s",
        "--step-memory",
        "4GiB",
        "--requests-per-minute",
        "9999",
        "--submissions-per-minute",
        "9999",
    ];
    let catalog = repository(catalog);
    let but = |layer: &str| {
        Vec::from_iter(cases(groups).into_iter().filter(|case| case.expected["caught_by"] != layer))
    };
    let cases = but("policy");
    let start = async |data, flags: &[&str]| Dev::in_folder(data, &catalog, &[&limits, flags].concat()).await;

    let dev = start(tempfile::TempDir::new().unwrap(), &["--lint", "off", "--warm-memory", "0"]).await;
    let cold = assert_verdicts(&dev.contributor("cold"), &cases, "off").await;
    let dev = start(dev.stop(), &["--lint", "off"]).await;
    assert_verdicts_of_attempts(&dev, &cases, "off").await;
    for (name, warm) in assert_verdicts(&dev, &cases, "off").await {
        assert_eq!(warm, cold[&name], "{name}");
    }
    let compiles = "
        SELECT count(*), array_remove(array_agg(CASE WHEN cold.outcome -> 'ending' <> warm.outcome -> 'ending' THEN cold.subject END), NULL)
        FROM steps cold JOIN steps warm USING (key)
        WHERE cold.scope = 'account:cold' AND warm.scope <> cold.scope AND cold.kind = 'compile' AND cold.state = 'succeeded'";
    let (compared, unlike): (i64, Vec<String>) =
        sqlx::query_as(compiles).fetch_one(&dev.database().await).await.unwrap();
    assert!(compared as usize > cases.len() / 2 && unlike.is_empty(), "of {compared}: {unlike:?}");

    let dev = start(dev.stop(), &["--lint", "on"]).await;
    // The lint has nothing to say of those that reach a limit.
    assert_verdicts(&dev, &but("sandbox"), "on").await;
    dev
}

#[tokio::test]
async fn every_control_of_unit_proofs_and_lemmas_gets_its_verdict() {
    let dev = Dev::with_catalog(
        &repository("tests/controls/engines/catalog"),
        &["--lint", "off", "--step-timeout", "2m"],
    )
    .await;
    let cases = cases(&["engines/cases"]);
    assert_verdicts(&dev, &cases, "off").await;
    assert_verdicts_of_attempts(&dev, &cases, "off").await;
    assert!(dev.get("/api/v1/build-problems").await.text.contains("does_not_build"));
}

#[tokio::test]
async fn every_control_gets_its_verdict_warm_and_cold_with_the_lint_on_and_off() {
    let dev = assert_verdicts_every_way("tests/controls/catalog", &["cases", "kernel", "honest"]).await;
    for false_statement in
        ["numbers/facts/zero_is_one", "lists/reverse/reverse_is_identity", "mini-codec/decode/never_crashes"]
    {
        assert_eq!(dev.status_of(false_statement).await, "open");
    }
}

#[tokio::test]
async fn a_proof_may_order_the_statements_universes_and_a_refutation_may_not() {
    let dev = assert_verdicts_every_way("tests/controls/universes/catalog", &["universes/cases"]).await;
    let proof = dev.check(&Tree::control("universes/cases/proof-orders-two-universes")).await;
    assert_accepted(&proof);
    let constraints = &proof["results"][0]["universe_constraints"];
    assert!(constraints[0].as_str().unwrap().contains(" <= "), "{proof}");
    let receipt = dev.get(&format!("{}/receipts/has_a_copy", path_of(&proof))).await.json();
    assert_eq!(receipt["universe_constraints"], *constraints);
    assert!(
        dev.public().get("/statements/types/copy/has_a_copy").await.text.contains("Universe constraints")
    );
}

/// Compiles the catalog in `/work/catalog`, and then each case in `/work/cases`. Prints the name of each that compiles.
const COMPILE_EACH: &str = r#"
    compile() { for file in $(rocq dep -sort -R . Controls "$@"); do [ -f "${file}o" ] || rocq compile -q -R . Controls "$file" >&2 || return; done; }
    cp -R /work/catalog /tmp/catalog && cd /tmp/catalog && compile $(find . -name '*.v')
    for case in /work/cases/*; do
        rm -rf Proofs && cp -R "$case" Proofs
        if compile $(find Proofs -name '*.v'); then basename "$case"; fi
    done"#;

/// Without this, a control could be refused only because it has stopped being an exploit.
#[test]
fn rocq_itself_accepts_each_false_control_of_the_kernel() {
    let mut files = Tree::default();
    for catalog in ["tests/controls/catalog", "tests/controls/universes/catalog"] {
        let place = |path: &str| {
            format!(
                "catalog/{}",
                path.replace("theories/", "Core/").replace("projects/", "").replace('-', "_")
            )
        };
        files = files.and(Tree::read(&repository(catalog)).renamed(place));
    }
    let mut names = Vec::new();
    for case in
        cases(&["kernel", "universes/cases"]).iter().filter(|case| case.expected["verdict"] == "rejected")
    {
        let (name, id) =
            (case.name.rsplit('/').next().unwrap(), case.expected["statement"].as_str().unwrap());
        let ((harness, short), tree) = (id.rsplit_once('/').unwrap(), Tree::control(&case.name));
        let statement = format!("@Controls.{}.Statements.{short}", harness.replace('/', "."));
        let (main, claim) = match format!("proofs/{id}/Proof.v") {
            proof if tree.0.contains_key(&proof) => (proof, format!("{statement} := {short}_holds")),
            _ => (format!("proofs/{id}/Refutation.v"), format!("not ({statement}) := {short}_refuted")),
        };
        let certified = tree.appending(&main, &format!("\nDefinition certified : {claim}.\n"));
        files = files.and(certified.renamed(|path| path.replace("proofs/", &format!("cases/{name}/"))));
        names.push(name.to_owned());
    }
    let accepted = in_the_image(files.folder().path(), COMPILE_EACH);
    names.retain(|name| !accepted.lines().any(|accepted| accepted == name));
    assert!(names.is_empty(), "Rocq refuses {names:?}");
}

#[tokio::test]
async fn a_kernel_bug_is_explained_and_raises_an_alarm_even_in_a_file_that_nothing_uses() {
    let dev = Dev::start(&["--lint", "off"]).await;
    let with_unused = |control: &str| {
        let exploit = &Tree::control(control).0["proofs/numbers/facts/zero_is_one/Proof.v"];
        crate::power_of_two("").with("proofs/numbers/facts/lib/Unused.v", exploit)
    };
    let unmarked = dev.check(&with_unused("cases/guard-check-unset-inside-a-proof")).await;
    assert_eq!((verdicts(&unmarked), dev.alarms().await), (vec!["rejected unsafe_flag".into()], vec![]));

    let exploit = with_unused("kernel/fix-body-that-is-not-a-function");
    let submission = dev.check(&exploit).await;
    assert_eq!(verdicts(&submission), ["rejected kernel_bug"]);
    let diagnostic = &submission["results"][0]["diagnostics"][0];
    assert!(
        diagnostic["path"] == "proofs/numbers/facts/lib/Unused.v" && diagnostic["line"].is_u64(),
        "{diagnostic}"
    );
    let alarms = dev.alarms().await;
    assert!(alarms.len() == 1 && alarms[0].starts_with("kernel_bug"), "{alarms:?}");
    for part in ["Unused.from_any_number", "the rule of guardedness"] {
        assert!(
            diagnostic["message"].as_str().unwrap().contains(part) && alarms[0].contains(part),
            "{diagnostic}"
        );
    }

    for _ in 0..100 {
        dev.check(&exploit).await;
    }
    assert_eq!(dev.alarms().await.len(), 100);
    let refutation = Tree::control("cases/refutation").with(
        "proofs/lists/reverse/lib/Unused.v",
        exploit
            .text("proofs/numbers/facts/lib/Unused.v")
            .replace("Require Import Controls.numbers.facts.Statements.", "Definition zero_is_one := 0 = 1."),
    );
    assert_eq!(verdicts(&dev.contributor("finder").check(&refutation).await), ["rejected kernel_bug"]);
    let newest = dev.alarms().await.pop().unwrap();
    assert!(newest.ends_with("of finder"), "{newest}");
}
