//! Refutations and counterexamples that may reveal a vulnerability.

mod holds;
mod mail;
mod secrecy;

use crate::support::Tree;

const TRAP: &str = "tiny/number/ubsan_halts";
const TRAP_FOLDER: &str = "counterexamples/tiny/number/ubsan_halts";

/// A catalog whose projects have these `project.yaml` files. Each has the harnesses `a` and `b`.
fn catalog(projects: &[(&str, &str)]) -> Tree {
    let mut files = Tree::default()
        .with("release.yaml", "namespace: N")
        .with("toolchain/allowed-axioms.txt", "None.none");
    for (project, contacts) in projects {
        files = files.with(&format!("projects/{project}/project.yaml"), contacts);
        for harness in ["a", "b"].map(|name| format!("projects/{project}/{name}")) {
            let statements =
                "statements: {right: {kind: general}, also_right: {kind: general}, wrong: {kind: general}}";
            files = files.with(&format!("{harness}/harness.yaml"), statements).with(
                &format!("{harness}/Statements.v"),
                "Definition right := 0 = 0. Definition also_right := 1 = 1. Definition wrong := 0 = 1.",
            );
        }
    }
    files
}

fn claim(id: &str, kind: &str, file: &str, text: String) -> Tree {
    Tree::default()
        .with(&format!("proofs/{id}/proof.yaml"), format!("{kind}: {id}"))
        .with(&format!("proofs/{id}/{file}"), text)
}

fn proof(id: &str) -> Tree {
    let (harness, name) = id.rsplit_once('/').unwrap();
    let text = format!(
        "Require Import N.{}.Statements. Lemma {name}_holds : {name}. reflexivity. Qed.",
        harness.replace('/', ".")
    );
    claim(id, "proves", "Proof.v", text)
}

/// Of the statement `wrong` of a project's harness `a`.
fn refutation(project: &str) -> Tree {
    let text =
        format!("Require Import N.{project}.a.Statements. Lemma wrong_refuted : ~ wrong. discriminate. Qed.");
    claim(&format!("{project}/a/wrong"), "refutes", "Refutation.v", text)
}
