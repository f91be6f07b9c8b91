//! What the public gets of a proof: the tables, its sources, and its receipt.

use proofhouse_core::Digest;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Client, Dev, Reply, Tree, proofhouse, run, text};
use crate::{POWER, assert_accepted, controls_catalog, path_of, power_of_two};

const FACTS: &str = "projects/numbers/facts/harness.yaml";

#[tokio::test]
async fn a_proof_must_be_for_the_current_version_of_a_statement_that_takes_proofs() {
    let current = Digest::of("current");
    let statements = "statements:
  power_of_two: {kind: general, revision: 2, twin: a new key}
  has_witness: {kind: a-new-kind, status: withheld, withheld: source-bundle}
  square_nonnegative: {kind: general, status: model-gap, gap: [fd-flags]}
  zero_is_one: {kind: general, status: withdrawn, reason: a mistake}";
    let catalog = controls_catalog()
        .with(FACTS, statements)
        .with("index/statements.tsv", format!("id\tfingerprint\r\n{POWER}\t{current}\r\n"))
        .folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let yaml = format!("proofs/{POWER}/proof.yaml");
    let pinning = |fingerprint| power_of_two("").appending(&yaml, &format!("fingerprint: {fingerprint}\n"));
    let citing = |citation: &str| {
        Client::files(power_of_two("").without(&yaml)).text("statement", citation.to_owned())
    };
    for stale in [Client::files(power_of_two("")), Client::files(pinning(Digest::of("old")))] {
        let reply = dev.send(stale).await;
        reply.assert_problem(422, &current.to_string());
        assert!(reply.text.contains("stale_fingerprint"));
    }
    dev.send(citing(&format!("{POWER}@r1"))).await.assert_problem(422, "power_of_two@r2");
    dev.get(&format!("/api/v1/statements/{POWER}@r1")).await.assert_problem(404, "power_of_two@r2");
    for name in ["has_witness", "square_nonnegative", "zero_is_one"] {
        let form = Client::files(Tree::default().with("Proof.v", ""))
            .text("statement", format!("numbers/facts/{name}"));
        dev.send(form).await.assert_problem(422, "takes no proof");
    }
    assert_accepted(&dev.send(citing(&format!("{POWER}@r2"))).await.json());
    let submission = dev.check(&pinning(current)).await;
    assert_accepted(&submission);
    assert_eq!(dev.statement(&format!("{POWER}@r2")).await["citation"], format!("{POWER}@r2"));

    let path = "projects/numbers/facts/Statements.v";
    Tree::default().with(path, "Definition power_of_two := False.").write_into(catalog.path());
    dev.sync().await;
    let token = std::fs::read_to_string(dev.data.path().join("admin-token")).unwrap();
    let newer = format!("id\tfingerprint\n{POWER}\t{}\n", Digest::of("newer"));
    Tree::default().with("index/statements.tsv", newer).write_into(catalog.path());
    dev.sync().await;
    dev.post(&format!("{}/retry", path_of(&submission))).await.assert_problem(422, "fingerprint");
    let export = ["export", submission["id"].as_str().unwrap(), "--url", &dev.url, "--token", &token];
    let (status, output) = run(proofhouse(&export).current_dir(catalog.path()));
    assert!(status == 2 && output.contains("not accepted under the current basis"), "{output}");
}

#[tokio::test]
async fn the_best_bound_counts_and_one_of_1_or_more_is_trivial() {
    const RATE: &str = "mini-codec/decode/crash_rate";
    let dev = Dev::start(&[]).await;
    let mut sources = Vec::new();
    for (bound, best, trivial) in
        [("3/3", "3/3", true), ("1/1000", "1/1000", false), ("1/999", "1/1000", false)]
    {
        let proof = format!(
            "From Stdlib Require Import QArith.\nRequire Import Controls.mini_codec.decode.Statements.\n\
             Theorem crash_rate_holds : crash_rate ({}).\nProof. vm_compute. discriminate. Qed.\n",
            bound.replace('/', " # ")
        );
        let form = Client::files(Tree::default().with("Proof.v", proof))
            .text("statement", RATE)
            .text("bound", bound);
        let submission = dev.send(form).await.json();
        assert_accepted(&submission);
        sources.push(format!("{}/sources", path_of(&submission)));
        let statement = dev.statement(RATE).await;
        assert_eq!((&statement["bound"], &statement["trivial"]), (&json!(best), &json!(trivial)));
    }
    for (path, status) in sources.iter().zip([200, 200, 404]) {
        assert_eq!(dev.public().get(path).await.status, status, "only what has counted is public");
    }
}

#[tokio::test]
async fn a_proof_that_counts_is_public_and_can_be_exported_and_verified() {
    let catalog =
        controls_catalog().with("projects/lists/reverse/proofs/dune", "(include_subdirs no)").folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let (public, prover) = (dev.public(), dev.contributor("prover"));
    let if_changed = async |reply: &Reply| {
        Reply::to(
            public
                .request(Method::GET, "/index/statements.tsv")
                .header("if-none-match", &reply.headers["etag"]),
        )
        .await
    };
    let before = public.get("/index/statements.tsv").await;
    let secret = "Require Controls.numbers.facts.Statements. Lemma secret : ~ Statements.zero_is_one. discriminate. Qed.";
    let refutation = Tree::default()
        .with("proofs/numbers/facts/lib/Secret.v", secret)
        .with("proofs/numbers/facts/zero_is_one/proof.yaml", "refutes: numbers/facts/zero_is_one")
        .with(
            "proofs/numbers/facts/zero_is_one/Refutation.v",
            "From Controls Require Secret. Definition zero_is_one_refuted := Secret.secret.",
        );
    let private = prover.check(&refutation).await;
    assert_accepted(&private);
    assert_eq!(if_changed(&before).await.status, 304);
    public.get(&format!("{}/sources", path_of(&private))).await.assert_problem(404, "not public");
    // Its finding would hold the proof back.
    dev.post_json(&format!("{}/revoke", path_of(&private)), json!({ "reason": "a test" })).await.json();

    let proof = power_of_two("From Controls Require Used.")
        .with("proofs/numbers/facts/lib/Used.v", "Definition used := 0.");
    let submission = prover.check(&proof.and(refutation)).await;
    assert_accepted(&submission);
    let (id, path) = (submission["id"].as_str().unwrap(), path_of(&submission));
    assert!(
        if_changed(&before)
            .await
            .text
            .contains(&format!("{POWER}\tgeneral\t-\t-\t-\tproved\t-\t1\t-\t{path}/sources\n"))
    );
    assert!(
        public.get("/index/proofs.tsv").await.text.contains("numbers\tfacts\tpower_of_two\tgeneral\t-\t-\t")
    );
    assert!(public.get("/index/PROOFS.md").await.text.contains(&format!("(..{path}/sources) |")));
    assert!(public.get("/index/STATUS.md").await.text.contains("| 1 of 1 | 0 | 4 | 3 | 1 | 0 | 0 | 0 | 0 |"));
    let difference = json!([{ "statement": POWER, "claimed": "open", "status": "proved", "cause": "the proof that counts is not in the repository" }]);
    assert_eq!(public.get("/api/v1/catalog").await.json()["differences"], difference);

    let sources = public.get(&format!("{path}/sources")).await.text;
    assert!(!sources.contains("Secret") && !sources.contains("zero_is_one"), "{sources}");
    let secret = format!("{path}/files/{}", Digest::of(secret));
    assert_eq!([public.get(&secret).await.status, prover.get(&secret).await.status], [404, 200]);
    public.get(&format!("{path}/receipts/zero_is_one")).await.assert_problem(404, "not public");

    let exported = Tree::default().with("projects/numbers/facts/proofs/power_of_two/Old.v", "").folder();
    let token = std::fs::read_to_string(dev.data.path().join("admin-token")).unwrap();
    let export = |flags: &[&str]| {
        run(proofhouse(&["export", id, "--url", &dev.url, "--out", text(exported.path())]).args(flags))
    };
    let (status, output) = export(&[]);
    assert!(status == 2 && output.contains("Old.v is in the way"), "{output}");
    assert_eq!([export(&["--force"]).0, export(&["--token", &token]).0], [0, 0]);
    let files = Tree::read(exported.path());
    let expected = ["lib/Used.v", "power_of_two/Proof.v", "power_of_two/proof.yaml"]
        .map(|path| format!("projects/numbers/facts/proofs/{path}"));
    assert_eq!(Vec::from_iter(files.0.keys().cloned()), expected);

    let receipt = public.get(&format!("/api/v1/statements/{POWER}/receipt")).await.json();
    assert!(
        receipt["basis"] == submission["results"][0]["basis"] && receipt["open_kernel_bugs"] == json!([])
    );
    let verify = |receipt: &Value, flags: &[&str]| {
        let folder = Tree::default().with("receipt.json", receipt.to_string()).folder();
        run(proofhouse(&["verify", text(&folder.path().join("receipt.json"))]).args(flags))
    };
    let with_catalog = ["--catalog", text(catalog.path())];
    let mut elsewhere = receipt.clone();
    elsewhere["checker"]["image"] = json!(Digest::of("another image"));
    elsewhere["checker"]["image_name"] = json!("proofhouse-runner:1");
    let conclusion = "reproduced, in another image than the receipt's";
    assert_eq!(verify(&elsewhere, &with_catalog), (0, format!("{POWER}: accepted\n{conclusion}\n")));
    let (status, output) = verify(&receipt, &[]);
    assert!(status == 2 && output.contains("--catalog") && !output.contains("reproduced"), "{output}");

    files.write_into(catalog.path());
    dev.sync().await;
    crate::support::eventually("the committed proof counts", async || {
        (dev.statement(POWER).await["in_repository"] == true).then_some(())
    })
    .await;
    drop(dev);
    let mut forged = receipt.clone();
    forged["axioms"] = json!(["Stdlib.Logic.Classical_Prop.classic"]);
    let (status, output) = verify(&forged, &with_catalog);
    assert!(status == 1 && output.contains("other axioms"), "{output}");
    controls_catalog().appending("theories/Lists.v", "\n").write_into(catalog.path());
    let (status, output) = verify(&receipt, &with_catalog);
    assert!(status == 1 && output.contains("not the receipt's"), "{output}");
}
