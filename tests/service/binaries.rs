//! The example project, whose statements are about the bytes of its binaries.

use proofhouse_core::Digest;
use tempfile::TempDir;

use crate::support::{Dev, Tree, output_of, proofhouse, repository, run, text};
use crate::{assert_accepted, example, examples_catalog, verdicts};

#[test]
fn the_sources_give_the_pinned_bytes() {
    let (project, built) = (repository("examples/catalog/projects/tiny"), TempDir::new().unwrap());
    output_of("sh", &[text(&project.join("source/build.sh")), text(built.path())]);
    assert!(Tree::read(built.path()).0 == Tree::read(&project.join("bin")).0);
}

#[test]
fn check_accepts_the_proofs_and_the_counterexample() {
    let both =
        example("binary-proofs").and(example("counterexample")).with("input.bin", "tried by hand").folder();
    let (status, output) = run(&mut proofhouse(&[
        "check",
        "--catalog",
        text(&repository("examples/catalog")),
        text(both.path()),
    ]));
    assert_eq!((status, output.matches(": accepted").count()), (0, 6), "{output}");
    assert!(
        output.contains("also settles tiny/number/ubsan_agrees") && !output.contains("axiom"),
        "{output}"
    );
}

#[tokio::test]
async fn one_changed_instruction_breaks_the_proof_and_lets_the_statement_be_refuted() {
    const BINARY: &str = "projects/tiny/bin/checksum/checksum.ubsan";
    // `li a0, 0` and `ecall`, with which it exits.
    const EXIT: [u8; 8] = [0x13, 0x05, 0, 0, 0x73, 0, 0, 0];
    let mut catalog = examples_catalog();
    let binary = catalog.0.get_mut(BINARY).unwrap();
    let (old, exit) = (Digest::of(&binary), binary.windows(8).rposition(|bytes| bytes == EXIT).unwrap());
    binary[exit + 2] = 0x10;
    let new = Digest::of(&binary);
    let catalog =
        catalog.replacing("projects/tiny/checksum/harness.yaml", &old.to_string(), &new.to_string()).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;

    let mut proofs = example("binary-proofs");
    proofs.0.retain(|path, _| path.contains("/lib/") || path.contains("checksum/ubsan_halts/"));
    assert_eq!(verdicts(&dev.check(&proofs).await), ["rejected compile_error"]);

    let refutation = "From Stdlib Require Import ZArith.
        From Examples.Core Require Import Forms Running.
        From Examples.tiny.checksum Require Import Statements.
        Theorem ubsan_halts_refuted : ~ ubsan_halts.
        Proof.
          apply a_failing_run_refutes_halts with (i := nil) (e := Exited 1 (cons 0%Z (cons 0%Z nil))).
          - apply always_within_budget. vm_compute. discriminate.
          - eapply the_only_ending; [ | reflexivity]. apply (by_running 100). vm_compute. reflexivity.
          - discriminate.
        Qed.";
    let id = "tiny/checksum/ubsan_halts";
    let tree = Tree::default().with(&format!("proofs/{id}/Refutation.v"), refutation);
    assert_accepted(
        &dev.check(&tree.with(&format!("proofs/{id}/proof.yaml"), format!("refutes: {id}"))).await,
    );
}
