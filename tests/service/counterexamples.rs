//! Inputs that are said to make a pinned binary fail.

use proofhouse_core::Digest;
use serde_json::json;

use crate::support::{Client, Dev, Tree, eventually, output_of, proofhouse, repository, run, text};
use crate::{assert_accepted, controls_catalog, path_of, verdicts};

/// The first byte of its input says how it is to end. On `1` it first asks for 4 GiB, and on `5` for 20.
const PROGRAM: &str = r#"#include "system.h"
    static char wish;
    void _start(void) {
        read_input(open_input(), &wish, 1);
        if (wish == '1' || wish == '5') {
            register long a3 __asm__("a3") = 0x22, a4 __asm__("a4") = -1, a5 __asm__("a5") = 0;
            register long a1 __asm__("a1") = (long)(wish - '0') << 32;
            __asm__ volatile("li a7, 222; li a0, 0; li a2, 3; ecall"
                             : : "r"(a1), "r"(a3), "r"(a4), "r"(a5) : "a0", "a2", "a7");
        }
        if (wish == 's' || wish == '1' || wish == '5') *(volatile char *)0 = 0;
        if (wish == 't') __builtin_debugtrap();
        while (wish == 'h') __asm__ volatile("");
        exit_with(wish == 'x' ? 139 : wish == '2' ? 2 : 0);
    }"#;
const SEGV: &str = "exit: 139, signal: SIGSEGV";

fn catalog() -> Tree {
    let (folder, headers) =
        (Tree::default().with("a.c", PROGRAM).folder(), repository("examples/catalog/projects/tiny/source"));
    let (source, binary) = (folder.path().join("a.c"), folder.path().join("a"));
    let flags = "--target=riscv64-unknown-elf -march=rv64i -mno-relax -O1 -nostdlib -fuse-ld=lld".split(' ');
    output_of(
        "clang-19",
        &Vec::from_iter(flags.chain(["-I", text(&headers), text(&source), "-o", text(&binary)])),
    );
    let binary = std::fs::read(binary).unwrap();
    let harness = format!(
        "builds: {{plain: {{bytes: {}, sha256: {}}}}}\nstatements:
          halts: {{kind: halts, builds: [plain], exits: [0, 2]}}
          halts_within_budget: {{kind: halts, builds: [plain], exits: [0], reading: budget}}
          halts_somehow: {{kind: halts, builds: [plain], exits: any}}
          agrees: {{kind: agreement, builds: [plain, asan], budgets: asan}}
          others_agree: {{kind: agreement, builds: [ubsan, asan]}}
          disagrees_at_most: {{kind: bound, builds: [plain, asan]}}",
        binary.len(),
        Digest::of(&binary),
    );
    let statements = "Definition agrees := True.";
    let harness = Tree::default()
        .with("p/h/harness.yaml", harness)
        .with("p/h/Statements.v", statements)
        .with("p/bin/h/h.plain", binary);
    controls_catalog().and(harness.renamed(|path| format!("projects/{path}")))
}

fn counterexample(name: &str, input: &str, observed: &str, control: &str) -> Tree {
    let expected = format!(
        "statement: p/h/{name}\nobserved: {{build: plain, {observed}}}\ncontrol: {{exit: 0}}\nnote: A test.\n"
    );
    let files =
        Tree::default().with("expect.yaml", expected).with("input.bin", input).with("control.bin", control);
    files.renamed(|file| format!("counterexamples/p/h/{name}/{file}"))
}

#[tokio::test]
async fn each_way_of_being_no_counterexample_has_its_own_reason() {
    let catalog = catalog().folder();
    let dev = Dev::with_catalog(catalog.path(), &["--step-timeout", "8s"]).await;
    let cases = [
        ("halts", "2", SEGV, "", "input_passes", "exits with 2"),
        ("halts", "s", SEGV, "t", "control_fails", "is killed by SIGTRAP"),
        ("halts", "s", SEGV, "2", "control_fails", "exits with 2"),
        ("halts", "t", SEGV, "", "wrong_ending", "is killed by SIGTRAP, but"),
        ("halts", "x", SEGV, "", "wrong_ending", "exits with 139, but"),
        ("halts", "s", "exit: 139", "", "wrong_ending", "is killed by SIGSEGV, but"),
        ("halts_somehow", "x", SEGV, "", "input_passes", "exits with 139"),
        ("halts", "2", "exit: 2", "", "allowed_exit", "allows that"),
        ("halts_somehow", "x", "exit: 139", "", "allowed_exit", "allows that"),
        ("halts", "h", SEGV, "", "time_limit", "shows nothing"),
        ("halts_within_budget", "5", SEGV, "", "memory_limit", "budget is 16.0 GiB"),
        ("disagrees_at_most", "s", SEGV, "", "not_decided_by_runs", "of kind bound"),
        ("agrees", "s", SEGV, "", "not_decided_by_runs", "halts statement"),
    ];
    for (name, input, observed, control, reason, cause) in cases {
        let submission = dev.check(&counterexample(name, input, observed, control)).await;
        assert_eq!(verdicts(&submission), [format!("rejected {reason}")], "{submission:#}");
        let diagnostic = &submission["results"][0]["diagnostics"][0];
        assert!(diagnostic["message"].as_str().unwrap().contains(cause), "{diagnostic}");
        assert!(diagnostic["path"].as_str().unwrap().starts_with("counterexamples/p/h/"), "{diagnostic}");
    }
    // The agreement's budget is 2 GiB.
    for (input, settles) in [("s", json!(["p/h/agrees"])), ("1", json!([]))] {
        let submission = dev.check(&counterexample("halts_within_budget", input, SEGV, "")).await;
        assert_accepted(&submission);
        assert_eq!(submission["results"][0]["settles"], settles);
    }
    let right = counterexample("halts", "s", SEGV, "");
    for (tree, cause) in [
        (right.clone().without("counterexamples/p/h/halts/control.bin"), "control.bin is missing"),
        (right.renamed(|path| path.replace("/halts/", "/agrees/")), "belongs in counterexamples/p/h/halts/"),
    ] {
        dev.send(Client::archive(tree.tar())).await.assert_problem(422, cause);
    }
}

#[tokio::test]
async fn an_accepted_one_is_private_until_it_is_committed_and_a_signal_settles_agreements() {
    let catalog = catalog().folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let (finder, stranger) = (dev.contributor("finder"), dev.contributor("stranger"));
    let public = async || {
        let paths = [
            "/index/statements.tsv",
            "/api/v1/statements/p/h/halts",
            "/statements/p/h/halts",
            "/api/v1/catalog",
        ];
        futures::future::join_all(paths.map(async |path| dev.public().get(path).await.text)).await
    };
    let before = public().await;

    let by_exit = finder.check(&counterexample("halts", "x", "exit: 139", "")).await;
    let loose =
        counterexample("halts", "s", SEGV, "").renamed(|path| path.rsplit('/').next().unwrap().into());
    let by_signal = finder.send(Client::files(loose)).await.json();
    for (submission, settles) in [(&by_exit, json!([])), (&by_signal, json!(["p/h/agrees"]))] {
        assert_accepted(submission);
        assert_eq!(
            (&submission["results"][0]["claim"], &submission["results"][0]["settles"]),
            (&json!("counterexample"), &settles)
        );
    }
    assert_eq!(public().await, before);
    assert_eq!(stranger.get(&format!("{}/sources", path_of(&by_signal))).await.status, 404);
    assert!(finder.get(&path_of(&by_signal).replace("/api/v1", "")).await.text.contains("It also settles"));
    assert_eq!(stranger.check(&counterexample("halts", "s", SEGV, "")).await["steps"]["cached"], 0);

    let mut export =
        proofhouse(&["export", by_signal["id"].as_str().unwrap(), "--refutations", "--server", &dev.url]);
    assert_eq!(
        run(export.args(["--token", finder.token.as_ref().unwrap(), "--out", text(catalog.path())])).0,
        0
    );
    dev.sync().await;
    for settled in ["p/h/halts", "p/h/agrees"] {
        dev.wait_for_status(settled, "counterexample").await;
    }
}

#[tokio::test]
async fn a_committed_one_counts_only_once_it_is_run_and_while_its_exit_is_not_allowed() {
    let tree = catalog().and(counterexample("halts_somehow", "0", SEGV, "")).and(counterexample(
        "halts",
        "x",
        "exit: 139",
        "",
    ));
    let catalog = tree.folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let is_refused = async |reason: &str| {
        eventually(reason, async || dev.get("/api/v1/catalog").await.text.contains(reason).then_some(()))
            .await
    };
    assert_eq!(dev.status_of("p/h/halts_somehow").await, "open");
    is_refused("input_passes").await;
    dev.wait_for_status("p/h/halts", "counterexample").await;
    assert_eq!([dev.status_of("p/h/halts_somehow").await, dev.status_of("p/h/agrees").await], ["open"; 2]);

    tree.replacing("projects/p/h/harness.yaml", "[0, 2]", "[0, 2, 139]").write_into(catalog.path());
    dev.sync().await;
    assert_eq!(dev.status_of("p/h/halts").await, "open");
    is_refused("allowed_exit").await;
}

#[tokio::test]
async fn a_proof_does_not_hide_a_committed_counterexample_and_raises_an_alarm() {
    let catalog = catalog().and(counterexample("halts", "s", SEGV, "")).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    dev.wait_for_status("p/h/agrees", "counterexample").await;
    let proof =
        Client::files(Tree::default().with("Proof.v", "Theorem agrees_holds : True. Proof. exact I. Qed."));
    assert_accepted(&dev.send(proof.text("statement", "p/h/agrees")).await.json());
    let alarm = eventually("there is an alarm", async || dev.alarms().await.pop()).await;
    assert!(alarm.starts_with("contradiction") && alarm.contains("refutes it"), "{alarm}");
    assert_eq!(dev.status_of("p/h/agrees").await, "counterexample");
}
