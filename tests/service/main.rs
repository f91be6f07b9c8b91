//! Tests of the whole service, against real Postgres, Docker and Rocq. `make test` sets them up.

#[path = "../support/mod.rs"]
#[allow(dead_code, reason = "the benchmarks use the rest")]
mod support;

mod accounts;
mod attempts;
mod bad_input;
mod binaries;
mod browser;
mod cache;
mod cluster;
mod command_line;
mod contributing;
mod controls;
mod counterexamples;
mod dashboard;
mod drivers;
mod engines;
mod findings;
mod forgeries;
mod github;
mod go;
mod housekeeping;
mod images;
mod index;
mod kernel;
mod libraries;
mod limits;
mod live;
mod machine;
mod manual;
mod mutants;
mod operations;
mod projects;
mod published;
mod queue;
mod receipts;
mod repository;
mod restarts;
mod s3;
mod sandbox;
mod shared_sandboxes;
mod submissions;
mod telemetry;
mod upgrade;
mod upkeep;
mod warm;

use serde_json::Value;
use support::{Client, Tree, eventually};

const POWER: &str = "numbers/facts/power_of_two";

/// A proof of [`POWER`], with `preamble` ahead of its theorem.
fn power_of_two(preamble: &str) -> Tree {
    let proof = format!(
        "Require Import Controls.numbers.facts.Statements.\n{preamble}\n\
         Theorem power_of_two_holds : power_of_two.\nProof. reflexivity. Qed.\n"
    );
    Tree::default()
        .with(&format!("proofs/{POWER}/Proof.v"), proof)
        .with(&format!("proofs/{POWER}/proof.yaml"), format!("proves: {POWER}\n"))
}

fn controls_catalog() -> Tree {
    Tree::read(&support::repository("tests/controls/catalog"))
}

/// One of the example submissions.
fn example(name: &str) -> Tree {
    Tree::read(&support::repository("examples/submissions").join(name))
}

fn examples_catalog() -> Tree {
    Tree::read(&support::repository("examples/catalog"))
}

/// The URL path of a submission.
fn path_of(submission: &Value) -> String {
    format!("/api/v1/submissions/{}", submission["id"].as_str().unwrap())
}

/// A proof that never finishes compiling.
fn endless() -> Tree {
    Tree::control("cases/endless-tactic")
}

const MARKUP: &str = "<img src=x onerror=alert(1)>";

/// A proof that prints `words`, and then never finishes compiling.
fn talkative(words: &str) -> Tree {
    power_of_two(&format!("Goal True. idtac \"{words}\". do 2000000000 do 2000000000 idtac."))
}

/// A proof that prints markup and a terminal's escape, and fails with them on line 3 while a goal is open.
fn hostile() -> Tree {
    let words = format!("\"{MARKUP}\x1b[2J\"");
    power_of_two(&format!(
        "Goal forall n : nat, n = n /\\ True. intros n. split. all: idtac {words}.\n- fail {words}."
    ))
}

/// Each result's verdict, and its reason if it has one.
fn verdicts(submission: &Value) -> Vec<String> {
    let verdict = |result: &Value| {
        let words = [&result["verdict"], &result["reason"]].into_iter().filter_map(Value::as_str);
        Vec::from_iter(words).join(" ")
    };
    submission["results"].as_array().unwrap().iter().map(verdict).collect()
}

#[track_caller]
fn assert_accepted(submission: &Value) {
    let verdicts = verdicts(submission);
    assert!(!verdicts.is_empty() && verdicts.iter().all(|verdict| verdict == "accepted"), "{submission:#}");
}

/// Waits until one of a submission's steps is running, and returns that step.
async fn running_step(client: &Client, submission: &str) -> Value {
    let running = async || {
        let steps = client.steps(&client.get(submission).await.json()).await;
        steps.into_iter().find(|step| step["state"] == "running")
    };
    eventually("a step runs", running).await
}
