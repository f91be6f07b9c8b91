//! Unit proofs and lemmas, from the command line to the tables.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Client, Dev, Image, Tree, eventually, proofhouse, repository, run, text};
use crate::{assert_accepted, example, examples_catalog, path_of, verdicts};

const APPEND: &str = "buffer/units/append";
const PREVIOUS: &str = "buffer/lemmas/previous_is_an_index";
const SEARCH: &str = "proofs/buffer/units/lib/search.c";
const DEFINITIONS: &str = "proofs/buffer/lemmas/lib/buffer.smt2";

/// The statements whose checker or fuzzer ran for a submission.
async fn checked_anew(client: &Client, submission: &Value) -> BTreeSet<String> {
    assert_accepted(submission);
    let steps = client.steps(submission).await.into_iter().filter(|step| step["kind"] != "compile");
    steps.map(|step| step["subject"].as_str().unwrap().into()).collect()
}

#[test]
fn check_gives_each_example_its_status_and_says_why() {
    let cases: [(&str, i32, &[&str]); 5] = [
        ("unit-proofs", 0, &["buffer/units/find: accepted (model-checked, unwinding bound 9"]),
        ("lemmas", 0, &["accepted (solver-checked)"]),
        (
            "unit-proofs-overflow",
            1,
            &[
                "buffer.c:8:0: CBMC: dereference failure",
                "buffer.c:8:0: libFuzzer: AddressSanitizer: heap-buffer-overflow",
                "count = ",
            ],
        ),
        ("unit-proofs-vacuous", 1, &["append.c:16:0: unreachable"]),
        ("lemmas-counterexample", 1, &["index = 0", "previous = -1"]),
    ];
    for (name, status, parts) in cases {
        let (catalog, folder) =
            (repository("examples/catalog"), repository("examples/submissions").join(name));
        let (ended, output) = run(&mut proofhouse(&["check", "--catalog", text(&catalog), text(&folder)]));
        assert!(ended == status && parts.iter().all(|part| output.contains(part)), "{name}: {output}");
    }
}

#[tokio::test]
async fn a_change_runs_only_what_uses_it_and_nothing_counts_as_proved() {
    let catalog = examples_catalog().folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let tables = async || {
        futures::future::join_all(
            ["/index/PROOFS.md", "/index/proofs.tsv", "/index/STATUS.md", "/proofs", "/badges/buffer.svg"]
                .map(async |path| dev.public().get(path).await.text),
        )
        .await
    };
    let before = tables().await;
    let (units, lemmas) = (example("unit-proofs"), example("lemmas"));
    let first = dev.check(&units).await;
    assert_eq!(checked_anew(&dev, &first).await.len(), 5);
    assert_eq!(checked_anew(&dev, &dev.check(&lemmas).await).await.len(), 3);
    assert_eq!([dev.status_of(APPEND).await, dev.status_of(PREVIOUS).await], ["open"; 2]);
    units.clone().and(lemmas.clone()).write_into(catalog.path());
    dev.sync().await;
    dev.wait_for_status(APPEND, "model-checked").await;
    dev.wait_for_status(PREVIOUS, "solver-checked").await;
    assert_eq!(tables().await, before);
    for (page, part) in [
        ("/evidence", "unwinding bound 9"),
        ("/evidence?kind=smt", PREVIOUS),
        (&format!("/statements/{APPEND}"), "buffer_append("),
    ] {
        assert!(dev.public().get(page).await.text.contains(part), "{page}");
    }
    dev.get(&format!("/api/v1/statements/{APPEND}/receipt")).await.assert_problem(404, "no such");
    let figures = &dev.statement(APPEND).await["figures"];
    assert!(figures["fuzz_runs"] == 100_000 && figures["lines_fuzzed"].as_u64() > Some(0), "{figures}");

    let edited = dev.check(&units.clone().replacing(SEARCH, "at++", "at += 1")).await;
    assert_eq!(Vec::from_iter(checked_anew(&dev, &edited).await), ["find", "read_u16"]);
    let edited = lemmas.replacing(DEFINITIONS, "(+ index 1))", "(+ 1 index))");
    let saved = format!("\u{feff}; A comment.\n{}", edited.text(DEFINITIONS)).replace('\n', "\r\n");
    assert_eq!(
        Vec::from_iter(checked_anew(&dev, &dev.check(&edited.with(DEFINITIONS, saved)).await).await),
        ["next_undoes_previous"]
    );

    // The corpus comes back with the proof, and the next run starts from it.
    let exported = Tree::read(dev.export(&first).path());
    assert!(exported.text(&format!("proofs/{APPEND}/coverage.txt")).contains("buffer_append"));
    assert!(exported.0.keys().any(|path| path.starts_with(&format!("proofs/{APPEND}/corpus/"))));

    examples_catalog()
        .appending("projects/buffer/units/init.c", "\nint unused;\n")
        .write_into(catalog.path());
    dev.sync().await;
    assert_accepted(&dev.check(&units).await);
    let all = dev.get("/api/v1/submissions").await.json();
    let mut again = BTreeSet::new();
    for submission in all["items"]
        .as_array()
        .unwrap()
        .iter()
        .take_while(|item| item["results"][0]["engine"] == "unit-proof")
    {
        again.extend(checked_anew(&dev, &dev.finished(&path_of(submission)).await).await);
    }
    assert_eq!(Vec::from_iter(again), ["init"]);
}

#[tokio::test]
async fn a_sweep_takes_no_offence_at_the_fuzzer_and_a_seed_is_run() {
    let catalog = examples_catalog()
        .replacing("projects/buffer/units/harness.yaml", "{seconds: 1}", "{runs: 2}")
        .folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let send = async |tree: Tree| {
        dev.send(Client::files(tree).text("statement", "buffer/units/read_u16")).await.json()
    };
    let code = Tree::default().with(
        "wrapped/search.c",
        format!("\u{feff}{}", example("unit-proofs").text(SEARCH).replace('\n', "\r\n")),
    );
    let (bare, seeded) = (send(code.clone()).await, send(code.with("corpus/a", [8, 8])).await);
    let lines = |submission: &Value| submission["results"][0]["figures"]["lines_fuzzed"].as_u64().unwrap();
    assert!(lines(&bare) < lines(&seeded), "{bare:#} {seeded:#}");
    let mut committed = example("unit-proofs");
    committed.0.retain(|path, _| path.contains("/lib/") || path.contains("/read_u16/"));
    committed.and(example("lemmas")).write_into(catalog.path());
    dev.sync().await;
    dev.wait_for_status("buffer/units/read_u16", "model-checked").await;
    dev.wait_for_status(PREVIOUS, "solver-checked").await;
    let sweep = dev.post("/api/v1/sweeps").await.json();
    assert_eq!(sweep["submissions"].as_array().unwrap().len(), 2);
    for id in sweep["submissions"].as_array().unwrap() {
        assert_accepted(&dev.finished(&path_of(&json!({ "id": id }))).await);
    }
    assert_eq!(dev.alarms().await, [""; 0]);
}

#[tokio::test]
async fn a_failing_input_is_a_private_finding_until_it_is_published_and_fixed() {
    let catalog = examples_catalog().and(example("unit-proofs-overflow")).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let committed = eventually("the committed code is checked", async || dev.findings().await.pop()).await;
    assert_eq!(dev.public().get("/api/v1/catalog").await.json()["differences"], json!([]));
    assert!(dev.get("/api/v1/catalog").await.text.contains("property_fails"));
    let crash = format!(
        "{}/files/{}",
        path_of(&json!({ "id": committed["submission"] })),
        committed["files"]["crash.bin"].as_str().unwrap()
    );
    assert_eq!([dev.public().get(&crash).await.status, dev.get(&crash).await.status], [404, 200]);
    dev.publish(&committed).await.json();
    assert_eq!(dev.status_of(APPEND).await, "falsified");
    assert!(dev.public().get(&format!("/statements/{APPEND}")).await.text.contains("count = "));
    assert_eq!(dev.public().get(&crash).await.status, 200);

    // Under another harness, the same failure stays public, and another is a new finding.
    let harness = "projects/buffer/units/append.c";
    examples_catalog().appending(harness, "/* A comment. */\n").write_into(catalog.path());
    dev.sync().await;
    dev.wait_for_status(APPEND, "falsified").await;
    assert_eq!(dev.statement(APPEND).await["proof"], committed["submission"]);
    examples_catalog().replacing(harness, "    bool appended", "    assume(count > 0 && before.length == 0);\n    assert(count != 3);\n    assume(count <= before.capacity);\n    bool appended").write_into(catalog.path());
    dev.sync().await;
    let second =
        eventually("it fails anew", async || Some(dev.findings().await).filter(|all| all.len() == 2)).await;
    assert_eq!((&second[0]["state"], dev.status_of(APPEND).await.as_str()), (&json!("private"), "open"));

    example("lemmas-counterexample").write_into(catalog.path());
    dev.sync().await;
    let third = async || Some(dev.findings().await).filter(|all| all.len() == 3);
    let of_the_lemma = eventually("the lemma fails", third).await.remove(0);
    assert!(of_the_lemma["inputs"].as_str().unwrap().contains("previous = -1"), "{of_the_lemma}");
    assert_eq!(dev.status_of(PREVIOUS).await, "open");
    dev.publish(&of_the_lemma).await.json();
    assert_eq!(dev.status_of(PREVIOUS).await, "falsified");
    example("lemmas").write_into(catalog.path());
    dev.sync().await;
    dev.wait_for_status(PREVIOUS, "solver-checked").await;
}

#[tokio::test]
async fn an_uploaded_stand_in_gives_failing_code_no_status() {
    let catalog = examples_catalog().and(example("unit-proofs-overflow")).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let finding = eventually("the committed code is checked", async || dev.findings().await.pop()).await;
    // While it is private, it would hold any upload back.
    let revoke = format!("{}/revoke", path_of(&json!({ "id": finding["submission"] })));
    dev.post_json(&revoke, json!({ "reason": "known" })).await.json();

    let mut stand_in = example("unit-proofs");
    stand_in.0.retain(|path, _| path.contains("/lib/") || path.contains("/append/"));
    let tried = dev.contributor("stranger").check(&stand_in).await;
    assert_accepted(&tried);
    assert_eq!(dev.status_of(APPEND).await, "open");
    assert_eq!(dev.public().get(&format!("{}/sources", path_of(&tried))).await.status, 404);
}

#[tokio::test]
async fn a_failure_that_only_a_sweep_finds_is_a_private_finding_too() {
    let catalog = examples_catalog().and(example("unit-proofs-overflow")).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    eventually("the committed code is checked", async || dev.findings().await.pop()).await;
    let overlooked = "TRUNCATE findings CASCADE;
        UPDATE results SET verdict = 'accepted', reason = NULL, status = 'model-checked', content = sha256(content);
        SELECT refresh_statuses(NULL)";
    sqlx::raw_sql(overlooked).execute(&dev.database().await).await.unwrap();
    dev.post("/api/v1/sweeps").await.json();
    let found = eventually("the sweep finds it", async || dev.findings().await.pop()).await;
    assert_eq!(dev.status_of(APPEND).await, "model-checked");
    dev.publish(&found).await.json();
    assert_eq!(dev.status_of(APPEND).await, "falsified");
}

#[tokio::test]
async fn another_image_of_an_engine_takes_only_its_verdicts_with_it() {
    const USUAL: &str = "proofhouse-smt:1";
    let (catalog, image) =
        (examples_catalog().and(example("lemmas")).folder(), Image::derived_from(USUAL, "smt", "touch /new"));
    let dev = Dev::with_catalog(catalog.path(), &["--engine-image", &format!("smt={}", image.0)]).await;
    assert_accepted(&dev.check(&example("honest")).await);
    dev.wait_for_status(PREVIOUS, "solver-checked").await;
    dev.post(&format!("/api/v1/previews/{}/apply", image.0)).await.assert_problem(404, "no worker");
    let activate = ["image", "activate-engine", &format!("smt={USUAL}"), "--data", text(dev.data.path())];
    assert_eq!(run(&mut proofhouse(&activate)).0, 0);
    assert_ne!(dev.status_of(PREVIOUS).await, "solver-checked");
    assert_eq!(dev.status_of("bytes/run-length/round_trip").await, "proved");

    let dev = Dev::in_folder(dev.stop(), catalog.path(), &[]).await;
    dev.wait_for_status(PREVIOUS, "solver-checked").await;
}

#[tokio::test]
async fn what_cannot_be_checked_is_refused_with_its_cause() {
    let catalog = examples_catalog()
        .with("projects/p/elsewhere/harness.yaml", "{checker_image: mine, statements: {a: {kind: smt}}}")
        .with("projects/p/mixed/harness.yaml", "statements: {a: {kind: smt}, b: {kind: halts}}")
        .with(
            "projects/p/odd/harness.yaml",
            "statements: {a: {kind: unit-proof, calls: [f], code: ['a b.c'], unwind: 1}}",
        )
        .with(
            "projects/p/unbounded/harness.yaml",
            "statements: {a: {kind: unit-proof, calls: [f], code: [a.c]}}",
        );
    let catalog = catalog.folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let problems = dev.get("/api/v1/catalog").await.json()["problems"].to_string();
    assert!(
        ["only for Rocq", "no other kind", "not the path of a C file", "`unwind`"]
            .iter()
            .all(|cause| problems.contains(cause)),
        "{problems}"
    );
    let claim = format!("proofs/{APPEND}/proof.yaml");
    dev.send(Client::files(Tree::default().with(&claim, format!("refutes: {APPEND}"))))
        .await
        .assert_problem(422, "cannot be refuted");
    let empty = dev.check(&Tree::default().with(&claim, format!("proves: {APPEND}"))).await;
    assert_eq!(verdicts(&empty), ["rejected bad_submission"]);
    assert_eq!(empty["results"][0]["diagnostics"][0]["path"], "proofs/buffer/units/lib/buffer.c");
}
