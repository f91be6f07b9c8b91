//! A contributor's commands, from `login` to a verdict.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use proofhouse_core::Digest;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Dev, Tree, proofhouse, run};
use crate::{MARKUP, POWER, controls_catalog, hostile, talkative, verdicts};

/// A checkout, whose owner has logged in.
struct Desk(TempDir);

impl Desk {
    fn at(dev: &Dev) -> Self {
        let token = format!("\u{feff}{}\r\n", dev.contributor("prover").token.unwrap());
        let desk = Self(Tree::default().with("token", token).folder());
        let token = std::fs::File::open(desk.0.path().join("token")).unwrap();
        let (status, output) = run(desk.command(&format!("login --server {}/", dev.url)).stdin(token));
        assert!(status == 0 && output.contains("as prover"), "{output}");
        desk
    }

    fn command(&self, line: &str) -> Command {
        let mut command = proofhouse(&Vec::from_iter(line.split(' ')));
        command.current_dir(self.0.path()).env("XDG_CONFIG_HOME", self.0.path());
        command
    }

    #[track_caller]
    fn expect(&self, line: &str, status: i32, parts: &[&str]) -> String {
        let (found, output) = run(&mut self.command(line));
        assert!(
            found == status && !output.contains('\x1b') && parts.iter().all(|part| output.contains(part)),
            "{found}: {output}"
        );
        output
    }
}

#[tokio::test]
async fn a_skeleton_becomes_a_proof_and_only_changes_are_sent() {
    let catalog = controls_catalog()
        .with("index/statements.tsv", format!("id\tfingerprint\n{POWER}\t{}\n", Digest::of("")))
        .folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let desk = Desk::at(&dev);
    assert_eq!(
        desk.0.path().join("proofhouse/logins.json").metadata().unwrap().permissions().mode() & 0o077,
        0
    );
    assert_eq!(desk.expect("statements POWER --status open", 0, &[]), format!("{POWER}\tgeneral\topen\n"));
    desk.expect("new numbers/facts/power_of_too", 2, &[POWER]);

    let proof = format!("proofs/{POWER}/Proof.v");
    desk.expect(&format!("new {POWER}"), 0, &[&proof]);
    desk.expect(&format!("new {POWER}"), 2, &["there already"]);
    let shown = [
        "Sent 2 of 2 files",
        &format!("\n{proof}:6:0: "),
        "    6 | Qed.\n      | ^\n",
        "=====\n      power_of_two",
    ];
    desk.expect("submit .", 1, &shown);
    Tree::read(desk.0.path()).replacing(&proof, "Qed", "reflexivity. Qed").write_into(desk.0.path());
    desk.expect("submit", 0, &["Sent 1 of 2 files", &format!("{POWER}: accepted")]);

    desk.expect("new mini-codec/decode/crash_rate --bound 1/999", 0, &[]);
    desk.expect("new numbers/facts/zero_is_one --refute", 0, &[]);
    let report: Value =
        serde_json::from_str(&desk.expect("submit --json", 1, &["crash_rate (1 # 999)", "~ zero_is_one"]))
            .unwrap();
    assert_eq!(verdicts(&report), ["rejected compile_error", "accepted", "rejected compile_error"]);
    desk.expect("status", 0, &[&format!("\t{POWER}\taccepted\t-\t")]);
    desk.expect(
        &format!("status --wait {}", report["ids"][0].as_str().unwrap()),
        1,
        &["is done", "compile_error"],
    );

    desk.expect("doctor", 0, &["ok   token: prover", "ok   image"]);
    desk.expect("logout", 0, &[]);
    desk.expect("submit", 2, &["proofhouse login"]);
    desk.expect("doctor --image proofhouse-test-absent:1", 1, &["FAIL token", "proofhouse image build"]);
    desk.expect("completions bash", 0, &["--follow"]);
}

#[tokio::test]
async fn a_log_is_followed_until_its_run_is_cancelled_and_escapes_stay_text() {
    let dev = Dev::start(&[]).await;
    let desk = Desk::at(&dev);
    hostile().write_into(desk.0.path());
    let tamed = format!("{MARKUP}\\u{{1b}}[2J");
    for (line, status) in [("submit", 1), ("logs", 0), ("logs --follow", 0)] {
        desk.expect(line, status, &[&tamed]);
    }
    let mut unread = desk.command("submit").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    drop(unread.stdout.take());
    assert_eq!(unread.wait().unwrap().code(), Some(1));
    crate::power_of_two("Goal True. fail \"\u{9b}2J\".").write_into(desk.0.path());
    desk.expect("submit --json", 1, &["\\u009b2J"]);
    Tree::default().with(&format!("proofs/{POWER}/\x1b[2J.md"), "").write_into(desk.0.path());
    desk.expect("submit", 1, &["control character"]);

    let submission = dev.contributor("prover").enqueue(&talkative("still going")).await;
    let mut follow = desk.command("logs --follow").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follow.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "still going"));
    desk.expect(&format!("cancel {}", submission.rsplit('/').next().unwrap()), 0, &["cancelled"]);
    assert_eq!(lines.last().unwrap(), format!("{POWER}: cancelled"));
    assert!(follow.wait().unwrap().success());
}
