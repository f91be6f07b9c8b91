//! What contributors do, and what they and the public then see.

use reqwest::Method;
use serde_json::json;

use crate::support::{Client, Dev, Reply, Tree, busy, containers, eventually};
use crate::{POWER, assert_accepted, endless, power_of_two, running_step, verdicts};

fn lone_file(control: &str, statement: &str) -> reqwest::multipart::Form {
    let proof = &Tree::control(control).0[&format!("proofs/{statement}/Proof.v")];
    Client::files(Tree::default().with("Proof.v", proof)).text("statement", statement.to_owned())
}

#[tokio::test]
async fn a_proof_reaches_the_table_and_a_later_failure_leaves_it_there() {
    let dev = Dev::start(&[]).await;
    let statement = "numbers/facts/has_witness";
    assert!(dev.public().get("/index/PROOFS.md").await.text.ends_with("| - | - | none | - | - | - |\n"));

    let submission = dev.send(lone_file("cases/excluded-middle", statement)).await.json();
    assert_accepted(&submission);
    assert_eq!(submission["results"][0]["axioms"], json!(["Stdlib.Logic.Classical_Prop.classic"]));
    assert_eq!(submission["results"][0]["screened"], true);
    assert_eq!(submission["steps"], json!({"total": 3, "done": 3, "cached": 0}));

    let broken =
        Client::files(Tree::default().with("Proof.v", "Check nothing.")).text("statement", statement);
    assert_eq!(verdicts(&dev.send(broken).await.json()), ["rejected compile_error"]);
    assert!(dev.public().get("/index/PROOFS.md").await.text.contains("| numbers | facts | `has_witness` ("));
    let proved = dev.public().get("/api/v1/statements?status=proved").await.json();
    assert_eq!(
        (&proved["items"][0]["id"], &proved["items"][1], &proved["next"]),
        (&json!(statement), &json!(null), &json!(null))
    );

    let bound = |bound| lone_file("cases/exact-bound", "mini-codec/decode/crash_rate").text("bound", bound);
    assert_eq!(verdicts(&dev.send(bound("1/1001")).await.json()), ["rejected wrong_statement"]);
    assert_accepted(&dev.send(bound("1/1000")).await.json());
}

#[tokio::test]
async fn statements_are_filtered_and_paged() {
    let dev = Dev::start(&[]).await;
    let ids = async |query: &str| {
        let page = dev.public().get(&format!("/api/v1/statements?{query}")).await.json();
        let ids =
            page["items"].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().to_owned());
        (Vec::from_iter(ids), page["next"].as_str().map(str::to_owned))
    };
    let (all, _) = ids("status=&q=").await;
    let (first, next) = ids("limit=6").await;
    let (second, end) = ids(&format!("limit=6&cursor={}", next.unwrap())).await;
    assert_eq!((all.len(), [first, second].concat(), end), (10, all, None));
    assert_eq!(ids("kind=bound").await.0, ["mini-codec/decode/crash_rate"]);
    assert_eq!(ids("project=lists&q=TWICE").await.0, ["lists/reverse/reverse_twice"]);
    assert!(ids("q=%25").await.0.is_empty());
}

#[tokio::test]
async fn a_failure_in_the_library_rejects_every_claim_and_one_in_a_folder_only_its_own() {
    let dev = Dev::start(&[]).await;
    let mut both = power_of_two("");
    both.0.extend(Tree::control("cases/excluded-middle").0);
    let broken = "Goal 0 = 1.\nProof.\n  exact\n    (eq_refl 0).\n";

    let submission = dev.check(&both.clone().with("proofs/numbers/facts/has_witness/Unused.v", broken)).await;
    assert_eq!(verdicts(&submission), ["rejected compile_error", "accepted"]);
    let message = "The term \"eq_refl\" has type \"0 = 0\" while it is expected to have type\n \"0 = 1\".";
    let expected = json!([{
        "path": "proofs/numbers/facts/has_witness/Unused.v", "line": 4, "column": 5, "message": message,
        "goals": "1 goal\n\n  ============================\n  0 = 1", "inputs": null,
    }]);
    assert_eq!(submission["results"][0]["diagnostics"], expected);

    let submission = dev.check(&both.clone().with("proofs/numbers/facts/lib/Unused.v", broken)).await;
    assert_eq!(verdicts(&submission), ["rejected compile_error"; 2]);

    // Rocq leaves no mark on this, and only our kernel's check of the batch finds fault with it.
    let data = dev.stop();
    let dev =
        Dev::in_folder(data, &crate::support::repository("tests/controls/catalog"), &["--lint", "off"]).await;
    let spin = &Tree::control("cases/guard-check-unset-inside-a-proof").0["proofs/numbers/facts/zero_is_one/Proof.v"];
    let with_spin = both
        .with("proofs/numbers/facts/has_witness/Spin.v", spin)
        .with("proofs/numbers/facts/lib/Fine.v", "");
    let submission = dev.check(&with_spin).await;
    assert_eq!(verdicts(&submission), ["rejected unsafe_flag", "accepted"]);
    assert_eq!(submission["results"][0]["diagnostics"][0]["path"], "proofs/numbers/facts/has_witness/Spin.v");
}

#[tokio::test]
async fn what_is_left_open_at_the_end_of_a_file_is_pointed_at() {
    let dev = Dev::start(&[]).await;
    let file = format!("proofs/{POWER}/Proof.v");
    let cases = [
        (power_of_two("").replacing(&file, " Qed.", ""), 3, "pending proofs", None),
        (
            power_of_two("").replacing(&file, "reflexivity. Qed.", ""),
            3,
            "pending proofs",
            Some("power_of_two"),
        ),
        (power_of_two("Section Open."), 2, "needs to be closed", None),
    ];
    for (tree, line, words, goal) in cases {
        let diagnostic = &dev.check(&tree).await["results"][0]["diagnostics"][0];
        assert!(
            diagnostic["line"] == line && diagnostic["message"].as_str().unwrap().contains(words),
            "{diagnostic}"
        );
        assert!(goal.is_none_or(|goal| diagnostic["goals"].as_str().unwrap().contains(goal)), "{diagnostic}");
    }
}

#[tokio::test]
async fn files_as_people_really_send_them_give_the_same_result() {
    let dev = Dev::start(&[]).await;
    let clean = Tree::control("cases/nested-lib-folders");
    assert_accepted(&dev.check(&clean).await);
    let cluttered = clean
        .clone()
        .with("proofs/lists/reverse/lib/dune", "(rule (action (run false)))")
        .with("proofs/lists/reverse/reverse_twice/README.md", "How it works")
        .with(
            "proofs/lists/reverse/reverse_twice/proof.yaml",
            "\u{feff}proves: lists/reverse/reverse_twice\r\n",
        );
    let from_macos = cluttered
        .clone()
        .renamed(|path| format!("my proof/{path}"))
        .with("__MACOSX/my proof/._Proof.v", "")
        .with("my proof/.DS_Store", "");
    let forms = [
        Client::archive(clean.tar()),
        Client::archive(zstd::encode_all(&clean.tar()[..], 0).unwrap()),
        Client::archive(from_macos.zip()),
        Client::archive(cluttered.renamed(|path| path.replace('/', "\\")).zip()),
        Client::archive(
            clean
                .clone()
                .renamed(|path| path.replace("proofs/lists/reverse", "projects/lists/reverse/proofs"))
                .tar_gz(),
        ),
        Client::files(clean.renamed(|path| path.replace("proofs/lists/reverse/", ""))),
    ];
    for form in forms {
        let submission = dev.send(form).await.json();
        assert_accepted(&submission);
        assert_eq!(submission["steps"], json!({"total": 9, "done": 9, "cached": 9}));
    }
}

#[tokio::test]
async fn short_names_reach_the_files_of_the_same_folder_unless_they_could_mean_two() {
    let dev = Dev::start(&[]).await;
    let tree = power_of_two("Require Import Helper.")
        .with(&format!("proofs/{POWER}/Helper.v"), "From Controls.Proofs.numbers.facts.lib Require Top.")
        .with("proofs/numbers/facts/lib/Top.v", "Require Import Base.")
        .with("proofs/numbers/facts/lib/a/Base.v", "");
    assert_accepted(&dev.check(&tree).await);
    let submission = dev.check(&tree.with("proofs/numbers/facts/lib/b/Base.v", "")).await;
    assert_eq!(verdicts(&submission), ["rejected bad_submission"]);
    assert!(
        submission["results"][0]["diagnostics"][0]["message"].as_str().unwrap().contains("lib.a.Base or ")
    );
}

#[tokio::test]
async fn a_refutation_and_a_submissions_log_are_private() {
    let dev = Dev::start(&[]).await;
    let (finder, stranger) = (dev.contributor("finder"), dev.contributor("stranger"));
    let public_view = async || {
        [dev.public().get("/api/v1/statements").await.text, dev.public().get("/index/PROOFS.md").await.text]
    };
    let before = public_view().await;

    let refutation = Tree::control("cases/refutation").appending(
        "proofs/lists/reverse/reverse_is_identity/Refutation.v",
        "Goal True. idtac \"a secret\". Abort.",
    );
    let submission = finder.enqueue(&refutation).await;
    assert_accepted(&finder.finished(&submission).await);
    assert_eq!(public_view().await, before);

    for part in ["", "/log", "/events", "/steps"] {
        let path = format!("{submission}{part}");
        assert_eq!((finder.get(&path).await.status, dev.get(&path).await.status), (200, 200));
        stranger.get(&path).await.assert_problem(404, "no submission");
        dev.public().get(&path).await.assert_problem(401, "needs a token");
    }
    stranger.post(&format!("{submission}/cancel")).await.assert_problem(404, "no submission");
    assert!(finder.get(&format!("{submission}/log")).await.text.contains("a secret"));
}

#[tokio::test]
async fn an_idempotency_key_belongs_to_one_request_of_one_account() {
    let dev = Dev::start(&[]).await;
    let send = async |client: &Client, tree: Tree| {
        let request =
            client.request(Method::POST, "/api/v1/submissions").header("Idempotency-Key", "first try");
        Reply::to(request.multipart(Client::archive(tree.tar()))).await
    };
    let first = send(&dev, power_of_two("")).await.json();
    assert_eq!(send(&dev, power_of_two("")).await.json()["id"], first["id"]);
    send(&dev, power_of_two("(* another *)")).await.assert_problem(422, "Idempotency-Key");
    assert_ne!(send(&dev.contributor("other"), power_of_two("")).await.json()["id"], first["id"]);
}

#[tokio::test]
async fn cancelling_ends_the_events_and_the_steps_processes() {
    let dev = Dev::start(&[]).await;
    let submission = dev.enqueue(&endless()).await;
    running_step(&dev, &submission).await;
    let events = dev.request(Method::GET, &format!("{submission}/events")).send().await.unwrap();

    assert_eq!(verdicts(&dev.post(&format!("{submission}/cancel")).await.json()), ["cancelled"]);
    let events = events.text().await.unwrap();
    assert!(events.contains("event: done\ndata: {") && events.contains("\"cancelled\""), "{events}");
    let is_clean = async || busy(containers(dev.data.path())).is_empty().then_some(());
    eventually("the step is cleared away", is_clean).await;
}

#[tokio::test]
async fn with_no_files_the_catalogs_own_proof_is_checked() {
    let mut catalog = Tree::read(&crate::support::repository("tests/controls/catalog"));
    catalog.0.extend(power_of_two("").0);
    let catalog = catalog.folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let naming = |statement: &'static str| reqwest::multipart::Form::new().text("statement", statement);
    assert_accepted(&dev.send(naming(POWER)).await.json());
    dev.send(naming("numbers/facts/zero_is_one")).await.assert_problem(422, "zero_is_one/Proof.v is missing");
}

#[tokio::test]
async fn a_fault_in_the_catalog_is_an_error_and_hides_nothing_else() {
    let catalog = Tree::read(&crate::support::repository("tests/controls/catalog"))
        .appending("projects/lists/reverse/Statements.v", "Check nothing.")
        .with("projects/mini-codec/decode/harness.yaml", "statements: [")
        .appending(
            "projects/numbers/facts/harness.yaml",
            "  undefined:\n    kind: general\n  assuming:\n    kind: general\n",
        )
        .appending("projects/numbers/facts/Statements.v", "Axiom a : Prop. Definition assuming : Prop := a.")
        .folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let claim = |statement: &'static str| {
        Client::files(Tree::default().with("Proof.v", "")).text("statement", statement)
    };
    for (statement, cause) in [
        ("lists/reverse/reverse_length", "nothing was not found"),
        ("numbers/facts/undefined", "Statements.undefined"),
        ("numbers/facts/assuming", "not allowed: Controls.numbers.facts.Statements.a"),
    ] {
        let submission = dev.send(claim(statement)).await.json();
        assert_eq!(verdicts(&submission), ["error"]);
        assert!(
            submission["results"][0]["diagnostics"][0]["message"].as_str().unwrap().contains(cause),
            "{submission}"
        );
    }
    dev.send(claim("mini-codec/decode/round_trip")).await.assert_problem(422, "harness.yaml");
    assert_accepted(&dev.check(&power_of_two("")).await);
}
